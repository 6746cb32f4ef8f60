//! What peers say to each other. No I/O and no clock: both ends are in `server` and `client`.

mod acks;
mod channel;
mod decode;
mod delta;
mod entries;
mod listing;
mod messages;
mod packet;
mod ranges;
mod runs;
mod sightings;
mod verified;
mod whole;

pub(crate) use acks::{AckWindow, Acks};
pub(crate) use channel::{Channels, Parcel};
pub(crate) use decode::decode_segment;
pub(crate) use delta::{Comparison, encode_chunk};
pub(crate) use entries::{Delta, Head};
pub(crate) use listing::Listing;
pub(crate) use messages::{
    Down, Fingerprint, Hello, MAX_EVENT_BYTES, MAX_STATE_BYTES, Up, Welcome,
};
pub(crate) use packet::{
    BaselineTicks, FIRST_SEQUENCE, FrameHeader, MAX_INPUT_TICKS, PACKET_BITS, PacketKind,
    SegmentHeader, Wire, expand, read_count, read_end, read_goodbye, read_version, write_goodbye,
    write_greeting,
};
pub(crate) use ranges::{EVERYTHING, IdRange, RangeSet};
pub(crate) use runs::{Run, Scatter, decode_run, encode_run, encode_scatter};
pub(crate) use sightings::{Sighting, Sightings};
pub(crate) use verified::{Refusal, Verified, VerifiedTick};
pub(crate) use whole::WholeDelta;
