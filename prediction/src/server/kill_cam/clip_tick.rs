//! One tick of a kill-cam: each identity at the time of its viewer's timeline for it.

use std::collections::BTreeSet;

use super::past::Past;
use crate::codec::{Data, Options};
use crate::ids::{IdentityId, Kind, PlayerId, Tick};
use crate::recording::{Departure, FrameWriter, RecordedIdentity, RecordedMatch, TickSource};
use crate::server::client_view::ClientView;
use crate::world::builtin::Pose;
use crate::world::{AnyRow, Audience, Context, Event, History, Mode, RowRef};

pub(super) struct Onlookers {
    pub receiver: PlayerId,
    pub viewer: PlayerId,
    pub revealed: BTreeSet<IdentityId>,
}

pub(super) struct ClipTick<'a> {
    pub context: &'a Context,
    pub past: &'a Past,
    pub history: &'a History,
    pub onlookers: &'a Onlookers,
    pub earliest: Tick,
    pub tick: Tick,
    /// Of the predicted timeline and of the relayed one.
    pub times: [f64; 2],
    pub times_before: Option<[f64; 2]>,
}

/// A time on one timeline.
#[derive(Clone, Copy)]
struct Moment {
    /// The tick that says what exists, and the other one that it lies between.
    listed: Tick,
    other: Tick,
    /// How far it is from the earlier of them to the later.
    t: f32,
}

impl<'a> ClipTick<'a> {
    /// The predicted one and the relayed one, as lag compensation takes them.
    fn moments(&self, [predicted, relayed]: [f64; 2]) -> [Moment; 2] {
        let listed = Tick(predicted.ceil() as u64);
        let ahead = Moment {
            listed,
            other: (listed - 1).max(self.earliest),
            t: (predicted + 1.0 - listed.as_f64()) as f32,
        };
        if relayed >= predicted {
            return [ahead; 2];
        }
        let (sends, whole) = (
            self.context.rules.settings.verified_ticks(),
            Tick(relayed as u64),
        );
        let listed = sends.at_or_before(whole).max(self.earliest);
        let other = sends.after(whole).min(self.tick);
        let t = ((relayed - listed.as_f64()) / other.since(listed).max(1) as f64) as f32;
        [ahead, Moment { listed, other, t }]
    }

