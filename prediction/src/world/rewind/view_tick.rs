//! The moment that a player was looking at.

use super::view_delay::ViewDelay;
use crate::ids::{PlayerId, Tick};
use crate::world::builtin::PlayerViewDelay;
use crate::world::{Causes, Context, Sim, SimWorld};

/// What a player was looking at when they gave an input: one time for the identities that they
/// predict, and an earlier one for those relayed to them. Lag-compensated queries take it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ViewTick {
    pub(super) predicted: f64,
    pub(super) relayed: f64,
    pub(super) viewer: Option<PlayerId>,
    /// The same two in game ticks.
    pub(super) game_times: [f64; 2],
}

impl ViewTick {
    pub(crate) fn new(
        context: &Context,
        tick: Tick,
        delay: ViewDelay,
        viewer: Option<PlayerId>,
    ) -> Self {
        let [predicted, relayed] = delay.ticks().map(|delay| tick.as_f64() - delay);
        Self {
            predicted,
            relayed,
            viewer,
            game_times: [predicted, relayed].map(|it| context.pauses.game_time(it)),
        }
    }

    /// The fractional tick at which the player saw predicted identities.
    #[must_use]
    pub fn predicted(self) -> f64 {
        self.game_times[0]
    }

    /// The fractional tick at which the player saw relayed identities.
    #[must_use]
    pub fn relayed(self) -> f64 {
        self.game_times[1]
    }
}

impl Sim<'_> {
    /// What this identity's owner was looking at when they gave this tick's input. Without an owner
    /// who is sending inputs, the current tick.
    #[must_use]
    #[doc(alias = "lagCompensationTick")]
    pub fn lag_compensation_tick(&self) -> ViewTick {
        let seen = self
            .owner()
            .and_then(|it| self.lag_compensation_tick_of(it, self.tick()));
        let (context, _) = self.players_table();
        seen.unwrap_or_else(|| ViewTick::new(context, context.tick, ViewDelay::default(), None))
    }
}

impl SimWorld<'_> {
    /// What a player was looking at when they gave their input for this tick, or for one of the last
    /// second. A client estimates it for other players.
    ///
    /// There is none for other ticks, for a player who is not in the game, and in a game that has no
    /// `ColliderRollback`.
    #[must_use]
    #[doc(alias = "GetLagCompensationTick")]
    pub fn lag_compensation_tick_of(&self, player: PlayerId, tick: u64) -> Option<ViewTick> {
        // Inputs decide it, and clients only estimate it.
        self.trace(Causes::touch);
        let (context, records) = self.players_table();
        let record = records.roster.owned_by(player).next()?;
        let tick = match tick == self.tick() {
            true => context.tick,
            false => context.pauses.tick_of(tick),
        };
        let delays = &context.view_delays;
        if !context.rules.rewinds || !delays.window(context.tick).contains(&tick) {
            return None;
        }
        if context.rules.settings.kill_cam.is_some() && context.client.is_none() {
            context.journal().rewound.insert((player, tick));
        }
        let delay = match context.predicting_player() {
            Some(local) if local != player => {
                let forwarded = context.rules.settings.forward_view_offsets;
                let sent = forwarded.then(|| self.get::<PlayerViewDelay>(record).ok());
                sent.flatten()
                    .map(|it| it.delay())
                    .or(delays.at(local, tick))
            }
            _ => delays.at(player, tick),
        };
        Some(ViewTick::new(
            context,
            tick,
            delay.unwrap_or_default(),
            Some(player),
        ))
    }
}
