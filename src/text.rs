//! Makes JavaScript strings.

use encoding_rs::mem::convert_utf8_to_utf16_without_replacement;
use napi::sys::napi_value;
use napi::{Env, JsValue, Result};

/// `None` if the bytes are not UTF-8. V8 decodes them several times slower than this.
#[inline]
pub fn create_string(env: &Env, text: &[u8]) -> Result<Option<napi_value>> {
    if text.is_ascii() {
        return Ok(Some(env.create_string_latin1(text)?.raw()));
    }
    let mut units = vec![0; text.len()];
    let length = convert_utf8_to_utf16_without_replacement(text, &mut units);
    length.map(|length| Ok(env.create_string_utf16(&units[..length])?.raw())).transpose()
}
