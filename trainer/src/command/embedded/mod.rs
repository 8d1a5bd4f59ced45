//! The command as functions, for the Python package: keywords for flags, data and models in memory,
//! and results as values.

mod columns;
mod job;
mod keywords;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde_json::Value;

pub use self::columns::{Column, Matrix};
pub use self::job::{Failure, Job, Outcome};
pub use self::keywords::Keyword;
use self::keywords::Line;
use super::flags::outputs::{self, Kind};
use super::given::Given;
use super::{evaluate, export, inspect, predict, train};
use crate::model::Model;
use crate::read::Tables;
pub use crate::read::shared::{Cell, MemoryTable};

/// What a command reads.
#[derive(Clone)]
pub enum Data {
    /// As on the command line.
    Paths(Vec<PathBuf>),
    /// Each counts as a file.
    Tables(Vec<Arc<dyn MemoryTable>>),
}

/// One run of a command. Each method starts one.
pub struct Call {
    data: (Tables, Vec<PathBuf>),
    keywords: Vec<(String, Keyword)>,
}

/// What `--json` prints, and the page of `--report`.
pub type Summary = (Value, Option<String>);

/// Labelled examples: their features, each one's labels in turn, and their groups.
pub type Labelled = (Matrix, Vec<bool>, Option<Vec<u32>>);

/// What `aid inspect --json` prints of a model, and the names of its features.
pub fn describe(model: &Model) -> (Value, Vec<String>) {
    (inspect::model_json(model), model.feature_names())
}

/// Writes a model as `aid train` does, which replaces no other kind of file.
pub fn save(model: &Model, path: &Path) -> Result<(), Failure> {
    outputs::check(&[(Kind::Model, Some(path))], &[])?;
    Ok(model.save(path)?)
}

impl Call {
    /// A keyword is a long flag with `_` for `-`.
    pub fn new(data: Data, keywords: Vec<(String, Keyword)>) -> Self {
        let data = match data {
            Data::Paths(paths) => (Tables::default(), paths),
            Data::Tables(tables) => Tables::named(tables),
        };
        Self { data, keywords }
    }

    /// `aid train`, perhaps for an update of an `old` model.
    pub fn train(mut self, old: Option<Model>) -> Result<Job<(Model, Summary)>, Failure> {
        let given = self.given(old);
        let line = Line::of::<train::Args>().without_need_of("output");
        let line = line.keywords(self.keywords)?;
        let line = line.flag("replaces", given.model.iter().map(|_| Given::MODEL));
        let (mut args, threads) = line.parse::<train::Args>(self.data.1)?;
        args.data.format.tables = self.data.0;
        Job::start(threads, move || {
            let training = train::work(&args, &given)?;
            let json = training.to_json();
            Ok((training.trained.model, (json, training.page)))
        })
    }

    /// `aid evaluate`, of methods or of a `model`.
    pub fn evaluate(mut self, model: Option<Model>) -> Result<Job<Summary>, Failure> {
        let given = self.given(model);
        let (args, threads) = self.evaluate_args(&given)?;
        Job::start(threads, move || {
            let scoring = evaluate::work(&args, &given)?;
            Ok((scoring.to_json(&args), scoring.page))
        })
    }

    /// The examples that `aid evaluate --model` scores.
    pub fn examples(self, model: Model) -> Result<Job<Labelled>, Failure> {
        let given = Given::model(model.clone());
        let (args, threads) = self.evaluate_args(&given)?;
        Job::start(threads, move || {
            columns::labelled(&evaluate::read_for(&args, &model)?)
        })
    }

    /// The table of `aid predict`, by columns.
    pub fn predict(self, model: Model) -> Result<Job<Vec<(String, Column)>>, Failure> {
        let args = self.predict_args()?;
        Job::start(1, move || columns::predictions(&args, &model))
    }

    /// The features of each example that `aid predict` tags.
    pub fn features(self, model: Model) -> Result<Job<Matrix>, Failure> {
        let args = self.predict_args()?;
        Job::start(1, move || columns::features(&args, &model))
    }

    /// `aid export`, with the data for its self-test. Gives the paths that it wrote.
    pub fn export(self, model: Model) -> Result<Job<Vec<PathBuf>>, Failure> {
        let line = Line::of::<export::Args>().keywords(self.keywords)?;
        let line = line.flag("self-test", self.data.1);
        let (mut args, _) = line.parse::<export::Args>([Given::MODEL])?;
        args.format.tables = self.data.0;
        Job::start(1, move || {
            Ok(export::work(args, &Given::model(model))?.paths)
        })
    }

    /// `report` may also be a switch, which asks for the page without a file.
    fn given(&mut self, model: Option<Model>) -> Given {
        let is_switch = |(name, value): &mut (String, Keyword)| {
            name == "report" && matches!(value, Keyword::Switch(_))
        };
        let switch = self.keywords.extract_if(.., is_switch).last();
        let wants_page = matches!(switch, Some((_, Keyword::Switch(true))));
        Given { model, wants_page }
    }

    fn evaluate_args(self, given: &Given) -> Result<(evaluate::Args, usize), Failure> {
        let line = Line::of::<evaluate::Args>().keywords(self.keywords)?;
        let line = line.flag("model", given.model.iter().map(|_| Given::MODEL));
        let (mut args, threads) = line.parse::<evaluate::Args>(self.data.1)?;
        args.data.format.tables = self.data.0;
        Ok((args, threads))
    }

    fn predict_args(self) -> Result<predict::Args, Failure> {
        let line = Line::of::<predict::Args>().keywords(self.keywords)?;
        let places = [Given::MODEL.into()].into_iter().chain(self.data.1);
        let (mut args, _) = line.parse::<predict::Args>(places)?;
        args.file_format.tables = self.data.0;
        Ok(args)
    }
}
