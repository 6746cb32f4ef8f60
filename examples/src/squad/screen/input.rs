//! The keyboard and the mouse. The view turns here, in every render frame, and no rollback can jerk it.

use macroquad::prelude::{
    KeyCode, MouseButton, is_key_pressed, is_mouse_button_down, is_mouse_button_pressed,
    mouse_position, set_cursor_grab, show_mouse,
};
use prediction::math::{Quat, Vec2, Vec3, Vec3Swizzles};

use crate::squad::bot::wrapped;
use crate::squad::game::{Controls, Soldier};
use crate::window::overlay::KeyHint;
use crate::window::{axis, is_held};

const RADIANS_PER_PIXEL: f32 = 0.0022;
const RADIANS_PER_SECOND: f32 = 1.8;

#[derive(Default)]
pub struct MouseLook {
    yaw: f32,
    pitch: f32,
    /// Where the mouse last was, once a click has captured it.
    cursor: Option<Vec2>,
    respawns: Option<u32>,
}

impl MouseLook {
    pub fn rotation(&self) -> Quat {
        Quat::from_rotation_y(self.yaw) * Quat::from_rotation_x(self.pitch)
    }

    /// What the player asks for in this render frame.
    pub fn read(&mut self, me: Option<&Soldier>, takes_keys: bool, seconds: f32) -> Controls {
        if let Some(me) = me.filter(|it| self.respawns.replace(it.respawns) != Some(it.respawns)) {
            // After a respawn, face the centre.
            let at = me.pose().position;
            (self.yaw, self.pitch) = (at.x.atan2(at.z), 0.0);
        }
        // A browser gives the mouse only at a click, and may take it back.
        let clicks = is_mouse_button_pressed(MouseButton::Left);
        if clicks {
            set_cursor_grab(true);
            show_mouse(false);
        }
        let (cursor, is_captured) = (Vec2::from(mouse_position()), self.cursor.is_some());
        let keys = Vec2::new(
            axis(&[KeyCode::Left], &[KeyCode::Right]),
            axis(&[KeyCode::Up], &[KeyCode::Down]),
        );
        let turn = (cursor - self.cursor.unwrap_or(cursor)) * RADIANS_PER_PIXEL
            + keys * RADIANS_PER_SECOND * seconds;
        self.cursor = (is_captured || clicks).then_some(cursor);
        (self.yaw, self.pitch) = (
            wrapped(self.yaw - turn.x),
            (self.pitch - turn.y).clamp(-1.5, 1.5),
        );

        let looking = Controls {
            yaw: self.yaw,
            pitch: self.pitch,
            wants_kill_cam: true,
            ..Controls::default()
        };
        if !takes_keys {
            return looking;
        }
        let push = Vec3::new(
            axis(&[KeyCode::A], &[KeyCode::D]),
            0.0,
            axis(&[KeyCode::W], &[KeyCode::S]),
        );
        Controls {
            movement: (Quat::from_rotation_y(self.yaw) * push.normalize_or_zero()).xz(),
            trigger: clicks || is_mouse_button_down(MouseButton::Left) || is_held(KeyCode::F),
            rocket: is_mouse_button_pressed(MouseButton::Right) || is_key_pressed(KeyCode::G),
            jump: is_key_pressed(KeyCode::Space),
            reload: is_key_pressed(KeyCode::R),
            ..looking
        }
    }

    pub fn keys(&self) -> Vec<KeyHint> {
        vec![
            KeyHint::action("W A S D", "run"),
            KeyHint::action(
                "Mouse",
                if self.cursor.is_some() {
                    "look (or arrows)"
                } else {
                    "click, then look"
                },
            ),
            KeyHint::action("Click", "shoot (or F)"),
            KeyHint::action("Right", "rocket (or G)"),
            KeyHint::action("Space R", "jump, reload"),
            KeyHint::action("T Q", "team chat, scores"),
        ]
    }
}
