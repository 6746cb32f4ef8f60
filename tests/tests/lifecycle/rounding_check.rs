//! A field that is computed from a rounded one can't be predicted, unless it is derived.

use prediction::Error;
use prediction::prelude::*;
use prediction::testing::{Link, SyncTest};
use prediction_tests::support::modes;
use prediction_tests::support::net::{assert_names, converges, joined};

#[predicted]
struct Unmarked {
    #[predicted(precision = 0.001)]
    crouch: f32,
    head_height: f32,
}

#[identity]
impl PredictedIdentity for Unmarked {
    fn simulate(&mut self, _: &mut Sim) {
        self.head_height = 1.7 - self.crouch;
    }
}

#[predicted]
struct Marked {
    #[predicted(precision = 0.001)]
    crouch: f32,
    #[predicted(derived)]
    head_height: f32,
    #[predicted(precision = 0.01)]
    eye_height: f32,
    /// Takes a rounded value now and then, which costs a client one replay each time.
    last_crouch: f32,
}

#[identity]
impl PredictedIdentity for Marked {
    fn simulate(&mut self, sim: &mut Sim) {
        self.eye_height = self.head_height - 0.1;
        if sim.tick() < 100 && sim.tick().is_multiple_of(5) {
            self.last_crouch = self.crouch;
        }
    }

    fn derive(&mut self) {
        self.head_height = 1.7 - self.crouch;
    }
}

const CROUCH: f32 = 0.12345;

fn unmarked() -> Game {
    modes::game("crouch")
        .identity::<Unmarked>()
        .on_start(|world| {
            world.spawn(Unmarked {
                crouch: CROUCH,
                head_height: 0.0,
            });
        })
}

fn marked() -> Game {
    modes::game("crouch")
        .identity::<Marked>()
        .on_start(|world| {
            world.spawn(Marked {
                crouch: CROUCH,
                head_height: 0.0,
                eye_height: 0.0,
                last_crouch: 0.0,
            });
        })
}

#[test]
fn it_names_the_field_and_the_mend() {
    let error = SyncTest::new(unmarked)
        .check_rounding(true)
        .run_ticks(60)
        .unwrap_err();
    assert!(matches!(&error, Error::RoundedSource(it) if it.field == "head_height"));
    assert_names(
        error,
        &[
            "Unmarked",
            "head_height",
            "#[predicted(derived)]",
            "precision",
        ],
    );
}

#[test]
fn it_is_off_by_default() {
    SyncTest::new(unmarked).run_ticks(60).unwrap();
}

#[test]
fn a_derived_field_a_coarser_one_and_a_rare_difference_pass() {
    SyncTest::new(marked)
        .check_rounding(true)
        .run_ticks(120)
        .unwrap();
}

#[test]
fn an_idle_client_stops_replaying_once_the_field_is_derived() {
    let (mut net, client) = joined(marked, Link::default());
    let before = net.client(client).stats().rollbacks;
    net.run_ticks(600).unwrap();
    assert_eq!(net.client(client).stats().rollbacks, before);
    converges(&mut net);
}
