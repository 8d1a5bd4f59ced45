//! The forms that loggers, sketches and serial monitors write.

use super::{Folder, gzip, labels, read, refused, says};
use crate::read::{Contents, ReadOptions};

/// Eight lines, each from the number of its row.
fn lines(line: impl Fn(usize) -> String) -> String {
    (0..8).map(|row| line(row) + "\n").collect()
}

fn row(k: usize) -> String {
    format!("{}.5,-{},{}", k * k, k + 2, k % 2)
}

/// Lines in the manner of a boot loader.
const BOOT: &str = "clk:0x00,q:0x00,d:0x00,cs:0x00\nload:0x3fff0018,len:4\nentry 0x400806ac\n";

fn clean() -> Contents {
    read(lines(row), &labels("last:1"))
}

fn timed() -> ReadOptions {
    ReadOptions {
        time: Some("t".into()),
        ..labels("y")
    }
}

#[test]
fn what_is_printed_around_the_values_changes_none_of_them() {
    let named = |form: &'static str| {
        lines(move |k| {
            let cells = row(k);
            cells
                .split(',')
                .fold(form.to_owned(), |line, cell| line.replacen('_', cell, 1))
        })
    };
    for (text, first) in [
        (
            lines(|k| format!("13:05:00.{k}00 -> {}", row(k))),
            "column1",
        ),
        (
            lines(|k| format!("[2024-03-01 13:05:00.{k}00] {}", row(k))),
            "column1",
        ),
        (format!("{BOOT}{}", lines(row)), "column1"),
        (named("_,_,_;"), "column1"),
        (named("vib:_,temp:_,_"), "vib"),
        (named("vib: _\ttemp: _\ton: _"), "vib"),
        (named("X = _ Y = _ on = _"), "X"),
        (
            format!("Sensor ready\n{}", named("acc x (g):_, b:_, _")),
            "acc x (g)",
        ),
        (
            format!("a,b,y,Comment\n{}", lines(row)).replace(",Comment", ",Comment,More"),
            "a",
        ),
        (format!("a,b,y\ng,degC,-\nSmp,Avg,Smp\n{}", lines(row)), "a"),
    ] {
        let label = if first == "a" { "y" } else { "last:1" };
        let table = read(&text, &labels(label));
        assert_eq!((table.x(), table.y()), (clean().x(), clean().y()), "{text}");
        assert_eq!(table.schema.columns[0].name, first);
    }
}

#[test]
fn a_colon_under_a_header_is_part_of_a_category() {
    let table = read(
        format!("at,y\n{}", lines(|k| format!("room:{},{}", k % 2, k / 4))),
        &labels("y"),
    );
    assert_eq!(table.schema.inputs(), ["at=room:0", "at=room:1"]);
}

#[test]
fn a_line_that_is_cut_at_either_end_of_the_file_is_left_out() {
    for (text, notice) in [
        (format!("3,1\n{}", lines(row)), "line 1: the first line"),
        (lines(row) + "7.5,-", "line 9: the last line"),
        (lines(row) + "7.5,\"-", "line 9: the last line"),
        (lines(row) + "7.5,-1,-", "line 9: the last line"),
        (lines(row) + "7.\0\0\0\0", "line 9: the last line"),
        (lines(row) + &"\0".repeat(100_000), ""),
    ] {
        let table = read(text, &labels("last:1"));
        assert_eq!(table.x(), clean().x());
        says(table.told(), &[notice]);
    }
    let tagged = ReadOptions {
        tags: Some("state".into()),
        ..ReadOptions::default()
    };
    assert_eq!(
        read("x,state\n1,running\n2,run", &tagged).schema.labels,
        ["running"]
    );
    // This one was written to its end.
    refused(lines(row) + "7.5,-1\n", &labels("last:1"), &["line 9"]);
}

#[test]
fn damage_in_mid_file_is_refused_or_skipped_and_counted() {
    let skipping = ReadOptions {
        skip_bad_lines: true,
        ..labels("last:1")
    };
    for damage in [
        "SD card ready",
        "1.5,-2.1.5,-3,0",
        "1.5,-\u{fffd}2,0",
        "1.\0\0,-2,0",
        "\"1.5,-2,0",
    ] {
        let text = lines(|k| {
            if k == 6 {
                format!("{damage}\n{}", row(k))
            } else {
                row(k)
            }
        });
        refused(&text, &labels("last:1"), &["line 7", "SkipBadLines"]);
        let table = read(&text, &skipping);
        assert_eq!(table.x(), clean().x(), "{damage}");
        says(table.told(), &["1 damaged line, from line 7"]);
    }
}

