use super::support::*;
use crate::{Failure, Secret};

fn header(name: &str, body: &str, wanted: &str) -> Option<String> {
    Request::of(scheme(name), body).header(wanted).map(str::to_owned)
}

#[test]
fn headers_repeat_what_the_body_says() {
    let body = r#"{"event":"PAID","installation":{"id":"ins_1"},"meta":{"schemaVersion":"9"}}"#;
    for (name, body, wanted, value) in [
        ("utilia", body, "x-utilia-event", Some("PAID")),
        ("utilia", body, "x-utilia-installation-id", Some("ins_1")),
        ("utilia", body, "x-utilia-schema-version", Some("9")),
        ("utilia", "{}", "x-utilia-schema-version", Some("2026-05")),
        ("utilia", r#"{"event":"a\r\nb: c"}"#, "x-utilia-event", None),
        ("fullclass", BODY, "fullclass-event-type", Some("paid")),
        ("fullclass", BODY, "fullclass-delivery-id", Some("delivery-msg_1")),
        ("github", BODY, "content-type", Some("application/json")),
        ("github", "payload=1", "content-type", Some("application/x-www-form-urlencoded")),
    ] {
        assert_eq!(header(name, body, wanted).as_deref(), value, "{wanted}");
    }
}

#[test]
fn each_live_key_signs_where_the_header_has_room() {
    let secrets = [secret(KEY), until("expired", NOW), secret(OTHER_KEY)];
    let signature = |name, secrets: &[Secret]| {
        Request::signed(scheme(name), BODY.as_bytes(), secrets, NOW).signature().to_owned()
    };
    assert_eq!(signature("stripe", &secrets).matches("v1=").count(), 2);
    assert_eq!(signature("github", &secrets), signature("github", &secrets[..1]));

    let expired = Request::sent(scheme("stripe"), outgoing(b"", NOW), &secrets[1..2]);
    assert_eq!(expired.err(), Some(Failure::SecretExpired));

    let boxed = Request::signed(scheme("box"), b"{}", &secrets, NOW);
    let primary_only = boxed.with_signature(boxed.signature());
    let passes =
        |it: &Request| [KEY, OTHER_KEY].map(|key| it.verdict_with(&[secret(key)], CLOCK).is_ok());
    assert_eq!([passes(&boxed), passes(&primary_only)], [[true, true], [true, false]]);
}
