//! Scores, health, the kill feed and the crosshair.

use std::cmp::Reverse;
use std::collections::VecDeque;

use macroquad::prelude::{
    Color, Rect, draw_poly_lines, mouse_position, screen_height, screen_width,
};
use prediction::PredictionManager;
use prediction::math::{Vec2, Vec3};

use crate::arena::game::{Ball, Hit, Knockout};
use crate::run::own;
use crate::window::camera::CameraView;
use crate::window::paint::{
    self, AMBER, CORAL, FAINT, INK, MARGIN, MINT, SHADE, Size, TextPainter, fade, mix,
};
use crate::window::players::{color_of, name_of};

const KILL_FEED_SECONDS: f32 = 3.5;
const MAX_KILL_FEED_ENTRIES: usize = 3;
const HIT_MARK_SECONDS: f32 = 0.25;
/// The scoreboard lists this many, and always the local player.
const LEADERS: usize = 7;

struct KillFeedEntry {
    text: String,
    color: Color,
    seconds_left: f32,
}

#[derive(Default)]
pub struct Hud {
    kill_feed: VecDeque<KillFeedEntry>,
    /// Seconds for which the crosshair still shows a hit.
    hit_mark: f32,
}

impl Hud {
    /// Call this after each update, since events last for one.
    pub fn update(&mut self, client: &PredictionManager, seconds: f32) {
        let local = client.local_player();

        // A hit marker must come at once, and does no harm if the server disagrees.
        self.hit_mark -= seconds;
        let is_own = |hit: &Hit| client.owner_of(hit.shooter) == local;
        if client.events::<Hit>().any(is_own) {
            self.hit_mark = HIT_MARK_SECONDS;
        }

        // The kill feed can't be taken back, so it waits for the server.
        self.kill_feed.retain_mut(|entry| {
            entry.seconds_left -= seconds;
            entry.seconds_left > 0.0
        });
        for &Knockout { victim, by, .. } in client.verified_events::<Knockout>() {
            let (winner, loser) = (name_of(by, local), name_of(victim, local));
            let (text, color) = match (by == victim, by == local, victim == local) {
                (true, ..) => (format!("{loser} stood too near a grenade"), FAINT),
                (_, true, _) => (format!("You knocked out {loser}  +1"), AMBER),
                (.., true) => (format!("{winner} knocked you out"), CORAL),
                _ => (format!("{winner} knocked out {loser}"), FAINT),
            };
            self.kill_feed.truncate(MAX_KILL_FEED_ENTRIES - 1);
            self.kill_feed.push_front(KillFeedEntry {
                text,
                color,
                seconds_left: KILL_FEED_SECONDS,
            });
        }
    }

    pub fn draw(
        &self,
        client: &PredictionManager,
        camera_view: &CameraView,
        painter: &TextPainter,
    ) {
        let middle = screen_width() / 2.0;
        for ball in client.view::<Ball>().filter(|ball| !ball.is_owner()) {
            if let Some((pixel, _)) = camera_view.project(ball.position() + Vec3::Y * 0.95) {
                health_bar(Rect::new(pixel.x - 20.0, pixel.y, 40.0, 5.0), &ball);
            }
        }
        match own::<Ball>(client) {
            Some(ball) => draw_status(painter, &ball),
            None if client.playback().is_some() => {}
            None => painter.centred(
                "Connecting…",
                middle,
                screen_height() / 2.0,
                Size::Large,
                INK,
            ),
        }
        draw_scores(client, painter);
        for (entry, row) in self.kill_feed.iter().zip(0u8..) {
            let (y, opacity) = (MARGIN + f32::from(row) * 28.0, entry.seconds_left * 2.0);
            let width = painter.width(&entry.text, Size::Small) + 24.0;
            let area = Rect::new(middle - width / 2.0, y, width, 24.0);
            paint::rounded(area, 12.0, fade(SHADE, opacity));
            painter.centred(
                &entry.text,
                middle,
                y + 17.0,
                Size::Small,
                fade(entry.color, opacity),
            );
        }
    }

    /// It stands in for the cursor.
    pub fn draw_crosshair(&self) {
        let at = Vec2::from(mouse_position());
        draw_poly_lines(at.x, at.y, 24, 8.0, 0.0, 1.5, INK);
        for direction in [Vec2::X, Vec2::Y, Vec2::NEG_X, Vec2::NEG_Y] {
            paint::line(at + direction * 5.0, at + direction * 13.0, 1.5, INK);
            let (slant, color) = (
                direction + direction.perp(),
                fade(CORAL, self.hit_mark * 8.0),
            );
            paint::line(at + slant * 9.0, at + slant * 16.0, 3.0, color);
        }
    }
}

fn health_bar(area: Rect, ball: &Ball) {
    let fraction = ball.health().points() as f32 / 100.0;
    let color = mix(
        mix(CORAL, AMBER, fraction * 2.0),
        MINT,
        fraction * 2.0 - 1.0,
    );
    paint::bar(area, fraction, color);
}

fn draw_status(painter: &TextPainter, ball: &Ball) {
    let (x, y) = (
        screen_width() / 2.0 - 160.0,
        screen_height() - MARGIN - 66.0,
    );
    paint::panel(Rect::new(x, y, 320.0, 66.0));
    health_bar(Rect::new(x + 12.0, y + 13.0, 256.0, 10.0), ball);
    let points = ball.health().points().to_string();
    painter.right(&points, x + 308.0, y + 24.0, Size::Medium, INK);
    let weapons = ["gun", "fire", "grenade"].into_iter().zip(ball.readiness());
    for ((name, readiness), column) in weapons.zip(0u8..) {
        let x = x + 12.0 + f32::from(column) * 102.0;
        let color = if readiness < 1.0 { FAINT } else { AMBER };
        painter.centred(name, x + 46.0, y + 45.0, Size::Small, color);
        paint::bar(Rect::new(x, y + 52.0, 92.0, 4.0), readiness, color);
    }
}

fn draw_scores(client: &PredictionManager, painter: &TextPainter) {
    let mut balls = Vec::from_iter(client.view::<Ball>());
    balls.sort_by_key(|ball| (Reverse(ball.score()), ball.owner()));
    let listed = balls.iter().enumerate();
    let listed = Vec::from_iter(listed.filter(|(rank, ball)| *rank < LEADERS || ball.is_owner()));

    let area = Rect::new(MARGIN, MARGIN, 170.0, 42.0 + listed.len() as f32 * 20.0);
    paint::panel(area);
    let (left, right, mut y) = (area.x + 10.0, area.right() - 10.0, area.y + 25.0);
    painter.left("Knockouts", left, y, Size::Medium, INK);
    y += 4.0;
    for (_, ball) in listed {
        y += 20.0;
        let (player, local) = (ball.owner(), client.local_player());
        let (color, ink) = (
            color_of(player, local),
            if ball.is_owner() { INK } else { FAINT },
        );
        paint::disc(Vec2::new(left + 5.0, y - 5.0), 5.0, color, color);
        painter.left(&name_of(player, local), left + 18.0, y, Size::Small, ink);
        painter.right(&ball.score().to_string(), right, y, Size::Small, color);
    }
}
