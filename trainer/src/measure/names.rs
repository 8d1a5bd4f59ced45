//! The measures, and those that training can aim at, by name.

use std::fmt;
use std::str::FromStr;

use strum::{Display, IntoStaticStr, VariantArray};

/// One figure for the quality of a method's answers.
///
/// Most are computed for one example, from its true label set Y and the answer H, and then
/// averaged. The first four are 1 when both sets are empty and 0 when just one is. The four that
/// rank labels count a tie against the method, and an example with no true label as ranked right.
///
/// ```
/// use aid_trainer::measure::Measure;
///
/// let measure: Measure = "hamming".parse()?;
/// assert!(measure.is_loss());
/// # Ok::<(), aid_trainer::measure::UnknownMeasure>(())
/// ```
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Display, IntoStaticStr, VariantArray,
)]
#[strum(serialize_all = "snake_case")]
#[non_exhaustive]
pub enum Measure {
    /// |Y∩H| / |H|.
    Precision,
    /// |Y∩H| / |Y|.
    Recall,
    /// 2|Y∩H| / (|Y| + |H|).
    F1,
    /// |Y∩H| / |Y∪H|.
    Jaccard,
    /// The share of the labels that are wrong.
    Hamming,
    /// 1 unless Y and H are the same.
    ZeroOne,
    /// F1 of the decisions on all labels taken together.
    MicroF1,
    /// The mean of the labels' own F1.
    MacroF1,
    /// 1 if the label with the highest score is false.
    OneError,
    /// The steps down the ranking from the first label to the last true one.
    Coverage,
    /// The share of the pairs of a true and a false label that are in the wrong order.
    RankingLoss,
    /// For each true label, the share of true ones among those ranked at least as high.
    AveragePrecision,
}

impl Measure {
    /// Every measure.
    pub const ALL: &[Self] = Self::VARIANTS;

    /// The paper's six, which compare an example's label set with the true one.
    pub const OF_SETS: &[Self] = Self::ALL.split_at(6).0;

    /// The four that need a score for each label.
    pub const OF_RANKINGS: &[Self] = Self::ALL.split_at(8).1;

    /// The name on the command line and in JSON.
    pub fn name(self) -> &'static str {
        self.into()
    }

    /// The name in a heading.
    pub fn title(self) -> &'static str {
        match self {
            Self::Precision => "Precision",
            Self::Recall => "Recall",
            Self::F1 => "F1",
            Self::Jaccard => "Jaccard",
            Self::Hamming => "Hamming loss",
            Self::ZeroOne => "0/1 loss",
            Self::MicroF1 => "Micro F1",
            Self::MacroF1 => "Macro F1",
            Self::OneError => "One-error",
            Self::Coverage => "Coverage",
            Self::RankingLoss => "Ranking loss",
            Self::AveragePrecision => "Average precision",
        }
    }

    /// Whether lower is better.
    pub fn is_loss(self) -> bool {
        matches!(
            self,
            Self::Hamming | Self::ZeroOne | Self::OneError | Self::Coverage | Self::RankingLoss
        )
    }

    /// Whether the measure lies between 0 and 1, and so can be shown in percent.
    pub fn is_share(self) -> bool {
        self != Self::Coverage
    }
}

/// The measure that training aims at.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Display, VariantArray)]
#[strum(serialize_all = "snake_case")]
#[non_exhaustive]
pub enum Target {
    /// [`Measure::F1`].
    #[default]
    F1,
    /// [`Measure::Jaccard`].
    Jaccard,
    /// [`Measure::Hamming`].
    Hamming,
    /// [`Measure::ZeroOne`].
    ZeroOne,
    /// [`Measure::MacroF1`].
    MacroF1,
}

impl Target {
    /// Every target.
    pub const ALL: &[Self] = Self::VARIANTS;

    /// The measure aimed at.
    pub fn measure(self) -> Measure {
        match self {
            Self::F1 => Measure::F1,
            Self::Jaccard => Measure::Jaccard,
            Self::Hamming => Measure::Hamming,
            Self::ZeroOne => Measure::ZeroOne,
            Self::MacroF1 => Measure::MacroF1,
        }
    }
}

/// A name that is no [`Measure`]'s, or no [`Target`]'s.
#[derive(Clone, Debug, thiserror::Error)]
#[error("`{}` is not one of these measures: {}", name.escape_debug(), choices.join(", "))]
pub struct UnknownMeasure {
    name: String,
    choices: Vec<String>,
}

fn find<T: Copy + fmt::Display>(all: &[T], name: &str) -> Result<T, UnknownMeasure> {
    let found = all.iter().find(|choice| choice.to_string() == name);
    found.copied().ok_or_else(|| UnknownMeasure {
        name: name.into(),
        choices: all.iter().map(T::to_string).collect(),
    })
}

impl FromStr for Measure {
    type Err = UnknownMeasure;

    fn from_str(name: &str) -> Result<Self, UnknownMeasure> {
        find(Self::ALL, name)
    }
}

impl FromStr for Target {
    type Err = UnknownMeasure;

    fn from_str(name: &str) -> Result<Self, UnknownMeasure> {
        find(Self::ALL, name)
    }
}
