//! Says why a delivery fails.

use serde::Serialize;

use super::report::message;
use super::trial::{Capture, Finding, Trial};
use crate::failure::Failure;
use crate::key::Keys;
use crate::scheme::Scheme;
use crate::senders;
use crate::verify::verify;

#[derive(Serialize)]
pub struct Explanation {
    pub ok: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub code: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cause: Option<&'static str>,
    pub message: String,
}

pub fn explain(scheme: &Scheme, capture: Capture) -> Explanation {
    let (headers, keys) = (capture.headers_for(scheme), Keys::read(scheme, capture.secrets));
    let keys = keys.as_ref().map_err(|failure| *failure);
    let failure = match verify(scheme, &capture.request(&headers), keys, capture.clock) {
        Err(failure) => failure,
        Ok(genuine) => {
            let message = format!(
                "The delivery is genuine: it is signed with the secret at index {}.",
                genuine.secret_index
            );
            return Explanation { ok: true, code: None, cause: None, message };
        }
    };

    let is_stale = matches!(failure, Failure::TimestampExpired { .. });
    let finding = Trial::new(scheme, capture, &headers)
        .and_then(|trial| trial.find_mistake(failure))
        .or_else(|| find_other_scheme(scheme, capture))
        .or_else(|| (is_stale || failure == Failure::SignatureInvalid).then(|| unknown(scheme)));
    let (cause, message) = match finding {
        Some((cause, text)) if is_stale => {
            (Some(cause), format!("{text} {}", message(scheme, failure)))
        }
        Some((cause, text)) => (Some(cause), text),
        None => (None, message(scheme, failure)),
    };
    Explanation { ok: false, code: Some(failure.code()), cause, message }
}

fn unknown(scheme: &Scheme) -> Finding {
    let mut message = "No known mistake makes the signature match: it was made with another key, \
        or the body was changed. Copy this endpoint's key from the sender again (each endpoint, \
        and test mode, has its own), and check that nothing rewrites the body on the way."
        .to_owned();
    if scheme.signs_url() {
        message +=
            " Check too that `url` is exactly what you registered, with the request's query.";
    }
    ("unknown", message)
}

fn find_other_scheme(scheme: &Scheme, capture: Capture) -> Option<Finding> {
    let matches = |other: &Scheme| {
        let headers = capture.headers_for(other);
        Trial::new(other, capture, &headers).is_some_and(|trial| trial.matches(capture.body))
    };
    let found: Vec<_> = senders::all().filter(matches).map(|other| other.name.clone()).collect();
    // Many senders sign alike, so a scheme that matches is not wrong because another does too.
    if found.is_empty() || matches(scheme) {
        return None;
    }
    let message = match &found[..] {
        [name] => format!("The signature matches as a {name} delivery. Use the scheme '{name}'."),
        names => format!(
            "The signature matches under each of '{}', which sign alike. Use your sender's.",
            names.join("', '")
        ),
    };
    Some(("wrong-scheme", message))
}
