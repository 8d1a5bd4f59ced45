//! Scores methods by cross-validation, and a saved model on held-out examples.

use std::ops::Add;
use std::slice;

use ndarray::Axis;
use rayon::prelude::*;

use crate::data::Features;
use crate::dataset::Dataset;
use crate::folds::{self, FoldRule, Folds, Layout, Split};
use crate::learn::{Learner, Lesson, Member, Training};
use crate::measure::{Answers, Scores, Target};
use crate::model::Model;
use crate::options::{Protocol, TrainOptions};
use crate::rivals::{self, RivalOptions};
use crate::train::{self, TrainError};
use crate::window::TriggerCheck;
use crate::{Method, Notice, Progress, caution};

/// Folds run side by side while the features take less than this many values, so that the steps
/// between fits keep every core busy too. Past it, each fold's copy would cost too much memory.
const SMALL: usize = 20_000_000;

/// What to cross-validate. The default is AID beside BR, in ten folds.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct EvaluateOptions {
    /// The methods, which share their folds and their binary models.
    pub methods: Vec<Method>,
    /// The number of outer folds. There are fewer where there are fewer groups or examples.
    pub folds: usize,
    /// How each fold is trained.
    pub training: TrainOptions,
    /// The parameters of the methods outside the AID family.
    pub rivals: RivalOptions,
}

impl Default for EvaluateOptions {
    fn default() -> Self {
        Self {
            methods: vec![Method::Br, Method::Aid],
            folds: 10,
            training: TrainOptions::default(),
            rivals: RivalOptions::default(),
        }
    }
}

/// The outcome of a cross-validation.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Evaluation {
    /// The scores of each method, in the order asked for.
    pub results: Vec<(Method, Scores)>,
    /// How the examples were put into folds.
    pub rule: FoldRule,
    /// What the user should know.
    pub notices: Vec<Notice>,
}

/// Cross-validates all of training: each outer fold learns its own scaler, C and thresholds, and
/// is then answered by the runtime. See the [crate's example](crate).
pub fn evaluate(
    dataset: &Dataset,
    options: &EvaluateOptions,
    progress: &dyn Progress,
) -> Result<Evaluation, TrainError> {
    Ok(cross_validate(dataset, options, &[options.training.optimize], progress)?.remove(0))
}

/// As [`evaluate`] with each of `targets` in turn as `optimize`, for little more than the cost of
/// one: the binary models are the same for every target.
pub fn evaluate_targets(
    dataset: &Dataset,
    options: &EvaluateOptions,
    targets: &[Target],
    progress: &dyn Progress,
) -> Result<Vec<Evaluation>, TrainError> {
    let mut options = options.clone();
    options.training.optimize = targets.first().copied();
    let targets: Vec<_> = targets.iter().copied().map(Some).collect();
    cross_validate(dataset, &options, &targets, progress)
}

/// Scores a model on examples that [`Dataset::read_for`] has read for it.
pub fn evaluate_model(model: &Model, dataset: &Dataset) -> Result<Scores, TrainError> {
    let everything: Vec<usize> = (0..dataset.examples()).collect();
    let mut answers = run(model, &dataset.features)?;
    dataset.debounce(&everything, [&mut answers.tags]);
    let mut scores = Scores::default();
    scores.add_fold(dataset.labels.view(), &answers);
    Ok(scores)
}

fn cross_validate(
    dataset: &Dataset,
    options: &EvaluateOptions,
    targets: &[Option<Target>],
    progress: &dyn Progress,
) -> Result<Vec<Evaluation>, TrainError> {
    let labels = dataset.schema.labels.len();
    for &method in &options.methods {
        train::check(dataset, method, &options.training)?;
        rivals::refusal(method, labels, &options.rivals).map_or(Ok(()), Err)?;
    }
    let dataset = dataset.for_weights(options.training.weights);
    let Folds { rule, splits } = outer_folds(&dataset, options)?;
    progress.begin(
        "cross-validating",
        splits.len() as u64 * steps(labels, options),
    );

    let results = options
        .methods
        .iter()
        .map(|&method| (method, Scores::default()))
        .collect();
    let mut notices = caution::data(&dataset, options.training.seed);
    notices.extend(caution::unheeded(options));
    let mut evaluations = vec![
        Evaluation {
            results,
            rule,
            notices
        };
        targets.len()
    ];
    let (mut checks, mut faults) = (Vec::new(), 0);
    for splits in splits.chunks(folds_at_once(&dataset)) {
        let answer = |split| answer_targets(&dataset, split, options, targets, progress);
        let answered: Vec<_> = splits.par_iter().map(answer).collect::<Result<_, _>>()?;
        for (split, answered) in splits.iter().zip(answered) {
            let check = |model| dataset.trigger_check(&split.test, &model);
            checks.extend(answered.model.and_then(check));
            faults += answered.faults;
            let truth = dataset.labels.select(Axis(0), &split.test);
            for (evaluation, answers) in evaluations.iter_mut().zip(answered.answers) {
                for ((_, scores), answers) in evaluation.results.iter_mut().zip(answers) {
                    scores.add_fold(truth.view(), &answers);
                }
                let new =
                    (answered.notices.iter()).filter(|notice| !evaluation.notices.contains(notice));
                let new: Vec<Notice> = new.cloned().collect();
                evaluation.notices.extend(new);
            }
        }
    }
    let trigger = checks.into_iter().reduce(Add::add);
    let held = (faults > 0).then(|| {
        Notice::new(format!(
            "in {faults} of {} tested windows a channel is stuck or far outside its fold's training \
             range; as on the device, they turn no label on or off",
            dataset.examples()
        ))
    });
    let last = [held, trigger.as_ref().and_then(TriggerCheck::notice)];
    for evaluation in &mut evaluations {
        evaluation.notices.extend(last.iter().flatten().cloned());
    }
    Ok(evaluations)
}

