//! Decides whether a webhook delivery is genuine. It takes bytes and a time and returns a value;
//! it knows nothing of Node.js.
#![forbid(unsafe_code)]

pub mod dedup;
pub mod definition;
pub mod envelope;
pub mod expiry;
pub mod explain;
pub mod failure;
pub mod fields;
pub mod form;
pub mod header;
pub mod integers;
pub mod key;
pub mod ledger;
pub mod presets;
pub mod reformat;
pub mod scheme;
pub mod sign;
pub mod template;
pub mod timestamp;
mod trial;
pub mod verify;

#[cfg(test)]
mod tests;
