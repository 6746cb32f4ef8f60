//! The predicting end: it joins, runs ahead of the server, and mends its guesses from frames.

mod clock;
mod compare;
mod ledger;
mod misprediction;
mod reconcile;
mod session;
mod upload;

use std::time::Duration;

use self::clock::Clock;
pub(crate) use self::misprediction::{first_mismatch, mismatch, side};
pub(crate) use self::session::Session;
use self::upload::{Upload, Uploader};
use crate::codec::BitReader;
use crate::game::Rules;
use crate::ids::Tick;
use crate::manager::Core;
use crate::protocol::{
    Channels, Down, Fingerprint, Hello, MAX_EVENT_BYTES, MAX_STATE_BYTES, PacketKind, Parcel,
    Refusal, Up, Welcome, Wire, read_end, read_goodbye, read_version, write_greeting,
};
use crate::transport::{CloseReason, ConnectionId, MAX_PACKET_BYTES, Transport, TransportEvent};
use crate::{Connection, DisconnectReason, Error, JoinRequest, Stats, Ticket};

const MAX_EVENTS_PER_UPDATE: usize = 8192;
const GREETING_INTERVAL: f64 = 3.0;
/// How many greetings' times are kept, to measure the first round trip.
const GREETINGS: usize = 512;
/// The highest first tick that a server is believed.
const MAX_TICK: u64 = 1 << 39;

pub(crate) struct Client {
    wire: Wire,
    packet: Vec<u8>,
    connection: Option<ConnectionId>,
    channels: Channels,
    uploader: Uploader,
    /// The local time in ticks, and when a sound packet last came and one last left.
    now: f64,
    heard: f64,
    sent: f64,
    attempts: u16,
    greeted: Vec<f64>,
    /// When the last answered greeting left, and the server's tick at its arrival.
    answer: Option<(f64, Tick)>,
    pub session: Option<Session>,
    pub ticket: Option<Ticket>,
    closed: Option<DisconnectReason>,
}

impl Client {
    pub fn new(
        core: &Core,
        transport: Box<dyn Transport>,
        request: JoinRequest,
    ) -> Result<Self, Error> {
        let limit = JoinRequest::MAX_PAYLOAD_BYTES;
        if request.payload.len() > limit {
            let problem = format!("takes at most {limit} bytes, not {}", request.payload.len());
            return Err(Error::setting("payload", problem));
        }
        let mut client = Self {
            wire: Wire::new(transport),
            packet: Vec::new(),
            connection: None,
            channels: Channels::default(),
            uploader: Uploader::default(),
            now: 0.0,
            heard: 0.0,
            sent: f64::NEG_INFINITY,
            attempts: 0,
            greeted: vec![0.0; GREETINGS],
            answer: None,
            session: None,
            ticket: None,
            closed: None,
        };
        let fingerprint = Fingerprint::of(core.world.rules()).hash;
        client.queue(
            core.world.rules(),
            &Up::Hello(Hello {
                fingerprint,
                request,
            }),
        )?;
        Ok(client)
    }

    pub fn connection(&self) -> Connection {
        match (&self.closed, &self.session) {
            (Some(reason), _) => Connection::Disconnected(reason.clone()),
            (None, Some(session)) if session.loaded => Connection::Connected,
            (None, Some(_)) => Connection::Loading,
            (None, None) => Connection::Connecting,
        }
    }

    pub fn update(&mut self, core: &mut Core, elapsed: Duration) -> Result<(), Error> {
        if self.closed.is_some() {
            return Ok(());
        }
        let settings = core.world.rules().settings.clone();
        let elapsed = elapsed.min(settings.longest_frame());
        self.wire.transport.advance(elapsed)?;
        let elapsed = settings.fractional_ticks(elapsed);
        self.now += elapsed;
        if let Some(session) = &mut self.session {
            session.clock.advance(elapsed);
        }
        let outcome = self.receive(core);
        let silent = self.now - self.heard > settings.fractional_ticks(settings.timeout);
        match (outcome, self.connection) {
            (Err(reason), _) => self.close(core, reason),
            (_, Some(_)) if silent => self.close(core, DisconnectReason::TimedOut),
            (_, None) if silent => self.close(core, DisconnectReason::Unreachable),
            (_, Some(connection)) => self.advance(core, connection, elapsed),
            (_, None) => {}
        }
        Ok(())
    }

