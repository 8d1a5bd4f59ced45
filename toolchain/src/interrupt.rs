//! Leaves no process and no half-written file behind when the user interrupts the program.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError};
use std::thread;

use tempfile::TempDir;

static LEFTOVERS: Mutex<Vec<Leftover>> = Mutex::new(Vec::new());
static INTERRUPTED: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);

/// Makes Ctrl-C, `SIGTERM`, `SIGQUIT` and `SIGHUP` stop QEMU and remove unfinished files before
/// they end the process.
///
/// A program calls this once, at its start. It does nothing on Windows.
pub fn clean_up_on_interrupt() -> io::Result<()> {
    #[cfg(unix)]
    unix::watch_signals()?;
    Ok(())
}

/// Something that must not outlive an interrupted run.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Leftover {
    /// A file.
    File(PathBuf),
    /// A folder, with all that is in it.
    Folder(PathBuf),
    /// A process, with its descendants.
    Process(u32),
}

/// While this lives, an interrupt removes the leftover.
#[derive(Debug)]
pub struct Guard(Leftover);

impl Guard {
    /// Creates something and guards it, with no moment for an interrupt in between.
    pub fn create<T>(
        create: impl FnOnce() -> io::Result<T>,
        leftover: impl FnOnce(&T) -> Leftover,
    ) -> io::Result<(Self, T)> {
        let mut all = leftovers();
        let created = create()?;
        let leftover = leftover(&created);
        all.push(leftover.clone());
        Ok((Self(leftover), created))
    }
}

impl Drop for Guard {
    fn drop(&mut self) {
        // Ctrl-C reaches the children too. Their death is not a failure to report.
        while INTERRUPTED.load(Ordering::SeqCst) {
            thread::park();
        }
        leftovers().retain(|leftover| *leftover != self.0);
    }
}

/// A temporary folder that neither a return nor an interrupt leaves behind.
#[derive(Debug)]
pub struct Scratch {
    folder: TempDir,
    _guard: Guard,
}

impl Scratch {
    /// One inside `parent`, from where a rename is atomic.
    pub fn inside(parent: &Path) -> io::Result<Self> {
        let (_guard, folder) = Guard::create(
            || TempDir::with_prefix_in(".aid-", parent),
            |folder| Leftover::Folder(folder.path().to_owned()),
        )?;
        Ok(Self { folder, _guard })
    }

    /// The folder.
    pub fn path(&self) -> &Path {
        self.folder.path()
    }
}

fn leftovers() -> MutexGuard<'static, Vec<Leftover>> {
    LEFTOVERS.lock().unwrap_or_else(PoisonError::into_inner)
}

#[cfg(unix)]
pub(crate) mod unix {
    use std::sync::Arc;
    use std::sync::atomic::AtomicBool;
    use std::time::Duration;
    use std::{fs, io, thread};

    use nix::sys::signal::{Signal, kill};
    use nix::unistd::Pid;
    use signal_hook::consts::{SIGHUP, SIGINT, SIGXFSZ, TERM_SIGNALS};
    use signal_hook::iterator::Signals;
    use signal_hook::{flag, low_level};

    use super::{INTERRUPTED, Leftover, leftovers};

    pub(super) fn watch_signals() -> io::Result<()> {
        let watched = TERM_SIGNALS
            .iter()
            .copied()
            .chain(ends_at_hangup().then_some(SIGHUP));
        let mut signals = Signals::new(watched.clone())?;
        for signal in watched {
            flag::register(signal, INTERRUPTED.clone())?;
        }
        // Caught, this leaves a write past the limit on file size to fail like any other.
        flag::register(SIGXFSZ, Arc::new(AtomicBool::new(false)))?;
        thread::Builder::new().spawn(move || {
            let signal = signals.forever().next().unwrap_or(SIGINT);
            // The lock is held to the end, so that nothing new is created.
            let all = leftovers();
            // The newest first: a process goes before the folder that it works in.
            all.iter().rev().for_each(remove);
            // To die of the signal itself is what stops a shell's loop.
            let _ = low_level::emulate_default_handler(signal);
        })?;
        Ok(())
    }

    /// Whether `SIGHUP` is known to end the process. Under `nohup` it is ignored, and a handler
    /// would undo that.
    fn ends_at_hangup() -> bool {
        let status = fs::read_to_string("/proc/self/status").unwrap_or_default();
        let mask = status.lines().find_map(|line| line.strip_prefix("SigIgn:"));
        let ignored = mask.and_then(|mask| u128::from_str_radix(mask.trim(), 16).ok());
        ignored.is_some_and(|ignored| ignored & 1 << (SIGHUP - 1) == 0)
    }

    fn remove(leftover: &Leftover) {
        // Nothing can be done about a failure here.
        let _ = match leftover {
            Leftover::File(path) => fs::remove_file(path),
            Leftover::Folder(path) => fs::remove_dir_all(path),
            Leftover::Process(id) => {
                kill_with_descendants(*id);
                // The thread that waits for the process needs a moment to collect it.
                let exists = |_: &u32| kill(Pid::from_raw(id.cast_signed()), None).is_ok();
                for _ in (0..100).take_while(exists) {
                    thread::sleep(Duration::from_millis(5));
                }
                Ok(())
            }
        };
    }

    /// Children stay in our process group, so that the terminal's signals reach them. Their own
    /// children, such as Cargo's compilers, are therefore found through `/proc`, where there is
    /// one.
    pub(crate) fn kill_with_descendants(id: u32) {
        let process = Pid::from_raw(id.cast_signed());
        let _ = kill(process, Signal::SIGSTOP);
        for entry in fs::read_dir("/proc").into_iter().flatten().flatten() {
            let stat = fs::read_to_string(entry.path().join("stat")).unwrap_or_default();
            if let Some((child, _)) = id_and_parent(&stat).filter(|&(_, parent)| parent == id) {
                kill_with_descendants(child);
            }
        }
        let _ = kill(process, Signal::SIGKILL);
    }

    /// From a line such as `71 (any name) S 70 …`.
    fn id_and_parent(stat: &str) -> Option<(u32, u32)> {
        let id = stat.split(' ').next()?;
        let parent = stat.rsplit_once(") ")?.1.split(' ').nth(1)?;
        Some((id.parse().ok()?, parent.parse().ok()?))
    }
}
