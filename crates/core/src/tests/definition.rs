use serde_json::{Value, json};

use crate::definition::define;

fn define_with(changes: Value) -> Result<(), String> {
    let mut definition = json!({
        "name": "acme",
        "signature": { "headers": ["sig"], "separator": ",", "prefix": "v1=", "encoding": "hex" },
        "timestamp": { "item": "t=", "unit": "s" },
        "signed": "{timestamp}.{body}",
    });
    for (path, value) in changes.as_object().unwrap() {
        *path.split('.').fold(&mut definition, |parent, name| &mut parent[name]) = value.clone();
    }
    define(&definition.to_string()).map(drop)
}

#[test]
fn safe_definitions_pass() {
    for changes in [
        json!({ "name": "Acme-2_b.c", "type": { "field": "data.kind" } }),
        json!({ "signed": "{timestamp}{body}" }),
        json!({ "signature.encoding": "HEX", "timestamp.unit": " s ", "key": "Base64" }),
        json!({ "signed": format!("{{timestamp}}{}{{body}}", "-".repeat(7000)) }),
        json!({ "signed": "{id}.{timestamp}.{body}", "id": { "headers": ["id"] } }),
        json!({ "signed": "{body}", "timestamp": null, "signature.separator": null }),
    ] {
        assert_eq!(define_with(changes.clone()), Ok(()), "{changes}");
    }
}

#[test]
fn an_unsafe_or_misspelt_definition_names_its_field() {
    for (changes, start) in [
        (json!({ "name": "" }), "name:"),
        (json!({ "name": "a b" }), "name:"),
        (json!({ "name": "a".repeat(9000) }), "definition: is larger"),
        (json!({ "habits": {} }), "habits: unknown field"),
        (json!({ "signed": "{timestamp}" }), "signed: must hold {body}"),
        (json!({ "signed": "{body}" }), "signed: must hold {timestamp}"),
        (json!({ "signed": "{timestamp}.{Body}" }), "signed: has an unknown"),
        (json!({ "signed": "{body}{timestamp}" }), "signed: needs text between"),
        (json!({ "signed": "{timestamp}.{body}.{body}" }), "signed: holds a placeholder twice"),
        (json!({ "signed": "{id}.{timestamp}.{body}", "id": { "field": "id" } }), "id:"),
        (json!({ "signed": "{id}-{timestamp}.{body}" }), "signed: needs a mark"),
        (json!({ "signed": "{id}x{timestamp}.{body}" }), "signed: needs a mark"),
        (json!({ "timestamp": null }), "timestamp:"),
        (json!({ "timestamp.headers": ["time"] }), "timestamp:"),
        (json!({ "timestamp.unit": "seconds" }), "timestamp.unit:"),
        (json!({ "timestamp.item": "v" }), "timestamp.item:"),
        (json!({ "timestamp.item": "t,=" }), "timestamp.item:"),
        (json!({ "signature.separator": null }), "signature.separator:"),
        (json!({ "signature.separator": "=" }), "signature.separator:"),
        (json!({ "signature.prefix": "v1\n" }), "signature.prefix:"),
        (json!({ "signature.headers": [] }), "signature.headers:"),
        (json!({ "signature.headers": [" "] }), "signature.headers:"),
        (json!({ "signature.headers": ["a: b"] }), "signature.headers:"),
        (json!({ "id": {} }), "id:"),
        (json!({ "id": { "headers": ["Content-Type"] } }), "id.headers: holds a header of HTTP"),
        (json!({ "id": { "headers": [" SIG "] } }), "id.headers: repeats"),
        (json!({ "type": { "field": "a..b" } }), "type.field:"),
        (json!({ "type": { "field": "a\0" } }), "type.field:"),
    ] {
        let problem = define_with(changes).unwrap_err();
        assert!(problem.starts_with(start) && !problem.contains(" at line "), "{problem}");
    }
    assert!(define("null").unwrap_err().starts_with("definition: "));
}
