//! Kill-cams: short recordings of what one player saw, made for another.

mod clip;
mod clip_tick;
mod past;

use std::collections::BTreeMap;

use self::clip::Clip;
use self::past::Past;
use super::peers::Peers;
use super::sightings::Sighting;
use crate::ids::{PlayerId, Tick};
use crate::settings::Settings;
use crate::world::{History, KillCamRequest, World};

/// About how many rows one tick records for all kill-cams together. Each gets at least two ticks' worth.
const ROWS_PER_TICK: usize = 3000;

pub(super) struct KillCams {
    /// In ticks.
    length: u64,
    past: Past,
    requests: BTreeMap<PlayerId, KillCamRequest>,
    /// By receiver.
    clips: BTreeMap<PlayerId, Clip>,
}

impl KillCams {
    pub fn new(settings: &Settings) -> Option<Self> {
        Some(Self {
            length: settings.ticks(settings.kill_cam?),
            past: Past::default(),
            requests: BTreeMap::new(),
            clips: BTreeMap::new(),
        })
    }

    /// The oldest tick whose tables they need.
    pub fn oldest(&self) -> Tick {
        self.past.oldest()
    }

    pub fn request(&mut self, request: KillCamRequest) {
        self.requests.insert(request.to, request);
    }

    /// Takes the tick that has just ended.
    pub fn remember(&mut self, world: &mut World, sightings: Vec<Sighting>) {
        self.past.push(world, sightings);
        let newest_start = world.head() - self.length;
        let start = self
            .clips
            .values()
            .map(Clip::next_tick)
            .fold(newest_start, Tick::min);
        self.past
            .forget_before(start - world.rules().settings.rewind_ticks() - 1);
    }

    /// Does one tick's share of the work, and gives those that are whole, each with its receiver.
    pub fn build(
        &mut self,
        world: &World,
        history: &History,
        peers: &Peers,
    ) -> Vec<(PlayerId, Vec<u8>)> {
        for (to, request) in std::mem::take(&mut self.requests) {
            let session = peers.sessions().find(|it| it.player == request.as_seen_by);
            let latency = session.map(|it| it.latency());
            let clip = Clip::plan(
                request,
                latency,
                world.head() - self.length,
                &self.past,
                world,
            );
            match clip {
                Ok(clip) => self.clips.extend(clip.map(|it| (to, it))),
                Err(error) => world.context.fail(error),
            }
        }
        let rows: usize = world.tables.iter().map(|it| it.roster.len()).sum();
        let ticks = (ROWS_PER_TICK / (1 + rows * self.clips.len())).max(2);
        let mut whole = Vec::new();
        self.clips.retain(|to, clip| {
            match clip.advance(ticks, (&self.past, history), &world.context) {
                Ok(None) => true,
                Ok(Some(bytes)) => {
                    whole.push((*to, bytes));
                    false
                }
                Err(error) => {
                    world.context.fail(error);
                    false
                }
            }
        });
        whole
    }
}
