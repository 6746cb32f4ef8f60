//! Cars, and all that stands on the terrain.

use macroquad::prelude::Color;
use prediction::math::{Quat, Vec3};
use prediction::{Pose, PredictionManager};
use prediction_physics::prelude::*;

use super::landscape::{GRAVEL, LIFT};
use crate::rally::game::{
    Bale, CHECKPOINTS, Car, Fixture, FixtureKind, GateLeaf, ROAD_HALF_WIDTH, TRACK,
};
use crate::window::meshes::Quads;
use crate::window::paint::{AMBER, CORAL, FAINT, INK, mix};
use crate::window::players::color_of;

const DARK: Color = Color::from_hex(0x23262e);
const GLASS: Color = Color::from_hex(0x2c405c);
const WOOD: Color = Color::from_hex(0x7d5632);
const STONE: Color = Color::from_hex(0xb9b0a2);
const HAY: Color = Color::from_hex(0xe8c860);

fn add_boxes(quads: &mut Quads, pose: Pose, boxes: &[([f32; 3], [f32; 3], Color)]) {
    for &(offset, half, color) in boxes {
        quads.cuboid(
            pose * Pose::new(offset.into(), Quat::IDENTITY),
            half.into(),
            color,
        );
    }
}

/// `next` is the checkpoint to light up.
pub fn of(peer: &PredictionManager, next: Option<usize>) -> Quads {
    let mut quads = Quads::default();
    for fixture in peer.view::<Fixture>() {
        add_fixture(&mut quads, &fixture, next);
    }
    for leaf in peer.view::<GateLeaf>() {
        let [x, y, z] = GateLeaf::HALF.to_array();
        let rails = [-0.42, 0.0, 0.42].map(|up| {
            (
                [0.0, up, 0.0],
                [x, 0.12, z / 2.0],
                if up == 0.0 { CORAL } else { INK },
            )
        });
        let stiles =
            [-1.0, 0.0, 1.0].map(|along| ([along * (x - 0.1), 0.0, 0.0], [0.11, y, z], WOOD));
        add_boxes(
            &mut quads,
            leaf.body.transform().pose(),
            &[rails, stiles].concat(),
        );
    }
    for bale in peer.view::<Bale>() {
        let twine = |x| {
            (
                [x, 0.0, 0.0],
                [0.03, Bale::HALF.y + 0.01, Bale::HALF.z + 0.01],
                WOOD,
            )
        };
        add_boxes(
            &mut quads,
            bale.body.transform().pose(),
            &[
                ([0.0; 3], Bale::HALF.into(), HAY),
                twine(-0.35),
                twine(0.35),
            ],
        );
    }
    for car in peer.view::<Car>() {
        add_car(&mut quads, &car, color_of(car.owner(), peer.local_player()));
    }
    quads
}

fn add_fixture(quads: &mut Quads, fixture: &Fixture, next: Option<usize>) {
    let pose = fixture.transform.pose();
    match (fixture.kind, fixture.collider.shape()) {
        (FixtureKind::Wall, PredictedShape::Cuboid { half_extents: half }) => {
            let coping = (
                [0.0, half.y, 0.0],
                [half.x + 0.1, 0.12, half.z + 0.02],
                mix(STONE, CORAL, 0.5),
            );
            add_boxes(quads, pose, &[([0.0; 3], half.into(), STONE), coping]);
        }
        (FixtureKind::Tree, _) => {
            let size = 1.0 + 0.25 * pose.position.x.sin();
            let ring = |up: f32, radius: f32| (pose.position + Vec3::Y * up * size, radius * size);
            quads.tube([ring(-0.5, 0.35), ring(2.0, 0.3)], 6, WOOD);
            for (up, radius, green) in [
                (1.8, 2.4, 0x2f6b3c),
                (3.6, 1.9, 0x387a42),
                (5.3, 1.3, 0x438a4a),
            ] {
                quads.tube(
                    [ring(up, radius), ring(up + 3.2, 0.0)],
                    7,
                    Color::from_hex(green),
                );
            }
        }
        (FixtureKind::Checkpoint, _) => {
            let is_next =
                next.is_some_and(|it| it % CHECKPOINTS == fixture.collider.tag() as usize);
            let (color, reach) = (if is_next { AMBER } else { FAINT }, ROAD_HALF_WIDTH + 2.0);
            let pole = |x| ([x, -1.0, 0.0], [0.15, 3.6, 0.15], color);
            add_boxes(quads, pose, &[pole(-reach), pole(reach)]);
            for n in 0..12u8 {
                let x = reach * (f32::from(2 * n + 1) / 12.0 - 1.0);
                let other = if fixture.collider.tag() == 0 {
                    DARK
                } else {
                    INK
                };
                add_boxes(
                    quads,
                    pose,
                    &[(
                        [x, 2.2, 0.0],
                        [reach / 12.0, 0.45, 0.05],
                        if n % 2 == 0 { color } else { other },
                    )],
                );
            }
        }
        _ => {}
    }
}

#[rustfmt::skip]
fn add_car(quads: &mut Quads, car: &Car, paint: Color) {
    let lamp = if car.vehicle.brake() > 0.5 { Color::from_hex(0xff3020) } else { Color::from_hex(0x8c2020) };
    add_boxes(quads, car.pose(), &[
        ([0.0, 0.04, 0.0],   [0.88, 0.24, 1.85], paint), ([0.0, -0.2, 0.0],  [0.9, 0.1, 1.92],   DARK),
        ([0.0, 0.48, 0.25],  [0.72, 0.22, 0.85], GLASS), ([0.0, 0.72, 0.3],  [0.74, 0.04, 0.82], paint),
        ([0.0, 0.73, 0.3],   [0.16, 0.04, 0.83], INK),   ([0.0, 0.25, 0.0],  [0.16, 0.04, 1.86], INK),
        ([0.0, 0.62, 1.72],  [0.92, 0.03, 0.2],  paint),
    ]);
    for x in [-1.0, 1.0] {
        add_boxes(quads, car.pose(), &[
            ([0.6 * x, 0.44, 1.72], [0.04, 0.17, 0.1],  DARK),  ([0.62 * x, 0.1, 1.85], [0.2, 0.07, 0.02], lamp),
            ([0.6 * x, 0.1, -1.85], [0.2, 0.08, 0.02],  INK),   ([0.71 * x, 0.48, 0.4], [0.03, 0.22, 0.06], paint),
        ]);
    }
    for wheel in car.vehicle.wheel_poses() {
        let rim = |x: f32| (wheel.transform_point(Vec3::X * x), Car::WHEEL_RADIUS);
        quads.tube([rim(-0.17), rim(0.17)], 12, DARK);
        quads.cuboid(wheel, Vec3::new(0.18, 0.16, 0.16), FAINT);
    }
    let corner = |(x, z)| TRACK.ground(car.pose().transform_point(Vec3::new(x, 0.0, z))) + Vec3::Y * 2.0 * LIFT;
    quads.flat([(-1.2, -2.0), (1.1, -2.0), (1.1, 2.0), (-1.2, 2.0)].map(corner), [mix(GRAVEL, DARK, 0.55); 4]);
}
