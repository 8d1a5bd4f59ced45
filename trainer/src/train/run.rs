//! Trains one model on all the examples.

use std::borrow::Cow;
use std::ops::Add;

use aid_runtime::stream::Trigger;
use ndarray::Array2;

use super::limits::Build;
use super::training::INNER_FOLDS;
use super::{
    CapUnit, Choice, Fitted, Learner, Member, OptionsError, Reach, Search, Shortfall, Subject,
    TrainError, TrainOptions, Training, Untuned, warnings,
};
use crate::cost::Footprint;
use crate::data::{Dataset, Features, Windows, allocation};
use crate::folds::{self, Split};
use crate::measure::{Scores, Target};
use crate::model::{Method, Model, Weights};
use crate::window::{TriggerCheck, bank, trained_plan};
use crate::{Notice, Progress, Setting};

/// A model, and what training found out on the way.
#[derive(Debug)]
#[non_exhaustive]
pub struct Trained {
    /// The model, ready to save.
    pub model: Model,
    /// Its scores in the inner folds. They are optimistic, as C and the thresholds were chosen
    /// on the same folds: [`evaluate`](crate::evaluate()) gives scores to rely on.
    pub inner_scores: Option<Scores>,
    /// For integer weights, how many decisions on the training examples differ from those of the
    /// f32 model. There is one decision for each example and label.
    pub changed_decisions: Option<usize>,
    /// What a [search](TrainOptions::auto) chose, and what else it tried.
    pub choice: Option<Choice>,
    /// What the model takes on the [budget](TrainOptions::budget)'s board.
    pub footprint: Option<Footprint>,
    /// Why even [`evaluate`](crate::evaluate()) would give optimistic scores, if it would.
    pub optimistic: Option<Notice>,
    /// What the user should know.
    pub notices: Vec<Notice>,
}

/// Trains `br`, `aid` or `aid-p`. See the [crate's example](crate).
///
/// On one kind of processor, the same data and options give the same bytes on any number of
/// threads.
pub fn train(
    dataset: &Dataset,
    method: Method,
    options: &TrainOptions,
    progress: &dyn Progress,
) -> Result<Trained, TrainError> {
    let member = Member::of(method).filter(|_| method.runs_on_device());
    let member = member.ok_or(OptionsError::Baseline(method))?;
    // In an evaluation such an option is allowed, as it is meant for the methods beside BR.
    if let (Method::Br, Some(flag)) = (method, options.about_dependent()) {
        return Err(OptionsError::NeedsDependent(flag).into());
    }
    options.check()?;
    let options = &options.settled();
    check(dataset, method, options)?;
    let dataset = examples_for(dataset, options)?;
    let mut notices = warnings(&dataset, options);
    let folds = folds::split(
        &dataset.grouping,
        dataset.labels.view(),
        INNER_FOLDS,
        options.seed,
    );
    let optimistic = folds
        .ok()
        .and_then(|folds| folds.optimism(&dataset.schema.labels));

    let everything: Vec<usize> = (0..dataset.examples()).collect();
    let subject =
        (options.auto).then(|| Subject::new(&dataset, &everything, options, Reach::Beyond));
    let subject = subject.transpose()?;
    let (dataset, learned) = match &subject {
        Some(subject) => search(subject, member, options, progress)?,
        None => (
            &*dataset,
            learn(&dataset, &everything, member, options, progress)?,
        ),
    };
    notices.extend(learned.shortfall.notices());
    let inner = learned.inner_scores.iter();
    notices.extend(inner.flat_map(|scores| scores.warnings(&dataset.schema.labels)));
    let mut plan = None;
    if let Some(windows) = &dataset.windows {
        let mut trigger = Trigger::NotNeeded;
        if windows.plan.stride > 1 {
            let check = check_unseen(dataset, learned.inner_models, member, options, progress)?;
            notices.extend(check.as_ref().and_then(TriggerCheck::notice));
            trigger = check.map_or(Trigger::Unknown, |check| check.verdict());
        }
        let own = plan.insert(trained_plan(
            &learned.fitted.windows(windows),
            &everything,
            trigger,
        ));
        own.mark_unused(&learned.fitted.parameters.scaler.scale);
    }

    let (schema, features) = (&dataset.schema, &learned.fitted.input(&dataset.features));
    let (parameters, plan) = (&learned.fitted.parameters, plan.as_ref());
    let encode = |weights| Model::encode(schema, parameters, weights, features, plan);
    let Build { weights, footprint } = learned.build;
    let model = encode(weights)?;
    let mut changed_decisions = None;
    if weights != Weights::F32 {
        let before = encode(Weights::F32)?.predict_all(features)?.tags;
        let after = model.predict_all(features)?.tags;
        changed_decisions = Some(before.iter().zip(&after).filter(|(a, b)| a != b).count());
    }
    Ok(Trained {
        model,
        inner_scores: learned.inner_scores,
        changed_decisions,
        choice: learned.choice,
        footprint,
        optimistic,
        notices,
    })
}

struct Learned {
    fitted: Fitted,
    build: Build,
    inner_scores: Option<Scores>,
    /// Each with the examples that it has not seen.
    inner_models: Vec<(Fitted, Vec<usize>)>,
    shortfall: Shortfall,
    choice: Option<Choice>,
}

impl Learned {
    fn new(
        untuned: &Untuned,
        target: Option<Target>,
        dataset: &Dataset,
        shortfall: Shortfall,
    ) -> Result<Self, TrainError> {
        let (fitted, build) = untuned.finish_within(target, dataset)?;
        Ok(Self {
            inner_scores: untuned.shown_scores(&fitted.parameters),
            inner_models: untuned.inner_models(&fitted.parameters.decision),
            fitted,
            build,
            shortfall,
            choice: None,
        })
    }
}

