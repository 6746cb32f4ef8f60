//! Points that fly about a box, all fully predicted, with exact floats.
//!
//! In the steady form nothing is mispredicted. In the rollback form the server alone reverses one of
//! them every tick.

use std::convert::identity;
use std::hint::black_box;
use std::time::Duration;

use anyhow::{Result, ensure};
use cpu_time::ThreadTime;
use prediction::Replication;
use prediction::math::Vec3;
use prediction::prelude::*;
use prediction::transport::Link;

use super::Figure;
use super::memory::HeapMeter;
use super::rig::{COUNTED_FRAMES, ROUND_FRAMES, Rig, Sample, Workload, best_of};

const COUNT: u32 = 1000;
const LARGE_COUNT: u32 = 10_000;

pub const FIGURES: &[Figure] = &[
    Figure {
        key: "movers_bytes",
        what: "bytes down per client and tick, steady",
        target: Some(1100.0),
        measure: || bytes(identity),
    },
    Figure {
        key: "movers_bytes_jitter",
        what: "the same with 20 ms jitter and 5% loss",
        target: Some(1600.0),
        measure: || bytes(|link| link.jitter(Duration::from_millis(20)).loss(0.05)),
    },
    Figure {
        key: "movers_client_us",
        what: "client µs per tick, steady",
        target: None,
        measure: || client_micros(Form::Steady),
    },
    Figure {
        key: "movers_rollback_us",
        what: "client µs per tick, rollback",
        target: None,
        measure: || client_micros(Form::Rollback),
    },
    Figure {
        key: "movers_rollback_vs_floor",
        what: "the same, over a plain Vec restored, saved and stepped as often",
        target: Some(2.0),
        measure: rollback_vs_floor,
    },
    Figure {
        key: "movers_server_us",
        what: "server µs per tick, 1 client",
        target: None,
        measure: || server_micros(&[100]),
    },
    Figure {
        key: "movers_server32_us",
        what: "server µs per tick, 32 clients at 40 to 160 ms",
        target: None,
        measure: || {
            let rtts_ms: Vec<u64> = (0..32).map(|i| 40 + 120 * i / 31).collect();
            server_micros(&rtts_ms)
        },
    },
    Figure {
        key: "movers_scale",
        what: "client plus server time, steady, 10,000 movers over 1,000",
        target: Some(11.0),
        measure: scale,
    },
    Figure {
        key: "movers_allocations",
        what: "allocations per tick, client plus server, rollback",
        target: Some(0.0),
        measure: allocations,
    },
    Figure {
        key: "movers_heap_mb",
        what: "live heap of one client in MB, 10,000 movers, rollback",
        target: Some(48.0),
        measure: heap_mb,
    },
    Figure {
        key: "movers_deterministic_heap",
        what: "live heap of a deterministic server over that of one that sends state",
        target: Some(1.25),
        measure: deterministic_heap,
    },
];

#[predicted]
#[derive(Clone, Copy)]
struct Mover {
    index: u32,
    position: Vec3,
    velocity: Vec3,
    health: u16,
}

/// A position and a velocity.
pub fn start_of(index: u32) -> (Vec3, Vec3) {
    let place = |n: u32| (n % 32 * 3) as f32 - 48.0;
    let speed = |n: u32| (n % 11) as f32 - 5.0;
    (
        Vec3::new(place(index), 0.0, place(index / 32)),
        Vec3::new(speed(index * 7), 0.0, speed(index * 13)),
    )
}

impl Mover {
    fn new(index: u32) -> Self {
        let (position, velocity) = start_of(index);
        Self {
            index,
            position,
            velocity,
            health: 100,
        }
    }

    #[inline]
    fn step(&mut self, tick: u64) {
        self.position += self.velocity / 60.0;
        for axis in 0..3 {
            if self.position[axis].abs() > 50.0 {
                self.velocity[axis] = -self.velocity[axis];
            }
        }
        if (tick + u64::from(self.index)).is_multiple_of(60) {
            self.health = self.health % 100 + 1;
        }
    }
}

