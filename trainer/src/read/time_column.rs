//! Finds a file's clock, and gives the time of each row.

use super::clock::{self, Clock};
use super::error::{Cause, Namer, ReadError};
use super::format::{ARRIVAL, Cells, Header, Source, Type};
use super::input::Input;
use super::options::{Purpose, ReadOptions, TimeUnit};
use crate::Setting;
use crate::data::DateOrder;
use crate::data::pace::Timebase;

pub(super) struct TimeColumn {
    pub column: usize,
    pub clock: Clock,
    /// The rate, if the times are not in the file but follow from it.
    rate: Option<f64>,
    is_arrival: bool,
    /// Whether the user has named the column, and not its unit.
    lacks_unit: bool,
}

impl TimeColumn {
    /// The column that the options name, or else the one that a model remembers, or else the
    /// file's own clock.
    pub fn find(header: &Header, options: &ReadOptions) -> Result<Option<Self>, ReadError> {
        let finder = header.finder();
        let named = match (&options.time, &options.known.time) {
            // The name is then that of a reference file's clock.
            (Some(name), _) if header.rate.is_some() => finder.optional(name)?,
            (Some(name), _) => Some(finder.required(name, Namer::Setting(Setting::Time))?),
            (None, Some(name)) => finder.optional(name)?,
            (None, None) => None,
        };
        let arrival = || {
            finder
                .all(ARRIVAL)
                .first()
                .copied()
                .filter(|_| options.is_log)
        };
        let own = header.column_of(&Type::Clock).or_else(arrival);
        // Times of arrival would seem full of gaps to a model that has not seen the like.
        let serves = |name: &String| {
            !options.ignore.contains(name)
                && (name != ARRIVAL || options.purpose == Purpose::Training)
        };
        let own = own.filter(|&own| serves(&header.fields[own].name));
        Ok(named.or(own).map(|column| {
            let field = &header.fields[column];
            let declared = match &field.kind {
                Type::Date(pattern) => pattern.clone(),
                _ => None,
            };
            let rate = header.rate.filter(|_| field.kind == Type::Clock);
            let stated = rate.map(|_| TimeUnit::Seconds).or(options.time_unit);
            let clock = Clock {
                pattern: options.time_format.clone().or(declared),
                order: options.date_order,
                unit: stated
                    .map(TimeUnit::seconds)
                    .or(clock::unit_of_name(&field.name)),
                has_dates: None,
            };
            Self {
                column,
                clock,
                rate,
                lacks_unit: named.is_some() && options.time_unit.is_none(),
                is_arrival: field.name == ARRIVAL,
            }
        }))
    }

    /// The time of the row that has `earlier` ones before it.
    pub fn time(
        &mut self,
        header: &Header,
        cells: &Cells,
        earlier: usize,
    ) -> Result<f64, ReadError> {
        let time = match (self.rate, cells.samples.get(self.column)) {
            (Some(rate), _) => Ok(earlier as f64 / rate),
            (None, Some(_)) => Err(Cause::SampleInRole),
            (None, None) => {
                let text = cells.get(self.column).unwrap_or("0");
                self.clock.time(text, header.notation)
            }
        };
        time.map_err(|cause| header.error(cells.line, self.column, cause))
    }

    /// What is known of it, once it has given a time.
    pub fn timebase(&self) -> Timebase {
        Timebase {
            unit: self.clock.unit,
            is_inferred: self.lacks_unit && self.clock.unit.is_some_and(|unit| unit != 1.0),
            rate: self.rate,
            is_arrival: self.is_arrival,
        }
    }
}

/// Whether the day or the month comes first, if the files have dates that raise the question and
/// one that answers it. What else is wrong with them is left for the reading proper to find.
pub(super) fn date_order<'a>(
    inputs: impl Iterator<Item = &'a Input>,
    options: &ReadOptions,
    wanted: &[String],
) -> Option<DateOrder> {
    options.time.as_ref().or(options.known.time.as_ref())?;
    let (mut cells, mut is_open) = (Cells::default(), false);
    for input in inputs.take_while(|input| !input.is_live()) {
        let mut source = Source::open(input, options, wanted).ok()?;
        let TimeColumn { column, clock, .. } = TimeColumn::find(&source.header, options).ok()??;
        let mut clock = Clock {
            order: None,
            ..clock
        };
        while source.next(&mut cells).ok()? {
            let text = cells.get(column)?;
            match clock.time(text, source.header.notation) {
                Err(Cause::AmbiguousDate(_)) => is_open = true,
                // So `05/05/2024` reads one way, and yet says nothing of the next day.
                Ok(_) if clock.order.is_none() && (is_open || clock::has_two_orders(text)) => {}
                _ => return clock.order,
            }
        }
    }
    None
}
