//! A time passes the clock only if it is digits inside the window, or a date in this year or the last.
#![no_main]

use hookvouch_core::{Clock, Request, check_headers};
use hookvouch_fuzz::{CLOCK, sender};

libfuzzer_sys::fuzz_target!(|text: &[u8]| {
    let passes = |name, tolerance_seconds| {
        let request = Request { headers: &[b"x", text], ..Request::default() };
        check_headers(sender(name), &request, Some(Clock { tolerance_seconds, ..CLOCK })).is_ok()
    };
    let values = || str::from_utf8(text).unwrap().trim_ascii().split(", ");
    if passes("slack", 1e9) {
        assert!(values().all(|digits| digits.bytes().all(|byte| byte.is_ascii_digit())));
        assert!(values().all(|digits| (digits.parse::<f64>().unwrap() - 1.8e9).abs() <= 1e9));
    }
    if passes("zendesk", 2e7) {
        assert!(values().all(|date| date.starts_with("2026-") || date.starts_with("2027-")));
        assert!(values().all(|date| date.find(':') == Some("2027-01-15T08".len())));
    }
});
