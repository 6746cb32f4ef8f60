//! Ten players run, turn and crouch, each with 15 hitboxes that are derived from three floats.

use std::f32::consts::TAU;

use anyhow::{Result, ensure};
use cpu_time::ThreadTime;
use prediction::math::{Quat, Vec3};
use prediction::prelude::*;
use prediction::testing::{ClientId, TestNet};
use prediction_physics::prelude::*;

use super::Figure;
use super::rig::{COUNTED_FRAMES, best_of, link};

const PLAYERS: usize = 10;
const HITBOXES: usize = 15;
const RUN_SPEED: f32 = 6.0;
const WARM_UP_FRAMES: u64 = 300;
const ROUND_FRAMES: u64 = 120;

pub const FIGURES: &[Figure] = &[
    Figure {
        key: "heroes_bytes",
        what: "bytes down per client and tick, for 10 heroes with 15 hitboxes each",
        target: Some(250.0),
        measure: bytes,
    },
    Figure {
        key: "heroes_hitbox_ns",
        what: "ns per peer and tick for each hitbox that no query comes near",
        target: None,
        measure: hitbox_time,
    },
];

#[derive(Input, Default)]
struct Controls {
    #[predicted(precision = 0.001)]
    yaw: f32,
    #[predicted(precision = 0.001)]
    pitch: f32,
    crouch: bool,
}

#[predicted]
struct Hero<const N: usize> {
    #[module]
    character: PredictedCharacter,
    #[module]
    hittable: ColliderRollback,
    #[predicted(precision = 0.001, angle)]
    stride: f32,
    #[predicted(precision = 0.001)]
    pitch: f32,
    #[predicted(precision = 0.001)]
    crouch: f32,
    #[module]
    #[predicted(derived)]
    hitboxes: [PredictedHitbox; N],
}

#[identity]
impl<const N: usize> PredictedIdentity for Hero<N> {
    type Input = Controls;
    const POLICY: PredictionPolicy = PredictionPolicy::PredictedIfOwned;

    fn simulate(&mut self, input: &Controls, sim: &mut Sim) {
        let (heading, seconds) = (Quat::from_rotation_y(input.yaw), sim.delta());
        let change = f32::from(input.crouch) - self.crouch;
        self.crouch += change.clamp(-4.0 * seconds, 4.0 * seconds);
        let speed = RUN_SPEED * (1.0 - self.crouch / 2.0);
        self.stride = (self.stride + speed * 2.0 * seconds) % TAU;
        self.pitch = input.pitch;
        self.character.set_rotation(heading);
        let velocity = heading * Vec3::NEG_Z * speed + Vec3::NEG_Y;
        self.character.move_by(velocity * seconds, sim);
    }

    /// Five chains of three bones: the spine, the arms and the legs.
    fn derive(&mut self) {
        let (swing, hip) = (self.stride.sin() * 0.6, Vec3::NEG_Y * self.crouch * 0.4);
        let (shoulder, side) = (hip + Vec3::Y * 0.5, Vec3::X * 0.2);
        let chains = [
            (hip, Vec3::new(0.0, 0.25, -0.1 * self.pitch)),
            (
                shoulder + side,
                Vec3::new(0.0, self.pitch * 0.2, swing * 0.1 - 0.2),
            ),
            (
                shoulder - side,
                Vec3::new(0.0, self.pitch * 0.2, -swing * 0.1 - 0.2),
            ),
            (
                hip + side / 2.0,
                Vec3::new(0.0, -0.3 + self.crouch * 0.13, swing * 0.3),
            ),
            (
                hip - side / 2.0,
                Vec3::new(0.0, -0.3 + self.crouch * 0.13, -swing * 0.3),
            ),
        ];
        for (tag, hitbox) in (0..).zip(&mut self.hitboxes) {
            let (root, bone) = chains[tag as usize / 3];
            let from = root + bone * (tag % 3) as f32;
            *hitbox = PredictedHitbox::limb(from, from + bone, 0.08)
                .with_tag(tag)
                .with_layers(2);
        }
    }
}

