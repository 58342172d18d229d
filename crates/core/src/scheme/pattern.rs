//! Text that is made from an event, such as the handler name `{type}.{.action}`.

use std::borrow::Cow;

use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;

use super::handshake::Condition;
use super::written::reparse;
use crate::body::fields::Fields;

#[derive(Clone, Debug)]
enum Piece {
    Text(String),
    Id,
    Type,
    TypeInCapitals,
    Field(String),
}

#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "String")]
pub struct Pattern(Vec<Piece>);

/// One pattern, or several of which the first that can be filled in is used.
#[derive(Clone, Debug)]
pub struct Patterns(pub Vec<Pattern>);

/// A name for an event in `on`, which it has if every condition holds.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields, expecting = "text or an object")]
pub struct Name {
    pub when: Vec<Condition>,
    name: Pattern,
}

impl Name {
    pub fn paths(&self) -> impl Iterator<Item = &str> {
        self.when.iter().filter_map(|condition| condition.place.path()).chain(self.name.paths())
    }

    pub fn fill(&self, kind: Option<&str>, fields: &Fields) -> Option<String> {
        let applies = self.when.iter().all(|condition| condition.is_met_by(fields));
        if applies { self.name.fill(None, kind, fields) } else { None }
    }
}

impl Pattern {
    pub fn paths(&self) -> impl Iterator<Item = &str> {
        self.0
            .iter()
            .filter_map(|it| if let Piece::Field(path) = it { Some(&**path) } else { None })
    }

    /// `None` if the event lacks any of its pieces.
    pub fn fill(&self, id: Option<&str>, kind: Option<&str>, fields: &Fields) -> Option<String> {
        let in_capitals = |char: char| match char.is_ascii_punctuation() {
            true => '_',
            false => char.to_ascii_uppercase(),
        };
        let texts = self.0.iter().map(|piece| match piece {
            Piece::Text(text) => Some(Cow::from(text)),
            Piece::Id => id.map(Cow::from),
            Piece::Type => kind.map(Cow::from),
            Piece::TypeInCapitals => Some(kind?.chars().map(in_capitals).collect()),
            Piece::Field(path) => fields.label(path),
        });
        texts.collect()
    }
}

impl TryFrom<String> for Pattern {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        const UNKNOWN: &str = "has an unknown placeholder; use {type}, {TYPE}, {id} and {.field}";
        let mut pieces = Vec::new();
        let mut rest = text.as_str();
        while let Some((literal, after)) = rest.split_once('{') {
            let name;
            (name, rest) = after.split_once('}').ok_or(UNKNOWN)?;
            pieces.push(Piece::Text(literal.to_owned()));
            pieces.push(match name {
                "id" => Piece::Id,
                "type" => Piece::Type,
                "TYPE" => Piece::TypeInCapitals,
                _ => Piece::Field(name.strip_prefix('.').ok_or(UNKNOWN)?.to_owned()),
            });
        }
        pieces.push(Piece::Text(rest.to_owned()));
        Ok(Self(pieces))
    }
}

impl<'de> Deserialize<'de> for Patterns {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let json = Box::<RawValue>::deserialize(deserializer)?;
        match json.get() {
            list if list.starts_with('[') => reparse(list).map(Self),
            one => reparse(&format!("[{one}]")).map(Self),
        }
    }
}

/// Plain text is a name with no conditions.
pub fn names<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<Name>, D::Error> {
    let read = |json: Box<RawValue>| match json.get() {
        text if text.starts_with('"') => reparse(&format!(r#"{{"when":[],"name":{text}}}"#)),
        object => reparse(object),
    };
    Vec::deserialize(deserializer)?.into_iter().map(read).collect()
}
