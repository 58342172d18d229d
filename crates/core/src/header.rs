//! Splits header text. Where a value came under several names, the caller joins them with NUL,
//! which no header can hold; repeats of one name are joined with `, `, as Node does.

use memchr::{memchr, memchr_iter, memchr2, memchr2_iter};

const REPEAT: &[u8] = b", ";

/// Each non-blank header's value, once however often a proxy repeated it.
pub fn values(joined: &[u8]) -> impl Iterator<Item = &[u8]> {
    let is_plain = memchr2(0, b',', joined).is_none();
    split(joined, move |text| if is_plain { None } else { memchr(0, text) })
        .map(move |value| if is_plain { value } else { without_repeats(value) })
}

/// The items of one value.
pub fn items(value: &[u8], separator: Option<char>) -> impl Iterator<Item = &[u8]> {
    let separator = separator.map_or(0, |char| char as u8);
    split(value, move |text| {
        memchr2_iter(separator, b',', text)
            .find(|&at| text[at] == separator || text[at..].starts_with(REPEAT))
    })
}

/// Whether the text can be written as a header's value and be read back unchanged.
pub fn is_writable(text: &str) -> bool {
    text.bytes().all(|byte| (b' '..=b'~').contains(&byte))
        && values(text.as_bytes()).next() == Some(text.as_bytes())
}

/// The trimmed, non-blank pieces between one-byte boundaries.
fn split(mut rest: &[u8], find: impl Fn(&[u8]) -> Option<usize>) -> impl Iterator<Item = &[u8]> {
    std::iter::from_fn(move || {
        while !rest.is_empty() {
            let (piece, after) = rest.split_at(find(rest).unwrap_or(rest.len()));
            rest = after.get(1..).unwrap_or_default();
            let piece = piece.trim_ascii();
            if !piece.is_empty() {
                return Some(piece);
            }
        }
        None
    })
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
