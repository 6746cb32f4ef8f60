//! The rules that decide which identities each player sees.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Bound;
use std::sync::Arc;

use bitvec::vec::BitVec;
use glam::Vec3;
use prediction_derive::Predicted;

use super::client_view::{ClientView, VisibleRows};
use super::distance::{Positions, find_viewpoints};
use super::visibility_candidates::{Candidates, RowIndex};
use crate::ids::{IdentityId, PlayerGroup, PlayerId};
use crate::world::{Event, RowRef, SavedViewpoint, Table, Viewpoint, World};

/// A child's id, its row, and its parent's row.
type FamilyLink = (IdentityId, RowIndex, RowIndex);

#[derive(Predicted)]
pub(super) struct SavedVisibility {
    for_players: Vec<(PlayerId, IdentityId, bool)>,
    for_groups: Vec<(PlayerGroup, IdentityId, bool)>,
    hidden_by_default: Vec<IdentityId>,
    viewpoints: Vec<(PlayerId, SavedViewpoint)>,
}

impl SavedVisibility {
    pub fn hides_any(&self) -> bool {
        let mut rules =
            (self.for_players.iter().map(|it| it.2)).chain(self.for_groups.iter().map(|it| it.2));
        rules.any(|is_visible| !is_visible) || !self.hidden_by_default.is_empty()
    }
}

#[derive(Default)]
pub(super) struct Visibility {
    /// What `hide_from` and `show_to` have said.
    exceptions: BTreeMap<PlayerId, BTreeMap<IdentityId, bool>>,
    group_exceptions: BTreeMap<PlayerGroup, BTreeMap<IdentityId, bool>>,
    /// Of those who don't look from what they own.
    chosen_viewpoints: BTreeMap<PlayerId, Viewpoint>,
    /// The player whose exceptions were last pruned.
    last_pruned: Option<PlayerId>,
    hidden_by_default: BTreeSet<IdentityId>,
    /// Whether anything can be hidden in this tick. If so, the rest is worked out once for all.
    active: bool,
    candidates: Candidates,
    positions: Positions,
    /// Sorted.
    owned: Vec<(PlayerId, IdentityId)>,
    /// Each child with its parent, ancestors first.
    family: Vec<FamilyLink>,
    /// For each kind, what is visible before any player is considered, and to the current one.
    defaults: Vec<BitVec<u32>>,
    masks: Vec<BitVec<u32>>,
    viewpoints: Vec<Vec3>,
}

impl Visibility {
    /// Without the despawned identities that have yet to be pruned.
    pub fn to_saved(&self, tables: &[Table]) -> SavedVisibility {
        fn listed<K: Copy>(
            all: &BTreeMap<K, BTreeMap<IdentityId, bool>>,
            tables: &[Table],
        ) -> Vec<(K, IdentityId, bool)> {
            let flat = all
                .iter()
                .flat_map(|(key, ids)| ids.iter().map(|it| (*key, *it.0, *it.1)));
            flat.filter(|it| RowRef::find(tables, it.1).is_some())
                .collect()
        }
        SavedVisibility {
            for_players: listed(&self.exceptions, tables),
            for_groups: listed(&self.group_exceptions, tables),
            hidden_by_default: self.hidden_by_default.iter().copied().collect(),
            viewpoints: (self.chosen_viewpoints.iter())
                .map(|(player, it)| (*player, SavedViewpoint::new(*it)))
                .collect(),
        }
    }

    pub fn restore(&mut self, saved: SavedVisibility) {
        for (player, id, visible) in saved.for_players {
            self.set(id, player, Some(visible));
        }
        for (group, id, visible) in saved.for_groups {
            self.set_for_group(id, group, Some(visible));
        }
        self.hidden_by_default.extend(saved.hidden_by_default);
        for (player, viewpoint) in saved.viewpoints {
            self.set_viewpoint(player, viewpoint);
        }
    }

    /// `None` leaves it to the rules again.
    pub fn set(&mut self, id: IdentityId, player: PlayerId, visible: Option<bool>) {
        set_exception(self.exceptions.entry(player).or_default(), id, visible);
    }

