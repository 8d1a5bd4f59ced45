//! Excel workbooks. A sheet is written out as CSV, a line for each row, and read as that.

use std::collections::HashSet;
use std::fmt::Write;
use std::io::{self, Cursor, Read};

use calamine::{DataRef, DataType, Reader, SheetType, SheetVisible, Xlsx};
use jiff::SignedDuration;
use jiff::civil::DateTime;

use super::Source;
use super::delimited::{self, Origin};
use crate::data::Place;
use crate::output::escape::{listed, quoted};
use crate::read::error::{Cause, ReadError};
use crate::read::input::Bytes;
use crate::read::limits;
use crate::read::lines::Lines;
use crate::read::number::Notation;
use crate::read::options::ReadOptions;
use crate::{Notice, NoticeKind, Setting};

/// The size of Excel's grid.
const ROWS: u32 = 1 << 20;
const COLUMNS: u32 = 1 << 14;

struct Sheet {
    name: String,
    csv: String,
    /// That of the numbers that were typed as text.
    notation: Notation,
    /// How many of the wanted names it holds, and how many cells.
    rank: (usize, usize),
}

pub(super) fn open(
    bytes: Bytes,
    place: &Place,
    options: &ReadOptions,
    wanted: &[String],
) -> Result<Source, ReadError> {
    let sheets = sheets(bytes, options, wanted);
    let mut sheets = sheets.map_err(|cause| place.error(cause))?;
    sheets.retain(|sheet| sheet.rank.1 > 0);
    sheets.sort_by_key(|sheet| std::cmp::Reverse(sheet.rank));
    let mut sheets = sheets.into_iter();
    let sheet = sheets.next().ok_or_else(|| place.error(Cause::NoRows))?;
    let lines = Lines::new(Box::new(Cursor::new(sheet.csv)), place.clone())?;
    let mut source = delimited::open(lines, Origin::Sheet(sheet.notation), options, wanted)?;
    let name = quoted(&sheet.name);
    source.header.format = format!("sheet {name} of a workbook");
    if sheets.len() > 0 {
        let others = listed(sheets.map(|sheet| sheet.name));
        let message = format!("{place}: sheet {name} is read, and not {others}");
        let notice = Notice::new(NoticeKind::Assumed, message);
        source.notices.push(notice.see(&[Setting::Sheet]));
    }
    Ok(source)
}

fn unreadable(cause: impl ToString) -> Cause {
    Cause::Workbook(cause.to_string())
}

/// The chosen sheet, or else every visible one.
fn sheets(bytes: Bytes, options: &ReadOptions, wanted: &[String]) -> Result<Vec<Sheet>, Cause> {
    let chosen = options.sheet.as_deref();
    let mut archive = Vec::new();
    io::copy(&mut bytes.take(limits::WORKBOOK_BYTES), &mut archive)?;
    let mut allowance = Allowance::new(archive.len());
    check_unpacked_size(&archive)?;
    let mut workbook = Xlsx::new(Cursor::new(archive)).map_err(unreadable)?;
    let all = workbook.sheets_metadata().iter();
    let candidates = all.filter(|sheet| match chosen {
        Some(name) => sheet.name == name,
        None => sheet.typ == SheetType::WorkSheet && sheet.visible == SheetVisible::Visible,
    });
    let names: Vec<_> = candidates.map(|sheet| sheet.name.clone()).collect();
    if let Some(name) = chosen.filter(|_| names.is_empty()) {
        return Err(Cause::NoSheet(name.into(), workbook.sheet_names()));
    }
    let wanted = wanted.iter().map(String::as_str).collect();
    let convert = |name: String| {
        let notation = match options.decimal {
            Some(decimal) => Notation::Grouped(decimal),
            None => notation(&mut workbook, &name)?,
        };
        convert(&mut workbook, name, notation, &wanted, &mut allowance)
    };
    names.into_iter().map(convert).collect()
}

/// How many more bytes a workbook may unpack to.
struct Allowance {
    left: u64,
    packed: u64,
}

impl Allowance {
    fn new(packed: usize) -> Self {
        let packed = packed as u64;
        let left = limits::unpacked(packed).min(limits::WORKBOOK_BYTES);
        Self { left, packed }
    }

    fn spend(&mut self, bytes: u64) -> Result<(), Cause> {
        self.left = self.left.checked_sub(bytes).ok_or_else(|| {
            match limits::unpacked(self.packed) < limits::WORKBOOK_BYTES {
                true => Cause::Inflated,
                false => Cause::TooLarge("the unpacked workbook", limits::WORKBOOK_BYTES),
            }
        })?;
        Ok(())
    }
}

