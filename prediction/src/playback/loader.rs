//! Loads the frames of a recording into a world, as one player saw them.

use std::collections::BTreeSet;

use crate::codec::{LoadError, MAX_LOADED_BYTES};
use crate::error::FileError;
use crate::ids::{IdentityId, Kind, ModuleId, PlayerId, Tick};
use crate::recording::{
    Frame, Presence, RecordedIdentity, RecordedMatch, RecordingReader, RecordingSource, RowBytes,
    is_seen_by,
};
use crate::stored::{Registry, Transcoder, ValueReader};
use crate::world::{Event, RowRef, World, game_id, load_event, load_row, without_dropped};

pub(super) struct FrameLoader {
    pub reader: RecordingReader,
    transcoder: Transcoder,
    /// Whether the viewer was connected in the tick that was loaded last.
    is_connected: bool,
}

/// What a tick has beside the world's tables and despawns.
#[derive(Default)]
pub(super) struct LoadedTick {
    pub spawned: BTreeSet<IdentityId>,
    pub events: Vec<Event>,
    pub event_bytes: usize,
    /// Who made the recording, if the tick says so.
    pub viewer: Option<PlayerId>,
}

impl FrameLoader {
    pub fn open(source: Box<dyn RecordingSource>, world: &World) -> Result<Self, FileError> {
        let (reader, transcoder) = RecordingReader::open(source, &world.rules().stored)?;
        Ok(Self {
            reader,
            transcoder,
            is_connected: true,
        })
    }

    pub fn may_lose_data(&self) -> bool {
        !self.transcoder.takes_all()
    }

    /// Unless it loads `anew`, the world must have the tick before, for the same viewer.
    pub fn load(
        &mut self,
        tick: Tick,
        anew: bool,
        viewer: Option<PlayerId>,
        world: &mut World,
    ) -> Result<LoadedTick, FileError> {
        let Frame {
            rows,
            hidden,
            status,
            events,
            disposed,
        } = self.reader.decode(tick)?;
        let (from, mut loaded) = (
            &mut ValueReader::new(&mut self.transcoder, &[]),
            LoadedTick::default(),
        );
        world.output.clear();
        if anew {
            world.tables = world.rules().empty_tables();
        }
        let was_connected = self.is_connected;
        if anew || status.is_changed {
            from.continue_with(&status.newest);
            let status: RecordedMatch = from.read()?;
            (loaded.viewer, self.is_connected) =
                (status.viewer, is_seen_by(&status.connected, viewer));
            load_status(status, world);
        }
        let (onlooker, is_all_new) = (
            (viewer, self.is_connected),
            anew || was_connected != self.is_connected,
        );
        world.set_head(tick);
        for id in hidden {
            let id = game_id(*id, from)?;
            id.into_iter().for_each(|id| remove(id, world));
        }
        let mut memory = 0;
        for RowBytes {
            id,
            presence,
            values,
            loaded_bytes,
            ..
        } in rows
        {
            if (is_all_new || values.is_changed)
                && let Some(id) = game_id(*id, from)?
            {
                let before = from.memory_used();
                from.continue_with(&values.newest);
                load_identity((id, *presence), onlooker, world, from)?;
                loaded
                    .spawned
                    .extend((*presence == Presence::Spawned).then_some(id));
                *loaded_bytes = from.memory_used() - before;
            }
            memory += *loaded_bytes;
            if memory > MAX_LOADED_BYTES {
                return Err(LoadError::TooLarge.into());
            }
        }
        world.compact();

        from.continue_with(if disposed.is_changed {
            &disposed.newest
        } else {
            &[]
        });
        while !from.is_empty() {
            load_disposed_module(viewer, world, from)?;
        }
        let before = from.memory_used();
        from.continue_with(if events.is_changed {
            &events.newest
        } else {
            &[]
        });
        while !from.is_empty() {
            let is_seen = is_seen_by(&from.read()?, viewer) && self.is_connected;
            let event = load_event(tick, world.rules(), from)?;
            loaded.events.extend(event.filter(|_| is_seen));
        }
        loaded.event_bytes = from.memory_used() - before;
        Ok(loaded)
    }
}

fn load_status(status: RecordedMatch, world: &mut World) {
    let context = &mut world.context;
    context.change_pauses(|pauses| {
        *pauses = Default::default();
        pauses.merge(&status.pauses);
    });
    context.groups.set_all(status.groups);
    (context.level.info, context.level.wanted) = (status.level, status.assets);
}

fn remove(id: IdentityId, world: &mut World) {
    let table = &mut world.tables[id.kind().index()];
    if let Some(index) = table.roster.find(id) {
        table.remove(index);
    }
}

fn load_identity(
    (id, presence): (IdentityId, Presence),
    (viewer, is_connected): (Option<PlayerId>, bool),
    world: &mut World,
    from: &mut ValueReader<'_>,
) -> Result<(), FileError> {
    let (identity, rules): (RecordedIdentity, _) = (from.read()?, &*world.context.rules);
    let (meta, table) = (
        without_dropped(identity.meta, rules),
        &mut world.tables[id.kind().index()],
    );
    let is_despawned = presence == Presence::Despawned;
    // The list of players stays, for a game to choose another from.
    let is_seen =
        id.kind() == Kind::PLAYERS || (is_connected && is_seen_by(&identity.seen_by, viewer));
    let index = match table.roster.find(id) {
        Some(index) if is_despawned || is_seen => index,
        Some(index) => {
            table.remove(index);
            return Ok(());
        }
        None if !is_despawned && is_seen => table.add(id, meta, None),
        None => return Ok(()),
    };
    table.set_meta(index, meta);
    let row = table.row_mut(index);
    if id.kind() != Kind::PLAYERS {
        load_row((id.kind(), row), rules, from)?;
    }
    if viewer.is_some() && rules.has_private_fields {
        row.redact(meta.owner == viewer);
    }
    if is_despawned {
        world.output.despawns.add_identity(id, meta, row.boxed());
        table.remove(index);
    }
    Ok(())
}

fn load_disposed_module(
    viewer: Option<PlayerId>,
    world: &mut World,
    from: &mut ValueReader<'_>,
) -> Result<(), FileError> {
    let [holder, id]: [u64; 2] = from.read()?;
    let holder = game_id(holder, from)?.and_then(|it| RowRef::find(&world.tables, it));
    let Some(holder) = holder else {
        return from.skip();
    };
    let Some(kind) = from
        .types()
        .number(Registry::Modules, ModuleId(id).kind())?
    else {
        return from.skip();
    };
    let mut module = (world.rules().modules[kind].construct)();
    module.load_state(from)?;
    if viewer.is_some() && module.redact_fields(holder.meta().owner == viewer) {
        module.derive_fields();
    }
    let ids = (holder.id(), ModuleId(id).with_kind(kind));
    world.output.despawns.add_module(ids, module);
    Ok(())
}
