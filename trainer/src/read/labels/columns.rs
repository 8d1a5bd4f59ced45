//! Where a table of spans keeps what: by its names, or else by its cells.

use crate::read::clock;
use crate::read::format::{Cells, Header, Naming};
use crate::read::number::Value;
use crate::read::word;

// The names that each column goes by, without case, punctuation or unit. The first that a table
// has is taken.
#[rustfmt::skip]
const STARTS: &[&str] = &["start", "starttime", "begintime", "onset", "begin", "from", "tstart", "timestart"];
#[rustfmt::skip]
const ENDS: &[&str] = &["end", "endtime", "offset", "stop", "stoptime", "to", "tend", "timeend"];
#[rustfmt::skip]
const LABELS: &[&str] = &[
    "label", "eventlabel", "labels", "species", "class", "annotation", "tag", "tags", "event",
    "activity", "category", "type", "name",
];
const FILES: &[&str] = &[
    "filename",
    "file",
    "recording",
    "path",
    "beginfile",
    "beginpath",
];
/// A column whose cells end so names recordings, whatever its own name.
#[rustfmt::skip]
const ENDINGS: &[&str] = &["wav", "csv", "tsv", "txt", "json", "cbor", "xlsx", "gz", "flac", "mp3", "ogg"];
/// Raven's own columns of words, beside which its user adds one for the label.
const RAVEN: &[&str] = &["view", "beginfile", "beginpath", "endfile", "endpath"];

pub(super) const PLAIN: &str = "a table of spans";

pub(super) fn usual_names() -> Vec<String> {
    let names = [STARTS, ENDS, LABELS, FILES].concat();
    names.into_iter().map(String::from).collect()
}

pub(super) struct Columns {
    pub format: &'static str,
    pub start: usize,
    pub end: End,
    pub label: Option<usize>,
    pub file: Option<usize>,
    /// Raven's times run on through several files, and this gives the start within the span's own.
    pub start_in_file: Option<usize>,
}

pub(super) enum End {
    At(usize),
    After(usize),
}

#[derive(Clone, Copy, PartialEq)]
enum Holds {
    Times,
    Files,
    Words,
}

impl Columns {
    pub fn of(header: &Header, rows: &[Cells]) -> Option<Self> {
        let holds = |column| {
            let mut cells = rows.iter().filter_map(|row| row.get(column));
            let first = cells.find(|text| !text.is_empty()).unwrap_or("");
            let ending = first.rsplit_once('.').map_or("", |(_, ending)| ending);
            match header.notation.value(first) {
                _ if ENDINGS.iter().any(|it| it.eq_ignore_ascii_case(ending)) => Holds::Files,
                Value::Word if clock::looks_like_date(first) => Holds::Times,
                Value::Word | Value::Missing => Holds::Words,
                Value::Number(_) | Value::Ambiguous => Holds::Times,
            }
        };
        let kinds = Vec::from_iter((0..header.fields.len()).map(holds));
        match header.naming {
            Naming::Position { .. } => Self::by_cells(&kinds),
            _ => Self::by_names(header, &kinds),
        }
    }

    /// The label is the first word after two times, or else the last of three numbers.
    fn by_cells(kinds: &[Holds]) -> Option<Self> {
        use Holds::{Files, Times, Words};
        let start = match kinds {
            [Times, Times, Times] => 0,
            [Files, Times, Times, Times] => 1,
            _ => kinds
                .windows(3)
                .position(|it| it == [Times, Times, Words])?,
        };
        Some(Self {
            format: PLAIN,
            start,
            end: End::At(start + 1),
            label: Some(start + 2),
            // A name without an ending may come first.
            file: kinds
                .iter()
                .position(|&it| it == Files)
                .or((kinds[0] == Words).then_some(0)),
            start_in_file: None,
        })
    }

    fn by_names(header: &Header, kinds: &[Holds]) -> Option<Self> {
        let names = Vec::from_iter(header.names().map(|name| bare(name)));
        let find = |wanted: &[&str]| {
            wanted
                .iter()
                .find_map(|it| names.iter().position(|own| own == it))
        };
        let file = find(FILES).or(kinds.iter().position(|&it| it == Holds::Files));
        let (start, duration) = (find(STARTS)?, find(&["duration", "length"]));
        let is_spare = |&column: &usize| {
            kinds[column] == Holds::Words
                && Some(column) != file
                && !RAVEN.contains(&names[column].as_str())
        };
        let spare = Vec::from_iter((0..names.len()).filter(is_spare));
        let label = match (find(LABELS).filter(|&it| Some(it) != file), &spare[..]) {
            (Some(label), _) | (None, &[label]) => Some(label),
            (None, []) => None,
            (None, _) => return None,
        };
        Some(Self {
            format: match (names[start].as_str(), find(&["selection"]), file) {
                ("begintime", Some(_), _) => "Raven",
                ("onset", _, Some(_)) => "DCASE",
                _ => PLAIN,
            },
            start,
            end: find(ENDS).map(End::At).or(duration.map(End::After))?,
            label,
            file,
            start_in_file: file.and(find(&["fileoffset"])),
        })
    }
}

/// A name without its case, punctuation and unit.
fn bare(name: &str) -> String {
    let mut words = word::words(word::without_unit(name));
    words.pop_if(|last| clock::unit_of_name(last).is_some());
    words.concat()
}
