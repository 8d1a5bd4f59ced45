//! Lines that a power loss, a restart or noise has damaged.

use crate::data::Place;
use crate::output::escape::counted;
use crate::{Notice, NoticeKind};

/// The damaged lines of one file that have been left out.
#[derive(Clone, Default)]
pub(super) struct Damage {
    pub cut_start: Option<u64>,
    pub cut_end: Option<u64>,
    /// The first of those in mid-file, and their number.
    skipped: Option<(u64, usize)>,
}

impl Damage {
    pub fn skip(&mut self, line: u64) {
        self.skipped.get_or_insert((line, 0)).1 += 1;
    }

    pub fn notices(&self, file: &Place) -> impl Iterator<Item = Notice> {
        let cut = |line: Option<u64>, which| {
            let place = file.at(line?);
            Some(format!(
                "{place}: the {which} line is cut short, and is left out"
            ))
        };
        let skipped = self.skipped.map(|(first, count)| {
            let lines = counted(count, "damaged line");
            format!("{file}: left out {lines}, from line {first} on")
        });
        let messages = [
            cut(self.cut_start, "first"),
            skipped,
            cut(self.cut_end, "last"),
        ];
        (messages.into_iter().flatten()).map(|message| Notice::new(NoticeKind::LeftOut, message))
    }
}
