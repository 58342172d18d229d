//! Forms, picked fields and `explain`'s respellings agree with a full parse of the body.
#![no_main]

use hookvouch_core::body::fields::Fields;
use hookvouch_core::body::form::{self, Forms};
use hookvouch_core::body::reformat;
use serde_json::Value;

const PATHS: [&str; 4] = ["id", "a.b", "a", "a.1.b"];

libfuzzer_sys::fuzz_target!(|body: &[u8]| {
    let json = form::to_json(Forms::Fields, body);
    let fields = Fields::read(&json, PATHS);
    let Ok(tree) = serde_json::from_slice::<Value>(&json) else { return };
    let read = |text: &str| serde_json::from_str::<Value>(text).unwrap();
    assert_eq!(fields.is_some(), tree.is_object() || tree.is_array());
    for path in PATHS {
        let picked = fields.as_ref().and_then(|fields| fields.get(path)).map(read);
        assert_eq!(picked.as_ref(), tree.pointer(&format!("/{}", path.replace('.', "/"))));
    }
    for text in reformat::spellings(str::from_utf8(&json).unwrap()) {
        assert_eq!(read(&text), tree);
    }
});
