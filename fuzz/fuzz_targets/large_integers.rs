//! Quoting equals a walk over the parsed tree, and never turns broken text into JSON.
#![no_main]

use hookvouch_core::body::integers::quote_unsafe;
use serde_json::Value;

fn quote(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(quote),
        Value::Object(members) => members.values_mut().for_each(quote),
        Value::Number(number) => {
            let digits = number.as_str().trim_start_matches('-');
            let is_safe = digits.parse::<u64>().is_ok_and(|size| size < 1 << 53);
            if !is_safe && digits.bytes().all(|byte| byte.is_ascii_digit()) {
                *value = Value::String(number.to_string());
            }
        }
        _ => {}
    }
}

libfuzzer_sys::fuzz_target!(|json: &[u8]| {
    let read = |json| serde_json::from_slice::<Value>(json).ok().filter(|it| !it.is_number());
    let mut expected = read(json);
    expected.iter_mut().for_each(quote);
    let quoted = quote_unsafe(json);
    assert_eq!(read(quoted.as_deref().unwrap_or(json)), expected);
});
