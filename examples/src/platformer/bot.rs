//! A stand-in for a person: it looks at a client's view and sets that client's input.

use prediction::PredictionManager;

use super::game::{Coin, Ferry, Hero, HeroControls, PIT};
use crate::run::own;

/// It jumps when it has got nowhere for this many ticks.
const MAX_STUCK_TICKS: u32 = 10;

/// Heads for the leftmost coin, jumps at what is in its way, and takes the ferry.
#[derive(Default)]
pub struct HeroBot {
    last_x: f32,
    ticks_stuck: u32,
}

impl HeroBot {
    /// Sets the client's input for the coming tick.
    pub fn play(&mut self, client: &mut PredictionManager) {
        let controls = self.decide(client).unwrap_or_default();
        client.set_input(controls);
    }

    fn decide(&mut self, client: &PredictionManager) -> Option<HeroControls> {
        let hero = own::<Hero>(client)?;
        let ferry = client.view::<Ferry>().next()?.position().x;
        let coins = client.view::<Coin>().map(|coin| coin.position());
        let (at, coin) = (hero.position(), coins.min_by(|a, b| a.x.total_cmp(&b.x))?);
        let to_coin = coin - at;

        let ahead = at.x + 0.7 * to_coin.x.signum();
        let has_floor = !PIT.contains(&ahead) || (ahead - ferry).abs() < Ferry::HALF_SIZE.x + 0.1;
        let run = if has_floor {
            (to_coin.x * 2.0).clamp(-1.0, 1.0)
        } else {
            0.0
        };

        let moved = (at.x - std::mem::replace(&mut self.last_x, at.x)).abs();
        let is_stuck = run.abs() > 0.5 && moved < 0.005;
        self.ticks_stuck = if is_stuck { self.ticks_stuck + 1 } else { 0 };
        let is_overhead = to_coin.y > 1.0 && to_coin.x.abs() < 2.5;
        let jump = hero.ground().is_some() && (is_overhead || self.ticks_stuck > MAX_STUCK_TICKS);
        Some(HeroControls { run, jump })
    }
}