/// Also gives the examples with the features that the model's are among.
fn search<'s>(
    subject: &'s Subject,
    member: Member,
    options: &TrainOptions,
    progress: &dyn Progress,
) -> Result<(&'s Dataset, Learned), TrainError> {
    progress.begin("searching", Search::steps(options));
    let search = Search::fit(subject, &[member], progress);
    let mut choice = search.choose(options.optimize)?;
    let (dataset, untuned) = (search.dataset(&choice), search.member(&choice, member)?);
    let mut learned = Learned::new(&untuned, Some(choice.target), dataset, search.shortfall())?;
    choice.candidates[0].footprint = learned.build.footprint;
    learned.choice = Some(choice);
    Ok((dataset, learned))
}

fn learn(
    dataset: &Dataset,
    examples: &[usize],
    member: Member,
    options: &TrainOptions,
    progress: &dyn Progress,
) -> Result<Learned, TrainError> {
    let models = dataset.schema.labels.len() * (1 + usize::from(member.lesson.is_some()));
    progress.begin("training", models as u64);
    let training = Training::new(dataset, examples, options);
    let no_test = dataset.features.select(&[]);
    let fold = training.fold(&no_test, progress);
    let learner = Learner::fit(&training, &fold, &[member])?;
    let shortfall = training.shortfall(fold.unconverged());
    Learned::new(
        &learner.member(member)?,
        options.optimize,
        dataset,
        shortfall,
    )
}

/// Scores shifted windows on models that have not seen them: on its own training windows, any
/// model would seem to need a trigger.
fn check_unseen(
    dataset: &Dataset,
    mut models: Vec<(Fitted, Vec<usize>)>,
    member: Member,
    options: &TrainOptions,
    progress: &dyn Progress,
) -> Result<Option<TriggerCheck>, TrainError> {
    // The paper's protocol keeps no inner models, so one is trained for the purpose.
    if models.is_empty()
        && let Ok(mut thirds) =
            folds::split(&dataset.grouping, dataset.labels.view(), 3, options.seed)
    {
        let Split { train, test } = thirds.splits.swap_remove(0);
        let learned = learn(dataset, &train, member, options, progress)?;
        models.push((learned.fitted, test));
    }
    let (schema, features, mut checks) = (&dataset.schema, &dataset.features, Vec::new());
    progress.begin("shifting windows", models.len() as u64);
    for (fitted, unseen) in models {
        let model = fitted.encode(schema, Weights::F32, features, None)?;
        let windows = dataset.windows.as_ref().map(|all| fitted.windows(all));
        checks.extend(trigger_check(windows.as_deref(), &unseen, &model));
        progress.advance(1);
    }
    Ok(checks.into_iter().reduce(Add::add))
}

/// Scores shifted copies of examples that `model` was not trained on, if they are windows.
pub(crate) fn trigger_check(
    windows: Option<&Windows>,
    held_out: &[usize],
    model: &Model,
) -> Option<TriggerCheck> {
    let tags = |features: &Features| match model.predict_all(features) {
        Ok(predictions) => predictions.tags,
        // Where the runtime refuses a shifted window, the device would give no tags either.
        Err(_) => Array2::default((features.rows(), model.schema().labels.len())),
    };
    TriggerCheck::of(windows?, held_out, &tags)
}

/// Checks that there is room for each matrix that training makes of the examples.
fn check_room(dataset: &Dataset, options: &TrainOptions) -> Result<(), TrainError> {
    let examples = dataset.examples();
    let check = |width: usize, what: &str, settings| {
        allocation::check(examples, width).map_err(|size| TrainError::TooLarge {
            message: format!("{examples} examples of {width} {what} take {size}"),
            settings,
        })
    };
    check(options.basis.min(examples), "prototypes", &[Setting::Basis])?;
    match &dataset.windows {
        Some(windows) if options.auto => {
            let bank = bank(windows, &dataset.schema, &Vec::from_iter(0..examples));
            let settings = &[Setting::Stride, Setting::Features, Setting::Auto];
            check(bank.features.len(), "features to choose from", settings)
        }
        _ => {
            let width = dataset.features.stored() / examples.max(1);
            check(width, "scaled features", &[Setting::Ignore])
        }
    }
}

/// The examples as a model with these [settled](TrainOptions::settled) options gets them.
pub(crate) fn examples_for<'a>(
    dataset: &'a Dataset,
    options: &TrainOptions,
) -> Result<Cow<'a, Dataset>, TrainError> {
    match &options.replaces {
        Some(old) => old.adapt(dataset).map(Cow::Owned),
        None => Ok(dataset.for_weights(options.weights, options.fractions())),
    }
}

/// Checks that the options suit the method and the data.
pub(crate) fn check(
    dataset: &Dataset,
    method: Method,
    options: &TrainOptions,
) -> Result<(), TrainError> {
    options.check_for(method)?;
    check_room(dataset, options)?;
    let has_hours = dataset
        .windows
        .as_ref()
        .is_some_and(|it| it.plan.rate().is_some());
    if !has_hours
        && options
            .false_alarm_caps
            .iter()
            .any(|cap| cap.unit == CapUnit::PerHour)
    {
        return Err(TrainError::NoHours);
    }
    let mut capped = options.false_alarm_caps.iter().flat_map(|cap| &cap.label);
    let unknown = capped.find(|label| !dataset.schema.labels.contains(label));
    unknown.map_or(Ok(()), |label| Err(TrainError::UnknownLabel(label.clone())))
}
