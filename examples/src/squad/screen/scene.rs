//! The world through a soldier's eyes. The live match, the kill-cam and a recording all use it.

use macroquad::prelude::{Color, set_default_camera};
use prediction::math::camera::rh::view::look_at_quat;
use prediction::math::{Quat, Vec3};
use prediction::{Pose, PredictionManager};

use super::hud::{self, Crosshair};
use super::map::PALETTES;
use super::scores::{self, KillFeed};
use super::soldiers::{MUZZLE, add_gun, add_soldier, color_of, grip_of};
use crate::run::own;
use crate::squad::game::{
    Explosion, HALF_WIDTH, Referee, Rocket, SIGHT, Shot, Soldier, is_in_sight,
};
use crate::window::camera::{CameraView, Lens};
use crate::window::meshes::{Painters, Quads};
use crate::window::paint::{self, AMBER, INK, TextPainter};
use crate::window::particles::{FIRE, Particles};
use crate::window::players::name_of;
use crate::window::replay::Spectator;

const LENS: Lens = Lens {
    field_of_view: 1.15,
    near: 0.05,
    far: 150.0,
};
const TRACER_SECONDS: f32 = 0.07;
/// The own gun is drawn small and near, so that it never pokes through a wall.
const GUN_SCALE: f32 = 0.3;
const GUN_OFFSET: Vec3 = Vec3::new(0.26, -0.26, -0.66);
const SMOKE: [Color; 2] = [FIRE[0], Color::new(0.6, 0.6, 0.65, 0.4)];

/// What a manager shows, and the effects that its events have started.
#[derive(Default)]
pub struct SquadScene {
    particles: Particles,
    /// The ends of each, and its age.
    tracers: Vec<([Vec3; 2], f32)>,
    /// From 1, just after an own shot, to 0.
    recoil: f32,
    crosshair: Crosshair,
    kill_feed: KillFeed,
}

impl Spectator for SquadScene {
    fn update(&mut self, peer: &PredictionManager, seconds: f32) {
        self.particles.advance(seconds);
        self.tracers.iter_mut().for_each(|it| it.1 += seconds);
        self.tracers.retain(|it| it.1 < TRACER_SECONDS);
        self.recoil = (self.recoil - 9.0 * seconds).max(0.0);
        for shot in peer.events::<Shot>() {
            let Ok(shooter) = peer.view_of::<Soldier>(shot.shooter) else {
                continue;
            };
            let muzzle = if shooter.is_owner() {
                self.recoil = 1.0;
                shooter.eyes().transform_point(GUN_OFFSET + MUZZLE)
            } else {
                grip_of(&shooter).transform_point(MUZZLE)
            };
            self.tracers.push(([muzzle, shot.end], 0.0));
            self.particles
                .burst(muzzle, 1, (0.0, 0.2), [INK, AMBER], 0.07);
            self.particles.burst(
                shot.end.move_towards(muzzle, 0.1),
                6,
                (3.0, 0.09),
                [INK, AMBER],
                0.25,
            );
        }
        for explosion in peer.events::<Explosion>() {
            self.particles.explosion(explosion.at, Rocket::BLAST_RADIUS);
        }
        for rocket in peer.view::<Rocket>().filter(|_| seconds > 0.0) {
            self.particles
                .burst(rocket.projectile.position(), 1, (0.5, 0.2), SMOKE, 0.5);
        }
        self.crosshair.update(peer, seconds);
        self.kill_feed.update(peer, seconds);
    }

    fn clear_effects(&mut self) {
        *self = Self::default();
    }

    fn draw(&mut self, peer: &PredictionManager, _seconds: f32, painters: &Painters) {
        self.draw_world(peer, None, painters);
        if own::<Soldier>(peer).is_some() {
            hud::draw_status(peer, &painters.text);
        }
        self.draw_scores(peer, false, &painters.text);
    }
}

