//! Puts quotes around the integers that `JSON.parse` would round. Text that is not JSON stays so.

use std::ops::Range;

use memchr::{memchr, memchr_iter};

const MAX_SAFE_INTEGER: &[u8] = b"9007199254740991";
const UNSAFE_FROM_DIGITS: usize = MAX_SAFE_INTEGER.len();

/// `None` if there are none, which is the usual case.
pub fn quote_unsafe(json: &[u8]) -> Option<Vec<u8>> {
    let mut quoted = Vec::new();
    let mut copied_to = 0;
    let mut strings = StringTracker { json, position: 0, is_inside: false };
    for digits in long_digit_runs(json) {
        let Some(integer) = as_unsafe_integer(json, digits) else { continue };
        if strings.is_inside_at(integer.start) {
            continue;
        }
        quoted.reserve(json.len() - copied_to + 2);
        quoted.extend_from_slice(&json[copied_to..integer.start]);
        copied_to = integer.end;
        quoted.push(b'"');
        quoted.extend_from_slice(&json[integer]);
        quoted.push(b'"');
    }
    if quoted.is_empty() {
        return None;
    }
    quoted.extend_from_slice(&json[copied_to..]);
    Some(quoted)
}

/// A run of 16 digits covers one byte in every 16, so the rest are not looked at.
fn long_digit_runs(json: &[u8]) -> impl Iterator<Item = Range<usize>> {
    let is_digit = |byte: &&u8| byte.is_ascii_digit();
    let mut probe = 0;
    std::iter::from_fn(move || {
        while let Some(byte) = json.get(probe) {
            if !byte.is_ascii_digit() {
                probe += UNSAFE_FROM_DIGITS;
                continue;
            }
            let start = probe - json[..probe].iter().rev().take_while(is_digit).count();
            let end = probe + json[probe..].iter().take_while(is_digit).count();
            probe = end + UNSAFE_FROM_DIGITS;
            if end - start >= UNSAFE_FROM_DIGITS {
                return Some(start..end);
            }
        }
        None
    })
}

/// The digits and their sign, if they are too large and stand where a whole value can.
fn as_unsafe_integer(json: &[u8], digits: Range<usize>) -> Option<Range<usize>> {
    let text = &json[digits.clone()];
    let is_unsafe = text[0] != b'0' && (text.len() > UNSAFE_FROM_DIGITS || text > MAX_SAFE_INTEGER);
    let before = &json[..digits.start];
    let before = before.strip_suffix(b"-").unwrap_or(before);
    let is_whole_value = matches!(before.trim_ascii_end().last(), Some(b':' | b',' | b'['))
        && matches!(json[digits.end..].trim_ascii_start().first(), Some(b',' | b']' | b'}'));
    (is_unsafe && is_whole_value).then_some(before.len()..digits.end)
}

/// Knows whether a position is inside a string. It only moves forward, so it reads each byte once.
struct StringTracker<'a> {
    json: &'a [u8],
    position: usize,
    is_inside: bool,
}

impl StringTracker<'_> {
    fn is_inside_at(&mut self, position: usize) -> bool {
        let mut rest = &self.json[self.position..position];
        self.position = position;
        while !rest.is_empty() {
            let escape = memchr(b'\\', rest).unwrap_or(rest.len());
            self.is_inside ^= memchr_iter(b'"', &rest[..escape]).count() % 2 == 1;
            rest = rest.get(escape + 2..).unwrap_or_default();
        }
        self.is_inside
    }
}
