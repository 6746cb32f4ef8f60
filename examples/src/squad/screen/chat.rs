//! Team chat: a line to type, and the last ones said.

use std::collections::VecDeque;

use anyhow::Result;
use macroquad::prelude::{KeyCode, Rect, get_char_pressed, is_key_pressed, screen_height};
use prediction::{Connection, PredictionManager};

use crate::squad::game::{MAX_CHAT_BYTES, Said, Say};
use crate::window::paint::{self, AMBER, INK, MARGIN, SHADE, Size, TextPainter, fade};
use crate::window::players::name_of;

const MAX_LINES: usize = 5;
const LINE_SECONDS: f32 = 8.0;

#[derive(Default)]
pub struct Chat {
    draft: Option<String>,
    /// Newest first, each with the seconds for which it still shows.
    lines: VecDeque<(String, f32)>,
}

impl Chat {
    pub fn is_open(&self) -> bool {
        self.draft.is_some()
    }

    /// Says whether this render frame's keys were for the chat.
    pub fn take_keys(&mut self, client: &mut PredictionManager) -> Result<bool> {
        let typed = Vec::from_iter(std::iter::from_fn(get_char_pressed));
        let Some(draft) = &mut self.draft else {
            self.draft = is_key_pressed(KeyCode::T).then(String::new);
            return Ok(self.is_open());
        };
        for letter in typed.into_iter().filter(|it| is_printable(*it)) {
            if draft.len() + letter.len_utf8() <= MAX_CHAT_BYTES {
                draft.push(letter);
            }
        }
        if is_key_pressed(KeyCode::Backspace) {
            draft.pop();
        }
        self.draft.take_if(|_| is_key_pressed(KeyCode::Escape));
        if let Some(text) = self.draft.take_if(|_| is_key_pressed(KeyCode::Enter))
            && !text.trim().is_empty()
            && client.connection() == Connection::Connected
        {
            client.send_to_server(Say(text))?;
        }
        Ok(true)
    }

    /// Call this after each update, since messages last for one.
    pub fn update(&mut self, client: &PredictionManager, seconds: f32) {
        self.lines.iter_mut().for_each(|line| line.1 -= seconds);
        for said in client.messages::<Said>() {
            let text = String::from_iter(said.text.chars().filter(|it| is_printable(*it)));
            self.lines.truncate(MAX_LINES - 1);
            self.lines.push_front((
                format!("{}: {text}", name_of(Some(said.by), client.local_player())),
                LINE_SECONDS,
            ));
        }
    }

    pub fn draw(&self, painter: &TextPainter) {
        let draft = self
            .draft
            .iter()
            .map(|it| (format!("To your team: {it}_   (Enter or Esc)"), AMBER));
        let lines = self
            .lines
            .iter()
            .map(|(text, left)| (text.clone(), fade(INK, *left)));
        for ((text, color), row) in draft.chain(lines).zip(0u8..) {
            let y = screen_height() - 260.0 - f32::from(row) * 24.0;
            let area = Rect::new(MARGIN, y, painter.width(&text, Size::Small) + 16.0, 22.0);
            paint::rounded(area, 6.0, fade(SHADE, color.a * 0.8));
            painter.left(&text, MARGIN + 8.0, y + 16.0, Size::Small, color);
        }
    }
}

/// Some systems report arrows and the like as letters of the private use area.
fn is_printable(letter: char) -> bool {
    !letter.is_control() && !('\u{e000}'..='\u{f8ff}').contains(&letter)
}
