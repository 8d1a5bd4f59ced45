//! Zip archives, which are unpacked and then read as folders are.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;

use aid_toolchain::interrupt::Scratch;
use zip::ZipArchive;

use crate::read::error::Cause;
use crate::read::{format, limits};

/// The folder of its files, unless `path` is no archive. A workbook is none.
pub(super) fn unpack(path: &Path) -> Result<Option<Scratch>, Cause> {
    let (mut file, mut magic) = (File::open(path)?, Vec::new());
    file.by_ref().take(4).read_to_end(&mut magic)?;
    if magic != format::ZIP {
        return Ok(None);
    }
    let mut allowance = limits::unpacked(file.metadata()?.len());
    let mut archive = match ZipArchive::new(file) {
        Ok(archive) if archive.index_for_name("[Content_Types].xml").is_none() => archive,
        Err(error) if path.extension().is_some_and(|it| it == "zip") => return Err(damaged(error)),
        _ => return Ok(None),
    };
    if archive.len() > limits::FILES {
        return Err(Cause::TooMany("files", limits::FILES));
    }
    let scratch = Scratch::inside(&std::env::temp_dir())?;
    for index in 0..archive.len() {
        let entry = archive.by_index(index).map_err(damaged)?;
        let name = entry.enclosed_name();
        let name = name.ok_or_else(|| damaged("a file's path leads out of it"))?;
        if !entry.is_file() {
            continue;
        }
        let (path, declared) = (scratch.path().join(name), entry.size());
        allowance = allowance.checked_sub(declared).ok_or(Cause::Inflated)?;
        fs::create_dir_all(path.parent().unwrap_or(scratch.path()))?;
        let size = io::copy(&mut entry.take(declared + 1), &mut File::create(path)?);
        if size.map_err(damaged)? > declared {
            return Err(damaged("a file is larger than it says"));
        }
    }
    Ok(Some(scratch))
}

fn damaged(cause: impl ToString) -> Cause {
    Cause::Archive(cause.to_string())
}
