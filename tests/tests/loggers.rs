//! Each case of `loggers/cases.tsv`: simulated files in the forms that real loggers write.

use std::fs;
use std::path::Path;

use aid_tests::{Desk, data};
use serde_json::Value;

/// The table's commands, run beside a copy of its files.
struct Cases {
    desk: Desk,
    commands: Vec<(String, String)>,
}

/// What the commands of one case gave.
#[derive(Debug, Default)]
struct Outcome {
    warnings: String,
    /// What `inspect` says of the data, with the flags of the first command.
    data: Value,
    /// The label columns that the model gives the last file.
    tags: String,
}

impl Cases {
    fn new(folder: &str) -> Self {
        let desk = Desk::default();
        for entry in fs::read_dir(folder).unwrap().map(Result::unwrap) {
            fs::copy(entry.path(), desk.path("").join(entry.file_name())).unwrap();
        }
        let table = fs::read_to_string(Path::new(folder).join("cases.tsv")).unwrap();
        let rows = table
            .lines()
            .skip(1)
            .map(|row| Vec::from_iter(row.split('\t')));
        let commands = rows.map(|row| (row[0].into(), row[1].into())).collect();
        Self { desk, commands }
    }

    fn run(&self, files: &str, more: &str) -> Outcome {
        let (_, line) = self.commands.iter().find(|(own, _)| own == files).unwrap();
        let mut commands = line
            .split(" && ")
            .map(|it| it.strip_prefix("aid ").unwrap());
        let first = format!("{} {more}", commands.next().unwrap());
        let warnings = self.desk.run(&first).err;
        commands.for_each(|command| drop(self.desk.run(command)));
        let inspect = first
            .replace("train ", "inspect ")
            .replace("-o m.aid", "--json");
        let Some(inspect) = first.starts_with("train").then_some(inspect) else {
            let data = self.desk.run(&format!("{first} --json")).json();
            return Outcome {
                warnings,
                data,
                ..Outcome::default()
            };
        };
        let data = self.desk.run(&inspect).json();
        let last = files.split(' ').next_back().unwrap();
        let predicted = self.desk.run(&format!("predict m.aid {last} {more}")).out;
        let labels = data["labels"].as_array().unwrap().len();
        let tags = predicted.lines().skip(1).map(|row| {
            let cells = Vec::from_iter(row.split(','));
            cells[cells.len() - 1 - labels..cells.len() - 1].join(",") + "\n"
        });
        let tags = tags.collect();
        Outcome {
            warnings,
            data,
            tags,
        }
    }
}

#[test]
fn each_form_of_the_clean_log_gives_its_tags() {
    let cases = Cases::new(&data!("loggers"));
    let expected = String::from_utf8(cases.desk.read("clean.tags")).unwrap();
    let expected = expected.strip_prefix("worn,hot\n").unwrap();
    for (files, rate, warning) in [
        ("clean.csv", Some(50.0), ""),
        ("burst-start.csv", Some(50.0), ""),
        ("arduino-prefix-head.txt", Some(50.0), ""),
        ("arduino-prefix.txt", Some(50.0), ""),
        (
            "two-clocks.csv two-clocks-later.csv",
            Some(50.0),
            "a clock: `seconds_elapsed`",
        ),
        (
            "packet-counter.csv packet-counter-later.csv",
            Some(50.0),
            "a clock: `Packet number`",
        ),
        ("headerless-millis.csv", None, "a clock: `column1`"),
        ("epoch-ms.csv", Some(50.0), ""),
        ("two-clocks.csv", Some(50.0), ""),
        ("stamps-out-of-order.csv", Some(50.0), ""),
        ("jitter.csv", Some(54.3), ""),
        // 320 samples, of which the first and the last are 344 s apart.
        ("clock-105.csv", Some(0.927), ""),
        (
            "toa5.dat",
            Some(1.0),
            "line 4: taken for the columns' units",
        ),
        ("labview.lvm", Some(50.0), ""),
        ("scope.csv", None, ""),
        ("semicolon-end.txt", Some(50.0), ""),
        ("date-dmy.csv", Some(1.0), ""),
        ("date-us-ampm.csv", Some(1.0), ""),
        ("time-colon-ms.csv", Some(50.0), ""),
        (
            "cut-last-line.csv",
            Some(50.0),
            "line 322: the last line is cut short",
        ),
        ("reboot.csv", Some(50.0), "1 damaged line, from line 162"),
        (
            "cut-first-line.txt",
            None,
            "line 1: the first line is cut short",
        ),
        ("plotter-names.txt", None, ""),
    ] {
        let outcome = cases.run(
            files,
            if files == "reboot.csv" {
                "--skip-bad-lines"
            } else {
                ""
            },
        );
        assert_eq!(outcome.tags, expected, "{files}");
        assert_eq!(
            outcome.data["channels"].as_array().unwrap().len(),
            2,
            "{files}"
        );
        assert_eq!(outcome.data["rate"].as_f64(), rate, "{files}");
        assert!(outcome.warnings.contains(warning), "{files}: {outcome:?}");
    }
    let line = "train reboot.csv --labels worn,hot --window 20 --time t -o m.aid";
    let refusal = cases
        .desk
        .aid_exits(1, &Vec::from_iter(line.split(' ')))
        .err;
    assert!(
        refusal.contains("line 162") && refusal.contains("--skip-bad-lines"),
        "{refusal}"
    );
}

