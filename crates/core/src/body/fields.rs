//! Picks a few values out of a JSON body without building the rest.

use std::borrow::Cow;
use std::fmt;

use serde::Deserializer as _;
use serde::de::{IgnoredAny, MapAccess, Visitor};
use serde_json::value::RawValue;
use smallvec::{SmallVec, smallvec};

pub const BOM: &[u8] = "\u{feff}".as_bytes();
const MAX_SAFE_INTEGER: f64 = 9_007_199_254_740_991.0;

/// A dotted path, and the JSON text that was found there.
type Wanted<'path, 'json> = (&'path str, Option<&'json str>);

/// The values at some paths, read in one pass.
#[derive(Default)]
pub struct Fields<'path, 'json>(SmallVec<[Wanted<'path, 'json>; 8]>);

impl<'path, 'json> Fields<'path, 'json> {
    /// `None` if the body is not a JSON object or array.
    pub fn read(json: &'json [u8], paths: impl IntoIterator<Item = &'path str>) -> Option<Self> {
        let mut wanted: SmallVec<_> = paths.into_iter().map(|path| (path, None)).collect();
        pick(as_text(json)?, &mut wanted)?;
        Some(Self(wanted))
    }

    /// The JSON text at one of the paths that were read.
    pub fn get(&self, path: &str) -> Option<&'json str> {
        self.0.iter().find(|(known, _)| *known == path)?.1
    }

    pub fn label(&self, path: &str) -> Option<Cow<'json, str>> {
        to_label(self.get(path)?)
    }
}

/// The JSON text at one path.
#[inline]
pub fn field<'json>(json: &'json [u8], path: &str) -> Option<&'json str> {
    let mut wanted = [(path, None)];
    pick(as_text(json)?, &mut wanted)?;
    wanted[0].1
}

/// The JSON text of each item, if this is an array.
pub fn items(json: &str) -> Option<Vec<&str>> {
    let items: Vec<&RawValue> = serde_json::from_str(json).ok()?;
    Some(items.into_iter().map(RawValue::get).collect())
}

pub fn as_text(json: &[u8]) -> Option<&str> {
    simdutf8::basic::from_utf8(without_bom(json)).ok()
}

pub fn without_bom(json: &[u8]) -> &[u8] {
    json.strip_prefix(BOM).unwrap_or(json)
}

/// An id or a type from its JSON text: a string as it is, an integer as its digits.
pub fn to_label(json: &str) -> Option<Cow<'_, str>> {
    if let Some(inside) = json.strip_prefix('"').and_then(|text| text.strip_suffix('"')) {
        // Half a character stays escaped: replacing it would make different ids equal.
        return unquote(json).or(Some(Cow::Borrowed(inside)));
    }
    if json != "-0" && json.trim_start_matches('-').bytes().all(|byte| byte.is_ascii_digit()) {
        return Some(Cow::Borrowed(json));
    }
    // Such as 1.0 or 1e3.
    let number: f64 = serde_json::from_str(json).ok()?;
    let is_safe_integer = number.fract() == 0.0 && number.abs() <= MAX_SAFE_INTEGER;
    is_safe_integer.then(|| (number as i64).to_string().into())
}

pub fn unquote(string: &str) -> Option<Cow<'_, str>> {
    if string.bytes().any(|byte| byte == b'\\') {
        serde_json::from_str(string).ok().map(Cow::Owned)
    } else {
        string.strip_prefix('"')?.strip_suffix('"').map(Cow::Borrowed)
    }
}

fn pick<'json>(json: &'json str, wanted: &mut [Wanted<'_, 'json>]) -> Option<()> {
    if json.trim_ascii_start().starts_with('[') {
        return pick_from_array(json, wanted);
    }
    let mut deserializer = serde_json::Deserializer::from_str(json);
    deserializer.deserialize_map(Members(wanted)).ok()?;
    deserializer.end().ok()
}

/// A step of digits is a place in an array.
fn pick_from_array<'json>(json: &'json str, wanted: &mut [Wanted<'_, 'json>]) -> Option<()> {
    let index_of = |path: &str| path.split('.').next()?.parse::<usize>().ok();
    let Some(last) = wanted.iter().filter_map(|(path, _)| index_of(path)).max() else {
        return serde_json::from_str::<IgnoredAny>(json).ok().map(drop);
    };
    for (item, index) in items(json)?.into_iter().zip(0..=last) {
        Members(wanted).take(&index.to_string(), item);
    }
    Some(())
}

/// What is left of the path inside the member with this key, if the path goes through it.
fn path_within<'a>(path: &'a str, key: &str) -> Option<&'a str> {
    let (name, rest) = path.split_at_checked(key.len())?;
    let rest = if rest.is_empty() { rest } else { rest.strip_prefix('.')? };
    (name == key && !name.is_empty() && !name.contains('.')).then_some(rest)
}

struct Members<'a, 'path, 'json>(&'a mut [Wanted<'path, 'json>]);

impl<'json> Members<'_, '_, 'json> {
    /// Sets every path that goes through this member, so the last of two with one key wins.
    fn take(&mut self, key: &str, json: &'json str) {
        let mut inside: SmallVec<[Wanted; 4]> = smallvec![];
        for (path, value) in &mut *self.0 {
            match path_within(path, key) {
                None => {}
                Some("") => *value = Some(json),
                Some(rest) => inside.push((rest, None)),
            }
        }
        if inside.is_empty() {
            return;
        }
        if json.starts_with(['{', '[']) {
            pick(json, &mut inside);
        }
        let deeper = |path| path_within(path, key).is_some_and(|rest| !rest.is_empty());
        for ((_, value), (_, found)) in self.0.iter_mut().filter(|it| deeper(it.0)).zip(inside) {
            *value = found;
        }
    }
}

impl<'json> Visitor<'json> for Members<'_, '_, 'json> {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("an object")
    }

    fn visit_map<A: MapAccess<'json>>(mut self, mut map: A) -> Result<(), A::Error> {
        // Raw text, because serde_json would refuse lone surrogates that `JSON.parse` accepts.
        while let Some(key) = map.next_key::<&RawValue>()? {
            let key = unquote(key.get()).unwrap_or_default();
            if self.0.iter().any(|(path, _)| path_within(path, &key).is_some()) {
                self.take(&key, map.next_value::<&RawValue>()?.get());
            } else {
                map.next_value::<IgnoredAny>()?;
            }
        }
        Ok(())
    }
}
