//! What the server does with the packets of clients. Nothing in them is trusted.

use std::time::Duration;

use super::Server;
use super::peer::{Message, Peer, Session, Stage};
use super::players::{Applicant, Players};
use crate::codec::{BitReader, DecodeError};
use crate::ids::{Handle, Tick};
use crate::manager::Core;
use crate::protocol::{
    Acks, Down, FIRST_SEQUENCE, Fingerprint, MAX_INPUT_TICKS, PacketKind, Parcel, Up, expand,
    read_count, read_end, read_version,
};
use crate::transport::{CloseReason, MAX_PACKET_BYTES, TransportEvent};
use crate::world::{Delivery, World};
use crate::{DisconnectReason, Error};

const MAX_EVENTS_PER_UPDATE: usize = 65_536;
/// How many connections may be in their handshake, beyond `max_players`.
const MAX_WAITING: usize = 256;
/// How much later than the newest input that has arrived a message may have been sent.
const MESSAGE_GRACE_TICKS: u64 = 4;

impl Server {
    /// Keeps the transport going after a shutdown, so that goodbyes leave and nobody new waits.
    pub(super) fn turn_away(&mut self, elapsed: Duration) -> Result<(), Error> {
        let transport = &mut self.wire.transport;
        transport.advance(elapsed)?;
        for _ in 0..MAX_EVENTS_PER_UPDATE {
            match transport.poll(&mut self.packet) {
                None => break,
                Some(TransportEvent::Connected(connection)) => transport.disconnect(connection),
                Some(_) => {}
            }
        }
        Ok(())
    }

    pub(super) fn receive(&mut self, core: &mut Core) {
        let now = core.world.context.tick;
        for _ in 0..MAX_EVENTS_PER_UPDATE {
            match self.wire.transport.poll(&mut self.packet) {
                None => break,
                Some(TransportEvent::Connected(connection)) => {
                    if self.peers.len() < core.world.rules().settings.max_players + MAX_WAITING {
                        let account = self.wire.transport.account(connection);
                        self.peers
                            .entry(connection)
                            .or_insert(Peer::new(now, account));
                    } else {
                        self.wire.transport.disconnect(connection);
                    }
                }
                Some(TransportEvent::Disconnected(connection, why)) => {
                    let reason = match why {
                        CloseReason::TimedOut => DisconnectReason::TimedOut,
                        _ => DisconnectReason::Left,
                    };
                    if let Some(mut peer) = self.peers.remove(&connection) {
                        peer.close(reason, &mut self.players);
                    }
                }
                Some(TransportEvent::Packet(connection)) => {
                    core.stats.packets_received += 1;
                    core.stats.bytes_received += self.packet.len() as u64;
                    let peer = self.peers.get_mut(&connection);
                    let read = |peer: &mut Peer| peer.read(&self.packet, core, &mut self.players);
                    if peer.map(read).is_some_and(|result| result.is_err()) {
                        core.stats.bad_packets += 1;
                    }
                }
            }
        }
    }

    /// Takes one tick's share of each client's reliable messages.
    pub(super) fn read_messages(&mut self, core: &mut Core) {
        for peer in self.peers.values_mut() {
            peer.read_messages(core, &self.fingerprint, &mut self.players);
        }
    }
}

impl Peer {
    fn read(
        &mut self,
        packet: &[u8],
        core: &mut Core,
        players: &mut Players,
    ) -> Result<(), DecodeError> {
        self.packets += 1;
        if packet.len() > MAX_PACKET_BYTES
            || self.packets > core.world.rules().settings.limits.packets_per_tick
        {
            return Err(DecodeError::TooLarge);
        }
        let now = core.world.context.tick;
        let reader = &mut BitReader::new(packet);
        let parcel = match (PacketKind::read(reader)?, &mut self.stage) {
            (_, Stage::Closing { .. }) => return Ok(()),
            (PacketKind::Greeting, stage) => {
                if let Some(reason) = read_version(reader)? {
                    if !matches!(stage, Stage::Greeting) {
                        return Err(DecodeError::Invalid);
                    }
                    self.refuse(reason, core, players);
                    return Ok(());
                }
                let (attempt, parcel) = (reader.bits(16)? as u16, Parcel::read(reader)?);
                read_end(reader)?;
                self.greeting = Some((attempt, now));
                parcel
            }
            (PacketKind::Inputs, Stage::Playing(session)) => {
                session.read(packet, &mut core.world)?
            }
            _ => return Err(DecodeError::Invalid),
        };
        self.channels.accept(parcel);
        self.heard = now;
        Ok(())
    }

    fn refuse(&mut self, reason: DisconnectReason, core: &mut Core, players: &mut Players) {
        tracing::warn!("refused a client: {reason}");
        core.stats.last_refusal = Some(reason.clone());
        self.close(reason, players);
    }

