//! What the user should know before the work starts: labels that the data cannot teach.

use super::training::INNER_FOLDS;
use super::tune::alarms;
use super::{Aggregate, CapUnit, Fill, Rounds, TrainOptions};
use crate::data::{Dataset, Grouping};
use crate::folds::{self, FoldRule, Supply};
use crate::measure::Course;
use crate::output::escape;
use crate::{Notice, NoticeKind, Setting};

/// Says what the examples cannot teach.
pub(crate) fn warnings(dataset: &Dataset, options: &TrainOptions) -> Vec<Notice> {
    let features = &dataset.features;
    let are_alike = (1..features.rows()).all(|row| features.row(row) == features.row(0));
    let alike = "every example has the same features, so a model can only give the usual labels";
    let alike = are_alike.then(|| Notice::new(NoticeKind::TooLittleData, alike));
    let notices = alike.into_iter().chain(labels(dataset, options.seed));
    notices
        .chain(hours(dataset, options))
        .chain(lingering(dataset, options))
        .chain(unfamiliar(dataset, options))
        .chain(unheeded(dataset, options))
        .collect()
}

/// Names the settings that the data, or another setting, leaves nothing to do.
fn unheeded(dataset: &Dataset, options: &TrainOptions) -> impl Iterator<Item = Notice> + use<> {
    let notice =
        |message: String, setting| Notice::new(NoticeKind::NoEffect, message).see(&[setting]);
    let idle = match options.aggregate {
        Some(Aggregate::Independent) => Some("where h¹ alone decides"),
        _ => (dataset.schema.labels.len() == 1).then_some("with only one label"),
    };
    let about_dependent = [
        (options.rounds != Rounds::Once, "repeating", Setting::Rounds),
        (options.prune > 0.0, "pruning", Setting::Prune),
    ];
    let about_dependent = about_dependent.map(|(is_given, what, setting)| {
        let why = idle.filter(|_| is_given)?;
        Some(notice(format!("{what} h² has no effect {why}"), setting))
    });
    let fill = (options.fill == Fill::Everywhere && dataset.windows.is_some()).then(|| {
        let message = "filling with the mean has no effect on a log, where a missing value repeats \
                       the one before it";
        notice(message.into(), Setting::Fill)
    });
    about_dependent.into_iter().chain([fill]).flatten()
}

/// Names the labels whose cap is too low for the log to show.
fn hours(dataset: &Dataset, options: &TrainOptions) -> Option<Notice> {
    let windows = dataset.windows.as_ref()?;
    let course = Course::new(windows, &windows.examples);
    let short = dataset
        .schema
        .labels
        .iter()
        .enumerate()
        .filter_map(|(label, name)| {
            let needed = alarms::hours_to_show(options.cap(name, CapUnit::PerHour)?);
            let hours = course.episodes(label).hours_off()?;
            (hours < needed).then_some((name, hours, needed))
        });
    let short: Vec<_> = short.collect();
    let (first, hours, needed) = short.first()?;
    let message = format!(
        "the log is too short to show so few false alarms of {}: that takes {needed:.2} hours \
         without {}, and it has {hours:.2}; the model has none here, but may exceed the cap",
        escape::listed(short.iter().map(|it| it.0)),
        escape::quoted(first)
    );
    Some(Notice::new(NoticeKind::TooLittleData, message).see(&[Setting::FalseAlarmCaps]))
}

/// Names the labels whose share of false alarms the debouncing alone would use up.
fn lingering(dataset: &Dataset, options: &TrainOptions) -> Option<Notice> {
    let extra = usize::from(dataset.windows.as_ref()?.plan.debounce.1 - 1);
    let labels = dataset.schema.labels.iter().zip(dataset.labels.columns());
    let over = labels.filter_map(|(name, truth)| {
        let (cap, truth) = (options.cap(name, CapUnit::Share)?, truth.to_vec());
        let pauses = truth.chunk_by(|a, b| a == b).skip(1).filter(|run| !run[0]);
        let tagged: usize = pauses.map(|pause| pause.len().min(extra)).sum();
        let without = truth.iter().filter(|&&has| !has).count();
        (tagged as f64 > cap * without as f64).then_some(name)
    });
    let over: Vec<_> = over.collect();
    let message = format!(
        "debouncing keeps a tag on for {} after each episode, and that alone is over the cap of \
         {}, so episodes must be missed; turn tags off sooner, or cap the false alarms an hour",
        escape::counted(extra, "window"),
        escape::listed(&over)
    );
    let settings = [Setting::Debounce, Setting::FalseAlarmCaps];
    (!over.is_empty()).then(|| Notice::new(NoticeKind::Useless, message).see(&settings))
}

fn unfamiliar(dataset: &Dataset, options: &TrainOptions) -> Option<Notice> {
    let least = 1.0 / (dataset.examples() + 1) as f64;
    options.unfamiliar.filter(|&rate| rate < least)?;
    let message = format!(
        "{} cannot show so low a rate of unfamiliar ones; expect about {least:.4}",
        escape::counted(dataset.examples(), "example")
    );
    Some(Notice::new(NoticeKind::TooLittleData, message).see(&[Setting::Unfamiliar]))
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
    let supplies = match &dataset.grouping {
        Grouping::Timeline(spans) => folds::supplies(spans, truth),
        _ => Vec::new(),
    };
    let complaint = |label: usize| match (positives[label], examples - positives[label], rule) {
        (0, ..) => Some("no example has, and that the model will not give"),
        (_, 0, _) => Some("every example has, and that the model will always give"),
        (1..=2, ..) => Some("only one or two examples have, too few to learn from"),
        (_, 1..=2, _) => Some("only one or two examples lack, too few to learn from"),
        (.., Some(FoldRule::Groups)) if thin[label] => Some(
            "only one or two groups have or lack, too few to tune or score on; record each \
             condition several times",
        ),
        (.., Some(FoldRule::TimeBlocks)) if supplies[label] == Supply::Scarce => Some(
            "only one or two episodes have or lack, too few to tune or score on; record each \
             condition several times",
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
