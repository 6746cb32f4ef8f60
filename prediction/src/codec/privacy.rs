//! Fields that not every peer gets.

/// Who gets a private field, beside the server. The stricter is the greater.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Privacy {
    OwnerOnly,
    ServerOnly,
}

impl Privacy {
    #[inline]
    #[must_use]
    pub fn allows(self, is_owner: bool) -> bool {
        is_owner && self == Self::OwnerOnly
    }

    /// As a game writes it.
    pub(crate) fn option(self) -> &'static str {
        match self {
            Self::OwnerOnly => "owner_only",
            Self::ServerOnly => "server_only",
        }
    }
}

/// One such field within a type, however nested.
#[derive(Clone, Debug)]
pub(crate) struct PrivateField {
    pub path: String,
    pub privacy: Privacy,
    /// Whether it is part of the key of a map or set.
    pub in_key: bool,
}
