//! Writes a model out for Rust and C firmware.
//!
//! The model's bytes are carried as they are, never as printed numbers, so an export gives the bits
//! that the model file gives.

mod c;
mod c99;
mod error;
mod example;
mod facts;
mod identifier;
mod inputs;
mod library;
mod project;
mod replace;
mod rust;

use std::fs;
use std::path::{Path, PathBuf};

use aid_toolchain::Board;
pub use error::ExportError;
pub use project::{ProjectOptions, new_project};

use self::facts::Facts;
use self::library::Library;
use crate::cost::Footprint;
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
    /// A header and a C file for this model alone, with the manifests that make their folder a
    /// library for Arduino, PlatformIO, ESP-IDF, Zephyr and CMake. It needs no Cargo.
    C99,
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
    /// For [`Language::C99`], what the model takes at most on some boards, with any self-test.
    pub footprints: Vec<(Board, Footprint)>,
}

/// Writes `model` into `folder` as source code. It replaces an earlier export, and no other file.
///
/// For [`Language::C`] it needs Cargo, with which it builds the library. In a build script:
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
            let name = format!("{stem}.aid");
            replace::check_model(&folder.join(&name), model)?;
            (vec![module], Some((name, model.bytes().into())))
        }
        Language::C => {
            let library = Library::build(options.target.as_deref(), progress)?;
            notices.extend(replace::check_library(folder, &stem, &library)?);
            notices.extend(c::software_floats(&facts, &library.target));
            let sources = c::sources(&facts, &stem, &library);
            (sources, Some((library.name.into(), library.bytes)))
        }
        Language::C99 => (c99::sources(&facts, &stem, folder)?, None),
    };
    for (name, _) in &sources {
        replace::check_source(&folder.join(name))?;
    }
    let mut paths = Vec::new();
    if let Some(runtime) = &options.runtime {
        replace::write_runtime(runtime)?;
        paths.push(runtime.clone());
    }
    let sources = sources.into_iter().map(|(name, text)| (name, text.into()));
    for (name, bytes) in sources.chain(binary) {
        let path = folder.join(name);
        let parent = path.parent().unwrap_or(folder);
        fs::create_dir_all(parent).map_err(ExportError::at(parent))?;
        // A build system goes by the times of files, so one that is right stays untouched.
        if !fs::read(&path).is_ok_and(|old| old == bytes) {
            write_atomically(&path, &bytes).map_err(ExportError::at(&path))?;
        }
        paths.push(path);
    }
    let footprints = match options.language {
        Language::C99 => c99::footprints(&facts),
        Language::Rust | Language::C => Vec::new(),
    };
    Ok(Exported {
        paths,
        notices,
        footprints,
    })
}

/// Whether there is nothing at `path`, or an empty folder.
fn is_vacant(path: &Path) -> bool {
    fs::read_dir(path).map_or(!path.exists(), |mut entries| entries.next().is_none())
}
