//! `aid predict`, on tables and on logs.

use std::fmt::Write as _;
use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use aid_tests::{Desk, Printed};
use serde_json::json;

fn aid(desk: &Desk, status: i32, line: &str) -> Printed {
    desk.aid_exits(status, &line.split(' ').collect::<Vec<_>>())
}

/// `m.aid`, whose label `hot` is on from a `temp` of 50, and `fast` from an `rpm` of 500.
fn table_model() -> Desk {
    let (desk, mut table) = (Desk::default(), String::from("temp,rpm,hot,fast\n"));
    for (temp, rpm) in (0..200).map(|i| (i * 37 % 100, i * 613 % 1000)) {
        writeln!(
            table,
            "{temp},{rpm},{},{}",
            u8::from(temp >= 50),
            u8::from(rpm >= 500)
        )
        .unwrap();
    }
    desk.write("table.csv", table);
    aid(&desk, 0, "train table.csv --labels hot,fast -o m.aid");
    desk
}

/// Four samples for each character of each run: `.` idles, `#` runs hot, `-` is stuck at the hot
/// level and `?` is missing. The clock advances by `step`.
fn log(runs: &[&str], step: f64) -> String {
    let mut log = String::from("run,t,temp,hot\n");
    for (run, windows) in runs.iter().enumerate() {
        for (row, state) in windows.chars().flat_map(|state| [state; 4]).enumerate() {
            let wobble = (row * 7 + run) % 5;
            let temp = match state {
                '.' => (20 + wobble).to_string(),
                '#' => (80 + wobble).to_string(),
                '-' => "82".into(),
                _ => String::new(),
            };
            writeln!(
                log,
                "r{run},{},{temp},{}",
                row as f64 * step,
                u8::from(state == '#')
            )
            .unwrap();
        }
    }
    log
}

fn log_model(flags: &str) -> Desk {
    let desk = Desk::default();
    desk.write("log.csv", log(&["....####....####"; 6], 0.5));
    let train = "train log.csv --labels hot --group run --time t --window 4 -o m.aid";
    aid(&desk, 0, format!("{train} {flags}").trim());
    desk
}

fn column(printed: &Printed, name: &str) -> Vec<String> {
    let mut reader = csv::Reader::from_reader(printed.out.as_bytes());
    let index = reader
        .headers()
        .unwrap()
        .iter()
        .position(|own| own == name)
        .unwrap();
    reader
        .records()
        .map(|row| row.unwrap()[index].into())
        .collect()
}

#[test]
fn a_table_gets_a_column_for_each_label() {
    let desk = table_model();
    desk.write("new.csv", "note,rpm,temp\nx,900,10\ny,100,90\n");
    assert_eq!(
        aid(&desk, 0, "predict m.aid new.csv").out,
        "hot,fast\n0,1\n1,0\n"
    );
}

#[test]
fn csv_and_json_give_the_same_scores() {
    let desk = table_model();
    desk.write("new.csv", "temp,rpm\n10,900\n90,100\n");
    let csv = column(
        &aid(&desk, 0, "predict m.aid new.csv --scores"),
        "hot_score",
    );
    let csv: Vec<f64> = csv.iter().map(|score| score.parse().unwrap()).collect();
    assert!(csv[0] < 0.1 && csv[1] > 0.9, "{csv:?}");
    let json = aid(&desk, 0, "predict m.aid new.csv --scores --format json").json();
    assert_eq!(
        (&json[0]["tags"], &json[1]["tags"]),
        (&json!(["fast"]), &json!(["hot"]))
    );
    assert_eq!(
        [&json[0]["scores"]["hot"], &json[1]["scores"]["hot"]],
        [csv[0], csv[1]]
    );
}

#[test]
fn a_missing_value_in_a_table_is_an_error_with_its_place() {
    let desk = table_model();
    desk.write("new.csv", "temp,rpm\n10,900\n,100\n");
    let error = aid(&desk, 1, "predict m.aid new.csv").err;
    assert!(error.contains("new.csv, line 3, column `temp`"), "{error}");
}

