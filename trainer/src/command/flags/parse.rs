//! Parsers of values that several flags share.

use std::num::NonZeroUsize;
use std::ops::RangeInclusive;
use std::str::FromStr;

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};

use crate::device::Board;

/// A choice among the values of a library's enum, which knows nothing of clap.
pub fn choice<T: Copy + Send + Sync + 'static>(
    all: impl IntoIterator<Item = (impl Into<PossibleValue>, T)>,
) -> impl TypedValueParser<Value = T> {
    let named = all.into_iter().map(|(name, value)| (name.into(), value));
    let (names, values): (Vec<PossibleValue>, Vec<T>) = named.unzip();
    PossibleValuesParser::new(names.clone()).map(move |given| {
        let index = names.iter().position(|name| name.get_name() == given);
        values[index.expect("clap admits only these names")]
    })
}

/// A number that is valid, or else the error "expected a number `range`".
pub fn number<T: FromStr + Copy + Send + Sync + 'static>(
    is_valid: fn(T) -> bool,
    range: &'static str,
) -> impl TypedValueParser<Value = T> {
    move |text: &str| {
        let number = text.parse().ok().filter(|&number| is_valid(number));
        number.ok_or_else(|| format!("expected a number {range}"))
    }
}

/// A count within these bounds.
pub fn count(bounds: RangeInclusive<usize>) -> impl TypedValueParser<Value = NonZeroUsize> {
    move |text: &str| {
        let count = text
            .parse::<NonZeroUsize>()
            .ok()
            .filter(|count| bounds.contains(&count.get()));
        count.ok_or_else(|| {
            format!(
                "expected a number from {} to {}",
                bounds.start(),
                bounds.end()
            )
        })
    }
}

pub fn above_zero() -> impl TypedValueParser<Value = f32> {
    number(|n: f32| n.is_normal() && n > 0.0, "above 0")
}

pub fn board() -> impl TypedValueParser<Value = Board> {
    let name = |board: Board| PossibleValue::new(board.name()).help(board.core());
    choice(Board::ALL.iter().map(move |&board| (name(board), board)))
}

/// A number above zero, times the factor of the unit that follows it in any case.
fn with_unit(text: &str, factor: impl Fn(&str) -> Option<f64>) -> Option<f64> {
    let number = text.trim_end_matches(char::is_alphabetic);
    let factor = factor(&text[number.len()..].to_lowercase())?;
    let value = number.trim().replace('_', "").parse::<f64>().ok()? * factor;
    (1.0..1e15).contains(&value).then_some(value)
}

pub fn amount(text: &str) -> Result<u64, &'static str> {
    let amount = with_unit(text, |unit| match unit {
        "" | "b" => Some(1.0),
        "k" | "kb" | "kib" => Some(1024.0),
        "m" | "mb" | "mib" => Some(1024.0 * 1024.0),
        _ => None,
    });
    amount
        .map(|it| it as u64)
        .ok_or("expected an amount such as 16384, 16K or 1.5M")
}

pub fn hertz(text: &str) -> Result<f64, &'static str> {
    let hertz = with_unit(text, |unit| match unit {
        "" | "hz" => Some(1.0),
        "k" | "khz" => Some(1e3),
        "m" | "mhz" => Some(1e6),
        "g" | "ghz" => Some(1e9),
        _ => None,
    });
    // A bare 48 is meant in megahertz, and would make every model look hopeless.
    hertz
        .filter(|&it| it >= 1e4)
        .ok_or("expected a speed from 10kHz, such as 48MHz")
}
