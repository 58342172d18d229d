//! What a request's headers claim: its signatures, its timestamp and a signed id.

use base64::prelude::{BASE64_STANDARD, Engine};
use smallvec::SmallVec;
use subtle::{Choice, ConstantTimeEq};

use crate::failure::Failure;
use crate::header;
use crate::scheme::{DigestEncoding, Scheme};
use crate::template::{Digest, Message};

pub const MAX_SIGNATURES: usize = 32;

/// The text of the headers that the scheme names, joined as `header` describes. Empty if absent.
#[derive(Clone, Copy, Default)]
pub struct Headers<'a> {
    pub signature: &'a [u8],
    pub timestamp: &'a [u8],
    pub id: &'a [u8],
}

#[derive(Default)]
pub struct Envelope<'a> {
    signatures: SmallVec<[Digest; 2]>,
    pub(crate) timestamp: Option<&'a [u8]>,
    pub(crate) timestamps_conflict: bool,
    id: &'a [u8],
}

impl<'a> Envelope<'a> {
    pub fn read(scheme: &Scheme, headers: Headers<'a>) -> Result<Self, Failure> {
        let envelope = Self::read_signatures(scheme, headers)?;
        if envelope.id.is_empty() && scheme.signs_id_header() {
            return Err(Failure::IdMissing);
        }
        if scheme.signed.could_hide_body(envelope.id) {
            return Err(Failure::IdAmbiguous);
        }
        if envelope.timestamp.is_none() && scheme.timestamp.is_some() {
            return Err(Failure::TimestampMissing);
        }
        Ok(envelope)
    }

    /// Like `read`, but needs nothing besides a signature header.
    pub(crate) fn read_signatures(scheme: &Scheme, headers: Headers<'a>) -> Result<Self, Failure> {
        let mut envelope =
            Self { id: header::values(headers.id).next().unwrap_or_default(), ..Self::default() };
        let mut has_signature_header = false;
        for value in header::values(headers.signature) {
            has_signature_header = true;
            envelope.add_items(scheme, value)?;
        }
        if !has_signature_header {
            return Err(Failure::SignatureMissing);
        }
        for value in header::values(headers.timestamp) {
            envelope.add_timestamp(value);
        }
        Ok(envelope)
    }

    fn add_items(&mut self, scheme: &Scheme, value: &'a [u8]) -> Result<(), Failure> {
        let format = &scheme.signature;
        let timestamp_prefix = scheme.timestamp.as_ref().and_then(|format| format.item.as_ref());
        let signatures_before = self.signatures.len();
        for item in header::items(value, format.separator) {
            let signature = item.strip_prefix(format.prefix.as_bytes());
            if let Some(digest) = signature.and_then(|text| decode_digest(text, format.encoding)) {
                if self.signatures.len() - signatures_before == MAX_SIGNATURES {
                    return Err(Failure::TooManySignatures);
                }
                self.signatures.push(digest);
            } else if let Some(text) =
                timestamp_prefix.and_then(|t| item.strip_prefix(t.as_bytes()))
            {
                self.add_timestamp(text);
            }
        }
        Ok(())
    }

    fn add_timestamp(&mut self, text: &'a [u8]) {
        self.timestamps_conflict |= *self.timestamp.get_or_insert(text) != text;
    }

    pub(crate) fn has_signatures(&self) -> bool {
        !self.signatures.is_empty()
    }

    pub(crate) fn message(&self, body: &'a [u8]) -> Message<'a> {
        Message { id: self.id, timestamp: self.timestamp.unwrap_or_default(), body }
    }

    /// Takes the same time however much of any signature is right.
    pub(crate) fn holds(&self, expected: &Digest) -> bool {
        let expected = halves(expected);
        let is_expected = |found: Choice, signature| found | halves(signature).ct_eq(&expected);
        self.signatures.iter().fold(Choice::from(0), is_expected).into()
    }
}

// `subtle` puts a barrier after every element, so two wide ones are faster than 32 bytes.
fn halves(digest: &Digest) -> [u128; 2] {
    let (halves, _) = digest.as_chunks();
    [u128::from_ne_bytes(halves[0]), u128::from_ne_bytes(halves[1])]
}

fn decode_digest(text: &[u8], encoding: DigestEncoding) -> Option<Digest> {
    let mut digest = Digest::default();
    let is_one_digest = match encoding {
        // `hex` branches on every digit, which takes as long as two rounds of the hash.
        DigestEncoding::Hex => {
            text.len() == 2 * digest.len() && const_hex::decode_to_slice(text, &mut digest).is_ok()
        }
        DigestEncoding::Base64 => {
            BASE64_STANDARD.decode_slice(text, &mut digest) == Ok(digest.len())
        }
    };
    is_one_digest.then_some(digest)
}
