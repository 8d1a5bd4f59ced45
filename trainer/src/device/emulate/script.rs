//! What the firmware is given, and what the host expects it to answer.

use std::ops::ControlFlow;
use std::path::PathBuf;

use aid_runtime::stream::{Event, whole};

use super::EmulateOptions;
use crate::Notice;
use crate::data::Row;
use crate::dataset::{Example, Examples, Step};
use crate::device::DeviceError;
use crate::model::{Model, Weights};
use crate::window::{self, Seam};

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

/// The type of a firmware's input.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Numbers {
    /// `f32`.
    Floats,
    /// `i32`, when the weights are integers and the data is whole numbers.
    Integers,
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
    rows: Vec<(usize, Seam)>,
    /// For each example, how many rows have been given when it is complete.
    ends: Vec<usize>,
    answers: Vec<u8>,
}

impl Script {
    /// Runs the data through the model.
    pub fn record(
        model: &Model,
        paths: &[PathBuf],
        options: &EmulateOptions,
    ) -> Result<Self, DeviceError> {
        let plan = window::plan(model);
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
        let limit = options.limit.unwrap_or(usize::MAX);
        let mut on = vec![false; model.schema().labels.len()];
        script.notices = Examples::open(model, paths, &options.read)?.replay(|step| {
            match step {
                Step::Sample(..) if script.rows.len() == limit => {
                    return Ok(ControlFlow::Break(()));
                }
                Step::Sample(sample, seam) => {
                    script.add_row(Row::Dense(sample), seam);
                    if seam == Seam::Recording {
                        on.fill(false);
                    }
                }
                Step::Example(window) if plan.is_some() => script.add_window(&window, &mut on),
                Step::Example(example) => {
                    script.add_row(example.row, Seam::None);
                    script.add_answer(&example);
                    if script.rows.len() >= limit {
                        return Ok(ControlFlow::Break(()));
                    }
                }
            }
            Ok::<_, DeviceError>(ControlFlow::Continue(()))
        })?;

        let rows = script.rows.len();
        if script.ends.is_empty() {
            return Err(DeviceError::NoExamples(match plan {
                Some(plan) => format!(
                    "{rows} rows complete no window of {} samples; give more, or raise --limit",
                    plan.window()
                ),
                None => "the data has no rows".to_owned(),
            }));
        }
        let is_whole = |x: f32| x.is_nan() || (x.fract() == 0.0 && x.abs() < i32::MAX as f32);
        let integers = match plan {
            Some(plan) => plan.is_integer(),
            None => model.weights() != Weights::F32 && script.cells.iter().all(|c| is_whole(c.1)),
        };
        if integers {
            script.numbers = Numbers::Integers;
        }
        // A radial basis needs every feature.
        if plan.is_none() && model.prototypes() == 0 && 4 * script.cells.len() < rows * script.width
        {
            script.layout = Layout::Sparse;
        }
        Ok(script)
    }

    fn add_row(&mut self, row: Row<'_>, seam: Seam) {
        row.for_each(|index, value| {
            if value.to_bits() != 0 {
                self.cells.push((index as u32, value));
            }
        });
        self.rows.push((self.cells.len(), seam));
    }

    fn add_answer(&mut self, example: &Example<'_>) {
        let prediction = example.prediction();
        put(&mut self.answers, prediction.sum_bits().iter().copied());
        put(&mut self.answers, prediction.tags().map(u32::from));
        self.ends.push(self.rows.len());
    }

    /// `on` follows the events, which the firmware's debounced tags must then match.
    fn add_window(&mut self, window: &Example<'_>, on: &mut [bool]) {
        self.add_answer(window);
        let fault = window.fault();
        let fault = fault.map(|fault| [1 + fault.channel as u32, fault.kind as u32]);
        put(&mut self.answers, fault.unwrap_or_default());
        for event in window.events() {
            match event {
                Event::On(label) => on[label] = true,
                Event::Off(label) => on[label] = false,
            }
        }
        put(&mut self.answers, on.iter().map(|&on| on.into()));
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
        let bits = |value: f32| match self.numbers {
            Numbers::Floats => value.to_bits(),
            Numbers::Integers => whole(value).cast_unsigned(),
        };
        let (mut input, mut dense) = (Vec::new(), vec![0; self.width]);
        put(&mut input, [stack as u32]);
        for (cells, seam) in self.rows().take(self.rows_for(examples)) {
            if self.layout == Layout::Sparse {
                put(&mut input, [cells.len() as u32]);
                put(
                    &mut input,
                    cells.iter().flat_map(|&(index, x)| [index, bits(x)]),
                );
                continue;
            }
            if self.layout == Layout::Samples {
                let word = match seam {
                    Seam::None => 0,
                    Seam::Gap => 1,
                    Seam::Recording => 2,
                };
                put(&mut input, [word]);
            }
            dense.fill(0);
            (cells.iter()).for_each(|&(index, x)| dense[index as usize] = bits(x));
            put(&mut input, dense.iter().copied());
        }
        input
    }

    fn rows(&self) -> impl Iterator<Item = (&[(u32, f32)], Seam)> {
        let mut start = 0;
        (self.rows.iter())
            .map(move |&(end, seam)| (&self.cells[std::mem::replace(&mut start, end)..end], seam))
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
