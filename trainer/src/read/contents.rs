//! Data files in memory.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use ndarray::Array2;

use super::error::{Cause, ReadError};
use super::options::{Purpose, ReadOptions};
use super::rows::{Rows, group_key};
use super::source::DataFiles;
use super::survey::Survey;
use super::{copies, glitches, limits, sessions};
use crate::data::{Features, Origin, Origins, Place, Row, Schema, SparseRows, Table, TagSource};
use crate::output::escape::listed;
use crate::{Notice, NoticeKind};

/// All that some files hold.
#[derive(Debug)]
pub(crate) struct Contents {
    pub schema: Schema,
    pub table: Table,
    /// Whether each file as a whole has its labels, by its path or its export.
    pub labels_files: bool,
    pub notices: Vec<Notice>,
}

impl Contents {
    /// Reads training data. It has a feature, a label, and a row whose labels are known.
    pub fn read(paths: &[PathBuf], options: &ReadOptions) -> Result<Self, ReadError> {
        let (contents, survey) = Self::read_any(paths, options)?;
        contents.check(&survey)?;
        if survey.has_samples && !options.is_log {
            return Err(survey.place.error(Cause::NoWindow));
        }
        Ok(contents)
    }

    /// Reads labelled data for a model, as [`Rows::open`] does.
    pub fn read_for(
        paths: &[PathBuf],
        schema: &Schema,
        options: &ReadOptions,
        fills: Option<Vec<bool>>,
    ) -> Result<Self, ReadError> {
        let rows = Rows::open(paths, schema, Purpose::Scoring, options, fills)?;
        let place = rows.place().clone();
        let mut contents = Self::collect(rows, schema, Store::sparse(0))?;
        let (features, labelled) = (&mut contents.table.features, &contents.table.labelled);
        if let Features::Sparse(x) = features
            && !is_sparse(x.nnz(), x.rows(), x.cols())
        {
            *features = Features::Dense(x.to_dense());
        }
        match labelled.contains(&true) {
            true => Ok(contents),
            false if labelled.is_empty() => Err(place.error(Cause::NoRows)),
            false => Err(place.error(Cause::NothingLabelled)),
        }
    }

    /// Reads any data, even if it cannot be trained on.
    pub(super) fn read_any(
        paths: &[PathBuf],
        options: &ReadOptions,
    ) -> Result<(Self, Survey), ReadError> {
        let (mut data, mut notices) = (DataFiles::find(paths, options)?, Vec::new());
        let survey = Survey::of(&data, &mut notices)?;
        data.notices.append(&mut notices);
        let (schema, width) = (&survey.schema, survey.schema.width());
        let (set, cells) = (survey.set, survey.rows * width);
        let sparse = is_sparse(set, survey.rows, width);
        let bytes = if sparse { set * 8 } else { cells * 4 };
        check_size(bytes + survey.rows * schema.labels.len(), &survey.place)?;
        let store = match sparse {
            true => Store::sparse(set),
            false => Store::dense(cells),
        };
        let rows = Rows::over(data, schema, None)?;
        let mut contents = Self::collect(rows, schema, store)?;
        contents.labels_files = survey.labels_files;
        let Self { table, notices, .. } = &mut contents;
        notices.extend(missing_notice(&survey));
        notices.extend(copies::find(table, schema));
        // A knock in a sound is no failed reading.
        notices.extend(
            (!survey.has_samples)
                .then(|| glitches::find(table, schema))
                .flatten(),
        );
        notices.extend(sessions::find(table, schema));
        Ok((contents, survey))
    }

    /// Says why the data cannot be trained on, if it cannot.
    pub(super) fn check(&self, survey: &Survey) -> Result<(), ReadError> {
        let Schema {
            tags,
            labels,
            provenance,
            ..
        } = &self.schema;
        let has_positives = || self.table.labels.iter().any(|&on| on);
        Err(survey.place.error(match tags {
            _ if provenance.tag_source == TagSource::Spans && !has_positives() => Cause::EmptySpans,
            None if labels.is_empty() && survey.has_samples => Cause::UnlabelledSamples,
            None if labels.is_empty() => Cause::NoLabels(survey.binary.clone()),
            _ if !self.table.labelled.contains(&true) => Cause::NothingLabelled,
            Some(_) if labels.is_empty() => Cause::NoTags,
            _ if self.schema.width() == 0 => Cause::NoFeatures,
            _ => return Ok(()),
        }))
    }

