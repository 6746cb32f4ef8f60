//! Rays among a thousand moving targets, rewound and live.

use std::hint::black_box;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use cpu_time::ThreadTime;
use prediction::math::Vec3;
use prediction::prelude::*;
use prediction::testing::TestNet;
use prediction_physics::prelude::*;

use super::Figure;
use super::rig::{best_of, link};

pub const FIGURES: &[Figure] = &[
    Figure {
        key: "lagcomp_ray_vs_live",
        what: "a rewound raycast among 1,000 moving targets over a live one",
        target: Some(3.0),
        measure: || times().map(|[live, rewound, _]| rewound / live),
    },
    Figure {
        key: "lagcomp_ray_us",
        what: "that rewound raycast",
        target: None,
        measure: || times().map(|[_, rewound, _]| rewound),
    },
    Figure {
        key: "lagcomp_first_ray_us",
        what: "the first one of a tick, which builds the search tree",
        target: None,
        measure: || times().map(|[_, _, first]| first),
    },
];

const TARGETS: i32 = 1000;
const RAYS: u16 = 256;
const ROUND_TICKS: u32 = 30;
const REACH: f32 = 100.0;

#[predicted]
struct Runner {
    #[module]
    body: PredictedRigidbody,
    #[module]
    collider: PredictedCollider,
    #[module]
    hittable: ColliderRollback,
}

#[identity]
impl PredictedIdentity for Runner {
    const POLICY: PredictionPolicy = PredictionPolicy::ServerRelay;

    fn simulate(&mut self, _sim: &mut Sim) {
        let (position, velocity) = (self.body.position(), self.body.velocity());
        let leaving =
            position.abs().cmpgt(Vec3::splat(50.0)) & (position * velocity).cmpgt(Vec3::ZERO);
        self.body
            .set_velocity(Vec3::select(leaving, -velocity, velocity));
    }
}

fn game() -> Game {
    let game = Game::new("lagcomp").plugin(Physics3d::default().gravity(Vec3::ZERO));
    game.identity::<Runner>().on_start(|world| {
        for i in 0..TARGETS {
            let flat = |x: i32, z: i32| Vec3::new(x as f32, 0.0, z as f32);
            let body = PredictedRigidbody::dynamic()
                .at(flat(i % 32 * 3 - 48, i / 32 * 3 - 48))
                .with_velocity(flat(i * 7 % 11 - 5, i * 13 % 11 - 5) + Vec3::X * 0.5);
            world.spawn(Runner {
                body,
                // They pass through each other, so that they stay level and never come to rest.
                collider: PredictedCollider::capsule(0.5, 0.4).with_collision_mask(0),
                hittable: ColliderRollback::new(),
            });
        }
    })
}

/// Level rays from a circle within the crowd, in all directions.
fn rays() -> Vec<Ray> {
    let heading = |angle: f32| Vec3::new(angle.cos(), 0.0, angle.sin());
    let ray = |i| Ray::new(heading(f32::from(i)) * 30.0, heading(f32::from(i) * 2.4));
    (0..RAYS).map(ray).collect()
}

/// Microseconds for each ray, and how many hit.
fn time(rays: &[Ray], cast: impl Fn(Ray) -> Option<QueryHit>) -> (f64, usize) {
    let start = ThreadTime::now();
    let hits = rays.iter().filter_map(|ray| black_box(cast(*ray))).count();
    (
        start.elapsed().as_secs_f64() * 1e6 / rays.len() as f64,
        hits,
    )
}

/// Microseconds on the server for a live ray, a rewound one, and the first rewound one of a tick.
fn times() -> Result<[f64; 3]> {
    let mut net = TestNet::new(game, link(100))?;
    let client = net.connect()?;
    let player = net.client(client).local_player().context("no player")?;
    net.run_ticks(120)?;
    // Puts the view between two ticks.
    net.run_frame(Duration::from_millis(7))?;
    let rays = rays();
    let times = best_of(|| {
        let mut means = [0.0; 3];
        for _ in 0..ROUND_TICKS {
            net.run_ticks(1)?;
            let (first, live, rewound) = net.server_mut().with_world(|world| {
                let seen = world.lag_compensation_tick_of(player, world.tick());
                let live = |ray| world.physics().raycast(ray, REACH, QueryFilter::default());
                let past = |ray| {
                    world
                        .lag_compensation()
                        .raycast(seen?, ray, REACH, QueryFilter::default())
                };
                (time(&rays[..1], past), time(&rays, live), time(&rays, past))
            })?;
            ensure!(live.1.min(rewound.1) * 2 > rays.len(), "most rays miss");
            for (mean, time) in means.iter_mut().zip([live.0, rewound.0, first.0]) {
                *mean += time / f64::from(ROUND_TICKS);
            }
        }
        Ok(means)
    })?;
    net.settle()?;
    net.check_converged()?;
    Ok(times)
}
