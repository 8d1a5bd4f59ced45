//! The files below a folder.

use std::io;
use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use super::error::{Cause, ReadError};
use super::input::Input;
use super::limits;

/// In the order of their paths, and without those that systems and editors leave behind. A folder
/// that lies `depth` levels down is listed in the place of its files.
pub(super) fn files(folder: &Path, depth: usize) -> Result<Vec<PathBuf>, ReadError> {
    let is_shown = |entry: &DirEntry| {
        let name = entry.file_name().to_string_lossy().to_lowercase();
        entry.depth() == 0
            || !name.starts_with(['.', '~']) && !["thumbs.db", "__macosx"].contains(&&*name)
    };
    let walk = WalkDir::new(folder)
        .max_depth(depth)
        .follow_links(true)
        .sort_by_file_name();
    let mut files = Vec::new();
    for entry in walk.into_iter().filter_entry(is_shown) {
        match entry {
            Ok(_) if files.len() == limits::FILES => {
                return Err(Input::new(folder)
                    .place
                    .error(Cause::TooMany("files", limits::FILES)));
            }
            Ok(entry) if entry.file_type().is_file() || entry.depth() == depth => {
                files.push(entry.into_path());
            }
            Ok(_) => {}
            // A link that leads nowhere, or round in a circle, holds no data.
            Err(error) if error.path().is_some_and(Path::is_symlink) && error.depth() > 0 => {}
            Err(error) => {
                let place = Input::new(error.path().unwrap_or(folder)).place;
                return Err(
                    place.error(error.into_io_error().unwrap_or(io::ErrorKind::Other.into()))
                );
            }
        }
    }
    Ok(files)
}
