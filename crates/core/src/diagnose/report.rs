//! A failure's cause and fix. No message holds any of the request or a key.

use serde::Serialize;

use crate::failure::{Blame, Failure, SecretProblem, SetupProblem};
use crate::limits::{
    MAX_BATCH_ITEMS, MAX_FORM_FIELDS, MAX_PUBLIC_KEY_SIGNATURES, MAX_PUBLIC_KEYS, MAX_SECRETS,
    MAX_SIGNATURES,
};
use crate::scheme::Scheme;
use crate::scheme::definition::{TimestampFormat, Unit, headers_of};

#[derive(Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct FailureReport {
    pub code: &'static str,
    pub message: String,
    pub status: u16,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub skew_ms: Option<f64>,
}

impl FailureReport {
    pub fn new(scheme: &Scheme, failure: Failure) -> Self {
        let (code, blame) = failure.classify();
        let status = match blame {
            Blame::Request => scheme.reply.refusal_status,
            Blame::Receiver => 500,
            Blame::ReceiverForNow => 503,
        };
        let skew_ms = match failure {
            Failure::TimestampExpired { skew_ms, .. } => Some(skew_ms),
            _ => None,
        };
        Self { code, message: message(scheme, failure), status, skew_ms }
    }
}

pub fn message(scheme: &Scheme, failure: Failure) -> String {
    let name = &scheme.name;
    let (max_keys, max_signatures) = match scheme.algorithm.has_public_keys() {
        true => (MAX_PUBLIC_KEYS, MAX_PUBLIC_KEY_SIGNATURES),
        false => (MAX_SECRETS, MAX_SIGNATURES),
    };
    let id_headers = || headers_of(&scheme.id).join(" or ");
    let unit = scheme.timestamp.as_ref().map(|format| format.unit);
    match failure {
        Failure::SignatureMissing => format!(
            "The request has no {} header, so it is not a {name} delivery. If it should be, check \
             the `scheme` option and that no proxy drops the header.",
            scheme.signature.headers.join(" or ")
        ),
        Failure::HeaderTooLong => "A header is longer than 8 KiB, which no sender writes. Check \
            that no proxy adds to it."
            .into(),
        Failure::HeaderHoldsNul => "A header holds a NUL byte, which HTTP does not allow. Pass \
            the headers on exactly as they arrived."
            .into(),
        Failure::TooManySignatures => format!(
            "A header holds more than {max_signatures} signatures, which no sender writes. If the \
             request is your own, sign with fewer keys."
        ),
        Failure::SignedIdMissing => format!(
            "The request has no {} header, which {name} signs. Check that no proxy drops it.",
            id_headers()
        ),
        Failure::IdAmbiguous => format!(
            "The {} header holds the mark that ends the id in the signed text, so a piece of the \
             body could have been moved into it. Have the sender use ids without that mark.",
            id_headers()
        ),
        Failure::TimestampMissing
            if scheme.timestamp.as_ref().is_some_and(|it| it.field.is_some()) =>
        {
            format!(
                "The signature is genuine, but the request has no {}, so it could be a replay. If you \
             signed it yourself, put the time there.",
                timestamp_place(scheme)
            )
        }
        Failure::TimestampMissing => format!(
            "The request has no {}, which {name} signs. Check that no proxy drops or rewrites it.",
            timestamp_place(scheme)
        ),
        Failure::UrlMissing => format!(
            "{name} signs the address that it calls. Pass all of it as the `url` option: https://, \
             the host and path as you registered them, and the request's query."
        ),
        Failure::BodyDrained => "The body is empty and the signature does not match it, so \
            something read the request first. Mount this route before any middleware that reads \
            the body."
            .into(),
        Failure::BodyIsBufferJson => "The signature does not match, and the body is a Buffer \
            written as JSON. Clients such as supertest do that to a Buffer: send body.toString()."
            .into(),
        Failure::SecretMissing => format!(
            "No secret is set for {name}: every entry is unset or blank. Check that the variable \
             with the signing key exists in this process, and is loaded before use."
        ),
        Failure::TooManySecrets => format!(
            "There are more than {max_keys} secrets. Pass only the current key and those being \
             retired; with a key per customer, look the key up first."
        ),
        Failure::SecretInvalid { index, problem } => {
            format!("The secret at index {index} {}", secret_advice(problem))
        }
        Failure::SecretExpired => "Every secret is past its validUntil. Add the sender's current \
            key, with no validUntil."
            .into(),
        Failure::TimestampMalformed => format!(
            "The {} is not {}. Pass the request on exactly as it arrived.",
            timestamp_place(scheme),
            match unit {
                Some(Unit::Rfc3339) => "one RFC 3339 time, such as 2027-10-19T09:00:00Z",
                _ => "one Unix time of up to 16 digits",
            }
        ),
        Failure::TimestampsConflict => "The request has two different timestamps. Check that no \
            proxy adds one of its own."
            .into(),
        Failure::TimestampExpired { is_in_other_unit: true, .. } => {
            let (found, expected) = match unit {
                Some(Unit::Seconds) => ("milliseconds", "seconds"),
                _ => ("seconds", "milliseconds"),
            };
            format!(
                "The timestamp looks like Unix {found}, but {name} signs {expected}. Fix the unit \
                 where the request is signed."
            )
        }
        Failure::TimestampExpired { skew_ms, tolerance_seconds, .. } => format!(
            "The timestamp is {} s {}, and the window is {tolerance_seconds} s. Check this \
             server's clock. For a saved or queued request, pass the time it arrived as `now`.{}",
            (skew_ms.abs() / 1000.0).ceil(),
            if skew_ms.is_sign_negative() { "in the future" } else { "old" },
            retry_advice(scheme, skew_ms / 1000.0, tolerance_seconds),
        ),
        Failure::UrlAmbiguous => format!(
            "{name} signs the address and the body end to end, and here bytes could have moved \
             between them. The body must be a JSON object or an array of objects. In the address \
             that you register, percent-escape spaces, braces and brackets."
        ),
        Failure::BodyUnsigned => format!(
            "The signature cannot cover this body. It must be a form of up to {MAX_FORM_FIELDS} \
             fields whose names start with letters, or the address must hold its hash. Check that \
             `url` has the request's query, and that nothing changes the body on the way."
        ),
        Failure::SignatureInvalid => format!(
            "No signature matches a live key: the request is forged, the key is not this \
             endpoint's, {}or the body changed on the way. Give the same arguments to \
             webhooks.explain() to learn which.",
            if scheme.signs_url() { "`url` is not exactly what you registered, " } else { "" }
        ),
        // A parser's own message is not passed on, because it quotes the body.
        Failure::BodyInvalid => "The signature is genuine, but the body is not a JSON object or \
            array in UTF-8. Set the sender to send JSON, or call verify() and read delivery.body."
            .into(),
        Failure::BatchTooLarge => format!(
            "The signature is genuine, but the batch has more than {MAX_BATCH_ITEMS} events. Have \
             the sender send smaller batches, or read this one with webhooks.parse."
        ),
        Failure::IdMissing => format!(
            "The signature is genuine, but the request has no {} header, so it cannot be told \
             from a repeat. Check that no proxy drops that header.",
            id_headers()
        ),
        Failure::TypeMissing => type_advice(scheme),
        Failure::TenantMissing => "The `tenant` function named no account for this request. It \
            must give text or a number. Check that no proxy drops the header or path that it reads."
            .into(),
        Failure::InstallationMissing => format!(
            "The request has no {} header, and the `secrets` function gave no key for that. Check \
             that no proxy drops it. If such deliveries are genuine, give their key when \
             installationId is undefined.",
            headers_of(&scheme.tenant).join(" or ")
        ),
        Failure::InstallationUnknown => "The `secrets` function gave no key for this request. If \
            the account or installation is new, store its key: the retry will then pass."
            .into(),
        Failure::InstallationMismatch => "The installation header is not the installation in the \
            signed body, so one customer's key may be speaking for another. If the request is \
            your own, make the two equal."
            .into(),
        Failure::HandshakeRefused => "The token in the handshake is not this receiver's \
            `verifyToken`. Enter the same text in both places."
            .into(),
        Failure::Setup(problem) => setup_advice(name, problem),
    }
}

