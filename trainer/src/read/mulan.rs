//! Mulan's XML list of the labels of an ARFF file.

use std::path::{Path, PathBuf};

use quick_xml::events::Event;
use quick_xml::{Reader, XmlVersion};

use super::error::{Cause, ReadError};
use super::input::{Input, read_all};
use super::limits;
use super::lines::{Line, Lines};

/// The list that lies beside `x.arff`, `x-train.arff` or `x-test.arff`, packed or not.
pub(super) fn beside(data: &Path) -> Option<PathBuf> {
    let name = data.file_name()?.to_str()?;
    let stem = Path::new(name.strip_suffix(".gz").unwrap_or(name)).file_stem()?;
    let stem = stem.to_str()?;
    let endings = ["", "-train", "-test", "_train", "_test"].into_iter();
    let stems = endings.filter_map(|ending| stem.strip_suffix(ending));
    let mut lists = stems.map(|stem| data.with_file_name(format!("{stem}.xml")));
    lists.find(|list| list.is_file())
}

/// The name of every label, at whatever depth of a hierarchy.
pub(super) fn labels(path: &Path) -> Result<Vec<String>, ReadError> {
    let input = Input::new(path);
    let bytes = read_all(input.open()?, "the list", limits::XML_BYTES as u64);
    let bytes = bytes.map_err(|cause| input.place.error(cause))?;
    let mut lines = Lines::new(Box::new(std::io::Cursor::new(bytes)), input.place.clone())?;
    let (mut text, mut line, mut last) = (String::new(), Line::default(), 1);
    while lines.next(&mut line)? {
        text.extend((last..line.number).map(|_| '\n'));
        text.push_str(&line.text);
        last = line.number;
    }
    let mut reader = Reader::from_str(&text);
    names(&mut reader).map_err(|cause| {
        let before = text.bytes().take(reader.buffer_position() as usize);
        let line = before.filter(|&byte| byte == b'\n').count() + 1;
        input.place.at(line as u64).error(cause)
    })
}

fn names(reader: &mut Reader<&[u8]>) -> Result<Vec<String>, Cause> {
    fn invalid(cause: impl ToString) -> Cause {
        Cause::Xml(cause.to_string())
    }
    let (mut names, mut depth) = (Vec::new(), 0_usize);
    loop {
        let element = match reader.read_event().map_err(invalid)? {
            Event::Start(_) if depth == limits::XML_DEPTH => {
                return Err(Cause::TooMany("levels of nesting", limits::XML_DEPTH));
            }
            Event::Start(element) => {
                depth += 1;
                element
            }
            Event::Empty(element) => element,
            Event::End(_) => {
                depth = depth.saturating_sub(1);
                continue;
            }
            Event::Eof if depth > 0 => return Err(invalid("it is cut short")),
            Event::Eof if names.is_empty() => return Err(invalid("it has no <label>")),
            Event::Eof => return Ok(names),
            _ => continue,
        };
        if element.local_name().into_inner() != "label" {
            continue;
        }
        if names.len() == limits::LABELS {
            return Err(Cause::TooMany("labels", limits::LABELS));
        }
        let name = element.try_get_attribute("name").map_err(invalid)?;
        let name = name.ok_or_else(|| invalid("a <label> has no name"))?;
        let name = name.normalized_value(XmlVersion::Implicit1_0);
        names.push(name.map_err(invalid)?.trim().to_owned());
    }
}
