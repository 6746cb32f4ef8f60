//! Picking up, carrying and letting go.

use prediction::math::Vec3;
use prediction::prelude::*;
use prediction::testing::TestNet;

use super::game::*;
use super::scripted_game::{CUE, scripted};

fn holder_of(world: &SimWorld) -> IdentityId {
    world.ids::<Zone>()[0]
}

/// A holder at the origin, a cube at (5, 0.5) that it may hold, and a ball that rests against the cube.
fn neighbours_speed(held: bool, script: fn(&mut Sim)) -> f32 {
    let mut net = TestNet::new(move || scripted(script), link()).unwrap();
    spawn(&mut net, floor());
    let holder = spawn(
        &mut net,
        zone(0.0, 0.0, PredictedCollider::ball(0.1).sensor()),
    );
    let mut load = cube(5.0, 0.5);
    load.body.set_kinematic(held);
    load.body.transform_mut().set_relative(held);
    server(&mut net, |world| _ = world.spawn(load).parent(holder));
    let neighbour = spawn(&mut net, ball(6.005, 0.5));
    net.connect().unwrap();
    net.run_ticks(CUE + 2 - net.server().local_tick()).unwrap();
    body(net.server(), neighbour).velocity().length()
}

fn load<'a>(sim: &'a mut Sim) -> &'a mut PredictedRigidbody {
    let id = sim.ids::<Prop>()[0];
    &mut sim.get_mut::<Prop>(id).unwrap().body
}

fn move_holder(sim: &mut Sim, x: f32) {
    let holder = holder_of(sim);
    let transform = &mut sim.get_mut::<Zone>(holder).unwrap().transform;
    transform.set_position(Vec3::X * x);
}

#[test]
fn a_held_body_pushes_when_it_or_its_holder_moves() {
    assert!(neighbours_speed(true, |sim| move_holder(sim, 0.1)) > 1.0);
    assert!(neighbours_speed(true, |sim| load(sim).move_position(v(5.1, 0.5))) > 1.0);
}

#[test]
fn a_pick_up_or_a_teleport_pushes_nothing() {
    let picked_up = neighbours_speed(false, |sim| {
        let body = load(sim);
        body.set_kinematic(true);
        body.transform_mut().set_relative(true);
        body.set_position(v(9.0, 0.5));
    });
    let placed = neighbours_speed(true, |sim| load(sim).set_position(v(9.0, 0.5)));
    let teleported = neighbours_speed(true, |sim| {
        move_holder(sim, 40.0);
        sim.reset_interpolation_of(holder_of(sim));
    });
    let handed_over = neighbours_speed(true, |sim| {
        let other = wall(40.0, 5.0, PredictedCollider::ball(0.1));
        sim.set_parent(sim.ids::<Prop>()[0], sim.spawn(other).id());
    });
    let speeds = [picked_up, placed, teleported, handed_over];
    assert!(speeds.iter().all(|it| *it < 0.1), "{speeds:?}");
}

#[test]
fn what_hangs_from_a_hidden_parent_touches_nothing_at_its_bare_offset() {
    let mut net = net();
    let client = net.connect().unwrap();
    let player = net.client(client).local_player().unwrap();
    spawn(&mut net, floor());
    let holder = zone(40.0, 0.0, PredictedCollider::ball(0.1).sensor());
    let (mut load, mut part) = (cube(0.0, 0.5), wall(9.0, 0.5, PredictedCollider::ball(0.5)));
    load.body.set_kinematic(true);
    load.body.transform_mut().set_relative(true);
    part.transform.set_relative(true);
    let holder = server(&mut net, |world| {
        let holder = world.spawn(holder).hidden().id();
        world.spawn(load).parent(holder).owner(player);
        world.spawn(part).parent(holder).owner(player);
        holder
    });
    let bystanders = [0.5, 9.5].map(|x| (x, spawn(&mut net, ball(x, 0.5))));
    net.run_ticks(20).unwrap();
    for (x, id) in bystanders {
        assert_near(body(net.client(client), id).position(), v(x, 0.5), 0.01);
    }

    net.settle().unwrap();
    net.assert_converged();

    server(&mut net, |world| world.show_to(holder, player));
    let riders = [40.0, 49.0].map(|x| (x, spawn(&mut net, ball(x, 1.5))));
    net.run_ticks(20).unwrap();
    for (x, id) in riders {
        assert_near(body(net.client(client), id).position(), v(x, 1.5), 0.01);
    }
}

