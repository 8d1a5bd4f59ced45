//! From the paths that the user gave to the files that may hold data.

use std::collections::HashSet;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use super::archive;
use super::export::{Entry, Manifests};
use super::kind::Kind;
use crate::data::Place;
use crate::output::escape::listed;
use crate::read::error::{Cause, ReadError};
use crate::read::input::Input;
use crate::read::options::{Purpose, ReadOptions};
use crate::read::pattern::components;
use crate::read::walk;
use crate::{Notice, NoticeKind};

/// The parts of an export.
pub(super) const PARTS: [&str; 2] = ["training", "testing"];

pub(super) struct Found {
    pub input: Input,
    /// Its folders and name below the folder or archive that it was found in, unless it was named.
    pub below: Option<Vec<String>>,
    /// What the manifest of an export says of it.
    pub entry: Option<Arc<Entry>>,
}

impl Found {
    /// The folders and name of its whole path.
    pub fn components(&self) -> Vec<String> {
        let mut path = std::path::absolute(&*self.input.place.file).unwrap_or_default();
        // Only the file system knows the name of `..`.
        if path.components().any(|it| it == Component::ParentDir) {
            path = path.canonicalize().unwrap_or(path);
        }
        components(&path)
    }

    /// `training` or `testing`, if it is in such a part.
    pub fn part(&self) -> Option<&str> {
        let listed = self.entry.as_ref().and_then(|it| it.category.as_deref());
        let below = self.below.as_deref().filter(|below| below.len() > 1);
        let part = listed.or(below.map(|below| below[0].as_str()));
        part.filter(|part| PARTS.contains(part))
    }
}

/// The files at `paths`, with those of a folder or archive in the order of their paths. Those that
/// `give_labels` are no data, unless they are named.
pub(super) fn find(
    paths: &[PathBuf],
    options: &ReadOptions,
    give_labels: &HashSet<PathBuf>,
    notices: &mut Vec<Notice>,
) -> Result<Vec<Found>, ReadError> {
    let (mut all, mut manifests) = (Vec::new(), Manifests::default());
    for path in paths {
        if let Some(table) = options.tables.get(path) {
            all.push(Found {
                input: Input::in_memory(path, table),
                below: None,
                entry: None,
            });
            continue;
        }
        let input = Input::new(path);
        let scratch = (!input.is_live())
            .then(|| archive::unpack(path))
            .transpose();
        let scratch = scratch
            .map_err(|cause| input.place.error(cause))?
            .flatten()
            .map(Arc::new);
        let folder = scratch.as_ref().map_or(path.as_path(), |it| it.path());
        if input.path.is_none() || !folder.is_dir() {
            let entry = manifests.entry(path)?;
            all.push(Found {
                input,
                below: None,
                entry,
            });
            continue;
        }
        let list = |depth| -> Result<_, ReadError> {
            let mut files = walk::files(folder, depth)?;
            files.retain(|file| {
                !file
                    .canonicalize()
                    .is_ok_and(|it| give_labels.contains(&it))
            });
            Ok(files)
        };
        // Folders beside the data hold something else, such as old takes, unless they are labels.
        let (mut files, mut top) = (list(1)?, folder.to_owned());
        let has_no_data = files.iter().all(|file| Kind::of(file) == Kind::Note);
        if has_no_data || options.path.is_some() || options.has_label_folders() {
            files = list(usize::MAX)?;
        }
        // An archive often holds one folder, with everything in it.
        if scratch.is_some() {
            top = sole_folder(folder, &files).unwrap_or(top);
        }
        let found = files.iter().map(|file| {
            let relative = |folder: &Path| file.strip_prefix(folder).unwrap_or(file);
            let mut input = Input::new(file);
            input.place = Place::file(path.join(relative(folder)).to_string_lossy());
            input.scratch.clone_from(&scratch);
            let (below, entry) = (Some(components(relative(&top))), manifests.entry(file)?);
            Ok((
                Found {
                    input,
                    below,
                    entry,
                },
                Kind::of(file),
            ))
        });
        let data = data(found.collect::<Result<_, ReadError>>()?, options, notices);
        if data.is_empty() {
            return Err(input.place.error(Cause::NoFiles));
        }
        all.extend(data);
    }
    // A file that is read twice would be two groups, and so on both sides of a fold.
    let (mut seen, mut repeated) = (HashSet::new(), Vec::new());
    all.retain(|Found { input, .. }| {
        let file = input.path.as_deref().filter(|path| path.is_file());
        let file = file.and_then(|path| path.canonicalize().ok());
        let is_new = file.is_none_or(|file| seen.insert(file));
        repeated.extend((!is_new).then(|| input.place.to_string()));
        is_new
    });
    if !repeated.is_empty() {
        let message = format!("named twice, and read once: {}", listed(repeated));
        notices.push(Notice::new(NoticeKind::LeftOut, message));
    }
    Ok(all)
}

