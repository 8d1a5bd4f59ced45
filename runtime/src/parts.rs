//! The steps that only some models take, and the choice of which ones firmware links.
//!
//! Each is reached through a function pointer and in no other way. A built-in model gets its
//! pointers while compiling, so the linker drops the code of every other part.

use crate::Weight;
use crate::format::{Aggregation, Feed, Layout, Rule, attempt, require};
use crate::predict::{BasisStep, FillStep, LevelStep, Step, decision, dependent};

/// A step of prediction that only some models take. `aid inspect` lists those of a model.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum Part {
    /// A label is on if h¹ or h² says so.
    Or,
    /// A label is on if both h¹ and h² say so.
    And,
    /// h¹ decides alone.
    Independent,
    /// h² decides alone.
    Dependent,
    /// A weighted mean of h¹ and h² decides.
    Blend,
    /// h² is given h¹'s answers.
    Answers,
    /// h² is given h¹'s probabilities. For `f32` weights only.
    Probabilities,
    /// h² is given h¹'s answers, and then its own until it adds no label.
    Repeated,
    /// h² sees only some of the labels, whose weights are stored as lists.
    Pruned,
    /// The likeliest label stands in for an empty answer.
    AtLeastOne,
    /// The answer is the best of the label sets seen in training.
    BestKnown,
    /// Missing features are filled.
    Fills,
    /// An integer model has features that are not whole numbers, or too large for an `i32`.
    Fractions,
    /// The features pass through a radial basis. For `f32` weights only.
    Basis,
}

impl Part {
    const ALL: [Self; 14] = {
        use Part::*;
        [
            Or,
            And,
            Independent,
            Dependent,
            Blend,
            Answers,
            Probabilities,
            Repeated,
            Pruned,
            AtLeastOne,
            BestKnown,
            Fills,
            Fractions,
            Basis,
        ]
    };

    /// The parts that a model needs.
    pub(crate) fn needed_by(layout: &Layout<'_>) -> impl Iterator<Item = Self> + use<> {
        let needs = [
            (!layout.fills.is_empty()).then_some(Self::Fills),
            (!layout.exponents.is_empty()).then_some(Self::Fractions),
            (!layout.basis.is_empty()).then_some(Self::Basis),
            layout.feed.map(Self::feed),
            layout.pruned.then_some(Self::Pruned),
            Some(Self::aggregation(layout.aggregation)),
            Self::rule(layout.rule),
        ];
        needs.into_iter().flatten()
    }

    const fn feed(feed: Feed) -> Self {
        match feed {
            Feed::Answers => Self::Answers,
            Feed::Probabilities => Self::Probabilities,
            Feed::Repeated => Self::Repeated,
        }
    }

    const fn aggregation(aggregation: Aggregation<u32>) -> Self {
        match aggregation {
            Aggregation::Or => Self::Or,
            Aggregation::And => Self::And,
            Aggregation::Independent => Self::Independent,
            Aggregation::Dependent => Self::Dependent,
            Aggregation::Blend(_) => Self::Blend,
        }
    }

    const fn rule(rule: Rule) -> Option<Self> {
        match rule {
            Rule::Each => None,
            Rule::AtLeastOne => Some(Self::AtLeastOne),
            Rule::BestKnown => Some(Self::BestKnown),
        }
    }
}

/// The parts that firmware links, for models that it receives at run time.
///
/// Make it a `const`, so that the code of the other parts is left out.
///
/// ```
/// use aid_runtime::{LoadError, Model, Part, Parts};
///
/// # static MODEL: Model<3, 2> = aid_runtime::include_model!("../tests/models/pump.aid");
/// # let received = MODEL.file().bytes();
/// const PLAIN_AID: Parts = Parts::NONE.with(Part::Answers).with(Part::Or);
/// assert!(Model::<3, 2>::with_parts(received, &PLAIN_AID).is_ok());
///
/// let refusal = Model::<3, 2>::with_parts(received, &Parts::NONE).unwrap_err();
/// assert_eq!(refusal, LoadError::MissingPart(Part::Answers));
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Parts<W: Weight = f32> {
    /// One for each part up to `BestKnown`; the later ones work on features, not on sums.
    steps: [Option<Step<W>>; Part::BestKnown as usize + 1],
    fill: Option<FillStep>,
    basis: Option<BasisStep>,
    levels: Option<LevelStep>,
}

