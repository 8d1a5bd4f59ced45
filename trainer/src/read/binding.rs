//! Matches a file's columns with a schema's, by name.

use super::error::{Namer, ReadError};
use super::format::{Naming, Type};
use super::options::{HeaderLine, ReadOptions};
use super::reader::Reader;
use super::source::DataFile;
use crate::data::{Encoding, Schema, TagSource};
use crate::{Notice, NoticeKind, Setting};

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
    /// A label or tags column that the file lacks.
    pub lacks: Option<String>,
}

/// Opens a file, or takes the reader that has been through it. The file must have every input
/// column that is used, and may have any others.
pub(super) fn bind(
    file: &DataFile,
    taped: Option<Reader>,
    schema: &Schema,
    options: &ReadOptions,
    notices: &mut Vec<Notice>,
) -> Result<(Reader, Binding), ReadError> {
    let mut wanted = options.named_columns();
    wanted.extend(schema.columns.iter().map(|column| column.name.clone()));
    wanted.extend(schema.labels.iter().chain(&schema.tags).cloned());
    wanted.extend(
        [&schema.group, &schema.recording, &schema.time]
            .into_iter()
            .flatten()
            .cloned(),
    );
    let mut reader = taped.map_or_else(|| Reader::open(file, options, &wanted), Ok)?;
    reader.tell_form(notices);
    let (has_tags, header) = (reader.has_tags(), &mut reader.header);
    let own = Vec::from_iter(header.fields.iter_mut().filter(|it| it.kind == Type::Open));
    let is_positional = matches!(header.naming, Naming::Position { .. });
    // A board names its columns once, long before the port is opened, and its greeting is no names.
    let goes_by_position = match file.input.is_port() {
        true => own.iter().all(|field| {
            field.name.starts_with("column") || !is_positional && !wanted.contains(&field.name)
        }),
        false => is_positional && options.header == Some(HeaderLine::Absent),
    };
    let (found, expected) = (own.len(), schema.columns.len());
    if goes_by_position && found == expected {
        for (field, column) in own.into_iter().zip(&schema.columns) {
            field.name.clone_from(&column.name);
        }
    } else if goes_by_position && file.input.is_port() {
        let message = format!(
            "{}: a line has {found} values without names and the model has {expected} channels; \
             check that the board prints what it did for training",
            header.place
        );
        notices.push(Notice::new(NoticeKind::Values, message));
    }
    let (finder, mut sinks) = (header.finder(), vec![None; header.fields.len()]);
    let mut lacks = None;
    // Columns may stand in for the spans or folders that gave a model its labels, and those of a
    // table in memory for its tags too.
    let is_expected = |name: &&String| file.input.table.is_none() || !finder.all(name).is_empty();
    let tags = schema.tags.as_ref().filter(is_expected);
    let labels = match has_tags || tags.is_some() {
        true => schema.label_columns(),
        false => &schema.labels,
    };
    let label_columns = labels.iter().zip((0..).map(Sink::Label));
    let label_columns = label_columns.chain(tags.map(|name| (name, Sink::Tags)));
    for (name, sink) in label_columns {
        match finder.optional(name)? {
            Some(column) => sinks[column] = Some(sink),
            // And spans for its columns.
            None if has_tags && schema.provenance.tag_source == TagSource::Columns => {}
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
        lacks,
    };
    reader.want_numbers(|own| {
        let is_number = |column: usize| schema.columns[column].encoding == Encoding::Number;
        matches!(binding.sinks[own], Some(Sink::Input { column, .. }) if is_number(column))
            && ![binding.group, binding.recording].contains(&Some(own))
    });
    Ok((reader, binding))
}
