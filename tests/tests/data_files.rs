//! An ordinary file gives the same model and the same tags as its clean twin.

use std::fs::File;
use std::io::Write;

use aid_tests::{Desk, Printed};
use serde_json::json;

const HEADER: &str = "temp°,rpm,mode,hot,leak\n";

/// Forty rows in which `hot` follows the temperature, and `leak` the mode.
fn rows() -> Vec<String> {
    let row = |k: usize| {
        let (temp, mode) = (k * 17 % 40, ["idle", "run", "start"][k % 3]);
        let (hot, leak) = (u8::from(temp >= 20), u8::from(mode == "run" || k == 9));
        format!("{temp}.25,{},{mode},{hot},{leak}\n", 902 + k * 7 % 13 * 100)
    };
    (0..40).map(row).collect()
}

fn clean() -> String {
    HEADER.to_owned() + &rows().concat()
}

fn each_row(header: &str, change: impl Fn(usize, &str) -> String) -> String {
    let rows = rows().into_iter().enumerate();
    let rows = rows.map(|(k, row)| change(k, row.trim_end()) + "\n");
    header.to_owned() + &rows.collect::<String>()
}

fn train(desk: &Desk, contents: impl AsRef<[u8]>, flags: &[&str]) -> Printed {
    desk.write("data.txt", contents);
    desk.aid(
        &[
            &["train", "data.txt", "--labels", "hot,leak", "-o", "m.aid"],
            flags,
        ]
        .concat(),
    )
}

fn predict(desk: &Desk, status: i32, contents: impl AsRef<[u8]>) -> Printed {
    desk.write("new.txt", contents);
    desk.aid_exits(status, &["predict", "m.aid", "new.txt", "--scores"])
}

fn twins() -> Vec<(&'static str, Vec<u8>)> {
    let clean = clean();
    let spelled = |off: &str, on: &str| {
        each_row(HEADER, |_, row| {
            let cells = row.split(',').map(|cell| match cell {
                "0" => off,
                "1" => on,
                other => other,
            });
            cells.collect::<Vec<_>>().join(",")
        })
    };
    let arff = "@RELATION r\n@attribute 'temp°' real\n@attribute rpm integer % a minute\n\
                @attribute mode {start,run,idle}\n@attribute hot {1,0}\n@attribute leak {1,0}\n@data\n";
    let texts = [
        ("decimal commas", clean.replace(',', ";").replace('.', ",")),
        (
            "tabs and returns",
            clean.replace(',', "\t").replace('\n', "\r"),
        ),
        ("spaces", clean.replace(',', "   ")),
        ("padding", clean.replace(',', " , ")),
        (
            "quotes",
            format!(
                "\"{}\"",
                clean
                    .trim_end()
                    .replace(',', "\",\"")
                    .replace('\n', "\"\r\n\"")
            ),
        ),
        (
            "a title",
            format!("\u{feff}Rig 4,,,,\n# logged on site\n\n{clean}"),
        ),
        (
            "empty cells",
            clean.replace(',', ",,").replace('\n', ",\n,,,\n"),
        ),
        (
            "an index",
            each_row(&format!(",{HEADER}"), |k, row| format!("{k},{row}")),
        ),
        (
            "ids and dates",
            each_row(&format!("part,when,{HEADER}"), |k, row| {
                format!("P{k},2024-03-01 12:{k:02},{row}")
            }),
        ),
        ("yes and no", spelled("No", "YES")),
        ("plus and minus", spelled("-1", "1.0")),
        ("ARFF", arff.to_owned() + &rows().concat()),
    ];
    let mut packed = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    packed.write_all(clean.as_bytes()).unwrap();
    let wide = format!("\u{feff}{clean}");
    let others = [
        ("gzip", packed.finish().unwrap()),
        (
            "UTF-16",
            wide.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        ),
        ("Windows-1252", clean.chars().map(|c| c as u8).collect()),
    ];
    let texts = texts.map(|(form, text)| (form, text.into_bytes()));
    texts.into_iter().chain(others).collect()
}

#[test]
fn every_ordinary_form_trains_the_same_model_and_gets_the_same_tags() {
    let desk = Desk::default();
    train(&desk, clean(), &[]);
    let (model, tags) = (desk.read("m.aid"), predict(&desk, 0, clean()).out);
    for (form, contents) in twins() {
        train(&desk, &contents, &[]);
        assert!(desk.read("m.aid") == model, "{form}");
        assert_eq!(predict(&desk, 0, &contents).out, tags, "{form}");
    }
}

#[test]
fn standard_input_is_read_as_a_file_is() {
    let desk = Desk::default();
    train(&desk, clean(), &[]);
    let piped = |args: &[&str]| {
        let input = File::open(desk.path("data.txt")).unwrap();
        Printed::from(&desk.command(args).stdin(input).output().unwrap())
    };
    piped(&["train", "-", "--labels", "hot,leak", "-o", "piped.aid"]);
    assert!(desk.read("piped.aid") == desk.read("m.aid"));
    let tags = piped(&["predict", "m.aid", "-", "--scores"]).out;
    assert_eq!(tags, predict(&desk, 0, clean()).out);
}

#[test]
fn a_tags_column_learns_what_label_columns_do() {
    let desk = Desk::default();
    train(&desk, clean(), &[]);
    let expected = predict(&desk, 0, clean()).out;
    let tagged = each_row("temp°,rpm,mode,faults\n", |_, row| {
        let row = row.replace(",0,0", ",").replace(",1,0", ",hot");
        row.replace(",0,1", ",leak").replace(",1,1", ",leak;hot")
    });
    desk.write("tags.csv", &tagged);
    desk.aid(&["train", "tags.csv", "--tags", "faults", "-o", "m.aid"]);
    assert_eq!(predict(&desk, 0, tagged).out, expected);
    desk.aid(&["evaluate", "tags.csv", "--model", "m.aid"]);
}

