//! Comparing, blending, correcting and cleaning values.

use std::collections::BTreeMap;
use std::f32::consts::{PI, TAU};
use std::time::Duration;

use prediction::__private::{Correction, Data, Differ, Options, Schema};
use prediction::math::{Quat, Vec2};
use prediction::{Input, Predicted};

use super::fixtures::*;

#[derive(Predicted, Clone, Copy, Debug, PartialEq)]
enum Weapon {
    Fists,
    Bow { draw: f32 },
}

#[derive(Predicted, Clone, Debug, PartialEq)]
struct Archer {
    #[predicted(precision = 0.25)]
    at: Vec2,
    #[predicted(angle)]
    heading: f32,
    #[predicted(snap)]
    shown: Weapon,
    weapon: Weapon,
    #[predicted(range = 0..=1000)]
    health: i32,
    cooldown: Duration,
    marks: BTreeMap<u8, Vec<Vec2>>,
}

fn archer(value: f32) -> Archer {
    Archer {
        at: Vec2::splat(value),
        heading: value / 8.0,
        shown: Weapon::Bow { draw: value },
        weapon: Weapon::Bow { draw: value },
        health: value as i32,
        cooldown: Duration::from_secs_f32(value),
        marks: BTreeMap::from([(7, vec![Vec2::splat(value)])]),
    }
}

#[test]
fn what_can_blend_does_and_the_rest_changes_at_once() {
    let (from, to) = (archer(0.0), archer(4.0));
    assert_eq!(
        from.blend(&to, 0.25, NONE),
        Archer {
            shown: to.shown,
            health: 4,
            ..archer(1.0)
        }
    );
    assert_eq!(Weapon::Fists.blend(&to.weapon, 0.01, NONE), to.weapon);
    assert_eq!(vec![0.0_f32].blend(&vec![2.0, 2.0], 0.01, NONE), [2.0, 2.0]);
    assert_eq!(
        f32::INFINITY.blend(&f32::INFINITY, 0.5, NONE),
        f32::INFINITY
    );
}

#[test]
fn a_blend_is_exact_at_both_ends() {
    for_all(300, (everything(), everything()), |(from, to)| {
        assert!(from.blend(&to, 0.0, NONE).same(&from));
        assert!(from.blend(&to, 1.0, NONE).same(&to));
    });
}

#[test]
fn angles_and_rotations_go_the_short_way() {
    let angle = 3.0_f32.blend(&-3.0, 0.5, &Options::NONE.angle());
    assert!((angle.rem_euclid(TAU) - PI).abs() < 1e-5);
    let halfway = Quat::IDENTITY.blend(&-Quat::from_rotation_y(1.0), 0.5, NONE);
    assert!(halfway.angle_between(Quat::from_rotation_y(0.5)) < 2e-3);
}

#[test]
fn a_client_keeps_its_own_value_within_one_step() {
    let sent = archer(1.0);
    let mut own = Archer {
        at: Vec2::new(1.2, 0.8),
        ..sent.clone()
    };
    assert!(own.agrees(&sent, NONE) && !own.same(&sent));
    (own.at.y, own.health) = (0.7, 9);
    assert!(!own.agrees(&sent, NONE));
    own.adopt(&sent, NONE);
    assert_eq!(
        own,
        Archer {
            at: Vec2::new(1.2, 1.0),
            ..sent
        }
    );

    assert!(f32::NAN.agrees(&f32::NAN, NONE) && !0.0_f32.agrees(&-0.0, NONE));
    let half = Options::NONE.half();
    assert!(1024.9_f32.agrees(&1024.0, &half) && !1025.1_f32.agrees(&1024.0, &half));
    let (rounded, turn) = (Options::NONE.smallest_three(12), Quat::from_rotation_y(1.0));
    assert!(turn.agrees(&-turn, &rounded) && !turn.agrees(&Quat::from_rotation_y(1.002), &rounded));
}

#[test]
fn adopting_always_ends_in_agreement() {
    for_all(300, (everything(), everything()), |(mut own, sent)| {
        own.adopt(&sent, NONE);
        assert!(own.agrees(&sent, NONE));
    });
}

