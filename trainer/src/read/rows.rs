//! Streams data files as the rows that a schema describes, in constant memory.

use std::collections::{BTreeSet, HashMap};
use std::path::PathBuf;

use super::error::{Fault, Place, ReadError};
use super::format::{Cells, Header, Naming, Source};
use super::input::Input;
use super::number::Notation;
use super::options::{BlankLabel, HeaderLine, ReadOptions};
use super::tags::Between;
use super::{clock, word};
use crate::Notice;
use crate::data::{Encoding, Row, Schema};
use crate::escape::listed;

/// One row of a file. Missing values are NaN.
pub(crate) struct Record<'a> {
    pub row: Row<'a>,
    /// `None` if the file has no labels, or if one of this row's is unknown.
    pub labels: Option<&'a [bool]>,
    /// The cell of the group column, or else the file's name if there are several files.
    pub group: Option<&'a str>,
    /// In seconds, if the clock gives dates.
    pub time: Option<f64>,
    pub time_text: Option<&'a str>,
    /// Which of the files the row is in. No window may span two.
    pub file: usize,
    pub place: Place,
}

/// The rows of some files, whose columns are matched with a schema's by name.
pub(crate) struct Rows {
    inputs: Vec<Input>,
    options: ReadOptions,
    file: usize,
    source: Source,
    binding: Binding,
    cells: Cells,
    encoder: Encoder,
    notices: Vec<Notice>,
}

/// What a file's column feeds.
#[derive(Clone, Copy)]
enum Target {
    /// One of the schema's columns, and the first of its inputs.
    Input {
        column: usize,
        first: usize,
    },
    Label(usize),
    Tags,
}

/// Where one file keeps what the schema asks for.
struct Binding {
    targets: Vec<Option<Target>>,
    group: Option<usize>,
    time: Option<usize>,
    /// A label or tags column that the file lacks.
    lacks: Option<String>,
}

/// Turns cells into inputs and labels.
struct Encoder {
    schema: Schema,
    /// Whether each input may be missing.
    fills: Option<Vec<bool>>,
    blank_label: Option<BlankLabel>,
    between_tags: Between,
    label_of_tag: HashMap<String, usize>,
    values: Vec<f32>,
    /// The inputs that the row sets.
    indices: Vec<u32>,
    sparse_values: Vec<f32>,
    labels: Vec<bool>,
    labelled: bool,
    /// A few of the categories and tags that training never saw, and how many cells had any.
    unseen: (BTreeSet<String>, usize),
}

impl Rows {
    /// Of `options`, those about the file's form count, and a group or time column in place of
    /// the schema's.
    pub fn open(
        paths: &[PathBuf],
        schema: &Schema,
        options: &ReadOptions,
    ) -> Result<Self, ReadError> {
        let mut notices = Vec::new();
        let inputs = Input::find(paths, &mut notices)?;
        Self::over(inputs, schema, options, notices)
    }

    pub(super) fn over(
        inputs: Vec<Input>,
        schema: &Schema,
        options: &ReadOptions,
        mut notices: Vec<Notice>,
    ) -> Result<Self, ReadError> {
        let (source, binding) = bind(&inputs[0], schema, options, &mut notices)?;
        let labels = schema.labels.iter().cloned();
        let encoder = Encoder {
            schema: schema.clone(),
            fills: None,
            blank_label: options.blank_label,
            between_tags: Between::for_labels(&schema.labels, options.tag_separator),
            label_of_tag: labels.zip(0..).collect(),
            values: vec![0.0; schema.width()],
            indices: Vec::new(),
            sparse_values: Vec::new(),
            labels: vec![false; schema.labels.len()],
            labelled: false,
            unseen: Default::default(),
        };
        Ok(Self {
            inputs,
            options: options.clone(),
            file: 0,
            source,
            binding,
            cells: Cells::default(),
            encoder,
            notices,
        })
    }

    /// Makes a missing value an error, but for the inputs that have a fill.
    pub fn refuse_missing(&mut self, fills: &[bool]) {
        self.encoder.fills = Some(fills.to_vec());
    }

    /// Whether the records have a group.
    pub fn has_groups(&self) -> bool {
        self.binding.group.is_some() || self.inputs.len() > 1
    }

    /// Whether the records have a time.
    pub fn has_times(&self) -> bool {
        self.binding.time.is_some()
    }

