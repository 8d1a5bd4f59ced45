//! Makes a [`Dataset`]: reads files, and cuts their recordings or takes their rows.

mod duplicates;
mod error;
mod log;
mod ungrouped;

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::path::PathBuf;

use ndarray::Array2;

pub use self::error::DataError;
pub(crate) use self::log::Log;
use crate::data::{
    Column, Dataset, Encoding, FeaturePlan, Features, Grouping, Origin, Origins, Schema,
};
use crate::model::{Model, Weights};
use crate::output::escape::quoted;
use crate::read::{Contents, ReadOptions};
use crate::window::{Cut, Fractions, WindowInfo, WindowOptions};
use crate::{Notice, NoticeKind, Progress};

/// How to turn files into examples.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct DataOptions {
    /// Which columns are what.
    pub read: ReadOptions,
    /// With this, rows are samples and an example is a window of them.
    pub window: Option<WindowOptions>,
}

impl ReadOptions {
    /// The same, with a model's clock and without the channels that it has no use for.
    pub(crate) fn for_model(&self, model: &Model) -> Self {
        let unused = WindowInfo::of(model).map(|window| window.unused_channels);
        Self {
            unused: unused.unwrap_or_default(),
            rate: model.plan().and_then(FeaturePlan::rate).or(self.rate),
            model_unit: model.plan().map(|plan| plan.timing.unit()),
            ..self.clone()
        }
    }
}

impl Dataset {
    /// Reads files, folders, zip archives, or `-` for standard input. Each of several files is a group,
    /// unless a column gives the groups.
    ///
    /// ```no_run
    /// use aid_trainer::dataset::{DataOptions, Dataset};
    /// use aid_trainer::window::WindowOptions;
    ///
    /// let mut options = DataOptions::default();
    /// options.read.labels = Some("leak,overheat".parse()?);
    /// options.window = Some(WindowOptions::new(60));
    /// let dataset = Dataset::read(&["log.csv".into()], &options)?;
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn read(paths: &[PathBuf], options: &DataOptions) -> Result<Self, DataError> {
        Self::read_with_progress(paths, options, &())
    }

    /// As [`Self::read`], and tells how far each stage has come.
    pub fn read_with_progress(
        paths: &[PathBuf],
        options: &DataOptions,
        progress: &dyn Progress,
    ) -> Result<Self, DataError> {
        if let Some(window) = &options.window {
            return Log::read(paths, &options.read, window, progress)?.cut(window, progress);
        }
        let mut contents = Contents::read(paths, &options.read, progress)?;
        let merged = duplicates::merge(&mut contents.table);
        contents.notices.extend(merged);
        Ok(Self::of_rows(contents))
    }

    /// Reads labelled data as a model sees it, to score that model. The model knows its columns
    /// and windows; `options` can say how the files are written.
    pub fn read_for(
        paths: &[PathBuf],
        model: &Model,
        options: &ReadOptions,
    ) -> Result<Self, DataError> {
        let fills = model.plan().is_none().then(|| model.fills());
        let contents = Contents::read_for(paths, model.schema(), &options.for_model(model), fills)?;
        let Some(plan) = model.plan() else {
            return Ok(Self::of_rows(contents));
        };
        let cut = Cut::by_plan(&contents.table.into_recordings(), &contents.schema, plan)?;
        Ok(cut.into_dataset(contents.schema, contents.notices, &())?)
    }

