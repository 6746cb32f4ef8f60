//! Which identities each player sees.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Bound;
use std::sync::Arc;

use bitvec::vec::BitVec;
use glam::Vec3;

use super::nearness::Places;
use super::players::Players;
use crate::game::{Rules, SightRange};
use crate::ids::Kind;
use crate::protocol::Listing;
use crate::world::{Entry, Event, MAX_POSE_DEPTH, Table, World, world_pose};
use crate::{IdentityId, PlayerId};

/// The rows that one player sees at one tick: for each kind, a list, or none for all.
pub(super) struct Sight(Vec<Option<Vec<u32>>>);

/// A tick's tables as one player sees them.
#[derive(Clone, Copy)]
pub(super) struct Seen<'a> {
    pub tables: &'a [Table],
    pub sight: Option<&'a Sight>,
}

impl<'a> Seen<'a> {
    pub fn listing(self, kind: Kind) -> Listing<'a> {
        Listing {
            table: &self.tables[kind.index()],
            visible: self.sight.and_then(|it| it.0[kind.index()].as_deref()),
        }
    }

    /// Sorted.
    pub fn hidden(self) -> impl Iterator<Item = IdentityId> {
        let lists = self.sight.into_iter().flat_map(|it| &it.0).zip(self.tables);
        let filtered = lists.filter_map(|(list, table)| Some((list.as_ref()?, table)));
        filtered.flat_map(|(visible, table)| {
            let rows = (0..).zip(table.roster.ids());
            rows.filter(|(row, _)| visible.binary_search(row).is_err())
                .map(|(_, id)| *id)
        })
    }

    /// `None` if the identity does not exist at this tick.
    pub fn includes(self, id: IdentityId) -> Option<bool> {
        let index = Entry::find(self.tables, id)?.index as u32;
        let visible = self.listing(id.kind()).visible;
        Some(visible.is_none_or(|rows| rows.binary_search(&index).is_ok()))
    }
}

/// A row of this tick's tables.
type Place = (usize, usize);

fn place(tables: &[Table], id: IdentityId) -> Option<Place> {
    Entry::find(tables, id).map(|entry| (id.kind().index(), entry.index))
}

#[derive(Default)]
pub(super) struct Visibility {
    /// What `hide_from` and `show_to` have said.
    exceptions: BTreeMap<PlayerId, BTreeMap<IdentityId, bool>>,
    /// The player whose exceptions were last tidied.
    tidied: Option<PlayerId>,
    hidden_by_default: BTreeSet<IdentityId>,
    /// Whether anything can be hidden in this tick. If so, the rest is worked out once for all.
    active: bool,
    places: Places,
    /// Sorted.
    owned: Vec<(PlayerId, IdentityId)>,
    /// Each child with its parent, ancestors first.
    family: Vec<(IdentityId, Place, Place)>,
    /// For each kind, what is visible before any player is considered, and to the current one.
    defaults: Vec<BitVec<u32>>,
    masks: Vec<BitVec<u32>>,
    eyes: Vec<Vec3>,
}

impl Visibility {
    /// `None` leaves it to the rules again.
    pub fn set(&mut self, id: IdentityId, player: PlayerId, visible: Option<bool>) {
        let exceptions = self.exceptions.entry(player).or_default();
        match visible {
            Some(visible) => exceptions.insert(id, visible),
            None => exceptions.remove(&id),
        };
    }

    pub fn hide_by_default(&mut self, id: IdentityId) {
        self.hidden_by_default.insert(id);
    }

