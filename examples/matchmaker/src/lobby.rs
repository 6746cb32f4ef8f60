//! Puts players into matches, in the order in which they come.

use std::net::SocketAddr;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use prediction::transport::{ConnectToken, PrivateKey};
use prediction_examples::hosting::{IDLE_LIMIT, Invitation};

const TOKEN_LIFETIME: Duration = Duration::from_secs(30);
/// No token outlives a server that nobody has joined.
const OPEN_FOR: Duration = IDLE_LIMIT.saturating_sub(TOKEN_LIFETIME);

/// A server that has been set aside for one match.
pub struct Allocation {
    pub name: String,
    pub address: SocketAddr,
    pub key: PrivateKey,
}

/// Where servers come from.
pub trait Allocator: Send {
    fn allocate(&mut self) -> Result<Allocation>;
}

struct OpenMatch {
    server: Allocation,
    since: Instant,
    invited: u16,
}

pub struct Lobby {
    allocator: Option<Box<dyn Allocator>>,
    seats: u16,
    open: Option<OpenMatch>,
    accounts: u64,
}

impl Lobby {
    pub fn new(allocator: Box<dyn Allocator>, seats: u16) -> Self {
        Self {
            allocator: Some(allocator),
            seats,
            open: None,
            accounts: 0,
        }
    }

    /// Everyone gets a new account. A real matchmaker logs its players in.
    pub fn invite(&mut self) -> Result<Invitation> {
        let allocator = self.allocator.as_mut().context("it is shutting down")?;
        let has_room = |it: &OpenMatch| it.invited < self.seats && it.since.elapsed() < OPEN_FOR;
        let open = match self.open.take().filter(has_room) {
            Some(open) => open,
            None => OpenMatch {
                server: allocator.allocate().context("cannot allocate a server")?,
                since: Instant::now(),
                invited: 0,
            },
        };
        let Allocation { name, address, key } = &open.server;
        let (account, address) = (self.accounts + 1, *address);
        let token = ConnectToken::issue(key, account, &[address], TOKEN_LIFETIME)?.to_bytes();
        println!("account {account} goes to {name:?} at {address}");
        self.accounts = account;
        self.open.insert(open).invited += 1;
        Ok(Invitation { address, token })
    }

    /// Ends the local matches. Those in a cluster play on.
    pub fn close(&mut self) {
        self.allocator = None;
    }
}