    pub fn set_for_group(&mut self, id: IdentityId, group: PlayerGroup, visible: Option<bool>) {
        set_exception(self.group_exceptions.entry(group).or_default(), id, visible);
    }

    pub fn set_viewpoint(&mut self, player: PlayerId, viewpoint: SavedViewpoint) {
        let viewpoint = viewpoint.checked().unwrap_or_default();
        match viewpoint {
            Viewpoint::Owned => self.chosen_viewpoints.remove(&player),
            _ => self.chosen_viewpoints.insert(player, viewpoint),
        };
    }

    pub fn viewpoint_of(&self, player: PlayerId) -> Viewpoint {
        self.chosen_viewpoints
            .get(&player)
            .copied()
            .unwrap_or_default()
    }

    pub fn hide_by_default(&mut self, id: IdentityId) {
        self.hidden_by_default.insert(id);
    }

    pub fn begin_tick(&mut self, world: &World) {
        let (rules, tables) = (world.rules(), &world.tables[..]);
        let ruled = rules.identities.iter().any(|it| it.visible_range.is_some());
        self.active = ruled
            || !self.exceptions.is_empty()
            || !self.group_exceptions.is_empty()
            || !self.hidden_by_default.is_empty();
        if !self.active {
            return;
        }
        self.candidates.gather(world);
        let candidates = &self.candidates;
        self.positions.gather(rules, tables, candidates);
        self.defaults.resize(tables.len(), BitVec::new());
        self.owned.clear();
        self.family.clear();
        for (kind, mask) in rules.kinds().zip(&mut self.defaults) {
            mask.clear();
            mask.resize(candidates.count(tables, kind), true);
            candidates.each(tables, kind, |index, id, meta| {
                self.owned.extend(meta.owner.map(|owner| (owner, id)));
                let parent = meta
                    .parent
                    .and_then(|parent| candidates.find(tables, parent));
                self.family
                    .extend(parent.map(|parent| (id, (kind.index(), index), parent)));
            });
        }
        let hidden = self.hidden_by_default.iter();
        for (kind, index) in hidden.filter_map(|id| candidates.find(tables, *id)) {
            self.defaults[kind].set(index, false);
        }
        self.owned.sort_unstable();
        self.family = parents_first(&self.family);
    }

    /// Applies the rules for one player. `previous` is what they saw a tick ago, if they were there.
    pub fn visible_rows(
        &mut self,
        world: &World,
        player: PlayerId,
        previous: Option<ClientView<'_>>,
    ) -> Option<Arc<VisibleRows>> {
        if !self.active {
            return None;
        }
        let (rules, tables, candidates) = (world.rules(), &world.tables[..], &self.candidates);
        let owned = &self.owned[self.owned.partition_point(|it| it.0 < player)..];
        let owned = owned.iter().take_while(|it| it.0 == player).map(|it| it.1);
        let chosen = self.viewpoint_of(player);
        find_viewpoints(rules, tables, chosen, owned.clone(), &mut self.viewpoints);
        self.masks.clone_from(&self.defaults);
        for (kind, mask) in rules.kinds().zip(&mut self.masks) {
            if let Some(range) = rules.identity(kind).visible_range {
                let (table, previous) = (&tables[kind.index()], previous.map(|it| it.table(kind)));
                self.positions
                    .keep_near(table, kind, range, &self.viewpoints, previous, mask);
            }
        }
        let exceptions = self.exceptions.get(&player);
        let groups = world.context.groups.of(player).iter();
        let of_groups = groups.filter_map(|it| self.group_exceptions.get(it));
        let by_groups = |wanted| {
            of_groups
                .clone()
                .flatten()
                .filter(move |it| *it.1 == wanted)
        };
        // The later of two wins.
        let overrides = (by_groups(true).chain(by_groups(false)))
            .chain(exceptions.into_iter().flatten())
            .map(|(id, visible)| (*id, *visible));
        // An identity's last events come in the tick that despawns it, to those who saw it.
        let last_seen = |id| previous?.includes(id);
        let despawned = candidates
            .despawned()
            .filter_map(|id| Some((id, last_seen(id)?)));
        for (id, visible) in overrides.chain(owned.map(|id| (id, true))).chain(despawned) {
            if let Some((kind, index)) = candidates.find(tables, id) {
                self.masks[kind].set(index, visible);
            }
        }
        for &(id, row @ (kind, index), parent) in &self.family {
            let pinned = || {
                candidates.meta(tables, row).owner == Some(player)
                    || of_groups
                        .clone()
                        .chain(exceptions)
                        .any(|it| it.contains_key(&id))
                    || (index >= tables[kind].roster.len() && last_seen(id).is_some())
            };
            if !self.masks[parent.0][parent.1] && !pinned() {
                self.masks[kind].set(index, false);
            }
        }
        let list = |(mask, table): (&BitVec<u32>, &Table)| {
            let rows = table.roster.len();
            (!mask[..rows].all()).then(|| ones(mask, rows))
        };
        let lists = self.masks.iter().zip(tables).map(list);
        Some(Arc::new(VisibleRows(lists.collect())))
    }