    fn advance(&mut self, core: &mut Core, connection: ConnectionId, elapsed: f64) {
        let Some(session) = &mut self.session else {
            return self.greet(connection, &mut core.stats);
        };
        if let Some(request) = session.follow(core) {
            self.channels.control.send_urgent(&request.write());
        }
        let new_ticks = session.predict(core, elapsed);
        if new_ticks > 0 || self.now - self.sent >= 2.0 {
            self.sent = self.now;
            self.uploader.send(Upload {
                core,
                session,
                channels: &mut self.channels,
                wire: &mut self.wire,
                connection,
                now: self.now,
                new_ticks,
            });
        }
    }

    fn greet(&mut self, connection: ConnectionId, stats: &mut Stats) {
        const FIRST_GUESS_OF_ROUND_TRIP: f64 = 8.0;
        if self.now - self.sent < GREETING_INTERVAL && !self.channels.is_due(self.now) {
            return;
        }
        // At a high frame rate the channel still gets one packet a tick.
        if self.now - self.sent >= 0.99 {
            self.sent = self.now;
            self.attempts = self.attempts.wrapping_add(1);
            self.greeted[usize::from(self.attempts) % GREETINGS] = self.now;
            write_greeting(self.attempts, &mut self.wire.out);
            let timing = Some((self.now, FIRST_GUESS_OF_ROUND_TRIP));
            self.channels.write(timing, &mut self.wire.out);
            self.wire.send(connection, stats);
        }
    }

    fn receive(&mut self, core: &mut Core) -> Result<(), DisconnectReason> {
        for _ in 0..MAX_EVENTS_PER_UPDATE {
            match self.wire.transport.poll(&mut self.packet) {
                None => break,
                Some(TransportEvent::Connected(connection)) => self.connection = Some(connection),
                Some(TransportEvent::Disconnected(_, why)) => {
                    return Err(match why {
                        CloseReason::ClosedByPeer => DisconnectReason::ServerClosed,
                        CloseReason::TimedOut => DisconnectReason::TimedOut,
                        CloseReason::Unreachable => DisconnectReason::Unreachable,
                        CloseReason::Refused => DisconnectReason::Refused,
                    });
                }
                Some(TransportEvent::Packet(_)) => {
                    core.stats.packets_received += 1;
                    core.stats.bytes_received += self.packet.len() as u64;
                    let packet = std::mem::take(&mut self.packet);
                    let outcome = self.read(core, &packet);
                    self.packet = packet;
                    match outcome {
                        Ok(Some(goodbye)) => return Err(goodbye),
                        Ok(None) => self.heard = self.now,
                        Err(Refusal::Malformed) => core.stats.bad_packets += 1,
                        Err(Refusal::Stale) => {}
                    }
                }
            }
        }
        Ok(())
    }

    /// Gives the reason if the packet ends the connection.
    fn read(
        &mut self,
        core: &mut Core,
        packet: &[u8],
    ) -> Result<Option<DisconnectReason>, Refusal> {
        if packet.len() > MAX_PACKET_BYTES {
            return Err(Refusal::Malformed);
        }
        let reader = &mut BitReader::new(packet);
        match (PacketKind::read(reader)?, &mut self.session) {
            (PacketKind::Goodbye, _) => return Ok(Some(read_goodbye(reader)?)),
            (PacketKind::Greeting, None) => {
                if let Some(refusal) = read_version(reader)? {
                    return Ok(Some(refusal));
                }
                let (attempt, arrival) = (reader.bits(16)?, reader.bits(64)?);
                let parcel = Parcel::read(reader)?;
                read_end(reader)?;
                if arrival > MAX_TICK {
                    return Err(Refusal::Malformed);
                }
                self.answer = Some((self.greeted[attempt as usize % GREETINGS], Tick(arrival)));
                self.channels.accept(parcel);
                self.read_messages(core);
            }
            (PacketKind::Frame, Some(session)) => {
                let (tick, mark) =
                    session.read_frame(core.world.rules(), &mut self.channels, reader)?;
                self.read_messages(core);
                if let Some(session) = &mut self.session
                    && mark.is_none_or(|mark| self.channels.control.has_reached(mark))
                {
                    session.ledger.complete_through(tick);
                }
            }
            (PacketKind::Greeting | PacketKind::Frame, _) => return Err(Refusal::Stale),
            (PacketKind::Inputs, _) => return Err(Refusal::Malformed),
        }
        Ok(None)
    }

