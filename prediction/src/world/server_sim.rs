//! The contexts of code that runs on the server alone.

use std::ops::{Deref, DerefMut};

use super::command::{Command, Request};
use super::hooks::PredictedIdentity;
use super::iter::{IdentityMut, IdentityRef};
use super::sim::Sim;
use super::sim_world::SimWorld;
use crate::codec::{Input, Options};
use crate::error::Error;
use crate::ids::{IdentityId, PlayerId};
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
