//! How far each player has come.

use std::collections::BTreeMap;

use prediction::math::Vec3;
use prediction::{PlayerId, PredictionManager};

use super::example::Pawn;

/// Bounds the memory of a server that runs without end. Later players go unreported.
const MAX_PLAYERS: usize = 4096;

/// Adds up how far each pawn has moved in the server's states, so never by prediction. Teleports
/// don't count.
pub struct Odometer {
    /// As in "metres rolled".
    pub verb: &'static str,
    players: BTreeMap<PlayerId, Mileage>,
}

struct Mileage {
    end: Vec3,
    teleports: u32,
    metres: f64,
}

impl Odometer {
    pub fn of<P: Pawn>() -> Self {
        Self {
            verb: P::MOVED,
            players: BTreeMap::new(),
        }
    }

    /// Call this after each update.
    pub fn observe<P: Pawn>(&mut self, manager: &PredictionManager) {
        for id in manager.ids::<P>() {
            if let (Some(owner), Ok(pawn)) = (manager.owner_of(id), manager.verified::<P>(id)) {
                if self.players.len() >= MAX_PLAYERS && !self.players.contains_key(&owner) {
                    continue;
                }
                let (end, teleports) = pawn.place();
                let mileage = self.players.entry(owner).or_insert(Mileage {
                    end,
                    teleports,
                    metres: 0.0,
                });
                if mileage.teleports == teleports {
                    mileage.metres += f64::from(mileage.end.distance(end));
                }
                (mileage.end, mileage.teleports) = (end, teleports);
            }
        }
    }

    pub fn metres(&self) -> impl Iterator<Item = (PlayerId, f64)> {
        self.players
            .iter()
            .map(|(player, mileage)| (*player, mileage.metres))
    }
}
