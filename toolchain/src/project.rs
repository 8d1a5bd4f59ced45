//! Cargo projects as values, and the sources that `aid` carries to make them.
//!
//! `cargo package` leaves out any folder that holds a `Cargo.toml`. So the runtime hands over its
//! own source, and the firmware's manifests and lock files are carried with `.in` added.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use aid_runtime::__sources as runtime;
use include_dir::{Dir, DirEntry};
use toml_edit::DocumentMut;

use crate::{Board, Error};

/// The files of a Cargo project.
#[derive(Clone, Debug)]
pub struct Project {
    name: &'static str,
    files: BTreeMap<PathBuf, Vec<u8>>,
}

impl Project {
    /// An empty project. `name` is its folder in the cache, beside the runtime's `runtime`.
    pub fn new(name: &'static str) -> Self {
        Self {
            name,
            files: BTreeMap::new(),
        }
    }

    /// The runtime as a package that stands alone.
    pub fn runtime() -> Self {
        Self::new("runtime")
            .folder("src", &runtime::SRC)
            .file("build.rs", runtime::BUILD)
            .file("Cargo.toml", standalone_manifest(runtime::MANIFEST))
    }

    /// Adds or replaces a file.
    pub fn file(mut self, path: impl Into<PathBuf>, contents: impl Into<Vec<u8>>) -> Self {
        self.files.insert(path.into(), contents.into());
        self
    }

    /// Takes a file out, and gives its contents.
    pub fn remove(&mut self, path: &str) -> Option<Vec<u8>> {
        self.files.remove(Path::new(path))
    }

    /// Changes one of its TOML files, and keeps the comments.
    pub fn edit_toml(mut self, path: &str, change: impl FnOnce(&mut DocumentMut)) -> Self {
        let text = self.remove(path).unwrap_or_default();
        let mut document = (String::from_utf8_lossy(&text).parse()).expect("it is ours, and TOML");
        change(&mut document);
        self.file(path, document.to_string())
    }

    /// Gives its release profile the optimisation that suits `board`.
    pub fn optimised_for(self, board: Board) -> Self {
        match board.opt_level() {
            Some(level) => self.edit_toml("Cargo.toml", |manifest| {
                manifest["profile"]["release"]["opt-level"] = toml_edit::value(level);
            }),
            None => self,
        }
    }

    /// Adds carried files under `path`, taking `.in` off their names.
    pub fn folder(self, path: &str, folder: &Dir<'_>) -> Self {
        let add = |project: Self, entry: &DirEntry<'_>| match entry {
            DirEntry::Dir(inner) => project.folder(path, inner),
            DirEntry::File(file) => {
                let mut place = Path::new(path).join(file.path());
                if place.extension().is_some_and(|end| end == "in") {
                    place.set_extension("");
                }
                project.file(place, file.contents())
            }
        };
        folder.entries().iter().fold(self, add)
    }

    /// The name of its folder in the cache.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// Each file's path and contents.
    pub fn files(&self) -> impl Iterator<Item = (&Path, &[u8])> {
        let files = self.files.iter();
        files.map(|(path, contents)| (path.as_path(), contents.as_slice()))
    }

    /// Writes the files that differ from those in `folder`. Cargo goes by their times, so it
    /// rebuilds only what has changed.
    pub fn write(&self, folder: &Path) -> Result<(), Error> {
        for (path, contents) in self.files() {
            let path = folder.join(path);
            if fs::read(&path).is_ok_and(|old| old == contents) {
                continue;
            }
            let parent = path.parent().expect("it is inside the folder");
            fs::create_dir_all(parent).map_err(Error::at(parent))?;
            fs::write(&path, contents).map_err(Error::at(&path))?;
        }
        Ok(())
    }

    /// Removes the files of `folder` that are not the project's, of those whose paths within it
    /// are `eligible`. Left there, an old `a.rs` would clash with a new `a/mod.rs`.
    pub fn remove_strays(&self, folder: &Path, eligible: fn(&Path) -> bool) -> Result<(), Error> {
        let mut pending = vec![PathBuf::new()];
        while let Some(inner) = pending.pop() {
            for entry in fs::read_dir(folder.join(&inner)).into_iter().flatten() {
                let entry = entry.map_err(Error::at(folder))?;
                let (path, name) = (entry.path(), inner.join(entry.file_name()));
                if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                    pending.push(name);
                } else if eligible(&name) && !self.files.contains_key(&name) {
                    fs::remove_file(&path).map_err(Error::at(&path))?;
                    // A folder goes with its last file.
                    let mut above = inner.ancestors().take(inner.iter().count());
                    above.all(|it| fs::remove_dir(folder.join(it)).is_ok());
                }
            }
        }
        Ok(())
    }
}

/// The runtime's manifest without its ties to a workspace and its tests. It serves both for the
/// checkout's form and for the one that `cargo package` writes.
fn standalone_manifest(original: &str) -> String {
    let mut manifest: DocumentMut = original.parse().expect("Cargo has read it");
    manifest.retain(|table, _| matches!(table, "features" | "dependencies"));
    let (version, rust) = (env!("CARGO_PKG_VERSION"), env!("CARGO_PKG_RUST_VERSION"));
    format!(
        "[package]\nname = \"aid-runtime\"\nversion = \"{version}\"\nedition = \"2024\"\n\
         rust-version = \"{rust}\"\n{manifest}"
    )
}
