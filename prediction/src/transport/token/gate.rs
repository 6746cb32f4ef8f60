//! A server's judgement of tokens, and its count of refusals.

use std::{
    collections::{BTreeMap, VecDeque},
    net::SocketAddr,
    time::{Duration, UNIX_EPOCH},
};

use super::{
    access::Access,
    clock::system_time,
    connect_token::{PrivateKey, check_addresses},
    sealed::{OpenedToken, SealedToken},
    spent::SpentTokens,
};
use crate::transport::{error::TransportError, refusal::Refusal};

/// A longer update would expire tokens just the same, and could overflow the clock.
const MAX_ELAPSED: Duration = Duration::from_secs(60);
/// Older tokens count as issued in the oldest of these seconds.
const MAX_LEADS: usize = 64;

pub(in crate::transport) struct Gate {
    /// A keyless server has one too, for the tokens that it hands out itself.
    pub key: PrivateKey,
    /// The time of day at the start if it is keyed, plus the sum of the updates.
    pub clock: Duration,
    keyed: Option<Keyed>,
    spent: SpentTokens,
    refusals: BTreeMap<Refusal, u64>,
}

struct Keyed {
    addresses: Vec<SocketAddr>,
    /// It takes tokens that were issued from this second on.
    first_second: u64,
    /// For the last seconds of the time of day, by how many the gate's clock was ahead as each began.
    leads: VecDeque<(u64, u64)>,
}

impl Keyed {
    fn note_lead(&mut self, clock: Duration) {
        let now = wall_clock();
        if self.leads.back().is_none_or(|it| it.0 != now.as_secs()) {
            if self.leads.len() == MAX_LEADS {
                self.leads.pop_front();
            }
            let lead = clock.saturating_sub(now);
            self.leads.push_back((now.as_secs(), lead.as_secs()));
        }
    }

    /// The lead of before a token was issued does not age it. Else one overlong update would expire
    /// every token to come.
    fn lead_at(&self, second: u64) -> u64 {
        let next = self.leads.iter().find(|it| it.0 >= second);
        next.or(self.leads.back()).map_or(0, |it| it.1)
    }
}

impl Gate {
    pub fn new(access: Option<Access>, local: SocketAddr) -> Result<Self, TransportError> {
        let Some(access) = access else {
            return Ok(Self {
                key: PrivateKey::generate(),
                clock: Duration::ZERO,
                keyed: None,
                spent: SpentTokens::default(),
                refusals: BTreeMap::new(),
            });
        };
        let mut addresses = access.public_addresses.unwrap_or_else(|| vec![local]);
        for address in &mut addresses {
            let port = Some(address.port()).filter(|&port| port != 0);
            // A token holds no IPv6 scope, so none may be compared.
            *address = SocketAddr::new(address.ip(), port.unwrap_or(local.port()));
        }
        check_addresses(&addresses)
            .map_err(|problem| TransportError::PublicAddresses { problem })?;
        let clock = wall_clock();
        Ok(Self {
            key: access.key,
            clock,
            keyed: Some(Keyed {
                addresses,
                first_second: clock.saturating_sub(access.earlier_tokens).as_secs(),
                leads: VecDeque::new(),
            }),
            spent: access.spent,
            refusals: BTreeMap::new(),
        })
    }

    pub fn is_keyed(&self) -> bool {
        self.keyed.is_some()
    }

    pub fn advance(&mut self, elapsed: Duration) {
        if let Some(keyed) = &mut self.keyed {
            keyed.note_lead(self.clock);
        }
        self.clock += elapsed.min(MAX_ELAPSED);
    }

    /// Whether a token is good. Anyone may have seen and copied it, so this spends nothing.
    pub fn check(&self, sealed: &SealedToken) -> Result<OpenedToken, Refusal> {
        let token = sealed.open(&self.key).ok_or(Refusal::InvalidToken)?;
        self.check_expiry(&token)?;
        if let Some(keyed) = &self.keyed {
            if !(token.addresses.iter()).any(|it| keyed.addresses.contains(it)) {
                return Err(Refusal::WrongAddress);
            }
            if token.issued_second < keyed.first_second {
                return Err(Refusal::EarlyToken);
            }
        }
        self.spent.check(&token).map(|()| token)
    }

    /// For a client that has proved to hold the token's keys. Gives its account, if the server is keyed.
    pub fn spend(&self, token: &OpenedToken) -> Result<Option<u64>, Refusal> {
        self.check_expiry(token)?;
        self.spent.spend(token, self.shared_second())?;
        Ok(self.is_keyed().then_some(token.account))
    }

    fn check_expiry(&self, token: &OpenedToken) -> Result<(), Refusal> {
        let lead = (self.keyed.as_ref()).map_or(0, |it| it.lead_at(token.issued_second));
        // The sum of the updates falls behind the matchmaker's clock when the server stalls.
        let is_current =
            (self.clock.as_secs() - lead).max(self.shared_second()) < token.expiry_second;
        is_current.then_some(()).ok_or(Refusal::ExpiredToken)
    }

    /// The time on which all that share the record of spent tokens agree.
    fn shared_second(&self) -> u64 {
        match self.keyed {
            Some(_) => wall_clock().as_secs(),
            None => self.clock.as_secs(),
        }
    }

    pub fn note_refusal(&mut self, cause: Refusal) {
        tracing::debug!(?cause, "refused a connection");
        let count = self.refusals.entry(cause).or_default();
        *count += 1;
        let mend = match cause {
            Refusal::InvalidToken => {
                "is of another key: give the matchmaker and the server the same"
            }
            Refusal::WrongAddress => "names another address: set `Access::public_addresses`",
            Refusal::EarlyToken => "is older than this server: issue tokens once it is up",
            _ => return,
        };
        // Strangers can cause these too.
        if *count == 1 && self.keyed.is_some() {
            tracing::warn!("refused a token that {mend}. `stats().refusals` counts any more");
        }
    }

    pub fn count_refusals(&self, counts: &mut BTreeMap<Refusal, u64>) {
        for (cause, count) in &self.refusals {
            *counts.entry(*cause).or_default() += count;
        }
    }
}

fn wall_clock() -> Duration {
    system_time().duration_since(UNIX_EPOCH).unwrap_or_default()
}
