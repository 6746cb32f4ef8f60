//! What the games' windows share: opening one, text, and the network overlay.

pub mod overlay;
pub mod paint;

use std::cell::Cell;
use std::future::Future;
use std::panic::{self, AssertUnwindSafe};
use std::rc::Rc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;
use std::{env, fmt};

use macroquad::input::{KeyCode, is_key_down, is_key_pressed, is_quit_requested, prevent_quit};
use macroquad::miniquad::conf::{Conf, LinuxBackend};
use macroquad::window::next_frame;
use web_time::Instant;

/// A manager skips the rest of a longer render frame, and so does an embedded game.
const LONGEST_FRAME: Duration = Duration::from_millis(250);

/// Why no window opened.
#[derive(Debug)]
pub struct NoDisplay(String);

impl fmt::Display for NoDisplay {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "no display ({})", self.0)
    }
}

pub(crate) fn settings(title: &str) -> Conf {
    Conf {
        window_title: title.into(),
        window_width: 1280,
        window_height: 720,
        high_dpi: true,
        sample_count: 4,
        ..Conf::default()
    }
}

/// Opens a window, runs `game` in it, and gives its result. A process can do this once.
pub fn open<T: 'static>(
    title: &str,
    game: impl Future<Output = T> + 'static,
) -> Result<T, NoDisplay> {
    static OPENED: AtomicBool = AtomicBool::new(false);

    let mut conf = settings(title);
    conf.platform.linux_backend = linux_backend()?;
    let result = Rc::new(Cell::new(None));
    let slot = Rc::clone(&result);
    let game = async move {
        OPENED.store(true, Ordering::Relaxed);
        // So that closing the window ends the game's loop, rather than cuts it off.
        prevent_quit();
        slot.set(Some(game.await));
    };

    // macroquad panics if the display does not answer or has no OpenGL. That panic is not printed.
    let print = panic::take_hook();
    panic::set_hook(Box::new(move |info| {
        if OPENED.load(Ordering::Relaxed) {
            print(info);
        }
    }));
    let run = AssertUnwindSafe(|| macroquad::Window::from_config(conf, game));
    let outcome = panic::catch_unwind(run);
    let opened = OPENED.swap(true, Ordering::Relaxed);
    match outcome {
        Ok(()) => result.take().ok_or(NoDisplay("it went away".into())),
        Err(fault) if opened => panic::resume_unwind(fault),
        Err(fault) => {
            let text = fault.downcast_ref::<String>().map(String::as_str);
            let text = text.or(fault.downcast_ref::<&str>().copied());
            Err(NoDisplay(text.unwrap_or("it did not open").into()))
        }
    }
}

fn linux_backend() -> Result<LinuxBackend, NoDisplay> {
    let is_set = |name| env::var_os(name).is_some_and(|value| !value.is_empty());
    if !cfg!(target_os = "linux") || is_set("DISPLAY") {
        Ok(LinuxBackend::X11Only)
    } else if is_set("WAYLAND_DISPLAY") {
        Ok(LinuxBackend::WaylandOnly)
    } else {
        Err(NoDisplay("DISPLAY and WAYLAND_DISPLAY are not set".into()))
    }
}

/// The render frames of a window.
pub struct RenderFrames {
    start: Instant,
    /// Of the last update, in a render frame or in a hidden tab.
    last: Rc<Cell<Instant>>,
    #[cfg(feature = "page")]
    timer: Option<prediction::transport::BackgroundTimer>,
    length: Option<Duration>,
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
        let quits = is_key_pressed(KeyCode::Escape) || is_quit_requested();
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

/// Whether a key is down, or was tapped since the last render frame.
pub fn is_held(key: KeyCode) -> bool {
    is_key_down(key) || is_key_pressed(key)
}

/// -1, 0 or 1, from the keys of two directions.
pub fn axis(less: &[KeyCode], more: &[KeyCode]) -> f32 {
    let any = |keys: &[KeyCode]| f32::from(keys.iter().copied().any(is_held));
    any(more) - any(less)
}
