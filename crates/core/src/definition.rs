//! Reads a scheme from JSON and refuses one that is misspelt or unsafe.

use crate::scheme::{Scheme, Source, TimestampFormat};
use crate::template::Part;

const MAX_DEFINITION_BYTES: usize = 8 << 10;
const MAX_NAME_BYTES: usize = 64;
const MAX_HEADER_NAMES: usize = 4;
const HTTP_HEADERS: [&str; 5] =
    ["content-encoding", "content-length", "content-type", "host", "transfer-encoding"];

/// The error starts with the field's path.
pub fn define(json: &str) -> Result<Scheme, String> {
    require(json.len() <= MAX_DEFINITION_BYTES, "definition", "is larger than 8 KiB")?;
    let scheme = serde_path_to_error::deserialize(&mut serde_json::Deserializer::from_str(json))
        .map_err(|error| {
            // The user wrote an object, so a position in our JSON would mean nothing to them.
            let message = error.inner().to_string();
            let problem = message.rsplit_once(" at line ").map_or(&*message, |(text, _)| text);
            match error.path().to_string().as_str() {
                "." => format!("definition: {problem}"),
                path => format!("{path}: {problem}"),
            }
        })?;
    check(scheme)
}

pub(crate) fn check(mut scheme: Scheme) -> Result<Scheme, String> {
    let is_name_byte = |byte: u8| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte);
    require(
        (1..=MAX_NAME_BYTES).contains(&scheme.name.len()) && scheme.name.bytes().all(is_name_byte),
        "name",
        "must be 1 to 64 letters, digits, '-', '_' or '.'",
    )?;
    check_signature(&mut scheme)?;
    check_timestamp(&mut scheme)?;
    for (path, source) in [("id", &mut scheme.id), ("type", &mut scheme.event_type)] {
        if let Some(source) = source {
            check_source(path, source)?;
        }
    }
    require(
        !scheme.signs_id_header() || !scheme.id_headers().is_empty(),
        "id",
        "must name the headers that fill {id} in `signed`",
    )?;
    check_one_job_per_header(&scheme)?;
    Ok(scheme)
}

fn check_signature(scheme: &mut Scheme) -> Result<(), String> {
    let signature = &mut scheme.signature;
    check_header_names("signature", &mut signature.headers)?;
    require(
        signature.separator.is_none_or(|separator| ",; |&:".contains(separator)),
        "signature.separator",
        "must be one of ',', ';', ' ', '|', '&' and ':'",
    )?;
    check_item_prefix("signature.prefix", &signature.prefix, signature.separator)
}

fn check_timestamp(scheme: &mut Scheme) -> Result<(), String> {
    let is_signed = scheme.signed.has(&Part::Timestamp);
    let Some(TimestampFormat { item, headers, .. }) = &mut scheme.timestamp else {
        return require(
            !is_signed,
            "timestamp",
            "must say where {timestamp} in `signed` comes from",
        );
    };
    require(is_signed, "signed", "must hold {timestamp}, or anyone could change the timestamp")?;
    require(item.is_some() == headers.is_empty(), "timestamp", "needs either `item` or `headers`")?;
    let Some(item) = item else { return check_header_names("timestamp", headers) };

    let signature = &scheme.signature;
    require(signature.separator.is_some(), "signature.separator", "is needed with timestamp.item")?;
    require(
        !item.is_empty() && !signature.prefix.starts_with(item.as_str()),
        "timestamp.item",
        "must tell the timestamp from a signature",
    )?;
    check_item_prefix("timestamp.item", item, signature.separator)
}

fn check_item_prefix(path: &str, prefix: &str, separator: Option<char>) -> Result<(), String> {
    require(
        prefix.chars().all(|char| char.is_ascii_graphic() && Some(char) != separator),
        path,
        "must be visible ASCII, without spaces or the separator",
    )
}

fn check_source(path: &str, source: &mut Source) -> Result<(), String> {
    let Source { field, headers } = source;
    require(field.is_some() == headers.is_empty(), path, "needs either `field` or `headers`")?;
    match field {
        Some(field) => require(
            field.split('.').all(|name| !name.is_empty()) && !field.contains('\0'),
            &format!("{path}.field"),
            "must be a name, or names joined by '.'",
        ),
        None => check_header_names(path, headers),
    }
}

fn check_header_names(parent: &str, names: &mut [String]) -> Result<(), String> {
    let path = format!("{parent}.headers");
    require((1..=MAX_HEADER_NAMES).contains(&names.len()), &path, "needs 1 to 4 names")?;
    let is_token_byte =
        |byte: u8| byte.is_ascii_alphanumeric() || b"!#$%&'*+-.^_`|~".contains(&byte);
    for name in names {
        *name = name.trim().to_ascii_lowercase();
        let is_token = !name.is_empty() && name.bytes().all(is_token_byte);
        require(is_token, &path, "holds something that is not a header name")?;
        require(!HTTP_HEADERS.contains(&name.as_str()), &path, "holds a header of HTTP itself")?;
    }
    Ok(())
}

fn check_one_job_per_header(scheme: &Scheme) -> Result<(), String> {
    let jobs = [
        ("signature.headers", Some(&scheme.signature.headers)),
        ("timestamp.headers", scheme.timestamp.as_ref().map(|format| &format.headers)),
        ("id.headers", scheme.id.as_ref().map(|source| &source.headers)),
        ("type.headers", scheme.event_type.as_ref().map(|source| &source.headers)),
    ];
    let mut seen = Vec::new();
    for (path, names) in jobs {
        for name in names.into_iter().flatten() {
            require(!seen.contains(&name), path, "repeats a header name")?;
            seen.push(name);
        }
    }
    Ok(())
}

fn require(holds: bool, path: &str, problem: &str) -> Result<(), String> {
    if holds { Ok(()) } else { Err(format!("{path}: {problem}")) }
}
