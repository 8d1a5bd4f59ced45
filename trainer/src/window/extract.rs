//! The features of windows, from the runtime's stream.

use aid_runtime::stream::{Fault, Plan, Sample, Stream, whole};
use ndarray::Array2;

use crate::data::{FeaturePlan, Features, Numbers, Recording, Window};
use crate::{Progress, parallel};

/// A type of sample that stands for the host's `f32` values.
pub(crate) trait HostSample: Sample {
    fn from_host(value: f32) -> Self;
    fn to_host(self) -> f32;
}

impl HostSample for f32 {
    fn from_host(value: f32) -> Self {
        value
    }

    fn to_host(self) -> f32 {
        self
    }
}

impl HostSample for i32 {
    fn from_host(value: f32) -> Self {
        whole(value)
    }

    fn to_host(self) -> f32 {
        self as f32
    }
}

/// The features and the fault of each window. They depend on the window's own samples alone, so
/// each window can have a stream to itself and still get a device's bits.
pub(crate) fn extract(
    recordings: &[Recording],
    plan: &FeaturePlan,
    windows: &[Window],
) -> (Features, Vec<Option<Fault>>) {
    extract_with_progress(recordings, plan, windows, &())
}

/// A step is a window.
pub(super) fn extract_with_progress(
    recordings: &[Recording],
    plan: &FeaturePlan,
    windows: &[Window],
    progress: &dyn Progress,
) -> (Features, Vec<Option<Fault>>) {
    const BATCH: usize = 64;
    let (section, width) = (plan.encode(), plan.features.len());
    let extract_batch = match plan.numbers {
        Numbers::Floats => extract_batch::<f32>,
        Numbers::Integers => extract_batch::<i32>,
    };
    let sampler = plan.sampler();
    let plan = Plan::from_bytes(&section).expect("the plan was checked when it was made");
    let mut features = vec![0.0; windows.len() * width];
    let batches = windows
        .chunks(BATCH)
        .zip(features.chunks_mut(BATCH * width));
    let faults = parallel::map(batches, |(windows, out)| {
        let faults = extract_batch(recordings, (plan, &sampler), windows, out);
        progress.advance(windows.len() as u64);
        faults
    })
    .concat();
    let features = Array2::from_shape_vec((windows.len(), width), features);
    (
        Features::Dense(features.expect("the shape is the length")),
        faults,
    )
}

fn extract_batch<S: HostSample>(
    recordings: &[Recording],
    (plan, sampler): (Plan<'_>, &impl Fn(usize, f32) -> f32),
    windows: &[Window],
    out: &mut [f32],
) -> Vec<Option<Fault>> {
    const BLOCK: usize = 256;
    const FITS: &str = "the memory and the samples are the plan's own";
    let (mut memory, mut faults) = (vec![0; plan.memory_words()], Vec::new());
    let mut stream = Stream::new(plan, &mut memory).expect(FITS);
    let mut converted = Vec::new();
    for (window, out) in windows.iter().zip(out.chunks_mut(plan.features())) {
        stream.restart();
        let end = window.start + plan.window();
        for start in (window.start..end).step_by(BLOCK) {
            let samples = recordings[window.recording].samples(start..end.min(start + BLOCK));
            converted.clear();
            for sample in samples.chunks(plan.channels()) {
                let convert = |(channel, &value)| S::from_host(sampler(channel, value));
                converted.extend(sample.iter().enumerate().map(convert));
            }
            if let Some(complete) = stream.push_block(&mut &converted[..]).expect(FITS) {
                (out.iter_mut().zip(complete.features)).for_each(|(out, x)| *out = x.to_host());
                faults.push(complete.fault);
            }
        }
    }
    faults
}
