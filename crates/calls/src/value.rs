//! The few kinds of value that cross between JavaScript and Rust.

use std::borrow::Cow;

use serde::Serialize;

#[derive(Clone, Copy)]
pub enum Argument<'a> {
    /// `undefined` or `null`.
    Absent,
    Number(f64),
    /// A `Date`'s time. Any other object is an invalid date.
    Date(f64),
    /// A string, as UTF-8.
    Text(&'a [u8]),
    Bytes(&'a [u8]),
}

pub enum Value<'a> {
    Nothing,
    Number(f64),
    /// A string, or nothing if these bytes are not UTF-8. An engine finds that out as it decodes them.
    Text(Cow<'a, [u8]>),
    /// The answer is the rows that the method has added. The engine folds them with the call's
    /// `this`: `answer = this(answer, ...row)`. That is far cheaper than JSON.
    Rows,
    /// An object of functions.
    Methods(Vec<(&'static str, Method)>),
}

/// It may borrow from its arguments, but can keep none of them.
pub type Method = Box<dyn for<'a> Fn(&[Argument<'a>], AddRow) -> Value<'a>>;

/// Takes a row of numbers, text and absent values.
pub type AddRow<'engine> = &'engine mut dyn FnMut(&[Argument]);

impl Value<'_> {
    /// A structure crosses as JSON: V8 parses that faster than Node-API can build an object.
    pub(crate) fn json(value: &impl Serialize) -> Self {
        let mut json = Vec::with_capacity(512);
        serde_json::to_writer(&mut json, value).map_or(Self::Nothing, |()| Self::Text(json.into()))
    }
}

impl<'a> From<Option<&'a str>> for Argument<'a> {
    fn from(text: Option<&'a str>) -> Self {
        text.map_or(Self::Absent, |text| Self::Text(text.as_bytes()))
    }
}

impl From<Option<f64>> for Argument<'_> {
    fn from(number: Option<f64>) -> Self {
        number.map_or(Self::Absent, Self::Number)
    }
}

impl<'a> From<Option<Cow<'a, str>>> for Value<'a> {
    fn from(text: Option<Cow<'a, str>>) -> Self {
        match text {
            Some(Cow::Borrowed(text)) => Self::Text(text.as_bytes().into()),
            Some(Cow::Owned(text)) => Self::Text(text.into_bytes().into()),
            None => Self::Nothing,
        }
    }
}
