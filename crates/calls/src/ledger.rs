//! The calls behind `memoryStore`. Its entries live here, where the garbage collector never walks them.

use std::cell::RefCell;
use std::rc::Rc;

use hookvouch_core::{Ledger, LedgerKeys, LedgerState};
use slab::Slab;

use crate::arguments::{Arguments, method};
use crate::value::Value;

struct Store {
    ledger: Ledger,
    /// The keys of each open claim, by its ticket, so that they cross only once.
    claims: Slab<LedgerKeys>,
}

pub fn methods(capacity: u32) -> Value<'static> {
    let store = Store { ledger: Ledger::new(capacity.max(1)), claims: Slab::new() };
    let store = &Rc::new(RefCell::new(store));
    let call = |work: fn(&mut Store, &mut Arguments) -> Option<f64>| {
        method(store, move |store, it| {
            work(&mut store.borrow_mut(), it).map_or(Value::Nothing, Value::Number)
        })
    };
    Value::Methods(vec![
        ("claim", call(claim)),
        ("complete", call(complete)),
        ("release", call(release)),
        ("forget", call(forget)),
    ])
}

fn claim(store: &mut Store, arguments: &mut Arguments) -> Option<f64> {
    let now_ms = arguments.number();
    let keys = LedgerKeys::parse(arguments.bytes(), arguments.bytes())?;
    Some(match store.ledger.claim(keys, now_ms) {
        LedgerState::Free => store.claims.insert(keys) as f64,
        LedgerState::Claimed => -1.0,
        LedgerState::Done => -2.0,
    })
}

fn complete(store: &mut Store, arguments: &mut Arguments) -> Option<f64> {
    let keys = store.claims.try_remove(arguments.number() as usize)?;
    store.ledger.complete(keys, arguments.number());
    None
}

fn release(store: &mut Store, arguments: &mut Arguments) -> Option<f64> {
    store.ledger.release(store.claims.try_remove(arguments.number() as usize)?);
    None
}

fn forget(store: &mut Store, arguments: &mut Arguments) -> Option<f64> {
    store.ledger.forget(LedgerKeys::parse(arguments.bytes(), &[])?.0);
    None
}
