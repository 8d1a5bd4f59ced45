//! What a user can choose about training.

use std::ops::RangeInclusive;

use super::{Budget, OptionsError, Replacement};
use crate::Method;
use crate::measure::Target;
use crate::model::{Aggregation, Model, Weights};
use crate::window::Fractions;

/// How to train. The default is AID with OR, on standardised features, with thresholds tuned for
/// F1.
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
    /// Whether to search: for a log's features, for an expansion, and for the decision. The target
    /// is then macro F1 unless `optimize` names another, and `basis` is the number of prototypes
    /// to try.
    pub auto: bool,
    /// The board that the model is for, and what it may take there.
    pub budget: Option<Budget>,
    /// The model that this one is to replace in the field.
    pub replaces: Option<Replacement>,
    /// Our defaults, or exactly the paper's.
    pub protocol: Protocol,
    /// The measure to choose the thresholds, the aggregation and the rule for label sets by.
    /// Without one, only the thresholds are chosen, by F1.
    pub optimize: Option<Target>,
    /// A fixed way to join h¹ and h².
    pub aggregate: Option<Aggregate>,
    /// Limits on false alarms. Where several apply to a label, the lowest holds.
    pub false_alarm_caps: Vec<FalseAlarmCap>,
    /// With this, the model also flags examples that are unlike those of training, and about this
    /// share of those that are like them.
    pub unfamiliar: Option<f64>,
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
    /// A weighted mean of their logits, with a learned weight.
    Blend,
}

impl Aggregate {
    /// Those among which tuning chooses.
    pub(super) fn aggregations(self) -> &'static [Aggregation] {
        use Aggregation::{And, Blend, Dependent, Independent, Or};
        match self {
            Self::Or => &[Or],
            Self::And => &[And],
            Self::Independent => &[Independent],
            Self::Dependent => &[Dependent],
            Self::Blend => &[Blend(0.25), Blend(0.5), Blend(0.75)],
        }
    }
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

/// A limit on a label's false alarms, which holds out of fold and after debouncing.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct FalseAlarmCap {
    /// The label's name, or `None` for every label.
    pub label: Option<String>,
    /// The most that is allowed.
    pub rate: f64,
    /// What the rate counts.
    pub unit: CapUnit,
}

/// What a [`FalseAlarmCap`] counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum CapUnit {
    /// The share of the examples without the label that are given it, from 0 to 1.
    Share,
    /// The [false alarms](crate::measure::Events) in an hour without the label. The label's
    /// threshold, hysteresis and debouncing are then chosen together. It takes a log with a rate.
    PerHour,
}

impl FalseAlarmCap {
    /// A cap on the share of one label, or with `None` of every label.
    pub fn new(label: Option<&str>, rate: f64) -> Self {
        let (label, unit) = (label.map(str::to_owned), CapUnit::Share);
        Self { label, rate, unit }
    }

    /// A cap on the false alarms an hour.
    pub fn per_hour(label: Option<&str>, rate: f64) -> Self {
        let unit = CapUnit::PerHour;
        Self {
            unit,
            ..Self::new(label, rate)
        }
    }
}

/// Whitening N prototypes takes N² memory and N³ time, and the device pays N · d an example.
const MOST_PROTOTYPES: f64 = 4096.0;

