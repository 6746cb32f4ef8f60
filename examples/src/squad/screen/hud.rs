//! The crosshair, health and ammunition.

use macroquad::prelude::{Color, Rect, draw_rectangle, screen_height, screen_width};
use prediction::PredictionManager;
use prediction::math::Vec2;

use crate::run::own;
use crate::squad::game::{Blow, Hit, MAGAZINE, Soldier};
use crate::window::paint::{
    self, AMBER, CORAL, FAINT, INK, MARGIN, MINT, SHADE, Size, TextPainter, fade, mix,
};
use crate::window::players::name_of;

/// It marks hits at once, as that does no harm if the server disagrees, and flashes when hurt.
#[derive(Default)]
pub struct Crosshair {
    /// Its colour, and how much of it is left.
    hit_mark: (Color, f32),
    pain: f32,
    health: u8,
}

impl Crosshair {
    pub fn update(&mut self, peer: &PredictionManager, seconds: f32) {
        self.hit_mark.1 -= 4.0 * seconds;
        self.pain -= 2.5 * seconds;
        let Some(me) = own::<Soldier>(peer) else {
            return;
        };
        for hit in peer.events::<Hit>().filter(|it| it.shooter == me.id()) {
            self.hit_mark = (if hit.blow == Blow::Bullet { INK } else { CORAL }, 1.5);
        }
        if me.health < std::mem::replace(&mut self.health, me.health) {
            self.pain = 1.0;
        }
    }

    pub fn draw(&self) {
        draw_rectangle(
            0.0,
            0.0,
            screen_width(),
            screen_height(),
            fade(CORAL.with_alpha(0.22), self.pain),
        );
        let at = Vec2::new(screen_width(), screen_height()) / 2.0;
        for direction in [Vec2::X, Vec2::Y, Vec2::NEG_X, Vec2::NEG_Y] {
            paint::line(
                at + direction * 4.0,
                at + direction * 13.0,
                4.0,
                fade(SHADE, 0.5),
            );
            paint::line(at + direction * 5.0, at + direction * 12.0, 2.0, INK);
            let slant = direction + direction.perp();
            paint::line(
                at + slant * 9.0,
                at + slant * 16.0,
                3.0,
                fade(self.hit_mark.0, self.hit_mark.1),
            );
        }
    }
}

pub fn draw_status(peer: &PredictionManager, painter: &TextPainter) {
    let (middle, y) = (screen_width() / 2.0, screen_height() - MARGIN - 58.0);
    let Some(me) = own::<Soldier>(peer) else {
        return painter.banner("Connecting…", "", screen_height() / 2.0, INK);
    };
    if me.is_down() {
        return painter.banner("You are down", "Back in a moment", y - 60.0, CORAL);
    }
    paint::panel(Rect::new(middle - 230.0, y, 460.0, 58.0));
    let (health, weapons) = (f32::from(me.health) / 100.0, &me.weapons);
    let magazine = weapons
        .reloading()
        .unwrap_or(f32::from(weapons.bullets) / f32::from(MAGAZINE));
    let gauges = [
        (
            "health",
            me.health,
            health,
            mix(CORAL, MINT, 2.0 * health - 0.5),
        ),
        (
            if weapons.reloading().is_some() {
                "reloading"
            } else {
                "bullets"
            },
            weapons.bullets,
            magazine,
            INK,
        ),
        (
            "rockets",
            weapons.rockets,
            f32::from(weapons.rockets) / 2.0,
            AMBER,
        ),
    ];
    for ((name, count, fraction, color), column) in gauges.into_iter().zip(0u8..) {
        let x = middle - 214.0 + f32::from(column) * 148.0;
        painter.left(name, x, y + 32.0, Size::Small, FAINT);
        painter.right(&count.to_string(), x + 132.0, y + 34.0, Size::Large, color);
        paint::bar(Rect::new(x, y + 42.0, 132.0, 6.0), fraction, color);
    }
}

pub fn draw_kill_cam_frame(playback: &PredictionManager, painter: &TextPainter) {
    let (w, h) = (screen_width(), screen_height());
    for y in [0.0, h - 76.0] {
        draw_rectangle(0.0, y, w, 76.0, SHADE);
    }
    let title = format!(
        "Kill-cam: as {} saw it",
        name_of(playback.local_player(), None)
    );
    painter.centred(&title, w / 2.0, h - 42.0, Size::Medium, CORAL);
    if let Some(controls) = playback.playback() {
        let played = controls.position().div_duration_f32(controls.length());
        paint::bar(
            Rect::new(w / 2.0 - 130.0, h - 28.0, 260.0, 4.0),
            played,
            CORAL,
        );
    }
}
