//! The verdict.

use crate::envelope::Envelope;
use crate::failure::Failure;
use crate::key::{Key, StartMac};
use crate::scheme::Scheme;
use crate::timestamp::{self, Clock};

#[derive(Debug, PartialEq)]
pub struct Genuine {
    pub secret_index: usize,
    pub signed_at_ms: Option<f64>,
}

pub fn verify<Material: StartMac>(
    scheme: &Scheme,
    envelope: &Envelope,
    body: &[u8],
    keys: &[Key<Material>],
    clock: Clock,
) -> Result<Genuine, Failure> {
    let mut live_keys = keys.iter().filter(|key| key.is_live(clock.now_ms)).peekable();
    if live_keys.peek().is_none() {
        return Err(Failure::SecretExpired);
    }
    let signed_at_ms = timestamp::check(scheme, envelope, clock)?;
    match live_keys.find(|key| is_signed_by(&key.material, scheme, envelope, body)) {
        Some(key) => Ok(Genuine { secret_index: key.index, signed_at_ms }),
        None if body.is_empty() => Err(Failure::BodyDrained),
        None => Err(Failure::SignatureInvalid),
    }
}

pub(crate) fn is_signed_by(
    key: &impl StartMac,
    scheme: &Scheme,
    envelope: &Envelope,
    body: &[u8],
) -> bool {
    envelope.has_signatures()
        && envelope.holds(&scheme.signed.digest(key.start_mac(), envelope.message(body)))
}