#[identity]
impl PredictedIdentity for Mover {
    fn simulate(&mut self, sim: &mut Sim) {
        self.step(sim.tick());
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Form {
    Steady,
    Rollback,
}

struct Movers {
    count: u32,
    form: Form,
    replication: Replication,
    /// The server's movers by index, once the first disturbance has looked them up.
    ids: Vec<IdentityId>,
}

impl Movers {
    fn new(count: u32, form: Form) -> Self {
        Self {
            count,
            form,
            replication: Replication::default(),
            ids: Vec::new(),
        }
    }
}

impl Workload for Movers {
    type Identity = Mover;
    type Bits = (u32, [[u32; 3]; 2], u16);

    fn game(&self) -> Game {
        let count = self.count;
        Game::new("movers")
            .replication(self.replication)
            .identity::<Mover>()
            .on_start(move |world| {
                for index in 0..count {
                    world.spawn(Mover::new(index));
                }
            })
    }

    fn bits(mover: &Mover) -> Self::Bits {
        let vectors = [mover.position, mover.velocity].map(|it| it.to_array().map(f32::to_bits));
        (mover.index, vectors, mover.health)
    }

    fn disturb(&mut self, server: &mut PredictionManager) -> Result<()> {
        if self.form == Form::Steady {
            return Ok(());
        }
        if self.ids.is_empty() {
            self.ids = server.ids::<Mover>();
            self.ids
                .sort_by_key(|id| server.current::<Mover>(*id).ok().map(|it| it.index));
        }
        let id = self.ids[(server.local_tick() + 1) as usize % self.ids.len()];
        let reverse = |mover: &mut Mover| mover.velocity = -mover.velocity;
        Ok(server.with_world(|world| world.get_mut(id).map(reverse))??)
    }

    fn draw(client: &PredictionManager) {
        for mover in client.view::<Mover>() {
            black_box(*mover);
        }
    }
}

/// Runs one client's frames, or several clients' steady ones, and checks that they were of `form`.
fn sample(rig: &mut Rig<Movers>, form: Form, frames: u64) -> Result<Sample> {
    let sample = rig.run(frames)?;
    let as_meant = match form {
        Form::Steady => sample.rollbacks == 0,
        Form::Rollback => sample.rollbacks >= frames * 9 / 10,
    };
    ensure!(as_meant, "{} rollbacks in {frames} ticks", sample.rollbacks);
    Ok(sample)
}

fn bytes(faults: fn(Link) -> Link) -> Result<f64> {
    let mut rig = Rig::start(Movers::new(COUNT, Form::Steady), &[100], faults)?;
    let sample = rig.run(COUNTED_FRAMES)?;
    rig.check_converged()?;
    Ok(sample.per_tick(sample.down_bytes as f64))
}

fn server_micros(rtts_ms: &[u64]) -> Result<f64> {
    let movers = Movers::new(COUNT, Form::Steady);
    Rig::time_server_alone(movers, rtts_ms, ROUND_FRAMES, |rig, frames| {
        sample(rig, Form::Steady, frames)
    })
}

fn client_micros(form: Form) -> Result<f64> {
    let mut rig = Rig::start(Movers::new(COUNT, form), &[100], identity)?;
    let [best] = best_of(|| {
        let sample = sample(&mut rig, form, ROUND_FRAMES)?;
        Ok([sample.micros_per_tick(sample.client_time)])
    })?;
    rig.check_converged()?;
    Ok(best)
}

fn rollback_vs_floor() -> Result<f64> {
    let mut rig = Rig::start(Movers::new(COUNT, Form::Rollback), &[100], identity)?;
    let mut bound = LowerBound::new();
    let [ours, bound] = best_of(|| {
        let sample = sample(&mut rig, Form::Rollback, ROUND_FRAMES)?;
        Ok([sample.client_time, bound.time(&sample)].map(|it| sample.micros_per_tick(it)))
    })?;
    rig.check_converged()?;
    Ok(ours / bound)
}

fn scale() -> Result<f64> {
    let start = |count| Rig::start(Movers::new(count, Form::Steady), &[100], identity);
    let time = |rig: &mut Rig<Movers>| -> Result<f64> {
        let sample = sample(rig, Form::Steady, ROUND_FRAMES)?;
        Ok(sample.micros_per_tick(sample.client_time + sample.server_time))
    };
    let (mut small, mut large) = (start(COUNT)?, start(LARGE_COUNT)?);
    let [small_time, large_time] = best_of(|| Ok([time(&mut small)?, time(&mut large)?]))?;
    small.check_converged()?;
    large.check_converged()?;
    Ok(large_time / small_time)
}

fn allocations() -> Result<f64> {
    HeapMeter::check_installed()?;
    let mut rig = Rig::start(Movers::new(COUNT, Form::Rollback), &[100], identity)?;
    let sample = sample(&mut rig, Form::Rollback, COUNTED_FRAMES)?;
    rig.check_converged()?;
    Ok(sample.per_tick(sample.allocations as f64))
}

fn heap_mb() -> Result<f64> {
    HeapMeter::check_installed()?;
    let mut rig = Rig::start(Movers::new(LARGE_COUNT, Form::Rollback), &[100], identity)?;
    rig.check_converged()?;
    Ok(rig.weigh_client()? as f64 / 1e6)
}

fn deterministic_heap() -> Result<f64> {
    HeapMeter::check_installed()?;
    let weigh = |replication| -> Result<f64> {
        let movers = Movers {
            replication,
            ..Movers::new(COUNT, Form::Steady)
        };
        let mut rig = Rig::start(movers, &[100], identity)?;
        rig.check_converged()?;
        Ok(rig.weigh_server() as f64)
    };
    Ok(weigh(Replication::Deterministic)? / weigh(Replication::default())?)
}

/// The least that a rollback can cost: the same states and steps in a plain `Vec`, with no network.
struct LowerBound {
    movers: Vec<Mover>,
    /// A ring, by tick, just long enough for the deepest replay.
    history: Vec<Vec<Mover>>,
    tick: u64,
}

impl LowerBound {
    fn new() -> Self {
        Self {
            movers: (0..COUNT).map(Mover::new).collect(),
            history: Vec::new(),
            tick: 0,
        }
    }

    /// Restores, steps and saves exactly as often as the client of `sample` did.
    fn time(&mut self, sample: &Sample) -> Duration {
        let ring = sample.replayed_ticks.div_ceil(sample.rollbacks) + 1;
        self.history.resize(ring as usize, Vec::new());
        (0..ring).for_each(|_| self.step());

        let start = ThreadTime::now();
        for turn in 0..sample.rollbacks {
            let share = |total: u64| (total + turn) / sample.rollbacks;
            let depth = share(sample.replayed_ticks);
            self.tick -= depth;
            self.movers
                .clone_from(&self.history[(self.tick % ring) as usize]);
            (0..depth + share(sample.client_ticks)).for_each(|_| self.step());
        }
        start.elapsed()
    }

    fn step(&mut self) {
        self.tick += 1;
        let tick = self.tick;
        self.movers.iter_mut().for_each(|mover| mover.step(tick));
        let slot = tick as usize % self.history.len();
        black_box(&mut self.history[slot]).clone_from(&self.movers);
    }
}