    /// Whether a player gets an event. It goes by the last [`sight`](Self::sight), which is `sight`.
    pub fn is_heard(
        &self,
        event: &Event,
        player: PlayerId,
        (sight, previous): (Option<&Sight>, Option<Seen<'_>>),
        world: &World,
    ) -> bool {
        let tables = &world.tables[..];
        // An identity's last events come in the tick that despawns it.
        let seen = |id| {
            Seen { tables, sight }
                .includes(id)
                .or_else(|| previous?.includes(id))
        };
        if !event.is_for(player) {
            return false;
        }
        // One that came and went within the tick is in no sight, so the rules are applied here.
        let mut next = event.emitter;
        for _ in 0..MAX_POSE_DEPTH {
            let Some(id) = next else { return true };
            if let Some(seen) = seen(id) {
                return seen;
            }
            let Some((meta, row)) = world.graves.identity_with_meta(id) else {
                return false;
            };
            let said = self.exceptions.get(&player).and_then(|it| it.get(&id));
            if meta.owner == Some(player) || said.is_some() {
                return meta.owner == Some(player) || said == Some(&true);
            }
            let is_near = |range: SightRange| {
                let transform = row.transform().copied().unwrap_or_default();
                let parent = meta.parent.filter(|_| transform.is_relative());
                let origin = parent.and_then(|it| world_pose(tables, it));
                let position = (origin.unwrap_or_default() * transform.pose()).position;
                self.eyes
                    .iter()
                    .any(|eye| eye.distance(position) <= range.show)
            };
            let range = world.rules().identity(id.kind()).sight_range;
            if self.hidden_by_default.contains(&id) || !range.is_none_or(is_near) {
                return false;
            }
            next = meta.parent;
        }
        false
    }

    pub fn begin_tick(&mut self, rules: &Rules, tables: &[Table]) {
        let ruled = rules.identities.iter().any(|it| it.sight_range.is_some());
        self.active = ruled || !self.exceptions.is_empty() || !self.hidden_by_default.is_empty();
        if !self.active {
            return;
        }
        self.places.gather(rules, tables);
        self.defaults.resize(tables.len(), BitVec::new());
        self.owned.clear();
        self.family.clear();
        for (kind, (table, mask)) in tables.iter().zip(&mut self.defaults).enumerate() {
            mask.clear();
            mask.resize(table.roster.len(), true);
            for (index, (&id, meta)) in table
                .roster
                .ids()
                .iter()
                .zip(table.roster.metas())
                .enumerate()
            {
                self.owned.extend(meta.owner.map(|owner| (owner, id)));
                let parent = meta.parent.and_then(|parent| place(tables, parent));
                self.family
                    .extend(parent.map(|parent| (id, (kind, index), parent)));
            }
        }
        for (kind, index) in self
            .hidden_by_default
            .iter()
            .filter_map(|id| place(tables, *id))
        {
            self.defaults[kind].set(index, false);
        }
        self.owned.sort_unstable();
        let parent = |id: &IdentityId| Entry::find(tables, *id)?.meta().parent;
        self.family
            .sort_by_cached_key(|(id, ..)| std::iter::successors(Some(*id), parent).count());
    }

    /// `previous` is what the player saw a tick ago, if they were there.
    pub fn sight(
        &mut self,
        rules: &Rules,
        tables: &[Table],
        player: PlayerId,
        previous: Option<Seen<'_>>,
    ) -> Option<Arc<Sight>> {
        if !self.active {
            return None;
        }
        let owned = &self.owned[self.owned.partition_point(|it| it.0 < player)..];
        let owned = owned.iter().take_while(|it| it.0 == player).map(|it| it.1);
        Places::eyes(rules, tables, owned.clone(), &mut self.eyes);
        self.masks.clone_from(&self.defaults);
        for (kind, mask) in rules.kinds().zip(&mut self.masks) {
            if let Some(range) = rules.identity(kind).sight_range {
                let previous = previous.map(|seen| seen.listing(kind));
                self.places.keep_near(
                    &tables[kind.index()],
                    kind,
                    range,
                    &self.eyes,
                    previous,
                    mask,
                );
            }
        }

        let exceptions = self.exceptions.get(&player);
        let said = exceptions
            .into_iter()
            .flatten()
            .map(|(id, visible)| (*id, *visible));
        for (id, visible) in said.chain(owned.map(|id| (id, true))) {
            if let Some((kind, index)) = place(tables, id) {
                self.masks[kind].set(index, visible);
            }
        }
        for &(id, (kind, index), parent) in &self.family {
            let pinned = || {
                tables[kind].roster.metas()[index].owner == Some(player)
                    || exceptions.is_some_and(|it| it.contains_key(&id))
            };
            if !self.masks[parent.0][parent.1] && !pinned() {
                self.masks[kind].set(index, false);
            }
        }
        let list = |mask: &BitVec<u32>| (!mask.all()).then(|| ones(mask));
        Some(Arc::new(Sight(self.masks.iter().map(list).collect())))
    }

    /// Forgets despawned identities, and players who can't return.
    pub fn tidy(&mut self, tables: &[Table], players: &mut Players) {
        let exists = |id: &IdentityId| Entry::find(tables, *id).is_some();
        self.hidden_by_default.retain(exists);
        for player in players.forgotten.drain(..) {
            self.exceptions.remove(&player);
        }
        // Thousands of players may be absent, so they take turns.
        let after = self.tidied.map_or(Bound::Unbounded, Bound::Excluded);
        self.tidied = self
            .exceptions
            .range((after, Bound::Unbounded))
            .next()
            .map(|it| *it.0);
        for player in players.present.iter().chain(&self.tidied) {
            if let Some(exceptions) = self.exceptions.get_mut(player) {
                exceptions.retain(|id, _| exists(id));
                if exceptions.is_empty() {
                    self.exceptions.remove(player);
                }
            }
        }
    }
}

/// A word at a time, which is several times faster than `iter_ones`.
fn ones(mask: &BitVec<u32>) -> Vec<u32> {
    let mut rows = Vec::with_capacity(mask.count_ones());
    for (index, mut word) in mask.as_raw_slice().iter().copied().enumerate() {
        while word != 0 {
            rows.push(32 * index as u32 + word.trailing_zeros());
            word &= word - 1;
        }
    }
    // The last word may have bits set beyond the mask's end.
    while rows.pop_if(|row| *row as usize >= mask.len()).is_some() {}
    rows
}
