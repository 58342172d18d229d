//! The address that a sender signs. It is handled as text: a URL parser would respell it.

use std::borrow::Cow;

use percent_encoding::percent_decode_str;

use crate::scheme::definition::UrlFormat;

const SCHEMES: [(&str, &str); 2] = [("https://", ":443"), ("http://", ":80")];

pub struct Url<'a> {
    scheme: &'static str,
    usual_port: &'static str,
    authority: &'a str,
    /// The path and the query.
    target: &'a str,
}

impl<'a> Url<'a> {
    /// `None` unless it is a whole http or https address. A user name, a password and a fragment
    /// are dropped, as they are never sent as part of it.
    pub fn read(text: &'a str) -> Option<Self> {
        let text = text.trim().split('#').next()?;
        let (scheme, usual_port) = SCHEMES.into_iter().find(|(scheme, _)| {
            text.get(..scheme.len()).is_some_and(|start| start.eq_ignore_ascii_case(scheme))
        })?;
        let rest = &text[scheme.len()..];
        let (authority, target) = rest.split_at(rest.find(['/', '?']).unwrap_or(rest.len()));
        let authority = authority.rsplit('@').next()?;
        (!authority.is_empty()).then_some(Self { scheme, usual_port, authority, target })
    }

    /// This address with the query of `path`, which holds any that the address was registered with.
    pub fn with_query_of(&self, path: &str) -> String {
        let Self { scheme, authority, target, .. } = *self;
        match path.find('?') {
            Some(at) => {
                [scheme, authority, target.split('?').next().unwrap_or_default(), &path[at..]]
                    .concat()
            }
            None => [scheme, authority, target].concat(),
        }
    }

    /// Each way in which the sender may have written it, the given one first.
    pub fn spellings(&self, format: &UrlFormat) -> Vec<String> {
        let Self { scheme, authority, usual_port, .. } = *self;
        let target = decode_only(self.target, &format.decode);
        let mut spellings = vec![[scheme, authority, &target].concat()];
        if !format.either_port {
            return spellings;
        }
        let is_port = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit());
        let (host, port) = match authority.rfind(':').map(|at| authority.split_at(at)) {
            Some((host, port)) if is_port(&port[1..]) => (host, port),
            _ => (authority, usual_port),
        };
        let (path, query) = target.split_at(target.find('?').unwrap_or(target.len()));
        let path = if path.is_empty() { "/" } else { path };
        // These mean the same, and a URL parser on either side turns one into another.
        let queries =
            [query, &query.replace('\'', "%27"), &query.replace("%27", "'").replace('+', "%20")];
        for query in queries {
            for port in ["", port] {
                let spelling = [scheme, host, port, path, query].concat();
                if !spellings.contains(&spelling) {
                    spellings.push(spelling);
                }
            }
        }
        spellings
    }

    /// Addresses that are often given in place of this one, each with how it differs.
    pub fn near_misses(&self) -> [(String, &'static str); 3] {
        let Self { scheme, authority, target, .. } = *self;
        let (path, query) = target.split_at(target.find('?').unwrap_or(target.len()));
        let other_scheme = match scheme == SCHEMES[0].0 {
            true => (SCHEMES[1].0, "with http:// in place of https://"),
            false => (SCHEMES[0].0, "with https:// in place of http://"),
        };
        let other_path = match path.strip_suffix('/') {
            Some(bare) => (bare.to_owned(), "without the / that ends its path"),
            None => (format!("{path}/"), "with a / at the end of its path"),
        };
        [
            ([other_scheme.0, authority, target].concat(), other_scheme.1),
            ([scheme, authority, &other_path.0, query].concat(), other_path.1),
            ([scheme, authority, path].concat(), "without its query"),
        ]
    }

    /// Whether bytes could have moved between this address and the body that follows it. They cannot
    /// if the body starts as JSON events do, and no address may hold or end in such a start.
    pub fn could_share_bytes_with(&self, body: &[u8]) -> bool {
        let starts_as_events_do = match body {
            [] | [b'{', ..] => true,
            [b'[', rest @ ..] => matches!(rest.trim_ascii(), [b'{', ..] | b"]"),
            _ => false,
        };
        let could_hold_a_start = |text: &str| {
            text.bytes().any(|byte| byte == b'{' || byte.is_ascii_whitespace())
                || text.ends_with('[')
                || text.ends_with("[]")
        };
        !starts_as_events_do || [self.authority, self.target].into_iter().any(could_hold_a_start)
    }
}

pub fn query_of(url_or_path: &str) -> &str {
    url_or_path.split_once('?').map_or("", |(_, query)| query.split('#').next().unwrap_or(query))
}

/// Decodes the escapes of these characters, and no others.
fn decode_only<'a>(text: &'a str, characters: &str) -> Cow<'a, str> {
    if characters.is_empty() || !text.contains('%') {
        return text.into();
    }
    let mut decoded = String::with_capacity(text.len());
    let mut rest = text;
    while let Some(at) = rest.find('%') {
        decoded.push_str(&rest[..at]);
        let byte = rest.get(at..at + 3).and_then(|escape| percent_decode_str(escape).next());
        let (char, length) = match byte.filter(|byte| characters.as_bytes().contains(byte)) {
            Some(byte) => (char::from(byte), 3),
            None => ('%', 1),
        };
        decoded.push(char);
        rest = &rest[at + length..];
    }
    (decoded + rest).into()
}
