//! Stops long work from another thread.
//!
//! Work that is cancelled unwinds from its next [`check`], as from a panic but without a message.
//! So no function on the way needs an error for it, and nothing half done is ever returned.

use std::cell::OnceCell;
use std::panic::resume_unwind;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

thread_local! {
    static WATCHED: OnceCell<Cancellation> = const { OnceCell::new() };
}

/// A flag that the threads of one piece of work share.
#[derive(Clone, Default)]
pub(crate) struct Cancellation(Arc<AtomicBool>);

impl Cancellation {
    /// Makes this thread heed the flag for the rest of its life.
    pub fn watch(&self) {
        WATCHED.with(|watched| drop(watched.set(self.clone())));
    }

    pub fn cancel(&self) {
        self.0.store(true, Relaxed);
    }
}

/// Every loop that may take long calls this, while it holds no lock that another task needs.
#[inline]
pub(crate) fn check() {
    if WATCHED.with(|watched| watched.get().is_some_and(|flag| flag.0.load(Relaxed))) {
        resume_unwind(Box::new("the work was cancelled"));
    }
}
