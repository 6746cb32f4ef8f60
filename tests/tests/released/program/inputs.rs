//! Inputs: their options, their hooks, and who sets them.

use prediction::Error;
use prediction::math::Vec2;
use prediction::prelude::*;
use prediction::testing::{Link, TestNet};

use super::support::{Outcome, Runner, Stride, converge, join, ms, race, run_until, serve, spawn};

#[derive(Input, Clone, Copy, Debug, Default, PartialEq)]
enum Gear {
    #[default]
    Neutral,
    Forward(#[predicted(range = 1..=5)] u8),
}

#[derive(prediction::Input, Clone, Debug, Default, PartialEq)]
struct Controls {
    #[predicted(range = -1.0..=1.0, precision = 0.25)]
    stick: Vec2,
    #[predicted(half, angle)]
    aim: f32,
    exact: f32,
    #[predicted(max_len = 4, snap)]
    keys: Vec<u8>,
    gear: Gear,
    throttle: u8,
    stands_in: bool,
    #[predicted(edge)]
    jump: bool,
    #[predicted(edge)]
    choice: Option<u8>,
    #[predicted(edge)]
    shift: Gear,
}

#[predicted]
#[derive(Default)]
struct Car {
    last: Controls,
    jumps: u32,
    choices: Vec<u8>,
    shifts: u32,
}

#[identity]
impl PredictedIdentity for Car {
    type Input = Controls;

    fn sanitize_input(input: &mut Controls) {
        input.throttle = input.throttle.min(100);
    }

    fn modify_extrapolated_input(input: &mut Self::Input) {
        input.stands_in = true;
    }

    fn simulate(&mut self, input: &Self::Input, _: &mut Sim) {
        self.last = input.clone();
        self.jumps += u32::from(input.jump);
        self.choices.extend(input.choice);
    }

    fn late_simulate(&mut self, sim: &mut Sim) {
        assert!(sim.input::<Stride>().is_none());
        self.shifts += u32::from(sim.input::<Controls>().unwrap().shift != Gear::Neutral);
    }
}

fn cars() -> Game {
    Game::new("cars").identity::<Car>().on_join(|world, join| {
        world.spawn(Car::default()).owner(join.player());
    })
}

#[test]
fn an_input_is_cleaned_and_sanitized_and_its_edges_count_once() -> Outcome {
    let mut net = serve(cars)?;
    let (client, _) = join(&mut net)?;
    let id = net.server().ids::<Car>()[0];
    net.client_mut(client).set_input(Controls {
        stick: Vec2::new(7.0, 0.3),
        aim: 1000.3,
        exact: f32::NAN,
        keys: vec![1, 2],
        gear: Gear::Forward(9),
        throttle: 255,
        stands_in: false,
        jump: true,
        choice: Some(4),
        shift: Gear::Forward(2),
    });
    net.run_ticks(60)?;
    let cleaned = Controls {
        stick: Vec2::new(1.0, 0.25),
        aim: 1000.5,
        keys: vec![1, 2],
        gear: Gear::Forward(5),
        throttle: 100,
        ..Controls::default()
    };
    for peer in [net.server(), net.client(client)] {
        let car = peer.current::<Car>(id)?;
        assert_eq!(car.last, cleaned);
        assert_eq!((car.jumps, &car.choices[..], car.shifts), (1, &[4][..], 1));
    }
    converge(&mut net)
}

#[test]
fn an_edge_waits_for_a_tick() -> Outcome {
    let mut net = TestNet::hosted(cars, Link::default())?;
    net.run_ticks(5)?;
    net.server_mut().set_input(Controls { jump: true, ..Controls::default() });
    net.server_mut().set_input(Controls::default());
    net.run_ticks(5)?;
    assert_eq!(net.server().view::<Car>().next().unwrap().jumps, 1);
    Ok(())
}

#[test]
fn the_last_input_stands_in_for_input_repeat_and_then_the_default() -> Outcome {
    let mut net = serve(|| cars().input_repeat(ms(1000)))?;
    let id = spawn(&mut net, Car::default())?;
    net.run_ticks(5)?;
    let input = Controls { throttle: 9, jump: true, ..Controls::default() };
    net.server_mut().with_world(|world| world.set_input(id, input))?;
    net.run_ticks(45)?;
    let car = net.server().current::<Car>(id)?;
    assert_eq!((car.last.throttle, car.last.stands_in, car.jumps), (9, true, 1));
    net.run_ticks(30)?;
    assert_eq!(net.server().current::<Car>(id)?.last.throttle, 0);
    Ok(())
}

#[test]
fn an_input_can_be_for_one_identity_and_is_predicted() -> Outcome {
    let mut net = TestNet::new(race, Link::default().rtt(ms(300)))?;
    let (client, player) = join(&mut net)?;
    let first = net.server().ids::<Runner>()[0];
    let second = net.server_mut().with_world(|world| world.spawn(Runner::default()).owner(player).id())?;
    net.run_ticks(60)?;
    net.client_mut(client).set_input_for(second, Stride(1));
    run_until(&mut net, |net| net.client(client).current::<Runner>(second).unwrap().distance > 0)?;
    assert_eq!(net.server().current::<Runner>(second)?.distance, 0);
    run_until(&mut net, |net| net.server().current::<Runner>(second).unwrap().distance > 0)?;
    assert_eq!(net.server().current::<Runner>(first)?.distance, 0);

    net.client_mut(client).set_input(Controls::default());
    assert!(matches!(net.run_ticks(1), Err(Error::UnusedInput { .. })));
    Ok(())
}

#[predicted]
struct Bot(Gear);

#[identity]
impl PredictedIdentity for Bot {
    type Input = Gear;

    fn server_simulate(&mut self, sim: &mut ServerSim) {
        sim.set_input(sim.id(), Gear::Forward(3));
    }

    fn simulate(&mut self, input: &Gear, _: &mut Sim) {
        self.0 = *input;
    }
}

#[test]
fn the_server_sets_a_bots_input() -> Outcome {
    let mut net = serve(|| Game::new("bots").identity::<Bot>())?;
    let id = spawn(&mut net, Bot(Gear::Neutral))?;
    let (client, _) = join(&mut net)?;
    assert_eq!(net.client(client).current::<Bot>(id)?.0, Gear::Forward(3));
    converge(&mut net)
}