#[test]
fn a_collider_that_is_let_go_in_place_leaves_its_parents_body() {
    let mut net = net();
    let parent = prop(
        PredictedRigidbody::kinematic(),
        PredictedCollider::ball(0.5),
    );
    let parent = spawn(&mut net, parent);
    let mut part = wall(3.0, 0.0, PredictedCollider::ball(0.5));
    part.transform.set_relative(true);
    let part = server(&mut net, |world| world.spawn(part).parent(parent).id());
    net.run_ticks(5).unwrap();
    edit(&mut net, part, |it: &mut Wall| {
        it.transform.set_relative(false)
    });
    server(&mut net, |world| world.set_parent(part, None));
    let is_in_place = |net: &mut TestNet| {
        net.run_ticks(5).unwrap();
        let (probe, any) = (QueryShape::ball(0.1), QueryFilter::default());
        server(net, |world| queries(world).check(probe, v(3.0, 0.0), any))
    };
    edit(&mut net, parent, |it: &mut Prop| it.drive = v(0.0, 60.0));
    assert!(is_in_place(&mut net));
    server(&mut net, |world| world.despawn(parent));
    assert!(is_in_place(&mut net));
}

#[predicted]
struct Ragdoll(#[module] PredictedRigidbody);

#[module(dynamic)]
impl PredictedModule for Ragdoll {}

#[test]
fn a_body_cannot_come_with_a_dynamic_module() {
    let refused = TestNet::new(|| game().dynamic_module::<Ragdoll>(), link());
    let error = refused.expect_err("it is refused").to_string();
    assert!(
        error.contains("`Ragdoll`") && error.contains("transform"),
        "{error}"
    );
}

/// A ball in space holds a cube that is half inside it, directly or through a hand. Gives how far
/// along x the ball, and a neighbour that the cube reaches into, have moved.
fn shifts_around_held_cube(ignore: bool, through_hand: bool, ccd: bool) -> [f32; 2] {
    let mut net = net_with(Physics::default().gravity(Vector::ZERO));
    let client = net.connect().unwrap();
    let velocity = v(0.0, if ccd { 90.0 } else { 0.0 });
    let mut holder = ball(0.0, 0.0);
    holder.body = holder.body.with_ccd(ccd).with_velocity(velocity);
    let ids = server(&mut net, |world| {
        let holder = world.spawn(holder).id();
        let mut parent = holder;
        for (x, is_cube) in [(0.0, false), (0.7, true)] {
            let mut held = cube(x, 0.0);
            held.body.set_kinematic(true);
            held.body.transform_mut().set_relative(true);
            held.body.set_ignore_parent(ignore && is_cube);
            held.collider.set_enabled(is_cube);
            if is_cube || through_hand {
                parent = world.spawn(held).parent(parent).id();
            }
        }
        [holder, world.spawn(ball(1.6, 0.0)).id()]
    });
    net.run_ticks(30).unwrap();
    if ignore {
        let [server, client] = [net.server(), net.client(client)].map(|it| body(it, ids[0]));
        assert_eq!([server.velocity(), client.velocity()], [velocity; 2]);
        let flown = velocity * 29.0 / 60.0;
        assert!(server.position().y >= flown.y - 0.01, "{server:?}");
        assert_eq!(tally(net.server(), ids[0]).collisions, (0, 0));
    }
    [(ids[0], 0.0), (ids[1], 1.6)].map(|(id, x)| (body(net.server(), id).position().x - x).abs())
}

#[test]
fn a_held_body_may_leave_its_holder_alone_and_still_push_others() {
    for through_hand in [false, true] {
        let [holder, neighbour] = shifts_around_held_cube(true, through_hand, false);
        assert!(holder == 0.0 && neighbour > 0.05, "{holder} {neighbour}");
        assert_eq!(shifts_around_held_cube(true, through_hand, true)[0], 0.0);
        assert!(shifts_around_held_cube(false, through_hand, false)[0] > 0.1);
    }
}

#[test]
fn a_body_that_is_let_go_meets_its_holder_again() {
    let mut net = net_with(Physics::default().gravity(Vector::ZERO));
    let holder = spawn(&mut net, ball(0.0, 0.0));
    let mut held = cube(0.7, 0.0);
    held.body = PredictedRigidbody::kinematic()
        .at(v(0.7, 0.0))
        .with_ignore_parent(true);
    held.body.transform_mut().set_relative(true);
    let held = server(&mut net, |world| world.spawn(held).parent(holder).id());
    net.run_ticks(10).unwrap();
    assert_eq!(tally(net.server(), holder).collisions.0, 0);
    edit(&mut net, held, |it: &mut Prop| it.body.set_kinematic(false));
    net.run_ticks(10).unwrap();
    assert_eq!(tally(net.server(), holder).collisions.0, 1);
}
