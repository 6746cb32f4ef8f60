//! Impossible settings and unregistered types give errors that name the mend.

use crate::game::*;

#[test]
fn a_manager_and_what_it_is_made_from_are_send_and_sync() {
    fn shareable<T: Send + Sync + 'static>(value: T) -> T {
        std::thread::spawn(|| value).join().unwrap()
    }
    let transport = prediction::transport::LinkServer::new(Link::default()).unwrap();
    let mut host = shareable(PredictionManager::host(shareable(game()), transport).unwrap());
    shareable(host.update(TICK)).unwrap();
    assert_eq!(host.local_tick(), 1);
}

#[test]
fn an_impossible_setting_is_named_with_its_bounds() {
    let cases: [(fn() -> Game, _); 8] = [
        (|| game().tick_rate(0), ["tick_rate", "1 to 240"]),
        (|| game().tick_rate(241), ["tick_rate", "241"]),
        (
            || game().max_prediction(Duration::MAX),
            ["max_prediction", "4s"],
        ),
        (|| game().input_repeat(ms(1001)), ["input_repeat", "1s"]),
        (|| game().timeout(Duration::ZERO), ["timeout", "500ms"]),
        (|| game().max_players(0), ["max_players", "4096"]),
        (|| game().max_identities(0), ["max_identities", "1000000"]),
        (
            || game().max_packets_per_tick(1),
            ["max_packets_per_tick", "2 to 64"],
        ),
    ];
    let mut net = TestNet::new(game, Link::default()).unwrap();
    for (game, words) in cases {
        assert_names(TestNet::new(game, Link::default()).err().unwrap(), &words);
        assert_names(
            net.connect_with(game(), JoinRequest::default())
                .unwrap_err(),
            &words,
        );
    }
    let request = JoinRequest::default().payload([0; 4097]);
    assert_names(
        net.connect_with(game(), request).unwrap_err(),
        &["payload", "4096"],
    );
    assert_names(
        TestNet::new(game, Link::default().loss(5.0)).err().unwrap(),
        &["loss", "0 to 1"],
    );
}

#[test]
fn the_extremes_of_the_settings_play() {
    let games: [fn() -> Game; 4] = [
        || game().tick_rate(1),
        || {
            game()
                .tick_rate(5)
                .input_repeat(ms(0))
                .max_prediction(ms(100))
        },
        || {
            game()
                .tick_rate(240)
                .input_repeat(ms(1000))
                .max_prediction(ms(4000))
        },
        || {
            game()
                .timeout(ms(500))
                .max_players(1)
                .max_packets_per_tick(2)
        },
    ];
    for (index, game) in games.into_iter().enumerate() {
        let (mut net, client) = joined(game, Link::default());
        net.client_mut(client).set_input(Controls::JUMP);
        net.run_ticks(60).unwrap();
        assert_eq!(server_pawn(&net, client).jumps, 1, "game {index}");
        converges(&mut net);
    }
}

#[derive(Predicted)]
struct Stray;
impl Signal for Stray {}

#[derive(Input, Default)]
struct Pedal(bool);

#[test]
fn an_unregistered_type_is_named_with_the_call_that_registers_it() {
    let starting = || Game::new("bare").on_start(|world| _ = world.spawn(Rock(0)));
    assert_names(
        TestNet::new(starting, Link::default()).err().unwrap(),
        &[".identity::<", "Rock"],
    );

    let (mut net, client) = joined(game, Link::default());
    let emitted = net.server_mut().with_world(|world| world.emit(Stray));
    assert_names(emitted.unwrap_err(), &[".event::<", "Stray"]);
    let pawn = own::<Pawn>(net.client(client));
    assert_names(
        net.client_mut(client).send(pawn, Stray).unwrap_err(),
        &[".message::<", "Stray"],
    );
    net.client_mut(client).set_input(Pedal(true));
    assert_names(net.run_ticks(1).unwrap_err(), &["Pedal", "type Input"]);
    converges(&mut net);

    let glowless = || {
        let game = Game::new("bare").identity::<Pawn>().identity::<Shot>();
        game.on_join(|world, join| _ = world.spawn(Pawn::default()).owner(join.player()))
    };
    let mut net = TestNet::hosted(glowless, Link::default()).unwrap();
    net.server_mut().set_input(Controls {
        fire: true,
        ..Controls::default()
    });
    assert_names(
        net.run_ticks(1).unwrap_err(),
        &[".dynamic_module::<", "Glow"],
    );
}

