//! The text that a sender signs, such as `{timestamp}.{body}`.

use hmac::Mac;
use serde::Deserialize;

use crate::key::HmacSha256;

pub type Digest = [u8; 32];

#[derive(Clone, Debug, PartialEq)]
pub enum Part {
    Text(String),
    Id,
    Timestamp,
    Body,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "String")]
pub struct Template {
    parts: Vec<Part>,
    id_boundary: Option<IdBoundary>,
}

/// The byte that ends `{id}` on the side of the body.
#[derive(Clone, Copy, Debug)]
struct IdBoundary {
    byte: u8,
    has_timestamp_beyond: bool,
}

/// As many as Unix seconds have had since 2001.
const TIMESTAMP_DIGITS: usize = 10;

/// The values that fill a template.
#[derive(Clone, Copy)]
pub struct Message<'a> {
    pub id: &'a [u8],
    pub timestamp: &'a [u8],
    pub body: &'a [u8],
}

impl Template {
    pub fn body_only() -> Self {
        Self { parts: vec![Part::Body], id_boundary: None }
    }

    pub fn has(&self, part: &Part) -> bool {
        self.parts.contains(part)
    }

    /// Whether this id could be a genuine one plus a piece of the body, which signs the same bytes.
    pub fn could_hide_body(&self, id: &[u8]) -> bool {
        let has_time =
            || id.split(|byte| !byte.is_ascii_digit()).any(|run| run.len() >= TIMESTAMP_DIGITS);
        self.id_boundary.is_some_and(|boundary| {
            id.contains(&boundary.byte) && (!boundary.has_timestamp_beyond || has_time())
        })
    }

    pub fn digest(&self, mut mac: HmacSha256, message: Message) -> Digest {
        for part in &self.parts {
            mac.update(match part {
                Part::Text(text) => text.as_bytes(),
                Part::Id => message.id,
                Part::Timestamp => message.timestamp,
                Part::Body => message.body,
            });
        }
        mac.finalize().into_bytes().into()
    }
}

impl TryFrom<String> for Template {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        let mut parts = Vec::new();
        let mut rest = text.as_str();
        while !rest.is_empty() {
            let (part, after) = next_part(rest)?;
            match (parts.last(), &part) {
                // A digit moved across this boundary changes the time tenfold, so the clock sees it.
                (Some(Part::Timestamp), Part::Body) | (None | Some(Part::Text(_)), _) => {}
                (_, Part::Text(_)) => {}
                _ => return Err("needs text between its placeholders, or bytes could move across"),
            }
            if !matches!(part, Part::Text(_)) && parts.contains(&part) {
                return Err("holds a placeholder twice");
            }
            parts.push(part);
            rest = after;
        }
        let body = parts.iter().position(|part| *part == Part::Body);
        let body = body.ok_or("must hold {body}, or anyone could change the body")?;
        let id_boundary = find_id_boundary(&parts, body);
        if id_boundary.is_some_and(|IdBoundary { byte, .. }| {
            byte.is_ascii_alphanumeric() || b"-_".contains(&byte)
        }) {
            return Err("needs a mark that ids do not hold, such as '.', between {id} and {body}");
        }
        Ok(Self { parts, id_boundary })
    }
}

fn find_id_boundary(parts: &[Part], body: usize) -> Option<IdBoundary> {
    let id = parts.iter().position(|part| *part == Part::Id)?;
    let between = &parts[id.min(body)..id.max(body)];
    let mut text = between.iter().flat_map(|part| match part {
        Part::Text(text) => text.bytes(),
        _ => "".bytes(),
    });
    let byte = if id < body { text.next() } else { text.next_back() }?;
    Some(IdBoundary { byte, has_timestamp_beyond: between.contains(&Part::Timestamp) })
}

fn next_part(text: &str) -> Result<(Part, &str), &'static str> {
    let placeholders =
        [("{id}", Part::Id), ("{timestamp}", Part::Timestamp), ("{body}", Part::Body)];
    for (name, part) in placeholders {
        if let Some(rest) = text.strip_prefix(name) {
            return Ok((part, rest));
        }
    }
    match text.split_at(text.find(['{', '}']).unwrap_or(text.len())) {
        ("", _) => Err("has an unknown placeholder; use {body}, {timestamp} and {id}"),
        (literal, rest) => Ok((Part::Text(literal.to_owned()), rest)),
    }
}
