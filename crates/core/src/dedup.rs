//! The keys under which a receiver stores a delivery. Users keep these in Redis and PostgreSQL,
//! so a change to what is hashed is a new stored format.

use serde::Serialize;
use sha2::{Digest, Sha256};

use crate::scheme::{Scheme, Source};

const SCOPE_BYTES: usize = 8;
pub(crate) const KEY_BYTES: usize = 16;

/// What stops a captured request from running again under another unsigned id or type.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Fingerprint {
    Body,
    TimestampAndBody,
}

impl Fingerprint {
    pub fn of(scheme: &Scheme) -> Option<Self> {
        let is_in_header =
            |source: &Option<Source>| source.as_ref().is_some_and(|source| source.field.is_none());
        let has_unsigned_label = !scheme.signs_id_header()
            && (is_in_header(&scheme.id) || is_in_header(&scheme.event_type));
        if scheme.habits.unique_bodies {
            Some(Self::Body)
        } else if has_unsigned_label && scheme.timestamp.is_some() {
            Some(Self::TimestampAndBody)
        } else {
            None
        }
    }
}

/// One namespace, scheme and installation. Keys of different scopes never collide.
pub struct Scope([u8; 32]);

impl Scope {
    pub fn new(scheme: &Scheme, namespace: &[u8], installation: &[u8]) -> Self {
        Self(hash_parts(&[scheme.name.as_bytes(), namespace, installation]))
    }

    pub fn tag(&self) -> String {
        hex::encode(&self.0[..SCOPE_BYTES])
    }

    pub fn id_key(&self, id: &[u8]) -> String {
        self.key(b"id", id, b"")
    }

    /// The delivery's key, and a second one if it has a fingerprint. An empty id is no id.
    pub fn delivery_keys(
        &self,
        scheme: &Scheme,
        id: &[u8],
        signed_at_ms: u64,
        body: &[u8],
    ) -> (String, Option<String>) {
        let fingerprint = Fingerprint::of(scheme);
        if fingerprint.is_none() && !id.is_empty() {
            return (self.id_key(id), None);
        }
        let body_hash = Sha256::digest(body);
        let body_key = || self.key(b"body", &body_hash, b"");
        // A request whose id was stripped keeps this key, so it is still seen as a replay.
        let timed_key = (fingerprint == Some(Fingerprint::TimestampAndBody))
            .then(|| self.key(b"time", &body_hash, &signed_at_ms.to_be_bytes()));
        if id.is_empty() {
            (body_key(), timed_key)
        } else {
            (self.id_key(id), Some(timed_key.unwrap_or_else(body_key)))
        }
    }

    fn key(&self, kind: &[u8], value: &[u8], time: &[u8]) -> String {
        hex::encode(&hash_parts(&[&self.0, kind, value, time])[..KEY_BYTES])
    }
}

/// Each part goes in after its length, so no text can pose as the end of one and the start of the next.
fn hash_parts(parts: &[&[u8]]) -> [u8; 32] {
    let mut hash = Sha256::new();
    for part in parts {
        hash.update((part.len() as u32).to_be_bytes());
        hash.update(part);
    }
    hash.finalize().into()
}