#[test]
fn what_a_file_leaves_open_or_makes_doubtful_gets_a_warning() {
    let cases = Cases::new(&data!("loggers"));
    let said = |line: &str| {
        cases
            .desk
            .run(&format!(
                "train {line} --labels worn,hot --window 20 -o m.aid"
            ))
            .err
    };
    for (line, warning) in [
        (
            "ms-timestamp.csv --time timestamp",
            "`timestamp` is read as seconds",
        ),
        ("excel-serial.csv --time t", "`t` is read as seconds"),
        ("cell-sentinel.csv --time t", "line 51: `temp` is -127"),
    ] {
        assert!(said(line).contains(warning), "{line}: {}", said(line));
    }
    // The remedies that the warnings offer.
    assert!(!said("excel-serial.csv --time t --rate 1").contains("read as"));
    assert!(!said("ms-timestamp.csv --time timestamp --time-unit ms").contains("read as"));
    cases.desk.run("predict m.aid ms-timestamp.csv --rate 50");
}

#[test]
fn each_clock_gives_its_rate_and_no_gap() {
    let cases = Cases::new(&data!("loggers"));
    for (file, rate, windows) in [
        ("800hz-millis.csv", 800.0, 31),
        ("800hz.xlsx", 800.0, 60),
        ("time-h-mm-ss.csv", 1.0, 20),
        ("time-of-day-z.csv", 1.0, 20),
        ("time-12-decimals.csv", 1.0, 20),
        ("date-pattern.arff", 1.0, 300),
        ("date-pattern-dots.arff", 1.0, 300),
    ] {
        let Outcome { data, warnings, .. } = cases.run(file, "");
        assert_eq!(
            (&data["rate"], &data["examples"]),
            (&rate.into(), &windows.into()),
            "{file}"
        );
        assert!(!warnings.contains("gap"), "{file}: {warnings}");
    }
    let of_workbook = cases.run("800hz.xlsx", "").tags;
    cases
        .desk
        .run("train 800hz.csv --labels a,b --time time --window 50 -o text.aid");
    let of_text = cases.desk.run("predict text.aid 800hz.csv").out;
    let of_text = of_text
        .lines()
        .skip(1)
        .map(|row| row.splitn(4, ',').last().unwrap()[..3].to_owned());
    assert!(of_text.eq(of_workbook.lines()));
}

#[test]
fn each_table_is_read_whole() {
    let cases = Cases::new(&data!("loggers"));
    let read = |file| cases.run(file, "").data;
    let quoted = read("tabs-quoted.arff");
    assert_eq!(
        quoted["columns"][0]["categories"],
        serde_json::json!(["p, q", "r"])
    );
    let libsvm = read("float-labels.svm");
    assert_eq!(libsvm["columns"][1]["name"], "feature1");
    for data in [quoted, libsvm, read("tabs-and-commas.arff")] {
        assert_eq!(data["rows"], 600);
    }
    // `gzip -dc | wc -l`, less the header.
    assert_eq!(read("zero-padded.csv.gz")["rows"], 3000);
}
