//! Picks the identities whose drawn poses may have jumped, so that no other is measured.

use std::collections::BTreeSet;

use super::jumps::jump_between;
use super::offsets::Jump;
use super::scene::Scene;
use super::timelines::{Sample, Timelines};
use crate::ids::{IdentityId, Kind};
use crate::world::{Context, RowRef, Rules, Table, VerifiedTick};

/// A moment, in ticks, in which nothing moves far enough to see.
const INSTANT: f64 = 1e-5;
/// Poses are carried on beyond their ticks for no longer than this. After a longer skip in time, a
/// jump can't be told from motion.
const MAX_SKIP_SECONDS: f64 = 0.25;

#[derive(Default)]
pub(super) struct JumpFinder {
    suspects: Vec<IdentityId>,
    /// Relayed, but still drawn from the prediction, since no server frame has had them yet.
    unverified: BTreeSet<IdentityId>,
    /// The relayed time up to which changes of anchor have been found.
    followed: f64,
    pub found: Vec<Jump>,
}

fn kinds_with_transforms(rules: &Rules) -> impl Iterator<Item = Kind> {
    let kinds = rules.kinds();
    kinds.filter(move |kind| rules.identity(*kind).has_transform)
}

fn max_skip_ticks(context: &Context) -> f64 {
    MAX_SKIP_SECONDS / f64::from(context.delta)
}

/// Whether two states of an identity differ in their carrier or their ground.
fn changes_anchor(rules: &Rules, from: RowRef<'_>, to: RowRef<'_>) -> bool {
    let anchors = |it: RowRef<'_>| (it.carrier(), it.ground(rules).map(|it| it.id));
    anchors(from) != anchors(to)
}

fn may_have_anchors(rules: &Rules, kind: Kind, tables: &[&Table]) -> bool {
    rules.identity(kind).ground.is_some() || tables.iter().any(|it| it.roster.has_children())
}

impl JumpFinder {
    /// Whether a server frame can make a jump though it corrects nothing.
    pub fn awaits_frames(&self) -> bool {
        !self.unverified.is_empty()
    }

