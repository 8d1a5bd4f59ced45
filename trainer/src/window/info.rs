//! A model's window plan, as people and scripts want to read it.

use aid_runtime::stream::Trigger;
use serde::Serialize;

use super::builder::UNLIMITED;
use super::faults::KINDS;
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
    /// For each channel, what firmware multiplies a value in the log's unit by, before it rounds
    /// that to a sample. Empty if it pushes the values as they are.
    pub scales: Vec<f64>,
    /// The name of the rule by which windows got their labels.
    pub labelling: &'static str,
    /// The names of each channel's statistics. This and the next two are empty where the
    /// [`features`](Self::features) are listed one by one.
    pub statistics: Vec<&'static str>,
    /// The number of segment means of each channel.
    pub segments: usize,
    /// The number of frequency bands of each channel.
    pub bands: usize,
    /// The parts of the window that each have those bands.
    pub slices: usize,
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
    /// The sensor faults that hold the labels: of `missing`, `stuck` and `range`.
    pub hold_on: Vec<&'static str>,
    /// What each channel is checked against, in their order.
    pub limits: Vec<ChannelLimits>,
    /// For each label, what takes the place of [`debounce`](Self::debounce); empty for a model
    /// without a cap on false alarms an hour.
    pub alarms: Vec<AlarmInfo>,
    /// Whether a recording that is shorter than a window is padded with its last sample.
    pub clips: bool,
    /// For a list of features, how many there are of each kind.
    #[serde(skip)]
    listed: Vec<String>,
    /// The lowest and the highest frequency of the bands.
    #[serde(skip)]
    hertz: Option<[f32; 2]>,
}

/// What makes a sensor fault of one channel's values.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ChannelLimits {
    /// The channel's name.
    pub channel: String,
    /// The least and the greatest value that are in range; `None` if all are.
    pub range: Option<[f32; 2]>,
    /// Whether it is stuck in a window in which it does not change.
    pub stuck_if_constant: bool,
}

/// When one label turns on and off.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct AlarmInfo {
    /// The label's name.
    pub label: String,
    /// How many windows in a row turn it on, and how many turn it off.
    pub debounce: (u8, u8),
    /// The score above which it stays on though the model no longer gives it; `None` without
    /// hysteresis.
    pub release: Option<f32>,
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
        let checks = schema
            .inputs()
            .into_iter()
            .zip(&plan.channels)
            .zip(plan.reads());
        let limits = checks
            .enumerate()
            .map(|(index, ((channel, own), is_read))| {
                // In integers, no limit is stored as the ends of an i32.
                let end = match plan.numbers {
                    Numbers::Floats => UNLIMITED[1],
                    Numbers::Integers => {
                        f64::from(i32::MAX >> own.fraction_bits) / plan.scale(index)
                    }
                };
                ChannelLimits {
                    channel,
                    range: (is_read && own.range[1] < end).then(|| own.range.map(|x| x as f32)),
                    stuck_if_constant: is_read && own.watched,
                }
            });
        let holding = KINDS.iter().filter(|(kind, _)| plan.holds_on(*kind));
        Self {
            hold_on: holding.map(|&(_, name)| name).collect(),
            limits: limits.collect(),
            alarms: Vec::new(),
            clips: schema.provenance.has_clips,
            length: plan.window,
            stride: plan.stride,
            rate: plan.rate(),
            channels: plan.channels.len(),
            sample_type: match plan.numbers {
                Numbers::Floats => "f32",
                Numbers::Integers => "i32",
            },
            scales: (0..plan.decimals.len()).map(|k| plan.scale(k)).collect(),
            labelling: plan.labelling.name(),
            statistics: statistics.map(|it| it.feature().name()).collect(),
            segments: count(Feature::Segments),
            bands: count(Feature::Bands) / usize::from(plan.slices()),
            slices: plan.slices().into(),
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
        let slices = match self.slices {
            1 => String::new(),
            slices => format!(" in each of {slices} parts"),
        };
        features.extend((self.bands > 0).then(|| counted(self.bands, "band") + &reach + &slices));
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
            ("tags hold on", self.hold_on.join(", ")),
        ];
        if !self.scales.is_empty() {
            let each = self.limits.iter().zip(&self.scales);
            let each =
                each.map(|(it, scale)| format!("{} × {scale}", escape::terminal(&it.channel)));
            lines.insert(1, ("push, rounded", Vec::from_iter(each).join(", ")));
        }
        if self.clips {
            lines.push(("short clips", "padded with their last sample".into()));
        }
        if !self.unused_channels.is_empty() {
            lines.push(("unused channels", escape::listed(&self.unused_channels)));
        }
        let counts = |(on, off): (u8, u8)| {
            format!("on after {}, off after {off}", counted(on.into(), "window"))
        };
        if self.debounce != (1, 1) && self.alarms.is_empty() {
            lines.push(("debounce", counts(self.debounce)));
        }
        for alarm in &self.alarms {
            let release = alarm
                .release
                .map(|score| format!(" that score at most {score:.4}"));
            let (label, counts) = (escape::quoted(&alarm.label), counts(alarm.debounce));
            lines.push((
                "alarm",
                format!("{label}: {counts}{}", release.unwrap_or_default()),
            ));
        }
        lines
    }
}
