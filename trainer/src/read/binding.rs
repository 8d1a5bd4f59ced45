//! Matches a file's columns with a schema's, by name.

use super::error::{Namer, ReadError};
use super::format::{Naming, Source};
use super::input::Input;
use super::options::{HeaderLine, ReadOptions};
use crate::data::Schema;
use crate::{Notice, Setting};

/// What a file's column feeds.
#[derive(Clone, Copy)]
pub(super) enum Sink {
    /// One of the schema's columns, and the first of its inputs.
    Input {
        column: usize,
        first: usize,
    },
    Label(usize),
    Tags,
}

/// Where one file keeps what the schema asks for.
pub(super) struct Binding {
    pub sinks: Vec<Option<Sink>>,
    pub group: Option<usize>,
    pub recording: Option<usize>,
    pub time: Option<usize>,
    /// A label or tags column that the file lacks.
    pub lacks: Option<String>,
}

/// Opens a file, which must have every input column that is used and may have any others.
pub(super) fn bind(
    input: &Input,
    schema: &Schema,
    options: &ReadOptions,
    notices: &mut Vec<Notice>,
) -> Result<(Source, Binding), ReadError> {
    let mut wanted = options.named_columns();
    wanted.extend(schema.columns.iter().map(|column| column.name.clone()));
    wanted.extend(schema.labels.iter().chain(&schema.tags).cloned());
    wanted.extend(
        [&schema.group, &schema.recording, &schema.time]
            .into_iter()
            .flatten()
            .cloned(),
    );
    let mut source = Source::open(input, options, &wanted)?;
    source.notices.retain(|notice| !notices.contains(notice));
    notices.append(&mut source.notices);
    let header = &mut source.header;
    if options.header == Some(HeaderLine::Absent)
        && matches!(header.naming, Naming::Position { .. })
        && header.fields.len() == schema.columns.len()
    {
        for (field, column) in header.fields.iter_mut().zip(&schema.columns) {
            field.name.clone_from(&column.name);
        }
    }
    let (finder, mut sinks) = (header.finder(), vec![None; header.fields.len()]);
    let mut lacks = None;
    let label_columns: Vec<_> = match &schema.tags {
        Some(tags) => vec![(tags, Sink::Tags)],
        None => schema.labels.iter().zip((0..).map(Sink::Label)).collect(),
    };
    for (name, sink) in label_columns {
        match finder.optional(name)? {
            Some(column) => sinks[column] = Some(sink),
            None => drop(lacks.get_or_insert_with(|| name.clone())),
        }
    }
    let mut first = 0;
    for (column, known) in schema.columns.iter().enumerate() {
        // An unused input stays 0, whatever a sensor that is no longer there has left in its cells.
        if !options.unused.contains(&known.name) {
            let own = finder.required(&known.name, Namer::MODEL)?;
            sinks[own] = Some(Sink::Input { column, first });
        }
        first += known.encoding.width();
    }
    let find = |asked: &Option<String>, known: &Option<String>, setting| match (asked, known) {
        (Some(name), _) => finder.required(name, Namer::Setting(setting)).map(Some),
        (None, Some(name)) => finder.optional(name),
        (None, None) => Ok(None),
    };
    let binding = Binding {
        sinks,
        group: find(&options.group, &schema.group, Setting::Group)?,
        recording: find(&options.recording, &schema.recording, Setting::Recording)?,
        time: find(&options.time, &schema.time, Setting::Time)?,
        lacks,
    };
    Ok((source, binding))
}
