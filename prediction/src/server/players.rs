//! Who is in the game: joins, leaves and returns.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::hash::{BuildHasher, RandomState};
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Arc;

use prediction_derive::Predicted;

use super::callbacks::{Callbacks, Join, Leave};
use super::credential::{Credential, JoinAttempt};
use crate::connection::{DisconnectReason, Ticket};
use crate::error::FileError;
use crate::ids::{IdentityId, Kind, PlayerId, Tick};
use crate::settings::Settings;
use crate::world::builtin::{PlayerRecord, PlayerViewDelay};
use crate::world::{Roster, World};

/// How many players who have left can still return.
const MAX_ABSENT: usize = 4096;

/// Why a player has gone, as far as that can be said of one who was in the game.
#[derive(Predicted)]
enum SavedDeparture {
    Left,
    TimedOut,
    Replaced,
    Kicked(String),
}

#[derive(Predicted)]
pub(super) struct SavedPlayers {
    joined: u32,
    present: Vec<(PlayerId, Credential)>,
    absent: VecDeque<(PlayerId, Credential)>,
    leaving: Vec<(PlayerId, SavedDeparture)>,
    forgotten: Vec<PlayerId>,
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
    credentials: BTreeMap<PlayerId, Credential>,
    /// Those who were present in a save and have yet to connect again, and until when they may.
    awaited: (BTreeSet<PlayerId>, Tick),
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
        Self::new(callbacks)
    }

    fn new(callbacks: Callbacks) -> Self {
        Self {
            callbacks,
            secret: RandomState::new(),
            joined: 0,
            present: Vec::new(),
            absent: VecDeque::new(),
            credentials: BTreeMap::new(),
            awaited: Default::default(),
            leaving: VecDeque::new(),
            forgotten: Vec::new(),
        }
    }

    pub(super) fn to_saved(&self) -> SavedPlayers {
        let leaving = self.leaving.iter().map(|(player, reason)| {
            let departure = match reason {
                DisconnectReason::TimedOut => SavedDeparture::TimedOut,
                DisconnectReason::Replaced => SavedDeparture::Replaced,
                DisconnectReason::Kicked(why) => SavedDeparture::Kicked(why.clone()),
                _ => SavedDeparture::Left,
            };
            (*player, departure)
        });
        SavedPlayers {
            joined: self.joined,
            present: (self.present.iter().map(|it| (*it, self.credentials[it]))).collect(),
            absent: self.absent.clone(),
            leaving: leaving.collect(),
            forgotten: self.forgotten.clone(),
        }
    }

    /// Those who were present stay so until `deadline`.
    pub(super) fn restore(
        callbacks: Callbacks,
        saved: SavedPlayers,
        deadline: Tick,
    ) -> Result<Self, FileError> {
        let mut players = Self::new(callbacks);
        players.present = saved.present.iter().map(|it| it.0).collect();
        players.credentials = saved.present.into_iter().collect();
        players.awaited = (players.present.iter().copied().collect(), deadline);
        if players.present.len() > players.credentials.len().min(Settings::MAX_PLAYERS)
            || saved.absent.len() > MAX_ABSENT
        {
            return Err(FileError::damaged("its players make no sense"));
        }
        for (player, departure) in saved.leaving {
            let reason = match departure {
                SavedDeparture::Left => DisconnectReason::Left,
                SavedDeparture::TimedOut => DisconnectReason::TimedOut,
                SavedDeparture::Replaced => DisconnectReason::Replaced,
                SavedDeparture::Kicked(why) => DisconnectReason::Kicked(why),
            };
            players.stop_awaiting(player, reason);
        }
        (players.joined, players.absent) = (saved.joined, saved.absent);
        players.forgotten = saved.forgotten;
        Ok(players)
    }

    /// Gives a player of a save their place back, and says whether it was being kept.
    pub(super) fn welcome_back(&mut self, player: PlayerId) -> bool {
        self.awaited.0.remove(&player)
    }

    /// Makes a player of a save leave, if they have yet to connect again.
    pub(super) fn stop_awaiting(&mut self, player: PlayerId, reason: DisconnectReason) {
        if self.awaited.0.remove(&player) {
            self.leaving.push_back((player, reason));
        }
    }

    pub(super) fn stop_awaiting_all(&mut self, reason: &DisconnectReason) {
        let all = std::mem::take(&mut self.awaited.0).into_iter();
        self.leaving.extend(all.map(|it| (it, reason.clone())));
    }

    pub(super) fn time_out_awaited(&mut self, now: Tick) {
        if now > self.awaited.1 {
            self.stop_awaiting_all(&DisconnectReason::TimedOut);
        }
    }

    /// A player who comes back with a ticket keeps it, since it may be from before a save.
    fn ticket(&self, player: PlayerId, attempt: &JoinAttempt, returning: bool) -> Ticket {
        let held = (attempt.request.ticket).filter(|_| returning && attempt.account.is_none());
        held.unwrap_or_else(|| self.new_ticket(player))
    }

    fn new_ticket(&self, player: PlayerId) -> Ticket {
        // The standard library has no randomness on wasm.
        #[cfg(all(feature = "browser", target_family = "wasm"))]
        {
            let mut bytes = [0; _];
            if getrandom::getrandom(&mut bytes).is_ok() {
                return Ticket::from_bytes(bytes);
            }
            tracing::warn!("the browser gave no randomness, so this ticket could be guessed");
        }
        Ticket([0, 1].map(|half| self.secret.hash_one((player, half))))
    }

    /// Of a player who is present.
    pub(super) fn credential(&self, player: PlayerId) -> Option<Credential> {
        self.credentials.get(&player).copied()
    }

    fn find_present(&self, attempt: &JoinAttempt) -> Option<PlayerId> {
        let credential = attempt.credential()?;
        Some(*self.credentials.iter().find(|it| *it.1 == credential)?.0)
    }

    /// Whether the player is in the game through another connection.
    pub(super) fn is_connected(&self, attempt: &JoinAttempt) -> bool {
        (self.find_present(attempt)).is_some_and(|it| !self.awaited.0.contains(&it))
    }

    pub fn admit(
        &mut self,
        world: &mut World,
        attempt: JoinAttempt,
    ) -> Result<(PlayerId, Ticket), DisconnectReason> {
        if let Some(player) = self.find_present(&attempt)
            && self.welcome_back(player)
        {
            return Ok((player, self.ticket(player, &attempt, true)));
        }
        let (mut absent, credential) = (self.absent.iter(), attempt.credential());
        let returning = absent.find(|it| Some(it.1) == credential).map(|it| it.0);
        self.join(world, attempt, returning)
    }

    /// A host has no credential, but a save says who they were.
    pub(super) fn admit_host(
        &mut self,
        world: &mut World,
        saved: Option<PlayerId>,
    ) -> Result<(PlayerId, Ticket), DisconnectReason> {
        let returning = saved.filter(|player| self.absent.iter().any(|it| it.0 == *player));
        self.join(world, JoinAttempt::default(), returning)
    }

    fn join(
        &mut self,
        world: &mut World,
        attempt: JoinAttempt,
        returning: Option<PlayerId>,
    ) -> Result<(PlayerId, Ticket), DisconnectReason> {
        if self.present.len() >= world.rules().settings.max_players {
            return Err(DisconnectReason::Full);
        }
        let player = returning.unwrap_or_else(|| {
            self.joined = self.joined.wrapping_add(1);
            PlayerId(self.joined)
        });
        let ticket = self.ticket(player, &attempt, returning.is_some());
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
        self.credentials
            .insert(player, Credential::of(join.account, ticket));
        Ok((player, ticket))
    }

    /// Runs `on_leave` for those who have gone.
    pub fn run_on_leave(&mut self, world: &mut World) {
        while let Some((player, reason)) = self.leaving.pop_front() {
            self.present.retain(|held| *held != player);
            if self.absent.len() == MAX_ABSENT {
                self.forgotten
                    .extend(self.absent.pop_front().map(|it| it.0));
            }
            self.absent.extend(self.credentials.remove_entry(&player));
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
