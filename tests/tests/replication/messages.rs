//! Reliable messages from a client share its packets with inputs.

use prediction_tests::support::modes;

use crate::game::*;

#[derive(Predicted)]
struct Letter {
    number: u32,
    text: String,
}
impl Signal for Letter {}

#[derive(Input, Default)]
struct Doodle(String);

#[predicted]
#[derive(Default)]
struct Mailbox {
    letters: u32,
    doodles: u32,
}

#[identity]
impl PredictedIdentity for Mailbox {
    type Input = Doodle;

    fn simulate(&mut self, input: &Doodle, _sim: &mut Sim) {
        self.doodles += u32::from(!input.0.is_empty());
    }

    #[on]
    fn read(&mut self, letter: &Letter, _sim: &mut Sim) {
        assert_eq!(letter.number, self.letters);
        self.letters += 1;
    }
}

fn post() -> Game {
    modes::game("post")
        .identity::<Mailbox>()
        .message::<Letter>()
        .on_join(|world, join| {
            world.spawn(Mailbox::default()).owner(join.player());
        })
}

fn letter(number: u32, len: usize) -> Letter {
    Letter {
        number,
        text: "x".repeat(len),
    }
}

#[test]
fn messages_arrive_once_and_in_order_on_a_bad_link() {
    let link = Link::default().loss(0.25).duplication(0.25).reordering(0.3);
    let (mut net, client) = joined(post, link);
    let id = own::<Mailbox>(net.client(client));
    for number in 0..2000 {
        let len = if number % 100 == 0 { 15_000 } else { 3 };
        net.client_mut(client)
            .send(id, letter(number, len))
            .unwrap();
    }
    within(&mut net, 900, |net| {
        net.server().current::<Mailbox>(id).unwrap().letters == 2000
    });
    converges(&mut net);
}

#[test]
fn an_update_of_several_ticks_delivers_each_ticks_share() {
    let (mut net, client) = joined(post, Link::default());
    let id = own::<Mailbox>(net.client(client));
    for number in 0..1280 {
        net.client_mut(client).send(id, letter(number, 0)).unwrap();
    }
    let (mut delivered, mut most) = (0, 0);
    for _ in 0..40 {
        net.run_frame(4 * net.server().tick_duration()).unwrap();
        let letters = net.server().current::<Mailbox>(id).unwrap().letters;
        most = most.max(letters - std::mem::replace(&mut delivered, letters));
    }
    assert_eq!((delivered, most), (1280, 4 * 64));
}

#[test]
fn a_full_backlog_is_an_error_and_does_not_crowd_out_inputs() {
    let (mut net, client) = joined(post, Link::default());
    let id = own::<Mailbox>(net.client(client));
    let mut send = |number| net.client_mut(client).send(id, letter(number, 15_000));
    let (sent, error) = (0..100)
        .find_map(|number| Some((number, send(number).err()?)))
        .unwrap();
    assert_names(error, &["backlog is full"]);
    net.client_mut(client).set_input(Doodle("o".repeat(400)));
    within(&mut net, 240, |net| {
        net.server().current::<Mailbox>(id).unwrap().letters == sent
    });
    assert!(net.server().current::<Mailbox>(id).unwrap().doodles > 30);
    assert_eq!(net.server().stats().inputs_missed, 0);
}

#[test]
fn oversized_messages_and_inputs_are_errors() {
    let (mut net, client) = joined(post, Link::default());
    let id = own::<Mailbox>(net.client(client));
    assert_names(
        net.client_mut(client)
            .send(id, letter(0, 17_000))
            .unwrap_err(),
        &["16384"],
    );
    net.client_mut(client).set_input(Doodle("o".repeat(1100)));
    assert_names(net.run_ticks(1).unwrap_err(), &["Mailbox", "1000 bytes"]);
}

#[test]
fn the_server_takes_messages_only_from_the_owner() {
    let (mut net, client) = joined(post, Link::default());
    let id = own::<Mailbox>(net.client(client));
    net.client_mut(client).send(id, letter(0, 1)).unwrap();
    net.server_mut()
        .with_world(|world| world.set_owner(id, None))
        .unwrap();
    net.run_ticks(30).unwrap();
    assert_eq!(net.server().current::<Mailbox>(id).unwrap().letters, 0);
    assert!(matches!(
        net.client_mut(client).send(id, letter(0, 1)),
        Err(Error::NotOwner { .. })
    ));
}

#[derive(Predicted)]
struct Aim(u8);
impl Signal for Aim {}

#[predicted]
struct Turret(Vec<u8>);

#[identity]
impl PredictedIdentity for Turret {
    #[on]
    fn aim(&mut self, aim: &Aim, _: &mut Sim) {
        self.0.push(aim.0);
    }
}

#[predicted]
struct Builder;

#[identity]
impl PredictedIdentity for Builder {
    fn simulate(&mut self, sim: &mut Sim) {
        if sim.tick() == 200 {
            sim.spawn(Turret(Vec::new())).owner(sim.players()[0]);
        }
    }
}

#[test]
fn messages_to_a_predicted_spawn_wait_until_the_server_has_it() {
    for jitter in [0, 40] {
        let building = || {
            game()
                .identity::<Builder>()
                .identity::<Turret>()
                .message::<Aim>()
        };
        let (mut net, client) = joined(building, Link::default().jitter(ms(jitter)).seed(5));
        spawn(&mut net, Builder);
        within(&mut net, 100, |net| {
            !net.client(client).ids::<Turret>().is_empty()
        });
        let turret = own::<Turret>(net.client(client));
        for number in 0..6 {
            net.client_mut(client).send(turret, Aim(number)).unwrap();
            net.run_ticks(1).unwrap();
        }
        net.run_ticks(30).unwrap();
        assert_eq!(
            net.server().current::<Turret>(turret).unwrap().0,
            [0, 1, 2, 3, 4, 5]
        );
    }
}
