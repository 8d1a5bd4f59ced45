//! Runs a model on an emulated board beside the host, and measures it there.

mod compare;
mod cost;
mod program;
mod script;

use std::path::{Path, PathBuf};
use std::time::Duration;

use self::compare::Comparison;
use self::script::{Script, Stack};
use super::board::{Memory, Range};
use super::elf::Elf;
use super::harness::Harness;
use super::qemu::Qemu;
use super::toolchain::Toolchain;
use super::{Board, DeviceError, Region, install};
use crate::file::write_atomically;
use crate::model::Model;
use crate::read::ReadOptions;
use crate::{Notice, Progress};

pub use cost::Cost;
pub use program::program;
pub use script::{Layout, Numbers};

/// How to [`emulate`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct EmulateOptions {
    /// The board; by default the Cortex-M4F.
    pub board: Board,
    /// How to read the data.
    pub read: ReadOptions,
    /// Take only this many rows of the data.
    pub limit: Option<usize>,
    /// Count the cost of this many examples. Counting is slow, so by default it ends after about
    /// two million instructions. Every example is compared in any case.
    pub count: Option<usize>,
    /// How long QEMU may give no sign of life; by default 30 seconds.
    pub timeout: Duration,
}

impl Default for EmulateOptions {
    fn default() -> Self {
        Self {
            board: Board::Mps2An386,
            read: ReadOptions::default(),
            limit: None,
            count: None,
            timeout: Duration::from_secs(30),
        }
    }
}

/// What a model did on a board, and what it took there.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Emulation {
    /// The rows of a table, or the windows of a log.
    pub examples: usize,
    /// The examples, counted from 0, whose tags or whose bits of h¹'s and h²'s sums differ from
    /// the host's. A window's fault and debounced tags must agree as well.
    pub mismatches: Vec<usize>,
    /// How the firmware was given its input.
    pub layout: Layout,
    /// The type of that input.
    pub numbers: Numbers,
    /// The whole firmware: the model, the runtime, and the code that starts it and feeds it.
    pub flash_bytes: u64,
    /// The most RAM in use at once: variables, the input and all of the stack.
    pub ram_bytes: u64,
    /// The deepest stack of one prediction, or of one push.
    pub stack_bytes: u64,
    /// How many of the first examples the costs are from.
    pub counted: usize,
    /// The mean for one example, from its input to its tags. For a window that is all the pushes
    /// since the window before.
    pub cost: Cost,
    /// For a log, the most that one push took.
    pub worst_push: Option<Cost>,
    /// What the reader of the data has to say.
    pub notices: Vec<Notice>,
    firmware: Elf,
    counted_input: Vec<u8>,
}

impl Emulation {
    /// Writes the ELF file that ran. The counted examples go beside it, with `.in` added to the
    /// name, where the firmware looks for them: it can then run in QEMU without `aid`.
    pub fn save_firmware(&self, path: impl AsRef<Path>) -> Result<(), DeviceError> {
        let mut input = path.as_ref().to_owned().into_os_string();
        input.push(".in");
        let save = |path, bytes| write_atomically(path, bytes).map_err(DeviceError::at(path));
        save(path.as_ref(), self.firmware.bytes())?;
        save(input.as_ref(), &self.counted_input)
    }
}

