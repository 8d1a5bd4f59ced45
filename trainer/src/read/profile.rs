//! What the cells of one column are like, and what that makes of the column.

use std::collections::{BTreeSet, HashSet};
use std::hint::select_unpredictable;

use super::column::{Omission, Role};
use super::error::{Cause, ReadError};
use super::format::{Expect, Field, Header, Type};
use super::number::{self, Notation, Value};
use super::word::{self, NameHint};
use super::{clock, limits};
use crate::Setting;
use crate::data::Encoding;

/// Up to this many distinct values are few: they may be categories, even if they hold digits.
const FEW: usize = 16;
/// Whole numbers that never repeat in so many rows are taken never to repeat.
const SERIALS: usize = 1 << 16;
/// A channel that rises for fewer rows may be a sensor on a slope.
const COUNTED_STEPS: usize = 100;

/// How a column's cells are taken.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Reading {
    #[default]
    Either,
    Numbers,
    Words,
    /// As words, among which `NA` is a declared value.
    DeclaredWords,
}

#[derive(Default)]
pub(super) struct Profile {
    reading: Reading,
    is_log: bool,
    /// Cells that were seen. Sparse rows leave out zeros.
    cells: usize,
    pub missing: usize,
    /// Cells that are neither zero, no nor missing.
    pub set: usize,
    pub least: f64,
    pub greatest: f64,
    numbers: usize,
    /// The spellings of the numbers, while they are few.
    numerals: Option<Vec<Box<str>>>,
    words: Option<Box<Words>>,
    sequence: Option<Box<Sequence>>,
}

struct Words {
    count: usize,
    dates: usize,
    dressed_numbers: usize,
    /// Stops growing one past the limit.
    distinct: BTreeSet<String>,
    /// The error to give if the column is one of numbers after all.
    first: ReadError,
}

/// Watches a column that may number the rows or hold their times.
#[derive(Default)]
struct Sequence {
    hint: Option<NameHint>,
    last: Option<f64>,
    rises: usize,
    falls: usize,
    /// The latest rise, and how many were within a factor of 3 of the one before.
    rise: f64,
    steady_rises: usize,
    steps: usize,
    whole: bool,
    /// The values so far, until one repeats.
    serials: Option<HashSet<i64>>,
}

impl Profile {
    pub fn new(field: &Field, column: usize, asked: Option<Setting>, is_log: bool) -> Self {
        let reading = match (asked, &field.kind) {
            (Some(Setting::Numbers), _) => Reading::Numbers,
            (_, Type::Nominal(_)) => Reading::DeclaredWords,
            (Some(Setting::Categories), _) | (_, Type::Text | Type::Date(_)) => Reading::Words,
            (_, Type::Number | Type::Sample) => Reading::Numbers,
            _ => Reading::Either,
        };
        let hint = word::hint(&field.name);
        let may_number_rows = hint.is_some() || column == 0;
        let is_watched =
            asked.is_none() && field.kind != Type::Sample && (may_number_rows || is_log);
        let sequence = is_watched.then(|| Sequence {
            hint,
            whole: true,
            serials: may_number_rows.then(HashSet::new),
            ..Sequence::default()
        });
        Self {
            reading,
            is_log,
            least: f64::INFINITY,
            greatest: f64::NEG_INFINITY,
            numerals: (reading == Reading::Either).then(Vec::new),
            sequence: sequence.map(Box::new),
            ..Self::default()
        }
    }

    /// Takes in a cell, and gives its number or NaN. `at` gives a cause the cell's place.
    #[inline]
    pub fn add(
        &mut self,
        text: &str,
        notation: Notation,
        at: impl Fn(Cause) -> ReadError,
    ) -> Result<f64, ReadError> {
        self.cells += 1;
        match notation.value(text) {
            _ if self.reading == Reading::DeclaredWords && !matches!(text, "" | "?") => {
                self.add_word(text, at);
            }
            Value::Missing => self.missing += 1,
            _ if self.reading == Reading::Words => self.add_word(text, at),
            Value::Number(x) if self.is_log && (x as f32).is_infinite() => self.missing += 1,
            Value::Number(number) => {
                self.add_numeral(text);
                self.add_number(number);
                return Ok(number);
            }
            Value::Ambiguous => return Err(at(Cause::AmbiguousNumber(text.into()))),
            Value::Word if self.reading == Reading::Either => self.add_word(text, at),
            Value::Word => return Err(at(Cause::NotNumber(text.into()))),
        }
        Ok(f64::NAN)
    }

