//! From `set_input` to the tick that takes it, on every peer.

use prediction_tests::support::modes;

use crate::game::*;

#[derive(Input, Default, Clone, Copy, Debug, PartialEq)]
struct Stick {
    #[predicted(precision = 0.25)]
    rounded: f32,
    #[predicted(range = -5..=5)]
    clamped: i32,
    free: f32,
    /// Each sanitising adds one.
    sanitised: u8,
    /// Each extrapolation adds one.
    repeated: u8,
    #[predicted(edge)]
    tap: bool,
}

/// Holds the input that it last ran with.
#[predicted]
#[derive(Default)]
struct Recorder(Stick);

#[identity]
impl PredictedIdentity for Recorder {
    type Input = Stick;

    fn sanitize_input(input: &mut Stick) {
        input.sanitised += 1;
    }

    fn modify_extrapolated_input(input: &mut Stick) {
        input.repeated += 1;
    }

    fn simulate(&mut self, input: &Stick, _sim: &mut Sim) {
        self.0 = *input;
    }
}

fn recording() -> Game {
    modes::game("recording")
        .identity::<Recorder>()
        .on_join(|world, join| {
            world.spawn(Recorder::default()).owner(join.player());
        })
}

fn recorded(manager: &PredictionManager, id: IdentityId) -> Stick {
    manager.current::<Recorder>(id).unwrap().0
}

#[test]
fn an_input_is_rounded_clamped_cleared_and_sanitised_once_on_every_peer() {
    let mut net = TestNet::hosted(recording, Link::default()).unwrap();
    let [client, observer] = [0, 1].map(|_| net.connect().unwrap());
    let ids = [net.server(), net.client(client)].map(own::<Recorder>);
    net.run_ticks(60).unwrap();
    for free in [f32::NAN, f32::INFINITY, f32::NEG_INFINITY] {
        let raw = Stick {
            rounded: 0.7,
            clamped: 99,
            free,
            ..Stick::default()
        };
        let clean = Stick {
            rounded: 0.75,
            clamped: 5,
            free: 0.0,
            sanitised: 1,
            ..raw
        };
        net.server_mut().set_input(raw);
        net.client_mut(client).set_input(raw);
        net.run_ticks(1).unwrap();
        assert_eq!(recorded(net.server(), ids[0]), clean);
        assert_eq!(recorded(net.client(client), ids[1]), clean);
        net.run_ticks(30).unwrap();
        for id in ids {
            assert_eq!(recorded(net.server(), id), clean);
            let predicted = recorded(net.client(observer), id);
            assert_eq!(
                Stick {
                    repeated: 0,
                    ..predicted
                },
                clean
            );
        }
    }
}

#[test]
fn a_missing_input_repeats_without_edges_for_a_bounded_time_and_then_is_the_default() {
    let (mut net, client) = joined(|| recording().input_repeat(ms(100)), Link::default());
    let id = own::<Recorder>(net.client(client));
    let last = Stick {
        free: 2.0,
        tap: true,
        ..Stick::default()
    };
    net.client_mut(client).set_input(last);
    net.run_ticks(1).unwrap();
    net.set_link(client, Link::default().loss_up(1.0)).unwrap();
    within(&mut net, 10, |net| recorded(net.server(), id).tap);
    for repeated in 1..=6 {
        net.run_ticks(1).unwrap();
        let expected = Stick {
            tap: false,
            sanitised: 1,
            repeated,
            ..last
        };
        assert_eq!(recorded(net.server(), id), expected);
    }
    let idle = Stick {
        sanitised: 1,
        ..Stick::default()
    };
    for _ in 0..300 {
        net.run_ticks(1).unwrap();
        assert_eq!(recorded(net.server(), id), idle);
    }
}

#[test]
fn an_owned_identity_reacts_on_the_next_tick_at_any_latency() {
    for rtt in [0, 20, 100, 300, 1000] {
        let (mut net, client) = joined(game, Link::default().rtt(ms(rtt)));
        let (pawn, before) = (
            own::<Pawn>(net.client(client)),
            net.client(client).local_tick(),
        );
        net.client_mut(client).set_input(Controls::push(1.0));
        net.run_ticks(1).unwrap();
        let predicted = net.client(client).current::<Pawn>(pawn).unwrap().clone();
        assert_eq!((predicted.at, predicted.x), (before + 1, 1.0), "{rtt}");
        within(&mut net, 60, |net| {
            net.server().current(pawn) == Ok(&predicted)
        });
    }
}

