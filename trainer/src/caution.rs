//! What the user should know before the work starts: labels that the data cannot teach, and options
//! that some method does not heed.

use crate::dataset::Dataset;
use crate::folds::{self, FoldRule, Layout};
use crate::learn::{INNER_FOLDS, Member};
use crate::model::Weights;
use crate::options::Rounds;
use crate::{EvaluateOptions, Method, Notice, escape};

/// Says what the examples cannot teach.
pub(crate) fn data(dataset: &Dataset, seed: u64) -> Vec<Notice> {
    let features = &dataset.features;
    let are_alike = (1..features.rows()).all(|row| features.row(row) == features.row(0));
    let alike = "every example has the same features, so a model can only give the usual labels";
    let alike = are_alike.then(|| Notice::new(alike));
    alike.into_iter().chain(labels(dataset, seed)).collect()
}

/// Names the labels that have too few examples of one kind to be learned, or tuned.
fn labels(dataset: &Dataset, seed: u64) -> Vec<Notice> {
    let (examples, positives) = (dataset.examples(), dataset.positives());
    let truth = dataset.labels.view();
    let folds = Some(&dataset.layout).filter(|&layout| *layout != Layout::Independent);
    let folds = folds.and_then(|layout| folds::split(layout, truth, INNER_FOLDS, seed).ok());
    let rule = folds.as_ref().map(|folds| folds.rule);
    let thin = folds.map_or(Vec::new(), |folds| {
        folds::thinly_spread(&folds.splits, truth)
    });
    let complaint = |label: usize| match (positives[label], examples - positives[label], rule) {
        (0, ..) => Some("no example has, and that the model will not give"),
        (_, 0, _) => Some("every example has, and that the model will always give"),
        (1..=2, ..) => Some("only one or two examples have, too few to learn from"),
        (_, 1..=2, _) => Some("only one or two examples lack, too few to learn from"),
        (.., Some(FoldRule::Groups)) if thin[label] => Some(
            "only one or two groups have or lack, too few to tune or score on; record each \
             condition several times",
        ),
        (.., Some(FoldRule::TimeBlocks)) if thin[label] => Some(
            "only one or two blocks of time have or lack, too few to tune or score on; record \
             each condition several times",
        ),
        _ => None,
    };
    let mut complaints: Vec<(&str, Vec<&String>)> = Vec::new();
    for (label, name) in dataset.schema.labels.iter().enumerate() {
        let Some(complaint) = complaint(label) else {
            continue;
        };
        match complaints.iter_mut().find(|(own, _)| *own == complaint) {
            Some((_, names)) => names.push(name),
            None => complaints.push((complaint, vec![name])),
        }
    }
    let notice = |(complaint, names)| {
        Notice::new(format!(
            "labels that {complaint}: {}",
            escape::listed(names)
        ))
    };
    complaints.into_iter().map(notice).collect()
}

/// Names the options that some of the methods, or all, will pass over.
pub(crate) fn unheeded(options: &EvaluateOptions) -> Vec<Notice> {
    let by_rivals = unheeded_by_rivals(options);
    by_rivals.into_iter().chain(unused(options)).collect()
}

/// Names the options that only the AID family heeds, if other methods run too.
fn unheeded_by_rivals(options: &EvaluateOptions) -> Option<Notice> {
    let training = &options.training;
    let flags = [
        ("--aggregate", training.aggregate.is_some()),
        ("--max-false-alarms", !training.false_alarm_caps.is_empty()),
        ("--repeat", training.rounds != Rounds::Once),
        ("--prune", training.prune > 0.0),
        ("--weights", training.weights != Weights::F32),
    ];
    let given = flags.into_iter().filter(|&(_, given)| given);
    let flags: Vec<_> = given.map(|(flag, _)| flag).collect();
    let rivals = (options.methods.iter()).filter(|&&method| Member::of(method).is_none());
    let rivals: Vec<_> = rivals.map(ToString::to_string).collect();
    (!flags.is_empty() && !rivals.is_empty()).then(|| {
        let (flags, rivals) = (flags.join(", "), rivals.join(", "));
        Notice::new(format!(
            "only the AID family heeds {flags}, and not {rivals}"
        ))
    })
}

/// Names each parameter that was set for rivals of which none runs.
fn unused(options: &EvaluateOptions) -> impl Iterator<Item = Notice> {
    let is_run = |method: &Method| options.methods.contains(method);
    let idle = (options.rivals.changed()).filter(move |(_, methods)| !methods.iter().any(is_run));
    idle.map(|(flag, methods)| {
        let methods: Vec<_> = methods.iter().map(ToString::to_string).collect();
        Notice::new(format!(
            "{flag} has no effect without --method {}",
            methods.join(" or ")
        ))
    })
}
