//! The arena in a window. It reads the client's view and events, and sets its input.

mod camera;
mod debug_draw;
mod effects;
mod hud;
mod input;
mod kill_cam;
mod meshes;
mod players;
mod recording;
mod scene;

use std::cell::RefCell;
use std::rc::Rc;
use std::time::Duration;

use anyhow::{Context, Result};
use macroquad::prelude::{KeyCode, is_key_pressed, show_mouse};

use self::camera::OrbitCamera;
use self::debug_draw::DebugDraw;
use self::effects::Effects;
use self::hud::Hud;
use self::kill_cam::KillCamInset;
use self::meshes::Lighting;
pub use self::recording::watch;
use super::game::{Ball, TICK_RATE};
use super::report::Report;
use super::run::Session;
use crate::conditions::LinkConditions;
use crate::net_graph::NetGraph;
use crate::window::overlay::{self, KeyHint};
use crate::window::paint::TextPainter;
use crate::window::{RenderFrames, in_ticks};

/// Plays until the player leaves, the server shuts down or `length` is over. It needs an open window.
pub async fn play(
    session: Session,
    mut conditions: LinkConditions,
    length: Option<Duration>,
) -> Result<Report> {
    let (painter, lighting) = (TextPainter::load()?, Lighting::load()?);
    let (mut orbit, mut effects) = (OrbitCamera::default(), Effects::default());
    let (mut hud, mut debug_draw) = (Hud::default(), DebugDraw::default());
    let (mut net_graph, mut plots) = (NetGraph::default(), true);
    let mut inset = KillCamInset::default();
    show_mouse(false);

    let mut frames = RenderFrames::start(length);
    let shared = Rc::new(RefCell::new(session));
    let in_hidden_tab = Rc::downgrade(&shared);
    frames.while_hidden(move |elapsed| {
        if let Some(session) = in_hidden_tab.upgrade() {
            session.borrow_mut().stand_by(elapsed);
        }
    });
    'frames: while let Some(elapsed) = frames.next().await {
        let session = &mut *shared.borrow_mut();
        // The aim comes from the render frame that is on screen, which is what lag compensation
        // rewinds to.
        let controls = input::read(session.client(), &orbit);
        session.client().set_input(controls);
        inset.kill_cam.is_off ^= is_key_pressed(KeyCode::K);
        let network_keys = adjust_network(session, &mut conditions)?;
        debug_draw.take_keys();
        plots ^= is_key_pressed(KeyCode::Tab);

        let updates = match session {
            Session::Embedded(..) => in_ticks(elapsed, TICK_RATE).collect(),
            Session::Joined(_) => vec![elapsed],
        };
        for elapsed in updates {
            if !session.advance(elapsed)? {
                break 'frames;
            }
            inset.update(session.client(), elapsed)?;
            let (client, seconds) = (&*session.client(), elapsed.as_secs_f32());
            effects.update(client, seconds);
            debug_draw.update(client, seconds);
            hud.update(client, seconds);
            net_graph.observe(client, elapsed, |it: &Ball| (it.position(), it.respawns()));
        }

        let client = &*session.client();
        orbit.update(client, elapsed.as_secs_f32());
        let camera_view = orbit.camera_view();
        scene::draw(client, &camera_view, &lighting);
        effects.draw(&camera_view);
        debug_draw.draw(client, &camera_view, &painter);
        hud.draw(client, &camera_view, &painter);
        inset.draw(client.local_player(), &lighting, &painter);
        let mut view_keys = debug_draw.keys();
        view_keys.extend([
            KeyHint::switch("K", "kill-cam", !inset.kill_cam.is_off),
            KeyHint::switch("Tab", "plots", plots),
            KeyHint::action("Esc", "quit"),
        ]);
        overlay::draw_keys(&painter, &[input::keys(), network_keys, view_keys]);
        if plots {
            overlay::draw_plots(&painter, &net_graph);
        }
        hud.draw_crosshair();
    }
    let session = Rc::into_inner(shared).context("the session is still in use")?;
    session.into_inner().finish()
}

/// Takes the keys for the link and the policies, and gives their lines for the list.
fn adjust_network(session: &mut Session, conditions: &mut LinkConditions) -> Result<Vec<KeyHint>> {
    let Session::Embedded(embedded, client) = session else {
        return Ok(vec![KeyHint::action("1 to 6", "only in a local match")]);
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
    keys.push(KeyHint::setting("5", "crates", policies.crates.name()));
    keys.push(KeyHint::setting("6", "players", policies.others.name()));
    Ok(keys)
}
