//! ECDSA over P-256 and SHA-256, with signatures in DER.

use std::ops::RangeInclusive;

pub use p256::ecdsa::VerifyingKey as PublicKey;
use p256::ecdsa::signature::hazmat::{PrehashSigner, PrehashVerifier};
use p256::ecdsa::{self, SigningKey};
use p256::pkcs8::{DecodePrivateKey, DecodePublicKey};
use sha2::{Digest, Sha256};

use super::signature::{Message, Signature};
use crate::failure::SecretProblem;

pub const SIGNATURE_LENGTHS: RangeInclusive<usize> = 8..=72;
const SCALAR_BYTES: usize = 32;

/// From SPKI.
pub fn public_key(bytes: &[u8]) -> Result<PublicKey, SecretProblem> {
    PublicKey::from_public_key_der(bytes).map_err(|_| SecretProblem::NotPublic)
}

pub fn verifies(key: &PublicKey, message: Message, signatures: &[Signature]) -> bool {
    let hash = hash(message);
    (signatures.iter())
        .filter_map(|signature| ecdsa::Signature::from_der(signature.as_slice()).ok())
        .any(|signature| key.verify_prehash(&hash, &signature).is_ok())
}

/// With a scalar, PKCS#8 or SEC1.
pub fn sign(key: &[u8], message: Message) -> Option<Signature> {
    let key = match key.len() {
        SCALAR_BYTES => SigningKey::from_slice(key).ok(),
        _ => (SigningKey::from_pkcs8_der(key).ok())
            .or_else(|| Some(p256::SecretKey::from_sec1_der(key).ok()?.into())),
    };
    let signature: ecdsa::Signature = key?.sign_prehash(&hash(message)).ok()?;
    Some(Signature::new(signature.to_der().as_bytes()))
}

fn hash(message: Message) -> [u8; 32] {
    message.iter().fold(Sha256::new(), Digest::chain_update).finalize().into()
}