impl SquadScene {
    /// It looks where the local player's soldier does, unless the mouse says otherwise. Without a
    /// soldier, it looks down on the map.
    pub fn draw_world(&self, peer: &PredictionManager, look: Option<Quat>, painters: &Painters) {
        let me = own::<Soldier>(peer);
        let eyes = me.as_ref().map_or_else(overview, |me| {
            let eyes = me.eyes();
            Pose::new(
                eyes.position - Vec3::Y * 1.3 * me.animation.fall,
                look.unwrap_or(eyes.rotation),
            )
        });
        let camera_view = CameraView::new((eyes.position, eyes.rotation), LENS, None);
        let map = peer.view::<Referee>().next().map_or(0, |it| it.map());
        let palette = &PALETTES[map];
        // Enemies beyond sight are not sent, and the haze gives a reason.
        let haze = (
            palette.horizon,
            if me.is_some() { 1.6 * SIGHT } else { 300.0 },
        );
        camera_view.draw_sky(palette.sky, palette.horizon);

        let [mut solids, outlines] = [true, false].map(|with_trims| {
            let mut quads = palette.blocks(peer, with_trims);
            peer.view::<Soldier>()
                .filter(|it| !it.is_owner())
                .for_each(|it| add_soldier(&mut quads, &it));
            quads
        });
        painters
            .lighting
            .hazy(&camera_view.without_depth(), haze, || {
                palette.floor().draw();
                outlines.into_shadow(HALF_WIDTH, palette.shadow()).draw();
            });
        for rocket in peer.view::<Rocket>() {
            let (at, along) = (
                rocket.projectile.position(),
                rocket.projectile.velocity().normalize_or_zero(),
            );
            solids.tube([(at - along * 0.4, 0.07), (at + along * 0.1, 0.04)], 8, INK);
        }
        if let Some(me) = me.as_ref().filter(|it| !it.is_down()) {
            let lowered = me
                .weapons
                .reloading()
                .map_or(0.0, |done| (done * (1.0 - done) * 8.0).min(1.0));
            let sway = Vec3::new(
                me.animation.stride.sin() * 0.008 * me.animation.pace,
                0.0,
                0.04 * self.recoil,
            );
            let grip = Pose::new(
                (GUN_OFFSET + sway) * GUN_SCALE,
                Quat::from_rotation_x(0.04 * self.recoil - 0.7 * lowered),
            );
            add_gun(&mut solids, eyes * grip, GUN_SCALE, color_of(me.team));
        }
        painters.lighting.hazy(&camera_view, haze, || solids.draw());
        let mut tracers = Quads::default();
        for ([from, to], _) in &self.tracers {
            // One that ends at the eyes would fill the screen.
            let to = to.move_towards(*from, (3.0 - to.distance(eyes.position)).max(0.0));
            tracers.tube([(*from, 0.004), (to, 0.015)], 4, FIRE[0]);
        }
        tracers.draw();
        set_default_camera();

        self.particles
            .draw(&camera_view, |at| is_in_sight(peer, eyes.position, at));
        let is_friend = |it: &Soldier| me.as_ref().is_none_or(|me| me.team == it.team);
        for friend in peer
            .view::<Soldier>()
            .filter(|it| !it.is_owner() && !it.is_down() && is_friend(it))
        {
            if let Some((pixel, _)) = camera_view.project(friend.pose().position + Vec3::Y * 1.15) {
                let color = paint::mix(color_of(friend.team), INK, 0.5);
                painters
                    .text
                    .tag(&name_of(friend.owner(), None), pixel.x, pixel.y, color);
            }
        }
        if me.is_some() {
            self.crosshair.draw();
        }
    }

    pub fn draw_scores(&self, peer: &PredictionManager, with_table: bool, painter: &TextPainter) {
        self.kill_feed.draw(painter);
        if let Some(referee) = peer.view::<Referee>().next() {
            scores::draw(&referee, peer.local_player(), with_table, painter);
        }
    }
}

fn overview() -> Pose {
    let eye = Vec3::new(34.0, 30.0, 0.0);
    Pose::new(eye, look_at_quat(eye, Vec3::X * 6.0, Vec3::Y).inverse())
}
