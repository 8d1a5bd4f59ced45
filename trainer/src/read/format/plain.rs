//! A shortcut for the plainest lines of a run: bare decimals, and printable ASCII without quotes.
//!
//! It declines any other line, and gives the same bits as the ordinary reading for those it takes.

use super::Cells;
use crate::read::clock::Clock;

/// What a column holds in the rows of a run.
#[derive(Clone)]
pub(in crate::read) enum Expect {
    Anything,
    /// One text.
    Same,
    /// Numbers or missing values. With a list, the numbers have only these spellings.
    Numbers(Option<Vec<Box<str>>>),
    Times(Clock),
}

/// How a file's lines are written, if nothing decorates them.
#[derive(Clone, Copy)]
pub(super) struct Plain {
    pub separator: u8,
    pub decimal: u8,
    /// Whether a word can make a line count as damaged, in whichever column.
    pub skips_damage: bool,
}

impl Plain {
    /// Takes the line at the start of `rest`, if it goes on with the run of `latest`. It adds its
    /// numbers, and gives its time and the bytes that it has with the first of its ending.
    #[inline]
    pub fn line(
        self,
        mut rest: &[u8],
        (columns, latest): (&[Expect], &Cells),
        numbers: &mut Vec<f64>,
    ) -> Option<(Option<f64>, usize)> {
        let (bytes, mut time, mut has_number) = (rest.len(), None, false);
        // Anything else may start a comment.
        rest.first()
            .filter(|&&it| it.is_ascii_alphanumeric() || it == b'-')?;
        for (column, expected) in columns.iter().enumerate() {
            while let [b' ', later @ ..] = rest {
                rest = later;
            }
            let start = rest;
            match expected {
                Expect::Numbers(spellings) => {
                    let number = self.number(&mut rest);
                    let text = &start[..start.len() - rest.len()];
                    let is_known = |all: &Vec<Box<str>>| all.iter().any(|it| it.as_bytes() == text);
                    if number.is_some() && !spellings.as_ref().is_none_or(is_known) {
                        return None;
                    }
                    has_number |= number.is_some();
                    numbers.push(number.unwrap_or(f64::NAN));
                }
                Expect::Times(clock) if clock.pattern.is_none() => {
                    time = Some(self.number(&mut rest)?)
                }
                Expect::Same
                    if self
                        .text(&mut rest)
                        .iter()
                        .eq(latest.get(column)?.as_bytes()) => {}
                Expect::Anything if !self.skips_damage => _ = self.text(&mut rest),
                _ => return None,
            }
            let (next, is_last) = (*rest.split_off_first()?, column + 1 == columns.len());
            let is_due = if is_last {
                matches!(next, b'\n' | b'\r')
            } else {
                next == self.separator
            };
            if !is_due {
                return None;
            }
        }
        has_number.then_some((time, bytes - rest.len()))
    }

    #[inline]
    fn text<'a>(self, rest: &mut &'a [u8]) -> &'a [u8] {
        let is_inside =
            |&&byte: &&u8| matches!(byte, b' '..=b'~') && byte != b'"' && byte != self.separator;
        let text;
        (text, *rest) = rest.split_at(rest.iter().take_while(is_inside).count());
        text
    }

    /// Takes a number such as `-12.5`, or else nothing. Its digits and their power of ten are exact
    /// in an `f64`, so the quotient is correctly rounded.
    #[inline]
    fn number(self, rest: &mut &[u8]) -> Option<f64> {
        const POWERS: [f64; 16] = [
            1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
        ];
        let is_negative = rest.first() == Some(&b'-');
        let (mut own, mut whole) = (&rest[usize::from(is_negative)..], 0_i64);
        let mut digits = |own: &mut &[u8]| {
            let before = own.len();
            while let [digit @ b'0'..=b'9', later @ ..] = *own {
                whole = whole.wrapping_mul(10).wrapping_add((digit - b'0').into());
                *own = later;
            }
            Some(before - own.len()).filter(|&count| count > 0)
        };
        let (count, mut decimals) = (digits(&mut own)?, 0);
        if own.first() == Some(&self.decimal) && self.decimal != self.separator {
            own = &own[1..];
            decimals = digits(&mut own)?;
        }
        if count + decimals > 18 || whole > 1 << 53 {
            return None;
        }
        let size = whole as f64 / POWERS.get(decimals)?;
        *rest = own;
        Some(f64::from_bits(
            size.to_bits() | u64::from(is_negative) << 63,
        ))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig::with_cases(5000))]
        #[test]
        fn a_number_that_is_taken_has_the_bits_of_the_standard_library(text in r"-?[0-9]{0,12}(\.[0-9]{0,12})?") {
            let plain = Plain { separator: b',', decimal: b'.', skips_damage: false };
            let mut rest = text.as_bytes();
            match plain.number(&mut rest) {
                Some(number) => {
                    prop_assert!(rest.is_empty());
                    prop_assert_eq!(Ok(number.to_bits()), text.parse().map(f64::to_bits));
                }
                None => prop_assert_eq!(rest, text.as_bytes()),
            }
        }
    }
}
