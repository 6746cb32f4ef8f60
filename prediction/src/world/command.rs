//! What a hook asks for, to be done when it returns.

use std::any::Any;

use prediction_derive::Predicted;

use super::any_value::Event;
use super::context::Context;
use super::hooks::Signal;
use super::pass::HookCursor;
use super::policy::PredictionPolicy;
use super::viewpoint::SavedViewpoint;
use crate::ids::{IdentityId, ModuleId, PlayerGroup, PlayerId};

pub(crate) type Boxed = Box<dyn Any + Send + Sync>;

/// The last signal that an identity gets, whether it or an ancestor was despawned.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Despawned;

impl Signal for Despawned {}

pub(crate) enum Command {
    Spawn(PendingSpawn),
    Despawn(IdentityId),
    /// The end of a despawn, after the `Despawned` signals.
    Remove(IdentityId),
    Change(IdentityId, Change),
    /// Runs hooks on the identities from `at` up to `end`.
    Call {
        call: Call,
        at: HookCursor,
        end: IdentityId,
    },
    Emit(Event),
    SetInput(IdentityId, Boxed, &'static str),
    /// Whether a player is in a group.
    SetMember(PlayerId, PlayerGroup, bool),
    /// The level's name, and the identities to keep.
    ChangeLevel(String, Vec<IdentityId>),
    Request(Request),
}

impl Command {
    pub fn call(call: Call, id: IdentityId) -> Self {
        let (at, end) = (HookCursor::at(id), id.next());
        Self::Call { call, at, end }
    }
}

pub(crate) struct PendingSpawn {
    pub id: IdentityId,
    pub state: Boxed,
    pub owner: Option<PlayerId>,
    pub policy: Option<PredictionPolicy>,
    pub parent: Option<IdentityId>,
    pub hidden: bool,
    pub drawn_from: Option<IdentityId>,
}

#[derive(Clone, Copy)]
pub(crate) enum Change {
    Owner(Option<PlayerId>),
    Policy(Option<PredictionPolicy>),
    Parent(Option<IdentityId>),
    ResetInterpolation,
}

pub(crate) enum Call {
    Initialize,
    InitializeModule(ModuleId),
    Signal(Boxed, &'static str),
}

impl Call {
    pub fn signal<S: Signal>(signal: S) -> Self {
        Self::Signal(Box::new(signal), std::any::type_name::<S>())
    }

    pub fn name(&self) -> &'static str {
        match self {
            Self::Initialize | Self::InitializeModule(_) => "initialize",
            Self::Signal(_, name) => name,
        }
    }
}

/// Work for the server, outside the world.
#[derive(Predicted, Clone)]
pub(crate) enum Request {
    /// `None` leaves it to the rules.
    SetVisible(IdentityId, PlayerId, Option<bool>),
    SetVisibleToGroup(IdentityId, PlayerGroup, Option<bool>),
    HideByDefault(IdentityId),
    SetViewpoint(PlayerId, SavedViewpoint),
    SetPaused(bool),
    Kick(PlayerId, String),
    SetPriority(IdentityId, f32),
    /// `None` leaves it to the game's setting.
    SetBandwidth(PlayerId, Option<u32>),
    SendKillCam(KillCamRequest),
}

#[derive(Predicted, Clone)]
pub(crate) struct KillCamRequest {
    pub to: PlayerId,
    pub as_seen_by: PlayerId,
    pub reveal: Vec<IdentityId>,
}

/// A spawn that takes effect when the current hook returns. Its methods amend it.
pub struct Spawn<'a> {
    pub(super) context: &'a Context,
    pub(super) id: IdentityId,
}

// The spawn is already queued, so dropping the builder loses nothing.
#[allow(clippy::return_self_not_must_use)]
impl Spawn<'_> {
    /// Gives it an owner, whose inputs it takes.
    pub fn owner(self, player: impl Into<Option<PlayerId>>) -> Self {
        let player = player.into();
        self.amend(|spawn| spawn.owner = player)
    }

    /// Gives it a policy other than its type's.
    pub fn policy(self, policy: PredictionPolicy) -> Self {
        self.amend(|spawn| spawn.policy = Some(policy))
    }

    /// Gives it a parent. It is despawned with its parent, and takes its policy if it has none.
    pub fn parent(self, parent: IdentityId) -> Self {
        let spawn = self.amend(|spawn| spawn.parent = Some(parent));
        put_ancestors_first(&mut spawn.context.journal().commands, spawn.id);
        spawn
    }

    /// Hides it from all but its owner, and those that the server then
    /// [shows](crate::ServerWorld::show_to) it to.
    pub fn hidden(self) -> Self {
        self.amend(|spawn| spawn.hidden = true)
    }

    /// Has it first drawn from where `source`, usually its spawner, is drawn, as a shot leaves a
    /// muzzle. It then [eases](crate::Smoothing) onto its own path. Both need a transform, and the
    /// simulation sees no difference.
    pub fn drawn_from(self, source: IdentityId) -> Self {
        self.amend(|spawn| spawn.drawn_from = Some(source))
    }

    /// The id that it will have.
    #[must_use]
    pub fn id(&self) -> IdentityId {
        self.id
    }

    fn amend(self, change: impl FnOnce(&mut PendingSpawn)) -> Self {
        let mut journal = self.context.journal();
        let mut newest_first = journal.commands.iter_mut().rev();
        let spawn = newest_first.find_map(|command| match command {
            Command::Spawn(spawn) if spawn.id == self.id => Some(spawn),
            _ => None,
        });
        if let Some(spawn) = spawn {
            change(spawn);
        }
        drop(journal);
        self
    }
}

/// In `spawn(a).parent(spawn(b).id())` the child is queued first, and would find no parent.
fn put_ancestors_first(commands: &mut [Command], child: IdentityId) {
    let find = |commands: &[Command], id| {
        let is_spawn = |it: &Command| matches!(it, Command::Spawn(spawn) if spawn.id == id);
        commands.iter().rposition(is_spawn)
    };
    let Some(start) = find(commands, child) else {
        return;
    };
    let rest = &mut commands[start..];
    // Each ancestor moves once, so a loop of parents ends too.
    for moved in 1.. {
        let Command::Spawn(PendingSpawn {
            parent: Some(parent),
            ..
        }) = rest[0]
        else {
            return;
        };
        let Some(offset) = find(&rest[moved..], parent) else {
            return;
        };
        rest[..=moved + offset].rotate_right(1);
    }
}
