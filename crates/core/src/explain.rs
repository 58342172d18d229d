//! Says why a delivery fails. It never changes a verdict.

use crate::envelope::{Envelope, Headers};
use crate::failure::Failure;
use crate::key::{Secret, read_keys};
use crate::scheme::Scheme;
use crate::timestamp::Clock;
use crate::trial::{Finding, Trial};
use crate::verify::verify;

#[derive(Clone, Copy)]
pub struct Capture<'a> {
    pub scheme: &'a Scheme,
    pub headers: Headers<'a>,
    pub body: &'a [u8],
    pub secrets: &'a [Secret<'a>],
    pub clock: Clock,
}

pub struct Explanation {
    pub failure: Option<Failure>,
    pub cause: Option<&'static str>,
    pub message: String,
}

/// `others` holds the same request's headers as each built-in scheme reads them.
pub fn explain(capture: Capture, others: &[(&Scheme, Headers)]) -> Explanation {
    let Capture { scheme, headers, body, secrets, clock } = capture;
    let verdict = Envelope::read(scheme, headers).and_then(|envelope| {
        verify(scheme, &envelope, body, &read_keys(scheme.key, secrets)?, clock)
    });
    let failure = match verdict {
        Err(failure) => failure,
        Ok(genuine) => {
            let message = format!(
                "The delivery is genuine: it is signed with the secret at index {}.",
                genuine.secret_index
            );
            return Explanation { failure: None, cause: None, message };
        }
    };

    let is_stale = matches!(failure, Failure::TimestampExpired { .. });
    let finding = Trial::new(capture)
        .and_then(|trial| trial.find_mistake(failure))
        .or_else(|| find_other_scheme(capture, others))
        .or_else(|| (is_stale || failure == Failure::SignatureInvalid).then(unknown));
    let (cause, message) = match finding {
        Some((cause, text)) if is_stale => {
            (Some(cause), format!("{text} {}", failure.message(scheme)))
        }
        Some((cause, text)) => (Some(cause), text),
        None => (None, failure.message(scheme)),
    };
    Explanation { failure: Some(failure), cause, message }
}

fn unknown() -> Finding {
    let message = "No known mistake makes the signature match: it was made with another key, or \
        the body was changed. Copy this endpoint's key from the sender again (each endpoint, and \
        test mode, has its own), and check that nothing rewrites the body on the way.";
    ("unknown", message.into())
}

fn find_other_scheme(capture: Capture, others: &[(&Scheme, Headers)]) -> Option<Finding> {
    let (scheme, _) = others.iter().find(|&&(scheme, headers)| {
        let trial = Trial::new(Capture { scheme, headers, ..capture });
        scheme.name != capture.scheme.name && trial.is_some_and(|trial| trial.matches(capture.body))
    })?;
    let name = &scheme.name;
    Some((
        "wrong-scheme",
        format!("The signature matches as a {name} delivery. Use the scheme '{name}'."),
    ))
}
