//! The colours and names of players.

use macroquad::prelude::Color;
use prediction::PlayerId;

use super::paint::ACCENT;

/// The colour of a player, as the local player sees it.
pub fn color_of(player: Option<PlayerId>, local: Option<PlayerId>) -> Color {
    const OTHERS: [u32; 8] = [
        0xff8fc7, 0xff5d5d, 0x7ee05a, 0xffd23f, 0xa98bff, 0xff9440, 0xe8e8f0, 0x2fb59a,
    ];
    match player {
        Some(player) if Some(player) != local => {
            Color::from_hex(OTHERS[player.number() as usize % OTHERS.len()])
        }
        _ => ACCENT,
    }
}

/// The name of a player, as the local player sees it.
pub fn name_of(player: Option<PlayerId>, local: Option<PlayerId>) -> String {
    match player {
        Some(_) if player == local => "You".into(),
        Some(player) => format!("Player {}", player.number()),
        None => "Someone".into(),
    }
}
