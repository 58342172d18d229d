//! Makes JavaScript's values, functions among them. napi's own way to make a function allocates on
//! every call, and asks for the arguments twice if there are more than four.

use std::ffi::c_void;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::ptr::null_mut;

use encoding_rs::mem::convert_utf8_to_utf16_without_replacement;
use hookvouch_calls::{Method, Value};
use napi::bindgen_prelude::Object;
use napi::sys::{self, napi_callback_info, napi_env, napi_value};
use napi::{Env, Error, JsError, JsValue, Result, check_status};

use crate::arguments;

/// Enough for a verification with two keys.
const USUAL_ARGUMENTS: usize = 12;
const BUG: &str = "hookvouch has a bug. Please report it.";

#[inline]
pub fn to_javascript(env: &Env, value: Value) -> Result<napi_value> {
    // Node-API reads this as `undefined` when a function returns it.
    let undefined = null_mut();
    match value {
        Value::Nothing => Ok(undefined),
        Value::Number(number) => Ok(env.create_double(number)?.raw()),
        Value::Text(text) => Ok(create_string(env, &text)?.unwrap_or(undefined)),
        Value::Methods(methods) => {
            let mut object = Object::new(env)?;
            for (name, method) in methods {
                object.set(name, create_function(env, method)?)?;
            }
            Ok(object.raw())
        }
    }
}

/// `None` if the bytes are not UTF-8. V8 decodes them several times slower than this.
fn create_string(env: &Env, text: &[u8]) -> Result<Option<napi_value>> {
    if text.is_ascii() {
        return Ok(Some(env.create_string_latin1(text)?.raw()));
    }
    let mut units = vec![0; text.len()];
    let length = convert_utf8_to_utf16_without_replacement(text, &mut units);
    length.map(|length| Ok(env.create_string_utf16(&units[..length])?.raw())).transpose()
}

fn create_function(env: &Env, method: Method) -> Result<napi_value> {
    let (env, data, mut function) = (env.raw(), Box::into_raw(Box::new(method)).cast(), null_mut());
    // SAFETY: `data` is freed only by `free`, once the function can no longer be called.
    unsafe {
        let none = null_mut();
        check_status!(sys::napi_create_function(env, none, 0, Some(enter), data, &mut function))?;
        let (hint, reference) = (null_mut(), null_mut());
        check_status!(sys::napi_add_finalizer(env, function, data, Some(free), hint, reference))?;
    }
    Ok(function)
}

unsafe extern "C" fn free(_: napi_env, data: *mut c_void, _: *mut c_void) {
    // SAFETY: `create_function` made this pointer from a box, and Node-API finalises once.
    drop(unsafe { Box::from_raw(data.cast::<Method>()) });
}

unsafe extern "C" fn enter(env: napi_env, info: napi_callback_info) -> napi_value {
    // SAFETY: Node-API calls this only for a function from `create_function`, with its call.
    catch_unwind(AssertUnwindSafe(|| unsafe { call(env, info) }))
        .unwrap_or_default()
        .unwrap_or_else(|| throw(&Env::from_raw(env), Error::from_reason(BUG)))
}

#[cold]
fn throw(env: &Env, error: Error) -> napi_value {
    // SAFETY: an `Env` is that of the call that is running.
    unsafe { JsError::from(error).throw_into(env.raw()) };
    null_mut()
}

/// `None` only after a bug. napi's `Error` is large, so it is thrown here and not handed up.
///
/// # Safety
/// `info` must be the call, now running in `env`, of a function from `create_function`.
unsafe fn call(env: napi_env, info: napi_callback_info) -> Option<napi_value> {
    let (this, mut data) = (null_mut(), null_mut());
    let mut fill = |values: &mut [napi_value]| {
        let mut count = values.len();
        // SAFETY: Node-API writes at most `count` values, then sets it to how many there are.
        let status = unsafe {
            sys::napi_get_cb_info(env, info, &mut count, values.as_mut_ptr(), this, &mut data)
        };
        (status == sys::Status::napi_ok).then_some(count)
    };
    let (mut usual, mut many) = ([null_mut(); USUAL_ARGUMENTS], Vec::new());
    let count = fill(&mut usual)?;
    if count > USUAL_ARGUMENTS {
        many.resize(count, null_mut());
        fill(&mut many)?;
    }
    let values = usual.get(..count).unwrap_or(&many);
    let env = &Env::from_raw(env);
    // SAFETY: `data` is this function's method. A method runs no JavaScript, and neither does making
    // a string, which is the only answer that borrows from the arguments.
    unsafe {
        let method = &*data.cast::<Method>();
        arguments::lend(env.raw(), values, |arguments| {
            to_javascript(env, method(arguments)).unwrap_or_else(|error| throw(env, error))
        })
    }
}
