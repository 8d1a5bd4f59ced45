//! Random labels must score as chance does, however the simulated data invites a leak.

use std::fmt::Write;

use aid_tests::Desk;
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};
use serde_json::Value;

const HEADER: &str = "x0,x1,x2,x3,x4,x5,x6,x7,x8,x9,x10,x11,y";

/// Parts of `rows` rows, whose features say which part it is. Every other one has the label.
fn parts(count: usize, rows: usize) -> Vec<Vec<String>> {
    let mut random = ChaCha8Rng::seed_from_u64(1);
    let part = |part: usize| {
        let print: [f32; 12] = random.random();
        let row = |_| {
            let cells = print.map(|x| format!("{:.4}", x + random.random_range(0.0..0.01)));
            format!("{},{}", cells.join(","), part % 2)
        };
        (0..rows).map(row).collect()
    };
    (0..count).map(part).collect()
}

fn evaluate(desk: &Desk, line: &str) -> (Value, f64, String) {
    let printed = desk.run(&format!("evaluate {line} --labels y --method br --json"));
    let json = printed.json();
    let loss = json["results"]["br"]["hamming"].as_f64().unwrap();
    (json, loss, printed.err)
}

#[test]
fn six_episodes_are_held_out_whole() {
    let desk = Desk::default();
    desk.write(
        "log.csv",
        format!("{HEADER}\n{}\n", parts(6, 200).concat().join("\n")),
    );
    let (json, loss, _) = evaluate(&desk, "log.csv --window 10 --stride 5 --features mean");
    assert!(
        loss > 0.3 && json["folds"] == 6 && json.get("optimistic").is_none(),
        "{json}"
    );
}

#[test]
fn a_table_with_a_clock_gets_blocks_of_time_in_whatever_order_its_rows_stand() {
    let (desk, rows) = (Desk::default(), parts(12, 25).concat());
    let shuffled = (0..300).map(|k| format!("{},{}\n", k * 7 % 300, rows[k * 7 % 300]));
    desk.write(
        "t.csv",
        format!("t,{HEADER}\n{}", String::from_iter(shuffled)),
    );
    assert!(
        evaluate(&desk, "t.csv --ignore t").1 < 0.05,
        "the leak to be closed"
    );
    let (json, loss, _) = evaluate(&desk, "t.csv --time t");
    assert!(loss > 0.3 && json["fold_rule"] == "time_blocks", "{json}");
}

#[test]
fn copies_of_a_recording_are_named_and_kept_in_one_fold_even_if_trimmed() {
    let desk = Desk::default();
    std::fs::create_dir(desk.path("logs")).unwrap();
    for (k, rows) in parts(10, 400).iter().enumerate() {
        desk.write(
            &format!("logs/{k}.csv"),
            format!("{HEADER}\n{}\n", rows.join("\n")),
        );
    }
    let line = "logs --window 20 --features mean --predictions p.csv";
    assert!(!evaluate(&desk, line).2.contains("copy"));
    for (k, rows) in parts(10, 400).iter().enumerate() {
        desk.write(
            &format!("logs/{k}b.csv"),
            format!("{HEADER}\n{}\n", rows[7 * k..].join("\n")),
        );
    }
    let (json, loss, said) = evaluate(&desk, line);
    assert!(
        said.contains("`logs/0b.csv` is a copy of `logs/0.csv`") && said.contains("9 more"),
        "{said}"
    );
    assert!(loss > 0.3, "{json}");
    let saved = String::from_utf8(desk.read("p.csv")).unwrap();
    let fold = |file: String| {
        saved
            .lines()
            .find(|line| line.starts_with(&file))
            .unwrap()
            .rsplit(',')
            .next()
    };
    assert!((0..10).all(|k| fold(format!("logs/{k}.csv")) == fold(format!("logs/{k}b.csv"))));
    assert!(
        evaluate(&desk, "logs/1.csv logs/1b.csv --window 20")
            .2
            .contains("optimistic")
    );
}

#[test]
fn windows_stay_within_a_recording_while_folds_go_by_group() {
    let (desk, mut log) = (Desk::default(), format!("person,take,{HEADER}\n"));
    for (k, rows) in parts(12, 25).iter().enumerate() {
        rows.iter()
            .for_each(|row| writeln!(log, "p{},t{},{row}", k / 4, k % 4).unwrap());
    }
    desk.write("log.csv", log);
    let flags = "log.csv --group person --recording take --window 10 --features mean";
    let (json, ..) = evaluate(&desk, flags);
    // Two windows in each 25 rows, where a person's 100 would give ten.
    assert_eq!([&json["examples"], &json["folds"]], [24, 3]);
    desk.run(&format!("train {flags} --labels y -o m.aid"));
    let out = desk.run("predict m.aid log.csv").out;
    assert!(
        out.starts_with("person,take,first_row,") && out.contains("\np0,t1,26,35,"),
        "{out}"
    );
}
