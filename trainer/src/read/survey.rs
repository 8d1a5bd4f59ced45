//! The first pass over training data, which decides what each column is.

use std::collections::HashMap;

use super::error::{Fault, ReadError};
use super::format::{Cells, Header, Kind, Naming, Source};
use super::input::Input;
use super::limits;
use super::number::{Notation, Value};
use super::options::ReadOptions;
use super::profile::Profile;
use super::roles::{Asked, Roles};
use super::summary::{ColumnSummary, Omission, Role};
use super::tags::Vocabulary;
use crate::Notice;
use crate::data::{Column, Encoding, Schema};
use crate::escape::{listed, quoted};

pub(super) struct Survey {
    pub schema: Schema,
    pub format: String,
    pub columns: Vec<ColumnSummary>,
    pub rows: usize,
    /// How many inputs are not zero, over all rows.
    pub set: usize,
    /// The columns that could be labels.
    pub binary: Vec<String>,
}

/// What is gathered about one column.
enum Tally {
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
    fn add(&mut self, text: &str, notation: Notation) -> Result<(), Fault> {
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
            true => Err(Fault::ThreeValuedLabel),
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
        let tallies = fields.map(|(column, (field, &asked))| match asked {
            Some(Asked::Label) => Tally::Label(Spellings::default()),
            Some(Asked::Tags) => Tally::Tags(Vocabulary::new(options.tag_separator)),
            Some(Asked::Group) => Tally::Nothing(Role::Group),
            Some(Asked::Time) => Tally::Nothing(Role::Time),
            Some(Asked::Ignored) => Tally::Nothing(Role::LeftOut(Omission::Ignored)),
            _ => Tally::Feature(Profile::new(field, column, asked, options.is_log)),
        });
        let mut tallies: Vec<_> = tallies.collect();
        let same: Vec<_> = (0..tallies.len()).map(Some).collect();
        let mut rows = tally(&mut first, &same, &mut tallies)?;
        let header = first.header;
        for input in &inputs[1..] {
            let names: Vec<_> = header
                .fields
                .iter()
                .map(|field| field.name.clone())
                .collect();
            let mut source = Source::open(input, options, &names)?;
            let columns = align(&source.header, &header, &tallies, notices)?;
            rows += tally(&mut source, &columns, &mut tallies)?;
        }
        if rows == 0 {
            return Err(header.place.fault(Fault::NoRows));
        }
        if matches!(header.naming, Naming::Position { .. }) && options.header.is_none() {
            notices.push(Notice::new(format!(
                "{}: no header was found, so the columns are called `column1`, `column2` and so \
                 on; --header LINE or --no-header settles it",
                header.place
            )));
        }
        let survey = Self::decide(&header, &roles, tallies, rows, options, notices)?;
        survey.tell(&header, notices);
        Ok(survey)
    }

    fn decide(
        header: &Header,
        roles: &Roles,
        tallies: Vec<Tally>,
        rows: usize,
        options: &ReadOptions,
        notices: &mut Vec<Notice>,
    ) -> Result<Self, ReadError> {
        let name = |&column: &usize| header.fields[column].name.clone();
        let mut survey = Self {
            schema: Schema {
                labels: roles.labels.iter().map(name).collect(),
                group: options.group.clone(),
                time: options.time.clone(),
                ..Schema::default()
            },
            format: header.format.clone(),
            columns: Vec::with_capacity(tallies.len()),
            rows,
            set: 0,
            binary: Vec::new(),
        };
        for (column, tally) in tallies.into_iter().enumerate() {
            let mut summary = ColumnSummary::new(name(&column));
            summary.role = match tally {
                Tally::Nothing(role) => role,
                Tally::Label(Spellings {
                    on: true,
                    off: false,
                    first_blank: Some(error),
                    ..
                }) if options.blank_label.is_none() => return Err(error),
                Tally::Label(_) => Role::Label,
                Tally::Tags(vocabulary) => {
                    survey.take_tags(&summary.name, vocabulary, notices);
                    Role::Tags
                }
                Tally::Feature(mut profile) => {
                    if profile.is_binary() {
                        survey.binary.push(name(&column));
                    }
                    let role = profile.decide(header, column, roles.asked[column], rows)?;
                    if let Role::Feature(encoding) = &role {
                        survey.take_feature(&mut summary, encoding, &profile);
                    }
                    role
                }
            };
            survey.columns.push(summary);
        }
        if survey.schema.width() > limits::FEATURES {
            return Err(header
                .place
                .fault(Fault::TooMany("features", limits::FEATURES)));
        }
        Ok(survey)
    }

    fn take_tags(&mut self, name: &str, vocabulary: Vocabulary, notices: &mut Vec<Notice>) {
        if vocabulary.splits_at_spaces() {
            notices.push(Notice::new(format!(
                "the tags in {} are split at spaces; if a space is part of a tag, give \
                 --tag-separator ,",
                quoted(name)
            )));
        }
        self.schema.tags = Some(name.into());
        self.schema.labels = vocabulary.labels();
    }

