//! Weka's ARFF, with dense and sparse rows.

use std::borrow::Cow;

use super::{Cells, Field, Header, Naming, Source, Type};
use crate::read::error::{Cause, ReadError};
use crate::read::lines::{Line, Lines};
use crate::read::number::{Notation, Value};
use crate::read::options::LabelColumns;
use crate::read::{limits, word};

#[derive(Default)]
pub(super) struct Body {
    /// A sparse row that leaves out a nominal attribute means its first declared value. These are
    /// the columns in which that is something other than zero.
    implied: Vec<(usize, String)>,
    /// Whether each attribute is declared as two values that mean yes and no.
    binary: Vec<bool>,
}

pub(super) fn recognises(head: &[Line]) -> bool {
    let first = head.iter().find(|line| !line.is_comment());
    first.is_some_and(|line| {
        let word = Scanner(&line.text).word().unwrap_or_default();
        word.eq_ignore_ascii_case("@relation") || word.eq_ignore_ascii_case("@attribute")
    })
}

pub(super) fn open(mut lines: Lines) -> Result<Source, ReadError> {
    let mut header = Header::new(&lines.place, "ARFF", Vec::new(), Naming::Declared);
    let (mut body, mut line) = (Body::default(), Line::default());
    while lines.next(&mut line)? {
        if line.is_comment() {
            continue;
        }
        let mut scanner = Scanner(&line.text);
        let at_line = |cause| lines.place.at(line.number).error(cause);
        match scanner.word().map_err(at_line)?.to_lowercase().as_str() {
            "@relation" => header.labels = meka_labels(scanner.0),
            "@attribute" => header.fields.push(body.declare(scanner).map_err(at_line)?),
            "@data" => return Ok(Source::new(header, lines, super::Body::Arff(body))),
            _ => {
                let cause = Scanner(&line.text).expected("`@attribute` or `@data`");
                return Err(at_line(cause));
            }
        }
    }
    Err(lines.place.error(Cause::Expected("`@data`", String::new())))
}

/// MEKA's `-C n` in the relation's name: the first n attributes, or the last if n is negative.
fn meka_labels(relation: &str) -> Option<LabelColumns> {
    let name = match Scanner(relation).peek()? {
        '\'' | '"' => Scanner(relation).word().ok()?,
        _ => relation.split('%').next()?.into(),
    };
    let mut words = name.split([' ', '\t', ':']).filter(|word| !word.is_empty());
    words.find(|&word| word == "-C")?;
    match words.next()?.parse::<isize>().ok()? {
        0 => None,
        count @ 1.. => Some(LabelColumns::First(count.unsigned_abs())),
        count => Some(LabelColumns::Last(count.unsigned_abs())),
    }
}

/// Java's pattern for a date, as `strptime` spells it.
fn date_pattern(java: &str) -> Option<String> {
    #[rustfmt::skip]
    const FIELDS: [(&str, &str); 23] = [
        ("yyyy", "%Y"), ("yy", "%y"), ("MMMM", "%B"), ("MMM", "%b"), ("MM", "%m"), ("M", "%m"),
        ("dd", "%d"), ("d", "%d"), ("EEEE", "%A"), ("EEE", "%a"), ("HH", "%H"), ("H", "%H"),
        ("hh", "%I"), ("h", "%I"), ("mm", "%M"), ("m", "%M"), ("ss", "%S"), ("s", "%S"),
        ("SSS", "%f"), ("a", "%p"), ("XXX", "%:z"), ("Z", "%z"), ("%", "%%"),
    ];
    let mut pattern = String::new();
    // Every second part stands in single quotes.
    for (k, mut rest) in java.trim().split('\'').enumerate() {
        while let Some(first) = rest.chars().next() {
            let literal = &rest[..first.len_utf8()];
            let field = FIELDS
                .iter()
                .find(|(java, _)| k % 2 == 0 && rest.starts_with(java));
            let (from, to) = field.copied().unwrap_or((literal, literal));
            pattern.push_str(to);
            rest = &rest[from.len()..];
        }
    }
    Some(pattern).filter(|pattern| !pattern.is_empty())
}