/// Builds `model` into firmware, runs that in QEMU over the data in `paths`, and compares each
/// answer with the host's.
///
/// It needs Cargo and QEMU, and gets the board's Rust target if that is missing. Builds are kept
/// in the folder that `AID_CACHE` names, or else in the user's cache folder.
///
/// ```no_run
/// use aid_trainer::device::{Board, EmulateOptions, emulate};
/// use aid_trainer::model::Model;
///
/// let mut options = EmulateOptions::default();
/// options.board = Board::Microbit;
/// let run = emulate(&Model::open("pump.aid")?, &["pump.csv".into()], &options, &())?;
/// assert!(run.mismatches.is_empty());
/// println!("{} instructions a prediction", run.cost.instructions);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn emulate(
    model: &Model,
    paths: &[PathBuf],
    options: &EmulateOptions,
    progress: &dyn Progress,
) -> Result<Emulation, DeviceError> {
    let script = Script::record(model, paths, options)?;
    install::require(&[install::emulator(options.board)])?;
    let session = Session {
        program: program(model, script.layout, script.numbers, script.longest_row()),
        toolchain: Toolchain::find()?,
        script: &script,
        options,
        progress,
    };
    let (firmware, comparison) = session.compare_on_the_board()?;

    let input = script.input(script.examples(), Stack::Ignored);
    let qemu = Qemu::new(options.board, &firmware).silence(options.timeout);
    let count = cost::count(qemu.input(&input), &script, options.count, progress)?;
    Ok(Emulation {
        examples: script.examples(),
        layout: script.layout,
        numbers: script.numbers,
        flash_bytes: firmware.flash_bytes(),
        ram_bytes: comparison.ram_bytes(&firmware, options.board.memory()),
        stack_bytes: comparison.stack_bytes.into(),
        mismatches: comparison.mismatches,
        counted: count.examples,
        cost: count.mean,
        worst_push: (script.layout == Layout::Samples).then_some(count.worst_call),
        counted_input: script.input(count.examples, Stack::Ignored),
        notices: script.notices.clone(),
        firmware,
    })
}

/// All that stays the same from one run of the firmware to the next.
struct Session<'a> {
    program: Harness,
    toolchain: Toolchain,
    script: &'a Script,
    options: &'a EmulateOptions,
    progress: &'a dyn Progress,
}

impl Session<'_> {
    /// A stack that outgrows the RAM shows as a fault or as wrong answers, and never says by how
    /// much. So after any trouble on the micro:bit, the firmware runs on one with more RAM.
    fn compare_on_the_board(&self) -> Result<(Elf, Comparison), DeviceError> {
        const ROOMY: u32 = 16 << 20;
        let (board, memory) = (self.options.board, self.options.board.memory());
        let outcome = self.compare(memory, &[]);
        let suspect = match &outcome {
            Ok((firmware, run)) => {
                let full = run.ram_bytes(firmware, memory) >= memory.ram.bytes.into();
                full || !run.mismatches.is_empty()
            }
            Err(DeviceError::TooBig { region, .. }) => *region == Region::Ram,
            Err(error) => matches!(error, DeviceError::Firmware { .. }),
        };
        if !suspect || board != Board::Microbit {
            return outcome;
        }
        let ram = Range {
            bytes: ROOMY,
            ..memory.ram
        };
        let roomy = Memory { ram, ..memory };
        let more_ram = ["-global", &format!("nrf51-soc.sram-size={ROOMY}")];
        let needed = (self.compare(roomy, &more_ram))
            .map_or(0, |(firmware, run)| run.ram_bytes(&firmware, roomy));
        let available = memory.ram.bytes.into();
        if needed <= available {
            return outcome;
        }
        Err(DeviceError::TooBig {
            board,
            region: Region::Ram,
            needed,
            available,
        })
    }

    fn compare(&self, memory: Memory, args: &[&str]) -> Result<(Elf, Comparison), DeviceError> {
        let board = self.options.board;
        self.progress.begin("building the firmware", 1);
        let firmware = self.program.build_in(&self.toolchain, board, memory)?;

        let examples = self.script.examples();
        let input = self.script.input(examples, Stack::Measured);
        let qemu = Qemu::new(board, &firmware).input(&input).args(args);
        self.progress.begin("running in QEMU", examples as u64);
        let comparison = (qemu.silence(self.options.timeout))
            .run_with(|answers| Comparison::read(answers, self.script, self.progress))?;
        let comparison = comparison.map_err(|reason| DeviceError::Firmware { board, reason })?;
        Ok((firmware, comparison))
    }
}
