//! The server's side of the handshake.

use std::{
    collections::{HashMap, VecDeque},
    net::SocketAddr,
    time::Duration,
};

use renetcode2::{ConnectToken, Packet};

use super::{
    CONNECT_TIMEOUT, MAX_WAIT_PER_UPDATE,
    keyless::{self, Nonce, TOKEN_LIFETIME_SECONDS},
    refusal::{self, RequestTag},
    session::{decode, random_number, send_handshake},
};
use crate::transport::{
    refusal::Refusal,
    socket::{Path, Socket},
    token::{Gate, OpenedToken, PROTOCOL_ID, SealedToken, TIMEOUT_SECONDS},
};

/// A token costs far more than a packet. Clients that get none ask again.
const MAX_GRANTS_PER_UPDATE: usize = 64;
const MAX_HANDSHAKES: usize = 4096;
/// A client asks on up to eight routes, and may try again from another address.
const MAX_HANDSHAKES_PER_TOKEN: usize = 32;
/// A client may repeat a refused request, which is counted once.
const REFUSALS_REMEMBERED: usize = 64;

struct UdpHandshake {
    token: OpenedToken,
    challenge: u64,
    /// When it is given up.
    deadline: Duration,
}

pub(super) struct Admission {
    pub gate: Gate,
    handshakes: HashMap<SocketAddr, UdpHandshake>,
    handshakes_by_token: HashMap<RequestTag, usize>,
    refused: VecDeque<(RequestTag, Refusal)>,
    grants_left: usize,
    now: Duration,
}

impl Admission {
    pub fn new(gate: Gate) -> Self {
        Self {
            gate,
            handshakes: HashMap::new(),
            handshakes_by_token: HashMap::new(),
            refused: VecDeque::new(),
            grants_left: 0,
            now: Duration::ZERO,
        }
    }

    pub fn advance(&mut self, elapsed: Duration) {
        self.gate.advance(elapsed);
        self.grants_left = MAX_GRANTS_PER_UPDATE;
        let second = self.now.as_secs();
        self.now += elapsed.min(MAX_WAIT_PER_UPDATE);
        if self.now.as_secs() > second {
            self.handshakes.retain(|_, it| it.deadline > self.now);
            self.handshakes_by_token.clear();
            for handshake in self.handshakes.values() {
                *self
                    .handshakes_by_token
                    .entry(handshake.token.tag)
                    .or_default() += 1;
            }
        }
    }

    pub fn grant_token(&mut self, nonce: &Nonce, socket: &Socket, path: Path) {
        if self.gate.is_keyed() {
            self.note_refusal(nonce, Refusal::NoToken);
            return socket.send(&refusal::write(nonce), path);
        }
        if self.grants_left == 0 {
            return;
        }
        self.grants_left -= 1;
        match ConnectToken::generate(
            self.gate.clock,
            PROTOCOL_ID,
            TOKEN_LIFETIME_SECONDS.into(),
            0,
            TIMEOUT_SECONDS.into(),
            0,
            vec![socket.address()],
            None,
            &self.gate.key.to_bytes(),
        ) {
            Ok(token) => socket.send(&keyless::write_grant(nonce, &token), path),
            Err(error) => tracing::warn!(%error, "could not make a connect token"),
        }
    }

    /// Answers a token with a challenge or a refusal. A full server refuses once it has the response.
    pub fn answer_request(&mut self, sealed: &SealedToken, socket: &Socket, path: Path) {
        let token = match self.gate.check(sealed) {
            Ok(token) => token,
            Err(cause) => {
                self.note_refusal(&sealed.tag(), cause);
                return socket.send(&refusal::write(&sealed.tag()), path);
            }
        };
        let known = self
            .handshakes
            .get(&path.remote)
            .filter(|it| it.token.tag == token.tag);
        let challenge = match known.map(|it| it.challenge) {
            Some(challenge) => challenge,
            None if self.has_room_for(token.tag) => random_number(),
            None => return,
        };
        let packet = Packet::Challenge {
            token_sequence: challenge,
            token_data: [0; _],
        };
        send_handshake(&packet, &token.key_down, socket, path);
        let handshake = UdpHandshake {
            token,
            challenge,
            deadline: self.now + CONNECT_TIMEOUT,
        };
        self.handshakes.insert(path.remote, handshake);
    }

    fn has_room_for(&mut self, tag: RequestTag) -> bool {
        if self.handshakes.len() >= MAX_HANDSHAKES
            || self.handshakes_by_token.len() >= 2 * MAX_HANDSHAKES
        {
            return false;
        }
        let count = self.handshakes_by_token.entry(tag).or_default();
        *count += 1;
        *count <= MAX_HANDSHAKES_PER_TOKEN
    }

    /// Spends the token of a client that has answered its challenge. Gives it, and the account.
    pub fn confirm(
        &mut self,
        datagram: &mut [u8],
        is_full: bool,
        socket: &Socket,
        path: Path,
    ) -> Option<(OpenedToken, Option<u64>)> {
        let UdpHandshake {
            token, challenge, ..
        } = self.handshakes.get(&path.remote)?;
        let response = decode(datagram, &token.key_up)?;
        if !matches!(response, Packet::Response { token_sequence, .. } if token_sequence == *challenge)
        {
            return None;
        }
        let outcome = match is_full {
            true => Err(Refusal::Full),
            false => self.gate.spend(token),
        };
        match outcome {
            Ok(account) => Some((self.handshakes.remove(&path.remote)?.token, account)),
            // The handshake stays, to answer again if this is lost.
            Err(cause) => {
                send_handshake(&Packet::ConnectionDenied, &token.key_down, socket, path);
                let tag = token.tag;
                self.note_refusal(&tag, cause);
                None
            }
        }
    }

    fn note_refusal(&mut self, tag: &RequestTag, cause: Refusal) {
        if !self.refused.contains(&(*tag, cause)) {
            self.refused.truncate(REFUSALS_REMEMBERED - 1);
            self.refused.push_front((*tag, cause));
            self.gate.note_refusal(cause);
        }
    }
}

/// The token in a request to connect.
pub(super) fn read_request(datagram: &mut [u8]) -> Option<SealedToken> {
    match decode(datagram, &[0; _])? {
        Packet::ConnectionRequest {
            protocol_id: PROTOCOL_ID,
            expire_timestamp,
            xnonce,
            data,
            ..
        } => Some(SealedToken {
            expiry_second: expire_timestamp,
            nonce: xnonce,
            data,
        }),
        _ => None,
    }
}