/// Refuses by the sizes that the archive declares, which is quick, and then holds it to them.
fn check_unpacked_size(archive: &[u8]) -> Result<(), Cause> {
    let mut allowance = Allowance::new(archive.len());
    let mut archive = zip::ZipArchive::new(Cursor::new(archive)).map_err(unreadable)?;
    if archive.index_for_name("[Content_Types].xml").is_none() {
        return Err(Cause::Foreign("a zip archive and no .xlsx workbook"));
    }
    for index in 0..archive.len() {
        let part = archive.by_index(index).map_err(unreadable)?;
        let declared = part.size();
        allowance.spend(declared)?;
        let size = io::copy(&mut part.take(declared + 1), &mut io::sink());
        if size.map_err(unreadable)? > declared {
            return Err(unreadable("a part is larger than it says"));
        }
    }
    Ok(())
}

/// The notation that the text among a sheet's first cells shows.
fn notation(workbook: &mut Xlsx<Cursor<Vec<u8>>>, name: &str) -> Result<Notation, Cause> {
    const CELLS: usize = 5_000;
    let mut reader = workbook.worksheet_cells_reader(name).map_err(unreadable)?;
    let mut texts = Vec::new();
    for _ in 0..CELLS {
        let Some(cell) = reader.next_cell().map_err(unreadable)? else {
            break;
        };
        let short = cell.get_value().get_string().filter(|text| text.len() < 40);
        texts.extend(short.map(|text| text.trim().to_owned()));
    }
    Ok(Notation::of(texts.iter().map(String::as_str), None))
}

fn convert(
    workbook: &mut Xlsx<Cursor<Vec<u8>>>,
    name: String,
    notation: Notation,
    wanted: &HashSet<&str>,
    allowance: &mut Allowance,
) -> Result<Sheet, Cause> {
    let mut reader = workbook.worksheet_cells_reader(&name).map_err(unreadable)?;
    let (mut csv, mut text) = (String::new(), String::new());
    let (mut found, mut count, mut last) = (HashSet::<&str>::new(), 0, None);
    while let Some(cell) = reader.next_cell().map_err(unreadable)? {
        text.clear();
        spell(cell.get_value(), notation, &mut text).map_err(unreadable)?;
        if text.is_empty() {
            continue;
        }
        let (row, column) = cell.get_position();
        if row >= ROWS || column >= COLUMNS || last >= Some((row, column)) {
            return Err(unreadable("a cell is out of place"));
        }
        let (last_row, last_column) = last.unwrap_or((0, 0));
        let first_column = if row == last_row { last_column } else { 0 };
        found.extend(wanted.get(text.trim()));
        let before = csv.len();
        csv.extend((last_row..row).map(|_| '\n'));
        csv.extend((first_column..column).map(|_| ','));
        if text.contains([',', '"', '\n', '\r']) {
            text = format!(
                "\"{}\"",
                text.replace('"', "\"\"").replace(['\n', '\r'], " ")
            );
        }
        csv.push_str(&text);
        allowance.spend((csv.len() - before) as u64)?;
        (count, last) = (count + 1, Some((row, column)));
    }
    let rank = (found.len(), count);
    Ok(Sheet {
        name,
        csv,
        notation,
        rank,
    })
}

fn spell(value: &DataRef, notation: Notation, text: &mut String) -> std::fmt::Result {
    /// The serial number of the year 10000.
    const DAYS: f64 = 2_958_466.0;
    let number = |number: f64| match notation.has_decimal_comma() {
        true => number.to_string().replace('.', ","),
        false => number.to_string(),
    };
    match value {
        DataRef::Empty => Ok(()),
        DataRef::Int(whole) => write!(text, "{whole}"),
        DataRef::Float(value) => text.write_str(&number(*value)),
        DataRef::Bool(flag) => write!(text, "{flag}"),
        DataRef::Error(error) => write!(text, "{error}"),
        DataRef::SharedString(word) => text.write_str(word),
        DataRef::String(word) | DataRef::DateTimeIso(word) | DataRef::DurationIso(word) => {
            text.write_str(word)
        }
        DataRef::DateTime(date) if date.is_datetime() && (0.0..DAYS).contains(&date.as_f64()) => {
            // The library rounds to milliseconds, and a serial number holds microseconds.
            let (year, month, day, hour, minute, second, milli) = date.to_ymd_hms_milli();
            let millis = date.as_f64().fract() * 86_400e3;
            let micros = i64::from(milli) * 1000 + ((millis - millis.round()) * 1e3).round() as i64;
            let whole = format!("{year:04}-{month:02}-{day:02}T{hour:02}:{minute:02}:{second:02}");
            let exact = |it: DateTime| it.saturating_add(SignedDuration::from_micros(micros));
            match whole.parse().map(exact) {
                Ok(exact) => write!(text, "{exact}"),
                Err(_) => text.write_str(&whole),
            }
        }
        DataRef::DateTime(days) => text.write_str(&number(days.as_f64() * 86_400.0)),
    }
}
