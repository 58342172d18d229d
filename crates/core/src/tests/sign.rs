use super::support::*;
use crate::failure::Failure;
use crate::key::{Secret, read_keys};
use crate::sign::{Outgoing, sign};

fn header(name: &str, body: &str, wanted: &str) -> Option<String> {
    let outgoing = Outgoing { body: body.as_bytes(), now_ms: NOW, id: "msg_1", event_type: None };
    let keys = read_keys(scheme(name).key, &[secret(KEY)]).unwrap();
    let headers = sign(scheme(name), outgoing, &keys).unwrap();
    headers.into_iter().find(|(name, _)| *name == wanted).map(|(_, value)| value)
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
        Request::signed(scheme(name), BODY.as_bytes(), secrets, NOW).signature
    };
    assert_eq!(signature("stripe", &secrets).matches("v1=").count(), 2);
    assert_eq!(signature("github", &secrets), signature("github", &secrets[..1]));

    let outgoing = Outgoing { body: b"", now_ms: NOW, id: "1", event_type: None };
    let expired = read_keys(scheme("stripe").key, &secrets[1..2]).unwrap();
    assert_eq!(sign(scheme("stripe"), outgoing, &expired), Err(Failure::SecretExpired));
}