#[test]
fn a_tag_is_explained_by_the_feature_that_defines_it() {
    let desk = table_model();
    desk.write("new.csv", "temp,rpm\n90,100\n10,100\n");
    let csv = column(
        &aid(&desk, 0, "predict m.aid new.csv --explain"),
        "explanation",
    );
    assert!(
        csv[0].starts_with("hot (both): temp +") && csv[1].is_empty(),
        "{csv:?}"
    );
    let json = aid(&desk, 0, "predict m.aid new.csv --explain --format json").json();
    let reason = &json[0]["explanation"][0];
    assert_eq!([&reason["label"], &reason["set_by"]], ["hot", "both"]);
    assert_eq!(reason["features"][0]["name"], "temp");

    let desk = log_model("--features mean");
    let windows = column(
        &aid(&desk, 0, "predict m.aid log.csv --explain"),
        "explanation",
    );
    assert!(windows[4].contains(": temp mean +"), "{windows:?}");
}

#[test]
fn a_table_has_no_events() {
    aid(&table_model(), 2, "predict m.aid table.csv --events");
}

#[test]
fn each_window_comes_with_its_group_rows_time_and_fault() {
    for weights in ["f32", "i16"] {
        let desk = log_model(&format!("--weights {weights}"));
        desk.write("new.csv", log(&[".#", "#-"], 0.5));
        let printed = aid(&desk, 0, "predict m.aid new.csv");
        assert_eq!(
            printed.out,
            "run,first_row,last_row,t,hot,sensor_fault\n\
             r0,1,4,1.5,0,\nr0,5,8,3.5,1,\nr1,9,12,1.5,1,\nr1,13,16,3.5,1,temp stuck\n"
        );
        assert!(printed.err.contains("in 1 of 4 windows"), "{}", printed.err);
    }
}

#[test]
fn a_label_keeps_its_name_when_a_column_of_ours_has_the_same() {
    let desk = Desk::default();
    desk.write(
        "log.csv",
        log(&["..##..##"; 4], 1.0).replace("hot", "sensor_fault"),
    );
    aid(
        &desk,
        0,
        "train log.csv --labels sensor_fault --ignore run,t --window 4 -o m.aid",
    );
    let printed = aid(&desk, 0, "predict m.aid log.csv");
    assert!(
        printed
            .out
            .starts_with("first_row,last_row,sensor_fault,sensor_fault_\n")
    );
}

#[test]
fn debouncing_passes_over_blips_and_faults_and_is_scored_as_it_is_shown() {
    let desk = log_model("--debounce 2,3 --hold-on stuck");
    desk.write("new.csv", log(&[".#.--.##.?.#...", "#."], 0.5));
    let tags = column(&aid(&desk, 0, "predict m.aid new.csv"), "hot").concat();
    assert_eq!(tags, "00000001111111000");
    assert_eq!(
        aid(&desk, 0, "predict m.aid new.csv --events").out,
        "run,first_row,last_row,t,label,event\nr0,29,32,15.5,hot,on\nr0,57,60,29.5,hot,off\n"
    );
    // The window without values is left out; of the other 16, seven differ from their label.
    let scores = aid(&desk, 0, "evaluate new.csv --model m.aid --json").json();
    assert_eq!(scores["results"]["aid"]["hamming"], 7.0 / 16.0);
}

#[test]
fn a_fault_holds_the_labels_without_debouncing_too() {
    let desk = log_model("--hold-on stuck");
    desk.write("new.csv", log(&[".-.#?#"], 0.5));
    let tags = column(&aid(&desk, 0, "predict m.aid new.csv"), "hot").concat();
    assert_eq!(tags, "000111");
    let scores = aid(&desk, 0, "evaluate new.csv --model m.aid --json").json();
    assert_eq!(scores["results"]["aid"]["hamming"], 0.0);

    // The other runs' models have never seen the sensor stuck.
    desk.write("new.csv", log(&["..##", "..##", "..##", ".--.##"], 0.5));
    let line =
        "evaluate new.csv --labels hot --group run --time t --window 4 --features mean --json";
    let folds = aid(&desk, 0, &format!("{line} --hold-on stuck"));
    assert_eq!(folds.json()["results"]["aid"]["hamming"], 0.0);
    let said = "in 2 of 18 windows: `temp` is stuck in 2, where no label turns on or off";
    assert!(folds.err.contains(said), "{}", folds.err);
}

