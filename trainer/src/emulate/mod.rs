//! Runs a model on an emulated board beside the host, and measures it there.

mod compare;
mod cost;
mod error;
mod program;
mod script;

use std::path::{Path, PathBuf};
use std::time::Duration;

use aid_toolchain::{Board, Elf, Error, Harness, Memory, Qemu, Region, Toolchain};

use self::compare::Agreement;
pub use self::cost::Cost;
pub use self::error::DeviceError;
pub use self::script::Layout;
use self::script::{Script, Stack};
pub(crate) use self::script::{bits, feed};
use crate::data::Numbers;
use crate::model::Model;
use crate::output::write_atomically;
use crate::read::ReadOptions;
use crate::{Notice, Progress};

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
    /// The examples, counted from 0, whose tags or whose bits of h¹'s and h²'s logits differ from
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
        let save = |path: &Path, bytes| {
            write_atomically(path, bytes).map_err(|source| Error::File(path.into(), source))
        };
        save(path.as_ref(), self.firmware.bytes())?;
        Ok(save(input.as_ref(), &self.counted_input)?)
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
    let script = Script::record(model, paths, &options.read, options.limit)?;
    aid_toolchain::emulator(options.board)?;
    let session = Session {
        program: program::around(model, &script),
        toolchain: Toolchain::find()?,
        script: &script,
        options,
        progress,
    };
    let (firmware, agreement) = session.compare_on_the_board()?;

    let input = script.input(script.examples(), Stack::Ignored);
    let qemu = Qemu::new(options.board, &firmware).silence(options.timeout);
    let count = cost::count(qemu.input(&input), &script, options.count, progress)?;
    Ok(Emulation {
        examples: script.examples(),
        layout: script.layout,
        numbers: script.numbers,
        flash_bytes: firmware.flash_bytes(),
        ram_bytes: agreement.ram_bytes(&firmware, &Memory::of(options.board)),
        stack_bytes: agreement.stack_bytes.into(),
        mismatches: agreement.mismatches,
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
    fn compare_on_the_board(&self) -> Result<(Elf, Agreement), Error> {
        const ROOMY: u32 = 16 << 20;
        let (board, memory) = (self.options.board, Memory::of(self.options.board));
        let (outcome, available) = (self.compare(&memory, &[]), memory.ram.len() as u64);
        let suspect = match &outcome {
            Ok((firmware, run)) => {
                let full = run.ram_bytes(firmware, &memory) >= available;
                full || !run.mismatches.is_empty()
            }
            Err(Error::TooBig(_, region, ..)) => *region == Region::Ram,
            Err(error) => matches!(error, Error::Firmware(..)),
        };
        if !suspect || board != Board::Microbit {
            return outcome;
        }
        let ram = memory.ram.start..memory.ram.start + ROOMY;
        let roomy = Memory { ram, ..memory };
        let more_ram = ["-global", &format!("nrf51-soc.sram-size={ROOMY}")];
        let needed = (self.compare(&roomy, &more_ram))
            .map_or(0, |(firmware, run)| run.ram_bytes(&firmware, &roomy));
        if needed <= available {
            return outcome;
        }
        Err(Error::TooBig(board, Region::Ram, needed, available))
    }

    fn compare(&self, memory: &Memory, args: &[&str]) -> Result<(Elf, Agreement), Error> {
        let board = self.options.board;
        self.progress.begin("building the firmware", 1);
        let firmware = self.program.build_in(&self.toolchain, board, memory)?;

        let examples = self.script.examples();
        let input = self.script.input(examples, Stack::Measured);
        let qemu = Qemu::new(board, &firmware).input(&input).args(args);
        self.progress.begin("running in QEMU", examples as u64);
        let agreement = (qemu.silence(self.options.timeout))
            .run_with(|answers| Agreement::read(answers, self.script, self.progress))?;
        let agreement = agreement.map_err(|reason| Error::Firmware(board, reason))?;
        Ok((firmware, agreement))
    }
}
