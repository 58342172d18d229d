//! The table of algorithms. A scheme names one; a request never does.

mod ecdsa;
mod ed25519;
mod mac;
mod signature;

use serde::Deserialize;
pub use signature::{Encoding, Message, Signature};
use zeroize::Zeroizing;

use crate::failure::SecretProblem;

#[derive(Clone, Copy, Debug, Default, Deserialize, PartialEq)]
#[serde(rename_all = "kebab-case")]
pub enum Algorithm {
    #[default]
    HmacSha256,
    HmacSha1,
    HmacSha512,
    Ed25519,
    EcdsaP256Sha256,
}

pub enum KeyBytes<'a> {
    Borrowed(&'a [u8]),
    Decoded(Zeroizing<Vec<u8>>),
}

/// The large ones are boxed, so that the usual one is cheap to move.
pub enum VerifyingKey<'a> {
    Shared(mac::Hash, KeyBytes<'a>),
    PreparedSha256(Box<mac::PreparedSha256>),
    Ed25519(Box<ed25519::PublicKey>),
    Ecdsa(Box<ecdsa::PublicKey>),
}

impl KeyBytes<'_> {
    pub fn as_slice(&self) -> &[u8] {
        match self {
            Self::Borrowed(bytes) => bytes,
            Self::Decoded(bytes) => bytes,
        }
    }
}

impl Algorithm {
    pub fn has_public_keys(self) -> bool {
        matches!(self, Self::Ed25519 | Self::EcdsaP256Sha256)
    }

    pub fn takes_signature_of(self, length: usize) -> bool {
        match self {
            Self::HmacSha256 => length == 32,
            Self::HmacSha1 => length == 20,
            Self::HmacSha512 | Self::Ed25519 => length == 64,
            Self::EcdsaP256Sha256 => ecdsa::SIGNATURE_LENGTHS.contains(&length),
        }
    }

    #[inline]
    pub fn verifying_key(self, key: KeyBytes<'_>) -> Result<VerifyingKey<'_>, SecretProblem> {
        Ok(match self {
            Self::HmacSha256 => VerifyingKey::Shared(mac::Hash::Sha256, key),
            Self::HmacSha1 => VerifyingKey::Shared(mac::Hash::Sha1, key),
            Self::HmacSha512 => VerifyingKey::Shared(mac::Hash::Sha512, key),
            Self::Ed25519 => VerifyingKey::Ed25519(ed25519::public_key(key.as_slice())?.into()),
            Self::EcdsaP256Sha256 => VerifyingKey::Ecdsa(ecdsa::public_key(key.as_slice())?.into()),
        })
    }

    /// With a shared or a private key.
    pub fn sign(self, key: &[u8], message: Message) -> Result<Signature, SecretProblem> {
        match self {
            Self::HmacSha256 => Ok(mac::Hash::Sha256.tag(key, message)),
            Self::HmacSha1 => Ok(mac::Hash::Sha1.tag(key, message)),
            Self::HmacSha512 => Ok(mac::Hash::Sha512.tag(key, message)),
            Self::Ed25519 => ed25519::sign(key, message).ok_or(SecretProblem::NotPrivate),
            Self::EcdsaP256Sha256 => ecdsa::sign(key, message).ok_or(SecretProblem::NotPrivate),
        }
    }
}

impl VerifyingKey<'_> {
    /// Whether any of the signatures is this key's, over this message.
    #[inline]
    pub fn verifies(&self, message: Message, signatures: &[Signature]) -> bool {
        match self {
            Self::Ed25519(key) => ed25519::verifies(key, message, signatures),
            Self::Ecdsa(key) => ecdsa::verifies(key, message, signatures),
            _ => self.tag(message).is_some_and(|tag| tag.is_among(signatures)),
        }
    }

    /// The HMAC of a message. A public key has none.
    #[inline]
    pub fn tag(&self, message: Message) -> Option<Signature> {
        match self {
            Self::Shared(hash, key) => Some(hash.tag(key.as_slice(), message)),
            Self::PreparedSha256(mac) => Some(mac::finish((**mac).clone(), message)),
            Self::Ed25519(_) | Self::Ecdsa(_) => None,
        }
    }

    /// A key that borrows nothing, with as much work as possible done ahead of time.
    pub fn prepare(self) -> VerifyingKey<'static> {
        match self {
            Self::Shared(mac::Hash::Sha256, key) => {
                VerifyingKey::PreparedSha256(Box::new(mac::start(key.as_slice())))
            }
            Self::Shared(hash, key) => {
                VerifyingKey::Shared(hash, KeyBytes::Decoded(key.as_slice().to_vec().into()))
            }
            Self::PreparedSha256(mac) => VerifyingKey::PreparedSha256(mac),
            Self::Ed25519(key) => VerifyingKey::Ed25519(key),
            Self::Ecdsa(key) => VerifyingKey::Ecdsa(key),
        }
    }
}
