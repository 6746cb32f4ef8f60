//! Drops the contacts that a body makes with the inner edges of the ground.
//!
//! rapier tests each face by itself, so a body that nears the next one meets its edge, and trips.
//! Such an edge is no higher than the face that the body is on, which keeps the body off it anyway.
//! That holds whatever the winding, and whether or not the faces share their vertices.

use smallvec::SmallVec;

use super::super::dim::rapier::parry::query::details::{
    NormalConstraints, contact_manifolds_heightfield_composite_shape,
};
use super::super::dim::rapier::parry::query::{
    ContactManifoldsWorkspace, DefaultQueryDispatcher, PersistentQueryDispatcher, Unsupported,
};
use super::super::dim::rapier::prelude::{
    ContactData, ContactManifold, ContactManifoldData, Shape,
};
use super::super::dim::{Isometry, Vector};
use super::super::shape::parts::{farthest_point, has_parts, side_normals, with_part};
use super::super::sweep::SweepDispatcher;

/// Surfaces that differ by no more than this are flush.
pub(super) const FLUSH_METRES: f32 = 1e-3;
/// A contact whose normal is within this angle of a side's, in radians, is with that side.
const MAX_TILT: f32 = 0.035;
/// A body with flat sides needs all the contacts that are within this angle of level.
const LEVEL_TILT: f32 = 0.005;
/// A ball needs just one, and would hop at any other.
const BALL_LEVEL_TILT: f32 = 1e-4;
/// The corners of a part that are within this angle of a contact's plane belong to that contact.
const FEATURE_TILT: f32 = 0.02;

/// A contact with one part of the ground, in the ground's space.
#[derive(Clone, Copy)]
pub(super) struct PartContact {
    /// Toward the body.
    pub normal: Vector,
    pub distance: f32,
}

impl PartContact {
    /// Nothing for a manifold without points.
    pub fn of(manifold: &ContactManifold, ground_is_first: bool) -> Option<Self> {
        let distance = manifold.points.iter().map(|it| it.dist).reduce(f32::min)?;
        let normal = match ground_is_first {
            true => manifold.local_n1,
            false => manifold.local_n2,
        };
        Some(Self { normal, distance })
    }
}

/// The plane of a flat side that a body is on.
#[derive(Clone, Copy)]
pub(super) struct SupportPlane {
    pub normal: Vector,
    pub offset: f32,
    /// How far the body's contact is from the normal, in radians.
    tilt: f32,
    distance: f32,
}

impl SupportPlane {
    /// Nothing for a contact with an edge, a corner or something round.
    pub fn of(part: &dyn Shape, contact: PartContact) -> Option<Self> {
        let sides = side_normals(part).map(|it| (it, it.distance(contact.normal)));
        let (normal, tilt) = sides.min_by(|a, b| a.1.total_cmp(&b.1))?;
        (tilt < MAX_TILT).then(|| Self {
            normal,
            offset: farthest_point(part, normal).dot(normal),
            tilt,
            distance: contact.distance,
        })
    }

    /// The same plane in the space in which its own has a pose.
    pub fn transformed(self, pose: &Isometry) -> Self {
        let normal = pose.rotation * self.normal;
        let offset = self.offset + normal.dot(pose.translation);
        Self {
            normal,
            offset,
            ..self
        }
    }

    /// Whether a contact of the same body is steeper than its own, and no deeper.
    pub fn outranks(&self, contact: PartContact, body: &dyn Shape, flush: f32) -> bool {
        let level = body.as_ball().map_or(LEVEL_TILT, |_| BALL_LEVEL_TILT);
        contact.normal.distance(self.normal) > self.tilt + level
            && self.distance <= contact.distance + flush
    }

    /// Whether all that a contact touches of a part is on this plane or behind it.
    pub fn covers(&self, part: &dyn Shape, contact: PartContact, flush: f32) -> bool {
        let highest = farthest_point(part, contact.normal + self.normal * FEATURE_TILT);
        highest.dot(self.normal) <= self.offset + flush
    }
}

