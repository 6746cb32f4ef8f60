//! Tells clients of pauses, their groups and the level.

use std::collections::BTreeSet;

use crate::codec::BitWriter;
use crate::ids::PlayerId;
use crate::protocol::{Channels, MatchStatus, ServerMessage};
use crate::world::Context;

fn write(status: MatchStatus) -> BitWriter {
    ServerMessage::Status(status).write()
}

fn groups(player: PlayerId, context: &Context) -> BitWriter {
    write(MatchStatus::Groups(
        player,
        context.groups.of(player).to_vec(),
    ))
}

/// It comes before the welcome, so that the client's first tick is right.
pub(super) fn send_whole_status(player: PlayerId, context: &Context, channels: &mut Channels) {
    let (pauses, level) = (context.pauses.since(context.tick - 1), &context.level);
    let messages = [
        (!pauses.is_empty()).then(|| write(MatchStatus::Pauses(pauses))),
        (!context.groups.of(player).is_empty()).then(|| groups(player, context)),
        (level.info.version > 0)
            .then(|| write(MatchStatus::Level(level.info.clone(), level.all_assets()))),
    ];
    for message in messages.iter().flatten() {
        channels.control.send_urgent(message);
    }
}

#[derive(Default)]
pub(super) struct StatusSender {
    pub pauses_changed: bool,
    level_version: u64,
    /// What this tick has changed: for every client, and for some players alone.
    for_all: Vec<BitWriter>,
    regrouped: BTreeSet<PlayerId>,
}

impl StatusSender {
    /// Collects the changes of the tick that has just ended.
    pub fn begin_tick(&mut self, context: &mut Context) {
        self.for_all.clear();
        if std::mem::take(&mut self.pauses_changed) {
            let pauses = context.pauses.since(context.tick - 1);
            self.for_all.push(write(MatchStatus::Pauses(pauses)));
        }
        let level = &mut context.level;
        if std::mem::replace(&mut self.level_version, level.info.version) != level.info.version {
            let changes = level.take_asset_changes();
            self.for_all
                .push(write(MatchStatus::Level(level.info.clone(), changes)));
        }
        self.regrouped = std::mem::take(&mut context.groups.changed);
    }

    /// It comes before the tick's step, which may need a new asset.
    pub fn send(&self, player: PlayerId, context: &Context, channels: &mut Channels) {
        let own = self
            .regrouped
            .contains(&player)
            .then(|| groups(player, context));
        for message in self.for_all.iter().chain(&own) {
            channels.control.send_urgent(message);
        }
    }
}
