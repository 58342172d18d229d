//! Writes the headers that a sender would.

use base64::prelude::{BASE64_STANDARD, Engine};

use crate::failure::Failure;
use crate::key::{Key, StartMac};
use crate::scheme::{DigestEncoding, ExtraValue, Scheme};
use crate::template::Message;
use crate::{fields, form, header};

/// `id` and `event_type` must pass `header::is_writable`.
#[derive(Clone, Copy)]
pub struct Outgoing<'a> {
    pub body: &'a [u8],
    pub now_ms: f64,
    pub id: &'a str,
    pub event_type: Option<&'a str>,
}

pub type HeaderList<'a> = Vec<(&'a str, String)>;

pub fn sign<'a, Material: StartMac>(
    scheme: &'a Scheme,
    outgoing: Outgoing,
    keys: &[Key<Material>],
) -> Result<HeaderList<'a>, Failure> {
    if scheme.signed.could_hide_body(outgoing.id.as_bytes()) {
        return Err(Failure::IdAmbiguous);
    }
    let mut headers = signed_headers(scheme, outgoing, keys)?;
    headers.extend(describing_headers(scheme, outgoing));
    Ok(headers)
}

fn signed_headers<'a, Material: StartMac>(
    scheme: &'a Scheme,
    outgoing: Outgoing,
    keys: &[Key<Material>],
) -> Result<HeaderList<'a>, Failure> {
    let format = &scheme.signature;
    let unit_ms = scheme.timestamp.as_ref().map_or(1.0, |format| format.unit.in_ms());
    let timestamp = ((outgoing.now_ms / unit_ms) as u64).to_string();
    let message = Message {
        id: outgoing.id.as_bytes(),
        timestamp: timestamp.as_bytes(),
        body: outgoing.body,
    };
    let mut items: Vec<String> = keys
        .iter()
        .filter(|key| key.is_live(outgoing.now_ms))
        .take(if format.separator.is_some() { keys.len() } else { 1 })
        .map(|key| {
            let digest = scheme.signed.digest(key.material.start_mac(), message);
            let encoded = match format.encoding {
                DigestEncoding::Hex => hex::encode(digest),
                DigestEncoding::Base64 => BASE64_STANDARD.encode(digest),
            };
            [format.prefix.as_str(), &encoded].concat()
        })
        .collect();
    let first_signature = items.first().ok_or(Failure::SecretExpired)?.clone();

    let mut headers = HeaderList::new();
    if let Some(format) = &scheme.timestamp {
        match &format.item {
            Some(prefix) => items.insert(0, format!("{prefix}{timestamp}")),
            None => headers.push((&format.headers[0], timestamp)),
        }
    }
    let list = items.join(&format.separator.map(String::from).unwrap_or_default());
    match &scheme.habits.list_header {
        Some(name) => headers.extend([(&*format.headers[0], first_signature), (name, list)]),
        None => headers.push((&format.headers[0], list)),
    }
    Ok(headers)
}

fn describing_headers<'a>(scheme: &'a Scheme, outgoing: Outgoing) -> HeaderList<'a> {
    let habits = &scheme.habits;
    let type_source = scheme.event_type.as_ref();
    let type_field = type_source.and_then(|source| source.field.as_deref()).unwrap_or("type");
    let event_type = || match outgoing.event_type {
        Some(text) => Value::Text(text.to_owned()),
        None => Value::Field(type_field, None),
    };
    let content_type = match form::is_form(habits.forms, outgoing.body) {
        true => "application/x-www-form-urlencoded",
        false => "application/json",
    };

    let mut wanted = vec![("content-type", Value::Text(content_type.to_owned()))];
    if let Some(name) = scheme.id_headers().first() {
        wanted.push((name, Value::Text(outgoing.id.to_owned())));
    }
    if let Some(name) = type_source.and_then(|source| source.headers.first()) {
        wanted.push((name, event_type()));
    }
    if let Some(installation) = &habits.installation {
        wanted.push((&installation.header, Value::Field(&installation.field, None)));
    }
    wanted.extend(habits.extra_headers.iter().map(|extra| {
        let value = match &extra.value {
            ExtraValue::Text(text) => Value::Text(text.clone()),
            ExtraValue::Type => event_type(),
            ExtraValue::IdAfter(prefix) => Value::Text(format!("{prefix}{}", outgoing.id)),
            ExtraValue::Field { path, otherwise } => Value::Field(path, Some(otherwise)),
        };
        (extra.name.as_str(), value)
    }));
    fill_from_body(scheme, outgoing.body, wanted)
}

enum Value<'a> {
    Text(String),
    /// A path in the body, and what to write if no usable text is there.
    Field(&'a str, Option<&'a str>),
}

/// Reads the body once for all the headers that repeat a field of it.
fn fill_from_body<'a>(
    scheme: &Scheme,
    body: &[u8],
    wanted: Vec<(&'a str, Value)>,
) -> HeaderList<'a> {
    let paths: Vec<&str> = (wanted.iter())
        .filter_map(|(_, value)| if let Value::Field(path, _) = value { Some(*path) } else { None })
        .collect();
    let json = form::to_json(scheme.habits.forms, if paths.is_empty() { &[] } else { body });
    let mut found = fields::scalars(&json, &paths).unwrap_or_default().into_iter();
    let fill = |(name, value)| match value {
        Value::Text(text) => Some((name, text)),
        Value::Field(_, otherwise) => {
            let text = found.next().flatten().and_then(fields::unquote);
            let text = text.filter(|text| header::is_writable(text));
            Some((name, text.as_deref().or(otherwise)?.to_owned()))
        }
    };
    wanted.into_iter().filter_map(fill).collect()
}
