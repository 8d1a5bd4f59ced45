//! Runs firmware in QEMU.

use std::process::Command;
use std::sync::OnceLock;
use std::time::Duration;
use std::{env, fs};

use which::which;

use crate::count::{Counter, Span};
use crate::interrupt::Scratch;
use crate::process::{self, Child, Deadline, Ended, Pipe};
use crate::{Board, Elf, Error};

/// One run of a firmware, which must end through semihosting.
#[derive(Clone, Debug)]
pub struct Qemu<'a> {
    board: Board,
    elf: &'a Elf,
    input: &'a [u8],
    deadline: Deadline,
    args: Vec<String>,
}

impl<'a> Qemu<'a> {
    /// A run with no input and a deadline of two minutes.
    pub fn new(board: Board, elf: &'a Elf) -> Self {
        Self {
            board,
            elf,
            input: &[],
            deadline: Deadline::Total(Duration::from_secs(120)),
            args: Vec::new(),
        }
    }

    /// Sets the contents of the file beside the firmware that `harness::host::Input` reads.
    pub fn input(self, input: &'a [u8]) -> Self {
        Self { input, ..self }
    }

    /// Sets how long QEMU may take.
    pub fn deadline(self, limit: Duration) -> Self {
        let deadline = Deadline::Total(limit);
        Self { deadline, ..self }
    }

    /// Lets QEMU take any time, as long as it is never silent for longer than this.
    pub fn silence(self, limit: Duration) -> Self {
        let deadline = Deadline::Silence(limit);
        Self { deadline, ..self }
    }

    /// Gives QEMU more arguments.
    pub fn args(mut self, args: &[&str]) -> Self {
        self.args.extend(args.iter().map(|&arg| arg.to_owned()));
        self
    }

    /// Runs at full speed, and gives what the firmware wrote to standard output.
    pub fn run(&self) -> Result<Vec<u8>, Error> {
        self.run_with(process::bytes)
    }

    /// Runs at full speed while `out` reads what the firmware writes.
    pub fn run_with<O: Send>(&self, out: impl FnOnce(Pipe<'_>) -> O + Send) -> Result<O, Error> {
        Ok(self.follow(out, |err| (process::text(err), ()))?.0)
    }

    /// Runs under a trace, and gives the cost from each call of the function `mark` to the next,
    /// with what the firmware wrote.
    pub fn count(&self) -> Result<(Vec<Span>, Vec<u8>), Error> {
        self.count_until(|_| false)
    }

    /// Counts up to the first span for which `enough` holds.
    pub fn count_until(
        &self,
        enough: impl FnMut(&Span) -> bool + Send,
    ) -> Result<(Vec<Span>, Vec<u8>), Error> {
        let counter = Counter::new(self.board, self.elf)?;
        let traced = self.clone().args(&["-d", "in_asm,exec,nochain"]);
        let (output, spans) = traced.follow(process::bytes, |log| counter.read(log, enough))?;
        Ok((spans, output))
    }

    /// `out` reads the firmware's output and `err` QEMU's own, from which it picks the text that
    /// would explain a failure.
    fn follow<O: Send, E: Send>(
        &self,
        out: impl FnOnce(Pipe<'_>) -> O + Send,
        err: impl FnOnce(Pipe<'_>) -> (String, E) + Send,
    ) -> Result<(O, E), Error> {
        let mut command = emulator(self.board)?;
        let folder = self.stage().map_err(Error::at(&env::temp_dir()))?;
        command.current_dir(folder.path());
        command.args(["-machine", self.board.name(), "-kernel", "firmware"]);
        command.args(["-display", "none", "-monitor", "none", "-serial", "null"]);
        command.args(["-semihosting-config", "enable=on,target=native"]);
        // The MPS2 boards would otherwise get a way into the network.
        command.args(["-nic", "none"]);
        if self.board == Board::Virt {
            // This core has just I, M, A and C, so any other instruction faults.
            command.args(["-cpu", "sifive-e31", "-bios", "none"]);
        }
        // On Windows the output may be in text mode, and QEMU's own text then shows it.
        let is_text_mode = self.help()?.ends_with("\r\n");
        let out = |pipe: Pipe<'_>| {
            out(if is_text_mode {
                pipe.untranslated()
            } else {
                pipe
            })
        };
        let child = Child::spawn(command.args(&self.args))?;
        let Ended { status, out, err } = child.follow(self.deadline, out, err)?;
        let (said, err) = err;
        let Some(status) = status.filter(|status| !status.success()) else {
            return Ok((out, err));
        };
        let mut lines = said.lines().filter(|line| !line.contains("warning:"));
        let reason = (lines.next()).map_or(format!("it ended with {status}"), str::to_owned);
        Err(Error::Firmware(self.board, reason))
    }

    /// A folder of its own with the firmware and its input, so that runs never meet.
    fn stage(&self) -> std::io::Result<Scratch> {
        let folder = Scratch::inside(&env::temp_dir())?;
        fs::write(folder.path().join("firmware"), self.elf.bytes())?;
        fs::write(folder.path().join("firmware.in"), self.input)?;
        Ok(folder)
    }

    /// What QEMU prints for `-help`. Each of the two programs is asked once.
    fn help(&self) -> Result<&'static str, Error> {
        static HELPS: [OnceLock<String>; 2] = [const { OnceLock::new() }; 2];
        let known = &HELPS[usize::from(self.board == Board::Virt)];
        if let Some(help) = known.get() {
            return Ok(help);
        }
        let child = Child::spawn(emulator(self.board)?.arg("-help"))?;
        let ended = child.follow(self.deadline, process::text, process::text)?;
        Ok(known.get_or_init(|| ended.out))
    }
}

/// The program that emulates `board`. If it is missing, the error holds the line that installs it.
pub fn emulator(board: Board) -> Result<Command, Error> {
    let (program, package) = match board {
        Board::Virt => ("qemu-system-riscv32", "qemu-system-misc"),
        _ => ("qemu-system-arm", "qemu-system-arm"),
    };
    if which(program).is_ok() {
        return Ok(Command::new(program));
    }
    // The recommended packages are large, and clash with a backported `qemu-utils`.
    let apt = format!(
        "sudo apt-get update && sudo apt-get install --yes --no-install-recommends {package}"
    );
    let remedy = match (which("apt-get"), which("brew")) {
        (Ok(_), _) => format!("run this line:\n    {apt}"),
        (_, Ok(_)) => "run this line:\n    brew install qemu".to_owned(),
        _ => format!("get it from your system's packages. On Debian that is:\n    {apt}"),
    };
    Err(Error::Missing(program.to_owned(), remedy))
}
