//! The tokens that have opened a connection.

use std::{
    collections::BTreeSet,
    fmt,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use super::sealed::{OpenedToken, TokenTag};
use crate::transport::refusal::Refusal;

const MAX_SPENT: usize = 65_536;

/// Clones share the record.
#[derive(Clone, Default)]
pub(super) struct SpentTokens(Arc<Mutex<SpentRecord>>);

#[derive(Default)]
struct SpentRecord {
    /// By the second of their expiry.
    tokens: BTreeSet<(u64, TokenTag)>,
    /// The latest expiry of a token that is forgotten. A clock that is set back revives none.
    forgotten_second: u64,
}

impl SpentTokens {
    pub fn check(&self, token: &OpenedToken) -> Result<(), Refusal> {
        self.lock().check(token)
    }

    /// Also forgets those that have expired by `second`.
    pub fn spend(&self, token: &OpenedToken, second: u64) -> Result<(), Refusal> {
        let mut record = self.lock();
        while let Some(&(expiry, _)) = record.tokens.first().filter(|it| it.0 <= second) {
            record.tokens.pop_first();
            record.forgotten_second = expiry;
        }
        record.check(token)?;
        if record.tokens.len() == MAX_SPENT {
            return Err(Refusal::Full);
        }
        record.tokens.insert((token.expiry_second, token.tag));
        Ok(())
    }

    fn lock(&self) -> MutexGuard<'_, SpentRecord> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl SpentRecord {
    fn check(&self, token: &OpenedToken) -> Result<(), Refusal> {
        if token.expiry_second <= self.forgotten_second {
            Err(Refusal::ExpiredToken)
        } else if self.tokens.contains(&(token.expiry_second, token.tag)) {
            Err(Refusal::UsedToken)
        } else {
            Ok(())
        }
    }
}

impl fmt::Debug for SpentTokens {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.lock().tokens.len().fmt(f)
    }
}
