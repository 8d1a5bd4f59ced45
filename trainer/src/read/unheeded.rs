//! Names the options that mean nothing for a file.

use super::format::{Naming, Source};
use super::options::ReadOptions;
use super::source::DataFile;
use super::time_column::TimeColumn;
use crate::{Notice, NoticeKind, Setting};

pub(super) fn notices(
    file: &DataFile,
    source: &Source,
    clock: Option<&TimeColumn>,
    options: &ReadOptions,
) -> impl Iterator<Item = Notice> + use<> {
    use Setting::*;
    let form = [
        (Separator, options.separator.is_some(), "a separator"),
        (Decimal, options.decimal.is_some(), "a decimal mark"),
        (Header, options.header.is_some(), "a header line"),
    ];
    let form = form.map(|(setting, is_given, what)| {
        let is_heeded = source.is_delimited() && (setting != Separator || !source.is_sheet());
        let on = "a file that is no delimited text";
        (setting, is_given && !is_heeded, what, on)
    });
    // Spans have times and lines of their own, and a model may have remembered the format.
    let has_times = clock.is_some() || options.intervals.is_some();
    let is_new_format = options.time_format != options.known.provenance.time_format;
    let has_lines =
        source.is_delimited() || options.intervals.is_some() || !options.label_when.is_empty();
    let others = [
        (
            Sheet,
            options.sheet.is_some() && !source.is_sheet(),
            "naming a sheet",
            "a file that is no workbook",
        ),
        (
            SkipBadLines,
            options.skip_bad_lines && !has_lines,
            "skipping damaged lines",
            "a file that is no delimited text",
        ),
        (
            Baud,
            options.baud.is_some() && !file.input.is_port(),
            "a baud rate",
            "a file that is no serial port",
        ),
        (
            TimeUnit,
            options.time_unit.is_some() && !has_times,
            "a unit of time",
            "data without a time column",
        ),
        (
            TimeFormat,
            is_new_format && !has_times,
            "a format of dates",
            "data without a time column",
        ),
        (
            TagSeparator,
            options.tag_separator.is_some()
                && options.tags.is_none()
                && source.header.naming != Naming::Index,
            "a separator of tags",
            "data without a column of tags",
        ),
    ];
    let unheeded = form.into_iter().chain(others).filter(|it| it.1);
    unheeded.map(|(setting, _, what, on)| {
        let message = format!("{what} has no effect on {on}");
        Notice::new(NoticeKind::NoEffect, message).see(&[setting])
    })
}
