//! Splits header text. Repeats of one name arrive joined with `, `, as Node joins them.

use std::ops::Range;

use memchr::{memchr_iter, memchr2_iter};

use crate::failure::Failure;
use crate::limits::MAX_HEADER_BYTES;

const REPEAT: &[u8] = b", ";

#[inline]
pub fn check_length(text: &[u8]) -> Result<(), Failure> {
    if text.len() > MAX_HEADER_BYTES { Err(Failure::HeaderTooLong) } else { Ok(()) }
}

/// HTTP cannot carry a NUL, so whatever passed it on may have cut or joined the text there.
pub fn check_no_nul(text: &[u8]) -> Result<(), Failure> {
    if text.contains(&0) { Err(Failure::HeaderHoldsNul) } else { Ok(()) }
}

/// A header's value, once however often a proxy repeated it. `None` if it is blank.
#[inline]
pub fn value(text: &[u8]) -> Option<&[u8]> {
    let text = text.trim_ascii();
    (!text.is_empty()).then(|| if text.contains(&b',') { without_repeats(text) } else { text })
}

/// The headers at these places. Absent ones may have been left off the end.
#[inline]
pub fn at<'list, 'a>(headers: &'list [&'a [u8]], places: &Range<usize>) -> &'list [&'a [u8]] {
    headers.get(places.start..places.end.min(headers.len())).unwrap_or_default()
}

/// The first value among those.
pub fn first<'a>(headers: &[&'a [u8]], places: &Range<usize>) -> Option<&'a [u8]> {
    at(headers, places).iter().find_map(|text| value(text))
}

/// The trimmed, non-blank items of one value.
pub fn items(mut rest: &[u8], separator: Option<char>) -> impl Iterator<Item = &[u8]> {
    let separator = separator.map(|char| char as u8);
    std::iter::from_fn(move || {
        while !rest.is_empty() {
            let end = memchr2_iter(separator.unwrap_or(b','), b',', rest)
                .find(|&at| Some(rest[at]) == separator || rest[at..].starts_with(REPEAT));
            let (item, after) = rest.split_at(end.unwrap_or(rest.len()));
            rest = after.get(1..).unwrap_or_default();
            let item = item.trim_ascii();
            if !item.is_empty() {
                return Some(item);
            }
        }
        None
    })
}

/// Whether the text can be written as a header's value and be read back unchanged.
pub fn is_writable(text: &str) -> bool {
    text.bytes().all(|byte| (b' '..=b'~').contains(&byte))
        && value(text.as_bytes()) == Some(text.as_bytes())
}

fn without_repeats(value: &[u8]) -> &[u8] {
    let repeats_every = |end: usize| {
        let period = end + REPEAT.len();
        value[end..].starts_with(REPEAT)
            && (value.len() + REPEAT.len()).is_multiple_of(period)
            && value.starts_with(&value[period..])
    };
    memchr_iter(b',', value).find(|&end| repeats_every(end)).map_or(value, |end| &value[..end])
}
