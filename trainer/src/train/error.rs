//! Why training or evaluation could not be done.

use aid_toolchain::Board;

use crate::Setting;
use crate::cost::Footprint;
use crate::folds::FoldError;
use crate::model::{Method, ModelError};
use crate::output::escape;

/// The most labels that `pcc` and `epcc` take: they weigh all 2^m label sets of each example.
pub(crate) const MAX_ENUMERATED_LABELS: usize = 15;

/// Why training or evaluation could not be done.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum TrainError {
    /// The options make no sense.
    #[error(transparent)]
    Options(#[from] OptionsError),
    /// A false-alarm cap names a label that the data lacks.
    #[error("a false-alarm cap names {}, which is not a label; `aid inspect` lists them", escape::quoted(.0))]
    UnknownLabel(String),
    /// False alarms are capped by the hour, and the data is no log or has no rate.
    #[error("a cap on false alarms an hour needs windows, and a rate or a time column")]
    NoHours,
    /// The work would take too much memory.
    #[error("{message}")]
    #[non_exhaustive]
    TooLarge {
        /// What takes how much.
        message: String,
        /// The settings that would make it smaller.
        settings: &'static [Setting],
    },
    /// No model is within the budget.
    #[error("nothing fits the budget: the smallest candidate needs {least}")]
    #[non_exhaustive]
    NothingFits {
        /// What the one that comes nearest takes.
        least: Footprint,
    },
    /// The firmware of the model that is to be replaced would refuse the new one.
    #[error("the old model's firmware would refuse the new one: {0}")]
    NoUpdate(String),
    /// A method cannot handle the data.
    #[error(transparent)]
    Refused(#[from] Refusal),
    /// The examples cannot be split into folds.
    #[error(transparent)]
    Folds(#[from] FoldError),
    /// The model could not be encoded or run.
    #[error(transparent)]
    Model(#[from] ModelError),
}

/// Options that make no sense, alone or together.
///
/// Where a variant holds an option's name, it is spelled as on the command line.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum OptionsError {
    /// A number is outside its range.
    #[error("{flag} is {value}, and must be {range}")]
    #[non_exhaustive]
    OutOfRange {
        /// The option, as the command line spells it.
        flag: &'static str,
        /// What was given.
        value: f64,
        /// What is allowed.
        range: &'static str,
    },
    /// The option would change the paper's protocol.
    #[error("{0} is no part of the paper's protocol; leave it out, or choose another protocol")]
    NotInPaper(&'static str),
    /// The option needs probabilities, which an integer model does not compute.
    #[error("{0} needs probabilities, so it works with weights of f32 only")]
    NeedsFloats(&'static str),
    /// The method has no h² that could be applied again.
    #[error("h² is repeated on yes/no answers, and {0} gives it probabilities; use the method aid")]
    CannotRepeat(Method),
    /// The option is about h², and the method has none.
    #[error("{0} is about h², and br has none; leave it out, or use the method aid")]
    NeedsDependent(&'static str),
    /// Cycles are limited on a board that has no model of them.
    #[error("{0} has no model of its cycles; only microbit and mps2-an386 have one")]
    NoCycles(Board),
    /// The method gives no model file.
    #[error("{0} is a baseline for `aid evaluate` and `aid compare`; train br, aid or aid-p")]
    Baseline(Method),
}

/// Why a method will not run on a data set.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Refusal {
    /// The method's time doubles with each label.
    #[error(
        "{method} weighs every label set, so it takes at most {MAX_ENUMERATED_LABELS} labels, \
         not {labels}; use cc or ecc"
    )]
    TooManyLabels {
        /// The method that refuses.
        method: Method,
        /// How many labels the data has.
        labels: usize,
    },
    /// The chain order is no order of the data's labels.
    #[error("the chain order must name each label at most once, by its place from 0 to {last}")]
    ChainOrder {
        /// The place of the data's last label.
        last: usize,
    },
    /// The share of the votes is out of range.
    #[error("the share of the votes must be above 0 and at most 1, not {0}")]
    Vote(f32),
    /// The smoothing is out of range.
    #[error("the smoothing must be a number above 0, not {0}")]
    Smoothing(f64),
}
