//! The first pass over training data, which decides what each column is.

use std::collections::{BTreeSet, HashMap};

use super::column::{ColumnSummary, Omission, Role};
use super::error::{Cause, Namer, ReadError};
use super::format::{Header, Naming, Source, Type};
use super::gather::{Gathered, Gatherer, Spellings};
use super::limits;
use super::options::ReadOptions;
use super::profile::Profile;
use super::reader::Reader;
use super::roles::Roles;
use super::source::DataFiles;
use super::tags::{Vocabulary, sorted};
use super::tape::Tape;
use super::word;
use crate::NoticeKind::{Assumed, LeftOut, Values};
use crate::data::{Column, Encoding, Place, Provenance, Schema, TagSource};
use crate::output::escape::{listed, quoted};
use crate::{Notice, Progress, Setting};

pub(super) struct Survey {
    pub schema: Schema,
    /// The first file.
    pub place: Place,
    pub format: String,
    pub columns: Vec<ColumnSummary>,
    pub rows: usize,
    /// How many inputs are not zero, over all rows.
    pub set: usize,
    /// The columns that could be labels.
    pub binary: Vec<String>,
    /// Whether the format holds samples and no text.
    pub has_samples: bool,
    /// Whether each file as a whole has its labels, by its path or its export.
    pub labels_files: bool,
}

impl Survey {
    /// The first file settles which columns there are, and the others must have them too. Of a
    /// log there is a tape as well, unless a second reading would serve better.
    pub fn of(
        data: &DataFiles,
        notices: &mut Vec<Notice>,
        progress: &dyn Progress,
    ) -> Result<(Self, Option<Tape>), ReadError> {
        let DataFiles { files, options, .. } = data;
        progress.begin("reading", files.iter().map(|file| file.input.size()).sum());
        let open = |file, wanted: &[String]| Reader::open(file, options, wanted);
        let mut first = open(&files[0], &options.named_columns())?;
        if first.header.naming == Naming::Index {
            let inputs = files.iter().map(|file| &file.input);
            first = open(&files[0], &Source::libsvm_names(inputs, options)?)?;
        }
        let clock = first.time_column.as_ref().map(|time| time.column);
        let roles = Roles::assign(&files[0].input, &first.header, clock, options)?;
        let fields = first.header.fields.iter().zip(&roles.asked).enumerate();
        let gathered = fields.map(|(column, (field, &asked))| match asked {
            Some(Setting::Labels) => Gathered::Label(Spellings::default()),
            Some(Setting::Tags) => Gathered::Tags(Vocabulary::new(options.tag_separator)),
            Some(Setting::Group) => Gathered::Nothing(Role::Group),
            Some(Setting::Recording) => Gathered::Nothing(Role::Recording),
            Some(Setting::Time) => Gathered::Nothing(Role::Time),
            Some(Setting::Ignore) => Gathered::Nothing(Role::LeftOut(Omission::Ignored)),
            Some(Setting::LabelWhen) => Gathered::Nothing(Role::LeftOut(Omission::Reference)),
            Some(Setting::Path) => Gathered::Nothing(Role::LeftOut(Omission::Path)),
            _ => Gathered::Feature(Profile::new(field, column, asked, options.is_log)),
        });
        let (columns, header) = (Vec::from_iter(gathered), first.header.clone());
        let is_feature = |column: &usize| matches!(columns[*column], Gathered::Feature(_));
        let features = (0..columns.len()).filter(is_feature);
        let same: Vec<_> = (0..columns.len()).map(Some).collect();
        let mut gatherer = Gatherer {
            tape: options
                .is_log
                .then(|| Tape::new(features.collect(), &first)),
            columns,
            tags: BTreeSet::new(),
            rows: 0,
            progress,
        };
        gatherer.file(first, &files[0].input, &same)?;
        let names: Vec<_> = header.names().cloned().collect();
        for file in &files[1..] {
            let reader = open(file, &names)?;
            let columns = align(&reader, &header, &gatherer.columns, notices)?;
            gatherer.file(reader, &file.input, &columns)?;
        }
        let Gatherer {
            columns: gathered,
            tags,
            rows,
            tape,
            ..
        } = gatherer;
        if rows == 0 {
            return Err(header.place.error(Cause::NoRows));
        }
        let is_positional = |name: &String| name.starts_with("column");
        if matches!(header.naming, Naming::Position { .. })
            && options.header.is_none()
            && header.names().take(1).any(is_positional)
        {
            let message = format!(
                "{}: no header was found, so the columns are called `column1`, `column2` and so on",
                header.place
            );
            notices.push(Notice::new(Assumed, message).see(&[Setting::Header]));
        }
        let mut survey = Self::decide(&header, &roles, gathered, rows, options, notices)?;
        survey.add_labels(sorted(tags.iter().map(ToString::to_string)));
        survey.remember(data, &header, &roles);
        survey.tell(&header, notices);
        Ok((survey, tape))
    }

