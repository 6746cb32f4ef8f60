//! An identity that reports each edge of its input. No hook changes its owner, so that a client can
//! tell which of its presses were for it.

use prediction::prelude::*;

#[derive(Input, Default)]
pub struct Button {
    /// Each press in a game has its own number.
    #[predicted(edge)]
    pub press: Option<u64>,
}

#[predicted]
pub struct PressCounter {
    presses: u32,
}

#[derive(Predicted)]
pub struct PressCounted {
    pub press: u64,
    pub counter: IdentityId,
    pub owner: Option<PlayerId>,
}

/// A message that follows a press. Its arrival shows that the link would have carried the press.
#[derive(Predicted)]
pub struct Receipt(pub u64);

impl Signal for Receipt {}

#[derive(Predicted)]
pub struct ReceiptArrived {
    pub press: u64,
    pub tick: u64,
}

#[identity]
impl PredictedIdentity for PressCounter {
    type Input = Button;

    fn simulate(&mut self, button: &Button, sim: &mut Sim) {
        if let Some(press) = button.press {
            self.presses += 1;
            sim.emit(PressCounted {
                press,
                counter: sim.id(),
                owner: sim.owner(),
            });
        }
    }

    #[on]
    fn receive(&mut self, &Receipt(press): &Receipt, sim: &mut Sim) {
        let tick = sim.tick();
        sim.emit(ReceiptArrived { press, tick });
    }
}

/// Those of the player's last connection go, since what that had in flight is lost.
pub fn spawn_for(world: &mut ServerWorld, player: PlayerId) {
    for id in world.ids::<PressCounter>() {
        if world.owner_of(id) == Some(player) {
            world.despawn(id);
        }
    }
    world.spawn(PressCounter { presses: 0 }).owner(player);
}
