//! Chooses the powers of ten that make integer samples of a log in physical units.

use aid_runtime::internal::window::INTEGER_LIMIT;

use super::bank::vectors;
use crate::data::{Schema, Windows};

/// What becomes of a log with fractions, where the weights are integers.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Fractions {
    /// Its samples are `f32`.
    Kept,
    /// Its samples are integers, by a scale for each channel.
    Scaled,
}

/// For each channel, the decimals that the log gives it, or as many as leave room for four times
/// its largest value. The channels of one vector, sum or difference get the same.
pub(super) fn decimals(windows: &Windows, schema: &Schema) -> Vec<i8> {
    let room = |&size: &f32| libm::log10(f64::from(INTEGER_LIMIT) / 4.0 / f64::from(size));
    let mut most = Vec::from_iter(windows.sizes.iter().map(|size| room(size).floor() as i8));
    let mut needed = vec![(0_i8, 1.0); most.len()];
    for recording in windows.recordings.iter() {
        for row in 0..recording.recorded_rows() {
            recording.sample(row).for_each(|channel, value| {
                let (decimals, scale) = &mut needed[channel];
                let survives =
                    |scale: f64| ((f64::from(value) * scale).round() / scale) as f32 == value;
                while value.is_finite() && *decimals < most[channel] && !survives(*scale) {
                    (*decimals, *scale) = (*decimals + 1, *scale * 10.0);
                }
            });
        }
    }
    let mut needed = Vec::from_iter(needed.into_iter().map(|(decimals, _)| decimals));
    let signals = windows
        .plan
        .features
        .iter()
        .map(|it| it.signal.channels().to_vec());
    let mut joined = Vec::from_iter(vectors(&schema.inputs()).map(Vec::from).chain(signals));
    joined.dedup();
    // One pass joins at least one more link of any chain of pairs.
    for _ in 0..most.len() {
        let before = (needed.clone(), most.clone());
        for channels in &joined {
            let own = || channels.iter().map(|&channel| usize::from(channel));
            let finest = own().map(|k| needed[k]).fold(i8::MIN, i8::max);
            let least = own().map(|k| most[k]).fold(i8::MAX, i8::min);
            own().for_each(|k| (needed[k], most[k]) = (finest, least));
        }
        if (&before.0, &before.1) == (&needed, &most) {
            break;
        }
    }
    needed
        .into_iter()
        .zip(most)
        .map(|(needed, most)| needed.min(most))
        .collect()
}
