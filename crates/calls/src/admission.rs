//! Gives a row of values for each event of a delivery. js/engine/admission.ts names the columns.

use hookvouch_core::{Admission, Event, Marks, Route, Verified};

use crate::value::{AddRow, Argument, Value};

pub fn to_value(admission: &Admission, body: &[u8], add_row: AddRow) -> Value<'static> {
    match admission {
        Admission::Events { genuine, events } if !events.is_empty() => {
            events.iter().for_each(|event| add_event(genuine, event, body, add_row));
            Value::Rows
        }
        other => Value::json(other),
    }
}

/// What is rare comes last, since the empty end of a row is left off.
fn add_event(genuine: &Verified, event: &Event, body: &[u8], add_row: AddRow) {
    let Verified { secret_index, signed_at, tenant, signed_tenant } = genuine;
    let Event { id, kind, route, marks, range, is_kept_as_text, is_last_chance, failure } = event;
    let no_marks = Marks::default();
    let Marks { key, fingerprint, is_timed, links, former_key, pin, .. } =
        marks.as_ref().unwrap_or(&no_marks);
    let scope = marks.as_ref().map(|it| it.scope.digits());
    let keys = [key, fingerprint, pin, former_key].map(|key| Some(key.as_ref()?.digits()));
    let [key, fingerprint, pin, former_key] = keys.each_ref().map(|it| Some(it.as_ref()?.as_str()));
    let flag = |is_set: &bool| is_set.then_some(1.0).into();
    let failure = failure.as_ref().and_then(|it| serde_json::to_string(it).ok());
    let row = [
        Argument::Number(*secret_index as f64),
        signed_at.map(|ms| ms as f64).into(),
        tenant.as_deref().into(),
        signed_tenant.as_deref().into(),
        Argument::Number(route_number(*route)),
        id.as_deref().into(),
        kind.as_deref().into(),
        scope.as_ref().map(|digits| digits.as_str()).into(),
        key.into(),
        fingerprint.into(),
        if *is_kept_as_text { Argument::Text(body) } else { Argument::Absent },
        flag(is_timed),
        flag(is_last_chance),
        range.map(|[start, _]| start as f64).into(),
        range.map(|[_, end]| end as f64).into(),
        failure.as_deref().into(),
        pin.into(),
        former_key.into(),
    ];
    if links.is_empty() {
        let last = row.iter().rposition(|cell| !matches!(cell, Argument::Absent));
        return add_row(&row[..=last.unwrap_or_default()]);
    }
    let links: Vec<_> = links.iter().map(|link| link.digits()).collect();
    let links = links.iter().map(|digits| Some(digits.as_str()).into());
    add_row(&row.into_iter().chain(links).collect::<Vec<_>>());
}

fn route_number(route: Route) -> f64 {
    match route {
        Route::Handler(index) => index as f64,
        Route::Otherwise => -1.0,
        Route::Ignored => -2.0,
        Route::Sample => -3.0,
    }
}
