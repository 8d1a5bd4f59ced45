//! A log in memory: where it breaks, where its windows lie and which labels they get.

use std::ops::Range;

use aid_runtime::stream::layout::{FLOAT_LIMIT, Header};
use ndarray::{Array2, s};

use super::Labelling;
use super::clock::{Clock, Seam, whole_ticks};
use crate::data::Features;

/// The rows of a log, each one sample.
#[derive(Debug)]
pub(crate) struct Log {
    pub samples: Features,
    pub labels: Array2<bool>,
    /// False for a row whose labels are unknown.
    pub labelled: Vec<bool>,
    pub groups: Option<Vec<u32>>,
    /// The first row of each file.
    pub file_starts: Vec<usize>,
    pub times: Option<Vec<f64>>,
}

/// Rows that follow each other without a break.
#[derive(Clone, Debug)]
pub(super) struct Stretch {
    pub rows: Range<usize>,
    /// What came before them.
    pub seam: Seam,
}

/// Why a window has no labels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Unlabelled {
    Unknown,
    Changing,
}

/// A stretch of the log at another rate than the plan's.
pub(super) struct OffRate {
    pub row: usize,
    pub found: f32,
}

impl Log {
    pub(super) fn group(&self, row: usize) -> u32 {
        self.groups.as_ref().map_or(0, |groups| groups[row])
    }

    fn starts_recording(&self, row: usize) -> bool {
        row == 0
            || self.group(row) != self.group(row - 1)
            || self.file_starts.binary_search(&row).is_ok()
    }

    /// The steps of the clock within each recording that tell of the rate. `None` if no recording
    /// has two times.
    pub(super) fn steps(&self) -> Option<Vec<f64>> {
        let times = self.times.as_ref()?;
        let starts = (0..times.len()).filter(|&row| self.starts_recording(row));
        let bounds: Vec<usize> = starts.chain([times.len()]).collect();
        let mut telling = Vec::new();
        for recording in bounds.windows(2) {
            let pairs = times[recording[0]..recording[1]].windows(2);
            let steps: Vec<f64> = pairs.map(|pair| pair[1] - pair[0]).collect();
            telling.extend_from_slice(whole_ticks(&steps));
        }
        (bounds.len() <= times.len()).then_some(telling)
    }

    pub(super) fn stretches(&self, header: &Header) -> Result<Vec<Stretch>, OffRate> {
        let mut clock = Clock::new(header);
        let mut stretches: Vec<Stretch> = Vec::new();
        for row in 0..self.samples.rows() {
            let off_rate = |found| OffRate { row, found };
            let time = self.times.as_ref().map(|times| times[row]);
            let mut seam = clock.advance(time).map_err(off_rate)?;
            if self.starts_recording(row) {
                seam = Seam::Recording;
            }
            match stretches.last_mut() {
                Some(stretch) if seam == Seam::None => stretch.rows.end += 1,
                _ => stretches.push(Stretch {
                    rows: row..row + 1,
                    seam,
                }),
            }
            if row + 1 == self.samples.rows() || self.starts_recording(row + 1) {
                clock.end_recording().map_err(off_rate)?;
            }
        }
        Ok(stretches)
    }

    /// The labels of the window over these rows.
    pub(super) fn label(
        &self,
        rows: Range<usize>,
        rule: Labelling,
    ) -> Result<Vec<bool>, Unlabelled> {
        let last = rows.end - 1;
        let heeded = if rule == Labelling::Last {
            last..rows.end
        } else {
            rows
        };
        if self.labelled[heeded.clone()].contains(&false) {
            return Err(Unlabelled::Unknown);
        }
        let n = heeded.len();
        let label = |label: usize| {
            let column = self.labels.slice(s![heeded.clone(), label]);
            let count = column.iter().filter(|&&on| on).count();
            match rule {
                Labelling::Majority if 2 * count == n => Ok(self.labels[[last, label]]),
                Labelling::Majority => Ok(2 * count > n),
                Labelling::Any => Ok(count > 0),
                Labelling::Steady if 0 < count && count < n => Err(Unlabelled::Changing),
                Labelling::Last | Labelling::All | Labelling::Steady => Ok(count == n),
            }
        };
        (0..self.labels.ncols()).map(label).collect()
    }

    /// What kind of numbers the channels hold.
    pub(super) fn survey(&self) -> Survey {
        let mut survey = Survey {
            sizes: vec![0.0; self.samples.columns()],
            whole: true,
            missing: 0,
        };
        for row in 0..self.samples.rows() {
            self.samples.row(row).for_each(|channel, value| {
                if value.is_finite() {
                    survey.sizes[channel] = survey.sizes[channel].max(value.abs());
                    survey.whole &= value.fract() == 0.0;
                } else {
                    survey.missing += 1;
                }
            });
        }
        survey
    }
}

/// What kind of numbers the channels of a log hold.
#[derive(Clone, Debug)]
pub(super) struct Survey {
    /// The largest absolute value of each channel.
    pub sizes: Vec<f32>,
    pub whole: bool,
    pub missing: usize,
}

impl Survey {
    /// The first channel with values that the features would saturate.
    pub fn oversized(&self) -> Option<usize> {
        self.sizes.iter().position(|&size| size > FLOAT_LIMIT)
    }
}

/// The first row of each window of a stretch.
pub(super) fn starts(stretch: &Stretch, header: &Header) -> impl Iterator<Item = usize> + use<> {
    let room = (stretch.rows.end + 1).saturating_sub(header.window.into());
    (stretch.rows.start..room).step_by(header.stride as usize)
}
