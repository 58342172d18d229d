//! The calls behind `memoryStore`. Its entries live here, where the garbage collector never walks them.

use std::cell::RefCell;
use std::rc::Rc;

use hookvouch_core::{Ledger, LedgerKeys};

use crate::arguments::method;
use crate::value::Value;

pub fn methods(capacity: u32) -> Value<'static> {
    let ledger = &Rc::new(RefCell::new(Ledger::new(capacity.max(1))));
    // Each takes a key, any fingerprint and any time, and gives nothing if a key is not hex.
    let with_keys = |work: fn(&mut Ledger, LedgerKeys, f64) -> u8| {
        method(ledger, move |ledger, it| match LedgerKeys::parse(it.bytes(), it.bytes()) {
            Some(keys) => Value::Number(work(&mut ledger.borrow_mut(), keys, it.number()).into()),
            None => Value::Nothing,
        })
    };
    Value::Methods(vec![
        ("claim", with_keys(|ledger, keys, now_ms| ledger.claim(keys, now_ms) as u8)),
        (
            "complete",
            with_keys(|ledger, keys, expires_at_ms| {
                ledger.complete(keys, expires_at_ms);
                0
            }),
        ),
        (
            "release",
            with_keys(|ledger, keys, _| {
                ledger.release(keys);
                0
            }),
        ),
        (
            "forget",
            with_keys(|ledger, keys, _| {
                ledger.forget(keys.0);
                0
            }),
        ),
    ])
}
