//! Solves one move of a character: out of overlaps, up, horizontally, and down.
//!
//! rapier's controller does the sliding. Steps and ground are judged here: it counts any slope short
//! of a wall as ground, and in 2D it takes a slope's angle with its sign, so that nothing to the left
//! is ever too steep or a step.

use prediction::IdentityId;

use super::super::dim::Vector;
use super::super::dim::rapier::control::{CharacterLength, KinematicCharacterController};
use super::super::hit::QueryHit;
use super::super::shape::PosedShape;
use super::super::sweep::ShapeSweep;
use super::nearby_colliders::{Hits, NearbyColliders};
use super::settings::CharacterSettings;

const IS_2D: bool = Vector::AXES.len() == 2;
/// Beyond any angle, in radians.
const NO_LIMIT: f32 = 4.0;
/// Lets a slope right at the limit pass despite rounding, in degrees.
const SLOPE_TOLERANCE_DEGREES: f32 = 0.25;
/// The gap to the ground, in skin widths. It is over one, so that a level move grazes nothing.
pub(super) const GROUND_GAP_SKINS: f32 = 1.05;
/// The gap of vertical casts, in skin widths. It is under one, so that they graze no wall.
pub(super) const CAST_GAP_SKINS: f32 = 0.5;
/// A height that is this near is left alone, so that standing changes no state. In skin widths.
const HEIGHT_TOLERANCE_SKINS: f32 = 0.025;
/// The same beside what clients know only rounded, for a character that stands still.
const ROUNDING_TOLERANCE_SKINS: f32 = 0.5;
/// The least that a step goes forward, in skin widths. With less it would miss the tread.
const MIN_STEP_FORWARD_SKINS: f32 = 1.5;
/// A fall between opposing slopes that gets less far than this has ended.
const WEDGED_METRES: f32 = 1e-3;
/// How far behind and above an edge its tread is looked for, in metres.
const TREAD_RAY_OFFSET_METRES: [f32; 2] = [0.01, 0.05];
/// How far rapier's controller moves off a surface that it slides along, in metres.
const NUDGE_METRES: f32 = 1e-4;

#[derive(Clone)]
pub(super) struct MoveSolver<'a> {
    pub nearby: &'a NearbyColliders,
    pub settings: &'a CharacterSettings,
    /// The character's shape where the move started.
    pub own: PosedShape<'a>,
    pub moved: Vector,
    pub hits: Hits,
}

impl CharacterSettings {
    /// How far from its start a move may look.
    pub(super) fn reach(&self, delta: Vector, height: f32) -> f32 {
        // rapier pushes a shape out of overlaps by up to a quarter of its height.
        delta.length() + self.step_height + self.snap_distance + self.skin * 4.0 + height * 0.25
    }

    fn slope_limit(&self) -> f32 {
        (self.max_slope + SLOPE_TOLERANCE_DEGREES).to_radians()
    }

    pub(super) fn is_walkable(&self, normal: Vector) -> bool {
        normal.y >= self.slope_limit().cos()
    }
}

impl<'a> MoveSolver<'a> {
    /// Makes the move, and gives the ground that it ends on.
    pub fn run(&mut self, delta: Vector, was_grounded: bool) -> Option<QueryHit> {
        // rapier leaves overlaps only when it is asked for no move.
        self.slide(Vector::ZERO);
        let rising = delta.y > 0.0;
        if rising {
            self.slide(Vector::Y * delta.y);
        }
        let (horizontal, start) = (delta.with_y(0.0), self.clone());
        if self.move_horizontally(horizontal)
            && was_grounded
            && !rising
            && let Some(stepped) = start.step_up(horizontal)
            && (stepped.moved - self.moved).dot(horizontal) > 0.0
        {
            *self = stepped;
        }
        if rising {
            return None;
        }
        let snap = if was_grounded {
            self.settings.snap_distance
        } else {
            0.0
        };
        self.snap_down(snap - delta.y)
            .or_else(|| self.fall(-delta.y))
    }

    /// Takes back a move that a collider's rounding may have caused. Each peer has that collider
    /// elsewhere, so they would never agree on where the character stands.
    pub fn ignore_rounding(&mut self, is_rounded: impl Fn(IdentityId) -> bool) {
        if self.moved != Vector::ZERO
            && self.moved.length() < self.settings.skin * ROUNDING_TOLERANCE_SKINS
            && self.nearby.identities().any(is_rounded)
        {
            self.moved = Vector::ZERO;
        }
    }

    /// Goes as far as it can, along whatever it meets.
    pub fn slide(&mut self, delta: Vector) {
        let (controller, own) = (self.controller(NO_LIMIT), self.posed());
        let nearby = self.nearby;
        let moved = nearby.slide(&controller, own, delta, |hit, _| self.record_hit(hit));
        self.moved += moved;
    }

    /// Moves level or up a gentle slope, and says whether something steep was in the way.
    fn move_horizontally(&mut self, horizontal: Vector) -> bool {
        if horizontal == Vector::ZERO {
            return false;
        }
        let (controller, own) = (self.controller(self.settings.slope_limit()), self.posed());
        let (nearby, mut stop) = (self.nearby, None);
        let moved = nearby.slide(&controller, own, horizontal, |hit, before| {
            if IS_2D && stop.is_some() {
                return;
            }
            self.record_hit(hit);
            if !self.settings.is_walkable(hit.normal) && hit.normal.dot(horizontal) < 0.0 {
                stop = Some(before);
            }
        });
        self.moved += stop.filter(|_| IS_2D).unwrap_or(moved);
        stop.is_some()
    }

