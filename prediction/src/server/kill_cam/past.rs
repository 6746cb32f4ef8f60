//! What each player was sent of the last seconds, and how far behind they looked.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use crate::ids::{PlayerId, Tick};
use crate::server::sightings::Sighting;
use crate::world::rewind::ViewDelay;
use crate::world::{Event, LevelInfo, World};

pub(super) struct PastTick {
    pub events: Vec<Event>,
    /// With the hashes of its assets.
    pub level: Arc<(LevelInfo, BTreeMap<String, u64>)>,
    /// In order of player.
    watchers: Vec<Watcher>,
}

pub(super) struct Watcher {
    pub sighting: Sighting,
    /// Of their input for this tick, in a game with lag compensation.
    pub delay: Option<ViewDelay>,
    /// Whether the game has asked for that, as for a shot.
    pub was_rewound: bool,
}

impl PastTick {
    fn place_of(&self, player: PlayerId) -> Option<usize> {
        (self
            .watchers
            .binary_search_by_key(&player, |it| it.sighting.player))
        .ok()
    }
}

#[derive(Default)]
pub(super) struct Past {
    oldest: Tick,
    ticks: VecDeque<PastTick>,
}

impl Past {
    pub fn oldest(&self) -> Tick {
        self.oldest
    }

    pub fn at(&self, tick: Tick) -> Option<&PastTick> {
        self.ticks.get(tick.0.checked_sub(self.oldest.0)? as usize)
    }

    /// The number of a tick's level.
    pub fn level(&self, tick: Tick) -> Option<u64> {
        Some(self.at(tick)?.level.0.number)
    }

    /// None if the player was not connected then.
    pub fn watcher(&self, player: PlayerId, tick: Tick) -> Option<&Watcher> {
        let past = self.at(tick)?;
        Some(&past.watchers[past.place_of(player)?])
    }

    pub fn push(&mut self, world: &mut World, sightings: Vec<Sighting>) {
        let tick = world.head();
        if self.ticks.is_empty() {
            self.oldest = tick;
        }
        let watchers = sightings.into_iter().map(|sighting| Watcher {
            delay: world.context.view_delays.at(sighting.player, tick),
            was_rewound: false,
            sighting,
        });
        let level = &world.context.level;
        let known = self
            .ticks
            .back()
            .filter(|it| it.level.0.version == level.info.version);
        let new = || Arc::new((level.info.clone(), level.server_hashes()));
        self.ticks.push_back(PastTick {
            level: known.map_or_else(new, |it| Arc::clone(&it.level)),
            watchers: watchers.collect(),
            events: world.output.events.clone(),
        });
        for (player, tick) in std::mem::take(&mut world.context.journal_mut().rewound) {
            if let Some(index) = tick.0.checked_sub(self.oldest.0)
                && let Some(past) = self.ticks.get_mut(index as usize)
                && let Some(place) = past.place_of(player)
            {
                past.watchers[place].was_rewound = true;
            }
        }
    }

    pub fn forget_before(&mut self, tick: Tick) {
        while self.oldest < tick && self.ticks.pop_front().is_some() {
            self.oldest = self.oldest + 1;
        }
    }
}
