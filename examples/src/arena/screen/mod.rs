//! The arena in a window. It reads the client's view and events, and sets its input.

mod camera;
mod effects;
mod hands;
mod hud;
mod probes;
mod scene;
mod solids;

use std::time::Duration;

use anyhow::Result;
use macroquad::prelude::{Color, KeyCode, is_key_pressed, show_mouse};
use prediction::PlayerId;

use self::camera::Orbit;
use self::effects::Effects;
use self::hud::Hud;
use self::probes::Probes;
use self::solids::Solids;
use super::game::{Ball, TICK_RATE};
use super::report::Report;
use super::run::Session;
use crate::conditions::Conditions;
use crate::meter::Meter;
use crate::window::overlay::{self, Key};
use crate::window::paint::{ACCENT, Pen};
use crate::window::{Frames, in_ticks};

/// Plays until the player leaves, the server shuts down or `length` is over. It needs an open window.
pub async fn play(
    mut session: Session,
    mut conditions: Conditions,
    length: Option<Duration>,
) -> Result<Report> {
    let (pen, solids) = (Pen::load()?, Solids::load()?);
    let (mut orbit, mut effects) = (Orbit::default(), Effects::default());
    let (mut hud, mut probes) = (Hud::default(), Probes::default());
    let (mut meter, mut plots) = (Meter::default(), true);
    show_mouse(false);

    let mut frames = Frames::start(length);
    'frames: while let Some(elapsed) = frames.next().await {
        // The aim comes from the frame that is on screen, which is what lag compensation rewinds to.
        let controls = hands::read(session.client(), &orbit);
        session.client().set_input(controls);
        let network_keys = adjust_network(&mut session, &mut conditions)?;
        probes.take_keys();
        plots ^= is_key_pressed(KeyCode::Tab);

        let updates = match session {
            Session::Embedded(..) => in_ticks(elapsed, TICK_RATE).collect(),
            Session::Joined(_) => vec![elapsed],
        };
        for elapsed in updates {
            if !session.advance(elapsed)? {
                break 'frames;
            }
            let (client, seconds) = (&*session.client(), elapsed.as_secs_f32());
            effects.update(client, seconds);
            probes.update(client, seconds);
            hud.update(client, seconds);
            meter.observe(client, elapsed, |it: &Ball| (it.position(), it.respawns()));
        }

        let client = &*session.client();
        orbit.update(client, elapsed.as_secs_f32());
        let lens = orbit.lens();
        scene::draw(client, &lens, &solids);
        effects.draw(&lens);
        probes.draw(client, &lens, &pen);
        hud.draw(client, &lens, &pen);
        let mut view_keys = probes.keys();
        view_keys.extend([
            Key::switch("Tab", "plots", plots),
            Key::action("Esc", "quit"),
        ]);
        overlay::draw_keys(&pen, &[hands::keys(), network_keys, view_keys]);
        if plots {
            overlay::draw_plots(&pen, &meter);
        }
        hud.draw_crosshair();
    }
    session.finish()
}

/// Takes the keys for the link and the policies, and gives their lines for the list.
fn adjust_network(session: &mut Session, conditions: &mut Conditions) -> Result<Vec<Key>> {
    let Session::Embedded(embedded, client) = session else {
        return Ok(vec![Key::action("1 to 6", "not with --join")]);
    };
    if overlay::adjust_link(conditions) {
        embedded.net().set_link(*client, conditions.link())?;
    }
    let mut policies = embedded.policies();
    if is_key_pressed(KeyCode::Key5) {
        policies.crates = policies.crates.next();
    }
    if is_key_pressed(KeyCode::Key6) {
        policies.others = policies.others.next();
    }
    if policies != embedded.policies() {
        embedded.set_policies(policies)?;
    }
    let mut keys = Vec::from(overlay::link_keys(conditions));
    keys.push(Key::setting("5", "crates", policies.crates.name()));
    keys.push(Key::setting("6", "players", policies.others.name()));
    Ok(keys)
}

/// The colour of a player, as the local player sees it.
fn color_of(player: Option<PlayerId>, local: Option<PlayerId>) -> Color {
    const OTHERS: [u32; 6] = [0xff8fc7, 0xff5d5d, 0x7ee05a, 0xffd23f, 0xa98bff, 0xff9440];
    match player {
        Some(player) if Some(player) != local => {
            Color::from_hex(OTHERS[player.number() as usize % OTHERS.len()])
        }
        _ => ACCENT,
    }
}

/// The name of a player, as the local player sees it.
fn name_of(player: Option<PlayerId>, local: Option<PlayerId>) -> String {
    match player {
        Some(_) if player == local => "You".into(),
        Some(player) => format!("Player {}", player.number()),
        None => "Someone".into(),
    }
}
