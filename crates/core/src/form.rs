//! Turns a form-encoded body into JSON text. The signed bytes say whether a body is a form:
//! `Content-Type` is not signed, so it must not change what an event means.

use std::borrow::Cow;

use percent_encoding::percent_decode;

use crate::scheme::Forms;

/// Any other body comes back as it is.
pub fn to_json(forms: Forms, body: &[u8]) -> Cow<'_, [u8]> {
    convert(forms, body).map_or(Cow::Borrowed(body), Cow::Owned)
}

pub(crate) fn is_form(forms: Forms, body: &[u8]) -> bool {
    let is_name_byte = |byte: &&u8| byte.is_ascii_alphanumeric() || b"_-.%+".contains(byte);
    let name_length = body.iter().take_while(is_name_byte).count();
    forms != Forms::Never && name_length > 0 && body.get(name_length) == Some(&b'=')
}

fn convert(forms: Forms, body: &[u8]) -> Option<Vec<u8>> {
    if !is_form(forms, body) {
        return None;
    }
    let pairs = || body.split(|&byte| byte == b'&').filter(|pair| !pair.is_empty());
    match pairs().rev().find_map(|pair| pair.strip_prefix(b"payload=")) {
        Some(payload) => Some(decode(payload)),
        None if forms == Forms::Fields => to_object(pairs()),
        None => None,
    }
}

fn to_object<'a>(pairs: impl Iterator<Item = &'a [u8]>) -> Option<Vec<u8>> {
    let mut json = Vec::new();
    for pair in pairs {
        let mut halves = pair.splitn(2, |&byte| byte == b'=');
        for punctuation in [if json.is_empty() { b'{' } else { b',' }, b':'] {
            json.push(punctuation);
            let text = String::from_utf8(decode(halves.next().unwrap_or_default())).ok()?;
            serde_json::to_writer(&mut json, &text).ok()?;
        }
    }
    json.push(b'}');
    Some(json)
}

fn decode(text: &[u8]) -> Vec<u8> {
    let spaced: Vec<u8> = text.iter().map(|&byte| if byte == b'+' { b' ' } else { byte }).collect();
    percent_decode(&spaced).collect()
}