    /// Whether the player of the last [`visible_rows`](Self::visible_rows) may hear of an event.
    pub fn is_sent(&self, event: &Event, player: PlayerId, world: &World) -> bool {
        let is_visible = |id| {
            let row = self.candidates.find(&world.tables, id);
            row.is_some_and(|(kind, index)| self.masks[kind][index])
        };
        event.audience.includes(player, &world.context.groups)
            && (!self.active || event.emitter.is_none_or(is_visible))
    }

    /// For a player who can't return.
    pub fn forget(&mut self, player: PlayerId) {
        self.exceptions.remove(&player);
        self.chosen_viewpoints.remove(&player);
    }

    /// Forgets despawned identities.
    pub fn prune(&mut self, tables: &[Table], present: &[PlayerId]) {
        let exists = |id: &IdentityId| RowRef::find(tables, *id).is_some();
        self.hidden_by_default.retain(exists);
        self.group_exceptions.retain(|_, exceptions| {
            exceptions.retain(|id, _| exists(id));
            !exceptions.is_empty()
        });
        // Thousands of players may be absent, so they take turns.
        let after = self.last_pruned.map_or(Bound::Unbounded, Bound::Excluded);
        self.last_pruned = self
            .exceptions
            .range((after, Bound::Unbounded))
            .next()
            .map(|it| *it.0);
        for player in present.iter().chain(&self.last_pruned) {
            if let Some(exceptions) = self.exceptions.get_mut(player) {
                exceptions.retain(|id, _| exists(id));
                if exceptions.is_empty() {
                    self.exceptions.remove(player);
                }
            }
        }
    }
}

fn set_exception(
    exceptions: &mut BTreeMap<IdentityId, bool>,
    id: IdentityId,
    visible: Option<bool>,
) {
    match visible {
        Some(visible) => exceptions.insert(id, visible),
        None => exceptions.remove(&id),
    };
}

/// Puts links that are sorted by row in an order where each comes after its parent's.
fn parents_first(links: &[FamilyLink]) -> Vec<FamilyLink> {
    let mut ordered = Vec::with_capacity(links.len());
    let mut placed = vec![false; links.len()];
    for first in 0..links.len() {
        let (start, mut next) = (ordered.len(), Some(first));
        while let Some(index) = next.filter(|it| !placed[*it]) {
            placed[index] = true;
            ordered.push(links[index]);
            next = links.binary_search_by_key(&links[index].2, |it| it.1).ok();
        }
        ordered[start..].reverse();
    }
    ordered
}

/// A word at a time, which is several times faster than `iter_ones`.
fn ones(mask: &BitVec<u32>, len: usize) -> Vec<u32> {
    let mut rows = Vec::with_capacity(mask.count_ones());
    for (index, mut word) in mask.as_raw_slice().iter().copied().enumerate() {
        while word != 0 {
            rows.push(32 * index as u32 + word.trailing_zeros());
            word &= word - 1;
        }
    }
    // Bits beyond `len` are no rows of the table.
    while rows.pop_if(|row| *row as usize >= len).is_some() {}
    rows
}
