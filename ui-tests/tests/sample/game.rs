// A game that uses every macro. It is included under several sets of names and lints, so it names
// the library `library` and everything else by its whole path.

/// An input.
#[derive(library::Input, ::core::default::Default, ::core::fmt::Debug)]
pub struct Stick {
    #[predicted(range = -1.0..=1.0, precision = 0.01)]
    push: f32,
    #[predicted(edge)]
    fire: ::core::primitive::bool,
}

/// Plain, generic data.
#[derive(library::Predicted, ::core::fmt::Debug)]
pub enum Slot<T> {
    /// A unit variant.
    Empty,
    /// A tuple variant.
    One(T),
    /// A struct variant.
    Many {
        /// A collection.
        #[predicted(max_len = 4)]
        items: ::std::collections::BTreeMap<u8, T>,
    },
}

/// A signal.
#[derive(::core::fmt::Debug)]
pub struct Damage(i32);
impl library::Signal for Damage {}

/// A static module.
#[library::predicted]
#[derive(::core::fmt::Debug)]
pub struct Health {
    #[predicted(range = 0..=100, snap)]
    current: i32,
}

#[library::module]
impl library::PredictedModule for Health {
    #[on]
    fn hurt(&mut self, damage: &Damage, _: &mut library::Sim<'_>) {
        self.current -= damage.0;
    }

    #[on]
    fn die(&mut self, _: &library::Despawned, _: &mut library::Sim<'_>) {
        self.current = 0;
    }
}

/// A generic dynamic module.
#[library::predicted]
#[derive(::core::fmt::Debug)]
pub struct Burn<const DAMAGE: i32>;

#[library::module(dynamic)]
impl<const DAMAGE: i32> library::PredictedModule for Burn<DAMAGE> {
    fn simulate(&mut self, sim: &mut library::Sim<'_>) {
        sim.signal(sim.id(), Damage(DAMAGE));
        sim.dispose_this_module();
    }
}

/// An identity with an input.
#[library::predicted]
#[derive(::core::fmt::Debug)]
pub struct Player {
    #[module]
    health: Health,
    #[predicted(half, angle)]
    heading: f32,
    slot: Slot<u16>,
}

#[library::identity]
impl library::PredictedIdentity for Player {
    type Input = Stick;
    const POLICY: library::PredictionPolicy = library::PredictionPolicy::PredictedIfOwned;

    fn simulate(&mut self, input: &Self::Input, sim: &mut library::Sim<'_>) {
        self.heading += input.push;
        if input.fire {
            let _ = sim.add_module(Burn::<7>);
        }
    }

    // `Sim` refuses these calls; `ServerSim`, which derefs to it, must not.
    fn server_simulate(&mut self, sim: &mut library::ServerSim<'_>) {
        let (push, fire) = (0.5, self.heading == 0.0);
        sim.set_input(sim.id(), Stick { push, fire });
        for player in sim.players() {
            sim.hide_from(sim.id(), player);
            sim.show_to(sim.id(), player);
            if self.health.current == 0 {
                sim.kick(player, "burnt");
            }
        }
    }
}

/// An identity without one.
#[library::predicted]
#[derive(::core::fmt::Debug)]
pub struct Stopwatch(u32);

#[library::identity]
impl library::PredictedIdentity for Stopwatch {
    #[allow_nondeterminism]
    fn simulate(&mut self, _: &mut library::Sim<'_>) {
        let _ = ::std::time::Instant::now();
        self.0 += 1;
    }
}

/// The player's health after one burn, as a client has it.
fn health_after_a_burn() -> i32 {
    let game = || {
        library::Game::new("sample")
            .identity::<Player>()
            .identity::<Stopwatch>()
            .dynamic_module::<Burn<7>>()
            .on_start(|world| {
                let _ = world.spawn(Stopwatch(0));
                let _ = world.spawn(Player {
                    health: Health { current: 100 },
                    heading: 0.0,
                    slot: Slot::One(3),
                });
            })
    };
    let link = <library::testing::Link as ::core::default::Default>::default();
    let mut net = library::testing::TestNet::new(game, link).unwrap();
    let client = net.connect().unwrap();
    net.run_ticks(30).unwrap();
    let id = net.server().ids::<Player>()[0];
    let player = net.client(client).verified::<Player>(id).unwrap();
    player.health.current
}

#[test]
fn the_game_runs() {
    ::core::assert_eq!(health_after_a_burn(), 93);
}
