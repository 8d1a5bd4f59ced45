//! What a user can choose about training.

use crate::Method;
use crate::measure::Target;
use crate::model::Weights;

/// How to train. The default is AID with OR, on standardised features, with thresholds tuned for F1.
///
/// ```
/// use aid_trainer::TrainOptions;
/// use aid_trainer::measure::Target;
///
/// let mut options = TrainOptions::default();
/// options.optimize = Some(Target::Hamming);
/// options.basis = 128;
/// assert!(options.check().is_ok());
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct TrainOptions {
    /// Our defaults, or exactly the paper's.
    pub protocol: Protocol,
    /// The measure to choose the thresholds, the aggregation and the rule for label sets by.
    /// Without one, only the thresholds are chosen, by F1.
    pub optimize: Option<Target>,
    /// A fixed way to join h¹ and h².
    pub aggregate: Option<Aggregate>,
    /// Limits on false alarms. Where several apply to a label, the lowest holds.
    pub false_alarm_caps: Vec<FalseAlarmCap>,
    /// A fixed C for every binary model, in place of each one's search.
    pub c: Option<f64>,
    /// The number of radial prototypes; 0 for a linear model.
    pub basis: usize,
    /// How often h² is applied.
    pub rounds: Rounds,
    /// h² of a label sees only the labels whose phi coefficient with it is at least this in size.
    pub prune: f64,
    /// Which missing values the model fills.
    pub fill: Fill,
    /// The type of the stored weights.
    pub weights: Weights,
    /// Decides the folds, the prototypes and all else that is random.
    pub seed: u64,
}

/// The rules by which features are scaled, folds are drawn and C is chosen.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Protocol {
    /// Scaled features, with C and the thresholds chosen from five inner folds.
    #[default]
    Tuned,
    /// Features as they are, C by accuracy in five times two inner folds, and thresholds of zero.
    Paper,
}

/// A way to join h¹ and h².
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Aggregate {
    /// Either says yes.
    Or,
    /// Both say yes.
    And,
    /// h¹ alone.
    Independent,
    /// h² alone.
    Dependent,
    /// A weighted mean of their sums, with a learned weight.
    Blend,
}

/// How often h² is applied.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Rounds {
    /// Once, to h¹'s answers.
    #[default]
    Once,
    /// Again to the enlarged label set, until it adds nothing.
    UntilStable,
}

/// Which missing values a model replaces by the training mean. Any other is an error.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Fill {
    /// Those in a column that had missing values in training.
    #[default]
    WhereSeen,
    /// Those in any column.
    Everywhere,
}

/// The largest share of the examples without a label that may be given it, out of fold.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct FalseAlarmCap {
    /// The label's name, or `None` for every label.
    pub label: Option<String>,
    /// From 0 to 1.
    pub rate: f64,
}

impl FalseAlarmCap {
    /// A cap on one label, or with `None` on every label.
    pub fn new(label: Option<&str>, rate: f64) -> Self {
        let label = label.map(str::to_owned);
        Self { label, rate }
    }
}

/// Options that make no sense, alone or together.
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
    #[error("{0} is no part of the paper's protocol; leave out either it or --protocol paper")]
    NotInPaper(&'static str),
    /// The option needs probabilities, which an integer model does not compute.
    #[error("{0} needs probabilities, so it works with --weights f32 only")]
    NeedsFloats(&'static str),
    /// The method has no h² that could be applied again.
    #[error(
        "--repeat applies h² to yes/no answers, and {0} gives it probabilities; use --method aid"
    )]
    CannotRepeat(Method),
    /// The option is about h², and the method has none.
    #[error("{0} is about h², and br has none; leave it out, or use --method aid")]
    NeedsDependent(&'static str),
    /// The method gives no model file.
    #[error("{0} is a baseline for `aid evaluate` and `aid compare`; train br, aid or aid-p")]
    Baseline(Method),
}

/// Whitening N prototypes takes N² memory and N³ time, and the device pays N · d an example.
const MOST_PROTOTYPES: f64 = 4096.0;

impl TrainOptions {
    /// Checks the options before any work is done, as training and evaluation do themselves.
    pub fn check(&self) -> Result<(), OptionsError> {
        self.check_ranges()?;
        let departures = [
            ("--optimize", self.optimize.is_some()),
            ("--aggregate", self.aggregate.is_some()),
            ("--max-false-alarms", !self.false_alarm_caps.is_empty()),
            ("--basis", self.basis > 0),
            ("--repeat", self.rounds != Rounds::Once),
            ("--prune", self.prune > 0.0),
        ];
        match departures.into_iter().find(|&(_, given)| given) {
            Some((flag, _)) if self.protocol == Protocol::Paper => {
                Err(OptionsError::NotInPaper(flag))
            }
            _ if self.basis > 0 && self.weights != Weights::F32 => {
                Err(OptionsError::NeedsFloats("--basis"))
            }
            _ => Ok(()),
        }
    }

    /// Checks that the options suit a method.
    pub(crate) fn check_for(&self, method: Method) -> Result<(), OptionsError> {
        self.check()?;
        let name = match method {
            Method::AidP => "--method aid-p",
            Method::StaP => "--method sta-p",
            _ => return Ok(()),
        };
        if self.weights != Weights::F32 {
            return Err(OptionsError::NeedsFloats(name));
        }
        match self.rounds {
            Rounds::Once => Ok(()),
            Rounds::UntilStable => Err(OptionsError::CannotRepeat(method)),
        }
    }

    /// Refuses to train BR alone with an option that would do nothing. Beside other methods, such
    /// an option is meant for them.
    pub(crate) fn check_alone(&self, method: Method) -> Result<(), OptionsError> {
        let about_dependent = [
            (
                "--aggregate",
                self.aggregate
                    .is_some_and(|how| how != Aggregate::Independent),
            ),
            ("--repeat", self.rounds != Rounds::Once),
            ("--prune", self.prune > 0.0),
        ];
        match about_dependent.into_iter().find(|&(_, given)| given) {
            Some((flag, _)) if method == Method::Br => Err(OptionsError::NeedsDependent(flag)),
            _ => Ok(()),
        }
    }

    fn check_ranges(&self) -> Result<(), OptionsError> {
        let within = |flag, value: f64, low, high, range| {
            if (low..=high).contains(&value) {
                return Ok(());
            }
            Err(OptionsError::OutOfRange { flag, value, range })
        };
        within(
            "--c",
            self.c.unwrap_or(1.0),
            1e-12,
            1e12,
            "from 1e-12 to 1e12",
        )?;
        within("--prune", self.prune, 0.0, 1.0, "from 0 to 1")?;
        within(
            "--basis",
            self.basis as f64,
            0.0,
            MOST_PROTOTYPES,
            "at most 4096",
        )?;
        (self.false_alarm_caps.iter())
            .try_for_each(|cap| within("--max-false-alarms", cap.rate, 0.0, 1.0, "from 0 to 1"))
    }
}
