//! The built-in senders. They are data, and pass the same checks as a user's definition.

use crate::scheme::Scheme;

/// Each one's name and JSON, sorted. Only those in use are parsed.
const SENDERS: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/senders.rs"));

pub fn names() -> impl Iterator<Item = &'static str> {
    SENDERS.iter().map(|(name, _)| *name)
}

/// `None` for an unknown name. A test shows that every file passes the checks.
pub fn named(name: &str) -> Option<Scheme> {
    Scheme::define(SENDERS.iter().find(|(known, _)| *known == name)?.1).ok()
}

pub fn all() -> impl Iterator<Item = Scheme> {
    names().filter_map(named)
}
