//! Gives each column the role that the options, a label XML or the file itself asks for.

use super::error::{Fault, ReadError};
use super::format::{Header, Kind, Naming};
use super::input::Input;
use super::number::Notation;
use super::options::{LabelColumns, ReadOptions};
use super::{limits, mulan};

/// What a column is asked to be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Asked {
    Label,
    Tags,
    Group,
    Time,
    Ignored,
    Number,
    Categories,
}

impl Asked {
    fn flag(self) -> &'static str {
        match self {
            Self::Label => "--labels",
            Self::Tags => "--tags",
            Self::Group => "--group",
            Self::Time => "--time",
            Self::Ignored => "--ignore",
            Self::Number => "--numbers",
            Self::Categories => "--categories",
        }
    }
}

pub(super) struct Roles {
    /// For each column; `None` leaves it to the column's cells.
    pub asked: Vec<Option<Asked>>,
    /// The label columns, in the labels' order.
    pub labels: Vec<usize>,
}

impl Roles {
    pub fn assign(
        input: &Input,
        header: &Header,
        options: &ReadOptions,
    ) -> Result<Self, ReadError> {
        let mut roles = Self {
            asked: vec![None; header.fields.len()],
            labels: Vec::new(),
        };
        let finder = header.finder();
        let named = [
            (Asked::Tags, options.tags.as_slice()),
            (Asked::Group, options.group.as_slice()),
            (Asked::Time, options.time.as_slice()),
            (Asked::Number, &options.numbers),
            (Asked::Categories, &options.categories),
        ];
        for (asked, names) in named {
            for name in names {
                roles.give(header, finder.required(name, asked.flag())?, asked)?;
            }
        }
        for name in &options.ignore {
            if finder.all(name).is_empty() {
                return Err(finder.absent(name, "--ignore"));
            }
            // The group and the clock are no features as it is.
            for &column in finder.all(name) {
                if !matches!(roles.asked[column], Some(Asked::Group | Asked::Time)) {
                    roles.give(header, column, Asked::Ignored)?;
                }
            }
        }
        roles.labels = roles.label_columns(input, header, options)?;
        if roles.labels.len() > limits::LABELS {
            return Err(header.place.fault(Fault::TooMany("labels", limits::LABELS)));
        }
        for column in roles.labels.clone() {
            roles.give(header, column, Asked::Label)?;
            let field = &header.fields[column];
            if let Kind::Nominal(values) = &field.kind
                && values
                    .iter()
                    .any(|value| Notation::POINT.label(value).is_err())
            {
                let fault = Fault::ManyValuedLabel(values.clone());
                return Err(header.place.in_column(&field.name).fault(fault));
            }
        }
        if header.naming == Naming::Index {
            let has_own_labels = roles.labels.is_empty() && options.tags.is_none();
            roles.asked[0].get_or_insert(if has_own_labels {
                Asked::Tags
            } else {
                Asked::Ignored
            });
        }
        Ok(roles)
    }

    fn give(&mut self, header: &Header, column: usize, asked: Asked) -> Result<(), ReadError> {
        match self.asked[column].replace(asked) {
            Some(before) if before != asked || asked == Asked::Label => {
                let place = header.place.in_column(&header.fields[column].name);
                Err(place.fault(Fault::TwoRoles(before.flag(), asked.flag())))
            }
            _ => Ok(()),
        }
    }

    fn label_columns(
        &self,
        input: &Input,
        header: &Header,
        options: &ReadOptions,
    ) -> Result<Vec<usize>, ReadError> {
        let finder = header.finder();
        let find = |names: &[String], wanted_by| -> Result<Vec<_>, _> {
            let columns = names.iter().map(|name| finder.required(name, wanted_by));
            columns.collect()
        };
        let is_free = |&column: &usize| self.asked[column].is_none();
        let by_position = |labels: &LabelColumns, mut columns: Vec<usize>| match *labels {
            LabelColumns::Named(ref names) => find(names, "--labels"),
            LabelColumns::First(count) | LabelColumns::Last(count) if count > columns.len() => {
                Err(header.place.fault(Fault::FewColumns(count, columns.len())))
            }
            LabelColumns::First(count) => Ok(columns[..count].to_vec()),
            LabelColumns::Last(count) => Ok(columns.split_off(columns.len() - count)),
        };
        let all = 0..header.fields.len();
        if options.tags.is_some() {
            return Ok(Vec::new());
        }
        if let Some(labels) = &options.labels {
            let named = all.filter(|&column| header.fields[column].kind != Kind::Unnamed);
            return by_position(labels, named.filter(is_free).collect());
        }
        let arff = input
            .path
            .as_deref()
            .filter(|_| header.naming == Naming::Declared);
        let list = options.labels_xml.clone().or_else(|| mulan::beside(arff?));
        let mut columns = match (list, &header.labels) {
            (Some(list), _) => find(&mulan::labels(&list)?, "the label XML")?,
            (None, Some(labels)) => by_position(labels, all.collect())?,
            (None, None) => Vec::new(),
        };
        // `--ignore` takes a label out of those that the file lists.
        columns.retain(is_free);
        columns.sort_unstable();
        columns.dedup();
        Ok(columns)
    }
}
