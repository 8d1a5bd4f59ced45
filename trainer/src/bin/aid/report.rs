//! The `--report` page of `aid train` and `aid evaluate`.

use std::path::{Path, PathBuf};

use aid_trainer::dataset::Dataset;
use aid_trainer::model::Model;
use aid_trainer::{EvaluateOptions, Evaluation, Method, Notice, TrainOptions, file, report};
use anyhow::Context;

use crate::console::Bar;

/// A page to write, about the data in `inputs`.
pub struct Report<'a> {
    pub path: &'a Path,
    pub inputs: &'a [PathBuf],
    pub dataset: &'a Dataset,
}

impl Report<'_> {
    /// Cross-validates what `aid train` has trained.
    pub fn of_model(&self, model: &Model, training: TrainOptions) -> anyhow::Result<()> {
        let mut options = EvaluateOptions::default();
        options.methods = side_by_side(model.method()).into();
        options.training = training;
        let evaluation = aid_trainer::evaluate(self.dataset, &options, &Bar::new())?;
        self.write(&evaluation, model)
    }

    /// Trains the first method of `aid evaluate` that has an h² and gives a model, or else AID.
    pub fn of_evaluation(
        &self,
        mut evaluation: Evaluation,
        mut options: EvaluateOptions,
    ) -> anyhow::Result<()> {
        let mut asked = options.methods.iter().copied();
        let method = asked
            .find(|&method| method.runs_on_device() && method != Method::Br)
            .unwrap_or_default();
        let missing = side_by_side(method)
            .into_iter()
            .filter(|method| !options.methods.contains(method));
        options.methods = missing.collect();
        if !options.methods.is_empty() {
            let more = aid_trainer::evaluate(self.dataset, &options, &Bar::new())?;
            evaluation.results.extend(more.results);
        }
        let trained = aid_trainer::train(self.dataset, method, &options.training, &Bar::new())?;
        // Both warn of a trigger, each with figures of its own after the colon.
        let subject = |notice: &Notice| notice.to_string().split(':').next().map(str::to_owned);
        let known: Vec<_> = evaluation.notices.iter().map(subject).collect();
        let new = (trained.notices.iter()).filter(|notice| !known.contains(&subject(notice)));
        evaluation.notices.extend(new.cloned());
        self.write(&evaluation, &trained.model)
    }

    fn write(&self, evaluation: &Evaluation, model: &Model) -> anyhow::Result<()> {
        let name = |path: &PathBuf| {
            path.file_name()
                .unwrap_or(path.as_os_str())
                .display()
                .to_string()
        };
        let title = match self.inputs {
            [first, _, rest @ ..] => format!("{} and {} more", name(first), rest.len() + 1),
            one => one.iter().map(name).collect(),
        };
        save(
            self.path,
            &report::model_page(self.dataset, evaluation, model, &title),
        )
    }
}

pub fn save(path: &Path, page: &str) -> anyhow::Result<()> {
    file::write_atomically(path, page.as_bytes())
        .with_context(|| format!("cannot write {}", path.display()))
}

/// A method, and the one that shows what h² adds.
fn side_by_side(method: Method) -> [Method; 2] {
    [
        method,
        if method == Method::Br {
            Method::Aid
        } else {
            Method::Br
        },
    ]
}
