//! The rules of the arena. Nothing here knows of networks, clocks or drawing.
//!
//! | File | Shows how to use |
//! | --- | --- |
//! | `ball.rs` | an input, a body, a policy, a teleport and a kill-cam |
//! | `weapon.rs` | lag compensation and events |
//! | `health.rs` | signals, and a static and a dynamic module |
//! | `grenade.rs` | a predicted spawn, a projectile and a query |
//! | `level.rs` | static colliders and server-only code |

mod ball;
mod grenade;
mod health;
mod level;
mod weapon;

pub use ball::{Ball, Controls, Knockout, WantsKillCam};
pub use grenade::{Explosion, Grenade};
pub use health::{Burn, Health};
pub use level::{Block, Crate, HALF_WIDTH};
use std::time::Duration;

use prediction::Replication;
use prediction::prelude::*;
use prediction_physics::prelude::*;
pub use weapon::{Ammo, Hit, Rewound, Shot};

pub use crate::run::TICK_RATE;

/// The most bots in a match. There is room for one more player.
pub const MAX_BOTS: u16 = 128;

const KILL_CAM_LENGTH: Duration = Duration::from_millis(2500);

/// The game, as every peer builds it. Clients take the server's seed.
pub fn game(seed: u64, replication: Replication) -> Game {
    Game::new("arena")
        .tick_rate(TICK_RATE)
        .max_players(usize::from(MAX_BOTS) + 1)
        .seed(seed)
        .replication(replication)
        .kill_cam(KILL_CAM_LENGTH)
        .plugin(Physics3d::default())
        .identity::<Block>()
        .identity::<Crate>()
        .identity::<Ball>()
        .identity::<Grenade>()
        .dynamic_module::<Burn>()
        .event::<Shot>()
        .event::<Hit>()
        .event::<Rewound>()
        .event::<Explosion>()
        .event::<Knockout>()
        .message::<WantsKillCam>()
        .on_start(level::build)
        .on_join(|world, join| {
            let ball = Ball::at(level::start_of(join.player()));
            world.spawn(ball).owner(join.player());
        })
}
