//! What the server has confirmed.
//!
//! With state replication, server frames and large states are decoded into the verified states. In
//! deterministic mode they come from the confirmed world, which repeats the server's steps.

use crate::codec::{BitReader, DecodeError};
use crate::deterministic::ConfirmedWorld;
use crate::ids::{PlayerId, Tick};
use crate::local::LocalPeer;
use crate::protocol::{
    AckWindow, Channels, ClientMessage, FIRST_SEQUENCE, FrameHeader, LargeState, MAX_TICK,
    PacketError, ServerMessage, expand, read_segments,
};
use crate::settings::Settings;
use crate::world::{AssetChange, Context, Rules, VerifiedStates, World};

/// How long after the server's floor has passed it a tick is kept, for packets that were overtaken.
const REORDER_TICKS: u64 = 8;

pub(super) struct Authority {
    pub verified: VerifiedStates,
    pub acks: AckWindow,
    /// In deterministic mode.
    confirmed: Option<ConfirmedWorld>,
    /// The newest tick in any header.
    newest_frame: Tick,
    /// No later server frame has a baseline before this.
    floor: Tick,
}

impl Authority {
    pub fn new(context: &Context, tick: Tick) -> Self {
        Self {
            verified: VerifiedStates::default(),
            acks: AckWindow::default(),
            confirmed: context
                .rules
                .is_deterministic()
                .then(|| ConfirmedWorld::new(context)),
            newest_frame: tick,
            floor: Tick(0),
        }
    }

    pub fn newest_frame(&self) -> Tick {
        self.newest_frame
    }

    pub fn confirmed_world(&self) -> Option<&World> {
        self.confirmed.as_ref()?.world()
    }

    /// Reads a packet of a server frame after its kind. Gives its header, with the whole tick.
    pub fn read_frame(
        &mut self,
        peer: (&Rules, PlayerId),
        channels: &mut Channels,
        reader: &mut BitReader<'_>,
    ) -> Result<FrameHeader, PacketError> {
        let (header, channel_data) = FrameHeader::read(reader)?;
        let sequence = expand(
            header.sequence,
            self.acks.newest().unwrap_or(FIRST_SEQUENCE),
        );
        let tick = Tick(expand(header.tick.0, self.newest_frame.0));
        if !self.acks.is_new(sequence) || tick < self.floor {
            return Err(PacketError::Stale);
        }
        read_segments(&mut self.verified, peer, tick, reader)?;
        self.acks.record(sequence);
        channels.accept(channel_data);
        self.newest_frame = self.newest_frame.max(tick);
        self.floor = self.floor.max(tick - header.floor_age);
        Ok(FrameHeader { tick, ..header })
    }

    /// Takes a message of the control channel if it is a step, and else gives it back.
    pub fn take_step(&mut self, message: Vec<u8>) -> Option<Vec<u8>> {
        match &mut self.confirmed {
            Some(confirmed) if ServerMessage::step_reader(&message).is_ok() => {
                confirmed.queue_step(message);
                None
            }
            _ => Some(message),
        }
    }

    pub fn expect_snapshot(&mut self, tick: Tick) -> Result<(), DecodeError> {
        let confirmed = self.confirmed.as_mut().filter(|_| tick.0 <= MAX_TICK);
        confirmed.ok_or(DecodeError::Invalid)?.queue_snapshot(tick);
        Ok(())
    }

    /// Says that the steps from here on have other assets.
    pub fn expect_assets(&mut self, changes: &[AssetChange]) {
        if let Some(confirmed) = &mut self.confirmed {
            confirmed.queue_assets(changes.to_vec());
        }
    }

    /// Takes a part of a snapshot, or a large state. Gives the answer for the server, if it needs one.
    pub fn read_bulk(
        &mut self,
        peer: (&Rules, PlayerId),
        message: &[u8],
    ) -> Result<Option<ClientMessage>, DecodeError> {
        if let Some(confirmed) = &mut self.confirmed {
            return confirmed.add_snapshot_part(message).map(|()| None);
        }
        let reader = &mut BitReader::new(message);
        let LargeState { tick, id } = LargeState::read(reader)?;
        if tick > self.newest_frame {
            return Err(DecodeError::Invalid);
        }
        let applied = read_segments(&mut self.verified, peer, tick, reader);
        Ok(Some(ClientMessage::Applied(id, applied.is_ok())))
    }

    /// Runs the steps that have come. Gives what to ask of the server.
    pub fn run_steps(&mut self, local: &mut LocalPeer) -> Option<ClientMessage> {
        let confirmed = self.confirmed.as_mut()?;
        confirmed.advance(local, &mut self.verified);
        std::mem::take(&mut confirmed.wants_repair).then_some(ClientMessage::Repair)
    }

    /// The tick to replay from, given the one that the prediction needs.
    pub fn rollback_tick(&self, needed: Option<Tick>, newest: Tick) -> Option<Tick> {
        match &self.confirmed {
            // Physics can be restored to the confirmed tick alone.
            Some(confirmed) => (needed.is_some() || confirmed.replaced).then_some(newest),
            None => needed,
        }
    }

    /// Puts the head of the prediction at `tick`, with all that is known of it beside the states.
    pub fn restore(&mut self, prediction: &mut World, tick: Tick) {
        if let Some(confirmed) = &mut self.confirmed {
            confirmed.restore(prediction, tick);
        }
        prediction.set_head(tick);
    }

    /// Forgets what neither the relayed view, at `shown`, nor a later server frame needs.
    pub fn forget(&mut self, shown: Tick, newest: Tick, settings: &Settings) {
        let needed = match self.confirmed {
            Some(_) => shown,
            None => self.floor.min(shown),
        };
        self.verified
            .forget(needed.max(newest - settings.baseline_window()) - REORDER_TICKS);
    }
}
