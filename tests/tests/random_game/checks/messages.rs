//! No message arrives twice. Those between a player and the server come in order, with none missing.

use std::collections::{BTreeMap, BTreeSet};

use prediction::prelude::*;

use crate::failures::Failures;
use crate::game::states::{Letter, LetterArrived, News, Vote};

#[derive(Default)]
pub struct MessageCheck {
    sent: u64,
    arrived: BTreeSet<u64>,
    news_sent: u64,
    /// By the number of the client.
    connections: BTreeMap<usize, ConnectionMessages>,
}

#[derive(Default)]
struct ConnectionMessages {
    player: Option<PlayerId>,
    last_news: Option<u64>,
    votes_sent: u64,
    votes_arrived: u64,
}

impl MessageCheck {
    pub fn next_letter(&mut self) -> Letter {
        self.sent += 1;
        Letter(self.sent)
    }

    pub fn send_news(&mut self, server: &mut PredictionManager, failures: &mut Failures) {
        self.news_sent += 1;
        failures.add_error("news can be sent", server.send_to_all(News(self.news_sent)));
    }

    pub fn send_vote(&mut self, client: &mut PredictionManager, sender: usize) {
        let sent = &mut self.connections.entry(sender).or_default().votes_sent;
        let vote = Vote {
            sender: sender as u64,
            number: *sent,
        };
        *sent += u64::from(client.send_to_server(vote).is_ok());
    }

    pub fn after_server_update(&mut self, server: &PredictionManager, failures: &mut Failures) {
        for &LetterArrived(number) in server.verified_events() {
            if !self.arrived.insert(number) {
                failures.add("a message arrives once", number);
            }
        }
        for (player, vote) in server.client_messages::<Vote>() {
            let connection = self.connections.entry(vote.sender as usize).or_default();
            if vote.number != connection.votes_arrived
                || connection.player.is_some_and(|it| it != player)
            {
                failures.add(
                    "votes come in order, from their sender",
                    format!("{vote:?}"),
                );
            }
            connection.votes_arrived = vote.number + 1;
        }
    }

    /// A host's number is 0.
    pub fn after_update(
        &mut self,
        peer: &PredictionManager,
        number: usize,
        failures: &mut Failures,
    ) {
        let connection = self.connections.entry(number).or_default();
        connection.player = peer.local_player().or(connection.player);
        for &News(news) in peer.messages() {
            if connection
                .last_news
                .replace(news)
                .is_some_and(|last| last + 1 != news)
            {
                failures.add("news comes in order", news);
            }
        }
    }

    /// For a client that has stayed to the end.
    pub fn check_none_lost(&self, number: usize, failures: &mut Failures) {
        let it = &self.connections[&number];
        if it.last_news != Some(self.news_sent) || it.votes_arrived != it.votes_sent {
            let details = format!(
                "news {:?} of {}, {} of {} votes",
                it.last_news, self.news_sent, it.votes_arrived, it.votes_sent
            );
            failures.add("no message is lost", details);
        }
    }
}
