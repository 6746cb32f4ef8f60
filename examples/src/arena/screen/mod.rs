//! The arena in a window.

mod camera;
mod debug_draw;
mod effects;
mod hud;
mod input;
mod kill_cam;
mod scene;

use std::time::Duration;

use anyhow::Result;
use macroquad::prelude::{KeyCode, is_key_pressed, show_mouse};
use prediction::PredictionManager;

use self::camera::OrbitCamera;
use self::debug_draw::DebugDraw;
use self::effects::Effects;
use self::hud::Hud;
use self::kill_cam::KillCamInset;
use super::example::Arena;
use super::policies::Policies;
use crate::run::Session;
use crate::window::camera::CameraView;
use crate::window::meshes::Painters;
use crate::window::overlay::KeyHint;
use crate::window::replay::Spectator;
use crate::window::screen::Screen;

/// What a live match and a recording both show.
#[derive(Default)]
pub struct ArenaScene {
    orbit: OrbitCamera,
    effects: Effects,
    hud: Hud,
}

impl ArenaScene {
    fn draw_world(
        &mut self,
        peer: &PredictionManager,
        seconds: f32,
        painters: &Painters,
    ) -> CameraView {
        self.orbit.update(peer, seconds);
        let camera_view = self.orbit.camera_view();
        scene::draw(peer, &camera_view, &painters.lighting);
        self.effects.draw(&camera_view);
        camera_view
    }
}

impl Spectator for ArenaScene {
    fn update(&mut self, peer: &PredictionManager, seconds: f32) {
        self.effects.update(peer, seconds);
        self.hud.update(peer, seconds);
    }

    fn clear_effects(&mut self) {
        (self.effects, self.hud) = Default::default();
    }

    fn draw(&mut self, peer: &PredictionManager, seconds: f32, painters: &Painters) {
        let camera_view = self.draw_world(peer, seconds, painters);
        self.hud.draw(peer, &camera_view, &painters.text);
    }

    fn keys(&self) -> Vec<KeyHint> {
        vec![KeyHint::action("Arrows", "look (or right drag)")]
    }
}

/// A live match.
#[derive(Default)]
pub struct ArenaScreen {
    scene: ArenaScene,
    debug_draw: DebugDraw,
    inset: KillCamInset,
    /// Those of an embedded server.
    policies: Option<Policies>,
}

impl Screen for ArenaScreen {
    const TITLE: &'static str = "Arena";
    const SHOWS_PLOTS: bool = true;

    type Example = Arena;
    type Spectator = ArenaScene;

    fn steer(&mut self, session: &mut Session<Arena>, _seconds: f32) -> Result<()> {
        show_mouse(false);
        let controls = input::read(session.client(), &self.scene.orbit);
        session.client().set_input(controls);
        self.inset.is_off ^= is_key_pressed(KeyCode::K);
        self.debug_draw.take_keys();
        if let Session::Embedded(embedded, _) = session {
            let policies = &mut embedded.director().policies;
            if is_key_pressed(KeyCode::Key5) {
                policies.crates = policies.crates.next();
            }
            if is_key_pressed(KeyCode::Key6) {
                policies.others = policies.others.next();
            }
            self.policies = Some(*policies);
        }
        Ok(())
    }

    fn update(&mut self, client: &mut PredictionManager, elapsed: Duration) -> Result<()> {
        self.inset.update(client, elapsed)?;
        self.scene.update(client, elapsed.as_secs_f32());
        self.debug_draw.update(client, elapsed.as_secs_f32());
        Ok(())
    }

    fn draw(
        &mut self,
        client: &PredictionManager,
        elapsed: Duration,
        painters: &Painters,
    ) -> Result<()> {
        let camera_view = self
            .scene
            .draw_world(client, elapsed.as_secs_f32(), painters);
        self.debug_draw.draw(client, &camera_view, &painters.text);
        self.scene.hud.draw(client, &camera_view, &painters.text);
        self.inset
            .draw(client.local_player(), &painters.lighting, &painters.text);
        Ok(())
    }

    fn keys(&self) -> Option<[Vec<KeyHint>; 2]> {
        let mut settings = Vec::new();
        if let Some(policies) = self.policies {
            settings.push(KeyHint::setting("5", "crates", policies.crates.name()));
            settings.push(KeyHint::setting("6", "players", policies.others.name()));
        }
        settings.extend(self.debug_draw.keys());
        settings.push(KeyHint::switch("K", "kill-cam", !self.inset.is_off));
        Some([input::keys(), settings])
    }

    fn draw_cursor(&self) {
        self.scene.hud.draw_crosshair();
    }
}
