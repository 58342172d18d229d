//! Reads a key's `validUntil`.

use time::format_description::BorrowedFormatItem;
use time::format_description::well_known::Rfc3339;
use time::macros::format_description;
use time::parsing::Parsed;
use time::{Date, OffsetDateTime, Time, UtcOffset};

use crate::failure::SecretProblem;
use crate::limits::LATEST_MS;

/// March 1973 in milliseconds, but the year 5138 in seconds.
const SMALLEST_PLAUSIBLE_MS: f64 = 1e11;

const ISO_8601: &[BorrowedFormatItem] = format_description!(
    version = 2,
    "[year][optional [-]][month][optional [-]][day]\
     [optional [[first [T][ ]][hour][optional [:]][minute]\
     [optional [[optional [:]][second][optional [[first [.][,]][subsecond]]]]]\
     [optional [[optional [ ]][first [Z][UTC]\
     [[offset_hour sign:mandatory][optional [[optional [:]][offset_minute]]]]]]]]]"
);

#[derive(Clone, Copy)]
pub enum ValidUntil<'a> {
    Forever,
    Date(f64),
    Number(f64),
    Text(&'a str),
}

impl ValidUntil<'_> {
    /// The first instant, in Unix milliseconds, at which the key no longer works.
    pub fn to_ms(self) -> Result<f64, SecretProblem> {
        match self {
            Self::Forever => Ok(f64::INFINITY),
            Self::Date(ms) if !ms.is_nan() => Ok(ms),
            Self::Number(ms) if ms < SMALLEST_PLAUSIBLE_MS => Err(SecretProblem::ExpiryInSeconds),
            Self::Number(ms) if ms <= LATEST_MS => Ok(ms),
            Self::Text(text) => parse(text.trim()).ok_or(SecretProblem::ExpiryUnreadable),
            Self::Date(_) | Self::Number(_) => Err(SecretProblem::ExpiryUnreadable),
        }
    }
}

fn parse(text: &str) -> Option<f64> {
    // `webhooks.verify` reads this on every call, and the strict parser is several times faster.
    OffsetDateTime::parse(text, &Rfc3339).ok().or_else(|| parse_loosely(text)).map(unix_ms)
}

pub fn unix_ms(instant: OffsetDateTime) -> f64 {
    instant.unix_timestamp() as f64 * 1000.0 + f64::from(instant.millisecond())
}

fn parse_loosely(text: &str) -> Option<OffsetDateTime> {
    // `time` reads a leading `-` as a year before Christ.
    text.bytes().next().filter(u8::is_ascii_digit)?;
    let mut parsed = Parsed::new();
    if !parsed.parse_items(text.to_ascii_uppercase().as_bytes(), ISO_8601).ok()?.is_empty() {
        return None;
    }
    let time = match parsed.hour_24() {
        Some(_) => Time::try_from(parsed).ok()?,
        None => Time::MIDNIGHT,
    };
    let offset = match parsed.offset_hour() {
        Some(_) => UtcOffset::try_from(parsed).ok()?,
        None => UtcOffset::UTC,
    };
    Some(Date::try_from(parsed).ok()?.with_time(time).assume_offset(offset))
}
