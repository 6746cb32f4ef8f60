//! Names for ticks, identities, modules and players.

use std::fmt;
use std::ops::{Add, Range, Sub};

/// A step of the server's clock, in which every peer counts. It goes on in a pause, unlike the ticks
/// that games see: `Pauses` converts between the two.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Tick(pub u64);

impl Tick {
    /// Ticks from `earlier` to `self`, or zero if `earlier` is later.
    pub(crate) fn since(self, earlier: Self) -> u64 {
        self.0.saturating_sub(earlier.0)
    }

    pub(crate) fn as_f64(self) -> f64 {
        self.0 as f64
    }
}

impl Add<u64> for Tick {
    type Output = Self;

    fn add(self, ticks: u64) -> Self {
        Self(self.0.saturating_add(ticks))
    }
}

impl Sub<u64> for Tick {
    type Output = Self;

    fn sub(self, ticks: u64) -> Self {
        Self(self.0.saturating_sub(ticks))
    }
}

/// The place of an identity type in the order of registration.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Kind(pub u16);

impl Kind {
    /// The last value stays unused, so that `u64::MAX` lies beyond every id.
    pub(crate) const LIMIT: usize = (1 << KIND_BITS) - 1;
    /// The built-in records that list the players.
    pub(crate) const PLAYERS: Self = Self(0);
    /// The bits of an id below its kind.
    pub(crate) const SHIFT: u32 = TICK_BITS + SERIAL_BITS;

    pub(crate) fn index(self) -> usize {
        usize::from(self.0)
    }

    pub(crate) fn first_id(self) -> IdentityId {
        IdentityId(u64::from(self.0) << Self::SHIFT)
    }

    pub(crate) fn ids(self) -> Range<IdentityId> {
        self.first_id()..Self(self.0 + 1).first_id()
    }
}

const KIND_BITS: u32 = 10;
const TICK_BITS: u32 = 20;
const SERIAL_BITS: u32 = 34;

/// Names one identity on every peer, for as long as it exists.
///
/// It follows from what spawned the identity and when, so a predicted spawn has the id that the
/// server gives it. States can hold ids.
#[doc(alias = "PredictedObjectID")]
#[doc(alias = "PredictedComponentID")]
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct IdentityId(pub(crate) u64);

impl IdentityId {
    /// Lies beyond every identity.
    pub(crate) const END: Self = Self(u64::MAX);

    /// Type, tick, serial: so ids sort in run order, and new ones mostly go at a table's end.
    pub(crate) fn new(kind: Kind, tick: Tick, serial: u64) -> Self {
        let tick = tick.0 & ((1 << TICK_BITS) - 1);
        Self(kind.first_id().0 | tick << SERIAL_BITS | serial & ((1 << SERIAL_BITS) - 1))
    }

    pub(crate) fn kind(self) -> Kind {
        Kind((self.0 >> Kind::SHIFT) as u16)
    }

    pub(crate) fn with_kind(self, kind: Kind) -> Self {
        Self(self.0 & ((1 << Kind::SHIFT) - 1) | kind.first_id().0)
    }

    /// How many ticks before `now` it was spawned. An id holds only the low bits of that tick.
    pub(crate) fn age(self, now: Tick) -> u64 {
        now.0.wrapping_sub(self.0 >> SERIAL_BITS) & ((1 << TICK_BITS) - 1)
    }

    pub(crate) fn next(self) -> Self {
        Self(self.0.saturating_add(1))
    }

    pub(crate) fn handle(self) -> InputHandle {
        InputHandle(self.0 as u32)
    }
}

impl fmt::Display for IdentityId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:x}", self.0)
    }
}

impl fmt::Debug for IdentityId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "IdentityId({self})")
    }
}

/// Tells apart the identities of one type and one owner. Inputs travel under it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct InputHandle(pub u32);

/// Names one dynamic module within its identity, on every peer. States can hold it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ModuleId(pub(crate) u64);

impl ModuleId {
    const SERIAL_BITS: u32 = 13;
    const TICK_SHIFT: u32 = KIND_BITS + 1 + Self::SERIAL_BITS;

    pub(crate) fn new(tick: Tick, kind: usize, server_only: bool, serial: u32) -> Self {
        let serial = u64::from(serial) & ((1 << Self::SERIAL_BITS) - 1);
        let stream = serial << 1 | u64::from(server_only);
        Self(tick.0 << Self::TICK_SHIFT | stream << KIND_BITS | kind as u64)
    }

    pub(crate) fn kind(self) -> usize {
        (self.0 & ((1 << KIND_BITS) - 1)) as usize
    }

    pub(crate) fn with_kind(self, kind: usize) -> Self {
        Self(self.0 >> KIND_BITS << KIND_BITS | kind as u64)
    }

    pub(crate) fn added_at(self) -> Tick {
        Tick(self.0 >> Self::TICK_SHIFT)
    }
}

/// Names one player. It outlasts a connection, and states can hold it.
#[doc(alias = "PlayerID")]
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PlayerId(pub(crate) u32);

impl PlayerId {
    /// The player's number: 1 for the first who asked to join, and so on.
    #[must_use]
    pub fn number(self) -> u32 {
        self.0
    }
}

impl fmt::Display for PlayerId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "player {}", self.0)
    }
}

/// Names a group of players, such as a team. The game chooses the numbers, and states can hold it.
///
/// ```
/// # use prediction::prelude::*;
/// const BLUE: prediction::PlayerGroup = prediction::PlayerGroup::new(0);
///
/// fn join_blue(world: &ServerWorld, player: PlayerId, soldier: IdentityId) {
///     world.add_to_group(player, BLUE);
///     world.show_to_group(soldier, BLUE);
/// }
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[doc(alias = "Team")]
pub struct PlayerGroup(pub(crate) u32);

impl PlayerGroup {
    /// The group with this number. It has no members until the server
    /// [adds](crate::ServerWorld::add_to_group) some.
    #[must_use]
    pub const fn new(number: u32) -> Self {
        Self(number)
    }

    /// Its number.
    #[must_use]
    pub const fn number(self) -> u32 {
        self.0
    }
}
