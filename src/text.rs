//! Makes JavaScript strings.

use std::mem::MaybeUninit;
use std::slice;

use encoding_rs::mem::convert_utf8_to_utf16_without_replacement;
use napi::sys::napi_value;
use napi::{Env, JsValue, Result};

/// Up to this length, finding room on the heap would take a tenth as long as decoding.
const UNITS_ON_STACK: usize = 4 << 10;

/// `None` if the bytes are not UTF-8. V8 decodes them several times slower than this.
#[inline]
pub fn create_string(env: &Env, text: &[u8]) -> Result<Option<napi_value>> {
    if text.is_ascii() {
        Ok(Some(env.create_string_latin1(text)?.raw()))
    } else {
        decode(env, text)
    }
}

#[inline(never)]
fn decode(env: &Env, text: &[u8]) -> Result<Option<napi_value>> {
    let mut stack = [MaybeUninit::<u16>::uninit(); UNITS_ON_STACK];
    let units = match stack.get_mut(..text.len()) {
        Some(room) => {
            room.fill(MaybeUninit::new(0));
            // SAFETY: each of these was just written.
            unsafe { slice::from_raw_parts_mut(room.as_mut_ptr().cast(), room.len()) }
        }
        None => &mut vec![0; text.len()][..],
    };
    let length = convert_utf8_to_utf16_without_replacement(text, units);
    length.map(|length| Ok(env.create_string_utf16(&units[..length])?.raw())).transpose()
}
