//! A server's world in a save, apart from its engines.
//!
//! ```text
//! SavedWorld  for each type: (count  (SavedIdentity  row  last input)*  waiting inputs)  poses  events
//! ```

use std::collections::{BTreeMap, BTreeSet};

use prediction_derive::Predicted;

use super::command::Request;
use super::context::Counted;
use super::level::LevelInfo;
use super::pauses::{MAX_PAUSES, Pause};
use super::rewind::SavedViewDelays;
use super::roster::Meta;
use super::stored_row::{
    game_id, load_event, load_row, skip_row, store_event, store_row, without_dropped,
};
use super::tick::World;
use crate::error::{Error, FileError};
use crate::ids::{IdentityId, Kind, ModuleId, PlayerGroup, PlayerId, Tick};
use crate::settings::{check_bandwidth, check_priority};
use crate::stored::{Registry, ValueReader, ValueWriter};

/// [`Counted`], with types as ids, which loading renumbers.
#[derive(Predicted, PartialEq, Eq, PartialOrd, Ord)]
enum SavedCount {
    Draws,
    Spawns(IdentityId),
    Modules(ModuleId),
}

#[derive(Predicted)]
struct SavedWorld {
    next_tick: Tick,
    seed: u64,
    pauses: Vec<Pause>,
    groups: BTreeMap<PlayerId, Vec<PlayerGroup>>,
    level: LevelInfo,
    assets: BTreeMap<String, u64>,
    /// The assets that the engines have yet to get.
    changed_assets: BTreeSet<String>,
    view_delays: SavedViewDelays,
    // What `with_world` has already done for the next tick.
    spawned: Vec<IdentityId>,
    /// Who has counted what, whether in server-only code, and how far.
    counts: Vec<(Option<IdentityId>, SavedCount, bool, u32)>,
    requests: Vec<Request>,
}

#[derive(Predicted)]
struct SavedIdentity {
    id: u64,
    meta: Meta,
}

impl World {
    pub fn save(&self, out: &mut ValueWriter) {
        out.write(&self.saved_fields());
        for (kind, table) in self.rules().kinds().zip(&self.tables) {
            out.count(table.roster.count());
            for (index, IdentityId(id), &meta) in table.roster.entries() {
                out.write(&SavedIdentity { id, meta });
                store_row(table.rows().row(index), out);
                table.rows().row(index).store_input(out);
            }
            self.inputs.of(kind).store(out);
        }
        self.context.pose_tracks.store(store_row, out);
        out.count(self.output.events.len());
        (self.output.events.iter()).for_each(|it| store_event(it, out));
    }

    fn saved_fields(&self) -> SavedWorld {
        let context = &self.context;
        let saved = |(&(actor, what, server_only), &count): (&(_, _, _), _)| {
            let what = match what {
                Counted::Draws => SavedCount::Draws,
                Counted::Spawns(kind) => SavedCount::Spawns(kind.first_id()),
                Counted::Modules(kind) => SavedCount::Modules(ModuleId(0).with_kind(kind)),
            };
            (actor, what, server_only, count)
        };
        let mut counts: Vec<_> = context.journal().counts.iter().map(saved).collect();
        counts.sort_unstable();
        SavedWorld {
            next_tick: context.tick,
            seed: context.seed,
            pauses: context.pauses.since(Tick(0)),
            groups: context.groups.all().clone(),
            level: context.level.info.clone(),
            assets: context.level.server_hashes(),
            changed_assets: context.level.changed_assets(),
            view_delays: context.view_delays.to_saved(),
            spawned: context.spawned.iter().copied().collect(),
            counts,
            requests: self.output.requests.clone(),
        }
    }

