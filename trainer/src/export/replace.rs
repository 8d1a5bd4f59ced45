//! Tells what an earlier export wrote from what is the user's, before anything is replaced.

use std::fs;
use std::path::Path;

use aid_toolchain::Project;

use super::facts::Facts;
use super::library::Library;
use super::{ExportError, MARK, c, is_vacant};
use crate::model::Model;
use crate::{Notice, NoticeKind};

/// The start of a file, if there is one, in which an export leaves its marks.
fn start(path: &Path) -> Option<String> {
    let old = fs::read(path).ok()?;
    Some(String::from_utf8_lossy(&old[..old.len().min(1024)]).into_owned())
}

fn has_mark(start: &str, mark: &str) -> bool {
    start.lines().take(2).any(|line| line.contains(mark))
}

fn refuse_unless(is_ours: bool, path: &Path) -> Result<(), ExportError> {
    match is_ours {
        true => Ok(()),
        false => Err(ExportError::Foreign(path.to_owned())),
    }
}

pub(super) fn check_source(path: &Path) -> Result<(), ExportError> {
    refuse_unless(start(path).is_none_or(|it| has_mark(&it, MARK)), path)
}

/// A model file has no room for a mark, so the module beside it must describe this very one.
pub(super) fn check_model(path: &Path, new: &Model) -> Result<(), ExportError> {
    let Some(old) = fs::read(path).ok().filter(|old| old != new.bytes()) else {
        return Ok(());
    };
    let module = start(&path.with_extension("rs")).unwrap_or_default();
    let is_described = |old: Model| {
        let title = Facts::new(&old, None).title();
        // The first release gave no checksum.
        let (released, _) = title.split_once(" Checksum").unwrap_or_default();
        let mut comments = module.lines().filter_map(|line| line.strip_prefix("/// "));
        comments.any(|comment| comment == title || comment == released)
    };
    refuse_unless(Model::from_bytes(&old).is_ok_and(is_described), path)
}

/// All the models of a folder share its library, which so can serve one target only.
pub(super) fn check_library(
    folder: &Path,
    stem: &str,
    new: &Library,
) -> Result<Option<Notice>, ExportError> {
    let path = folder.join(new.name);
    if !fs::read(&path).is_ok_and(|old| old != new.bytes) {
        return Ok(None);
    }
    let user = |entry: fs::DirEntry| {
        let name = entry.file_name().into_string().ok()?;
        let (name, text) = (name.strip_suffix(".cmake")?, start(&entry.path())?);
        let target = c::target_of(&text).map(String::from);
        (has_mark(&text, MARK) && text.contains(new.name)).then(|| (name.to_owned(), target))
    };
    let entries = fs::read_dir(folder).map_err(ExportError::at(folder))?;
    let users = Vec::from_iter(entries.flatten().filter_map(user));
    refuse_unless(
        !users.is_empty() || start(&folder.join("aid.h")).is_some(),
        &path,
    )?;
    let mut notice = None;
    for (model, target) in users {
        let old = match target {
            Some(target) if target == new.target => continue,
            Some(target) if model != stem => {
                return Err(ExportError::OtherTarget { model, target });
            }
            Some(target) => target,
            None => "a target that its export did not note".to_owned(),
        };
        let (path, new) = (path.display(), &new.target);
        let message = format!("{path} was for {old}, and is now for {new}");
        notice = Some(Notice::new(NoticeKind::Assumed, message));
    }
    Ok(notice)
}

/// Writes the runtime into an empty folder, or in the place of an earlier copy.
pub(super) fn write_runtime(folder: &Path) -> Result<(), ExportError> {
    let manifest = folder.join("Cargo.toml");
    match start(&manifest) {
        Some(start) => refuse_unless(has_mark(&start, "name = \"aid-runtime\""), &manifest)?,
        None if is_vacant(folder) => {}
        None => return Err(ExportError::NotEmpty(folder.to_owned())),
    }
    let runtime = Project::runtime();
    let is_source = |path: &Path| {
        path.starts_with("src")
            && path
                .extension()
                .is_some_and(|end| end == "rs" || end == "h")
    };
    runtime.remove_strays(folder, is_source)?;
    Ok(runtime.write(folder)?)
}
