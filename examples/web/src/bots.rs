//! Opponents for a lone visitor.

use std::time::Duration;

use anyhow::Result;
use prediction::transport::{Link, LinkServer};
use prediction::{PredictionManager, Replication};
use prediction_examples::run::{BotPlayer, Example, Skill};

/// Clients in this process.
pub struct Bots<E: Example>(Vec<(PredictionManager, E::Bot)>);

impl<E: Example> Bots<E> {
    /// Also gives the server's end of their link.
    pub fn start(count: u16) -> Result<(Self, LinkServer)> {
        let link = LinkServer::new(Link::default())?;
        let bots = (0..count).map(|_| {
            let client = PredictionManager::client(
                E::game(0, Replication::State),
                link.network().connect(),
            )?;
            Ok((client, E::Bot::new(0, Skill::Beatable)))
        });
        Ok((Self(bots.collect::<Result<_>>()?), link))
    }

    pub fn play(&mut self, elapsed: Duration) -> Result<()> {
        for (client, bot) in &mut self.0 {
            bot.play(client)?;
            client.update(elapsed)?;
            E::load(client)?;
        }
        Ok(())
    }
}
