//! The sections that say what a model reads and gives, and how it was trained.

use aid_runtime::ModelFile;
use aid_runtime::internal::{Section, checksum, section};
use serde::{Deserialize, Serialize};

use super::envelope::{Envelope, serialise};
use crate::Method;
use crate::data::{Column, Encoding, Schema};

/// What only the host needs. Its fields and their order are part of the format.
#[derive(Serialize, Deserialize)]
struct Training<'a> {
    method: &'a str,
    columns: Vec<Stored<'a>>,
    tags: Option<&'a str>,
    group: Option<&'a str>,
    time: Option<&'a str>,
}

/// A column, less what the names of its inputs already say.
#[derive(Serialize, Deserialize)]
enum Stored<'a> {
    Number,
    Flag,
    Categories { name: &'a str, count: usize },
}

/// Adds the names, the window plan and the host's section, and sets the hash of the schema.
pub(super) fn write(file: &mut Envelope, schema: &Schema, method: Method, window: Option<&[u8]>) {
    let columns = schema
        .columns
        .iter()
        .map(|Column { name, encoding }| match encoding {
            Encoding::Number => Stored::Number,
            Encoding::Flag => Stored::Flag,
            Encoding::Categories(all) => Stored::Categories {
                name,
                count: all.len(),
            },
        });
    let training = Training {
        method: method.name(),
        columns: columns.collect(),
        tags: schema.tags.as_deref(),
        group: schema.group.as_deref(),
        time: schema.time.as_deref(),
    };
    let (labels, inputs) = (serialise(&schema.labels), serialise(&schema.inputs()));
    // A window plan starts with its sample rate.
    let rate = window.and_then(|plan| plan.get(..4)).unwrap_or_default();
    file.schema_hash = checksum(&[&labels, &inputs, rate].concat());
    file.sections.extend([
        (Section::LabelNames, labels),
        (Section::InputNames, inputs),
        (Section::Training, serialise(&training)),
    ]);
    file.sections
        .extend(window.map(|plan| (Section::Window, plan.to_vec())));
}

/// The schema and method, if the sections are well formed and agree with the header.
pub(super) fn read(file: ModelFile<'_>) -> Option<(Schema, Method)> {
    let training: Training = postcard::from_bytes(section(file, Section::Training)?).ok()?;
    let mut inputs = file.input_names();
    let columns = training.columns.iter().map(|stored| {
        let (name, encoding) = match *stored {
            Stored::Number => (inputs.next()?, Encoding::Number),
            Stored::Flag => (inputs.next()?, Encoding::Flag),
            Stored::Categories { name, count } => {
                let category =
                    |_| Some(inputs.next()?.strip_prefix(name)?.strip_prefix('=')?.into());
                let all = (0..count).map(category).collect::<Option<_>>()?;
                (name, Encoding::Categories(all))
            }
        };
        Some(Column {
            name: name.into(),
            encoding,
        })
    });
    let schema = Schema {
        columns: columns.collect::<Option<_>>()?,
        labels: file.label_names().map(String::from).collect(),
        tags: training.tags.map(String::from),
        group: training.group.map(String::from),
        time: training.time.map(String::from),
    };
    let agrees = inputs.next().is_none()
        && schema.labels.len() == file.labels()
        && (file.window_section().is_some() || file.input_names().count() == file.features());
    agrees.then_some((schema, training.method.parse().ok()?))
}
