//! Where a manager stands: its connection, its ticks and its figures.

use std::time::Duration;

use super::{PredictionManager, Role};
use crate::connection::{Connection, DisconnectReason, Ticket};
use crate::ids::{Kind, PlayerId, Tick};
use crate::playback::Playback;
use crate::stats::Stats;
use crate::world::builtin::PlayerViewDelay;
use crate::world::rewind::ViewTick;

impl PredictionManager {
    /// The player at this peer: none on a dedicated server, or on a client that has yet to join.
    #[must_use]
    #[doc(alias = "localPlayer")]
    pub fn local_player(&self) -> Option<PlayerId> {
        self.local.presenter.player()
    }

    /// Whether this peer is in the game and, if not, why.
    #[must_use]
    pub fn connection(&self) -> Connection {
        match &self.role {
            Role::Server(server) if server.is_closed() => {
                Connection::Disconnected(DisconnectReason::ServerClosed)
            }
            Role::Playback(player) if player.is_closed() => {
                Connection::Disconnected(DisconnectReason::Left)
            }
            Role::Server(_) | Role::Playback(_) => Connection::Connected,
            Role::Client(client) => client.connection(),
        }
    }

    /// On a client that has joined, what lets it [return](crate::JoinRequest::returning).
    #[must_use]
    pub fn ticket(&self) -> Option<Ticket> {
        match &self.role {
            Role::Server(_) | Role::Playback(_) => None,
            Role::Client(client) => client.session().map(|it| it.ticket),
        }
    }

    /// The newest tick simulated here.
    #[must_use]
    #[doc(alias = "localTick")]
    pub fn local_tick(&self) -> u64 {
        self.game_tick_after(self.local.world.head())
    }

    pub(crate) fn game_tick_after(&self, tick: Tick) -> u64 {
        self.local.world.context.pauses.game_tick_after(tick)
    }

    /// Whether the simulation stands still here. A client is ahead of the server, so it both stops
    /// and goes on a little sooner.
    #[must_use]
    pub fn is_paused(&self) -> bool {
        let world = &self.local.world;
        world.context.pauses.includes(world.head())
    }

    /// The fractional tick at which predicted identities are shown.
    #[must_use]
    #[doc(alias = "viewTick")]
    pub fn view_tick(&self) -> f64 {
        let context = &self.local.world.context;
        context.pauses.game_time(context.view_delays.drawn[0])
    }

    /// [`max_lag_compensation`](crate::Game::max_lag_compensation) in ticks.
    #[must_use]
    #[doc(alias = "maxLagCompensationTicks")]
    pub fn max_lag_compensation_ticks(&self) -> f64 {
        let settings = &self.local.world.rules().settings;
        settings.fractional_ticks(settings.max_lag_compensation)
    }

    /// What a player was looking at when they gave their input for a recent tick.
    ///
    /// A server knows it for the last second, and a client knows its own. A client has another
    /// player's for the ticks of its recent server frames, if the game forwards view offsets.
    #[must_use]
    #[doc(alias = "GetLagCompensationTick")]
    pub fn lag_compensation_tick_of(&self, player: PlayerId, tick: u64) -> Option<ViewTick> {
        let world = &self.local.world;
        let tick = world.context.pauses.tick_of(tick);
        let delay = match &self.role {
            _ if !world.rules().rewinds || tick > world.head() => None,
            Role::Client(client) if world.rules().is_deterministic() => {
                let confirmed = client.session()?.confirmed_world()?;
                let source = if tick <= confirmed.head() {
                    confirmed
                } else {
                    world
                };
                source.context.view_delays.at(player, tick)
            }
            Role::Client(client) if self.local_player() != Some(player) => {
                let forwarded = world.rules().settings.forward_view_offsets;
                let frame = client
                    .session()?
                    .verified()
                    .at(tick)
                    .filter(|_| forwarded)?;
                let id = frame.tables[Kind::PLAYERS.index()]
                    .roster
                    .owned_by(player)
                    .next()?;
                Some(frame.entry(id)?.typed::<PlayerViewDelay>().state.delay())
            }
            _ => world.context.view_delays.at(player, tick),
        };
        Some(ViewTick::new(&world.context, tick, delay?, Some(player)))
    }

