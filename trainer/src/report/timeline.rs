//! Each recording over time: its signal, its true labels and its tags.
//!
//! Time is binned, and all recordings share a fixed number of bins, so a page does not grow with
//! its log. A bin shows whatever happens in any of its rows, so that no short alarm is lost.

use std::cmp::Reverse;
use std::ops::Range;

use maud::{Markup, html};
use ndarray::Array2;

use super::failures::commonest_mistake;
use super::page::{name, px, short_name};
use crate::data::{Dataset, Recording, Windows};
use crate::measure::{Overlap, Trace};
use crate::output::escape::counted;

const ALL_BINS: usize = 9000;
const BINS: Range<usize> = 60..450;
const MOST_RECORDINGS: usize = ALL_BINS / BINS.start;
/// The others are folded away.
const OPEN_RECORDINGS: usize = 6;
const SIGNALS: usize = 2;

const LEFT: f64 = 130.0;
const WIDTH: f64 = 900.0;
const NAME_COLUMNS: usize = 17;
const SIGNAL_HEIGHT: usize = 40;
const LANE_HEIGHT: usize = 17;
const AXIS_HEIGHT: usize = 20;

struct Timeline<'a> {
    dataset: &'a Dataset,
    log: &'a Windows,
    trace: &'a Trace,
    labels: &'a [usize],
    /// Each with its least and its greatest value in any recording.
    channels: Vec<(usize, [f32; 2])>,
    bins: usize,
}

/// The recordings with the most mistakes come first. `effects` is labels × features.
pub(super) fn drawings(
    dataset: &Dataset,
    log: &Windows,
    trace: &Trace,
    labels: &[usize],
    effects: &Array2<f32>,
) -> Markup {
    let mut recordings = trace.overlaps_by(dataset, |i| Some(log.all[log.examples[i]].recording));
    recordings
        .sort_by_key(|(_, labels)| Reverse(labels.iter().map(|it| it.mistakes()).sum::<usize>()));
    let left_out = recordings.len().saturating_sub(MOST_RECORDINGS);
    recordings.truncate(MOST_RECORDINGS);
    let with_range = |channel| {
        let values = log
            .recordings
            .iter()
            .map(|it| extremes(it, channel, 0..it.rows()));
        (channel, values.flatten().fold([f32::MAX, f32::MIN], widest))
    };
    let timeline = Timeline {
        dataset,
        log,
        trace,
        labels,
        channels: strongest_channels(log, effects)
            .into_iter()
            .map(with_range)
            .collect(),
        bins: (ALL_BINS / recordings.len()).clamp(BINS.start, BINS.end),
    };
    let (open, folded) = recordings.split_at(recordings.len().min(OPEN_RECORDINGS));
    html! {
        p.legend {
            span.truth { "true label" } span.first { "tag, right" } span.second { "tag, wrong" }
        }
        @for (recording, labels) in open { (timeline.figure(*recording, labels)) }
        @if !folded.is_empty() {
            details {
                summary { (counted(folded.len(), "more recording")) }
                @for (recording, labels) in folded { (timeline.figure(*recording, labels)) }
                @if left_out > 0 { p.note { "Not drawn, with no more mistakes than these: " (left_out) "." } }
            }
        }
    }
}

/// Those whose features move the labels most.
fn strongest_channels(log: &Windows, effects: &Array2<f32>) -> Vec<usize> {
    let mut strengths = vec![0.0; log.plan.channels.len()];
    for (feature, effects) in log.plan.features.iter().zip(effects.columns()) {
        feature
            .channels()
            .for_each(|channel| strengths[channel] += effects.dot(&effects));
    }
    let reads = log.plan.reads();
    let mut channels = Vec::from_iter((0..strengths.len()).filter(|&channel| reads[channel]));
    channels.sort_by(|&a, &b| f32::total_cmp(&strengths[b], &strengths[a]));
    channels.truncate(SIGNALS);
    channels
}

