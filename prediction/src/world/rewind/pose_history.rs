//! The past as an engine queries it.

// Reached only through the hidden module.
#![allow(missing_docs)]

use std::any::TypeId;

use super::interval::PoseInterval;
use super::platforms::SeenPlatforms;
use super::record::is_hittable;
use super::seen_targets::SeenTargets;
use super::tracks::{ColliderRollback, Target, TickPoses};
use super::view_tick::ViewTick;
use crate::ids::IdentityId;
use crate::settings::SendSchedule;
use crate::world::{Causes, Context, SimWorld};

/// A peer's history of targets. It leaves the world free to be changed.
#[derive(Clone, Copy)]
pub struct PoseHistory<'w>(&'w Context);

impl<'w> PoseHistory<'w> {
    pub fn of(world: &SimWorld<'w>) -> Self {
        // A client's past is not quite the server's.
        world.trace(Causes::touch);
        Self(world.players_table().0)
    }

    /// A replay must not see the ticks that it has yet to redo.
    fn newest(self) -> f64 {
        self.0.tick.as_f64() - 1.0
    }

    /// What a player sees at the start and the end of the coming tick, once it is drawn. Nothing if
    /// they see everything on the predicted timeline.
    pub fn seen_during_tick(self, view: ViewTick) -> Option<[SeenTargets<'w>; 2]> {
        let (predicted, further) = (self.newest(), view.predicted - view.relayed);
        let at = |time: f64| {
            let relayed = time - Some(further).filter(|it| *it > 0.0)?;
            self.seen(ViewTick {
                predicted,
                relayed,
                ..view
            })
        };
        Some([at(predicted)?, at(predicted + 1.0)?])
    }

    /// The targets that were in view, unless that is older than the history.
    pub fn seen(self, view: ViewTick) -> Option<SeenTargets<'w>> {
        let (context, newest) = (self.0, self.newest());
        let (past, rules) = (&context.pose_tracks, &context.rules);
        if !rules.rewinds {
            return Some(SeenTargets([None; 4]));
        }
        // A client keeps more for its replays, but must answer as the server will.
        if view.relayed < newest - rules.settings.rewind_ticks() as f64 {
            return None;
        }
        let of = |track, time: f64, relayed| {
            PoseInterval::of(track, time.min(newest), relayed, view.viewer)
        };
        // For its own player, a client's two tracks are the two timelines.
        let foreign = context.predicting_player().is_none() || context.client != view.viewer;
        if foreign && context.client.is_some() {
            // Only the own view is sure to be behind the newest server frame.
            let kinds = rules.kinds().filter(|kind| is_hittable(rules, *kind));
            kinds.for_each(|kind| context.note_read_of_all(kind));
        }
        let mixed = |interval: &PoseInterval<'_>| foreign && interval.listed.has_policies;
        // A host's player has one timeline, and a client's relayed track is blended already.
        let sends = match view.relayed < view.predicted {
            true => rules.settings.verified_ticks(),
            false => SendSchedule::EVERY_TICK,
        };
        let earlier = [
            PoseInterval::between_sends(
                &past.simulated,
                view.relayed.min(newest),
                sends,
                view.viewer,
            ),
            of(&past.relayed, view.relayed, true),
        ];
        let later = |track| {
            let interval = of(track, view.predicted, false)?;
            let matters = |it: &&TickPoses| it.has_policies || interval.listed.has_policies;
            let deciding = earlier.map(|it| Some(it?.listed).filter(matters));
            Some(PoseInterval {
                deciding,
                guesses: !foreign,
                ..interval
            })
        };
        let predicted = later(&past.simulated)?;
        let platforms = SeenPlatforms {
            from: &predicted.other.platforms,
            to: &predicted.listed.platforms,
            t: predicted.t,
            viewer: view.viewer,
        };
        let on_platforms = |interval: PoseInterval<'w>| PoseInterval {
            platforms: interval.listed.has_riders.then_some(platforms),
            ..interval
        };
        let intervals = [
            Some(predicted),
            earlier[0].filter(mixed).map(on_platforms),
            later(&past.relayed).filter(mixed),
            earlier[1].map(on_platforms),
        ];
        Some(SeenTargets(
            intervals.map(|interval| interval.filter(|it| it.count() > 0)),
        ))
    }

    /// Whether a live identity is a target. A dynamic `ColliderRollback` counts once its tick is over.
    pub fn is_target(self, id: IdentityId) -> bool {
        let (past, rules) = (&self.0.pose_tracks, &self.0.rules);
        let (identity, marker) = (rules.identity(id.kind()), TypeId::of::<ColliderRollback>());
        let lists = |track| {
            PoseInterval::of(track, self.newest(), false, None)
                .is_some_and(|it| it.listed.find(id).is_some_and(Target::is_hittable))
        };
        is_hittable(rules, id.kind())
            && (identity.static_module(marker).is_some()
                || lists(&past.simulated)
                || lists(&past.relayed))
    }
}
