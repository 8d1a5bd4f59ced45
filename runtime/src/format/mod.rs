//! The model file, as `docs/model-format.md` specifies it.
//!
//! Each part's `parse` and `emit` stand together. The writers append to the caller's buffer, and
//! cost firmware nothing.

/// `?` for a `const fn`, on an `Option`.
macro_rules! some {
    ($option:expr) => {
        match $option {
            Some(value) => value,
            None => return None,
        }
    };
}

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

mod alarms;
mod clusters;
mod decision;
mod error;
mod file;
mod hidden;
mod lists;
mod names;
mod part;
mod prototypes;
mod sections;
pub mod series;
mod streaming;
mod trees;
mod weights;
pub mod window;

pub use alarms::{Alarm, AlarmRecord};
pub use clusters::{Axis, Clusters};
pub use decision::{Aggregation, Decision, Feed, Rule};
pub use error::LoadError;
pub use file::{Envelope, ModelFile, checksum, reopen, section, version};
pub use hidden::Hidden;
pub use lists::Lists;
pub use names::Names;
pub use part::Part;
pub use prototypes::Prototypes;
pub use sections::Sections;
pub use streaming::Streaming;
pub use trees::{Split, Tree, Trees};
pub use weights::{Row, WeightType};

/// The first bytes of every model. The high bit shows up a channel that is not 8-bit clean.
pub const MAGIC: [u8; 4] = *b"\xA1AID";
/// The newest format version. A file has the lowest that can hold its model.
pub const VERSION: u16 = 2;
/// The bytes before the first section.
pub const HEADER_BYTES: usize = 24;
/// The most features that a model can have.
pub const MAX_FEATURES: usize = 1 << 24;
/// The most labels that a model can have: lists of labels hold 16-bit numbers.
pub const MAX_LABELS: usize = u16::MAX as usize;
/// Stands for a missing value among integer features, as NaN does among floats. In a feature for
/// which the model has no fill, it is only a very low value.
pub const MISSING: i32 = i32::MIN;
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
    /// The label sets seen in training, or the labels that exclude each other.
    KnownSets = 6,
    /// What stands in for a missing feature.
    Fills = 7,
    /// The prototypes of a radial basis.
    Prototypes = 8,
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
    /// A hidden layer, and the weights of its units.
    Hidden = 14,
    /// Trees, and the weights of their leaves.
    Trees = 15,
    /// Each label's own debouncing and hysteresis.
    Alarms = 16,
    /// The method, and how the host reads a data file.
    Training = 128,
    /// Each feature's centre and spread in levels, by which the host explains an integer model.
    Spreads = 129,
    /// The name of the column that tells recordings apart, for the host.
    Recording = 130,
    /// The clusters of the training examples. No tag depends on them.
    Clusters = 131,
    /// How the training data was read, for the host.
    Provenance = 132,
    /// The power of ten by which each channel becomes an integer sample, for the host.
    Scales = 133,
}

impl Section {
    /// The ids above this one and below 128 are for sections that a reader must not ignore.
    const LAST: u8 = Self::Alarms as u8;
    const FIRST_OPTIONAL: u8 = 128;
}
