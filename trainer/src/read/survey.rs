//! The first pass over training data, which decides what each column is.

use std::collections::HashMap;

use super::column::{ColumnSummary, Omission, Role};
use super::error::{Cause, Namer, ReadError};
use super::format::{Cells, Header, Naming, Source, Type};
use super::input::Input;
use super::limits;
use super::number::{Notation, Value};
use super::options::ReadOptions;
use super::profile::Profile;
use super::roles::Roles;
use super::tags::Vocabulary;
use crate::NoticeKind::{Assumed, LeftOut, Values};
use crate::data::{Column, Encoding, Place, Schema};
use crate::output::escape::{listed, quoted};
use crate::{Notice, Setting};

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
}

/// What is gathered about one column.
enum Gathered {
    Feature(Profile),
    Label(Spellings),
    Tags(Vocabulary),
    Nothing(Role),
}

/// The ways in which a label column has said no, or nothing.
#[derive(Default)]
struct Spellings {
    on: bool,
    off: bool,
    zero: bool,
    minus_one: bool,
    first_blank: Option<ReadError>,
}

impl Spellings {
    fn add(&mut self, text: &str, notation: Notation) -> Result<(), Cause> {
        match notation.label(text)? {
            Some(true) => self.on = true,
            Some(false) => {
                self.off = true;
                self.zero |= notation.value(text) == Value::Number(0.0);
                self.minus_one |= notation.value(text) == Value::Number(-1.0);
            }
            None => {}
        }
        match self.zero && self.minus_one {
            true => Err(Cause::ThreeValuedLabel),
            false => Ok(()),
        }
    }
}

impl Survey {
    /// The first file settles which columns there are, and the others must have them too.
    pub fn of(
        inputs: &[Input],
        options: &ReadOptions,
        notices: &mut Vec<Notice>,
    ) -> Result<Self, ReadError> {
        let mut first = Source::open_first(inputs, options)?;
        let roles = Roles::assign(&inputs[0], &first.header, options)?;
        let fields = first.header.fields.iter().zip(&roles.asked).enumerate();
        let gathered = fields.map(|(column, (field, &asked))| match asked {
            Some(Setting::Labels) => Gathered::Label(Spellings::default()),
            Some(Setting::Tags) => Gathered::Tags(Vocabulary::new(options.tag_separator)),
            Some(Setting::Group) => Gathered::Nothing(Role::Group),
            Some(Setting::Recording) => Gathered::Nothing(Role::Recording),
            Some(Setting::Time) => Gathered::Nothing(Role::Time),
            Some(Setting::Ignore) => Gathered::Nothing(Role::LeftOut(Omission::Ignored)),
            _ => Gathered::Feature(Profile::new(field, column, asked, options.is_log)),
        });
        let mut gathered: Vec<_> = gathered.collect();
        let same: Vec<_> = (0..gathered.len()).map(Some).collect();
        let mut rows = gather(&mut first, &same, &mut gathered)?;
        let header = first.header;
        let names: Vec<_> = header.names().cloned().collect();
        for input in &inputs[1..] {
            let mut source = Source::open(input, options, &names)?;
            let columns = align(&source.header, &header, &gathered, notices)?;
            rows += gather(&mut source, &columns, &mut gathered)?;
        }
        if rows == 0 {
            return Err(header.place.error(Cause::NoRows));
        }
        if matches!(header.naming, Naming::Position { .. }) && options.header.is_none() {
            let message = format!(
                "{}: no header was found, so the columns are called `column1`, `column2` and so on",
                header.place
            );
            notices.push(Notice::new(Assumed, message).see(&[Setting::Header]));
        }
        let survey = Self::decide(&header, &roles, gathered, rows, options, notices)?;
        survey.tell(&header, notices);
        Ok(survey)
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
                time: options.time.clone(),
                ..Schema::default()
            },
            place: header.place.clone(),
            format: header.format.clone(),
            columns: Vec::with_capacity(gathered.len()),
            rows,
            set: 0,
            binary: Vec::new(),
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
        self.schema.labels = vocabulary.labels();
    }

    /// Tells the user of each decision that changes what is learned.
    fn tell(&self, header: &Header, notices: &mut Vec<Notice>) {
        use Omission::{Constant, Date, Empty, Identifier, Unnamed};
        use Setting::{Categories, Ignore, Numbers, Time};
        let keep = "to keep it, say what it holds";
        let omissions: [(_, _, _, &[_]); 5] = [
            (Identifier, "an identifier", keep, &[Numbers, Categories]),
            (Unnamed, "unnamed", keep, &[Numbers, Categories]),
            (Constant, "one text throughout", keep, &[Categories]),
            (Date, "a date or time", "it can be the clock", &[Time]),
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
        let doubts = self.columns.iter().filter_map(doubt).take(8);
        notices.extend(doubts.map(|doubt| Notice::new(Values, doubt)));
    }
}

/// What is suspect about a feature, though it is read as the file says.
fn doubt(column: &ColumnSummary) -> Option<String> {
    let name = || quoted(&column.name);
    if let Role::Feature(Encoding::Categories(all)) = &column.role {
        let mut seen = HashMap::new();
        let mut twins = all
            .iter()
            .filter_map(|b| Some([seen.insert(b.to_lowercase(), b)?, b]));
        let [a, b] = twins.next()?.map(|category| quoted(category));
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

/// Goes through one file, whose column k is the survey's `columns[k]`, and counts its rows.
fn gather(
    source: &mut Source,
    columns: &[Option<usize>],
    gathered: &mut [Gathered],
) -> Result<usize, ReadError> {
    let (mut cells, mut rows) = (Cells::default(), 0);
    let notation = source.header.notation;
    while source.next(&mut cells)? {
        rows += 1;
        for (column, text) in cells.iter() {
            let at = |cause| source.header.error(cells.line, column, cause);
            match columns[column].map(|column| &mut gathered[column]) {
                Some(Gathered::Feature(profile)) => profile.add(text, notation, at)?,
                Some(Gathered::Label(spellings)) if text.is_empty() => {
                    (spellings.first_blank).get_or_insert_with(|| at(Cause::BlankOrOn));
                }
                Some(Gathered::Label(spellings)) => spellings.add(text, notation).map_err(at)?,
                Some(Gathered::Tags(vocabulary)) => vocabulary.add(text).map_err(at)?,
                Some(Gathered::Nothing(_)) | None => {}
            }
        }
    }
    Ok(rows)
}

/// For each column of a later file, the first file's column of the same name.
fn align(
    later: &Header,
    first: &Header,
    gathered: &[Gathered],
    notices: &mut Vec<Notice>,
) -> Result<Vec<Option<usize>>, ReadError> {
    let (finder, mut columns) = (later.finder(), vec![None; later.fields.len()]);
    for (column, (field, own)) in first.fields.iter().zip(gathered).enumerate() {
        let is_optional = matches!(own, Gathered::Nothing(Role::LeftOut(_)));
        if is_optional || field.kind == Type::Unnamed {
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
