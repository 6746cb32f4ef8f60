//! Prints what the plugin adds to a render frame. `docs/bevy.md` has the figures and the method.

use std::time::Duration;

use bevy_app::App;
use bevy_time::{TimePlugin, TimeUpdateStrategy};
use cpu_time::ThreadTime;
use prediction::math::Vec3;
use prediction::prelude::*;
use prediction::transport::{Link, LinkServer};
use prediction_bevy::prelude::*;

const FRAME: Duration = Duration::from_micros(16_667);
const FRAMES: u32 = 300;
const ROUNDS: u32 = 7;

#[predicted]
struct Mover {
    #[module]
    transform: PredictedTransform,
    velocity: Vec3,
}

#[identity]
impl PredictedIdentity for Mover {
    fn simulate(&mut self, sim: &mut Sim) {
        let position = self.transform.position() + self.velocity * sim.delta();
        self.transform.set_position(position);
    }
}

fn host(count: usize) -> Result<PredictionManager, prediction::Error> {
    let game = Game::new("movers")
        .identity::<Mover>()
        .on_start(move |world| {
            for index in 0..count {
                let transform = PredictedTransform::at(Vec3::X * index as f32);
                world.spawn(Mover {
                    transform,
                    velocity: Vec3::ONE,
                });
            }
        });
    PredictionManager::host(game, LinkServer::new(Link::default())?)
}

fn app(plugin: PredictionPlugin, count: usize) -> Result<App, prediction::Error> {
    let mut app = App::new();
    app.add_plugins((TimePlugin, plugin))
        .insert_resource(TimeUpdateStrategy::ManualDuration(FRAME))
        .insert_resource(PredictionPeer::new(host(count)?));
    Ok(app)
}

fn microseconds(mut frame: impl FnMut()) -> f64 {
    let start = ThreadTime::now();
    (0..FRAMES).for_each(|_| frame());
    start.elapsed().as_secs_f64() * 1e6 / f64::from(FRAMES)
}

fn main() -> Result<(), prediction::Error> {
    // `cargo test --all-targets` runs this program too, but only `cargo bench` passes the flag.
    if !std::env::args().any(|it| it == "--bench") {
        return Ok(());
    }
    println!("identities  manager alone µs  plugin adds µs  with DrawnState µs");
    for count in [1_000, 10_000] {
        let mut alone = host(count)?;
        let mut plain = app(PredictionPlugin::default(), count)?;
        let mut with_state = app(PredictionPlugin::default().drawn_state::<Mover>(), count)?;
        let mut best = [f64::INFINITY; 3];
        for _ in 0..ROUNDS {
            let round = [
                microseconds(|| alone.update(FRAME).expect("the game makes no mistake")),
                microseconds(|| plain.update()),
                microseconds(|| with_state.update()),
            ];
            best = std::array::from_fn(|index| best[index].min(round[index]));
        }
        let world = with_state.world_mut();
        assert_eq!(
            world.query::<&DrawnState<Mover>>().iter(world).count(),
            count
        );
        let [alone, plain, with_state] = best;
        println!(
            "{count:>10}  {alone:>16.0}  {:>14.0}  {:>18.0}",
            plain - alone,
            with_state - alone
        );
    }
    Ok(())
}
