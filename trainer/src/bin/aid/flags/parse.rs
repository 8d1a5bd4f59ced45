//! Parsers of values that several flags share.

use std::num::NonZeroUsize;
use std::ops::RangeInclusive;
use std::str::FromStr;

use aid_trainer::device::Board;
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};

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
