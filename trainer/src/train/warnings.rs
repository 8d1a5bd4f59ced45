//! What the user should know before the work starts: labels that the data cannot teach.

use super::training::INNER_FOLDS;
use crate::data::{Dataset, Grouping};
use crate::folds::{self, FoldRule};
use crate::output::escape;
use crate::{Notice, NoticeKind};

/// Says what the examples cannot teach.
pub(crate) fn warnings(dataset: &Dataset, seed: u64) -> Vec<Notice> {
    let features = &dataset.features;
    let are_alike = (1..features.rows()).all(|row| features.row(row) == features.row(0));
    let alike = "every example has the same features, so a model can only give the usual labels";
    let alike = are_alike.then(|| Notice::new(NoticeKind::TooLittleData, alike));
    alike.into_iter().chain(labels(dataset, seed)).collect()
}

/// Names the labels that have too few examples of one kind to be learned, or tuned.
fn labels(dataset: &Dataset, seed: u64) -> Vec<Notice> {
    let (examples, positives) = (dataset.examples(), dataset.positives());
    let truth = dataset.labels.view();
    let folds = match &dataset.grouping {
        Grouping::Independent => None,
        grouping => folds::split(grouping, truth, INNER_FOLDS, seed).ok(),
    };
    let (rule, splits) = folds.map(|folds| (folds.rule, folds.splits)).unzip();
    let thin = folds::thinly_spread(&splits.unwrap_or_default(), truth);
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
        let message = format!("labels that {complaint}: {}", escape::listed(names));
        Notice::new(NoticeKind::TooLittleData, message)
    };
    complaints.into_iter().map(notice).collect()
}