    /// Keeps the relayed time of a moment within this update from lying before the last one.
    pub fn not_yet_shown<'a>(&self, timelines: Timelines<'a>) -> Timelines<'a> {
        timelines.with_relayed_time(timelines.times()[1].max(self.followed))
    }

    /// `new` is the start of the head's tick, and `old` the end of the one before.
    pub fn after_tick(&mut self, new: Scene<'_>, old: Timelines<'_>) {
        let (context, rules) = (new.context, &*new.context.rules);
        let tables = |kind| [0, 1, 2].map(|age| new.timelines.table(age, kind));
        for kind in kinds_with_transforms(rules) {
            let [Some(head), Some(previous), older] = tables(kind) else {
                continue;
            };
            let older = older.unwrap_or(previous);
            let mixed = !(head.roster.all_predicted() && previous.roster.all_predicted());
            let may_switch = context.client.is_some() && mixed && !head.shares_roster(previous);
            if !may_switch && !may_have_anchors(rules, kind, &[head, previous, older]) {
                continue;
            }
            let relayed = |it: RowRef<'_>| context.shows_relayed(it.id(), it.meta());
            // A ground that is despawned, reset or given another timeline changes its roster.
            let on_changed_ground = |it: RowRef<'_>| {
                let ground = it.ground(rules).filter(|_| context.client.is_some());
                let tables = ground.map(|it| tables(it.id.kind()));
                matches!(tables, Some([Some(now), Some(before), _]) if !now.shares_roster(before))
            };
            self.suspect(head, previous, |from, to| {
                changes_anchor(rules, from, to)
                    || relayed(from) != relayed(to)
                    || on_changed_ground(from)
            });
            // What lost its carrier was drawn on it for one more tick.
            if older.roster.has_children() {
                self.suspect(previous, older, |from, to| from.carrier() != to.carrier());
            }
        }
        self.measure(new, old);
    }

    /// Adds the rows of `table` that may differ in `old`, and that `differs` picks.
    fn suspect<'a>(
        &mut self,
        table: &'a Table,
        old: &'a Table,
        differs: impl Fn(RowRef<'a>, RowRef<'a>) -> bool,
    ) {
        table.each_changed(old, |index| {
            let row = RowRef { table, index };
            if row.counterpart(old).is_some_and(|old| differs(old, row)) {
                self.suspects.push(row.id());
            }
        });
    }

    /// `old` shows the same moment as `new`, from before a replay or soft correction.
    pub fn after_correction(&mut self, new: Scene<'_>, old: Timelines<'_>) {
        let (context, rules) = (new.context, &*new.context.rules);
        if old.fraction > max_skip_ticks(context) + 1.0 {
            return self.unverified.clear();
        }
        for kind in kinds_with_transforms(rules) {
            let tables = [old, new.timelines].map(|it| [0, 1].map(|age| it.table(age, kind)));
            let [[Some(old_head), old_previous], [Some(head), previous]] = tables else {
                continue;
            };
            if rules.identity(kind).ground.is_some() {
                // Its ground may have been corrected, though it was not.
                self.suspects.extend(head.roster.ids());
                continue;
            }
            let differs = |before, after| {
                let before = old.since(old_previous, before);
                is_drawn_differently(context, before, new.timelines.since(previous, after))
            };
            self.suspect(head, old_head, differs);
            // What has the same head may have come there by another way.
            let previous = previous.unwrap_or(head);
            previous.each_changed(old_previous.unwrap_or(old_head), |index| {
                let table = previous;
                let after = RowRef { table, index }.counterpart(head);
                let after = after.filter(|it| head.is_unchanged_in(old_head, it.index));
                let rows = after.and_then(|it| Some((it.counterpart(old_head)?, it)));
                let changed = rows.filter(|(before, after)| differs(*before, *after));
                self.suspects.extend(changed.map(|it| it.1.id()));
            });
        }
        self.suspects.extend(&self.unverified);
        self.measure(new, old);
    }

    /// Finds the changes of anchor that the relayed view passes on its way to this scene.
    pub fn follow_relayed(&mut self, scene: Scene<'_>) {
        let Some((verified, now)) = scene.timelines.relayed else {
            return;
        };
        let start = self.followed.max(now - max_skip_ticks(scene.context));
        self.followed = self.followed.max(now);
        let (mut frames, mut later) = (verified.newest_first().peekable(), None);
        while let Some(frame) = frames.next_if(|it| it.tick.as_f64() >= start) {
            let time = frame.tick.as_f64();
            let at = scene.timelines.shifted(time - now).with_relayed_time(time);
            // The view can rest on a frame's tick, so reaching it and leaving it are two steps.
            if start < time && time <= now {
                let moments = [at.with_relayed_time(time - INSTANT), at];
                self.pass(scene, moments, frame, frames.peek().copied());
            }
            if time < now {
                let moments = [at, at.with_relayed_time(time + INSTANT)];
                self.pass(scene, moments, frame, later);
            }
            later = Some(frame);
        }
    }

    /// Measures the relayed identities whose anchors may differ between two adjacent server frames.
    fn pass<'a>(
        &mut self,
        scene: Scene<'a>,
        [old, new]: [Timelines<'a>; 2],
        frame: &VerifiedTick,
        adjacent: Option<&VerifiedTick>,
    ) {
        let rules = &*scene.context.rules;
        let Some(adjacent) = adjacent else {
            return;
        };
        for kind in kinds_with_transforms(rules) {
            let [table, other] = [frame, adjacent].map(|it| &it.tables[kind.index()]);
            let head = new.table(0, kind).unwrap_or(table);
            let tables = [table, other, head];
            let predicted = tables.iter().all(|it| it.roster.all_predicted());
            if predicted || !may_have_anchors(rules, kind, &tables) {
                continue;
            }
            for row in (0..table.roster.len()).map(|index| RowRef { table, index }) {
                let beside = row.counterpart(other);
                let changes = match beside.filter(|_| adjacent.covered.contains(row.id())) {
                    Some(beside) => changes_anchor(rules, row, beside),
                    // Its next state is in a frame further off.
                    None => {
                        let mut states = [Some(row), row.counterpart(head)].into_iter().flatten();
                        rules.identity(kind).ground.is_some()
                            || states.any(|it| it.meta().parent.is_some())
                    }
                };
                let is_relayed = || scene.sample_of(row.id()).is_some_and(|it| it.relayed);
                if changes && frame.covered.contains(row.id()) && is_relayed() {
                    self.suspects.push(row.id());
                }
            }
        }
        let timelines = new;
        self.measure(Scene { timelines, ..scene }, old);
    }

    fn measure<'a>(&mut self, new: Scene<'a>, timelines: Timelines<'a>) {
        let old = Scene { timelines, ..new };
        self.suspects.sort_unstable();
        self.suspects.dedup();
        for id in self.suspects.drain(..) {
            let (mut before, after) = (old.sample_of(id), new.sample_of(id));
            if self.unverified.remove(&id) {
                before = old.timelines.predicted(id);
            }
            let Some((before, after)) = before.zip(after) else {
                continue;
            };
            if !after.relayed && new.context.shows_relayed(id, after.listed.meta()) {
                self.unverified.insert(id);
            }
            self.found.extend(jump_between([old, new], [before, after]));
        }
    }
}

/// For an identity that rides on nothing, given its predicted samples.
fn is_drawn_differently(context: &Context, old: Sample<'_>, new: Sample<'_>) -> bool {
    let relayed = [old, new].map(|it| context.shows_relayed(it.listed.id(), it.listed.meta()));
    match relayed {
        [false, false] => old.ends() != new.ends() || old.to.carrier() != new.to.carrier(),
        [old, new] => old != new,
    }
}
