//! What the samples of each channel are like, from a part of the training windows.

use crate::data::{Window, Windows};

/// So many windows are looked at, and of each so many samples in a row.
const WINDOWS: usize = 1024;
const SAMPLES: usize = 32;

/// The percentiles at which samples are counted.
const PERCENTILES: [usize; 5] = [10, 25, 50, 75, 90];

/// One channel.
pub(super) struct Survey {
    /// Its distinct percentiles.
    pub levels: Vec<f64>,
    pub deviation: f64,
    /// An amplitude well below the sensor's resolution. Without it, the logarithm of a window that
    /// happens to be constant would be far from all others.
    pub floor: f64,
}

pub(super) fn channels(windows: &Windows, examples: &[usize]) -> Vec<Survey> {
    let plan = &windows.plan;
    let (length, mut sample) = (plan.window.min(SAMPLES), vec![0.0; plan.channels.len()]);
    let mut values = vec![Vec::new(); sample.len()];
    let every = examples.len().div_ceil(WINDOWS).max(1);
    let seen = windows.of(examples.iter().copied().step_by(every));
    for (
        turn,
        Window {
            recording, start, ..
        },
    ) in seen.into_iter().enumerate()
    {
        // Clips that all start in silence are looked at in other places too.
        let first = start + turn * SAMPLES % (plan.window - length + 1);
        for row in first..first + length {
            windows.recordings[recording]
                .sample(row)
                .write_to(&mut sample);
            for (values, &value) in values.iter_mut().zip(&sample) {
                values.extend(value.is_finite().then_some(f64::from(value)));
            }
        }
    }
    values.into_iter().map(Survey::of).collect()
}

impl Survey {
    fn of(mut values: Vec<f64>) -> Self {
        let count = values.len().max(1) as f64;
        let mean = values.iter().sum::<f64>() / count;
        let deviation = (values.iter().map(|x| (x - mean).powi(2)).sum::<f64>() / count).sqrt();
        values.sort_by(f64::total_cmp);
        let percentile = |percent: &usize| values.get(values.len() * percent / 100).copied();
        let mut levels: Vec<_> = PERCENTILES.iter().filter_map(percentile).collect();
        levels.dedup();
        let steps = values.windows(2).map(|pair| pair[1] - pair[0]);
        let resolution = steps.filter(|&step| step > 0.0).reduce(f64::min);
        // The step from off to on is no resolution, and unrounded values have none.
        let resolution = resolution
            .unwrap_or(0.0)
            .clamp(deviation / 4096.0, deviation);
        Self {
            levels,
            deviation,
            floor: resolution / 16.0,
        }
    }
}
