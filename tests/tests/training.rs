//! `aid train` and `aid evaluate`, on simulated data whose answers are known.

use std::fmt::Write;

use aid_tests::Desk;
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};
use serde_json::Value;

/// A file of two features from −1 to 1, and of the labels that `labels` gives for them, for a
/// number from 0 to 1 that the file does not hold, and for the row's number.
fn table<const M: usize>(
    rows: usize,
    seed: u64,
    labels: impl Fn(f64, f64, f64, usize) -> [bool; M],
) -> String {
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    let names: Vec<String> = (0..M).map(|label| format!("l{label}")).collect();
    let mut text = format!("x,y,{}\n", names.join(","));
    for row in 0..rows {
        let (x, y) = (
            random.random_range(-1.0..1.0),
            random.random_range(-1.0..1.0),
        );
        let cells = labels(x, y, random.random(), row).map(|label| u8::from(label).to_string());
        writeln!(text, "{x:.4},{y:.4},{}", cells.join(",")).unwrap();
    }
    text
}

/// Two noisy labels that go together, and one that has nothing to do with them.
fn noisy(rows: usize, seed: u64) -> String {
    table(rows, seed, |x, y, luck, _| {
        [x + 2.0 * luck > 1.3, x + 2.0 * luck > 1.5, y > 0.0]
    })
}

fn desk_with(text: String) -> Desk {
    let desk = Desk::default();
    desk.write("d.csv", text);
    desk
}

fn json(desk: &Desk, line: &str) -> Value {
    desk.aid(&format!("{line} --json").split(' ').collect::<Vec<_>>())
        .json()
}

fn score(json: &Value, path: &str) -> f64 {
    json.pointer(path)
        .and_then(Value::as_f64)
        .unwrap_or_else(|| panic!("no {path} in {json}"))
}

#[test]
fn one_seed_gives_the_same_bytes_on_any_number_of_threads() {
    let desk = desk_with(noisy(600, 0));
    for flags in [
        "--protocol paper",
        "--optimize zero_one --basis 8",
        "--weights i8",
    ] {
        let bytes = |more: &str| {
            json(
                &desk,
                &format!("train d.csv --labels last:3 -o m.aid {flags} {more}"),
            );
            desk.read("m.aid")
        };
        assert_eq!(bytes("--threads 1"), bytes("--threads 5"), "{flags}");
        if flags.contains("basis") {
            assert_ne!(bytes("--seed 0"), bytes("--seed 1"));
        }
    }
}

#[test]
fn labels_with_no_one_two_or_all_examples_train_with_a_warning() {
    let desk = desk_with(table(60, 0, |x, _, _, row| {
        [false, row == 0, row < 2, true, x > 0.0]
    }));
    for flags in [
        ["--protocol", "paper"],
        ["--optimize", "macro_f1"],
        ["--weights", "i16"],
    ] {
        let data = [&["d.csv", "--labels", "last:5"], &flags[..]].concat();
        let warnings = desk
            .aid(&[&["train", "-o", "m.aid"], &data[..]].concat())
            .err;
        for expected in [
            "not give: `l0`",
            "learn from: `l1`",
            "`l2`",
            "always give: `l3`",
        ] {
            assert!(warnings.contains(expected), "{warnings}");
        }
        let own = json(&desk, "evaluate d.csv --model m.aid");
        assert_eq!(score(&own, "/results/aid/labels/l0/false_alarms"), 0.0);
        assert_eq!(score(&own, "/results/aid/labels/l3/recall"), 1.0);
        let folded = desk
            .aid(&[&["evaluate", "--json"], &data[..]].concat())
            .json();
        assert!(
            score(&folded, "/results/aid/labels/l4/f1") > 0.85,
            "{folded}"
        );
    }
}

#[test]
fn examples_without_labels_and_tiny_files_give_numbers() {
    for rows in [2, 3, 12] {
        let desk = desk_with(table(rows, 0, |_, _, _, row| [row == 1, false]));
        let scores = json(
            &desk,
            "evaluate d.csv --labels last:2 --method br,aid,sta-p --optimize zero_one",
        );
        for measure in [
            "precision",
            "recall",
            "f1",
            "jaccard",
            "hamming",
            "zero_one",
        ] {
            assert!((0.0..=1.0).contains(&score(&scores, &format!("/results/aid/{measure}"))));
        }
    }
}

