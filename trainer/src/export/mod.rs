//! Writes a model out for Rust and C firmware.
//!
//! The model's bytes are carried as they are, never as printed numbers, so an export gives the bits
//! that the model file gives.

mod c;
mod error;
mod example;
mod facts;
mod identifier;
mod inputs;
mod library;
mod project;
mod rust;

use std::fs;
use std::path::{Path, PathBuf};

use aid_toolchain::Project;
pub use error::ExportError;
pub use project::{ProjectOptions, new_project};

use self::facts::Facts;
use crate::model::Model;
use crate::output::write_atomically;
use crate::read::ReadOptions;
use crate::{Notice, Progress};

/// The first line of each source file says this, which lets a later export replace the file.
const MARK: &str = "Written by `aid export`";

/// The language of the firmware.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Language {
    /// A module and the model file, for a crate that depends on `aid-runtime`.
    #[default]
    Rust,
    /// A header, the model as an array, the runtime as a static library, and a CMake file.
    C,
}

/// How to [`export`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ExportOptions {
    /// The language; by default Rust.
    pub language: Language,
    /// What the files and C's symbols are named after; by default `model`.
    pub name: String,
    /// The Rust target that C's library is built for; by default this machine.
    pub target: Option<String>,
    /// A folder to write the source of `aid-runtime` into as well.
    pub runtime: Option<PathBuf>,
    /// The data that a self-test takes its cases from. Without any there is no self-test.
    pub self_test: Vec<PathBuf>,
    /// The number of those cases; by default 3.
    pub cases: usize,
    /// How to read that data.
    pub read: ReadOptions,
}

impl Default for ExportOptions {
    fn default() -> Self {
        Self {
            language: Language::default(),
            name: "model".to_owned(),
            target: None,
            runtime: None,
            self_test: Vec::new(),
            cases: 3,
            read: ReadOptions::default(),
        }
    }
}

/// What an export or a new project consists of.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Exported {
    /// The files and folders that were written.
    pub paths: Vec<PathBuf>,
    /// What the user should know.
    pub notices: Vec<Notice>,
}

/// Writes `model` into `folder` as source code. It replaces an earlier export, and no other source.
///
/// For C it needs Cargo, with which it builds the library. In a build script:
///
/// ```
/// use aid_trainer::export::{ExportOptions, export};
/// use aid_trainer::model::Model;
///
/// # let scratch = tempfile::tempdir()?;
/// # let out_dir = scratch.path();
/// let model = Model::open("../runtime/tests/models/pump.aid")?;
/// export(&model, out_dir, &ExportOptions::default(), &())?;
/// assert!(out_dir.join("model.rs").exists());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn export(
    model: &Model,
    folder: impl AsRef<Path>,
    options: &ExportOptions,
    progress: &dyn Progress,
) -> Result<Exported, ExportError> {
    let (mut self_test, mut notices) = (None, Vec::new());
    if !options.self_test.is_empty() {
        let cases;
        (cases, notices) = inputs::varied(model, &options.self_test, &options.read, options.cases)?;
        self_test = Some(inputs::self_test(model, &cases)?);
    }
    let facts = Facts::new(model, self_test);
    notices.extend(facts.trigger_notice());

    let folder = folder.as_ref();
    let stem = identifier::stem(&options.name);
    let (sources, binary) = match options.language {
        Language::Rust => {
            let module = (format!("{stem}.rs"), rust::module(&facts, &stem));
            (vec![module], (format!("{stem}.aid"), model.bytes().into()))
        }
        Language::C => {
            let (name, archive) = library::build(options.target.as_deref(), progress)?;
            (c::sources(&facts, &stem, name), (name.into(), archive))
        }
    };
    for (name, _) in &sources {
        refuse_foreign(&folder.join(name), MARK)?;
    }
    let mut paths = Vec::new();
    if let Some(runtime) = &options.runtime {
        write_runtime(runtime)?;
        paths.push(runtime.clone());
    }
    fs::create_dir_all(folder).map_err(ExportError::at(folder))?;
    let sources = sources.into_iter().map(|(name, text)| (name, text.into()));
    for (name, bytes) in sources.chain([binary]) {
        let path = folder.join(name);
        // A build system goes by the times of files, so one that is right stays untouched.
        if !fs::read(&path).is_ok_and(|old| old == bytes) {
            write_atomically(&path, &bytes).map_err(ExportError::at(&path))?;
        }
        paths.push(path);
    }
    Ok(Exported { paths, notices })
}

/// Refuses to replace a file that lacks `mark` near its start.
fn refuse_foreign(path: &Path, mark: &str) -> Result<(), ExportError> {
    let Ok(old) = fs::read(path) else {
        return Ok(());
    };
    let old = String::from_utf8_lossy(&old);
    if old.lines().take(2).any(|line| line.contains(mark)) {
        return Ok(());
    }
    Err(ExportError::Foreign(path.to_owned()))
}

/// Writes the runtime into an empty folder, or over an earlier copy.
fn write_runtime(folder: &Path) -> Result<(), ExportError> {
    let manifest = folder.join("Cargo.toml");
    refuse_foreign(&manifest, "name = \"aid-runtime\"")?;
    if !manifest.exists() && !is_vacant(folder) {
        return Err(ExportError::NotEmpty(folder.to_owned()));
    }
    Ok(Project::runtime().write(folder)?)
}

/// Whether there is nothing at `path`, or an empty folder.
fn is_vacant(path: &Path) -> bool {
    fs::read_dir(path).map_or(!path.exists(), |mut entries| entries.next().is_none())
}
