//! What is signed with any address verifies, no byte moves between that and a JSON body, and a
//! form means the same in any order.
#![no_main]

use hookvouch_core::event_json;
use hookvouch_fuzz::{Delivery, sender};
use serde_json::Value;

libfuzzer_sys::fuzz_target!(|input: &str| {
    let (url, body) = input.split_once('\n').unwrap_or((input, ""));
    for name in ["square", "hubspot", "twilio"] {
        let Ok(genuine) = Delivery::signed(sender(name), body.as_bytes(), url) else { continue };
        genuine.verdict().unwrap();
        if name == "twilio" {
            let pairs: Vec<_> = body.split('&').rev().collect();
            let reversed = Delivery { body: pairs.join("&").into(), ..genuine.clone() };
            let event = |delivery: &Delivery| {
                serde_json::from_slice::<Value>(&event_json(delivery.scheme, &delivery.body)).ok()
            };
            assert!(reversed.verdict().is_err() || event(&reversed) == event(&genuine));
            continue;
        }
        let whole = genuine.url.clone() + body;
        for at in genuine.url.len().saturating_sub(4)..genuine.url.len() + 4 {
            let Some((url, moved)) = whole.split_at_checked(at) else { continue };
            let forged = Delivery { url: url.into(), body: moved.into(), ..genuine.clone() };
            assert!(moved == body || forged.verdict().is_err());
        }
    }
});
