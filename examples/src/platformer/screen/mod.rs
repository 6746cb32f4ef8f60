//! The platformer in a window. It reads the client's view and events, and sets its input.

mod scene;

use std::time::Duration;

use anyhow::Result;
use macroquad::prelude::{KeyCode, Rect, is_key_pressed, screen_width};
use prediction::PredictionManager;
use prediction::testing::{ClientId, TestNet};

use self::scene::Scene;
use super::game::{COINS, Coin, CoinSpawner, Hero, HeroControls, TICK_RATE};
use crate::conditions::LinkConditions;
use crate::net_graph::NetGraph;
use crate::window::overlay::{self, KeyHint};
use crate::window::paint::{self, AMBER, INK, MARGIN, Size, TextPainter};
use crate::window::{RenderFrames, axis, in_ticks};

/// Plays as `player` until they leave or `length` is over. It needs an open window.
pub async fn play(
    net: &mut TestNet,
    player: ClientId,
    mut conditions: LinkConditions,
    length: Option<Duration>,
) -> Result<()> {
    let (painter, mut scene, mut net_graph) =
        (TextPainter::load()?, Scene::default(), NetGraph::default());
    let (mut ghosts, mut plots) = (true, true);

    let mut frames = RenderFrames::start(length);
    while let Some(elapsed) = frames.next().await {
        net.client_mut(player).set_input(controls());
        if overlay::adjust_link(&mut conditions) {
            net.set_link(player, conditions.link())?;
        }
        ghosts ^= is_key_pressed(KeyCode::Key7);
        plots ^= is_key_pressed(KeyCode::Tab);

        for elapsed in in_ticks(elapsed, TICK_RATE) {
            net.run_frame(elapsed)?;
            let position_of = |hero: &Hero| (hero.position().extend(0.0), hero.falls());
            scene.update(net.client(player), elapsed.as_secs_f32());
            net_graph.observe(net.client(player), elapsed, position_of);
        }

        let client = net.client(player);
        scene.draw(client, ghosts);
        draw_progress(client, &painter);
        let play_keys = vec![
            KeyHint::action("A D", "run (or arrows)"),
            KeyHint::action("Space", "jump"),
        ];
        let mut other_keys = Vec::from(overlay::link_keys(&conditions));
        other_keys.extend([
            KeyHint::switch("7", "verified ghost", ghosts),
            KeyHint::switch("Tab", "plots", plots),
            KeyHint::action("Esc", "quit"),
        ]);
        overlay::draw_keys(&painter, &[play_keys, other_keys]);
        if plots {
            overlay::draw_plots(&painter, &net_graph);
        }
    }
    Ok(())
}

fn controls() -> HeroControls {
    use KeyCode::{A, D, Left, Right, Space, Up, W};
    HeroControls {
        run: axis(&[A, Left], &[D, Right]),
        jump: [Space, W, Up].into_iter().any(is_key_pressed),
    }
}

fn draw_progress(client: &PredictionManager, painter: &TextPainter) {
    let taken = COINS.len().saturating_sub(client.view::<Coin>().count());
    paint::panel(Rect::new(MARGIN, MARGIN, 146.0, 40.0));
    let text = format!("Coins {taken:2}/{}", COINS.len());
    painter.left(&text, MARGIN + 14.0, MARGIN + 26.0, Size::Medium, AMBER);

    if let Some(seconds) = client.view::<CoinSpawner>().find_map(|it| it.next_round()) {
        let middle = screen_width() / 2.0;
        paint::panel(Rect::new(middle - 170.0, 80.0, 340.0, 90.0));
        painter.centred("Every coin!", middle, 122.0, Size::Large, AMBER);
        let text = format!("They come back in {}", seconds.ceil());
        painter.centred(&text, middle, 152.0, Size::Medium, INK);
    }
}
