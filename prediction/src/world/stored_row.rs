//! Identities and events in saves and recordings.
//!
//! ```text
//! row    ids of its dynamic modules  state  each of those modules
//! event  StoredEvent  value
//! ```
//!
//! The ids and numbers that say which type follows are plain integers, so they keep the file's numbering.

use prediction_derive::Predicted;
use smallvec::SmallVec;

use super::any_value::{Audience, Event};
use super::dynamic_modules::MAX_MODULES;
use super::roster::Meta;
use super::row::AnyRow;
use super::rules::Rules;
use crate::error::FileError;
use crate::ids::{IdentityId, Kind, ModuleId, Tick};
use crate::stored::{Registry, ValueReader, ValueWriter};

pub(crate) fn store_row(row: &dyn AnyRow, out: &mut ValueWriter) {
    let ids: Vec<u64> = row.modules().iter().map(|it| it.0.0).collect();
    out.write(&ids);
    row.store_state(out);
    row.modules().iter().for_each(|it| it.1.store_state(out));
}

pub(crate) fn load_row(
    (kind, row): (Kind, &mut dyn AnyRow),
    rules: &Rules,
    from: &mut ValueReader<'_>,
) -> Result<(), FileError> {
    let in_file: Vec<u64> = from.read()?;
    match kind == Kind::PLAYERS && !rules.rewinds {
        true => from.skip()?,
        false => row.load_state(from)?,
    }
    let modules = row.modules_mut();
    if in_file.is_empty() && modules.slots().is_empty() {
        return Ok(());
    }
    let mut ids = SmallVec::<[Option<ModuleId>; 8]>::new();
    for id in in_file.into_iter().map(ModuleId) {
        let kind = from.types().number(Registry::Modules, id.kind())?;
        ids.push(kind.map(|it| id.with_kind(it)));
    }
    let kept: SmallVec<[ModuleId; 8]> = ids.iter().flatten().copied().collect();
    if kept.len() > MAX_MODULES || modules.set_ids(&kept, rules).is_err() {
        return Err(FileError::damaged("an identity's modules make no sense"));
    }
    let mut modules = modules.iter_mut();
    ids.iter()
        .try_for_each(|id| match id.and_then(|_| modules.next()) {
            Some((_, module)) => module.load_state(from),
            None => from.skip(),
        })
}

pub(crate) fn skip_row(from: &mut ValueReader<'_>) -> Result<(), FileError> {
    let modules: Vec<u64> = from.read()?;
    (0..=modules.len()).try_for_each(|_| from.skip())
}

/// The game's id for an identity that a file holds. None if the game drops its type.
pub(crate) fn game_id(
    in_file: u64,
    from: &ValueReader<'_>,
) -> Result<Option<IdentityId>, FileError> {
    let id = IdentityId(in_file);
    let kind = (from.types()).number(Registry::Identities, id.kind().index())?;
    Ok(kind.map(|it| id.with_kind(Kind(it as u16))))
}

/// A parent of a dropped type lets go of its children.
pub(crate) fn without_dropped(mut meta: Meta, rules: &Rules) -> Meta {
    let is_known = |id: &IdentityId| id.kind().index() < rules.identities.len();
    meta.parent = meta.parent.filter(is_known);
    meta.drawn_from = meta.drawn_from.filter(is_known);
    meta
}

#[derive(Predicted)]
pub(crate) struct StoredEvent {
    kind: u32,
    emitter: Option<IdentityId>,
    variant: u32,
    audience: Audience,
}

pub(crate) fn store_event(event: &Event, out: &mut ValueWriter) {
    out.write(&StoredEvent {
        kind: event.kind as u32,
        emitter: event.emitter,
        variant: event.variant,
        audience: event.audience,
    });
    event.value.store_value(out);
}

/// None if the game drops its type.
pub(crate) fn load_event(
    tick: Tick,
    rules: &Rules,
    from: &mut ValueReader<'_>,
) -> Result<Option<Event>, FileError> {
    let stored: StoredEvent = from.read()?;
    let Some(kind) = (from.types()).number(Registry::Events, stored.kind as usize)? else {
        return from.skip().map(|()| None);
    };
    Ok(Some(Event {
        tick,
        emitter: (stored.emitter).filter(|it| it.kind().index() < rules.identities.len()),
        kind,
        variant: stored.variant,
        audience: stored.audience,
        value: (rules.events[kind].load)(from)?,
    }))
}
