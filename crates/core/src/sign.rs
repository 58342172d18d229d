//! Writes the headers that a sender would.

use std::borrow::Cow;

use serde::Serialize;
use sha2::{Digest, Sha256};

use crate::algorithm::KeyBytes;
use crate::body::fields::Fields;
use crate::body::form;
use crate::event::label_in;
use crate::failure::Failure;
use crate::key::{Key, Secret, signing_keys, unchecked_keys};
use crate::request::url::query_of;
use crate::request::{Request, any_message, header, timestamp};
use crate::scheme::Scheme;
use crate::scheme::definition::{headers_of, paths_of};
use crate::scheme::written::as_object;

/// Where the type is a header, the field of the body that it is taken from if none is given.
const USUAL_TYPE_FIELD: &str = "type";
const USUAL_HEADERS: usize = 12;

/// `id` and `event_type` must pass `is_writable_header`.
#[derive(Clone, Copy, Default)]
pub struct Outgoing<'a> {
    pub body: &'a [u8],
    pub now_ms: f64,
    pub id: &'a str,
    pub event_type: Option<&'a str>,
    pub url: &'a str,
    pub method: &'a str,
}

/// As the sender does, or in one of the wrong ways with which a receiver is tested.
#[derive(Clone, Copy)]
pub enum Signer {
    Genuine,
    BodyOnly,
    UncheckedKeys,
}

type Headers<'a> = Vec<(&'a str, String)>;

#[derive(Debug, PartialEq, Serialize)]
pub struct Signed<'a> {
    #[serde(serialize_with = "as_object")]
    pub headers: Headers<'a>,
    /// The address to send it to, if that is signed.
    pub url: Option<String>,
}

pub fn sign<'a>(
    scheme: &'a Scheme,
    outgoing: Outgoing,
    secrets: &[Secret],
    signer: Signer,
) -> Result<Signed<'a>, Failure> {
    let keys = match signer {
        Signer::UncheckedKeys => unchecked_keys(secrets),
        Signer::Genuine | Signer::BodyOnly => signing_keys(scheme, secrets)?,
    };
    if scheme.signed.could_hide_body(outgoing.id.as_bytes()) {
        return Err(Failure::IdAmbiguous);
    }
    let url = scheme.signs_url().then(|| with_body_hash(scheme, outgoing.url, outgoing.body));
    let outgoing = Outgoing { url: url.as_deref().unwrap_or_default(), ..outgoing };
    let time = (scheme.timestamp.as_ref())
        .map_or_else(String::new, |format| timestamp::write(outgoing.now_ms, format.unit));
    let signatures = match signer {
        Signer::BodyOnly => signatures(&scheme.body_only(), outgoing, &time, &keys),
        Signer::Genuine | Signer::UncheckedKeys => signatures(scheme, outgoing, &time, &keys),
    };
    let mut headers = signed_headers(scheme, time, signatures?);
    for (name, value) in describing_headers(scheme, outgoing) {
        if header::is_writable(&value) && headers.iter().all(|(known, _)| *known != name) {
            headers.push((name, value));
        }
    }
    Ok(Signed { headers, url })
}

fn with_body_hash(scheme: &Scheme, url: &str, body: &[u8]) -> String {
    let url = url.trim().split('#').next().unwrap_or_default();
    match &scheme.url.body_hash_parameter {
        Some(name)
            if !body.is_empty()
                && !form::is_form(scheme.forms, body)
                && form::value(query_of(url).as_bytes(), name).is_none() =>
        {
            let joint = if url.contains('?') { '&' } else { '?' };
            format!("{url}{joint}{name}={}", hex::encode(Sha256::digest(body)))
        }
        _ => url.to_owned(),
    }
}

