//! Turns the caller's secrets into keys, and refuses those that are surely a mistake.

use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use hmac::{Hmac, KeyInit};
use sha2::Sha256;
use smallvec::SmallVec;
use zeroize::Zeroize;

use crate::expiry::ValidUntil;
use crate::failure::{Failure, SecretProblem};
use crate::scheme::KeyEncoding;

pub const MAX_SECRETS: usize = 32;
pub(crate) const BASE64_KEY_PREFIX: &str = "whsec_";

/// What JavaScript makes of a value that is not there. Anyone could sign with these.
const STRINGIFIED_MISTAKES: [&str; 4] =
    ["undefined", "null", "[object Object]", "[object Promise]"];
const QUOTES: [char; 7] = ['"', '\'', '`', '“', '”', '‘', '’'];

pub(crate) const LENIENT_BASE64: GeneralPurpose = GeneralPurpose::new(
    &base64::alphabet::STANDARD,
    GeneralPurposeConfig::new()
        .with_decode_padding_mode(DecodePaddingMode::Indifferent)
        .with_decode_allow_trailing_bits(true),
);

pub type HmacSha256 = Hmac<Sha256>;
pub type Keys<Material> = SmallVec<[Key<Material>; 2]>;

/// One entry of the caller's array. An unset one has empty text.
#[derive(Clone, Copy)]
pub struct Secret<'a> {
    pub text: &'a str,
    pub valid_until: ValidUntil<'a>,
}

pub struct Key<Material> {
    /// The position in the caller's array.
    pub index: usize,
    pub material: Material,
    valid_until_ms: f64,
}

/// Key bytes, or the hash state made from them ahead of time.
pub trait StartMac {
    fn start_mac(&self) -> HmacSha256;
}

pub enum KeyBytes<'a> {
    Borrowed(&'a [u8]),
    Decoded(Vec<u8>),
}

impl KeyBytes<'_> {
    pub(crate) fn as_slice(&self) -> &[u8] {
        match self {
            Self::Borrowed(bytes) => bytes,
            Self::Decoded(bytes) => bytes,
        }
    }
}

impl Drop for KeyBytes<'_> {
    fn drop(&mut self) {
        if let Self::Decoded(bytes) = self {
            bytes.zeroize();
        }
    }
}

impl StartMac for KeyBytes<'_> {
    #[expect(clippy::expect_used, reason = "HMAC takes a key of any length")]
    fn start_mac(&self) -> HmacSha256 {
        HmacSha256::new_from_slice(self.as_slice()).expect("any key length")
    }
}

impl StartMac for HmacSha256 {
    fn start_mac(&self) -> HmacSha256 {
        self.clone()
    }
}

impl<Material: StartMac> Key<Material> {
    pub fn is_live(&self, now_ms: f64) -> bool {
        now_ms < self.valid_until_ms
    }

    pub fn prepare(&self) -> Key<HmacSha256> {
        let Self { index, valid_until_ms, .. } = *self;
        Key { index, material: self.material.start_mac(), valid_until_ms }
    }
}

impl<'a> Key<KeyBytes<'a>> {
    /// For signing the forgeries with which a receiver is tested, such as one with the empty key.
    pub fn unchecked(bytes: &'a [u8]) -> Self {
        Self { index: 0, material: KeyBytes::Borrowed(bytes), valid_until_ms: f64::INFINITY }
    }
}

/// Gives at least one key. Every entry is checked, so a bad one shows before it is needed.
pub fn read_keys<'a>(
    encoding: KeyEncoding,
    secrets: &[Secret<'a>],
) -> Result<Keys<KeyBytes<'a>>, Failure> {
    if secrets.len() > MAX_SECRETS {
        return Err(Failure::TooManySecrets);
    }
    let mut keys = Keys::new();
    for (index, secret) in secrets.iter().enumerate() {
        let text =
            secret.text.trim_matches(|char: char| char.is_whitespace() || char == '\u{feff}');
        if !text.is_empty() {
            let invalid = |problem| Failure::SecretInvalid { index, problem };
            let material = decode(text, encoding).map_err(invalid)?;
            let valid_until_ms = secret.valid_until.to_ms().map_err(invalid)?;
            keys.push(Key { index, material, valid_until_ms });
        }
    }
    if keys.is_empty() { Err(Failure::SecretMissing) } else { Ok(keys) }
}

pub(crate) fn decode(text: &str, encoding: KeyEncoding) -> Result<KeyBytes<'_>, SecretProblem> {
    if STRINGIFIED_MISTAKES.iter().any(|mistake| mistake.eq_ignore_ascii_case(text)) {
        return Err(SecretProblem::Stringified);
    }
    if text.strip_prefix(QUOTES).is_some_and(|rest| rest.ends_with(QUOTES)) {
        return Err(SecretProblem::Quoted);
    }
    let key = match encoding {
        KeyEncoding::Text => KeyBytes::Borrowed(text.as_bytes()),
        KeyEncoding::Base64 => LENIENT_BASE64
            .decode(text.strip_prefix(BASE64_KEY_PREFIX).unwrap_or(text))
            .map(KeyBytes::Decoded)
            .map_err(|_| SecretProblem::NotBase64)?,
    };
    // HMAC pads a key with NUL bytes, so these are all the empty key.
    if key.as_slice().iter().all(|&byte| byte == 0) { Err(SecretProblem::Empty) } else { Ok(key) }
}
