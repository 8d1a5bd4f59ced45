//! Predicts on the host, with the code that the device runs.

use std::sync::OnceLock;

use aid_runtime::internal::{Sections, labels_given};
use aid_runtime::{LoadError, ModelFile, ModelView, Part, Parts, PredictError};
use ndarray::Array2;

use super::{Decoded, Model, ModelError, Prediction, Weights};
use crate::data::{Features, Row};
use crate::output::escape;
use crate::parallel;

/// The runtime's view of a model, whatever its weights.
#[derive(Clone, Copy, Debug)]
pub(super) enum View<'a> {
    F32(ModelView<'a, f32>),
    I16(ModelView<'a, i16>),
    I8(ModelView<'a, i8>),
}

/// Evaluates one expression for whichever type of view there is.
macro_rules! on_any {
    ($view:expr, $name:ident => $body:expr) => {
        match $view {
            View::F32($name) => $body,
            View::I16($name) => $body,
            View::I8($name) => $body,
        }
    };
}

impl<'a> View<'a> {
    pub fn new(file: ModelFile<'a>) -> Result<Self, LoadError> {
        match Weights::of(file) {
            Weights::F32 => ModelView::new(file, &Parts::ALL).map(Self::F32),
            Weights::I16 => ModelView::new(file, &Parts::ALL).map(Self::I16),
            Weights::I8 => ModelView::new(file, &Parts::ALL).map(Self::I8),
        }
    }

    pub fn work_words(&self) -> usize {
        on_any!(self, view => view.work_words())
    }

    pub fn parts(&self) -> Vec<Part> {
        on_any!(self, view => view.parts().collect())
    }
}

/// Tags examples one at a time, reusing its memory. See [`Model::predictor`].
#[derive(Clone, Debug)]
pub struct Predictor<'m> {
    pub(super) model: &'m Model,
    pub(super) sections: Sections<'m>,
    view: View<'m>,
    work: Vec<u32>,
    /// The weights as plain numbers, once an explanation has needed them.
    pub(super) decoded: OnceLock<Decoded>,
    /// Room to spell out a sparse row, for a model that takes dense ones only.
    dense: Option<Vec<f32>>,
}

impl<'m> Predictor<'m> {
    pub(super) fn new(model: &'m Model) -> Self {
        let view = model.view();
        Self {
            model,
            view,
            sections: model.sections(),
            work: vec![0; view.work_words()],
            decoded: OnceLock::new(),
            dense: model.is_expanded().then(|| vec![0.0; model.features()]),
        }
    }

    /// Tags one example. NaN marks a missing feature.
    pub fn predict(&mut self, features: &[f32]) -> Result<Prediction<'_>, ModelError> {
        self.predict_row(Row::Dense(features))
    }

    /// Tags one example as firmware without floating point does. The weights must be integers.
    pub fn predict_integers(&mut self, features: &[i32]) -> Result<Prediction<'_>, ModelError> {
        let outcome = match &self.view {
            View::F32(_) => return Err(ModelError::NotInteger),
            View::I16(view) => view.predict_integers(features, &mut self.work),
            View::I8(view) => view.predict_integers(features, &mut self.work),
        };
        outcome.map_err(ModelError::Input)
    }

    /// Whether h² is given each label for this example.
    pub(super) fn labels_given(&mut self, features: &[f32]) -> Result<Vec<bool>, ModelError> {
        let work = &mut self.work;
        on_any!(&self.view, view => labels_given(view, features, work).map(Iterator::collect))
            .map_err(|error| self.model.name_input(error))
    }

    pub(crate) fn predict_row(&mut self, row: Row<'_>) -> Result<Prediction<'_>, ModelError> {
        let work = &mut self.work;
        let outcome = match (row, &mut self.dense) {
            (Row::Dense(features), _) => on_any!(&self.view, view => view.predict(features, work)),
            (Row::Sparse { .. }, Some(dense)) => {
                row.write_to(dense);
                on_any!(&self.view, view => view.predict(dense, work))
            }
            (Row::Sparse { indices, values }, None) => {
                let pairs = indices.iter().zip(values).map(|(&k, &x)| (k as usize, x));
                on_any!(&self.view, view => view.predict_sparse(pairs, work))
            }
        };
        outcome.map_err(|error| self.model.name_input(error))
    }
}

/// What a model says of many examples. Each is examples × labels.
#[derive(Clone, Debug)]
pub(crate) struct Predictions {
    pub tags: Array2<bool>,
    /// Whether a label that is on would stay on by hysteresis.
    pub above_release: Array2<bool>,
    /// h¹'s logits.
    pub independent: Array2<f32>,
    /// h²'s logits; h¹'s again if there is no h².
    pub dependent: Array2<f32>,
    /// The probabilities that rank the labels.
    pub scores: Array2<f32>,
}

impl Model {
    /// Tags every example. Of several errors, it gives that of the first example.
    pub(crate) fn predict_all(&self, features: &Features) -> Result<Predictions, ModelError> {
        const EXAMPLES_A_TASK: usize = 256;
        let shape @ (examples, labels) = (features.rows(), self.schema.labels.len());
        let mut cells = vec![(false, [0.0; 2], 0.0, false); examples * labels];
        let (predictor, alarms) = (self.predictor(), self.alarms());
        let tasks = cells.chunks_mut(EXAMPLES_A_TASK * labels).enumerate();
        let outcomes = parallel::map(tasks, |(task, cells)| {
            let mut predictor = predictor.clone();
            for (cells, example) in cells.chunks_mut(labels).zip(task * EXAMPLES_A_TASK..) {
                let said = predictor.predict_row(features.row(example))?;
                for (label, cell) in cells.iter_mut().enumerate() {
                    let logits = said.sums(label).unwrap_or_default();
                    let is_above = alarms
                        .get(label)
                        .is_some_and(|it| said.is_above(label, it.release));
                    *cell = (said.has(label), logits, said.probability(label), is_above);
                }
            }
            Ok(())
        });
        outcomes.into_iter().collect::<Result<(), ModelError>>()?;
        let cells = Array2::from_shape_vec(shape, cells).expect("there is a cell for each place");
        Ok(Predictions {
            tags: cells.map(|cell| cell.0),
            above_release: cells.map(|cell| cell.3),
            independent: cells.map(|cell| cell.1[0]),
            dependent: cells.map(|cell| cell.1[1]),
            scores: cells.map(|cell| cell.2),
        })
    }

    fn name_input(&self, error: PredictError) -> ModelError {
        if let PredictError::NotFinite(feature) = error
            && self.plan.is_none()
            && let Some(name) = self.file().input_names().nth(feature)
        {
            return ModelError::NotFinite(escape::terminal(name).to_string());
        }
        ModelError::Input(error)
    }
}
