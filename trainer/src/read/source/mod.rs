//! From the paths that the user gave to data files, each with the labels that lie outside it.

mod archive;
mod export;
mod find;
mod kind;

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use self::find::{Found, PARTS};
use self::kind::Kind;
use super::error::{Cause, ReadError};
use super::format::{Naming, Source};
use super::input::Input;
use super::labels::{Annotations, Reference, Spans};
use super::options::{Purpose, ReadOptions};
use super::time_column;
use crate::data::{Place, TagSource};
use crate::output::escape::{counted, listed};
use crate::{Notice, NoticeKind, Setting};

/// A file of data, and what its surroundings say of it.
pub(super) struct DataFile {
    pub input: Input,
    /// What stands in its path for each name of the pattern.
    pub path_values: Vec<String>,
    /// Its labels, if they are not in its columns.
    pub spans: Option<Arc<Spans>>,
    /// For each rule, the measurement from another file, if it is not in this one.
    pub references: Vec<Option<Arc<Reference>>>,
    /// Whether Edge Impulse wrote it.
    pub is_exported: bool,
}

/// The files that some paths lead to.
pub(super) struct DataFiles {
    /// At least one.
    pub files: Vec<DataFile>,
    /// The user's, and what the files have settled.
    pub options: ReadOptions,
    pub tag_source: TagSource,
    pub notices: Vec<Notice>,
}

impl DataFiles {
    pub fn find(paths: &[PathBuf], options: &ReadOptions) -> Result<Self, ReadError> {
        let (mut options, mut notices) = (options.clone(), Vec::new());
        let intervals = options.intervals.as_deref();
        let annotations = intervals
            .map(|it| Annotations::read(it, &options))
            .transpose()?;
        let of_spans = annotations.iter().flat_map(Annotations::paths);
        let of_spans = of_spans
            .filter_map(|path| path.canonicalize().ok())
            .collect();
        let mut found = find::find(paths, &options, &of_spans, &mut notices)?;
        drop_references(&mut found, &options);
        find::keep_part(&mut found, options.purpose, &mut notices);
        if options.purpose == Purpose::Training {
            found.iter_mut().try_for_each(|file| file.input.keep())?;
        }
        let (found, path_values) = matching(found, &options, &mut notices)?;
        if found.is_empty() {
            return Err(Place::file("the list of paths").error(Cause::NoFiles));
        }
        let inputs = found.iter().map(|file| &file.input);
        let order = time_column::date_order(inputs, &options, &options.named_columns());
        options.date_order = order.or(options.date_order);

        let (tag_source, spans) = match annotations {
            Some(annotations) => {
                let recordings =
                    Vec::from_iter(found.iter().map(|it| Path::new(&*it.input.place.file)));
                (
                    TagSource::Spans,
                    annotations.assign(&recordings, &mut notices)?,
                )
            }
            None => match labels_of_files(&found, &options, &mut notices)? {
                Some(spans) => (TagSource::Files, spans),
                None => (TagSource::Columns, vec![None; found.len()]),
            },
        };
        let (mut files, mut unlabelled, mut references) = (Vec::new(), Vec::new(), HashMap::new());
        for ((file, path_values), spans) in found.into_iter().zip(path_values).zip(spans) {
            if tag_source != TagSource::Columns && spans.is_none() {
                unlabelled.push(file.input.place.to_string());
                continue;
            }
            files.push(DataFile {
                references: references_of(&file.input, &options, &mut references)?,
                is_exported: is_exported(&file),
                input: file.input,
                path_values,
                spans,
            });
        }
        if files.is_empty() {
            return Err(Place::file(unlabelled[0].as_str()).error(Cause::NothingLabelled));
        }
        if !unlabelled.is_empty() {
            let message = format!(
                "left out, as nothing gives their labels: {}",
                listed(unlabelled)
            );
            notices.push(Notice::new(NoticeKind::LeftOut, message));
        }
        Ok(Self {
            files,
            options,
            tag_source,
            notices,
        })
    }
}

/// A reference meter's file is no recording, though it lies among them.
fn drop_references(files: &mut Vec<Found>, options: &ReadOptions) {
    let mut references = HashSet::new();
    for (file, rule) in files
        .iter()
        .flat_map(|it| options.label_when.iter().map(move |rule| (it, rule)))
    {
        let other = rule.other_file(file.input.path.as_deref());
        references.extend(other.and_then(|(path, _)| path.canonicalize().ok()));
    }
    let is_reference =
        |path: &PathBuf| path.canonicalize().is_ok_and(|it| references.contains(&it));
    if files.len() > 1 && !references.is_empty() {
        files.retain(|file| !file.input.path.as_ref().is_some_and(is_reference));
    }
}

