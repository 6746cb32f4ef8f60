//! Collects the errors and warnings that the library logs on this thread.

use std::cell::RefCell;
use std::fmt::Debug;
use std::sync::Once;

use tracing::field::Field;
use tracing::span::{Attributes, Id, Record};
use tracing::{Event, Level, Metadata, Subscriber};

thread_local!(static ERRORS: RefCell<Vec<String>> = RefCell::default());
thread_local!(static WARNINGS: RefCell<Vec<String>> = RefCell::default());

/// Call it before any game runs, since `tracing` remembers that nobody listened.
pub fn listen() {
    static ONCE: Once = Once::new();
    ONCE.call_once(|| tracing::subscriber::set_global_default(Collector).unwrap());
}

pub fn take_errors() -> Vec<String> {
    ERRORS.take()
}

/// How many errors `action` logs.
pub fn errors_in(action: impl FnOnce()) -> usize {
    listen();
    take_errors();
    action();
    take_errors().len()
}

/// The warnings that `action` logs.
pub fn warnings_in(action: impl FnOnce()) -> Vec<String> {
    listen();
    WARNINGS.take();
    action();
    WARNINGS.take()
}

struct Collector;

impl Subscriber for Collector {
    fn enabled(&self, metadata: &Metadata<'_>) -> bool {
        *metadata.level() <= Level::WARN
    }

    fn event(&self, event: &Event<'_>) {
        let mut fields = Vec::new();
        event.record(&mut |_: &Field, text: &dyn Debug| fields.push(format!("{text:?}")));
        let is_error = *event.metadata().level() == Level::ERROR;
        (if is_error { &ERRORS } else { &WARNINGS })
            .with_borrow_mut(|lines| lines.push(fields.join(" ")));
    }

    fn new_span(&self, _: &Attributes<'_>) -> Id {
        Id::from_u64(1)
    }

    fn record(&self, _: &Id, _: &Record<'_>) {}
    fn record_follows_from(&self, _: &Id, _: &Id) {}
    fn enter(&self, _: &Id) {}
    fn exit(&self, _: &Id) {}
}