fn sole_folder(folder: &Path, files: &[PathBuf]) -> Option<PathBuf> {
    let first = files
        .first()?
        .strip_prefix(folder)
        .ok()?
        .components()
        .next()?;
    let sole = folder.join(first);
    (sole.is_dir() && files.iter().all(|file| file.starts_with(&sole))).then_some(sole)
}

/// Those of one folder's files that are data.
fn data(files: Vec<(Found, Kind)>, options: &ReadOptions, notices: &mut Vec<Notice>) -> Vec<Found> {
    let depth = |file: &Found| file.below.as_ref().map_or(0, Vec::len);
    let count = |kind| files.iter().filter(|(_, own)| *own == kind).count();
    // Beside recordings of samples, text lists or describes them. A pattern says what is meant.
    let has_no_tables = (count(Kind::Wav) + count(Kind::Impulse)) * 2 >= count(Kind::Table).max(1);
    let is_data = |(file, kind): &(Found, Kind)| match kind {
        _ if file.entry.is_some() => true,
        Kind::Wav | Kind::Impulse => has_no_tables || options.path.is_some(),
        Kind::Table => !has_no_tables || options.path.is_some(),
        Kind::Note => false,
    };
    let (top, nested): (Vec<_>, Vec<_>) = files
        .iter()
        .filter(|it| is_data(it))
        .map(|(file, _)| file)
        .partition(|it| depth(it) == 1);
    let folders = HashSet::<_>::from_iter(nested.iter().flat_map(|it| it.below.as_ref()?.first()));
    let lists_labels = |file: &&Found| {
        [".arff", ".svm"]
            .iter()
            .any(|it| file.input.place.file.contains(it))
    };
    let are_labels =
        options.has_label_folders() && folders.len() > 1 && !top.iter().any(lists_labels);
    let depths = match (&options.path, top.is_empty() || are_labels) {
        (Some(_), _) => 1..usize::MAX,
        (None, true) => 2..usize::MAX,
        (None, false) => 1..2,
    };
    let (data, others): (Vec<_>, Vec<_>) = files
        .into_iter()
        .partition(|it| is_data(it) && depths.contains(&depth(&it.0)));
    let name = |(file, _): (Found, Kind)| {
        let below = file.below.unwrap_or_default();
        Some(below[..below.len().min(depths.end - 1)].join("/"))
            .filter(|it| !it.ends_with("info.labels"))
    };
    let mut others = Vec::from_iter(others.into_iter().filter_map(name));
    others.dedup();
    if !others.is_empty() {
        let message = format!("not read as data: {}", listed(others));
        notices.push(Notice::new(NoticeKind::LeftOut, message));
    }
    data.into_iter().map(|(file, _)| file).collect()
}

/// Keeps the training part for training and the testing part for a model, where there are both.
pub(super) fn keep_part(files: &mut Vec<Found>, purpose: Purpose, notices: &mut Vec<Notice>) {
    let (own, other) = match purpose {
        Purpose::Training => ("training", "testing"),
        Purpose::Scoring | Purpose::Tagging => ("testing", "training"),
    };
    let count = |part| {
        files
            .iter()
            .filter(|it| it.below.is_some() && it.part() == Some(part))
            .count()
    };
    let (kept, left) = (count(own), count(other));
    if kept > 0 && left > 0 {
        files.retain(|file| file.below.is_none() || file.part() != Some(other));
        let message =
            format!("the {own} part is read ({kept} files), and not the {other} part ({left})");
        notices.push(Notice::new(NoticeKind::LeftOut, message));
    }
}
