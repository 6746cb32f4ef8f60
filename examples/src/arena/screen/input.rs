//! The keyboard and the mouse, as the game's input.

use macroquad::prelude::{
    KeyCode, MouseButton, is_key_pressed, is_mouse_button_down, is_mouse_button_pressed,
    mouse_position,
};
use prediction::PredictionManager;
use prediction::math::{Vec2, Vec3};

use super::camera::OrbitCamera;
use crate::arena::game::{Ball, Controls, Crate};
use crate::window::overlay::KeyHint;
use crate::window::{axis, is_held};

/// How near to a target's centre the cursor must be to lock on, in metres.
const LOCK_RADIUS: f32 = 0.65;
/// The aim is this far from the eye if the cursor is on the sky.
const MAX_AIM_DISTANCE: f32 = 28.0;

/// The lines for the list of keys.
pub fn keys() -> Vec<KeyHint> {
    vec![
        KeyHint::action("W A S D", "roll"),
        KeyHint::action("Click", "shoot (or Space)"),
        KeyHint::action("F", "set on fire"),
        KeyHint::action("G", "throw a grenade"),
        KeyHint::action("Arrows", "look (or right drag)"),
    ]
}

/// What the player asks for in this render frame.
pub fn read(client: &PredictionManager, orbit: &OrbitCamera) -> Controls {
    let push = Vec2::new(
        axis(&[KeyCode::A], &[KeyCode::D]),
        axis(&[KeyCode::S], &[KeyCode::W]),
    );
    let button = MouseButton::Left;
    let clicks = is_mouse_button_down(button) || is_mouse_button_pressed(button);
    Controls {
        movement: orbit.to_world(push.normalize_or_zero()),
        aim: aim(client, orbit),
        shoot: clicks || is_held(KeyCode::Space),
        ignite: is_key_pressed(KeyCode::F),
        throw: is_key_pressed(KeyCode::G),
    }
}

/// The centre of what is drawn under the cursor, or else the point there at the height of a ball.
fn aim(client: &PredictionManager, orbit: &OrbitCamera) -> Vec3 {
    let ray = orbit.camera_view().ray(mouse_position().into());
    let (eye, along) = (ray.origin(), ray.direction());

    let balls = client.view::<Ball>().filter(|ball| !ball.is_owner());
    let crates = client.view::<Crate>().map(|it| it.pose().position);
    let targets = balls.map(|ball| ball.position()).chain(crates);
    let miss = |centre: &Vec3| (centre - eye).reject_from_normalized(along).length();
    let locked = targets
        .filter(|centre| miss(centre) < LOCK_RADIUS)
        .min_by(|a, b| miss(a).total_cmp(&miss(b)));

    locked.unwrap_or_else(|| {
        let distance = (eye.y - Ball::RADIUS) / (-along.y).max(f32::EPSILON);
        (eye + along * distance.min(MAX_AIM_DISTANCE)).with_y(Ball::RADIUS)
    })
}
