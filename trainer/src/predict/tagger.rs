//! The runtime's tagger behind one `f32` face, whichever type of sample the model takes.

use aid_runtime::stream::internal::{TaggerView, memory_words};
use aid_runtime::stream::{Debouncer, Fault, Plan, Stream};

use crate::model::{Model, ModelError, Prediction, Predictor};
use crate::window::{Boundary, HostSample};

const FITS: &str = "the memory and the samples are the plan's own";

pub(crate) struct Tagger<'a> {
    view: View<'a>,
    predictor: Predictor<'a>,
    features: Vec<f32>,
}

enum View<'a> {
    Floats(TaggerView<'a, f32>),
    /// With room for a sample.
    Integers(TaggerView<'a, i32>, Vec<i32>),
}

/// A complete window.
pub(crate) struct Tagged<'t, 'a> {
    pub features: &'t [f32],
    pub prediction: Prediction<'t>,
    pub fault: Option<Fault>,
    pub debouncer: &'t Debouncer<'a>,
}

impl<'a> Tagger<'a> {
    /// `None` for a model that takes features and not samples.
    pub fn new(model: &'a Model, memory: &'a mut Vec<u64>) -> Option<Self> {
        let (plan, labels) = (Plan::of(model.file()).ok()?, model.schema().labels.len());
        memory.resize(memory_words(&plan, labels), 0);
        let view = if plan.is_integer() {
            let view = TaggerView::new(plan, model.file(), memory, Stream::new);
            View::Integers(view.expect(FITS), vec![0; plan.channels()])
        } else {
            let view = TaggerView::new(plan, model.file(), memory, Stream::new);
            View::Floats(view.expect(FITS))
        };
        let (predictor, features) = (model.predictor(), Vec::new());
        Some(Self {
            view,
            predictor,
            features,
        })
    }

    /// Takes a sample, after the restart or the reset that firmware would make at its boundary.
    pub fn push(
        &mut self,
        values: &[f32],
        boundary: Boundary,
    ) -> Result<Option<Tagged<'_, 'a>>, ModelError> {
        let Self {
            predictor,
            features,
            ..
        } = self;
        match &mut self.view {
            View::Floats(view) => push(view, values, boundary, features, |x| predictor.predict(x)),
            View::Integers(view, sample) => {
                (sample.iter_mut().zip(values)).for_each(|(own, &x)| *own = i32::from_host(x));
                push(view, sample, boundary, features, |x| {
                    predictor.predict_integers(x)
                })
            }
        }
    }
}

fn push<'t, 'a, S: HostSample>(
    view: &'t mut TaggerView<'a, S>,
    sample: &[S],
    boundary: Boundary,
    features: &'t mut Vec<f32>,
    predict: impl FnOnce(&[S]) -> Result<Prediction<'t>, ModelError>,
) -> Result<Option<Tagged<'t, 'a>>, ModelError> {
    match boundary {
        Boundary::None => {}
        Boundary::Gap => view.restart(),
        Boundary::Recording => view.reset(),
    }
    let Some(untagged) = view.push(sample).expect(FITS) else {
        return Ok(None);
    };
    let fault = untagged.window.fault;
    features.clear();
    features.extend(untagged.window.features.iter().map(|x| x.to_host()));
    let (prediction, debouncer) = untagged.tag(predict, |prediction| *prediction)?;
    Ok(Some(Tagged {
        features,
        prediction,
        fault,
        debouncer,
    }))
}
