//! A model's window plan, as people and scripts want to read it.

use aid_runtime::stream::Trigger;
use serde::Serialize;

use crate::data::{Feature, FeaturePlan, Kind, Numbers, Schema};
use crate::output::escape::{self, counted};

/// How a model reads a log.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct WindowInfo {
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
    /// The names of each channel's statistics. This and the next two are empty where the
    /// [`features`](Self::features) are listed one by one.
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
    /// The name of each feature, in the order of the model's inputs.
    pub features: Vec<String>,
    /// The channels that no feature reads. A sample still has their places, and any value will do.
    pub unused_channels: Vec<String>,
    /// For a list of features, how many there are of each kind.
    #[serde(skip)]
    listed: Vec<String>,
    /// The lowest and the highest frequency of the bands.
    #[serde(skip)]
    hertz: Option<[f32; 2]>,
}

impl WindowInfo {
    pub(crate) fn new(plan: &FeaturePlan, schema: &Schema, ram_bytes: usize) -> Self {
        let grid: Vec<_> = plan.of_each_channel().collect();
        let count = |feature| grid.iter().filter(|it| it.feature() == feature).count();
        let statistics = grid
            .iter()
            .filter(|it| matches!(it.kind, Kind::Statistic(_)));
        let bands = grid.iter().filter_map(|it| it.kind.hertz(plan.rate()));
        let listed = Feature::ALL
            .iter()
            .chain(Feature::BUFFERED)
            .filter(|_| grid.is_empty())
            .filter_map(|&feature| {
                let count = plan
                    .features
                    .iter()
                    .filter(|it| it.feature() == feature)
                    .count();
                (count > 0).then(|| format!("{count} {}", feature.name()))
            });
        let unused = schema.inputs().into_iter().zip(plan.reads());
        Self {
            length: plan.window,
            stride: plan.stride,
            rate: plan.rate(),
            channels: plan.channels.len(),
            sample_type: match plan.numbers {
                Numbers::Floats => "f32",
                Numbers::Integers => "i32",
            },
            labelling: plan.labelling.name(),
            statistics: statistics.map(|it| it.feature().name()).collect(),
            segments: count(Feature::Segments),
            bands: count(Feature::Bands),
            debounce: plan.debounce,
            ram_bytes,
            needs_trigger: match plan.trigger {
                Some(Trigger::Needed) => Some(true),
                Some(Trigger::NotNeeded) => Some(false),
                _ => None,
            },
            features: plan.names(schema),
            unused_channels: unused
                .filter_map(|(name, is_read)| (!is_read).then_some(name))
                .collect(),
            listed: listed.collect(),
            hertz: bands.reduce(|[low, _], [_, high]| [low, high]),
        }
    }

    /// The same in words, as a heading and a text for each line.
    pub fn lines(&self) -> Vec<(&'static str, String)> {
        let rate = self
            .rate
            .map_or("an unknown rate".into(), |rate| format!("{rate} Hz"));
        let mut features = Vec::from_iter(self.statistics.iter().map(ToString::to_string));
        features.extend((self.segments > 0).then(|| counted(self.segments, "segment mean")));
        let reach = self.hertz.map_or(String::new(), |[low, high]| {
            format!(" from {low} to {high} Hz")
        });
        features.extend((self.bands > 0).then(|| counted(self.bands, "band") + &reach));
        let (on, off) = self.debounce;
        let trigger = match self.needs_trigger {
            Some(true) => {
                "needed: call restart() at the start of each cycle, or train with a smaller stride"
            }
            Some(false) => "not needed: windows may start anywhere",
            None => "not checked: start each window as in training, with restart()",
        };
        let (channels, samples) = (
            counted(self.channels, "channel"),
            counted(self.length, "sample"),
        );
        let Self {
            sample_type,
            stride,
            labelling,
            ..
        } = self;
        let mut lines = vec![
            ("samples", format!("{channels} of {sample_type} at {rate}")),
            (
                "window",
                format!("{samples}, every {stride}, labelled by `{labelling}`"),
            ),
            match self.listed[..] {
                [] => ("each channel", features.join(", ")),
                _ => ("kinds", self.listed.join(", ")),
            },
            ("stream RAM", format!("{} bytes", self.ram_bytes)),
            ("trigger", trigger.into()),
        ];
        if !self.unused_channels.is_empty() {
            lines.push(("unused channels", escape::listed(&self.unused_channels)));
        }
        if self.debounce != (1, 1) {
            lines.push((
                "debounce",
                format!("on after {}, off after {off}", counted(on.into(), "window")),
            ));
        }
        lines
    }
}
