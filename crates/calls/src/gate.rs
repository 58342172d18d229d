//! A receiver's calls.

use std::rc::Rc;

use hookvouch_core::{Failure, Gate, Report, Request, Scheme, Screening};
use serde::Serialize;

use crate::admission;
use crate::arguments::{Arguments, HeaderValues, method, method_with_rows};
use crate::value::{AddRow, Value};

pub fn open<'a>(scheme: &Rc<Scheme>, arguments: &mut Arguments<'_, 'a>) -> Value<'a> {
    let Ok(options) = serde_json::from_str(arguments.text()) else { return Value::Nothing };
    let gate = match Gate::new(Rc::clone(scheme), options, &arguments.secrets()) {
        Ok(gate) => &Rc::new(gate),
        Err(failure) => return Value::json(&Report::new(scheme, failure)),
    };
    Value::Methods(vec![
        ("screen", method(gate, screen)),
        ("admit", method_with_rows(gate, admit)),
        (
            "route",
            method(gate, |gate, it| answer(gate, gate.route(it.bytes(), it.optional_text()))),
        ),
        (
            "keysOf",
            method(gate, |gate, it| answer(gate, gate.keys_of(it.text(), it.text(), it.text()))),
        ),
    ])
}

fn answer(gate: &Gate, result: Result<impl Serialize, Failure>) -> Value<'static> {
    match result {
        Ok(value) => Value::json(&value),
        Err(failure) => Value::json(&Report::new(gate.scheme(), failure)),
    }
}

fn screen<'a>(gate: &Rc<Gate>, arguments: &mut Arguments<'_, 'a>) -> Value<'a> {
    let headers = &mut HeaderValues::new();
    let (now_ms, request) = head(gate, arguments, headers);
    match gate.screen(&request, now_ms) {
        Screening::Read { tenant: None } => Value::Nothing,
        other => Value::json(&other),
    }
}

fn admit<'a>(gate: &Rc<Gate>, arguments: &mut Arguments<'_, 'a>, add_row: AddRow) -> Value<'a> {
    let (body, headers) = (arguments.bytes(), &mut HeaderValues::new());
    let (now_ms, request) = head(gate, arguments, headers);
    let (tenant, secrets) = (arguments.text(), &arguments.secrets());
    let admission = gate.admit(&Request { body, ..request }, now_ms, tenant, secrets);
    admission::to_value(&admission, body, add_row)
}

/// The time of arrival, and all of the request but its body.
fn head<'a, 'values>(
    gate: &Gate,
    arguments: &mut Arguments<'_, 'a>,
    headers: &'values mut HeaderValues<'a>,
) -> (f64, Request<'values>) {
    let now_ms = arguments.number();
    arguments.headers(gate.scheme().header_names().len(), headers);
    let (url, method) = arguments.target(gate.scheme().reads_target());
    (now_ms, Request { headers, body: &[], url, method })
}
