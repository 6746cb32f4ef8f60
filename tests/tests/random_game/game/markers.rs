//! Identities whose true motion is known, so that what is drawn of them can be judged. They are
//! spawned after the chaos, far above it.

use prediction::Random;
use prediction::math::Vec3;
use prediction::prelude::*;
use prediction_physics::prelude::*;

use crate::random::{Draw, POLICIES};
use crate::setup::{Phase, Setup};

/// Of runners and the ferry, along x, in metres a second.
pub const SPEED: f32 = 2.0;
/// How far the server moves the beacon at once, in metres.
pub const BEACON_JUMP: f32 = 1.0;
/// Where the passenger stands on the ferry.
pub const SEAT: Vec3 = Vec3::new(1.0, 1.42, 0.0);
const START: Vec3 = Vec3::new(0.0, 60.0, 0.0);

fn step(sim: &Sim) -> Vec3 {
    let moving = sim.resource::<Setup>().phase(sim.tick()) < Phase::Rest;
    Vec3::X * if moving { SPEED * sim.delta() } else { 0.0 }
}

#[predicted]
pub struct Runner {
    #[module]
    pub transform: PredictedTransform,
    /// Whether the server keeps changing its policy and owner.
    pub changes_timeline: bool,
    /// The tick of its spawn, plus one for each `simulate`.
    pub tick: u64,
}

#[identity]
impl PredictedIdentity for Runner {
    fn simulate(&mut self, sim: &mut Sim) {
        let step = step(sim);
        self.tick += u64::from(step != Vec3::ZERO);
        self.transform
            .set_position(self.transform.position() + step);
    }
}

/// Stands still, until the server corrects it.
#[predicted]
pub struct Beacon {
    #[module]
    pub transform: PredictedTransform,
}

#[identity]
impl PredictedIdentity for Beacon {}

#[predicted]
pub struct Ferry {
    #[module]
    pub body: PredictedRigidbody,
    #[module]
    collider: PredictedCollider,
}

#[identity]
impl PredictedIdentity for Ferry {
    fn simulate(&mut self, sim: &mut Sim) {
        self.body.move_position(self.body.position() + step(sim));
    }
}

#[predicted]
pub struct Passenger {
    #[module]
    pub character: PredictedCharacter,
}

#[identity]
impl PredictedIdentity for Passenger {
    fn simulate(&mut self, sim: &mut Sim) {
        self.character.move_by(Vec3::NEG_Y * sim.delta(), sim);
    }
}

pub fn spawn_all(world: &mut ServerWorld, random: &mut Random) {
    use PredictionPolicy::{FullPrediction, ServerRelay, SoftCorrection};
    let transform = PredictedTransform::at(START);
    for (policy, changes_timeline) in [
        (FullPrediction, false),
        (ServerRelay, false),
        (FullPrediction, true),
    ] {
        let runner = Runner {
            transform,
            changes_timeline,
            tick: world.tick(),
        };
        world.spawn(runner).policy(policy);
    }
    let corrected = random.one_of([FullPrediction, SoftCorrection]);
    world.spawn(Beacon { transform }).policy(corrected);
    if world.resource::<Setup>().bodies {
        let ferry = Ferry {
            body: PredictedRigidbody::kinematic().at(START),
            collider: PredictedCollider::cuboid(Vec3::new(5.0, 0.5, 5.0)),
        };
        world.spawn(ferry).policy(random.one_of(POLICIES));
        let character = PredictedCharacter::new(PredictedCollider::capsule(0.5, 0.4));
        let character = character.at(START + SEAT);
        world
            .spawn(Passenger { character })
            .policy(random.one_of(POLICIES));
    }
}

pub fn change_timelines(world: &mut ServerWorld, random: &mut Random) {
    for runner in world.iter::<Runner>().filter(|it| it.changes_timeline) {
        if random.chance(0.7) {
            world.set_policy(runner.id(), random.one_of(POLICIES));
        } else {
            world.set_owner(runner.id(), random.any_of(&world.players()));
        }
    }
}

pub fn move_beacon(world: &mut ServerWorld) {
    for mut beacon in world.iter_mut::<Beacon>() {
        let position = beacon.transform.position() + Vec3::Z * BEACON_JUMP;
        beacon.transform.set_position(position);
    }
}
