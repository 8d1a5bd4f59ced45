//! Which models firmware takes as updates.

use super::UpdateError;
use crate::{LoadError, ModelFile, WeightType};

/// The models that [`Slots`](super::Slots) take. From a built-in model's file, it is those with the
/// same inputs, labels, sample rate, number of features and type of weights.
#[derive(Clone, Copy, Debug)]
pub struct Accepted {
    schema_hash: u32,
    /// The fewest and the most.
    features: [usize; 2],
    labels: usize,
    weights: WeightType,
}

impl From<ModelFile<'_>> for Accepted {
    fn from(built_in: ModelFile<'_>) -> Self {
        Self {
            schema_hash: built_in.schema_hash(),
            features: [built_in.features(); 2],
            labels: built_in.labels(),
            weights: built_in.weights(),
        }
    }
}

impl Accepted {
    /// Those with up to so many features, for [`Tagger::with_room`](crate::stream::Tagger::with_room).
    pub fn with_room(built_in: ModelFile<'_>, features: usize) -> Self {
        Self {
            features: [1, features],
            ..built_in.into()
        }
    }

    /// Reads no more of `file` than its header.
    pub(super) fn check<E>(self, file: ModelFile<'_>) -> Result<(), UpdateError<E>> {
        let (features, labels, [fewest, most]) = (file.features(), file.labels(), self.features);
        if file.schema_hash() != self.schema_hash {
            Err(UpdateError::Schema)
        } else if !(fewest..=most).contains(&features) || labels != self.labels {
            Err(LoadError::Sizes { features, labels }.into())
        } else if file.weights() != self.weights {
            Err(LoadError::Weights(file.weights()).into())
        } else {
            Ok(())
        }
    }
}
