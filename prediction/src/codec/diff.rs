//! Field-by-field differences, for diagnostics.

use std::fmt::{Debug, Display};

use super::{Data, Options};

/// One leaf in which two values differ.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Difference {
    /// Such as `health.current` or `items[3].x`.
    pub path: String,
    pub left: String,
    pub right: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum DiffMode {
    Exact,
    Tolerant,
    /// Reports equal leaves too, which prints a value that has no `Debug`.
    Everything,
}

/// Collects differences.
#[derive(Debug)]
pub struct Differ {
    mode: DiffMode,
    lenient: bool,
    path: String,
    found: Vec<Difference>,
}

impl Differ {
    fn new(mode: DiffMode) -> Self {
        Self {
            mode,
            lenient: false,
            path: String::new(),
            found: Vec::new(),
        }
    }

    /// Compares with [`Data::same`].
    #[must_use]
    pub fn exact() -> Self {
        Self::new(DiffMode::Exact)
    }

    /// Compares with [`Data::agrees`]. The right value is the one that was sent.
    #[must_use]
    pub fn tolerant() -> Self {
        Self::new(DiffMode::Tolerant)
    }

    /// Like `tolerant`, but leaves out motion, which the caller compares by distance.
    #[must_use]
    pub fn lenient() -> Self {
        Self {
            lenient: true,
            ..Self::tolerant()
        }
    }

    #[must_use]
    pub fn is_lenient(&self) -> bool {
        self.lenient
    }

    pub fn field(&mut self, name: &str, inside: impl FnOnce(&mut Self)) {
        let len = self.path.len();
        push_segment(&mut self.path, name);
        inside(self);
        self.path.truncate(len);
    }

    pub fn item(&mut self, index: impl Display, inside: impl FnOnce(&mut Self)) {
        self.field(&format!("[{index}]"), inside);
    }

    pub fn leaf<T: Data + Debug>(&mut self, left: &T, right: &T, o: &Options) {
        if self.differs(left, right, o) {
            self.report(format_args!("{left:?}"), format_args!("{right:?}"));
        }
    }

    /// Compares the names of two variants.
    pub fn variant(&mut self, left: &str, right: &str) {
        if left != right || self.mode == DiffMode::Everything {
            self.report(left, right);
        }
    }

    /// Records a difference at the current path.
    pub fn report(&mut self, left: impl Display, right: impl Display) {
        self.found.push(Difference {
            path: self.path.clone(),
            left: left.to_string(),
            right: right.to_string(),
        });
    }

    #[must_use]
    pub fn finish(self) -> Vec<Difference> {
        self.found
    }

    pub(super) fn differs<T: Data>(&self, left: &T, right: &T, o: &Options) -> bool {
        match self.mode {
            DiffMode::Exact => !left.same(right),
            DiffMode::Tolerant => !left.agrees(right, o),
            DiffMode::Everything => true,
        }
    }

    /// The leaves of a value, such as a map's key.
    pub(super) fn print<T: Data>(value: &T) -> String {
        let mut out = Self::new(DiffMode::Everything);
        value.diff(value, &Options::NONE, &mut out);
        let leaves: Vec<_> = out.found.into_iter().map(|leaf| leaf.left).collect();
        leaves.join(", ")
    }
}

pub(super) fn push_segment(path: &mut String, name: &str) {
    if !path.is_empty() && !name.starts_with('[') {
        path.push('.');
    }
    path.push_str(name);
}
