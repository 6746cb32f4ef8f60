//! One identity type's inputs, on their way to the tick that takes them.

use std::any::Any;
use std::collections::{BTreeMap, VecDeque};
use std::ops::RangeInclusive;

use prediction_derive::Predicted;

use super::any_value::AnyValue;
use crate::codec::{
    Baselines, BitReader, BitWriter, DecodeError, Input, Options, decode_flagged, decode_full,
    encode_flagged, heap_bytes,
};
use crate::error::FileError;
use crate::ids::{IdentityId, InputHandle, PlayerId, Tick};
use crate::stored::{ValueReader, ValueWriter};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum InputSource {
    Player(PlayerId, InputHandle),
    Server(IdentityId),
}

/// Sorted by tick.
struct InputQueue<I>(VecDeque<(Tick, I)>);

impl<I: Input> InputQueue<I> {
    fn find(&self, tick: Tick) -> Result<usize, usize> {
        self.0.binary_search_by_key(&tick, |(at, _)| *at)
    }

    fn get(&self, tick: Tick) -> Option<&I> {
        self.find(tick).ok().map(|index| &self.0[index].1)
    }

    fn put(&mut self, tick: Tick, input: &I) {
        let index = self.find(tick).unwrap_or_else(|index| {
            self.0.insert(index, (tick, I::blank()));
            index
        });
        self.0[index].1.copy_from(input);
        self.0[index].1.clean(&Options::NONE);
    }
}

/// The inputs of one identity type.
#[derive(Default)]
pub(crate) struct Inputs<I> {
    queues: BTreeMap<InputSource, InputQueue<I>>,
    /// How many of the queues each remote player has.
    counts: BTreeMap<PlayerId, usize>,
    /// The local player's latest input, for every identity without one of its own.
    pending: I,
    pending_for: BTreeMap<IdentityId, I>,
}

impl<I: Input> Inputs<I> {
    /// The server's own input for an identity overrides its owner's.
    pub fn get(&self, id: IdentityId, owner: Option<PlayerId>, tick: Tick) -> Option<&I> {
        let from = |source| self.queues.get(&source)?.get(tick);
        from(InputSource::Server(id)).or_else(|| from(InputSource::Player(owner?, id.handle())))
    }

    fn deliver(&mut self, to: &Delivery, handle: InputHandle, tick: Tick, input: &I) {
        let source = InputSource::Player(to.player, handle);
        if !self.queues.contains_key(&source) {
            let count = self.counts.entry(to.player).or_default();
            if *count == to.identities {
                return;
            }
            *count += 1;
        }
        queue(&mut self.queues, source).put(tick, input);
    }

    pub fn set_pending(&mut self, input: &I) {
        replace_keeping_edges(&mut self.pending, input);
        for pending in self.pending_for.values_mut() {
            replace_keeping_edges(pending, input);
        }
    }

    pub fn set_pending_for(&mut self, id: IdentityId, input: &I) {
        let shared = || self.pending.duplicate();
        replace_keeping_edges(self.pending_for.entry(id).or_insert_with(shared), input);
    }
}

#[derive(Predicted)]
struct SavedInputs<I> {
    of_players: Vec<(PlayerId, u32, Tick, I)>,
    of_server: Vec<(IdentityId, Tick, I)>,
    /// None for the default.
    pending: Option<I>,
    pending_for: Vec<(IdentityId, I)>,
}

fn copy_without_edges<I: Input>(into: &mut I, input: &I) {
    into.copy_from(input);
    into.clear_edges();
    into.clean(&Options::NONE);
}

fn with_edges_of<I: Input>(input: &I, edges: &I) -> I {
    let mut merged = input.duplicate();
    merged.clear_edges();
    merged.keep_edges(edges);
    merged
}

fn replace_keeping_edges<I: Input>(pending: &mut I, input: &I) {
    let mut next = input.duplicate();
    next.keep_edges(pending);
    *pending = next;
}

fn queue<I>(
    queues: &mut BTreeMap<InputSource, InputQueue<I>>,
    source: InputSource,
) -> &mut InputQueue<I> {
    queues.entry(source).or_insert(InputQueue(VecDeque::new()))
}

/// One tick's reading of the local player's controls.
#[derive(Clone, Copy)]
pub(crate) struct InputSample {
    pub player: PlayerId,
    pub tick: Tick,
    /// If not, they stay pending for a later tick.
    pub takes_edges: bool,
}

impl InputSample {
    pub fn new(player: PlayerId, tick: Tick) -> Self {
        let takes_edges = true;
        Self {
            player,
            tick,
            takes_edges,
        }
    }
}

