//! The server's record of one connection.

use std::collections::VecDeque;
use std::sync::Arc;

use super::baselines::Baselines;
use super::pacing::Pacing;
use super::players::{Applicant, Players};
use super::transfers::Transfers;
use super::visibility::Sight;
use crate::deterministic::Feed;
use crate::ids::Tick;
use crate::protocol::Channels;
use crate::world::AnyValue;
use crate::{DisconnectReason, IdentityId, PlayerId, Stats};

/// In ticks per tick.
const MARGIN_DECAY: f64 = 1.0 / 64.0;

pub(super) struct Peer {
    pub stage: Stage,
    pub account: Option<u64>,
    pub channels: Channels,
    /// The tick before which the last sound packet came, or the connection.
    pub heard: Tick,
    pub connected: Tick,
    /// The newest greeting's attempt number and tick of arrival, until it is answered.
    pub greeting: Option<(u16, Tick)>,
    /// How many packets have been read since the last tick.
    pub packets: usize,
}

pub(super) enum Stage {
    /// Waiting for its hello.
    Greeting,
    /// Its fingerprint differs. Waiting for the text, to name the difference.
    Describing,
    /// Waiting for the next tick's `on_join`.
    Asking(Applicant),
    Playing(Box<Session>),
    /// Being told why it must go.
    Closing {
        reason: DisconnectReason,
        goodbyes: u32,
    },
}

impl Peer {
    pub fn new(now: Tick, account: Option<u64>) -> Self {
        Self {
            account,
            stage: Stage::Greeting,
            channels: Channels::default(),
            heard: now,
            connected: now,
            greeting: None,
            packets: 0,
        }
    }

    pub fn session(&mut self) -> Option<&mut Session> {
        match &mut self.stage {
            Stage::Playing(session) => Some(session),
            _ => None,
        }
    }

    pub fn player(&self) -> Option<PlayerId> {
        match &self.stage {
            Stage::Playing(session) => Some(session.player),
            _ => None,
        }
    }

    /// The first reason stands.
    pub fn close(&mut self, reason: DisconnectReason, players: &mut Players) {
        if matches!(self.stage, Stage::Closing { .. }) {
            return;
        }
        let leaving = self.player().map(|player| (player, reason.clone()));
        players.leaving.extend(leaving);
        self.channels = Channels::default();
        let goodbyes = 0;
        self.stage = Stage::Closing { reason, goodbyes };
    }
}

pub(super) struct Message {
    pub to: IdentityId,
    pub value: Box<dyn AnyValue>,
    /// The client is ahead, and may own the identity by a prediction. It waits for that until then.
    pub deadline: Tick,
}

/// A connection whose player is in the game.
pub(super) struct Session {
    pub player: PlayerId,
    pub baselines: Baselines,
    /// What the player saw at the last tick.
    pub sight: Option<Arc<Sight>>,
    /// Where the last frame stopped, if it did not hold the whole world.
    pub cursor: IdentityId,
    pub pacing: Pacing,
    /// How many packets the last frame took, and whether its states took more than one.
    pub packets: usize,
    pub split: bool,
    pub transfers: Transfers,
    pub messages: VecDeque<Message>,
    pub events_dropped: u64,
    /// The tick of each unacknowledged batch, and the control channel's mark after it.
    pub events_on_their_way: VecDeque<(Tick, u64)>,
    pub feed: Feed,
    /// The newest input packet: its number, and its newest tick.
    pub newest_input: Option<(u64, Tick)>,
    /// Bit `n` is set if an input packet covered the tick `n` after the next.
    pub inputs_ahead: u128,
    /// By how many ticks inputs have lately come early. It falls slowly, since jitter and long
    /// frames make it dip while the client's view stays as far behind.
    margin: f64,
    /// Whether any input has come in time yet.
    sending: bool,
    pub slack: Option<i64>,
}

impl Session {
    pub fn new(player: PlayerId, now: Tick) -> Self {
        Self {
            player,
            baselines: Baselines::new(now),
            sight: None,
            cursor: IdentityId(0),
            pacing: Pacing::new(),
            packets: 0,
            split: true,
            transfers: Transfers::default(),
            messages: VecDeque::new(),
            events_dropped: 0,
            events_on_their_way: VecDeque::new(),
            feed: Feed::default(),
            newest_input: None,
            inputs_ahead: 0,
            margin: 0.0,
            sending: false,
            slack: None,
        }
    }

    /// The round trip and the input margin, in ticks.
    pub fn latency(&self) -> f64 {
        self.baselines.round_trip().unwrap_or(f64::INFINITY) + self.margin
    }

    /// Counts the tick that is about to be simulated, once the client has begun to send inputs.
    pub fn count_input(&mut self, stats: &mut Stats) {
        let in_time = self.inputs_ahead & 1 == 1;
        self.sending |= in_time;
        let ahead = self.inputs_ahead.checked_ilog2().unwrap_or(0);
        self.margin = f64::from(ahead).max(self.margin - MARGIN_DECAY);
        self.inputs_ahead >>= 1;
        stats.inputs_in_time += u64::from(in_time);
        stats.inputs_missed += u64::from(self.sending && !in_time);
    }
}
