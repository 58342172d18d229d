//! Small shapes that a definition's JSON uses in several places.

use std::fmt;
use std::marker::PhantomData;

use serde::de::{DeserializeOwned, Error, IntoDeserializer, MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::value::RawValue;

use crate::body::fields::unquote;

pub fn in_any_case<'de, D: Deserializer<'de>, T: DeserializeOwned>(word: D) -> Result<T, D::Error> {
    T::deserialize(String::deserialize(word)?.trim().to_ascii_lowercase().into_deserializer())
}

pub fn some_in_any_case<'de, D: Deserializer<'de>, T: DeserializeOwned>(
    word: D,
) -> Result<Option<T>, D::Error> {
    in_any_case(word).map(Some)
}

/// The JSON text of a string, a number or a boolean.
#[derive(Clone, Debug)]
pub struct Literal(Box<RawValue>);

impl Literal {
    pub fn json(&self) -> &str {
        self.0.get()
    }

    /// A string may be spelt in many ways, and never equals a number or a boolean.
    pub fn equals_json(&self, json: &str) -> bool {
        json == self.json() || unquote(json).is_some_and(|text| unquote(self.json()) == Some(text))
    }
}

impl<'de> Deserialize<'de> for Literal {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let json = Box::<RawValue>::deserialize(deserializer)?;
        match json.get().starts_with(['{', '[', 'n']) {
            true => Err(D::Error::custom("must be a string, a number or a boolean")),
            false => Ok(Self(json)),
        }
    }
}

pub fn as_object<S: Serializer>(
    pairs: &[(impl Serialize, String)],
    serializer: S,
) -> Result<S::Ok, S::Error> {
    serializer.collect_map(pairs.iter().map(|(name, value)| (name, value)))
}

/// An object's members.
#[derive(Clone, Debug)]
pub struct Entries<T>(pub Vec<(String, T)>);

impl<T> Default for Entries<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Entries<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(EntriesVisitor(PhantomData))
    }
}

struct EntriesVisitor<T>(PhantomData<T>);

impl<'de, T: Deserialize<'de>> Visitor<'de> for EntriesVisitor<T> {
    type Value = Entries<T>;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Entries<T>, A::Error> {
        std::iter::from_fn(|| map.next_entry().transpose()).collect::<Result<_, _>>().map(Entries)
    }
}

/// The error has the path of the field at fault, unless that is the whole of `json`.
pub fn parse<T: DeserializeOwned>(json: &str) -> Result<T, (Option<String>, String)> {
    serde_path_to_error::deserialize(&mut serde_json::Deserializer::from_str(json)).map_err(
        |error| {
            // The user wrote an object, so a position in our JSON would mean nothing to them.
            let message = error.inner().to_string();
            let problem = message.rsplit_once(" at line ").map_or(&*message, |(text, _)| text);
            (Some(error.path().to_string()).filter(|path| path != "."), problem.to_owned())
        },
    )
}

/// For a field that takes two shapes, once its text has shown which.
pub fn reparse<T: DeserializeOwned, E: Error>(json: &str) -> Result<T, E> {
    parse(json).map_err(|(path, problem)| match path {
        Some(path) => E::custom(format_args!("{path}: {problem}")),
        None => E::custom(problem),
    })
}
