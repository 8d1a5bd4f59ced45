//! What the firmware is given, and what the host expects it to answer.

use std::ops::ControlFlow::{Break, Continue};
use std::path::PathBuf;

use aid_runtime::stream::whole;

use super::DeviceError;
use crate::Notice;
use crate::data::{Numbers, Row};
use crate::load::DataError;
use crate::model::{Model, Weights};
use crate::predict::{Example, Examples, Step};
use crate::read::ReadOptions;
use crate::window::Boundary;

/// How a firmware is given its input.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Layout {
    /// Every feature of an example.
    Dense,
    /// The index and value of each feature that is not zero, when fewer than a quarter are.
    Sparse,
    /// The raw samples of a log, one by one.
    Samples,
}

/// Shows the data as firmware gets it, until `has_enough`: a table's row is a window of one sample.
pub(crate) fn feed(
    model: &Model,
    paths: &[PathBuf],
    read: &ReadOptions,
    mut has_enough: impl FnMut(Step<'_>) -> bool,
) -> Result<Vec<Notice>, DataError> {
    Examples::open(model, paths, read)?.replay(|step| {
        let stop = match &step {
            Step::Example(example) if model.plan().is_none() => {
                has_enough(Step::Sample(example.row, Boundary::None)) || has_enough(step)
            }
            _ => has_enough(step),
        };
        Ok(if stop { Break(()) } else { Continue(()) })
    })
}

/// The word that holds `value` in firmware with such `numbers`.
pub(crate) fn bits(value: f32, numbers: Numbers) -> u32 {
    match numbers {
        Numbers::Floats => value.to_bits(),
        Numbers::Integers => whole(value).cast_unsigned(),
    }
}

/// The data as the host has run it.
pub(super) struct Script {
    pub layout: Layout,
    pub numbers: Numbers,
    pub notices: Vec<Notice>,
    width: usize,
    /// The index and value of all that is not +0, row after row.
    cells: Vec<(u32, f32)>,
    /// For each row, where its cells end and how it follows the row before.
    rows: Vec<(usize, Boundary)>,
    /// For each example, how many rows have been given when it is complete.
    ends: Vec<usize>,
    answers: Vec<u8>,
}

impl Script {
    /// Runs the data through the model.
    pub fn record(
        model: &Model,
        paths: &[PathBuf],
        read: &ReadOptions,
        limit: Option<usize>,
    ) -> Result<Self, DeviceError> {
        let plan = model.plan();
        let mut script = Self {
            layout: plan.map_or(Layout::Dense, |_| Layout::Samples),
            numbers: Numbers::Floats,
            notices: Vec::new(),
            width: model.schema().width(),
            cells: Vec::new(),
            rows: Vec::new(),
            ends: Vec::new(),
            answers: Vec::new(),
        };
        let limit = limit.unwrap_or(usize::MAX);
        script.notices = feed(model, paths, read, |step| match step {
            Step::Sample(..) if plan.is_some() && script.rows.len() == limit => true,
            Step::Sample(row, boundary) => {
                script.add_row(row, boundary);
                false
            }
            Step::Example(example) => {
                script.add_answer(&example);
                plan.is_none() && script.rows.len() >= limit
            }
        })?;

        let rows = script.rows.len();
        if script.ends.is_empty() {
            return Err(DeviceError::NoExamples(match plan {
                Some(plan) => format!(
                    "{rows} rows complete no window of {} samples; give more, or raise the limit",
                    plan.window
                ),
                None => "the data has no rows".to_owned(),
            }));
        }
        let is_whole = |x: f32| x.is_nan() || (x.fract() == 0.0 && x.abs() < i32::MAX as f32);
        let integers = match plan {
            Some(plan) => plan.numbers == Numbers::Integers,
            None => model.weights() != Weights::F32 && script.cells.iter().all(|c| is_whole(c.1)),
        };
        if integers {
            script.numbers = Numbers::Integers;
        }
        let needs_all = model.is_expanded() || model.flags_unfamiliar();
        if plan.is_none() && !needs_all && 4 * script.cells.len() < rows * script.width {
            script.layout = Layout::Sparse;
        }
        Ok(script)
    }

    fn add_row(&mut self, row: Row<'_>, boundary: Boundary) {
        row.for_each(|index, value| {
            if value.to_bits() != 0 {
                self.cells.push((index as u32, value));
            }
        });
        self.rows.push((self.cells.len(), boundary));
    }

    fn add_answer(&mut self, example: &Example<'_>) {
        let (prediction, answers) = (example.prediction(), &mut self.answers);
        put(answers, prediction.sum_bits().iter().copied());
        put(answers, prediction.tags().map(u32::from));
        put(answers, example.is_unfamiliar().map(u32::from));
        if self.layout == Layout::Samples {
            let fault = example.fault();
            let fault = fault.map(|fault| [1 + fault.channel as u32, fault.kind as u32]);
            put(answers, fault.unwrap_or_default());
            let labels = 0..prediction.labels();
            put(answers, labels.map(|label| example.is_tagged(label).into()));
        }
        self.ends.push(self.rows.len());
    }

    pub fn examples(&self) -> usize {
        self.ends.len()
    }

    /// The rows that the first `examples` take, of which there must be at least one.
    pub fn rows_for(&self, examples: usize) -> usize {
        self.ends[examples - 1]
    }

    /// The most cells in one row.
    pub fn longest_row(&self) -> usize {
        self.rows().map(|(cells, _)| cells.len()).max().unwrap_or(0)
    }

    /// The bytes that the firmware must write for each example.
    pub fn answers(&self) -> impl Iterator<Item = &[u8]> {
        self.answers.chunks(self.answers.len() / self.examples())
    }

    /// What `harness::link` reads for the first `examples`.
    pub fn input(&self, examples: usize, stack: Stack) -> Vec<u8> {
        let bits = |value| bits(value, self.numbers);
        let (mut input, mut dense) = (Vec::new(), vec![0; self.width]);
        put(&mut input, [stack as u32]);
        for (cells, boundary) in self.rows().take(self.rows_for(examples)) {
            if self.layout == Layout::Sparse {
                put(&mut input, [cells.len() as u32]);
                let pairs = cells.iter().flat_map(|&(index, x)| [index, bits(x)]);
                put(&mut input, pairs);
                continue;
            }
            if self.layout == Layout::Samples {
                let word = match boundary {
                    Boundary::None => 0,
                    Boundary::Gap => 1,
                    Boundary::Recording => 2,
                };
                put(&mut input, [word]);
            }
            dense.fill(0);
            (cells.iter()).for_each(|&(index, x)| dense[index as usize] = bits(x));
            put(&mut input, dense.iter().copied());
        }
        input
    }

    fn rows(&self) -> impl Iterator<Item = (&[(u32, f32)], Boundary)> {
        let mut start = 0;
        (self.rows.iter()).map(move |&(end, boundary)| {
            let start = std::mem::replace(&mut start, end);
            (&self.cells[start..end], boundary)
        })
    }
}

/// Whether the firmware paints its stack, which would swamp a trace.
#[derive(Clone, Copy)]
pub(super) enum Stack {
    Ignored = 0,
    Measured = 1,
}

fn put(bytes: &mut Vec<u8>, words: impl IntoIterator<Item = u32>) {
    bytes.extend(words.into_iter().flat_map(u32::to_le_bytes));
}
