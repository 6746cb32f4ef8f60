//! What a client was drawing when a correction began.

use crate::ids::{Kind, Tick};
use crate::world::{History, Rules, Table};

/// Copies of the head and the tick before, for the kinds that a correction may move.
#[derive(Default)]
pub(super) struct ReplacedTables {
    /// By age, then by kind. They keep their rows, so that the next copy takes only what changed.
    tables: [Vec<Table>; 2],
    saved: Vec<bool>,
}

impl ReplacedTables {
    /// Does nothing if the kind is saved already.
    pub fn save(&mut self, rules: &Rules, history: &History, head: Tick, kind: Kind) {
        if self.saved.is_empty() {
            self.tables = [rules.empty_tables(), rules.empty_tables()];
            self.saved.resize(rules.identities.len(), false);
        }
        let index = kind.index();
        let Some(newest) = history.get(head).filter(|_| !self.saved[index]) else {
            return;
        };
        let sources = [newest, history.before(head).unwrap_or(newest)];
        for (tables, source) in self.tables.iter_mut().zip(sources) {
            tables[index].copy_from(&source[index]);
        }
        self.saved[index] = true;
    }

    pub fn get(&self, age: usize, kind: Kind) -> Option<&Table> {
        let table = self.tables.get(age)?.get(kind.index())?;
        self.saved[kind.index()].then_some(table)
    }

    pub fn is_empty(&self) -> bool {
        !self.saved.contains(&true)
    }

    pub fn clear(&mut self) {
        self.saved.fill(false);
    }
}
