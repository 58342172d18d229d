//! A date that is read lies in the year that it names, and reads the same in any letter case.
#![no_main]

use hookvouch_core::ValidUntil;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let read = |text: &str| ValidUntil::Text(text).to_ms().ok();
    assert_eq!(read(text), read(&format!(" {}\n", text.to_ascii_lowercase())));
    if let Some(ms) = read(text) {
        let year: f64 = text.trim()[..4].parse().unwrap();
        assert!((1970.0 + ms / 31_556_952_000.0 - (year + 0.5)).abs() < 0.52);
    }
});
