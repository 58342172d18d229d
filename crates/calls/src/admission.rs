//! Writes events as rows. V8 parses those in less than half the time that it takes over objects,
//! which is more than it spends on a small body. js/engine/admission.ts names each column.

use hookvouch_core::{Admission, Event, Verified};
use serde::{Serialize, Serializer};

use crate::value::Value;

pub fn to_value(admission: &Admission) -> Value<'static> {
    let Admission::Events { genuine, events } = admission else { return Value::json(admission) };
    let Verified { secret_index, signed_at, tenant, signed_tenant } = genuine;
    Value::json(&(secret_index, signed_at, tenant, signed_tenant, Rows(events)))
}

struct Rows<'a>(&'a [Event]);

impl Serialize for Rows<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0.iter().map(|event| {
            let Event { id, kind, route, marks, range, is_last_chance, failure } = event;
            let marks = marks.as_ref().map(|it| {
                let links = Some(&it.links).filter(|links| !links.is_empty());
                (it.scope, it.key, it.fingerprint, it.is_timed, links, it.former_key, it.pin)
            });
            (id, kind, route, marks, range, is_last_chance, failure)
        }))
    }
}
