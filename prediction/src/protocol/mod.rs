//! What peers say to each other. Each packet's writer is beside its reader, under a drawing of it.

mod acks;
mod channel;
mod clip_part;
mod decode;
mod encode;
mod endpoint;
mod fingerprint;
mod frame;
mod goodbye;
mod greeting;
mod inputs;
mod large_state;
mod messages;
mod packet;
mod parts;
mod presses;
mod segment;
mod shared_delta;
mod status;
mod visible_table;

pub(crate) use acks::{AckWindow, Acks};
pub(crate) use channel::{ChannelData, Channels, Sending, Timely};
pub(crate) use clip_part::{ClipPart, MAX_CLIP_BYTES};
pub(crate) use decode::decode_segment;
pub(crate) use encode::{Chunk, TableDiff, encode_places, encode_shared};
pub(crate) use endpoint::Endpoint;
pub(crate) use fingerprint::Fingerprint;
pub(crate) use frame::{FrameHeader, InputSlack};
pub(crate) use goodbye::{read_goodbye, write_goodbye};
pub(crate) use greeting::{Greeting, MAX_TICK, WIRE_VERSION};
pub(crate) use inputs::{InputBlock, InputPacket, InputTicks, MAX_INPUT_TICKS, Sequences};
pub(crate) use large_state::LargeState;
pub(crate) use messages::{
    ClientMessage, Hello, MAX_EVENT_BYTES, MAX_STATE_BYTES, ServerMessage, Welcome,
};
pub(crate) use packet::{FIRST_SEQUENCE, PACKET_BITS, PacketError, PacketKind, expand};
pub(crate) use parts::Reassembly;
pub(crate) use presses::{MAX_PRESS_DELAY, Presses};
pub(crate) use segment::{BaselineTicks, SegmentHeader, SegmentWriter, read_segments};
pub(crate) use shared_delta::SharedDelta;
pub(crate) use status::MatchStatus;
pub(crate) use visible_table::VisibleTable;
