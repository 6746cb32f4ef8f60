//! The messages of the control channel.

use std::sync::Arc;

use super::fingerprint::Fingerprint;
use super::packet::{read_bytes, write_bytes};
use super::status::MatchStatus;
use crate::codec::{BitReader, BitWriter, DecodeError};
use crate::connection::{JoinRequest, Ticket};
use crate::error::Error;
use crate::ids::{IdentityId, PlayerId, Tick};
use crate::world::{AnyValue, Audience, Event, Rules, ValueType};

/// The most that one identity may take on the wire.
pub(crate) const MAX_STATE_BYTES: usize = 256 * 1024;
/// The most that one client's events of one tick may take, or one message for it.
pub(crate) const MAX_EVENT_BYTES: usize = 256 * 1024;

pub(crate) struct Hello {
    pub fingerprint: u64,
    pub request: JoinRequest,
}

/// From a client.
pub(crate) enum ClientMessage {
    Hello(Hello),
    /// The text of the fingerprint, on request.
    Description(String),
    /// A game's, for an identity.
    Message(IdentityId, usize, Box<dyn AnyValue>),
    /// A game's, for the server's own loop.
    ToServer(usize, Box<dyn AnyValue>),
    /// The version of the level that the client is ready for, if any.
    Ready(Option<u64>),
    /// A large state has arrived whole, and could be used or not.
    Applied(IdentityId, bool),
    /// Asks for a snapshot.
    Repair,
}

impl ClientMessage {
    /// What a game's message may take beyond `message_bytes`, for its address and its lengths.
    pub const HEADER_BYTES: usize = 32;
    /// Enough for any but a game's message and a description.
    pub const OWN_BYTES: usize = JoinRequest::MAX_PAYLOAD_BYTES + 64;

    pub fn write(&self) -> BitWriter {
        let mut out = BitWriter::default();
        match self {
            Self::Hello(hello) => {
                out.bits(0, 4);
                out.bits(hello.fingerprint, 64);
                out.bit(hello.request.ticket.is_some());
                let ticket = hello.request.ticket.into_iter().flat_map(|it| it.0);
                ticket.for_each(|word| out.bits(word, 64));
                write_bytes(&hello.request.payload, &mut out);
            }
            Self::Description(text) => {
                out.bits(1, 4);
                write_bytes(text.as_bytes(), &mut out);
            }
            Self::Message(id, kind, value) => {
                out.bits(2, 4);
                out.bits(id.0, 64);
                out.varint(*kind as u64);
                value.write(&mut out);
            }
            Self::Applied(id, used) => {
                out.bits(3, 4);
                out.bits(id.0, 64);
                out.bit(*used);
            }
            Self::Repair => out.bits(4, 4),
            Self::ToServer(kind, value) => {
                out.bits(5, 4);
                out.varint(*kind as u64);
                value.write(&mut out);
            }
            Self::Ready(version) => {
                out.bits(6, 4);
                out.bit(version.is_some());
                version.inspect(|it| out.varint(*it));
            }
        }
        out
    }

    /// Fails if the server would drop it.
    pub fn write_within_limits(&self, rules: &Rules) -> Result<BitWriter, Error> {
        let (bits, mut bytes) = (self.write(), Vec::new());
        bits.to_bytes(&mut bytes);
        if Self::read(&bytes, rules).is_err() {
            let limit = rules.settings.limits.message_bytes;
            let problem = format!("goes beyond `message_bytes`, which is {limit}: split it");
            return Err(Error::limit("the message", problem));
        }
        Ok(bits)
    }

    pub fn read(bytes: &[u8], rules: &Rules) -> Result<Self, DecodeError> {
        let reader = &mut BitReader::new(bytes);
        let read_value = |types, reader: &mut BitReader<'_>| {
            let limit = rules.settings.limits.message_bytes;
            if bytes.len() > limit + Self::HEADER_BYTES {
                return Err(DecodeError::TooLarge);
            }
            reader.limit_memory(4 * limit);
            ValueType::read(types, reader)
        };
        Ok(match reader.bits(4)? {
            0 => {
                let fingerprint = reader.bits(64)?;
                let ticket = reader.bit()?.then(|| read_ticket(reader)).transpose()?;
                let payload = read_bytes(reader, JoinRequest::MAX_PAYLOAD_BYTES)?;
                Self::Hello(Hello {
                    fingerprint,
                    request: JoinRequest { payload, ticket },
                })
            }
            1 => {
                let text = read_bytes(reader, Fingerprint::MAX_BYTES)?;
                Self::Description(String::from_utf8_lossy(&text).into_owned())
            }
            2 => {
                let id = IdentityId(reader.bits(64)?);
                let (kind, value) = read_value(&rules.messages, reader)?;
                Self::Message(id, kind, value)
            }
            3 => Self::Applied(IdentityId(reader.bits(64)?), reader.bit()?),
            4 => Self::Repair,
            5 => {
                let (kind, value) = read_value(&rules.client_messages, reader)?;
                Self::ToServer(kind, value)
            }
            6 => Self::Ready(reader.bit()?.then(|| reader.varint()).transpose()?),
            _ => return Err(DecodeError::Invalid),
        })
    }
}

