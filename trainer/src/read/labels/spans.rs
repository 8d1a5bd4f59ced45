//! The labelled spans of one recording, which may overlap.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::read::error::Cause;
use crate::read::limits;

/// What a span's ends count.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::read) enum Scale {
    /// Rows, from 0.
    Rows,
    /// Seconds from the first row, as in a sound editor.
    Elapsed,
    /// Seconds since 1970.
    Dates,
    /// Seconds since midnight, or in a recording of samples since its start.
    TimeOfDay,
    /// What the recording's clock counts, or seconds from the first row if that has dates. Without
    /// a clock, seconds if the rate is known, and otherwise rows.
    Clock,
    /// As `Clock`, but always in seconds.
    Seconds,
    /// What the recording's clock counts, or rows if it has none.
    ClockOrRows,
}

impl Scale {
    pub const DAY: f64 = 86_400.0;
}

/// From `start` up to, and without, `end`. One without length marks the next row.
#[derive(Clone, Debug)]
pub(in crate::read) struct Span {
    pub start: f64,
    pub end: f64,
    pub label: Arc<str>,
}

/// Spans as a step function of time.
pub(in crate::read) struct Spans {
    pub scale: Scale,
    /// Each time at which a span starts or ends, and the labels from then on.
    steps: Vec<(f64, Vec<Arc<str>>)>,
    /// In the order of their starts.
    all: Vec<Span>,
}

impl Spans {
    pub fn new(mut all: Vec<Span>, scale: Scale) -> Result<Self, Cause> {
        all.sort_by(|a, b| a.start.total_cmp(&b.start));
        let ends = all
            .iter()
            .flat_map(|it| [(it.start, 1, &it.label), (it.end, -1, &it.label)]);
        let mut ends = Vec::from_iter(ends);
        ends.sort_by(|a, b| a.0.total_cmp(&b.0));
        let (mut open, mut steps) = (BTreeMap::<_, i64>::new(), Vec::new());
        for at_once in ends.chunk_by(|a, b| a.0 == b.0) {
            for &(_, change, label) in at_once {
                *open.entry(label).or_default() += change;
            }
            open.retain(|_, count| *count > 0);
            if open.len() > limits::OVERLAP {
                return Err(Cause::TooMany("labels at one instant", limits::OVERLAP));
            }
            steps.push((at_once[0].0, open.keys().copied().cloned().collect()));
        }
        Ok(Self { scale, steps, all })
    }

    /// One label for every row.
    pub fn throughout(label: &str) -> Self {
        let (scale, all) = (Scale::Rows, Vec::new());
        let steps = vec![(0.0, vec![label.into()])];
        Self { scale, steps, all }
    }

    /// The labels of a row at time `now`, when the row before it was at `before`.
    pub fn labels(&self, before: f64, now: f64) -> impl Iterator<Item = &Arc<str>> {
        let step = self.steps.partition_point(|&(from, _)| from <= now);
        let lasting = self.steps[..step].last().into_iter().flat_map(|it| &it.1);
        let begun = &self.all[..self.all.partition_point(|span| span.start <= now)];
        let recent = begun.iter().rev().take_while(move |it| it.start > before);
        lasting.chain(recent.filter(|it| it.start == it.end).map(|it| &it.label))
    }

    /// How many spans lie wholly outside these times.
    pub fn outside(&self, first: f64, last: f64) -> usize {
        let is_outside = |span: &&Span| span.end < first || span.start > last;
        self.all.iter().filter(is_outside).count()
    }
}
