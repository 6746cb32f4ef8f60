//! What the games' windows share: opening one, its loop, drawing, and the network overlay.

pub mod camera;
mod frames;
pub mod meshes;
pub mod overlay;
pub mod paint;
pub mod particles;
pub mod players;
pub mod replay;
pub mod screen;

use std::cell::Cell;
use std::future::Future;
use std::panic::{self, AssertUnwindSafe};
use std::rc::Rc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::{env, fmt};

use macroquad::input::{KeyCode, is_key_down, is_key_pressed, prevent_quit};
use macroquad::miniquad::conf::{Conf, LinuxBackend};

pub use self::frames::{RenderFrames, in_ticks};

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

/// Whether a key is down, or was tapped since the last render frame.
pub fn is_held(key: KeyCode) -> bool {
    is_key_down(key) || is_key_pressed(key)
}

/// -1, 0 or 1, from the keys of two directions.
pub fn axis(less: &[KeyCode], more: &[KeyCode]) -> f32 {
    let any = |keys: &[KeyCode]| f32::from(keys.iter().copied().any(is_held));
    any(more) - any(less)
}
