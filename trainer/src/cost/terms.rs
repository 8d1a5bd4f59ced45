//! The things in a model that each have a rate.

use std::collections::BTreeMap;
use std::fmt::Display;

use aid_runtime::internal::UNROLLED_LABELS;

use crate::data::{FeaturePlan, Form, Numbers};
use crate::model::{Model, Part, Weights};

/// The most labels of a table, and of a log, that the rates are fitted to.
pub(super) const MOST_LABELS: [usize; 2] = [48, 24];

/// A model, with what every count needs of it.
pub(super) struct Shape<'a> {
    pub model: &'a Model,
    pub plan: Option<&'a FeaturePlan>,
    pub parts: Vec<Part>,
    pub labels: usize,
    /// `table`, `grid` or `list`.
    pub form: &'static str,
    /// The types of the firmware's input and of the logits: `f32` or `i32`.
    pub input: &'static str,
    pub logit: &'static str,
}

impl<'a> Shape<'a> {
    pub fn of(model: &'a Model) -> Self {
        let (plan, parts) = (model.plan(), model.parts());
        let has_integer_weights = model.weights() != Weights::F32;
        let takes_integers = match plan {
            Some(plan) => plan.numbers == Numbers::Integers,
            None => has_integer_weights && !parts.contains(&Part::Fractions),
        };
        let name = |is_integer| if is_integer { "i32" } else { "f32" };
        Self {
            model,
            plan,
            parts,
            labels: model.schema().labels.len(),
            form: match plan.map(|plan| &plan.form) {
                None => "table",
                Some(Form::Grid) => "grid",
                Some(Form::List { .. }) => "list",
            },
            input: name(takes_integers),
            logit: name(has_integer_weights),
        }
    }

    /// 1 if the model has this part, and otherwise 0.
    pub fn has(&self, part: Part) -> usize {
        self.parts.contains(&part).into()
    }

    /// Whether it has an h².
    pub fn is_fed(&self) -> bool {
        self.model.sections().rows() > self.labels
    }
}

/// What one figure is the sum of.
pub(super) struct Terms {
    /// What is known to the byte, and needs no rate and no margin.
    pub exact: usize,
    /// How many there are of each thing, by its name in the table of rates.
    pub counts: BTreeMap<String, f64>,
    /// The name of the margin. Some forms and types are easier to estimate than others.
    pub margin: String,
}

impl Terms {
    pub fn new(shape: &Shape<'_>) -> Self {
        Self {
            exact: 0,
            counts: BTreeMap::new(),
            margin: format!("margin of a {}, {}", shape.form, shape.input),
        }
    }

    /// Counts a thing whose rate depends on a type.
    pub fn add(&mut self, thing: impl Display, of_type: impl Display, count: usize) {
        self.add_share(format!("{thing}, {of_type}"), count as f64);
    }

    /// Counts what the number of labels does to the compiler's choices. It unrolls the loops over
    /// a few, so there the cost may rise or fall from one number to the next.
    pub fn add_labels(&mut self, shape: &Shape<'_>) {
        let &Shape {
            input,
            logit,
            labels,
            ..
        } = shape;
        let is_log = shape.plan.is_some();
        let of_form = if is_log { "of a log" } else { "of a table" };
        let of_type = format_args!("{of_form} of {input}");
        if labels > UNROLLED_LABELS {
            let knots = [UNROLLED_LABELS + 1, MOST_LABELS[usize::from(is_log)]];
            self.margin += ", with many labels";
            return self.add_between(&knots, labels, of_type, logit);
        }
        self.add(format_args!("{labels} labels {of_form}"), "any", 1);
        // The types take fewer knots, as there are fewer builds of each.
        self.add_between(&[1, UNROLLED_LABELS], labels, of_type, logit);
        if shape.is_fed() {
            self.add_between(&[1, 4, UNROLLED_LABELS], labels, "with h²", logit);
        }
    }

    /// Counts the sizes of a table's row at which the compiler clears and addresses it otherwise.
    pub fn add_features(&mut self, shape: &Shape<'_>) {
        for most in [8, 64] {
            let count = usize::from(shape.model.features() > most);
            self.add(format_args!("over {most} features"), shape.logit, count);
        }
    }

    fn add_between(&mut self, knots: &[usize], labels: usize, of: impl Display, logit: &str) {
        let above = knots.partition_point(|&knot| knot <= labels);
        let above = above.clamp(1, knots.len() - 1);
        let [low, high] = [knots[above - 1], knots[above]];
        let share = (labels.min(high) - low) as f64 / (high - low) as f64;
        self.add_share(format!("{low} labels {of}, {logit}"), 1.0 - share);
        self.add_share(format!("{high} labels {of}, {logit}"), share);
    }

    fn add_share(&mut self, term: String, count: f64) {
        if count > 0.0 {
            *self.counts.entry(term).or_default() += count;
        }
    }
}
