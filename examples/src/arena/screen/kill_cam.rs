//! The kill-cam, in a corner of the live match. It is drawn by the same code.

use std::time::Duration;

use anyhow::Result;
use macroquad::prelude::{Rect, screen_height, screen_width};
use prediction::math::Vec3;
use prediction::math::camera::rh::view::look_at_quat;
use prediction::{PlayerId, PredictionManager};

use super::camera::LENS;
use super::effects::Effects;
use super::scene;
use crate::arena::example::Arena;
use crate::arena::game::{Ball, WantsKillCam};
use crate::run::{KillCam, own};
use crate::window::camera::CameraView;
use crate::window::meshes::Lighting;
use crate::window::paint::{self, CORAL, INK, MARGIN, Size, TextPainter};
use crate::window::players::name_of;

const HEADING: f32 = 28.0;

#[derive(Default)]
pub struct KillCamInset {
    /// Whether the player wants none.
    pub is_off: bool,
    /// What the server was last told of that.
    told: Option<bool>,
    kill_cam: KillCam,
    effects: Effects,
    /// Where the killer and the victim were last seen, and how often the victim had respawned at first.
    subjects: Option<([Vec3; 2], u32)>,
}

impl KillCamInset {
    /// Call this after each of the client's updates.
    pub fn update(&mut self, client: &mut PredictionManager, elapsed: Duration) -> Result<()> {
        let own = own::<Ball>(client).map(|it| it.id());
        if let Some(ball) = own.filter(|_| self.told != Some(self.is_off)) {
            client.send(ball, WantsKillCam(!self.is_off))?;
            self.told = Some(self.is_off);
        }
        let victim = client.local_player();
        let Some(playback) = self.kill_cam.update::<Arena>(client, elapsed)? else {
            (self.effects, self.subjects) = Default::default();
            return Ok(());
        };
        self.effects.update(playback, elapsed.as_secs_f32());
        let ball_of =
            |player: Option<PlayerId>| playback.view::<Ball>().find(|it| it.owner() == player);
        // The camera stays where it was when the victim respawns.
        if let Some((killer, victim)) = ball_of(playback.local_player()).zip(ball_of(victim))
            && self.subjects.is_none_or(|it| it.1 == victim.respawns())
        {
            self.subjects = Some(([killer.position(), victim.position()], victim.respawns()));
        }
        Ok(())
    }

    pub fn draw(&self, local: Option<PlayerId>, lighting: &Lighting, painter: &TextPainter) {
        let Some((playback, ([killer, victim], _))) = self.kill_cam.playback().zip(self.subjects)
        else {
            return;
        };
        let (w, h) = (screen_width() * 0.32, screen_width() * 0.18);
        let area = Rect::new(
            screen_width() - MARGIN - 4.0 - w,
            screen_height() - MARGIN - 4.0 - h,
            w,
            h,
        );
        paint::panel(Rect::new(
            area.x - 4.0,
            area.y - HEADING,
            w + 8.0,
            h + HEADING + 4.0,
        ));
        let title = format!("Kill-cam: {}", name_of(playback.local_player(), local));
        painter.left(&title, area.x + 6.0, area.y - 9.0, Size::Small, INK);
        if let Some(controls) = playback.playback() {
            let played = controls.position().div_duration_f32(controls.length());
            paint::bar(
                Rect::new(area.right() - 106.0, area.y - 16.0, 100.0, 4.0),
                played,
                CORAL,
            );
        }

        // Over the killer's shoulder.
        let back = (killer - victim).with_y(0.0).normalize_or(Vec3::Z);
        let eye = killer + back * 5.0 + Vec3::Y * 3.5;
        let rotation = look_at_quat(eye, killer.midpoint(victim), Vec3::Y).inverse();
        let camera_view = CameraView::new((eye, rotation), LENS, Some(area));
        scene::draw(playback, &camera_view, lighting);
        self.effects.draw(&camera_view);
    }
}
