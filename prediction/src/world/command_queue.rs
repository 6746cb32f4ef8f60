//! Carries out the commands that hooks leave behind.

use std::collections::BTreeMap;

use super::any_value::Event;
use super::command::{Call, Command, Despawned, Request};
use super::despawns::Despawns;
use super::input_buffers::InputBuffers;
use super::lifecycle::Lifecycle;
use super::pass::{Hook, run_until_paused};
use super::table::row_mut;
use crate::error::Error;
use crate::ids::IdentityId;

/// How many hooks, started by one hook's commands, may give commands in turn.
const MAX_CASCADE: usize = 250_000;

/// What ticks produce beside states, until the server or the view collects it.
#[derive(Default)]
pub(crate) struct TickOutput {
    pub events: Vec<Event>,
    pub requests: Vec<Request>,
    pub despawns: Despawns,
}

impl TickOutput {
    pub fn clear(&mut self) {
        self.events.clear();
        self.requests.clear();
        self.despawns.clear();
    }
}

/// Commands yet to be done, the next one last.
#[derive(Default)]
pub(super) struct CommandQueue(Vec<Command>);

impl CommandQueue {
    /// Depth first: what a handler asks for is done before the next signal is delivered.
    pub fn flush(
        &mut self,
        mut world: Lifecycle<'_>,
        inputs: &mut InputBuffers,
        output: &mut TickOutput,
    ) {
        let mut cascade = 0;
        self.collect(&mut world);
        while let Some(command) = self.0.pop() {
            match command {
                Command::Spawn(spawn) => {
                    let id = spawn.id;
                    if world.spawn(spawn, &mut output.requests) {
                        self.0.push(Command::call(Call::Initialize, id));
                    }
                }
                Command::Despawn(id) => self.queue_despawn(&world.begin_despawn(id)),
                Command::Remove(id) => world.remove(id, &mut output.despawns),
                Command::Change(id, change) => world.change(id, change),
                Command::Emit(event) => output.events.push(event),
                Command::SetMember(player, group, is_member) => {
                    world.set_member(player, group, is_member)
                }
                Command::ChangeLevel(name, keep) => {
                    world.context.level.begin(name, world.context.tick);
                    world.remove_all_but(keep, &mut output.despawns);
                }
                Command::Request(request) => output.requests.push(request),
                Command::SetInput(id, input, name) => {
                    if !inputs.set_from_server(id, world.context.tick, &*input) {
                        world.context.fail(Error::UnusedInput { name });
                    }
                }
                Command::Call { call, at, end } => {
                    let hook = match &call {
                        Call::Initialize => Hook::Initialize,
                        Call::InitializeModule(id) => Hook::InitializeModule(*id),
                        Call::Signal(signal, _) => Hook::Signal(&**signal),
                    };
                    if cascade <= MAX_CASCADE
                        && let Some(at) =
                            run_until_paused(world.context, world.tables, hook, at, end)
                    {
                        cascade += 1;
                        self.0.push(Command::Call { call, at, end });
                        if cascade > MAX_CASCADE {
                            let name = self.looping_call();
                            world.context.fail(Error::Cascade { name });
                        }
                        self.collect(&mut world);
                    }
                }
            }
        }
    }

    /// The whole family is still there while its members handle `Despawned`.
    fn queue_despawn(&mut self, family: &[IdentityId]) {
        let signal = |id: &IdentityId| Command::call(Call::signal(Despawned), *id);
        self.0.extend(family.iter().copied().map(Command::Remove));
        self.0.extend(family.iter().rev().map(signal));
    }

    /// What most of the unfinished calls are: the loop itself, not a signal that it sends in passing.
    fn looping_call(&self) -> &'static str {
        let mut counts = BTreeMap::new();
        for command in &self.0 {
            if let Command::Call { call, at, .. } = command {
                let count: &mut usize = counts.entry(call.name()).or_default();
                *count += usize::from(at.progress.has_begun());
            }
        }
        let most = counts.into_iter().max_by_key(|(_, count)| *count);
        most.map_or("", |(name, _)| name)
    }

    /// Takes over what the last hook left in the journal.
    fn collect(&mut self, world: &mut Lifecycle<'_>) {
        let journal = world.context.journal_mut();
        for (id, saved) in journal.undo.drain(..).rev() {
            if let Some(row) = row_mut(world.tables, id) {
                row.assign(saved.as_ref());
            }
        }
        journal.to_derive.dedup();
        for id in journal.to_derive.drain(..) {
            row_mut(world.tables, id)
                .into_iter()
                .for_each(|row| row.derive());
        }
        self.0.extend(journal.commands.drain(..).rev());
    }
}
