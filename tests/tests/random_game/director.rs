//! What the server does to the match as a whole: groups, viewpoints, pauses, levels and kill-cams.

use prediction::math::Vec3;
use prediction::prelude::*;
use prediction::{Error, PlayerGroup, Random, Viewpoint};
use prediction_physics::prelude::*;

use crate::frame::Frame;
use crate::game::commands::{props_and_pawns, spawn_prop};
use crate::game::press_counter::PressCounter;
use crate::game::rounds::{FLOOR_KEY, Referee, floor_of, load_level};
use crate::game::states::Floor;
use crate::random::Draw;
use crate::setup::{Phase, Setup};

#[derive(Default)]
pub struct Director {
    resume_at: Option<f64>,
}

impl Director {
    pub fn run(&mut self, server: &mut PredictionManager, frame: &mut Frame) -> Result<(), Error> {
        // So that all of it is over when the chaos is.
        let is_early = server.local_tick() < frame.setup.ticks(5.0);
        if self.resume_at.take_if(|it| frame.now > *it).is_some() {
            server.with_world(|world| world.resume())?;
        }
        if frame.setup.pauses && is_early && frame.happens(Phase::Chaos, 0.4) {
            self.resume_at = Some(frame.now + frame.random.one_of([0.05, 0.4, 2.0]));
            server.with_world(|world| world.pause())?;
        }
        if frame.setup.kill_cams && is_early && frame.happens(Phase::Chaos, 1.0) {
            server.with_world(|world| send_kill_cam(world, frame.random))?;
        }
        if !frame.setup.whole_match {
            return Ok(());
        }
        if frame.happens(Phase::Chaos, 8.0) {
            server.with_world(|world| change_groups(world, frame.random))?;
        }
        if is_early && frame.happens(Phase::Chaos, 0.25) {
            let level = frame.random.range(100..103u32).to_string();
            server.add_asset(FLOOR_KEY, floor_of(&level))?;
            server.with_world(|world| change_level(world, level, frame.random))?;
            load_level(server);
        }
        Ok(())
    }
}

fn send_kill_cam(world: &mut ServerWorld, random: &mut Random) {
    if let [Some(to), Some(viewer)] = [(); 2].map(|()| random.any_of(&world.players())) {
        world.send_kill_cam(to, viewer, random.any_of(&props_and_pawns(world)));
    }
}

fn change_groups(world: &mut ServerWorld, random: &mut Random) {
    let (player, id) = (
        random.any_of(&world.players()),
        random.any_of(&props_and_pawns(world)),
    );
    let Some((player, id)) = player.zip(id) else {
        return;
    };
    let group = PlayerGroup::new(random.one_of([0, 1, 2]));
    let hides = world.resource::<Setup>().hides_by_call;
    match random.range(0..7u32) {
        0 | 1 => world.add_to_group(player, group),
        2 => world.remove_from_group(player, group),
        3 if hides => world.show_to_group(id, group),
        4 if hides => world.hide_from_group(id, group),
        5 if hides => world.reset_group_visibility(id, group),
        6 => {
            let place = Viewpoint::Position(random.point(8.0));
            let viewpoint = random.one_of([Viewpoint::Owned, Viewpoint::Identity(id), place]);
            world.set_viewpoint(player, viewpoint);
        }
        _ => {}
    }
}

fn change_level(world: &mut ServerWorld, level: String, random: &mut Random) {
    let mut keep = props_and_pawns(world);
    keep.retain(|id| world.owner_of(*id).is_some() && random.chance(0.8));
    keep.extend(world.ids::<PressCounter>());
    keep.extend(world.ids::<Referee>());
    world.change_level(level, keep);
    world.spawn(Floor {
        transform: PredictedTransform::at(Vec3::NEG_Y * 0.5),
        collider: PredictedCollider::asset(FLOOR_KEY),
    });
    for _ in 0..8 {
        spawn_prop(world, random, None);
    }
}
