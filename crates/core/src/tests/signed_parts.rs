//! Times as dates and in the body, addresses and forms, and that no byte moves between them.

use serde_json::json;

use super::support::*;
use crate::failure::Failure::{self, *};
use crate::request::url::Url;
use crate::{Clock, Outgoing};

fn sent_to(name: &str, url: &str, body: &str) -> Request {
    let outgoing = Outgoing { url, ..outgoing(body.as_bytes(), NOW) };
    Request::sent(scheme(name), outgoing, &[secret(KEY)]).unwrap()
}

fn failure(request: Request) -> Option<Failure> {
    request.verdict().err()
}

#[test]
fn a_time_as_a_date_is_rfc_3339_and_nothing_looser() {
    let request = Request::genuine("zendesk");
    assert_eq!(
        request.header(&request.scheme.timestamp_headers()[0]),
        Some("2027-01-15T08:00:00Z")
    );
    assert_eq!(request.verdict().unwrap().signed_at_ms, Some(NOW));
    for (text, expected) in [
        ("2027-01-15T09:00:00.123456789+01:00", SignatureInvalid),
        ("2027-01-15T08:00:00", TimestampMalformed),
        ("2027-01-15:08:00:00Z", TimestampMalformed),
        ("1800000000", TimestampMalformed),
        ("2027-01-15T08:00:00Z{", TimestampMalformed),
    ] {
        assert_eq!(failure(request.with_timestamp(text)), Some(expected), "{text}");
    }
    let any_time = Clock { tolerance_seconds: f64::MAX, ..CLOCK };
    let before_1970 = request.with_timestamp("1969-12-31T23:59:59Z");
    let verdict = before_1970.verdict_with(&[secret(KEY)], any_time);
    assert!(matches!(verdict, Err(TimestampExpired { is_in_other_unit: false, .. })));
}

