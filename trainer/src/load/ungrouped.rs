//! Finds the column that a log without groups was meant to be grouped by.
//!
//! Taken as a channel, a recording's name gives its labels away to the folds, and tells a device
//! nothing.

use crate::data::{Column, Encoding, Features};
use crate::output::escape;
use crate::read::{Contents, ReadOptions};
use crate::{Notice, NoticeKind, Setting};

/// The channels that look like names or numbers of recordings, unless the user has said what they
/// are. Each has the longest window for which it does.
pub(super) struct Suspects(Vec<(String, usize)>);

impl Suspects {
    pub fn of(contents: &Contents, options: &ReadOptions) -> Self {
        let Contents { schema, table, .. } = contents;
        let (mut suspects, mut input) = (Vec::new(), 0);
        for Column { name, encoding } in schema.columns.iter().filter(|_| table.groups.is_none()) {
            let window = match encoding {
                Encoding::Categories(_) if !options.categories.contains(name) => Some(usize::MAX),
                Encoding::Number if !options.numbers.contains(name) => {
                    rows_a_value(&table.features, input)
                }
                _ => None,
            };
            suspects.extend(window.map(|window| (name.clone(), window)));
            input += encoding.width();
        }
        Self(suspects)
    }

    pub fn notice(&self, window: usize) -> Option<Notice> {
        let suspects = self.0.iter().filter(|&&(_, longest)| window <= longest);
        let names = Vec::from_iter(suspects.map(|(name, _)| name));
        (!names.is_empty()).then(|| {
            let message = format!(
                "taken as channels, though they may name recordings and so give the labels away: {}; \
                 say what they are",
                escape::listed(names)
            );
            let settings = [Setting::Group, Setting::Ignore, Setting::Numbers, Setting::Categories];
            Notice::new(NoticeKind::Leak, message).see(&settings)
        })
    }
}

/// For how many rows each value lasts on average, if an input holds three or more whole numbers
/// that never decrease.
fn rows_a_value(samples: &Features, input: usize) -> Option<usize> {
    let (mut latest, mut values) = (f32::NEG_INFINITY, 0);
    for row in 0..samples.rows() {
        let value = samples.get(row, input);
        if value.fract() != 0.0 || value < latest {
            return None;
        }
        values += usize::from(value > latest);
        latest = value;
    }
    (values >= 3).then(|| samples.rows() / values)
}
