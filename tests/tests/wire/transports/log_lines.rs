//! All that is logged on this thread, through `tracing` or `log`, by any crate.

use std::cell::RefCell;
use std::fmt::Debug;
use std::sync::Once;

use log::Level;
use tracing::field::Field;
use tracing::span::{Attributes, Id, Record};

thread_local!(static LINES: RefCell<Option<Vec<(Level, String)>>> = RefCell::default());

/// The lines of this level or worse that `action` logs. Its test must be alone in the process, since
/// `tracing` remembers that nobody listened.
pub fn logged_in(level: Level, action: impl FnOnce()) -> Vec<String> {
    static ONCE: Once = Once::new();
    ONCE.call_once(|| {
        tracing::subscriber::set_global_default(Collector).unwrap();
        log::set_logger(&Collector).unwrap();
        log::set_max_level(log::LevelFilter::Trace);
    });
    LINES.set(Some(Vec::new()));
    action();
    let lines = LINES.take().into_iter().flatten();
    lines.filter(|it| it.0 <= level).map(|it| it.1).collect()
}

struct Collector;

fn note(level: Level, line: String) {
    LINES.with_borrow_mut(|lines| lines.as_mut().map(|it| it.push((level, line))));
}

impl log::Log for Collector {
    fn enabled(&self, _: &log::Metadata<'_>) -> bool {
        true
    }

    fn log(&self, record: &log::Record<'_>) {
        note(record.level(), record.args().to_string());
    }

    fn flush(&self) {}
}

impl tracing::Subscriber for Collector {
    fn enabled(&self, _: &tracing::Metadata<'_>) -> bool {
        true
    }

    fn event(&self, event: &tracing::Event<'_>) {
        let mut fields = Vec::new();
        event.record(&mut |_: &Field, text: &dyn Debug| fields.push(format!("{text:?}")));
        note(
            event.metadata().level().as_str().parse().unwrap(),
            fields.join(" "),
        );
    }

    fn new_span(&self, _: &Attributes<'_>) -> Id {
        Id::from_u64(1)
    }

    fn record(&self, _: &Id, _: &Record<'_>) {}
    fn record_follows_from(&self, _: &Id, _: &Id) {}
    fn enter(&self, _: &Id) {}
    fn exit(&self, _: &Id) {}
}
