//! The types of the public functions that are not generic. This only has to compile.

use prediction::prelude::*;
use prediction::{Pose, ViewTick};
use prediction_physics::prelude::*;

use super::dim::{Angular, Asset, Body, Character, Collider, Hit, Line, Move, Overlap, Physics, Projectile};
use super::dim::{Queries, Rewind, Rotation, Scene, Shape, Vector};

fn character_move() {
    let _: fn(&Move) -> Vector = Move::translation;
    let _: fn(&Move) -> bool = Move::is_grounded;
    let _: fn(&Move) -> Option<Hit> = Move::ground;
    let _: fn(&Move) -> &[Hit] = Move::hits;
}

fn collider_asset() {
    let _: fn(&[Vector]) -> Asset = Asset::convex_hull;
}

fn lag_compensation<'w>() {
    let _: fn(Rewind<'w>, ViewTick) -> Option<Scene<'w>> = Rewind::try_resolve;
    let _: fn(Rewind<'w>, ViewTick, Line, f32, QueryFilter) -> Option<Hit> = Rewind::raycast;
    let _: fn(Rewind<'w>, ViewTick, Line, f32, QueryFilter) -> Vec<Hit> = Rewind::raycast_all;
    let _: fn(Rewind<'w>, ViewTick, Shape, Line, f32, QueryFilter) -> Option<Hit> = Rewind::shape_cast;
    let _: fn(Rewind<'w>, ViewTick, Shape, Line, f32, QueryFilter) -> Vec<Hit> = Rewind::shape_cast_all;
    let _: fn(Rewind<'w>, ViewTick, Shape, Vector, QueryFilter) -> Vec<Overlap> = Rewind::overlap;
    let _: fn(Rewind<'w>, ViewTick, Shape, Vector, QueryFilter) -> bool = Rewind::check;
}

fn physics() {
    let _: fn(Physics, Vector) -> Physics = Physics::gravity;
    let _: fn(Physics, usize) -> Physics = Physics::solver_iterations;
}

fn physics_queries<'w>() {
    let _: fn(Queries<'w>) -> Vector = Queries::gravity;
    let _: fn(Queries<'w>, Line, f32, QueryFilter) -> Option<Hit> = Queries::raycast;
    let _: fn(Queries<'w>, Line, f32, QueryFilter) -> Vec<Hit> = Queries::raycast_all;
    let _: fn(Queries<'w>, Shape, Line, f32, QueryFilter) -> Option<Hit> = Queries::shape_cast;
    let _: fn(Queries<'w>, Shape, Line, f32, QueryFilter) -> Vec<Hit> = Queries::shape_cast_all;
    let _: fn(Queries<'w>, Shape, Vector, QueryFilter) -> Vec<Overlap> = Queries::overlap;
    let _: fn(Queries<'w>, Shape, Vector, QueryFilter) -> bool = Queries::check;
}

fn predicted_character() {
    let _: fn(Collider) -> Character = Character::new;
    let _: fn(Character, Vector) -> Character = Character::at;
    let _: fn(Character, Rotation) -> Character = Character::with_rotation;
    let _: fn(Character, FloatAccuracy) -> Character = Character::with_accuracy;
    let _: fn(&Character) -> &PredictedTransform = Character::transform;
    let _: fn(&mut Character) -> &mut PredictedTransform = Character::transform_mut;
    let _: fn(&Character) -> &Collider = Character::collider;
    let _: fn(&mut Character) -> &mut Collider = Character::collider_mut;
    let _: fn(&Character) -> Vector = Character::position;
    let _: fn(&Character) -> Rotation = Character::rotation;
    let _: fn(&Character) -> bool = Character::is_grounded;
    let _: fn(&Character) -> Option<IdentityId> = Character::ground;
    let _: fn(&mut Character, Vector) = Character::set_position;
    let _: fn(&mut Character, Rotation) = Character::set_rotation;
    let _: fn(&mut Character, Vector, &mut Sim<'_>) -> Move = Character::move_by;
    let _: fn(Character, f32) -> Character = Character::with_max_slope;
    let _: fn(Character, f32) -> Character = Character::with_step_height;
    let _: fn(Character, f32) -> Character = Character::with_snap_distance;
    let _: fn(Character, f32) -> Character = Character::with_skin_width;
    let _: fn(Character, f32) -> Character = Character::with_push_force;
    let _: fn(&Character) -> f32 = Character::max_slope;
    let _: fn(&Character) -> f32 = Character::step_height;
    let _: fn(&Character) -> f32 = Character::snap_distance;
    let _: fn(&Character) -> f32 = Character::skin_width;
    let _: fn(&Character) -> f32 = Character::push_force;
    let _: fn(&mut Character, f32) = Character::set_max_slope;
    let _: fn(&mut Character, f32) = Character::set_step_height;
    let _: fn(&mut Character, f32) = Character::set_snap_distance;
    let _: fn(&mut Character, f32) = Character::set_skin_width;
    let _: fn(&mut Character, f32) = Character::set_push_force;
}

fn predicted_collider() {
    let _: fn(f32) -> Collider = Collider::ball;
    let _: fn(Vector) -> Collider = Collider::cuboid;
    let _: fn(f32, f32) -> Collider = Collider::capsule;
    let _: fn(Collider) -> Collider = Collider::sensor;
    let _: fn(Collider, Vector) -> Collider = Collider::with_offset;
    let _: fn(Collider, Rotation) -> Collider = Collider::with_rotation;
    let _: fn(Collider, u32) -> Collider = Collider::with_tag;
    let _: fn(Collider, u32) -> Collider = Collider::with_layers;
    let _: fn(Collider, u32) -> Collider = Collider::with_collision_mask;
    let _: fn(Collider, f32) -> Collider = Collider::with_friction;
    let _: fn(Collider, f32) -> Collider = Collider::with_restitution;
    let _: fn(Collider, ContactEvents) -> Collider = Collider::with_events;
    let _: fn(&Collider) -> Vector = Collider::offset;
    let _: fn(&Collider) -> Rotation = Collider::rotation;
    let _: fn(&Collider) -> u32 = Collider::tag;
    let _: fn(&Collider) -> u32 = Collider::layers;
    let _: fn(&Collider) -> u32 = Collider::collision_mask;
    let _: fn(&Collider) -> f32 = Collider::friction;
    let _: fn(&Collider) -> f32 = Collider::restitution;
    let _: fn(&Collider) -> ContactEvents = Collider::events;
    let _: fn(&Collider) -> bool = Collider::is_sensor;
    let _: fn(&Collider) -> bool = Collider::is_enabled;
    let _: fn(&mut Collider, &Collider) = Collider::set_shape;
    let _: fn(&mut Collider, Vector) = Collider::set_offset;
    let _: fn(&mut Collider, Rotation) = Collider::set_rotation;
    let _: fn(&mut Collider, u32) = Collider::set_tag;
    let _: fn(&mut Collider, u32) = Collider::set_layers;
    let _: fn(&mut Collider, u32) = Collider::set_collision_mask;
    let _: fn(&mut Collider, f32) = Collider::set_friction;
    let _: fn(&mut Collider, f32) = Collider::set_restitution;
    let _: fn(&mut Collider, ContactEvents) = Collider::set_events;
    let _: fn(&mut Collider, bool) = Collider::set_sensor;
    let _: fn(&mut Collider, bool) = Collider::set_enabled;
}

fn predicted_projectile() {
    let _: fn(Vector, Vector) -> Projectile = Projectile::new;
    let _: fn(Projectile, FloatAccuracy) -> Projectile = Projectile::with_accuracy;
    let _: fn(&Projectile) -> &PredictedTransform = Projectile::transform;
    let _: fn(&mut Projectile) -> &mut PredictedTransform = Projectile::transform_mut;
    let _: fn(&Projectile) -> Vector = Projectile::position;
    let _: fn(&Projectile) -> Vector = Projectile::velocity;
    let _: fn(&Projectile) -> Option<IdentityId> = Projectile::resting_on;
    let _: fn(&mut Projectile, Vector) = Projectile::set_position;
    let _: fn(&mut Projectile, Vector) = Projectile::set_velocity;
    let _: fn(Projectile, QueryFilter) -> Projectile = Projectile::with_filter;
    let _: fn(&Projectile) -> QueryFilter = Projectile::filter;
    let _: fn(&mut Projectile, QueryFilter) = Projectile::set_filter;
    let _: fn(Projectile, f32) -> Projectile = Projectile::with_radius;
    let _: fn(Projectile, f32) -> Projectile = Projectile::with_gravity_scale;
    let _: fn(Projectile, f32) -> Projectile = Projectile::with_bounce;
    let _: fn(Projectile, f32) -> Projectile = Projectile::with_friction;
    let _: fn(&Projectile) -> f32 = Projectile::radius;
    let _: fn(&Projectile) -> f32 = Projectile::gravity_scale;
    let _: fn(&Projectile) -> f32 = Projectile::bounce;
    let _: fn(&Projectile) -> f32 = Projectile::friction;
    let _: fn(&mut Projectile, f32) = Projectile::set_radius;
    let _: fn(&mut Projectile, f32) = Projectile::set_gravity_scale;
    let _: fn(&mut Projectile, f32) = Projectile::set_bounce;
    let _: fn(&mut Projectile, f32) = Projectile::set_friction;
}

fn predicted_rigidbody() {
    let _: fn(&mut Body, Vector, ForceMode) = Body::add_force;
    let _: fn(&mut Body, Vector, ForceMode) = Body::add_relative_force;
    let _: fn(&mut Body, Angular, ForceMode) = Body::add_torque;
    let _: fn(&mut Body, Angular, ForceMode) = Body::add_relative_torque;
    let _: fn(&mut Body, Vector, Vector, ForceMode) = Body::add_force_at_position;
    let _: fn(&mut Body, f32, Vector, f32, ForceMode) = Body::add_explosion_force;
    let _: fn() -> Body = Body::dynamic;
    let _: fn() -> Body = Body::kinematic;
    let _: fn(Body, Vector) -> Body = Body::at;
    let _: fn(Body, Rotation) -> Body = Body::with_rotation;
    let _: fn(Body, Vector) -> Body = Body::with_velocity;
    let _: fn(Body, Angular) -> Body = Body::with_angular_velocity;
    let _: fn(Body, FloatAccuracy) -> Body = Body::with_accuracy;
    let _: fn(Body) -> Body = Body::asleep;
    let _: fn(&Body) -> &PredictedTransform = Body::transform;
    let _: fn(&mut Body) -> &mut PredictedTransform = Body::transform_mut;
    let _: fn(&Body) -> Vector = Body::position;
    let _: fn(&Body) -> Rotation = Body::rotation;
    let _: fn(&Body) -> Vector = Body::velocity;
    let _: fn(&Body) -> Angular = Body::angular_velocity;
    let _: fn(&Body, Vector) -> Vector = Body::velocity_at;
    let _: fn(&mut Body, Vector) = Body::set_position;
    let _: fn(&mut Body, Rotation) = Body::set_rotation;
    let _: fn(&mut Body, Vector) = Body::move_position;
    let _: fn(&mut Body, Rotation) = Body::move_rotation;
    let _: fn(&mut Body, Vector) = Body::set_velocity;
    let _: fn(&mut Body, Angular) = Body::set_angular_velocity;
    let _: fn(&Body) -> bool = Body::is_sleeping;
    let _: fn(&mut Body) = Body::sleep;
    let _: fn(&mut Body) = Body::wake_up;
    let _: fn(Body, f32) -> Body = Body::with_mass;
    let _: fn(Body, f32) -> Body = Body::with_linear_damping;
    let _: fn(Body, f32) -> Body = Body::with_angular_damping;
    let _: fn(Body, f32) -> Body = Body::with_gravity_scale;
    let _: fn(Body, AxisLocks) -> Body = Body::with_locks;
    let _: fn(Body, bool) -> Body = Body::with_ccd;
    let _: fn(Body, bool) -> Body = Body::with_can_sleep;
    let _: fn(Body, Vector) -> Body = Body::with_center_of_mass;
    let _: fn(Body, Angular) -> Body = Body::with_inertia;
    let _: fn(&Body) -> bool = Body::is_kinematic;
    let _: fn(&Body) -> f32 = Body::mass;
    let _: fn(&Body) -> f32 = Body::linear_damping;
    let _: fn(&Body) -> f32 = Body::angular_damping;
    let _: fn(&Body) -> f32 = Body::gravity_scale;
    let _: fn(&Body) -> AxisLocks = Body::locks;
    let _: fn(&Body) -> bool = Body::has_ccd;
    let _: fn(&Body) -> bool = Body::can_sleep;
    let _: fn(&Body) -> Vector = Body::center_of_mass;
    let _: fn(&Body) -> Vector = Body::world_center_of_mass;
    let _: fn(&Body) -> Angular = Body::inertia;
    let _: fn(&mut Body, bool) = Body::set_kinematic;
    let _: fn(&mut Body, f32) = Body::set_mass;
    let _: fn(&mut Body, f32) = Body::set_linear_damping;
    let _: fn(&mut Body, f32) = Body::set_angular_damping;
    let _: fn(&mut Body, f32) = Body::set_gravity_scale;
    let _: fn(&mut Body, AxisLocks) = Body::set_locks;
    let _: fn(&mut Body, bool) = Body::set_ccd;
    let _: fn(&mut Body, bool) = Body::set_can_sleep;
    let _: fn(&mut Body, Option<Vector>) = Body::set_center_of_mass;
    let _: fn(&mut Body, Option<Angular>) = Body::set_inertia;
}

fn query_filter() {
    let _: fn(QueryFilter, u32) -> QueryFilter = QueryFilter::layers;
    let _: fn(QueryFilter, IdentityId) -> QueryFilter = QueryFilter::exclude;
    let _: fn(QueryFilter) -> QueryFilter = QueryFilter::include_sensors;
}

fn query_shape() {
    let _: fn(f32) -> Shape = Shape::ball;
    let _: fn(Vector) -> Shape = Shape::cuboid;
    let _: fn(f32, f32) -> Shape = Shape::capsule;
    let _: fn(Shape, Rotation) -> Shape = Shape::with_rotation;
}

fn ray() {
    let _: fn(Vector, Vector) -> Line = Line::new;
    let _: fn(Line) -> Vector = Line::origin;
    let _: fn(Line) -> Vector = Line::direction;
    let _: fn(Line, f32) -> Vector = Line::point_at;
}

fn rewound_scene<'w>() {
    let _: fn(&Scene<'w>, IdentityId) -> Option<Pose> = Scene::pose_of;
    let _: fn(&Scene<'w>, Line, f32, QueryFilter) -> Option<Hit> = Scene::raycast;
    let _: fn(&Scene<'w>, Line, f32, QueryFilter) -> Vec<Hit> = Scene::raycast_all;
    let _: fn(&Scene<'w>, Shape, Line, f32, QueryFilter) -> Option<Hit> = Scene::shape_cast;
    let _: fn(&Scene<'w>, Shape, Line, f32, QueryFilter) -> Vec<Hit> = Scene::shape_cast_all;
    let _: fn(&Scene<'w>, Shape, Vector, QueryFilter) -> Vec<Overlap> = Scene::overlap;
    let _: fn(&Scene<'w>, Shape, Vector, QueryFilter) -> bool = Scene::check;
}