fn retry_advice(scheme: &Scheme, age_seconds: f64, window_seconds: f64) -> String {
    let (name, late_seconds) = (&scheme.name, scheme.retries.late_seconds());
    if late_seconds == 0.0 || age_seconds < 0.0 {
        return String::new();
    }
    if age_seconds > late_seconds + window_seconds {
        return format!(" It is too old to be one of {name}'s own retries.");
    }
    format!(
        " It may also be a late retry, as {name} is not known to sign those anew. A receiver with \
         no `toleranceSeconds` takes each retry once. Widen the window yourself only if you skip \
         repeats."
    )
}

fn type_advice(scheme: &Scheme) -> String {
    match &scheme.event_type {
        Some(source) if source.fields.is_empty() => format!(
            "The signature is genuine, but the request has no {} header, so no handler can be \
             chosen. Check that no proxy drops that header.",
            source.headers.join(" or ")
        ),
        Some(source) => format!(
            "The signature is genuine, but the body has no `{}` field, so no handler in `on` can \
             be chosen. Handle such events with `otherwise`.",
            source.fields.join("` or `")
        ),
        None => setup_advice(&scheme.name, SetupProblem::NeedsOtherwise),
    }
}

fn setup_advice(name: &str, problem: SetupProblem) -> String {
    match problem {
        SetupProblem::NeedsVerify => format!(
            "{name} has an 'external' signature, which only your own code can check. Use it with \
             createReceiver({{ scheme, verify }}), and no `secrets`."
        ),
        SetupProblem::NeedsSecrets => format!(
            "`verify` is only for a definition with `signature: 'external'`. hookvouch checks \
             {name}'s signature itself, so give it `secrets`."
        ),
        SetupProblem::NeedsStore => format!(
            "With a `queue`, set `store` too, to one that all your web processes share. {name} does \
             not sign its ids, so a captured request could otherwise be queued again through another \
             process. If you have only one, pass `store: memoryStore()`."
        ),
        SetupProblem::NeedsTenant => format!(
            "With a `secrets` function, set `tenant`: two {name} accounts can use the same id, and \
             one's event would be dropped as a repeat of the other's. Give a function that names \
             the account, such as `tenant: ({{ path }}) => path.split('/')[2]`, or `tenant: null` \
             if there is only one account."
        ),
        SetupProblem::NeedsDuplicates => format!(
            "The definition of {name} has no `id`, so add `duplicates` to it: 'body' if two \
             different events never have the same bytes, or else 'never', which runs every delivery."
        ),
        SetupProblem::NeedsOtherwise => format!(
            "{name} gives its events no type, so no handler in `on` can be chosen. Use `otherwise`. \
             If the definition is your own, you can add `type` to it instead."
        ),
        SetupProblem::NeedsUrl => format!(
            "{name} signs the address that it calls. Set `url` to that address exactly as you \
             registered it, starting with https:// or http://."
        ),
        SetupProblem::NeedsVerifyToken => format!(
            "{name} sent a handshake with a token, but this receiver has no `verifyToken`. Set it \
             to the text that you entered when you registered the endpoint."
        ),
        SetupProblem::CannotForget => format!(
            "forget() cannot find {name}'s marks from an id, because they depend on the body. To \
             run the event again, give it to your handler yourself."
        ),
    }
}

