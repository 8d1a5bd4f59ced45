//! What the user sees beside the results: notices and the progress bar, on standard error.

use std::cell::RefCell;
use std::fmt::Display;
use std::io::{self, Write};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};

use crate::command::advice::with_flags;
use crate::{Notice, Progress};

thread_local! {
    static KEPT: RefCell<Option<Vec<String>>> = const { RefCell::new(None) };
}

/// Runs `work` without showing anything, and gives its warnings.
pub fn keeping<T>(work: impl FnOnce() -> T) -> (T, Vec<String>) {
    KEPT.set(Some(Vec::new()));
    (work(), KEPT.take().unwrap_or_default())
}

/// Shows each notice on a line of its own.
pub fn warn(notices: &[Notice]) {
    (notices.iter()).for_each(|notice| warning(with_flags(notice, notice.settings())));
}

pub fn warning(message: impl Display) {
    KEPT.with_borrow_mut(|kept| match kept {
        Some(kept) => kept.push(message.to_string()),
        // A closed standard error is no reason to stop the work.
        None => drop(writeln!(io::stderr(), "warning: {message}")),
    });
}

/// Writes `value` as the one JSON object on standard output.
pub fn print_json(value: &serde_json::Value) -> anyhow::Result<()> {
    Ok(writeln!(io::stdout(), "{value:#}")?)
}

/// A progress bar that shows only on a terminal, and leaves nothing behind when dropped.
pub struct Bar(ProgressBar);

impl Bar {
    pub fn new() -> Self {
        if KEPT.with_borrow(Option::is_some) {
            return Self(ProgressBar::hidden());
        }
        let style = ProgressStyle::with_template("{msg} {wide_bar} {percent:>3}% {eta:>4} left")
            .expect("the template is valid");
        Self(ProgressBar::no_length().with_style(style))
    }
}

impl Progress for Bar {
    fn begin(&self, stage: &str, steps: u64) {
        if self.0.is_hidden() {
            return;
        }
        self.0.set_length(steps);
        self.0.reset();
        self.0.set_message(stage.to_owned());
        self.0.enable_steady_tick(Duration::from_millis(250));
    }

    fn advance(&self, steps: u64) {
        self.0.inc(steps);
    }
}

impl Drop for Bar {
    fn drop(&mut self) {
        self.0.finish_and_clear();
    }
}