    fn take_feature(
        &mut self,
        summary: &mut ColumnSummary,
        encoding: &Encoding,
        profile: &Profile,
    ) {
        summary.missing = profile.missing;
        summary.range = (*encoding == Encoding::Number).then_some(profile.least..=profile.greatest);
        self.set += profile.set + profile.missing * encoding.width();
        self.schema.columns.push(Column {
            name: summary.name.clone(),
            encoding: encoding.clone(),
        });
    }

    /// Tells the user of each decision that changes what is learned.
    fn tell(&self, header: &Header, notices: &mut Vec<Notice>) {
        let keep = "--numbers or --categories keeps it";
        let omissions = [
            (Omission::Identifier, "an identifier", keep),
            (Omission::Unnamed, "unnamed", keep),
            (
                Omission::Constant,
                "one text throughout",
                "--categories keeps it",
            ),
            (
                Omission::Date,
                "a date or time",
                "--time makes it the clock",
            ),
            (Omission::Empty, "empty", "--ignore says so"),
        ];
        for (omission, reason, advice) in omissions {
            let columns = self.columns.iter().zip(&header.fields);
            let names: Vec<_> = columns
                .filter(|(column, _)| column.role == Role::LeftOut(omission))
                .filter(|(_, field)| omission != Omission::Empty || field.kind != Kind::Unnamed)
                .map(|(column, _)| &column.name)
                .collect();
            if !names.is_empty() {
                let names = listed(names);
                notices.push(Notice::new(format!(
                    "left out as {reason}: {names} ({advice})"
                )));
            }
        }
        notices.extend(self.columns.iter().filter_map(doubt).take(8));
    }
}

/// What is suspect about a feature, though it is read as the file says.
fn doubt(column: &ColumnSummary) -> Option<Notice> {
    let name = || quoted(&column.name);
    if let Role::Feature(Encoding::Categories(all)) = &column.role {
        let mut seen = HashMap::new();
        let (a, b) = all
            .iter()
            .find_map(|b| Some((seen.insert(b.to_lowercase(), b)?, b)))?;
        let (name, a, b) = (name(), quoted(a), quoted(b));
        return Some(Notice::new(format!(
            "{name} holds both {a} and {b}, which count as two categories"
        )));
    }
    let (least, greatest) = column.range.clone()?.into_inner();
    let steps = (greatest - least) / (greatest.abs() * f64::from(f32::EPSILON));
    (steps > 0.0 && steps < 16.0).then(|| {
        Notice::new(format!(
            "{} varies by so little of its size that a 32-bit float loses most of the detail; \
             subtract a constant from it",
            name()
        ))
    })
}

/// Goes through one file, whose column k is the survey's `columns[k]`, and counts its rows.
fn tally(
    source: &mut Source,
    columns: &[Option<usize>],
    tallies: &mut [Tally],
) -> Result<usize, ReadError> {
    let (mut cells, mut rows) = (Cells::default(), 0);
    let notation = source.header.notation;
    while source.next(&mut cells)? {
        rows += 1;
        for (column, text) in cells.iter() {
            let at = |fault| source.header.fault(cells.line, column, fault);
            match columns[column].map(|column| &mut tallies[column]) {
                Some(Tally::Feature(profile)) => profile.add(text, notation, at)?,
                Some(Tally::Label(spellings)) if text.is_empty() => {
                    (spellings.first_blank).get_or_insert_with(|| at(Fault::BlankOrOn));
                }
                Some(Tally::Label(spellings)) => spellings.add(text, notation).map_err(at)?,
                Some(Tally::Tags(vocabulary)) => vocabulary.add(text).map_err(at)?,
                Some(Tally::Nothing(_)) | None => {}
            }
        }
    }
    Ok(rows)
}

/// For each column of a later file, the first file's column of the same name.
fn align(
    later: &Header,
    first: &Header,
    tallies: &[Tally],
    notices: &mut Vec<Notice>,
) -> Result<Vec<Option<usize>>, ReadError> {
    let (finder, mut columns) = (later.finder(), vec![None; later.fields.len()]);
    for (column, (field, tally)) in first.fields.iter().zip(tallies).enumerate() {
        let is_optional = matches!(tally, Tally::Nothing(Role::LeftOut(_)));
        if is_optional || field.kind == Kind::Unnamed {
            (finder.all(&field.name).iter()).for_each(|&own| columns[own] = Some(column));
        } else {
            columns[finder.required(&field.name, "the first file")?] = Some(column);
        }
    }
    let fields = later.fields.iter().zip(&columns);
    let extra = fields.filter(|(field, column)| column.is_none() && field.kind != Kind::Unnamed);
    let extra: Vec<_> = extra.map(|(field, _)| &field.name).collect();
    if !extra.is_empty() {
        let (place, extra) = (&later.place, listed(extra));
        notices.push(Notice::new(format!(
            "{place}: left out as not in the first file: {extra}"
        )));
    }
    Ok(columns)
}
