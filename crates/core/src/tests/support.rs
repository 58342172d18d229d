use crate::envelope::{Envelope, Headers};
use crate::expiry::ValidUntil;
use crate::failure::Failure;
use crate::key::{Secret, read_keys};
use crate::presets;
use crate::scheme::Scheme;
use crate::sign::{Outgoing, sign};
use crate::timestamp::Clock;
use crate::verify::{Genuine, verify};

pub const KEY: &str = "whsec_a2V5LW9uZQ==";
pub const OTHER_KEY: &str = "whsec_a2V5LXR3bw==";
pub const BODY: &str = r#"{"id":"evt_1","type":"paid","event":"PAID"}"#;
pub const NOW: f64 = 1_800_000_000_000.0;
pub const CLOCK: Clock = Clock { now_ms: NOW, tolerance_seconds: 300.0 };

pub fn scheme(name: &str) -> &'static Scheme {
    presets::named(name).unwrap()
}

pub fn secret(text: &str) -> Secret<'_> {
    Secret { text, valid_until: ValidUntil::Forever }
}

pub fn until(text: &str, ms: f64) -> Secret<'_> {
    Secret { text, valid_until: ValidUntil::Date(ms) }
}

#[derive(Clone, Debug)]
pub struct Request {
    pub scheme: &'static Scheme,
    pub signature: String,
    pub timestamp: String,
    pub id: String,
    pub body: Vec<u8>,
}

impl Request {
    pub fn genuine(name: &str) -> Self {
        Self::signed(scheme(name), BODY.as_bytes(), &[secret(KEY)], NOW)
    }

    pub fn signed(scheme: &'static Scheme, body: &[u8], secrets: &[Secret], now_ms: f64) -> Self {
        let outgoing = Outgoing { body, now_ms, id: "msg_1", event_type: None };
        let headers = sign(scheme, outgoing, &read_keys(scheme.key, secrets).unwrap()).unwrap();
        let joined = |names: &[String]| {
            let named = headers.iter().filter(|(name, _)| names.iter().any(|known| known == name));
            named.map(|(_, value)| value.as_str()).collect::<Vec<_>>().join("\0")
        };
        Self {
            scheme,
            signature: joined(&scheme.signature.headers),
            timestamp: joined(scheme.timestamp.as_ref().map_or(&[], |format| &format.headers)),
            id: joined(scheme.id_headers()),
            body: body.to_vec(),
        }
    }

    pub fn headers(&self) -> Headers<'_> {
        Headers {
            signature: self.signature.as_bytes(),
            timestamp: self.timestamp.as_bytes(),
            id: self.id.as_bytes(),
        }
    }

    pub fn verdict(&self) -> Result<Genuine, Failure> {
        self.verdict_with(&[secret(KEY)], CLOCK)
    }

    pub fn verdict_with(&self, secrets: &[Secret], clock: Clock) -> Result<Genuine, Failure> {
        let envelope = Envelope::read(self.scheme, self.headers())?;
        verify(self.scheme, &envelope, &self.body, &read_keys(self.scheme.key, secrets)?, clock)
    }

    pub fn with_signature(&self, signature: impl Into<String>) -> Self {
        Self { signature: signature.into(), ..self.clone() }
    }

    pub fn with_timestamp(&self, timestamp: impl Into<String>) -> Self {
        Self { timestamp: timestamp.into(), ..self.clone() }
    }

    pub fn with_body(&self, body: impl Into<Vec<u8>>) -> Self {
        Self { body: body.into(), ..self.clone() }
    }
}
