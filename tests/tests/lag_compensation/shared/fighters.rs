//! A game of moving limbs. Shots go up along y from the x axis, through what the shooter draws.

use std::time::Duration;

use prediction::math::Vec3;
use prediction::prelude::*;
use prediction::testing::{ClientId, Link, TestNet};
use prediction_physics::ColliderRollback;
use prediction_tests::support::modes;
use prediction_tests::support::net::own;

use super::dim::{Collider, Hitbox, Physics, Vector, past, v};
use super::game::{LANE, any, up_from};

pub const FRAME: Duration = Duration::from_nanos(1_000_000_000 / 144);
pub const FIST_RADIUS: f32 = 0.05;
pub const FIST: u32 = 7;

pub const POLICIES: [PredictionPolicy; 5] = [
    PredictionPolicy::FullPrediction,
    PredictionPolicy::ServerRelay,
    PredictionPolicy::SoftCorrection,
    PredictionPolicy::PredictedIfOwned,
    PredictionPolicy::PredictedIfOwnedWithSoftFallback,
];

/// At up to 8.4 m/s.
fn swing(phase: f32) -> Vector {
    v(phase.sin() * 0.7, 0.0)
}

fn phase(sim: &Sim) -> f32 {
    (sim.time() * 12.0 % std::f64::consts::TAU) as f32
}

/// Moves a collider in `simulate`.
#[predicted]
pub struct Boxer {
    #[module]
    transform: PredictedTransform,
    #[module]
    pub fist: Collider,
    #[module]
    hittable: ColliderRollback,
}

impl Default for Boxer {
    fn default() -> Self {
        Self {
            transform: PredictedTransform::at(Vec3::Y * LANE),
            fist: Collider::ball(FIST_RADIUS).with_tag(FIST),
            hittable: ColliderRollback::new(),
        }
    }
}

#[identity]
impl PredictedIdentity for Boxer {
    fn simulate(&mut self, sim: &mut Sim) {
        self.fist.set_offset(swing(phase(sim)));
    }
}

/// Derives a hitbox or a collider from a rounded angle, and walks along x.
#[predicted]
pub struct Fighter {
    #[module]
    pub transform: PredictedTransform,
    #[module]
    hittable: ColliderRollback,
    #[predicted(precision = 0.001, angle)]
    phase: f32,
    solid: bool,
    #[module]
    #[predicted(derived)]
    pub glove: Collider,
    #[module]
    #[predicted(derived)]
    pub fist: Hitbox,
}

impl Fighter {
    pub fn new(solid: bool) -> Self {
        Self {
            transform: PredictedTransform::at(Vec3::Y * LANE),
            hittable: ColliderRollback::new(),
            phase: 0.0,
            solid,
            glove: Collider::ball(1.0),
            fist: Hitbox::default(),
        }
    }

    pub fn fist_x(&self) -> f32 {
        self.transform.position().x + self.fist.offset().x + self.glove.offset().x
    }
}

#[identity]
impl PredictedIdentity for Fighter {
    fn simulate(&mut self, sim: &mut Sim) {
        self.phase = phase(sim);
        self.transform
            .set_position(Vec3::new(sim.time() as f32, LANE, 0.0));
    }

    fn derive(&mut self) {
        if self.solid {
            self.glove = Collider::ball(FIST_RADIUS)
                .with_offset(swing(self.phase))
                .with_tag(FIST);
        } else {
            self.fist = Hitbox::ball(FIST_RADIUS)
                .with_offset(swing(self.phase))
                .with_tag(FIST);
        }
    }
}

/// Weaves along x, in the world or within its parent.
#[predicted]
pub struct Weaver {
    #[module]
    pub transform: PredictedTransform,
    #[module]
    collider: Collider,
    pub hittable: bool,
    radians_a_second: f32,
}

impl Weaver {
    pub fn new(transform: PredictedTransform, radians_a_second: f32, hittable: bool) -> Self {
        Self {
            transform,
            collider: Collider::ball(FIST_RADIUS)
                .with_tag(FIST)
                .with_layers(hittable.into()),
            hittable,
            radians_a_second,
        }
    }
}

#[identity]
impl PredictedIdentity for Weaver {
    fn initialize(&mut self, sim: &mut Sim) {
        if self.hittable {
            sim.add_module(ColliderRollback::new());
        }
    }

    fn simulate(&mut self, sim: &mut Sim) {
        let x = (sim.time() as f32 * self.radians_a_second).sin() * 2.0;
        self.transform
            .set_position(self.transform.position().with_x(x));
    }
}

#[derive(Input, Default)]
pub struct Aim {
    pub x: f32,
    #[predicted(edge)]
    pub fire: bool,
}

#[predicted]
#[derive(Default)]
pub struct Gun {
    pub hits: u32,
}

#[derive(Predicted)]
pub struct Struck;

#[identity]
impl PredictedIdentity for Gun {
    type Input = Aim;

    fn simulate(&mut self, aim: &Aim, sim: &mut Sim) {
        let hit = past(sim).raycast(sim.lag_compensation_tick(), up_from(aim.x), 100.0, any());
        if aim.fire && hit.is_some_and(|it| it.tag == FIST) {
            self.hits += 1;
            sim.emit(Struck);
        }
    }
}

pub fn game() -> Game {
    modes::game("fighters")
        .plugin(Physics::default())
        .identity::<Boxer>()
        .identity::<Fighter>()
        .identity::<Weaver>()
        .identity::<Gun>()
        .dynamic_module::<ColliderRollback>()
        .event::<Struck>()
        .on_join(|world, join| {
            world.spawn(Gun::default()).owner(join.player());
        })
}

/// A client that joins after the world has been set up and has run for a while.
pub fn late_joiner(
    game: impl Fn() -> Game + Send + Sync + 'static,
    set_up: impl FnOnce(&mut ServerWorld),
) -> (TestNet, ClientId) {
    let mut net = TestNet::new(game, Link::default()).unwrap();
    net.server_mut().with_world(set_up).unwrap();
    net.run_ticks(30).unwrap();
    let client = net.connect().unwrap();
    net.run_ticks(180).unwrap();
    (net, client)
}

/// Of 200 shots at an x that the client draws: how many hit on the server, and how many hits the
/// client showed at once.
pub fn hits_of_200(
    (mut net, client): (TestNet, ClientId),
    aim: impl Fn(&PredictionManager) -> f32,
) -> [u32; 2] {
    let (mut shown, mut last_shot) = (0, 0);
    for frame in 0..1500 {
        let (x, fire) = (aim(net.client(client)), frame < 1400 && frame % 7 == 0);
        net.client_mut(client).set_input(Aim { x, fire });
        net.run_frame(FRAME).unwrap();
        last_shot = if fire { frame } else { last_shot };
        let events = net.client(client).events::<Struck>().count() as u32;
        shown += if frame - last_shot <= 3 { events } else { 0 };
    }
    let gun = own::<Gun>(net.client(client));
    [net.server().current::<Gun>(gun).unwrap().hits, shown]
}
