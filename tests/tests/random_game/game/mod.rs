//! The game that every peer plays.

mod behaviour;
pub mod commands;
pub mod machines;
pub mod markers;
pub mod pawn;
pub mod press_counter;
pub mod rounds;
pub mod states;
pub mod view_log;

use std::time::Duration;

use prediction::StateChanged;
use prediction::math::Vec3;
use prediction::prelude::*;
use prediction_physics::prelude::*;

use crate::random::Draw;
use crate::setup::{InputDelay, Setup};
use commands::spawn_prop;
use markers::{Beacon, Ferry, Passenger, Runner};
use press_counter::{PressCounted, PressCounter, Receipt, ReceiptArrived};
use rounds::{Referee, Round, Secret};
use states::{
    Buff, Bullet, Car, Crate, Flail, Floor, Letter, LetterArrived, Mover, News, Note, Pawn, Store,
    Trigger, Vote,
};
use view_log::ViewLog;

/// A client with this payload is rejected.
pub const UNWELCOME: &str = "no";
const MAX_PAWNS: usize = 8;

pub fn game(setup: Setup) -> Game {
    let game = Game::new("random")
        .seed(setup.seed)
        .tick_rate(setup.tick_rate)
        .replication(setup.replication)
        .send_rate(setup.send_rate)
        .replay(setup.replay)
        .max_packets_per_tick(setup.max_packets_per_tick)
        .kill_cam(Duration::from_secs(1))
        .plugin(Physics3d::default())
        .resource(setup)
        .view_resource(ViewLog::default())
        .identity::<Floor>()
        .identity::<Mover>()
        .identity::<Pawn>()
        .identity::<Store>()
        .identity::<Crate>()
        .identity::<Trigger>()
        .priority_for::<Bullet>(4.0)
        .identity::<PressCounter>()
        .identity::<Runner>()
        .identity::<Beacon>()
        .identity::<Ferry>()
        .identity::<Passenger>()
        .identity::<Car>()
        .identity::<Referee>()
        .dynamic_module::<Buff>()
        .dynamic_module::<PredictedCollider>()
        .dynamic_module::<ColliderRollback>()
        .dynamic_module::<PredictedJoint>()
        .dynamic_module::<Flail>()
        .event::<Note>()
        .event::<LetterArrived>()
        .event::<PressCounted>()
        .event::<ReceiptArrived>()
        .event::<StateChanged<Round>>()
        .server_message::<News>()
        .client_message::<Vote>()
        .message::<Letter>()
        .message::<Receipt>()
        .on_start(start)
        .on_join(|world, join| {
            if join.payload() == UNWELCOME.as_bytes() {
                return join.reject("unwelcome");
            }
            spawn_pawn(world, join.player());
            press_counter::spawn_for(world, join.player());
        })
        .on_leave(|world, leave| {
            if world.random().chance(0.5) {
                leave.keep_owned();
            }
        });
    let game = match setup.has_secrets() {
        true => game.dynamic_module::<Secret>(),
        false => game,
    };
    let game = match setup.input_delay {
        InputDelay::Fixed(ticks) => game.input_delay(ticks),
        InputDelay::AutomaticUpTo(ticks) => game.automatic_input_delay(ticks),
    };
    let game = match setup.refresh_rate {
        Some(rate) => game
            .refresh_rate_for::<Mover>(rate)
            .refresh_rate_for::<Pawn>(rate)
            .refresh_rate_for::<Store>(rate)
            .refresh_rate_for::<Crate>(rate)
            .refresh_rate_for::<Car>(rate)
            .refresh_rate_for::<Trigger>(rate)
            .refresh_rate_for::<Bullet>(rate)
            .refresh_rate_for::<Runner>(rate)
            .refresh_rate_for::<Beacon>(rate)
            .refresh_rate_for::<Passenger>(rate),
        None => game,
    };
    if setup.hides_by_distance {
        game.visible_within::<Mover>(8.0, 9.0)
            .visible_within::<Crate>(8.0, 10.0)
    } else {
        game
    }
}

fn start(world: &mut ServerWorld) {
    world.spawn(Floor {
        transform: PredictedTransform::at(Vec3::NEG_Y * 0.5),
        collider: PredictedCollider::cuboid(Vec3::new(100.0, 0.5, 100.0)),
    });
    if world.resource::<Setup>().whole_match {
        let round = PredictedStateMachine::new(Round::Break);
        world.spawn(Referee {
            round,
            open_states: 0,
        });
    }
    let mut random = world.random();
    for _ in 0..12 {
        spawn_prop(world, &mut random, None);
    }
}

fn spawn_pawn(world: &mut ServerWorld, player: PlayerId) {
    if world.ids::<Pawn>().len() < MAX_PAWNS {
        let position = world.random().point(5.0) + Vec3::Y;
        let pawn = Pawn {
            character: PredictedCharacter::new(PredictedCollider::capsule(0.5, 0.4)).at(position),
            rollback: ColliderRollback::default(),
            rise: 0.0,
        };
        world.spawn(pawn).owner(player);
    }
}
