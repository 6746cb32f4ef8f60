//! Brings the prediction in line with the server: compare, restore, replay.

use super::compare::Comparer;
use super::session::Session;
use crate::ids::Tick;
use crate::manager::Core;
use crate::protocol::{EVERYTHING, IdRange, RangeSet, Verified, VerifiedTick};
use crate::view::Cause;
use crate::world::{Context, Entry, Mode, Overlap, Table, copy_tables, kinds_in};
use crate::{IdentityId, Replay};

/// The most ticks that one soft correction makes up for.
const MAX_SOFT_TICKS: u64 = 8;

/// Calls `visit` with the ranges that have not been checked and that no later frame outdates.
fn each_news(verified: &Verified, mut visit: impl FnMut(&VerifiedTick, &RangeSet)) {
    let mut known = RangeSet::default();
    for frame in verified.newest_first() {
        let mut news = RangeSet::default();
        for ids in frame.fresh.ranges() {
            known.gaps(ids.clone()).for_each(|ids| news.insert(ids));
        }
        if !news.is_empty() {
            visit(frame, &news);
        }
        known.insert_all(&frame.covered);
        if known.is_everything() {
            return;
        }
    }
}

/// Puts the server's word on `ids` into a snapshot. A value within its wire precision stays.
fn overlay(tables: &mut [Table], frame: &VerifiedTick, ids: &IdRange, context: &Context) {
    for kind in kinds_in(ids, tables.len()) {
        let (table, sent) = (&mut tables[kind.index()], &frame.tables[kind.index()]);
        table.align(sent, ids);
        let rows = sent.roster.span(ids);
        let (own, other, len) = (table.roster.seek(ids.start), rows.start, rows.len());
        if sent.roster.all_predicted() {
            table.adopt(sent, Overlap { own, other, len });
            continue;
        }
        for (own, other) in (own..).zip(rows) {
            let (id, meta) = (sent.roster.ids()[other], &sent.roster.metas()[other]);
            let one = Overlap { own, other, len: 1 };
            match context.mode(id, meta) {
                Mode::Relayed => table.rows_mut().copy(sent.rows(), one),
                Mode::Soft if context.is_frozen(id, meta) => {}
                _ => table.adopt(sent, one),
            }
        }
    }
}

/// Copies a snapshot, apart from the rows in `kept` that are not predicted in it.
fn copy_except(into: &mut [Table], from: &[Table], kept: &[IdentityId], context: &Context) {
    for (table, source) in into.iter_mut().zip(from) {
        if kept.is_empty() || source.roster.all_predicted() {
            table.copy_from(source);
            continue;
        }
        table.align(source, &EVERYTHING);
        for (index, (id, meta)) in source
            .roster
            .ids()
            .iter()
            .zip(source.roster.metas())
            .enumerate()
        {
            if context.mode(*id, meta) == Mode::Predicted || kept.binary_search(id).is_err() {
                let (own, other, len) = (index, index, 1);
                table
                    .rows_mut()
                    .copy(source.rows(), Overlap { own, other, len });
            }
        }
    }
}

impl Session {
    /// Takes in all new frames, with at most one replay, and leaves the head at or before `limit`.
    pub(super) fn reconcile(&mut self, core: &mut Core, newest: Tick, limit: Tick) {
        self.verified.sightings.sort();
        if self.verified.has_fresh() {
            core.world
                .record_relayed_past(&self.verified, Tick(self.clock.relayed() as u64));
        }
        let head = core.world.head();
        if self.history.is_empty() || newest > head {
            self.restart(core, newest);
        } else {
            let rewind = (limit < head).then_some(limit);
            let wrong = self
                .verified
                .has_fresh()
                .then(|| self.compare(core, newest));
            let mut from = wrong.flatten().into_iter().chain(rewind).min();
            if let Some(follower) = &self.follower {
                // Physics can be restored to the confirmed tick alone.
                from = (from.is_some() || follower.replaced).then_some(newest);
            }
            if let Some(from) = from {
                self.replay(core, from, head.min(limit));
            }
        }
        self.checked = newest;
        self.verified.mark_checked();
    }