    fn collect(mut rows: Rows, schema: &Schema, mut store: Store) -> Result<Self, ReadError> {
        let (width, label_count) = (schema.width(), schema.labels.len());
        let (mut labels, mut labelled) = (Vec::new(), Vec::new());
        let (mut starts, mut places, mut next_line) = (Vec::new(), Vec::new(), None);
        let mut times = rows.has_times().then(Vec::new);
        let mut groups = (rows.has_groups() || rows.has_recordings()).then(Vec::new);
        let (mut ids, mut origins) = (HashMap::<Arc<str>, u32>::new(), Origins::default());
        rows.require_labels()?;
        while let Some(record) = rows.next()? {
            store.push(record.row, width);
            labels.extend(record.labels.into_iter().flatten());
            labelled.push(record.labels.is_some());
            labels.resize(labelled.len() * label_count, false);
            check_size(store.bytes() + labels.len(), &record.place)?;
            let key = record.group.or(record.recording).map(group_key);
            if let (Some(groups), Some(key)) = (&mut groups, key) {
                if !ids.contains_key(key) {
                    ids.insert(key.into(), ids.len() as u32);
                }
                groups.push(ids[key]);
            }
            times.iter_mut().for_each(|times| times.extend(record.time));
            let (row, starts_file) = (labelled.len() - 1, record.number == 1);
            if record.starts_recording {
                starts.push(row);
                let group = key.and_then(|key| ids.get_key_value(key));
                let origin = Origin {
                    file: Arc::clone(&record.place.file),
                    row: record.number - 1,
                    group: group.map(|(name, _)| Arc::clone(name)),
                    recording: record.recording.map(Arc::from),
                };
                origins.push(row, origin);
            }
            let line = record.place.line;
            if starts_file || line != next_line {
                places.push((row, record.place));
            }
            next_line = line.map(|line| line + 1);
            if starts_file {
                rows.require_labels()?;
            }
        }
        let labels = Array2::from_shape_vec((labelled.len(), label_count), labels);
        let table = Table {
            features: store.finish((labelled.len(), width)),
            labels: labels.expect("each row has every label"),
            labelled,
            groups,
            times,
            timebase: rows.timebase(),
            starts,
            places,
            origins,
        };
        let (schema, notices) = (schema.clone(), rows.notices());
        Ok(Self {
            schema,
            table,
            labels_files: false,
            notices,
        })
    }
}

fn is_sparse(set: usize, rows: usize, width: usize) -> bool {
    set * 4 < rows * width
}

fn check_size(bytes: usize, place: &Place) -> Result<(), ReadError> {
    match bytes as u64 > limits::TABLE_BYTES {
        true => Err(place.error(Cause::TooLarge("the table in memory", limits::TABLE_BYTES))),
        false => Ok(()),
    }
}

fn missing_notice(survey: &Survey) -> Option<Notice> {
    let columns = || survey.columns.iter().filter(|column| column.missing > 0);
    let count: usize = columns().map(|column| column.missing).sum();
    let names = listed(columns().map(|column| &column.name));
    let message = format!("values are missing in {names} ({count} in all)");
    (count > 0).then(|| Notice::new(NoticeKind::Values, message))
}

/// A matrix that grows by rows.
struct Store {
    values: Vec<f32>,
    /// If it is sparse, where each row starts and the column of each value.
    sparse: Option<(Vec<usize>, Vec<u32>)>,
}

impl Store {
    fn dense(capacity: usize) -> Self {
        let (values, sparse) = (Vec::with_capacity(capacity), None);
        Self { values, sparse }
    }

    fn sparse(capacity: usize) -> Self {
        let values = Vec::with_capacity(capacity);
        let sparse = Some((vec![0], Vec::with_capacity(capacity)));
        Self { values, sparse }
    }

    fn push(&mut self, row: Row, width: usize) {
        let (start, values) = (self.values.len(), &mut self.values);
        match (&mut self.sparse, row) {
            (None, Row::Dense(row)) => values.extend_from_slice(row),
            (None, row) => {
                values.resize(start + width, 0.0);
                row.write_to(&mut values[start..]);
            }
            (Some((starts, indices)), row) => {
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
        self.values.len() * if self.sparse.is_some() { 8 } else { 4 }
    }

    fn finish(self, shape: (usize, usize)) -> Features {
        let Some((starts, indices)) = self.sparse else {
            let matrix = Array2::from_shape_vec(shape, self.values);
            return Features::Dense(matrix.expect("each row has every input"));
        };
        Features::Sparse(SparseRows::new(shape, starts, indices, self.values))
    }
}
