//! Colliders, their settings and their signals.

use std::collections::BTreeSet;

use prediction::prelude::*;
use prediction_physics::prelude::*;

use super::dim::{Body, Collider, SensorEnter, SensorExit, SensorStay, SolidEnter, SolidExit, SolidStay, Vector, degrees, turn, xy};
use super::{Prop, assert_close, body, floor, game, place};
use crate::program::support::{Outcome, assert_near, edit, run_until, serve, spawn};

#[predicted]
struct Listener {
    #[module]
    body: Body,
    #[module]
    collider: Collider,
    /// The signal, the other identity, its tag, and the own tag.
    heard: BTreeSet<(String, IdentityId, u32, u32)>,
}

#[identity]
impl PredictedIdentity for Listener {
    #[on]
    fn land(&mut self, it: &SolidEnter, _: &mut Sim) {
        assert_close(it.normal, Vector::Y, 0.01);
        assert!(it.impulse.y >= 0.0 && it.relative_velocity.y > 1.0);
        assert!(!it.points().is_empty() && it.points().iter().all(|point| point.y.abs() < 0.3));
        self.heard.insert(("collision enter".into(), it.other, it.other_tag, it.tag));
    }

    #[on]
    fn rest(&mut self, it: &SolidStay, _: &mut Sim) {
        assert!([it.normal, it.impulse, it.relative_velocity].iter().chain(it.points()).all(|it| it.is_finite()));
        self.heard.insert(("collision stay".into(), it.other, it.other_tag, it.tag));
    }

    #[on]
    fn lift(&mut self, it: &SolidExit, _: &mut Sim) {
        self.heard.insert(("collision exit".into(), it.other, it.other_tag, it.tag));
    }

    #[on]
    fn enter(&mut self, it: &SensorEnter, _: &mut Sim) {
        self.heard.insert(("trigger enter".into(), it.other, it.other_tag, it.tag));
    }

    #[on]
    fn stay(&mut self, it: &SensorStay, _: &mut Sim) {
        self.heard.insert(("trigger stay".into(), it.other, it.other_tag, it.tag));
    }

    #[on]
    fn exit(&mut self, it: &SensorExit, _: &mut Sim) {
        self.heard.insert(("trigger exit".into(), it.other, it.other_tag, it.tag));
    }
}

#[test]
fn each_signal_comes_if_the_collider_asks_for_it() -> Outcome {
    let masks = [ContactEvents::ALL, ContactEvents::COLLISIONS, ContactEvents::TRIGGERS, ContactEvents::NONE];
    for events in masks.into_iter().chain([ContactEvents::COLLISION_EXIT | ContactEvents::TRIGGER_ENTER]) {
        let mut net = serve(|| game().identity::<Listener>())?;
        let ground = floor(&mut net)?;
        let gate = place(&mut net, 0.0, 3.0, Collider::ball(0.5).sensor().with_tag(2))?;
        let collider = Collider::ball(0.5).with_tag(3).with_events(events);
        let id = spawn(&mut net, Listener { body: Body::dynamic().at(xy(0.0, 5.0)), collider, heard: BTreeSet::new() })?;
        net.run_ticks(120)?;
        net.server_mut().with_world(|world| world.despawn(ground))?;
        net.run_ticks(10)?;

        let signals = [
            (ContactEvents::COLLISION_ENTER, "collision enter", ground, 1),
            (ContactEvents::COLLISION_STAY, "collision stay", ground, 1),
            (ContactEvents::COLLISION_EXIT, "collision exit", ground, 1),
            (ContactEvents::TRIGGER_ENTER, "trigger enter", gate, 2),
            (ContactEvents::TRIGGER_STAY, "trigger stay", gate, 2),
            (ContactEvents::TRIGGER_EXIT, "trigger exit", gate, 2),
        ];
        let asked = signals.into_iter().filter(|signal| events.contains(signal.0));
        let expected: BTreeSet<_> = asked.map(|(_, name, other, tag)| (name.to_owned(), other, tag, 3)).collect();
        assert_eq!(net.server().current::<Listener>(id)?.heard, expected);
    }
    Ok(())
}

#[test]
fn materials_layers_and_offsets_decide_a_contact() -> Outcome {
    let mut net = serve(game)?;
    floor(&mut net)?;
    let mut drop = |x, collider| spawn(&mut net, Prop { body: Body::dynamic().at(xy(x, 2.0)).with_locks(AxisLocks::ROTATION), collider });
    let ghost = drop(-15.0, Collider::ball(0.5).with_layers(2).with_collision_mask(2))?;
    let raised = drop(-12.0, Collider::ball(0.5).with_offset(xy(0.0, -0.5)))?;
    let lying = drop(-9.0, Collider::capsule(0.5, 0.25).with_rotation(turn(90.0)))?;
    let bouncy = drop(-6.0, Collider::ball(0.5).with_restitution(1.0))?;
    let slick = drop(0.0, Collider::ball(0.5).with_friction(0.0))?;
    let rough = drop(10.0, Collider::ball(0.5).with_friction(2.0))?;
    run_until(&mut net, |net| body(net, bouncy).velocity().y > 1.5)?;
    net.run_ticks(120)?;
    assert!(body(&net, ghost).position().y < -5.0);
    assert_near(body(&net, raised).position().y, 1.0, 0.05);
    assert_near(body(&net, lying).position().y, 0.25, 0.05);

    for id in [slick, rough] {
        edit(&mut net, id, |it: &mut Prop| it.body.set_velocity(xy(3.0, 0.0)))?;
    }
    net.run_ticks(30)?;
    assert!(body(&net, slick).velocity().x > 1.0 && body(&net, rough).velocity().x < 0.5);
    Ok(())
}

#[test]
fn setters_show_in_getters() {
    let mut collider = Collider::ball(1.0);
    assert_eq!((collider.tag(), collider.layers(), collider.collision_mask()), (0, 1, u32::MAX));
    assert_eq!((collider.friction(), collider.restitution()), (0.5, 0.0));
    assert!(collider.is_enabled() && !collider.is_sensor());
    collider.set_offset(xy(1.0, 2.0));
    collider.set_rotation(turn(30.0));
    collider.set_tag(3);
    collider.set_layers(4);
    collider.set_collision_mask(5);
    collider.set_friction(0.25);
    collider.set_restitution(0.75);
    collider.set_events(ContactEvents::TRIGGER_ENTER.union(ContactEvents::TRIGGER_STAY));
    collider.set_sensor(true);
    collider.set_enabled(false);
    collider.set_shape(&Collider::cuboid(Vector::ONE));
    assert_eq!((collider.offset(), collider.tag(), collider.layers(), collider.collision_mask()), (xy(1.0, 2.0), 3, 4, 5));
    assert_near(degrees(collider.rotation()), 30.0, 0.01);
    assert_eq!((collider.friction(), collider.restitution()), (0.25, 0.75));
    assert_eq!(collider.events(), ContactEvents::TRIGGER_ENTER | ContactEvents::TRIGGER_STAY);
    assert!(!collider.is_enabled() && collider.is_sensor());
}
