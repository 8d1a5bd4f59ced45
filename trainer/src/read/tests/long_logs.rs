//! A log is read once and in runs, and gives what it would give row by row.

use std::fs;
use std::path::PathBuf;
use std::sync::Mutex;

use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

use super::{Folder, gzip, labels, says};
use crate::Progress;
use crate::read::{Contents, ReadOptions, Summary};

const ROWS: usize = 12_000;

fn options() -> ReadOptions {
    let options = ReadOptions {
        time: Some("t".into()),
        group: Some("run".into()),
        tags: Some("tags".into()),
        ignore: vec!["note".into()],
        skip_bad_lines: true,
        ..labels("y")
    };
    options.for_log(None)
}

/// A counter, two sensors, a switch and a constant, and now and then something odd.
fn lines(seed: u64) -> Vec<String> {
    const HEADER: &str = "t,n,a,b,switch,unit,note,run,tags,y";
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    let line = |row: usize| {
        let (a, b) = (random.random_range(-9.0..9.0), random.random_range(-99..99));
        let (time, switch, run) = (row as f64 / 400.0, row / 3100 * 5, row / 5000);
        let (tags, y) = (
            ["", "leak", "leak;hot"][row / 4300],
            ["0", "1", "?"][row / 700 % 3],
        );
        let whole = |a: &str, note: &str| {
            format!("{time},{row},{a},{b},{switch},rig,{note},{run},{tags},{y}")
        };
        match random.random_range(0..3000) {
            0 => format!("# a comment\n{}", whole("1", "")),
            1 => format!("{HEADER}\n\n{}", whole("1", "")),
            2 => whole("", "missing"),
            3 => whole("1e99", "infinite"),
            4 => whole("\"2.5\"", "\"a, b\""),
            5 => whole("-0", "é"),
            6 => whole("ERR", "damaged"),
            7 => whole("1\0\0", "")[..9].into(),
            _ => whole(&format!("{a:.3}"), &row.to_string()),
        }
    };
    [HEADER.into()]
        .into_iter()
        .chain((0..ROWS).map(line))
        .collect()
}

/// Removes the files once they have been read, and counts their bytes.
struct Once<'a>(&'a [PathBuf], Mutex<Vec<(String, u64, u64)>>);

impl Progress for Once<'_> {
    fn begin(&self, stage: &str, steps: u64) {
        if stage == "encoding" {
            self.0
                .iter()
                .for_each(|path| fs::remove_file(path).unwrap());
        }
        self.1.lock().unwrap().push((stage.into(), steps, 0));
    }

    fn advance(&self, steps: u64) {
        self.1.lock().unwrap().last_mut().unwrap().2 += steps;
    }
}

/// Compares one reading with the one that prediction does, which has no tape and no runs.
#[track_caller]
fn assert_read_once_as_row_by_row(paths: &[PathBuf], options: &ReadOptions) -> Contents {
    let schema = Contents::read(paths, options, &()).unwrap().schema;
    let expected = Contents::read_for(paths, &schema, options, None)
        .unwrap()
        .table;
    let once = Once(paths, Mutex::default());
    let found = Contents::read(paths, options, &once).unwrap();
    let (stage, size, read) = once.1.into_inner().unwrap().remove(0);
    assert!(stage == "reading" && size == read && size > 0);
    assert!(format!("{:?}", found.table) == format!("{expected:?}"));
    found
}

#[test]
fn a_messy_log_is_read_once_and_gives_the_table_of_a_reading_row_by_row() {
    let forms = [
        ("\n", ",", "."),
        ("\r\n", ", ", "."),
        ("\r", "\t", "."),
        ("\n", "|", ","),
    ];
    for (seed, (ending, separator, decimal)) in (0..).zip(forms) {
        let folder = Folder::new();
        let text = |seed| {
            lines(seed)
                .join("\n")
                .replace('\n', ending)
                .replace(',', separator)
                .replace('.', decimal)
        };
        let paths = [
            folder.save("a.csv", text(seed)),
            folder.save("b.csv.gz", gzip(text(seed + 9) + ending)),
        ];
        let read = assert_read_once_as_row_by_row(&paths, &options());
        assert_eq!(read.schema.inputs(), ["a", "b", "switch"]);
        // Without damage to skip, the shortcut for plain lines also passes over the notes.
        let is_sound =
            |line: &&str| line.contains("rig") && !line.contains("ERR") || line.starts_with('t');
        let sound = Vec::from_iter(text(seed).split(ending).filter(is_sound)).join(ending);
        let strict = ReadOptions {
            skip_bad_lines: false,
            ..options()
        };
        assert_read_once_as_row_by_row(&[folder.save("c.csv", sound)], &strict);
        assert_eq!(read.schema.labels, ["y", "hot", "leak"]);
        says(read.told(), &["damaged line", "a counter or a clock: `n`"]);
    }
}

#[test]
fn runs_end_where_a_span_starts_or_ends() {
    let folder = Folder::new();
    let rows = (0..30_000).map(|row| format!("{},{}\n", f64::from(row) / 100.0, row * 7 % 101));
    let paths = [folder.save("log.csv", "t,x\n".to_owned() + &String::from_iter(rows))];
    let spans = "start,end,label\n100,200.5,leak\n150,250,hot\n270,270,knock\n";
    let options = ReadOptions {
        time: Some("t".into()),
        intervals: Some(folder.save("spans.csv", spans)),
        ..ReadOptions::default()
    };
    let read = assert_read_once_as_row_by_row(&paths, &options.for_log(None));
    assert_eq!(read.table.labels.positives(), [10_000, 1, 10_050]);
}

#[test]
fn the_survey_finds_in_runs_what_it_finds_row_by_row() {
    let (folder, lines) = (Folder::new(), lines(5));
    // Rows with empty lines between them are no runs.
    let [runs, rows] = ["\n", "\n\n"].map(|between| {
        let summary = Summary::read(&[folder.save("a.csv", lines.join(between))], &options());
        let Summary {
            columns,
            rows,
            positives,
            rate,
            ..
        } = summary.unwrap();
        format!("{:?}", (columns, rows, positives, rate))
    });
    assert_eq!(runs, rows);
}

#[test]
fn a_late_oddity_in_a_run_is_found_at_its_line() {
    let folder = Folder::new();
    let read = |odd: &str| {
        let mut lines =
            Vec::from_iter((0..40_000).map(|row| format!("{row},{},,0", row * 7 % 101)));
        lines[35_000] = odd.into();
        let path = folder.save("a.csv", format!("t,x,note,y\n{}\n", lines.join("\n")));
        let options = ReadOptions {
            group: None,
            tags: None,
            skip_bad_lines: false,
            ..options()
        };
        Contents::read(&[path], &options, &())
    };
    for odd in [
        "35000,high,,0",
        ",1,,0",
        "35000,1,,2",
        "35000,1,,0,7",
        "35000,1,\"open,0",
    ] {
        says(read(odd).unwrap_err(), &["35002"]);
    }
    let table = read("35000,1,\"two\nlines\",1").unwrap().table;
    assert_eq!(table.labels.positives(), [1]);
    assert_eq!(table.place(39_999).line, Some(40_002));
}