    /// For a world that is new.
    pub fn load(&mut self, from: &mut ValueReader<'_>) -> Result<(), Error> {
        self.load_fields(from.read()?)?;
        let rules = self.context.rules.clone();
        for in_file in 0..from.types().count(Registry::Identities) {
            for _ in 0..from.count()? {
                self.load_identity(from)?;
            }
            let kind = from.types().find(Registry::Identities, in_file);
            match kind.filter(|it| rules.identities[*it].has_input) {
                Some(kind) => self.inputs.of_mut(Kind(kind as u16)).load(from)?,
                None => from.skip()?,
            }
        }
        self.compact();
        let (tick, context) = (self.context.tick, &mut self.context);
        context.pose_tracks.load_stored(
            &rules,
            tick - 1,
            |row, rules, from| match row {
                Some(row) => load_row(row, rules, from),
                None => skip_row(from),
            },
            from,
        )?;
        for _ in 0..from.count()? {
            self.output.events.extend(load_event(tick, &rules, from)?);
        }
        Ok(())
    }

    fn load_fields(&mut self, saved: SavedWorld) -> Result<(), Error> {
        let is_sound = saved.next_tick > Tick(0)
            && saved.pauses.len() <= MAX_PAUSES
            && saved.counts.iter().all(|it| it.3 < u32::MAX / 2)
            && saved.requests.iter().all(is_possible);
        let context = &mut self.context;
        let assets = (saved.assets, saved.changed_assets);
        if !is_sound || !context.level.restore(saved.level, assets) {
            return Err(FileError::damaged("its match makes no sense").into());
        }
        context.seed = saved.seed;
        context.set_tick(saved.next_tick);
        context.change_pauses(|it| it.merge(&saved.pauses));
        for (player, groups) in saved.groups {
            (groups.into_iter()).try_for_each(|it| context.groups.add(player, it))?;
        }
        context.view_delays.restore(saved.view_delays);
        context.spawned = saved.spawned.into_iter().collect();
        for (actor, what, server_only, count) in saved.counts {
            let what = match what {
                SavedCount::Draws => Counted::Draws,
                SavedCount::Spawns(id) => Counted::Spawns(id.kind()),
                SavedCount::Modules(id) => Counted::Modules(id.kind()),
            };
            let counts = &mut context.journal_mut().counts;
            counts.insert((actor, what, server_only), count);
        }
        self.output.requests = saved.requests;
        Ok(())
    }

    fn load_identity(&mut self, from: &mut ValueReader<'_>) -> Result<(), Error> {
        let (SavedIdentity { id, meta }, rules) = (from.read()?, &*self.context.rules);
        let Some(id) = game_id(id, from)? else {
            skip_row(from)?;
            let values = 2 * from.count()?;
            return Ok((0..values).try_for_each(|_| from.skip())?);
        };
        let (kind, mut meta) = (id.kind(), without_dropped(meta, rules));
        if kind == Kind::PLAYERS {
            // Their type changes as a game takes up lag compensation, or gives it up.
            meta.own_policy = rules.identity(kind).policy;
            meta.policy = meta.own_policy.unwrap_or_default();
        }
        let others = self.tables[1..].iter().map(|it| it.roster.len());
        let limit = rules.max_count(kind);
        if (kind != Kind::PLAYERS && others.sum::<usize>() >= limit)
            || self.tables[kind.index()].roster.len() >= limit
        {
            let problem = format!("has over {limit} identities: raise `max_identities`");
            return Err(Error::limit("the save", problem));
        }
        let table = &mut self.tables[kind.index()];
        if table.roster.ids().last() >= Some(&id) {
            return Err(FileError::damaged("its identities are out of order").into());
        }
        let index = table.add(id, meta, None);
        let row = table.rows_mut().row_mut(index);
        load_row((kind, row), rules, from)?;
        if from.count()? > 0 {
            row.load_input(from)?;
        }
        Ok(())
    }
}

/// Whether it passes the checks of the call that makes it.
fn is_possible(request: &Request) -> bool {
    match request {
        Request::SetViewpoint(_, viewpoint) => viewpoint.checked().is_some(),
        Request::SetPriority(_, factor) => check_priority("", *factor).is_ok(),
        Request::SetBandwidth(_, bytes) => check_bandwidth("", *bytes).is_ok(),
        _ => true,
    }
}
