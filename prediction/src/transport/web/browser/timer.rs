//! Keeps a hidden tab's game updated.

use std::fmt;

use wasm_bindgen::{JsValue, closure::Closure, prelude::wasm_bindgen};

#[wasm_bindgen(module = "/src/transport/web/browser/timer.js")]
extern "C" {
    type Timer;

    #[wasm_bindgen(constructor, catch)]
    fn new(callback: &Closure<dyn FnMut()>) -> Result<Timer, JsValue>;
    #[wasm_bindgen(method)]
    fn stop(this: &Timer);
}

/// Calls a function about 60 times a second while the page is not drawn, until it is dropped.
///
/// A hidden tab gets no animation frames, so its client would time out. Update the manager from here too, by
/// the same clock as in a render frame. It is never called during one. Outside a browser it does nothing.
///
/// ```no_run
/// # use std::{cell::RefCell, rc::Rc};
/// # struct App;
/// # impl App { fn update_network(&mut self) {} }
/// # let app = Rc::new(RefCell::new(App));
/// let shared = Rc::clone(&app);
/// let _timer = prediction::transport::BackgroundTimer::start(move || shared.borrow_mut().update_network());
/// ```
#[must_use = "it stops when it is dropped"]
pub struct BackgroundTimer(Option<RunningTimer>);

struct RunningTimer {
    timer: Timer,
    _callback: Closure<dyn FnMut()>,
}

impl BackgroundTimer {
    /// Starts a worker for it, which a content security policy must allow with `worker-src blob:`.
    pub fn start(callback: impl FnMut() + 'static) -> Self {
        if !cfg!(target_family = "wasm") {
            return Self(None);
        }
        let callback = Closure::new(callback);
        let timer = Timer::new(&callback).inspect_err(|error| {
            tracing::error!("a hidden tab will time out, as no worker started: {error:?}")
        });
        Self(timer.ok().map(|timer| RunningTimer {
            timer,
            _callback: callback,
        }))
    }
}

impl Drop for BackgroundTimer {
    fn drop(&mut self) {
        self.0.iter().for_each(|it| it.timer.stop());
    }
}

impl fmt::Debug for BackgroundTimer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("BackgroundTimer").finish_non_exhaustive()
    }
}
