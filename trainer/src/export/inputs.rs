//! The inputs that firmware carries: the cases of its self-test, and a recording to play.
//!
//! An input is the features of a row, or the samples of one window, one after the other.

use std::collections::{HashSet, VecDeque};
use std::ops::ControlFlow;
use std::path::PathBuf;

use aid_runtime::stream::whole;

use super::ExportError;
use crate::Notice;
use crate::dataset::{Examples, Step};
use crate::model::Model;
use crate::read::ReadOptions;
use crate::window::{self, Extractor, Seam};

/// The number of values in one input.
pub(super) fn length(model: &Model) -> usize {
    model.schema().width() * window::plan(model).map_or(1, |plan| plan.window())
}

/// Up to `count` inputs from the data, with as many different label sets as its start offers.
pub(super) fn varied(
    model: &Model,
    paths: &[PathBuf],
    options: &ReadOptions,
    count: usize,
) -> Result<(Vec<Vec<f32>>, Vec<Notice>), ExportError> {
    const SEARCHED: usize = 10_000;
    let (count, length) = (count.max(1), length(model));
    let (mut novel, mut repeats, mut sets) = (Vec::new(), Vec::new(), HashSet::new());
    let (mut latest, mut seen) = (VecDeque::from(vec![0.0; length]), 0);
    let reads_log = model.window_section().is_some();
    let notices = Examples::open(model, paths, options)?.replay(|step| {
        match step {
            Step::Sample(sample, _) => {
                latest.drain(..sample.len());
                latest.extend(sample);
            }
            Step::Example(example) => {
                let is_novel = sets.insert(example.prediction().tags().collect::<Vec<_>>());
                let inputs = if is_novel { &mut novel } else { &mut repeats };
                if inputs.len() < count {
                    let input = latest.make_contiguous();
                    if !reads_log {
                        example.row.write_to(input);
                    }
                    inputs.push(input.to_vec());
                }
                seen += 1;
            }
        }
        Ok::<_, ExportError>(stop_if(novel.len() == count || seen >= SEARCHED.max(count)))
    })?;
    let inputs: Vec<_> = novel.into_iter().chain(repeats).take(count).collect();
    if inputs.is_empty() {
        return Err(ExportError::NoExamples);
    }
    Ok((inputs, notices))
}

/// The start of the data: whole examples, of a log without a gap, that a small flash has room for.
pub(super) fn recording(
    model: &Model,
    paths: &[PathBuf],
    options: &ReadOptions,
) -> Result<(Vec<f32>, Vec<Notice>), ExportError> {
    const EXAMPLES: usize = 20;
    const VALUES: usize = (64 << 10) / size_of::<f32>();
    let (mut values, mut examples, mut end) = (Vec::new(), 0, 0);
    let reads_log = model.window_section().is_some();
    let notices = Examples::open(model, paths, options)?.replay(|step| {
        match step {
            Step::Sample(sample, Seam::None) => values.extend(sample),
            Step::Sample(sample, _) if examples == 0 => values = sample.to_vec(),
            Step::Sample(..) => return Ok(ControlFlow::Break(())),
            Step::Example(example) => {
                if !reads_log {
                    values.resize(end + model.features(), 0.0);
                    example.row.write_to(&mut values[end..]);
                }
                if examples > 0 && values.len() > VALUES {
                    return Ok(ControlFlow::Break(()));
                }
                (examples, end) = (examples + 1, values.len());
            }
        }
        Ok::<_, ExportError>(stop_if(examples == EXAMPLES))
    })?;
    values.truncate(end);
    if examples == 0 {
        return Err(ExportError::NoExamples);
    }
    Ok((values, notices))
}

fn stop_if(enough: bool) -> ControlFlow<()> {
    if enough {
        ControlFlow::Break(())
    } else {
        ControlFlow::Continue(())
    }
}

/// The bits of `values`, in the type that the firmware gives to the model.
pub(super) fn bits(model: &Model, values: &[f32]) -> Vec<u32> {
    let bits = match window::plan(model) {
        Some(plan) if plan.is_integer() => |value| whole(value).cast_unsigned(),
        _ => f32::to_bits,
    };
    values.iter().copied().map(bits).collect()
}

/// The words that the runtime's self-test reads: the model's checksum, and each input with what
/// the host says of it.
pub(super) fn self_test(model: &Model, inputs: &[Vec<f32>]) -> Result<Vec<u32>, ExportError> {
    let checksum = model.bytes().last_chunk().expect("a model ends with one");
    let mut words = vec![u32::from_le_bytes(*checksum)];
    let (mut predictor, mut memory) = (model.predictor(), Vec::new());
    for input in inputs {
        let prediction = match window::plan(model) {
            None => predictor.predict(input),
            Some(plan) => {
                let mut extractor = Extractor::new(plan, &mut memory);
                let (earlier, last) = input.split_at(input.len() - plan.channels());
                for sample in earlier.chunks(plan.channels()) {
                    extractor.push(sample);
                }
                let window = extractor.push(last).expect("an input is one window");
                match window.integers {
                    Some(integers) => predictor.predict_integers(integers),
                    None => predictor.predict(window.features),
                }
            }
        }?;
        words.extend(bits(model, input));
        words.extend(prediction.sum_bits());
        words.extend(prediction.tags().map(u32::from));
    }
    Ok(words)
}
