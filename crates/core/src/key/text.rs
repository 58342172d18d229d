//! Turns a secret's text into bytes, and refuses text that is surely a mistake.

use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use zeroize::Zeroizing;

use crate::algorithm::KeyBytes;
use crate::failure::SecretProblem;
use crate::scheme::Scheme;
use crate::scheme::definition::KeyEncoding;

/// What JavaScript makes of a value that is not there. Anyone could sign with these.
const STRINGIFIED_MISTAKES: [&str; 4] =
    ["undefined", "null", "[object Object]", "[object Promise]"];
const QUOTES: [char; 7] = ['"', '\'', '`', '“', '”', '‘', '’'];
const PEM_DASHES: &str = "-----";
/// How a public key starts: as PEM, as Standard Webhooks shows it, and as the SPKI of Ed25519 and of
/// P-256's two kinds of point in base64. Anyone could compute an HMAC with one.
const PUBLIC_KEY_STARTS: [&str; 5] =
    [PEM_DASHES, "whpk_", "MCowBQYDK2VwAyEA", "MFkwEwYHKoZIzj0CAQYI", "MDkwEwYHKoZIzj0CAQYI"];

pub const LENIENT_BASE64: GeneralPurpose = GeneralPurpose::new(
    &base64::alphabet::STANDARD,
    GeneralPurposeConfig::new()
        .with_decode_padding_mode(DecodePaddingMode::Indifferent)
        .with_decode_allow_trailing_bits(true),
);

type Decoded<'a> = Result<KeyBytes<'a>, SecretProblem>;

pub fn trim(text: &str) -> &str {
    text.trim_matches(|char: char| char.is_whitespace() || char == '\u{feff}')
}

/// The key that this text is, and a second one where the scheme reads keys in two ways.
#[inline]
pub fn read<'a>(
    scheme: &Scheme,
    text: &'a str,
) -> Result<(KeyBytes<'a>, Option<KeyBytes<'a>>), SecretProblem> {
    if STRINGIFIED_MISTAKES.iter().any(|mistake| mistake.eq_ignore_ascii_case(text)) {
        return Err(SecretProblem::Stringified);
    }
    if text.strip_prefix(QUOTES).is_some_and(|rest| rest.ends_with(QUOTES)) {
        return Err(SecretProblem::Quoted);
    }
    if scheme.algorithm.has_public_keys() {
        return Ok((read_asymmetric(scheme, text)?, None));
    }
    if PUBLIC_KEY_STARTS.iter().any(|start| text.starts_with(start)) {
        return Err(SecretProblem::NotShared);
    }
    let is_text = scheme.text_key_prefix.as_ref().is_some_and(|prefix| text.starts_with(prefix));
    let as_text = || decode(text, KeyEncoding::Text);
    let decoded = |encoding| decode(without_prefix(scheme, text), encoding);
    match scheme.key {
        KeyEncoding::Text => Ok((as_text()?, None)),
        _ if is_text => Ok((as_text()?, None)),
        KeyEncoding::TextOrBase64 => match decoded(KeyEncoding::Base64) {
            Ok(key) => Ok((key, Some(as_text()?))),
            Err(SecretProblem::NotBase64) => Ok((as_text()?, None)),
            Err(problem) => Err(problem),
        },
        encoding => Ok((decoded(encoding)?, None)),
    }
}

pub fn without_prefix<'a>(scheme: &Scheme, text: &'a str) -> &'a str {
    scheme.key_prefixes.iter().find_map(|prefix| text.strip_prefix(&**prefix)).unwrap_or(text)
}

#[inline]
pub fn decode(text: &str, encoding: KeyEncoding) -> Decoded<'_> {
    let owned = |bytes: Vec<u8>| KeyBytes::Decoded(bytes.into());
    let key = match encoding {
        KeyEncoding::Text | KeyEncoding::TextOrBase64 => KeyBytes::Borrowed(text.as_bytes()),
        KeyEncoding::Hex => owned(hex::decode(text).map_err(|_| SecretProblem::NotHex)?),
        KeyEncoding::Base64 => {
            owned(LENIENT_BASE64.decode(text).map_err(|_| SecretProblem::NotBase64)?)
        }
    };
    // HMAC pads a key with NUL bytes, so these are all the empty key.
    if key.as_slice().iter().all(|&byte| byte == 0) { Err(SecretProblem::Empty) } else { Ok(key) }
}

/// In the scheme's encoding, or as DER in base64, with or without PEM's first and last lines.
fn read_asymmetric<'a>(scheme: &Scheme, text: &'a str) -> Decoded<'a> {
    let text = without_prefix(scheme, text);
    // DER in base64 always starts with M, which is not a hex digit.
    if scheme.key == KeyEncoding::Hex && !text.starts_with(['M', '-']) {
        return decode(text, KeyEncoding::Hex);
    }
    // The last block: `openssl ecparam` writes its parameters before the key.
    let inside = text.rsplit(PEM_DASHES).nth(2).unwrap_or(text);
    // An environment file often has \n, as two characters, for each line end.
    let lines = inside.split(char::is_whitespace).flat_map(|line| line.split("\\n"));
    let joined = Zeroizing::new(lines.collect::<String>());
    let bytes = LENIENT_BASE64.decode(&*joined).map_err(|_| SecretProblem::NotBase64)?;
    Ok(KeyBytes::Decoded(bytes.into()))
}
