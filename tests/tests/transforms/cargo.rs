//! Cargo: things that move and spin steadily, and a crane that hands them from parent to parent.

use prediction::Pose;
use prediction::math::{Quat, Vec3};
use prediction::prelude::*;
use prediction::testing::Link;
use prediction_tests::support::modes;
use prediction_tests::support::net::ms;
use prediction_tests::support::screens::Screens;

#[predicted]
#[derive(Default)]
pub struct Cargo {
    #[module]
    pub transform: PredictedTransform,
    /// Along x. It rests while the cargo is carried.
    pub speed: f32,
    /// About y, in radians a second.
    pub spin: f32,
}

impl Cargo {
    pub fn new(position: Vec3, speed: f32) -> Self {
        Self {
            transform: PredictedTransform::at(position),
            speed,
            spin: 0.0,
        }
    }
}

#[identity]
impl PredictedIdentity for Cargo {
    fn simulate(&mut self, sim: &mut Sim) {
        if !self.transform.is_relative() {
            let turn = Quat::from_rotation_y(self.spin * sim.delta());
            let position = self.transform.position() + Vec3::X * self.speed * sim.delta();
            self.transform
                .set_pose(Pose::new(position, turn * self.transform.rotation()));
        }
    }
}

#[derive(Predicted, Clone, Copy, Debug)]
pub enum Order {
    /// Gives it a carrier or none, and then moves it by a pose within its own space.
    Hand(Option<IdentityId>, Pose),
    Policy(PredictionPolicy),
    Owner(Option<PlayerId>),
}

impl Order {
    fn carry_out(self, world: &mut SimWorld, id: IdentityId) {
        match self {
            Self::Policy(policy) => world.set_policy(id, policy),
            Self::Owner(owner) => world.set_owner(id, owner),
            Self::Hand(parent, shift) => {
                let space = parent.map_or(Pose::IDENTITY, |it| world.world_pose(it).unwrap());
                let pose = space.inverse() * world.world_pose(id).unwrap() * shift;
                let transform = &mut world.get_mut::<Cargo>(id).unwrap().transform;
                transform.set_pose(pose);
                transform.set_relative(parent.is_some());
                world.set_parent(id, parent);
            }
        }
    }

    /// Gives the order on the server alone, or a third of a second ahead, so that clients predict it.
    pub fn give(self, screens: &mut Screens, cargo: IdentityId, foreseen: bool) {
        screens.edit(|world| {
            if foreseen {
                let (order, at) = (self, world.tick() + 20);
                world.spawn(Crane { order, cargo, at });
            } else {
                self.carry_out(world, cargo);
            }
        });
    }
}

#[predicted]
struct Crane {
    order: Order,
    cargo: IdentityId,
    at: u64,
}

#[identity]
impl PredictedIdentity for Crane {
    fn simulate(&mut self, sim: &mut Sim) {
        if sim.tick() == self.at {
            self.order.carry_out(sim, self.cargo);
        }
    }
}

pub fn game() -> Game {
    modes::game("cargo").identity::<Cargo>().identity::<Crane>()
}

pub fn screens(round_trip_ms: u64) -> Screens {
    Screens::new(game, Link::default().rtt(ms(round_trip_ms)))
}

pub fn along_x(from: Pose, to: Pose) -> f32 {
    to.position.x - from.position.x
}

/// In radians.
pub fn about_y(from: Pose, to: Pose) -> f32 {
    let turn = to.rotation * from.rotation.inverse();
    2.0 * (turn.y / turn.w).atan()
}
