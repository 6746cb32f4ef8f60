//! A type's layout as text, which peers compare when they connect.

use std::any::TypeId;

use super::diff::push_segment;
use super::privacy::{Privacy, PrivateField};
use super::{Accepts, Data, Options};

/// Collects one line for each leaf, collection and variant.
#[derive(Debug, Default)]
pub struct Schema {
    path: String,
    /// The types being described, outermost first. Their ids never reach the text.
    open: Vec<TypeId>,
    lines: Vec<String>,
    private: Vec<PrivateField>,
    in_key: bool,
}

impl Schema {
    /// Lines such as `health.current: i32 range=0..=1000`.
    #[must_use]
    pub fn of<T: Data>() -> Vec<String> {
        Self::describing::<T>().lines
    }

    pub(crate) fn private_fields<T: Data>() -> Vec<PrivateField> {
        Self::describing::<T>().private
    }

    fn describing<T: Data>() -> Self {
        let mut schema = Self::default();
        T::describe(&Options::NONE, &mut schema);
        schema
    }

    /// Notes that a field is private.
    pub fn private(&mut self, name: &str, privacy: Privacy) {
        self.field(name, |out| {
            out.line(privacy.option());
            out.private.push(PrivateField {
                path: out.path.clone(),
                privacy,
                in_key: out.in_key,
            });
        });
    }

    pub(super) fn key<K: Data>(&mut self) {
        let outer = std::mem::replace(&mut self.in_key, true);
        self.field("[key]", |out| K::describe(&Options::NONE, out));
        self.in_key = outer;
    }

    pub fn field(&mut self, name: &str, inside: impl FnOnce(&mut Self)) {
        let len = self.path.len();
        push_segment(&mut self.path, name);
        inside(self);
        self.path.truncate(len);
    }

    /// Adds a line with the type's name and those of the options that `T` takes.
    pub fn leaf<T: Data>(&mut self, name: &str, o: &Options) {
        self.line(&format!("{name}{}", o.text(T::ACCEPTS)));
    }

    pub fn variant<T: Data>(
        &mut self,
        name: &str,
        index: usize,
        o: &Options,
        fields: impl FnOnce(&mut Self),
    ) {
        self.field(name, |out| {
            out.leaf::<T>(&format!("variant {index}"), o);
            fields(out);
        });
    }

    /// Describes a struct or enum, unless that is already under way.
    pub fn composite<T: 'static>(&mut self, inside: impl FnOnce(&mut Self)) {
        let id = TypeId::of::<T>();
        if let Some(levels) = self.open.iter().rev().position(|&open| open == id) {
            self.line(&format!("recursive, {} up", levels + 1));
        } else {
            self.open.push(id);
            inside(self);
            self.open.pop();
        }
    }

    pub(super) fn collection(&mut self, name: &str, o: &Options) {
        self.line(&format!("{name}{}", o.text(Accepts::LENGTH)));
    }

    pub(super) fn line(&mut self, text: &str) {
        let separator = if self.path.is_empty() { "" } else { ": " };
        self.lines.push(format!("{}{separator}{text}", self.path));
    }
}