/// Where decoded inputs go.
pub(crate) struct Delivery {
    pub player: PlayerId,
    /// For how many of a type the player may have inputs waiting.
    pub identities: usize,
    /// Inputs for other ticks are read and dropped.
    pub wanted: RangeInclusive<Tick>,
}

pub(crate) trait AnyInputs: Any + Send + Sync {
    /// Gives the local player's pending inputs to a tick.
    fn sample(&mut self, sample: InputSample, owned: &mut dyn Iterator<Item = IdentityId>);
    /// Returns the local player to the default input.
    fn release(&mut self);
    /// Whether the local player has set an edge that no tick has taken.
    fn has_pending_edges(&self) -> bool;
    /// Sets the server's own input. False if it is of another type.
    fn set_from_server(&mut self, id: IdentityId, tick: Tick, input: &dyn Any) -> bool;
    fn forget_before(&mut self, tick: Tick);
    fn forget_after(&mut self, tick: Tick);
    fn store(&self, out: &mut ValueWriter);
    fn load(&mut self, from: &mut ValueReader<'_>) -> Result<(), FileError>;
    /// Adds the handles for which `player` has an input at `tick` or later.
    fn handles(&self, player: PlayerId, tick: Tick, out: &mut Vec<InputHandle>);
    /// Writes one identity's inputs without their edges, each as a delta against the one before.
    /// Gives the memory that they take to read.
    fn write(
        &self,
        from: (PlayerId, InputHandle),
        ticks: RangeInclusive<Tick>,
        out: &mut BitWriter,
    ) -> usize;
    /// Reads what `write` wrote. Without a delivery it only checks the bytes.
    fn read(
        &mut self,
        handle: InputHandle,
        ticks: RangeInclusive<Tick>,
        delivery: Option<&Delivery>,
        reader: &mut BitReader<'_>,
    ) -> Result<(), DecodeError>;

    /// Visits the inputs with an edge that `player` has for a tick, and the memory that each takes to read.
    fn each_press(
        &self,
        player: PlayerId,
        tick: Tick,
        visit: &mut dyn FnMut(InputHandle, &dyn AnyValue, usize),
    );

    /// Reads a whole input, and adds its edges to the one for the first wanted tick.
    fn read_press(
        &mut self,
        handle: InputHandle,
        to: &Delivery,
        reader: &mut BitReader<'_>,
    ) -> Result<(), DecodeError>;
}

fn of_player(player: PlayerId) -> RangeInclusive<InputSource> {
    InputSource::Player(player, InputHandle(0))..=InputSource::Player(player, InputHandle(u32::MAX))
}

impl<I: Input> AnyInputs for Inputs<I> {
    fn sample(&mut self, sample: InputSample, owned: &mut dyn Iterator<Item = IdentityId>) {
        let InputSample {
            player,
            tick,
            takes_edges,
        } = sample;
        for id in owned {
            let input = self.pending_for.get(&id).unwrap_or(&self.pending);
            let queue = queue(&mut self.queues, InputSource::Player(player, id.handle()));
            if takes_edges {
                queue.put(tick, input);
            } else {
                let mut held = I::blank();
                copy_without_edges(&mut held, input);
                queue.put(tick, &held);
            }
        }
        if takes_edges {
            self.pending.clear_edges();
            self.pending_for.retain(|id, pending| {
                pending.clear_edges();
                self.queues
                    .contains_key(&InputSource::Player(player, id.handle()))
            });
        }
    }

    fn release(&mut self) {
        self.pending = I::default();
        self.pending_for.clear();
    }

    fn has_pending_edges(&self) -> bool {
        self.pending_for
            .values()
            .chain([&self.pending])
            .any(|input| {
                let mut held = input.duplicate();
                held.clear_edges();
                !held.same(input)
            })
    }

    fn set_from_server(&mut self, id: IdentityId, tick: Tick, input: &dyn Any) -> bool {
        let put = |input| queue(&mut self.queues, InputSource::Server(id)).put(tick, input);
        input.downcast_ref().map(put).is_some()
    }

    fn forget_before(&mut self, tick: Tick) {
        self.queues.retain(|source, queue| {
            while queue.0.front().is_some_and(|(at, _)| *at < tick) {
                queue.0.pop_front();
            }
            if let InputSource::Player(player, _) = source
                && queue.0.is_empty()
                && let Some(count) = self.counts.get_mut(player)
            {
                *count -= 1;
            }
            !queue.0.is_empty()
        });
        self.counts.retain(|_, count| *count > 0);
    }

    fn forget_after(&mut self, tick: Tick) {
        for queue in self.queues.values_mut() {
            queue.0.retain(|(at, _)| *at <= tick);
        }
    }

