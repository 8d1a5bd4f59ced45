//! How samples become features.

use aid_runtime::internal::Alarm;
use aid_runtime::internal::series::{Segment, Signal};
use aid_runtime::internal::window::{Channel, Header, Statistic, WindowSection};
use aid_runtime::stream::{FaultKind, Plan, Trigger};
use strum::{Display, IntoStaticStr, VariantArray};

use super::{Definition, Kind, Schema, list, pace};

/// The windows of a log, and the features of each.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct FeaturePlan {
    pub window: usize,
    pub stride: usize,
    pub timing: Timing,
    pub labelling: Labelling,
    pub debounce: (u8, u8),
    pub numbers: Numbers,
    /// Their levels and limits are in the unit of the log, as are those of the features.
    pub channels: Vec<Channel>,
    /// For each channel, the power of ten by which its values become integer samples. Empty if
    /// they are samples as they are.
    pub decimals: Vec<i8>,
    pub features: Vec<Definition>,
    pub form: Form,
    /// The bits of the faults through which the tags follow the model.
    pub tolerated: u8,
    /// `None` until training has learned this, and the channels' limits.
    pub trigger: Option<Trigger>,
    /// The schema hash of the model that this plan's replaces.
    pub kept_hash: Option<u32>,
}

/// The bands of a grid.
#[derive(Clone, Debug)]
pub(crate) struct Spectrogram {
    pub bands: Vec<[u16; 2]>,
    pub frame: u16,
    /// The runs of frames that each have all the bands.
    pub slices: u8,
}

/// How a plan is stored and computed.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Form {
    /// The same kinds for every channel, built up sample by sample. Format version 1 has no other.
    Grid,
    /// Any features, from a buffer of the window.
    List {
        /// The bins of the bands that any cepstra are taken over.
        mel_bands: Vec<[u16; 2]>,
    },
}

/// The part of a plan that is about time. Zero stands for unknown.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Timing {
    pub rate: f32,
    pub step: f32,
    pub max_step: f32,
    /// What the schema hash has in the place of `rate`, if that is something else.
    pub hashed_rate: Option<f32>,
}

impl Timing {
    /// For a clock in seconds, at the rate of a model that saw none.
    pub fn at_rate(rate: f32) -> Self {
        let (step, max_step) = (1.0 / rate, pace::GAP as f32 / rate);
        Self {
            rate,
            step,
            max_step,
            hashed_rate: None,
        }
    }

    /// The seconds in one unit of the clock that the steps are of.
    pub fn unit(&self) -> f64 {
        pace::unit_at(self.rate, self.step.into()).unwrap_or(1.0)
    }
}

/// The type of a firmware's input.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Numbers {
    /// `f32`.
    Floats,
    /// `i32`, when the weights are integers and the data is whole numbers or is scaled to them.
    Integers,
}

impl FeaturePlan {
    /// Each kind for every channel.
    pub fn grid(
        channels: usize,
        statistics: &[Statistic],
        segments: u8,
        spectrogram: &Spectrogram,
    ) -> Vec<Definition> {
        let statistics = statistics
            .iter()
            .map(|&statistic| (Segment::WHOLE, Kind::Statistic(statistic)));
        let segments = (0..segments).map(|index| {
            (
                Segment {
                    index,
                    of: segments,
                },
                Kind::SegmentMean,
            )
        });
        let (frame, of) = (spectrogram.frame, spectrogram.slices);
        let bands = (0..of).flat_map(|index| {
            let slice = Segment { index, of };
            let bands = spectrogram.bands.iter().zip((0..=u8::MAX).map(Some));
            bands.map(move |(&bins, index)| (slice, Kind::Band { index, bins, frame }))
        });
        let for_each_channel = |(segment, kind)| {
            let signals = (0..channels as u16).map(Signal::Channel);
            signals.map(move |signal| Definition {
                signal,
                segment,
                kind,
            })
        };
        statistics
            .chain(segments)
            .chain(bands)
            .flat_map(for_each_channel)
            .collect()
    }

    /// In a grid, the features that each channel has, as those of the first.
    pub fn of_each_channel(&self) -> impl Iterator<Item = Definition> {
        let is_grid = self.form == Form::Grid;
        let features = self.features.iter().step_by(self.channels.len());
        features.copied().filter(move |_| is_grid)
    }

