//! How a sender signs, as data. One verifier and one signer run every value of this type.

use serde::de::{DeserializeOwned, IntoDeserializer};
use serde::{Deserialize, Deserializer, Serialize};

use crate::template::{Part, Template};

#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields, expecting = "an object")]
pub struct Scheme {
    pub name: String,
    pub signature: SignatureFormat,
    pub timestamp: Option<TimestampFormat>,
    #[serde(skip_serializing)]
    pub signed: Template,
    #[serde(default, deserialize_with = "in_any_case")]
    pub key: KeyEncoding,
    pub id: Option<Source>,
    #[serde(rename = "type")]
    pub event_type: Option<Source>,
    #[serde(skip_deserializing)]
    pub habits: Habits,
}

#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields, expecting = "an object")]
pub struct SignatureFormat {
    pub headers: Vec<String>,
    pub separator: Option<char>,
    #[serde(default)]
    pub prefix: String,
    #[serde(deserialize_with = "in_any_case")]
    pub encoding: DigestEncoding,
}

#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum DigestEncoding {
    Hex,
    Base64,
}

/// Either `item` or `headers` is set.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields, expecting = "an object")]
pub struct TimestampFormat {
    pub item: Option<String>,
    #[serde(default)]
    pub headers: Vec<String>,
    #[serde(deserialize_with = "in_any_case")]
    pub unit: Unit,
}

#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Serialize)]
pub enum Unit {
    #[serde(rename = "s")]
    Seconds,
    #[serde(rename = "ms")]
    Milliseconds,
}

#[derive(Clone, Copy, Debug, Default, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum KeyEncoding {
    #[default]
    Text,
    Base64,
}

/// Where the id or the type is. Either `field` or `headers` is set.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields, expecting = "an object")]
pub struct Source {
    pub field: Option<String>,
    #[serde(default)]
    pub headers: Vec<String>,
}

/// What a built-in sender does besides signing. A user's definition gets the defaults.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Habits {
    pub refusal_status: u16,
    pub max_body_bytes: u32,
    pub forms: Forms,
    /// No two events share their bytes, and a retry keeps them.
    pub unique_bodies: bool,
    /// Its dashboard sends signed tests that must change nothing.
    pub samples: bool,
    pub installation: Option<Installation>,
    pub challenge: Option<Challenge>,
    /// The header that holds every signature, while the first header holds only one.
    pub list_header: Option<String>,
    pub extra_headers: Vec<ExtraHeader>,
}

impl Default for Habits {
    fn default() -> Self {
        Self {
            refusal_status: 401,
            max_body_bytes: 5 << 20,
            forms: Forms::Never,
            unique_bodies: false,
            samples: false,
            installation: None,
            challenge: None,
            list_header: None,
            extra_headers: Vec::new(),
        }
    }
}

/// Which form-encoded bodies the sender sends.
#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Forms {
    Never,
    /// `payload=<JSON>`.
    Payload,
    /// That, or plain fields.
    Fields,
}

/// An unsigned header that picks the key, and the signed field that it must equal.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Installation {
    pub header: String,
    pub field: String,
}

/// An event whose `field` must come back in the reply.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Challenge {
    #[serde(rename = "type")]
    pub event_type: String,
    pub field: String,
}

/// A header that the signer writes and the verifier never reads.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct ExtraHeader {
    pub name: String,
    pub value: ExtraValue,
}

#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum ExtraValue {
    Text(String),
    Type,
    IdAfter(String),
    Field { path: String, otherwise: String },
}

impl Scheme {
    pub fn signs_id_header(&self) -> bool {
        self.signed.has(&Part::Id)
    }

    /// This scheme with the timestamp left out of the signature, which is a mistake to detect.
    pub fn body_only(&self) -> Self {
        Self { signed: Template::body_only(), ..self.clone() }
    }

    pub fn id_headers(&self) -> &[String] {
        self.id.as_ref().map_or(&[], |source| &source.headers)
    }
}

fn in_any_case<'de, D: Deserializer<'de>, T: DeserializeOwned>(word: D) -> Result<T, D::Error> {
    T::deserialize(String::deserialize(word)?.trim().to_ascii_lowercase().into_deserializer())
}
