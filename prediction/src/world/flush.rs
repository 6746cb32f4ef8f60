//! Carries out commands: spawns, despawns, signals and changes of owner, policy and parent.

use std::collections::BTreeMap;

use super::children::Children;
use super::command::{Birth, Call, Change, Command, Despawned, Request};
use super::roster::Meta;
use super::run::Hook;
use super::step::World;
use super::table::{Entry, row_mut};
use crate::ids::Kind;
use crate::{Error, IdentityId, PredictionPolicy};

/// How many hooks, started by one hook's commands, may give commands in turn.
const MAX_CASCADE: usize = 250_000;

impl World {
    /// Depth first: what a handler asks for is done before the next signal is delivered.
    pub(super) fn flush(&mut self) {
        let mut cascade = 0;
        self.collect();
        while let Some(command) = self.work.pop() {
            match command {
                Command::Spawn(birth) => self.spawn(birth),
                Command::Despawn(id) => self.despawn(id),
                Command::Remove(id) => self.remove(id),
                Command::Change(id, change) => self.change(id, change),
                Command::Emit(event) => self.events.push(event),
                Command::Request(request) => self.requests.push(request),
                Command::SetInput(id, input, name) => {
                    let inputs = self.inputs.get_mut(id.kind().index());
                    if inputs.is_some_and(|it| !it.force(id, self.context.tick, &*input)) {
                        self.context.fail(Error::UnusedInput { name });
                    }
                }
                Command::Call { call, at, end } => {
                    let hook = match &call {
                        Call::Initialize => Hook::Initialize,
                        Call::InitializeModule(id) => Hook::InitializeModule(*id),
                        Call::Signal(signal, _) => Hook::Signal(&**signal),
                    };
                    if cascade <= MAX_CASCADE
                        && let Some(at) = self.run_until_paused(hook, at, end)
                    {
                        cascade += 1;
                        self.work.push(Command::Call { call, at, end });
                        if cascade > MAX_CASCADE {
                            self.context.fail(Error::Cascade {
                                name: self.culprit(),
                            });
                        }
                        self.collect();
                    }
                }
            }
        }
    }

    /// What most of the unfinished calls are: the loop itself, not a signal that it sends in passing.
    fn culprit(&self) -> &'static str {
        let mut counts = BTreeMap::new();
        for command in &self.work {
            if let Command::Call { call, at, .. } = command {
                let count: &mut usize = counts.entry(call.name()).or_default();
                *count += usize::from(at.progress.has_begun());
            }
        }
        let most = counts.into_iter().max_by_key(|(_, count)| *count);
        most.map_or("", |(name, _)| name)
    }

    /// Takes over what the last hook left in the journal.
    fn collect(&mut self) {
        let journal = self.context.journal_mut();
        for (id, saved) in journal.undo.drain(..).rev() {
            if let Some(row) = row_mut(&mut self.tables, id) {
                row.assign(saved.as_ref());
            }
        }
        self.work.extend(journal.commands.drain(..).rev());
    }

    fn meta(&self, id: IdentityId) -> Option<Meta> {
        Entry::find(&self.tables, id).map(|entry| *entry.meta())
    }

    /// The roster entry of an identity that this peer may change.
    fn changeable(&self, id: IdentityId) -> Option<Meta> {
        let meta = self.meta(id)?;
        (self.is_alive(id) && !self.context.is_frozen(id, &meta)).then_some(meta)
    }

    fn is_alive(&self, id: IdentityId) -> bool {
        self.meta(id).is_some() && self.context.dying.binary_search(&id).is_err()
    }

    fn spawn(&mut self, birth: Birth) {
        let Birth { id, state, .. } = birth;
        let limit = self.rules().settings.max_identities;
        let counts = self.tables.iter().map(|it| it.roster.len());
        let players = self.tables[Kind::PLAYERS.index()].roster.len();
        if id.kind() != Kind::PLAYERS && counts.sum::<usize>() - players >= limit {
            let name = self.rules().identity(id.kind()).name;
            let problem = format!("the world has its {limit} identities: raise `max_identities`");
            return self.context.fail(Error::limit(name, problem));
        }
        // A child goes with its parent, even one that went a moment ago.
        if self.meta(id).is_some() || birth.parent.is_some_and(|it| !self.is_alive(it)) {
            return;
        }
        if birth.hidden {
            match self.context.guesses_as() {
                Some(local) if birth.owner != Some(local) => return,
                _ if self.context.client.is_some() => {}
                _ => self.requests.push(Request::HideByDefault(id)),
            }
        }
        let meta = self.with_policy_in_force(Meta {
            owner: birth.owner,
            parent: birth.parent,
            own_policy: birth.policy,
            ..Meta::default()
        });
        self.tables[id.kind().index()].insert(id, meta, state);
        insert_sorted(&mut self.context.newborn, id);
        self.work.push(Command::call(Call::Initialize, id));
    }

    fn despawn(&mut self, root: IdentityId) {
        if self.changeable(root).is_none() {
            return;
        }
        let mut family = vec![root];
        let (mut next, mut children) = (0, Children::default());
        while let Some(&id) = family.get(next) {
            insert_sorted(&mut self.context.dying, id);
            let own = children.of(id, &self.tables).into_iter();
            family.extend(own.filter(|child| self.is_alive(*child)));
            next += 1;
        }
        // The whole family is still there while its members take their leave.
        let farewell = |id: &IdentityId| Command::call(Call::signal(Despawned), *id);
        self.work
            .extend(family.iter().copied().map(Command::Remove));
        self.work.extend(family.iter().rev().map(farewell));
    }

    /// Removes identities at once, with no signal. No other may be their child.
    pub fn discard(&mut self, ids: Vec<IdentityId>) {
        ids.into_iter().for_each(|id| self.remove(id));
    }

    fn remove(&mut self, id: IdentityId) {
        if let Ok(index) = self.context.dying.binary_search(&id) {
            self.context.dying.remove(index);
        }
        let Some(entry) = Entry::find(&self.tables, id) else {
            return;
        };
        self.graves
            .identities
            .insert(id, (*entry.meta(), entry.row().boxed()));
        let index = entry.index;
        self.tables[id.kind().index()].remove(index..index + 1);
    }

    fn change(&mut self, id: IdentityId, change: Change) {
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
        let mut heirs = children.of(id, &self.tables);
        while let Some(heir) = heirs.pop() {
            let Some(old) = self.meta(heir) else { continue };
            let new = self.with_policy_in_force(old);
            if new != old {
                self.set_meta(heir, new);
                let own = children.of(heir, &self.tables).into_iter();
                heirs.extend(own.filter(|child| *child != id));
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
        // Frames of different ticks can show a client a loop, so the walk has a limit.
        let line = std::iter::successors(Some(id), |id| self.meta(*id)?.parent);
        let mut line = line.take(self.rules().settings.max_identities);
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
