//! Rally in a window.

mod camera;
mod hud;
mod landscape;
mod models;
mod race_tape;
mod scene;

use std::time::Duration;

use anyhow::Result;
use macroquad::prelude::{KeyCode, is_key_pressed};
use prediction::{Connection, PredictionManager};

pub use self::camera::ChaseCamera;
use self::race_tape::RaceTape;
use self::scene::RallyScene;
use super::example::Rally;
use super::game::{Marshal, Pedals, Ready, SetPaused, Stage};
use crate::run::Session;
use crate::window::axis;
use crate::window::meshes::Painters;
use crate::window::overlay::KeyHint;
use crate::window::replay::Spectator;
use crate::window::screen::Screen;

/// How fast a key turns the wheel, in full locks a second.
const STEERING_RATE: f32 = 6.0;

/// A live match, and the recording of its last race.
#[derive(Default)]
pub struct RallyScreen {
    scene: RallyScene,
    tape: RaceTape,
    steering: f32,
}

impl Screen for RallyScreen {
    const TITLE: &'static str = "Rally";

    type Example = Rally;
    type Spectator = RallyScene;

    fn steer(&mut self, session: &mut Session<Rally>, seconds: f32) -> Result<()> {
        let client = session.client();
        if client.connection() != Connection::Connected {
            return Ok(());
        }
        if is_key_pressed(KeyCode::Enter)
            && client
                .view::<Marshal>()
                .any(|it| it.stage() == Stage::Waiting)
        {
            client.send_to_server(Ready)?;
        }
        if is_key_pressed(KeyCode::P) && (self.tape.viewer.is_none() || client.is_paused()) {
            client.send_to_server(SetPaused(!client.is_paused()))?;
        }
        let wanted = axis(&[KeyCode::A, KeyCode::Left], &[KeyCode::D, KeyCode::Right]);
        self.steering +=
            (wanted - self.steering).clamp(-STEERING_RATE * seconds, STEERING_RATE * seconds);
        client.set_input(Pedals {
            throttle: axis(&[KeyCode::S, KeyCode::Down], &[KeyCode::W, KeyCode::Up]),
            steering: self.steering,
            boost: is_key_pressed(KeyCode::Space),
            respawn: is_key_pressed(KeyCode::R),
        });
        Ok(())
    }

    fn update(&mut self, client: &mut PredictionManager, elapsed: Duration) -> Result<()> {
        self.scene.update(
            client,
            if client.is_paused() {
                0.0
            } else {
                elapsed.as_secs_f32()
            },
        );
        self.tape.update(client)
    }

    fn draw(
        &mut self,
        client: &PredictionManager,
        elapsed: Duration,
        painters: &Painters,
    ) -> Result<()> {
        match &mut self.tape.viewer {
            Some(viewer) => viewer.show(elapsed, painters)?,
            None => self.scene.draw(client, elapsed.as_secs_f32(), painters),
        }
        hud::draw_notices(client, self.tape.viewer.is_some(), &painters.text);
        Ok(())
    }

    fn keys(&self) -> Option<[Vec<KeyHint>; 2]> {
        let keys = vec![
            KeyHint::action("W A S D", "drive (or arrows)"),
            KeyHint::action("Space", "boost"),
            KeyHint::action("R", "back to checkpoint"),
            KeyHint::action("P", "pause for everyone"),
        ];
        self.tape.viewer.is_none().then(|| [keys, Vec::new()])
    }
}
