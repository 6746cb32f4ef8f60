//! One end of an encrypted connection: its keys, its sequence numbers and its silences.

use std::{ops::Range, time::Duration};

use renetcode2::{NETCODE_MAX_PACKET_BYTES, Packet, generate_random_bytes};

use crate::transport::{
    interface::MAX_PACKET_BYTES,
    socket::{Path, Socket},
    token::{PROTOCOL_ID, TIMEOUT_SECONDS},
};

const TAG_BYTES: usize = 16;
/// How far a datagram may be overtaken, and still count.
const REPLAY_WINDOW: usize = 256;
const KEEP_ALIVE_INTERVAL: Duration = Duration::from_millis(250);
/// Nothing acknowledges a disconnect packet, so it is repeated.
const DISCONNECT_COPIES: usize = 5;

pub(super) type Key = [u8; 32];
/// Room for any netcode packet.
pub(super) type DatagramBuffer = [u8; NETCODE_MAX_PACKET_BYTES];

/// What a genuine, new datagram of an open connection says.
pub(super) enum Opened {
    /// Where it now is in the datagram.
    Payload(Range<usize>),
    /// With a number that the server wants echoed, or the echo, or zero.
    KeepAlive(u64),
    Disconnect,
}

pub(super) struct UdpSession {
    pub send_key: Key,
    pub receive_key: Key,
    /// The last that was sent. They start at 1, as netcode can't read an empty packet with 0.
    sequence: u64,
    /// The newest that was received at each remainder, and of all.
    received: [u64; REPLAY_WINDOW],
    newest: u64,
    since_sent: Duration,
    pub since_received: Duration,
}

impl UdpSession {
    pub fn new(send_key: Key, receive_key: Key) -> Self {
        Self {
            send_key,
            receive_key,
            sequence: 0,
            received: [u64::MAX; _],
            newest: 0,
            since_sent: Duration::ZERO,
            since_received: Duration::ZERO,
        }
    }

    pub fn advance(&mut self, elapsed: Duration) {
        self.since_sent = self.since_sent.saturating_add(elapsed);
        self.since_received = self.since_received.saturating_add(elapsed);
    }

    pub fn has_timed_out(&self) -> bool {
        self.since_received > Duration::from_secs(TIMEOUT_SECONDS.into())
    }

    pub fn needs_keep_alive(&self) -> bool {
        self.since_sent >= KEEP_ALIVE_INTERVAL
    }

    /// By how much a sequence number is newer than all so far.
    pub fn lead_of(&self, sequence: u64) -> u64 {
        sequence.saturating_sub(self.newest)
    }

    /// Decrypts in place. A datagram of another connection is left as it is.
    pub fn open(&mut self, datagram: &mut [u8]) -> Option<Opened> {
        let sequence = sequence_of(datagram)?;
        let slot = &mut self.received[sequence as usize % REPLAY_WINDOW];
        let is_too_old = self.newest.saturating_sub(sequence) >= REPLAY_WINDOW as u64;
        if is_too_old || *slot == sequence {
            return None;
        }
        let end = datagram.len() - TAG_BYTES;
        let opened = match decode(datagram, &self.receive_key)? {
            Packet::Payload(bytes) if bytes.len() <= MAX_PACKET_BYTES => {
                Opened::Payload(end - bytes.len()..end)
            }
            Packet::KeepAlive {
                client_index,
                max_clients,
            } => Opened::KeepAlive(u64::from(max_clients) << 32 | u64::from(client_index)),
            Packet::Disconnect => Opened::Disconnect,
            _ => return None,
        };
        *slot = sequence;
        self.newest = self.newest.max(sequence);
        self.since_received = Duration::ZERO;
        Some(opened)
    }

    pub fn send_payload(&mut self, payload: &[u8], socket: &Socket, path: Path) {
        if payload.len() <= MAX_PACKET_BYTES {
            self.send(&Packet::Payload(payload), socket, path);
        }
    }

    pub fn send_keep_alive(&mut self, number: u64, socket: &Socket, path: Path) {
        // Netcode has no use for these two fields.
        let packet = Packet::KeepAlive {
            client_index: number as u32,
            max_clients: (number >> 32) as u32,
        };
        self.send(&packet, socket, path);
    }

    pub fn send_disconnect(&mut self, socket: &Socket, path: Path) {
        (0..DISCONNECT_COPIES).for_each(|_| self.send(&Packet::Disconnect, socket, path));
    }

    fn send(&mut self, packet: &Packet<'_>, socket: &Socket, path: Path) {
        self.sequence += 1;
        self.since_sent = Duration::ZERO;
        send(packet, self.sequence, &self.send_key, socket, path);
    }
}

pub(super) fn random_number() -> u64 {
    u64::from_le_bytes(generate_random_bytes())
}

/// A token may be tried several times, always with the same keys. So that no nonce is used twice, a
/// handshake's sequence numbers are random, and far above a session's.
pub(super) fn send_handshake(packet: &Packet<'_>, key: &Key, socket: &Socket, path: Path) {
    send(packet, 1 << 63 | random_number() >> 2, key, socket, path);
}

fn send(packet: &Packet<'_>, sequence: u64, key: &Key, socket: &Socket, path: Path) {
    let mut buffer: DatagramBuffer = [0; _];
    if let Ok(len) = packet.encode(&mut buffer, PROTOCOL_ID, Some((sequence, key)), true) {
        socket.send(&buffer[..len], path);
    }
}

/// A request to connect is not encrypted, and passes with any key.
pub(super) fn decode<'a>(datagram: &'a mut [u8], key: &Key) -> Option<Packet<'a>> {
    sequence_of(datagram)?;
    let decoded = Packet::decode(datagram, PROTOCOL_ID, Some(key), None, true);
    Some(decoded.ok()?.1)
}

/// `None` for a number that is longer than eight bytes or leaves no room for the tag, on which
/// renetcode2 1.0 panics.
pub(super) fn sequence_of(datagram: &[u8]) -> Option<u64> {
    let (prefix, rest) = datagram.split_first()?;
    let (len, mut bytes) = (usize::from(prefix >> 4), [0; 8]);
    let (number, _) = rest.get(..len + TAG_BYTES)?.split_at(len);
    bytes.get_mut(..len)?.copy_from_slice(number);
    Some(u64::from_le_bytes(bytes))
}
