//! What a game in a browser asks of its page, `examples/web/page/page.js`.

use std::io::{self, Write};

use anyhow::Result;
use macroquad::window::next_frame;
use prediction::Replication;
use prediction::prelude::*;
use prediction::testing::Link;
use prediction::transport::{BrowserClient, ConnectToken, WebAddress};
use serde_json::json;
use tracing_subscriber::filter::LevelFilter;
use wasm_bindgen::prelude::wasm_bindgen;

use crate::conditions::LinkConditions;
use crate::run::{Example, JoinedMatch, Session, positions};
use crate::window;
use crate::window::screen::{self, Screen};

#[wasm_bindgen]
extern "C" {
    /// The answer of the site's matchmaker.
    type Invitation;
    #[wasm_bindgen(method, getter)]
    fn webtransport(this: &Invitation) -> String;
    #[wasm_bindgen(method, getter)]
    fn hash(this: &Invitation) -> Option<Vec<u8>>;
    #[wasm_bindgen(method, getter)]
    fn websocket(this: &Invitation) -> String;
    #[wasm_bindgen(method, getter)]
    fn token(this: &Invitation) -> Vec<u8>;
}

#[wasm_bindgen(js_namespace = page)]
extern "C" {
    #[wasm_bindgen(js_name = takeInvitation)]
    fn take_invitation() -> Option<Invitation>;
    fn playing(transport: &str);
    fn ended(why: &str);
    fn crashed(why: &str);
    fn log(line: &str);
    /// Whether a script wants [`watch`] called.
    #[wasm_bindgen(js_name = isWatched)]
    fn is_watched() -> bool;
    /// Tells that script what the game shows.
    fn watch(json: &str);
}

/// Fills the page's canvas, and plays each time that the player asks to join.
pub fn main<S: Screen>() {
    std::panic::set_hook(Box::new(|info| crashed(&info.to_string())));
    let logs = tracing_subscriber::fmt()
        .without_time()
        .with_level(false)
        .with_target(false);
    logs.with_max_level(LevelFilter::WARN)
        .with_writer(|| PageLog)
        .init();
    macroquad::Window::from_config(window::settings(S::TITLE), async move {
        loop {
            if let Some(invitation) = take_invitation() {
                let outcome = async { play::<S>(connect(&invitation)?).await }.await;
                // The page keeps the first reason, which is that of `show_connection` if there is one.
                ended(&outcome.map_or_else(
                    |error| format!("{error:#}."),
                    |()| "You left the match.".into(),
                ));
            }
            next_frame().await;
        }
    });
}

async fn play<S: Screen>(transport: BrowserClient) -> Result<()> {
    let mut show_connection = show_connection();
    let joined = JoinedMatch::over(transport, "the server", 0, Replication::State)?;
    let joined = joined.observed_by(move |client| {
        show_connection(client);
        if is_watched() {
            let player = client.local_player().map(PlayerId::number);
            let positions = positions::<<S::Example as Example>::Pawn>(client);
            watch(&json!({ "player": player, "positions": positions }).to_string());
        }
    });
    let no_simulated_link = LinkConditions::new(Link::default(), 0, 0.0);
    screen::play::<S>(Session::Joined(Box::new(joined)), no_simulated_link, None).await?;
    Ok(())
}

fn connect(invitation: &Invitation) -> Result<BrowserClient> {
    let mut address = WebAddress::default()
        .webtransport(invitation.webtransport())
        .websocket(invitation.websocket());
    if let Some(hash) = invitation.hash() {
        address = address.certificate_hash(hash.as_slice().try_into()?);
    }
    Ok(BrowserClient::connect_keyed(
        address,
        ConnectToken::from_bytes(&invitation.token())?,
    )?)
}

/// Makes a function that tells the page when the client joins, and why it is out.
fn show_connection() -> impl FnMut(&PredictionManager) {
    let mut shown = Connection::Connecting;
    move |client| {
        if client.connection() != shown {
            shown = client.connection();
            match (&shown, client.stats().transport) {
                (Connection::Disconnected(reason), _) => ended(&in_plain_words(reason)),
                (Connection::Connected, Some(transport)) => playing(&format!("{transport:?}")),
                _ => {}
            }
        }
    }
}

fn in_plain_words(reason: &DisconnectReason) -> String {
    String::from(match reason {
        DisconnectReason::Unreachable => {
            "The game server did not answer. It may be down, your network may block it, or your browser may not trust its certificate."
        }
        DisconnectReason::Refused => {
            "The game server refused the connection. Your invitation may be used or out of date, or the server full."
        }
        DisconnectReason::Incompatible(_) => {
            "The server runs another version of the game. Reload the page."
        }
        DisconnectReason::Full => "The match is full.",
        DisconnectReason::Replaced => "You joined this match from another tab.",
        DisconnectReason::TimedOut => "The connection to the server was lost.",
        DisconnectReason::ServerClosed => "The server shut down.",
        other => return format!("You are out of the match: {other}."),
    })
}

struct PageLog;

impl Write for PageLog {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        log(String::from_utf8_lossy(line).trim());
        Ok(line.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
