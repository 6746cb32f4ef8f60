//! Who is in the game: joins, leaves and returns.

use std::collections::{BTreeMap, VecDeque};
use std::hash::{BuildHasher, RandomState};
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Arc;

use super::callbacks::{Callbacks, Join, Leave};
use crate::connection::{DisconnectReason, JoinRequest, Ticket};
use crate::ids::{IdentityId, Kind, PlayerId};
use crate::world::builtin::{PlayerRecord, PlayerViewDelay};
use crate::world::{Roster, World};

/// How many players who have left can still return.
const MAX_ABSENT: usize = 4096;

/// What shows who a player is. One with an account can't be claimed by a ticket.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Credential {
    Account(u64),
    Ticket(Ticket),
}

/// A request to join, and the account that the transport vouches for.
#[derive(Default)]
pub(crate) struct JoinAttempt {
    pub request: JoinRequest,
    pub account: Option<u64>,
}

impl JoinAttempt {
    pub(super) fn credential(&self) -> Option<Credential> {
        self.account
            .map(Credential::Account)
            .or(self.request.ticket.map(Credential::Ticket))
    }
}

pub(crate) struct Players {
    callbacks: Callbacks,
    /// Keyed by the operating system's randomness, so that no ticket follows from another.
    secret: RandomState,
    joined: u32,
    pub present: Vec<PlayerId>,
    /// Longest gone first.
    absent: VecDeque<(PlayerId, Credential)>,
    /// Of those who are present.
    accounts: BTreeMap<PlayerId, u64>,
    /// Those whose `on_leave` has yet to run.
    pub leaving: VecDeque<(PlayerId, DisconnectReason)>,
    /// Those who can no longer return, until the end of the tick.
    pub forgotten: Vec<PlayerId>,
}

impl Players {
    /// Runs `on_start`.
    pub fn start(mut callbacks: Callbacks, world: &mut World) -> Self {
        for callback in callbacks.start.drain(..) {
            world.as_server(callback);
        }
        Self {
            callbacks,
            secret: RandomState::new(),
            joined: 0,
            present: Vec::new(),
            absent: VecDeque::new(),
            accounts: BTreeMap::new(),
            leaving: VecDeque::new(),
            forgotten: Vec::new(),
        }
    }

    fn ticket(&self, player: PlayerId) -> Ticket {
        Ticket([0, 1].map(|half| self.secret.hash_one((player, half))))
    }

    pub(super) fn credential(&self, player: PlayerId) -> Credential {
        match self.accounts.get(&player) {
            Some(account) => Credential::Account(*account),
            None => Credential::Ticket(self.ticket(player)),
        }
    }

    pub(super) fn is_present(&self, attempt: &JoinAttempt) -> bool {
        attempt.credential().is_some_and(|credential| {
            self.present
                .iter()
                .any(|it| self.credential(*it) == credential)
        })
    }

    pub fn admit(
        &mut self,
        world: &mut World,
        attempt: JoinAttempt,
    ) -> Result<(PlayerId, Ticket), DisconnectReason> {
        if self.present.len() >= world.rules().settings.max_players {
            return Err(DisconnectReason::Full);
        }
        let mut absent = self.absent.iter();
        let returning = absent
            .find(|it| Some(it.1) == attempt.credential())
            .map(|it| it.0);
        let player = returning.unwrap_or_else(|| {
            self.joined = self.joined.wrapping_add(1);
            PlayerId(self.joined)
        });
        let mut join = Join {
            player,
            account: attempt.account,
            payload: attempt.request.payload,
            returning: returning.is_some(),
            rejection: None,
        };
        let rewinds = world.rules().rewinds;
        let before: Vec<_> = world
            .tables
            .iter()
            .map(|it| Arc::clone(&it.roster))
            .collect();
        world.as_server(|world| {
            let spawn = if rewinds {
                world.spawn(PlayerViewDelay::default())
            } else {
                world.spawn(PlayerRecord)
            };
            spawn.owner(player);
        });
        for callback in &mut self.callbacks.join {
            let outcome = catch_unwind(AssertUnwindSafe(|| {
                world.as_server_if(|world| (callback(world, &mut join), join.rejection.is_none()));
            }));
            if outcome.is_err() || join.rejection.is_some() {
                if !world.is_poisoned() {
                    undo_join(world, &before);
                }
                self.forgotten.extend((!join.returning).then_some(player));
                outcome.unwrap_or_else(|panic| resume_unwind(panic));
                return Err(DisconnectReason::Rejected(
                    join.rejection.unwrap_or_default(),
                ));
            }
        }
        self.absent.retain(|(held, _)| *held != player);
        self.present.push(player);
        self.accounts
            .extend(join.account.map(|account| (player, account)));
        Ok((player, self.ticket(player)))
    }

    /// Runs `on_leave` for those who have gone.
    pub fn run_on_leave(&mut self, world: &mut World) {
        while let Some((player, reason)) = self.leaving.pop_front() {
            self.present.retain(|held| *held != player);
            if self.absent.len() == MAX_ABSENT {
                self.forgotten
                    .extend(self.absent.pop_front().map(|it| it.0));
            }
            self.absent.push_back((player, self.credential(player)));
            self.accounts.remove(&player);
            despawn_owned(world, player, false);

            let keep = false;
            let mut leave = Leave {
                player,
                reason,
                keep,
            };
            // The player is gone, even if a callback panics.
            let outcome = catch_unwind(AssertUnwindSafe(|| {
                for callback in &mut self.callbacks.leave {
                    world.as_server(|world| callback(world, &mut leave));
                }
            }));
            if !leave.keep {
                despawn_owned(world, player, true);
            }
            outcome.unwrap_or_else(|panic| resume_unwind(panic));
        }
    }
}

/// Despawns what is not in these rosters, and gives the rest back to their owners and parents.
fn undo_join(world: &mut World, before: &[Arc<Roster>]) {
    let spawned = restore_links(world, before);
    world.as_server(|world| spawned.into_iter().for_each(|id| world.despawn(id)));
    // What their `Despawned` handlers spawned gets no such signal, or this might never end.
    let remains = restore_links(world, before);
    world.discard(remains);
}

/// Restores the owners and parents of these rosters, and gives the identities that are not in them.
fn restore_links(world: &mut World, before: &[Arc<Roster>]) -> Vec<IdentityId> {
    let (mut spawned, mut changed) = (Vec::new(), Vec::new());
    for (table, old) in world
        .tables
        .iter()
        .zip(before)
        .filter(|it| !Arc::ptr_eq(&it.0.roster, it.1))
    {
        for (_, id, meta) in table.roster.entries() {
            match old.find(id).map(|index| old.metas()[index]) {
                Some(old) => changed.extend((old != *meta).then_some((id, old))),
                None => spawned.push(id),
            }
        }
    }
    world.as_server(|world| {
        // A link that is still to be undone could make a restored one a loop.
        for (id, _) in &changed {
            world.set_parent(*id, None);
        }
        for (id, old) in changed {
            world.set_owner(id, old.owner);
            world.set_parent(id, old.parent);
        }
    });
    spawned
}

/// Despawns a player's record or, with `all`, everything that the player owns.
fn despawn_owned(world: &mut World, player: PlayerId, all: bool) {
    let mut ids = world.owned_by(player);
    ids.retain(|id| all || id.kind() == Kind::PLAYERS);
    world.as_server(|world| ids.into_iter().for_each(|id| world.despawn(id)));
}
