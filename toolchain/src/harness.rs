//! Builds a program around the carried `harness` crate, for measuring in QEMU.

use std::path::Path;

use include_dir::{Dir, include_dir};

use crate::{Board, Elf, Error, Memory, Project, Region, Toolchain};

static SOURCES: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/harness");

/// A `no_std` program that may use the crates `aid_runtime`, `bytemuck` and `harness`.
#[derive(Clone, Debug)]
pub struct Harness {
    project: Project,
    main: String,
    features: Vec<String>,
    flags: Vec<String>,
}

impl Harness {
    /// A program with this `src/main.rs`.
    pub fn new(main: impl Into<String>) -> Self {
        Self {
            project: Project::new("harness").folder("", &SOURCES),
            main: main.into(),
            features: Vec::new(),
            flags: Vec::new(),
        }
    }

    /// The lock file, which covers the runtime's dependencies.
    pub const LOCK: &str = include_str!("../harness/Cargo.lock.in");

    /// Adds a file, at a path from the top of the project.
    pub fn file(mut self, path: &str, contents: impl Into<Vec<u8>>) -> Self {
        self.project = self.project.file(path, contents);
        self
    }

    /// Turns on a Cargo feature of the runtime.
    pub fn runtime_feature(mut self, name: &str) -> Self {
        self.features.push(format!("aid-runtime/{name}"));
        self
    }

    /// Makes `harness::Value` an integer.
    pub fn integers(mut self) -> Self {
        self.features.push("integers".to_owned());
        self
    }

    /// Gives `rustc` a flag for the program alone, such as `-Clink-arg=libpeer.a` for an added
    /// file.
    pub fn rustc_flag(mut self, flag: &str) -> Self {
        self.flags.push(flag.to_owned());
        self
    }

    /// The project as it is built for `board`.
    pub fn project(&self, board: Board) -> Project {
        self.project_in(board, &Memory::of(board))
    }

    /// Builds it with the board's optimisation and LTO.
    pub fn build(&self, toolchain: &Toolchain, board: Board) -> Result<Elf, Error> {
        self.build_in(toolchain, board, &Memory::of(board))
    }

    /// Builds it for another memory map than the board's own.
    pub fn build_in(
        &self,
        toolchain: &Toolchain,
        board: Board,
        memory: &Memory,
    ) -> Result<Elf, Error> {
        let project = self.project_in(board, memory);
        let features = self.features(board);
        let mut args = vec!["rustc", "--release", "--bin", "harness"];
        args.extend(["--features", &features, "--", "-Clink-arg=-Tlink.x"]);
        args.extend(self.flags.iter().map(String::as_str));
        let built = toolchain.build(&project, board.target(), &args, "harness");
        Elf::parse(built.map_err(|error| overflow(&error, board, memory).unwrap_or(error))?)
    }

    /// The Cargo features that it is built with for `board`.
    pub fn features(&self, board: Board) -> String {
        // The DSP extension is optional on a Cortex-M33, and this one has it.
        let dsp = (board == Board::Mps2An505).then(|| "aid-runtime/dsp".to_owned());
        [self.features.as_slice(), dsp.as_slice()]
            .concat()
            .join(",")
    }

    fn project_in(&self, board: Board, memory: &Memory) -> Project {
        let script = memory.linker_script(board);
        let project = self.project.clone().file("memory.x", script);
        let project = project.optimised_for(board);
        // Cargo does not watch the files that only the linker reads, so the source names them.
        let linked = |path: &&Path| path.extension().is_some_and(|end| end == "x" || end == "a");
        let paths = project.files().map(|(path, _)| path).filter(linked);
        let watch = |path: &Path| {
            format!(
                "const _: &[u8] = include_bytes!({:?});\n",
                Path::new("..").join(path)
            )
        };
        let main = paths
            .map(watch)
            .fold(self.main.clone(), |main, line| main + &line);
        project.file("src/main.rs", main)
    }
}

/// Reads by how much the firmware is too big from the linker's complaints, of which the last for a
/// region counts all sections.
fn overflow(error: &Error, board: Board, memory: &Memory) -> Option<Error> {
    let Error::Program(_, output) = error else {
        return None;
    };
    let regions = [
        (Region::Flash, "FLASH", memory.flash.len() as u64),
        (Region::Ram, "RAM", memory.ram.len() as u64),
    ];
    regions.into_iter().find_map(|(region, name, bytes)| {
        let complaint = format!("region '{name}': overflowed by ");
        let excess = |rest: &str| rest.split(' ').next()?.parse::<u64>().ok();
        let excess = output.split(&complaint).skip(1).filter_map(excess).max()?;
        Some(Error::TooBig(board, region, bytes + excess, bytes))
    })
}