fn drop_ghosts(
    manifolds: &mut [ContactManifold],
    [ground, body]: [&dyn Shape; 2],
    ground_is_first: bool,
    flush: f32,
) {
    let parts = |it: &ContactManifold| match ground_is_first {
        true => (it.subshape1, it.subshape2),
        false => (it.subshape2, it.subshape1),
    };
    // A plane keeps only the part of the body that it touches off the edges.
    let mut planes = SmallVec::<[(u32, SupportPlane); 16]>::new();
    for manifold in &*manifolds {
        let (face, body_part) = parts(manifold);
        let contact = PartContact::of(manifold, ground_is_first);
        let plane =
            contact.and_then(|it| with_part(ground, face, |face| SupportPlane::of(face, it)));
        let Some(plane) = plane else { continue };
        let same = planes.iter_mut().find(|(part, it)| {
            *part == body_part && it.normal == plane.normal && it.offset == plane.offset
        });
        match same {
            Some((_, it)) => {
                (it.tilt, it.distance) = (it.tilt.min(plane.tilt), it.distance.min(plane.distance));
            }
            None => planes.push((body_part, plane)),
        }
    }
    let hides = |plane: &SupportPlane, face, contact| {
        plane.outranks(contact, body, flush)
            && with_part(ground, face, |face| plane.covers(face, contact, flush))
    };
    let is_ghost = |manifold: &ContactManifold| {
        let (face, body_part) = parts(manifold);
        let mut own = planes.iter().filter(|it| it.0 == body_part);
        let contact = PartContact::of(manifold, ground_is_first);
        contact.map(|contact| own.any(|(_, plane)| hides(plane, face, contact)))
    };
    // At an outer corner, two sides can hide each other.
    if manifolds.iter().any(|it| is_ghost(it) == Some(false)) {
        let ghosts = manifolds.iter_mut().filter(|it| is_ghost(it) == Some(true));
        ghosts.for_each(ContactManifold::clear);
    }
}

impl PersistentQueryDispatcher<ContactManifoldData, ContactData> for SweepDispatcher {
    fn contact_manifolds(
        &self,
        pose: &Isometry,
        first: &dyn Shape,
        second: &dyn Shape,
        reach: f32,
        manifolds: &mut Vec<ContactManifold>,
        workspace: &mut Option<ContactManifoldsWorkspace>,
    ) -> Result<(), Unsupported> {
        // parry would carry a ghost at a seam on into the ground, where it looks real.
        if manifolds.len() == 1 || Vector::AXES.len() == 2 {
            let unsolved = manifolds
                .iter_mut()
                .filter(|it| it.data.solver_contacts.is_empty());
            unsolved.for_each(ContactManifold::clear);
        }
        // parry's own dispatch finds no contacts between a mesh and a height field.
        let field_and_mesh = [(first, second, false), (second, first, true)]
            .into_iter()
            .find_map(|(field, mesh, flipped)| {
                Some((field.as_heightfield()?, mesh.as_composite_shape()?, flipped))
            });
        match field_and_mesh {
            Some((field, mesh, flipped)) => {
                let (to, from) = match flipped {
                    true => (pose.inverse(), *pose),
                    false => (*pose, pose.inverse()),
                };
                contact_manifolds_heightfield_composite_shape(
                    &DefaultQueryDispatcher,
                    &to,
                    &from,
                    field,
                    mesh,
                    reach,
                    manifolds,
                    workspace,
                    flipped,
                );
            }
            None => DefaultQueryDispatcher
                .contact_manifolds(pose, first, second, reach, manifolds, workspace)?,
        }
        if manifolds.len() > 1 {
            let flush = FLUSH_METRES * self.metre;
            for (shapes, is_first) in [([first, second], true), ([second, first], false)] {
                if has_parts(shapes[0]) {
                    drop_ghosts(manifolds, shapes, is_first, flush);
                }
            }
        }
        Ok(())
    }

    fn contact_manifold_convex_convex(
        &self,
        pose: &Isometry,
        first: &dyn Shape,
        second: &dyn Shape,
        first_normals: Option<&dyn NormalConstraints>,
        second_normals: Option<&dyn NormalConstraints>,
        reach: f32,
        manifold: &mut ContactManifold,
    ) -> Result<(), Unsupported> {
        DefaultQueryDispatcher.contact_manifold_convex_convex(
            pose,
            first,
            second,
            first_normals,
            second_normals,
            reach,
            manifold,
        )
    }
}