fn secret_advice(problem: SecretProblem) -> &'static str {
    match problem {
        SecretProblem::Stringified => {
            "is the text that JavaScript makes of undefined, null or an object. Pass the variable \
             itself, not inside a template string, and check that it is set."
        }
        SecretProblem::Quoted => {
            "is wrapped in quotes. Remove them where the key is stored: Docker's --env-file, for \
             one, keeps them."
        }
        SecretProblem::NotBase64 => {
            "is not base64 after its optional prefix, as this scheme's keys are. Copy the key \
             again, or check the `scheme` option: a sender with a name of its own may read keys \
             another way."
        }
        SecretProblem::NotHex => {
            "is not hex, as this scheme's keys are. Copy the key again, or check the `scheme` option."
        }
        SecretProblem::Empty => {
            "is empty or only NUL bytes, so anyone could sign with it. Copy the key again."
        }
        SecretProblem::NotShared => {
            "is a public key, but this scheme signs with a shared secret, so anyone could sign \
             with it. Give the endpoint's secret, or use the scheme for that kind of key."
        }
        SecretProblem::NotPublic => {
            "is not a public key of this scheme's algorithm. Copy the whole public key as the \
             sender shows it; an API key or a private key does not verify."
        }
        SecretProblem::NotPrivate => {
            "is not a private key of this scheme's algorithm. Signing takes the private half of a \
             key pair, as PEM; the public half only verifies."
        }
        SecretProblem::Weak => {
            "is a point of small order, for which anyone could sign. Copy the sender's key again."
        }
        SecretProblem::ExpiryInSeconds => {
            "has a validUntil too small to be Unix milliseconds. If it is in seconds, multiply it \
             by 1000."
        }
        SecretProblem::ExpiryUnreadable => {
            "has a validUntil that is not a time. Use a valid Date, a number of Unix milliseconds, \
             or ISO 8601 such as '2027-10-19T09:00:00Z'."
        }
    }
}

fn timestamp_place(scheme: &Scheme) -> String {
    match &scheme.timestamp {
        Some(TimestampFormat { item: Some(item), .. }) => {
            format!("{item} item in its signature header")
        }
        Some(TimestampFormat { field: Some(field), .. }) => format!("`{field}` field in its body"),
        _ => format!("{} header", scheme.timestamp_headers().join(" or ")),
    }
}
