//! The sections that a tagger reads.

use super::window::WindowSection;
use super::{AlarmRecord, ModelFile};

/// The compiler finds and checks these for a built-in model, so that firmware has no code to.
#[derive(Clone, Copy, Debug)]
pub struct Streaming<'a> {
    pub(crate) window: WindowSection<'a>,
    pub(crate) alarms: &'a [AlarmRecord],
}

impl<'a> Streaming<'a> {
    /// `None` without a sound window section.
    pub const fn of(file: ModelFile<'a>) -> Option<Self> {
        Some(Self {
            window: some!(WindowSection::parse(some!(file.window_section()))),
            alarms: file.alarms(),
        })
    }
}
