//! When two shapes that move and turn through a step first touch.

use super::super::super::dim::rapier::parry::bounding_volume::BoundingVolume;
use super::super::super::dim::rapier::parry::query::sweep_toi::{
    Sweep, SweepToiOutput, SweepToiStatus, ToiProxy, sweep_time_of_impact,
};
use super::super::super::dim::rapier::prelude::{Aabb, IntegrationParameters, Shape};
use super::super::super::dim::{Face, Isometry, Vector};
use super::super::super::shape::parts::{each_part, farthest_point, has_parts, side_normals};

/// A shape that starts in contact is stopped only when a ball at its middle hits. That has this
/// fraction of its thickness.
const CORE_FRACTION: f32 = 0.25;

/// A move through one step.
#[derive(Clone, Copy)]
pub(crate) struct StepPath {
    pub start: Isometry,
    pub end: Isometry,
    /// The point that goes in a straight line, in the mover's own space.
    pub pivot: Vector,
}

impl StepPath {
    pub fn still(pose: Isometry) -> Self {
        Self {
            start: pose,
            end: pose,
            pivot: Vector::ZERO,
        }
    }

    /// The path of something that is fixed to the mover.
    pub fn carrying(&self, offset: &Isometry) -> Self {
        Self {
            start: self.start * *offset,
            end: self.end * *offset,
            pivot: offset.inverse_transform_point(self.pivot),
        }
    }

    pub fn travel(&self) -> Vector {
        self.end * self.pivot - self.start * self.pivot
    }

    pub fn pose_at(&self, fraction: f32) -> Isometry {
        self.sweep().transform_at(fraction)
    }

    fn sweep(&self) -> Sweep {
        Sweep::from_poses(&self.start, &self.end, self.pivot)
    }
}

#[derive(Clone, Copy)]
pub(crate) struct MovingShape<'a> {
    pub shape: &'a dyn Shape,
    pub path: StepPath,
}

impl MovingShape<'_> {
    pub fn bounds(&self) -> Aabb {
        self.bounds_at([self.path.start, self.path.end])
    }

    fn bounds_at(&self, poses: [Isometry; 2]) -> Aabb {
        let [start, end] = poses.map(|it| self.shape.compute_aabb(&it));
        start.merged(&end)
    }

    /// Its first and last pose in the other's space.
    pub fn poses_within(&self, other: &MovingShape<'_>) -> [Isometry; 2] {
        let (own, other) = (&self.path, &other.path);
        [other.start.inv_mul(&own.start), other.end.inv_mul(&own.end)]
    }

    /// Visits the pairs of convex parts that may meet.
    fn each_pair(
        &self,
        target: &MovingShape<'_>,
        mut visit: impl FnMut(&MovingShape<'_>, &MovingShape<'_>),
    ) {
        let poses = self.poses_within(target);
        let mut visit_part = |shape: &dyn Shape| {
            let own = MovingShape {
                shape,
                path: self.path,
            };
            each_part(target.shape, &own.bounds_at(poses), |shape| {
                visit(
                    &own,
                    &MovingShape {
                        shape,
                        path: target.path,
                    },
                );
            });
        };
        if !has_parts(self.shape) {
            return visit_part(self.shape);
        }
        let mut near = Aabb::new_invalid();
        each_part(target.shape, &self.bounds_at(poses), |part| {
            poses
                .iter()
                .for_each(|it| near.merge(&part.compute_aabb(&it.inverse())));
        });
        each_part(self.shape, &near, visit_part);
    }

    /// The fraction of the step at which it must stop for a solid, if that is below `limit`.
    pub fn impact(
        &self,
        target: &MovingShape<'_>,
        limit: f32,
        parameters: &IntegrationParameters,
    ) -> Option<f32> {
        let is_one_sided = target.shape.as_heightfield().is_some();
        let mut first = limit;
        self.each_pair(target, |own, part| {
            if !(is_one_sided && own.starts_under(part)) {
                first = own.part_impact(part, first, parameters).unwrap_or(first);
            }
        });
        (first < limit).then_some(first)
    }

    /// Whether the two touch at any time in the step.
    pub fn touches(&self, target: &MovingShape<'_>, parameters: &IntegrationParameters) -> bool {
        let (slop, mut found) = (parameters.allowed_linear_error(), false);
        self.each_pair(target, |own, part| {
            let search = |whole| own.search(&whole, part, 1.0, slop);
            found = found || ToiProxy::from_shape(own.shape).and_then(search).is_some();
        });
        found
    }

    fn part_impact(
        &self,
        target: &MovingShape<'_>,
        limit: f32,
        parameters: &IntegrationParameters,
    ) -> Option<f32> {
        let is_face = target.shape.as_shape::<Face>().is_some();
        // A face has just two sides, so this test is quicker than the search.
        if is_face && self.skims(target, parameters) {
            return None;
        }
        let slop = parameters.allowed_linear_error();
        let whole = ToiProxy::from_shape(self.shape)?;
        let mut fraction = self.search(&whole, target, limit, slop)?.fraction;
        if fraction == 0.0 {
            let middle = whole.points().iter().sum::<Vector>() / whole.points().len() as f32;
            let core = ToiProxy::point(middle, CORE_FRACTION * self.shape.ccd_thickness());
            fraction = self.search(&core, target, limit, slop)?.fraction;
        }
        let hits = 0.0 < fraction && fraction < limit;
        (hits && (is_face || !self.skims(target, parameters))).then_some(fraction)
    }

    fn search(
        &self,
        own: &ToiProxy<'_>,
        target: &MovingShape<'_>,
        limit: f32,
        slop: f32,
    ) -> Option<SweepToiOutput> {
        let (proxy, sweep) = (ToiProxy::from_shape(target.shape)?, target.path.sweep());
        let found = sweep_time_of_impact(&proxy, &sweep, own, &self.path.sweep(), limit, slop);
        (found.status != SweepToiStatus::Separated).then_some(found)
    }

    /// Whether it stays on the outside of one of the target's sides, or slides along one. Otherwise
    /// each seam of the ground would hold a fast body up.
    fn skims(&self, target: &MovingShape<'_>, parameters: &IntegrationParameters) -> bool {
        let (slop, near) = (
            parameters.allowed_linear_error(),
            parameters.prediction_distance(),
        );
        let depth = (CORE_FRACTION * self.shape.ccd_thickness()).clamp(slop, near);
        let poses = self.poses_within(target);
        // Blocks that lie side by side have upright faces, whose top edges are in the ground.
        let axes = Vector::AXES.into_iter().flat_map(|it| [it, -it]);
        let axes = axes.filter(|_| target.shape.as_shape::<Face>().is_some());
        side_normals(target.shape).chain(axes).any(|normal| {
            let side = farthest_point(target.shape, normal);
            let [start, end] = poses.map(|pose| {
                let lowest = pose * farthest_point(self.shape, pose.rotation.inverse() * -normal);
                (lowest - side).dot(normal)
            });
            let floor = if start <= near {
                start.min(0.0) - slop
            } else {
                0.0
            };
            start >= -depth && end >= floor
        })
    }

    /// A height field lets through what comes from below.
    fn starts_under(&self, target: &MovingShape<'_>) -> bool {
        let [start, _] = self.poses_within(target);
        let middle = self.shape.compute_aabb(&start).center();
        let up = side_normals(target.shape).find(|it| it.y > 0.0);
        up.is_some_and(|up| (middle - farthest_point(target.shape, up)).dot(up) < 0.0)
    }
}
