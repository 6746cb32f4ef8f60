//! Where the grounds of targets were. A relayed rider is drawn on a predicted platform, and so must
//! be hit there.

use prediction_derive::Predicted;

use crate::codec::{Data, Options};
use crate::ids::{IdentityId, PlayerId};
use crate::world::builtin::Pose;
use crate::world::{Ground, Meta, Mode, RowRef, Rules, Table};

/// A target's ground, as it was in the target's tick.
#[derive(Predicted, Clone, Copy)]
pub(super) struct Footing {
    ground: Ground,
    pose: Pose,
    resets: u8,
}

impl Footing {
    /// That of the last of the target's carriers.
    pub fn of(rules: &Rules, tables: &[Table], root: RowRef<'_>) -> Option<Self> {
        let ground = root.ground(rules)?;
        let row_ref = RowRef::find(tables, ground.id)?;
        Some(Self {
            ground,
            pose: row_ref.world_pose(tables),
            resets: row_ref.resets(tables),
        })
    }

    /// `t` of the way to the next, unless that is on other ground.
    pub fn toward(mut self, next: Option<Self>, t: f32) -> Option<Self> {
        if t > 0.0 {
            let next = next.filter(|it| (it.ground, it.resets) == (self.ground, self.resets))?;
            self.pose = self.pose.blend(&next.pose, t, &Options::NONE);
        }
        Some(self)
    }
}

#[derive(Predicted, Clone, Copy)]
pub(super) struct Platform {
    pub id: IdentityId,
    /// That of the last of its carriers.
    meta: Meta,
    pose: Pose,
    resets: u8,
    /// For how many ticks no target has been on it.
    idle_ticks: u32,
}

/// Rewrites a tick's platforms, in order of id: the grounds of `roots`, and those of the tick before
/// on which a relayed view may still show a target.
pub(super) fn record_platforms<'a>(
    platforms: &mut Vec<Platform>,
    previous: &[Platform],
    (rules, tables): (&Rules, &'a [Table]),
    roots: impl Iterator<Item = RowRef<'a>>,
) {
    platforms.clear();
    if rules.identities.iter().all(|it| it.ground.is_none()) {
        return;
    }
    let used = roots.filter_map(|it| Some((it.ground(rules)?.id, 0)));
    let recent = previous
        .iter()
        .map(|it| (it.id, it.idle_ticks.saturating_add(1)));
    let reach = rules.settings.rewind_ticks();
    for (id, idle_ticks) in used.chain(recent.filter(|it| u64::from(it.1) <= reach)) {
        if let Err(index) = platforms.binary_search_by_key(&id, |it| it.id)
            && let Some(row_ref) = RowRef::find(tables, id)
        {
            let platform = Platform {
                id,
                meta: *row_ref.carriers(tables).last().unwrap_or(row_ref).meta(),
                pose: row_ref.world_pose(tables),
                resets: row_ref.resets(tables),
                idle_ticks,
            };
            platforms.insert(index, platform);
        }
    }
}

/// The platforms at a viewer's predicted time, `t` of the way from one tick to the next.
#[derive(Clone, Copy)]
pub(super) struct SeenPlatforms<'a> {
    pub from: &'a [Platform],
    pub to: &'a [Platform],
    pub t: f32,
    pub viewer: Option<PlayerId>,
}

impl SeenPlatforms<'_> {
    /// Where the viewer saw a relayed rider, if that was on a platform that they predict.
    pub fn carry(&self, rider: Pose, footing: Footing) -> Option<Pose> {
        let find = |all: &[Platform]| {
            let index = all.binary_search_by_key(&footing.ground.id, |it| it.id);
            Some(all[index.ok()?]).filter(|it| it.resets == footing.resets)
        };
        let to = find(self.to).filter(|it| it.meta.mode(self.viewer, true) != Mode::Relayed)?;
        let from = find(self.from).unwrap_or(to);
        let seen = from.pose.blend(&to.pose, self.t, &Options::NONE);
        Some(footing.ground.carry(rider, [footing.pose, seen]))
    }
}