    /// Starts predicting anew from the server's state, which is ahead of the prediction.
    fn restart(&mut self, core: &mut Core, newest: Tick) {
        let world = &mut core.world;
        copy_tables(&mut self.spare, &world.tables);
        each_news(&self.verified, |frame, news| {
            for ids in news.ranges() {
                overlay(&mut world.tables, frame, ids, &world.context);
            }
        });
        if let Some(follower) = &mut self.follower {
            follower.restore(world, newest);
        }
        world.set_head(newest);
        world.disturbed = true;
        world.record_past(newest);
        self.history.forget_before(newest);
        self.history
            .save(newest, &world.tables, &world.context.rules);
        self.behind = true;
        let cause = Cause::Correction(&self.verified);
        core.presenter.observe(world, Some(&self.spare), cause);
    }

    /// The oldest tick at which the prediction was wrong.
    fn compare(&mut self, core: &mut Core, newest: Tick) -> Option<Tick> {
        let always = core.world.rules().settings.replay == Replay::Always;
        let mut from = None;
        each_news(&self.verified, |frame, news| {
            let oldest = self.history.oldest();
            if frame.tick < oldest {
                // Older than the history, so its oldest tick is the nearest there is.
                if let Some(tables) = self.history.get_mut(oldest) {
                    let context = &core.world.context;
                    news.ranges()
                        .iter()
                        .for_each(|ids| overlay(tables, frame, ids, context));
                }
                from = Some(oldest);
                return;
            }
            self.history.swap(frame.tick, &mut self.spare);
            let mut comparer = Comparer {
                world: &mut core.world,
                history: &mut self.history,
                predicted: &self.spare,
                verified: frame,
                misprediction: &mut self.misprediction,
                elapsed: newest.since(self.checked).clamp(1, MAX_SOFT_TICKS),
                wrong: false,
            };
            news.ranges().iter().for_each(|ids| comparer.compare(ids));
            if comparer.wrong || always {
                from = Some(frame.tick);
            }
            self.history.swap(frame.tick, &mut self.spare);
        });
        from
    }

    fn replay(&mut self, core: &mut Core, from: Tick, to: Tick) {
        let old_head = core.world.head();
        core.presenter
            .before_correction(&core.world.context, self.timelines(old_head));
        self.restore(core, from);
        // The view is told what changed at the head, so the old head is set aside.
        self.history.swap(old_head, &mut self.spare);
        self.history.forget_after(to);

        core.world.context.replaying = true;
        for tick in (from.0..=to.0).map(Tick) {
            if tick > from {
                core.world.simulate();
                self.record_events(core);
            }
            let (tables, context) = (&mut core.world.tables, &core.world.context);
            if let Some(frame) = self.verified.at(tick) {
                frame
                    .covered
                    .ranges()
                    .iter()
                    .for_each(|ids| overlay(tables, frame, ids, context));
            }
            // Resting identities keep their own history.
            let kept = if tick < to { &context.resting[..] } else { &[] };
            if let Some(snapshot) = self.history.get_mut(tick) {
                copy_except(snapshot, tables, kept, context);
            }
            if tick == from || self.verified.at(tick).is_some() {
                core.world.disturbed = true;
                core.world.record_past(tick);
            }
        }
        core.world.context.replaying = false;
        core.world.context.resting.clear();
        if to < old_head {
            core.world
                .inputs
                .iter_mut()
                .for_each(|it| it.forget_after(to));
        }
        core.stats.rollbacks += 1;
        core.stats.replayed_ticks += to.since(from);
        let cause = Cause::Correction(&self.verified);
        core.presenter
            .observe(&mut core.world, Some(&self.spare), cause);
        core.presenter
            .after_correction(&core.world.context, self.timelines(to), &self.spare);
    }

    /// Goes back to a tick. Relayed identities stay at their newest state, and soft ones at theirs.
    fn restore(&mut self, core: &mut Core, tick: Tick) {
        let (tables, context) = (&mut core.world.tables, &mut core.world.context);
        let snapshot = self
            .history
            .get(tick)
            .expect("replays start within the history");
        self.kept.clear();
        for table in tables.iter().filter(|table| !table.roster.all_predicted()) {
            for (&id, meta) in table.roster.ids().iter().zip(table.roster.metas()) {
                let mode = context.mode(id, meta);
                let then = || Entry::find(snapshot, id).map(|it| context.mode(id, it.meta()));
                if mode != Mode::Predicted && then() == Some(mode) {
                    self.kept.push(id);
                    context.resting.extend((mode == Mode::Soft).then_some(id));
                }
            }
        }
        copy_except(tables, snapshot, &self.kept, context);
        context.forget_reads_after(tick);
        if let Some(follower) = &mut self.follower {
            follower.restore(&mut core.world, tick);
        }
        core.world.set_head(tick);
        self.ledger.roll_back(tick);
    }
}