    /// What later cells of a log must be like for their numbers to say all about them. A column
    /// that has had a word is no channel of numbers.
    pub fn expect(&self) -> Expect {
        match (self.reading, &self.words) {
            (Reading::Either | Reading::Numbers, None) => Expect::Numbers(self.numerals.clone()),
            _ => Expect::Same,
        }
    }

    /// Takes in the numbers of such cells.
    pub fn add_numbers(&mut self, numbers: impl Iterator<Item = f64>) {
        for number in numbers {
            self.cells += 1;
            match (number as f32).is_finite() {
                true => self.add_number(number),
                false => self.missing += 1,
            }
        }
    }

    /// Takes in a value of a format that has no text.
    pub fn add_sample(&mut self, value: f32) {
        self.add_numbers([value.into()].into_iter());
    }

    /// Whether a cell's number says all about it.
    pub fn takes_numbers(&self) -> bool {
        matches!(self.reading, Reading::Either | Reading::Numbers)
    }

    /// Takes in such a cell of a table in memory, as [`Self::add`] would its text.
    #[inline]
    pub fn add_unspelled(&mut self, number: f64) {
        self.cells += 1;
        let is_new = |known: &Vec<Box<str>>| known.iter().all(|it| it.parse() != Ok(number));
        if self.numerals.as_ref().is_some_and(is_new) {
            self.add_numeral(&number.to_string());
        }
        self.add_number(number);
    }

    /// A counter may start again with each file.
    pub fn start_file(&mut self) {
        if let Some(sequence) = self.sequence.as_mut().filter(|_| self.is_log) {
            sequence.last = None;
        }
    }

    #[inline]
    fn add_numeral(&mut self, text: &str) {
        match &mut self.numerals {
            Some(numerals) if numerals.iter().any(|known| **known == *text) => {}
            Some(numerals) if numerals.len() < FEW => numerals.push(text.into()),
            numerals => *numerals = None,
        }
    }

    #[inline]
    fn add_number(&mut self, number: f64) {
        self.numbers += 1;
        self.set += usize::from(number as f32 != 0.0);
        self.least = self.least.min(number);
        self.greatest = self.greatest.max(number);
        if let Some(sequence) = &mut self.sequence {
            sequence.add(number);
        }
    }

    fn add_word(&mut self, text: &str, at: impl Fn(Cause) -> ReadError) {
        let words = self.words.get_or_insert_with(|| {
            Box::new(Words {
                count: 0,
                dates: 0,
                dressed_numbers: 0,
                distinct: BTreeSet::new(),
                first: at(Cause::StrayWord(text.into())),
            })
        });
        words.count += 1;
        if self.reading != Reading::DeclaredWords {
            words.dates += usize::from(clock::looks_like_date(text));
            words.dressed_numbers += usize::from(number::is_dressed(text));
        }
        if words.distinct.len() <= limits::CATEGORIES && !words.distinct.contains(text) {
            words.distinct.insert(text.into());
        }
        self.set += usize::from(word::flag(text) != Some(false));
    }

    /// Whether the column could be a label.
    pub fn is_binary(&self) -> bool {
        let is_label = |text: &str| Notation::Open.label(text).is_ok();
        let mut words = self.words.iter().flat_map(|words| &words.distinct);
        let numerals = self.numerals.as_ref();
        let has_binary_numbers = match self.reading {
            Reading::Either => numerals.is_some_and(|all| all.iter().all(|text| is_label(text))),
            _ => self.numbers == 0 || self.greatest == 1.0 && [0.0, 1.0].contains(&self.least),
        };
        self.cells > self.missing && has_binary_numbers && words.all(|text| is_label(text))
    }

    /// The role of a column that may be a feature, in a file of so many rows.
    pub fn decide(
        &mut self,
        header: &Header,
        column: usize,
        asked: Option<Setting>,
        rows: usize,
    ) -> Result<Role, ReadError> {
        let field = &header.fields[column];
        if self.cells < rows {
            (self.least, self.greatest) = (self.least.min(0.0), self.greatest.max(0.0));
        }
        let omission = match (asked, &field.kind) {
            _ if self.missing == rows => Some(Omission::Empty),
            (Some(_), _) => None,
            // Of several files, only some may end their rows with a separator.
            (None, Type::Unnamed) if self.missing == self.cells => Some(Omission::Empty),
            (None, Type::Date(_)) => Some(Omission::Date),
            (None, Type::Unnamed) => Some(Omission::Unnamed),
            (None, _) if self.numbers == rows => self.sequence_omission(),
            (None, _) => None,
        };
        if let Some(omission) = omission {
            return Ok(Role::LeftOut(omission));
        }
        let is_binary =
            self.reading != Reading::DeclaredWords && self.is_binary() && self.least >= 0.0;
        let Some(words) = self.words.take() else {
            return Ok(Role::Feature(match field.kind {
                Type::Flag => Encoding::Flag,
                _ => Encoding::Number,
            }));
        };
        if asked == Some(Setting::Categories) {
            if words.distinct.len() > limits::CATEGORIES {
                let cause = Cause::TooMany("categories", limits::CATEGORIES);
                return Err(header.place.in_column(&field.name).error(cause));
            }
            return Ok(self.categories(*words));
        }
        if is_binary && words.distinct.iter().all(|text| word::flag(text).is_some()) {
            return Ok(Role::Feature(Encoding::Flag));
        }
        self.decide_text(*words)
    }

