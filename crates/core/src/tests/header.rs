use crate::request::header::{is_writable, items, value};

fn texts<'a>(pieces: impl Iterator<Item = &'a [u8]>) -> Vec<&'a str> {
    pieces.map(|piece| str::from_utf8(piece).unwrap()).collect()
}

#[test]
fn a_repeated_value_counts_once() {
    for (text, expected) in [
        (" a ", &["a"][..]),
        ("a, a, a", &["a"]),
        ("t=1, v=2, t=1, v=2", &["t=1, v=2"]),
        ("a, b", &["a, b"]),
        ("a,a", &["a,a"]),
        ("a,,a", &["a,,a"]),
        ("ab, a", &["ab, a"]),
        ("a, a, b", &["a, a, b"]),
        ("", &[]),
    ] {
        assert_eq!(texts(value(text.as_bytes()).into_iter()), expected, "{text:?}");
    }
}

#[test]
fn items_end_at_the_separator_and_at_a_repeat() {
    assert_eq!(texts(items(b"a,, b ,c", Some(','))), ["a", "b", "c"]);
    assert_eq!(texts(items(b"v1,a v1,b, v1,c", Some(' '))), ["v1,a", "v1,b", "v1,c"]);
    assert_eq!(texts(items(b"a,b;c, d", None)), ["a,b;c", "d"]);
}

#[test]
fn only_text_that_reads_back_unchanged_is_writable() {
    assert!(is_writable("orders/create ~1, 2"));
    for text in ["", " a", "a\r\nb: c", "é", "a, a", "a\x7f"] {
        assert!(!is_writable(text), "{text:?}");
    }
}