fn extremes(recording: &Recording, channel: usize, rows: Range<usize>) -> Option<[f32; 2]> {
    let values = rows
        .map(|row| recording.value(row, channel))
        .filter(|x| x.is_finite());
    values.map(|x| [x, x]).reduce(widest)
}

fn widest(a: [f32; 2], b: [f32; 2]) -> [f32; 2] {
    [a[0].min(b[0]), a[1].max(b[1])]
}

/// A horizontal stroke through each run of bins that are set.
fn strokes(bins: &[bool], y: usize) -> String {
    let mut start = 0;
    let stroke = |run: &[bool]| {
        start += run.len();
        run[0].then(|| format!("M{} {y}h{}", start - run.len(), run.len()))
    };
    bins.chunk_by(|a, b| a == b).filter_map(stroke).collect()
}

impl Timeline<'_> {
    fn figure(&self, index: usize, overlaps: &[Overlap]) -> Markup {
        let (recording, schema) = (&self.log.recordings[index], &self.dataset.schema);
        let (origin, bins) = (recording.origin(0), self.bins.min(recording.rows()));
        let (inputs, lanes) = (schema.inputs(), self.lanes(index, bins));
        let lanes_top = self.channels.len() * SIGNAL_HEIGHT;
        let bottom = lanes_top + lanes.len() * LANE_HEIGHT;
        let signals = self.channels.iter().zip((0..).step_by(SIGNAL_HEIGHT));
        let lanes = lanes.iter().zip((lanes_top..).step_by(LANE_HEIGHT));
        let title = |text: &str, y: usize| html! { text x="-8" y=(y) text-anchor="end" { (short_name(text, NAME_COLUMNS)) } };
        html! { figure.timeline {
            h3 {
                (name(&origin.title()))
                small {
                    "rows " (origin.row + 1) " to " (origin.row + recording.recorded_rows()) ", " (counted(overlaps[0].size, "window"))
                    "; commonest mistake: " (commonest_mistake(&schema.labels, overlaps))
                }
            }
            svg role="img" aria-label="Signal, true labels and tags over time" viewBox={ (-LEFT) " 0 " (LEFT + WIDTH + 20.0) " " (bottom + AXIS_HEIGHT) } {
                (self.axis(recording.rows(), bottom))
                @for (&(channel, _), top) in signals.clone() { g.faint { (title(&inputs[channel], top + 24)) } }
                @for ((name, _), top) in lanes.clone() { (title(name, top + 12)) }
                g transform={ "scale(" (format!("{:.4}", WIDTH / bins as f64)) " 1)" } {
                    @for (&(channel, range), top) in signals { path.signal d=(envelope(recording, channel, range, bins, top)) {} }
                    @for ((_, bars), top) in lanes {
                        @for ((set, class), y) in bars.iter().zip(["truth", "first", "second"]).zip([5, 11, 11]) {
                            @if set.contains(&true) { path class={ "bar " (class) } d=(strokes(set, top + y)) {} }
                        }
                    }
                }
            }
        } }
    }

    /// For all that happens in a recording, its name and its bins: where it is true, where it is
    /// rightly tagged, and where wrongly.
    fn lanes(&self, index: usize, bins: usize) -> Vec<(String, [Vec<bool>; 3])> {
        let Self {
            log,
            trace,
            dataset,
            ..
        } = *self;
        let (recording, plan) = (&log.recordings[index], &log.plan);
        let bin = |row: usize| row * bins / recording.rows();
        let first = log.all.partition_point(|window| window.recording < index);
        let steps = first..log.all.partition_point(|window| window.recording <= index);
        // A window is drawn over the rows that it adds to the one before it.
        let windows_where = |holds: &dyn Fn(usize) -> bool| {
            let mut set = vec![false; bins];
            for step in steps.clone().filter(|&step| holds(step)) {
                let end = log.all[step].start + plan.window;
                set[bin(end.saturating_sub(plan.stride))..=bin(end - 1)].fill(true);
            }
            set
        };
        let lane = |&label: &usize| {
            let mut truth = vec![false; bins];
            let runs = recording.labels(0..recording.rows());
            let own = runs.filter(|(_, set)| set.is_some_and(|set| set[label]));
            own.flat_map(|(rows, _)| rows)
                .for_each(|row| truth[bin(row)] = true);
            let is_tagged = |step: usize| trace.answers.tags[[step, label]];
            let lacks = |step| {
                log.examples
                    .binary_search(&step)
                    .is_ok_and(|i| !dataset.labels[[i, label]])
            };
            let right = windows_where(&|step| is_tagged(step) && !lacks(step));
            let wrong = windows_where(&|step| is_tagged(step) && lacks(step));
            (dataset.schema.labels[label].clone(), [truth, right, wrong])
        };
        let flags = [
            (
                "(sensor fault)",
                windows_where(&|step| trace.steps[step].fault.is_some()),
            ),
            (
                "(unfamiliar)",
                windows_where(&|step| trace.steps[step].unfamiliar == Some(true)),
            ),
        ];
        let flags = flags.map(|(name, set)| (name.into(), [set, Vec::new(), Vec::new()]));
        let lanes = self.labels.iter().map(lane).chain(flags);
        lanes
            .filter(|(_, bars)| bars.iter().any(|set| set.contains(&true)))
            .collect()
    }

    /// Ticks at round times, or at round numbers of rows.
    fn axis(&self, rows: usize, bottom: usize) -> Markup {
        let (length, unit) = match self
            .log
            .plan
            .rate()
            .map(|rate| rows as f64 / f64::from(rate))
        {
            None => (rows as f64, ""),
            Some(seconds @ ..300.0) => (seconds, " s"),
            Some(seconds @ ..18_000.0) => (seconds / 60.0, " min"),
            Some(seconds) => (seconds / 3600.0, " h"),
        };
        let decade = (length / 8.0).log10().floor();
        let steps = [1.0, 2.0, 5.0, 10.0].map(|digit| digit * 10_f64.powf(decade));
        let step = steps
            .into_iter()
            .find(|step| length / step <= 8.0)
            .unwrap_or(length);
        let decimals = (-step.log10().floor()).max(0.0) as usize;
        let ticks = (0..=(length / step) as usize).map(|k| k as f64 * step);
        html! { @for tick in ticks {
            @let x = px(WIDTH * tick / length);
            path.rule d={ "M" (x) " 0v" (bottom + 3) } {}
            text.faint x=(x) y=(bottom + 15) text-anchor="middle" { (format!("{tick:.decimals$}{unit}")) }
        } }
    }
}