#[test]
fn the_order_of_the_rows_does_not_flip_a_label() {
    let text = table(200, 0, |x, y, _, _| [x > 0.0, y > 0.0]);
    let (header, body) = text.split_once('\n').unwrap();
    let mut rows: Vec<&str> = body.lines().collect();
    rows.sort_by_key(|row| &row[row.len() - 3..]);
    for _ in 0..2 {
        let desk = desk_with(format!("{header}\n{}\n", rows.join("\n")));
        desk.write("new.csv", "x,y\n0.9,-0.9\n-0.9,0.9\n");
        json(&desk, "train d.csv --labels l0,l1 -o m.aid");
        assert_eq!(
            desk.aid(&["predict", "m.aid", "new.csv"]).out,
            "l0,l1\n1,0\n0,1\n"
        );
        rows.reverse();
    }
}

#[test]
fn labels_of_pure_chance_score_as_chance_however_much_is_tuned() {
    let desk = desk_with(table(400, 0, |_, _, luck, _| [luck > 0.5]));
    let scores = json(
        &desk,
        "evaluate d.csv --labels l0 --optimize hamming --basis 128 --c 1000 --folds 4",
    );
    assert!(score(&scores, "/results/aid/hamming") > 0.42, "{scores}");
}

#[test]
fn each_target_is_served_best_by_tuning_for_it() {
    let desk = desk_with(noisy(3000, 0));
    let scores = json(
        &desk,
        "evaluate d.csv --labels last:3 --folds 3 --optimize macro_f1,hamming",
    );
    let of =
        |target: &str, measure: &str| score(&scores, &format!("/optimized/{target}/aid/{measure}"));
    assert!(of("hamming", "hamming") < of("macro_f1", "hamming"));
    assert!(of("macro_f1", "macro_f1") > of("hamming", "macro_f1"));
    let alone = json(
        &desk,
        "evaluate d.csv --labels last:3 --folds 3 --optimize hamming --method aid",
    );
    assert_eq!(
        alone["results"]["aid"],
        scores["optimized"]["hamming"]["aid"]
    );
}

#[test]
fn a_false_alarm_cap_holds_on_new_data() {
    let desk = desk_with(noisy(4000, 0));
    desk.write("new.csv", noisy(4000, 1));
    let rates = |flags: &str| {
        json(
            &desk,
            &format!("train d.csv --labels last:3 -o m.aid {flags}"),
        );
        let scores = json(&desk, "evaluate new.csv --model m.aid");
        ["l0", "l1"].map(|label| {
            score(
                &scores,
                &format!("/results/aid/labels/{label}/false_alarms"),
            )
        })
    };
    let (free, capped) = (rates("--seed 0"), rates("--max-false-alarms l0=0.02"));
    // Three standard errors of the two samples of 2,500 examples without the label.
    assert!(
        free[0] > 0.1 && (capped[0] - 0.02).abs() < 0.012,
        "{free:?} {capped:?}"
    );
    assert_eq!(free[1], capped[1]);
}

#[test]
fn a_basis_learns_a_ring_that_no_plane_separates() {
    let desk = desk_with(table(800, 0, |x, y, _, _| [x * x + y * y < 0.6]));
    let error = |basis| {
        let scores = json(
            &desk,
            &format!("evaluate d.csv --labels l0 --folds 3 --optimize hamming --basis {basis}"),
        );
        score(&scores, "/results/aid/hamming")
    };
    assert!(error(0) > 0.3 && error(24) < 0.05);
}

#[test]
fn pruning_shrinks_a_model_of_many_unrelated_labels() {
    let desk = desk_with(table::<40>(300, 0, |_, _, luck, _| {
        std::array::from_fn(|bit| (luck * 2_f64.powi(bit as i32 + 1)) as u64 % 2 == 1)
    }));
    let bytes = |phi| {
        score(
            &json(
                &desk,
                &format!("train d.csv --labels last:40 -o m.aid --c 1 --prune {phi}"),
            ),
            "/bytes",
        )
    };
    assert!(bytes(0.3) < bytes(0.0) / 2.0);
}