    fn store(&self, out: &mut ValueWriter) {
        let (mut of_players, mut of_server) = (Vec::new(), Vec::new());
        for (source, queue) in &self.queues {
            for (tick, input) in queue.0.iter().map(|it| (it.0, it.1.duplicate())) {
                match *source {
                    InputSource::Player(player, handle) => {
                        of_players.push((player, handle.0, tick, input))
                    }
                    InputSource::Server(id) => of_server.push((id, tick, input)),
                }
            }
        }
        out.write(&SavedInputs {
            of_players,
            of_server,
            pending: Some(self.pending.duplicate()).filter(|it| !it.same(&I::default())),
            pending_for: (self.pending_for.iter().map(|it| (*it.0, it.1.duplicate()))).collect(),
        });
    }

    fn load(&mut self, from: &mut ValueReader<'_>) -> Result<(), FileError> {
        let mut saved: SavedInputs<I> = from.read()?;
        saved.of_players.sort_by_key(|it| it.2);
        saved.of_server.sort_by_key(|it| it.1);
        for (player, handle, tick, input) in saved.of_players {
            let (identities, wanted) = (usize::MAX, tick..=tick);
            let to = Delivery {
                player,
                identities,
                wanted,
            };
            self.deliver(&to, InputHandle(handle), tick, &input);
        }
        for (id, tick, input) in saved.of_server {
            self.set_from_server(id, tick, &input);
        }
        self.pending = saved.pending.unwrap_or_default();
        self.pending_for = saved.pending_for.into_iter().collect();
        Ok(())
    }

    fn handles(&self, player: PlayerId, tick: Tick, out: &mut Vec<InputHandle>) {
        for (source, queue) in self.queues.range(of_player(player)) {
            if let InputSource::Player(_, handle) = source
                && queue.0.back().is_some_and(|(at, _)| *at >= tick)
            {
                out.push(*handle);
            }
        }
    }

    fn write(
        &self,
        from: (PlayerId, InputHandle),
        ticks: RangeInclusive<Tick>,
        out: &mut BitWriter,
    ) -> usize {
        let queue = self.queues.get(&InputSource::Player(from.0, from.1));
        let (mut previous, mut held, mut memory) = (I::blank(), I::blank(), 0);
        for tick in ticks.start().0..=ticks.end().0 {
            let input = queue.and_then(|queue| queue.get(Tick(tick)));
            out.bit(input.is_some());
            if let Some(input) = input {
                copy_without_edges(&mut held, input);
                encode_flagged(&held, Baselines::single(&previous), &Options::NONE, out);
                memory += heap_bytes(&held);
                std::mem::swap(&mut previous, &mut held);
            }
        }
        memory
    }

    fn each_press(
        &self,
        player: PlayerId,
        tick: Tick,
        visit: &mut dyn FnMut(InputHandle, &dyn AnyValue, usize),
    ) {
        let mut held = I::blank();
        for (source, queue) in self.queues.range(of_player(player)) {
            if let (InputSource::Player(_, handle), Some(input)) = (source, queue.get(tick)) {
                copy_without_edges(&mut held, input);
                if !held.same(input) {
                    visit(*handle, input, heap_bytes(input));
                }
            }
        }
    }

    fn read_press(
        &mut self,
        handle: InputHandle,
        to: &Delivery,
        reader: &mut BitReader<'_>,
    ) -> Result<(), DecodeError> {
        let (press, tick) = (decode_full::<I>(reader)?, *to.wanted.start());
        press
            .check(&Options::NONE)
            .map_err(|_| DecodeError::TooLarge)?;
        let queue = self.queues.get(&InputSource::Player(to.player, handle));
        let merged = queue
            .and_then(|it| it.get(tick))
            .map(|held| with_edges_of(held, &press));
        // A later input may lack the item or variant that held an edge.
        let merged = merged.filter(|merged| with_edges_of(&press, merged).same(&press));
        self.deliver(to, handle, tick, merged.as_ref().unwrap_or(&press));
        Ok(())
    }

    fn read(
        &mut self,
        handle: InputHandle,
        ticks: RangeInclusive<Tick>,
        delivery: Option<&Delivery>,
        reader: &mut BitReader<'_>,
    ) -> Result<(), DecodeError> {
        let (mut previous, mut input) = (I::blank(), I::blank());
        for tick in (ticks.start().0..=ticks.end().0).map(Tick) {
            if !reader.bit()? {
                continue;
            }
            reader.begin_value();
            decode_flagged(
                &mut input,
                Baselines::single(&previous),
                &Options::NONE,
                reader,
            )?;
            if input.check(&Options::NONE).is_err() {
                return Err(DecodeError::TooLarge);
            }
            if let Some(to) = delivery.filter(|to| to.wanted.contains(&tick)) {
                self.deliver(to, handle, tick, &input);
            }
            std::mem::swap(&mut previous, &mut input);
        }
        Ok(())
    }
}
