//! The smallest game: a runner, whose player is 200 ms from the server and does not wait for it.

use std::time::Duration;

use prediction::prelude::*;
use prediction::testing::{Link, TestNet};

/// What the player sends each tick.
#[derive(Input, Default)]
struct Stick {
    #[predicted(range = -1.0..=1.0)]
    x: f32,
}

/// What the server sends back, and a rollback restores.
#[predicted]
struct Runner {
    x: f32,
}

#[identity]
impl PredictedIdentity for Runner {
    type Input = Stick;

    // The server runs this, and so does the client, ahead of it.
    fn simulate(&mut self, stick: &Stick, sim: &mut Sim) {
        self.x += stick.x * 6.0 * sim.delta();
    }
}

fn game() -> Game {
    let game = Game::new("minimal").identity::<Runner>();
    game.on_join(|world, join| {
        world.spawn(Runner { x: 0.0 }).owner(join.player());
    })
}

fn main() -> Result<(), prediction::Error> {
    let mut net = TestNet::new(game, Link::default().rtt(Duration::from_millis(200)))?;
    let player = net.connect()?;
    net.run_ticks(60)?;

    // Each render frame: set the input, update, and draw the view.
    for frame in 1..=12 {
        let x = if frame <= 6 { 1.0 } else { 0.0 };
        net.client_mut(player).set_input(Stick { x });
        net.run_frame(Duration::from_millis(50))?;
        for runner in net.client(player).view::<Runner>() {
            let server = net.server().current::<Runner>(runner.id());
            let (drawn, server) = (runner.x, server.map_or(0.0, |it| it.x));
            println!("stick {x}: drawn at {drawn:.2}, on the server at {server:.2}");
        }
    }
    net.settle()?;
    net.check_converged()
}
