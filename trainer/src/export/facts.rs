//! What the code for either language says of a model.

use crate::model::Model;
use crate::window::WindowInfo;
use crate::{Notice, NoticeKind, Setting};

pub(super) struct Facts<'a> {
    pub model: &'a Model,
    pub labels: &'a [String],
    pub inputs: Vec<String>,
    pub window: Option<WindowInfo>,
    pub self_test: Option<Vec<u32>>,
}

impl<'a> Facts<'a> {
    pub fn new(model: &'a Model, self_test: Option<Vec<u32>>) -> Self {
        Self {
            model,
            labels: &model.schema().labels,
            inputs: model.schema().inputs(),
            window: WindowInfo::of(model),
            self_test,
        }
    }

    /// One line that tells this model from others.
    pub fn title(&self) -> String {
        let model = self.model;
        let (method, weights, bytes) =
            (model.method().name(), model.weights(), model.bytes().len());
        let checksum = checksum(model);
        format!("Method `{method}`, {weights} weights, {bytes} bytes. Checksum {checksum:08x}.")
    }

    pub fn trigger_notice(&self) -> Option<Notice> {
        (self.window.as_ref()?.needs_trigger == Some(true)).then(|| {
            let message = "this model needs a trigger: the firmware must restart the stream at the \
                start of each cycle; to do without, train with a smaller stride";
            Notice::new(NoticeKind::Trigger, message).see(&[Setting::Stride])
        })
    }
}

pub(super) fn checksum(model: &Model) -> u32 {
    u32::from_le_bytes(*model.bytes().last_chunk().expect("a model ends with one"))
}

/// The name of the runtime's `Trigger`, and the lines that tell a programmer what to do about it.
pub(super) fn trigger(window: &WindowInfo, restart: &str) -> (&'static str, String) {
    const NOT_NEEDED: &str = "This model needs no trigger: windows may start anywhere.";
    const NEEDED: &str = "This model needs a trigger: it scores worse on shifted windows.";
    const UNKNOWN: &str = "Training could not tell whether this model needs a trigger.";
    let remedy =
        format!("Call `{restart}` at the start of each cycle,\nor train with a smaller stride.");
    let (name, lines) = match window.needs_trigger {
        Some(false) => ("NotNeeded", NOT_NEEDED.into()),
        Some(true) => ("Needed", format!("{NEEDED}\n{remedy}")),
        None => ("Unknown", format!("{UNKNOWN}\n{remedy}")),
    };
    let clips =
        "\nAfter a clip that is shorter than a window, push its last sample until the window ends.";
    (name, lines + if window.clips { clips } else { "" })
}

/// What to tell a programmer of any scales, and each as a literal with a decimal point.
pub(super) fn scales(window: &WindowInfo) -> Option<(&'static str, Vec<String>)> {
    let advice = "Push each reading in the training log's unit times its channel's scale, rounded.";
    let literals = window
        .scales
        .iter()
        .map(|&scale| format!("{:?}", scale as f32));
    (!window.scales.is_empty()).then(|| (advice, literals.collect()))
}

/// The lines of an array of words, which reads the same in Rust and C.
pub(super) fn hexadecimal(words: impl IntoIterator<Item = u32>) -> String {
    let words = Vec::from_iter(words.into_iter().map(|word| format!("{word:#010x},")));
    let line = |words: &[String]| format!("    {}\n", words.join(" "));
    words.chunks(8).map(line).collect()
}
