//! Finds features that give a label away.

use std::collections::HashMap;

use rand::rngs::ChaCha8Rng;
use rand::{Rng, SeedableRng};

use crate::data::{Schema, Table};
use crate::output::escape::quoted;
use crate::{Notice, NoticeKind, Setting};

/// With fewer examples on either side, a rare word matches a rare label by chance.
const LEAST_EXAMPLES: usize = 3;

/// A set of rows, as the sum of a random number for each: sets are compared in one pass.
#[derive(Clone, Copy, Default)]
struct Fingerprint {
    sum: u64,
    rows: usize,
}

impl Fingerprint {
    fn add(&mut self, other: Self) {
        self.sum = self.sum.wrapping_add(other.sum);
        self.rows += other.rows;
    }
}

/// Warns of features that have one positive value just where a label is on, or just where it is
/// off.
pub(super) fn find(table: &Table, schema: &Schema) -> Option<Notice> {
    // The one positive value of each feature, or NaN once it has had two.
    let mut levels = vec![None::<f32>; table.features.columns()];
    let (mut open, mut features) = (levels.len(), vec![Fingerprint::default(); levels.len()]);
    let (mut random, mut all) = (ChaCha8Rng::seed_from_u64(0), Fingerprint::default());
    let mut labels = vec![all; schema.labels.len()];
    for (rows, set) in table.labels.known() {
        let mut run = Fingerprint::default();
        for row in rows {
            let mark = Fingerprint {
                sum: random.next_u64(),
                rows: 1,
            };
            run.add(mark);
            table.features.row(row).for_each(|input, value| {
                if value > 0.0 {
                    features[input].add(mark);
                    let level = levels[input].get_or_insert(value);
                    if *level != value && !level.is_nan() {
                        (*level, open) = (f32::NAN, open - 1);
                    }
                }
            });
            if open == 0 {
                return None;
            }
        }
        all.add(run);
        let own = labels.iter_mut().zip(set).filter(|(_, on)| **on);
        own.for_each(|(label, _)| label.add(run));
    }
    let mut by_rows = HashMap::new();
    for (name, label) in schema.labels.iter().zip(labels) {
        if label.rows.min(all.rows - label.rows) >= LEAST_EXAMPLES {
            let complement = all.sum.wrapping_sub(label.sum);
            by_rows.insert(label.sum, name);
            by_rows.entry(complement).or_insert(name);
        }
    }
    let inputs = schema.inputs();
    let two_valued = (inputs.iter().zip(features.into_iter().zip(levels)))
        .filter(|(_, (_, level))| level.is_some_and(|level| !level.is_nan()));
    let mut copies = two_valued.filter_map(|(input, (rows, _))| {
        let label = quoted(by_rows.get(&rows.sum)?);
        Some(format!("{} copies the label {label}", quoted(input)))
    });
    let shown: Vec<_> = copies.by_ref().take(4).collect();
    let more = match copies.count() {
        0 => String::new(),
        more => format!(", and {more} more do the like"),
    };
    (!shown.is_empty()).then(|| {
        let message = format!(
            "the feature {}{more}; if the device will not know it, leave it out",
            shown.join(", ")
        );
        Notice::new(NoticeKind::Leak, message).see(&[Setting::Ignore])
    })
}
