//! The loop of a live match in a window, with the overlay on top.

use std::cell::RefCell;
use std::rc::Rc;
use std::time::Duration;

use anyhow::{Context, Result};
use macroquad::prelude::{KeyCode, is_key_pressed};
use prediction::PredictionManager;

use super::frames::{RenderFrames, in_ticks};
use super::meshes::Painters;
use super::overlay::{self, KeyHint};
use super::replay::Spectator;
use crate::conditions::LinkConditions;
use crate::net_graph::NetGraph;
use crate::run::{Example, Pawn, Report, Session, TICK_RATE};

/// A game in a window. It reads the client's view and events, and sets its input.
pub trait Screen: Default + 'static {
    /// The window's.
    const TITLE: &'static str;
    /// Whether the plots are on at first.
    const SHOWS_PLOTS: bool = false;

    /// The game.
    type Example: Example;
    /// Draws its recordings.
    type Spectator: Spectator;

    /// Takes the keys. It runs before the update, so the aim comes from the render frame that is on
    /// screen, which is what lag compensation rewinds to.
    fn steer(&mut self, session: &mut Session<Self::Example>, seconds: f32) -> Result<()>;

    /// Runs after each update, since events last for one.
    fn update(&mut self, client: &mut PredictionManager, elapsed: Duration) -> Result<()>;

    /// Draws a render frame.
    fn draw(
        &mut self,
        client: &PredictionManager,
        elapsed: Duration,
        painters: &Painters,
    ) -> Result<()>;

    /// The lines for the list of keys: those that play, and those that change a setting. With none
    /// the overlay is off, and leaves all keys to the game.
    fn keys(&self) -> Option<[Vec<KeyHint>; 2]>;

    /// Whether Escape is the game's to take, as while the player types.
    fn takes_escape(&self) -> bool {
        false
    }

    /// Draws on top of the overlay.
    fn draw_cursor(&self) {}
}

/// Plays until the player leaves, the server shuts down or `length` is over. It needs an open window.
pub async fn play<S: Screen>(
    session: Session<S::Example>,
    mut conditions: LinkConditions,
    length: Option<Duration>,
) -> Result<Report> {
    let (painters, mut screen) = (Painters::load()?, S::default());
    let (mut net_graph, mut plots) = (NetGraph::default(), S::SHOWS_PLOTS);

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
        screen.steer(session, elapsed.as_secs_f32())?;
        let updates = match session {
            Session::Embedded(..) => in_ticks(elapsed, TICK_RATE).collect(),
            Session::Joined(_) => vec![elapsed],
        };
        for elapsed in updates {
            if !session.advance(elapsed)? {
                break 'frames;
            }
            screen.update(session.client(), elapsed)?;
            net_graph.observe(
                session.client(),
                elapsed,
                <S::Example as Example>::Pawn::place,
            );
        }

        screen.draw(session.client(), elapsed, &painters)?;
        if let Some([controls, settings]) = screen.keys() {
            plots ^= is_key_pressed(KeyCode::Tab);
            let mut others = adjust_link(session, &mut conditions)?;
            others.extend(settings);
            others.extend([
                KeyHint::switch("Tab", "plots", plots),
                KeyHint::action("Esc", "quit"),
            ]);
            overlay::draw_keys(&painters.text, &[controls, others]);
            if plots {
                overlay::draw_plots(&painters.text, &net_graph);
            }
        }
        screen.draw_cursor();
        frames.end_at_escape = !screen.takes_escape();
    }
    let session = Rc::into_inner(shared).context("the session is still in use")?;
    session.into_inner().finish()
}

/// Takes the keys for the simulated link, and gives their lines for the list.
fn adjust_link<E: Example>(
    session: &mut Session<E>,
    conditions: &mut LinkConditions,
) -> Result<Vec<KeyHint>> {
    let Session::Embedded(embedded, client) = session else {
        return Ok(Vec::new());
    };
    if overlay::adjust_link(conditions) {
        embedded.net().set_link(*client, conditions.link())?;
    }
    Ok(overlay::link_keys(conditions).into())
}