#[test]
fn gzip_is_read_through_its_members_and_padding() {
    let text = lines(row);
    let packed = [
        gzip(&text[..20]),
        vec![0; 7],
        gzip(&text[20..]),
        vec![0; 512],
    ]
    .concat();
    assert_eq!(read(packed, &labels("last:1")).x(), clean().x());
}

#[test]
fn a_date_that_reads_only_one_way_is_read() {
    // `date -u -d 2025-03-17T13:05:00 +%s`
    const THEN: f64 = 1_742_216_700.0;
    for (time, seconds) in [
        ("17/03/2025 13:05:00", THEN),
        ("03/17/25 01:05:00 PM", THEN),
        ("3/17/2025 1:05 pm", THEN),
        ("17-03-2025 13:05", THEN),
        ("17-Mar-25 13:05", THEN),
        ("\"March 17, 2025 13:05:00\"", THEN),
        ("2025-03-17 13:05:00:250", THEN + 0.25),
        ("2025-03-17T13:05:00.500000000001Z", THEN + 0.5),
        ("2025/3/17 13:5:0", THEN),
        ("Mon Mar 17 13:05:00 2025", THEN),
        ("25:00:00.5", 90_000.5),
        ("9:00:00", 32_400.0),
        ("09:00:00Z", 32_400.0),
    ] {
        let table = read(format!("t,x,y\n{time},1,1\n"), &timed()).table;
        assert_eq!(
            Vec::from_iter(table.times.unwrap().iter()),
            [seconds],
            "{time}"
        );
    }
    let by_pattern = |pattern: &str, time: &str| {
        let options = ReadOptions {
            time_format: Some(pattern.into()),
            ..timed()
        };
        read(format!("t,x,y\n{time},1,1\n"), &options).times()[0]
    };
    assert_eq!(by_pattern("%Y%m%d%H%M%S", "20250317130500"), THEN);
    assert_eq!(
        by_pattern("%m/%d/%y %H:%M", "03/10/25 13:05"),
        THEN - 7.0 * 86_400.0
    );
    assert_eq!(by_pattern("%M:%S%.f", "01:30.5"), 90.5);
    assert_eq!(by_pattern("%Hh%M", "01h30"), 5400.0);
}

#[test]
fn any_date_of_any_file_settles_the_order_of_day_and_month() {
    let folder = Folder::new();
    folder.save("a.csv", "t,x,y\n03/03/2025,1,0\n04/03/2025,2,1\n");
    let paths = [folder.0.path().to_owned()];
    says(
        Contents::read(&paths, &timed(), &()).unwrap_err(),
        &["line 3", "day or the month"],
    );
    folder.save("b.csv", "t,x,y\n05/03/2025,1,0\n13/03/2025,2,1\n");
    let times = Contents::read(&paths, &timed(), &()).unwrap().times();
    assert_eq!(
        Vec::from_iter(times.iter().map(|it| (it - times[0]) / 86_400.0)),
        [0.0, 1.0, 2.0, 10.0]
    );
}

#[test]
fn a_counter_is_no_channel_and_a_slope_is() {
    let row = |k: usize| {
        let (wrapping, clock, warming) = (k % 16, k as f32 / 50.0, k / 7 + k % 3);
        format!("{},{wrapping},{clock},{warming},{}\n", k * k % 17, k % 2)
    };
    let text = format!(
        "x,n,since,temp,y\n{}",
        String::from_iter((0..1000).map(row))
    );
    let log = read(&text, &labels("y").for_log(None));
    assert_eq!(log.schema.inputs(), ["x", "temp"]);
    says(log.told(), &["a counter or a clock: `n`, `since`"]);
    assert_eq!(read(&text, &labels("y")).schema.width(), 4);
}

#[test]
fn only_a_whole_word_of_a_clocks_name_is_its_unit() {
    for (name, unit) in [
        ("micros", Some(1e-6)),
        ("elapsedMillis", Some(1e-3)),
        ("t [µs]", Some(1e-6)),
        ("Time (min)", Some(60.0)),
        ("seconds_elapsed", Some(1.0)),
        ("microphone_time", None),
        ("n", None),
    ] {
        assert_eq!(crate::read::clock::unit_of_name(name), unit, "{name}");
    }
}
