//! States that are too large for a packet, and travel through the bulk channel.

use super::frames::Recipient;
use super::segments::{Cutter, Source};
use crate::codec::BitWriter;
use crate::ids::Tick;
use crate::protocol::{BaselineTicks, MAX_STATE_BYTES, SegmentHeader};
use crate::{Error, IdentityId};

/// An entry beyond this may not fit in even a new packet.
pub(super) const LARGE_BITS: usize = 8000;
/// Beyond this many, none is renewed.
const MAX_UNANSWERED: usize = 4096;

struct Transfer {
    id: IdentityId,
    tick: Tick,
    renewed: bool,
}

/// Those of one client.
#[derive(Default)]
pub(super) struct Transfers {
    /// Oldest first.
    on_their_way: Vec<Transfer>,
    /// The first that found the channel busy in the last frame, and in this one. Lower ids have
    /// had their turn.
    turn: Option<IdentityId>,
    next_turn: Option<IdentityId>,
}

impl Transfers {
    pub fn begin_frame(&mut self) {
        self.turn = self.next_turn.take();
    }

    /// Gives the tick of an identity's oldest one, which the client has answered.
    pub fn finish(&mut self, id: IdentityId) -> Option<Tick> {
        let mut done = self.on_their_way.extract_if(.., |it| it.id == id);
        done.next().map(|it| it.tick)
    }
}

impl Recipient<'_> {
    /// Sends one identity, unless it is on its way already or must wait its turn.
    pub fn transfer(&mut self, id: IdentityId, source: Source<'_>, cutter: &mut Cutter) {
        let transfers = &mut self.session.transfers;
        let has_room = transfers.on_their_way.len() < MAX_UNANSWERED;
        if let Some(last) = transfers.on_their_way.iter_mut().rfind(|it| it.id == id) {
            // Too old to be a baseline when it is answered, it would be sent again for ever. So a
            // small delta against it follows in time: the channel keeps them in order.
            let window = source.context.rules.settings.baseline_window();
            let due = source.tick.since(last.tick) >= window / 2
                && last.tick >= self.session.baselines.floor();
            if due && has_room && !std::mem::replace(&mut last.renewed, true) {
                let (newest, older) = (last.tick, None);
                let baselines = Some(BaselineTicks { newest, older });
                // One that has changed much has no use for its old state.
                let _ = self.send_alone(id, baselines, LARGE_BITS, source, cutter);
            }
            return;
        }
        if transfers.turn > Some(id) {
            return;
        }
        if self.channels.bulk.is_busy() {
            transfers.next_turn.get_or_insert(id);
            return;
        }
        let (baselines, _) = self.session.baselines.choose(id, false);
        if let Err(bits) = self.send_alone(id, baselines, MAX_STATE_BYTES * 8, source, cutter) {
            let (name, size) = (source.context.rules.identity(id.kind()).name, bits / 8);
            let problem = format!("takes {size} bytes to send, of {MAX_STATE_BYTES}: split it");
            source
                .context
                .fail(Error::limit(format!("{name} {id}"), problem));
        }
    }

    /// Fails with the size in bits if that is beyond `room`.
    fn send_alone(
        &mut self,
        id: IdentityId,
        baselines: Option<BaselineTicks>,
        room: usize,
        source: Source<'_>,
        cutter: &mut Cutter,
    ) -> Result<(), usize> {
        let (ids, tick) = (id..id.next(), source.tick);
        let cut = cutter.cut(source, self.session, &ids, baselines, room);
        if cut.end != ids.end {
            return Err(cut.next_bits);
        }
        let mut message = BitWriter::default();
        message.bits(tick.0, 64);
        message.bits(id.0, 64);
        message.bit(true);
        SegmentHeader { ids, baselines }.write(tick, IdentityId(0), &mut message);
        message.append(&cutter.entries, 0..cutter.entries.len());
        message.bit(false);
        if self.channels.bulk.send(&message).is_ok() {
            let renewed = false;
            let transfers = &mut self.session.transfers.on_their_way;
            transfers.push(Transfer { id, tick, renewed });
        }
        Ok(())
    }
}
