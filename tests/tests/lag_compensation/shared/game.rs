//! A shooting range. Targets cross along x, and shots go up along y from the x axis.

use std::sync::{Arc, Mutex};

use prediction::math::{Quat, Vec3};
use prediction::prelude::*;
use prediction::{Pose, ViewTick};
use prediction_physics::{ColliderRollback, QueryFilter};
use prediction_tests::support::modes;

use super::dim::{
    Asset, Body, Collider, Enter, Hit, Physics, Ray, corners, half_extents, live, past, v,
};

pub const HALF_WIDTH: f32 = 0.1;
pub const SPEED: f32 = 20.0;
/// How far a target goes in a tick.
pub const STRIDE: f32 = SPEED / 60.0;
pub const LANE: f32 = 10.0;

pub fn plate() -> Collider {
    Collider::cuboid(half_extents(HALF_WIDTH, 0.5))
}

pub fn up_from(x: f32) -> Ray {
    Ray::new(v(x, 0.0), v(0.0, 1.0))
}

pub fn any() -> QueryFilter {
    QueryFilter::default()
}

#[predicted]
pub struct Target {
    #[module]
    pub body: Body,
    #[module]
    pub collider: Collider,
    #[module]
    hittable: ColliderRollback,
    pub wounds: u32,
    pub triggers: u32,
}

impl Target {
    pub fn crossing(x: f32, y: f32) -> Self {
        Self {
            body: Body::dynamic().at(v(x, y)).with_velocity(v(SPEED, 0.0)),
            collider: plate(),
            hittable: ColliderRollback::new(),
            wounds: 0,
            triggers: 0,
        }
    }

    pub fn with(self, collider: Collider) -> Self {
        Self { collider, ..self }
    }
}

struct Wound;
impl Signal for Wound {}

#[identity]
impl PredictedIdentity for Target {
    #[on]
    fn wound(&mut self, _: &Wound, _sim: &mut Sim) {
        self.wounds += 1;
    }

    #[on]
    fn trigger(&mut self, _: &Enter, _sim: &mut Sim) {
        self.triggers += 1;
    }
}

/// Moves without a body. It is a target only while it is `hittable`.
#[predicted]
pub struct Prop {
    #[module]
    pub transform: PredictedTransform,
    #[module]
    pub collider: Collider,
    /// Metres along x, and radians about z, in a tick.
    pub stride: f32,
    pub turn: f32,
    /// Every this many ticks it leaps `LEAP` along x, with a reset.
    pub leap_period: u64,
    pub hittable: bool,
}

pub const LEAP: f32 = 100.0;

impl Prop {
    pub fn wall(x: f32, y: f32, collider: Collider) -> Self {
        Self {
            transform: PredictedTransform::at(Vec3::new(x, y, 0.0)),
            collider,
            stride: 0.0,
            turn: 0.0,
            leap_period: u64::MAX,
            hittable: false,
        }
    }

    pub fn target(x: f32, y: f32, collider: Collider) -> Self {
        Self {
            hittable: true,
            ..Self::wall(x, y, collider)
        }
    }
}

#[identity]
impl PredictedIdentity for Prop {
    fn simulate(&mut self, sim: &mut Sim) {
        let mut pose = self.transform.pose();
        pose.position.x += self.stride;
        pose.rotation = (Quat::from_rotation_z(self.turn) * pose.rotation).normalize();
        if sim.tick().is_multiple_of(self.leap_period) {
            pose.position.x += LEAP;
            sim.reset_interpolation();
        }
        self.transform.set_pose(pose);
        if !self.hittable {
            sim.dispose_module::<ColliderRollback>();
        } else if sim.module::<ColliderRollback>().is_none() {
            sim.add_module(ColliderRollback::new());
        }
    }
}

#[derive(Input, Default, Clone, Copy)]
pub struct Trigger {
    pub target: Option<IdentityId>,
    /// The x at which the target was drawn.
    pub drawn: f32,
    /// How far beside that the shot goes.
    pub aside: f32,
    #[predicted(edge)]
    pub tap: bool,
    pub hold: bool,
}

/// One run of a tick in which a shooter fired.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Shot {
    pub tick: u64,
    pub replayed: bool,
    pub seen: ViewTick,
    pub drawn: f32,
    pub rewound: Option<Pose>,
    pub hit: Option<Hit>,
    pub live_hit: Option<Hit>,
}

impl Shot {
    pub fn victim(&self) -> Option<IdentityId> {
        self.hit.map(|it| it.identity)
    }

    /// How far the rewound pose is from the drawn one, in ticks of the target's travel.
    pub fn error(&self) -> f32 {
        let rewound = self.rewound.expect("the target is in the history");
        (rewound.position.x - self.drawn).abs() / STRIDE
    }
}

/// The shots that one peer has simulated.
#[derive(Clone, Default)]
pub struct Log(Arc<Mutex<Vec<Shot>>>);

impl Log {
    pub fn all(&self) -> Vec<Shot> {
        self.0.lock().unwrap().clone()
    }

    pub fn first_runs(&self) -> Vec<Shot> {
        self.all().into_iter().filter(|it| !it.replayed).collect()
    }

    pub fn at(&self, tick: u64) -> Option<Shot> {
        self.0
            .lock()
            .unwrap()
            .iter()
            .find(|it| it.tick == tick)
            .copied()
    }
}

#[predicted]
#[derive(Default)]
pub struct Shooter {
    pub hits: u32,
}

#[identity]
impl PredictedIdentity for Shooter {
    type Input = Trigger;

    fn simulate(&mut self, input: &Trigger, sim: &mut Sim) {
        if !input.tap && !input.hold {
            return;
        }
        let (seen, ray) = (
            sim.lag_compensation_tick(),
            up_from(input.drawn + input.aside),
        );
        let hit = past(sim).raycast(seen, ray, 100.0, any());
        if let Some(hit) = hit {
            self.hits += 1;
            sim.signal(hit.identity, Wound);
        }
        let scene = past(sim).try_resolve(seen);
        sim.resource::<Log>().0.lock().unwrap().push(Shot {
            tick: sim.tick(),
            replayed: sim.is_replaying(),
            seen,
            drawn: input.drawn,
            rewound: scene.and_then(|it| it.pose_of(input.target?)),
            hit,
            live_hit: live(sim).raycast(ray, 100.0, any()),
        });
    }
}

pub fn game(log: &Log) -> Game {
    let hull = Asset::convex_hull(&corners(HALF_WIDTH, 0.5));
    modes::game("range")
        .plugin(Physics::default().gravity(v(0.0, 0.0)).asset("hull", hull))
        .resource(log.clone())
        .identity::<Target>()
        .identity::<Prop>()
        .identity::<Shooter>()
        .dynamic_module::<ColliderRollback>()
        .on_join(|world, join| {
            world.spawn(Shooter::default()).owner(join.player());
        })
}
