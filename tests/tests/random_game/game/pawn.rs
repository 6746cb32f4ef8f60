//! A player's character, and what its controls do.

use prediction::Random;
use prediction::math::{Vec2, Vec3};
use prediction::prelude::*;
use prediction_physics::prelude::*;

use super::commands::{change_modules, emit_note, in_chaos, random_command};
use super::states::{Bullet, Letter, LetterArrived, Pawn, Poke};
use super::view_log;
use crate::random::Draw;
use crate::setup::Setup;

#[derive(Predicted, Clone, Copy, PartialEq)]
enum Action {
    Jump,
    Hitscan,
    Shoot,
    Emit,
    Command,
}

#[derive(Input, Default)]
pub struct Controls {
    walk: Vec2,
    aim: Vec3,
    #[predicted(edge)]
    action: Option<Action>,
}

impl Controls {
    /// For a render frame of some seconds that ends at `now`.
    pub fn random(random: &mut Random, now: f64, seconds: f64) -> Self {
        use Action::{Command, Emit, Hitscan, Jump, Shoot};
        let actions = [
            Jump, Hitscan, Shoot, Emit, Command, Command, Command, Command,
        ];
        Self {
            walk: Vec2::new((now * 1.3).sin() as f32, random.range(-1.0..1.0)),
            aim: random.point(1.0) - Vec3::Y * 0.3,
            action: random.happens(6.0, seconds).then(|| random.one_of(actions)),
        }
    }
}

impl Pawn {
    fn walk(&mut self, controls: &Controls, sim: &mut Sim) {
        if self.character.is_grounded() {
            let jumps = controls.action == Some(Action::Jump);
            self.rise = if jumps { 5.0 } else { 0.0 };
        }
        self.rise = (self.rise - 9.81 * sim.delta()).max(-20.0);
        let velocity = Vec3::new(controls.walk.x * 4.0, self.rise, controls.walk.y * 4.0);
        self.character.move_by(velocity * sim.delta(), sim);
        if self.character.position().y < -20.0 {
            self.character.set_position(Vec3::Y * 2.0);
            sim.reset_interpolation();
        }
    }

    fn act(&self, action: Action, aim: Vec3, sim: &mut Sim) {
        let (mut random, bodies) = (sim.random(), sim.resource::<Setup>().bodies);
        let others = QueryFilter::default().exclude(sim.id());
        let muzzle = self.character.position();
        match action {
            Action::Hitscan if bodies => {
                let (seen, ray) = (sim.lag_compensation_tick(), Ray::new(muzzle, aim));
                if let Some(hit) = sim.lag_compensation().raycast(seen, ray, 50.0, others) {
                    sim.signal(hit.identity, Poke(random.u64()));
                }
            }
            Action::Shoot if bodies => {
                let machines = sim.resource::<Setup>().machines;
                let bullet = Bullet {
                    projectile: PredictedProjectile::new(muzzle, aim * 20.0)
                        .with_bounce(0.4)
                        .with_lag_compensation(sim.owner().filter(|_| machines))
                        .with_sensor_sweep(machines)
                        .with_filter(others),
                    life: TimerModule::started(0.8),
                };
                sim.spawn(bullet).owner(sim.owner()).drawn_from(sim.id());
            }
            Action::Emit => emit_note(sim, 4),
            Action::Command => random_command(sim, &mut random),
            Action::Jump | Action::Hitscan | Action::Shoot => {}
        }
    }
}

#[identity]
impl PredictedIdentity for Pawn {
    type Input = Controls;

    fn simulate(&mut self, controls: &Controls, sim: &mut Sim) {
        self.walk(controls, sim);
        if let Some(action) = controls.action.filter(|_| in_chaos(sim)) {
            self.act(action, controls.aim, sim);
        }
    }

    #[on]
    fn poked(&mut self, poke: &Poke, sim: &mut Sim) {
        change_modules(poke, sim, false);
    }

    #[on]
    fn read(&mut self, letter: &Letter, sim: &mut Sim) {
        sim.emit(LetterArrived(letter.0));
    }

    fn on_appeared(&self, view: &mut View) {
        view_log::appeared(view);
    }

    fn on_disposed(&self, view: &mut View) {
        view_log::disposed(view);
    }

    fn update_view(&self, _: Option<&Self>, view: &mut View) {
        view_log::updated(view);
    }
}
