//! A whole firmware project: the example firmware around the user's model.

use std::fs;
use std::path::{self, Path, PathBuf};

use super::summary::Summary;
use super::{ExportError, Exported, inputs, is_vacant, rust};
use crate::device::Board;
use crate::device::unstable::{Project, Toolchain};
use crate::interrupt::Scratch;
use crate::model::Model;
use crate::read::ReadOptions;
use crate::{Notice, Progress};

const RUNTIME: &str = "aid-runtime";

/// How to make a [`new_project`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ProjectOptions {
    /// The board that `cargo run` emulates; by default the micro:bit.
    pub board: Board,
    /// The model; by default the example's, of a simulated pump.
    pub model: Option<Model>,
    /// Data for that model, whose start the stand-in sensor plays. Without any it plays zeros.
    pub data: Vec<PathBuf>,
    /// How to read that data.
    pub read: ReadOptions,
}

impl Default for ProjectOptions {
    fn default() -> Self {
        Self {
            board: Board::Microbit,
            model: None,
            data: Vec::new(),
            read: ReadOptions::default(),
        }
    }
}

/// Writes a firmware project into `folder`, which must be new or empty, and gets the board's Rust
/// target if that is missing. The project holds the runtime's source, and runs with `cargo run`.
///
/// ```no_run
/// use aid_trainer::export::{ProjectOptions, new_project};
/// use aid_trainer::model::Model;
///
/// let mut options = ProjectOptions::default();
/// options.model = Some(Model::open("pump.aid")?);
/// options.data = vec!["pump.csv".into()];
/// new_project("firmware", &options, &())?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn new_project(
    folder: impl AsRef<Path>,
    options: &ProjectOptions,
    progress: &dyn Progress,
) -> Result<Exported, ExportError> {
    let folder = folder.as_ref();
    if !is_vacant(folder) {
        return Err(ExportError::NotEmpty(folder.to_owned()));
    }
    let (project, mut notices) = match &options.model {
        Some(model) => {
            let (recording, notices) = recording(model, options)?;
            (around(model, &recording)?, notices)
        }
        None => {
            let (model, recording) = simulated_pump()?;
            (around(&model, &recording)?, Vec::new())
        }
    };
    progress.begin("getting the Rust target", 1);
    // The project is of use even where it cannot be built yet.
    let targets = Toolchain::find().and_then(|toolchain| {
        toolchain.add_targets(&[options.board.target()])?;
        Ok(toolchain.cargo_config())
    });
    notices.extend(
        targets
            .as_ref()
            .err()
            .map(|error| Notice::new(error.to_string())),
    );
    let project = standalone(project, options.board, &targets.unwrap_or_default());
    write(&project, folder)?;
    let paths = vec![folder.to_owned()];
    Ok(Exported { paths, notices })
}

/// What the stand-in sensor plays, and what the user should know of it and of the model.
fn recording(
    model: &Model,
    options: &ProjectOptions,
) -> Result<(Vec<f32>, Vec<Notice>), ExportError> {
    let (recording, mut notices) = if options.data.is_empty() {
        let notice = "without --data, the stand-in sensor plays one example of zeros";
        (vec![0.0; inputs::length(model)], vec![Notice::new(notice)])
    } else {
        inputs::recording(model, &options.data, &options.read)?
    };
    notices.extend(Summary::new(model, None).trigger_notice());
    Ok((recording, notices))
}

/// The example's own model, and its recording of whole numbers.
fn simulated_pump() -> Result<(Model, Vec<f32>), ExportError> {
    let mut example = Project::example();
    let [model, recording] = ["src/model.aid", "src/recording.bin"]
        .map(|path| example.remove(path).expect("it is carried"));
    let values = recording
        .as_chunks()
        .0
        .iter()
        .map(|&bytes| i32::from_le_bytes(bytes) as f32);
    Ok((Model::from_bytes(&model)?, values.collect()))
}

/// The example with `model` and `recording` in it, whose first example is the self-test.
fn around(model: &Model, recording: &[f32]) -> Result<Project, ExportError> {
    let first = recording[..inputs::length(model)].to_vec();
    let summary = Summary::new(model, Some(inputs::self_test(model, &[first])?));
    let recording = inputs::bits(model, recording);
    let project = Project::example()
        .file("src/model.rs", rust::module(&summary, "model"))
        .file("src/model.aid", model.bytes())
        .file("src/recording.bin", bytemuck::cast_slice(&recording));
    Ok(if summary.window.is_some() {
        const LOOP: &str = "    let mut windows = 0;\n";
        let self_test = include_str!("../../firmware/project/self_test.rs.in");
        edit(
            project,
            "src/main.rs",
            LOOP,
            &format!("{self_test}\n{LOOP}"),
        )
    } else {
        let project = project.file(
            "src/main.rs",
            include_str!("../../firmware/project/table.rs"),
        );
        let project = edit(project, "src/sensor.rs", "CHANNELS", "FEATURES");
        edit(project, "src/sensor.rs", "each channel", "each feature")
    })
}

/// Cuts the example's ties to the checkout. `targets` says where targets are that rustup lacks.
fn standalone(project: Project, board: Board, targets: &str) -> Project {
    const CONFIG: &str = ".cargo/config.toml";
    let default = |board: Board| format!("\ntarget = \"{}\"", board.target());
    let mut project = edit(project, CONFIG, &default(Board::Microbit), &default(board));
    // Each target's flags join its table, as a Cargo older than 1.94 includes no other file.
    project.remove(".cargo/targets.toml");
    project = edit(project, CONFIG, "include = [\"targets.toml\"]\n\n", "");
    let lines: Vec<_> = targets.lines().collect();
    for [table, flags] in lines.as_chunks().0 {
        project = edit(project, CONFIG, table, &format!("{table}\n{flags}"));
    }
    let project = edit(project, "Cargo.toml", "../runtime", RUNTIME);
    // As a member, the runtime would add its optional dependencies to the lock file.
    let workspace = format!("[workspace]\nexclude = [\"{RUNTIME}\"]");
    edit(project, "Cargo.toml", "[workspace]", &workspace)
        .file(
            "README.md",
            include_str!("../../firmware/project/README.md"),
        )
        .file(".gitignore", "/target\n")
}

fn edit(mut project: Project, path: &str, old: &str, new: &str) -> Project {
    let text = project.remove(path).expect("the example has this file");
    let text = String::from_utf8_lossy(&text);
    assert!(text.contains(old), "the example's {path} has {old:?}");
    project.file(path, text.replace(old, new))
}

/// Drafts the project beside its place, so that a full disk or Ctrl-C leaves no half of one.
fn write(project: &Project, folder: &Path) -> Result<(), ExportError> {
    let failed = || ExportError::at(folder);
    let place = path::absolute(folder).map_err(failed())?;
    // A folder that exists may be a shell's working folder, and so is filled and not replaced.
    let existed = place.exists();
    let home = place.parent().filter(|_| !existed).unwrap_or(&place);
    let scratch = fs::create_dir_all(home).and_then(|()| Scratch::inside(home));
    let scratch = scratch.map_err(failed())?;
    let draft = scratch.path().join("project");
    project.write(&draft)?;
    Project::runtime().write(&draft.join(RUNTIME))?;
    if !existed {
        return fs::rename(draft, place).map_err(failed());
    }
    let fill = |entry: std::io::Result<fs::DirEntry>| {
        let entry = entry?;
        fs::rename(entry.path(), place.join(entry.file_name()))
    };
    let filled = fs::read_dir(draft).and_then(|mut entries| entries.try_for_each(fill));
    filled.map_err(failed())
}
