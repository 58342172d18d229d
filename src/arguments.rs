//! Reads JavaScript's values. napi's own readers allocate for each string, which costs as much as
//! hashing a small body.

use std::mem::MaybeUninit;
use std::ptr::null_mut;
use std::slice;

use hookvouch_calls::Argument;
use napi::sys::{self, Status, napi_env, napi_value};
use smallvec::SmallVec;

/// Enough for a usual request's headers and keys.
const USUAL_TEXT_BYTES: usize = 1024;
/// Node-API writes whole characters of up to 4 bytes, then a NUL.
const SLACK: usize = 5;

/// Lends the values to `work`, then wipes their text, which may hold keys.
///
/// # Safety
/// The values must be those of the call that is running in `env`, and `work` must not run
/// JavaScript while it reads bytes, which that could change or free.
#[inline]
pub unsafe fn lend<T>(
    env: napi_env,
    values: &[napi_value],
    mut work: impl FnMut(&[Argument]) -> T,
) -> Option<T> {
    let room_for = |&value| {
        let mut length = 0;
        // SAFETY: with no buffer, Node-API only measures. It leaves 0 for what is not a string.
        unsafe { sys::napi_get_value_string_utf8(env, value, null_mut(), 0, &mut length) };
        length + SLACK
    };
    let exact_room = || Box::new_uninit_slice(values.iter().map(room_for).sum());
    // SAFETY: the caller's promise.
    unsafe {
        lend_from(&mut [MaybeUninit::uninit(); USUAL_TEXT_BYTES], env, values, &mut work)
            .or_else(|| lend_from(&mut exact_room(), env, values, &mut work))
    }
}

/// `None` if the text does not fit in `room`.
///
/// # Safety
/// As for `lend`.
unsafe fn lend_from<T>(
    room: &mut [MaybeUninit<u8>],
    env: napi_env,
    values: &[napi_value],
    work: impl FnOnce(&[Argument]) -> T,
) -> Option<T> {
    let mut arguments = SmallVec::<[Argument; 12]>::new();
    let (mut free, mut used) = (&mut *room, 0);
    for &value in values {
        // Each wrong guess costs a call, and a body and numbers come before any text.
        // SAFETY: the caller's promise.
        let guessed = unsafe {
            match arguments.last() {
                None => read_bytes(env, value).or_else(|| read_number(env, value)),
                Some(Argument::Bytes(_) | Argument::Number(_)) => read_number(env, value),
                Some(_) => None,
            }
        };
        if let Some(argument) = guessed {
            arguments.push(argument);
            continue;
        }
        let (start, mut length) = (free.as_mut_ptr().cast(), 0);
        // SAFETY: Node-API writes at most `free.len()` bytes, and says how many of them are text.
        let status =
            unsafe { sys::napi_get_value_string_utf8(env, value, start, free.len(), &mut length) };
        if status != Status::napi_ok {
            // SAFETY: the caller's promise.
            arguments.push(unsafe { read_other(env, value) });
            continue;
        }
        used += length;
        if length + SLACK > free.len() {
            break;
        }
        let text;
        (text, free) = free.split_at_mut(length);
        // SAFETY: these are the bytes that were just written.
        arguments
            .push(Argument::Text(unsafe { slice::from_raw_parts(text.as_ptr().cast(), length) }));
    }
    let result = (arguments.len() == values.len()).then(|| work(&arguments));
    drop(arguments);
    let written = &mut room[..used];
    written.fill(MaybeUninit::new(0));
    zeroize::optimization_barrier(written);
    result
}

/// # Safety
/// As for `lend`.
#[inline]
unsafe fn read_number(env: napi_env, value: napi_value) -> Option<Argument<'static>> {
    let mut number = 0.0;
    // SAFETY: the caller's promise.
    let status = unsafe { sys::napi_get_value_double(env, value, &mut number) };
    (status == Status::napi_ok).then_some(Argument::Number(number))
}

/// # Safety
/// As for `lend`, and the bytes must not be used once the call has ended.
#[inline]
unsafe fn read_bytes<'call>(env: napi_env, value: napi_value) -> Option<Argument<'call>> {
    let (mut length, mut data, buffer, offset) = (0, null_mut(), null_mut(), null_mut());
    // SAFETY: the caller's promise. A typed array that is not empty has at least `length` bytes at
    // `data`, whatever its kind.
    unsafe {
        let status = sys::napi_get_typedarray_info(
            env,
            value,
            null_mut(),
            &mut length,
            &mut data,
            buffer,
            offset,
        );
        let has_bytes = length > 0 && !data.is_null();
        let bytes = if has_bytes { slice::from_raw_parts(data.cast(), length) } else { &[] };
        (status == Status::napi_ok).then_some(Argument::Bytes(bytes))
    }
}

/// # Safety
/// As for `read_bytes`.
unsafe fn read_other<'call>(env: napi_env, value: napi_value) -> Argument<'call> {
    let (mut kind, mut ms) = (0, f64::NAN);
    // SAFETY: the caller's promise. Each function writes only on success.
    unsafe {
        sys::napi_typeof(env, value, &mut kind);
        if matches!(kind, sys::ValueType::napi_undefined | sys::ValueType::napi_null) {
            return Argument::Absent;
        }
        read_number(env, value).or_else(|| read_bytes(env, value)).unwrap_or_else(|| {
            sys::napi_get_date_value(env, value, &mut ms);
            Argument::Date(ms)
        })
    }
}
