//! A request with which a sender tests an endpoint, and its reply, as data.

use serde::{Deserialize, Deserializer};

use super::written::{Entries, Literal, some_in_any_case};
use crate::algorithm::Encoding;
use crate::body::fields::Fields;

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields, expecting = "an object")]
pub struct Handshake {
    pub when: Vec<Condition>,
    pub method: Option<String>,
    #[serde(default)]
    pub unsigned: bool,
    pub token: Option<Place>,
    #[serde(default)]
    pub reply: HandshakeReply,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "an object")]
pub struct HandshakeReply {
    pub status: Option<u16>,
    pub headers: Entries<ReplyValue>,
    pub text: Option<ReplyValue>,
    pub json: Option<Entries<ReplyValue>>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "Written")]
pub enum Place {
    Field(String),
    Form(String),
    Header(String),
    Query(String),
}

#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "Written")]
pub struct Condition {
    pub place: Place,
    pub equals: Option<Literal>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "Written")]
pub enum ReplyValue {
    Fixed(Literal),
    Echo(Place),
    Hmac { of: Place, encoding: Encoding, prefix: String, key_label: Option<String> },
}

/// Every member of the three types above. Each takes its own, and refuses what is left.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "an object", rename_all = "camelCase")]
struct Written {
    field: Option<String>,
    form: Option<String>,
    header: Option<String>,
    query: Option<String>,
    #[serde(deserialize_with = "not_null")]
    equals: Option<Literal>,
    value: Option<Literal>,
    hmac_of: Option<Place>,
    #[serde(deserialize_with = "some_in_any_case")]
    encoding: Option<Encoding>,
    prefix: Option<String>,
    key_label: Option<String>,
}

/// `equals: null` must not read as "has any value".
fn not_null<'de, D: Deserializer<'de>>(literal: D) -> Result<Option<Literal>, D::Error> {
    Literal::deserialize(literal).map(Some)
}

type Problem = &'static str;

impl Written {
    fn take_place(&mut self) -> Result<Place, Problem> {
        (self.field.take().map(Place::Field))
            .or_else(|| self.form.take().map(Place::Form))
            .or_else(|| self.header.take().map(|name| Place::Header(name.trim().to_lowercase())))
            .or_else(|| self.query.take().map(Place::Query))
            .ok_or("needs one of `field`, `form`, `header` and `query`")
    }

    fn into_only<T>(self, taken: T) -> Result<T, Problem> {
        let texts = [self.field, self.form, self.header, self.query, self.prefix, self.key_label];
        let has_more = texts.iter().any(Option::is_some)
            || self.equals.or(self.value).is_some()
            || self.hmac_of.is_some()
            || self.encoding.is_some();
        if has_more { Err("has members that do not go together") } else { Ok(taken) }
    }
}

impl TryFrom<Written> for Place {
    type Error = Problem;

    fn try_from(mut written: Written) -> Result<Self, Problem> {
        let place = written.take_place()?;
        written.into_only(place)
    }
}

impl TryFrom<Written> for Condition {
    type Error = Problem;

    fn try_from(mut written: Written) -> Result<Self, Problem> {
        let condition = Self { place: written.take_place()?, equals: written.equals.take() };
        written.into_only(condition)
    }
}

impl TryFrom<Written> for ReplyValue {
    type Error = Problem;

    fn try_from(mut written: Written) -> Result<Self, Problem> {
        let value = if let Some(literal) = written.value.take() {
            Self::Fixed(literal)
        } else if let Some(of) = written.hmac_of.take() {
            let encoding = written.encoding.take().ok_or("needs `encoding` with `hmacOf`")?;
            let prefix = written.prefix.take().unwrap_or_default();
            Self::Hmac { of, encoding, prefix, key_label: written.key_label.take() }
        } else {
            Self::Echo(written.take_place()?)
        };
        written.into_only(value)
    }
}

impl Place {
    /// Its path in the body, unless it is elsewhere.
    pub fn path(&self) -> Option<&str> {
        match self {
            Self::Field(path) | Self::Form(path) => Some(path),
            Self::Header(_) | Self::Query(_) => None,
        }
    }
}

impl Condition {
    /// For a condition on a field.
    pub fn is_met_by(&self, fields: &Fields) -> bool {
        let json = self.place.path().and_then(|path| fields.get(path));
        json.is_some_and(|json| self.equals.as_ref().is_none_or(|it| it.equals_json(json)))
    }
}

impl Handshake {
    pub fn values(&self) -> impl Iterator<Item = &ReplyValue> {
        let HandshakeReply { headers, text, json, .. } = &self.reply;
        let members = headers.0.iter().chain(json.iter().flat_map(|json| &json.0));
        members.map(|(_, value)| value).chain(text)
    }

    pub fn places(&self) -> impl Iterator<Item = &Place> {
        let in_reply = self.values().filter_map(|value| match value {
            ReplyValue::Fixed(_) => None,
            ReplyValue::Echo(place) | ReplyValue::Hmac { of: place, .. } => Some(place),
        });
        self.when.iter().map(|condition| &condition.place).chain(&self.token).chain(in_reply)
    }

    /// Whether the body tells it from an event.
    pub fn is_known_by_body(&self) -> bool {
        self.when.iter().any(|condition| condition.place.path().is_some())
    }

    pub fn is_keyed(&self) -> bool {
        self.values().any(|value| matches!(value, ReplyValue::Hmac { .. }))
    }
}
