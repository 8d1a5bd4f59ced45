//! Counts sensor faults by channel, and says what they did to the tags.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use aid_runtime::stream::{Fault, FaultKind};
use serde::{Deserialize, Serialize};

use crate::data::{FeaturePlan, Schema};
use crate::output::escape::{counted, quoted};
use crate::{Notice, NoticeKind};

/// Each kind in the order of its bit, with its name in options and in JSON.
pub(super) const KINDS: [(FaultKind, &str); 3] = [
    (FaultKind::Missing, "missing"),
    (FaultKind::Stuck, "stuck"),
    (FaultKind::OutOfRange, "range"),
];

const MOST_NAMED: usize = 4;

/// Some windows, and how many have each fault.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Faults {
    windows: usize,
    /// By channel and kind.
    counts: BTreeMap<(usize, usize), usize>,
}

impl Faults {
    pub fn add(&mut self, fault: Option<Fault>) {
        self.windows += 1;
        if let Some(Fault { channel, kind, .. }) = fault {
            *self.counts.entry((channel, kind as usize)).or_default() += 1;
        }
    }

    pub fn merge(mut self, other: &Self) -> Self {
        self.windows += other.windows;
        for (&fault, count) in &other.counts {
            *self.counts.entry(fault).or_default() += count;
        }
        self
    }

    /// The channel and the kind of the commonest fault, and its share of the windows.
    pub fn commonest(&self) -> Option<(usize, FaultKind, f64)> {
        let (&(channel, kind), &count) = self.counts.iter().max_by_key(|&(_, count)| count)?;
        Some((channel, KINDS[kind].0, count as f64 / self.windows as f64))
    }

    pub fn notice(&self, schema: &Schema, plan: &FeaturePlan) -> Option<Notice> {
        let (channels, mut counts) = (schema.inputs(), Vec::from_iter(&self.counts));
        counts.sort_by_key(|&(_, count)| Reverse(count));
        let mut each = Vec::from_iter(counts.iter().take(MOST_NAMED).map(
            |&(&(channel, kind), count)| {
                let kind = KINDS[kind].0;
                let effect = match plan.holds_on(kind) {
                    true => "no label turns on or off",
                    false => "the tags follow the model",
                };
                format!(
                    "{} is {kind} in {count}, where {effect}",
                    quoted(&channels[channel])
                )
            },
        ));
        each.extend((counts.len() > MOST_NAMED).then(|| "and so on".into()));
        let message = format!(
            "a sensor is at fault in {} of {}: {}",
            self.counts.values().sum::<usize>(),
            counted(self.windows, "window"),
            each.join("; ")
        );
        (!counts.is_empty()).then(|| Notice::new(NoticeKind::SensorFault, message))
    }
}

impl FromIterator<Option<Fault>> for Faults {
    fn from_iter<I: IntoIterator<Item = Option<Fault>>>(windows: I) -> Self {
        let mut faults = Self::default();
        windows.into_iter().for_each(|fault| faults.add(fault));
        faults
    }
}
