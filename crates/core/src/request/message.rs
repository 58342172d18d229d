//! Puts together the text that a request's signature must cover.

use sha2::{Digest, Sha256};
use smallvec::SmallVec;

use super::parts::Request;
use super::url::{Url, query_of};
use crate::algorithm::Message;
use crate::body::form;
use crate::failure::Failure;
use crate::scheme::Scheme;
use crate::scheme::template::{Part, Values};

/// Gives `attempt` each text that the sender may have signed, until it finds something.
#[inline]
pub fn any_message<T>(
    scheme: &Scheme,
    request: &Request,
    id: &[u8],
    timestamp: &[u8],
    mut attempt: impl FnMut(Message) -> Option<T>,
) -> Result<Option<T>, Failure> {
    let mut attempt_with = |values: &Values| {
        let mut pieces = SmallVec::new();
        scheme.signed.fill(values, &mut pieces);
        attempt(&pieces)
    };
    let values = Values { id, timestamp, content: request.body, ..Values::default() };
    if !scheme.signs_url_or_form {
        return Ok(attempt_with(&values));
    }
    let (urls, form) = (signed_urls(scheme, request)?, signed_form(scheme, request)?);
    let (method, content) = (request.method(), form.as_deref().unwrap_or(request.body));
    let values = Values { method: method.as_bytes(), content, ..values };
    Ok(urls.iter().find_map(|url| attempt_with(&Values { url: url.as_bytes(), ..values })))
}

fn signed_urls(scheme: &Scheme, request: &Request) -> Result<Vec<String>, Failure> {
    if !scheme.signs_url() {
        return Ok(vec![String::new()]);
    }
    let url = Url::read(request.url).ok_or(Failure::UrlMissing)?;
    let is_method = request.method().bytes().all(|byte| byte.is_ascii_uppercase());
    if !is_method || scheme.signed.has(&Part::Body) && url.could_share_bytes_with(request.body) {
        return Err(Failure::UrlAmbiguous);
    }
    Ok(url.spellings(&scheme.url))
}

/// What fills `{form}`. Any other body must be covered by a hash in the signed address.
fn signed_form(scheme: &Scheme, request: &Request) -> Result<Option<Vec<u8>>, Failure> {
    if !scheme.signed.has(&Part::Form) {
        return Ok(None);
    }
    let (body, query) = (request.body, query_of(request.url).as_bytes());
    let parameter = scheme.url.body_hash_parameter.as_ref();
    let text = match parameter.and_then(|name| form::value(query, name)) {
        Some(hash) => {
            let is_of_body =
                hash.eq_ignore_ascii_case(hex::encode(Sha256::digest(body)).as_bytes());
            is_of_body.then(Vec::new)
        }
        None if body.is_empty() || form::is_form(scheme.forms, body) => form::signed_text(body),
        None => None,
    };
    // The end of a query, such as the 2 of ?shop=12, could pose as a field that sorts first.
    let could_end_query =
        |text: &Vec<u8>| !query.is_empty() && text.first().is_some_and(|&byte| byte < b'A');
    let text = text.filter(|text| !could_end_query(text));
    let failure = if body.is_empty() { Failure::BodyDrained } else { Failure::BodyUnsigned };
    text.map(Some).ok_or(failure)
}