#[predicted]
struct Bag {
    #[predicted(max_len = 3)]
    items: Vec<u8>,
}

#[identity]
impl PredictedIdentity for Bag {}

#[predicted]
struct Tag(u64);

#[identity]
impl PredictedIdentity for Tag {}

#[test]
fn a_list_over_its_max_len_is_an_error_and_the_game_recovers() {
    let (mut net, client) = joined(|| game().identity::<Bag>(), Link::default());
    let bag = spawn(
        &mut net,
        Bag {
            items: vec![1, 2, 3],
        },
    );
    net.run_ticks(20).unwrap();
    edit(&mut net, bag, |bag: &mut Bag| bag.items.push(4));
    for _ in 0..20 {
        assert_names(
            net.run_ticks(1).unwrap_err(),
            &["Bag", "`items`", "max_len"],
        );
        assert_eq!(
            net.client(client).current::<Bag>(bag).unwrap().items,
            [1, 2, 3]
        );
    }
    edit(&mut net, bag, |bag: &mut Bag| _ = bag.items.remove(0));
    converges(&mut net);
    assert_eq!(net.client(client).stats().bad_packets, 0);
}

#[test]
fn a_list_over_its_max_len_holds_up_nothing_else() {
    // A few, and so many that they are left out together.
    for count in [1, 5, 400] {
        let link = Link::default().loss(0.05).seed(3);
        let (mut net, client) = joined(|| game().identity::<Bag>().identity::<Tag>(), link);
        let tag = spawn(&mut net, Tag(0));
        let bags: Vec<_> = (0..2 * count)
            .map(|_| spawn(&mut net, Bag { items: vec![1] }))
            .collect();
        net.run_ticks(20).unwrap();
        for bag in bags.iter().step_by(2) {
            edit(&mut net, *bag, |bag: &mut Bag| bag.items = vec![2; 4]);
        }
        edit(&mut net, bags[1], |bag: &mut Bag| bag.items = vec![3]);
        let newborn = spawn(&mut net, Bag { items: vec![2; 4] });
        // Longer than baselines are kept.
        for tick in 1..400 {
            edit(&mut net, tag, |tag: &mut Tag| tag.0 = tick);
            assert_names(net.run_ticks(1).unwrap_err(), &["Bag", "max_len"]);
            let seen = net.client(client).verified::<Tag>(tag).unwrap().0;
            assert!(seen + 2 * ROUND_TRIP >= tick, "{seen} at {tick}");
        }
        let items = |id| Some(net.client(client).current::<Bag>(id).ok()?.items.clone());
        assert_eq!(items(bags[0]), Some(vec![1]));
        assert_eq!(items(bags[1]), Some(vec![3]));
        assert_eq!(items(newborn), None);

        for bag in bags.iter().chain([&newborn]) {
            edit(&mut net, *bag, |bag: &mut Bag| bag.items.truncate(3));
        }
        converges(&mut net);
        assert_eq!(net.client(client).stats().bad_packets, 0);
    }
}

#[test]
fn a_client_cannot_change_the_world() {
    let (mut net, client) = joined(game, Link::default());
    let result = net.client_mut(client).with_world(|_| panic!("it ran"));
    assert!(matches!(result, Err(Error::NotServer)));
}

#[test]
fn a_frame_of_any_length_does_bounded_work() {
    let (mut net, client) = joined(game, Link::default());
    let before = net.server().local_tick();
    net.run_frame(Duration::ZERO).unwrap();
    net.run_frame(Duration::MAX).unwrap();
    assert_eq!(net.server().local_tick(), before + 15);
    net.set_clock_speed(client, f64::INFINITY);
    net.run_ticks(1).unwrap();
    net.set_clock_speed(client, 1.0);
    converges(&mut net);
}

#[test]
fn a_timeout_of_too_few_ticks_is_refused() {
    let hasty = || game().tick_rate(2).timeout(ms(500));
    let error = TestNet::new(hasty, Link::default()).expect_err("it is refused");
    assert_names(error, &["timeout", "8 ticks"]);
}
