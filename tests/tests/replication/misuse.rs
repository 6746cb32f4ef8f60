//! A game that misuses the API gets errors that name the fix, and plays on.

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
fn an_update_of_any_length_does_bounded_work() {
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