impl Body {
    fn declare(&mut self, mut scanner: Scanner) -> Result<Field, Cause> {
        const TYPES: &str = "`numeric`, `string`, `date` or values in braces";
        let column = self.binary.len();
        if column == limits::FEATURES {
            return Err(Cause::TooMany("attributes", limits::FEATURES));
        }
        let name = word::as_seen(&scanner.word()?);
        if !scanner.eat('{') {
            let unknown = scanner.expected(TYPES);
            let kind = match scanner.word()?.to_lowercase().as_str() {
                "numeric" | "real" | "integer" => Type::Number,
                "string" => Type::Text,
                "date" => Type::Date(date_pattern(&scanner.value()?)),
                _ => return Err(unknown),
            };
            self.binary.push(false);
            return Ok(Field { name, kind });
        }
        let mut values = Vec::new();
        while !scanner.eat('}') {
            if values.len() == limits::FEATURES {
                return Err(Cause::TooMany("declared values", limits::FEATURES));
            }
            values.push(word::as_seen(&scanner.value()?));
            if !scanner.eat(',') && scanner.peek() != Some('}') {
                return Err(scanner.expected("`,` or `}`"));
            }
        }
        let is_bit = |value: &String| {
            matches!(
                Notation::POINT.value(value),
                Value::Number(1.0 | 0.0 | -1.0)
            )
        };
        let first = values.first().cloned().unwrap_or_default();
        let kind = match values.len() <= 2 {
            true if values.iter().all(is_bit) => Type::Number,
            true if values.iter().all(|value| word::flag(value).is_some()) => Type::Flag,
            _ => {
                values.sort();
                Type::Nominal(values)
            }
        };
        let is_zero = first.parse() == Ok(0.0) || word::flag(&first) == Some(false);
        let is_nominal = matches!(kind, Type::Nominal(_));
        if is_nominal || !is_zero {
            self.implied.push((column, first));
        }
        self.binary.push(!is_nominal);
        Ok(Field { name, kind })
    }

    /// Overwrites `cells` with the row on `line`, if that holds one.
    pub fn row(&self, line: &Line, header: &Header, cells: &mut Cells) -> Result<bool, ReadError> {
        let mut scanner = Scanner(&line.text);
        if scanner.peek().is_none() {
            return Ok(false);
        }
        cells.start(line.number);
        let row = match scanner.eat('{') {
            true => sparse_row(scanner, header.fields.len(), cells),
            false => dense_row(scanner, header.fields.len(), cells),
        };
        row.map_err(|cause| header.place.at(cells.line).error(cause))?;
        if let Some(column) = cells.sort() {
            return Err(header.error(cells.line, column, Cause::RepeatedIndex));
        }
        for (column, text) in cells.iter() {
            let is_declared = match &header.fields[column].kind {
                Type::Nominal(values) => values.binary_search_by(|v| v.as_str().cmp(text)).is_ok(),
                _ => !self.binary[column] || Notation::POINT.label(text).is_ok(),
            };
            if !is_declared && !matches!(text, "" | "?") {
                return Err(header.error(cells.line, column, Cause::Undeclared(text.into())));
            }
        }
        if cells.len() < header.fields.len() {
            let left_out = |(column, _): &&(usize, String)| cells.get(*column).is_none();
            for (column, first) in self.implied.iter().filter(left_out).collect::<Vec<_>>() {
                cells.put(*column, first);
            }
            cells.sort();
        }
        Ok(true)
    }
}

fn dense_row(scanner: Scanner, width: usize, cells: &mut Cells) -> Result<(), Cause> {
    // Weka takes spaces or tabs between the values too. Where commas alone give every value, a
    // space is part of one.
    let line = cells.line;
    values(Scanner(scanner.0), Scanner::value, width, cells).or_else(|by_commas| {
        cells.start(line);
        let by_spaces = values(Scanner(scanner.0), Scanner::word, width, cells);
        by_spaces.map_err(|own| {
            if scanner.0.contains(',') {
                by_commas
            } else {
                own
            }
        })
    })
}

