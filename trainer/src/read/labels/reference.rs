//! A reference measurement from another file, joined to a recording by time.

use std::path::Path;

use crate::Setting;
use crate::data::pace;
use crate::read::error::{Cause, Namer, ReadError};
use crate::read::format::{Cells, Source};
use crate::read::input::Input;
use crate::read::options::ReadOptions;
use crate::read::time_column::TimeColumn;

/// A reading holds until the next one, but for no more than so many of the meter's usual steps.
const STEPS_HELD: f64 = 3.0;

pub(in crate::read) struct Reference {
    /// Each reading's time in seconds, and its value, in the order of time.
    readings: Vec<(f64, f64)>,
    lifetime: f64,
}

impl Reference {
    /// The file has the recordings' time column, or a clock of its own.
    pub fn read(path: &Path, column: &str, options: &ReadOptions) -> Result<Self, ReadError> {
        // Another meter may write its files in another way.
        let options = &ReadOptions {
            separator: None,
            decimal: None,
            header: None,
            sheet: None,
            ..options.clone()
        };
        let wanted = Vec::from_iter(options.time.iter().cloned().chain([column.into()]));
        let mut source = Source::open(&Input::new(path), options, &wanted)?;
        let finder = source.header.finder();
        let column = finder.required(column, Namer::Setting(Setting::LabelWhen))?;
        let time = TimeColumn::find(&source.header, options)?;
        let mut time = time.ok_or_else(|| source.header.place.error(Cause::NoClock))?;
        let (mut cells, mut readings) = (Cells::default(), Vec::new());
        while source.next(&mut cells)? {
            let header = &source.header;
            let when = time.time(header, &cells, readings.len())? * time.clock.unit.unwrap_or(1.0);
            readings.push((when, header.number(&cells, column)?));
        }
        readings.sort_by(|a, b| a.0.total_cmp(&b.0));
        let steps = readings.windows(2).map(|pair| pair[1].0 - pair[0].0);
        let lifetime = STEPS_HELD * pace::tick(steps).unwrap_or(0.0);
        Ok(Self { readings, lifetime })
    }

    /// The latest reading at a time in seconds, or NaN if there is no recent one.
    pub fn value(&self, time: f64) -> f64 {
        let after = self.readings.partition_point(|&(when, _)| when <= time);
        let latest = self.readings[..after].last();
        let recent = latest.filter(|(when, _)| time - when <= self.lifetime);
        recent.map_or(f64::NAN, |&(_, value)| value)
    }
}
