//! A whole firmware project: the example firmware around the user's model.

use std::fs;
use std::path::{self, Path, PathBuf};

use super::example::{CONFIG, example};
use super::facts::Facts;
use super::{ExportError, Exported, inputs, is_vacant, rust};
use crate::model::Model;
use crate::read::ReadOptions;
use crate::{Notice, NoticeKind, Progress, Setting};
use aid_toolchain::interrupt::Scratch;
use aid_toolchain::{Board, Error, Project, Toolchain};

const RUNTIME: &str = "aid-runtime";

/// The one file with paths of this machine, which Git is told to ignore.
const LOCAL: &str = ".cargo/local.toml";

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
        None => (simulated_pump()?, Vec::new()),
    };
    progress.begin("getting the Rust target", 1);
    // The project is of use even where it cannot be built yet.
    let toolchain = Toolchain::find().and_then(|toolchain| {
        toolchain.add_targets(&[options.board.target()])?;
        Ok(toolchain)
    });
    let tell = |error: &Error| Notice::new(NoticeKind::Environment, error.to_string());
    notices.extend(toolchain.as_ref().err().map(tell));
    let mut project = standalone(project, options.board);
    if let Ok(toolchain) = toolchain {
        notices.extend(built_from_source(&toolchain, options.board));
        let local = toolchain.configuration();
        if !local.is_empty() {
            project = project.file(LOCAL, local);
        }
    }
    write(&project, folder)?;
    let paths = vec![folder.to_owned()];
    Ok(Exported {
        paths,
        notices,
        footprints: Vec::new(),
    })
}

/// What the stand-in sensor plays, and what the user should know of it and of the model.
fn recording(
    model: &Model,
    options: &ProjectOptions,
) -> Result<(Vec<f32>, Vec<Notice>), ExportError> {
    let (recording, mut notices) = if options.data.is_empty() {
        let message = "without data, the stand-in sensor plays one example of zeros";
        let notice = Notice::new(NoticeKind::Assumed, message).see(&[Setting::Data]);
        (vec![0.0; inputs::length(model)], vec![notice])
    } else {
        inputs::recording(model, &options.data, &options.read)?
    };
    notices.extend(Facts::new(model, None).trigger_notice());
    Ok((recording, notices))
}

/// The example around its own model, and its recording of whole numbers.
fn simulated_pump() -> Result<Project, ExportError> {
    let mut project = example();
    let [model, recording] = ["src/model.aid", "src/recording.bin"]
        .map(|path| project.remove(path).expect("it is carried"));
    let words = recording.as_chunks().0.iter();
    let values = words.map(|&bytes| i32::from_le_bytes(bytes) as f32);
    around(&Model::from_bytes(&model)?, &Vec::from_iter(values))
}

/// The example with `model` and `recording` in it, whose first example is the self-test.
fn around(model: &Model, recording: &[f32]) -> Result<Project, ExportError> {
    let first = recording[..inputs::length(model)].to_vec();
    let facts = Facts::new(model, Some(inputs::self_test(model, &[first])?));
    let recording = inputs::bits(model, recording);
    let project = example()
        .file("src/model.rs", rust::module(&facts, "model"))
        .file("src/model.aid", model.bytes())
        .file("src/recording.bin", bytemuck::cast_slice(&recording));
    Ok(if facts.window.is_some() {
        const LOOP: &str = "    let mut windows = 0;\n";
        let self_test = include_str!("../../firmware/project/self_test.rs.in");
        let tested = format!("{self_test}\n{LOOP}");
        edit(project, "src/main.rs", LOOP, &tested)
    } else {
        let main = include_str!("../../firmware/project/table.rs");
        let project = project.file("src/main.rs", main);
        let project = edit(project, "src/sensor.rs", "CHANNELS", "FEATURES");
        edit(project, "src/sensor.rs", "each channel", "each feature")
    })
}

fn built_from_source(toolchain: &Toolchain, board: Board) -> Option<Notice> {
    let target = board.target();
    toolchain.sysroot(target).map(|_| {
        let message = format!(
            "rustup could not get {target}, so it was built from source for this compiler alone. \
             {LOCAL}, which Git ignores, points to it; with another Rust, delete that file and run \
             `rustup target add {target}`"
        );
        Notice::new(NoticeKind::Environment, message)
    })
}

/// Cuts the example's ties to the checkout.
fn standalone(project: Project, board: Board) -> Project {
    let project = project.edit_toml(CONFIG, |config| {
        config["build"]["target"] = board.target().into();
    });
    let project = edit(project, "Cargo.toml", "../runtime", RUNTIME).optimised_for(board);
    let project = project.edit_toml("Cargo.toml", |manifest| {
        // As a member, the runtime would add its optional dependencies to the lock file.
        manifest["workspace"]["exclude"] = toml_edit::Array::from_iter([RUNTIME]).into();
    });
    let readme = include_str!("../../firmware/project/README.md");
    let targets = include_str!("../../firmware/project/targets.toml");
    project
        .file("README.md", readme)
        .file(".cargo/targets.toml", targets)
        .file(".gitignore", format!("/target\n/{LOCAL}\n"))
}

fn edit(mut project: Project, path: &str, old: &str, new: &str) -> Project {
    let text = project.remove(path).expect("the example has this file");
    let text = String::from_utf8_lossy(&text).replace("\r\n", "\n");
    assert!(text.contains(old), "the example's {path} has {old:?}");
    project.file(path, text.replace(old, new))
}

/// Writes the project beside its place, so that a full disk or Ctrl-C leaves no half of one.
fn write(project: &Project, folder: &Path) -> Result<(), ExportError> {
    let failed = || ExportError::at(folder);
    let place = path::absolute(folder).map_err(failed())?;
    // A folder that exists may be a shell's working folder, and so is filled and not replaced.
    let existed = place.exists();
    let home = place.parent().filter(|_| !existed).unwrap_or(&place);
    let scratch = fs::create_dir_all(home).and_then(|()| Scratch::inside(home));
    let scratch = scratch.map_err(failed())?;
    let staged = scratch.path().join("project");
    project.write(&staged)?;
    Project::runtime().write(&staged.join(RUNTIME))?;
    if !existed {
        return fs::rename(staged, place).map_err(failed());
    }
    let fill = |entry: std::io::Result<fs::DirEntry>| {
        let entry = entry?;
        fs::rename(entry.path(), place.join(entry.file_name()))
    };
    let filled = fs::read_dir(staged).and_then(|mut entries| entries.try_for_each(fill));
    filled.map_err(failed())
}
