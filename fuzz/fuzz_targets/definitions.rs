//! Any definition that passes can verify what it signs.
#![no_main]

use hookvouch_core::Scheme;
use hookvouch_fuzz::{BODY, Delivery, URL};

libfuzzer_sys::fuzz_target!(|json: &str| {
    let Ok(scheme) = Scheme::define(json) else { return };
    // Signing never writes a time into the body.
    if scheme.timestamp.as_ref().is_some_and(|format| format.field.is_some()) {
        return;
    }
    if let Ok(delivery) = Delivery::signed(&scheme, BODY, URL) {
        delivery.verdict().unwrap();
    }
});
