//! The WebAssembly binding. It converts values for the calls in `hookvouch_calls`, and decides
//! nothing. js/engine/wasm.ts is the other side.
//!
//! JavaScript asks for `room`, writes the arguments there, and makes a `call`. Each argument is a
//! kind (one byte), then an `f64`, then, for text and bytes, as many bytes as that number says.

use std::borrow::Cow;
use std::cell::RefCell;

use hookvouch_calls::{Argument, Method, Value};
use smallvec::SmallVec;

const ABSENT: u8 = 0;
const NUMBER: u8 = 1;
const DATE: u8 = 2;
const TEXT: u8 = 3;
const BYTES: u8 = 4;
/// An answer only: JSON of each method's name and number.
const METHODS: u8 = 5;

#[derive(Default)]
struct State {
    room: Vec<u8>,
    /// By their numbers. 0 gives the binding.
    methods: Vec<Option<Method>>,
    free_numbers: Vec<usize>,
    /// What the last answer points to.
    text: Vec<u8>,
    /// The last answer's kind, its number or length, and the address of its text.
    answer: [f64; 3],
}

thread_local! {
    static STATE: RefCell<State> = RefCell::new(State {
        methods: vec![Some(Box::new(|_| hookvouch_calls::binding()))],
        ..State::default()
    });
}

/// The address of at least this many bytes, which holds until the next call of this.
#[unsafe(no_mangle)]
pub extern "C" fn room(size: usize) -> *mut u8 {
    STATE.with_borrow_mut(|State { room, .. }| {
        if room.len() < size {
            // What it holds is not needed, so it is freed first and not copied.
            *room = Vec::new();
            *room = vec![0; size.next_multiple_of(1 << 16)];
        }
        room.as_mut_ptr()
    })
}

/// Calls a method with the arguments in the first `size` bytes of the room.
#[unsafe(no_mangle)]
pub extern "C" fn call(number: usize, size: usize) -> *const f64 {
    STATE.with_borrow_mut(|State { room, methods, free_numbers, text, answer }| {
        let method = methods.get(number).and_then(Option::as_ref);
        *text = Vec::new();
        let value = method.map_or(Value::Nothing, |method| method(&read(&room[..size])));
        let point_to = |kind: u8, text: &[u8]| {
            [kind.into(), text.len() as f64, text.as_ptr().expose_provenance() as f64]
        };
        *answer = match value {
            Value::Nothing => [ABSENT.into(), 0.0, 0.0],
            Value::Text(bytes) if !is_text(&bytes) => [ABSENT.into(), 0.0, 0.0],
            Value::Number(number) => [NUMBER.into(), number, 0.0],
            Value::Text(Cow::Borrowed(borrowed)) => point_to(TEXT, borrowed),
            Value::Text(Cow::Owned(owned)) => {
                *text = owned;
                point_to(TEXT, text)
            }
            Value::Methods(made) => {
                let keep = |(name, method)| {
                    let number = free_numbers.pop().unwrap_or(methods.len());
                    methods.resize_with(methods.len().max(number + 1), || None);
                    methods[number] = Some(method);
                    (name, number)
                };
                let numbers: Vec<_> = made.into_iter().map(keep).collect();
                *text = serde_json::to_vec(&numbers).unwrap_or_default();
                point_to(METHODS, text)
            }
        };
        answer.as_ptr()
    })
}

/// Frees a method that JavaScript can no longer call.
#[unsafe(no_mangle)]
pub extern "C" fn release(number: usize) {
    STATE.with_borrow_mut(|state| {
        if state.methods.get_mut(number).and_then(Option::take).is_some() {
            state.free_numbers.push(number);
        }
    });
}

fn is_text(bytes: &[u8]) -> bool {
    simdutf8::basic::from_utf8(bytes).is_ok()
}

fn read(mut rest: &[u8]) -> SmallVec<[Argument<'_>; 12]> {
    let mut next = || {
        let kind = *rest.split_off_first()?;
        let number = f64::from_le_bytes(rest.split_off(..size_of::<f64>())?.try_into().ok()?);
        Some(match kind {
            NUMBER => Argument::Number(number),
            DATE => Argument::Date(number),
            TEXT => Argument::Text(rest.split_off(..number as usize)?),
            BYTES => Argument::Bytes(rest.split_off(..number as usize)?),
            _ => Argument::Absent,
        })
    };
    std::iter::from_fn(&mut next).collect()
}
