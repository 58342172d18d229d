//! Why a delivery does not pass, and how to fix it. No message holds any of the request or a key.

use crate::envelope::MAX_SIGNATURES;
use crate::key::MAX_SECRETS;
use crate::scheme::{Scheme, TimestampFormat, Unit};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Failure {
    SignatureMissing,
    TooManySignatures,
    IdMissing,
    IdAmbiguous,
    TimestampMissing,
    BodyDrained,
    SecretMissing,
    TooManySecrets,
    SecretInvalid { index: usize, problem: SecretProblem },
    SecretExpired,
    TimestampMalformed,
    TimestampsConflict,
    TimestampExpired { skew_ms: f64, tolerance_seconds: f64, wrong_unit: Option<Unit> },
    SignatureInvalid,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum SecretProblem {
    Stringified,
    Quoted,
    NotBase64,
    Empty,
    ExpiryInSeconds,
    ExpiryUnreadable,
}

impl Failure {
    pub fn code(self) -> &'static str {
        match self {
            Self::SignatureMissing => "WEBHOOK_SIGNATURE_MISSING",
            Self::TooManySignatures | Self::IdMissing | Self::IdAmbiguous => {
                "WEBHOOK_HEADERS_INVALID"
            }
            Self::TimestampMissing => "WEBHOOK_TIMESTAMP_MISSING",
            Self::BodyDrained => "WEBHOOK_BODY_MISSING",
            Self::SecretMissing => "WEBHOOK_SECRET_MISSING",
            Self::TooManySecrets | Self::SecretInvalid { .. } => "WEBHOOK_SECRET_INVALID",
            Self::SecretExpired => "WEBHOOK_SECRET_EXPIRED",
            Self::TimestampMalformed | Self::TimestampsConflict => "WEBHOOK_TIMESTAMP_INVALID",
            Self::TimestampExpired { .. } => "WEBHOOK_TIMESTAMP_EXPIRED",
            Self::SignatureInvalid => "WEBHOOK_SIGNATURE_INVALID",
        }
    }

    pub fn message(self, scheme: &Scheme) -> String {
        let name = &scheme.name;
        match self {
            Self::SignatureMissing => format!(
                "The request has no {} header, so it is not a {name} delivery. If it should be, \
                 check the `scheme` option and that no proxy drops the header.",
                scheme.signature.headers.join(" or ")
            ),
            Self::TooManySignatures => format!(
                "A header holds more than {MAX_SIGNATURES} signatures, which no sender writes. If \
                 the request is your own, sign with fewer keys."
            ),
            Self::IdMissing => format!(
                "The request has no {} header, which {name} signs. Check that no proxy drops it.",
                scheme.id_headers().join(" or ")
            ),
            Self::IdAmbiguous => format!(
                "The {} header holds the mark that ends the id in the signed text, so a piece of \
                 the body could have been moved into it. Have the sender use ids without that mark.",
                scheme.id_headers().join(" or ")
            ),
            Self::TimestampMissing => format!(
                "The request has no {}, which {name} signs. Check that no proxy drops or rewrites it.",
                timestamp_place(scheme)
            ),
            Self::BodyDrained => "The body is empty and the signature does not match it, so \
                something read the request first. Mount this route before any middleware that \
                reads the body."
                .into(),
            Self::SecretMissing => "No secret is set: every entry is unset or blank. Check that \
                the variable with the signing key exists in this process, and is loaded before use."
                .into(),
            Self::TooManySecrets => format!(
                "There are more than {MAX_SECRETS} secrets. Pass only the current key and those \
                 being retired; with a key per customer, look the key up first."
            ),
            Self::SecretInvalid { index, problem } => {
                format!("The secret at index {index} {}", problem.advice())
            }
            Self::SecretExpired => "Every secret is past its validUntil. Add the sender's current \
                key, with no validUntil."
                .into(),
            Self::TimestampMalformed => format!(
                "The {} is not one Unix time of up to 16 digits. Pass the headers on exactly as \
                 they arrived.",
                timestamp_place(scheme)
            ),
            Self::TimestampsConflict => "The request has two different timestamps. Check that no \
                proxy adds one of its own."
                .into(),
            Self::TimestampExpired { wrong_unit: Some(unit), .. } => {
                let (found, expected) = match unit {
                    Unit::Seconds => ("seconds", "milliseconds"),
                    Unit::Milliseconds => ("milliseconds", "seconds"),
                };
                format!(
                    "The timestamp looks like Unix {found}, but {name} signs {expected}. Fix the \
                     unit where the request is signed."
                )
            }
            Self::TimestampExpired { skew_ms, tolerance_seconds, .. } => format!(
                "The timestamp is {} s {}, and the window is {tolerance_seconds} s. Check this \
                 server's clock. For a saved or queued request, pass the time it arrived as `now`.",
                (skew_ms.abs() / 1000.0).ceil(),
                if skew_ms.is_sign_negative() { "in the future" } else { "old" },
            ),
            Self::SignatureInvalid => "No signature matches a live key: the request is forged, \
                the key is not this endpoint's, or the body changed on the way. Give the same \
                arguments to webhooks.explain() to learn which."
                .into(),
        }
    }
}

impl SecretProblem {
    fn advice(self) -> &'static str {
        match self {
            Self::Stringified => {
                "is the text that JavaScript makes of undefined, null or an object. Pass the \
                 variable itself, not inside a template string, and check that it is set."
            }
            Self::Quoted => {
                "is wrapped in quotes. Remove them where the key is stored: Docker's --env-file, \
                 for one, keeps them."
            }
            Self::NotBase64 => {
                "is not base64 after its optional whsec_ prefix, as this scheme's keys are. Copy \
                 the key again, or check the `scheme` option."
            }
            Self::Empty => {
                "is empty or only NUL bytes, so anyone could sign with it. Copy the key again."
            }
            Self::ExpiryInSeconds => {
                "has a validUntil too small to be Unix milliseconds. If it is in seconds, multiply \
                 it by 1000."
            }
            Self::ExpiryUnreadable => {
                "has a validUntil that is not a time. Use a valid Date, a number of Unix \
                 milliseconds, or ISO 8601 such as '2027-10-19T09:00:00Z'."
            }
        }
    }
}

fn timestamp_place(scheme: &Scheme) -> String {
    match &scheme.timestamp {
        Some(TimestampFormat { item: Some(item), .. }) => {
            format!("{item} item in its signature header")
        }
        Some(TimestampFormat { headers, .. }) => format!("{} header", headers.join(" or ")),
        None => "timestamp".into(),
    }
}
