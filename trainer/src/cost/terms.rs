//! The things in a model that each have a rate.

use std::collections::BTreeMap;
use std::fmt::Display;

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

    /// Counts what the number of labels does to the compiler's choices. It unrolls each loop over
    /// them up to some size, so the cost is a line between knots that may rise or fall. The
    /// more there are to unroll, the wider is the margin.
    pub fn add_labels(&mut self, shape: &Shape<'_>) {
        let &Shape {
            input,
            logit,
            labels,
            ..
        } = shape;
        if shape.plan.is_some() {
            return self.add_between(&[1, 4, 8, 12, 24], labels, "of a log", logit);
        }
        let knots = [1, 2, 4, 7, 8, 12, 13, 16, 24, 32, 48];
        self.add_between(&knots, labels, "of a table", "any");
        // The types take fewer knots, as there are fewer builds of each.
        let of_type = format_args!("of a table of {input}");
        self.add_between(&[1, 8, 24, 48], labels, of_type, logit);
        let number = if labels > 8 { "many" } else { "few" };
        self.margin += &format!(", with {number} labels");
        if shape.is_fed() {
            self.add_between(&[1, 8, 24, 48], labels, "with h²", logit);
        }
        // Such a prediction is moved once more, by `memcpy`.
        if labels > 8 && labels.is_multiple_of(8) {
            self.add("labels in eights", input, 1);
            self.add("label in eights", input, labels.min(MOST_LABELS[0]));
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
