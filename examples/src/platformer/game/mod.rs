//! The rules of the platformer. Nothing here knows of networks, clocks or drawing.

mod coins;
mod hero;
mod level;

pub use coins::{Coin, CoinSpawner, Collected};
pub use hero::{Hero, HeroControls};
pub use level::{COINS, Ferry, Ground, PIT, PushableCrate};
use prediction::math::Vec2;
use prediction::prelude::*;
use prediction_physics::prelude::*;

/// Ticks a second.
pub const TICK_RATE: u32 = 60;

/// Stronger than the Earth's, for brisk jumps.
const GRAVITY: Vec2 = Vec2::new(0.0, -28.0);

/// The game, as every peer builds it.
pub fn game() -> Game {
    Game::new("platformer")
        .tick_rate(TICK_RATE)
        .plugin(Physics2d::default().gravity(GRAVITY))
        .identity::<Ground>()
        .identity::<Ferry>()
        .identity::<PushableCrate>()
        .identity::<Coin>()
        .identity::<Hero>()
        .identity::<CoinSpawner>()
        .event::<Collected>()
        .on_start(|world| {
            level::build(world);
            world.spawn(CoinSpawner::default());
        })
        .on_join(|world, join| {
            world.spawn(Hero::at(level::START)).owner(join.player());
        })
}
