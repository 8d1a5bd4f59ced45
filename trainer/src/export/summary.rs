//! What the code for either language says of a model.

use crate::Notice;
use crate::model::Model;
use crate::window::Outline;

pub(super) struct Summary<'a> {
    pub model: &'a Model,
    pub labels: &'a [String],
    pub inputs: Vec<String>,
    pub window: Option<Outline>,
    pub self_test: Option<Vec<u32>>,
}

impl<'a> Summary<'a> {
    pub fn new(model: &'a Model, self_test: Option<Vec<u32>>) -> Self {
        Self {
            model,
            labels: &model.schema().labels,
            inputs: model.schema().inputs(),
            window: Outline::of(model),
            self_test,
        }
    }

    /// One line that tells this model from others.
    pub fn title(&self) -> String {
        let model = self.model;
        let (method, weights, bytes) =
            (model.method().name(), model.weights(), model.bytes().len());
        format!("Method `{method}`, {weights} weights, {bytes} bytes.")
    }

    pub fn trigger_notice(&self) -> Option<Notice> {
        (self.window.as_ref()?.needs_trigger == Some(true)).then(|| {
            Notice::new(
                "this model needs a trigger: the firmware must restart the stream at the start of \
                 each cycle; to do without, train with a smaller --stride",
            )
        })
    }
}

/// The name of the runtime's `Trigger`, and the lines that tell a programmer what to do about it.
pub(super) fn trigger(window: &Outline, restart: &str) -> (&'static str, Vec<String>) {
    let call = format!("Call `{restart}` at the start of each cycle,");
    let or = "or train with a smaller --stride.".to_owned();
    match window.needs_trigger {
        Some(false) => (
            "NotNeeded",
            vec!["This model needs no trigger: windows may start anywhere.".into()],
        ),
        Some(true) => (
            "Needed",
            vec![
                "This model needs a trigger: it scores worse on shifted windows.".into(),
                call,
                or,
            ],
        ),
        None => (
            "Unknown",
            vec![
                "Training could not tell whether this model needs a trigger.".into(),
                call,
                or,
            ],
        ),
    }
}

/// The lines of an array of words, which reads the same in Rust and C.
pub(super) fn hexadecimal(words: impl IntoIterator<Item = u32>) -> String {
    let words: Vec<_> = words
        .into_iter()
        .map(|word| format!("{word:#010x},"))
        .collect();
    let lines = words
        .chunks(8)
        .map(|line| format!("    {}\n", line.join(" ")));
    lines.collect()
}
