//! How far behind each tick its players were looking. It travels as the input of a player's record.

use std::any::Any;
use std::collections::{BTreeMap, VecDeque};
use std::ops::RangeInclusive;

use crate::builtin::Watcher;
use crate::codec::{BitReader, BitWriter, Data, DecodeError, decode_full, encode_full};
use crate::game::Settings;
use crate::ids::{Kind, Tick};
use crate::world::{Inputs, World, slice_mut};
use crate::{Input, PlayerId};

/// Together these steps keep either time within 0.05 tick of the drawn one.
const PREDICTED_STEPS: f64 = 16.0;
const FURTHER_STEPS: f64 = 32.0;

#[derive(Input, Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Delay {
    pub predicted: i16,
    /// How much further back the relayed timeline is. Unlike `predicted`, it seldom changes.
    pub further: i16,
}

impl Delay {
    fn from_ticks([predicted, relayed]: [f64; 2]) -> Self {
        Self {
            predicted: (predicted * PREDICTED_STEPS).round() as i16,
            further: ((relayed - predicted) * FURTHER_STEPS).round() as i16,
        }
    }

    /// Of the predicted timeline and of the relayed one.
    pub fn ticks(self) -> [f64; 2] {
        let predicted = f64::from(self.predicted) / PREDICTED_STEPS;
        [
            predicted,
            predicted + f64::from(self.further) / FURTHER_STEPS,
        ]
    }

    /// `latency` is the player's round trip and input margin, in ticks.
    fn clamped(self, settings: &Settings, latency: f64) -> Self {
        let cap = settings.fractional_ticks(settings.max_lag_compensation);
        let own_cap = settings.fractional_ticks(settings.max_relayed_lag_compensation);
        let relayed = self.ticks()[1].min(latency + cap).min(own_cap);
        let predicted = self.predicted.clamp(0, (cap * PREDICTED_STEPS) as i16);
        let further = (relayed - f64::from(predicted) / PREDICTED_STEPS) * FURTHER_STEPS;
        let further = further.max(0.0) as i16;
        Self { predicted, further }
    }
}

#[derive(Default)]
pub(crate) struct Delays {
    /// In ticks.
    memory: u64,
    /// For consecutive ticks.
    taken: BTreeMap<PlayerId, VecDeque<(Tick, Delay)>>,
    /// The predicted and relayed time of the last frame.
    pub drawn: [f64; 2],
    /// The same when an input was last set, until a tick takes it.
    pub when_set: Option<[f64; 2]>,
}

impl Delays {
    pub fn new(settings: &Settings) -> Self {
        Self {
            memory: settings.tick_rate.into(),
            ..Self::default()
        }
    }

    pub fn window(&self, now: Tick) -> RangeInclusive<Tick> {
        now - self.memory..=now
    }

    /// The delay of a tick or, before that tick has taken its inputs, the newest.
    pub fn at(&self, player: PlayerId, tick: Tick) -> Option<Delay> {
        let mut taken = self.taken.get(&player)?.iter().rev();
        taken.find(|it| it.0 <= tick).map(|it| it.1)
    }

    fn record(&mut self, player: PlayerId, tick: Tick, delay: Delay) {
        let taken = self.taken.entry(player).or_default();
        while taken.pop_back_if(|it| it.0 >= tick).is_some() {}
        taken.push_back((tick, delay));
    }

    pub fn copy_taken_from(&mut self, other: &Self) {
        self.taken.copy_from(&other.taken);
    }

    pub fn save(&self, out: &mut BitWriter) {
        encode_full(&self.taken, out);
    }

    pub fn load(&mut self, reader: &mut BitReader<'_>) -> Result<(), DecodeError> {
        decode_full(reader).map(|taken| self.taken = taken)
    }

    pub fn forget_before(&mut self, tick: Tick) {
        self.taken.retain(|_, taken| {
            while taken.pop_front_if(|it| it.0 < tick - self.memory).is_some() {}
            !taken.is_empty()
        });
    }
}

impl World {
    fn claims(&self) -> Option<&Inputs<Delay>> {
        (self.inputs[Kind::PLAYERS.index()].as_ref() as &dyn Any).downcast_ref()
    }

    /// Makes what was drawn the local player's input for the coming tick.
    pub fn claim_view(&mut self) {
        let context = &mut self.context;
        if !context.rules.rewinds {
            return;
        }
        let times = context
            .delays
            .when_set
            .take()
            .unwrap_or(context.delays.drawn);
        let delay = Delay::from_ticks(times.map(|time| context.tick.as_f64() - time));
        // A client keeps to the caps that it knows, so that it predicts what the server allows.
        let claim = delay.clamped(&context.rules.settings, f64::INFINITY);
        self.set_input(&claim);
    }

    /// Holds a client's claim for the coming tick to what its connection can explain.
    pub fn clamp_claim(&mut self, player: PlayerId, latency: f64) {
        let (records, tick) = (Kind::PLAYERS.index(), self.context.tick);
        if let Some(claims) = self.claims()
            && let Some(id) = self.tables[records].roster.owned_by(player).next()
            && let Some(claim) = claims.get(id, Some(player), tick)
        {
            let allowed = claim.clamped(&self.rules().settings, latency);
            if allowed != *claim {
                self.inputs[records].force(id, tick, &allowed);
            }
        }
    }

    /// Notes the delays of the tick whose inputs have just been taken.
    pub fn take_delays(&mut self) {
        if !self.rules().rewinds {
            return;
        }
        let (records, tick) = (Kind::PLAYERS.index(), self.context.tick);
        if let Some(local) = self.context.guesses_as() {
            let id = self.tables[records].roster.owned_by(local).next();
            if let Some(&delay) = id.and_then(|id| self.claims()?.get(id, Some(local), tick)) {
                self.context.delays.record(local, tick, delay);
            }
            return;
        }
        // In deterministic mode every client has the inputs themselves.
        let forward =
            self.rules().settings.forward_view_offsets && !self.rules().is_deterministic();
        let (roster, rows) = self.tables[records].split();
        for (row, meta) in slice_mut::<Watcher>(rows).iter_mut().zip(roster.metas()) {
            if let Some(player) = meta.owner {
                self.context.delays.record(player, tick, row.input.used);
            }
            if forward {
                row.state.set_delay(row.input.used);
            }
        }
    }
}