#[test]
fn a_failed_run_leaves_the_old_model_and_the_data_whole() {
    let desk = desk_with(noisy(50, 0));
    json(&desk, "train d.csv --labels last:3 -o m.aid");
    let (model, data) = (desk.read("m.aid"), desk.read("d.csv"));
    desk.write("bad.csv", noisy(50, 0) + "0.5,broken,0,0,1\n");
    let error = desk
        .aid_exits(
            1,
            &["train", "bad.csv", "--labels", "last:3", "-o", "m.aid"],
        )
        .err;
    assert!(
        error.contains("bad.csv") && error.contains("52") && !error.contains("backtrace"),
        "{error}"
    );
    desk.aid_exits(
        2,
        &["train", "d.csv", "--labels", "last:3", "-o", "./d.csv"],
    );
    assert_eq!((desk.read("m.aid"), desk.read("d.csv")), (model, data));
}

#[test]
fn flags_that_make_no_sense_are_bad_usage() {
    let desk = desk_with(noisy(50, 0));
    for (flags, expected) in [
        ("--method ecc", "baseline"),
        ("--protocol paper --basis 8", "no part of the paper"),
        ("--method aid-p --weights i8", "f32 only"),
        ("--basis 8 --weights i16", "f32 only"),
        ("--method aid-p --repeat", "h² is repeated"),
        ("--method br --aggregate and", "--aggregate"),
        ("--c 0", "--c is 0"),
        ("--max-false-alarms 5", "from 0 to 1"),
        ("--optimize f1,hamming", "one measure"),
    ] {
        let line = format!("train d.csv --labels last:3 -o m.aid {flags}");
        let error = desk.aid_exits(2, &line.split(' ').collect::<Vec<_>>()).err;
        assert!(error.contains(expected), "{flags}: {error}");
    }
}

#[test]
fn every_command_has_examples_and_completions() {
    let desk = Desk::default();
    let script = desk.aid(&["completions", "bash"]).out;
    for command in
        "inspect train evaluate predict emulate compare export new run completions".split(' ')
    {
        let help = desk.aid(&[command, "--help"]).out;
        let examples = help
            .split_once("Example")
            .map_or("", |(_, examples)| examples);
        assert!(examples.contains(&format!("aid {command}")), "{help}");
        assert!(script.contains(command));
    }
    assert_eq!(
        desk.aid(&["--version"]).out.trim(),
        concat!("aid ", env!("CARGO_PKG_VERSION"))
    );
}

/// A file for each condition, in which `a` and `b` each raise a channel of their own.
fn recordings(conditions: &[[u8; 2]]) -> Desk {
    let (desk, mut random) = (Desk::default(), ChaCha8Rng::seed_from_u64(0));
    std::fs::create_dir(desk.path("logs")).unwrap();
    for (file, [a, b]) in conditions.iter().enumerate() {
        let mut log = String::from("u,v,a,b\n");
        for _ in 0..600 {
            let [u, v] = [a, b].map(|&on| 1000 * u32::from(on) + random.random_range(0..50));
            writeln!(log, "{u},{v},{a},{b}").unwrap();
        }
        desk.write(&format!("logs/{file}.csv"), log);
    }
    desk
}

#[test]
fn one_recording_of_each_condition_trains_a_sound_model_with_a_warning() {
    let all = [[0, 0], [1, 1], [1, 0], [0, 1]];
    for conditions in [&all[..2], &all[1..], &all[..]] {
        let desk = recordings(conditions);
        for flags in ["", "--window 20", "--optimize hamming"] {
            let trained = desk.run(&format!("train logs --labels a,b -o m.aid {flags}"));
            let warning = "only one or two groups have or lack";
            assert!(trained.err.contains(warning), "{}", trained.err);
            let own = json(&desk, "evaluate logs --model m.aid");
            let wrong = score(&own, "/results/aid/hamming");
            assert_eq!(wrong, 0.0, "{conditions:?} {flags}");
        }
        let evaluated = desk.run("evaluate logs --labels a,b");
        assert!(evaluated.err.contains("too few to tune or score on"));
    }
    let twice = recordings(&[all, all].concat());
    let trained = twice.run("train logs --labels a,b -o m.aid");
    assert!(!trained.err.contains("too few"), "{}", trained.err);
}

