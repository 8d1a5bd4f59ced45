//! A model's window plan, as people and scripts want to read it.

use aid_runtime::ModelFile;
use aid_runtime::stream::{Debouncer, Plan, StreamError, Trigger};
use serde::Serialize;

use super::cut::{labelling, plan_of};
use super::draft::STATISTICS;
use super::names::band_hertz;
use super::tally::count;
use crate::data::Schema;
use crate::model::Model;

/// Whether a model has no plan, or a sound one for its own channels.
pub(crate) fn fits(file: ModelFile<'_>, schema: &Schema) -> bool {
    match Plan::of(file) {
        Ok(plan) => plan.channels() == schema.width(),
        Err(error) => error == StreamError::NoWindow,
    }
}

/// The plan of a model that reads a log.
pub(crate) fn plan(model: &Model) -> Option<Plan<'_>> {
    model.window_section().map(plan_of)
}

/// How a model reads a log.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Outline {
    /// The samples in a window.
    pub length: usize,
    /// The samples from one window's start to the next.
    pub stride: usize,
    /// Samples a second, if training knew.
    pub rate: Option<f32>,
    /// The number of values in a sample.
    pub channels: usize,
    /// The type of each value: `f32`, or `i32` where the device needs no floating point.
    pub sample_type: &'static str,
    /// The name of the rule by which windows got their labels.
    pub labelling: &'static str,
    /// The names of each channel's statistics.
    pub statistics: Vec<&'static str>,
    /// The number of segment means of each channel.
    pub segments: usize,
    /// The number of frequency bands of each channel.
    pub bands: usize,
    /// How many windows in a row turn a label on, and how many turn it off.
    pub debounce: (u8, u8),
    /// The size of a tagger's buffers.
    pub ram_bytes: usize,
    /// Whether windows must start where they did in training; `None` if training could not tell.
    pub needs_trigger: Option<bool>,
    /// The lowest and the highest frequency of the bands.
    #[serde(skip)]
    hertz: Option<[f32; 2]>,
}

impl Outline {
    /// `None` for a model that takes features and not samples.
    pub fn of(model: &Model) -> Option<Self> {
        let plan = plan(model)?;
        let header = plan.header();
        let chosen = STATISTICS
            .iter()
            .filter(|(_, bit)| header.statistics & bit != 0);
        let words = plan.memory_words() + Debouncer::memory_words(model.schema().labels.len());
        let outermost = plan.band_bins().first().zip(plan.band_bins().last());
        Some(Self {
            length: plan.window(),
            stride: plan.stride(),
            rate: plan.rate(),
            channels: plan.channels(),
            sample_type: if plan.is_integer() { "i32" } else { "f32" },
            labelling: labelling(header).name(),
            statistics: chosen.map(|(feature, _)| feature.name()).collect(),
            segments: header.segments.into(),
            bands: plan.bands(),
            debounce: plan.debounce(),
            ram_bytes: words * size_of::<u64>(),
            needs_trigger: match plan.trigger() {
                Trigger::Needed => Some(true),
                Trigger::NotNeeded => Some(false),
                _ => None,
            },
            hertz: outermost.and_then(|(&[low, _], &[_, high])| band_hertz(header, [low, high])),
        })
    }

    /// The same in words, as a heading and a text for each line.
    pub fn lines(&self) -> Vec<(&'static str, String)> {
        let rate = self
            .rate
            .map_or("an unknown rate".into(), |rate| format!("{rate} Hz"));
        let mut features: Vec<_> = self
            .statistics
            .iter()
            .map(|&name| name.to_owned())
            .collect();
        features.extend((self.segments > 0).then(|| count(self.segments, "segment mean")));
        let reach = self.hertz.map_or(String::new(), |[low, high]| {
            format!(" from {low} to {high} Hz")
        });
        features.extend((self.bands > 0).then(|| count(self.bands, "band") + &reach));
        let (on, off) = self.debounce;
        let trigger = match self.needs_trigger {
            Some(true) => {
                "needed: call restart() at the start of each cycle, or train with a smaller --stride"
            }
            Some(false) => "not needed: windows may start anywhere",
            None => "not checked: start each window as in training, with restart()",
        };
        let mut lines = vec![
            (
                "samples",
                format!(
                    "{} of {} at {rate}",
                    count(self.channels, "channel"),
                    self.sample_type
                ),
            ),
            (
                "window",
                format!(
                    "{}, every {}, labelled by `{}`",
                    count(self.length, "sample"),
                    self.stride,
                    self.labelling
                ),
            ),
            ("each channel", features.join(", ")),
            ("stream RAM", format!("{} bytes", self.ram_bytes)),
            ("trigger", trigger.into()),
        ];
        if self.debounce != (1, 1) {
            lines.push((
                "debounce",
                format!("on after {}, off after {off}", count(on.into(), "window")),
            ));
        }
        lines
    }
}
