//! Compares what a client predicted for a tick with what the server then simulated.

use crate::codec::{BitReader, BitWriter, Differ, Difference};
use crate::connection::{Connection, DisconnectReason};
use crate::error::Error;
use crate::ids::{IdentityId, PlayerId, Tick};
use crate::manager::{PredictionManager, Role};
use crate::server::Server;
use crate::world::{
    AnyRow, InputPart, Mode, ModulesRef, RowLayout, RowRef, Rules, Table, copy_tables, mismatch,
    side,
};

/// A client's head, set aside until the server gets there.
pub(super) struct Prediction {
    pub tick: Tick,
    player: PlayerId,
    tables: Vec<Table>,
}

fn authority(manager: &PredictionManager) -> Result<&Server, Error> {
    match &manager.role {
        Role::Server(server) if server.is_closed() => {
            Err(Error::Disconnected(DisconnectReason::ServerClosed))
        }
        Role::Server(server) => Ok(server),
        _ => Err(Error::NotServer),
    }
}

fn all_ids(tables: &[Table]) -> impl Iterator<Item = IdentityId> {
    tables.iter().flat_map(|it| it.roster.ids().iter().copied())
}

impl Prediction {
    /// Checks the relayed identities at once, while the server still has their ticks.
    pub fn of(client: &PredictionManager, server: &PredictionManager) -> Result<Self, Error> {
        let session = match (&client.role, client.connection()) {
            (_, Connection::Disconnected(reason)) => return Err(Error::Disconnected(reason)),
            (Role::Client(client), _) => client.session(),
            _ => None,
        };
        let session = session.ok_or(Error::Disconnected(DisconnectReason::Unreachable))?;
        let (world, history) = (&client.local.world, authority(server)?.history());
        for id in all_ids(&world.tables) {
            if let Some((tick, own)) = session.verified().latest(id)
                && world.context.mode(id, own.meta()) == Mode::Relayed
            {
                let truth = history.get(tick).and_then(|it| RowRef::find(it, id));
                compare(
                    server,
                    (session.player, tick, id),
                    [Some(own), truth],
                    Differ::tolerant(),
                )?;
            }
        }
        let mut tables = world.rules().empty_tables();
        copy_tables(&mut tables, &world.tables);
        Ok(Self {
            tick: world.head(),
            player: session.player,
            tables,
        })
    }

    pub fn check(&self, manager: &PredictionManager) -> Result<(), Error> {
        let (server, rules) = (authority(manager)?, manager.local.world.rules());
        // A client that has fallen behind the server's history is held to its newest state.
        let truth = server
            .history()
            .get(self.tick)
            .unwrap_or(&manager.local.world.tables);
        for id in all_ids(&self.tables).chain(all_ids(truth)) {
            let seen = RowRef::find(truth, id).filter(|_| !server.hides(id, self.player));
            let row_refs = [RowRef::find(&self.tables, id), seen];
            let has_transform = rules.identity(id.kind()).has_transform;
            let mode = |it: &RowRef<'_>| {
                it.meta().mode(
                    Some(self.player).filter(|_| !rules.is_deterministic()),
                    has_transform,
                )
            };
            if row_refs
                .iter()
                .any(|it| it.is_none_or(|it| mode(&it) != Mode::Relayed))
            {
                let engines = &manager.local.world.context.engines;
                let moving = |it: &RowRef<'_>| {
                    engines
                        .iter()
                        .any(|engine| engine.is_approximate(ModulesRef(it.row())))
                };
                let soft = row_refs.iter().flatten().any(|it| mode(it) == Mode::Soft);
                let close = (soft || row_refs.iter().flatten().any(moving)) && is_close(row_refs);
                let differ = if close {
                    Differ::lenient()
                } else {
                    Differ::tolerant()
                };
                match compare(manager, (self.player, self.tick, id), row_refs, differ) {
                    Err(Error::Mismatch(_))
                        if soft && close && has_faded(row_refs, self.player) => {}
                    result => result?,
                }
            }
        }
        Ok(())
    }
}

/// In metres, and in whatever unit a softly corrected number has.
const TOLERANCE: f32 = 0.05;

fn is_close(row_refs: [Option<RowRef<'_>>; 2]) -> bool {
    match row_refs.map(|row_ref| row_ref?.row().transform()) {
        [Some(own), Some(truth)] => own.position().distance(truth.position()) <= TOLERANCE,
        _ => false,
    }
}

/// Whether all that is left of a soft identity's error is small differences in its floats.
fn has_faded(row_refs: [Option<RowRef<'_>>; 2], player: PlayerId) -> bool {
    let [Some(own), Some(truth)] = row_refs else {
        return false;
    };
    let (mut differ, mut sent) = (Differ::lenient(), truth.row().boxed());
    sent.redact(truth.meta().owner == Some(player));
    own.row().diff(&*sent, false, &mut differ);
    let small = |it: &Difference| match (it.left.parse::<f32>(), it.right.parse::<f32>()) {
        (Ok(own), Ok(truth)) => it.left.contains(['.', 'e']) && (own - truth).abs() <= TOLERANCE,
        _ => false,
    };
    own.meta() == truth.meta() && differ.finish().iter().all(small)
}

/// A client keeps a value that is within one step of the one sent, so that is what it is held to.
fn as_sent(row: &dyn AnyRow, rules: &Rules) -> Box<dyn AnyRow> {
    let (input, modules) = (InputPart::Absent, !rules.modules.is_empty());
    let layout = RowLayout { input, modules };
    let (mut bits, mut bytes, mut sent) = (BitWriter::default(), Vec::new(), row.boxed());
    row.write(None, layout, &mut bits);
    bits.to_bytes(&mut bytes);
    let read = sent.read(None, layout, rules, &mut BitReader::new(&bytes));
    if read.is_ok() && !rules.is_deterministic() {
        sent
    } else {
        row.boxed()
    }
}

fn compare(
    manager: &PredictionManager,
    (player, tick, id): (PlayerId, Tick, IdentityId),
    row_refs: [Option<RowRef<'_>>; 2],
    differ: Differ,
) -> Result<(), Error> {
    let rules = manager.local.world.rules();
    let [own, truth] = row_refs.map(side);
    let mut sent = truth.map(|(meta, row)| (meta, as_sent(row, rules)));
    if let Some((meta, row)) = &mut sent {
        row.redact(meta.owner == Some(player));
    }
    let at = (Tick(manager.game_tick_after(tick)), id);
    let sides = [own, sent.as_ref().map(|(meta, row)| (*meta, row.as_ref()))];
    let found = mismatch(rules, at, sides, (differ, false));
    found.map_or(Ok(()), |found| Err(Error::Mismatch(Box::new(found))))
}