    fn decide_text(&mut self, words: Words) -> Result<Role, ReadError> {
        let distinct = words.distinct.len();
        if words.dates * 2 > words.count + self.numbers {
            return Ok(Role::LeftOut(Omission::Date));
        }
        let are_measures = words.dressed_numbers * 2 > words.count
            && (distinct > FEW || words.distinct.iter().any(|text| text.contains(['.', ','])));
        if self.reading == Reading::Either && (self.numbers >= words.count || are_measures) {
            return Err(words.first);
        }
        let never_repeats = distinct == words.count && distinct > 4;
        let seldom_repeats = distinct > FEW && distinct * 2 > words.count;
        if never_repeats || seldom_repeats || distinct > limits::CATEGORIES {
            return Ok(Role::LeftOut(Omission::Identifier));
        }
        // A sensor that mostly says `ERR` is still a sensor.
        let numerals = self.numerals.as_ref().map(Vec::len);
        if self.numbers > 0 && numerals.is_none_or(|numerals| numerals > distinct) {
            return Err(words.first);
        }
        if distinct == 1 && self.numbers == 0 {
            return Ok(Role::LeftOut(Omission::Constant));
        }
        Ok(self.categories(words))
    }

    fn categories(&mut self, words: Words) -> Role {
        self.set = words.count + self.numbers;
        let mut all = words.distinct;
        all.extend(self.numerals.take().into_iter().flatten().map(String::from));
        Role::Feature(Encoding::Categories(all.into_iter().collect()))
    }

    fn sequence_omission(&self) -> Option<Omission> {
        let sequence = self.sequence.as_ref().filter(|_| self.numbers > 4)?;
        let is_serial = sequence.whole && sequence.serials.is_some();
        let span = self.greatest - self.least + 1.0;
        let is_identifier = match sequence.hint {
            Some(NameHint::Stamp) => return Some(Omission::Date),
            Some(NameHint::Clock) if sequence.runs_one_way() && self.numerals_vary() => {
                return Some(Omission::Date);
            }
            Some(NameHint::Identifier) => sequence.whole && span > 2.0,
            Some(NameHint::Index) => is_serial,
            _ => is_serial && span == self.numbers as f64 && self.numbers > FEW,
        };
        let is_counter =
            self.is_log && sequence.counts(self.least == 0.0 && (span as u64).is_power_of_two());
        (is_identifier.then_some(Omission::Identifier)).or(is_counter.then_some(Omission::Counter))
    }

    /// A sorted file makes any column of a few settings look like a clock.
    fn numerals_vary(&self) -> bool {
        (self.numerals.as_ref()).is_none_or(|numerals| numerals.len() == self.numbers)
    }
}

impl Sequence {
    /// A clock may start again with each run.
    fn runs_one_way(&self) -> bool {
        self.rises.min(self.falls) * 10 < self.rises.max(self.falls)
    }

    /// Whether it rises steadily from row to row, as no sensor does. Only a counter of a
    /// few bits wraps often.
    fn counts(&self, fills_bits: bool) -> bool {
        self.steps >= COUNTED_STEPS
            && self.steady_rises * 10 >= self.steps * 9
            && (self.falls * 200 <= self.steps || self.whole && fills_bits)
    }

    /// A sensor's noise would defeat the branch predictor, so this does not branch on a rise.
    #[inline]
    fn add(&mut self, number: f64) {
        if let Some(last) = self.last.replace(number) {
            self.steps += 1;
            let (before, rise) = (self.rise, number - last);
            let is_steady = (rise >= before / 3.0) & (rise <= before * 3.0);
            self.steady_rises += usize::from((number > last) & is_steady);
            self.rise = select_unpredictable(number > last, rise, before);
            self.rises += usize::from(number > last);
            self.falls += usize::from(number < last);
        }
        self.whole = self.whole && number.fract() == 0.0;
        if let Some(serials) = &mut self.serials
            && serials.len() < SERIALS
            && !(self.whole && serials.insert(number as i64))
        {
            self.serials = None;
        }
    }
}
