//! The server's side of one browser's handshake.

use renetcode2::generate_random_bytes;

use crate::transport::{
    Refusal,
    token::{Gate, SealedToken, take},
    web::message::{CREDENTIAL_BYTES, Challenge, HALF_BYTES, WebMessage, proof},
};

pub(super) struct WebHandshake {
    pub challenge: Challenge,
    credentials: [u8; CREDENTIAL_BYTES],
    has_half: [bool; 2],
}

impl WebHandshake {
    pub fn new() -> Self {
        Self {
            challenge: generate_random_bytes(),
            credentials: [0; _],
            has_half: [false; 2],
        }
    }

    /// Gives the account or the refusal, once the client has said all. A good token is then spent.
    pub fn read(
        &mut self,
        message: Option<WebMessage<'_>>,
        gate: &Gate,
        is_full: bool,
    ) -> Option<Result<Option<u64>, Refusal>> {
        Some(match message {
            Some(WebMessage::Hello) if gate.is_keyed() => Err(Refusal::NoToken),
            Some(WebMessage::Hello) if is_full => Err(Refusal::Full),
            Some(WebMessage::Hello) => Ok(None),
            Some(WebMessage::Token { is_second, half }) => {
                let index = usize::from(is_second);
                self.credentials[index * HALF_BYTES..][..HALF_BYTES].copy_from_slice(half);
                self.has_half[index] = true;
                let (sealed, shown) = self.whole_credentials()?;
                gate.check(&sealed).and_then(|token| {
                    // A client has one try at each challenge, so timing tells it nothing.
                    if shown != proof(&token.key_up, &self.challenge) {
                        Err(Refusal::InvalidToken)
                    } else if is_full {
                        Err(Refusal::Full)
                    } else {
                        gate.spend(&token)
                    }
                })
            }
            _ => Err(Refusal::Handshake),
        })
    }

    fn whole_credentials(&self) -> Option<(SealedToken, [u8; 32])> {
        let rest = &mut (self.has_half == [true; 2]).then_some(&self.credentials[..])?;
        let sealed = SealedToken {
            expiry_second: u64::from_le_bytes(take(rest)?),
            nonce: take(rest)?,
            data: take(rest)?,
        };
        Some((sealed, take(rest)?))
    }
}
