//! The steps that only some models take, and the choice of which ones firmware links.
//!
//! Each is reached through a function pointer and in no other way. A built-in model gets its
//! pointers while compiling, so the linker drops the code of every other part.

use super::pipeline::{ExpandStep, FillStep, LevelStep, Pipeline, Step, TermStep};
use super::{Weight, decision, dependent, exclusion, expansion};
use crate::format::LoadError::{self, Malformed, MissingPart};
use crate::format::{Hidden, Part, Sections, Trees, attempt, require};

/// The parts that firmware links, for models that it receives at run time.
///
/// Make it a `const`, so that the code of the other parts is left out.
///
/// ```
/// use aid_runtime::{LoadError, Model, Part, Parts};
///
/// # static MODEL: Model<3, 2> = aid_runtime::include_model!("../../tests/models/pump.aid");
/// # let received = MODEL.file().bytes();
/// const PLAIN_AID: Parts = Parts::NONE.with(Part::Answers).with(Part::Or);
/// assert!(Model::<3, 2>::with_parts(received, &PLAIN_AID).is_ok());
///
/// let refusal = Model::<3, 2>::with_parts(received, &Parts::NONE).unwrap_err();
/// assert_eq!(refusal, LoadError::MissingPart(Part::Answers));
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Parts<W: Weight = f32> {
    /// Those of the parts that work on logits.
    steps: [Option<Step<W::Logit>>; Part::ALL.len()],
    fill: Option<FillStep>,
    prototypes: Option<ExpandStep>,
    levels: Option<LevelStep>,
    hidden: Option<TermStep>,
    trees: Option<TermStep>,
    /// With both of those, the step that takes one after the other.
    hidden_and_trees: Option<TermStep>,
}

impl<W: Weight> Parts<W> {
    /// No part, to add some to.
    pub const NONE: Self = Self {
        steps: [None; _],
        fill: None,
        prototypes: None,
        levels: None,
        hidden: None,
        trees: None,
        hidden_and_trees: None,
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
        let step: Option<Step<W::Logit>> = match part {
            Part::Or => Some(decision::or),
            Part::And => Some(decision::and),
            Part::Independent => Some(decision::independent),
            Part::Dependent => Some(decision::dependent),
            Part::Blend => Some(decision::blend),
            Part::Answers => Some(dependent::answers),
            Part::Probabilities => W::PROBABILITIES,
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
                self.prototypes = W::PROTOTYPES;
                None
            }
            Part::Hidden => {
                self.hidden = Some(expansion::hidden::<W>);
                None
            }
            Part::Trees => {
                self.trees = Some(expansion::trees::<W>);
                None
            }
            Part::Exclusive => Some(exclusion::exclusive),
        };
        if self.hidden.is_some() && self.trees.is_some() {
            self.hidden_and_trees = Some(expansion::hidden_and_trees::<W>);
        }
        self.steps[part as usize] = step;
        self
    }

    /// The steps that a model takes, or the first part that it needs and these lack.
    ///
    /// An expansion is checked here, so that firmware without it has no code for the check either.
    pub(super) const fn select<'a>(
        &self,
        sections: Sections<'a>,
    ) -> Result<Pipeline<'a, W::Logit>, LoadError> {
        let mut steps = Pipeline {
            sections,
            fill: None,
            expand: None,
            levels: None,
            terms: None,
            feed: dependent::absent,
            add_listed: None,
            aggregate: dependent::absent,
            rule: None,
        };
        if !sections.fills.is_empty() {
            (steps.fill, steps.levels) = (self.fill, self.levels);
            if self.fill.is_none() && self.levels.is_none() {
                return Err(MissingPart(Part::Fills));
            }
        }
        if !sections.exponents.is_empty() {
            steps.levels = Some(require!(self.levels, MissingPart(Part::Fractions)));
        }
        if !sections.prototypes.is_empty() {
            steps.expand = Some(require!(self.prototypes, MissingPart(Part::Basis)));
        }
        if !sections.hidden.is_empty() {
            steps.terms = Some(require!(self.hidden, MissingPart(Part::Hidden)));
            if !Hidden::is_sound(&sections, W::TYPE) {
                return Err(Malformed);
            }
        }
        if !sections.trees.is_empty() {
            let step = if sections.hidden.is_empty() {
                self.trees
            } else {
                self.hidden_and_trees
            };
            steps.terms = Some(require!(step, MissingPart(Part::Trees)));
            if !Trees::are_sound(&sections, W::TYPE) {
                return Err(Malformed);
            }
        }
        if let Some(feed) = sections.feed {
            steps.feed = attempt!(self.step(Part::feed(feed)));
        }
        if sections.pruned {
            steps.add_listed = Some(attempt!(self.step(Part::Pruned)));
        }
        steps.aggregate = attempt!(self.step(Part::aggregation(sections.aggregation)));
        if let Some(rule) = Part::rule(sections.rule) {
            steps.rule = Some(attempt!(self.step(rule)));
        }
        Ok(steps)
    }

    const fn step(&self, part: Part) -> Result<Step<W::Logit>, LoadError> {
        Ok(require!(self.steps[part as usize], MissingPart(part)))
    }
}

/// The parts that a model needs.
pub(super) fn needed_parts(sections: &Sections<'_>) -> impl Iterator<Item = Part> + use<> {
    let needs = [
        (!sections.fills.is_empty()).then_some(Part::Fills),
        (!sections.exponents.is_empty()).then_some(Part::Fractions),
        (!sections.prototypes.is_empty()).then_some(Part::Basis),
        (!sections.hidden.is_empty()).then_some(Part::Hidden),
        (!sections.trees.is_empty()).then_some(Part::Trees),
        sections.feed.map(Part::feed),
        sections.pruned.then_some(Part::Pruned),
        Some(Part::aggregation(sections.aggregation)),
        Part::rule(sections.rule),
    ];
    needs.into_iter().flatten()
}
