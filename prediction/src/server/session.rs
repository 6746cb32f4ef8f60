//! What the server keeps for a client whose player is in the game.

use std::sync::Arc;

use super::client_view::VisibleRows;
use super::event_sender::EventSender;
use super::frame_sender::FrameSender;
use super::inbox::Inbox;
use super::input_timing::InputTiming;
use super::press_queue::PressQueue;
use crate::codec::DecodeError;
use crate::deterministic::StepSender;
use crate::ids::{PlayerId, Tick};
use crate::protocol::{ChannelData, FIRST_SEQUENCE, InputPacket, MAX_INPUT_TICKS, Sequences};
use crate::world::{Delivery, World};

pub(super) struct ClientSession {
    pub player: PlayerId,
    /// What the player saw at the last tick.
    pub visible: Option<Arc<VisibleRows>>,
    pub timing: InputTiming,
    pub presses: PressQueue,
    pub inbox: Inbox,
    pub frames: FrameSender,
    pub events: EventSender,
    /// For deterministic mode.
    pub steps: StepSender,
}

impl ClientSession {
    pub fn new(player: PlayerId, now: Tick) -> Self {
        Self {
            player,
            visible: None,
            timing: InputTiming::default(),
            presses: PressQueue::default(),
            inbox: Inbox::default(),
            frames: FrameSender::new(now),
            events: EventSender::default(),
            steps: StepSender::default(),
        }
    }

    /// In ticks, once it is known.
    pub fn round_trip(&self) -> Option<f64> {
        self.frames.baselines.round_trip()
    }

    /// The round trip and the input margin, in ticks.
    pub fn latency(&self) -> f64 {
        self.round_trip().unwrap_or(f64::INFINITY) + self.timing.margin()
    }

    /// Takes an input packet, apart from what it has for the channels.
    pub fn read_inputs(
        &mut self,
        packet: &[u8],
        world: &mut World,
    ) -> Result<ChannelData, DecodeError> {
        let near = Sequences {
            received: self.timing.newest_sequence().unwrap_or(FIRST_SEQUENCE),
            next_sent: self.frames.baselines.next_sequence(),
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
        self.frames
            .acknowledge(&packet.acks, now, &world.rules().settings);
        if let Some(ticks) = packet.ticks {
            self.timing.record(packet.sequence, ticks, now);
        }
        Ok(packet.channel_data)
    }
}
