//! What the server keeps for a client whose player is in the game.

use std::sync::Arc;

use super::client_view::{ClientView, VisibleRows};
use super::clip_sender::ClipSender;
use super::event_sender::EventSender;
use super::frame_sender::FrameSender;
use super::inbox::Inbox;
use super::input_timing::InputTiming;
use super::press_queue::PressQueue;
use crate::codec::{DecodeError, EVERYTHING};
use crate::deterministic::StepSender;
use crate::ids::{Kind, PlayerId, Tick};
use crate::protocol::{ChannelData, FIRST_SEQUENCE, InputPacket, MAX_INPUT_TICKS, Sequences};
use crate::settings::Settings;
use crate::stats::ClientStats;
use crate::transport::TransportKind;
use crate::world::{Delivery, History, World, kinds_in};

pub(super) struct ClientSession {
    pub player: PlayerId,
    joined: Tick,
    /// The last tick that was due to be sent, and what the player saw at it.
    pub sight: Option<(Tick, Option<Arc<VisibleRows>>)>,
    pub timing: InputTiming,
    pub presses: PressQueue,
    pub inbox: Inbox,
    /// The control channel's mark after the last of the game's messages.
    pub last_message_mark: Option<u64>,
    /// The version of the level that the client is ready for.
    pub ready_for: Option<u64>,
    pub frames: FrameSender,
    pub events: EventSender,
    pub kill_cam: ClipSender,
    /// For deterministic mode.
    pub steps: StepSender,
}

impl ClientSession {
    pub fn new(player: PlayerId, now: Tick, settings: &Settings) -> Self {
        Self {
            player,
            joined: now,
            sight: None,
            timing: InputTiming::default(),
            presses: PressQueue::default(),
            inbox: Inbox::default(),
            last_message_mark: None,
            ready_for: None,
            frames: FrameSender::new(now, settings),
            events: EventSender::default(),
            kill_cam: ClipSender::default(),
            steps: StepSender::default(),
        }
    }

    pub fn has_loaded(&self, world: &World) -> bool {
        let version = world.context.level.info.version;
        version == 0 || self.ready_for == Some(version)
    }

    /// In ticks, once it is known.
    pub fn round_trip(&self) -> Option<f64> {
        self.frames.packets.round_trip()
    }

    /// The round trip and the input margin, in ticks.
    pub fn latency(&self) -> f64 {
        self.round_trip().unwrap_or(f64::INFINITY) + self.timing.margin()
    }

    /// What the player saw at the last tick that was due to be sent.
    pub fn view<'a>(&'a self, history: &'a History) -> Option<ClientView<'a>> {
        let (tick, rows) = self.sight.as_ref()?;
        Some(ClientView::new(history.get(*tick)?, rows))
    }

    pub fn stats(&self, world: &World, history: &History, transport: TransportKind) -> ClientStats {
        let (settings, frames) = (&world.rules().settings, &self.frames);
        let view = self
            .view(history)
            .filter(|_| !world.rules().is_deterministic());
        let first_ids = frames
            .baselines
            .newest
            .runs(EVERYTHING)
            .filter_map(|(ids, tick)| {
                let kinds =
                    kinds_in(&ids, world.tables.len()).filter(|kind| *kind != Kind::PLAYERS);
                let mut firsts = kinds.filter_map(|kind| {
                    let table = view?.table(kind);
                    let place = table.seek(ids.start);
                    (place < table.len()).then(|| table.id(place))
                });
                Some((tick.max(self.joined), firsts.find(|id| *id < ids.end)?))
            });
        let age = |tick| settings.duration(world.head().since(tick) as f64);
        ClientStats {
            player: self.player,
            transport,
            bytes_per_second: frames.credit.bytes_per_second(settings),
            budget: frames.credit.budget(settings),
            link_bytes_per_second: frames
                .congestion
                .rate()
                .map(|it| it * f64::from(settings.tick_rate)),
            stalest: first_ids.min().map(|(tick, id)| (id, age(tick))),
        }
    }

    /// Takes an input packet, apart from what it has for the channels.
    pub fn read_inputs(
        &mut self,
        packet: &[u8],
        world: &mut World,
    ) -> Result<ChannelData, DecodeError> {
        let near = Sequences {
            received: self.timing.newest_sequence().unwrap_or(FIRST_SEQUENCE),
            next_sent: self.frames.packets.next_sequence(),
        };
        // The first reading only checks, so that a bad packet changes nothing.
        InputPacket::read(packet, near, world, None)?;
        let now = world.context.tick;
        let delivery = Delivery {
            player: self.player,
            identities: world.rules().settings.limits.controlled_identities,
            wanted: now..=now + MAX_INPUT_TICKS,
        };
        let packet = InputPacket::read(packet, near, world, Some(&delivery))?;
        self.frames.acknowledge(&packet.acks, now);
        if let Some(ticks) = packet.ticks {
            self.timing.record(packet.sequence, ticks, now);
        }
        Ok(packet.channel_data)
    }
}
