//! A trained model: encoded, saved, and run through the runtime.

mod decode;
mod description;
mod encode;
mod error;
mod exclusions;
mod expansion;
mod explain;
mod leaves;
mod method;
mod parameters;
mod predictor;
mod prototypes;
mod quantise;
mod ranges;
#[cfg(test)]
pub(crate) mod tests;
mod unfamiliar;
mod weights;

use std::path::Path;
use std::{fmt, fs};

use aid_runtime::internal::{self as format, MAGIC, NO_FILL, Sections, reopen};
use aid_runtime::stream::Plan;
use aid_runtime::stream::internal::memory_words;
use aid_runtime::{LoadError, ModelFile};

pub use aid_runtime::{Part, PredictionView as Prediction, Source, Tag};
pub(crate) use decode::Decoded;
pub use error::ModelError;
pub use exclusions::Exclusions;
pub(crate) use expansion::{Expansion, Inputs, Layer, Tree};
pub(crate) use parameters::*;
pub(crate) use predictor::Predictions;
pub use predictor::Predictor;
pub(crate) use prototypes::Prototypes;
pub use weights::{UnknownWeights, Weights};

use crate::data::{FeaturePlan, Schema};
use crate::output::write_atomically;
use crate::window::{AlarmInfo, WindowInfo};
use predictor::View;

/// Types that are public under other paths.
pub(crate) mod shared {
    pub use super::explain::Explanation;
    pub use super::method::{Method, UnknownMethod};
}
pub(crate) use shared::*;

/// A trained model: the very bytes that go into flash.
///
/// ```
/// use aid_trainer::model::Model;
///
/// let model = Model::open("../runtime/tests/models/pump.aid")?;
/// assert_eq!(model.schema().labels, ["hot", "worn"]);
///
/// let mut predictor = model.predictor();
/// assert!(predictor.predict(&[90.0, 2.0, 0.1])?.tags().eq([true, false]));
/// # Ok::<(), aid_trainer::model::ModelError>(())
/// ```
#[derive(Clone)]
pub struct Model {
    /// Words and not bytes, for the alignment that the runtime asks for.
    words: Vec<u32>,
    schema: Schema,
    method: Method,
    plan: Option<FeaturePlan>,
}

