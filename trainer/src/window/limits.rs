//! Learns what each channel does in training, so that the device can tell a sensor fault.

use aid_runtime::stream::Trigger;

use super::builder::UNLIMITED;
use crate::data::{FeaturePlan, Window, Windows};

/// The plan of a model that is trained on the examples with these sorted indices. A plan that comes
/// from a model stays as it is.
pub(crate) fn trained_plan(windows: &Windows, training: &[usize], trigger: Trigger) -> FeaturePlan {
    let mut plan = windows.plan.clone();
    if plan.trigger.is_some() {
        return plan;
    }
    let mut ranges = vec![(f32::INFINITY, f32::NEG_INFINITY); plan.channels.len()];
    // For each channel its latest value, that value's place, and the last place with another.
    let mut recent = vec![(f32::NAN, None, None); plan.channels.len()];
    let mut done = (0, 0);
    plan.channels
        .iter_mut()
        .for_each(|channel| channel.watched = true);
    // One pass over the rows that the examples cover, however much they overlap.
    for Window {
        recording, start, ..
    } in windows.of(training.iter().copied())
    {
        let rows = done.max((recording, start)).1..start + plan.window;
        let samples = windows.recordings[recording].samples(rows.clone());
        for (row, sample) in rows.zip(samples.chunks(ranges.len())) {
            for (channel, &value) in sample.iter().enumerate().filter(|(_, v)| v.is_finite()) {
                let ((low, high), (latest, at, other)) = (ranges[channel], recent[channel]);
                ranges[channel] = (low.min(value), high.max(value));
                let other = if value == latest { other } else { at };
                recent[channel] = (value, Some((recording, row)), other);
            }
        }
        done = (recording, start + plan.window);
        for (channel, &(.., other)) in plan.channels.iter_mut().zip(&recent) {
            channel.watched &= other >= Some((recording, start));
        }
    }
    for (channel, (low, high)) in plan.channels.iter_mut().zip(ranges) {
        channel.range = match (high - low) / 2.0 {
            // A channel that never varied has no weight, so no value of it can mislead.
            ..=0.0 => UNLIMITED,
            margin => [low - margin, high + margin].map(f64::from),
        };
        channel.watched &= channel.range != UNLIMITED;
    }
    plan.trigger = Some(trigger);
    plan
}
