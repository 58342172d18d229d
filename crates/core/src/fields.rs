//! Picks a few values out of a JSON body without building the rest.

use std::borrow::Cow;
use std::fmt;

use serde::Deserializer as _;
use serde::de::{IgnoredAny, MapAccess, Visitor};
use serde_json::value::RawValue;

pub(crate) const BOM: &[u8] = "\u{feff}".as_bytes();

/// The JSON text of the value at a dotted path, unless that is an object or an array.
pub fn scalar<'a>(json: &'a [u8], path: &str) -> Option<&'a str> {
    let mut values = [None];
    pick(as_text(json)?, &[path], &mut values)?;
    values[0]
}

/// The same for several paths, in one pass. `None` if the body is not a JSON object or array.
pub fn scalars<'a>(json: &'a [u8], paths: &[&str]) -> Option<Vec<Option<&'a str>>> {
    let mut values = vec![None; paths.len()];
    pick(as_text(json)?, paths, &mut values)?;
    Some(values)
}

pub(crate) fn as_text(json: &[u8]) -> Option<&str> {
    simdutf8::basic::from_utf8(json.strip_prefix(BOM).unwrap_or(json)).ok()
}

fn pick<'a>(json: &'a str, paths: &[&str], values: &mut [Option<&'a str>]) -> Option<()> {
    if json.trim_ascii_start().starts_with('[') {
        return serde_json::from_str::<IgnoredAny>(json).ok().map(drop);
    }
    let mut deserializer = serde_json::Deserializer::from_str(json);
    deserializer.deserialize_map(Members { paths, values }).ok()?;
    deserializer.end().ok()
}

/// What is left of the path inside the member with this key, if the path goes through it.
fn path_within<'a>(path: &'a str, key: &str) -> Option<&'a str> {
    let (name, rest) = path.split_at_checked(key.len())?;
    let rest = if rest.is_empty() { rest } else { rest.strip_prefix('.')? };
    (name == key && !name.is_empty() && !name.contains('.')).then_some(rest)
}

struct Members<'a, 'de> {
    paths: &'a [&'a str],
    values: &'a mut [Option<&'de str>],
}

impl<'de> Visitor<'de> for Members<'_, 'de> {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
        // Raw text, because serde_json would refuse lone surrogates that `JSON.parse` accepts.
        while let Some(key) = map.next_key::<&RawValue>()? {
            let key = unquote(key.get()).unwrap_or_default();
            if self.paths.iter().all(|path| path_within(path, &key).is_none()) {
                map.next_value::<IgnoredAny>()?;
                continue;
            }
            let json = map.next_value::<&RawValue>()?.get();
            for (value, path) in self.values.iter_mut().zip(self.paths) {
                match path_within(path, &key) {
                    None => {}
                    Some("") => *value = (!json.starts_with(['{', '['])).then_some(json),
                    Some(rest) => *value = scalar(json.as_bytes(), rest),
                }
            }
        }
        Ok(())
    }
}

pub(crate) fn unquote(string: &str) -> Option<Cow<'_, str>> {
    if string.bytes().any(|byte| byte == b'\\') {
        serde_json::from_str(string).ok().map(Cow::Owned)
    } else {
        string.strip_prefix('"')?.strip_suffix('"').map(Cow::Borrowed)
    }
}