    /// Takes examples from memory, each a value for every feature and one for every label. NaN
    /// marks a missing value.
    pub fn from_examples<X: AsRef<[f32]>, Y: AsRef<[bool]>>(
        feature_names: &[impl AsRef<str>],
        label_names: &[impl AsRef<str>],
        examples: impl IntoIterator<Item = (X, Y)>,
    ) -> Result<Self, DataError> {
        let labels = label_names.iter().map(|name| name.as_ref().to_owned());
        let columns = feature_names.iter().map(|name| Column {
            name: name.as_ref().into(),
            encoding: Encoding::Number,
        });
        let schema = Schema {
            columns: columns.collect(),
            labels: labels.collect(),
            ..Schema::default()
        };
        let invalid = |message| Err(DataError::Invalid(message));
        let (names, mut seen) = (
            [schema.inputs(), schema.labels.clone()].concat(),
            BTreeSet::new(),
        );
        if let Some(twice) = names.iter().find(|&name| !seen.insert(name)) {
            return invalid(format!("the name {} is given twice", quoted(twice)));
        }
        let (d, m) = (feature_names.len(), label_names.len());
        let (mut features, mut labels) = (Array2::zeros((0, d)), Array2::default((0, m)));
        for (index, (x, y)) in examples.into_iter().enumerate() {
            let (x, y) = (x.as_ref(), y.as_ref());
            if x.iter().any(|value| value.is_infinite()) {
                return invalid(format!("example {index} has an infinite feature"));
            }
            if features.push_row(x.into()).is_err() || labels.push_row(y.into()).is_err() {
                return invalid(format!(
                    "example {index} has {} features and {} labels, but the names are of {d} and {m}",
                    x.len(),
                    y.len()
                ));
            }
        }
        if features.is_empty() || labels.is_empty() {
            let message = "a data set needs an example, a feature and a label";
            return Err(DataError::Invalid(message.into()));
        }
        Ok(Self {
            schema,
            features: Features::Dense(features),
            labels,
            grouping: Grouping::Independent,
            windows: None,
            origins: Origins::default(),
            notices: Vec::new(),
        })
    }

    /// Puts each example in the group with that number, so that no fold splits a group.
    ///
    /// # Errors
    /// If there is not one number for each example, or the examples are windows, whose groups
    /// come from their log.
    pub fn with_groups(mut self, groups: Vec<u32>) -> Result<Self, DataError> {
        if self.windows.is_some() || groups.len() != self.examples() {
            let message = "groups are given one for each example, and not for windows";
            return Err(DataError::Invalid(message.into()));
        }
        let origin = |(example, id): (usize, &u32)| Origin {
            group: Some(id.to_string().into()),
            ..self.origins.of(example)
        };
        self.origins = groups.iter().enumerate().map(origin).collect();
        self.grouping = Grouping::Groups(groups);
        Ok(self)
    }

    fn of_rows(
        Contents {
            schema,
            table,
            notices,
            ..
        }: Contents,
    ) -> Self {
        let mut dataset = Self {
            schema,
            grouping: table
                .row_groups()
                .map_or(Grouping::Independent, Grouping::Groups),
            features: table.features,
            labels: table.labels.to_matrix(),
            windows: None,
            origins: table.origins,
            notices,
        };
        let rows = table.labels.rows();
        let mut kept: Vec<_> = table.labels.known().flat_map(|(rows, _)| rows).collect();
        let times = table.times.filter(|_| dataset.grouping.groups().is_none());
        let times = times.map(|times| Vec::from_iter(times.iter()));
        if let Some(times) = &times {
            kept.sort_by(|&a, &b| times[a].total_cmp(&times[b]));
        }
        if kept.len() < rows || !kept.is_sorted() {
            dataset = dataset.select(&kept);
        }
        // Rows of one time overlap, and a clock that stands still says nothing.
        if let Some(times) =
            times.filter(|times| kept.iter().any(|&row| times[row] != times[kept[0]]))
        {
            let instants = kept.chunk_by(|&a, &b| times[a] == times[b]).enumerate();
            let places = instants.flat_map(|(at, rows)| vec![(0, 0, at..at + 1); rows.len()]);
            dataset.grouping = Grouping::timeline(places, dataset.labels.view());
        }
        if kept.len() < rows {
            let unknown = rows - kept.len();
            let message = format!("left out {unknown} of {rows} rows whose labels are unknown");
            dataset
                .notices
                .push(Notice::new(NoticeKind::LeftOut, message));
        }
        dataset
    }

    /// The examples with the features that a model of them takes.
    pub(crate) fn for_model(&self, model: &Model) -> Cow<'_, Self> {
        match model.plan().zip(self.windows.as_ref()) {
            Some((plan, own))
                if (&plan.features, plan.numbers) != (&own.plan.features, own.plan.numbers) =>
            {
                Cow::Owned(self.with_plan(plan.clone()))
            }
            _ => Cow::Borrowed(self),
        }
    }

    /// The examples as a model with these weights gets them. Integer weights over a log of whole
    /// or scaled numbers get integer features, so that the device needs no floating point.
    pub(crate) fn for_weights(&self, weights: Weights, fractions: Fractions) -> Cow<'_, Self> {
        let integers = (weights != Weights::F32).then(|| self.in_integers(fractions));
        integers.flatten().map_or(Cow::Borrowed(self), Cow::Owned)
    }
}