impl TrainOptions {
    /// Checks the options before any work is done, as training and evaluation do themselves.
    pub fn check(&self) -> Result<(), OptionsError> {
        let within = |flag, value: f64, bounds: RangeInclusive<f64>, range| {
            let error = OptionsError::OutOfRange { flag, value, range };
            bounds.contains(&value).then_some(()).ok_or(error)
        };
        let (c, basis) = (self.c.unwrap_or(1.0), self.basis as f64);
        within("--c", c, 1e-12..=1e12, "from 1e-12 to 1e12")?;
        within("--prune", self.prune, 0.0..=1.0, "from 0 to 1")?;
        within("--basis", basis, 0.0..=MOST_PROTOTYPES, "at most 4096")?;
        for cap in &self.false_alarm_caps {
            let (bounds, range) = match cap.unit {
                CapUnit::Share => (0.0..=1.0, "from 0 to 1"),
                CapUnit::PerHour => (1e-6..=1e6, "from 1e-6 to 1e6 an hour"),
            };
            within("--max-false-alarms", cap.rate, bounds, range)?;
        }
        within(
            "--unfamiliar",
            self.unfamiliar.unwrap_or(0.0),
            0.0..=0.5,
            "from 0 to 0.5",
        )?;
        if let Some(Budget {
            board,
            cycles: Some(_),
            ..
        }) = self.budget
            && !board.has_cycle_model()
        {
            return Err(OptionsError::NoCycles(board));
        }
        let limit = |of: fn(Budget) -> Option<u64>| self.budget.and_then(of).is_some();
        let departure = first_given([
            ("--auto", self.auto),
            ("--flash", limit(|budget| budget.flash_bytes)),
            ("--ram", limit(|budget| budget.ram_bytes)),
            ("--cycles", limit(|budget| budget.cycles)),
            ("--optimize", self.optimize.is_some()),
            ("--aggregate", self.aggregate.is_some()),
            ("--max-false-alarms", !self.false_alarm_caps.is_empty()),
            ("--basis", self.basis > 0),
            ("--repeat", self.rounds != Rounds::Once),
            ("--prune", self.prune > 0.0),
        ]);
        match departure {
            Some(flag) if self.protocol == Protocol::Paper => Err(OptionsError::NotInPaper(flag)),
            _ if self.basis > 0 && self.weights != Weights::F32 => {
                Err(OptionsError::NeedsFloats("--basis"))
            }
            _ => Ok(()),
        }
    }

    /// The same, with all that a budget or a replacement implies. The weights are the widest.
    pub(crate) fn settled(&self) -> Self {
        let mut options = self.clone();
        options.auto |= self.budget.is_some_and(|budget| budget.has_limits());
        options.weights = self.weight_types()[0];
        self.replaces
            .iter()
            .for_each(|old| old.settle(&mut options));
        options
    }

    /// The types that the model may have, from the widest to the narrowest.
    pub(super) fn weight_types(&self) -> Vec<Weights> {
        let is_free = |budget: &Budget| budget.has_limits() && !budget.keeps_weights;
        match self.budget.filter(is_free) {
            _ if self.replaces.is_some() || self.basis > 0 => vec![self.weights],
            None => vec![self.weights],
            Some(budget) if budget.board.has_fpu() => Weights::ALL.into(),
            Some(_) => vec![Weights::I16, Weights::I8],
        }
    }

    /// Released options keep their type of sample, so that firmware takes their models as updates.
    pub(super) fn fractions(&self) -> Fractions {
        match self.auto || self.budget.is_some_and(|budget| !budget.board.has_fpu()) {
            true => Fractions::Scaled,
            false => Fractions::Kept,
        }
    }

    /// The model whose features and parts the new one must keep to.
    pub(super) fn replaced_in_kind(&self) -> Option<&Model> {
        let old = self.replaces.as_ref().filter(|old| old.room.is_none());
        old.map(|old| &old.model)
    }

    /// Checks the options, and that they suit a method.
    pub(super) fn check_for(&self, method: Method) -> Result<(), OptionsError> {
        self.check()?;
        let flag = match method {
            Method::AidP => "--method aid-p",
            Method::StaP => "--method sta-p",
            _ => return Ok(()),
        };
        match (self.weights, self.rounds) {
            (Weights::F32, Rounds::Once) => Ok(()),
            (Weights::F32, _) => Err(OptionsError::CannotRepeat(method)),
            _ => Err(OptionsError::NeedsFloats(flag)),
        }
    }

    /// The lowest of a label's caps in one unit.
    pub(super) fn cap(&self, label: &str, unit: CapUnit) -> Option<f64> {
        let applies = |cap: &&FalseAlarmCap| {
            cap.unit == unit && cap.label.as_ref().is_none_or(|own| own == label)
        };
        let caps = self.false_alarm_caps.iter().filter(applies);
        caps.map(|cap| cap.rate).reduce(f64::min)
    }

    /// The first option that does nothing without h².
    pub(super) fn about_dependent(&self) -> Option<&'static str> {
        let joins = !matches!(self.aggregate, None | Some(Aggregate::Independent));
        first_given([
            ("--aggregate", joins),
            ("--repeat", self.rounds != Rounds::Once),
            ("--prune", self.prune > 0.0),
        ])
    }
}

fn first_given<const N: usize>(flags: [(&str, bool); N]) -> Option<&str> {
    flags
        .iter()
        .find_map(|&(flag, given)| given.then_some(flag))
}
