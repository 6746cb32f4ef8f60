//! Runs ticks ahead of the server, and brings them in line with it: compare, restore, replay.
//!
//! It works on verified states, wherever they come from, and so serves both replication modes.

use super::authority::Authority;
use super::compare::MispredictionCheck;
use super::event_matcher::EventMatcher;
use super::kept_rows::KeptRows;
use super::misprediction::Misprediction;
use super::obstructions::Obstructions;
use super::overlay::{copy_except, each_unchecked_range, overlay};
use super::time_sync::TimeSync;
use crate::ids::{Kind, Tick};
use crate::local::LocalPeer;
use crate::settings::Replay;
use crate::view::{Cause, Timelines};
use crate::world::rewind::record_relayed_poses;
use crate::world::{History, Mode, RowRef, Rules, Table, VerifiedStates, World, copy_tables};

/// The most ticks that one soft correction makes up for, beyond the gap between server frames.
const MAX_SOFT_TICKS: u64 = 7;

/// The rest of a client, as a reconciliation needs it.
pub(super) struct Reconciliation<'a> {
    pub local: &'a mut LocalPeer,
    pub authority: &'a mut Authority,
    pub events: &'a mut EventMatcher,
    pub clock: &'a TimeSync,
}

pub(super) struct Predictor {
    history: History,
    misprediction: Misprediction,
    spare: Vec<Table>,
    kept: KeptRows,
    obstructions: Obstructions,
    /// The newest verified tick as of the last reconciliation.
    checked: Tick,
    /// The first tick that was predicted by other pauses or assets than the client now knows of.
    distrusted: Option<Tick>,
}

impl Predictor {
    pub fn new(rules: &Rules, tick: Tick) -> Self {
        Self {
            history: History::default(),
            misprediction: Misprediction::default(),
            spare: rules.empty_tables(),
            kept: KeptRows::default(),
            obstructions: Obstructions::default(),
            checked: tick,
            distrusted: None,
        }
    }

    pub fn history(&self) -> &History {
        &self.history
    }

    pub fn has_started(&self) -> bool {
        !self.history.is_empty()
    }

    /// Makes the next reconciliation replay the ticks from this one on.
    pub fn distrust_from(&mut self, tick: Tick) {
        self.distrusted = Some(self.distrusted.map_or(tick, |it| it.min(tick)));
    }

    pub fn misprediction(&self) -> &Misprediction {
        &self.misprediction
    }

