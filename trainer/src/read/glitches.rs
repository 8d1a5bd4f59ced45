//! Finds values that lie far from all the rest of their column, as a failed reading does.
//!
//! One of them is enough to bend a linear model, and to widen the range that a device trusts.

use crate::data::{Features, Schema, Table};
use crate::output::escape::quoted;
use crate::{Notice, NoticeKind};

/// At either end of a column, one value in so many may be a glitch.
const ONE_IN: usize = 100;
const MOST: usize = 64;

/// A glitch is this many times further from the rest than the rest is wide.
const FAR: f32 = 25.0;
/// Or this many times, if no other value lies on the way, as with a sensor's code for an error.
const FAR_IF_ALONE: f32 = 10.0;

/// The highest values so far, the highest first, each with its row.
#[derive(Clone, Default)]
struct Highest(Vec<(f32, usize)>);

impl Highest {
    #[inline]
    fn offer(&mut self, value: f32, row: usize, keep: usize) {
        if (self.0.get(keep - 1)).map_or(!value.is_nan(), |&(least, _)| value > least) {
            self.0.truncate(keep - 1);
            let place = self.0.partition_point(|&(other, _)| other >= value);
            self.0.insert(place, (value, row));
        }
    }
}

/// Warns of the first column that has one. Sparse columns are mostly counts, whose tails are long.
pub(super) fn find(table: &Table, schema: &Schema) -> Option<Notice> {
    let Features::Dense(x) = &table.features else {
        return None;
    };
    let keep = 1 + (x.nrows() / ONE_IN).min(MOST);
    let mut ends = vec![[Highest::default(), Highest::default()]; x.ncols()];
    for (row, values) in x.rows().into_iter().enumerate() {
        for ([top, bottom], &value) in ends.iter_mut().zip(values) {
            top.offer(value, row, keep);
            bottom.offer(-value, row, keep);
        }
    }
    let glitch = |(column, [top, bottom]): (usize, &[Highest; 2])| {
        let (high, low) = (top.0.get(keep - 1)?.0, -bottom.0.get(keep - 1)?.0);
        let is_far = |Highest(end): &&Highest| {
            let widths = |value: f32| (value - end[keep - 1].0) / (high - low);
            let is_alone = (end.iter()).all(|&(it, _)| it == end[0].0 || widths(it) < 1.0);
            widths(end[0].0) > if is_alone { FAR_IF_ALONE } else { FAR }
        };
        let end = [top, bottom].into_iter().find(is_far)?;
        (low < high).then_some((end.0[0].1, column, low, high))
    };
    let mut glitches = ends.iter().enumerate().filter_map(glitch);
    let (row, column, low, high) = glitches.next()?;
    let more = match glitches.count() {
        0 => String::new(),
        more => format!(", and {more} more columns have the like"),
    };
    let message = format!(
        "{}: {} is {}, though nearly all its values lie from {low} to {high}{more}; if that is a \
         failed reading, empty the cell, as one such value can spoil a model",
        table.place(row),
        quoted(&schema.inputs()[column]),
        x[[row, column]],
    );
    Some(Notice::new(NoticeKind::Values, message))
}