impl Model {
    /// Reads and checks a model file.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, ModelError> {
        let path = path.as_ref().to_owned();
        match fs::read(&path) {
            Ok(bytes) => Self::load(&bytes).map_err(|reason| ModelError::File { path, reason }),
            Err(source) => Err(ModelError::Read { path, source }),
        }
    }

    /// Checks and copies the bytes of a model file, which may be at any address.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, ModelError> {
        Self::load(bytes).map_err(ModelError::Bytes)
    }

    /// Whether a file that starts with these bytes claims to be a model.
    pub fn is_model(start: &[u8]) -> bool {
        start.starts_with(&MAGIC)
    }

    fn load(bytes: &[u8]) -> Result<Self, LoadError> {
        let mut words = vec![0; bytes.len().div_ceil(4)];
        let aligned = &mut bytemuck::cast_slice_mut(&mut words)[..bytes.len()];
        aligned.copy_from_slice(bytes);
        let file = ModelFile::from_bytes(aligned)?;
        View::new(file)?;
        let (schema, method, plan) = description::parse(file).ok_or(LoadError::Malformed)?;
        Ok(Self {
            words,
            schema,
            method,
            plan,
        })
    }

    /// Writes the model whole or not at all: a failure leaves an older file as it was.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), ModelError> {
        let path = path.as_ref().to_owned();
        write_atomically(&path, self.bytes()).map_err(|source| ModelError::Write { path, source })
    }

    /// The model file, at an address that the runtime accepts.
    pub fn bytes(&self) -> &[u8] {
        self.file().bytes()
    }

    /// The columns that the model reads and the labels that it gives.
    pub fn schema(&self) -> &Schema {
        &self.schema
    }

    /// The hash by which a device tells whether a new model has the same inputs and labels.
    pub fn schema_hash(&self) -> u32 {
        self.file().schema_hash()
    }

    /// The method that trained it.
    pub fn method(&self) -> Method {
        self.method
    }

    /// The type of its weights.
    pub fn weights(&self) -> Weights {
        Weights::of(self.file())
    }

    /// The number of features in an example. For a log, these are the features of a window.
    pub fn features(&self) -> usize {
        self.file().features()
    }

    /// The name of each.
    pub(crate) fn feature_names(&self) -> Vec<String> {
        match &self.plan {
            Some(plan) => plan.names(&self.schema),
            None => self.schema.inputs(),
        }
    }

    /// The parts of the runtime that firmware needs for it.
    pub fn parts(&self) -> Vec<Part> {
        self.view().parts()
    }

    /// The number of prototypes in its radial basis; 0 without one.
    pub fn prototypes(&self) -> usize {
        format::Prototypes::parse(self.sections().prototypes).map_or(0, |basis| basis.count)
    }

    /// The number of units in its hidden layer; 0 without one.
    pub fn hidden_units(&self) -> usize {
        let layer = format::Hidden::parse(&self.sections(), self.file().weights());
        layer.map_or(0, |layer| layer.units)
    }

    /// The number of its trees.
    pub fn trees(&self) -> usize {
        let mut trees = format::Trees::parse(&self.sections());
        std::iter::from_fn(|| trees.as_mut()?.pop()).count()
    }

    /// Whether it has any expansion, so that a device takes dense inputs only.
    pub(crate) fn is_expanded(&self) -> bool {
        self.sections().is_expanded()
    }

    /// The bytes of stack that a prediction's scaled features and scores take on a device.
    pub fn ram_bytes(&self) -> usize {
        self.view().work_words() * size_of::<u32>()
    }

    /// The size of a tagger's buffers; 0 for a model that takes features and not samples.
    pub(crate) fn stream_bytes(&self) -> usize {
        let words = |plan| memory_words(&plan, self.schema.labels.len());
        Plan::of(self.file()).map_or(0, words) * size_of::<u64>()
    }

    /// Something to tag examples with, one at a time.
    pub fn predictor(&self) -> Predictor<'_> {
        Predictor::new(self)
    }

    /// The window plan, if the model reads a log.
    pub(crate) fn plan(&self) -> Option<&FeaturePlan> {
        self.plan.as_ref()
    }

    /// One for each label, or none.
    pub(crate) fn alarms(&self) -> Vec<Alarm> {
        self.file().alarms().iter().map(Alarm::parse).collect()
    }

    /// For each feature, whether the model fills it when it is missing.
    pub fn fills(&self) -> Vec<bool> {
        let fills = self.sections().fills;
        let is_filled = |feature| fills.get(feature).is_some_and(|&fill| fill != NO_FILL);
        (0..self.features()).map(is_filled).collect()
    }

    pub(crate) fn file(&self) -> ModelFile<'_> {
        reopen(&self.words)
    }

    fn view(&self) -> View<'_> {
        View::new(self.file()).expect("the model was checked when it was made")
    }

    pub(crate) fn sections(&self) -> Sections<'_> {
        Sections::parse(self.file(), self.file().weights())
            .expect("the model was checked when it was made")
    }
}

impl WindowInfo {
    /// `None` for a model that takes features and not samples.
    pub fn of(model: &Model) -> Option<Self> {
        let mut info = Self::new(model.plan()?, &model.schema, model.stream_bytes());
        let describe = |(alarm, label): (Alarm, &String)| AlarmInfo {
            label: label.clone(),
            debounce: (alarm.on_after, alarm.off_after),
            release: Some(alarm.release)
                .filter(|&word| word != encode::no_release(model.weights()))
                .map(|word| format::sigmoid(decode::log_odds(&model.sections(), word))),
        };
        let alarms = model.alarms().into_iter().zip(&model.schema.labels);
        info.alarms = alarms.map(describe).collect();
        Some(info)
    }
}

impl PartialEq for Model {
    fn eq(&self, other: &Self) -> bool {
        self.words == other.words
    }
}

impl fmt::Debug for Model {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Model")
            .field("method", &self.method)
            .field("file", &self.file())
            .finish_non_exhaustive()
    }
}