#[test]
fn a_single_short_episode_trains_a_sound_model_with_a_warning() {
    let row = |i: usize| {
        let (a, b) = (usize::from((900..1100).contains(&i)), i / 100 % 2);
        format!("{},{},{a},{b}\n", 1000 * a + i * i % 47, 1000 * b + i % 43)
    };
    let desk = desk_with("u,v,a,b\n".to_owned() + &(0..4000).map(row).collect::<String>());
    let trained = desk.run("train d.csv --labels a,b --window 10 -o m.aid");
    assert!(
        trained.err.contains("only one or two episodes have"),
        "{}",
        trained.err
    );
    let own = json(&desk, "evaluate d.csv --model m.aid");
    assert_eq!(score(&own, "/results/aid/hamming"), 0.0);
}

#[test]
fn no_output_replaces_a_file_of_an_input_folder_but_an_earlier_model() {
    let desk = recordings(&[[0, 0], [1, 1]]);
    let before = std::fs::read(desk.path("logs/0.csv")).unwrap();
    for _ in 0..2 {
        desk.run("train logs --labels a,b -o logs/m.aid");
    }
    for line in [
        "train logs --labels a,b -o logs/0.csv",
        "evaluate logs --labels a,b --report logs/0.csv",
        "compare logs --labels a,b --report logs/0.csv",
        "emulate logs/m.aid logs --board microbit --elf logs/0.csv",
        "emulate logs/m.aid logs/0.csv --board microbit --elf logs/m.aid",
    ] {
        let refusal = desk.aid_exits(2, &line.split(' ').collect::<Vec<_>>());
        assert!(refusal.err.contains("is also an input"), "{line}");
    }
    assert_eq!(std::fs::read(desk.path("logs/0.csv")).unwrap(), before);
}

#[test]
fn features_that_never_vary_are_named_as_the_trouble() {
    let desk = desk_with(format!("x,a\n{}", "7,0\n7,1\n".repeat(20)));
    for command in ["train d.csv -o m.aid", "evaluate d.csv"] {
        let said = desk.run(&format!("{command} --labels a")).err;
        assert!(said.contains("the same features"), "{said}");
    }
}

#[test]
fn a_flag_that_would_do_nothing_is_refused_or_named() {
    let desk = desk_with(noisy(100, 0));
    desk.run("train d.csv --labels last:3 -o m.aid");
    for line in [
        "evaluate d.csv --model m.aid --rate 5",
        "evaluate d.csv --model m.aid --debounce 3",
        "inspect m.aid --window 4",
        "inspect d.csv --labels last:3 --window 4 --max-step 3",
    ] {
        desk.aid_exits(2, &line.split(' ').collect::<Vec<_>>());
    }
    for (line, warning) in [
        ("evaluate d.csv --model m.aid --ignore x", "--ignore has no"),
        ("inspect m.aid --labels l0", "no effect on a model"),
        (
            "predict m.aid d.csv --sheet log",
            "no workbook (see --sheet)",
        ),
        (
            "inspect d.csv --labels last:3 --sheet log",
            "no workbook (see --sheet)",
        ),
        (
            "evaluate d.csv --labels last:3 --chains 3",
            "`chains` has no effect without the method ecc or epcc (see --chains)",
        ),
        (
            "compare d.csv --labels last:3 --method br,mlknn --vote 0.3",
            "no effect without the method ecc or rakel (see --vote)",
        ),
        (
            "evaluate d.csv --labels last:3 --method br,mlknn --weights i8",
            "heeds `weights`, and not mlknn (see --weights)",
        ),
        (
            "compare d.csv --labels last:3 --method br,mlknn --weights i8",
            "heeds `weights`, and not mlknn (see --weights)",
        ),
    ] {
        let printed = desk.run(line);
        assert!(printed.err.contains(warning), "{line}: {}", printed.err);
    }
    desk.write("e.csv", noisy(100, 1));
    let twice = desk.run("predict m.aid d.csv e.csv --sheet log").err;
    assert_eq!(twice.matches("--sheet").count(), 1, "{twice}");
    let heeded = desk.run("evaluate d.csv --labels last:3 --method mlknn --neighbours 3");
    assert!(!heeded.err.contains("no effect"), "{}", heeded.err);
    let crossings = "train d.csv --labels last:3 --window 4 --zero-level 0.5 -o w.aid";
    let statistics = json(&desk, crossings)["window"]["statistics"].to_string();
    assert!(statistics.contains("crossings"), "{statistics}");
}
