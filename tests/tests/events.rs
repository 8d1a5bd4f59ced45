//! Episodes, misses, false alarms and delays, beside counts that are made by other means.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::io::Read;

use aid_tests::{Desk, data};
use serde_json::json;

/// At 2 Hz. `1` in `signal` is a high sample, and in `truth` a row with the label.
fn log(runs: &[[&str; 2]]) -> String {
    let mut log = String::from("run,x,on\n");
    for (run, [signal, truth]) in runs.iter().enumerate() {
        for (row, (x, y)) in signal.chars().zip(truth.chars()).enumerate() {
            writeln!(
                log,
                "r{run},{},{}",
                10 * usize::from(x == '1') + row % 2,
                u8::from(y == '1')
            )
            .unwrap();
        }
    }
    log
}

#[test]
fn the_figures_equal_a_hand_count() {
    let (desk, steady) = (Desk::default(), "..11".repeat(10));
    desk.write("train.csv", log(&[[&*steady; 2]; 5]));
    desk.run(
        "train train.csv --labels on --group run --window 2 --rate 2 --features mean -o m.aid",
    );
    let runs = [
        // Found 2 rows after its start; a false alarm; found after 5 rows, in the window past it.
        ["..1111....1111......11..", "..1111...........111...."],
        // Missed, as the tag comes a window too late and is a false alarm; found after 4 rows.
        ["......11......11", "..11........1111"],
        // The episode goes on, but in another recording, where it is missed.
        ["......", "11...."],
    ];
    desk.write("test.csv", log(&runs));
    let scores = &desk.run("evaluate test.csv --model m.aid --json").json()["results"]["aid"];
    // 31 of the 46 rows lack the label.
    let by_hand = json!({
        "episodes": 5, "missed": 2, "false_alarms": 2,
        "false_alarms_per_hour": 2.0 / (31.0 / 2.0 / 3600.0), "delay_seconds": 2.0,
    });
    assert_eq!(scores["events"]["on"], by_hand);
    // The windows' hits, true labels and tags are 0, 1, 0; then 1, 3, 2; then 3, 4, 5.
    let groups = json!({
        "r2": { "examples": 3, "macro_f1": 0.0 },
        "r1": { "examples": 8, "macro_f1": 0.4 },
        "r0": { "examples": 12, "macro_f1": 4.0 / 9.0 },
    });
    assert_eq!(scores["groups"].to_string(), groups.to_string());
}

/// Each column by its name.
fn columns(csv: &str) -> BTreeMap<&str, Vec<&str>> {
    let rows = Vec::from_iter(csv.lines().map(|line| Vec::from_iter(line.split(','))));
    let column = |k: usize| (rows[0][k], rows[1..].iter().map(|row| row[k]).collect());
    (0..rows[0].len()).map(column).collect()
}

#[test]
fn on_skab_they_equal_a_count_from_the_saved_predictions() {
    let (desk, skab) = (Desk::default(), data!("sensor-sets/skab.csv.gz"));
    let flags = "--labels inlet_valve,outlet_valve,leak,imbalance --group group --time time --rate 1 \
        --window 30 --stride 10 --debounce 2,3 --folds 3 --predictions p.csv --json";
    let words = ["evaluate", &skab].into_iter().chain(flags.split(' '));
    let events = desk.aid(&Vec::from_iter(words)).json()["results"]["aid"]["events"].take();
    let (mut raw, saved) = (
        String::new(),
        String::from_utf8(desk.read("p.csv")).unwrap(),
    );
    flate2::read::GzDecoder::new(std::fs::File::open(skab).unwrap())
        .read_to_string(&mut raw)
        .unwrap();
    let (rows, windows) = (columns(&raw), columns(&saved));
    let ends = Vec::from_iter(
        windows["last_row"]
            .iter()
            .map(|row| row.parse::<usize>().unwrap()),
    );
    for (label, reported) in events.as_object().unwrap() {
        let (truth, tags) = (&rows[&**label], &windows[&**label]);
        let numbers = Vec::from_iter(0..truth.len());
        let runs =
            numbers.chunk_by(|&a, &b| (rows["group"][a], truth[a]) == (rows["group"][b], truth[b]));
        let episodes = Vec::from_iter(runs.filter(|run| truth[run[0]] == "1"));
        let is_in = |run: &[usize], w: usize| {
            windows["group"][w] == rows["group"][run[0]]
                && run[0] < ends[w]
                && ends[w] <= run[0] + run.len() + 30
        };
        let on = Vec::from_iter((0..ends.len()).filter(|&w| tags[w] == "1"));
        let delay = |run: &&[usize]| Some(ends[*on.iter().find(|&&w| is_in(run, w))?] - run[0]);
        let mut delays = Vec::from_iter(episodes.iter().filter_map(delay));
        delays.sort_unstable();
        let turns_on = |w: usize| {
            w == 0 || tags[w - 1] == "0" || windows["group"][w - 1] != windows["group"][w]
        };
        let wrong = on
            .iter()
            .filter(|&&w| turns_on(w) && !episodes.iter().any(|run| is_in(run, w)))
            .count();
        let (hours, n) = (
            truth.iter().filter(|&&it| it == "0").count() as f64 / 3600.0,
            delays.len(),
        );
        let counted = json!({
            "episodes": episodes.len(), "missed": episodes.len() - n, "false_alarms": wrong,
            "false_alarms_per_hour": wrong as f64 / hours,
            "delay_seconds": (n > 0).then(|| (delays[(n - 1) / 2] + delays[n / 2]) as f64 / 2.0),
        });
        assert_eq!(*reported, counted, "{label}");
    }
    assert!(events["inlet_valve"]["false_alarms"].as_u64() > Some(0));
}

#[test]
fn saved_predictions_name_each_row_and_keep_the_users_text_as_text() {
    let desk = Desk::default();
    let rows = (0..40).map(|row| match row {
        1 => "=g,1,?\n".to_owned(),
        _ => format!("=g{},{row},{}\n", row % 4, u8::from(row >= 20)),
    });
    desk.write("t.csv", format!("unit,x,row\n{}", String::from_iter(rows)));
    desk.run("evaluate t.csv --labels row --group unit --predictions p.csv");
    let saved = String::from_utf8(desk.read("p.csv")).unwrap();
    assert!(
        saved.starts_with("unit,row_,row,row_score,row_true,fold\n'=g0,1,0,"),
        "{saved}"
    );
    assert_eq!(columns(&saved)["row_"][..3], ["1", "3", "4"]);
    for clash in ["--predictions t.csv", "--predictions same --report same"] {
        let line = format!("evaluate t.csv --labels row {clash}");
        desk.aid_exits(2, &Vec::from_iter(line.split(' ')));
    }
}
