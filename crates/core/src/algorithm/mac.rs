//! HMAC.

use hmac::{Hmac, KeyInit, Mac};
use sha1::Sha1;
use sha2::{Sha256, Sha512};

use super::signature::{Message, Signature};

pub type PreparedSha256 = Hmac<Sha256>;

#[derive(Clone, Copy)]
pub enum Hash {
    Sha1,
    Sha256,
    Sha512,
}

impl Hash {
    pub fn tag(self, key: &[u8], message: Message) -> Signature {
        match self {
            Self::Sha1 => finish(start::<Hmac<Sha1>>(key), message),
            Self::Sha256 => finish(start::<Hmac<Sha256>>(key), message),
            Self::Sha512 => finish(start::<Hmac<Sha512>>(key), message),
        }
    }
}

#[expect(clippy::expect_used, reason = "HMAC takes a key of any length")]
pub fn start<M: KeyInit>(key: &[u8]) -> M {
    M::new_from_slice(key).expect("any key length")
}

#[inline]
pub fn finish(mut mac: impl Mac, message: Message) -> Signature {
    message.iter().for_each(|piece| mac.update(piece));
    Signature::new(&mac.finalize().into_bytes())
}