#[predicted]
struct Floor {
    #[module]
    collider: PredictedCollider,
}

#[identity]
impl PredictedIdentity for Floor {}

fn game<const N: usize>() -> Game {
    Game::new("heroes")
        .plugin(Physics3d::default())
        .identity::<Floor>()
        .identity::<Hero<N>>()
        .on_start(|world| {
            let collider = PredictedCollider::cuboid(Vec3::new(500.0, 0.5, 500.0));
            let collider = collider.with_offset(Vec3::NEG_Y * 0.5);
            world.spawn(Floor { collider });
        })
        .on_join(|world, join| {
            let place = Vec3::new(world.ids::<Hero<N>>().len() as f32 * 30.0, 0.93, 0.0);
            let character = PredictedCharacter::new(PredictedCollider::capsule(0.5, 0.4));
            let hero = Hero {
                character: character.at(place).with_accuracy(FloatAccuracy::Medium),
                hittable: ColliderRollback::new(),
                stride: 0.0,
                pitch: 0.0,
                crouch: 0.0,
                hitboxes: [PredictedHitbox::default(); N],
            };
            world.spawn(hero).owner(join.player());
        })
}

struct Match {
    net: TestNet,
    clients: Vec<ClientId>,
}

impl Match {
    fn start<const N: usize>() -> Result<Self> {
        let mut net = TestNet::new(game::<N>, link(100))?;
        let clients = (0..PLAYERS).map(|_| net.connect());
        let clients = clients.collect::<Result<_, _>>()?;
        let mut started = Self { net, clients };
        started.play(WARM_UP_FRAMES)?;
        Ok(started)
    }

    /// Each runs in circles of changing size, looks up and down, and crouches a third of the time.
    fn play(&mut self, frames: u64) -> Result<()> {
        for _ in 0..frames {
            for (index, client) in (0..).zip(&self.clients) {
                let tick = self.net.server().local_tick() + 37 * index;
                let seconds = tick as f32 / 60.0;
                self.net.client_mut(*client).set_input(Controls {
                    yaw: (seconds * 1.5 + (seconds * 2.3).sin()) % TAU,
                    pitch: (seconds * 1.7).sin() * 0.5,
                    crouch: tick % 180 < 60,
                });
            }
            self.net.run_ticks(1)?;
        }
        Ok(())
    }

    fn down_bytes(&self) -> u64 {
        let each = self.clients.iter().map(|it| self.net.traffic(*it));
        each.map(|it| it.down_bytes).sum()
    }

    fn nanos_per_peer_and_tick(&mut self) -> Result<f64> {
        let start = ThreadTime::now();
        self.play(ROUND_FRAMES)?;
        Ok(start.elapsed().as_nanos() as f64 / (ROUND_FRAMES as f64 * (PLAYERS + 1) as f64))
    }
}

fn bytes() -> Result<f64> {
    let mut played = Match::start::<HITBOXES>()?;
    let before = played.down_bytes();
    played.play(COUNTED_FRAMES)?;
    let bytes = played.down_bytes() - before;
    let drawn = played
        .net
        .client(played.clients[0])
        .view_modules::<PredictedHitbox>();
    ensure!(drawn.filter(|it| it.layers() == 2).count() == PLAYERS * HITBOXES);
    played.net.settle()?;
    played.net.check_converged()?;
    Ok(bytes as f64 / (COUNTED_FRAMES as f64 * PLAYERS as f64))
}

fn hitbox_time() -> Result<f64> {
    let (mut with, mut without) = (Match::start::<HITBOXES>()?, Match::start::<0>()?);
    let [with, without] = best_of(|| {
        Ok([
            with.nanos_per_peer_and_tick()?,
            without.nanos_per_peer_and_tick()?,
        ])
    })?;
    Ok((with - without) / (PLAYERS * HITBOXES) as f64)
}
