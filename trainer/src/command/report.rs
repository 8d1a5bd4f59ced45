//! The `--report` page of `aid train` and `aid evaluate`.

use std::path::{Path, PathBuf};

use anyhow::Context;

use crate::command::console::Bar;
use crate::dataset::Dataset;
use crate::model::Model;
use crate::{EvaluateOptions, Evaluation, Method, Notice, TrainError, TrainOptions};
use crate::{NoticeKind, evaluate, output};

/// Cross-validates what `aid train` has trained.
pub fn cross_validate(
    dataset: &Dataset,
    method: Method,
    training: TrainOptions,
) -> Result<Evaluation, TrainError> {
    let mut options = EvaluateOptions::default();
    (options.methods, options.training) = (side_by_side(method), training);
    evaluate(dataset, &options, &Bar::new())
}

/// Trains the first method of `aid evaluate` that has an h² and gives a model, or else AID, and
/// adds to `evaluation` what the page needs of it.
pub fn train(
    dataset: &Dataset,
    evaluation: &mut Evaluation,
    mut options: EvaluateOptions,
) -> Result<Model, TrainError> {
    let asked = options.methods;
    let fits = |method: &Method| method.runs_on_device() && *method != Method::Br;
    let method = asked.iter().copied().find(fits).unwrap_or_default();
    options.methods = side_by_side(method);
    options.methods.retain(|method| !asked.contains(method));
    if !options.methods.is_empty() {
        let more = evaluate(dataset, &options, &Bar::new())?;
        evaluation.results.extend(more.results);
    }
    let mut trained = crate::train(dataset, method, &options.training, &Bar::new())?;
    let repeats = |new: &Notice, known: &Notice| match new.kind() {
        // Both warn of these, each with figures of its own.
        kind @ (NoticeKind::Trigger | NoticeKind::Convergence) => known.kind() == kind,
        _ => known == new,
    };
    (trained.notices).retain(|new| !evaluation.notices.iter().any(|known| repeats(new, known)));
    evaluation.notices.extend(trained.notices);
    evaluation.choice = trained.choice;
    Ok(trained.model)
}

/// The title of a page about the data in `paths`.
pub fn title(paths: &[PathBuf]) -> String {
    let first = paths[0].file_name().unwrap_or(paths[0].as_os_str());
    match paths.len() - 1 {
        0 => first.display().to_string(),
        more => format!("{} and {more} more", first.display()),
    }
}

pub fn save(path: &Path, page: &str) -> anyhow::Result<()> {
    output::write_atomically(path, page.as_bytes())
        .with_context(|| format!("cannot write {}", path.display()))
}

/// A method, and the one that shows what h² adds.
fn side_by_side(method: Method) -> Vec<Method> {
    match method {
        Method::Br => vec![method, Method::Aid],
        _ => vec![method, Method::Br],
    }
}