fn values<'a>(
    mut scanner: Scanner<'a>,
    token: fn(&mut Scanner<'a>) -> Result<Cow<'a, str>, Cause>,
    width: usize,
    cells: &mut Cells,
) -> Result<(), Cause> {
    let mut found = 0;
    while !matches!(scanner.peek(), None | Some('{' | '}')) {
        let value = token(&mut scanner)?;
        if found < width {
            cells.push(&value);
        }
        found += 1;
        if scanner.eat(',') && found + 1 == width && scanner.peek().is_none() {
            cells.push("");
            found += 1;
        }
    }
    scanner.end()?;
    if found != width {
        return Err(Cause::ValueCount(width, found));
    }
    Ok(())
}

fn sparse_row(mut scanner: Scanner, width: usize, cells: &mut Cells) -> Result<(), Cause> {
    while !scanner.eat('}') {
        let before = Scanner(scanner.0);
        let column = match scanner.word()?.parse() {
            Ok(column) if column < width => column,
            Ok(column) => return Err(Cause::IndexPastEnd(column, width)),
            Err(_) => return Err(before.expected("an attribute's index or `}`")),
        };
        if matches!(scanner.peek(), None | Some(',' | '}')) {
            return Err(scanner.expected("a value after the index"));
        }
        cells.put(column, &scanner.value()?);
        scanner.eat(',');
    }
    scanner.eat(',');
    scanner.end()
}

/// The rest of a line.
struct Scanner<'a>(&'a str);

impl<'a> Scanner<'a> {
    /// The next character after any spaces, unless the line ends or a comment starts.
    fn peek(&mut self) -> Option<char> {
        self.0 = self.0.trim_start();
        self.0.chars().next().filter(|&c| c != '%')
    }

    fn eat(&mut self, mark: char) -> bool {
        let is_next = self.peek() == Some(mark);
        if is_next {
            self.0 = &self.0[1..];
        }
        is_next
    }

    fn end(&mut self) -> Result<(), Cause> {
        match self.peek() {
            None => Ok(()),
            Some('{') => Err(Cause::InstanceWeight),
            Some(_) => Err(self.expected("the end of the row")),
        }
    }

    fn expected(&self, what: &'static str) -> Cause {
        Cause::Expected(what, self.0.trim().into())
    }

    /// A keyword, a name or an index, which ends at a space unless it is quoted.
    fn word(&mut self) -> Result<Cow<'a, str>, Cause> {
        self.token(|byte| matches!(byte, b' ' | b'\t' | b',' | b'{' | b'}' | b'%'))
    }

    /// A value, which may hold spaces.
    fn value(&mut self) -> Result<Cow<'a, str>, Cause> {
        self.token(|byte| matches!(byte, b',' | b'{' | b'}' | b'%'))
    }

    fn token(&mut self, ends: impl Fn(u8) -> bool) -> Result<Cow<'a, str>, Cause> {
        if let Some(quote @ ('\'' | '"')) = self.peek() {
            return self.quoted(quote).map(Cow::Owned);
        }
        let end = self.0.bytes().position(ends).unwrap_or(self.0.len());
        let (token, rest) = self.0.split_at(end);
        self.0 = rest;
        Ok(token.into())
    }

    fn quoted(&mut self, quote: char) -> Result<String, Cause> {
        let (mut text, mut chars) = (String::new(), self.0[1..].chars());
        let unclosed = || Cause::Expected("a closing quote", String::new());
        loop {
            match chars.next().ok_or_else(unclosed)? {
                '\\' => text.push(match chars.next().ok_or_else(unclosed)? {
                    'n' => '\n',
                    'r' => '\r',
                    't' => '\t',
                    other => other,
                }),
                c if c == quote => break,
                c => text.push(c),
            }
        }
        self.0 = chars.as_str();
        Ok(text)
    }
}
