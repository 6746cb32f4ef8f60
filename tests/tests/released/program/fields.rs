//! The data macros: every shape of type, every type of field, and the options of states.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::f32::consts::PI;
use std::marker::PhantomData;
use std::time::Duration;

use prediction::math::*;
use prediction::prelude::*;
use prediction::{Error, Pose, Replication};

use super::support::{Outcome, converge, edit, join, ms, serve, spawn, assert_near};

#[derive(Predicted, Clone, Debug, Default, PartialEq)]
struct Unit;

#[derive(prediction::Predicted, Clone, Debug, Default, PartialEq)]
struct Pair<T, const N: usize>(T, [u8; N]) where T: Clone, [u8; N]: Default;

#[derive(Predicted, Clone, Debug, Default, PartialEq)]
enum Tree {
    #[default]
    Empty,
    Leaf(i16),
    Branch { left: Box<Tree>, r#type: Vec<Tree> },
}

#[derive(Input, Clone, Debug, Default, PartialEq)]
struct InputAsField(u8);

#[prediction::predicted]
#[derive(Clone, Debug, Default, PartialEq)]
struct Everything {
    unsigned: (u8, u16, u32, u64, u128),
    signed: (i8, i16, i32, i64, i128),
    scalars: (f32, f64, bool, char, Duration),
    ids: (Option<IdentityId>, Option<PlayerId>, Option<ModuleId>),
    floats: (Vec2, Vec3, Vec3A, Vec4, Quat),
    doubles: (DVec2, DVec3, DVec4, DQuat),
    integers: (IVec2, IVec3, IVec4, UVec2, UVec3, UVec4),
    twelve: (u8, u8, u8, u8, u8, u8, u8, u8, u8, u8, u8, u8),
    array: [i8; 3],
    boxed: Box<u8>,
    text: String,
    list: Vec<u16>,
    queue: VecDeque<bool>,
    map: BTreeMap<String, f32>,
    set: BTreeSet<i32>,
    own: (Unit, Pair<u16, 2>, Tree, InputAsField),
    built_in: (Pose, FloatAccuracy, PredictionPolicy),
    nothing: ((), PhantomData<u8>),
    #[cfg(any())]
    absent: std::rc::Rc<u8>,
}

#[prediction::identity]
impl prediction::PredictedIdentity for Everything {}

#[predicted]
#[derive(Debug, PartialEq)]
enum Door<T> {
    Shut,
    Ajar(T),
    Open { since: u64 },
}

#[identity]
impl<T: Predicted> PredictedIdentity for Door<T> {}

#[test]
fn every_type_of_field_reaches_a_client_exactly() -> Outcome {
    for replication in [Replication::State, Replication::Deterministic] {
        let mut net = serve(move || {
            Game::new("fields").replication(replication).identity::<Everything>().identity::<Door<f32>>()
        })?;
        let id = spawn(&mut net, Everything::default())?;
        let door = spawn(&mut net, Door::<f32>::Shut)?;
        let (early, player) = join(&mut net)?;
        let branch = Tree::Branch { left: Box::new(Tree::Leaf(-4)), r#type: vec![Tree::Empty] };
        let full = Everything {
            unsigned: (u8::MAX, u16::MAX, u32::MAX, u64::MAX, u128::MAX),
            signed: (i8::MIN, i16::MIN, i32::MIN, i64::MIN, i128::MIN),
            scalars: (0.1, -1e300, true, 'ß', Duration::new(3, 123_456_789)),
            ids: (Some(door), Some(player), None),
            floats: (Vec2::splat(0.1), Vec3::splat(0.2), Vec3A::splat(0.3), Vec4::splat(0.4), Quat::from_rotation_x(0.5)),
            doubles: (DVec2::splat(0.1), DVec3::splat(0.2), DVec4::splat(0.3), DQuat::from_rotation_y(0.4)),
            integers: (IVec2::MIN, IVec3::NEG_Y, IVec4::MAX, UVec2::MAX, UVec3::Z, UVec4::W),
            twelve: (1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12),
            array: [-1, 0, 1],
            boxed: Box::new(9),
            text: "grüße".to_owned(),
            list: vec![1, 1000],
            queue: [true, false].into(),
            map: [("a".to_owned(), 0.7)].into(),
            set: [-5, 5].into(),
            own: (Unit, Pair(7, [8, 9]), branch, InputAsField(3)),
            built_in: (Pose::new(Vec3::X, Quat::IDENTITY), FloatAccuracy::Low, PredictionPolicy::ServerRelay),
            nothing: ((), PhantomData),
        };
        edit(&mut net, id, |it: &mut Everything| *it = full.clone())?;
        edit(&mut net, door, |it| *it = Door::Ajar(0.3_f32))?;
        let (late, _) = join(&mut net)?;
        converge(&mut net)?;
        for client in [early, late] {
            assert_eq!(net.client(client).verified::<Everything>(id)?, &full);
            assert_eq!(net.client(client).current::<Everything>(id)?, &full);
            assert_eq!(net.client(client).verified::<Door<f32>>(door)?, &Door::Ajar(0.3));
        }
    }
    Ok(())
}

const STEP: f32 = 0.25;
const MOST: u8 = 10;
const LENGTH: usize = 2;

#[predicted]
#[derive(Clone, Default)]
struct Rounded {
    #[predicted(precision = STEP)]
    stepped: f32,
    #[predicted(precision = 0.5, range = -8.0..=8.0)]
    vector: Vec3,
    #[predicted(precision = 0.001)]
    rotation: Quat,
    #[predicted(half)]
    halves: (f32, Vec2, Quat),
    #[predicted(range = 0..=MOST)]
    beyond_range: u8,
    #[predicted(range = -5..=5)]
    in_range: IVec2,
    #[predicted(max_len = LENGTH)]
    #[predicted(precision = 0.5)]
    items: Vec<f64>,
    #[predicted(max_len = 4)]
    name: String,
}

#[identity]
impl PredictedIdentity for Rounded {}

#[test]
fn options_round_what_is_sent_and_never_the_servers_state() -> Outcome {
    let mut net = serve(|| Game::new("options").identity::<Rounded>())?;
    let turn = Quat::from_rotation_y(1.0);
    let state = Rounded {
        stepped: 1.3,
        vector: Vec3::new(0.6, -2.1, 7.4),
        rotation: turn,
        halves: (1000.3, Vec2::splat(1000.3), turn),
        beyond_range: 200,
        in_range: IVec2::new(-5, 5),
        items: vec![0.4, 0.9],
        name: "four".to_owned(),
    };
    let id = spawn(&mut net, state)?;
    let (client, _) = join(&mut net)?;
    converge(&mut net)?;

    let own = net.server().current::<Rounded>(id)?;
    assert_eq!((own.stepped, own.halves.0, own.beyond_range), (1.3, 1000.3, 200));
    let sent = net.client(client).verified::<Rounded>(id)?;
    assert_eq!((sent.stepped, sent.vector), (1.25, Vec3::new(0.5, -2.0, 7.5)));
    assert_eq!((sent.halves.0, sent.halves.1), (1000.5, Vec2::splat(1000.5)));
    assert!(sent.rotation.angle_between(turn) < 0.02 && sent.halves.2.normalize().angle_between(turn) < 0.02);
    assert_eq!((sent.beyond_range, sent.in_range), (200, IVec2::new(-5, 5)));
    assert_eq!((&sent.items[..], &sent.name[..]), (&[0.5, 1.0][..], "four"));
    Ok(())
}

#[test]
fn a_value_over_its_max_len_is_an_error_that_names_the_field() -> Outcome {
    let mut net = serve(|| Game::new("options").identity::<Rounded>())?;
    join(&mut net)?;
    spawn(&mut net, Rounded { items: vec![0.0; 3], ..Rounded::default() })?;
    let error = net.run_ticks(30).unwrap_err();
    assert!(matches!(error, Error::Limit { .. }) && error.to_string().contains("items"), "{error}");
    Ok(())
}

#[predicted]
struct Blended {
    smooth: f32,
    #[predicted(snap)]
    snapped: f32,
    whole: u32,
    #[predicted(angle)]
    heading: f32,
}

#[identity]
impl PredictedIdentity for Blended {
    fn simulate(&mut self, _: &mut Sim) {
        self.smooth += 1.0;
        self.snapped += 1.0;
        self.whole += 1;
        self.heading = -self.heading;
    }
}

#[test]
fn the_view_blends_floats_but_not_snap_fields_and_angles_the_short_way() -> Outcome {
    let mut net = prediction::testing::TestNet::hosted(|| Game::new("blend").identity::<Blended>(), Default::default())?;
    let id = spawn(&mut net, Blended { smooth: 0.0, snapped: 0.0, whole: 0, heading: PI - 0.1 })?;
    net.run_ticks(10)?;
    let mut between_ticks = 0;
    for _ in 0..50 {
        net.run_frame(ms(3))?;
        let drawn = net.server().view_of::<Blended>(id)?;
        between_ticks += u32::from(drawn.smooth.fract() != 0.0);
        assert_eq!(drawn.snapped, drawn.whole as f32);
        assert_near(drawn.smooth, drawn.snapped - 0.5, 0.501);
        assert!(drawn.heading.cos() < -0.99);
    }
    assert!(between_ticks > 25);
    Ok(())
}
