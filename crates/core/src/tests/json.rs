use crate::body::fields::{Fields, field};
use crate::body::form::{Forms, to_json};
use crate::body::integers::quote_unsafe;

fn quoted(json: &str) -> Option<String> {
    quote_unsafe(json.as_bytes()).map(|bytes| String::from_utf8(bytes).unwrap())
}

#[test]
fn integers_past_2_to_the_53_are_quoted_wherever_they_stand() {
    for number in ["9007199254740992", "-9007199254740992", "10000000000000000"] {
        for padding in 0..40 {
            for text in ["[N]", r#"{"a\"":N ,"\\": [1,N,N]}"#, r#"[1,"\"\\",N,"x", N ]"#] {
                let json = format!("{}{text}", " ".repeat(padding));
                let expected = json.replace('N', &format!("\"{number}\""));
                assert_eq!(quoted(&json.replace('N', number)), Some(expected));
            }
        }
    }
}

#[test]
fn nothing_else_is_quoted() {
    for json in [
        "[9007199254740991,-9007199254740991]",
        "[95,999999999999999]",
        "[90071992547409920.5,0.90071992547409920,90071992547409920e1,1e-90071992547409920]",
        r#"["a:90071992547409920,","\",90071992547409920,"]"#,
        "[090071992547409920]",
        "{90071992547409920:1}",
    ] {
        for padding in 0..16 {
            assert_eq!(quoted(&format!("{}{json}", " ".repeat(padding))), None, "{json}");
        }
    }
}

#[test]
fn a_field_is_what_json_parse_would_give() {
    for (json, path, expected) in [
        (r#"{"a":"x","a":"y"}"#, "a", Some(r#""y""#)),
        (r#"{"a":"x","a":{}}"#, "a", Some("{}")),
        (r#"{"a":[{"b":1},{"b":2},{"b":3}]}"#, "a.1.b", Some("2")),
        (r#"{"a":[1]}"#, "a.1", None),
        (r#"{"\u0061":1,"ab":2,"b":{"a":3},"":4}"#, "a", Some("1")),
        (r#"{"\ud800":1,"a":"\ud800"}"#, "a", Some(r#""\ud800""#)),
        ("\u{feff} {\"a\" : true }", "a", Some("true")),
        (r#"{"a":{"b":1},"a.b":2,"":{"a":{"b":3}}}"#, "a.b", Some("1")),
        (r#"{"a":{"b":1},"a":{}}"#, "a.b", None),
        (r#"{"a":1} x"#, "a", None),
    ] {
        assert_eq!(field(json.as_bytes(), path), expected, "{json}");
    }
}

#[test]
fn only_an_object_or_an_array_has_fields() {
    let scalars = |json: &'static [u8], paths: &[&'static str]| {
        let fields = Fields::read(json, paths.iter().copied())?;
        Some(paths.iter().map(|path| fields.get(path)).collect::<Vec<_>>())
    };
    let found = scalars(br#"{"b":1,"a":2,"":3}"#, &["a", "", "b"]);
    assert_eq!(found, Some(vec![Some("2"), None, Some("1")]));
    let found = scalars(br#"{"a":{"b":1,"c":2}}"#, &["a.c", "a", "a.b"]);
    assert_eq!(found, Some(vec![Some("2"), Some(r#"{"b":1,"c":2}"#), Some("1")]));
    assert_eq!(scalars(b" [1]", &["a"]), Some(vec![None]));
    for json in [&b"1"[..], b"[1", b"", b"{\"b\":\"\xff\"}"] {
        assert_eq!(scalars(json, &["a"]), None);
    }
}

#[test]
fn a_form_is_decoded_only_for_a_sender_that_sends_it() {
    for (forms, body, json) in [
        (Forms::Payload, "x=1&payload=1&payload=%7B%22a+b%22%3A%22%2B%22%7D", r#"{"a b":"+"}"#),
        (Forms::Fields, "a_b=1+%C3%A9&&c&d=%22=", r#"{"a_b":"1 é","c":"","d":"\"="}"#),
        (Forms::Fields, "a=%ff", "a=%ff"),
        (Forms::Fields, r#"{"a":"b=c&payload=1"}"#, r#"{"a":"b=c&payload=1"}"#),
        (Forms::Fields, "=a", "=a"),
        (Forms::Fields, "abc", "abc"),
        (Forms::Payload, "a=1", "a=1"),
        (Forms::Never, "payload=1", "payload=1"),
    ] {
        assert_eq!(to_json(forms, body.as_bytes()), json.as_bytes(), "{body}");
    }
}