fn references_of(
    input: &Input,
    options: &ReadOptions,
    known: &mut HashMap<(PathBuf, String), Arc<Reference>>,
) -> Result<Vec<Option<Arc<Reference>>>, ReadError> {
    let mut references = Vec::new();
    for rule in options
        .label_when
        .iter()
        .filter(|_| options.purpose != Purpose::Tagging)
    {
        let Some((path, column)) = rule.other_file(input.path.as_deref()) else {
            references.push(None);
            continue;
        };
        let key = (path, column.to_owned());
        if !known.contains_key(&key) {
            known.insert(
                key.clone(),
                Arc::new(Reference::read(&key.0, column, options)?),
            );
        }
        references.push(known.get(&key).cloned());
    }
    Ok(references)
}

/// The files that match the pattern, and what stands in their paths for its names.
fn matching(
    files: Vec<Found>,
    options: &ReadOptions,
    notices: &mut Vec<Notice>,
) -> Result<(Vec<Found>, Vec<Vec<String>>), ReadError> {
    let Some(pattern) = &options.path else {
        let none = vec![Vec::new(); files.len()];
        return Ok((files, none));
    };
    let (mut matches, mut others) = (Vec::new(), Vec::new());
    for file in files {
        // Where the path below a folder is too short for the pattern, the folder's own name counts.
        let path = file
            .below
            .clone()
            .filter(|below| below.len() >= pattern.depth());
        let path = path.unwrap_or_else(|| {
            let mut whole = file.components();
            whole.split_off(whole.len().saturating_sub(pattern.depth()))
        });
        let path = path.join("/");
        match pattern.values(&path) {
            Some(values) => matches.push((file, values)),
            None => others.push((file.input.place, path)),
        }
    }
    if let ([], [(place, path), ..]) = (&matches[..], &others[..]) {
        return Err(place.error(Cause::NoMatch(pattern.to_string(), path.clone())));
    }
    if !others.is_empty() {
        let (count, names) = (
            counted(others.len(), "file"),
            listed(others.iter().map(|it| &it.1)),
        );
        let message = format!("left out {count} that the pattern does not match: {names}");
        notices.push(Notice::new(NoticeKind::LeftOut, message).see(&[Setting::Path]));
    }
    Ok(matches.into_iter().unzip())
}

/// Whether it is listed in a manifest, or else has Edge Impulse's format, or its place and name.
fn is_exported(file: &Found) -> bool {
    let is_named_so = matches!(
        &file.components()[..],
        [.., folder, name] if PARTS.contains(&folder.as_str()) && name.split('.').count() > 2 && !name.ends_with(".gz")
    );
    let has_format = |path: &Path| Kind::of(path) == Kind::Impulse;
    file.entry.is_some()
        || is_named_so
        || !file.input.is_live() && file.input.path.as_deref().is_some_and(has_format)
}

/// The label of each file, if nothing else gives labels: the one of its export, or else its folder.
fn labels_of_files(
    files: &[Found],
    options: &ReadOptions,
    notices: &mut Vec<Notice>,
) -> Result<Option<Vec<Option<Arc<Spans>>>>, ReadError> {
    if !options.labels_by_file() {
        return Ok(None);
    }
    let (mut all, mut folders) = (Vec::new(), HashSet::new());
    let folder_of = |file: &Found| {
        file.components()
            .into_iter()
            .nth_back(1)
            .unwrap_or_default()
    };
    let has_several = files
        .iter()
        .any(|file| folder_of(file) != folder_of(&files[0]));
    let is_label = |folder: &String| {
        has_several && !PARTS.contains(&folder.as_str()) || options.known.labels.contains(folder)
    };
    for file in files {
        let mut names = file.components().into_iter().rev();
        let (name, folder) = (
            names.next().unwrap_or_default(),
            names.next().unwrap_or_default(),
        );
        let spans = match &file.entry {
            Some(entry) => entry
                .spans()
                .map_err(|cause| file.input.place.error(cause))?,
            None if is_exported(file) && !is_label(&folder) => {
                name.split('.').next().map(Spans::throughout)
            }
            None => {
                let spans = Spans::throughout(&folder);
                folders.insert(folder);
                Some(spans)
            }
        };
        all.push(spans.map(Arc::new));
    }
    if !folders.is_empty() {
        let is_training = options.purpose == Purpose::Training;
        if is_training && folders.len() == 1 && !files.iter().any(is_exported)
            || has_own_labels(&files[0].input, options)
        {
            return Ok(None);
        }
        let message = "each file's folder is taken as its label";
        let notice = Notice::new(NoticeKind::Assumed, message);
        notices.push(notice.see(if is_training {
            &[Setting::Labels, Setting::Tags, Setting::Path]
        } else {
            &[]
        }));
    }
    Ok(Some(all))
}

/// Whether a file has a format that says which its labels are, or has a model's labels as columns.
fn has_own_labels(input: &Input, options: &ReadOptions) -> bool {
    let labels = &options.known.labels;
    input.is_live()
        || Source::open(input, options, labels).is_ok_and(|Source { header, .. }| {
            let has_column = |label: &String| header.names().any(|name| name == label);
            matches!(header.naming, Naming::Declared | Naming::Index)
                || !labels.is_empty() && labels.iter().all(has_column)
        })
}
