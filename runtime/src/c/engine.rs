//! The code for each type of weights, behind pointers so that a program links only its own.

use bytemuck::must_cast_slice;

use super::status::Error;
use crate::{ModelFile, ModelView, Parts, PredictionView};

/// A model with any type of weights.
pub enum View {
    F32(ModelView<'static, f32>),
    I16(ModelView<'static, i16>),
    I8(ModelView<'static, i8>),
}

/// The bits of some features or of a sample, and the type that they have.
#[derive(Clone, Copy)]
pub struct Input<'a>(pub Number, pub &'a [u32]);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Number {
    Float,
    Integer,
}

/// `aid_engine`.
pub struct Engine {
    pub open: fn(ModelFile<'static>) -> Result<View, Error>,
    pub predict: for<'w> fn(&View, Input<'_>, &'w mut [u32]) -> Result<PredictionView<'w>, Error>,
}

macro_rules! engine {
    ($name:ident, $weights:ident $(, $predict_integers:ident)?) => {
        // SAFETY: names that start with `aid_` are this library's.
        #[unsafe(no_mangle)]
        pub static $name: Engine = Engine {
            open: |file| Ok(View::$weights(ModelView::new(file, &Parts::ALL)?)),
            predict: |view, input, work| match (view, input) {
                (View::$weights(view), Input(Number::Float, bits)) => {
                    Ok(view.predict(must_cast_slice(bits), work)?)
                }
                $((View::$weights(view), Input(Number::Integer, bits)) => {
                    Ok(view.$predict_integers(must_cast_slice(bits), work)?)
                })?
                _ => Err(Error::Weights),
            },
        };
    };
}

engine!(aid_engine_f32, F32);
engine!(aid_engine_i16, I16, predict_integers);
engine!(aid_engine_i8, I8, predict_integers);
