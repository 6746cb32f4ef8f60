//! A game of tied bodies, and its tests.

mod breaking;
mod chains;
mod ends;
mod kinds;

use prediction::Pose;

use super::game::*;

pub const ZERO: Vector = Vector::ZERO;

/// A body whose joints, if any, are dynamic modules.
#[predicted]
pub struct Part {
    #[module]
    pub body: PredictedRigidbody,
    #[module]
    pub collider: PredictedCollider,
    /// It despawns itself after the step of this tick.
    pub last_tick: Option<u64>,
}

impl Part {
    pub fn at(position: Vector) -> Self {
        Self {
            body: PredictedRigidbody::dynamic().at(position),
            collider: PredictedCollider::ball(0.2),
            last_tick: None,
        }
    }

    pub fn with(self, change: impl FnOnce(PredictedRigidbody) -> PredictedRigidbody) -> Self {
        let body = change(self.body);
        Self { body, ..self }
    }

    pub fn tied(self, joint: PredictedJoint) -> Weight {
        Weight {
            body: self.body,
            collider: self.collider,
            joint,
            breaks: Vec::new(),
        }
    }
}

pub struct Tie(pub PredictedJoint);
impl Signal for Tie {}

pub struct Untie;
impl Signal for Untie {}

#[identity]
impl PredictedIdentity for Part {
    fn post_simulate(&mut self, sim: &mut Sim) {
        if self.last_tick == Some(sim.tick()) {
            sim.despawn(sim.id());
        }
    }

    #[on]
    fn tie(&mut self, tie: &Tie, sim: &mut Sim) {
        sim.add_module(tie.0.clone());
    }

    #[on]
    fn untie(&mut self, _: &Untie, sim: &mut Sim) {
        sim.dispose_module::<PredictedJoint>();
    }
}

#[predicted]
pub struct Weight {
    #[module]
    pub body: PredictedRigidbody,
    #[module]
    pub collider: PredictedCollider,
    #[module]
    pub joint: PredictedJoint,
    pub breaks: Vec<(IdentityId, u32)>,
}

#[identity]
impl PredictedIdentity for Weight {
    #[on]
    fn snap(&mut self, broken: &JointBroken, _: &mut Sim) {
        assert!(Some(broken.force) > self.joint.break_force());
        self.breaks.push((broken.other, broken.tag));
    }
}

/// A transform and nothing else.
#[predicted]
pub struct Hook(#[module] pub PredictedTransform);

#[identity]
impl PredictedIdentity for Hook {}

pub fn hook(world: &mut ServerWorld, at: Vector) -> IdentityId {
    world.spawn(Hook(PredictedTransform::at(lift(at)))).id()
}

pub fn joint_game() -> Game {
    game()
        .identity::<Hook>()
        .identity::<Part>()
        .identity::<Weight>()
        .dynamic_module::<PredictedJoint>()
}

/// A ball of 1 kg, which `joint` ties to a hook at the origin.
pub fn hung(
    at: Vector,
    joint: impl Fn(IdentityId) -> PredictedJoint + Copy + Send + Sync + 'static,
) -> Scene {
    Scene::of(joint_game, move |world| {
        let hook = hook(world, ZERO);
        world.spawn(Part::at(at).tied(joint(hook)));
    })
}

impl Scene {
    pub fn weight(&self) -> &PredictedRigidbody {
        &self.get::<Weight>().body
    }

    pub fn edit_weight(&mut self, change: impl Fn(&mut Weight)) {
        self.edit(|world| {
            world
                .iter_mut::<Weight>()
                .for_each(|mut it| change(&mut it))
        });
    }

    /// The angle of the weight's joint to a hook at the origin, in radians.
    pub fn angle(&self) -> f32 {
        let own = self.weight().transform().pose();
        self.get::<Weight>().joint.angle(own, Pose::IDENTITY) / RADIAN
    }
}

#[track_caller]
pub fn assert_about(found: f32, expected: f32, within: f32) {
    assert!(
        (found - expected).abs() <= within,
        "{found} is not within {within} of {expected}"
    );
}