    fn decide(
        header: &Header,
        roles: &Roles,
        gathered: Vec<Gathered>,
        rows: usize,
        options: &ReadOptions,
        notices: &mut Vec<Notice>,
    ) -> Result<Self, ReadError> {
        let name = |&column: &usize| header.fields[column].name.clone();
        let mut survey = Self {
            schema: Schema {
                labels: roles.labels.iter().map(name).collect(),
                group: options.group.clone(),
                recording: options.recording.clone(),
                time: (roles.asked.iter().position(|&it| it == Some(Setting::Time)))
                    .map(|it| name(&it)),
                ..Schema::default()
            },
            place: header.place.clone(),
            format: header.format.clone(),
            columns: Vec::with_capacity(gathered.len()),
            rows,
            set: 0,
            binary: Vec::new(),
            has_samples: header.naming == Naming::Channels,
            labels_files: false,
        };
        for (column, own) in gathered.into_iter().enumerate() {
            let (name, mut missing, mut range) = (name(&column), 0, None);
            let role = match own {
                Gathered::Nothing(role) => role,
                Gathered::Label(Spellings {
                    on: true,
                    off: false,
                    first_blank: Some(error),
                    ..
                }) if options.blank_label.is_none() => return Err(error),
                Gathered::Label(_) => Role::Label,
                Gathered::Tags(vocabulary) => {
                    survey.take_tags(&name, vocabulary, notices);
                    Role::Tags
                }
                Gathered::Feature(mut profile) => {
                    if profile.is_binary() {
                        survey.binary.push(name.clone());
                    }
                    let role = profile.decide(header, column, roles.asked[column], rows)?;
                    if let Role::Feature(encoding) = &role {
                        missing = profile.missing;
                        range = (*encoding == Encoding::Number)
                            .then_some(profile.least..=profile.greatest);
                        survey.set += profile.set + missing * encoding.width();
                        let (name, encoding) = (name.clone(), encoding.clone());
                        survey.schema.columns.push(Column { name, encoding });
                    }
                    role
                }
            };
            survey.columns.push(ColumnSummary {
                name,
                role,
                missing,
                range,
            });
        }
        if survey.schema.width() > limits::FEATURES {
            let cause = Cause::TooMany("features", limits::FEATURES);
            return Err(header.place.error(cause));
        }
        Ok(survey)
    }

    fn take_tags(&mut self, name: &str, vocabulary: Vocabulary, notices: &mut Vec<Notice>) {
        if vocabulary.splits_at_spaces() {
            let message = format!(
                "the tags in {} are split at spaces; if a space is part of a tag, name another separator",
                quoted(name)
            );
            notices.push(Notice::new(Assumed, message).see(&[Setting::TagSeparator]));
        }
        self.schema.tags = Some(name.into());
        self.add_labels(vocabulary.labels());
    }

    /// A tag that has the name of an earlier label is that label.
    fn add_labels(&mut self, mut tags: Vec<String>) {
        let known = BTreeSet::from_iter(&self.schema.labels);
        tags.retain(|tag| !known.contains(tag));
        self.schema.labels.append(&mut tags);
    }

    /// Notes what a model must know to read other files as these were.
    fn remember(&mut self, data: &DataFiles, header: &Header, roles: &Roles) {
        let (options, first) = (&data.options, data.files[0].input.path.as_deref());
        let is_label =
            |asked: &Option<Setting>| matches!(asked, Some(Setting::Labels | Setting::Tags));
        let mut labels = header
            .fields
            .iter()
            .zip(&roles.asked)
            .filter(|(_, asked)| is_label(asked));
        self.labels_files = data.tag_source != TagSource::Spans
            && labels.all(|(field, _)| field.kind == Type::Path)
            && !self.schema.labels.is_empty();
        let has_tags = self.schema.tags.is_some() || data.tag_source != TagSource::Columns;
        self.schema.provenance = Provenance {
            tag_source: data.tag_source,
            label_columns: if has_tags { roles.labels.len() } else { 0 },
            path: options.path.as_ref().map(ToString::to_string),
            rules: (options
                .label_when
                .iter()
                .map(|it| it.for_later(first).to_string()))
            .collect(),
            time_format: options.time_format.clone(),
            date_order: options.date_order,
            has_clips: false,
        };
    }

