//! Takes what the server tells of pauses, groups and the level, and says when the client is ready.

use crate::ids::Tick;
use crate::protocol::{ClientMessage, MatchStatus};
use crate::world::{Context, VerifiedStates, World};

/// Gives the first tick that the news makes a prediction wrong for, if any.
pub(super) fn take_status(status: MatchStatus, context: &mut Context) -> Option<Tick> {
    match status {
        MatchStatus::Pauses(pauses) => return context.change_pauses(|it| it.merge(&pauses)),
        MatchStatus::Groups(player, groups) => context.groups.replace_all(player, groups),
        MatchStatus::Level(info, changes) => {
            context.level.info = info;
            context.level.want(&changes);
        }
    }
    None
}

#[derive(Default)]
pub(super) struct Readiness {
    /// The version of the level whose assets were last checked.
    checked: u64,
    reported: Option<u64>,
}

impl Readiness {
    /// Catches up with changes of the assets. Says whether the prediction must be made again.
    pub fn check_assets(&mut self, world: &mut World) -> bool {
        let level = &world.context.level;
        let is_same =
            std::mem::replace(&mut self.checked, level.info.version) == level.info.version;
        if is_same && level.uninstalled.is_empty() {
            return false;
        }
        world.context.lacks_assets = level.missing_assets().next().is_some();
        match world.rules().is_deterministic() {
            // The prediction's engines are copies of the confirmed world's.
            true => world.context.level.uninstalled.clear(),
            false => world.install_own_assets(),
        }
        true
    }

    /// What to tell the server, if that has changed. Before the first level there is nothing to load.
    pub fn report(
        &mut self,
        context: &Context,
        verified: &VerifiedStates,
    ) -> Option<ClientMessage> {
        let info = Some(&context.level.info).filter(|it| it.version > 0)?;
        let has_states =
            || self.reported == Some(info.version) || verified.complete_since() >= Some(info.since);
        let has_loaded =
            context.level.loaded == info.number && !context.lacks_assets && has_states();
        let version = has_loaded.then_some(info.version);
        (std::mem::replace(&mut self.reported, version) != version)
            .then_some(ClientMessage::Ready(version))
    }
}