fn read_ticket(reader: &mut BitReader<'_>) -> Result<Ticket, DecodeError> {
    Ok(Ticket([reader.bits(64)?, reader.bits(64)?]))
}

#[derive(Clone, Copy)]
pub(crate) struct Welcome {
    pub player: PlayerId,
    pub ticket: Ticket,
    pub seed: u64,
}

/// From the server.
pub(crate) enum ServerMessage {
    Welcome(Welcome),
    /// Asks for the text of the fingerprint.
    Describe,
    Events {
        tick: Tick,
        /// How many the backlog had no room for, since the last batch.
        dropped: u64,
        events: Vec<Event>,
    },
    /// The steps that follow start from the next snapshot in the bulk channel, which is of this tick.
    Snapshot(Tick),
    /// A game's.
    Message(usize, Arc<dyn AnyValue>),
    /// How many of the client's game messages the server has taken in all.
    Taken(u64),
    Status(MatchStatus),
}

impl ServerMessage {
    const STEP: u64 = 4;

    /// A step is written and read in place, since it is a delta against a world.
    pub fn begin_step(out: &mut BitWriter) {
        out.clear();
        out.bits(Self::STEP, 4);
    }

    /// A reader of the rest of a message, if it is a step.
    pub fn step_reader(bytes: &[u8]) -> Result<BitReader<'_>, DecodeError> {
        let mut reader = BitReader::new(bytes);
        (reader.bits(4)? == Self::STEP)
            .then_some(reader)
            .ok_or(DecodeError::Invalid)
    }

    pub fn write(&self) -> BitWriter {
        let mut out = BitWriter::default();
        match self {
            Self::Welcome(welcome) => {
                out.bits(0, 4);
                out.bits(welcome.player.0.into(), 32);
                let words = welcome.ticket.0.into_iter().chain([welcome.seed]);
                words.for_each(|word| out.bits(word, 64));
            }
            Self::Describe => out.bits(1, 4),
            Self::Message(kind, value) => {
                out.bits(5, 4);
                out.varint(*kind as u64);
                value.write(&mut out);
            }
            Self::Taken(count) => {
                out.bits(6, 4);
                out.varint(*count);
            }
            Self::Status(status) => {
                out.bits(7, 4);
                status.write(&mut out);
            }
            Self::Snapshot(tick) => {
                out.bits(3, 4);
                out.varint(tick.0);
            }
            Self::Events {
                tick,
                dropped,
                events,
            } => {
                // Few batches have any, and the others pay nothing for them.
                let has_variants = events.iter().any(|it| it.variant != 0);
                out.bits(if has_variants { 8 } else { 2 }, 4);
                out.varint(tick.0);
                out.varint(*dropped);
                let mut previous = IdentityId::END;
                for event in events {
                    let emitter = event.emitter.unwrap_or(IdentityId::END);
                    out.bit(true);
                    out.signed(emitter.0.wrapping_sub(previous.0) as i64);
                    if has_variants {
                        out.varint(event.variant.into());
                    }
                    out.varint(event.kind as u64);
                    event.value.write(&mut out);
                    previous = emitter;
                }
                out.bit(false);
            }
        }
        out
    }

    pub fn read(bytes: &[u8], rules: &Rules) -> Result<Self, DecodeError> {
        let reader = &mut BitReader::new(bytes);
        Ok(match reader.bits(4)? {
            0 => Self::Welcome(Welcome {
                player: PlayerId(reader.bits(32)? as u32),
                ticket: read_ticket(reader)?,
                seed: reader.bits(64)?,
            }),
            1 => Self::Describe,
            5 => {
                let (kind, value) = ValueType::read(&rules.server_messages, reader)?;
                Self::Message(kind, value.into())
            }
            6 => Self::Taken(reader.varint()?),
            7 => Self::Status(MatchStatus::read(reader)?),
            3 => Self::Snapshot(Tick(reader.varint()?)),
            tag @ (2 | 8) => {
                let (tick, dropped) = (Tick(reader.varint()?), reader.varint()?);
                let (mut events, mut emitter) = (Vec::new(), IdentityId::END);
                while reader.bit()? {
                    emitter.0 = emitter.0.wrapping_add(reader.signed()? as u64);
                    let variant = if tag == 8 { reader.varint()? as u32 } else { 0 };
                    let (kind, value) = ValueType::read(&rules.events, reader)?;
                    events.push(Event {
                        tick,
                        emitter: Some(emitter).filter(|id| *id != IdentityId::END),
                        kind,
                        variant,
                        audience: Audience::Everyone,
                        value: Arc::from(value),
                    });
                }
                Self::Events {
                    tick,
                    dropped,
                    events,
                }
            }
            _ => return Err(DecodeError::Invalid),
        })
    }
}
