//! The things in a model that each have a rate.

use std::collections::BTreeMap;
use std::fmt::Display;

use crate::data::{FeaturePlan, Form, Numbers};
use crate::model::{Model, Part, Weights};

/// A model, with what every count needs of it.
pub(super) struct Subject<'a> {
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

impl<'a> Subject<'a> {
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
    pub fn new(subject: &Subject<'_>) -> Self {
        Self {
            exact: 0,
            counts: BTreeMap::new(),
            margin: format!("margin of a {}, {}", subject.form, subject.input),
        }
    }

    /// Counts a thing whose rate depends on a type.
    pub fn add(&mut self, thing: impl Display, of_type: impl Display, count: usize) {
        if count > 0 {
            *self
                .counts
                .entry(format!("{thing}, {of_type}"))
                .or_default() += count as f64;
        }
    }
}
