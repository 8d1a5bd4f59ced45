//! Finds the column that a log without groups was meant to be grouped by.
//!
//! Taken as a channel, a recording's name gives its labels away to the folds, and tells a device
//! nothing.

use crate::data::{Column, Encoding, Features};
use crate::output::escape;
use crate::read::{Contents, ReadOptions};
use crate::{Notice, NoticeKind, Setting};

/// Names the channels that look like names or numbers of recordings, unless the user has said what
/// they are.
pub(super) fn notice(contents: &Contents, options: &ReadOptions, window: usize) -> Option<Notice> {
    let Contents { schema, table, .. } = contents;
    if table.groups.is_some() {
        return None;
    }
    let (mut names, mut input) = (Vec::new(), 0);
    for Column { name, encoding } in &schema.columns {
        let is_suspect = match encoding {
            Encoding::Categories(_) => !options.categories.contains(name),
            Encoding::Number => {
                !options.numbers.contains(name) && counts_up(&table.features, input, window)
            }
            Encoding::Flag => false,
        };
        names.extend(is_suspect.then_some(name));
        input += encoding.width();
    }
    (!names.is_empty()).then(|| {
        let message = format!(
            "taken as channels, though they may name recordings and so give the labels away: {}; \
             say what they are",
            escape::listed(names)
        );
        let settings = [
            Setting::Group,
            Setting::Ignore,
            Setting::Numbers,
            Setting::Categories,
        ];
        Notice::new(NoticeKind::Leak, message).see(&settings)
    })
}

/// Whether an input holds three or more whole numbers that never decrease, each for a window on
/// average.
fn counts_up(samples: &Features, input: usize, window: usize) -> bool {
    let (mut latest, mut values) = (f32::NEG_INFINITY, 0);
    for row in 0..samples.rows() {
        let value = samples.get(row, input);
        if value.fract() != 0.0 || value < latest {
            return false;
        }
        values += usize::from(value > latest);
        latest = value;
    }
    (3..=samples.rows() / window).contains(&values)
}