/// The paper draws its folds at random; but not even its protocol may split a group.
pub(crate) fn outer_folds(
    dataset: &Dataset,
    options: &EvaluateOptions,
) -> Result<Folds, TrainError> {
    let TrainOptions { protocol, seed, .. } = options.training;
    Ok(match (protocol, &dataset.layout) {
        (Protocol::Paper, Layout::Independent) => {
            folds::shuffled(dataset.examples(), options.folds, seed)?
        }
        (_, layout) => folds::split(layout, dataset.labels.view(), options.folds, seed)?,
    })
}

/// How many folds to run side by side.
pub(crate) fn folds_at_once(dataset: &Dataset) -> usize {
    let stored = match &dataset.features {
        Features::Dense(x) => x.len(),
        Features::Sparse(x) => x.nnz(),
    };
    if stored + dataset.labels.len() < SMALL {
        rayon::current_num_threads()
    } else {
        1
    }
}

/// How far one fold moves the progress bar, at most.
pub(crate) fn steps(labels: usize, options: &EvaluateOptions) -> u64 {
    let members = members(options);
    let learned = |lesson| members.iter().any(|member| member.lesson == Some(lesson));
    let layers = [
        !members.is_empty(),
        learned(Lesson::Truth),
        learned(Lesson::Answers),
    ];
    let family = (labels * layers.into_iter().filter(|&fitted| fitted).count()) as u64;
    let rivals = rivals_of(options)
        .into_iter()
        .map(|method| rivals::steps(method, labels, &options.rivals));
    family + rivals.sum::<u64>()
}

/// Each method's answers for the test examples of one split, after learning from the others.
pub(crate) fn answer_split(
    dataset: &Dataset,
    split: &Split,
    options: &EvaluateOptions,
    progress: &dyn Progress,
) -> Result<(Vec<Answers>, Vec<Notice>), TrainError> {
    let target = slice::from_ref(&options.training.optimize);
    let mut answered = answer_targets(dataset, split, options, target, progress)?;
    Ok((answered.answers.remove(0), answered.notices))
}

/// What came of one split.
struct Answered {
    /// For each target, each method's answers.
    answers: Vec<Vec<Answers>>,
    /// That of the last method that a device can run, for the first target.
    model: Option<Model>,
    /// How many of the tested windows have a sensor fault.
    faults: usize,
    notices: Vec<Notice>,
}

fn answer_targets(
    dataset: &Dataset,
    split: &Split,
    options: &EvaluateOptions,
    targets: &[Option<Target>],
    progress: &dyn Progress,
) -> Result<Answered, TrainError> {
    let (members, rivals) = (members(options), rivals_of(options));
    let training = Training::new(dataset, &split.train, &options.training);
    let test = dataset.features.select(&split.test);
    let prepared = if rivals.is_empty() {
        test.select(&[])
    } else {
        training.prepare(&test)
    };
    let fold = training.fold(&prepared, progress);

    let mut answered: Vec<Vec<(Method, Answers)>> = vec![Vec::new(); targets.len()];
    let mut for_device = None;
    if !members.is_empty() {
        let learner = Learner::fit(&training, &fold, &members)?;
        for member in members {
            let untuned = learner.member(member)?;
            for (answered, &target) in answered.iter_mut().zip(targets) {
                let (parameters, weights) = (untuned.tune(target), options.training.weights);
                let model = Model::encode(
                    &dataset.schema,
                    &parameters,
                    weights,
                    &training.features,
                    None,
                )?;
                answered.push((member.method, run(&model, &test)?));
                if member.method.runs_on_device() && target == targets[0] {
                    for_device = Some(model);
                }
            }
        }
    }
    for (answered, target) in answered.iter_mut().zip(targets) {
        let answers = rivals::answer(
            &rivals,
            &fold,
            &options.rivals,
            target.unwrap_or(Target::F1),
        );
        answered.extend(rivals.iter().copied().zip(answers));
    }

    let all = answered.iter_mut().flatten();
    let faults = dataset.debounce(&split.test, all.map(|(_, answers)| &mut answers.tags));
    let in_order = |answered: Vec<(Method, Answers)>| {
        let of = |method: &Method| answered.iter().find(|(own, _)| own == method);
        options
            .methods
            .iter()
            .filter_map(of)
            .map(|(_, answers)| answers.clone())
            .collect()
    };
    Ok(Answered {
        answers: answered.into_iter().map(in_order).collect(),
        model: for_device,
        faults,
        notices: training.notices(&fold),
    })
}

fn members(options: &EvaluateOptions) -> Vec<Member> {
    options
        .methods
        .iter()
        .copied()
        .filter_map(Member::of)
        .collect()
}

fn rivals_of(options: &EvaluateOptions) -> Vec<Method> {
    options
        .methods
        .iter()
        .copied()
        .filter(|&method| Member::of(method).is_none())
        .collect()
}

fn run(model: &Model, features: &Features) -> Result<Answers, TrainError> {
    let predictions = model.predict_all(features)?;
    Ok(Answers {
        tags: predictions.tags,
        scores: Some(predictions.scores),
    })
}