    /// The samples of the longest Fourier transform, or zero if there is none.
    pub fn frame(&self) -> u16 {
        let frames = self.features.iter().map(|it| it.kind.frame());
        frames.max().unwrap_or(0)
    }

    /// The runs of frames that each have a grid's bands.
    pub fn slices(&self) -> u8 {
        let band = self.of_each_channel().find(|it| it.kind.frame() > 0);
        band.map_or(1, |band| band.segment.of)
    }

    /// What a channel's values are multiplied by to give samples.
    pub fn scale(&self, channel: usize) -> f64 {
        let decimals = self.decimals.get(channel);
        decimals.map_or(1.0, |&decimals| libm::exp10(decimals.into()))
    }

    /// A way from a channel and its value in the log to the sample that firmware pushes.
    pub fn sampler(&self) -> impl Fn(usize, f32) -> f32 + use<> {
        let scales = Vec::from_iter((0..self.decimals.len()).map(|channel| self.scale(channel)));
        move |channel, value| match scales.get(channel) {
            Some(scale) => (f64::from(value) * scale).round() as f32,
            None => value,
        }
    }

    /// A decoded plan, whose levels are those of samples, in the unit of the log.
    pub fn unscaled(mut self, decimals: Vec<i8>) -> Self {
        self.decimals = decimals;
        self.with_levels(|level, scale| level / scale)
    }

    /// The same with each level and limit changed, given its channel's scale.
    fn with_levels(&self, change: fn(f64, f64) -> f64) -> Self {
        let mut plan = self.clone();
        for (index, channel) in plan.channels.iter_mut().enumerate() {
            let change = |level| change(level, self.scale(index));
            (channel.level, channel.range) = (change(channel.level), channel.range.map(change));
        }
        for feature in &mut plan.features {
            if let Kind::Crossings(level) | Kind::Above(level) = &mut feature.kind {
                *level = change(*level, self.scale(feature.signal.channels()[0].into()));
            }
        }
        plan
    }

    /// The list of the features with these indices alone.
    pub fn select(&self, features: &[usize]) -> Self {
        Self {
            features: features.iter().map(|&k| self.features[k]).collect(),
            channels: self.channels.clone(),
            decimals: self.decimals.clone(),
            form: self.form.clone(),
            ..*self
        }
    }

    /// For each channel, whether any feature reads it.
    pub fn reads(&self) -> Vec<bool> {
        let mut reads = vec![false; self.channels.len()];
        let read = self.features.iter().flat_map(Definition::channels);
        read.for_each(|channel| reads[channel] = true);
        reads
    }

    /// Marks the channels of a grid whose features all have a scale of zero, where it can say so.
    pub fn mark_unused(&mut self, scales: &[f32]) {
        if self.form == Form::Grid && self.tolerated != 0 {
            let count = self.channels.len();
            for (first, channel) in self.channels.iter_mut().enumerate() {
                channel.unused = scales
                    .iter()
                    .skip(first)
                    .step_by(count)
                    .all(|&it| it == 0.0);
            }
        }
    }

    /// Gives the channels that are added or subtracted the same fraction bits.
    pub fn align_fraction_bits(&mut self) {
        let signals = self
            .features
            .iter()
            .map(|feature| feature.signal.channels());
        let joined = signals.filter(|channels| channels.len() > 1).flatten();
        let joined: Vec<_> = joined.map(|&channel| usize::from(channel)).collect();
        let fewest = joined.iter().map(|&k| self.channels[k].fraction_bits).min();
        for channel in joined {
            self.channels[channel].fraction_bits = fewest.unwrap_or_default();
        }
    }

    /// Whether a fault of this kind keeps every label as it is.
    pub fn holds_on(&self, kind: FaultKind) -> bool {
        self.tolerated & kind.bit() == 0
    }

    /// The windows in a row that turn a label with this alarm on, and those that turn it off.
    pub fn counts<Logit>(&self, alarm: Option<&Alarm<Logit>>) -> (u8, u8) {
        alarm.map_or(self.debounce, |alarm| (alarm.on_after, alarm.off_after))
    }

    pub fn rate(&self) -> Option<f32> {
        Some(self.timing.rate).filter(|&rate| rate > 0.0)
    }

    /// The name of each feature, such as `PS1 mean`.
    pub fn names(&self, schema: &Schema) -> Vec<String> {
        let channels = schema.inputs();
        let name = |feature: &Definition| feature.name(&channels, self.rate());
        self.features.iter().map(name).collect()
    }

