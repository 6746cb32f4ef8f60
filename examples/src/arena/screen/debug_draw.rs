//! Shows what prediction hides: where the server has each body, and where a shot found its target.

use std::collections::VecDeque;
use std::f32::consts::FRAC_PI_2;

use macroquad::prelude::{Color, KeyCode, is_key_pressed};
use prediction::math::{Quat, Vec3};
use prediction::{IdentityId, Pose, PredictionManager};

use crate::arena::game::{Ball, Crate, Rewound};
use crate::window::camera::CameraView;
use crate::window::overlay::KeyHint;
use crate::window::paint::{self, INK, LILAC, MINT, Size, TextPainter, fade};

const HITBOX_SECONDS: f32 = 0.8;
const MAX_HITBOXES: usize = 16;
/// A ghost nearer than this to its body, in metres, would only blur it.
const MIN_GHOST_GAP: f32 = 0.03;

struct Hitbox {
    tick: u64,
    target: IdentityId,
    pose: Pose,
    is_verified: bool,
    age: f32,
}

pub struct DebugDraw {
    shows_ghosts: bool,
    shows_hitboxes: bool,
    hitboxes: VecDeque<Hitbox>,
}

impl Default for DebugDraw {
    fn default() -> Self {
        Self {
            shows_ghosts: true,
            shows_hitboxes: true,
            hitboxes: VecDeque::new(),
        }
    }
}

impl DebugDraw {
    /// The lines for the list of keys.
    pub fn keys(&self) -> Vec<KeyHint> {
        vec![
            KeyHint::switch("7", "verified ghost", self.shows_ghosts),
            KeyHint::switch("8", "rewound hitbox", self.shows_hitboxes),
        ]
    }

    pub fn take_keys(&mut self) {
        self.shows_ghosts ^= is_key_pressed(KeyCode::Key7);
        self.shows_hitboxes ^= is_key_pressed(KeyCode::Key8);
    }

    /// Call this after each update, since events last for one.
    pub fn update(&mut self, client: &PredictionManager, seconds: f32) {
        self.hitboxes.retain_mut(|hitbox| {
            hitbox.age += seconds;
            hitbox.age < HITBOX_SECONDS
        });
        // Each shot shows twice: at once as this client rewound it, and then as the server did.
        let predicted = client.events::<Rewound>().map(|it| (it, false));
        let verified = client.verified_events::<Rewound>().map(|it| (it, true));
        for (&Rewound { tick, target, pose }, is_verified) in predicted.chain(verified) {
            if self.hitboxes.len() == MAX_HITBOXES {
                self.hitboxes.pop_front();
            }
            self.hitboxes.push_back(Hitbox {
                tick,
                target,
                pose,
                is_verified,
                age: 0.0,
            });
        }
    }

    pub fn draw(
        &self,
        client: &PredictionManager,
        camera_view: &CameraView,
        painter: &TextPainter,
    ) {
        if self.shows_ghosts {
            draw_ghosts(client, camera_view);
        }
        if self.shows_hitboxes {
            self.draw_hitboxes(client, camera_view, painter);
        }
    }

    fn draw_hitboxes(
        &self,
        client: &PredictionManager,
        camera_view: &CameraView,
        painter: &TextPainter,
    ) {
        let color_of = |hitbox: &Hitbox| {
            let color = if hitbox.is_verified { LILAC } else { MINT };
            fade(color, 2.0 * (1.0 - hitbox.age / HITBOX_SECONDS))
        };
        for hitbox in &self.hitboxes {
            // The two should coincide, so the second is thinner.
            let width = if hitbox.is_verified { 1.5 } else { 3.5 };
            if client.view_of::<Crate>(hitbox.target).is_ok() {
                wire_crate(camera_view, hitbox.pose, width, color_of(hitbox));
            } else {
                wire_ball(camera_view, hitbox.pose.position, width, color_of(hitbox));
            }
        }
        // Labels on two different shots would look like a disagreement about one.
        let newest = self.hitboxes.iter().map(|it| it.tick).max();
        for hitbox in self.hitboxes.iter().filter(|it| Some(it.tick) == newest) {
            if let Some((pixel, scale)) = camera_view.project(hitbox.pose.position) {
                let (label, below) = if hitbox.is_verified {
                    ("server", 30.0)
                } else {
                    ("you saw", 16.0)
                };
                let y = pixel.y + 0.65 * scale + below;
                painter.centred(label, pixel.x, y, Size::Small, color_of(hitbox));
            }
        }
    }
}

/// The view is what the player sees, and `verified` is the newest state that the server has sent.
fn draw_ghosts(client: &PredictionManager, camera_view: &CameraView) {
    let color = |drawn: Pose, verified: Pose| {
        let gap = drawn.position.distance(verified.position);
        (gap > MIN_GHOST_GAP).then(|| fade(INK, (gap * 3.0).min(0.6)))
    };
    for drawn in client.view::<Crate>() {
        if let Ok(verified) = client.verified::<Crate>(drawn.id())
            && let Some(color) = color(drawn.pose(), verified.pose())
        {
            wire_crate(camera_view, verified.pose(), 1.5, color);
        }
    }
    for drawn in client.view::<Ball>() {
        if let Ok(verified) = client.verified::<Ball>(drawn.id())
            && let Some(color) = color(drawn.pose(), verified.pose())
            && let Some((pixel, scale)) = camera_view.project(verified.position())
        {
            paint::disc(
                pixel,
                Ball::RADIUS * scale,
                fade(color, 0.05),
                fade(color, 0.4),
            );
            outline(camera_view, verified.position(), 1.5, color);
        }
    }
}

fn outline(camera_view: &CameraView, centre: Vec3, width: f32, color: Color) {
    let facing = Quat::from_rotation_arc(Vec3::Y, (camera_view.eye - centre).normalize_or(Vec3::Y));
    camera_view.ring((centre, facing), Ball::RADIUS, width, color);
}

fn wire_ball(camera_view: &CameraView, centre: Vec3, width: f32, color: Color) {
    outline(camera_view, centre, width, color);
    for rotation in [Quat::IDENTITY, Quat::from_rotation_x(FRAC_PI_2)] {
        camera_view.ring((centre, rotation), Ball::RADIUS, width / 2.0, color);
    }
}

fn wire_crate(camera_view: &CameraView, pose: Pose, width: f32, color: Color) {
    for axis in 0..3 {
        let [along, u, v] = [0, 1, 2].map(|n| Vec3::AXES[(axis + n) % 3]);
        for corner in [u + v, u - v, -u - v, v - u] {
            let end =
                |direction: Vec3| pose.transform_point((corner + direction) * Crate::HALF_SIZE);
            camera_view.line(end(along), end(-along), width, color);
        }
    }
}
