//! The game that wrote `match.save` and `match.recording`. It has every kind of field, every module of
//! the library, and something of all that a match can hold.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::time::Duration;

use prediction::math::{DQuat, DVec2, IVec3, Quat, Vec2, Vec3};
use prediction::prelude::*;
use prediction::{PlayerGroup, Pose, StateChanged};
use prediction_physics::prelude::*;

#[derive(Predicted, Clone, Debug, Default, PartialEq)]
pub enum Item {
    #[default]
    Nothing,
    Coins(u16),
    Bag {
        items: Vec<Item>,
        inner: Option<Box<Item>>,
    },
}

#[predicted]
#[derive(Clone, Debug, PartialEq)]
pub struct Shelf {
    pub small: (bool, char, u8, i8, u16, i16, ()),
    pub large: (u32, i32, u64, i64, u128, i128, Duration),
    pub exact: (f32, f64, IVec3, DVec2, Quat, DQuat, Pose),
    #[predicted(precision = 0.25)]
    pub rounded: [f32; 3],
    #[predicted(half)]
    pub halved: Vec2,
    pub text: String,
    pub items: VecDeque<Item>,
    pub by_id: BTreeMap<IdentityId, BTreeSet<PlayerGroup>>,
    #[predicted(server_only)]
    pub secret: u32,
    #[predicted(derived)]
    pub count: u32,
}

#[identity]
impl PredictedIdentity for Shelf {
    fn derive(&mut self) {
        self.count = self.items.len() as u32;
    }
}

pub fn shelf(floor: IdentityId) -> Shelf {
    let bag = Item::Bag {
        items: vec![Item::Coins(7), Item::Nothing],
        inner: Some(Box::new(Item::Coins(300))),
    };
    let turn = Quat::from_xyzw(0.0, 0.6, 0.0, 0.8);
    Shelf {
        small: (true, 'é', 200, -100, 60_000, -30_000, ()),
        large: (
            u32::MAX,
            i32::MIN,
            1 << 60,
            -5,
            u128::MAX,
            i128::MIN,
            Duration::MAX,
        ),
        exact: (
            0.1,
            0.2,
            IVec3::NEG_Y,
            DVec2::ONE,
            turn,
            DQuat::IDENTITY,
            Pose::new(Vec3::X, turn),
        ),
        rounded: [0.3, -1.1, 1e30],
        halved: Vec2::new(0.1, 1e9),
        text: "naïve".into(),
        items: [bag, Item::Coins(1)].into(),
        by_id: [(floor, [PlayerGroup::new(3)].into())].into(),
        secret: 77,
        count: 2,
    }
}

#[derive(Input, Default)]
pub struct Controls {
    #[predicted(precision = 0.01, range = -1.0..=1.0)]
    pub walk: f32,
    #[predicted(edge)]
    pub shoot: bool,
}

#[derive(Predicted, Clone, Copy, Debug, PartialEq)]
pub enum Mood {
    Calm,
    Angry(u8),
}

#[predicted]
pub struct Hero {
    #[module]
    pub character: PredictedCharacter,
    #[module]
    pub head: PredictedHitbox,
    #[module]
    pub hittable: ColliderRollback,
    #[module]
    pub mood: PredictedStateMachine<Mood>,
    pub last_buff: Option<ModuleId>,
}

#[identity]
impl PredictedIdentity for Hero {
    type Input = Controls;

    const POLICY: PredictionPolicy = PredictionPolicy::PredictedIfOwned;

    fn simulate(&mut self, controls: &Controls, sim: &mut Sim) {
        let step = Vec3::new(controls.walk, -1.0, 0.0) * sim.delta();
        self.character.move_by(step, sim);
        if controls.shoot {
            let from = self.character.position() + Vec3::Y * 2.0;
            sim.spawn(Arrow(
                PredictedProjectile::new(from, Vec3::Z),
                TimerModule::started(1.0),
            ));
            self.last_buff = Some(sim.add_module(Buff(TimerModule::started(1.0))));
            self.mood.set(Mood::Angry(sim.tick() as u8));
            sim.emit(Item::Coins(sim.tick() as u16));
        }
    }
}