    /// Fails unless the current file has a column for every label.
    pub(super) fn require_labels(&self) -> Result<(), ReadError> {
        let finder = || self.source.header.finder();
        (self.binding.lacks.as_ref()).map_or(Ok(()), |name| Err(finder().absent(name, "the model")))
    }

    /// The file that is being read.
    pub(super) fn place(&self) -> &Place {
        &self.source.header.place
    }

    /// What the user should know about the rows so far.
    pub fn notices(&self) -> Vec<Notice> {
        let mut notices = self.notices.clone();
        if let (values, count @ 1..) = &self.encoder.unseen {
            notices.push(Notice::new(format!(
                "values that training never saw count as none of the known ones ({count} in \
                 all): {}",
                listed(values)
            )));
        }
        notices
    }

    pub fn next(&mut self) -> Result<Option<Record<'_>>, ReadError> {
        while !self.source.next(&mut self.cells)? {
            let Some(input) = self.inputs.get(self.file + 1) else {
                return Ok(None);
            };
            // A later file must have the group and the clock if the first one has.
            let mut options = self.options.clone();
            let name = |column: usize| self.source.header.fields[column].name.clone();
            options.group = self.binding.group.map(name);
            options.time = self.binding.time.map(name);
            let (source, mut binding) =
                bind(input, &self.encoder.schema, &options, &mut self.notices)?;
            binding.group = self.binding.group.and(binding.group);
            binding.time = self.binding.time.and(binding.time);
            (self.source, self.binding, self.file) = (source, binding, self.file + 1);
        }
        let (header, cells) = (&self.source.header, &self.cells);
        self.encoder.encode(header, &self.binding, cells)?;
        let cell = |column| (column, cells.get(column).unwrap_or("0"));
        let group = match self.binding.group.map(cell) {
            Some((column, "" | "?")) => {
                return Err(header.fault(cells.line, column, Fault::Blank("group")));
            }
            Some((_, text)) => Some(text),
            None => (self.inputs.len() > 1).then_some(&*header.place.file),
        };
        let clock = self.binding.time.map(cell);
        let time = clock.map(|(column, text)| {
            let time = clock::time(text, header.notation);
            time.map_err(|fault| header.fault(cells.line, column, fault))
        });
        let is_sparse = cells.len() < header.fields.len();
        if is_sparse {
            self.encoder.gather();
        }
        let encoder = &self.encoder;
        Ok(Some(Record {
            row: match is_sparse {
                true => Row::Sparse {
                    indices: &encoder.indices,
                    values: &encoder.sparse_values,
                },
                false => Row::Dense(&encoder.values),
            },
            labels: encoder.labelled.then_some(&encoder.labels),
            group,
            time: time.transpose()?,
            time_text: clock.map(|(_, text)| text),
            file: self.file,
            place: header.place.at(cells.line),
        }))
    }
}

fn bind(
    input: &Input,
    schema: &Schema,
    options: &ReadOptions,
    notices: &mut Vec<Notice>,
) -> Result<(Source, Binding), ReadError> {
    let mut wanted = options.named_columns();
    wanted.extend(schema.columns.iter().map(|column| column.name.clone()));
    wanted.extend(schema.labels.iter().chain(&schema.tags).cloned());
    wanted.extend(schema.group.iter().chain(&schema.time).cloned());
    let mut source = Source::open(input, options, &wanted)?;
    notices.append(&mut source.notices);
    let header = &mut source.header;
    if options.header == Some(HeaderLine::Absent)
        && header.naming == Naming::Position
        && header.fields.len() == schema.columns.len()
    {
        for (field, column) in header.fields.iter_mut().zip(&schema.columns) {
            field.name.clone_from(&column.name);
        }
    }
    let (finder, mut targets) = (header.finder(), vec![None; header.fields.len()]);
    let mut lacks = None;
    let label_columns: Vec<_> = match &schema.tags {
        Some(tags) => vec![(tags, Target::Tags)],
        None => schema.labels.iter().zip((0..).map(Target::Label)).collect(),
    };
    for (name, target) in label_columns {
        match finder.optional(name)? {
            Some(column) => targets[column] = Some(target),
            None => drop(lacks.get_or_insert_with(|| name.clone())),
        }
    }
    let mut first = 0;
    for (column, known) in schema.columns.iter().enumerate() {
        targets[finder.required(&known.name, "the model")?] = Some(Target::Input { column, first });
        first += known.encoding.width();
    }
    let find = |asked: &Option<String>, known: &Option<String>, wanted_by| match (asked, known) {
        (Some(name), _) => finder.required(name, wanted_by).map(Some),
        (None, Some(name)) => finder.optional(name),
        (None, None) => Ok(None),
    };
    let binding = Binding {
        targets,
        group: find(&options.group, &schema.group, "--group")?,
        time: find(&options.time, &schema.time, "--time")?,
        lacks,
    };
    Ok((source, binding))
}