    /// The same move made as up, forward and down, if that ends on a step that is low enough.
    fn step_up(mut self, horizontal: Vector) -> Option<Self> {
        let CharacterSettings {
            step_height, skin, ..
        } = *self.settings;
        if step_height == 0.0 {
            return None;
        }
        let (floor, base) = (self.floor(), self.moved.y);
        let ceiling = self
            .cast_along(Vector::Y, step_height + skin)
            .first()
            .copied();
        let lift = ceiling.map_or(step_height, |it| (it.distance - skin).max(0.0));
        self.moved.y += lift;
        self.move_horizontally(horizontal.clamp_length_min(skin * MIN_STEP_FORWARD_SKINS));
        let tread = *self.cast_along(Vector::NEG_Y, lift + skin).first()?;
        self.moved.y -= self.drop_to(&tread);
        let fits = tread.point.y - floor <= step_height + skin * CAST_GAP_SKINS;
        (fits && self.moved.y > base && self.is_ground(&tread, self.floor())).then_some(self)
    }

    /// Goes straight down to ground within a distance, if there is any.
    fn snap_down(&mut self, distance: f32) -> Option<QueryHit> {
        let skin = self.settings.skin;
        let below = self.cast_along(Vector::NEG_Y, distance + skin * 2.0);
        // At the foot of a steep slope, both it and the floor are a skin away.
        let nearest = below.first()?.distance + skin * CAST_GAP_SKINS;
        let mut touched = below.into_iter().take_while(|it| it.distance <= nearest);
        let ground = touched.find(|it| self.is_ground(it, self.floor() - self.drop_to(it)))?;
        let drop = self.drop_to(&ground);
        if drop > distance + skin * CAST_GAP_SKINS {
            return None;
        }
        if drop.abs() > skin * HEIGHT_TOLERANCE_SKINS {
            self.moved.y -= drop;
        }
        Some(ground)
    }

    /// Falls, or slides down what is too steep to stand on.
    fn fall(&mut self, distance: f32) -> Option<QueryHit> {
        let (start, earlier) = (self.moved, std::mem::take(&mut self.hits));
        self.slide(Vector::NEG_Y * distance);
        let fall_hits = std::mem::replace(&mut self.hits, earlier);
        fall_hits.iter().for_each(|hit| self.record_hit(*hit));
        let first = *fall_hits.first()?;
        if let Some(ground) = self.snap_down(0.0) {
            return Some(ground);
        }
        // Held between steep slopes it could neither fall nor jump, so they count as ground.
        let opposes = |it: &QueryHit| it.normal.with_y(0.0).dot(first.normal) < 0.0;
        let wedged = fall_hits.iter().any(opposes)
            && start.y - self.moved.y < (WEDGED_METRES * self.nearby.metre).min(distance * 0.25);
        wedged.then(|| {
            self.moved = start;
            first
        })
    }

    /// A round shape meets the edge of a level tread at a steep angle, and can stand there.
    fn is_ground(&self, hit: &QueryHit, floor: f32) -> bool {
        let settings = self.settings;
        let on_edge = || {
            let inward = -hit.normal.with_y(0.0).normalize_or_zero();
            let [behind, up] = TREAD_RAY_OFFSET_METRES.map(|it| it * self.nearby.metre);
            let above = hit.point + inward * behind + Vector::Y * up;
            let tread = self.nearby.normal_below(above, up * 2.0);
            tread.is_some_and(|it| settings.is_walkable(it))
        };
        let low = hit.normal.y > 0.0 && hit.point.y - floor <= settings.step_height + settings.skin;
        settings.is_walkable(hit.normal) || (low && on_edge())
    }

    /// How far the character must drop to keep its ground gap above a hit. Negative if it is too
    /// close.
    fn drop_to(&self, hit: &QueryHit) -> f32 {
        hit.distance
            - self.settings.skin * (GROUND_GAP_SKINS - CAST_GAP_SKINS) / hit.normal.y.max(0.5)
    }

    /// The height of the level ground on which it would now be standing.
    fn floor(&self) -> f32 {
        self.posed().bounds().mins.y - self.settings.skin * GROUND_GAP_SKINS
    }

    fn cast_along(&self, direction: Vector, distance: f32) -> Hits {
        self.nearby.sweep(&ShapeSweep {
            posed: self.posed(),
            direction,
            distance,
            gap: self.settings.skin * CAST_GAP_SKINS,
            metre: self.nearby.metre,
        })
    }

    fn posed(&self) -> PosedShape<'a> {
        let mut posed = self.own;
        posed.pose.translation += self.moved;
        posed
    }

    fn record_hit(&mut self, hit: QueryHit) {
        let repeats = |it: &QueryHit| {
            (it.identity, it.tag) == (hit.identity, hit.tag) && it.normal.dot(hit.normal) > 0.99
        };
        if !self.hits.iter().any(repeats) {
            self.hits.push(hit);
        }
    }

    fn controller(&self, max_slope_climb_angle: f32) -> KinematicCharacterController {
        KinematicCharacterController {
            offset: CharacterLength::Absolute(self.settings.skin),
            max_slope_climb_angle,
            min_slope_slide_angle: -NO_LIMIT,
            snap_to_ground: None,
            normal_nudge_factor: NUDGE_METRES * self.nearby.metre,
            ..Default::default()
        }
    }
}
