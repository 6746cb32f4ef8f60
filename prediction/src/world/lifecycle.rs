//! Spawns, despawns, and changes of owner, policy and parent.

use super::children::Children;
use super::command::{Change, PendingSpawn, Request};
use super::context::Context;
use super::despawns::Despawns;
use super::policy::PredictionPolicy;
use super::roster::Meta;
use super::row_ref::RowRef;
use super::table::Table;
use crate::error::Error;
use crate::ids::{IdentityId, Kind};

/// Edits the rosters. It runs no hook: the caller queues those.
pub(super) struct Lifecycle<'a> {
    pub context: &'a mut Context,
    pub tables: &'a mut [Table],
}

impl Lifecycle<'_> {
    fn meta(&self, id: IdentityId) -> Option<Meta> {
        RowRef::find(self.tables, id).map(|entry| *entry.meta())
    }

    /// The roster entry of an identity that this peer may change.
    fn changeable(&self, id: IdentityId) -> Option<Meta> {
        let meta = self.meta(id)?;
        (self.is_alive(id) && !self.context.is_frozen(id, &meta)).then_some(meta)
    }

    fn is_alive(&self, id: IdentityId) -> bool {
        self.meta(id).is_some() && self.context.despawning.binary_search(&id).is_err()
    }

    /// Says whether the identity now exists.
    pub fn spawn(&mut self, spawn: PendingSpawn, requests: &mut Vec<Request>) -> bool {
        let PendingSpawn { id, state, .. } = spawn;
        let limit = self.context.rules.settings.max_identities;
        let counts = self.tables.iter().map(|it| it.roster.len());
        let players = self.tables[Kind::PLAYERS.index()].roster.len();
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
        self.tables[id.kind().index()].insert(id, meta, state);
        insert_sorted(&mut self.context.spawned, id);
        true
    }

    /// Marks an identity and its descendants as despawning, and gives them, ancestors first.
    pub fn begin_despawn(&mut self, root: IdentityId) -> Vec<IdentityId> {
        if self.changeable(root).is_none() {
            return Vec::new();
        }
        let mut family = vec![root];
        let (mut next, mut children) = (0, Children::default());
        while let Some(&id) = family.get(next) {
            insert_sorted(&mut self.context.despawning, id);
            let own = children.of(id, self.tables).into_iter();
            family.extend(own.filter(|child| self.is_alive(*child)));
            next += 1;
        }
        family
    }

    pub fn remove(&mut self, id: IdentityId, despawns: &mut Despawns) {
        if let Ok(index) = self.context.despawning.binary_search(&id) {
            self.context.despawning.remove(index);
        }
        let Some(entry) = RowRef::find(self.tables, id) else {
            return;
        };
        despawns
            .identities
            .insert(id, (*entry.meta(), entry.row().boxed()));
        let index = entry.index;
        self.tables[id.kind().index()].remove(index..index + 1);
    }

    pub fn change(&mut self, id: IdentityId, change: Change) {
        let Some(mut meta) = self.changeable(id) else {
            return;
        };
        match change {
            Change::Owner(owner) => meta.owner = owner,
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
        self.set_meta(id, self.with_policy_in_force(meta));
        let mut children = Children::default();
        let mut descendants = children.of(id, self.tables);
        while let Some(descendant) = descendants.pop() {
            let Some(old) = self.meta(descendant) else {
                continue;
            };
            let new = self.with_policy_in_force(old);
            if new != old {
                self.set_meta(descendant, new);
                let own = children.of(descendant, self.tables).into_iter();
                descendants.extend(own.filter(|child| *child != id));
            }
        }
    }

    fn set_meta(&mut self, id: IdentityId, meta: Meta) {
        let table = &mut self.tables[id.kind().index()];
        if let Some(index) = table.roster.find(id) {
            table.set_meta(index, meta);
        }
    }

    fn descends_from(&self, id: IdentityId, ancestor: IdentityId) -> bool {
        // Server frames of different ticks can show a client a loop, so the walk has a limit.
        let line = std::iter::successors(Some(id), |id| self.meta(*id)?.parent);
        let mut line = line.take(self.context.rules.settings.max_identities);
        line.any(|id| id == ancestor)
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

fn insert_sorted(ids: &mut Vec<IdentityId>, id: IdentityId) {
    if let Err(index) = ids.binary_search(&id) {
        ids.insert(index, id);
    }
}