/// One for each live key that the headers have room for, and at least one.
fn signatures(
    scheme: &Scheme,
    outgoing: Outgoing,
    time: &str,
    keys: &[Key<KeyBytes>],
) -> Result<Vec<String>, Failure> {
    let format = &scheme.signature;
    let room = match format.separator {
        _ if format.header_for_each_key => format.headers.len(),
        Some(_) => keys.len(),
        None => 1,
    };
    let Outgoing { body, url, method, id, now_ms, .. } = outgoing;
    let request = Request { headers: &[], body, url, method };
    let signed = any_message(scheme, &request, id.as_bytes(), time.as_bytes(), |message| {
        let sign_with = |key: &Key<KeyBytes>| {
            let signature = (scheme.algorithm.sign(key.material.as_slice(), message))
                .map_err(|problem| Failure::SecretInvalid { index: key.index, problem })?;
            Ok(format.prefix.clone() + &signature.encode(format.encoding))
        };
        let live_keys = keys.iter().filter(|key| key.is_live(now_ms));
        Some(live_keys.take(room).map(sign_with).collect::<Result<Vec<_>, _>>())
    });
    signed?.transpose()?.filter(|all| !all.is_empty()).ok_or(Failure::SecretExpired)
}

fn signed_headers(scheme: &Scheme, time: String, signatures: Vec<String>) -> Headers<'_> {
    let format = &scheme.signature;
    let time_prefix = scheme.timestamp.as_ref().and_then(|format| format.item.as_ref());
    let time_item = time_prefix.map(|prefix| format!("{prefix}{time}"));
    let separator = format.separator.map(String::from).unwrap_or_default();
    let list = |signatures: &[String]| [time_item.as_slice(), signatures].concat().join(&separator);

    let mut headers = Headers::with_capacity(USUAL_HEADERS);
    headers.extend(scheme.timestamp_headers().first().map(|name| (&**name, time)));
    let first = &*format.headers[0];
    match &format.list_header {
        Some(name) => headers.extend([(first, list(&signatures[..1])), (name, list(&signatures))]),
        None if format.header_for_each_key => {
            let names = format.headers.iter().map(String::as_str);
            headers.extend(names.zip(signatures.chunks(1).map(list)));
        }
        None => headers.push((first, list(&signatures))),
    }
    headers
}

fn describing_headers<'a>(scheme: &'a Scheme, outgoing: Outgoing) -> Headers<'a> {
    let Outgoing { body, id, event_type, .. } = outgoing;
    let imitated = &scheme.imitate.headers.0;
    let type_header = headers_of(&scheme.event_type).first();
    let tenant_header = headers_of(&scheme.tenant).first();

    let patterns = imitated.iter().flat_map(|(_, patterns)| &patterns.0);
    let mut paths: Vec<&str> = patterns.flat_map(|pattern| pattern.paths()).collect();
    paths.extend(paths_of(&scheme.tenant));
    if event_type.is_none() {
        paths.extend(type_header.map(|_| USUAL_TYPE_FIELD));
        paths.extend(paths_of(&scheme.event_type).filter(|_| !imitated.is_empty()));
    }
    let json = form::to_json(scheme.forms, if paths.is_empty() { &[] } else { body });
    let fields = Fields::read(&json, paths).unwrap_or_default();
    let kind = (event_type.map(Cow::from))
        .or_else(|| label_in(&scheme.event_type, &fields))
        .or_else(|| fields.label(USUAL_TYPE_FIELD));

    let content_type = match form::is_form(scheme.forms, body) {
        true => "application/x-www-form-urlencoded",
        false => "application/json",
    };
    let labels = [
        (headers_of(&scheme.id).first(), Some(Cow::from(id))),
        (type_header, kind.clone()),
        (tenant_header, label_in(&scheme.tenant, &fields)),
    ];
    let mut headers = vec![("content-type", content_type.to_owned())];
    headers.extend(labels.into_iter().filter_map(|(name, text)| Some((&**name?, text?.into()))));
    headers.extend(imitated.iter().filter_map(|(name, patterns)| {
        let texts = patterns.0.iter().filter_map(|it| it.fill(Some(id), kind.as_deref(), &fields));
        Some((&**name, texts.into_iter().find(|text| header::is_writable(text))?))
    }));
    headers
}
