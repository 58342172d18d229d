//! Ed25519, verified strictly.

pub use ed25519_dalek::VerifyingKey as PublicKey;
use ed25519_dalek::pkcs8::{DecodePrivateKey, DecodePublicKey};
use ed25519_dalek::{Signer, SigningKey};

use super::signature::{Message, Signature};
use crate::failure::SecretProblem;

/// From 32 bytes, or from SPKI.
pub fn public_key(bytes: &[u8]) -> Result<PublicKey, SecretProblem> {
    let key = match bytes.try_into() {
        Ok(raw) => PublicKey::from_bytes(raw).ok(),
        Err(_) => PublicKey::from_public_key_der(bytes).ok(),
    };
    let key = key.ok_or(SecretProblem::NotPublic)?;
    if key.is_weak() { Err(SecretProblem::Weak) } else { Ok(key) }
}

pub fn verifies(key: &PublicKey, message: Message, signatures: &[Signature]) -> bool {
    let message = message.concat();
    (signatures.iter())
        .filter_map(|signature| ed25519_dalek::Signature::from_slice(signature.as_slice()).ok())
        .any(|signature| key.verify_strict(&message, &signature).is_ok())
}

/// With a seed, a seed and its public key, or PKCS#8.
pub fn sign(key: &[u8], message: Message) -> Option<Signature> {
    let key = match (key.try_into(), key.try_into()) {
        (Ok(seed), _) => SigningKey::from_bytes(seed),
        (_, Ok(pair)) => SigningKey::from_keypair_bytes(pair).ok()?,
        _ => SigningKey::from_pkcs8_der(key).ok()?,
    };
    Some(Signature::new(&key.sign(&message.concat()).to_bytes()))
}