#[test]
fn a_time_in_the_body_is_checked_once_the_signature_has_passed() {
    let at =
        |time: &str| Request::of(scheme("linear"), &format!(r#"{{"webhookTimestamp":{time}}}"#));
    assert_eq!(at("1800000000000").verdict().unwrap().signed_at_ms, Some(NOW));
    assert!(matches!(failure(at("1700000000000")), Some(TimestampExpired { .. })));
    assert_eq!(failure(at("null")), Some(TimestampMalformed));
    assert_eq!(failure(Request::genuine("linear")), Some(TimestampMissing));
    assert_eq!(failure(at("1").with_body("{}")), Some(SignatureInvalid));
}

#[test]
fn no_byte_moves_between_a_body_and_the_time_after_it() {
    for signed in ["{body}{timestamp}", "{body}0{timestamp}"] {
        let changes =
            json!({ "signed": signed, "timestamp": { "headers": ["time"], "unit": "s" } });
        let request = Request::of(define_with(changes).unwrap(), "amount=100");
        assert_eq!(failure(request.clone()), None);
        let moved = request.with_body("amount=10").with_timestamp("01800000000");
        assert_eq!(failure(moved), Some(TimestampMalformed));
    }
}

#[test]
fn the_digits_that_end_a_query_cannot_become_a_field() {
    let request = sent_to("twilio", "https://a.com/?shop=12", "A=1");
    assert_eq!(failure(request.clone()), None);
    let moved = request.with_url("https://a.com/?shop=1").with_body("2=&A=1");
    assert_eq!(failure(moved), Some(BodyUnsigned));
    assert_eq!(failure(sent_to("twilio", "https://a.com/", "2=&A=1")), None);
}

#[test]
fn no_byte_moves_into_an_id_that_touches_a_date() {
    let old = Request::signed(scheme("twitch"), b"a2027-01-15T08:00:00Zb", &[secret(KEY)], 1e12);
    let replay = old.with_id("msg_12001-09-09T01:46:40Za").with_timestamp("2027-01-15T08:00:00Z");
    assert_eq!(failure(replay.with_body("b")), Some(IdAmbiguous));
}

#[test]
fn no_byte_moves_between_an_address_and_a_body() {
    for body in ["", "{}", r#"{"a":{"b":[{}]}}"#, "[]", r#"[ {"a":1}]"#] {
        let url = "https://example.com/hook?a[]=1";
        let (request, whole) = (sent_to("square", url, body), format!("{url}{body}"));
        for at in "https://e".len()..=whole.len() {
            let passes = failure(request.with_url(&whole[..at]).with_body(&whole[at..])).is_none();
            assert_eq!(passes, at == url.len(), "{whole} cut at {at}");
        }
    }
}

#[test]
fn the_address_and_the_method_are_signed() {
    let request = sent_to("hubspot", "https://example.com/a%3ab?c=%2F%7B%2", "[]");
    for (url, expected) in [
        (" https://user:password@example.com/a:b?c=/%7B%2#fragment\n", None),
        ("HTTPS://example.com/a%3Ab?c=%2f%7B%2", None),
        ("http://example.com/a:b?c=/%7B%2", Some(SignatureInvalid)),
        ("https://example.com:443/a:b?c=/%7B%2", Some(SignatureInvalid)),
        ("/a:b?c=/%7B%2", Some(UrlMissing)),
        ("https:///a", Some(UrlMissing)),
    ] {
        assert_eq!(failure(request.with_url(url)), expected, "{url}");
    }
    for (method, expected) in
        [(" post", None), ("PUT", Some(SignatureInvalid)), ("P.", Some(UrlAmbiguous))]
    {
        assert_eq!(failure(Request { method: method.into(), ..request.clone() }), expected);
    }
}

#[test]
fn either_port_takes_only_spellings_of_one_address() {
    for (signed, given, passes) in [
        ("https://a.com/x", "https://a.com:443/x", true),
        ("https://a.com:443/x", "https://a.com/x", true),
        ("http://a.com:80/", "http://a.com", true),
        ("https://[::1]:443/x", "https://[::1]/x", true),
        ("https://a.com/x", "https://a.com:8443/x", true),
        ("https://a.com:8443/x", "https://a.com/x", false),
        ("https://a.com/?n=O'Brien", "https://a.com/?n=O%27Brien", true),
        ("https://a.com/?n=O%27Brien", "https://a.com/?n=O'Brien", true),
        ("https://a.com/?n=a%20b", "https://a.com/?n=a+b", true),
        ("https://a.com/a%20b", "https://a.com/a+b", false),
    ] {
        let request = sent_to("twilio", signed, "a=1").with_url(given);
        assert_eq!(failure(request).is_none(), passes, "{signed} {given}");
    }
}

#[test]
fn a_request_gives_only_its_query_to_the_registered_address() {
    let url = Url::read("https://a.com/hook?old=1").unwrap();
    assert_eq!(url.with_query_of("//evil.com/x?b=2"), "https://a.com/hook?b=2");
    assert_eq!(url.with_query_of("/x"), "https://a.com/hook?old=1");
}

#[test]
fn a_signed_form_reads_the_same_in_any_order() {
    let request = sent_to("twilio", URL, "b=2&a=%C3%A9+x&b=1");
    for body in ["b=2&a=%C3%A9+x&b=1", "a=é%20x&b=1&b=2&b=1&"] {
        assert_eq!(failure(request.with_body(body)), None);
        let event = crate::event_json(&request.scheme, body.as_bytes());
        assert_eq!(event, r#"{"a":"é x","b":["1","2"]}"#.as_bytes());
    }
    assert_eq!(failure(request.with_body("b=2&a=%C3%A9+x")), Some(SignatureInvalid));
    let with_fields = |count| failure(request.with_body("a=1&".repeat(count)));
    assert_eq!(
        [with_fields(10_000), with_fields(10_001)],
        [Some(SignatureInvalid), Some(BodyUnsigned)]
    );
}

#[test]
fn a_body_that_is_not_a_form_needs_its_hash_in_the_address() {
    let request = sent_to("twilio", URL, "{}");
    assert!(request.url.starts_with(&format!("{URL}&bodySHA256=44136fa3")));
    assert_eq!(sent_to("twilio", &request.url, "{}").url, request.url);
    for (body, expected) in [
        ("{}", None),
        ("[]", Some(BodyUnsigned)),
        ("a=", Some(BodyUnsigned)),
        ("", Some(BodyDrained)),
    ] {
        assert_eq!(failure(request.with_body(body)), expected, "{body}");
    }
    assert_eq!(failure(sent_to("twilio", URL, "").with_body("{}")), Some(BodyUnsigned));
}