impl Encoder {
    fn encode(
        &mut self,
        header: &Header,
        binding: &Binding,
        cells: &Cells,
    ) -> Result<(), ReadError> {
        (self.indices.drain(..)).for_each(|input| self.values[input as usize] = 0.0);
        self.labels.fill(false);
        self.labelled = binding.lacks.is_none();
        for (own, text) in cells.iter() {
            let outcome = match binding.targets[own] {
                Some(Target::Input { column, first }) => {
                    self.input(column, first, text, header.notation)
                }
                Some(Target::Label(label)) => self.label(label, text, header.notation),
                Some(Target::Tags) => {
                    self.tags(text, &header.fields[own].name);
                    Ok(())
                }
                None => Ok(()),
            };
            outcome.map_err(|fault| header.fault(cells.line, own, fault))?;
        }
        Ok(())
    }

    #[inline]
    fn input(
        &mut self,
        column: usize,
        first: usize,
        text: &str,
        notation: Notation,
    ) -> Result<(), Fault> {
        let known = &self.schema.columns[column];
        let (inputs, value) = match &known.encoding {
            Encoding::Number => (first..first + 1, notation.input(text)?),
            Encoding::Flag => {
                let on = notation
                    .label(text)
                    .map_err(|_| Fault::NotFlag(text.into()))?;
                (first..first + 1, on.map_or(f32::NAN, f32::from))
            }
            Encoding::Categories(all) => match category(all, text, notation) {
                Some(k) => (first + k..first + k + 1, 1.0),
                None if word::is_missing(text) => (first..first + all.len(), f32::NAN),
                None => {
                    note_unseen(&mut self.unseen, &known.name, text);
                    return Ok(());
                }
            },
        };
        for input in inputs {
            if value.is_nan()
                && (self.fills.as_ref()).is_some_and(|fills| fills.get(input) != Some(&true))
            {
                return Err(Fault::Missing);
            }
            if value != 0.0 {
                self.values[input] = value;
                self.indices.push(input as u32);
            }
        }
        Ok(())
    }

    fn label(&mut self, label: usize, text: &str, notation: Notation) -> Result<(), Fault> {
        match notation.label(text)? {
            Some(on) => self.labels[label] = on,
            None if text.is_empty() && self.blank_label == Some(BlankLabel::No) => {}
            None => self.labelled = false,
        }
        Ok(())
    }

    fn tags(&mut self, text: &str, column: &str) {
        let Some(tags) = self.between_tags.split(text) else {
            self.labelled = false;
            return;
        };
        for tag in tags {
            match self.label_of_tag.get(tag) {
                Some(&label) => self.labels[label] = true,
                None => note_unseen(&mut self.unseen, column, tag),
            }
        }
    }

    /// Lists the inputs that are set, in rising order, for a sparse row.
    fn gather(&mut self) {
        self.indices.sort_unstable();
        self.sparse_values.clear();
        let values = self
            .indices
            .iter()
            .map(|&input| self.values[input as usize]);
        self.sparse_values.extend(values);
    }
}

/// Which of `all` the cell is. A spreadsheet may have saved the category `2` as `2.0`.
fn category(all: &[String], text: &str, notation: Notation) -> Option<usize> {
    let exact = all.binary_search_by(|known| known.as_str().cmp(text));
    exact.ok().or_else(|| {
        let number = notation.input(text).ok()?;
        all.iter().position(|known| known.parse() == Ok(number))
    })
}

fn note_unseen((values, count): &mut (BTreeSet<String>, usize), column: &str, value: &str) {
    *count += 1;
    if values.len() < 8 {
        values.insert(format!("{column}={value}"));
    }
}
