//! The inputs that firmware carries: the cases of its self-test, and a recording to play.
//!
//! An input is the features of a row, or the samples of one window, one after the other.

use std::collections::{HashSet, VecDeque};
use std::mem::replace;
use std::path::PathBuf;

use super::ExportError;
use super::facts::checksum;
use crate::Notice;
use crate::data::Numbers;
use crate::emulate::{self, feed};
use crate::model::Model;
use crate::predict::{Step, Tagger};
use crate::read::ReadOptions;
use crate::window::Boundary;

/// The number of values in one input.
pub(super) fn length(model: &Model) -> usize {
    model.schema().width() * model.plan().map_or(1, |plan| plan.window)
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
    let width = model.schema().width();
    let notices = feed(model, paths, options, |step| {
        match step {
            Step::Sample(sample, _) => {
                latest.drain(..width);
                latest.extend(sample.to_vec(width));
            }
            Step::Example(example) => {
                let is_novel = sets.insert(example.prediction().tags().collect::<Vec<_>>());
                let inputs = if is_novel { &mut novel } else { &mut repeats };
                if inputs.len() < count {
                    inputs.push(latest.clone().into());
                }
                seen += 1;
            }
        }
        novel.len() == count || seen >= SEARCHED.max(count)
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
    let width = model.schema().width();
    let notices = feed(model, paths, options, |step| {
        match step {
            Step::Sample(sample, Boundary::None) => values.extend(sample.to_vec(width)),
            Step::Sample(sample, _) if examples == 0 => values = sample.to_vec(width),
            Step::Sample(..) => return true,
            Step::Example(_) if examples > 0 && values.len() > VALUES => return true,
            Step::Example(_) => (examples, end) = (examples + 1, values.len()),
        }
        examples == EXAMPLES
    })?;
    values.truncate(end);
    if examples == 0 {
        return Err(ExportError::NoExamples);
    }
    Ok((values, notices))
}

/// The bits of `values`, in the type that the firmware gives to the model.
pub(super) fn bits(model: &Model, values: &[f32]) -> Vec<u32> {
    let numbers = model.plan().map_or(Numbers::Floats, |plan| plan.numbers);
    values.iter().map(|&x| emulate::bits(x, numbers)).collect()
}

/// The words that the runtime's self-test reads: the model's checksum, and each input with what
/// the host says of it.
pub(super) fn self_test(model: &Model, inputs: &[Vec<f32>]) -> Result<Vec<u32>, ExportError> {
    let mut words = vec![checksum(model)];
    let (mut predictor, mut memory) = (model.predictor(), Vec::new());
    let (mut tagger, width) = (Tagger::new(model, &mut memory), model.schema().width());
    for input in inputs {
        let prediction = match &mut tagger {
            None => predictor.predict(input)?,
            Some(tagger) => {
                // Each input is exactly one window, and a stride may be longer than that.
                let (earlier, last) = input.split_at(input.len() - width);
                let mut boundary = Boundary::Gap;
                for sample in earlier.chunks(width) {
                    tagger.push(sample, replace(&mut boundary, Boundary::None))?;
                }
                let window = tagger.push(last, boundary)?;
                window.expect("it is complete").prediction
            }
        };
        words.extend(bits(model, input));
        words.extend(prediction.sum_bits());
        words.extend(prediction.tags().map(u32::from));
    }
    Ok(words)
}
