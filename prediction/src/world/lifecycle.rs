//! Spawns, despawns, and changes of owner, policy and parent.

use std::collections::BTreeSet;

use super::command::{Change, PendingSpawn, Request};
use super::context::Context;
use super::despawns::Despawns;
use super::policy::PredictionPolicy;
use super::roster::Meta;
use super::roster_index::RosterIndex;
use super::row_ref::RowRef;
use super::table::{Table, row_mut};
use crate::error::Error;
use crate::ids::{IdentityId, Kind, PlayerGroup, PlayerId};

/// Edits the rosters. It runs no hook: the caller queues those.
pub(super) struct Lifecycle<'a> {
    pub context: &'a mut Context,
    pub tables: &'a mut [Table],
    pub index: &'a mut RosterIndex,
}

impl Lifecycle<'_> {
    fn meta(&self, id: IdentityId) -> Option<Meta> {
        RowRef::find(self.tables, id).map(|row_ref| *row_ref.meta())
    }

    /// The roster entry of an identity that this peer may change.
    fn changeable(&self, id: IdentityId) -> Option<Meta> {
        let meta = self.meta(id)?;
        (self.is_alive(id) && !self.context.is_frozen(id, &meta)).then_some(meta)
    }

    fn is_alive(&self, id: IdentityId) -> bool {
        self.meta(id).is_some() && !self.context.despawning.contains(&id)
    }

    /// Says whether the identity now exists.
    pub fn spawn(&mut self, spawn: PendingSpawn, requests: &mut Vec<Request>) -> bool {
        let PendingSpawn { id, state, .. } = spawn;
        let limit = self.context.rules.settings.max_identities;
        let counts = self.tables.iter().map(|it| it.roster.count());
        let players = self.tables[Kind::PLAYERS.index()].roster.count();
        if id.kind() != Kind::PLAYERS && counts.sum::<usize>() - players >= limit {
            let name = self.context.rules.identity(id.kind()).name;
            let problem = format!("the world has its {limit} identities: raise `max_identities`");
            self.context.fail(Error::limit(name, problem));
            return false;
        }
        // A child goes with its parent, even one that went a moment ago.
        if self.meta(id).is_some() || spawn.parent.is_some_and(|it| !self.is_alive(it)) {
            return false;
        }
        if spawn.hidden {
            match self.context.predicting_player() {
                Some(local) if spawn.owner != Some(local) => return false,
                _ if self.context.client.is_some() => {}
                _ => requests.push(Request::HideByDefault(id)),
            }
        }
        let meta = self.with_policy_in_force(Meta {
            owner: spawn.owner,
            parent: spawn.parent,
            own_policy: spawn.policy,
            drawn_from: spawn.drawn_from,
            ..Meta::default()
        });
        self.tables[id.kind().index()].add(id, meta, Some(state));
        self.index.update(id, &Meta::default(), &meta);
        self.context.spawned.insert(id);
        self.context.note_roster_change(id, &meta);
        true
    }

    /// Marks an identity and its descendants as despawning, and gives them, ancestors first.
    pub fn begin_despawn(&mut self, root: IdentityId) -> Vec<IdentityId> {
        if self.changeable(root).is_none() {
            return Vec::new();
        }
        let mut family = vec![root];
        let mut next = 0;
        while let Some(&id) = family.get(next) {
            self.context.despawning.insert(id);
            let own = self.children(id).into_iter();
            let first = family.len();
            family.extend(own.filter(|child| self.is_alive(*child)));
            if let Some(mut causes) = self.context.causes() {
                family[first..]
                    .iter()
                    .for_each(|child| causes.link_spawn(id, *child));
            }
            next += 1;
        }
        family
    }

    pub fn remove(&mut self, id: IdentityId, despawns: &mut Despawns) {
        self.context.despawning.remove(&id);
        let Some(row_ref) = RowRef::find(self.tables, id) else {
            return;
        };
        despawns
            .identities
            .insert(id, (*row_ref.meta(), row_ref.row().boxed()));
        self.index.update(id, row_ref.meta(), &Meta::default());
        self.context.note_roster_change(id, row_ref.meta());
        let index = row_ref.index;
        let table = &mut self.tables[id.kind().index()];
        table.remove(index);
        // Loops over a table pay for its tombstones, so those never outnumber the rest.
        if table.roster.len() > 2 * table.roster.count() {
            table.compact();
        }
    }

    /// Removes all but the players, some identities and their descendants, with no signal.
    pub fn remove_all_but(&mut self, mut unvisited: Vec<IdentityId>, despawns: &mut Despawns) {
        let mut kept = BTreeSet::new();
        while let Some(id) = unvisited.pop() {
            if self.meta(id).is_some() && kept.insert(id) {
                unvisited.extend(self.children(id));
            }
        }
        for &id in &kept {
            if (self.meta(id).and_then(|it| it.parent)).is_some_and(|it| !kept.contains(&it)) {
                self.change(id, Change::Parent(None));
            }
        }
        for kind in self.context.rules.kinds().filter(|it| *it != Kind::PLAYERS) {
            let ids = self.tables[kind.index()].roster.sorted_ids();
            for id in ids.into_iter().filter(|it| !kept.contains(it)) {
                self.remove(id, despawns);
            }
        }
    }

    /// Only a player who is in the game can be added.
    pub fn set_member(&mut self, player: PlayerId, group: PlayerGroup, is_member: bool) {
        let records = &self.tables[Kind::PLAYERS.index()].roster;
        if !is_member {
            self.context.groups.remove(player, group);
        } else if records.entries().any(|it| it.2.owner == Some(player))
            && let Err(error) = self.context.groups.add(player, group)
        {
            self.context.fail(error);
        }
    }

    pub fn change(&mut self, id: IdentityId, change: Change) {
        let Some(old) = self.changeable(id) else {
            return;
        };
        let mut meta = old;
        match change {
            Change::Owner(owner) => {
                let handed_over = std::mem::replace(&mut meta.owner, owner) != owner;
                if handed_over && self.context.rules.identity(id.kind()).has_input {
                    row_mut(self.tables, id)
                        .into_iter()
                        .for_each(|row| row.reset_input());
                }
            }
            Change::Policy(policy) => meta.own_policy = policy,
            Change::Parent(Some(parent)) if !self.is_alive(parent) => return,
            Change::Parent(Some(parent)) if self.descends_from(parent, id) => {
                return tracing::error!("{parent} can't be the parent of its ancestor {id}");
            }
            Change::Parent(parent) => meta.parent = parent,
            Change::ResetInterpolation => {
                meta.resets = meta.resets.wrapping_add(1);
                return self.set_meta(id, meta);
            }
        }
        let new = self.with_policy_in_force(meta);
        self.set_meta(id, new);
        if (new.policy, new.policy_owner) != (old.policy, old.policy_owner) {
            self.pass_policy_down(id);
        }
    }

    fn pass_policy_down(&mut self, id: IdentityId) {
        let mut descendants = self.children(id);
        while let Some(descendant) = descendants.pop() {
            let Some(old) = self.meta(descendant) else {
                continue;
            };
            let new = self.with_policy_in_force(old);
            if new != old {
                self.set_meta(descendant, new);
                let own = self.children(descendant).into_iter();
                descendants.extend(own.filter(|child| *child != id));
            }
        }
    }

    fn set_meta(&mut self, id: IdentityId, meta: Meta) {
        let table = &mut self.tables[id.kind().index()];
        if let Some(index) = table.roster.find(id) {
            self.index.update(id, &table.roster.metas()[index], &meta);
            table.set_meta(index, meta);
            self.context.note_roster_change(id, &meta);
        }
    }

    fn children(&mut self, id: IdentityId) -> Vec<IdentityId> {
        self.index.children(id, self.tables)
    }

    /// Walks up from `id`. A long walk also ends once it has taken more steps than `ancestor` has
    /// descendants, so that a chain grows at either end for the same small cost.
    fn descends_from(&mut self, mut id: IdentityId, ancestor: IdentityId) -> bool {
        const SHORT_WALK: usize = 16;
        let mut uncounted = Vec::new();
        // Server frames of different ticks can show a client a loop, so the walk has a limit.
        for step in 0..self.context.rules.settings.max_identities {
            if id == ancestor {
                return true;
            }
            if step >= SHORT_WALK {
                let first = (step == SHORT_WALK).then_some(ancestor);
                let Some(counted) = first.or_else(|| uncounted.pop()) else {
                    break;
                };
                let children = self.children(counted).into_iter();
                uncounted.extend(children.filter(|child| *child != ancestor));
            }
            let Some(parent) = self.meta(id).and_then(|it| it.parent) else {
                break;
            };
            id = parent;
        }
        false
    }

    fn with_policy_in_force(&self, mut meta: Meta) -> Meta {
        let parent = meta.parent.and_then(|parent| self.meta(parent));
        let (policy, owner) = match (meta.own_policy, parent) {
            (Some(policy), _) => (policy, meta.owner),
            (None, Some(parent)) => (parent.policy, meta.owner.or(parent.policy_owner)),
            (None, None) => (PredictionPolicy::default(), None),
        };
        let by_owner = matches!(
            policy,
            PredictionPolicy::PredictedIfOwned | PredictionPolicy::PredictedIfOwnedWithSoftFallback
        );
        meta.policy = policy;
        meta.policy_owner = owner.filter(|_| by_owner);
        meta
    }
}
