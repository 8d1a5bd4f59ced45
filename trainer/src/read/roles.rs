//! Gives each column the role that the options, a label XML or the file itself asks for.

use std::str::FromStr;

use super::error::{Cause, Namer, ReadError};
use super::format::{Header, Naming, Type, split_names};
use super::input::Input;
use super::number::Notation;
use super::options::{InvalidLabelColumns, LabelColumns, ReadOptions};
use super::{limits, mulan};
use crate::Setting;

pub(super) struct Roles {
    /// The setting that gives each column its role; `None` leaves it to the column's cells.
    pub asked: Vec<Option<Setting>>,
    /// The label columns, in the labels' order.
    pub labels: Vec<usize>,
}

impl Roles {
    pub fn assign(
        input: &Input,
        header: &Header,
        clock: Option<usize>,
        options: &ReadOptions,
    ) -> Result<Self, ReadError> {
        let mut roles = Self {
            asked: vec![None; header.fields.len()],
            labels: Vec::new(),
        };
        let finder = header.finder();
        let named = [
            (Setting::Tags, options.tags.as_slice()),
            (Setting::Group, options.group.as_slice()),
            (Setting::Recording, options.recording.as_slice()),
            (Setting::Numbers, &options.numbers),
            (Setting::Categories, &options.categories),
        ];
        for (asked, names) in named {
            for name in names {
                roles.give(header, finder.required(name, Namer::Setting(asked))?, asked)?;
            }
        }
        if let Some(column) = clock {
            roles.give(header, column, Setting::Time)?;
        }
        for name in &options.ignore {
            if finder.all(name).is_empty() {
                return Err(header.absent(name, Namer::Setting(Setting::Ignore)));
            }
            // These are no features as it is.
            for &column in finder.all(name) {
                if !matches!(
                    roles.asked[column],
                    Some(Setting::Group | Setting::Recording | Setting::Time)
                ) {
                    roles.give(header, column, Setting::Ignore)?;
                }
            }
        }
        roles.labels = roles.label_columns(input, header, options)?;
        for (column, field) in header.fields.iter().enumerate() {
            match (&field.kind, roles.asked[column]) {
                (Type::Rule, _) if !roles.labels.contains(&column) => {
                    finder.optional(&field.name)?;
                    roles.labels.push(column);
                }
                (Type::Reference, None | Some(Setting::Numbers | Setting::Categories)) => {
                    roles.give(header, column, Setting::LabelWhen)?;
                }
                (Type::Path, None) if !roles.labels.contains(&column) => {
                    roles.give(header, column, Setting::Path)?;
                }
                _ => {}
            }
        }
        if roles.labels.len() > limits::LABELS {
            return Err(header.place.error(Cause::TooMany("labels", limits::LABELS)));
        }
        for column in roles.labels.clone() {
            roles.give(header, column, Setting::Labels)?;
            let field = &header.fields[column];
            if let Type::Nominal(values) = &field.kind
                && values.iter().any(|it| Notation::POINT.label(it).is_err())
            {
                let cause = Cause::ManyValuedLabel(values.clone());
                return Err(header.place.in_column(&field.name).error(cause));
            }
        }
        if header.naming == Naming::Index {
            roles.asked[0].get_or_insert(match (&roles.labels[..], &options.tags) {
                ([], None) => Setting::Tags,
                _ => Setting::Ignore,
            });
        }
        Ok(roles)
    }

    fn give(&mut self, header: &Header, column: usize, asked: Setting) -> Result<(), ReadError> {
        use Setting::{Categories, Group, Ignore, Labels, Numbers, Recording};
        let field = &header.fields[column];
        let cause = match (self.asked[column].replace(asked), &field.kind) {
            // Groups are recordings too.
            (Some(Group), _) if asked == Recording => return Ok(()),
            (Some(before), _) if before != asked || asked == Labels => {
                Cause::TwoRoles(before, asked)
            }
            (_, Type::Sample) if !matches!(asked, Ignore | Numbers) => Cause::SampleInRole,
            (_, Type::Path) if matches!(asked, Numbers | Categories) => Cause::PathAsFeature,
            _ => return Ok(()),
        };
        Err(header.place.in_column(&field.name).error(cause))
    }

    fn label_columns(
        &self,
        input: &Input,
        header: &Header,
        options: &ReadOptions,
    ) -> Result<Vec<usize>, ReadError> {
        let finder = header.finder();
        let find = |names: &[String], namer| -> Result<Vec<_>, _> {
            let columns = names.iter().map(|name| finder.required(name, namer));
            columns.collect()
        };
        let is_free = |&column: &usize| self.asked[column].is_none();
        let by_position = |labels: &LabelColumns, mut columns: Vec<usize>| match *labels {
            LabelColumns::Named(ref names) => find(names, Namer::Setting(Setting::Labels)),
            LabelColumns::First(count) | LabelColumns::Last(count) if count > columns.len() => {
                Err(header.place.error(Cause::FewColumns(count, columns.len())))
            }
            LabelColumns::First(count) => Ok(columns[..count].to_vec()),
            LabelColumns::Last(count) => Ok(columns.split_off(columns.len() - count)),
        };
        let all = 0..header.fields.len();
        if let Some(labels) = &options.labels {
            let counts = |&column: &usize| {
                use Type::{Clock, Path, Reference, Rule, Unnamed};
                !matches!(
                    header.fields[column].kind,
                    Unnamed | Clock | Path | Rule | Reference
                )
            };
            return by_position(labels, all.filter(counts).filter(is_free).collect());
        }
        if options.tags.is_some() {
            return Ok(Vec::new());
        }
        let all =
            all.filter(|&column| !matches!(header.fields[column].kind, Type::Path | Type::Rule));
        let is_arff = header.naming == Naming::Declared;
        let arff = input.path.as_deref().filter(|_| is_arff);
        let list = options.labels_xml.clone().or_else(|| mulan::beside(arff?));
        let mut columns = match (list, &header.labels) {
            (Some(list), _) => find(&mulan::labels(&list)?, Namer::File("the label XML"))?,
            (None, Some(labels)) => by_position(labels, all.collect())?,
            (None, None) => Vec::new(),
        };
        // An ignored column is taken out of those that the file lists.
        columns.retain(is_free);
        columns.sort_unstable();
        columns.dedup();
        Ok(columns)
    }
}

impl FromStr for LabelColumns {
    type Err = InvalidLabelColumns;

    fn from_str(text: &str) -> Result<Self, InvalidLabelColumns> {
        let count = |n: &str| n.parse().ok().filter(|&n| n > 0).ok_or(InvalidLabelColumns);
        match text.split_once(':') {
            Some(("first", n)) => count(n).map(Self::First),
            Some(("last", n)) => count(n).map(Self::Last),
            _ => (split_names(text).map(Self::Named)).ok_or(InvalidLabelColumns),
        }
    }
}
