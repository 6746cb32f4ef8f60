//! The clock, the score, the teams and the kill feed.

use std::collections::VecDeque;

use macroquad::prelude::{Color, Rect, screen_height, screen_width};
use prediction::math::Vec2;
use prediction::{PlayerId, PredictionManager};

use super::soldiers::color_of;
use crate::squad::game::{Blow, Kill, MAPS, Referee, Stage, Team};
use crate::window::paint::{self, AMBER, FAINT, INK, MARGIN, MINT, SHADE, Size, TextPainter, fade};
use crate::window::players::name_of;

const MAX_KILLS_SHOWN: usize = 5;

/// Newest first, each with the seconds for which it still shows.
#[derive(Default)]
pub struct KillFeed(VecDeque<(String, Color, f32)>);

impl KillFeed {
    /// A line can't be taken back, so it waits for the server.
    pub fn update(&mut self, peer: &PredictionManager, seconds: f32) {
        self.0.iter_mut().for_each(|line| line.2 -= seconds);
        let local = peer.local_player();
        for kill in peer.verified_events::<Kill>() {
            let verb = match kill.blow {
                Blow::Bullet => "shot",
                Blow::Headshot => "headshot",
                Blow::Rocket => "blew up",
            };
            let team = peer
                .view::<Referee>()
                .find_map(|it| Some(it.seat(Some(kill.by))?.team));
            let color = if Some(kill.by) == local {
                AMBER
            } else {
                team.map_or(FAINT, color_of)
            };
            let [by, victim] = [kill.by, kill.victim].map(|it| name_of(Some(it), local));
            let victim = victim.replace("You", "you");
            self.0.truncate(MAX_KILLS_SHOWN - 1);
            self.0
                .push_front((format!("{by} {verb} {victim}"), color, 5.0));
        }
    }

    pub fn draw(&self, painter: &TextPainter) {
        for ((text, color, left), row) in self.0.iter().zip(0u8..) {
            let y = MARGIN + f32::from(row) * 26.0;
            paint::rounded(
                Rect::new(MARGIN, y, painter.width(text, Size::Small) + 16.0, 23.0),
                6.0,
                fade(SHADE, *left),
            );
            painter.left(
                text,
                MARGIN + 8.0,
                y + 16.0,
                Size::Small,
                fade(*color, *left),
            );
        }
    }
}

pub fn draw(referee: &Referee, local: Option<PlayerId>, with_table: bool, painter: &TextPainter) {
    let (stage, seat, y) = (referee.stage(), referee.seat(local), screen_height() * 0.22);
    let map = MAPS[referee.map()].name;
    let goal = seat.map_or(String::new(), |it| {
        format!(
            "You are {:?}. Shoot {:?}: more kills win a round, and two rounds the match.",
            it.team,
            it.team.enemy()
        )
    });
    match (stage, referee.winner().or(referee.leader())) {
        (Stage::Lobby, _) if seat.is_some_and(|it| !it.is_ready) => {
            painter.banner("Press Enter when you are ready", &goal, y, AMBER)
        }
        (Stage::Lobby, _) => painter.banner("Waiting for the others", &goal, y, INK),
        (Stage::Loading, _) => painter.banner(&format!("Loading {map}"), &goal, y, INK),
        (Stage::Countdown, _) => {
            let title = format!(
                "Round {} on {map} in {}",
                referee.round,
                referee.seconds_left().ceil()
            );
            painter.banner(&title, &goal, y, AMBER);
        }
        (Stage::Playing, _) => {}
        (Stage::RoundOver, None) => painter.banner("A draw", "", y, INK),
        (Stage::RoundOver, Some(team)) => {
            let prize = if referee.winner().is_some() {
                "match"
            } else {
                "round"
            };
            painter.banner(&format!("{team:?} wins the {prize}"), "", y, color_of(team));
        }
    }
    if stage != Stage::Lobby {
        draw_clock(referee, painter);
    }
    if with_table || matches!(stage, Stage::Lobby | Stage::RoundOver) {
        draw_teams(referee, local, y + 56.0, painter);
    }
}

fn draw_clock(referee: &Referee, painter: &TextPainter) {
    let middle = screen_width() / 2.0;
    paint::panel(Rect::new(middle - 120.0, MARGIN, 240.0, 54.0));
    let clock = match referee.stage() {
        Stage::Playing => format!("0:{:02}", referee.seconds_left().ceil()),
        _ => "-:--".into(),
    };
    painter.centred(&clock, middle, MARGIN + 26.0, Size::Medium, INK);
    painter.centred(
        &format!("round {}", referee.round),
        middle,
        MARGIN + 44.0,
        Size::Small,
        FAINT,
    );
    for (team, x) in Team::BOTH.into_iter().zip([middle - 78.0, middle + 78.0]) {
        painter.centred(
            &referee.kills[team as usize].to_string(),
            x,
            MARGIN + 32.0,
            Size::Large,
            color_of(team),
        );
        for round in 0..2 {
            let color = if round < referee.rounds_won[team as usize] {
                color_of(team)
            } else {
                fade(INK, 0.2)
            };
            paint::disc(
                Vec2::new(x - 7.0 + 14.0 * f32::from(round), MARGIN + 44.0),
                4.0,
                color,
                color,
            );
        }
    }
}

fn draw_teams(referee: &Referee, local: Option<PlayerId>, top: f32, painter: &TextPainter) {
    let is_in_lobby = referee.stage() == Stage::Lobby;
    for (team, x) in Team::BOTH
        .into_iter()
        .zip([-270.0, 30.0].map(|it| it + screen_width() / 2.0))
    {
        paint::panel(Rect::new(x, top, 240.0, 146.0));
        painter.left(
            &format!("{team:?}"),
            x + 12.0,
            top + 26.0,
            Size::Medium,
            color_of(team),
        );
        if !is_in_lobby {
            painter.right("kills deaths", x + 228.0, top + 26.0, Size::Small, FAINT);
        }
        for (seat, row) in referee.seats.iter().filter(|it| it.team == team).zip(0u8..) {
            let (y, ink) = (
                top + 52.0 + f32::from(row) * 20.0,
                if Some(seat.player) == local {
                    AMBER
                } else {
                    INK
                },
            );
            painter.left(
                &name_of(Some(seat.player), local),
                x + 12.0,
                y,
                Size::Small,
                ink,
            );
            let (text, color) = match (is_in_lobby, seat.is_ready) {
                (true, true) => ("ready".into(), MINT),
                (true, false) => ("not ready".into(), FAINT),
                _ => (format!("{:>5} {:>6}", seat.kills, seat.deaths), ink),
            };
            painter.right(&text, x + 228.0, y, Size::Small, color);
        }
    }
}
