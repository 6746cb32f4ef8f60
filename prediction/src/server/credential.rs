//! What shows who a player is.

use prediction_derive::Predicted;
use sha2::{Digest, Sha256};

use crate::connection::{JoinRequest, Ticket};

/// A player with an account can't be claimed by a ticket.
#[derive(Predicted, Clone, Copy, PartialEq)]
pub(super) enum Credential {
    Account(u64),
    /// Its SHA-256, so that a save gives no ticket away.
    Ticket([u8; 32]),
}

impl Credential {
    pub fn of(account: Option<u64>, ticket: Ticket) -> Self {
        let hashed = || Self::Ticket(Sha256::digest(ticket.to_bytes()).into());
        account.map_or_else(hashed, Self::Account)
    }
}

/// A request to join, and the account that the transport vouches for.
#[derive(Default)]
pub(crate) struct JoinAttempt {
    pub request: JoinRequest,
    pub account: Option<u64>,
}

impl JoinAttempt {
    pub(super) fn credential(&self) -> Option<Credential> {
        let by_ticket = || Some(Credential::of(None, self.request.ticket?));
        self.account.map(Credential::Account).or_else(by_ticket)
    }
}
