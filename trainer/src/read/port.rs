//! Serial ports.

use std::io::{self, ErrorKind, Read};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use serial2::SerialPort;

const USUAL_BAUD: u32 = 115_200;

/// How long a read waits before it looks at the request to stop.
const PATIENCE: Duration = Duration::from_millis(50);

/// A read of so many bytes suggests that more are waiting. A stream that is always so ends anyway.
const BACKLOG_BYTES: usize = 1024;
const LONGEST_DRAIN: Duration = Duration::from_secs(2);

/// Goes by the name, as even opening a port may reset the board behind it.
pub(super) fn is_port(path: &Path) -> bool {
    if cfg!(windows) {
        let name = path.to_string_lossy().to_uppercase();
        let number = name.trim_start_matches(r"\\.\").strip_prefix("COM");
        return number.is_some_and(|number| number.parse::<u16>().is_ok());
    }
    // These lead to the user's own terminal.
    let is_own = ["/dev/stdin", "/dev/fd", "/dev/tty"].map(|own| path.starts_with(own));
    let device = path.canonicalize().unwrap_or_default();
    let kinds = ["/dev/tty", "/dev/cu.", "/dev/pts/", "/dev/rfcomm"];
    !is_own.contains(&true)
        && kinds
            .iter()
            .any(|it| device.to_string_lossy().starts_with(it))
}

/// A stream that ends when the cable is pulled.
pub(super) struct Port(SerialPort);

impl Port {
    pub fn open(path: &Path, baud: Option<u32>) -> io::Result<Self> {
        let mut port = SerialPort::open(path, baud.unwrap_or(USUAL_BAUD))?;
        port.set_read_timeout(PATIENCE)?;
        // Boards with native USB send nothing until this is set. A pseudo-terminal has no such line.
        let _ = port.set_dtr(true);
        Ok(Self(port))
    }
}

impl Read for Port {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match self.0.read(buffer) {
            Err(error) if is_silence(&error) => Err(error),
            // Each system has its own error for a device that is gone.
            outcome => Ok(outcome.unwrap_or(0)),
        }
    }
}

fn is_silence(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::TimedOut | ErrorKind::Interrupted)
}

/// Waits through any silence, and ends soon after it is asked to stop.
pub(super) struct Stoppable<R> {
    bytes: R,
    stop: Arc<AtomicBool>,
    /// When the request to stop was first seen.
    stopping: Option<Instant>,
    is_drained: bool,
}

impl<R> Stoppable<R> {
    pub fn new(bytes: R, stop: Arc<AtomicBool>) -> Self {
        Self {
            bytes,
            stop,
            stopping: None,
            is_drained: false,
        }
    }
}

impl<R: Read> Read for Stoppable<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while !self.is_drained {
            if self.stop.load(Ordering::Relaxed) {
                self.stopping.get_or_insert_with(Instant::now);
            }
            // What had arrived by the request to stop is read, however late this gets to run.
            let waited = self
                .stopping
                .map_or(Duration::ZERO, |since| since.elapsed());
            let outcome = self.bytes.read(buffer);
            let has_backlog = outcome.as_ref().is_ok_and(|&count| count >= BACKLOG_BYTES);
            self.is_drained = waited >= if has_backlog { LONGEST_DRAIN } else { PATIENCE };
            if !outcome.as_ref().is_err_and(is_silence) {
                return outcome;
            }
        }
        Ok(0)
    }
}
