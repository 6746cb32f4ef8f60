//! The platformer in a window. It reads the client's view and events, and sets its input.

mod scene;

use std::time::Duration;

use anyhow::Result;
use macroquad::prelude::{KeyCode, Rect, is_key_pressed, screen_width};
use prediction::PredictionManager;
use prediction::testing::{ClientId, TestNet};

use self::scene::Scene;
use super::game::{COINS, Coin, Controls, Hero, Referee, TICK_RATE};
use crate::conditions::Conditions;
use crate::meter::Meter;
use crate::window::overlay::{self, Key};
use crate::window::paint::{self, AMBER, INK, MARGIN, Pen, Size};
use crate::window::{Frames, axis, in_ticks};

/// Plays as `player` until they leave or `length` is over. It needs an open window.
pub async fn play(
    net: &mut TestNet,
    player: ClientId,
    mut conditions: Conditions,
    length: Option<Duration>,
) -> Result<()> {
    let (pen, mut scene, mut meter) = (Pen::load()?, Scene::default(), Meter::default());
    let (mut ghosts, mut plots) = (true, true);

    let mut frames = Frames::start(length);
    while let Some(elapsed) = frames.next().await {
        net.client_mut(player).set_input(controls());
        if overlay::adjust_link(&mut conditions) {
            net.set_link(player, conditions.link())?;
        }
        ghosts ^= is_key_pressed(KeyCode::Key7);
        plots ^= is_key_pressed(KeyCode::Tab);

        for elapsed in in_ticks(elapsed, TICK_RATE) {
            net.run_frame(elapsed)?;
            let place = |hero: &Hero| (hero.position().extend(0.0), hero.falls());
            scene.update(net.client(player), elapsed.as_secs_f32());
            meter.observe(net.client(player), elapsed, place);
        }

        let client = net.client(player);
        scene.draw(client, ghosts);
        draw_progress(client, &pen);
        let play_keys = vec![
            Key::action("A D", "run (or arrows)"),
            Key::action("Space", "jump"),
        ];
        let mut other_keys = Vec::from(overlay::link_keys(&conditions));
        other_keys.extend([
            Key::switch("7", "verified ghost", ghosts),
            Key::switch("Tab", "plots", plots),
            Key::action("Esc", "quit"),
        ]);
        overlay::draw_keys(&pen, &[play_keys, other_keys]);
        if plots {
            overlay::draw_plots(&pen, &meter);
        }
    }
    Ok(())
}

fn controls() -> Controls {
    use KeyCode::{A, D, Left, Right, Space, Up, W};
    Controls {
        run: axis(&[A, Left], &[D, Right]),
        jump: [Space, W, Up].into_iter().any(is_key_pressed),
    }
}

fn draw_progress(client: &PredictionManager, pen: &Pen) {
    let taken = COINS.len().saturating_sub(client.view::<Coin>().count());
    paint::panel(Rect::new(MARGIN, MARGIN, 146.0, 40.0));
    let text = format!("Coins {taken:2}/{}", COINS.len());
    pen.left(&text, MARGIN + 14.0, MARGIN + 26.0, Size::Medium, AMBER);

    if let Some(seconds) = client.view::<Referee>().find_map(|it| it.next_round()) {
        let middle = screen_width() / 2.0;
        paint::panel(Rect::new(middle - 170.0, 80.0, 340.0, 90.0));
        pen.centred("Every coin!", middle, 122.0, Size::Large, AMBER);
        let text = format!("They come back in {}", seconds.ceil());
        pen.centred(&text, middle, 152.0, Size::Medium, INK);
    }
}
