//! The signed time, and the window around the receiver's clock.

use crate::envelope::Envelope;
use crate::failure::Failure;
use crate::scheme::{Scheme, Unit};

/// As many as the largest JavaScript date has.
const MAX_DIGITS: usize = 16;
const DAY_MS: f64 = 86_400_000.0;

/// The last millisecond of the year 9999. No tolerance lets a later time pass.
pub const LATEST_MS: f64 = 253_402_300_799_999.0;

#[derive(Clone, Copy)]
pub struct Clock {
    pub now_ms: f64,
    pub tolerance_seconds: f64,
}

impl Unit {
    pub(crate) fn in_ms(self) -> f64 {
        match self {
            Self::Seconds => 1000.0,
            Self::Milliseconds => 1.0,
        }
    }
}

/// The signed time in Unix milliseconds, if the scheme has one and it is inside the window.
pub fn check(scheme: &Scheme, envelope: &Envelope, clock: Clock) -> Result<Option<f64>, Failure> {
    let Some(format) = &scheme.timestamp else { return Ok(None) };
    if envelope.timestamps_conflict {
        return Err(Failure::TimestampsConflict);
    }
    let count = envelope.timestamp.and_then(parse).ok_or(Failure::TimestampMalformed)?;
    let signed_at = count * format.unit.in_ms();
    let skew_ms = clock.now_ms - signed_at;
    if skew_ms.abs() / 1000.0 <= clock.tolerance_seconds && signed_at <= LATEST_MS {
        return Ok(Some(signed_at));
    }
    let is_today = |unit: &Unit| (clock.now_ms - count * unit.in_ms()).abs() < DAY_MS;
    Err(Failure::TimestampExpired {
        skew_ms,
        tolerance_seconds: clock.tolerance_seconds,
        wrong_unit: [Unit::Seconds, Unit::Milliseconds]
            .into_iter()
            .find(|unit| *unit != format.unit && is_today(unit)),
    })
}

fn parse(digits: &[u8]) -> Option<f64> {
    if digits.is_empty() || digits.len() > MAX_DIGITS {
        return None;
    }
    let append = |count: u64, digit: &u8| {
        digit.is_ascii_digit().then(|| count * 10 + u64::from(digit - b'0'))
    };
    digits.iter().try_fold(0, append).map(|count| count as f64)
}
