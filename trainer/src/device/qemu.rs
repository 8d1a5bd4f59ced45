//! Runs firmware in QEMU.

use std::fs;
use std::process::{ChildStderr, ChildStdout, Command};
use std::time::Duration;

use super::child::{self, Child};
use super::count::{self, Span};
use super::elf::Elf;
use super::install::{self, QEMU};
use super::{Board, DeviceError};

/// One run of a firmware, which must end through semihosting.
#[derive(Clone, Debug)]
pub struct Qemu<'a> {
    board: Board,
    elf: &'a Elf,
    input: &'a [u8],
    deadline: Duration,
    args: Vec<String>,
}

impl<'a> Qemu<'a> {
    /// A run with no input and a deadline of two minutes.
    pub fn new(board: Board, elf: &'a Elf) -> Self {
        Self {
            board,
            elf,
            input: &[],
            deadline: Duration::from_secs(120),
            args: Vec::new(),
        }
    }

    /// Sets the contents of the file beside the firmware that `harness::host::Input` reads.
    pub fn input(self, input: &'a [u8]) -> Self {
        Self { input, ..self }
    }

    /// Sets how long QEMU may take.
    pub fn deadline(self, deadline: Duration) -> Self {
        Self { deadline, ..self }
    }

    /// Gives QEMU more arguments.
    pub fn args(mut self, args: &[&str]) -> Self {
        self.args.extend(args.iter().map(|&arg| arg.to_owned()));
        self
    }

    /// Runs at full speed, and gives what the firmware wrote to standard output.
    pub fn run(&self) -> Result<Vec<u8>, DeviceError> {
        let (output, ()) = self.follow(child::bytes, |err| (child::text(err), ()))?;
        Ok(output)
    }

    /// Runs one instruction at a time, and gives the cost from each call of the function `mark` to
    /// the next, with what the firmware wrote.
    pub fn count(&self) -> Result<(Vec<Span>, Vec<u8>), DeviceError> {
        let counter = count::Counter::new(self.board, self.elf)?;
        let traced = self.clone().args(self.single_step()?);
        let traced = traced.args(&["-d", "exec,nochain"]);
        let (output, spans) = traced.follow(child::bytes, |log| counter.read(log))?;
        Ok((spans, output))
    }

    /// Runs while `out` reads the firmware's output and `err` QEMU's own, from which it picks the
    /// text that would explain a failure.
    pub(crate) fn follow<O: Send, E: Send>(
        &self,
        out: impl FnOnce(ChildStdout) -> O + Send,
        err: impl FnOnce(ChildStderr) -> (String, E) + Send,
    ) -> Result<(O, E), DeviceError> {
        let mut command = self.command()?;
        let folder = tempfile::tempdir().map_err(DeviceError::at(&std::env::temp_dir()))?;
        for (name, contents) in [("firmware", self.elf.bytes()), ("firmware.in", self.input)] {
            let path = folder.path().join(name);
            fs::write(&path, contents).map_err(DeviceError::at(&path))?;
        }
        command.current_dir(folder.path());
        command.args(["-machine", self.board.name(), "-kernel", "firmware"]);
        command.args(["-display", "none", "-monitor", "none", "-serial", "null"]);
        command.args(["-semihosting-config", "enable=on,target=native"]);
        if self.board == Board::Virt {
            // This core has just I, M, A and C, so any other instruction faults.
            command.args(["-cpu", "sifive-e31", "-bios", "none"]);
        }
        let child = Child::spawn(command.args(&self.args))?;
        let (status, out, (said, err)) = child.follow(Some(self.deadline), out, err)?;
        if status.success() {
            return Ok((out, err));
        }
        let mut lines = said.lines().filter(|line| !line.contains("warning:"));
        Err(DeviceError::Firmware {
            board: self.board,
            reason: (lines.next()).map_or(format!("it ended with {status}"), str::to_owned),
        })
    }

    fn command(&self) -> Result<Command, DeviceError> {
        let [arm, riscv] = QEMU;
        let package = if self.board == Board::Virt {
            riscv
        } else {
            arm
        };
        install::require(&[package])?;
        Ok(Command::new(package.program))
    }

    /// QEMU 8.1 renamed the option, and 9.0 dropped the old name.
    fn single_step(&self) -> Result<&'static [&'static str], DeviceError> {
        let help = Child::spawn(self.command()?.arg("-help"))?;
        let (_, help, _) = help.follow(Some(self.deadline), child::text, child::text)?;
        Ok(if help.contains("one-insn-per-tb") {
            &["-accel", "tcg,one-insn-per-tb=on"]
        } else {
            &["-singlestep"]
        })
    }
}
