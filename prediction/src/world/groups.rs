//! The groups that players are in. A client knows only its own.

use std::collections::{BTreeMap, BTreeSet};

use crate::error::Error;
use crate::ids::{PlayerGroup, PlayerId};

/// Of one player.
pub(crate) const MAX_GROUPS: usize = 1024;

#[derive(Default)]
pub(crate) struct Groups {
    /// Each list is sorted. Those of absent players stay for their return.
    by_player: BTreeMap<PlayerId, Vec<PlayerGroup>>,
    /// The players who have yet to be told of a change.
    pub changed: BTreeSet<PlayerId>,
}

impl Groups {
    pub fn of(&self, player: PlayerId) -> &[PlayerGroup] {
        self.by_player.get(&player).map_or(&[], Vec::as_slice)
    }

    pub fn all(&self) -> &BTreeMap<PlayerId, Vec<PlayerGroup>> {
        &self.by_player
    }

    pub fn set_all(&mut self, all: BTreeMap<PlayerId, Vec<PlayerGroup>>) {
        self.by_player = all;
    }

    pub fn add(&mut self, player: PlayerId, group: PlayerGroup) -> Result<(), Error> {
        let groups = self.by_player.entry(player).or_default();
        if let Err(index) = groups.binary_search(&group) {
            if groups.len() == MAX_GROUPS {
                let problem = format!("can be in at most {MAX_GROUPS} groups");
                return Err(Error::limit(player, problem));
            }
            groups.insert(index, group);
            self.changed.insert(player);
        }
        Ok(())
    }

    pub fn remove(&mut self, player: PlayerId, group: PlayerGroup) {
        if let Some(groups) = self.by_player.get_mut(&player)
            && let Ok(index) = groups.binary_search(&group)
        {
            groups.remove(index);
            self.changed.insert(player);
        }
    }

    /// Takes what the server says of a client's own player.
    pub fn replace_all(&mut self, player: PlayerId, groups: Vec<PlayerGroup>) {
        self.by_player = BTreeMap::from([(player, groups)]);
    }

    pub fn forget(&mut self, player: PlayerId) {
        self.by_player.remove(&player);
    }
}
