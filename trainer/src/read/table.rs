//! Data files in memory.

use std::collections::HashMap;
use std::path::PathBuf;

use ndarray::Array2;

use super::error::{Fault, Place, ReadError};
use super::input::Input;
use super::options::ReadOptions;
use super::rows::Rows;
use super::survey::Survey;
use super::{copies, glitches, limits};
use crate::Notice;
use crate::data::{Features, Row, Schema, SparseRows};
use crate::escape::listed;

/// Every row of some files, in their order.
#[derive(Clone, Debug)]
pub(crate) struct Table {
    pub schema: Schema,
    /// NaN marks a missing value. Sparse if under a quarter of the values are set, whatever the
    /// file's form.
    pub features: Features,
    /// Rows × labels, all false in a row that is not `labelled`.
    pub labels: Array2<bool>,
    /// False where one of a row's labels is unknown.
    pub labelled: Vec<bool>,
    pub groups: Option<Groups>,
    /// In seconds, if the clock gives dates.
    pub times: Option<Vec<f64>>,
    pub notices: Vec<Notice>,
    /// The first row of each file that has any. No window may span two files.
    pub files: Vec<(usize, Place)>,
    lines: Vec<u64>,
}

/// Which rows belong together: by the group column, or else by file if there are several.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Groups {
    /// For each row, an index into `names`.
    pub ids: Vec<u32>,
    /// In the order in which they first appear.
    pub names: Vec<String>,
}

impl Table {
    /// Reads training data. It has a feature, a label, and a row whose labels are known.
    pub fn read(paths: &[PathBuf], options: &ReadOptions) -> Result<Self, ReadError> {
        let (table, _, unfit) = Self::read_any(paths, options)?;
        unfit.map_or(Ok(table), Err)
    }

    /// Reads labelled data for an existing model: a table with `fills`, as in
    /// [`Rows::refuse_missing`], or else a log.
    pub fn read_for(
        paths: &[PathBuf],
        schema: &Schema,
        options: &ReadOptions,
        fills: Option<&[bool]>,
    ) -> Result<Self, ReadError> {
        let mut rows = Rows::open(paths, schema, options)?;
        match fills {
            Some(fills) => rows.refuse_missing(fills),
            None => rows.expect_log(),
        }
        let place = rows.place().clone();
        let mut table = Self::collect(rows, schema, Store::sparse(0))?;
        if let Features::Sparse(x) = &table.features
            && !is_sparse(x.nnz(), x.rows(), x.cols())
        {
            table.features = Features::Dense(densify(&table.features));
        }
        match table.labelled.contains(&true) {
            true => Ok(table),
            false if table.labelled.is_empty() => Err(place.fault(Fault::NoRows)),
            false => Err(place.fault(Fault::NothingLabelled)),
        }
    }

    /// Reads any data, and gives the reason beside it if it cannot be trained on.
    pub(super) fn read_any(
        paths: &[PathBuf],
        options: &ReadOptions,
    ) -> Result<(Self, Survey, Option<ReadError>), ReadError> {
        let mut notices = Vec::new();
        let mut inputs = Input::find(paths, &mut notices)?;
        inputs.iter_mut().try_for_each(Input::keep)?;
        let place = inputs[0].place.clone();
        let survey = Survey::of(&inputs, options, &mut notices)?;
        let (schema, width) = (&survey.schema, survey.schema.width());
        let sparse = is_sparse(survey.set, survey.rows, width);
        let feature_bytes = if sparse {
            survey.set * 8
        } else {
            survey.rows * width * 4
        };
        check_size(feature_bytes + survey.rows * schema.labels.len(), &place)?;
        let store = match sparse {
            true => Store::sparse(survey.set),
            false => Store::Dense(Vec::with_capacity(survey.rows * width)),
        };
        let rows = Rows::over(inputs, schema, options, notices)?;
        let mut table = Self::collect(rows, schema, store)?;
        table.notices.extend(missing_notice(&survey));
        table.notices.extend(copies::find(&table));
        table.notices.extend(glitches::find(&table));
        let unfit = match &schema.tags {
            None if schema.labels.is_empty() => Some(Fault::NoLabels(survey.binary.clone())),
            _ if !table.labelled.contains(&true) => Some(Fault::NothingLabelled),
            Some(_) if schema.labels.is_empty() => Some(Fault::NoTags),
            _ => (width == 0).then_some(Fault::NoFeatures),
        };
        Ok((table, survey, unfit.map(|fault| place.fault(fault))))
    }

