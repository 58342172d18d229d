use super::support::*;
use crate::failure::SecretProblem::*;
use crate::failure::{Failure, SecretProblem};
use crate::key::signing_keys;
use crate::{Keys, LATEST_MS, Secret, ValidUntil};

const TEXT: &str = "stripe";
const BASE64: &str = "standard-webhooks";
const HEX: &str = "adyen-platform";

fn bytes(name: &str, text: &str) -> Result<Vec<u8>, SecretProblem> {
    match signing_keys(&scheme(name), &[secret(" "), secret(text)]) {
        Ok(keys) => Ok(keys[0].material.as_slice().to_vec()),
        Err(Failure::SecretInvalid { index: 1, problem }) => Err(problem),
        Err(other) => panic!("{other:?}"),
    }
}

#[test]
fn the_scheme_decides_how_a_key_is_read() {
    assert_eq!(bytes(TEXT, "\u{feff} whsec_YWJjZA==\r\n"), Ok(b"whsec_YWJjZA==".to_vec()));
    assert_eq!(bytes(TEXT, "\"a\0"), Ok(b"\"a\0".to_vec()));
    for text in ["whsec_YWJjZA==", "YWJjZA==", "whsec_YWJjZA", "v1,whsec_YWJjZA=="] {
        assert_eq!(bytes(BASE64, text), Ok(b"abcd".to_vec()));
    }
    assert_eq!(bytes(HEX, "6a6B"), Ok(b"jk".to_vec()));
    assert_eq!(bytes(BASE64, "polar_whs_a"), Ok(b"polar_whs_a".to_vec()));
}

#[test]
fn a_key_that_may_be_text_or_base64_is_tried_as_both() {
    let either = define_with(serde_json::json!({ "key": "text-or-base64" })).unwrap();
    for (signed_with, given) in [("key-one", KEY), (KEY, KEY), ("a key!", "a key!")] {
        let as_text = Request::signed(
            define_with(serde_json::json!({})).unwrap(),
            b"{}",
            &[secret(signed_with)],
            NOW,
        );
        let request = Request { scheme: either.clone(), ..as_text };
        assert_eq!(request.verdict_with(&[secret(given)], CLOCK).map(|it| it.secret_index), Ok(0));
    }
}

#[test]
fn a_key_that_is_surely_a_mistake_is_refused() {
    for (encoding, text, problem) in [
        (TEXT, "undefined", Stringified),
        (TEXT, "NULL", Stringified),
        (TEXT, "[object Object]", Stringified),
        (TEXT, "\"key\"", Quoted),
        (TEXT, "“key”", Quoted),
        (TEXT, "\0\0", Empty),
        (BASE64, "whsec_", Empty),
        (BASE64, "whsec_AAAA", Empty),
        (BASE64, "whsec_a key", NotBase64),
        (HEX, "6a6", NotHex),
        ("polar", "whsec_", Empty),
    ] {
        assert_eq!(bytes(encoding, text), Err(problem), "{text:?}");
    }
}

#[test]
fn there_are_1_to_32_secrets() {
    let count =
        |secrets: &[Secret]| Keys::read(&scheme(TEXT), secrets).map(|keys| keys.iter().count());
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
