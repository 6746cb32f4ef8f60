//! Where the physics step falls in a tick.

use prediction::prelude::*;
use prediction::testing::TestNet;

use super::game::*;

/// Notes each hook of the last tick, with its x at that moment.
#[predicted]
struct Witness {
    #[module]
    body: PredictedRigidbody,
    #[module]
    collider: PredictedCollider,
    notes: Vec<(String, f32)>,
}

impl Witness {
    fn note(&mut self, hook: &str) {
        self.notes.push((hook.into(), self.body.position().x));
    }
}

#[identity]
impl PredictedIdentity for Witness {
    fn simulate(&mut self, _: &mut Sim) {
        self.notes.clear();
        self.note("simulate");
    }

    fn late_simulate(&mut self, _: &mut Sim) {
        self.body.set_velocity(v(6.0, 0.0));
        self.note("late_simulate");
    }

    #[on]
    fn linger(&mut self, _: &TriggerStay, _: &mut Sim) {
        self.note("signal");
    }

    fn post_simulate(&mut self, _: &mut Sim) {
        self.body.set_velocity(Vector::ZERO);
        self.note("post_simulate");
    }
}

#[test]
fn the_step_and_its_signals_come_between_late_simulate_and_post_simulate() {
    let mut net = TestNet::new(|| game().identity::<Witness>(), link()).unwrap();
    let client = net.connect().unwrap();
    spawn(
        &mut net,
        wall(0.0, 0.0, PredictedCollider::ball(50.0).sensor()),
    );
    let witness = Witness {
        body: PredictedRigidbody::dynamic().with_gravity_scale(0.0),
        collider: PredictedCollider::ball(0.5),
        notes: Vec::new(),
    };
    let id = spawn(&mut net, witness);
    net.run_ticks(30).unwrap();
    for peer in [net.server(), net.client(client)] {
        let notes = &peer.current::<Witness>(id).unwrap().notes;
        let millimetres = |x: f32| ((x - notes[0].1) * 1000.0).round() as i32;
        let moved: Vec<_> = notes.iter().map(|it| (&*it.0, millimetres(it.1))).collect();
        let expected = [
            ("simulate", 0),
            ("late_simulate", 0),
            ("signal", 100),
            ("post_simulate", 100),
        ];
        assert_eq!(moved, expected);
    }
}
