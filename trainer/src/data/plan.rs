//! How samples become features.

use aid_runtime::internal::window::{Channel, Header, Statistic, WindowSection};
use aid_runtime::stream::{Plan, Trigger};
use strum::{Display, IntoStaticStr, VariantArray};

use super::{Kind, Schema};

/// The windows of a log, and the features of each.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct FeaturePlan {
    pub window: usize,
    pub stride: usize,
    pub timing: Timing,
    pub labelling: Labelling,
    pub debounce: (u8, u8),
    pub numbers: Numbers,
    pub channels: Vec<Channel>,
    /// The channel and the kind of each of a model's inputs.
    pub features: Vec<(usize, Kind)>,
    /// `None` until training has learned this, and the channels' limits.
    pub trigger: Option<Trigger>,
}

/// The part of a plan that is about time. Zero stands for unknown.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Timing {
    pub rate: f32,
    pub step: f32,
    pub max_step: f32,
}

/// The type of a firmware's input.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Numbers {
    /// `f32`.
    Floats,
    /// `i32`, when the weights are integers and the data is whole numbers.
    Integers,
}

impl FeaturePlan {
    /// Each kind for every channel: the only list that format version 1 can hold.
    pub fn grid(
        channels: usize,
        statistics: &[Statistic],
        segments: u8,
        bands: &[[u16; 2]],
        frame: u16,
    ) -> Vec<(usize, Kind)> {
        let statistics = statistics.iter().copied().map(Kind::Statistic);
        let segments = (0..segments).map(|index| Kind::Segment {
            index,
            of: segments,
        });
        let bands = bands.iter().zip(0..=u8::MAX);
        let bands = bands.map(|(&bins, index)| Kind::Band { index, bins, frame });
        let kinds = statistics.chain(segments).chain(bands);
        kinds
            .flat_map(|kind| (0..channels).map(move |channel| (channel, kind)))
            .collect()
    }

    /// The kinds that each channel has.
    pub fn kinds(&self) -> impl Iterator<Item = Kind> {
        self.features
            .iter()
            .step_by(self.channels.len())
            .map(|&(_, kind)| kind)
    }

    pub fn rate(&self) -> Option<f32> {
        Some(self.timing.rate).filter(|&rate| rate > 0.0)
    }

    /// The name of each feature, such as `PS1 mean`.
    pub fn names(&self, schema: &Schema) -> Vec<String> {
        let channels = schema.inputs();
        let name = |&(channel, kind): &(usize, Kind)| {
            format!("{} {}", channels[channel], kind.name(self.rate()))
        };
        self.features.iter().map(name).collect()
    }

    /// The plan that a model file holds.
    pub fn decode(plan: Plan<'_>) -> Self {
        let (section, header) = (plan.section(), plan.section().header);
        let Header {
            rate,
            step,
            max_step,
            segments,
            frame,
            ..
        } = header;
        let mut statistics = Statistic::ALL.to_vec();
        statistics.retain(|statistic| header.statistics & statistic.bit() != 0);
        let bands: Vec<_> = section.bands().collect();
        let labelling = Labelling::ALL.get(usize::from(header.labelling));
        Self {
            window: plan.window(),
            stride: plan.stride(),
            timing: Timing {
                rate,
                step,
                max_step,
            },
            labelling: labelling.copied().unwrap_or_default(),
            debounce: plan.debounce(),
            numbers: if plan.is_integer() {
                Numbers::Integers
            } else {
                Numbers::Floats
            },
            channels: section.channels().collect(),
            features: Self::grid(plan.channels(), &statistics, segments, &bands, frame),
            trigger: Some(plan.trigger()),
        }
    }

    /// The window section, which is what the runtime computes features by.
    pub fn encode(&self) -> Vec<u8> {
        let (mut statistics, mut segments, mut bands, mut frame) = (vec![], 0, vec![], 0);
        for kind in self.kinds() {
            match kind {
                Kind::Statistic(statistic) => statistics.push(statistic),
                Kind::Segment { of, .. } => segments = of,
                Kind::Band {
                    bins, frame: own, ..
                } => {
                    bands.push(bins);
                    frame = own;
                }
            }
        }
        let grid = Self::grid(self.channels.len(), &statistics, segments, &bands, frame);
        assert_eq!(self.features, grid, "the window section holds only a grid");
        let header = Header {
            rate: self.timing.rate,
            step: self.timing.step,
            max_step: self.timing.max_step,
            stride: self.stride as u32,
            window: self.window as u16,
            channels: self.channels.len() as u16,
            frame,
            segments,
            bands: bands.len() as u8,
            statistics: statistics.iter().fold(0, |bits, it| bits | it.bit()),
            arithmetic: (self.numbers == Numbers::Integers).into(),
            trigger: self.trigger.unwrap_or(Trigger::NotNeeded) as u8,
            labelling: self.labelling as u8,
            on_after: self.debounce.0,
            off_after: self.debounce.1,
        };
        let mut section = Vec::new();
        WindowSection::emit(&header, &self.channels, &bands, &mut section);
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
