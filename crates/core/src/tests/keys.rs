use super::support::*;
use crate::expiry::ValidUntil;
use crate::failure::SecretProblem::*;
use crate::failure::{Failure, SecretProblem};
use crate::key::{Secret, read_keys};
use crate::scheme::KeyEncoding::{self, Base64, Text};
use crate::timestamp::LATEST_MS;

fn bytes(encoding: KeyEncoding, text: &str) -> Result<Vec<u8>, SecretProblem> {
    match read_keys(encoding, &[secret(" "), secret(text)]) {
        Ok(keys) => Ok(keys[0].material.as_slice().to_vec()),
        Err(Failure::SecretInvalid { index: 1, problem }) => Err(problem),
        Err(other) => panic!("{other:?}"),
    }
}

#[test]
fn the_scheme_decides_how_a_key_is_read() {
    assert_eq!(bytes(Text, "\u{feff} whsec_YWJjZA==\r\n"), Ok(b"whsec_YWJjZA==".to_vec()));
    assert_eq!(bytes(Text, "\"a\0"), Ok(b"\"a\0".to_vec()));
    for text in ["whsec_YWJjZA==", "YWJjZA==", "whsec_YWJjZA"] {
        assert_eq!(bytes(Base64, text), Ok(b"abcd".to_vec()));
    }
}

#[test]
fn a_key_that_is_surely_a_mistake_is_refused() {
    for (encoding, text, problem) in [
        (Text, "undefined", Stringified),
        (Text, "NULL", Stringified),
        (Text, "[object Object]", Stringified),
        (Text, "\"key\"", Quoted),
        (Text, "“key”", Quoted),
        (Text, "\0\0", Empty),
        (Base64, "whsec_", Empty),
        (Base64, "whsec_AAAA", Empty),
        (Base64, "whsec_a key", NotBase64),
    ] {
        assert_eq!(bytes(encoding, text), Err(problem), "{text:?}");
    }
}

#[test]
fn there_are_1_to_32_secrets() {
    let count = |secrets: &[Secret]| read_keys(Text, secrets).map(|keys| keys.len());
    assert_eq!(count(&[secret(KEY); 32]), Ok(32));
    assert_eq!(count(&[secret(KEY); 33]), Err(Failure::TooManySecrets));
    assert_eq!(count(&[secret(""), until("\n", f64::NAN)]), Err(Failure::SecretMissing));
}

#[test]
fn valid_until_takes_iso_8601_as_people_write_it() {
    let midnight = 1_799_971_200_000.0;
    for (text, ms) in [
        ("2027-01-15T08:00:00Z", NOW),
        (" 2027-01-15t08:00:00z\n", NOW),
        ("2027-01-15 08:00", NOW),
        ("2027-01-15 08:00:00 UTC", NOW),
        ("2027-01-15T09:30+01:30", NOW),
        ("2027-01-15T07:30-00:30", NOW),
        ("2027-01-15 03:00:00-05", NOW),
        ("20270115T090000+0100", NOW),
        ("2027-01-15T08:00:00.250999Z", NOW + 250.0),
        ("2027-01-15", midnight),
    ] {
        assert_eq!(ValidUntil::Text(text).to_ms(), Ok(ms), "{text:?}");
    }
}

#[test]
fn valid_until_refuses_what_it_would_have_to_guess() {
    for text in [
        "",
        "-2027-01-15",
        "01/02/2027",
        "2027-02-30",
        "2027-01-15T25:00",
        "1800000000",
        "2027-01-15 CET",
    ] {
        assert_eq!(ValidUntil::Text(text).to_ms(), Err(ExpiryUnreadable), "{text:?}");
    }
    assert_eq!(ValidUntil::Number(NOW / 1000.0).to_ms(), Err(ExpiryInSeconds));
    for ms in [1e11, LATEST_MS] {
        assert_eq!(ValidUntil::Number(ms).to_ms(), Ok(ms));
    }
    for ms in [f64::NAN, f64::INFINITY, NOW * 1000.0] {
        assert_eq!(ValidUntil::Number(ms).to_ms(), Err(ExpiryUnreadable));
    }
    assert_eq!(ValidUntil::Date(f64::NAN).to_ms(), Err(ExpiryUnreadable));
}