    /// The newest tick of which a server frame has arrived. On a server, the local tick.
    #[must_use]
    #[doc(alias = "verifiedServerTick")]
    pub fn verified_server_tick(&self) -> u64 {
        let Role::Client(client) = &self.role else {
            return self.local_tick();
        };
        let newest = client.session().and_then(|it| it.verified().newest());
        newest.map_or(0, |it| self.game_tick_after(it))
    }

    /// On a server, the newest tick whose events every client in the game has acknowledged. Update
    /// until it reaches the tick of a last event, and then [`disconnect`](Self::disconnect).
    ///
    /// An event from [`with_world`](Self::with_world) belongs to the tick after the local one. Events
    /// that were [dropped](Stats::events_dropped) are not waited for.
    #[must_use]
    pub fn delivered_tick(&self) -> Option<u64> {
        let Role::Server(server) = &self.role else {
            return None;
        };
        let world = &self.local.world;
        let unsent = (!world.output.events.is_empty()).then_some(world.context.tick);
        Some(match server.oldest_undelivered().or(unsent) {
            Some(tick) => self.game_tick_after(tick - 1),
            // The events of a pause belong to the tick after it.
            None => world.context.pauses.game_tick(world.head()),
        })
    }

    /// A player's smoothed round trip. A server knows that of each client, and a client its own.
    #[must_use]
    pub fn round_trip_of(&self, player: PlayerId) -> Option<Duration> {
        let ticks = match &self.role {
            Role::Server(server) => server.round_trips().find(|it| it.0 == player)?.1,
            Role::Client(client) => {
                let own = client.session().filter(|it| it.player == player);
                own?.round_trip()
            }
            Role::Playback(_) => return None,
        };
        Some(self.local.world.rules().settings.duration(ticks))
    }

    /// The length of a tick, rounded up so that an update this long runs one on a server.
    #[must_use]
    pub fn tick_duration(&self) -> Duration {
        let own = self.local.world.rules().settings.tick_rate;
        let rate = self.playback().map_or(own, Playback::tick_rate);
        Duration::from_nanos(1_000_000_000u64.div_ceil(rate.into()))
    }

    /// By how many ticks the prediction is ahead of the newest server frame.
    #[must_use]
    pub fn lead(&self) -> u64 {
        self.local_tick()
            .saturating_sub(self.verified_server_tick())
    }

    /// Counts of ticks, replays and traffic, and the latest misprediction.
    #[must_use]
    pub fn stats(&self) -> Stats {
        let (mut stats, rules) = (self.local.stats.clone(), self.local.world.rules());
        stats.tick_rate = self
            .tick_rate
            .rate()
            .unwrap_or(rules.settings.tick_rate.into());
        match &self.role {
            Role::Playback(_) => {}
            Role::Client(client) => {
                stats.transport = client.transport_kind();
                if let Some(session) = client.session() {
                    session.fill_stats(rules, &mut stats);
                }
            }
            Role::Server(server) => {
                let longest = server.round_trips().map(|it| it.1).fold(0.0, f64::max);
                stats.round_trip = rules.settings.duration(longest);
                server.fill_stats(&self.local.world, &mut stats);
                let types = rules.identities.iter().zip(server.bits_by_kind()).skip(1);
                stats.bytes_by_type = types.map(|(it, bits)| (it.name, bits / 8)).collect();
            }
        }
        let pauses = &self.local.world.context.pauses;
        let of_desync = stats.last_desync.iter_mut().flat_map(|it| {
            let of_difference = it.difference.iter_mut().map(|it| &mut it.tick);
            of_difference.chain([&mut it.tick])
        });
        for tick in of_desync.chain(stats.last_misprediction.iter_mut().map(|it| &mut it.tick)) {
            *tick = pauses.game_tick(Tick(*tick));
        }
        stats
    }
}

impl std::fmt::Debug for PredictionManager {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("PredictionManager")
            .field("connection", &self.connection())
            .field("local_player", &self.local_player())
            .field("local_tick", &self.local_tick())
            .finish_non_exhaustive()
    }
}
