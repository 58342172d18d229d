use super::support::*;
use crate::dedup::{Fingerprint, Scope};
use crate::scheme::Scheme;

fn keys(name: &str, installation: &str, id: &str) -> (String, Option<String>) {
    let scope = Scope::new(scheme(name), b"billing", installation.as_bytes());
    scope.delivery_keys(scheme(name), id.as_bytes(), NOW as u64, BODY.as_bytes())
}

// Users have these in their stores. The values come from Python's hashlib.
#[test]
fn stored_keys_keep_format_1() {
    let pair = |key: &str, other: Option<&str>| (key.to_owned(), other.map(str::to_owned));
    assert_eq!(Scope::new(scheme("utilia"), b"billing", b"ins_1").tag(), "1b21cf48bd0ace86");
    let (id, body) = ("4e5660cd77568308ba343f245e17275e", "dc97391cafb19bbabe00c71aa08bb4e7");
    assert_eq!(keys("utilia", "ins_1", "msg_1"), pair(id, Some(body)));
    assert_eq!(keys("utilia", "ins_1", ""), pair(body, None));

    let (id, body) = ("27fcb0151102d07a31a8284e517bd678", "23fe2255e3e43b58ab07d8f5a69074aa");
    let timed = Some("4ed86f9f8fd3cac0c6e02725f82b5466");
    assert_eq!(keys("fullclass", "", "msg_1"), pair(id, timed));
    assert_eq!(keys("fullclass", "", ""), pair(body, timed));
}

#[test]
fn a_signed_id_or_no_timestamp_means_no_fingerprint() {
    for name in ["stripe", "standard-webhooks", "github", "slack", "shopify", "paddle"] {
        assert_eq!(Fingerprint::of(scheme(name)), None, "{name}");
        let scope = Scope::new(scheme(name), b"billing", b"");
        assert_eq!(keys(name, "", "msg_1"), (scope.id_key(b"msg_1"), None));
        assert_ne!(keys(name, "", "").0, scope.id_key(b""));
    }
}

#[test]
fn text_cannot_move_from_the_namespace_to_the_installation() {
    let tag = |namespace, installation| Scope::new(scheme("utilia"), namespace, installation).tag();
    assert_ne!(tag(&b"ab"[..], &b"c"[..]), tag(b"a", b"bc"));
}

#[test]
fn an_unsigned_id_or_type_is_each_enough_for_a_fingerprint() {
    let fullclass = || scheme("fullclass").clone();
    for scheme in [Scheme { id: None, ..fullclass() }, Scheme { event_type: None, ..fullclass() }] {
        assert_eq!(Fingerprint::of(&scheme), Some(Fingerprint::TimestampAndBody));
    }
}
