//! Runs other programs so that none outlives its use.

use std::io::{self, Read};
use std::process::{self, Command, ExitStatus, Stdio};
use std::time::Duration;
use std::{env, thread};

use wait_timeout::ChildExt;

use super::DeviceError;

/// A running program, which ends when this is dropped.
pub(crate) struct Child {
    process: process::Child,
    program: String,
}

impl Child {
    /// Starts `command` with no input and both outputs piped.
    pub(crate) fn spawn(command: &mut Command) -> Result<Self, DeviceError> {
        let program = command.get_program().to_string_lossy().into_owned();
        command.stdin(Stdio::null());
        command.stdout(Stdio::piped()).stderr(Stdio::piped());
        match command.spawn() {
            Ok(process) => Ok(Self { process, program }),
            Err(error) => Err(failure(&program, error)),
        }
    }

    /// Waits for the end while `out` and `err` read the two outputs. A reader that returns early
    /// closes its pipe.
    pub(crate) fn follow<O: Send, E: Send>(
        mut self,
        deadline: Option<Duration>,
        out: impl FnOnce(process::ChildStdout) -> O + Send,
        err: impl FnOnce(process::ChildStderr) -> E + Send,
    ) -> Result<(ExitStatus, O, E), DeviceError> {
        let stdout = self.process.stdout.take().expect("it was piped");
        let stderr = self.process.stderr.take().expect("it was piped");
        thread::scope(|scope| {
            let out = scope.spawn(|| out(stdout));
            let err = scope.spawn(|| err(stderr));
            let status = self.wait(deadline);
            // The readers end when the pipes close, so the program must go first.
            drop(self);
            let out = out.join().expect("the reader does not panic");
            let err = err.join().expect("the reader does not panic");
            Ok((status?, out, err))
        })
    }

    fn wait(&mut self, deadline: Option<Duration>) -> Result<ExitStatus, DeviceError> {
        let failed = |error| failure(&self.program, error);
        match deadline {
            None => self.process.wait().map_err(failed),
            Some(limit) => (self.process.wait_timeout(limit).map_err(failed)?)
                .ok_or(DeviceError::Deadline(limit)),
        }
    }
}

impl Drop for Child {
    fn drop(&mut self) {
        // These fail only if the program has ended already.
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

/// Runs `command`, which must succeed, and gives its standard output.
pub(crate) fn output(command: &mut Command) -> Result<String, DeviceError> {
    let child = Child::spawn(command)?;
    let program = child.program.clone();
    let (status, out, err) = child.follow(None, text, text)?;
    if status.success() {
        return Ok(out);
    }
    Err(failure(&program, format!("{status}\n{}", err.trim_end())))
}

/// All that comes through a pipe.
pub(crate) fn bytes(mut pipe: impl Read) -> Vec<u8> {
    let mut bytes = Vec::new();
    // A broken pipe means that the program has died, which its status tells.
    let _: io::Result<usize> = pipe.read_to_end(&mut bytes);
    bytes
}

/// All that comes through a pipe, as text.
pub(crate) fn text(pipe: impl Read) -> String {
    String::from_utf8_lossy(&bytes(pipe)).into_owned()
}

/// Whether a program of this name is on the `PATH`.
pub(crate) fn is_on_path(program: &str) -> bool {
    let name = format!("{program}{}", env::consts::EXE_SUFFIX);
    let path = env::var_os("PATH").unwrap_or_default();
    env::split_paths(&path).any(|folder| folder.join(&name).is_file())
}

fn failure(program: &str, output: impl ToString) -> DeviceError {
    DeviceError::Program {
        program: program.to_owned(),
        output: output.to_string(),
    }
}
