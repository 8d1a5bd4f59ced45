//! The model file, as `docs/model-format.md` specifies it.
//!
//! The file is valid postcard, but postcard's decoder is not `const`. So that a built-in model is
//! checked while compiling and costs no code to load, the envelope is walked here; postcard
//! decodes the names.

/// `?` for a `const fn`: the value of an `Option`, or a return with the given error.
macro_rules! require {
    ($option:expr, $error:expr) => {
        match $option {
            Some(value) => value,
            None => return Err($error),
        }
    };
}

/// `?` for a `const fn`, on a `Result`.
macro_rules! attempt {
    ($result:expr) => {
        match $result {
            Ok(value) => value,
            Err(error) => return Err(error),
        }
    };
}

pub(crate) use {attempt, require};

mod file;
mod layout;
mod names;

pub use file::{ModelFile, checksum, reopen, section};
pub use layout::{Layout, Lists};
pub use names::Names;

/// The first bytes of every model. The high bit shows up a channel that is not 8-bit clean.
pub const MAGIC: [u8; 4] = *b"\xA1AID";
/// The format version that this release writes, and the newest that it reads.
pub const VERSION: u16 = 1;
/// The bytes before the first section.
pub const HEADER_BYTES: usize = 24;
/// The most features that a model can have.
pub const MAX_FEATURES: usize = 1 << 24;
/// The most labels that a model can have: lists of labels hold 16-bit numbers.
pub const MAX_LABELS: usize = u16::MAX as usize;
/// Weights are stored for this many rows side by side, so that one load of x serves them all.
pub const PANEL: usize = 4;
/// In the section of fills: the feature has none.
pub const NO_FILL: u32 = u32::MAX;

/// What a section holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum Section {
    /// The feed, aggregation, rule and thresholds.
    Decision = 1,
    /// How each feature is scaled.
    Scaler = 2,
    /// The panels of h¹ and h².
    Weights = 3,
    /// h²'s weights for the labels, all m² of them.
    LabelWeights = 4,
    /// h²'s weights for the labels, without the zeros.
    PrunedLabelWeights = 5,
    /// The label sets seen in training.
    KnownSets = 6,
    /// What stands in for a missing feature.
    Fills = 7,
    /// The radial basis.
    Basis = 8,
    /// Where the binary point of each feature is, in an integer model.
    Exponents = 9,
    /// An integer model's dot products for an input of zeros.
    Origin = 10,
    /// The window plan.
    Window = 11,
    /// The names of the labels.
    LabelNames = 12,
    /// The names of the inputs.
    InputNames = 13,
    /// The method, and how the host reads a data file.
    Training = 128,
    /// Each feature's centre and spread in levels, by which the host explains an integer model.
    Spreads = 129,
}

impl Section {
    /// The ids above this one and below 128 are for sections that a reader must not ignore.
    const LAST: u8 = Self::InputNames as u8;
    const FIRST_OPTIONAL: u8 = 128;
}

/// What h² is given in place of the true labels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum Feed {
    /// 1 where h¹'s sum is above zero, whatever the thresholds of the decision.
    Answers = 1,
    /// The sigmoid of h¹'s sum.
    Probabilities = 2,
    /// As `Answers`; then each label that h² puts above zero joins them and h² runs again, until
    /// it adds none.
    Repeated = 3,
}

/// How a label's margin follows from a = h¹ − t¹ and b = h² − t².
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Aggregation<Share = f32> {
    /// max(a, b).
    Or,
    /// min(a, b).
    And,
    /// a.
    Independent,
    /// b.
    Dependent,
    /// (1 − w) · a + w · b, for a w between 0 and 1. The thresholds are finite.
    Blend(Share),
}

impl<Share> Aggregation<Share> {
    /// The byte that stands for it in the file.
    pub const fn code(&self) -> u8 {
        match self {
            Self::Or => 0,
            Self::And => 1,
            Self::Independent => 2,
            Self::Dependent => 3,
            Self::Blend(_) => 4,
        }
    }
}

/// How the margins become a label set.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum Rule {
    /// The labels whose margins are above zero.
    Each = 0,
    /// As `Each`, but in place of no label, the first with the largest margin.
    AtLeastOne = 1,
    /// The first known set with the largest sum of its prior and its labels' margins.
    BestKnown = 2,
}
