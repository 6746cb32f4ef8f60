//! Squad in a window.

mod chat;
mod hud;
mod input;
mod map;
mod scene;
mod scores;
mod soldiers;

use std::time::Duration;

use anyhow::Result;
use macroquad::prelude::{KeyCode, is_key_down, is_key_pressed};
use prediction::PredictionManager;

use self::chat::Chat;
use self::input::MouseLook;
use self::scene::SquadScene;
use super::example::Squad;
use super::game::{Ready, Referee, Soldier, Stage};
use crate::run::{KillCam, Session, own};
use crate::window::meshes::Painters;
use crate::window::overlay::KeyHint;
use crate::window::replay::Spectator;
use crate::window::screen::Screen;

/// A live match.
#[derive(Default)]
pub struct SquadScreen {
    look: MouseLook,
    scene: SquadScene,
    chat: Chat,
    kill_cam: KillCam,
    kill_cam_scene: SquadScene,
}

impl Screen for SquadScreen {
    const TITLE: &'static str = "Squad";

    type Example = Squad;
    type Spectator = SquadScene;

    fn steer(&mut self, session: &mut Session<Squad>, seconds: f32) -> Result<()> {
        let client = session.client();
        let takes_keys = !self.chat.take_keys(client)?;
        let is_in_lobby = client
            .view::<Referee>()
            .any(|it| it.stage() == Stage::Lobby);
        if takes_keys && is_in_lobby && is_key_pressed(KeyCode::Enter) {
            client.send_to_server(Ready)?;
        }
        let controls = self
            .look
            .read(own::<Soldier>(client).as_deref(), takes_keys, seconds);
        client.set_input(controls);
        Ok(())
    }

    fn update(&mut self, client: &mut PredictionManager, elapsed: Duration) -> Result<()> {
        self.scene.update(client, elapsed.as_secs_f32());
        self.chat.update(client, elapsed.as_secs_f32());
        match self.kill_cam.update::<Squad>(client, elapsed)? {
            Some(playback) => self.kill_cam_scene.update(playback, elapsed.as_secs_f32()),
            None => self.kill_cam_scene.clear_effects(),
        }
        Ok(())
    }

    fn draw(
        &mut self,
        client: &PredictionManager,
        _elapsed: Duration,
        painters: &Painters,
    ) -> Result<()> {
        let is_down = own::<Soldier>(client).is_some_and(|it| it.is_down());
        match self.kill_cam.playback().filter(|_| is_down) {
            Some(playback) => {
                self.kill_cam_scene.draw_world(playback, None, painters);
                hud::draw_kill_cam_frame(playback, &painters.text);
            }
            None => {
                self.scene
                    .draw_world(client, Some(self.look.rotation()), painters);
                hud::draw_status(client, &painters.text);
            }
        }
        self.scene
            .draw_scores(client, is_key_down(KeyCode::Q), &painters.text);
        self.chat.draw(&painters.text);
        Ok(())
    }

    fn takes_escape(&self) -> bool {
        self.chat.is_open()
    }

    fn keys(&self) -> Option<[Vec<KeyHint>; 2]> {
        (!self.chat.is_open()).then(|| [self.look.keys(), Vec::new()])
    }
}
