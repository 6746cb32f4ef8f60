//! What a match needs beyond one round: secrets, teams, messages, pauses, levels and phases.

mod game;
mod groups;
mod levels;
mod messages;
mod pauses;
mod private_fields;
mod state_machine;
mod visibility_of_groups;
