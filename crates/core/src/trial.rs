//! Undoes each known mistake in turn, to see whether the signature then matches.

use base64::Engine;

use crate::envelope::Envelope;
use crate::explain::Capture;
use crate::failure::Failure;
use crate::fields::{BOM, as_text};
use crate::key::{self, BASE64_KEY_PREFIX, KeyBytes, Keys, LENIENT_BASE64, read_keys};
use crate::reformat;
use crate::scheme::{KeyEncoding, Scheme};
use crate::template::Part;
use crate::verify::is_signed_by;

/// A cause and its message.
pub type Finding = (&'static str, String);

/// Signature checks that ignore the clock and each key's expiry.
pub struct Trial<'a> {
    capture: Capture<'a>,
    envelope: Envelope<'a>,
    keys: Keys<KeyBytes<'a>>,
}

impl<'a> Trial<'a> {
    pub fn new(capture: Capture<'a>) -> Option<Self> {
        let envelope = Envelope::read_signatures(capture.scheme, capture.headers).ok()?;
        // Secrets that this scheme cannot decode may still be right as text.
        let keys = read_keys(capture.scheme.key, capture.secrets).unwrap_or_default();
        envelope.has_signatures().then_some(Self { capture, envelope, keys })
    }

    pub fn matches(&self, body: &[u8]) -> bool {
        self.matches_under(self.capture.scheme, body)
    }

    fn matches_under(&self, scheme: &Scheme, body: &[u8]) -> bool {
        self.keys.iter().any(|key| is_signed_by(&key.material, scheme, &self.envelope, body))
    }

    fn is_key(&self, key: &KeyBytes) -> bool {
        is_signed_by(key, self.capture.scheme, &self.envelope, self.capture.body)
    }

    pub fn find_mistake(&self, failure: Failure) -> Option<Finding> {
        if self.matches(self.capture.body) {
            let is_stale = matches!(failure, Failure::TimestampExpired { .. });
            let stale = || ("clock-skew", "The signature is genuine.".into());
            return self.expired_key().or_else(|| is_stale.then(stale));
        }
        (self.body_whitespace())
            .or_else(|| self.body_only())
            .or_else(|| self.body_encoded())
            .or_else(|| self.secret_format())
            .or_else(|| self.body_reformatted())
    }

    fn expired_key(&self) -> Option<Finding> {
        let signers = || self.keys.iter().filter(|key| self.is_key(&key.material));
        if signers().any(|key| key.is_live(self.capture.clock.now_ms)) {
            return None;
        }
        let message = format!(
            "The signature matches the secret at index {}, which is past its validUntil. Add the \
             sender's current key, or move validUntil if the sender still signs with this one.",
            signers().next()?.index
        );
        Some(("secret-expired", message))
    }

    fn body_whitespace(&self) -> Option<Finding> {
        let body = self.capture.body;
        let content = body.strip_prefix(BOM).unwrap_or(body);
        let lines: Vec<&[u8]> = (content.trim_ascii().split(|&byte| byte == b'\n'))
            .map(|line| line.strip_suffix(b"\r").unwrap_or(line))
            .collect();
        let mut texts = vec![content.to_vec(), lines.join(&b"\n"[..]), lines.join(&b"\r\n"[..])];
        texts.dedup();
        let is_found = texts.iter().any(|text| {
            let has_ending = |start: &[u8]| {
                ["", "\n", "\r\n"]
                    .iter()
                    .any(|end| self.matches(&[start, text, end.as_bytes()].concat()))
            };
            has_ending(b"") || has_ending(BOM)
        });
        let message = "The signature matches with other white space: a final newline, CRLF line \
            ends or a BOM was added or removed. Verify the bytes as they arrived; editors, shells \
            and trim() change them.";
        is_found.then(|| ("body-whitespace", message.into()))
    }

    fn body_only(&self) -> Option<Finding> {
        let scheme = self.capture.scheme;
        let message = "The signature covers the body alone, without the timestamp, as UTILIA's did \
            before 27 May 2026. Such a request could be replayed for ever: change the signer to \
            sign the timestamp too.";
        (scheme.signed.has(&Part::Timestamp)
            && self.matches_under(&scheme.body_only(), self.capture.body))
        .then(|| ("body-only-signature", message.into()))
    }

    fn body_encoded(&self) -> Option<Finding> {
        let mut text = self.capture.body.to_vec();
        text.retain(|byte| !byte.is_ascii_whitespace());
        let message = "The signature matches once the body is decoded from base64, as API Gateway \
            sends it. Pass Buffer.from(body, 'base64'), or use receiver.lambda.";
        self.matches(&LENIENT_BASE64.decode(text).ok()?).then(|| ("body-encoded", message.into()))
    }

    fn secret_format(&self) -> Option<Finding> {
        read_keys(KeyEncoding::Text, self.capture.secrets).ok()?.iter().find_map(|key| {
            let text = str::from_utf8(key.material.as_slice()).ok()?;
            let bare = text.strip_prefix(BASE64_KEY_PREFIX).unwrap_or(text);
            let prefixed = zeroize::Zeroizing::new([BASE64_KEY_PREFIX, bare].concat());
            let spellings = [
                (&**prefixed, KeyEncoding::Text, "as text with whsec_ in front"),
                (bare, KeyEncoding::Text, "as text without whsec_"),
                (bare, KeyEncoding::Base64, "decoded from base64"),
            ];
            let (.., spelling) = spellings.into_iter().find(|&(text, encoding, _)| {
                key::decode(text, encoding).is_ok_and(|key| self.is_key(&key))
            })?;
            let expected = match self.capture.scheme.key {
                KeyEncoding::Text => "uses the whole key as text",
                KeyEncoding::Base64 => "decodes the key from base64",
            };
            let message = format!(
                "The signature matches the secret at index {} {spelling}, but {} {expected}. Give \
                 both sides the key exactly as the sender shows it, and check how the signer reads it.",
                key.index, self.capture.scheme.name
            );
            Some(("secret-format", message))
        })
    }

    fn body_reformatted(&self) -> Option<Finding> {
        let message = "The signature matches once the JSON is written another way, so the body was \
            parsed and serialised again. Verify the raw bytes: use express.raw(), never \
            JSON.stringify(req.body), and save a capture without formatting it.";
        reformat::spellings(as_text(self.capture.body)?)
            .any(|text| self.matches(text.as_bytes()) || self.matches((text + "\n").as_bytes()))
            .then(|| ("body-reformatted", message.into()))
    }
}
