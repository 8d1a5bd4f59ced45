//! Tells the data in a folder from the notes and manuals beside it.

use std::io::Read;
use std::path::Path;

use crate::read::format;
use crate::read::input::Input;

#[rustfmt::skip]
const DOCUMENTS: &[&str] = &[
    "aid", "bib", "c", "cpp", "doc", "docx", "gif", "h", "htm", "html", "ini", "ino", "ipynb",
    "jpeg", "jpg", "labels", "m", "md", "mov", "mp4", "odt", "pdf", "png", "pptx", "py", "rs",
    "rst", "rtf", "sh", "svg", "tex", "toml", "xml", "yaml", "yml", "zip",
];
const TABLES: &[&str] = &["arff", "csv", "gz", "svm", "tsv", "xlsx"];

/// How much of a file shows its kind.
const START_BYTES: u64 = 32 << 10;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Wav,
    /// Edge Impulse's JSON or CBOR.
    Impulse,
    Table,
    Note,
}

impl Kind {
    /// A file that cannot be read counts as data, so that reading it gives the reason.
    pub fn of(path: &Path) -> Self {
        let name = path
            .file_name()
            .unwrap_or_default()
            .to_string_lossy()
            .to_lowercase();
        let ending = name.rsplit_once('.').map_or("", |(_, ending)| ending);
        if !path.is_file()
            || name.starts_with("readme")
            || name.starts_with("license")
            || DOCUMENTS.contains(&ending)
        {
            return Self::Note;
        }
        let mut start = Vec::new();
        if let Ok(bytes) = Input::new(path).open() {
            let _ = bytes.take(START_BYTES).read_to_end(&mut start);
        }
        match ending {
            _ if format::is_impulse(&start) || ending == "cbor" => Self::Impulse,
            _ if format::is_wav(&start) || ending == "wav" => Self::Wav,
            "json" => Self::Note,
            _ if !TABLES.contains(&ending) && is_prose(&String::from_utf8_lossy(&start)) => {
                Self::Note
            }
            _ => Self::Table,
        }
    }
}

/// Whether few of the words hold a digit, and the lines are no rows of one width.
fn is_prose(text: &str) -> bool {
    const SEPARATORS: [char; 4] = [',', ';', '\t', '|'];
    let words = text.split(|c: char| c.is_whitespace() || SEPARATORS.contains(&c));
    let words = Vec::from_iter(words.filter(|word| !word.is_empty()));
    let numbers = words
        .iter()
        .filter(|word| word.contains(|c: char| c.is_ascii_digit()));
    let widths = Vec::from_iter(
        text.lines()
            .rev()
            .skip(1)
            .take(8)
            .map(|it| it.matches(SEPARATORS).count()),
    );
    let has_rows = widths.len() > 1 && widths.iter().all(|&it| it > 0 && it == widths[0]);
    let is_arff = text.to_lowercase().contains("@attribute");
    numbers.count() * 3 < words.len() && !has_rows && !is_arff && !text.contains('\0')
}
