//! What is decided for each column.

use super::{labels, read, refused, says};
use crate::data::{Encoding, Features};
use crate::read::{Contents, ReadOptions};

/// Thirty rows of a plain feature, a column called `name`, and a label.
fn file(name: &str, cell: impl Fn(usize) -> String) -> String {
    let rows = (0..30).map(|k| format!("{}.5,{},{}\n", k * 7 % 11, cell(k), k % 2));
    format!("x,{name},leak\n{}", rows.collect::<String>())
}

fn with_column(name: &str, cell: impl Fn(usize) -> String) -> Contents {
    read(file(name, cell), &labels("leak"))
}

#[test]
fn text_is_one_hot_in_an_order_that_the_rows_do_not_change() {
    let table = read("m,leak\nrun,1\nidle,0\nrun,0\n2,1\n", &labels("leak"));
    assert_eq!(table.schema.inputs(), ["m=2", "m=idle", "m=run"]);
    assert_eq!(table.x()[..2], [[0.0, 0.0, 1.0], [0.0, 1.0, 0.0]]);
}

#[test]
fn yes_and_no_are_one_input() {
    let table = read("door,leak\nYes,1\nno,0\nTRUE,0\n0,1\n", &labels("leak"));
    assert_eq!(table.schema.columns[0].encoding, Encoding::Flag);
    assert_eq!(table.x(), [[1.0], [0.0], [1.0], [0.0]]);
}

#[test]
fn missing_values_are_nan_with_a_notice() {
    for missing in ["", "?", "NA", "n/a", "NaN", "-nan", "null", "#N/A"] {
        let text = format!("x,m,leak\n{missing},a,1\n2,{missing},0\n3,b,1\n");
        let table = read(text, &labels("leak"));
        let gaps: Vec<_> = table
            .x()
            .concat()
            .iter()
            .map(|x| u8::from(x.is_nan()))
            .collect();
        assert_eq!(gaps, [1, 0, 0, 0, 1, 1, 0, 0, 0], "{missing}");
        says(table.told(), &["missing in `x`, `m`"]);
    }
}

#[test]
fn one_stray_word_among_numbers_is_an_error_wherever_it_stands() {
    for row in [0, 1, 29] {
        for numbers in [2, 30] {
            let cell = |k: usize| {
                if k == row {
                    "ERR".into()
                } else {
                    (k % numbers).to_string()
                }
            };
            let place = format!("line {}, column `p`", row + 2);
            refused(
                file("p", cell),
                &labels("leak"),
                &[&place, "`ERR`", "[Categories, Ignore, SkipBadLines]"],
            );
        }
    }
}

#[test]
fn a_sensor_that_mostly_fails_is_still_not_text() {
    let cell = |k| {
        if k % 4 == 0 {
            format!("{k}.5")
        } else {
            "ERR".into()
        }
    };
    refused(file("p", cell), &labels("leak"), &["line 3, column `p`"]);
}

#[test]
fn numbers_with_units_are_not_taken_for_text() {
    for dress in ["#.5 V", "#%", "$#", "(#.5)", "#.5 m/s2"] {
        let text = file("p", |k| dress.replace('#', &k.to_string()));
        refused(
            text,
            &labels("leak"),
            &["line 2, column `p`", "not a number"],
        );
    }
}

#[test]
fn a_number_beyond_f32_is_an_error() {
    for huge in ["inf", "-Infinity", "1e39"] {
        refused(
            format!("x,leak\n1,0\n{huge},1\n"),
            &labels("leak"),
            &["line 3", "infinite"],
        );
    }
}

#[test]
fn identifiers_and_dates_are_left_out_with_a_notice() {
    let tables = [
        (
            "one text",
            with_column("note", |k| ["checked", ""][k % 2].into()),
        ),
        ("identifier", with_column("part", |k| format!("P{k}"))),
        (
            "identifier",
            with_column("ID", |k| (k * 17 % 31).to_string()),
        ),
        (
            "identifier",
            with_column("machineId", |k| (k % 5).to_string()),
        ),
        (
            "date",
            with_column("when", |k| format!("2024-03-0{}", k % 3 + 1)),
        ),
        (
            "date",
            with_column("when", |k| format!("3/{}/24 9:00", k % 3 + 1)),
        ),
        ("date", with_column("when", |k| format!("12:00:{k:02}"))),
        (
            "date",
            with_column("timestamp", |k| (1_700_000_000 + k * 7 % 30).to_string()),
        ),
        (
            "date",
            with_column("time [s]", |k| format!("0.{:02}", k % 20)),
        ),
    ];
    for (reason, table) in tables {
        assert_eq!(table.schema.inputs(), ["x"]);
        says(table.told(), &["left out", reason]);
    }
    let rows: String = (1..30).map(|k| format!("{k},0.{k},{}\n", k % 2)).collect();
    let table = read(format!("sample,x,leak\n{rows}"), &labels("leak"));
    assert_eq!(table.schema.inputs(), ["x"]);
}

#[test]
fn measurements_with_such_names_are_kept() {
    for table in [
        with_column("Id", |k| (k % 7).to_string()),
        with_column("time", |k| (k * 17 % 31).to_string()),
        with_column("T", |k| format!("{k}.5")),
    ] {
        assert_eq!(table.schema.columns.len(), 2);
    }
}

