//! Measures a jump: how two scenes draw one identity differently at the same moment.

use super::anchor::Anchor;
use super::offsets::{Jump, JumpKind};
use super::scene::Scene;
use super::timelines::Sample;
use crate::ids::IdentityId;
use crate::world::builtin::Pose;
use crate::world::{MAX_POSE_DEPTH, Mode};

/// An identity's own jump from the old scene to the new. That of its anchor is left out, since it
/// is drawn on the anchor, smoothed or not.
pub(super) fn jump_between(scenes: [Scene<'_>; 2], samples: [Sample<'_>; 2]) -> Option<Jump> {
    let ([old, new], id) = (scenes, samples[1].to.id());
    let resets = samples[1].to.meta().resets;
    if samples[0].to.meta().resets != resets {
        return None;
    }
    let (before, mut after) = (old.anchor(samples[0]), new.anchor(samples[1]));
    let mut changes_timeline = samples[0].relayed != samples[1].relayed;
    let same_anchor =
        before.map(|it| (it.id, it.is_carrier())) == after.map(|it| (it.id, it.is_carrier()));
    if !same_anchor {
        let paces = [pace(old, samples[0]), pace(new, samples[1])];
        changes_timeline |= paces[0] != paces[1] || paces[0] == Pace::InGap;
    }
    let same_carrier = same_anchor && after.is_some_and(|it| it.is_carrier());
    let mut anchors = [before, after].into_iter().flatten();
    let teleported = !same_carrier && anchors.any(|it| is_reset_between(scenes, it.id));
    if let Some(after) = after.as_mut().filter(|_| !teleported) {
        let drawn = before.filter(|_| same_anchor).map(|it| it.drawn);
        after.drawn = drawn
            .or_else(|| old.pose_of(after.id))
            .unwrap_or(after.drawn);
    }
    let place = |anchor: Option<Anchor>, pose| anchor.map_or(pose, |it| it.place(pose));
    let mut jump = Jump {
        id,
        from: place(before, samples[0].pose()),
        to: place(after, samples[1].pose()),
        resets,
        kind: JumpKind::Error,
    };
    let is_soft = |it: &Sample<'_>| new.context.mode(id, it.listed.meta()) == Mode::Soft;
    if changes_timeline && !teleported {
        jump.kind = JumpKind::Gap(seconds_apart(new));
    } else if samples.iter().all(is_soft) && samples[0].to.carrier() == samples[1].to.carrier() {
        let (soft, [metres, degrees]) = (new.context.rules.identity(id.kind()).soft, jump.size());
        let far = metres > soft.snap_distance || degrees.to_radians() > soft.snap_radians;
        jump.kind = if far {
            JumpKind::Snap
        } else {
            JumpKind::SoftStep
        };
    }
    Some(jump)
}

/// The time by which an identity moves: that of its last anchor, or else its own.
#[derive(PartialEq)]
enum Pace {
    Predicted,
    Relayed,
    /// One of its anchors is on the way from one timeline to the other.
    InGap,
}

fn pace<'a>(scene: Scene<'a>, mut sample: Sample<'a>) -> Pace {
    for _ in 0..MAX_POSE_DEPTH {
        let anchor = scene.anchor(sample).filter(Anchor::has_effect);
        match anchor.and_then(|it| scene.sample_of(it.id)) {
            Some(next) if scene.offsets.has_gap(next.to.id()) => return Pace::InGap,
            Some(next) => sample = next,
            None => break,
        }
    }
    if sample.relayed {
        Pace::Relayed
    } else {
        Pace::Predicted
    }
}

/// Whether a reset of an identity lies between the two scenes, or between the timelines of either.
fn is_reset_between(scenes: [Scene<'_>; 2], id: IdentityId) -> bool {
    let poses = scenes.map(|it| [false, true].map(|relayed| it.timelines.simulated(id, relayed)));
    let mut counts = poses.as_flattened().iter().flatten().map(|it| it.resets);
    let first = counts.next();
    counts.any(|it| Some(it) != first)
}

fn seconds_apart(scene: Scene<'_>) -> f32 {
    let [predicted, relayed] = scene.timelines.times();
    (predicted - relayed).max(1.0) as f32 * scene.context.delta
}

/// For an identity that has just appeared, the jump from where it asks to be drawn first.
pub(super) fn spawn_jump(scene: Scene<'_>, id: IdentityId) -> Option<Jump> {
    let sample = scene.sample_of(id)?;
    let source = sample.listed.meta().drawn_from?;
    let age = id.age(scene.timelines.head);
    if age > scene.context.rules.settings.max_prediction_ticks() {
        return None;
    }
    let (to, drawn) = (scene.pose_of(id)?, scene.pose_of(source)?);
    let from = match spawned_relative_to(scene, id, source, age) {
        Some(relative) => drawn * relative,
        None => Pose::new(drawn.position, to.rotation),
    };
    // Only a relayed spawn can start ahead of its path, and be pulled backward.
    let seconds = if sample.relayed {
        seconds_apart(scene)
    } else {
        0.0
    };
    Some(Jump {
        id,
        from,
        to,
        resets: sample.to.meta().resets,
        kind: JumpKind::Gap(seconds),
    })
}

/// Its pose in the space of `source` at the end of its first tick, if this peer has that tick.
fn spawned_relative_to(
    scene: Scene<'_>,
    id: IdentityId,
    source: IdentityId,
    age: u64,
) -> Option<Pose> {
    let tick = scene.timelines.head - age;
    let mut then = scene.timelines.with_relayed_time(tick.as_f64());
    (then.head, then.fraction) = (tick, 1.0);
    let frame = then.relayed.and_then(|(verified, _)| verified.at(tick));
    let verified = frame.is_some_and(|it| it.entry(id).is_some());
    let [source, own] = [source, id].map(|id| then.simulated(id, verified));
    Some(source?.pose.inverse() * own?.pose)
}