impl<W: Weight> Parts<W> {
    /// No part, to add some to.
    pub const NONE: Self = Self {
        steps: [None; _],
        fill: None,
        basis: None,
        levels: None,
    };

    /// Every part, so that any model with these weights runs.
    pub const ALL: Self = {
        let (mut parts, mut index) = (Self::NONE, 0);
        while index < Part::ALL.len() {
            parts = parts.with(Part::ALL[index]);
            index += 1;
        }
        parts
    };

    /// These parts and one more.
    #[must_use]
    pub const fn with(mut self, part: Part) -> Self {
        let step: Option<Step<W>> = match part {
            Part::Or => Some(decision::or),
            Part::And => Some(decision::and),
            Part::Independent => Some(decision::independent),
            Part::Dependent => Some(decision::dependent),
            Part::Blend => Some(decision::blend),
            Part::Answers => Some(dependent::answers),
            Part::Probabilities if W::PROBABILITIES.is_none() => None,
            Part::Probabilities => Some(dependent::probabilities),
            Part::Repeated => Some(dependent::repeated),
            Part::Pruned => Some(dependent::add_listed),
            Part::AtLeastOne => Some(decision::at_least_one),
            Part::BestKnown => Some(decision::best_known),
            Part::Fills => {
                (self.fill, self.levels) = (W::FILL, W::LEVELS);
                None
            }
            Part::Fractions => {
                self.levels = W::LEVELS;
                None
            }
            Part::Basis => {
                self.basis = W::BASIS;
                None
            }
        };
        if (part as usize) < self.steps.len() {
            self.steps[part as usize] = step;
        }
        self
    }

    /// The steps that a model takes, or the first part that it needs and these lack.
    pub(crate) const fn select(&self, layout: &Layout<'_>) -> Result<Steps<W>, Part> {
        let mut steps = Steps {
            fill: None,
            basis: None,
            levels: None,
            feed: dependent::absent,
            add_listed: None,
            aggregate: dependent::absent,
            rule: None,
        };
        if !layout.fills.is_empty() {
            (steps.fill, steps.levels) = (self.fill, self.levels);
            if self.fill.is_none() && self.levels.is_none() {
                return Err(Part::Fills);
            }
        }
        if !layout.exponents.is_empty() {
            steps.levels = Some(require!(self.levels, Part::Fractions));
        }
        if !layout.basis.is_empty() {
            steps.basis = Some(require!(self.basis, Part::Basis));
        }
        if let Some(feed) = layout.feed {
            steps.feed = attempt!(self.step(Part::feed(feed)));
        }
        if layout.pruned {
            steps.add_listed = Some(attempt!(self.step(Part::Pruned)));
        }
        steps.aggregate = attempt!(self.step(Part::aggregation(layout.aggregation)));
        if let Some(rule) = Part::rule(layout.rule) {
            steps.rule = Some(attempt!(self.step(rule)));
        }
        Ok(steps)
    }

    const fn step(&self, part: Part) -> Result<Step<W>, Part> {
        if (part as usize) < self.steps.len()
            && let Some(step) = self.steps[part as usize]
        {
            return Ok(step);
        }
        Err(part)
    }
}

/// The parts that one model takes, in the order of a prediction.
#[derive(Clone, Copy)]
pub(crate) struct Steps<W: Weight> {
    pub fill: Option<FillStep>,
    pub levels: Option<LevelStep>,
    pub basis: Option<BasisStep>,
    pub feed: Step<W>,
    pub add_listed: Option<Step<W>>,
    pub aggregate: Step<W>,
    pub rule: Option<Step<W>>,
}
