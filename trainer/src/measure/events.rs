//! Counts as the people who get the alarms do: episodes, misses, false alarms and delays.

use std::ops::Range;

use crate::data::{Window, Windows};

/// How the debounced tag of one label met its episodes.
///
/// An *episode* is a longest run of rows with the label in one recording. Its *span* reaches to
/// one window's length after it. Rows whose labels are unknown neither end an episode nor count as
/// time without the label.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Events {
    /// How many there were.
    pub episodes: usize,
    /// How many had the tag on at no window that ends in their span.
    pub missed: usize,
    /// How often the tag turned on outside every span.
    pub false_alarms: usize,
    /// For each hour without the label; `None` without a rate, or without such time.
    pub false_alarms_per_hour: Option<f64>,
    /// The median time from an episode's start to the end of its first window with the tag on;
    /// `None` if none was found.
    pub delay_samples: Option<f64>,
    /// The same, if the rate is known.
    pub delay_seconds: Option<f64>,
}

/// Some of a log's windows, as stretches that a device would go through without a break.
pub(crate) struct Course<'a> {
    log: &'a Windows,
    pub windows: Vec<Window>,
    pub stretches: Vec<Stretch>,
}

pub(crate) struct Stretch {
    pub recording: usize,
    pub rows: Range<usize>,
    /// Their places in the course.
    pub windows: Range<usize>,
}

/// Those of one label along a [`Course`].
pub(crate) struct Episodes<'a> {
    course: &'a Course<'a>,
    /// The first row of each, and the windows that end in its span.
    spans: Vec<(usize, Range<usize>)>,
    /// For each window, whether it ends outside every span, in a row whose labels are known.
    pub is_quiet: Vec<bool>,
    rows_off: usize,
}

/// What one sequence of tags did.
pub(crate) struct Detections {
    /// In samples, for each episode that was found.
    pub delays: Vec<usize>,
    pub missed: usize,
    pub false_alarms: usize,
}

impl<'a> Course<'a> {
    /// Of the windows with these sorted places among all. A stretch goes on past as many left-out
    /// windows as one change of label can touch.
    pub fn new(log: &'a Windows, places: &[usize]) -> Self {
        let (all, plan) = (&log.all, &log.plan);
        let (bridged, mut end) = (plan.window.div_ceil(plan.stride), 0);
        let goes_on =
            |&a: &usize, &b: &usize| all[a].recording == all[b].recording && b - a <= bridged + 1;
        let stretch = |own: &[usize]| {
            let (first, last) = (own[0], own[own.len() - 1]);
            let recording = all[first].recording;
            let is_inside =
                |window: Option<&Window>| window.is_some_and(|it| it.recording == recording);
            let mut rows = 0..log.recordings[recording].rows();
            if is_inside(all[..first].last()) {
                rows.start = all[first].start;
            }
            if is_inside(all.get(last + 1)) {
                rows.end = all[last].start + plan.window;
            }
            end += own.len();
            Stretch {
                recording,
                rows,
                windows: end - own.len()..end,
            }
        };
        Self {
            log,
            windows: places.iter().map(|&place| all[place]).collect(),
            stretches: places.chunk_by(goes_on).map(stretch).collect(),
        }
    }

    /// The row after a window.
    fn end(&self, window: Window) -> usize {
        window.start + self.log.plan.window
    }

    pub fn episodes(&self, label: usize) -> Episodes<'_> {
        let (mut spans, mut is_quiet, mut rows_off) = (Vec::new(), Vec::new(), 0);
        for stretch in &self.stretches {
            let recording = &self.log.recordings[stretch.recording];
            let own = &self.windows[stretch.windows.clone()];
            let is_known = |&window: &Window| recording.has(self.end(window) - 1, label).is_some();
            is_quiet.extend(own.iter().map(is_known));
            // The first window that ends after a row.
            let after =
                |row| stretch.windows.start + own.partition_point(|&it| self.end(it) <= row);
            let mut close = |rows: Range<usize>| {
                let span = after(rows.start)..after(rows.end + self.log.plan.window);
                is_quiet[span.clone()].fill(false);
                spans.push((rows.start, span));
            };
            let mut open: Option<Range<usize>> = None;
            for (rows, set) in recording.labels(stretch.rows.clone()) {
                match set.map(|set| set[label]) {
                    Some(true) => open.get_or_insert(rows.clone()).end = rows.end,
                    Some(false) => {
                        rows_off += rows.len();
                        open.take().map(&mut close);
                    }
                    None => {}
                }
            }
            open.map(close);
        }
        Episodes {
            course: self,
            spans,
            is_quiet,
            rows_off,
        }
    }
}

impl Episodes<'_> {
    /// The hours without the label, if the rate is known.
    pub fn hours_off(&self) -> Option<f64> {
        Some(self.seconds(self.rows_off as f64)? / 3600.0)
    }

    fn seconds(&self, samples: f64) -> Option<f64> {
        Some(samples / f64::from(self.course.log.plan.rate()?))
    }

    /// `tags` has the label's state after each window of the course.
    pub fn detections(&self, tags: &[bool]) -> Detections {
        let delay = |(start, span): &(usize, Range<usize>)| {
            let first = span.clone().find(|&window| tags[window])?;
            Some(self.course.end(self.course.windows[first]) - start)
        };
        let false_alarms = |Stretch { windows, .. }: &Stretch| {
            let turns_on = |i: usize| tags[i] && (i == windows.start || !tags[i - 1]);
            (windows.clone().filter(|&i| self.is_quiet[i] && turns_on(i))).count()
        };
        let delays: Vec<_> = self.spans.iter().filter_map(delay).collect();
        Detections {
            missed: self.spans.len() - delays.len(),
            delays,
            false_alarms: self.course.stretches.iter().map(false_alarms).sum(),
        }
    }

    pub fn events(&self, tags: &[bool]) -> Events {
        let Detections {
            mut delays,
            missed,
            false_alarms,
        } = self.detections(tags);
        delays.sort_unstable();
        let n = delays.len();
        let median = (n > 0).then(|| (delays[(n - 1) / 2] + delays[n / 2]) as f64 / 2.0);
        let hours = self.hours_off().filter(|&hours| hours > 0.0);
        Events {
            episodes: self.spans.len(),
            missed,
            false_alarms,
            false_alarms_per_hour: hours.map(|hours| false_alarms as f64 / hours),
            delay_samples: median,
            delay_seconds: median.and_then(|samples| self.seconds(samples)),
        }
    }
}
