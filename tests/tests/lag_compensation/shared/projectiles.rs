//! A projectile can fly among the targets as its shooter sees them.

use prediction::math::Vec3;
use prediction::prelude::*;
use prediction::testing::{ClientId, Link, SyncTest, TestNet};
use prediction_physics::ColliderRollback;
use prediction_tests::support::modes;
use prediction_tests::support::net::{converges, joined, ms, server};

use super::dim::{Collider, Hitbox, Impact, Physics, Projectile, half_extents, v};
use super::fighters::{Aim, POLICIES};
use super::game::{LANE, Prop};

const RUN_SPEED: f32 = 6.0;
const ARROW_SPEED: f32 = 40.0;
const RADIUS: f32 = 0.3;
const SHOTS: u32 = 17;

#[predicted]
struct Runner {
    #[module]
    transform: PredictedTransform,
    #[module]
    collider: Collider,
    #[module]
    hitbox: Hitbox,
    #[module]
    hittable: ColliderRollback,
    wounds: u32,
}

impl Runner {
    fn new(solid: bool) -> Self {
        let mut collider = Collider::ball(RADIUS);
        collider.set_enabled(solid);
        Self {
            transform: PredictedTransform::at(Vec3::Y * LANE),
            collider,
            hitbox: Hitbox::ball(RADIUS).with_layers((!solid).into()),
            hittable: ColliderRollback::new(),
            wounds: 0,
        }
    }
}

#[identity]
impl PredictedIdentity for Runner {
    fn simulate(&mut self, sim: &mut Sim) {
        let x = sim.time() as f32 * RUN_SPEED;
        self.transform.set_position(Vec3::new(x, LANE, 0.0));
    }
}

#[predicted]
struct Arrow {
    #[module]
    projectile: Projectile,
}

#[derive(Predicted)]
struct Thud;

#[identity]
impl PredictedIdentity for Arrow {
    #[on]
    fn strike(&mut self, hit: &Impact, sim: &mut Sim) {
        if let Ok(runner) = sim.get_mut::<Runner>(hit.other) {
            runner.wounds += 1;
            sim.emit(Thud);
        }
    }
}

#[predicted]
struct Bow {
    compensated: bool,
}

#[identity]
impl PredictedIdentity for Bow {
    type Input = Aim;

    fn simulate(&mut self, aim: &Aim, sim: &mut Sim) {
        if aim.fire {
            let projectile = Projectile::new(v(aim.x, 0.0), v(0.0, ARROW_SPEED))
                .with_gravity_scale(0.0)
                .with_lag_compensation(sim.owner().filter(|_| self.compensated));
            sim.spawn(Arrow { projectile });
        }
    }
}

fn game(compensated: bool, solid: bool, policy: PredictionPolicy) -> Game {
    modes::game("archery")
        .plugin(Physics::default())
        .identity::<Runner>()
        .identity::<Bow>()
        .identity::<Arrow>()
        .identity::<Prop>()
        .event::<Thud>()
        .on_start(move |world| {
            world.spawn(Runner::new(solid)).policy(policy);
        })
        .on_join(move |world, join| {
            world.spawn(Bow { compensated }).owner(join.player());
        })
}

/// Leads the drawn runner by an arrow's flight. Gives the server's hits, and the shooter's that
/// were never taken back.
fn volley(net: &mut TestNet, shooter: Option<ClientId>) -> [u32; 2] {
    let mut shown = 0;
    for tick in 0..SHOTS * 30 + 60 {
        let peer = match shooter {
            Some(client) => net.client_mut(client),
            None => net.server_mut(),
        };
        shown += peer.events::<Thud>().count() as i32;
        shown -= 1000 * peer.cancelled_events::<Thud>().count() as i32;
        let drawn = peer.view::<Runner>().next().unwrap().transform.position().x;
        // An arrow leaves in the tick after the input's.
        let x = drawn + RUN_SPEED * (LANE / ARROW_SPEED + 1.0 / 60.0);
        let fire = tick < SHOTS * 30 && tick % 30 == 0;
        peer.set_input(Aim { x, fire });
        net.run_ticks(1).unwrap();
    }
    let runner = net
        .server()
        .current::<Runner>(net.server().ids::<Runner>()[0]);
    [runner.unwrap().wounds, shown.max(0) as u32]
}