#[test]
fn the_options_overrule_what_a_column_looks_like() {
    let text = file("machine_id", |k| (k % 3).to_string());
    let (mut numbers, mut categories) = (labels("leak"), labels("leak"));
    numbers.numbers.push("machine_id".into());
    categories.categories.push("machine_id".into());
    assert_eq!(read(&text, &numbers).x()[2][1..], [2.0]);
    assert_eq!(read(&text, &categories).x()[2][1..], [0.0, 0.0, 1.0]);
}

#[test]
fn a_feature_that_copies_a_label_is_pointed_out() {
    for spellings in [["0", "1"], ["yes", "no"], ["-1", "1"], ["sound", "broken"]] {
        let table = with_column("alarm", |k| spellings[k % 2].into());
        says(table.told(), &["`alarm", "copies the label `leak`"]);
    }
    assert_eq!(
        with_column("alarm", |k| (k.max(1) % 2).to_string()).told(),
        ""
    );
}

#[test]
fn suspect_features_are_pointed_out() {
    let table = with_column("m", |k| ["idle", "Idle", "run"][k % 3].into());
    says(table.told(), &["`Idle` and `idle`"]);
    let table = with_column("p", |k| (1_000_000_000 + k).to_string());
    says(table.told(), &["`p`", "32-bit"]);
}

#[test]
fn tags_become_labels_whatever_separates_them() {
    let mut options = ReadOptions {
        tags: Some("tags".into()),
        ..ReadOptions::default()
    };
    for both in [
        "\"leak, hot\"",
        "leak;hot",
        "leak|hot",
        "leak hot",
        "\"['leak', 'hot']\"",
    ] {
        let table = read(format!("x,tags\n1.5,{both}\n2,\n3,hot\n4,?\n"), &options);
        assert_eq!(table.schema.labels, ["hot", "leak"], "{both}");
        assert_eq!(table.y()[..3], [[1, 1], [0, 0], [1, 0]]);
        assert_eq!(table.labelled(), [true, true, true, false]);
    }
    let table = read("x,tags\n1,oil leak;hot\n2,oil leak\n", &options);
    assert_eq!(table.schema.labels, ["hot", "oil leak"]);
    let table = read("x,tags\n1.250,\"2,10\"\n2.500,\"1,2\"\n", &options);
    assert_eq!(table.schema.labels, ["1", "2", "10"]);

    let unclear = "x,tags\n1,oil leak\n2,hot\n";
    says(
        read(unclear, &options).told(),
        &["split at spaces", "[TagSeparator]"],
    );
    options.tag_separator = Some(',');
    assert_eq!(read(unclear, &options).schema.labels, ["hot", "oil leak"]);
}

#[test]
fn options_that_do_not_fit_the_file_name_the_cause() {
    let text = "x,Leak,hot,x2\n1.5,1,0,2\n";
    refused(
        text,
        &labels(""),
        &["[Labels, LabelsXml, Tags]", "`Leak`, `hot`"],
    );
    refused(text, &labels("leak"), &["no column `leak`", "has `Leak`"]);
    refused(text, &labels("last:5"), &["only 4"]);
    refused("a,b\n1,0\n", &labels("a,b"), &["no column is left"]);
    refused(
        "x,x,a\n1,2,0\n",
        &labels("a"),
        &["column `x`", "two columns"],
    );
    let mut options = labels("hot");
    options.ignore.push("hot".into());
    refused(text, &options, &["[Ignore, Labels]"]);
}

#[test]
fn storage_follows_the_content_and_not_the_format() {
    let sparse = read(
        "a,b,c,d,e,leak\n0,0,2,0,0,1\n0,0,0,0,3,0\n",
        &labels("leak"),
    );
    assert!(matches!(sparse.table.features, Features::Sparse(_)));
    assert_eq!(
        sparse.table.features,
        read("1 3:2\n0 5:3\n", &labels("")).table.features
    );
    assert!(matches!(
        read("1 1:2 2:1\n", &labels("")).table.features,
        Features::Dense(_)
    ));
}

#[test]
fn a_value_far_from_the_rest_of_its_column_is_pointed_out() {
    let notices = |odd: &str| {
        let row = |i: usize| match i {
            28 | 150 => format!("{odd},{},1\n", i % 3),
            _ => format!("{},{},{}\n", 1400 + i * 7 % 60, u8::from(i == 9), i % 2),
        };
        let rows: String = (0..300).map(row).collect();
        read(format!("current,rare,y\n{rows}"), &labels("y")).notices
    };
    for glitch in ["65535", "-9999"] {
        let [notice] = &notices(glitch)[..] else {
            panic!("one notice is due for {glitch}");
        };
        says(notice, &["line 30", "`current`", glitch]);
    }
    assert_eq!(notices("2000"), []);
}

#[test]
fn a_rising_counter_with_the_name_of_one_is_no_feature() {
    for name in ["ms", "uptime_ms", "elapsed", "tick", "sample", "seq"] {
        let rows: String = (0..20)
            .map(|i| format!("{},{i},{}\n", i % 7, i % 2))
            .collect();
        let table = read(format!("x,{name},y\n{rows}"), &labels("y"));
        assert_eq!(table.schema.inputs(), ["x"], "{name}");
    }
}
