//! Puts players into matches, in the order in which they come.

use std::hash::{BuildHasher, RandomState};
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

    /// Whether the server that it last gave, this long ago, can still be joined.
    fn is_open(&mut self, age: Duration) -> bool {
        age < OPEN_FOR
    }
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
}

impl Lobby {
    pub fn new(allocator: Box<dyn Allocator>, seats: u16) -> Self {
        Self {
            allocator: Some(allocator),
            seats,
            open: None,
        }
    }

    /// Everyone gets a new account. A real matchmaker logs its players in.
    pub fn invite(&mut self) -> Result<Invitation> {
        let allocator = self.allocator.as_mut().context("it is shutting down")?;
        let has_room =
            |it: &OpenMatch| it.invited < self.seats && allocator.is_open(it.since.elapsed());
        let open = match self.open.take().filter(has_room) {
            Some(open) => open,
            None => OpenMatch {
                server: allocator.allocate().context("cannot allocate a server")?,
                since: Instant::now(),
                invited: 0,
            },
        };
        let Allocation { name, address, key } = &open.server;
        // At random, so that after a restart nobody returns as a stranger's saved player.
        let (account, address) = (RandomState::new().hash_one(()), *address);
        let token = ConnectToken::issue(key, account, &[address], TOKEN_LIFETIME)?.to_bytes();
        println!("account {account} goes to {name:?} at {address}");
        self.open.insert(open).invited += 1;
        Ok(Invitation { address, token })
    }

    /// Ends the local matches. Those in a cluster play on.
    pub fn close(&mut self) {
        self.allocator = None;
    }
}