#[test]
fn an_infinite_sample_is_a_missing_one_as_on_the_device() {
    let desk = log_model("");
    let whole = String::from_utf8(desk.read("log.csv")).unwrap();
    let outcomes = ["", "inf", "-Infinity", "1e39"].map(|cell| {
        desk.write("new.csv", whole.replace(",1,24,", &format!(",1,{cell},")));
        let flags = "--labels hot --group run --time t --window 4";
        let printed = [
            format!("inspect new.csv {flags} --json"),
            format!("train new.csv {flags} -o new.aid"),
            "predict m.aid new.csv --scores".into(),
            "evaluate new.csv --model m.aid".into(),
        ]
        .map(|line| aid(&desk, 0, &line));
        assert!(
            printed
                .iter()
                .all(|printed| printed.err.contains("missing value"))
        );
        (printed.map(|printed| printed.out), desk.read("new.aid"))
    });
    assert!(outcomes.iter().all(|outcome| *outcome == outcomes[0]));
}

#[test]
fn a_log_at_another_rate_is_refused_and_a_gap_is_not() {
    let desk = log_model("");
    for (step, rate) in [(1.0, "1 Hz"), (0.25, "4 Hz")] {
        desk.write("new.csv", log(&["...."], step));
        for command in ["predict m.aid new.csv", "evaluate new.csv --model m.aid"] {
            let error = aid(&desk, 1, command).err;
            assert!(
                error.contains(rate) && error.contains("trained at 2 Hz"),
                "{error}"
            );
        }
    }
    aid(&desk, 1, "predict m.aid log.csv --rate 3");
    desk.write("gap.csv", log(&["..."], 0.5).replace("r0,1,24,0\n", ""));
    let printed = aid(&desk, 0, "predict m.aid gap.csv --rate 2");
    assert_eq!(column(&printed, "first_row"), ["3", "7"]);
    assert!(
        printed.err.contains("left out 3 of 11 rows"),
        "{}",
        printed.err
    );
}

#[test]
fn each_file_of_a_folder_is_a_recording() {
    let desk = Desk::default();
    std::fs::create_dir(desk.path("logs")).unwrap();
    for name in ["a", "b", "c"] {
        desk.write(&format!("logs/{name}.csv"), log(&["..##."], 1.0));
    }
    let flags = "logs --labels hot --ignore run,t --window 8";
    assert_eq!(
        aid(&desk, 0, &format!("evaluate {flags} --json")).json()["fold_rule"],
        "groups"
    );
    aid(&desk, 0, &format!("train {flags} -o m.aid"));
    let printed = aid(&desk, 0, "predict m.aid logs");
    assert_eq!(
        column(&printed, "first_row"),
        ["1", "9", "1", "9", "1", "9"]
    );
    assert!(column(&printed, "file")[5].ends_with("c.csv"));
}

#[test]
fn a_reader_that_leaves_early_ends_the_run_quietly() {
    let desk = table_model();
    desk.write(
        "long.csv",
        format!("temp,rpm\n{}", "10,900\n".repeat(200_000)),
    );
    for format in ["csv", "json"] {
        let mut command = desk.command(&["predict", "m.aid", "long.csv", "--format", format]);
        let mut child = command
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        BufReader::new(child.stdout.take().unwrap())
            .read_line(&mut String::new())
            .unwrap();
        let output = child.wait_with_output().unwrap();
        assert!(
            output.status.success() && output.stderr.is_empty(),
            "{output:?}"
        );
    }
}