fn link() -> Link {
    Link::default().rtt(ms(150))
}

#[test]
fn well_led_arrows_hit_under_every_policy() {
    for (policy, solid) in POLICIES
        .into_iter()
        .flat_map(|it| [(it, false), (it, true)])
    {
        let (mut net, client) = joined(move || game(true, solid, policy), link());
        assert_eq!(
            volley(&mut net, Some(client)),
            [SHOTS; 2],
            "{policy:?} {solid}"
        );
    }
}

#[test]
fn without_the_setting_they_pass_behind_a_relayed_runner() {
    let relayed = || game(false, true, PredictionPolicy::ServerRelay);
    let (mut net, client) = joined(relayed, link());
    assert_eq!(volley(&mut net, Some(client))[0], 0);
}

#[test]
fn the_caps_hold_for_arrows() {
    let capped = || {
        let game = game(true, true, PredictionPolicy::ServerRelay);
        game.max_lag_compensation(ms(50))
            .max_relayed_lag_compensation(ms(50))
    };
    let (mut net, client) = joined(capped, link());
    assert_eq!(volley(&mut net, Some(client))[0], 0);
}

#[test]
fn a_hosts_arrows_hit() {
    let relayed = || game(true, false, PredictionPolicy::ServerRelay);
    let mut net = TestNet::hosted(relayed, link()).unwrap();
    net.run_ticks(10).unwrap();
    assert_eq!(volley(&mut net, None), [SHOTS; 2]);
}

#[test]
fn a_wall_still_stops_them() {
    let (mut net, client) = joined(|| game(true, true, PredictionPolicy::ServerRelay), link());
    let wall = Prop::wall(0.0, LANE / 2.0, Collider::cuboid(half_extents(500.0, 0.1)));
    server(&mut net, |world| world.spawn(wall).id());
    net.run_ticks(30).unwrap();
    assert_eq!(volley(&mut net, Some(client)), [0; 2]);
}

#[test]
fn an_arrow_sticks_in_the_live_runner() {
    for solid in [false, true] {
        let relayed = move || game(true, solid, PredictionPolicy::ServerRelay);
        let (mut net, client) = joined(relayed, link().loss(0.05).seed(3));
        volley(&mut net, Some(client));
        let server = net.server();
        let runner = server.ids::<Runner>()[0];
        let center = server
            .current::<Runner>(runner)
            .unwrap()
            .transform
            .position();
        assert_eq!(server.ids::<Arrow>().len(), SHOTS as usize);
        for id in server.ids::<Arrow>() {
            let arrow = &server.current::<Arrow>(id).unwrap().projectile;
            assert_eq!(arrow.resting_on(), Some(runner));
            let gap = arrow.transform().position().distance(center) - RADIUS - arrow.radius();
            assert!(gap.abs() < 0.005, "{gap}");
        }
    }
}

#[test]
fn arrows_fly_on_after_their_shooter_has_left() {
    let (mut net, client) = joined(|| game(true, true, PredictionPolicy::ServerRelay), link());
    let watcher = net.connect().unwrap();
    net.client_mut(client).set_input(Aim {
        x: -50.0,
        fire: true,
    });
    net.run_ticks(20).unwrap();
    net.disconnect(client);
    converges(&mut net);
    let arrow = net.client(watcher).view::<Arrow>().next().unwrap();
    assert!(arrow.projectile.position().y > ARROW_SPEED * 2.0);
}

#[test]
fn replays_repeat_their_flight() {
    let test = SyncTest::new(|| game(true, false, PredictionPolicy::ServerRelay));
    let aim = |tick: u64| Aim {
        x: (tick + 16) as f32 / 60.0 * RUN_SPEED,
        fire: tick.is_multiple_of(9),
    };
    test.inputs(move |tick, _, _| aim(tick))
        .run_ticks(90)
        .unwrap();
}