    fn collect(mut rows: Rows, schema: &Schema, mut store: Store) -> Result<Self, ReadError> {
        let (width, label_count) = (schema.width(), schema.labels.len());
        let (mut labels, mut labelled) = (Vec::new(), Vec::new());
        let (mut files, mut lines, mut last_file) = (Vec::new(), Vec::new(), None);
        let mut times = rows.has_times().then(Vec::new);
        let mut groups = rows.has_groups().then(Groups::default);
        let mut ids = HashMap::new();
        rows.require_labels()?;
        while let Some(record) = rows.next()? {
            store.push(record.row, width);
            labels.extend(record.labels.into_iter().flatten());
            labelled.push(record.labels.is_some());
            labels.resize(labelled.len() * label_count, false);
            check_size(store.bytes() + labels.len(), &record.place)?;
            if let (Some(groups), Some(name)) = (&mut groups, record.group) {
                // Another program may have saved the run `3` as `3.0`.
                let whole = name.strip_suffix(".0");
                let name = whole.filter(|n| n.parse::<i64>().is_ok()).unwrap_or(name);
                if !ids.contains_key(name) {
                    ids.insert(name.to_owned(), groups.names.len() as u32);
                    groups.names.push(name.into());
                }
                groups.ids.push(ids[name]);
            }
            times.iter_mut().for_each(|times| times.extend(record.time));
            lines.push(record.place.line.unwrap_or(0));
            if last_file.replace(record.file) != Some(record.file) {
                files.push((lines.len() - 1, record.place));
                rows.require_labels()?;
            }
        }
        let labels = Array2::from_shape_vec((labelled.len(), label_count), labels);
        Ok(Self {
            schema: schema.clone(),
            features: store.finish(labelled.len(), width),
            labels: labels.expect("each row has every label"),
            labelled,
            groups,
            times,
            notices: rows.notices(),
            files,
            lines,
        })
    }

    /// The file and line of a row.
    pub fn place(&self, row: usize) -> Place {
        let file = self.files.partition_point(|&(first, _)| first <= row) - 1;
        self.files[file].1.at(self.lines[row])
    }
}

fn is_sparse(set: usize, rows: usize, width: usize) -> bool {
    set * 4 < rows * width
}

fn check_size(bytes: usize, place: &Place) -> Result<(), ReadError> {
    match bytes as u64 > limits::TABLE_BYTES {
        true => Err(place.fault(Fault::TooLarge("the table in memory", limits::TABLE_BYTES))),
        false => Ok(()),
    }
}

fn densify(features: &Features) -> Array2<f32> {
    let mut dense = Array2::zeros((features.rows(), features.columns()));
    for row in 0..features.rows() {
        (features.row(row)).for_each(|input, value| dense[(row, input)] = value);
    }
    dense
}

fn missing_notice(survey: &Survey) -> Option<Notice> {
    let columns = || survey.columns.iter().filter(|column| column.missing > 0);
    let count: usize = columns().map(|column| column.missing).sum();
    let names = listed(columns().map(|column| &column.name));
    (count > 0).then(|| Notice::new(format!("values are missing in {names} ({count} in all)")))
}

/// A matrix that grows by rows.
enum Store {
    Dense(Vec<f32>),
    Sparse {
        starts: Vec<usize>,
        indices: Vec<u32>,
        values: Vec<f32>,
    },
}

impl Store {
    fn sparse(capacity: usize) -> Self {
        Self::Sparse {
            starts: vec![0],
            indices: Vec::with_capacity(capacity),
            values: Vec::with_capacity(capacity),
        }
    }

    fn push(&mut self, row: Row, width: usize) {
        match (self, row) {
            (Self::Dense(values), Row::Dense(row)) => values.extend_from_slice(row),
            (Self::Dense(values), row) => {
                let start = values.len();
                values.resize(start + width, 0.0);
                row.write_to(&mut values[start..]);
            }
            (
                Self::Sparse {
                    starts,
                    indices,
                    values,
                },
                row,
            ) => {
                row.for_each(|input, value| {
                    if value != 0.0 {
                        indices.push(input as u32);
                        values.push(value);
                    }
                });
                starts.push(values.len());
            }
        }
    }

    fn bytes(&self) -> usize {
        match self {
            Self::Dense(values) => values.len() * 4,
            Self::Sparse { values, .. } => values.len() * 8,
        }
    }

    fn finish(self, rows: usize, width: usize) -> Features {
        match self {
            Self::Dense(values) => {
                let matrix = Array2::from_shape_vec((rows, width), values);
                Features::Dense(matrix.expect("each row has every input"))
            }
            Self::Sparse {
                starts,
                indices,
                values,
            } => Features::Sparse(SparseRows::new((rows, width), starts, indices, values)),
        }
    }
}
