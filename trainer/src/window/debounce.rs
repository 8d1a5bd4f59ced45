//! Runs the device's debouncer over what a model has said of some windows.

use aid_runtime::internal::Alarm;
use aid_runtime::stream::{Debouncer, Fault, Plan};

use crate::data::FeaturePlan;
use crate::measure::Course;

/// How a device comes to a window.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Entry {
    AtTheStart,
    AfterTheLast,
    /// A block of time starts mid-recording, where a device would long have settled.
    Settled,
}

/// What a model says of one label in one window.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Verdict {
    Off,
    /// Not enough to turn the label on, but enough to keep it on.
    Near,
    On,
}

impl Verdict {
    pub fn new(is_tagged: bool, is_above_release: bool) -> Self {
        match (is_tagged, is_above_release) {
            (true, _) => Self::On,
            (false, true) => Self::Near,
            (false, false) => Self::Off,
        }
    }
}

/// Some windows in the order in which a device sees them.
pub(crate) struct Sequence {
    section: Vec<u8>,
    /// For each, how it is entered and its fault.
    pub steps: Vec<(Entry, Option<Fault>)>,
}

impl Sequence {
    pub fn new(plan: &FeaturePlan, steps: Vec<(Entry, Option<Fault>)>) -> Self {
        let section = plan.encode();
        Self { section, steps }
    }

    /// The windows of a course, without faults.
    pub fn along(plan: &FeaturePlan, course: &Course) -> Self {
        let mut steps = vec![(Entry::AfterTheLast, None); course.windows.len()];
        for stretch in &course.stretches {
            steps[stretch.windows.start].0 = match stretch.rows.start {
                0 => Entry::AtTheStart,
                _ => Entry::Settled,
            };
        }
        Self::new(plan, steps)
    }

    /// Whether one label is on after each window, with these counts to turn it on and off.
    pub fn debounce(&self, counts: (u8, u8), verdict: impl Fn(usize) -> Verdict) -> Vec<bool> {
        let ((on_after, off_after), mut memory) = (counts, [0]);
        let alarm = [Alarm {
            release: 0,
            on_after,
            off_after,
        }
        .emit()];
        let mut debouncer = Plan::from_bytes(&self.section)
            .and_then(|plan| Debouncer::new(&plan, 1, &mut memory))
            .expect("the plan is sound, and a word holds a label");
        let state = |(window, &(entry, fault)): (usize, &(Entry, _))| {
            if entry != Entry::AfterTheLast {
                debouncer.reset();
            }
            let said = verdict(window);
            for _ in 0..if entry == Entry::Settled { on_after } else { 1 } {
                debouncer.count(
                    &alarm,
                    fault,
                    |_| said == Verdict::On,
                    |_, _| said == Verdict::Near,
                );
            }
            debouncer.is_on(0)
        };
        self.steps.iter().enumerate().map(state).collect()
    }
}
