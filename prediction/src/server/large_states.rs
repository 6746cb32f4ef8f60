//! States that are too large for a packet, and travel through the bulk channel.

use super::baselines::ClientBaselines;
use super::segment_encoder::{FrameSource, SegmentEncoder};
use crate::error::Error;
use crate::ids::{IdentityId, PlayerId, Tick};
use crate::protocol::{BaselineTicks, Channels, LargeState, MAX_STATE_BYTES};

/// An entry beyond this may not fit in even a new packet.
pub(super) const LARGE_BITS: usize = 8000;
/// Beyond this many, none is renewed.
const MAX_UNANSWERED: usize = 4096;

struct Transfer {
    id: IdentityId,
    tick: Tick,
    renewed: bool,
}

/// What it takes to send one client a large state.
pub(super) struct BulkWriter<'a> {
    pub source: FrameSource<'a>,
    pub player: PlayerId,
    pub baselines: &'a ClientBaselines,
    pub encoder: &'a mut SegmentEncoder,
    pub channels: &'a mut Channels,
}

/// Those of one client.
#[derive(Default)]
pub(super) struct LargeStates {
    /// Oldest first.
    in_flight: Vec<Transfer>,
    /// The first that found the channel busy in the last tick, and in this one. Lower ids have
    /// had their turn.
    turn: Option<IdentityId>,
    next_turn: Option<IdentityId>,
}

impl LargeStates {
    pub fn begin_tick(&mut self) {
        self.turn = self.next_turn.take();
    }

    /// Gives the tick of an identity's oldest one, which the client has answered.
    pub fn finish(&mut self, id: IdentityId) -> Option<Tick> {
        let mut done = self.in_flight.extract_if(.., |it| it.id == id);
        done.next().map(|it| it.tick)
    }

    /// Sends one identity, unless it is in flight already or must wait its turn.
    pub fn send(&mut self, id: IdentityId, to: BulkWriter<'_>) {
        let (context, tick) = (to.source.context, to.source.tick);
        let has_room = self.in_flight.len() < MAX_UNANSWERED;
        if let Some(last) = self.in_flight.iter_mut().rfind(|it| it.id == id) {
            // Too old to be a baseline when it is answered, it would be sent again for ever. So a
            // small delta against it follows in time: the channel keeps them in order.
            let window = context.rules.settings.baseline_window();
            let due = tick.since(last.tick) >= window / 2 && last.tick >= to.baselines.floor();
            if due && has_room && !std::mem::replace(&mut last.renewed, true) {
                let (newest, older) = (last.tick, None);
                let baselines = Some(BaselineTicks { newest, older });
                // One that has changed much has no use for its old state.
                let _ = self.write(id, baselines, LARGE_BITS, to);
            }
            return;
        }
        if self.turn > Some(id) {
            return;
        }
        if to.channels.bulk.is_busy() {
            self.next_turn.get_or_insert(id);
            return;
        }
        let (baselines, _) = to.baselines.choose(id, false);
        if let Err(bits) = self.write(id, baselines, MAX_STATE_BYTES * 8, to) {
            let (name, size) = (context.rules.identity(id.kind()).name, bits / 8);
            let problem = format!("takes {size} bytes to send, of {MAX_STATE_BYTES}: split it");
            context.fail(Error::limit(format!("{name} {id}"), problem));
        }
    }

    /// Fails with the size in bits if that is beyond `room`.
    fn write(
        &mut self,
        id: IdentityId,
        baselines: Option<BaselineTicks>,
        room: usize,
        to: BulkWriter<'_>,
    ) -> Result<(), usize> {
        let (ids, tick) = (id..id.next(), to.source.tick);
        let reached =
            to.encoder
                .encode(to.source, (to.player, to.baselines), &ids, baselines, room);
        if reached.end != ids.end {
            return Err(reached.next_bits);
        }
        let message = LargeState { tick, id }.write(baselines, &to.encoder.entries);
        if to.channels.bulk.send(&message).is_ok() {
            let renewed = false;
            self.in_flight.push(Transfer { id, tick, renewed });
        }
        Ok(())
    }
}
