//! How far behind each tick its players were looking. It travels as the input of a player's record.

use std::any::Any;
use std::collections::{BTreeMap, VecDeque};
use std::ops::RangeInclusive;

use prediction_derive::{Input, Predicted};

use crate::codec::{BitReader, BitWriter, Data, DecodeError, decode_full, encode_full};
use crate::ids::{Kind, PlayerId, Tick};
use crate::settings::Settings;
use crate::world::builtin::PlayerViewDelay;
use crate::world::{Context, InputBuffers, Inputs, Table, slice_mut};

/// Together these steps keep either time within 0.05 tick of the drawn one.
const PREDICTED_STEPS: f64 = 16.0;
const FURTHER_STEPS: f64 = 32.0;

#[derive(Input, Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct ViewDelay {
    pub predicted: i16,
    /// How much further back the relayed timeline is. Unlike `predicted`, it seldom changes.
    pub further: i16,
}

impl ViewDelay {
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
        // A delayed input was given that much longer before its tick.
        let input_delay = f64::from(settings.input_delay.most());
        let cap = settings.fractional_ticks(settings.max_lag_compensation) + input_delay;
        let own_cap = settings.fractional_ticks(settings.max_relayed_lag_compensation);
        let relayed = self.ticks()[1]
            .min(latency + cap + (settings.sends().interval() - 1) as f64)
            .min(own_cap + input_delay);
        let predicted = self.predicted.clamp(0, (cap * PREDICTED_STEPS) as i16);
        let further = (relayed - f64::from(predicted) / PREDICTED_STEPS) * FURTHER_STEPS;
        let further = further.max(0.0) as i16;
        Self { predicted, further }
    }
}

#[derive(Default)]
pub(crate) struct ViewDelays {
    /// In ticks.
    memory: u64,
    /// For consecutive ticks.
    taken: BTreeMap<PlayerId, VecDeque<(Tick, ViewDelay)>>,
    /// The predicted and relayed time of the last render frame.
    pub drawn: [f64; 2],
    /// The same when an input was last set, until a tick takes it.
    pub when_set: Option<[f64; 2]>,
}

#[derive(Predicted)]
pub(crate) struct SavedViewDelays {
    taken: BTreeMap<PlayerId, VecDeque<(Tick, ViewDelay)>>,
    drawn: [f64; 2],
    when_set: Option<[f64; 2]>,
}

impl ViewDelays {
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
    pub fn at(&self, player: PlayerId, tick: Tick) -> Option<ViewDelay> {
        let mut taken = self.taken.get(&player)?.iter().rev();
        taken.find(|it| it.0 <= tick).map(|it| it.1)
    }

    fn record(&mut self, player: PlayerId, tick: Tick, delay: ViewDelay) {
        let taken = self.taken.entry(player).or_default();
        while taken.pop_back_if(|it| it.0 >= tick).is_some() {}
        taken.push_back((tick, delay));
    }

    pub fn to_saved(&self) -> SavedViewDelays {
        SavedViewDelays {
            taken: self.taken.clone(),
            drawn: self.drawn,
            when_set: self.when_set,
        }
    }

    pub fn restore(&mut self, saved: SavedViewDelays) {
        (self.taken, self.drawn, self.when_set) = (saved.taken, saved.drawn, saved.when_set);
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

fn claims(inputs: &InputBuffers) -> Option<&Inputs<ViewDelay>> {
    (inputs.of(Kind::PLAYERS) as &dyn Any).downcast_ref()
}

/// Makes what was drawn the local player's input for `tick`.
pub(crate) fn claim_view_delay(context: &mut Context, inputs: &mut InputBuffers, tick: Tick) {
    if !context.rules.rewinds {
        return;
    }
    let times = context
        .view_delays
        .when_set
        .take()
        .unwrap_or(context.view_delays.drawn);
    let [mut predicted, relayed] = times;
    // The view shows a jump from the very start of its tick, so the time must not round down to that.
    let (whole, step) = (Tick(predicted as u64), 1.0 / PREDICTED_STEPS);
    if predicted.fract() < step && context.pose_tracks.has_jump_after(whole) {
        predicted = whole.as_f64() + step;
    }
    let delay = ViewDelay::from_ticks([predicted, relayed].map(|time| tick.as_f64() - time));
    // A client keeps to the caps that it knows, so that it predicts what the server allows.
    inputs.set(
        &delay.clamped(&context.rules.settings, f64::INFINITY),
        context,
    );
}

/// Holds a client's claim for the coming tick to what its connection can explain.
pub(crate) fn clamp_view_delay(
    context: &Context,
    tables: &[Table],
    inputs: &mut InputBuffers,
    player: PlayerId,
    latency: f64,
) {
    if let Some(claims) = claims(inputs)
        && let Some(id) = tables[Kind::PLAYERS.index()].roster.owned_by(player).next()
        && let Some(claim) = claims.get(id, Some(player), context.tick)
    {
        let allowed = claim.clamped(&context.rules.settings, latency);
        if allowed != *claim {
            inputs.set_from_server(id, context.tick, &allowed);
        }
    }
}

/// Notes the delays of the tick whose inputs have just been taken.
pub(crate) fn take_view_delays(context: &mut Context, tables: &mut [Table], inputs: &InputBuffers) {
    if !context.rules.rewinds {
        return;
    }
    let (records, tick) = (&mut tables[Kind::PLAYERS.index()], context.tick);
    if let Some(local) = context.predicting_player() {
        let id = records.roster.owned_by(local).next();
        if let Some(&delay) = id.and_then(|id| claims(inputs)?.get(id, Some(local), tick)) {
            context.view_delays.record(local, tick, delay);
        }
        return;
    }
    // In deterministic mode every client has the inputs themselves.
    let forward = context.rules.settings.forward_view_offsets && !context.rules.is_deterministic();
    let (roster, rows) = records.split();
    for (row, meta) in slice_mut::<PlayerViewDelay>(rows)
        .iter_mut()
        .zip(roster.metas())
    {
        if let Some(player) = meta.owner {
            context.view_delays.record(player, tick, row.input.used);
        }
        if forward {
            row.state.set_delay(row.input.used);
        }
    }
}
