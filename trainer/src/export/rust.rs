//! The Rust module. It has no inner attribute, so that it serves `include!` as well as `mod`.

use super::facts::{Facts, hexadecimal, scales, trigger};
use super::{MARK, identifier};
use crate::model::Weights;
use crate::window::WindowInfo;

/// Firmware seldom uses every item, and the names are the data's.
const ALLOW: &str = "#[allow(dead_code, clippy::all, clippy::pedantic)]";

/// The module for a model that lies beside it as `stem.aid`.
pub(super) fn module(facts: &Facts<'_>, stem: &str) -> String {
    let model = facts.model;
    let (features, labels, weights) = (model.features(), facts.labels.len(), model.weights());
    let mut items = vec![
        format!(
            "/// {}\npub static MODEL: aid_runtime::Model<FEATURES, LABELS, {weights}> =\n    \
             aid_runtime::include_model!(\"{stem}.aid\");",
            facts.title()
        ),
        format!(
            "/// The number of features of one example.\npub const FEATURES: usize = {features};"
        ),
        format!("/// The number of labels.\npub const LABELS: usize = {labels};"),
    ];
    items.extend(match &facts.window {
        Some(window) => stream(window),
        None if weights == Weights::F32 => vec!["/// One feature.\npub type Value = f32;".into()],
        None => vec![
            "/// One feature. Whole numbers can also go to `MODEL.predict_integers` as `i32`, which is\n\
             /// faster and needs no floating point.\npub type Value = f32;"
                .into(),
        ],
    });
    let comment = "The labels, in the model's order.";
    items.extend(enumeration("Label", comment, facts.labels));
    let inputs = match facts.window {
        Some(_) => "The channels, in the order of a sample.",
        None => "The features, in the order that `MODEL.predict` takes them.",
    };
    items.extend(enumeration("Input", inputs, &facts.inputs));
    items.extend(facts.self_test.as_ref().map(|words| {
        let owner = facts.window.as_ref().map_or("MODEL", |_| "tagger");
        format!(
            "/// Inputs with the host's answers, for `{owner}.self_test(&SELF_TEST)`.\n\
             #[rustfmt::skip]\npub static SELF_TEST: [u32; {}] = [\n{}];",
            words.len(),
            hexadecimal(words.iter().copied())
        )
    }));
    let allowed = |item: &String| {
        let comment = item.lines().take_while(|line| line.starts_with("///"));
        let (comment, code) = item.split_at(comment.map(|line| line.len() + 1).sum());
        format!("\n{comment}{ALLOW}\n{code}\n")
    };
    let items: String = items.iter().map(allowed).collect();
    format!("// {MARK}, which replaces any change.\n{items}")
}

fn stream(window: &WindowInfo) -> Vec<String> {
    let (channels, length, stride) = (window.channels, window.length, window.stride);
    let (rate, sample_type) = (window.rate, window.sample_type);
    let (trigger, advice) = trigger(window, "tagger.restart()");
    let scales = scales(window).map(|(advice, scales)| {
        format!(
            "/// {advice}\npub const SCALES: [f32; CHANNELS] = [{}];",
            scales.join(", ")
        )
    });
    let items = [
        format!("/// The number of values in one sample.\npub const CHANNELS: usize = {channels};"),
        format!("/// One channel's reading.\npub type Value = {sample_type};"),
        format!("/// The number of samples in a window.\npub const WINDOW: usize = {length};"),
        format!(
            "/// The samples from one window's start to the next.\npub const STRIDE: usize = {stride};"
        ),
        // Rust prints the shortest digits that read back as the same bits.
        format!("/// Samples a second, if training knew.\npub const RATE: Option<f32> = {rate:?};"),
        format!(
            "/// {}\npub const TRIGGER: aid_runtime::stream::Trigger = aid_runtime::stream::Trigger::{trigger};",
            advice.replace('\n', "\n/// ")
        ),
    ];
    items.into_iter().chain(scales).collect()
}

/// An enum with a variant for each name, and its methods.
fn enumeration(kind: &str, comment: &str, names: &[String]) -> [String; 2] {
    let variants = identifier::variants(kind, names);
    let lines = |line: &dyn Fn(&String, &String) -> String| -> String {
        let pairs = variants.iter().zip(names);
        pairs.map(|(variant, name)| line(variant, name)).collect()
    };
    // `{:?}` escapes all that could end a string or a line, or turn the direction of the text.
    let listed = lines(&|variant, name| format!("    {variant}, // {name:?}\n"));
    let all = lines(&|variant, _| format!("        Self::{variant},\n"));
    let named = lines(&|variant, name| format!("            Self::{variant} => {name:?},\n"));
    let count = names.len();
    [
        format!(
            "/// {comment}
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[allow(missing_docs)]
#[rustfmt::skip]
pub enum {kind} {{
{listed}}}"
        ),
        format!(
            "#[rustfmt::skip]
impl {kind} {{
    /// Each of them, at its index.
    pub const ALL: [Self; {count}] = [
{all}    ];

    /// The index by which the model knows it.
    pub const fn index(self) -> usize {{
        self as usize
    }}

    /// The name as the training data spells it.
    pub const fn name(self) -> &'static str {{
        match self {{
{named}        }}
    }}
}}"
        ),
    ]
}
