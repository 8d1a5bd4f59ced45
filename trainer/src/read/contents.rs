//! Data files in memory.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use super::error::{Cause, ReadError};
use super::options::{Purpose, ReadOptions};
use super::rows::{Rows, group_key};
use super::source::DataFiles;
use super::store::Store;
use super::survey::Survey;
use super::tape::Replay;
use super::{copies, glitches, limits, sessions};
use crate::data::{
    Features, Origin, Origins, Place, RowLabels, Schema, Table, TagSource, Times, allocation,
};
use crate::output::escape::listed;
use crate::{Notice, NoticeKind, Progress, parallel};

/// Progress is told once in so many rows.
const STEP: usize = 1024;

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
    pub fn read(
        paths: &[PathBuf],
        options: &ReadOptions,
        progress: &dyn Progress,
    ) -> Result<Self, ReadError> {
        let (contents, survey) = Self::read_any(paths, options, progress)?;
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
        let open = || Rows::open(paths, schema, Purpose::Scoring, options, fills.clone());
        // A sparse copy on the way triples the memory of dense rows. A log of numbers is taken to be
        // dense, and tables in memory are quick to count.
        let is_log_of_numbers = fills.is_none() && schema.width() == schema.columns.len();
        let store = match options.tables.is_empty() {
            true if is_log_of_numbers => Store::dense(0),
            true => Store::sparse(0),
            false => counted_store(open()?, schema)?,
        };
        let rows = open()?;
        let place = rows.place().clone();
        let mut contents = Self::collect(rows, schema, store, None, &())?;
        let (features, labels) = (&mut contents.table.features, &contents.table.labels);
        if let Features::Sparse(x) = features
            && !is_sparse(x.nnz(), x.rows(), x.cols())
        {
            *features = Features::Dense(x.to_dense());
        }
        let is_labelled = labels.known().next().is_some();
        match is_labelled {
            true => Ok(contents),
            false if labels.rows() == 0 => Err(place.error(Cause::NoRows)),
            false => Err(place.error(Cause::NothingLabelled)),
        }
    }

    /// Reads any data, even if it cannot be trained on.
    pub(super) fn read_any(
        paths: &[PathBuf],
        options: &ReadOptions,
        progress: &dyn Progress,
    ) -> Result<(Self, Survey), ReadError> {
        let (mut data, mut notices) = (DataFiles::find(paths, options)?, Vec::new());
        let (survey, tape) = Survey::of(&data, &mut notices, progress)?;
        data.notices.append(&mut notices);
        let (schema, width) = (&survey.schema, survey.schema.width());
        let sparse = is_sparse(survey.set, survey.rows, width);
        let (store, times, tracks) = match tape
            .filter(|_| !sparse)
            .and_then(|it| it.into_replay(&survey.columns))
        {
            Some(Replay {
                samples,
                times,
                tracks,
            }) => (Store::Whole(samples), times, tracks),
            None => {
                let store = store_for(survey.set, survey.rows, schema, &survey.place)?;
                (store, None, Vec::new())
            }
        };
        progress.begin("encoding", survey.rows as u64);
        let rows = Rows::over(data, tracks, schema, None)?;
        let mut contents = Self::collect(rows, schema, store, times, progress)?;
        contents.labels_files = survey.labels_files;
        let Self { table, notices, .. } = &mut contents;
        notices.extend(missing_notice(&survey));
        let mut checks = vec![copies::find, glitches::find, sessions::find];
        if survey.has_samples {
            // A knock in a sound is no failed reading.
            checks.remove(1);
        }
        progress.begin("checking", checks.len() as u64);
        let found = parallel::map(checks, |find| {
            let notice = find(table, schema);
            progress.advance(1);
            notice
        });
        notices.extend(found.into_iter().flatten());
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
        let has_positives = || {
            self.table
                .labels
                .known()
                .any(|(_, set)| set.contains(&true))
        };
        Err(survey.place.error(match tags {
            _ if provenance.tag_source == TagSource::Spans && !has_positives() => Cause::EmptySpans,
            None if labels.is_empty() && survey.has_samples => Cause::UnlabelledSamples,
            None if labels.is_empty() => Cause::NoLabels(survey.binary.clone()),
            _ if self.table.labels.known().next().is_none() => Cause::NothingLabelled,
            Some(_) if labels.is_empty() => Cause::NoTags,
            _ if self.schema.width() == 0 => Cause::NoFeatures,
            _ => return Ok(()),
        }))
    }

    /// `taped` are the times, if the rows come from a tape.
    fn collect(
        mut rows: Rows,
        schema: &Schema,
        mut store: Store,
        taped: Option<Times>,
        progress: &dyn Progress,
    ) -> Result<Self, ReadError> {
        let (width, mut labels) = (schema.width(), RowLabels::new(schema.labels.len()));
        let (mut starts, mut places, mut next_line) = (Vec::new(), Vec::new(), None);
        let (mut times, mut taped) = (
            rows.has_times().then(Times::default),
            taped.as_ref().map(Times::iter),
        );
        let mut groups = (rows.has_groups() || rows.has_recordings()).then(Vec::new);
        let (mut ids, mut origins) = (HashMap::<Arc<str>, u32>::new(), Origins::default());
        rows.require_labels()?;
        while let Some(record) = rows.next()? {
            let (row, starts_file) = (labels.rows(), record.number == 1);
            store.push(record.row, width);
            labels.push(record.labels, record.rows);
            check_size(store.bytes() + labels.bytes(), &record.place)?;
            match (&mut times, &mut taped) {
                (Some(times), Some(taped)) => {
                    (taped.take(record.rows)).for_each(|time| times.push(time * record.time_scale))
                }
                (Some(times), None) => record.time.into_iter().for_each(|time| times.push(time)),
                (None, _) => {}
            }
            if let steps @ 1.. = labels.rows() / STEP - row / STEP {
                progress.advance((steps * STEP) as u64);
            }
            if record.starts_recording {
                starts.push(row);
                let key = record.group.or(record.recording).map(group_key);
                if let (Some(groups), Some(key)) = (&mut groups, key) {
                    let next = ids.len() as u32;
                    groups.push(*ids.entry(key.into()).or_insert(next));
                }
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
            next_line = line.map(|line| line + record.rows as u64);
            if starts_file {
                rows.require_labels()?;
            }
        }
        let table = Table {
            features: store.finish((labels.rows(), width)),
            labels,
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

/// Room for so many rows, in which `set` inputs are not zero.
fn store_for(set: usize, rows: usize, schema: &Schema, place: &Place) -> Result<Store, ReadError> {
    let (sparse, cells) = (is_sparse(set, rows, schema.width()), rows * schema.width());
    let bytes = if sparse { set * 8 } else { cells * 4 };
    check_size(bytes + rows * schema.labels.len(), place)?;
    allocation::check(bytes / 4, 1).map_err(|size| place.error(Cause::NoRoom(size)))?;
    Ok(match sparse {
        true => Store::sparse(set),
        false => Store::dense(cells),
    })
}

fn counted_store(mut rows: Rows, schema: &Schema) -> Result<Store, ReadError> {
    let (mut set, mut count) = (0, 0);
    while let Some(record) = rows.next()? {
        record
            .row
            .for_each(|_, value| set += usize::from(value != 0.0));
        count += 1;
    }
    store_for(set, count, schema, rows.place())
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
