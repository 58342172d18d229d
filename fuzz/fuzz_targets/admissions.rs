//! A receiver has an answer for any genuine body, and each item of a batch is JSON inside that body.
#![no_main]

use std::rc::Rc;

use hookvouch_core::{Admission, Gate, GateOptions, senders};
use hookvouch_fuzz::{CLOCK, Delivery, URL, secret, sender};
use serde_json::value::RawValue;

const NAMES: [&str; 8] =
    ["utilia", "github", "slack", "zoom", "line", "hubspot", "twitch", "twilio"];

fn gate(name: &str) -> Gate {
    let options = GateOptions {
        tolerance_seconds: CLOCK.tolerance_seconds,
        handlers: vec!["paid".into()],
        takes_all: true,
        queues: true,
        url: Some(URL.into()),
        ..GateOptions::default()
    };
    Gate::new(Rc::new(senders::named(name).unwrap()), options, &secret("a2V5")).unwrap()
}

thread_local!(static GATES: [Gate; 8] = NAMES.map(gate));

libfuzzer_sys::fuzz_target!(|body: &[u8]| GATES.with(|gates| {
    for (name, gate) in NAMES.iter().zip(gates) {
        let Ok(delivery) = Delivery::signed(sender(name), body, URL) else { continue };
        match delivery.lend(|request| gate.admit(request, CLOCK.now_ms, "", &[])) {
            Admission::Events { events, .. } => {
                for [start, end] in events.iter().filter_map(|event| event.range) {
                    serde_json::from_slice::<&RawValue>(&body[start..end]).unwrap();
                }
            }
            Admission::Handshake { reply, .. } => assert!(reply.status < 300),
            // It is genuine, so it is never refused for its signature.
            Admission::Failure { genuine, .. } => assert!(genuine.is_some()),
        }
    }
}));