#[test]
fn the_order_of_the_rows_never_flips_a_label() {
    let desk = Desk::default();
    let mut rows = rows();
    rows.sort_by_key(|row| !row.ends_with(",1,1\n"));
    for _ in ["positives first", "positives last"] {
        train(&desk, HEADER.to_owned() + &rows.concat(), &[]);
        desk.write(
            "new.csv",
            "mode,rpm,temp°,note\nrun,1500,38,a\nidle,1500,1,b\n",
        );
        assert_eq!(
            desk.aid(&["predict", "m.aid", "new.csv"]).out,
            "hot,leak\n1,1\n0,0\n"
        );
        rows.reverse();
    }
}

#[test]
fn rows_with_unknown_labels_are_counted_and_change_nothing() {
    let desk = Desk::default();
    train(&desk, clean(), &[]);
    let model = desk.read("m.aid");
    let printed = train(&desk, clean() + "99,1,idle,?,1\n5,2,run,NA,NA\n", &[]);
    assert!(
        printed.err.contains("2 ") && printed.err.contains("unknown"),
        "{}",
        printed.err
    );
    assert!(desk.read("m.aid") == model);
}

#[test]
fn only_a_column_that_had_gaps_in_training_is_filled_unless_the_user_asks() {
    let desk = Desk::default();
    let (no_temp, no_rpm) = (
        "temp°,rpm,mode\nNA,900,run\n",
        "temp°,rpm,mode\n1,900,run\n2,,run\n",
    );
    let printed = train(&desk, clean() + ",1000,run,0,1\n", &[]);
    assert!(
        printed.err.contains("missing in `temp°`"),
        "{}",
        printed.err
    );
    assert_eq!(predict(&desk, 0, no_temp).out.lines().count(), 2);
    let refusal = predict(&desk, 1, no_rpm).err;
    assert!(
        refusal.contains("new.txt, line 3, column `rpm`"),
        "{refusal}"
    );

    train(&desk, clean(), &["--fill-missing"]);
    assert_eq!(predict(&desk, 0, no_rpm).out.lines().count(), 3);
}

#[test]
fn inspect_shows_what_is_decided_for_each_column() {
    let desk = Desk::default();
    let with_more = |k, row: &str| format!("P{k},{},{row}", &row[row.len() - 1..]);
    desk.write(
        "data.csv",
        each_row(&format!("part,alarm,{HEADER}"), with_more),
    );
    let printed = desk.aid(&["inspect", "data.csv", "--labels", "last:2"]);
    let words = printed.out.split_whitespace().collect::<Vec<_>>().join(" ");
    for line in [
        "examples 40 features 6 labels 2",
        "part left out: identifier",
        "temp° number 0.25 to 39.25",
        "mode categories idle, run, start",
        "hot 20 50.0% leak 14 35.0%",
    ] {
        assert!(words.contains(line), "{line} in {words}");
    }
    assert!(
        printed.err.contains("`alarm` copies the label `leak`"),
        "{}",
        printed.err
    );
}

#[test]
fn inspect_tells_a_model_from_data_and_a_damaged_model_from_both() {
    let desk = Desk::default();
    train(&desk, clean(), &["--method", "br", "--weights", "i16"]);
    let mut model = desk.read("m.aid");
    desk.write("model.bin", &model);
    let summary = desk.aid(&["inspect", "model.bin", "--json"]).json();
    let keys = ["features", "labels", "method", "weights", "bytes"];
    assert_eq!(
        json!(keys.map(|key| &summary[key])),
        json!([5, ["hot", "leak"], "br", "i16", model.len()])
    );

    model[0] ^= 1;
    desk.write("m.aid", model);
    assert!(
        desk.aid_exits(1, &["inspect", "m.aid"])
            .err
            .contains("model")
    );
}

#[test]
fn names_stay_text_on_a_terminal_and_in_a_spreadsheet() {
    let desk = Desk::default();
    let header = "\x1b[2Jtemp,\u{202e}rpm,mode,=1+1,\"@a,\x1b]0;b\x07\"\n";
    desk.write(
        "data.csv",
        header.to_owned() + &rows().concat().replace("idle", "\x1b[31m"),
    );
    let data = ["data.csv", "--labels", "last:2"];
    let runs = [
        desk.aid(&[&["inspect"], &data[..]].concat()),
        desk.aid(&[&["train", "-o", "m.aid"], &data[..]].concat()),
        desk.aid(&[&["evaluate", "--folds", "2"], &data[..]].concat()),
        desk.aid(&["inspect", "m.aid"]),
        desk.aid_exits(1, &["train", "data.csv", "--labels", "mode", "-o", "n.aid"]),
        desk.aid(&["predict", "m.aid", "data.csv", "--scores", "--explain"]),
    ];
    for Printed { out, err } in &runs {
        let steers = |c: char| c != '\n' && c.is_control() || c == '\u{202e}';
        assert!(
            !out.contains(steers) && !err.contains(steers),
            "{out:?} {err:?}"
        );
    }
    let mut table = csv::ReaderBuilder::new();
    for record in table
        .has_headers(false)
        .from_reader(runs[5].out.as_bytes())
        .records()
    {
        let record = record.unwrap();
        assert!(
            !record.iter().any(|cell| cell.starts_with(['=', '@', '+'])),
            "{record:?}"
        );
    }
}
