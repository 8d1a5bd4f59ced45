//! Times and dates.

use jiff::civil::{DateTime, Time};
use jiff::{Timestamp, tz::Offset};

use super::error::Cause;
use super::number::{Notation, Value, is_digits};

/// A number as it is; a date as seconds since 1970, in UTC unless it has an offset; a time of day
/// as seconds since midnight.
pub(super) fn time(text: &str, notation: Notation) -> Result<f64, Cause> {
    match notation.value(text) {
        Value::Number(number) if number.is_finite() => Ok(number),
        Value::Missing => Err(Cause::Blank("time")),
        Value::Ambiguous => Err(Cause::AmbiguousNumber(text.into())),
        _ => seconds(text)
            .or_else(|| seconds(&as_iso(text)?))
            .ok_or_else(|| Cause::NotTime(text.into())),
    }
}

fn seconds(text: &str) -> Option<f64> {
    let instant = match (text.parse::<Timestamp>(), text.parse::<DateTime>()) {
        (Ok(instant), _) => instant,
        (_, Ok(civil)) => Offset::UTC.to_timestamp(civil).ok()?,
        _ if text.get(2..3) == Some(":") => {
            let time: Time = text.parse().ok()?;
            return Some(time.duration_since(Time::midnight()).as_secs_f64());
        }
        _ => return None,
    };
    Some(instant.as_duration().as_secs_f64())
}

/// Respells the dates that leave no doubt about day and month: `2024/03/01`, `01.03.2024` and
/// `1 Mar 2024`.
fn as_iso(text: &str) -> Option<String> {
    let text = text.strip_suffix(" UTC").unwrap_or(text);
    let (date, time) = match text.find(':') {
        Some(colon) => text.split_at(text[..colon].rfind([' ', 'T'])?),
        None => (text, " 00:00"),
    };
    let parts: Vec<_> = date.trim().split(['-', '/', '.', ' ']).collect();
    let (year, month, day) = match parts[..] {
        [year, month, day] if year.len() == 4 => (year, month, day),
        [day, month, year]
            if year.len() == 4 && (date.contains('.') || month_number(month).is_some()) =>
        {
            (year, month, day)
        }
        _ => return None,
    };
    let month = month_number(month).or(month.parse().ok())?;
    let (hour, rest) = time[1..].split_once(':')?;
    let rest = rest.replace(' ', "");
    Some(format!("{year}-{month:0>2}-{day:0>2}T{hour:0>2}:{rest}"))
}

fn month_number(name: &str) -> Option<usize> {
    const MONTHS: [&str; 12] = [
        "jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec",
    ];
    let start = name.get(..3)?;
    let month = MONTHS
        .iter()
        .position(|month| month.eq_ignore_ascii_case(start));
    month.map(|month| month + 1)
}

/// Whether a word has the shape of a date or a time of day, in any country's order.
pub(super) fn looks_like_date(text: &str) -> bool {
    let digits = |part: &str, lengths: &[usize]| lengths.contains(&part.len()) && is_digits(part);
    if let Some((hour, rest)) = text.split_once(':')
        && digits(hour, &[1, 2])
    {
        return rest.get(..2).is_some_and(|minute| digits(minute, &[2]));
    }
    let parts = text.split(['-', '/', '.', ' ', ',', 'T']);
    let mut parts = parts.filter(|part| !part.is_empty());
    let (Some(a), Some(b), Some(c)) = (parts.next(), parts.next(), parts.next()) else {
        return false;
    };
    let small = |part| digits(part, &[1, 2]) || month_number(part).is_some();
    small(b) && (digits(a, &[4]) && small(c) || small(a) && digits(c, &[2, 4]))
}
