//! A command's work, on threads of its own so that the caller can cancel it.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use anyhow::Context;

use crate::cancel::Cancellation;
use crate::command::{advice, console};

/// That of a program's main thread, on which the command works.
const STACK_BYTES: usize = 8 << 20;

/// Why a command gave no result.
pub enum Failure {
    /// It has no flag of this name.
    UnknownKeyword(String),
    /// What it would print after `error:`.
    Message(String),
}

impl<E: Into<anyhow::Error>> From<E> for Failure {
    fn from(error: E) -> Self {
        let error = error.into();
        Self::Message(match error.downcast_ref::<clap::Error>() {
            Some(usage) => {
                let text = usage.to_string();
                let is_cause =
                    |part: &&str| !part.starts_with("Usage:") && !part.starts_with("For more");
                let cause = Vec::from_iter(text.split("\n\n").take_while(is_cause)).join("\n");
                cause.trim_start_matches("error: ").trim_end().into()
            }
            None => advice::with_flags(&error, &advice::settings(&error)),
        })
    }
}

/// How a [`Job`] has ended.
pub struct Outcome<T> {
    /// Each as the command would print it after `warning:`.
    pub warnings: Vec<String>,
    /// What it gave.
    pub result: Result<T, Failure>,
}

/// Work that is under way.
pub struct Job<T> {
    outcome: Receiver<Outcome<T>>,
    cancellation: Cancellation,
}

impl<T: Send + 'static> Job<T> {
    /// With 0 `threads`, there is one for each core. No pool outlives its job, so jobs may run side
    /// by side, and in a process that was forked after one.
    pub(super) fn start(
        threads: usize,
        work: impl FnOnce() -> anyhow::Result<T> + Send + 'static,
    ) -> Result<Self, Failure> {
        let cancellation = Cancellation::default();
        let flag = cancellation.clone();
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(threads)
            .stack_size(STACK_BYTES)
            .start_handler(move |_| flag.watch())
            .build()
            .context("cannot start the threads")?;
        let (sender, outcome) = mpsc::channel();
        pool.spawn(move || {
            let (ended, warnings) = console::keeping(|| catch_unwind(AssertUnwindSafe(work)));
            let result = ended.map_or_else(|panic| Err(fault(&*panic)), |result| Ok(result?));
            // The caller may have stopped waiting.
            let _ = sender.send(Outcome { warnings, result });
        });
        Ok(Self {
            outcome,
            cancellation,
        })
    }

    /// Its outcome, if it ends within this time.
    pub fn wait(&mut self, time: Duration) -> Option<Outcome<T>> {
        self.outcome.recv_timeout(time).ok()
    }

    /// Stops it, and waits for its threads to let go, unless they are blocked on a stream.
    pub fn cancel(mut self) {
        self.cancellation.cancel();
        self.wait(Duration::from_secs(1));
    }
}

fn fault(panic: &(dyn Any + Send)) -> Failure {
    let text = panic.downcast_ref::<String>().map(String::as_str);
    let text = text.or(panic.downcast_ref().copied()).unwrap_or_default();
    Failure::Message(format!("internal error: {text}"))
}
