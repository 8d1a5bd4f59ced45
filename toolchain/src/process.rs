//! Runs other programs so that none outlives its use.

use std::io::{self, Read};
use std::process::{self, Command, ExitStatus, Stdio};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::thread;
use std::time::{Duration, Instant};

use wait_timeout::ChildExt;

use crate::Error;
use crate::interrupt::{Guard, Leftover};
use crate::text_mode::Untranslated;

/// When a program is given up on.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Deadline {
    Never,
    /// This long after its start.
    Total(Duration),
    /// This long after its last output, which suits work of any length.
    Silence(Duration),
}

/// A running program, which ends when this is dropped.
pub(crate) struct Child {
    process: process::Child,
    program: String,
    _guard: Guard,
}

/// What a program has left.
pub(crate) struct Ended<O, E> {
    /// `None` if it was stopped because a reader had heard enough.
    pub status: Option<ExitStatus>,
    pub out: O,
    pub err: E,
}

impl Child {
    /// Starts `command` with no input and both outputs piped.
    pub(crate) fn spawn(command: &mut Command) -> Result<Self, Error> {
        let program = command.get_program().to_string_lossy().into_owned();
        command.stdin(Stdio::null());
        command.stdout(Stdio::piped()).stderr(Stdio::piped());
        let (_guard, process) =
            Guard::create(|| command.spawn(), |new| Leftover::Process(new.id()))
                .map_err(|error| failure(&program, error))?;
        Ok(Self {
            process,
            program,
            _guard,
        })
    }

    /// Waits for the end while `out` and `err` read the two outputs. A reader that returns before
    /// the end of its pipe stops the program.
    pub(crate) fn follow<O: Send, E: Send>(
        mut self,
        deadline: Deadline,
        out: impl FnOnce(Pipe<'_>) -> O + Send,
        err: impl FnOnce(Pipe<'_>) -> E + Send,
    ) -> Result<Ended<O, E>, Error> {
        let stdout = self.process.stdout.take().expect("it was piped");
        let stderr = self.process.stderr.take().expect("it was piped");
        let news = News::default();
        let (status, out, err) = thread::scope(|scope| {
            let out = scope.spawn(|| out(Pipe::new(stdout, &news)));
            let err = scope.spawn(|| err(Pipe::new(stderr, &news)));
            let status = self.wait(deadline, &news);
            // The readers end when the pipes close, so the program must go first.
            drop(self);
            (status, out.join(), err.join())
        });
        Ok(Ended {
            status: status?.filter(|_| !news.enough.load(Relaxed)),
            out: out.expect("the reader does not panic"),
            err: err.expect("the reader does not panic"),
        })
    }

    fn wait(&mut self, deadline: Deadline, news: &News) -> Result<Option<ExitStatus>, Error> {
        const TICK: Duration = Duration::from_millis(20);
        let mut since = Instant::now();
        loop {
            let status = self.process.wait_timeout(TICK);
            let status = status.map_err(|error| failure(&self.program, error))?;
            if status.is_some() || news.enough.load(Relaxed) {
                return Ok(status);
            }
            match deadline {
                Deadline::Silence(_) if news.output.swap(false, Relaxed) => since = Instant::now(),
                Deadline::Silence(limit) | Deadline::Total(limit) if since.elapsed() > limit => {
                    return Err(Error::Deadline(limit));
                }
                _ => {}
            }
        }
    }
}

impl Drop for Child {
    fn drop(&mut self) {
        if matches!(self.process.try_wait(), Ok(None)) {
            #[cfg(unix)]
            crate::interrupt::unix::kill_with_descendants(self.process.id());
            // These fail only if the program has ended by now.
            let _ = self.process.kill();
            let _ = self.process.wait();
        }
    }
}

/// What the readers tell the thread that waits.
#[derive(Default)]
struct News {
    output: AtomicBool,
    enough: AtomicBool,
}

/// One output of a [`Child`].
pub struct Pipe<'a> {
    source: Box<dyn Read>,
    news: &'a News,
    ended: bool,
}

impl<'a> Pipe<'a> {
    fn new(source: impl Read + 'static, news: &'a News) -> Self {
        Self {
            source: Box::new(source),
            news,
            ended: false,
        }
    }

    /// The same, for a program that writes each LF as CR LF.
    pub(crate) fn untranslated(mut self) -> Self {
        let translated = std::mem::replace(&mut self.source, Box::new(io::empty()));
        self.source = Box::new(Untranslated::new(translated));
        self
    }
}

impl Read for Pipe<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.source.read(buffer)?;
        self.ended = count == 0;
        self.news.output.store(true, Relaxed);
        // QEMU writes a trace line by line. To wake for each would cost more than the emulation.
        if count > 0 && count < buffer.len() / 16 {
            thread::sleep(Duration::from_micros(300));
        }
        Ok(count)
    }
}

impl Drop for Pipe<'_> {
    fn drop(&mut self) {
        self.news.enough.fetch_or(!self.ended, Relaxed);
    }
}

/// Runs `command`, which must succeed, and gives its standard output.
pub(crate) fn output(command: &mut Command) -> Result<String, Error> {
    let child = Child::spawn(command)?;
    let program = child.program.clone();
    let Ended { status, out, err } = child.follow(Deadline::Never, text, text)?;
    match status {
        Some(status) if !status.success() => {
            Err(failure(&program, format!("{status}\n{}", err.trim_end())))
        }
        _ => Ok(out),
    }
}

/// All that comes through a pipe.
pub(crate) fn bytes(mut pipe: Pipe<'_>) -> Vec<u8> {
    let mut bytes = Vec::new();
    // A pipe breaks only if the program has died, which its status tells.
    pipe.ended |= pipe.read_to_end(&mut bytes).is_err();
    bytes
}

/// All that comes through a pipe, as text.
pub(crate) fn text(pipe: Pipe<'_>) -> String {
    String::from_utf8_lossy(&bytes(pipe)).into_owned()
}

fn failure(program: &str, output: impl ToString) -> Error {
    Error::Program(program.to_owned(), output.to_string())
}