    /// The plan that a model file holds, unless its list breaks the format.
    pub fn decode(plan: Plan<'_>) -> Option<Self> {
        let (section, header) = (plan.section(), plan.section().header);
        let Header {
            rate,
            step,
            max_step,
            segments,
            frame,
            slices,
            ..
        } = header;
        let mut statistics = Statistic::ALL.to_vec();
        statistics.retain(|statistic| header.statistics & statistic.bit() != 0);
        let bands: Vec<_> = section.bands().collect();
        let labelling = Labelling::ALL.get(usize::from(header.labelling));
        let channels: Vec<_> = section.channels().collect();
        let (features, form) = match section.list() {
            Some(list) => (
                list::parse(list, &header, &channels)?,
                Form::List { mel_bands: bands },
            ),
            None => {
                let spectrogram = Spectrogram {
                    bands,
                    frame,
                    slices,
                };
                let features = Self::grid(channels.len(), &statistics, segments, &spectrogram);
                (features, Form::Grid)
            }
        };
        Some(Self {
            window: plan.window(),
            stride: plan.stride(),
            timing: Timing {
                rate,
                step,
                max_step,
                hashed_rate: None,
            },
            labelling: labelling.copied().unwrap_or_default(),
            debounce: plan.debounce(),
            numbers: if plan.is_integer() {
                Numbers::Integers
            } else {
                Numbers::Floats
            },
            channels,
            decimals: Vec::new(),
            features,
            form,
            tolerated: header.tolerated,
            trigger: Some(plan.trigger()),
            kept_hash: None,
        })
    }

    /// The window section, which is what the runtime computes features by.
    pub fn encode(&self) -> Vec<u8> {
        match self.decimals.is_empty() {
            true => self.emit(),
            false => self.with_levels(|level, scale| level * scale).emit(),
        }
    }

    fn emit(&self) -> Vec<u8> {
        let (mut statistics, mut segments, mut bands) = (0, 0, Vec::new());
        for feature in self.of_each_channel() {
            match feature.kind {
                Kind::Statistic(statistic) => statistics |= statistic.bit(),
                Kind::SegmentMean => segments = feature.segment.of,
                Kind::Band { bins, .. } => {
                    bands.extend((feature.segment.index == 0).then_some(bins))
                }
                kind => unreachable!("a grid has no {kind:?}"),
            }
        }
        let mut channels = self.channels.clone();
        if let Form::List { mel_bands } = &self.form {
            if (self.features.iter()).any(|it| matches!(it.kind, Kind::Cepstrum { .. })) {
                bands.clone_from(mel_bands);
            }
            let mut rows = 0;
            for (channel, is_read) in channels.iter_mut().zip(self.reads()) {
                rows += u16::from(is_read);
                channel.row = if is_read { rows } else { 0 };
            }
        }
        let header = Header {
            rate: self.timing.rate,
            step: self.timing.step,
            max_step: self.timing.max_step,
            stride: self.stride as u32,
            window: self.window as u16,
            channels: self.channels.len() as u16,
            frame: self.frame(),
            segments,
            bands: bands.len() as u8,
            statistics,
            arithmetic: (self.numbers == Numbers::Integers).into(),
            trigger: self.trigger.unwrap_or(Trigger::NotNeeded) as u8,
            labelling: self.labelling as u8,
            on_after: self.debounce.0,
            off_after: self.debounce.1,
            listed: self.form != Form::Grid,
            slices: self.slices(),
            tolerated: self.tolerated,
        };
        let mut section = Vec::new();
        WindowSection::emit(&header, &channels, &bands, &mut section);
        if header.listed {
            list::emit(&self.features, &header, &channels, &mut section);
        }
        section
    }
}

/// How a window gets a label from those of its rows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, IntoStaticStr, VariantArray, Display)]
#[strum(serialize_all = "snake_case")]
#[non_exhaustive]
pub enum Labelling {
    /// Most rows have the label. The last row settles a tie.
    #[default]
    Majority,
    /// The last row has it. The other rows need no labels.
    Last,
    /// Any row has it.
    Any,
    /// Every row has it.
    All,
    /// Every row has it, and a window in which any label changes is left out.
    Steady,
}

impl Labelling {
    /// Every rule. A model stores a rule as its place here.
    pub const ALL: &[Self] = Self::VARIANTS;

    /// The name on the command line.
    pub fn name(self) -> &'static str {
        self.into()
    }
}
