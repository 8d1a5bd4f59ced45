//! From the paths that the user gave to data files.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use super::error::{Cause, ReadError};
use super::input::Input;
use crate::data::Place;
use crate::output::escape::listed;
use crate::{Notice, NoticeKind};

impl Input {
    /// The files at `paths`, with those of a folder in the order of their names.
    pub fn find(paths: &[PathBuf], notices: &mut Vec<Notice>) -> Result<Vec<Self>, ReadError> {
        let mut inputs = Vec::new();
        for path in paths {
            let input = Self::new(path);
            if input.path.is_some() && path.is_dir() {
                let files = data_files(path, notices).map_err(|cause| input.place.error(cause))?;
                inputs.extend(files.iter().map(|path| Self::new(path)));
            } else {
                inputs.push(input);
            }
        }
        // A file that is read twice would be two groups, and so on both sides of a fold.
        let (mut seen, mut repeated) = (HashSet::new(), Vec::new());
        inputs.retain(|input| {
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
        if inputs.is_empty() {
            return Err(Place::file("the list of paths").error(Cause::NoFiles));
        }
        Ok(inputs)
    }
}

fn data_files(folder: &Path, notices: &mut Vec<Notice>) -> Result<Vec<PathBuf>, Cause> {
    const OTHER_KINDS: &[&str] = &[
        "aid", "html", "ini", "jpg", "json", "md", "pdf", "png", "py", "toml", "xml", "yaml", "zip",
    ];
    let (mut files, mut skipped) = (Vec::new(), Vec::new());
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let name = entry.file_name().to_string_lossy().into_owned();
        let lower = name.to_lowercase();
        let kind = lower.rsplit_once('.').map_or("", |(_, kind)| kind);
        if name.starts_with(['.', '~']) || lower == "thumbs.db" {
            continue;
        }
        let is_prose = lower.starts_with("readme") || lower.starts_with("license");
        if is_prose || OTHER_KINDS.contains(&kind) || !entry.path().is_file() {
            skipped.push(name);
        } else {
            files.push(entry.path());
        }
    }
    if files.is_empty() {
        return Err(Cause::NoFiles);
    }
    if !skipped.is_empty() {
        skipped.sort();
        let message = format!("not read as data: {}", listed(skipped));
        notices.push(Notice::new(NoticeKind::LeftOut, message));
    }
    files.sort();
    Ok(files)
}
