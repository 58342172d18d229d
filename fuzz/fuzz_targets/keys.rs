//! No text is a key that verifies someone else's signature, and none is both shared and public.
#![no_main]

use std::sync::LazyLock;

use hookvouch_core::Keys;
use hookvouch_fuzz::{BODY, Delivery, URL, secret, sender};

static GENUINE: LazyLock<[Delivery; 5]> = LazyLock::new(|| {
    ["polar", "adyen-platform", "discord", "telnyx", "sendgrid"]
        .map(|name| Delivery::signed(sender(name), BODY, URL).unwrap())
});

libfuzzer_sys::fuzz_target!(|key: &str| {
    for genuine in &*GENUINE {
        assert!(Delivery { key, body: b"{}".into(), ..genuine.clone() }.verdict().is_err());
    }
    let is_key_of = |name| Keys::read(sender(name), &secret(key)).is_ok();
    let is_as_shown = key.starts_with("-----")
        || !key.contains(|it: char| it.is_whitespace() || "-_\\".contains(it));
    assert!(!(is_as_shown && is_key_of("sendgrid") && is_key_of("stripe")));
});
