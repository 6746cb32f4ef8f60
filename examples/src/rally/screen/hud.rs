//! The standings, the map, the dials, and what to do next.

use macroquad::prelude::{Rect, screen_height, screen_width};
use prediction::math::{Vec2, Vec3, Vec3Swizzles};
use prediction::prelude::*;

use crate::rally::game::{Car, LAPS, Marshal, SAMPLES, Stage, TRACK, Track};
use crate::run::own;
use crate::window::paint::{self, AMBER, CORAL, FAINT, INK, MARGIN, MINT, Size, TextPainter};
use crate::window::players::{color_of, name_of};

const MAP_SIZE: f32 = 170.0;

/// The leader first.
pub fn standings(peer: &PredictionManager) -> Vec<Viewed<Car>> {
    let marshal = peer.view::<Marshal>().next();
    let results = marshal.as_ref().map_or(&[][..], |it| &it.results);
    let mut cars = Vec::from_iter(peer.view::<Car>());
    cars.sort_by_key(|car| {
        let place = results.iter().position(|it| Some(it.player) == car.owner());
        (
            place.unwrap_or(usize::MAX),
            usize::MAX - car.next_checkpoint(),
            (car.distance_to_checkpoint() * 10.0) as u32,
            car.slot,
        )
    });
    cars
}

fn clock(seconds: f32) -> String {
    let hundredths = (seconds * 100.0) as u32;
    format!(
        "{}:{:02}.{:02}",
        hundredths / 6000,
        hundredths / 100 % 60,
        hundredths % 100
    )
}

pub fn draw_race(
    peer: &PredictionManager,
    car: &Viewed<Car>,
    standings: &[Viewed<Car>],
    painter: &TextPainter,
) {
    let Some(marshal) = peer.view::<Marshal>().next() else {
        return;
    };
    let area = Rect::new(MARGIN, MARGIN, 220.0, 46.0 + standings.len() as f32 * 20.0);
    let (left, right) = (area.x + 10.0, area.right() - 10.0);
    paint::panel(area);
    painter.left(
        &format!("Lap {} of {LAPS}", car.lap()),
        left,
        area.y + 25.0,
        Size::Medium,
        INK,
    );
    if marshal.stage() == Stage::Racing {
        painter.right(
            &clock(marshal.seconds()),
            right,
            area.y + 25.0,
            Size::Medium,
            AMBER,
        );
    }
    for (other, place) in standings.iter().zip(1u8..) {
        let (y, player) = (area.y + 30.0 + f32::from(place) * 20.0, other.owner());
        let (color, ink) = (
            color_of(player, peer.local_player()),
            if other.id() == car.id() { INK } else { FAINT },
        );
        paint::disc(Vec2::new(left + 22.0, y - 5.0), 5.0, color, color);
        painter.left(
            &format!("{place}   {}", name_of(player, peer.local_player())),
            left,
            y,
            Size::Small,
            ink,
        );
        if let Some(finish) = marshal.results.iter().find(|it| Some(it.player) == player) {
            painter.right(&clock(finish.seconds), right, y, Size::Small, MINT);
        }
    }

    let (x, y) = (
        screen_width() / 2.0 - 130.0,
        screen_height() - MARGIN - 58.0,
    );
    paint::panel(Rect::new(x, y, 260.0, 58.0));
    painter.right(
        &format!("{:.0}", car.vehicle.forward_speed().abs() * 3.6),
        x + 74.0,
        y + 40.0,
        Size::Large,
        INK,
    );
    painter.left("km/h", x + 80.0, y + 40.0, Size::Small, FAINT);
    let color = if car.boost_charge() < 1.0 {
        FAINT
    } else {
        AMBER
    };
    painter.centred("boost", x + 190.0, y + 26.0, Size::Small, color);
    paint::bar(
        Rect::new(x + 136.0, y + 34.0, 108.0, 7.0),
        car.boost_charge(),
        color,
    );
    draw_map(peer, car);
}

fn draw_map(peer: &PredictionManager, car: &Car) {
    let corner = Vec2::new(screen_width(), screen_height() - 24.0) - MARGIN - MAP_SIZE;
    let pixel = |at: Vec3| corner + MAP_SIZE * (at.xz() / 190.0 + 0.5);
    paint::panel(Rect::new(corner.x, corner.y, MAP_SIZE, MAP_SIZE));
    for sample in (0..SAMPLES).step_by(2) {
        paint::line(
            pixel(TRACK.point(sample)),
            pixel(TRACK.point(sample + 2)),
            4.0,
            FAINT,
        );
    }
    let [from, to] = [-11.0, 11.0].map(|right| {
        pixel(
            TRACK
                .pose(Track::checkpoint(car.next_checkpoint()), right)
                .position,
        )
    });
    paint::line(from, to, 3.0, AMBER);
    for other in peer.view::<Car>() {
        let color = color_of(other.owner(), peer.local_player());
        paint::disc(
            pixel(other.pose().position),
            if other.is_owner() { 6.0 } else { 4.0 },
            color,
            color,
        );
    }
}

/// What the live match asks of the player, on top of that match or of its recording.
pub fn draw_notices(client: &PredictionManager, is_replay: bool, painter: &TextPainter) {
    let y = screen_height() * if is_replay { 0.08 } else { 0.22 };
    let (Some(marshal), Some(car)) = (client.view::<Marshal>().next(), own::<Car>(client)) else {
        return painter.banner("Connecting…", "", y, INK);
    };
    let goal = format!("Drive {LAPS} laps with W, A, S and D, through each yellow arch.");
    let name = |player| name_of(Some(player), client.local_player());
    let podium = marshal
        .results
        .iter()
        .take(3)
        .zip(1..)
        .map(|(it, place)| format!("{place}. {} {}", name(it.player), clock(it.seconds)));
    let podium = Vec::from_iter(podium).join("    ");
    let place = marshal
        .results
        .iter()
        .position(|it| Some(it.player) == client.local_player());
    let closing = format!("The race ends in {:.0} s.", marshal.seconds_left().ceil());
    match marshal.stage() {
        _ if client.is_paused() => painter.banner("Paused", "Anyone can press P to go on.", y, INK),
        Stage::Waiting
            if marshal
                .ready
                .iter()
                .any(|it| Some(*it) == client.local_player()) =>
        {
            painter.banner("Waiting for the others", &goal, y, INK);
        }
        Stage::Waiting if is_replay => {
            painter.banner("Replay. Press Enter to race again", &podium, y, AMBER)
        }
        Stage::Waiting => painter.banner(
            "Press Enter to race",
            if podium.is_empty() { &goal } else { &podium },
            y,
            AMBER,
        ),
        Stage::Countdown => painter.banner(
            &marshal.seconds_left().ceil().max(1.0).to_string(),
            &goal,
            y,
            AMBER,
        ),
        Stage::Racing => match place {
            Some(place) => painter.banner(
                &format!("You finished in place {}", place + 1),
                &closing,
                y,
                MINT,
            ),
            None if marshal.seconds() < 1.0 => painter.banner("Go!", "", y, MINT),
            None if car.has_missed_checkpoint() => {
                painter.banner("You missed a checkpoint", "Press R to go back.", y, CORAL)
            }
            None if !marshal.results.is_empty() => painter.banner("Hurry!", &closing, y, CORAL),
            None => {}
        },
    }
}
