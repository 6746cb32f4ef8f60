//! The contexts of code that runs on the server alone.

use std::ops::{Deref, DerefMut};

use super::command::{Command, KillCamRequest, Request};
use super::hooks::PredictedIdentity;
use super::iter::{IdentityMut, IdentityRef};
use super::level::MAX_LEVEL_NAME_BYTES;
use super::sim::Sim;
use super::sim_world::SimWorld;
use super::viewpoint::{SavedViewpoint, Viewpoint};
use crate::codec::{Input, Options};
use crate::error::Error;
use crate::ids::{IdentityId, PlayerGroup, PlayerId};
use crate::settings::{check_bandwidth, check_priority};

/// The world as server-only code outside a hook sees it: in `on_start`, `on_join`, `on_leave` and
/// `with_world`. It derefs to [`SimWorld`].
///
/// Its ids and random numbers come from streams of their own, so it can't shift predicted ones.
pub struct ServerWorld<'w>(pub(super) SimWorld<'w>);

/// The context of `server_simulate`: a [`Sim`] with the server's own commands.
pub struct ServerSim<'w>(pub(super) Sim<'w>);

impl ServerWorld<'_> {
    /// The identities of a type, in run order.
    pub fn iter<T: PredictedIdentity>(&self) -> impl Iterator<Item = IdentityRef<'_, T>> {
        self.0.each()
    }

    /// The identities of a type, to change.
    pub fn iter_mut<T: PredictedIdentity>(&mut self) -> impl Iterator<Item = IdentityMut<'_, T>> {
        self.0.each_mut()
    }
}

