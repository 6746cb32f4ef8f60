//! Shots that land where the shooter saw the target.

use prediction::ViewTick;
use prediction::prelude::*;
use prediction::testing::{Link, TestNet};
use prediction_physics::prelude::*;

use super::dim::{Collider, Line, Scene, Shape, Vector, queries, rewind, xy};
use super::game;
use crate::program::support::{Outcome, assert_near, join, ms, spawn};

/// It runs along x at 10 m/s.
#[predicted]
struct Target {
    #[module]
    transform: PredictedTransform,
    #[module]
    collider: Collider,
    #[module]
    hittable: ColliderRollback,
}

#[identity]
impl PredictedIdentity for Target {
    const POLICY: PredictionPolicy = PredictionPolicy::ServerRelay;

    fn simulate(&mut self, sim: &mut Sim) {
        self.transform.set_position(self.transform.position() + prediction::math::Vec3::X * 10.0 * sim.delta());
    }
}

#[derive(Input, Default)]
struct Trigger {
    x: f32,
    #[predicted(edge)]
    fire: bool,
}

#[predicted]
struct Sniper {
    hit: Option<bool>,
}

#[identity]
impl PredictedIdentity for Sniper {
    type Input = Trigger;

    fn simulate(&mut self, input: &Trigger, sim: &mut Sim) {
        if !input.fire {
            return;
        }
        let seen: ViewTick = sim.lag_compensation_tick();
        assert!(seen.relayed() <= seen.predicted() && seen.predicted() <= sim.tick() as f64);
        assert_eq!(sim.lag_compensation_tick_of(sim.owner().unwrap(), sim.tick()), Some(seen));

        let (at, shape, all) = (xy(input.x, 0.0), Shape::ball(0.1), QueryFilter::default);
        let ray = Line::new(xy(input.x, -5.0), Vector::Y);
        assert!(queries(sim).raycast(ray, 10.0, all()).is_none(), "the target has moved on");
        let past = rewind(sim);
        let scene: Scene = past.try_resolve(seen).unwrap();
        let hit = past.raycast(seen, ray, 10.0, all());
        let answers = [
            !past.raycast_all(seen, ray, 10.0, all()).is_empty(),
            past.shape_cast(seen, shape, ray, 10.0, all()).is_some(),
            !past.shape_cast_all(seen, shape, ray, 10.0, all()).is_empty(),
            !past.overlap(seen, shape, at, all()).is_empty(),
            past.check(seen, shape, at, all()),
            scene.raycast(ray, 10.0, all()).is_some(),
            !scene.raycast_all(ray, 10.0, all()).is_empty(),
            scene.shape_cast(shape, ray, 10.0, all()).is_some(),
            !scene.shape_cast_all(shape, ray, 10.0, all()).is_empty(),
            !scene.overlap(shape, at, all()).is_empty(),
            scene.check(shape, at, all()),
        ];
        assert_eq!(answers, [hit.is_some(); 11]);
        if let Some(hit) = hit {
            assert_near(scene.pose_of(hit.identity).unwrap().position.x, input.x, 0.1);
        }
        self.hit = Some(hit.is_some());
    }
}

/// Whether the server counts a shot through the drawn target as a hit.
fn hits(settings: fn(Game) -> Game) -> Outcome<bool> {
    let game = move || {
        settings(game()).identity::<Target>().identity::<Sniper>().on_join(|world, join| {
            world.spawn(Sniper { hit: None }).owner(join.player());
        })
    };
    let mut net = TestNet::new(game, Link::default().rtt(ms(200)))?;
    let target = Target { transform: Default::default(), collider: Collider::ball(0.3), hittable: ColliderRollback::new() };
    let target = spawn(&mut net, target)?;
    let (client, player) = join(&mut net)?;
    let x = net.client(client).view_of::<Target>(target)?.transform.position().x;
    net.client_mut(client).set_input(Trigger { x, fire: true });
    net.run_ticks(60)?;
    let server = net.server();
    assert!(server.lag_compensation_tick_of(player, server.local_tick()).is_some());
    Ok(server.current::<Sniper>(server.ids::<Sniper>()[0])?.hit.unwrap())
}

#[test]
fn a_shot_hits_what_was_drawn_within_the_caps() -> Outcome {
    assert!(hits(|game| game)?);
    assert!(hits(|game| game.forward_view_offsets(false).max_lag_compensation(ms(300)))?);
    assert!(!hits(|game| game.max_lag_compensation(ms(20)).max_relayed_lag_compensation(ms(50)))?);
    Ok(())
}
