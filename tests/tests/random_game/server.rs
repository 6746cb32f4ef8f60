//! The server's loop: what it does to the world between its updates.

use std::time::Duration;

use prediction::Random;
use prediction::prelude::*;

use crate::checks::events::EventCheck;
use crate::checks::presence::PresenceCheck;
use crate::checks::rounds::RoundCheck;
use crate::checks::{derived, saves, secrets};
use crate::director::Director;
use crate::frame::Frame;
use crate::game::commands::{props_and_pawns, random_command};
use crate::game::markers;
use crate::game::press_counter::PressCounter;
use crate::game::states::Note;
use crate::random::Draw;
use crate::setup::Phase;

type Action = fn(&mut ServerWorld, &mut Random);

/// Long enough for the last correction to fade.
const BEACON_INTERVAL_SECONDS: f64 = 2.0;

#[derive(Default)]
pub struct ServerLoop {
    pub events: EventCheck,
    presence: PresenceCheck,
    rounds: RoundCheck,
    director: Director,
    has_markers: bool,
    next_beacon_move: f64,
    last_save: f64,
    /// The tick in which it last handed a press counter over.
    handover_tick: u64,
}

impl ServerLoop {
    pub fn run(&mut self, server: &mut PredictionManager, frame: &mut Frame) {
        frame.failures.now_checking(0, server.local_tick());
        for action in self.due_actions(server.local_tick(), frame) {
            let done = server.with_world(|world| action(world, frame.random));
            frame.failures.add_error("no update fails", done);
        }
        let directed = self.director.run(server, frame);
        frame.failures.add_error("no update fails", directed);
        if frame.phase < Phase::Steady && frame.random.happens(5.0, frame.seconds) {
            frame.messages.send_news(server, frame.failures);
        }
        if frame.setup.hosted {
            server.set_input(frame.controls(frame.seconds));
        }
        if frame.phase == Phase::Chaos && frame.now > self.last_save + 2.3 {
            self.last_save = frame.now;
            saves::check(server, frame.setup, frame.failures);
        }
        let updated = server.update(Duration::from_secs_f64(frame.seconds));
        frame.failures.add_error("no update fails", updated);
        self.presence.after_update(server, frame.failures);
        derived::after_update(server, frame.failures);
        secrets::after_update(server, &frame.setup, frame.failures);
        self.rounds
            .after_server_update(server, frame.seconds, frame.failures);
        self.events.after_update(server);
        frame.messages.after_update(server, 0, frame.failures);
        frame.edges.after_server_update(server, frame.failures);
        frame.messages.after_server_update(server, frame.failures);
    }

    fn due_actions(&mut self, tick: u64, frame: &mut Frame) -> Vec<Action> {
        let command: Action = |world, random| random_command(world, random);
        let hiding = if frame.setup.hides_by_call { 12.0 } else { 0.0 };
        let budgets = if frame.setup.budgets { 1.0 } else { 0.0 };
        let per_second: [(Phase, f64, Action); 9] = [
            (Phase::Chaos, 3.0, command),
            (Phase::Chaos, 3.0, command),
            (Phase::Chaos, 3.0, command),
            (Phase::Chaos, 3.0, command),
            (Phase::Chaos, 5.0, emit_note),
            (Phase::Chaos, hiding, change_visibility),
            (Phase::Chaos, 0.1, kick),
            (Phase::Chaos, budgets, change_budget),
            (Phase::Steady, 2.0, markers::change_timelines),
        ];
        let due = per_second
            .into_iter()
            .filter(|it| frame.happens(it.0, it.1));
        let mut due: Vec<_> = due.map(|it| it.2).collect();
        // One a tick, so that the edge check sees every owner.
        if tick > self.handover_tick && frame.happens(Phase::Chaos, 0.4) {
            self.handover_tick = tick;
            due.push(hand_over_counter);
        }
        if frame.phase == Phase::Recovery && !std::mem::replace(&mut self.has_markers, true) {
            due.push(markers::spawn_all);
            due.push(|world, _| {
                world
                    .players()
                    .into_iter()
                    .for_each(|it| world.set_bandwidth(it, None))
            });
        }
        if frame.now > self.next_beacon_move && frame.happens(Phase::Steady, 2.0) {
            self.next_beacon_move = frame.now + BEACON_INTERVAL_SECONDS;
            due.push(|world, _| markers::move_beacon(world));
        }
        due
    }
}

fn emit_note(world: &mut ServerWorld, random: &mut Random) {
    world.emit(Note {
        emitter: None,
        tick: world.tick(),
        number: random.u64(),
    });
}

fn change_visibility(world: &mut ServerWorld, random: &mut Random) {
    let id = random.any_of(&props_and_pawns(world));
    if let Some((id, player)) = id.zip(random.any_of(&world.players())) {
        match random.range(0..3u32) {
            0 => world.hide_from(id, player),
            1 => world.show_to(id, player),
            _ => world.reset_visibility(id, player),
        }
    }
}

fn change_budget(world: &mut ServerWorld, random: &mut Random) {
    if let Some(player) = random.any_of(&world.players()) {
        world.set_bandwidth(
            player,
            random.one_of([Some(1500), Some(5000), Some(20_000), None]),
        );
    }
    if let Some(id) = random.any_of(&props_and_pawns(world)) {
        world.set_priority(id, random.one_of([0.1, 10.0]));
    }
}

fn kick(world: &mut ServerWorld, random: &mut Random) {
    if let Some(player) = random.any_of(&world.players()) {
        world.kick(player, "bye");
    }
}

fn hand_over_counter(world: &mut ServerWorld, random: &mut Random) {
    if let Some(counter) = random.any_of(&world.ids::<PressCounter>()) {
        world.set_owner(counter, random.any_of(&world.players()));
    }
}