#[test]
fn a_log_on_standard_input_gives_what_its_file_gives() {
    let desk = log_model("");
    let mut command = desk.command(&["predict", "m.aid", "-"]);
    let mut child = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    child
        .stdin
        .take()
        .unwrap()
        .write_all(&desk.read("log.csv"))
        .unwrap();
    let piped = Printed::from(&child.wait_with_output().unwrap());
    assert_eq!(piped.out, aid(&desk, 0, "predict m.aid log.csv").out);
}

#[test]
fn a_log_without_the_group_column_or_with_fractions_for_an_integer_model_gets_a_warning() {
    let desk = log_model("--weights i16");
    let new = log(&["..", "##"], 0.5);
    desk.write("clean.csv", &new);
    desk.write("joined.csv", new.replacen("run", "Run", 1));
    desk.write("fine.csv", new.replace(",20,", ",20.4,"));
    for command in ["predict m.aid", "evaluate --model m.aid"] {
        let warnings = |file| aid(&desk, 0, &format!("{command} {file}")).err;
        assert_eq!(warnings("clean.csv"), "");
        assert!(warnings("joined.csv").contains("has no column `run`"));
        assert!(warnings("fine.csv").contains("lose their fractions"));
    }
}

#[test]
fn the_scores_of_train_are_from_after_debouncing() {
    let desk = log_model("");
    let train = "train log.csv --labels hot --group run --time t --window 4 -o m.aid";
    let says = |flags| aid(&desk, 0, &format!("{train} --debounce {flags}")).out;
    // Each run's three changes come a window late.
    assert!(says(2).contains("Hamming loss 18.75%"), "{}", says(2));
    assert!(says(1).contains("Hamming loss 0.00%"), "{}", says(1));
}

#[test]
fn a_clock_of_whole_seconds_gives_the_true_rate_or_none() {
    let desk = Desk::default();
    let log = |samples: usize| {
        let row = |i| {
            let (run, second) = (i / samples, i % samples / 100);
            format!("{run},{second},{},{}\n", i * 7 % 5 + run % 2 * 50, run % 2)
        };
        "run,t,temp,hot\n".to_owned() + &(0..8 * samples).map(row).collect::<String>()
    };
    let train = "train log.csv --labels hot --group run --time t --window 50 -o m.aid --json";
    desk.write("log.csv", log(450));
    for flags in ["", " --rate 100"] {
        let model = aid(&desk, 0, &format!("{train}{flags}")).json();
        assert_eq!(model["window"]["rate"], 100.0);
    }
    aid(&desk, 0, "predict m.aid log.csv --rate 100");
    desk.write("log.csv", log(200));
    assert!(
        aid(&desk, 1, train)
            .err
            .contains("too seldom to show a rate")
    );
}

#[test]
fn a_clock_in_milliseconds_is_read_as_such_or_pointed_out() {
    let desk = log_model("");
    let log = log(&["....####....####"; 5], 500.0);
    desk.write("same.csv", &log);
    let refusal = aid(&desk, 1, "predict m.aid same.csv").err;
    assert!(refusal.contains("another unit"), "{refusal}");

    desk.write("named.csv", log.replacen(",t,", ",t_ms,", 1));
    let inspect = "inspect named.csv --labels hot --group run --time t_ms --window 4";
    let named = aid(&desk, 0, &format!("{inspect} --json"));
    assert_eq!(
        (named.json()["rate"].as_f64(), &*named.err),
        (Some(2.0), "")
    );
    let unnamed = inspect.replace("named", "same").replace("t_ms", "t");
    assert!(aid(&desk, 0, &unnamed).err.contains("is read as seconds"));
    assert_eq!(aid(&desk, 0, &format!("{unnamed} --rate 2")).err, "");

    // The model's clock counted seconds.
    aid(&desk, 0, "predict m.aid same.csv --time-unit ms");
    aid(&desk, 0, "predict m.aid named.csv --time t_ms");
}
