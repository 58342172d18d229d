//! The built-in senders. They are data, and pass the same checks as a user's definition.

use std::sync::LazyLock;

use serde::Deserialize;

use crate::definition::check;
use crate::scheme::{Habits, Scheme};

#[derive(Deserialize)]
struct Preset {
    scheme: Scheme,
    #[serde(default)]
    habits: Habits,
}

#[expect(clippy::expect_used, reason = "the file is compiled in, and every test loads it")]
static PRESETS: LazyLock<Vec<Scheme>> = LazyLock::new(|| {
    // The same deserialiser as in `define`, so that the binary holds its code once.
    let json = &mut serde_json::Deserializer::from_str(include_str!("presets.json"));
    serde_path_to_error::deserialize::<_, Vec<Preset>>(json)
        .expect("presets.json is well formed")
        .into_iter()
        .map(|Preset { scheme, habits }| check(Scheme { habits, ..scheme }).expect("a safe preset"))
        .collect()
});

pub fn all() -> &'static [Scheme] {
    &PRESETS
}

pub fn named(name: &str) -> Option<&'static Scheme> {
    all().iter().find(|scheme| scheme.name == name)
}