    /// Tells the user of each decision that changes what is learned.
    fn tell(&self, header: &Header, notices: &mut Vec<Notice>) {
        use Omission::{Constant, Counter, Date, Empty, Identifier, Unnamed};
        use Setting::{Categories, Ignore, Numbers, Time};
        let keep = "to keep it, say what it holds";
        let omissions: [(_, _, _, &[_]); 6] = [
            (Identifier, "an identifier", keep, &[Numbers, Categories]),
            (Unnamed, "unnamed", keep, &[Numbers, Categories]),
            (Constant, "one text throughout", keep, &[Categories]),
            (Date, "a date or time", "it can be the clock", &[Time]),
            (
                Counter,
                "a counter or a clock",
                "if it is a sensor, say so",
                &[Numbers, Time],
            ),
            (Empty, "empty", "ignore it to hear no more", &[Ignore]),
        ];
        for (omission, reason, remedy, settings) in omissions {
            let columns = self.columns.iter().zip(&header.fields);
            let names: Vec<_> = columns
                .filter(|(column, _)| column.role == Role::LeftOut(omission))
                .filter(|(_, field)| omission != Empty || field.kind != Type::Unnamed)
                .map(|(column, _)| &column.name)
                .collect();
            if !names.is_empty() {
                let message = format!("left out as {reason}: {}; {remedy}", listed(names));
                notices.push(Notice::new(LeftOut, message).see(settings));
            }
        }
        let tags = &self.schema.labels[self.schema.label_columns().len()..];
        let tags = twins(tags, word::letters)
            .map(|[a, b]| format!("the labels {a} and {b} look alike, and count as two"));
        let doubts = self.columns.iter().filter_map(doubt).take(8).chain(tags);
        notices.extend(doubts.map(|doubt| Notice::new(Values, doubt)));
    }
}

/// The first two of some texts that have one `form`, in quotes.
fn twins(all: &[String], form: fn(&str) -> String) -> Option<[String; 2]> {
    let mut seen = HashMap::new();
    let mut twins = all
        .iter()
        .filter_map(|b| Some([seen.insert(form(b), b)?, b]));
    Some(twins.next()?.map(|text| quoted(text)))
}

/// What is suspect about a feature, though it is read as the file says.
fn doubt(column: &ColumnSummary) -> Option<String> {
    let name = || quoted(&column.name);
    if let Role::Feature(Encoding::Categories(all)) = &column.role {
        let [a, b] = twins(all, str::to_lowercase)?;
        return Some(format!(
            "{} holds both {a} and {b}, which count as two categories",
            name()
        ));
    }
    let (least, greatest) = column.range.clone()?.into_inner();
    let steps = (greatest - least) / (greatest.abs() * f64::from(f32::EPSILON));
    (steps > 0.0 && steps < 16.0).then(|| {
        name()
            + " varies by so little of its size that a 32-bit float loses most of the detail; \
            subtract a constant from it"
    })
}

/// For each column of a later file, the first file's column of the same name.
fn align(
    reader: &Reader,
    first: &Header,
    gathered: &[Gathered],
    notices: &mut Vec<Notice>,
) -> Result<Vec<Option<usize>>, ReadError> {
    let later = &reader.header;
    let (finder, mut columns) = (later.finder(), vec![None; later.fields.len()]);
    for (column, (field, own)) in first.fields.iter().zip(gathered).enumerate() {
        let is_optional = matches!(own, Gathered::Nothing(Role::LeftOut(_)));
        if let (Gathered::Nothing(Role::Time), Some(time)) = (own, &reader.time_column) {
            columns[time.column] = Some(column);
        } else if is_optional || field.kind == Type::Unnamed {
            (finder.all(&field.name).iter()).for_each(|&own| columns[own] = Some(column));
        } else {
            columns[finder.required(&field.name, Namer::File("the first file"))?] = Some(column);
        }
    }
    let fields = later.fields.iter().zip(&columns);
    let extra = fields.filter(|(field, column)| column.is_none() && field.kind != Type::Unnamed);
    let extra: Vec<_> = extra.map(|(field, _)| &field.name).collect();
    if !extra.is_empty() {
        let (place, extra) = (&later.place, listed(extra));
        let message = format!("{place}: left out as not in the first file: {extra}");
        notices.push(Notice::new(LeftOut, message));
    }
    Ok(columns)
}
