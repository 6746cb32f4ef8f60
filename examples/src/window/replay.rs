//! A recording in a window, with a timeline to drag. It is drawn by the same code as a live match.

use std::time::Duration;

use anyhow::{Context, Result};
use macroquad::prelude::{
    KeyCode, MouseButton, Rect, is_key_pressed, is_mouse_button_down, is_mouse_button_pressed,
    mouse_position, screen_height, screen_width,
};
use prediction::math::Vec2;
use prediction::{Playback, PlayerId, PredictionManager};

use super::frames::RenderFrames;
use super::meshes::Painters;
use super::overlay::{self, KeyHint};
use super::paint::{self, ACCENT, FAINT, INK, Size, TextPainter};
use super::players::name_of;

/// Draws a manager that it does not steer.
pub trait Spectator: Default + 'static {
    /// Runs after each update, with the time that has passed in the match.
    fn update(&mut self, peer: &PredictionManager, seconds: f32);

    /// Forgets what events have started, as after a seek.
    fn clear_effects(&mut self);

    /// Draws a render frame.
    fn draw(&mut self, peer: &PredictionManager, seconds: f32, painters: &Painters);

    /// The lines for its own keys.
    fn keys(&self) -> Vec<KeyHint> {
        Vec::new()
    }
}

/// A recording on screen.
pub struct ReplayViewer<S> {
    recording: PredictionManager,
    spectator: S,
    is_dragging: bool,
}

impl<S: Spectator> ReplayViewer<S> {
    /// It plays from where the recording is.
    pub fn new(recording: PredictionManager) -> Self {
        Self {
            recording,
            spectator: S::default(),
            is_dragging: false,
        }
    }

    /// Takes the keys, plays on, and draws a render frame.
    pub fn show(&mut self, elapsed: Duration, painters: &Painters) -> Result<()> {
        let Self {
            recording,
            spectator,
            is_dragging,
        } = self;
        let players = recording.players();
        let controls = recording.playback_mut().context("this is no recording")?;
        take_keys(controls, &players);
        *is_dragging = drag(controls, *is_dragging);
        if *is_dragging {
            spectator.clear_effects();
        }
        let pace = if controls.is_paused() {
            0.0
        } else {
            controls.speed().abs() as f32
        };
        recording.update(if *is_dragging {
            Duration::ZERO
        } else {
            elapsed
        })?;
        spectator.update(recording, elapsed.as_secs_f32() * pace);
        spectator.draw(recording, elapsed.as_secs_f32(), painters);
        if let Some(controls) = recording.playback() {
            let mut keys = keys(controls);
            keys.extend(spectator.keys());
            keys.push(KeyHint::action("Esc", "quit"));
            overlay::draw_keys(&painters.text, &[keys]);
            draw_timeline(controls, &painters.text);
        }
        Ok(())
    }
}

/// Plays until the viewer leaves or `length` is over. It needs an open window.
pub async fn watch<S: Spectator>(
    recording: PredictionManager,
    length: Option<Duration>,
) -> Result<()> {
    let (painters, mut viewer) = (Painters::load()?, ReplayViewer::<S>::new(recording));
    let mut frames = RenderFrames::start(length);
    while let Some(elapsed) = frames.next().await {
        viewer.show(elapsed, &painters)?;
    }
    Ok(())
}

fn take_keys(controls: &mut Playback, players: &[PlayerId]) {
    if is_key_pressed(KeyCode::Space) {
        controls.set_paused(!controls.is_paused());
    }
    for (key, ticks) in [(KeyCode::Comma, -1), (KeyCode::Period, 1)] {
        if is_key_pressed(key) {
            controls.step(ticks);
        }
    }
    for (key, factor) in [
        (KeyCode::Key1, 0.5),
        (KeyCode::Key2, 2.0),
        (KeyCode::R, -1.0),
    ] {
        let speed = controls.speed() * factor;
        if is_key_pressed(key) && (0.1..20.0).contains(&speed.abs()) {
            controls.set_speed(speed);
        }
    }
    if is_key_pressed(KeyCode::P) {
        let next = players
            .iter()
            .find(|it| Some(**it) > controls.point_of_view());
        controls.set_point_of_view(next.copied());
    }
}

fn keys(controls: &Playback) -> Vec<KeyHint> {
    let viewer = controls.point_of_view();
    vec![
        KeyHint::switch("Space", "pause", controls.is_paused()),
        KeyHint::action(", .", "step a tick"),
        KeyHint::setting("1 2", "speed", format!("{}x", controls.speed().abs())),
        KeyHint::switch("R", "backward", controls.speed() < 0.0),
        KeyHint::setting(
            "P",
            "follow",
            viewer.map_or("nobody".into(), |_| name_of(viewer, None)),
        ),
    ]
}

/// The timeline's panel, and its track.
fn timeline() -> [Rect; 2] {
    let panel = Rect::new(
        274.0,
        screen_height() - 124.0,
        (screen_width() - 548.0).max(200.0),
        36.0,
    );
    [
        panel,
        Rect::new(panel.x + 76.0, panel.y + 15.0, panel.w - 152.0, 6.0),
    ]
}

/// Seeks to the cursor while the timeline is held, and says whether it is.
fn drag(controls: &mut Playback, was_dragging: bool) -> bool {
    let ([panel, track], cursor) = (timeline(), mouse_position());
    let is_grabbed = is_mouse_button_pressed(MouseButton::Left) && panel.contains(cursor.into());
    let is_dragging = is_grabbed || (was_dragging && is_mouse_button_down(MouseButton::Left));
    if is_dragging {
        let share = ((cursor.0 - track.x) / track.w).clamp(0.0, 1.0);
        controls.seek(controls.length().mul_f64(share.into()));
    }
    is_dragging
}

fn draw_timeline(controls: &Playback, painter: &TextPainter) {
    let ([panel, track], times) = (timeline(), [controls.position(), controls.length()]);
    let played = times[0].div_duration_f32(times[1].max(Duration::from_nanos(1)));
    let [now, end] = times.map(|it| {
        let (seconds, tenths) = (it.as_secs(), it.subsec_millis() / 100);
        format!("{}:{:02}.{tenths}", seconds / 60, seconds % 60)
    });
    paint::panel(panel);
    paint::bar(track, played, ACCENT);
    paint::disc(
        Vec2::new(track.x + track.w * played, track.center().y),
        8.0,
        INK,
        INK,
    );
    painter.left(&now, panel.x + 10.0, panel.y + 23.0, Size::Small, INK);
    painter.right(
        &end,
        panel.right() - 10.0,
        panel.y + 23.0,
        Size::Small,
        FAINT,
    );
}
