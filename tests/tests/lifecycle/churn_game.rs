//! A game in which everything spawns, despawns, adopts, hands over, attaches and emits at random.

use std::collections::BTreeSet;
use std::ops::Range;

use prediction::Random;
use prediction::math::Vec3;
use prediction::prelude::*;
use prediction_tests::support::{logs, modes};

/// The ticks in which anything happens.
pub const ACTIVE: Range<u64> = 100..500;

/// The policies in play.
#[derive(Clone, Copy, Debug)]
pub enum Mix {
    Predicted,
    Relayed,
    Soft,
}

impl Mix {
    fn draw(self, random: &mut Random) -> PredictionPolicy {
        use PredictionPolicy::*;
        let policies: &[_] = match self {
            Self::Predicted => &[FullPrediction],
            Self::Relayed => &[FullPrediction, ServerRelay, PredictedIfOwned],
            Self::Soft => &[
                FullPrediction,
                ServerRelay,
                SoftCorrection,
                PredictedIfOwnedWithSoftFallback,
            ],
        };
        policies[random.range(0..policies.len())]
    }
}

#[derive(Input, Default)]
pub struct Whim {
    #[predicted(edge)]
    act: bool,
    seed: u8,
}

impl Whim {
    pub fn draw(random: &mut Random) -> Self {
        let act = random.chance(0.15);
        Self {
            act,
            seed: if act { random.range(..) } else { 0 },
        }
    }
}

/// A message: the sender's count of those before it.
#[derive(Predicted)]
pub struct Order(pub u32);
impl Signal for Order {}

#[derive(Predicted, Clone, Debug, PartialEq)]
pub struct Mark {
    serial: u64,
    pub to: Option<PlayerId>,
}

struct Nudge(u32);
impl Signal for Nudge {}

/// What the view hooks have been told is there.
#[derive(Default)]
pub struct Census {
    pub present: BTreeSet<(IdentityId, Option<ModuleId>)>,
    pub rolled_back: u32,
}

fn is_present(view: &View) -> bool {
    view.resource::<Census>()
        .present
        .contains(&(view.id(), view.module_id()))
}

fn count(view: &mut View, present: bool) {
    let (key, reason) = ((view.id(), view.module_id()), view.reason());
    let census = view.resource_mut::<Census>();
    census.rolled_back += u32::from(reason == Reason::RolledBack);
    let changed = if present {
        census.present.insert(key)
    } else {
        census.present.remove(&key)
    };
    assert!(
        changed,
        "{key:?} is told twice that its presence is {present}: {reason:?}"
    );
}

fn meddle(sim: &mut Sim, seed: u64) {
    if !ACTIVE.contains(&sim.tick()) {
        return;
    }
    let random = &mut Random::from_seed(seed ^ sim.random().u64());
    let (things, players) = (sim.ids::<Thing>(), sim.players());
    let [thing, other] = [(); 2].map(|()| things.get(random.range(0..things.len())).copied());
    let player = players.get(random.range(0..=players.len())).copied();
    let policy = sim.resource::<Mix>().draw(random);
    let serial = random.u64();
    match (random.range(0..14), thing) {
        (0..=2, _) if things.len() < 30 => {
            let transform = PredictedTransform::at(Vec3::ZERO);
            let spawn = sim
                .spawn(Thing {
                    transform,
                    value: 0,
                })
                .owner(player);
            match thing {
                Some(parent) if random.chance(0.3) => spawn.parent(parent),
                _ => spawn.policy(policy),
            };
        }
        (3, Some(thing)) => sim.despawn(thing),
        (4, Some(thing)) => sim.set_parent(thing, other.filter(|_| random.chance(0.5))),
        (5, Some(thing)) => sim.set_owner(thing, player),
        (6, Some(thing)) => sim.set_policy(thing, policy),
        (7, Some(thing)) => sim.signal(thing, Nudge(random.range(0..100))),
        (8 | 9, _) => {
            let timer = TimerModule::started(random.range(0.0..1.0));
            sim.add_module(Charm {
                timer,
                value: serial as u32,
            });
        }
        (10, _) => _ = sim.dispose_module::<Charm>(),
        (11, Some(thing)) => {
            let value = sim.get::<Thing>(thing).map_or(0, |it| it.value);
            sim.signal(sim.id(), Nudge(value % 100));
        }
        _ => match player {
            Some(player) => sim.emit_to(
                player,
                Mark {
                    serial,
                    to: Some(player),
                },
            ),
            None => sim.emit(Mark { serial, to: None }),
        },
    }
}

#[predicted]
pub struct Pawn {
    pub orders: u32,
    pub value: u32,
}

#[identity]
impl PredictedIdentity for Pawn {
    type Input = Whim;

    fn simulate(&mut self, input: &Whim, sim: &mut Sim) {
        if input.act {
            meddle(sim, input.seed.into());
        }
    }

    #[on]
    fn obey(&mut self, order: &Order, sim: &mut Sim) {
        assert_eq!(order.0, self.orders);
        self.orders += 1;
        meddle(sim, 0);
    }

    #[on]
    fn nudged(&mut self, nudge: &Nudge, _sim: &mut Sim) {
        self.value += nudge.0;
    }
}

#[predicted]
pub struct Thing {
    #[module]
    transform: PredictedTransform,
    pub value: u32,
}

#[identity]
impl PredictedIdentity for Thing {
    fn simulate(&mut self, sim: &mut Sim) {
        if sim.random().chance(0.04) {
            meddle(sim, 0);
        }
    }

    fn server_simulate(&mut self, sim: &mut ServerSim) {
        if sim.random().chance(0.01) {
            meddle(sim, 0);
        }
    }

    #[on]
    fn nudged(&mut self, nudge: &Nudge, _sim: &mut Sim) {
        self.value += nudge.0;
    }

    #[on]
    fn despawned(&mut self, _: &Despawned, sim: &mut Sim) {
        sim.emit(Mark {
            serial: self.value.into(),
            to: None,
        });
        meddle(sim, 0);
    }

    fn on_appeared(&self, view: &mut View) {
        count(view, true);
    }

    fn on_disposed(&self, view: &mut View) {
        count(view, false);
    }

    fn update_view(&self, _: Option<&Self>, view: &mut View) {
        assert!(is_present(view), "a thing is drawn unannounced");
    }
}

#[predicted]
pub struct Charm {
    #[module]
    timer: TimerModule,
    pub value: u32,
}

#[module(dynamic)]
impl PredictedModule for Charm {
    fn post_simulate(&mut self, sim: &mut Sim) {
        // One in four stays, so that there are modules to compare at the end.
        if self.timer.just_ended() && !self.value.is_multiple_of(4) {
            sim.dispose_this_module();
            meddle(sim, 0);
        }
    }

    fn on_appeared(&self, view: &mut View) {
        count(view, true);
    }

    fn on_disposed(&self, view: &mut View) {
        count(view, false);
    }

    fn update_view(&self, _: Option<&Self>, view: &mut View) {
        assert!(is_present(view), "a charm is drawn unannounced");
    }
}

pub fn game(seed: u64, mix: Mix) -> Game {
    logs::listen();
    modes::game("churn")
        .seed(seed)
        .resource(mix)
        .view_resource(Census::default())
        .identity::<Pawn>()
        .identity::<Thing>()
        .dynamic_module::<Charm>()
        .event::<Mark>()
        .message::<Order>()
        .on_join(|world, join| {
            world
                .spawn(Pawn {
                    orders: 0,
                    value: 0,
                })
                .owner(join.player());
        })
}
