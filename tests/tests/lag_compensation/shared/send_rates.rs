//! Where the shooter has only some of a target's states, the server rewinds to what those show.

use prediction::math::Vec3;
use prediction::prelude::*;
use prediction_physics::ColliderRollback;
use prediction_tests::support::modes::is_deterministic;

use super::dim::Collider;
use super::game::{LANE, STRIDE, Shot, plate};
use super::shooting_range::{ShootingRange, Tweak, jittery};

/// Dodges to and fro at up to 6 m/s, and turns twice a second.
#[predicted]
struct Weaver {
    #[module]
    transform: PredictedTransform,
    #[module]
    collider: Collider,
    #[module]
    hittable: ColliderRollback,
}

#[identity]
impl PredictedIdentity for Weaver {
    fn simulate(&mut self, sim: &mut Sim) {
        let x = (sim.time() as f32 * 6.0).sin();
        self.transform.set_position(Vec3::new(x, LANE, 0.0));
    }
}

/// Of each shot that the server ran, in metres, sorted.
fn errors(tweak: Tweak, loss: f64) -> Vec<f32> {
    let mut range = ShootingRange::with(jittery(100).loss_down(loss), 144, tweak).drifting();
    let weaver = Weaver {
        transform: PredictedTransform::default(),
        collider: plate(),
        hittable: ColliderRollback::new(),
    };
    let target = range.spawn(weaver, PredictionPolicy::ServerRelay);
    range.run_seconds(3);
    let shots = range.volley(target, 400, 0.0);
    let mut errors: Vec<_> = shots.iter().map(|it| Shot::error(it) * STRIDE).collect();
    errors.sort_by(f32::total_cmp);
    assert!(errors.len() >= 396);
    errors
}

const RATES: [Tweak; 4] = [
    |game| game.identity::<Weaver>(),
    |game| game.identity::<Weaver>().send_rate(25),
    |game| game.identity::<Weaver>().send_rate(20),
    |game| game.identity::<Weaver>().send_rate(6),
];

#[test]
fn a_weaving_target_is_rewound_to_where_it_was_drawn_at_any_regular_rate() {
    for (index, tweak) in RATES.into_iter().enumerate() {
        let worst = errors(tweak, 0.0).pop().unwrap();
        // A twentieth of a tick at its top speed.
        assert!(worst <= 0.005, "{worst} m at rate {index}");
    }
}

#[test]
fn lost_and_withheld_states_cost_the_errors_that_the_manual_gives() {
    let withheld: Tweak = |game| game.identity::<Weaver>().bandwidth(1000);
    let cases = [
        ("60 a second, 10% lost", RATES[0], 0.1, [0.005, 0.02]),
        ("20 a second, 10% lost", RATES[2], 0.1, [0.03, 0.3]),
        ("1,000 bytes a second", withheld, 0.0, [0.1, 0.3]),
    ];
    // Deterministic mode withholds nothing: under too small a budget its client falls behind.
    let count = if is_deterministic() { 2 } else { 3 };
    for (case, tweak, loss, most) in cases.into_iter().take(count) {
        let errors = errors(tweak, loss);
        let found = [errors[errors.len() * 95 / 100], errors[errors.len() - 1]];
        println!("{case}: {found:?} m");
        assert!(
            found[0] <= most[0] && found[1] <= most[1],
            "{case}: {found:?}"
        );
    }
}
