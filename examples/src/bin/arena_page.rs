//! Runs the arena in a browser. `examples/web` builds and serves it.

use prediction::Replication;
use prediction::prelude::*;
use prediction::testing::Link;
use prediction_examples::arena::report::positions;
use prediction_examples::arena::run::{JoinedMatch, Session};
use prediction_examples::arena::screen;
use prediction_examples::conditions::LinkConditions;
use prediction_examples::page;
use serde_json::json;

fn main() {
    page::run("Arena", async |transport| {
        let mut show_connection = page::show_connection();
        let joined = JoinedMatch::over(transport, "the server", 0, Replication::State)?;
        let joined = joined.observed_by(move |client| {
            show_connection(client);
            if page::is_watched() {
                let player = client.local_player().map(PlayerId::number);
                page::watch(
                    &json!({ "player": player, "positions": positions(client) }).to_string(),
                );
            }
        });
        let no_simulated_link = LinkConditions::new(Link::default(), 0, 0.0);
        screen::play(Session::Joined(Box::new(joined)), no_simulated_link, None).await?;
        Ok(())
    });
}
