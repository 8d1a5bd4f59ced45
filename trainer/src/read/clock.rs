//! Reads the cells of a time column: numbers, dates and times of day.

use jiff::civil::{Date, DateTime, Time};
use jiff::fmt::strtime;
use jiff::tz::Offset;
use jiff::{SignedDuration, Timestamp};

use super::error::Cause;
use super::number::{Notation, Value, is_digits};
use super::word;
use crate::data::DateOrder;

/// Dates that can be read only one way, with `-` for any mark between their parts.
const DATES: [&str; 7] = [
    "%Y-%m-%d", "%Y-%b-%d", "%Y-%B-%d", "%d-%b-%Y", "%d-%B-%Y", "%b-%d-%Y", "%B-%d-%Y",
];
/// As C's `asctime` writes them.
const ASCTIME: &str = "%a %b %d %H:%M:%S%.f %Y";
/// Times that ISO 8601 does not have.
const TIMES: [&str; 4] = ["%H:%M:%S%.f", "%I:%M:%S%.f%p", "%I:%M%p", "%H:%M:%S:%f"];

/// The reader of one time column.
#[derive(Clone, Debug, Default)]
pub(super) struct Clock {
    /// A pattern for `strptime`, which is tried first.
    pub pattern: Option<String>,
    /// The first date that can be read only one way settles it.
    pub order: Option<DateOrder>,
    /// The seconds in one unit of its times, if the user, its name or its first cell has shown it.
    pub unit: Option<f64>,
    /// Whether its first cell was a date or a time of day; `None` before that cell.
    pub has_dates: Option<bool>,
}

impl Clock {
    /// A number as it is; a date as seconds since 1970, in UTC unless it has an offset; a time of
    /// day as seconds since midnight.
    pub fn time(&mut self, text: &str, notation: Notation) -> Result<f64, Cause> {
        let by_pattern = self.pattern.as_deref().and_then(|it| by_pattern(it, text));
        let (time, is_date) = match (by_pattern, notation.value(text)) {
            (Some(seconds), _) => (seconds, true),
            (_, Value::Number(number)) if number.is_finite() => (number, false),
            (_, Value::Missing) => return Err(Cause::Blank("time")),
            (_, Value::Ambiguous) => return Err(Cause::AmbiguousNumber(text.into())),
            _ => (self.date(text)?, true),
        };
        if self.has_dates.is_none() {
            self.has_dates = Some(is_date);
            self.unit = is_date.then_some(1.0).or(self.unit).or(unit_of_epoch(time));
        }
        Ok(time)
    }

    fn date(&mut self, text: &str) -> Result<f64, Cause> {
        if let Some(seconds) = iso(text) {
            return Ok(seconds);
        }
        // A stopwatch goes on past 24 hours.
        let elapsed = || {
            text.parse::<SignedDuration>()
                .ok()
                .filter(|_| text.matches(':').count() == 2)
        };
        if let Some(seconds) = elapsed()
            .map(|it| it.as_secs_f64())
            .or_else(|| by_pattern(ASCTIME, text))
        {
            return Ok(seconds);
        }
        let not_time = || Cause::NotTime(text.into());
        let (date, time) = match text.find(':').map(|at| text[..at].rfind([' ', 'T', '_'])) {
            Some(Some(end)) => (&text[..end], &text[end + 1..]),
            Some(None) => ("1970-01-01", text),
            None => (text, "00:00"),
        };
        let date = match (self.order, readings(date)) {
            (_, [None, None]) => None,
            (_, [Some(a), Some(b)]) if a == b => Some(a),
            (Some(order), readings) => readings[order as usize],
            (None, [Some(_), Some(_)]) => return Err(Cause::AmbiguousDate(text.into())),
            (None, [day_first, month_first]) => {
                let order = day_first.map_or(DateOrder::MonthFirst, |_| DateOrder::DayFirst);
                self.order = Some(order);
                day_first.or(month_first)
            }
        };
        let (date, time) = date.zip(as_iso_time(time)).ok_or_else(not_time)?;
        iso(&format!("{date}T{time}")).ok_or_else(not_time)
    }
}

fn by_pattern(pattern: &str, text: &str) -> Option<f64> {
    let mut parts = strtime::parse(pattern, text).ok()?;
    // A pattern such as `%M:%S` leaves out the larger units.
    parts.set_hour(parts.hour().or(Some(0))).ok()?;
    parts.set_minute(parts.minute().or(Some(0))).ok()?;
    let civil = || {
        let date = match parts.day().or(parts.day_of_year().map(|_| 1)) {
            Some(_) => parts.to_date().ok()?,
            None => Date::constant(1970, 1, 1),
        };
        let time = parts.to_time().ok()?;
        Offset::UTC.to_timestamp(date.to_datetime(time)).ok()
    };
    let instant = parts.to_timestamp().ok().or_else(civil)?;
    Some(instant.as_duration().as_secs_f64())
}

