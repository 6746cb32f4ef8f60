//! The rules of squad: the team with more kills wins a round, and two rounds win the match.
//!
//! | File | Shows how to use |
//! | --- | --- |
//! | `soldier.rs` | a character, a policy, a private module and a kill-cam |
//! | `limbs.rs` | hitboxes that are derived from an animation |
//! | `weapons.rs`, `rocket.rs` | lag compensation, for a ray and for a projectile |
//! | `referee.rs` | a state machine, and what everyone may know of hidden players |
//! | `director.rs` | joins, groups, messages and levels, on the server |
//! | `team.rs`, `maps.rs` | layers and static colliders |

mod director;
mod limbs;
mod maps;
mod referee;
mod rocket;
mod soldier;
mod team;
mod weapons;

use std::time::Duration;

use prediction::prelude::*;
use prediction_physics::prelude::*;

pub use self::director::{MAX_CHAT_BYTES, Ready, Said, Say, direct};
pub use self::limbs::{Animation, BodyPart};
pub use self::maps::{Block, HALF_WIDTH, MAPS, Material, is_in_sight};
pub use self::referee::{Kill, Referee, Seat, Stage};
pub use self::rocket::{Explosion, Rocket};
pub use self::soldier::{Controls, Soldier};
pub use self::team::{SEATS, Team, WALLS};
pub use self::weapons::{Blow, Hit, MAGAZINE, RANGE, Shot, Weapons};
use crate::run::TICK_RATE;

/// An enemy is sent from within this many metres, which is beyond the reach of any weapon.
pub const SIGHT: f32 = RANGE + 6.0;

/// The game, as every peer builds it.
pub fn game(seed: u64) -> Game {
    Game::new("squad")
        .tick_rate(TICK_RATE)
        .max_players(SEATS.into())
        .seed(seed)
        .kill_cam(Duration::from_millis(2500))
        .plugin(Physics3d::default())
        .identity::<Referee>()
        .identity::<Block>()
        .visible_within::<Soldier>(SIGHT, SIGHT + 3.0)
        .visible_within::<Rocket>(SIGHT, SIGHT + 3.0)
        .event::<Shot>()
        .event::<Hit>()
        .event::<Explosion>()
        .event::<Kill>()
        .client_message::<Ready>()
        .client_message::<Say>()
        .server_message::<Said>()
        .on_start(|world| {
            world.spawn(Referee::in_lobby());
            MAPS[0].build(world);
        })
        .on_join(director::seat)
        .on_leave(director::unseat)
}