fn jumps_from_100_taps(frames_per_second: u32, loss: f64) -> u32 {
    let (mut net, client) = joined(game, Link::default().loss(loss).seed(16));
    let (frame, mut random) = (
        Duration::from_secs(1) / frames_per_second,
        Random::from_seed(16),
    );
    for _ in 0..frames_per_second {
        net.run_frame(frame).unwrap();
    }
    for _ in 0..100 {
        net.client_mut(client).set_input(Controls::JUMP);
        let least = frames_per_second.div_ceil(10);
        for _ in 0..random.range(least..=2 * least) {
            net.run_frame(frame).unwrap();
            net.client_mut(client).set_input(Controls::default());
        }
    }
    converges(&mut net);
    server_pawn(&net, client).jumps
}

#[test]
fn each_tap_is_one_jump_at_any_frame_rate_and_under_loss() {
    for rate in [20, 60, 144, 1000] {
        assert_eq!(
            jumps_from_100_taps(rate, 0.0),
            100,
            "{rate} frames a second"
        );
        let jumps = jumps_from_100_taps(rate, 0.1);
        assert_eq!(jumps, 100, "{rate} frames a second, with loss");
    }
}

#[test]
fn only_the_owner_steers() {
    let (mut net, owner) = joined(game, Link::default());
    let other = net.connect().unwrap();
    let pawn = own::<Pawn>(net.client(owner));
    net.client_mut(other)
        .set_input_for(pawn, Controls::push(1.0));
    net.run_ticks(30).unwrap();
    assert_eq!(server_pawn(&net, owner).x, 0.0);

    // The old owner's inputs are on their way when it changes hands.
    net.client_mut(owner).set_input(Controls::push(1.0));
    net.run_ticks(30).unwrap();
    let x = server_pawn(&net, owner).x;
    net.server_mut()
        .with_world(|world| world.set_owner(pawn, None))
        .unwrap();
    net.run_ticks(30).unwrap();
    let coasted = net.server().current::<Pawn>(pawn).unwrap().x - x;
    assert_eq!(coasted, 0.0);
    converges(&mut net);
}

fn army(pawns: usize) -> Game {
    types().on_join(move |world, join| {
        for _ in 0..pawns {
            world.spawn(Pawn::default()).owner(join.player());
        }
    })
}

#[test]
fn a_player_steers_1024_identities_and_one_of_them_apart() {
    let (mut net, client) = joined(|| army(1024), Link::default());
    let ids = net.server().ids::<Pawn>();
    net.client_mut(client).set_input(Controls::JUMP);
    net.run_ticks(1).unwrap();
    net.client_mut(client).set_input_for(ids[7], Controls::JUMP);
    net.run_ticks(20).unwrap();
    for id in &ids {
        let jumps = net.server().current::<Pawn>(*id).unwrap().jumps;
        assert_eq!(jumps, if *id == ids[7] { 2 } else { 1 });
    }
}

#[test]
fn steering_more_identities_than_the_server_takes_is_an_error() {
    let mut net = TestNet::new(|| army(1025), Link::default()).unwrap();
    let error = net.connect().and_then(|_| net.run_ticks(30)).unwrap_err();
    assert_names(error, &["Pawn", "1024"]);
}

#[derive(Input, Default)]
struct Loadout {
    #[predicted(range = 1..=4)]
    slot: u8,
    sanitized: bool,
}

#[predicted]
struct Strict(u32);

#[identity]
impl PredictedIdentity for Strict {
    type Input = Loadout;

    fn sanitize_input(input: &mut Loadout) {
        input.sanitized = true;
    }

    fn simulate(&mut self, input: &Loadout, _: &mut Sim) {
        assert_eq!((input.slot, input.sanitized), (1, true));
        self.0 += 1;
    }
}

#[test]
fn the_default_input_is_cleaned_like_any_other() {
    let (mut net, client) = joined(|| game().identity::<Strict>(), Link::default());
    let id = spawn(&mut net, Strict(0));
    // Before its first input, with inputs, and after they have expired.
    for owner in [None, net.client(client).local_player(), None] {
        net.server_mut()
            .with_world(|world| world.set_owner(id, owner))
            .unwrap();
        net.run_ticks(60).unwrap();
    }
    assert_eq!(net.server().current::<Strict>(id).unwrap().0, 179);
    converges(&mut net);
}