fn iso(text: &str) -> Option<f64> {
    let civil = || {
        Offset::UTC
            .to_timestamp(text.parse::<DateTime>().ok()?)
            .ok()
    };
    let instant = text.parse::<Timestamp>().ok().or_else(civil)?;
    Some(instant.as_duration().as_secs_f64())
}

/// The date if its day comes first, and if its month does.
fn readings(text: &str) -> [Option<Date>; 2] {
    let parts = text.split(['-', '/', '.', ' ', ',']);
    let parts = Vec::from_iter(parts.filter(|part| !part.is_empty()));
    let (dashed, has_short_year) = (parts.join("-"), parts.iter().all(|part| part.len() != 4));
    let read = |pattern: &str| match has_short_year {
        true if pattern.starts_with("%Y") => None,
        true => Date::strptime(pattern.replace('Y', "y"), &dashed).ok(),
        false => Date::strptime(pattern, &dashed)
            .ok()
            .filter(|it| it.year() >= 1000),
    };
    // Where dates have dots, the day comes first.
    let dotted = || read("%d-%m-%Y").filter(|_| text.contains('.'));
    match DATES.into_iter().find_map(read).or_else(dotted) {
        Some(date) => [Some(date); 2],
        None => [read("%d-%m-%Y"), read("%m-%d-%Y")],
    }
}

/// Whether the day and the month could change places in dates that are written so.
pub(super) fn has_two_orders(text: &str) -> bool {
    let mut parts = text.split(['/', '-']);
    let is_small = |part: &str| part.len() <= 2 && is_digits(part);
    parts.next().is_some_and(is_small) && parts.next().is_some_and(is_small)
}

/// A time of day, and any offset, as ISO 8601 spells them.
fn as_iso_time(text: &str) -> Option<String> {
    let mut text = text.strip_suffix(" UTC").unwrap_or(text).replace(' ', "");
    // After a colon, `20` may be 20 ms or 200 ms.
    if (text.split(':').nth(3)).is_some_and(|rest| is_digits(rest) && rest.len() < 3) {
        return None;
    }
    if let Some(time) = TIMES.iter().find_map(|it| Time::strptime(it, &text).ok()) {
        return Some(time.to_string());
    }
    // No clock resolves less than a nanosecond.
    if let Some(mark) = text.find(['.', ',']) {
        let digits = text[mark + 1..]
            .bytes()
            .take_while(u8::is_ascii_digit)
            .count();
        text.drain(mark + 1 + digits.min(9)..mark + 1 + digits);
    }
    let (hour, rest) = text.split_once(':')?;
    Some(format!("{hour:0>2}:{rest}"))
}

/// Whether so many seconds since 1970 are an instant of the years 2010 to 2039.
pub(super) fn is_recent(seconds: f64) -> bool {
    (1.26e9..2.2e9).contains(&seconds)
}

/// The unit below the second in which `time` is a recent instant.
fn unit_of_epoch(time: f64) -> Option<f64> {
    [1e-3, 1e-6, 1e-9]
        .into_iter()
        .find(|unit| is_recent(time * unit))
}

/// The seconds in the unit that a clock's name gives, as `millis` and `t [µs]` do.
pub(super) fn unit_of_name(name: &str) -> Option<f64> {
    let unit = |word: &String| {
        let endings = ["seconds", "second", "secs", "sec", "s"];
        match endings
            .iter()
            .find_map(|it| word.strip_suffix(it))
            .unwrap_or(word)
        {
            "" if !word.is_empty() => Some(1.0),
            "m" if word != "m" => Some(1e-3),
            "u" | "µ" | "μ" if word.chars().count() > 1 => Some(1e-6),
            "n" if word != "n" => Some(1e-9),
            "milli" => Some(1e-3),
            "micro" => Some(1e-6),
            "nano" => Some(1e-9),
            "min" | "minute" => Some(60.0),
            "h" | "hr" | "hour" => Some(3600.0),
            _ => None,
        }
    };
    word::words(name).iter().rev().find_map(unit)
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
    let is_month = |part: &str| {
        part.get(..3)
            .is_some_and(|it| strtime::parse("%b", it).is_ok())
    };
    let small = |part| digits(part, &[1, 2]) || is_month(part);
    small(b) && (digits(a, &[4]) && small(c) || small(a) && digits(c, &[2, 4]))
}
