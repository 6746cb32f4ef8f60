//! Whatever a client can't foresee arrives as fast as without a refresh rate, by any route.

use prediction::prelude::*;
use prediction::testing::{Link, TestNet};
use prediction_tests::support::net::{edit, joined, ms, server};

/// How a source's count gets to a sink.
#[derive(Predicted, Clone, Copy, Debug, PartialEq)]
enum Route {
    Get,
    Others,
    Ids,
    Exists,
    Owner,
    GetMut,
    OthersMut,
    Signal,
    Broadcast,
    Spawn,
    Despawn,
    DespawnOfParent,
}

/// What sets the source off.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Cause {
    WithWorld,
    ServerSimulate,
    Input,
    Message,
    /// It goes off by itself, but the client does not predict it.
    Relayed,
    Hidden,
}

#[derive(Input, Default)]
struct Nudge(#[predicted(edge)] bool);

impl Signal for Nudge {}

#[predicted]
struct Source {
    route: Route,
    sink: IdentityId,
    /// Despawned or handed over, for a sink that watches it.
    token: IdentityId,
    is_set_off: bool,
    /// The ticks in which the server alone, and in which any peer, sets it off.
    due: [u64; 2],
}

#[predicted]
struct Token;

#[predicted]
struct Sink {
    route: Route,
    watched: Option<[IdentityId; 2]>,
    is_reached: bool,
}

#[identity]
impl PredictedIdentity for Token {}

#[identity]
impl PredictedIdentity for Source {
    type Input = Nudge;

    fn server_simulate(&mut self, sim: &mut ServerSim) {
        self.is_set_off |= sim.tick() == self.due[0];
    }

    #[on]
    fn nudged(&mut self, _: &Nudge, _: &mut Sim) {
        self.is_set_off = true;
    }

    fn simulate(&mut self, nudge: &Nudge, sim: &mut Sim) {
        self.is_set_off |= nudge.0 || sim.tick() == self.due[1];
        let sink = self.sink;
        match self.route {
            _ if !self.is_set_off => {}
            Route::Get | Route::Others => {}
            Route::Ids | Route::Exists | Route::DespawnOfParent => sim.despawn(self.token),
            Route::Owner => sim.set_owner(self.token, sim.players().first().copied()),
            Route::GetMut => sim.get_mut::<Sink>(sink).unwrap().is_reached = true,
            Route::OthersMut => sim
                .others_mut::<Sink>()
                .for_each(|mut it| it.is_reached = true),
            Route::Signal => sim.signal(sink, Nudge(true)),
            Route::Broadcast => sim.broadcast(Nudge(true)),
            Route::Spawn => {
                _ = sim.spawn(Sink {
                    route: Route::Spawn,
                    watched: None,
                    is_reached: true,
                })
            }
            Route::Despawn => sim.despawn(sink),
        }
    }
}

#[identity]
impl PredictedIdentity for Sink {
    #[on]
    fn nudged(&mut self, _: &Nudge, _: &mut Sim) {
        self.is_reached = true;
    }

    fn simulate(&mut self, sim: &mut Sim) {
        let Some([source, token]) = self.watched else {
            return;
        };
        self.is_reached |= match self.route {
            Route::Get => sim.get::<Source>(source).is_ok_and(|it| it.is_set_off),
            Route::Others => sim.others::<Source>().any(|it| it.is_set_off),
            Route::Ids => sim.ids::<Token>().is_empty(),
            Route::Exists => !sim.exists(token),
            Route::Owner => sim.owner_of(token).is_some(),
            _ => false,
        };
    }
}

/// The ticks from the sink's change on the server until the client's verified states show it.
fn delay(route: Route, cause: Cause, is_sparse: bool, link: Link) -> u64 {
    let game = move || {
        let game = Game::new("causes")
            .identity::<Source>()
            .identity::<Token>()
            .identity::<Sink>()
            .message::<Nudge>();
        match is_sparse {
            true => game
                .refresh_rate_for::<Source>(1)
                .refresh_rate_for::<Token>(1)
                .refresh_rate_for::<Sink>(1),
            false => game,
        }
    };
    let (mut net, watcher): (TestNet, _) = joined(game, Link::default());
    let actor = net.connect().unwrap();
    let [watching, acting] = [watcher, actor].map(|it| net.client(it).local_player().unwrap());
    let start = net.server().local_tick() + 100;
    let (sink, token) = server(&mut net, |world| {
        let token = world.spawn(Token).id();
        let sink = world
            .spawn(Sink {
                route,
                watched: None,
                is_reached: false,
            })
            .id();
        world.set_parent(sink, (route == Route::DespawnOfParent).then_some(token));
        (sink, token)
    });
    let source = server(&mut net, |world| {
        let due = [
            cause == Cause::ServerSimulate,
            [Cause::Relayed, Cause::Hidden].contains(&cause),
        ];
        let due = due.map(|it| if it { start } else { 0 });
        let source = world
            .spawn(Source {
                route,
                sink,
                token,
                is_set_off: false,
                due,
            })
            .owner(acting)
            .id();
        world.get_mut::<Sink>(sink).unwrap().watched = Some([source, token]);
        match cause {
            Cause::Relayed => world.set_policy(source, PredictionPolicy::ServerRelay),
            Cause::Hidden => world.hide_from(source, watching),
            _ => {}
        }
        source
    });
    net.run_ticks(95).unwrap();
    net.set_link(watcher, link).unwrap();
    match cause {
        Cause::WithWorld => edit(&mut net, source, |it: &mut Source| it.is_set_off = true),
        Cause::Input => net.client_mut(actor).set_input(Nudge(true)),
        Cause::Message => net.client_mut(actor).send(source, Nudge(true)).unwrap(),
        Cause::ServerSimulate | Cause::Relayed | Cause::Hidden => {}
    }
    let shows = |peer: &PredictionManager| {
        let is_reached = |id| peer.verified::<Sink>(id).is_ok_and(|it| it.is_reached);
        peer.verified::<Sink>(sink).is_err() || peer.ids::<Sink>().into_iter().any(is_reached)
    };
    let mut ticks = 0;
    for _ in 0..200 {
        net.run_ticks(1).unwrap();
        if shows(net.client(watcher)) {
            return ticks;
        }
        ticks += u64::from(shows(net.server()));
    }
    panic!("{cause:?} never arrived by {route:?}");
}

#[test]
fn every_cause_arrives_by_every_route_with_no_extra_delay() {
    use Route::*;
    let routes = [
        Get,
        Others,
        Ids,
        Exists,
        Owner,
        GetMut,
        OthersMut,
        Signal,
        Broadcast,
        Spawn,
        Despawn,
        DespawnOfParent,
    ];
    let causes = [
        Cause::WithWorld,
        Cause::ServerSimulate,
        Cause::Input,
        Cause::Message,
        Cause::Relayed,
        Cause::Hidden,
    ];
    for (route, cause) in routes
        .into_iter()
        .flat_map(|it| causes.map(|cause| (it, cause)))
    {
        for (index, link) in [
            Link::default(),
            Link::default().loss_down(0.6).jitter(ms(20)),
        ]
        .into_iter()
        .enumerate()
        {
            let [usual, sparse] =
                [false, true].map(|is_sparse| delay(route, cause, is_sparse, link.clone()));
            assert_eq!(sparse, usual, "{cause:?} by {route:?}, on link {index}");
        }
    }
}

#[test]
fn a_cause_that_ends_a_lasting_effect_arrives_at_once() {
    #[predicted]
    struct Drip(Option<IdentityId>);
    #[identity]
    impl PredictedIdentity for Drip {
        fn simulate(&mut self, sim: &mut Sim) {
            if let Some(bucket) = self.0 {
                sim.signal(bucket, Nudge(true));
            }
        }
    }
    #[predicted]
    struct Bucket(u32);
    #[identity]
    impl PredictedIdentity for Bucket {
        #[on]
        fn filled(&mut self, _: &Nudge, _: &mut Sim) {
            self.0 += 1;
        }
    }
    let game = || {
        Game::new("drip")
            .refresh_rate_for::<Drip>(1)
            .refresh_rate_for::<Bucket>(1)
    };
    for (wait, despawns) in [(70, false), (90, false), (110, true), (130, true)] {
        let (mut net, client) = joined(game, Link::default());
        let bucket = server(&mut net, |world| world.spawn(Bucket(0)).id());
        let drip = server(&mut net, |world| world.spawn(Drip(Some(bucket))).id());
        net.run_ticks(wait).unwrap();
        match despawns {
            true => server(&mut net, |world| world.despawn(drip)),
            false => edit(&mut net, drip, |it: &mut Drip| it.0 = None),
        }
        net.run_ticks(6).unwrap();
        let [real, predicted] =
            [net.server(), net.client(client)].map(|it| it.current::<Bucket>(bucket).unwrap().0);
        assert_eq!(predicted, real, "after {wait} ticks");
    }
}
