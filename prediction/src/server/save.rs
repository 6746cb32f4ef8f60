//! A whole match as a file.
//!
//! ```text
//! start  catalog  block(SavedServer  world)  block(an engine's state)*
//! ```

use prediction_derive::Predicted;

use super::players::SavedPlayers;
use super::visibility::SavedVisibility;
use crate::error::{Error, FileError};
use crate::ids::{IdentityId, PlayerId};
use crate::protocol::{MAX_TICK, WIRE_VERSION};
use crate::stored::{
    Catalog, FileKind, Transcoder, ValueReader, ValueWriter, check_limits, read_block, write_block,
};
use crate::world::{Engine, World};

const MAX_SAVE_BYTES: usize = 256 << 20;

/// What a server keeps outside its world.
#[derive(Predicted)]
pub(super) struct SavedServer {
    pub players: SavedPlayers,
    pub host: Option<PlayerId>,
    pub visibility: SavedVisibility,
    pub priorities: Vec<(IdentityId, f32)>,
    /// How much of the next tick has passed.
    pub fraction: f64,
}

#[derive(Predicted)]
struct SavedEngines {
    /// One for each block that follows.
    releases: Vec<String>,
    is_stale: bool,
}

/// An engine stores parts of its state as the wire has them.
fn release_of(engine: &dyn Engine) -> Option<String> {
    let (own, version) = (
        engine.portable().ok()?.release()?,
        env!("CARGO_PKG_VERSION"),
    );
    Some(format!("{version} wire {WIRE_VERSION} {own}"))
}

pub(super) fn write(server: &SavedServer, world: &World) -> Result<Vec<u8>, Error> {
    let (engines, mut is_stale) = world.engines_to_save();
    let (mut releases, mut states) = (Vec::new(), Vec::new());
    for engine in engines {
        let Some(release) = release_of(engine.as_ref()) else {
            is_stale = true;
            continue;
        };
        let state = engine.portable()?.save();
        states.push(state.map_err(|problem| Error::limit("the state of physics", problem))?);
        releases.push(release);
    }

    let types = &world.rules().stored;
    let mut values = ValueWriter::new(types);
    values.write(server);
    values.write(&SavedEngines { releases, is_stale });
    world.save(&mut values);
    check_limits(&values)?;

    let mut file = Vec::new();
    FileKind::SAVE.write_start(&mut file);
    types.catalog(values.layouts).write(&mut file)?;
    for block in [&values.out.bytes].into_iter().chain(&states) {
        if file.len() + block.len() > MAX_SAVE_BYTES {
            let problem = format!("a save takes at most {} MB", MAX_SAVE_BYTES >> 20);
            return Err(FileError::too_large(problem).into());
        }
        write_block(block, &mut file);
    }
    Ok(file)
}

/// Fills a new world, and gives the rest.
pub(super) fn read(mut file: &[u8], world: &mut World) -> Result<SavedServer, Error> {
    FileKind::SAVE.read_start(&mut file)?;
    let mut transcoder = Transcoder::new(Catalog::read(&mut file)?, &world.rules().stored)?;
    let (keeps_ids, mut block) = (transcoder.types.keeps_ids(), Vec::new());
    read_block(&mut file, ("its match", MAX_SAVE_BYTES), &mut block)?;
    let from = &mut ValueReader::new(&mut transcoder, &block);
    let (server, engines): (SavedServer, SavedEngines) = (from.read()?, from.read()?);
    world.load(from)?;
    if !from.is_empty() || world.context.tick.0 > MAX_TICK / 2 {
        return Err(FileError::damaged("its match makes no sense").into());
    }

    // Rapier trusts its state, so that is only for the code that wrote it.
    let mut usable: Vec<_> = (world.context.engines.iter())
        .map(|it| release_of(it.as_ref()).filter(|_| keeps_ids))
        .collect();
    let mut rebuilt = usable.len();
    for release in engines.releases {
        read_block(&mut file, ("its physics", MAX_SAVE_BYTES), &mut block)?;
        if let Some(index) = usable.iter().position(|it| it.as_ref() == Some(&release))
            && let Some(loaded) = world.context.engines[index].portable()?.load(&block)
        {
            (world.context.engines[index], usable[index]) = (loaded, None);
            rebuilt -= 1;
        }
    }
    if !file.is_empty() {
        return Err(FileError::damaged("it goes on after its end").into());
    }
    if rebuilt > 0 {
        world.context.level.built.clear();
    }
    world.resume_engines(engines.is_stale || rebuilt > 0);
    Ok(server)
}