/// An outline along each bin's greatest value, and back along its least.
fn envelope(
    recording: &Recording,
    channel: usize,
    [low, high]: [f32; 2],
    bins: usize,
    top: usize,
) -> String {
    let (rows, height) = (recording.rows(), (SIGNAL_HEIGHT - 6) as f32);
    let y = |value: f32| (top + 3) as i32 + (height * (high - value) / (high - low)).round() as i32;
    let own = |bin: usize| {
        Some((
            bin,
            extremes(
                recording,
                channel,
                bin * rows / bins..(bin + 1) * rows / bins,
            )?
            .map(y),
        ))
    };
    let columns = Vec::from_iter((0..bins).map(own));
    let outline = |run: &[Option<(usize, [i32; 2])>]| {
        let (start, [_, mut latest]) = run[0]?;
        let mut path = format!("M{start} {latest}l");
        let there = run.iter().flatten().map(|(_, [_, upper])| (1, *upper));
        let back = run.iter().flatten().rev().enumerate();
        for (dx, y) in there.chain(back.map(|(k, (_, [lower, _]))| (-i32::from(k > 0), lower + 1)))
        {
            path += &format!("{dx} {} ", y - std::mem::replace(&mut latest, y));
        }
        Some(path.replace(" -", "-") + "z")
    };
    columns
        .chunk_by(|a, b| a.is_some() == b.is_some())
        .filter_map(outline)
        .collect()
}