#[test]
fn a_correction_removes_a_share_of_the_old_error() {
    let mut step = Correction::new(prediction::SoftCorrection::default(), 0.1);
    step.fraction = 0.5;
    let (mut own, guessed, verified) = (archer(10.0), archer(2.0), archer(6.0));
    own.correct(&guessed, &guessed, step, NONE);
    assert_eq!(own, archer(10.0));
    own.correct(&guessed, &verified, step, NONE);
    assert_eq!(
        own,
        Archer {
            shown: verified.shown,
            health: 6,
            ..archer(12.0)
        }
    );

    let [mut own, guessed, verified] = [2.0, 0.2, 0.6].map(Quat::from_rotation_z);
    own.correct(&guessed, &verified, step, NONE);
    assert!(own.angle_between(Quat::from_rotation_z(2.2)) < 2e-3);
}

#[test]
fn a_diff_names_each_leaf() {
    let (left, mut right) = (archer(1.0), archer(1.0));
    (right.at.x, right.shown, right.weapon) = (1.125, Weapon::Fists, Weapon::Bow { draw: 2.0 });
    right.marks = BTreeMap::from([(7, vec![Vec2::new(1.0, 3.0), Vec2::ZERO]), (8, Vec::new())]);
    let lines = |mut differ: Differ| {
        left.diff(&right, NONE, &mut differ);
        let found = differ.finish().into_iter();
        found
            .map(|found| format!("{}: {}, {}", found.path, found.left, found.right))
            .collect::<Vec<_>>()
    };
    let expected = [
        "at.x: 1.0, 1.125",
        "shown: Bow, Fists",
        "weapon.Bow.draw: 1.0, 2.0",
        "marks[7].len: 1, 2",
        "marks[7][0].y: 1.0, 3.0",
        "marks[8]: absent, present",
    ];
    assert_eq!(lines(Differ::exact()), expected);
    assert_eq!(lines(Differ::tolerant()), expected[1..]);
}

#[test]
fn the_schema_has_names_types_and_options() {
    let schema = Schema::of::<Archer>();
    for line in [
        "at: Vec2 precision=0.25",
        "shown.Bow.draw: f32 snap",
        "health: i32 range=0..=1000",
        "marks[key]: u8",
        "marks[][]: Vec2",
    ] {
        assert!(
            schema.iter().any(|found| found == line),
            "{line} is not in {schema:#?}"
        );
    }
}

#[derive(Input, Default, Clone, Copy, Debug, PartialEq)]
struct Buttons {
    #[predicted(edge)]
    fire: bool,
    crouch: bool,
}

#[derive(Input, Default, Clone, Copy, Debug, PartialEq)]
struct Controls {
    #[predicted(precision = 0.25, range = -1.0..=1.0)]
    stick: Vec2,
    look: Quat,
    #[predicted(edge, range = 1..=5)]
    slot: Option<u8>,
    buttons: Buttons,
}

#[test]
fn an_input_is_made_finite_clamped_and_rounded() {
    let mut input = Controls {
        stick: Vec2::new(f32::NAN, 0.3),
        look: Quat::NAN,
        slot: Some(9),
        ..Controls::default()
    };
    input.clean(NONE);
    assert_eq!(
        input,
        Controls {
            stick: Vec2::new(0.0, 0.25),
            slot: Some(5),
            ..Controls::default()
        }
    );
    input.stick.x = -7.0;
    input.clean(NONE);
    assert_eq!(input.stick.x, -1.0);
}

#[test]
fn edges_are_kept_and_cleared_at_any_depth() {
    let buttons = |fire, crouch| Buttons { fire, crouch };
    let pending = Controls {
        stick: Vec2::ONE,
        slot: Some(2),
        buttons: buttons(true, true),
        ..Controls::default()
    };
    let mut input = Controls {
        slot: Some(3),
        ..Controls::default()
    };
    input.keep_edges(&pending);
    assert_eq!(
        input,
        Controls {
            slot: Some(3),
            buttons: buttons(true, false),
            ..Controls::default()
        }
    );

    input = pending;
    input.clear_edges();
    assert_eq!(
        input,
        Controls {
            slot: None,
            buttons: buttons(false, true),
            ..pending
        }
    );
}
