//! The render frames of a window, and the updates of a hidden tab.

use std::cell::Cell;
use std::rc::Rc;
use std::time::Duration;

use macroquad::input::{KeyCode, is_key_pressed, is_quit_requested};
use macroquad::window::next_frame;
use web_time::Instant;

/// A manager skips the rest of a longer render frame, and so does an embedded game.
const LONGEST_FRAME: Duration = Duration::from_millis(250);

/// The render frames of a window.
pub struct RenderFrames {
    start: Instant,
    /// Of the last update, in a render frame or in a hidden tab.
    last: Rc<Cell<Instant>>,
    #[cfg(feature = "page")]
    timer: Option<prediction::transport::BackgroundTimer>,
    length: Option<Duration>,
    /// Whether Escape ends them.
    pub end_at_escape: bool,
}

impl RenderFrames {
    /// They end after `length`, at Escape, or when the window is closed.
    pub fn start(length: Option<Duration>) -> Self {
        let start = Instant::now();
        Self {
            start,
            last: Rc::new(Cell::new(start)),
            #[cfg(feature = "page")]
            timer: None,
            length,
            end_at_escape: true,
        }
    }

    /// In a browser, calls `update` in place of the render frames that a hidden tab does not get.
    pub fn while_hidden(&mut self, mut update: impl FnMut(Duration) + 'static) {
        let last = Rc::clone(&self.last);
        let _on_timer = move || {
            let now = Instant::now();
            update(now - last.replace(now));
        };
        #[cfg(feature = "page")]
        {
            self.timer = Some(prediction::transport::BackgroundTimer::start(_on_timer));
        }
    }

    /// Shows what has been drawn, and gives the time since the last render frame.
    pub async fn next(&mut self) -> Option<Duration> {
        next_frame().await;
        let now = Instant::now();
        let elapsed = now - self.last.replace(now);
        let is_over = self.length.is_some_and(|length| now - self.start >= length);
        let quits = (self.end_at_escape && is_key_pressed(KeyCode::Escape)) || is_quit_requested();
        (!is_over && !quits).then_some(elapsed)
    }
}

/// Cuts a slow render frame into pieces of about a tick. An embedded server shares the window's
/// loop, and would otherwise answer only once a render frame, as no real server does.
pub fn in_ticks(elapsed: Duration, tick_rate: u32) -> impl Iterator<Item = Duration> {
    let elapsed = elapsed.min(LONGEST_FRAME);
    let pieces = (elapsed.as_secs_f32() * tick_rate as f32).round().max(1.0) as u32;
    (0..pieces).map(move |_| elapsed / pieces)
}