#[predicted]
pub struct Buff(#[module] pub TimerModule);

#[module(dynamic)]
impl PredictedModule for Buff {
    fn simulate(&mut self, sim: &mut Sim) {
        if self.0.just_ended() {
            sim.dispose_this_module();
        }
    }

    fn on_disposed(&self, _: &mut View) {}

    fn update_view(&self, _: Option<&Self>, _: &mut View) {}
}

#[predicted]
pub struct Arrow(#[module] pub PredictedProjectile, #[module] pub TimerModule);

#[identity]
impl PredictedIdentity for Arrow {
    fn simulate(&mut self, sim: &mut Sim) {
        if self.1.just_ended() {
            sim.despawn(sim.id());
        }
    }
}

#[predicted]
pub struct Prop {
    #[module]
    pub body: PredictedRigidbody,
    #[module]
    pub collider: PredictedCollider,
}

#[identity]
impl PredictedIdentity for Prop {
    #[on]
    fn touched(&mut self, _: &CollisionEnter, _: &mut Sim) {}
}

#[predicted]
pub struct Pendulum(
    #[module] pub PredictedRigidbody,
    #[module] pub PredictedCollider,
    #[module] pub PredictedJoint,
);

#[identity]
impl PredictedIdentity for Pendulum {}

#[predicted]
pub struct Car(
    #[module] pub PredictedVehicle,
    #[module] pub PredictedCollider,
);

#[identity]
impl PredictedIdentity for Car {}

#[predicted]
pub struct Hat(#[module] pub PredictedTransform);

#[identity]
impl PredictedIdentity for Hat {}

#[predicted]
pub struct Puck(
    #[module] pub PredictedRigidbody2D,
    #[module] pub PredictedCollider2D,
    #[module] pub PredictedHitbox2D,
    #[module] pub PredictedJoint2D,
);

#[identity]
impl PredictedIdentity for Puck {}

#[predicted]
pub struct Walker(#[module] pub PredictedCharacter2D);

#[identity]
impl PredictedIdentity for Walker {}

#[predicted]
pub struct Pebble(#[module] pub PredictedProjectile2D);

#[identity]
impl PredictedIdentity for Pebble {}

#[predicted]
pub struct Cart(
    #[module] pub PredictedVehicle2D,
    #[module] pub PredictedCollider2D,
);

#[identity]
impl PredictedIdentity for Cart {}

pub fn die() -> ColliderAsset {
    let corner =
        |bits: u8| Vec3::from([1, 2, 4].map(|bit| if bits & bit == 0 { -0.5 } else { 0.5 }));
    ColliderAsset::convex_hull(&(0..8).map(corner).collect::<Vec<_>>())
}

/// Types that are registered before these change their numbers.
pub fn register(game: Game) -> Game {
    let game = game
        .tick_rate(20)
        .plugin(Physics3d::default())
        .plugin(Physics2d::default());
    let game = game
        .identity::<Shelf>()
        .identity::<Hero>()
        .identity::<Arrow>()
        .identity::<Prop>();
    let game = game
        .identity::<Pendulum>()
        .identity::<Car>()
        .identity::<Hat>()
        .identity::<Puck>();
    let game = game
        .identity::<Walker>()
        .identity::<Pebble>()
        .identity::<Cart>();
    let game = game
        .dynamic_module::<Buff>()
        .event::<Item>()
        .event::<StateChanged<Mood>>();
    game.on_join(|world, join| {
        let place = Vec3::new(0.0, 1.0, 3.0 * join.player().number() as f32);
        let hero = Hero {
            character: PredictedCharacter::new(PredictedCollider::capsule(0.4, 0.5)).at(place),
            head: PredictedHitbox::ball(0.3),
            hittable: ColliderRollback::new(),
            mood: PredictedStateMachine::new(Mood::Calm),
            last_buff: None,
        };
        let hero = world.spawn(hero).owner(join.player()).id();
        let hat = PredictedTransform::at(Vec3::Y).relative();
        world
            .spawn(Hat(hat.with_accuracy(FloatAccuracy::Low)))
            .parent(hero);
    })
}

pub fn game() -> Game {
    register(Game::new("museum"))
}

/// It needs the asset `die`.
pub fn build(world: &mut ServerWorld) {
    world.change_level("hall", world.ids::<Hero>());
    let floor = world.spawn(Prop {
        body: PredictedRigidbody::kinematic().at(Vec3::NEG_Y * 0.5),
        collider: PredictedCollider::cuboid(Vec3::new(30.0, 0.5, 30.0)),
    });
    let floor = floor.id();
    world.spawn(shelf(floor)).hidden();
    let body = |x, y| PredictedRigidbody::dynamic().at(Vec3::new(x, y, -5.0));
    world.spawn(Prop {
        body: body(0.0, 2.0).with_accuracy(FloatAccuracy::Medium),
        collider: PredictedCollider::asset("die"),
    });
    let rope = PredictedJoint::rope(floor, Vec3::ZERO, Vec3::new(9.0, 6.0, -5.0), 3.0);
    let bob = body(7.0, 5.0).with_accuracy(FloatAccuracy::Medium);
    world.spawn(Pendulum(bob, PredictedCollider::ball(0.3), rope));
    let mut car = PredictedVehicle::new(body(-9.0, 1.0).with_mass(20.0));
    for (x, z) in [(-0.5, -0.7), (0.5, -0.7), (-0.5, 0.7), (0.5, 0.7)] {
        car = car.with_wheel(VehicleWheel::new(Vec3::new(x, -0.1, z), 0.2, 0.3));
    }
    world.spawn(Car(
        car,
        PredictedCollider::cuboid(Vec3::new(0.5, 0.2, 0.9)),
    ));

    let flat = |x| PredictedRigidbody2D::dynamic().at(Vec2::new(x, 0.0));
    let wheel = VehicleWheel2D::new(Vec2::ZERO, 0.2, 0.3);
    let cart = PredictedVehicle2D::new(flat(0.0)).with_wheel(wheel);
    let cart = world.spawn(Cart(cart, PredictedCollider2D::ball(0.1))).id();
    let rope = PredictedJoint2D::rope(cart, Vec2::ZERO, Vec2::ZERO, 5.0);
    world.spawn(Puck(
        flat(2.0),
        PredictedCollider2D::ball(0.5),
        PredictedHitbox2D::ball(0.5),
        rope,
    ));
    world.spawn(Walker(
        PredictedCharacter2D::new(PredictedCollider2D::capsule(0.4, 0.5)).at(Vec2::X * 9.0),
    ));
    world.spawn(Pebble(PredictedProjectile2D::new(Vec2::X * 20.0, Vec2::X)));
}