    fn read_messages(&mut self, core: &mut Core, ours: &Fingerprint, players: &mut Players) {
        let limits = core.world.rules().settings.limits;
        for _ in 0..limits.messages_per_tick {
            let limit = match &self.stage {
                Stage::Describing => Fingerprint::MAX_BYTES,
                Stage::Playing(it) if it.messages.len() >= limits.messages_per_tick => return,
                _ => limits.message_bytes.max(Up::OWN_BYTES),
            };
            let Some(bytes) = self.channels.control.receive(limit) else {
                return;
            };
            let message = bytes.and_then(|bytes| Up::read(&bytes, core.world.rules()));
            match (message, &mut self.stage) {
                (Ok(Up::Hello(hello)), Stage::Greeting) if hello.fingerprint == ours.hash => {
                    let (request, account) = (hello.request, self.account);
                    self.stage = Stage::Asking(Applicant { request, account });
                }
                (Ok(Up::Hello(_)), Stage::Greeting) => {
                    self.stage = Stage::Describing;
                    self.channels.control.send_urgent(&Down::Describe.write());
                }
                (Ok(Up::Description(text)), Stage::Describing) => {
                    let reason = DisconnectReason::Incompatible(ours.difference(&text));
                    self.refuse(reason, core, players);
                }
                (Ok(Up::Message(to, _, value)), Stage::Playing(session)) => {
                    let now = core.world.context.tick;
                    let theirs = session.newest_input.map_or(now, |it| it.1);
                    let deadline = theirs.clamp(now, now + MAX_INPUT_TICKS) + MESSAGE_GRACE_TICKS;
                    session.messages.push_back(Message {
                        to,
                        value,
                        deadline,
                    });
                }
                (Ok(Up::Applied(id, used)), Stage::Playing(session)) => {
                    if let Some(tick) = session.transfers.finish(id).filter(|_| used) {
                        session.baselines.confirm(tick, id..id.next());
                    }
                }
                (Ok(Up::Repair), Stage::Playing(session)) => {
                    session.feed.wants_repair = true;
                    core.stats.desyncs += 1;
                }
                _ => core.stats.bad_packets += 1,
            }
        }
    }
}

struct InputPacket {
    sequence: u64,
    acks: Acks,
    parcel: Parcel,
    /// The oldest and newest tick that it has inputs for.
    ticks: Option<(Tick, Tick)>,
}

impl Session {
    fn read(&mut self, packet: &[u8], world: &mut World) -> Result<Parcel, DecodeError> {
        // The first reading only checks, so that a bad packet changes nothing.
        self.parse(packet, world, None)?;
        let now = world.context.tick;
        let delivery = Delivery {
            player: self.player,
            identities: world.rules().settings.limits.controlled_identities,
            wanted: now..=now + MAX_INPUT_TICKS,
        };
        let packet = self.parse(packet, world, Some(&delivery))?;
        if let Some(sent) = self.baselines.acknowledge(&packet.acks, now) {
            self.pacing
                .acknowledged(&world.rules().settings, sent, now, self.packets);
        }
        if let Some((oldest, newest)) = packet.ticks {
            self.time_inputs(packet.sequence, oldest, newest, now);
        }
        Ok(packet.parcel)
    }

    fn parse(
        &self,
        packet: &[u8],
        world: &mut World,
        delivery: Option<&Delivery>,
    ) -> Result<InputPacket, DecodeError> {
        const REACH: usize = MAX_INPUT_TICKS as usize;
        let reader = &mut BitReader::new(packet);
        reader.limit_memory(world.rules().settings.limits.input_bytes);
        PacketKind::read(reader)?;
        let previous = self.newest_input.map_or(FIRST_SEQUENCE, |it| it.0);
        let mut packet = InputPacket {
            sequence: expand(reader.bits(16)?, previous),
            acks: Acks::read(reader, self.baselines.next_sequence())?,
            parcel: Parcel::read(reader)?,
            ticks: None,
        };
        if !reader.bit()? {
            return read_end(reader).map(|()| packet);
        }
        let newest = Tick(expand(reader.bits(16)?, world.context.tick.0));
        let oldest = newest - read_count(reader, REACH)? as u64;
        packet.ticks = Some((oldest, newest));
        while reader.bit()? {
            let kind = read_count(reader, world.inputs.len() - 1)?;
            if !world.rules().identities[kind].has_input {
                return Err(DecodeError::Invalid);
            }
            let handle = Handle(reader.bits(32)? as u32);
            let ticks = if reader.bit()? {
                oldest..=newest
            } else {
                let only = newest - read_count(reader, REACH)? as u64;
                only..=only
            };
            world.inputs[kind].read(handle, ticks, delivery, reader)?;
        }
        read_end(reader).map(|()| packet)
    }

    /// Measures how early inputs come, by which the client sets its clock.
    fn time_inputs(&mut self, sequence: u64, oldest: Tick, newest: Tick, now: Tick) {
        for tick in oldest.max(now).0..=newest.min(now + MAX_INPUT_TICKS).0 {
            self.inputs_ahead |= 1 << (tick - now.0);
        }
        let first_new = match self.newest_input {
            Some((previous, _)) if previous >= sequence => return,
            Some((_, known)) if known == newest => None,
            Some((_, known)) if known < newest => Some(oldest.max(known + 1)),
            // Its first packet, or it has set its clock back.
            _ => Some(newest),
        };
        self.newest_input = Some((sequence, newest));
        if let Some(tick) = first_new {
            let slack = tick.0 as i64 - now.0 as i64;
            self.slack = Some(self.slack.map_or(slack, |least| least.min(slack)));
        }
    }
}
