//! Numbers, with a decimal point or a decimal comma.

use super::error::Cause;
use super::options::Decimal::{self, Comma, Point};
use super::word;

/// What a cell holds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Value {
    /// Never NaN, though it may be infinite.
    Number(f64),
    /// A number whose mark may be decimal or may group thousands, as in `1,234`.
    Ambiguous,
    Missing,
    Word,
}

/// How a file writes its numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Notation {
    /// Nothing is known. A point is decimal, and so is a comma that cannot group thousands.
    Open,
    /// The decimal mark is known. The other one is not expected, and is not guessed at.
    Plain(Decimal),
    /// The decimal mark is known, and so is that the other one groups thousands.
    Grouped(Decimal),
}

impl Notation {
    pub const POINT: Self = Self::Plain(Point);

    /// The notation that these cells prove, if any. `likely` settles cells such as `1,234`.
    pub fn of<'a>(cells: impl Iterator<Item = &'a str>, likely: Option<Decimal>) -> Self {
        let (mut points, mut commas, mut unsure_commas) = (0, 0, 0);
        for text in cells.filter(|text| text.contains([',', '.'])) {
            let fits = |decimal| spelled(text, decimal).is_some();
            let (decimal, count) = match (fits(Point), fits(Comma)) {
                (true, false) => (Point, &mut points),
                (false, true) => (Comma, &mut commas),
                (both, _) => {
                    unsure_commas += usize::from(both && text.contains(','));
                    continue;
                }
            };
            // A lone kind of mark proves less: `10.100.200` may be a version or an address.
            if text.contains('.') && text.contains(',') {
                return Self::Grouped(decimal);
            }
            *count += usize::from(!text.contains(marks(decimal).1));
        }
        match likely {
            _ if commas > points => Self::Plain(Comma),
            _ if points > 0 => Self::POINT,
            Some(decimal) if unsure_commas > 0 => Self::Plain(decimal),
            _ => Self::Open,
        }
    }

    pub fn has_decimal_comma(self) -> bool {
        matches!(self, Self::Plain(Comma) | Self::Grouped(Comma))
    }

    #[inline]
    pub fn value(self, text: &str) -> Value {
        if !self.has_decimal_comma()
            && let Ok(number) = text.parse::<f64>()
        {
            return match number.is_nan() {
                true => Value::Missing,
                false => Value::Number(number),
            };
        }
        self.rare_value(text)
    }

    fn rare_value(self, text: &str) -> Value {
        if word::is_missing(text) {
            return Value::Missing;
        }
        if let Some(digits) = text.strip_prefix("0x")
            && let Ok(whole) = u32::from_str_radix(digits, 16)
        {
            return Value::Number(whole.into());
        }
        let number = match self {
            Self::Grouped(decimal) => spelled(text, decimal),
            Self::Plain(decimal) if !text.contains(marks(decimal).1) => spelled(text, decimal),
            Self::Plain(_) => None,
            Self::Open => match (spelled(text, Point), spelled(text, Comma)) {
                (Some(_), Some(_)) if text.contains(',') => None,
                (point, comma) => point.or(comma),
            },
        };
        match number {
            Some(number) => Value::Number(number),
            None if spelled(text, Point).is_none() => Value::Word,
            None if spelled(text, Comma).is_none() => Value::Word,
            None => Value::Ambiguous,
        }
    }

    /// The cell as a model's input, with NaN for a missing one.
    #[inline]
    pub fn input(self, text: &str) -> Result<f32, Cause> {
        match self.value(text) {
            // Adding zero turns −0 into 0, which is what a sparse row would hold.
            Value::Number(number) if (number as f32).is_finite() => Ok(number as f32 + 0.0),
            Value::Number(_) => Err(Cause::Infinite(text.into())),
            Value::Missing => Ok(f32::NAN),
            Value::Ambiguous => Err(Cause::AmbiguousNumber(text.into())),
            Value::Word => Err(Cause::NotNumber(text.into())),
        }
    }

    /// The cell as a label's value, with `None` for an unknown one.
    pub fn label(self, text: &str) -> Result<Option<bool>, Cause> {
        let on = match self.value(text) {
            Value::Missing => return Ok(None),
            Value::Number(1.0) => Some(true),
            Value::Number(0.0 | -1.0) => Some(false),
            _ => word::label(text),
        };
        on.map(Some).ok_or_else(|| Cause::NotLabel(text.into()))
    }
}

pub(super) fn is_digits(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_digit())
}

/// The decimal mark, and the other one.
fn marks(decimal: Decimal) -> (char, char) {
    match decimal {
        Point => ('.', ','),
        Comma => (',', '.'),
    }
}

/// The number, if `text` is one with this decimal mark and with any thousands properly grouped.
fn spelled(text: &str, decimal: Decimal) -> Option<f64> {
    let (mark, other) = marks(decimal);
    let groups = [other, ' ', '\'', '’'];
    let (sign, digits) = match text.strip_prefix(['-', '−']) {
        Some(digits) => ("-", digits),
        None => ("", text),
    };
    let (whole, fraction) = digits.split_once(mark).unwrap_or((digits, ""));
    if !whole.starts_with(|c: char| c.is_ascii_digit() || c == '+') && !whole.is_empty()
        || text.ends_with(',')
    {
        return None;
    }
    let mut plain = String::with_capacity(text.len());
    plain.push_str(sign);
    if whole.contains(groups) {
        for (k, group) in whole.trim_start_matches('+').split(groups).enumerate() {
            let fits = match k {
                0 => (1..=3).contains(&group.len()) && !group.starts_with('0'),
                _ => group.len() == 3,
            };
            if !fits || !is_digits(group) {
                return None;
            }
            plain.push_str(group);
        }
    } else {
        plain.push_str(whole);
    }
    if whole.len() < digits.len() {
        plain.push('.');
        plain.push_str(fraction);
    }
    plain.parse().ok().filter(|number: &f64| !number.is_nan())
}

/// Whether a word is a number in a dress that is not read: `12.5 V`, `40%`, `$3`, `(7.5)`.
pub(super) fn is_dressed(text: &str) -> bool {
    let bare = text.trim_start_matches(['-', '−', '+', '(', '$', '€', '£', '¥', '<', '>', ' ']);
    let unit = bare.trim_start_matches(|c: char| c.is_numeric() || ".,' ".contains(c));
    let base = unit.trim_end_matches(['2', '3']);
    let is_unit = unit.chars().count() <= 6 && !base.contains(|c: char| c.is_ascii_digit());
    bare.starts_with(char::is_numeric) && is_unit
}