    pub fn timelines<'a>(
        &'a self,
        head: Tick,
        clock: &TimeSync,
        verified: &'a VerifiedStates,
    ) -> Timelines<'a> {
        let relayed = Some((verified, clock.relayed()));
        Timelines::new(
            &self.history,
            head,
            clock.predicted() - head.as_f64(),
            relayed,
        )
    }

    /// Simulates a new tick.
    pub fn tick(
        &mut self,
        local: &mut LocalPeer,
        events: &mut EventMatcher,
        clock: &TimeSync,
        verified: &VerifiedStates,
    ) {
        let tick = local.world.context.tick;
        local.world.simulate();
        self.history
            .save(tick, &local.world.tables, local.world.rules());
        self.collect_events(local, events);
        local.stats.ticks += u64::from(!local.world.context.pauses.includes(tick));
        let before = self.history.get(tick - 1);
        local
            .presenter
            .observe(&mut local.world, before, Cause::Simulation);
        let timelines = self.timelines(tick, clock, verified);
        local.presenter.after_tick(&local.world.context, timelines);
    }

    pub fn forget_before(&mut self, tick: Tick) {
        self.history.forget_before(tick);
    }

    /// Takes in all new verified states, with at most one replay, and leaves the head at or before
    /// `limit`. Says whether the prediction had to start anew.
    pub fn reconcile(&mut self, mut client: Reconciliation<'_>, newest: Tick, limit: Tick) -> bool {
        let (world, verified) = (&mut client.local.world, &mut client.authority.verified);
        verified.presence.sort();
        let unchecked = verified.has_unchecked();
        if unchecked {
            let shown = Tick(client.clock.relayed() as u64);
            record_relayed_poses(&mut world.context, verified, shown);
        }
        let head = world.head();
        let distrusted = self.distrusted.take().filter(|it| *it <= head);
        let restart = !self.has_started() || newest > head;
        if restart {
            self.before_correction(client.local, |_, _| true);
            self.restart(&mut client, newest);
        } else {
            let wrong = unchecked.then(|| {
                self.before_correction(client.local, has_soft_rows);
                self.compare(&mut client.local.world, client.authority, newest)
            });
            let rewind = (limit < head).then_some(limit);
            let trusted = distrusted.map(|it| (it - 1).max(self.history.oldest()));
            let needed = [wrong.flatten(), rewind, trusted]
                .into_iter()
                .flatten()
                .min();
            if let Some(from) = client.authority.rollback_tick(needed, newest) {
                self.before_correction(client.local, |_, _| true);
                self.replay(&mut client, from, head.min(limit));
            }
        }
        let local = client.local;
        let timelines = [head, local.world.head()]
            .map(|it| self.timelines(it, client.clock, &client.authority.verified));
        local
            .presenter
            .after_correction(&local.world.context, timelines, &mut local.stats);
        self.checked = newest;
        client.authority.verified.mark_checked();
        restart
    }

    /// Lets the view note how it draws the kinds that are about to be corrected.
    fn before_correction(&self, local: &mut LocalPeer, corrected: impl Fn(&World, Kind) -> bool) {
        let (world, rules) = (&local.world, local.world.rules());
        let drawn = rules.kinds().filter(|it| rules.identity(*it).has_transform);
        for kind in drawn.filter(|kind| corrected(world, *kind)) {
            local
                .presenter
                .before_correction(rules, &self.history, world.head(), kind);
        }
    }

    /// Starts predicting anew from the server's state, which is ahead of the prediction.
    fn restart(&mut self, client: &mut Reconciliation<'_>, newest: Tick) {
        let world = &mut client.local.world;
        copy_tables(&mut self.spare, &world.tables);
        each_unchecked_range(&client.authority.verified, |frame, ids| {
            overlay(&mut world.tables, frame, ids, &world.context);
        });
        client.authority.restore(world, newest);
        world.mark_engines_stale();
        world.record_poses(newest);
        self.history.forget_before(newest);
        self.history.save(newest, &world.tables, world.rules());
        let cause = Cause::Correction(&client.authority.verified);
        client
            .local
            .presenter
            .observe(world, Some(&self.spare), cause);
    }

    /// The oldest tick at which the prediction was wrong.
    fn compare(
        &mut self,
        world: &mut World,
        Authority { verified, acks, .. }: &mut Authority,
        newest: Tick,
    ) -> Option<Tick> {
        let always = world.rules().settings.replay == Replay::Always;
        let most_soft_ticks = MAX_SOFT_TICKS + world.rules().settings.sends().interval();
        let mut from = None;
        self.kept.find_jointed(&world.context);
        (self.obstructions).retain(|id| RowRef::find(&world.tables, id).is_some());
        each_unchecked_range(verified, |frame, ids| {
            let oldest = self.history.oldest();
            if frame.tick < oldest && ids.is_empty() {
                return;
            }
            if frame.tick < oldest {
                // Older than the history, so its oldest tick is the nearest there is.
                if let Some(tables) = self.history.get_mut(oldest) {
                    overlay(tables, frame, ids, &world.context);
                }
                from = Some(oldest);
                return;
            }
            let corrected_in_place = frame.tick + 1 >= world.head()
                && world.rules().kinds().any(|kind| has_soft_rows(world, kind));
            match self.history.get(frame.tick).filter(|_| corrected_in_place) {
                Some(snapshot) => copy_tables(&mut self.spare, snapshot),
                None => self.history.swap(frame.tick, &mut self.spare),
            }
            let mut check = MispredictionCheck {
                world,
                history: &mut self.history,
                predicted: &self.spare,
                verified: frame,
                jointed: self.kept.jointed(),
                misprediction: &mut self.misprediction,
                obstructions: &mut self.obstructions,
                elapsed: newest.since(self.checked).clamp(1, most_soft_ticks),
                wrong: false,
            };
            let ranges = || ids.ranges().iter().cloned();
            let refreshed = ranges().flat_map(|ids| frame.refreshed.within(ids));
            refreshed.for_each(|ids| check.compare(&ids));
            if check.wrong {
                acks.report_drift();
            }
            let rest = ranges().flat_map(|ids| frame.refreshed.gaps(ids));
            rest.for_each(|ids| check.compare(&ids));
            // An outdated range may still have acted on one that no later frame covers.
            for outdated in frame
                .unchecked
                .ranges()
                .iter()
                .flat_map(|it| ids.gaps(it.clone()))
            {
                check.compare_outdated(&outdated);
            }
            if check.wrong || always {
                from = Some(frame.tick);
            }
            if !corrected_in_place {
                self.history.swap(frame.tick, &mut self.spare);
            }
        });
        from
    }

    fn replay(&mut self, client: &mut Reconciliation<'_>, from: Tick, to: Tick) {
        let (world, verified) = (&mut client.local.world, &client.authority.verified);
        let old_head = world.head();
        self.kept
            .choose(world, snapshot(&self.history, from), verified.at(from));
        if to < old_head {
            // Their present states lie beyond the new head.
            self.kept.release_all_soft(&mut world.context);
        }
        self.restore(client, from);
        // The view is told what changed at the head, so the old head is set aside.
        self.history.swap(old_head, &mut self.spare);
        self.history.forget_after(to);
        client.local.world.context.replaying = true;
        while !self.run_replay(client, from, to) {
            self.restore(client, from);
        }
        let local = &mut *client.local;
        local.world.context.replaying = false;
        local.world.context.not_replayed.clear();

        local.stats.rollbacks += 1;
        let cause = Cause::Correction(&client.authority.verified);
        local
            .presenter
            .observe(&mut local.world, Some(&self.spare), cause);
    }

    /// Takes the tables back to a tick, apart from the kept rows.
    fn restore(&mut self, client: &mut Reconciliation<'_>, tick: Tick) {
        let world = &mut client.local.world;
        let (snapshot, kept) = (snapshot(&self.history, tick), self.kept.ids());
        copy_except(&mut world.tables, snapshot, kept, &world.context);
        world.context.forget_reads_after(tick);
        client.authority.restore(world, tick);
        client.events.roll_back(tick);
    }

    /// Gives up at a tick in which a kept identity stops being soft. That one would go on from its
    /// present state, so the replay must start again, with it restored.
    fn run_replay(&mut self, client: &mut Reconciliation<'_>, from: Tick, to: Tick) -> bool {
        let local = &mut *client.local;
        for tick in (from.0..=to.0).map(Tick) {
            if tick > from {
                local.world.simulate();
                local.stats.replayed_ticks += 1;
                let mut pairs = local
                    .world
                    .tables
                    .iter()
                    .zip(snapshot(&self.history, tick - 1));
                let same_rosters = pairs.all(|(now, before)| now.shares_roster(before));
                if !same_rosters && self.kept.release_changed(&mut local.world) {
                    local.world.output.events.clear();
                    return false;
                }
                self.collect_events(local, client.events);
            }
            let frame = client.authority.verified.at(tick);
            if let Some(frame) = frame {
                overlay(
                    &mut local.world.tables,
                    frame,
                    &frame.covered,
                    &local.world.context,
                );
                // The frame has given these their state.
                self.kept.release_changed(&mut local.world);
            }
            let (tables, context) = (&local.world.tables, &local.world.context);
            // Softly corrected identities keep their own history.
            let kept = if tick < to {
                &context.not_replayed[..]
            } else {
                &[]
            };
            if let Some(snapshot) = self.history.get_mut(tick) {
                copy_except(snapshot, tables, kept, context);
            }
            if tick == from || frame.is_some() {
                local.world.mark_engines_stale();
                local.world.record_poses(tick);
            }
        }
        true
    }

    fn collect_events(&self, local: &mut LocalPeer, events: &mut EventMatcher) {
        let World {
            context,
            tables,
            output,
            ..
        } = &mut local.world;
        for event in output.events.drain(..) {
            // Only deterministic mode runs the hooks of a relayed identity. One that is gone was
            // still there a tick ago.
            let relayed = |id| {
                let row = RowRef::find(tables, id);
                let row = row.or_else(|| RowRef::find(self.history.get(event.tick - 1)?, id));
                row.is_some_and(|it| context.shows_relayed(id, it.meta()))
            };
            let is_ours = context
                .client
                .is_some_and(|player| event.audience.includes(player, &context.groups));
            if is_ours && !event.emitter.is_some_and(relayed) {
                events.predicted(event, local.presenter.streams());
            }
        }
    }
}

fn snapshot(history: &History, tick: Tick) -> &[Table] {
    history.get(tick).expect("replays stay within the history")
}

fn has_soft_rows(world: &World, kind: Kind) -> bool {
    let roster = &world.tables[kind.index()].roster;
    let mut rows = roster.ids().iter().zip(roster.metas());
    !roster.all_predicted() && rows.any(|(id, meta)| world.context.mode(*id, meta) == Mode::Soft)
}
