//! On a server that leaves identities to its clients: what they could not have foreseen.
//!
//! A *cause* is something that clients don't simulate, named by its tick. It *touches* an identity, and
//! spreads to whatever depends on that one. It keeps its tick as it spreads, so once a client has had all
//! that was touched in one server frame, every cause up to that frame is over for it, however much
//! the identities go on affecting each other.

use std::collections::BTreeMap;
use std::ops::Range;

use crate::codec::RangeSet;
use crate::ids::{IdentityId, Kind, Tick};

/// The cause that a joining client has yet to get an identity. It is over for every other client.
const JOINING: Tick = Tick(1);

#[derive(Clone, Copy, Default)]
pub(crate) struct Touch {
    /// The newest that has reached the identity.
    pub cause: Tick,
    /// When one last did.
    pub latest: Tick,
}

/// The newest causes for a whole kind.
#[derive(Clone, Copy, Default)]
struct KindCauses {
    /// Of who exists, and of their owners and parents.
    roster: Tick,
    /// Of that or of any state.
    any: Tick,
    /// Before this tick, some client may lack one of them.
    hidden_until: Tick,
    /// When one last depended on another identity.
    entangled: Option<Tick>,
}

pub(crate) struct Causes {
    now: Tick,
    /// Causes up to this are over for every client.
    over: Tick,
    /// The ids that some joining client has never had.
    pub lacking: RangeSet,
    /// Of this tick and of the last: who has depended on whom.
    links: [Vec<(IdentityId, IdentityId)>; 2],
    /// For how many ticks a touch is kept.
    memory: u64,
    touched: BTreeMap<IdentityId, Touch>,
    kinds: Vec<KindCauses>,
}

impl Causes {
    pub fn new(kinds: usize, memory: u64) -> Self {
        Self {
            now: Tick(0),
            over: Tick(0),
            lacking: RangeSet::default(),
            links: Default::default(),
            memory,
            touched: BTreeMap::new(),
            kinds: vec![KindCauses::default(); kinds],
        }
    }

    pub fn begin_tick(&mut self, now: Tick, over: Tick) {
        (self.now, self.over) = (now, over);
        self.touched
            .retain(|_, it| it.cause > over && it.latest + self.memory > now);
    }

    /// A cause may have ended a dependence, which clients go on with.
    pub fn end_tick(&mut self) {
        let mut last = std::mem::take(&mut self.links[1]);
        for (from, to) in last.drain(..) {
            self.raise(to, self.cause_of(from));
        }
        self.links[1] = std::mem::replace(&mut self.links[0], last);
    }

    pub fn touched(&self, ids: Range<IdentityId>) -> impl Iterator<Item = (IdentityId, Touch)> {
        self.touched.range(ids).map(|(id, touch)| (*id, *touch))
    }

    /// Notes that a client does not see all of a kind.
    pub fn note_hidden(&mut self, kind: Kind) {
        self.kinds[kind.index()].hidden_until = self.now + self.memory;
    }

    pub fn may_be_hidden(&self, kind: Kind) -> bool {
        self.now < self.of_kind(kind).hidden_until
    }

    /// Whether an error in a kind can have been passed on since a tick.
    pub fn is_entangled(&self, kind: Kind, since: Tick) -> bool {
        self.of_kind(kind).entangled >= Some(since)
    }

    fn of_kind(&self, kind: Kind) -> KindCauses {
        self.kinds.get(kind.index()).copied().unwrap_or_default()
    }

    /// What depends on something that may be hidden can't be foreseen at all.
    fn unless_hidden(&self, kind: Kind, cause: Tick) -> Tick {
        if self.may_be_hidden(kind) {
            self.now
        } else {
            cause
        }
    }

    fn cause_of(&self, id: IdentityId) -> Tick {
        let touch = self.touched.get(&id).copied().unwrap_or_default();
        let joining = if self.lacking.contains(id) {
            JOINING
        } else {
            Tick(0)
        };
        self.unless_hidden(id.kind(), touch.cause.max(joining))
    }

    /// For a dependence on a whole kind.
    fn cause_of_kind(&self, kind: Kind, cause: Tick) -> Tick {
        let is_lacking = self.lacking.within(kind.ids()).next().is_some();
        self.unless_hidden(
            kind,
            if is_lacking {
                cause.max(JOINING)
            } else {
                cause
            },
        )
    }

    fn raise(&mut self, id: IdentityId, cause: Tick) {
        if let Some(kind) = self
            .kinds
            .get_mut(id.kind().index())
            .filter(|_| cause > self.over)
        {
            let touch = self.touched.entry(id).or_default();
            (touch.cause, touch.latest) = (touch.cause.max(cause), self.now);
            kind.any = kind.any.max(cause);
        }
    }

    fn entangle(&mut self, id: IdentityId, cause: Tick) {
        self.raise(id, cause);
        if let Some(kind) = self.kinds.get_mut(id.kind().index()) {
            kind.entangled = Some(self.now);
        }
    }

    /// A new cause.
    pub fn touch(&mut self, id: IdentityId) {
        self.raise(id, self.now);
    }

    /// Notes that `to` depends on `from`.
    pub fn link(&mut self, from: IdentityId, to: IdentityId) {
        if from != to {
            self.entangle(to, self.cause_of(from));
            self.links[0].push((from, to));
        }
    }

    /// Links that all hold at once, as in a step of physics, so that a cause runs along any chain.
    pub fn link_all(&mut self, links: &mut [(IdentityId, IdentityId)]) {
        links.sort_unstable();
        let sources = links
            .chunk_by(|a, b| a.0 == b.0)
            .map(|it| (self.cause_of(it[0].0), it[0].0));
        // The newest cause goes first, so that each identity is raised once.
        let mut waiting: Vec<_> = sources.filter(|it| it.0 > self.over).collect();
        waiting.sort_unstable();
        while let Some((cause, from)) = waiting.pop() {
            let outgoing = links[links.partition_point(|it| it.0 < from)..].iter();
            for &(_, to) in outgoing.take_while(|it| it.0 == from) {
                if self.cause_of(to) < cause {
                    waiting.push((cause, to));
                }
                self.raise(to, cause);
            }
        }
        for (_, to) in links {
            self.kinds[to.kind().index()].entangled = Some(self.now);
        }
    }

    /// An error in a new identity can't come back to its spawner by this link alone.
    pub fn link_spawn(&mut self, spawner: IdentityId, spawned: IdentityId) {
        self.raise(spawned, self.cause_of(spawner));
    }

    /// Notes that `reader` depends on who exists of a kind.
    pub fn link_roster(&mut self, kind: Kind, reader: IdentityId) {
        self.entangle(reader, self.cause_of_kind(kind, self.of_kind(kind).roster));
    }

    /// Notes that `reader` depends on all of a kind.
    pub fn link_kind(&mut self, kind: Kind, reader: IdentityId) {
        self.entangle(reader, self.cause_of_kind(kind, self.of_kind(kind).any));
    }

    /// Notes that an identity has come or gone, or that its roster entry has changed.
    pub fn note_roster_change(&mut self, id: IdentityId) {
        let cause = self.cause_of(id);
        let kind = &mut self.kinds[id.kind().index()];
        kind.roster = kind.roster.max(cause);
    }
}