    fn find(&self, id: IdentityId, tick: Tick) -> Option<RowRef<'a>> {
        RowRef::find(self.history.get(tick)?, id)
    }

    fn saw(&self, player: PlayerId, id: IdentityId, tick: Tick) -> bool {
        let sight = self.past.watcher(player, tick).zip(self.history.get(tick));
        sight.is_some_and(|(it, tables)| {
            ClientView::new(tables, &it.sighting.rows).includes(id) == Some(true)
        })
    }

    /// An identity at a tick, if the kill-cam may show it then.
    fn allowed(&self, id: IdentityId, tick: Tick) -> Option<RowRef<'a>> {
        let Onlookers {
            receiver,
            viewer,
            revealed,
        } = self.onlookers;
        let is_allowed = self.saw(*viewer, id, tick)
            && (revealed.contains(&id) || self.saw(*receiver, id, tick));
        self.find(id, tick).filter(|_| is_allowed)
    }

    /// 0 if the viewer predicts an identity, and 1 if it is relayed to them.
    fn timeline(&self, id: IdentityId, ticks: [Tick; 2]) -> usize {
        let row = ticks.into_iter().find_map(|it| self.find(id, it));
        let mode = |it: RowRef<'_>| {
            let has_transform = self.context.rules.identity(id.kind()).has_transform;
            it.meta().mode(Some(self.onlookers.viewer), has_transform)
        };
        usize::from(row.map(mode) == Some(Mode::Relayed))
    }

    /// The row that a moment lists, and the earlier and the later row to blend.
    fn rows(&self, id: IdentityId, moment: Moment) -> Option<[RowRef<'a>; 3]> {
        let listed = self.allowed(id, moment.listed)?;
        let blends = |it: &RowRef<'_>| {
            (it.meta().resets, it.carrier()) == (listed.meta().resets, listed.carrier())
        };
        let other = self
            .allowed(id, moment.other)
            .filter(blends)
            .unwrap_or(listed);
        Some(match moment.listed < moment.other {
            true => [listed, listed, other],
            false => [listed, other, listed],
        })
    }

    fn pose(&self, id: IdentityId, moment: Moment) -> Option<Pose> {
        self.rows(id, moment)?[0].row().transform()?;
        let at = |tick| Some(self.allowed(id, tick)?.world_pose(self.history.get(tick)?));
        let ticks = [
            moment.listed.min(moment.other),
            moment.listed.max(moment.other),
        ];
        let [from, to] = ticks.map(|it| at(it).or_else(|| at(moment.listed)));
        Some(from?.blend(&to?, moment.t, &Options::NONE))
    }

    /// Where a rider is drawn, if its ground is on the other timeline.
    fn carried(&self, rider: RowRef<'_>, timeline: usize, moments: [Moment; 2]) -> Option<Pose> {
        let ground = rider.ground(&self.context.rules)?;
        let other = Some(self.timeline(ground.id, moments.map(|it| it.listed)))
            .filter(|it| *it != timeline)?;
        let [under, drawn] = [timeline, other].map(|it| moments[it]);
        let resets = |it: Moment| self.find(ground.id, it.listed).map(|it| it.meta().resets);
        let poses = [self.pose(ground.id, under)?, self.pose(ground.id, drawn)?];
        (resets(under) == resets(drawn))
            .then_some(ground.carry(self.pose(rider.id(), under)?, poses))
    }

    fn write_identity(&self, id: IdentityId, moments: [Moment; 2], frame: &mut FrameWriter<'_>) {
        let timeline = self.timeline(id, moments.map(|it| it.listed));
        let Some([listed, from, to]) = self.rows(id, moments[timeline]) else {
            return;
        };
        let before = self
            .times_before
            .map(|it| self.moments(it)[timeline].listed);
        let is_spawned = before.is_some_and(|it| self.find(id, it).is_none());
        let identity = RecordedIdentity {
            meta: *listed.meta(),
            seen_by: None,
        };
        let (rules, pose) = (&self.context.rules, self.carried(listed, timeline, moments));
        let stamp = |it: RowRef<'_>| it.table.stamp(it.index);
        let is_still = pose.is_none() && stamp(from) == stamp(to);
        let mut write = |row: &dyn AnyRow| {
            let stamp = is_still.then(|| stamp(listed));
            if !(rules.has_private_fields && rules.is_private(listed)) {
                return frame.identity((id, is_spawned), &identity, (row, stamp));
            }
            let (
                mut redacted,
                Onlookers {
                    receiver, viewer, ..
                },
            ) = (row.boxed(), self.onlookers);
            let owns_both = [from, to]
                .iter()
                .all(|it| it.meta().owner == Some(*receiver));
            redacted.redact(receiver == viewer && owns_both);
            frame.identity((id, is_spawned), &identity, (redacted.as_ref(), None));
        };
        match is_still {
            true => write(listed.row()),
            false => {
                let modules = &mut listed.row().modules().iter();
                to.row()
                    .with_blend(from.row(), moments[timeline].t, pose, modules, &mut write);
            }
        }
    }

    /// Those of a tick that the kill-cam may have, and whose emitters are on one timeline.
    fn events(&self, tick: Tick, timeline: usize) -> impl Iterator<Item = &'a Event> {
        let Onlookers {
            receiver,
            viewer,
            revealed,
        } = self.onlookers;
        let got = move |player, index: usize| {
            (self.past.watcher(player, tick)).is_some_and(|it| it.sighting.events[index])
        };
        let all = self
            .past
            .at(tick)
            .into_iter()
            .flat_map(|it| it.events.iter().enumerate());
        let allowed = all.filter(move |(index, event)| {
            let is_revealed = event.emitter.is_some_and(|it| revealed.contains(&it))
                && matches!(event.audience, Audience::Everyone);
            got(*viewer, *index) && (got(*receiver, *index) || is_revealed)
        });
        // The viewer's own shots come as their targets are drawn, even from a relayed shooter.
        let is_foreign = move |id: &IdentityId| {
            self.find(*id, tick)
                .is_none_or(|it| it.meta().owner != Some(*viewer))
        };
        let own_timeline = move |it: &Event| {
            it.emitter
                .filter(is_foreign)
                .map_or(0, |id| self.timeline(id, [tick, tick - 1]))
        };
        allowed
            .map(|it| it.1)
            .filter(move |it| own_timeline(it) == timeline)
    }

    fn ids(&self, kind: Kind, moments: [Moment; 2]) -> Vec<IdentityId> {
        let tables = moments
            .into_iter()
            .filter_map(|it| self.history.get(it.listed));
        let mut ids: Vec<_> = tables
            .flat_map(|it| it[kind.index()].roster.ids())
            .copied()
            .collect();
        ids.sort();
        ids.dedup();
        ids
    }
}

impl TickSource for ClipTick<'_> {
    fn status(&self) -> RecordedMatch {
        let (level, assets) =
            (self.past.at(self.tick).map(|it| (*it.level).clone())).unwrap_or_default();
        RecordedMatch {
            level,
            assets,
            groups: Default::default(),
            ..RecordedMatch::of(self.context, self.tick, Some(self.onlookers.viewer))
        }
    }

    fn write(&self, frame: &mut FrameWriter<'_>) {
        let moments = self.moments(self.times);
        for id in self
            .context
            .rules
            .kinds()
            .flat_map(|it| self.ids(it, moments))
        {
            self.write_identity(id, moments, frame);
        }
        let Some(before) = self.times_before else {
            return;
        };
        let relayed =
            (before[1] as u64 + 1..=self.times[1] as u64).flat_map(|it| self.events(Tick(it), 1));
        (relayed.chain(self.events(self.tick, 0))).for_each(|it| frame.event(it, &None));
    }

    fn departure(&self, id: IdentityId) -> Departure<'_> {
        // Of one that had been hidden first, the receiver must not learn the end.
        let ticks = self.moments(self.times).map(|it| it.listed);
        let last_tick = (self.earliest.0..=ticks[0].0)
            .rev()
            .map(Tick)
            .find(|it| self.find(id, *it).is_some());
        match last_tick
            .filter(|it| *it < ticks[0])
            .and_then(|it| self.allowed(id, it))
        {
            Some(_) => Departure::Despawned(None),
            None => Departure::Hidden,
        }
    }
}
