//! Copies of the tables that have private fields, without those.
//!
//! Server frames are encoded from these alone. So no bit of a packet can depend on a secret, not even
//! whether it has changed.

use std::collections::VecDeque;

use crate::codec::Privacy;
use crate::ids::{Kind, PlayerId, Tick};
use crate::world::{Rules, Table};

struct RedactedTick {
    /// Whether each kind is in `for_others`.
    is_private: Vec<bool>,
    for_others: Vec<Table>,
    for_owners: Vec<Table>,
    /// Who owns a row that may have `owner_only` fields. Sorted.
    owners: Vec<(Kind, PlayerId)>,
}

impl RedactedTick {
    fn new(rules: &Rules) -> Self {
        Self {
            is_private: vec![false; rules.identities.len()],
            for_others: rules.empty_tables(),
            for_owners: rules.empty_tables(),
            owners: Vec::new(),
        }
    }

    fn fill(&mut self, rules: &Rules, tables: &[Table]) {
        self.owners.clear();
        for (kind, table) in rules.kinds().zip(tables) {
            let (index, privacies) = (kind.index(), || rules.privacies(kind, table));
            let copy = |into: &mut Table, is_owner| {
                into.copy_from(table);
                into.redact(|_| is_owner);
            };
            self.is_private[index] = privacies().next().is_some();
            if self.is_private[index] {
                copy(&mut self.for_others[index], false);
            }
            let mut owners = table
                .roster
                .metas()
                .iter()
                .filter_map(|it| it.owner)
                .peekable();
            if privacies().any(|it| it == Privacy::OwnerOnly) && owners.peek().is_some() {
                self.owners.extend(owners.map(|owner| (kind, owner)));
                copy(&mut self.for_owners[index], true);
            }
        }
        self.owners.sort_unstable();
        self.owners.dedup();
    }
}

/// Of the ticks that are sent. It stays empty in a game without private fields.
#[derive(Default)]
pub(super) struct RedactedHistory {
    /// Oldest first.
    ticks: VecDeque<(Tick, RedactedTick)>,
    spare: Option<RedactedTick>,
}

impl RedactedHistory {
    pub fn save(&mut self, tick: Tick, tables: &[Table], rules: &Rules) {
        if rules.has_private_fields {
            let mut redacted = self
                .spare
                .take()
                .unwrap_or_else(|| RedactedTick::new(rules));
            redacted.fill(rules, tables);
            self.ticks.push_back((tick, redacted));
        }
    }

    pub fn forget_before(&mut self, tick: Tick) {
        while let Some((_, old)) = self.ticks.pop_front_if(|it| it.0 < tick) {
            self.spare = Some(old);
        }
    }

    fn at(&self, tick: Tick) -> Option<&RedactedTick> {
        if self.ticks.is_empty() {
            return None;
        }
        let index = self.ticks.binary_search_by_key(&tick, |it| it.0);
        Some(&self.ticks[index.expect("a baseline is a tick that was sent")].1)
    }

    /// A table with no private field, unless it has none anyway.
    pub fn for_others(&self, tick: Tick, kind: Kind) -> Option<&Table> {
        let redacted = self.at(tick).filter(|it| it.is_private[kind.index()])?;
        Some(&redacted.for_others[kind.index()])
    }

    /// A table with its `owner_only` fields, if the player owns any row of it.
    pub fn for_owner(&self, tick: Tick, kind: Kind, player: PlayerId) -> Option<&Table> {
        let redacted = self.at(tick)?;
        redacted.owners.binary_search(&(kind, player)).ok()?;
        Some(&redacted.for_owners[kind.index()])
    }
}
