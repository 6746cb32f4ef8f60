//! Draws bodies that a joint ties as close together as they are simulated.
//!
//! Each is blended and smoothed by itself, which would pull a chain apart for a moment.

use glam::Vec3;

use super::scene::Scene;
use super::timelines::Sample;
use crate::world::builtin::Pose;
use crate::world::{MAX_POSE_DEPTH, ModulesRef, Tie};

impl Scene<'_> {
    /// How far to move an identity from a pose, so that it meets what it is tied to. Nothing for a
    /// loop of ties, which has no first link.
    pub(super) fn shift_to_ties(self, sample: Sample<'_>, drawn: Pose) -> Option<Vec3> {
        let loose = Scene {
            follows_ties: false,
            ..self
        };
        let (mut link, mut shift) = ((sample, drawn), None);
        for _ in 0..MAX_POSE_DEPTH {
            let Some((tie, other)) = loose.tied_to(link.0) else {
                return shift;
            };
            let next = (other, loose.pose_within(other, MAX_POSE_DEPTH)?);
            let gap = |[own, other]: [Pose; 2]| {
                let place = |pose: Pose, anchor| pose.position + pose.rotation * anchor;
                place(other, tie.other_anchor) - place(own, tie.anchor)
            };
            let simulated = [loose.end_pose(link.0)?, loose.end_pose(other)?];
            *shift.get_or_insert_default() += gap([link.1, next.1]) - gap(simulated);
            link = next;
        }
        None
    }
}

impl<'a> Scene<'a> {
    /// Bodies on two timelines are drawn apart, where shots find them.
    fn tied_to(self, sample: Sample<'_>) -> Option<(Tie, Sample<'a>)> {
        let row = Some(sample.to.row()).filter(|it| !it.is_relative())?;
        let tie = self
            .context
            .rules
            .ties
            .iter()
            .find_map(|it| it.1(ModulesRef(row)))?;
        let other = self.sample_of(tie.other)?;
        let has_place = other.to.row().transform().is_some();
        (has_place && other.relayed == sample.relayed).then_some((tie, other))
    }

    /// Where the newer of its two states has it in the world.
    fn end_pose(self, sample: Sample<'_>) -> Option<Pose> {
        match sample.to.carrier() {
            Some(_) => {
                let chain =
                    std::iter::successors(Some(sample), |it| self.sample_of(it.to.carrier()?));
                let poses = chain
                    .take(MAX_POSE_DEPTH)
                    .map_while(|it| Some(it.ends()?[1]));
                poses.reduce(|carried, carrier| carrier * carried)
            }
            None => Some(sample.ends()?[1]),
        }
    }
}