    fn read_messages(&mut self, core: &mut Core) {
        while let Some(bytes) = self.channels.control.receive(MAX_EVENT_BYTES) {
            let follower = self.session.as_mut().and_then(|it| it.follower.as_mut());
            let message = match (bytes, follower) {
                (Ok(bytes), Some(follower)) if Down::step_reader(&bytes).is_ok() => {
                    follower.queue_step(bytes);
                    continue;
                }
                (bytes, _) => bytes.and_then(|bytes| Down::read(&bytes, core.world.rules())),
            };
            match (message, &mut self.session) {
                (Ok(Down::Welcome(welcome)), None) => self.join(core, welcome),
                (
                    Ok(Down::Snapshot(tick)),
                    Some(Session {
                        follower: Some(follower),
                        ..
                    }),
                ) if tick.0 <= MAX_TICK => {
                    follower.queue_snapshot(tick);
                }
                (Ok(Down::Describe), None) => {
                    let text = Fingerprint::of(core.world.rules()).text;
                    self.channels
                        .control
                        .send_urgent(&Up::Description(text).write());
                }
                (
                    Ok(Down::Events {
                        tick,
                        dropped,
                        events,
                    }),
                    Some(session),
                ) => {
                    if dropped > 0 {
                        tracing::warn!("the server dropped {dropped} events for this client");
                    }
                    core.stats.events_dropped = core.stats.events_dropped.saturating_add(dropped);
                    session.read_events(core, tick, events);
                }
                _ => core.stats.bad_packets += 1,
            }
        }
        while let Some(session) = &mut self.session
            && let Some(bytes) = self.channels.bulk.receive(MAX_STATE_BYTES + 64)
        {
            let outcome = bytes.and_then(|bytes| match &mut session.follower {
                Some(follower) => follower.add_snapshot_part(&bytes),
                None => {
                    let answer = session.read_large(core.world.rules(), &bytes)?;
                    self.channels.control.send_urgent(&answer.write());
                    Ok(())
                }
            });
            core.stats.bad_packets += u64::from(outcome.is_err());
        }
    }

    fn join(&mut self, core: &mut Core, welcome: Welcome) {
        let Some((sent, arrival)) = self.answer else {
            return;
        };
        let (player, clock) = (welcome.player, Clock::new(self.now, sent, arrival));
        self.session = Some(Session::new(core.world.rules(), player, clock, arrival));
        self.ticket = Some(welcome.ticket);
        self.greeted = Vec::new();
        core.world.context.client = Some(player);
        core.world.context.seed = welcome.seed;
        core.presenter.player = Some(player);
    }

    /// Queues a reliable message.
    pub fn queue(&mut self, rules: &Rules, message: &Up) -> Result<(), Error> {
        if let Some(reason) = &self.closed {
            return Err(Error::Disconnected(reason.clone()));
        }
        let (bits, mut bytes) = (message.write(), Vec::new());
        bits.to_bytes(&mut bytes);
        // What the server would drop must fail here, where the sender can hear of it.
        if Up::read(&bytes, rules).is_err() {
            let limit = rules.settings.limits.message_bytes;
            let problem = format!("goes beyond `message_bytes`, which is {limit}: split it");
            return Err(Error::limit("the message", problem));
        }
        let full = |_| Error::limit("the message", "the backlog is full: send it again later");
        self.channels.control.send(&bits).map_err(full)
    }

    pub fn close(&mut self, core: &mut Core, reason: DisconnectReason) {
        if self.closed.is_some() {
            return;
        }
        self.closed = Some(reason);
        self.hang_up();
        if let Some(session) = &mut self.session {
            session.ledger.complete_through(Tick(u64::MAX));
            session
                .ledger
                .settle(f64::INFINITY, &mut core.presenter.streams);
        }
        let verified = self.session.as_ref().map(|it| &it.verified);
        core.presenter
            .close(&core.world.tables, &core.world.context, verified);
    }

    pub fn hang_up(&mut self) {
        if let Some(connection) = self.connection.take() {
            self.wire.transport.disconnect(connection);
        }
    }

    pub fn fill_stats(&self, core: &Core, stats: &mut Stats) {
        if let Some(session) = &self.session {
            let rules = core.world.rules();
            stats.verified_ticks = session.verified.count;
            stats.round_trip = rules.settings.duration(session.clock.round_trip);
            stats.last_misprediction = session.misprediction.describe(rules);
        }
    }
}