macro_rules! server_commands {
    ($($name:ident => $target:ident)*) => {$(
        impl $name<'_> {
            /// Sets an identity's input for this tick, in place of its owner's: how bots play. If no
            /// other follows, it [repeats](crate::Game::input_repeat) for a while, as any input does.
            pub fn set_input<I: Input>(&self, id: IdentityId, input: I) {
                let name = std::any::type_name::<I>();
                match input.check(&Options::NONE) {
                    Ok(()) => self.push(Command::SetInput(id, Box::new(input), name)),
                    Err(problem) => self.context.fail(Error::limit(name, problem)),
                }
            }

            /// Stops sending a player anything of an identity and its descendants. An owner always
            /// sees its own.
            pub fn hide_from(&self, id: IdentityId, player: PlayerId) {
                self.push(Command::Request(Request::SetVisible(id, player, Some(false))));
            }

            /// Leaves it to the rules again whether a player sees an identity: undoes `hide_from` and
            /// `show_to`.
            pub fn reset_visibility(&self, id: IdentityId, player: PlayerId) {
                self.push(Command::Request(Request::SetVisible(id, player, None)));
            }

            /// Shows a player an identity, however far away it is and whatever its parent.
            pub fn show_to(&self, id: IdentityId, player: PlayerId) {
                self.push(Command::Request(Request::SetVisible(id, player, Some(true))));
            }

            /// Puts a player who is in the game into a group. They stay in it when they leave and return.
            pub fn add_to_group(&self, player: PlayerId, group: PlayerGroup) {
                self.push(Command::SetMember(player, group, true));
            }

            /// Takes a player out of a group.
            pub fn remove_from_group(&self, player: PlayerId, group: PlayerGroup) {
                self.push(Command::SetMember(player, group, false));
            }

            /// The members of a group who are in the game.
            #[must_use]
            pub fn group_members(&self, group: PlayerGroup) -> Vec<PlayerId> {
                let mut players = self.players();
                players.retain(|it| self.context.groups.of(*it).contains(&group));
                players
            }

            /// [`show_to`](Self::show_to) for whoever is in a group, now or later.
            pub fn show_to_group(&self, id: IdentityId, group: PlayerGroup) {
                self.push(Command::Request(Request::SetVisibleToGroup(id, group, Some(true))));
            }

            /// [`hide_from`](Self::hide_from) for whoever is in a group, now or later. It wins over
            /// another group's `show_to_group`.
            pub fn hide_from_group(&self, id: IdentityId, group: PlayerGroup) {
                self.push(Command::Request(Request::SetVisibleToGroup(id, group, Some(false))));
            }

            /// Undoes `show_to_group` and `hide_from_group`.
            pub fn reset_group_visibility(&self, id: IdentityId, group: PlayerGroup) {
                self.push(Command::Request(Request::SetVisibleToGroup(id, group, None)));
            }

            /// Sets from where a player's distance to identities is measured, as for a spectator. A place
            /// that is not finite is an error of the update.
            pub fn set_viewpoint(&self, player: PlayerId, viewpoint: Viewpoint) {
                match viewpoint {
                    Viewpoint::Position(place) if !place.is_finite() => {
                        let problem = format!("needs a finite place, not {place}");
                        self.context.fail(Error::setting("set_viewpoint", problem));
                    }
                    _ => self.push(Command::Request(Request::SetViewpoint(player, SavedViewpoint::new(viewpoint)))),
                }
            }

            /// Stops the simulation on every peer, within half a second. Messages, joins, leaves and the
            /// server's changes go on.
            pub fn pause(&self) {
                self.push(Command::Request(Request::SetPaused(true)));
            }

            /// Ends a pause, within half a second.
            pub fn resume(&self) {
                self.push(Command::Request(Request::SetPaused(false)));
            }

            /// Removes every identity but those in `keep` and their descendants, with no `Despawned` signal,
            /// and asks every peer to [load](crate::PredictionManager::level_to_load) a level. A name of over
            /// 256 bytes is an error of the update.
            pub fn change_level(&self, name: impl Into<String>, keep: impl IntoIterator<Item = IdentityId>) {
                let name = name.into();
                if name.len() > MAX_LEVEL_NAME_BYTES {
                    let problem = format!("takes a name of at most {MAX_LEVEL_NAME_BYTES} bytes");
                    return self.context.fail(Error::setting("change_level", problem));
                }
                let keep = keep.into_iter().collect();
                self.push(Command::ChangeLevel(name, keep));
            }

            /// Multiplies the [priority](crate::Game::priority_for) of an identity's type, by 0.01 to 100.
            /// Anything else is an error of the update.
            pub fn set_priority(&self, id: IdentityId, factor: f32) {
                match check_priority("set_priority", factor) {
                    Ok(()) => self.push(Command::Request(Request::SetPriority(id, factor))),
                    Err(error) => self.context.fail(error),
                }
            }

            /// Gives a player's present connection a [bandwidth](crate::Game::bandwidth) of its own or,
            /// with `None`, the game's again. One below 500 is an error of the update.
            pub fn set_bandwidth(&self, player: PlayerId, bytes_per_second: impl Into<Option<u32>>) {
                let bytes = bytes_per_second.into();
                match check_bandwidth("set_bandwidth", bytes) {
                    Ok(()) => self.push(Command::Request(Request::SetBandwidth(player, bytes))),
                    Err(error) => self.context.fail(error),
                }
            }

            /// Sends a player the last seconds as another saw them, for
            /// [`take_kill_cam`](crate::PredictionManager::take_kill_cam). It has only what both were
            /// sent, and what `as_seen_by` saw of the identities in `reveal`, with nobody else's private fields.
            ///
            /// Nothing is sent unless both are connected. Without [`kill_cam`](crate::Game::kill_cam) it
            /// is an error of the update.
            pub fn send_kill_cam(
                &self,
                to: PlayerId,
                as_seen_by: PlayerId,
                reveal: impl IntoIterator<Item = IdentityId>,
            ) {
                let reveal = reveal.into_iter().collect();
                self.push(Command::Request(Request::SendKillCam(KillCamRequest { to, as_seen_by, reveal })));
            }

            /// Removes a player from the game, and tells the client why. A host's own player stays.
            pub fn kick(&self, player: PlayerId, reason: impl Into<String>) {
                self.push(Command::Request(Request::Kick(player, reason.into())));
            }
        }

        impl<'w> Deref for $name<'w> {
            type Target = $target<'w>;

            fn deref(&self) -> &Self::Target {
                &self.0
            }
        }

        impl DerefMut for $name<'_> {
            fn deref_mut(&mut self) -> &mut Self::Target {
                &mut self.0
            }
        }
    )*};
}
server_commands!(ServerWorld => SimWorld ServerSim => Sim);
