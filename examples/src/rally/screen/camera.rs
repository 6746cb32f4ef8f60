//! A camera that chases a car, and comes closer where a wall or a hill is in the way.

use prediction::Pose;
use prediction::math::camera::rh::view::look_at_quat;
use prediction::math::{Quat, Vec3};
use prediction::prelude::*;
use prediction_physics::prelude::*;

use crate::rally::game::{Car, Fixture};
use crate::window::camera::Lens;

const DISTANCE: f32 = 8.5;
const NEAR: f32 = 0.3;
/// How fast it swings behind the car, and backs away again, a second.
const FOLLOW_RATE: f32 = 4.0;

/// It remembers its heading and distance from one render frame to the next.
#[derive(Default)]
pub struct ChaseCamera {
    /// The car that it last followed, and that car's count of respawns.
    subject: Option<(IdentityId, u32)>,
    heading: Quat,
    distance: f32,
    speed: f32,
}

impl ChaseCamera {
    /// Where it is after this much more time, looking along its negative z.
    pub fn follow(&mut self, peer: &PredictionManager, car: &Viewed<Car>, seconds: f32) -> Pose {
        let is_same =
            self.subject.replace((car.id(), car.respawns)) == Some((car.id(), car.respawns));
        let blend = if is_same {
            1.0 - (-FOLLOW_RATE * seconds).exp()
        } else {
            1.0
        };
        let back = car.pose().rotation * Vec3::Z;
        self.heading = self
            .heading
            .slerp(Quat::from_rotation_y(back.x.atan2(back.z)), blend);
        self.speed += (car.vehicle.forward_speed().abs() - self.speed) * blend;

        // The query is against what is drawn, so the camera never lags behind a wall that it is to avoid.
        let boom = Ray::new(
            car.pose().position + Vec3::Y * 1.4,
            self.heading * Vec3::new(0.0, 0.26, 1.0),
        );
        let hits = peer.drawn_physics().shape_cast_all(
            QueryShape::ball(2.0 * NEAR),
            boom,
            DISTANCE,
            QueryFilter::default(),
        );
        let fixed = hits
            .iter()
            .find(|hit| peer.view_of::<Fixture>(hit.identity).is_ok());
        let room = fixed.map_or(DISTANCE, |hit| hit.distance);
        self.distance = (self.distance + (DISTANCE - self.distance) * blend).min(room);

        let eye = boom.origin() + boom.direction() * self.distance;
        let rotation = look_at_quat(
            eye,
            boom.origin() + self.heading * Vec3::new(0.0, -0.4, -2.5),
            Vec3::Y,
        )
        .inverse();
        Pose::new(eye, rotation)
    }

    /// It widens with speed.
    pub(super) fn lens(&self) -> Lens {
        Lens {
            field_of_view: 0.9 + 0.006 * self.speed,
            near: NEAR,
            far: 350.0,
        }
    }
}
