//! Turns a row's cells into a model's inputs and labels.

use std::collections::{BTreeSet, HashMap};

use super::binding::{Binding, Sink};
use super::error::{Cause, ReadError};
use super::number::Notation;
use super::options::{BlankLabel, ReadOptions};
use super::reader::Reader;
use super::tags::Between;
use super::word;
use crate::data::{Encoding, Row, Schema};
use crate::output::escape::listed;
use crate::{Notice, NoticeKind};

/// Whether the labels matter. Prediction goes on whatever their cells hold.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Labels {
    Optional,
    Required,
}

pub(super) struct Encoder {
    pub schema: Schema,
    /// Whether each input may be missing. `None` allows it for all.
    fills: Option<Vec<bool>>,
    pub need: Labels,
    is_log: bool,
    blank_label: Option<BlankLabel>,
    between_tags: Between,
    label_of_tag: HashMap<String, usize>,
    values: Vec<f32>,
    /// The inputs that the row sets.
    indices: Vec<u32>,
    sparse_values: Vec<f32>,
    labels: Vec<bool>,
    labelled: bool,
    unseen: Unseen,
}

/// The categories and tags that training never saw.
#[derive(Default)]
struct Unseen {
    count: usize,
    first_few: BTreeSet<String>,
}

impl Unseen {
    fn add(&mut self, column: &str, value: &str) {
        self.count += 1;
        if self.first_few.len() < 8 {
            self.first_few.insert(format!("{column}={value}"));
        }
    }
}

impl Encoder {
    pub fn new(schema: &Schema, options: &ReadOptions, fills: Option<Vec<bool>>) -> Self {
        Self {
            schema: schema.clone(),
            fills,
            need: Labels::Optional,
            is_log: options.is_log,
            blank_label: options.blank_label,
            between_tags: Between::for_labels(
                &schema.labels[schema.label_columns().len()..],
                options.tag_separator,
            ),
            label_of_tag: schema.labels.iter().cloned().zip(0..).collect(),
            values: vec![0.0; schema.width()],
            indices: Vec::new(),
            sparse_values: Vec::new(),
            labels: vec![false; schema.labels.len()],
            labelled: false,
            unseen: Unseen::default(),
        }
    }

    /// The row's inputs, sparse if its cells are, and its labels if they are all known.
    pub fn encode(
        &mut self,
        reader: &Reader,
        binding: &Binding,
    ) -> Result<(Row<'_>, Option<&[bool]>), ReadError> {
        (self.indices.drain(..)).for_each(|input| self.values[input as usize] = 0.0);
        self.labels.fill(false);
        self.labelled = binding.lacks.is_none();
        let (header, cells, notation) = (&reader.header, &reader.cells, reader.header.notation);
        for (sink, &value) in binding.sinks.iter().zip(&cells.samples) {
            if let Some(Sink::Input { first, .. }) = *sink {
                // Adding zero turns −0 into 0, as for text.
                self.values[first] = if value.is_finite() {
                    value + 0.0
                } else {
                    f32::NAN
                };
                self.indices.push(first as u32);
            }
        }
        for &(own, number) in &cells.numbers {
            if let Some(Sink::Input { first, .. }) = binding.sinks[own]
                && number as f32 != 0.0
            {
                self.values[first] = number as f32;
                self.indices.push(first as u32);
            }
        }
        reader.tags().iter().for_each(|tag| self.tag(tag, "label"));
        for (own, text) in cells.iter() {
            let outcome = match binding.sinks[own] {
                Some(Sink::Input { column, first }) => self.input(column, first, text, notation),
                Some(Sink::Label(label)) => self.label(label, text, notation),
                Some(Sink::Tags) => {
                    self.tags(text, &header.fields[own].name);
                    continue;
                }
                None => continue,
            };
            outcome.map_err(|cause| header.error(cells.line, own, cause))?;
        }
        let labels = self.labelled.then_some(&self.labels[..]);
        if !cells.is_sparse(header.fields.len()) || !cells.samples.is_empty() {
            return Ok((Row::Dense(&self.values), labels));
        }
        self.indices.sort_unstable();
        self.sparse_values.clear();
        let value = |&input: &u32| self.values[input as usize];
        self.sparse_values.extend(self.indices.iter().map(value));
        let (indices, values) = (&self.indices, &self.sparse_values);
        Ok((Row::Sparse { indices, values }, labels))
    }

    pub fn notice(&self) -> Option<Notice> {
        let Unseen { count, first_few } = &self.unseen;
        (*count > 0).then(|| {
            let message = format!(
                "values that training never saw count as none of the known ones ({count} in all): {}",
                listed(first_few)
            );
            Notice::new(NoticeKind::Values, message)
        })
    }

    #[inline]
    fn input(
        &mut self,
        column: usize,
        first: usize,
        text: &str,
        notation: Notation,
    ) -> Result<(), Cause> {
        let known = &self.schema.columns[column];
        let (inputs, value) = match &known.encoding {
            Encoding::Number => match notation.input(text) {
                Err(Cause::Infinite(_)) if self.is_log => (first..first + 1, f32::NAN),
                value => (first..first + 1, value?),
            },
            Encoding::Flag => {
                let not_flag = |_| Cause::NotFlag(text.into());
                let on = notation.label(text).map_err(not_flag)?;
                (first..first + 1, on.map_or(f32::NAN, f32::from))
            }
            Encoding::Categories(all) => match category(all, text, notation) {
                Some(k) => (first + k..first + k + 1, 1.0),
                None if word::is_missing(text) => (first..first + all.len(), f32::NAN),
                None => {
                    self.unseen.add(&known.name, text);
                    return Ok(());
                }
            },
        };
        for input in inputs {
            let has_no_fill = |fills: &Vec<bool>| fills.get(input) != Some(&true);
            if value.is_nan() && self.fills.as_ref().is_some_and(has_no_fill) {
                return Err(Cause::Missing);
            }
            if value != 0.0 {
                self.values[input] = value;
                self.indices.push(input as u32);
            }
        }
        Ok(())
    }

    fn label(&mut self, label: usize, text: &str, notation: Notation) -> Result<(), Cause> {
        match notation.label(text) {
            Ok(Some(on)) => self.labels[label] |= on,
            Ok(None) if text.is_empty() && self.blank_label == Some(BlankLabel::No) => {}
            Err(cause) if self.need == Labels::Required => return Err(cause),
            Ok(None) | Err(_) => self.labelled = false,
        }
        Ok(())
    }

    fn tags(&mut self, text: &str, column: &str) {
        let Some(tags) = self.between_tags.split(text) else {
            self.labelled = false;
            return;
        };
        tags.for_each(|tag| self.tag(tag, column));
    }

    fn tag(&mut self, tag: &str, column: &str) {
        match self.label_of_tag.get(tag) {
            Some(&label) => self.labels[label] = true,
            None if self.need == Labels::Required => self.unseen.add(column, tag),
            None => {}
        }
    }
}

/// Which of `all`, which are sorted, the cell is. Another program may have saved the category `2`
/// as `2.0`, or `idle` as `IDLE`.
fn category(all: &[String], text: &str, notation: Notation) -> Option<usize> {
    let exact = all.binary_search_by(|known| known.as_str().cmp(text));
    exact.ok().or_else(|| {
        let number = notation.input(text).ok();
        let is_same = |known: &String| {
            known.eq_ignore_ascii_case(text) || number.is_some() && known.parse().ok() == number
        };
        all.iter().position(is_same)
    })
}
