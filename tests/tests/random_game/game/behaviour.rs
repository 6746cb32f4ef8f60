//! The hooks of all that no player steers.

use prediction::math::{Quat, Vec3};
use prediction::prelude::*;
use prediction_physics::prelude::*;

use super::commands::{change_modules, emit_note, in_chaos, random_command};
use super::states::{Buff, Bullet, Crate, Floor, Mover, Poke, Store, Trigger};
use super::view_log;

#[identity]
impl PredictedIdentity for Floor {}

#[module(dynamic)]
impl PredictedModule for Buff {
    fn simulate(&mut self, sim: &mut Sim) {
        if self.timer.just_ended() {
            emit_note(sim, self.number);
            sim.dispose_this_module();
        }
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

#[identity]
impl PredictedIdentity for Mover {
    fn initialize(&mut self, sim: &mut Sim) {
        emit_note(sim, 1);
    }

    fn derive(&mut self) {
        self.speed = self.velocity.length();
    }

    fn simulate(&mut self, sim: &mut Sim) {
        if !in_chaos(sim) {
            return;
        }
        self.ticks += 1;
        let position = self.transform.position() + self.velocity * sim.delta();
        let rotation = self.transform.rotation() * Quat::from_rotation_y(sim.delta());
        self.transform.set_position(position);
        self.transform.set_rotation(rotation.normalize());
        let mut random = sim.random();
        if random.chance(0.3 * sim.delta()) {
            random_command(sim, &mut random);
        }
    }

    #[on]
    fn poked(&mut self, poke: &Poke, sim: &mut Sim) {
        if poke.0.is_multiple_of(5) {
            self.transform.set_relative(!self.transform.is_relative());
        }
        change_modules(poke, sim, true);
    }

    #[on]
    fn despawned(&mut self, _: &Despawned, sim: &mut Sim) {
        emit_note(sim, 2);
        let mut random = sim.random();
        if in_chaos(sim) && random.chance(0.3) {
            random_command(sim, &mut random);
        }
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

#[identity]
impl PredictedIdentity for Store {
    fn server_simulate(&mut self, sim: &mut ServerSim) {
        let mut random = sim.random();
        if in_chaos(sim) && random.chance(0.05) {
            self.entries
                .insert(random.range(0..20), random.u64() as u32);
            if random.chance(0.2) {
                self.bytes.fill_with(|| random.u64() as u8);
            }
        }
    }

    #[on]
    fn poked(&mut self, poke: &Poke, sim: &mut Sim) {
        self.entries.remove(&((poke.0 % 20) as u16));
        change_modules(poke, sim, false);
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

#[identity]
impl PredictedIdentity for Crate {
    fn simulate(&mut self, sim: &mut Sim) {
        if self.body.position().y < -20.0 {
            sim.despawn(sim.id());
        }
    }

    #[on]
    fn poked(&mut self, poke: &Poke, sim: &mut Sim) {
        match poke.0 % 7 {
            0 => {
                let kinematic = !self.body.is_kinematic();
                let held = kinematic && poke.0.is_multiple_of(2);
                self.body.set_kinematic(kinematic);
                self.body.transform_mut().set_relative(held);
            }
            1 => self.collider.set_enabled(!self.collider.is_enabled()),
            _ => {
                let kick = Vec3::new(1.0, 4.0, -1.0);
                self.body.add_force(kick, ForceMode::Impulse);
            }
        }
        change_modules(poke, sim, false);
    }

    #[on]
    fn enter(&mut self, _: &CollisionEnter, sim: &mut Sim) {
        self.contacts += 1;
        emit_note(sim, 3);
    }

    #[on]
    fn exit(&mut self, _: &CollisionExit, _: &mut Sim) {
        self.contacts -= 1;
    }

    fn on_appeared(&self, view: &mut View) {
        view_log::appeared(view);
    }

    fn on_disposed(&self, view: &mut View) {
        view_log::disposed(view);
    }
}

#[identity]
impl PredictedIdentity for Trigger {
    #[on]
    fn enter(&mut self, enter: &TriggerEnter, sim: &mut Sim) {
        self.inside += 1;
        if in_chaos(sim) && sim.random().chance(0.2) {
            sim.signal(enter.other, Poke(sim.random().u64()));
        }
    }

    #[on]
    fn exit(&mut self, _: &TriggerExit, _: &mut Sim) {
        self.inside -= 1;
    }

    fn on_appeared(&self, view: &mut View) {
        view_log::appeared(view);
    }

    fn on_disposed(&self, view: &mut View) {
        view_log::disposed(view);
    }
}

#[identity]
impl PredictedIdentity for Bullet {
    fn simulate(&mut self, sim: &mut Sim) {
        if self.life.just_ended() {
            sim.despawn(sim.id());
        }
    }

    #[on]
    fn hit(&mut self, hit: &ProjectileHit, sim: &mut Sim) {
        if in_chaos(sim) {
            sim.signal(hit.other, Poke(sim.random().u64()));
        }
    }

    fn on_appeared(&self, view: &mut View) {
        view_log::appeared(view);
    }

    fn on_disposed(&self, view: &mut View) {
        view_log::disposed(view);
    }
}
