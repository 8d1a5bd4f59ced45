//! `aid emulate` gives the host's bits on the boards, from built-in models.

use std::fmt::Write as _;

use aid_tests::board::table;
use aid_tests::rig::{RIG, as_12_bit_counts};
use aid_tests::{Desk, data, golden};
use aid_toolchain::Elf;
use serde_json::Value;

const THREE_BOARDS: [&str; 3] = ["microbit", "mps2-an386", "virt"];

/// Emulates `m.aid`, which must agree with the host on all of so many examples.
#[track_caller]
fn agrees(desk: &Desk, data: &str, flags: &str, examples: usize) -> Value {
    let mut args = vec!["emulate", "m.aid", data, "--json", "--count", "1"];
    args.extend(flags.split(' '));
    let run = desk.aid(&args).json();
    assert_eq!(run["examples"], examples, "{flags}");
    assert_eq!(run["mismatches"], 0, "{flags}");
    run
}

fn train(desk: &Desk, data: &str, flags: &str) {
    let mut args = vec!["train", data, "-o", "m.aid"];
    args.extend(flags.split(' '));
    desk.aid(&args);
}

fn number(value: &Value) -> u64 {
    value.as_u64().expect("a count")
}

/// The routines in `m.elf` that do in software what an FPU would.
pub fn soft_float(desk: &Desk) -> Vec<String> {
    let elf = Elf::parse(desk.read("m.elf")).unwrap();
    let signs = ["__aeabi_f", "__aeabi_d", "2f", "2d", "sf", "df"];
    let is_float = |name: &&str| match name.starts_with("_ZN") || name.starts_with("_R") {
        true => name.contains("compiler_builtins5float") || name.contains("4libm"),
        false => name.starts_with("__") && signs.iter().any(|sign| name.contains(sign)),
    };
    let names = elf.symbols().into_iter().map(|symbol| symbol.name);
    names.filter(is_float).map(str::to_owned).collect()
}

#[test]
fn emotions_has_no_mismatch_on_three_boards() {
    let (training, test) = (
        data!("paper/emotions-train.arff"),
        data!("paper/emotions-test.arff"),
    );
    let desk = Desk::default();
    train(&desk, &training, "--seed 0");
    for board in THREE_BOARDS {
        let run = agrees(&desk, &test, &format!("--board {board}"), 202);
        assert_eq!(run["input"], "f32 features");
        assert_eq!(number(&run["model_bytes"]), desk.read("m.aid").len() as u64);
        assert!(number(&run["flash_bytes"]) > number(&run["model_bytes"]));
        // The scaled features are on the stack, and the input beside them.
        assert!(number(&run["stack_bytes"]) >= 72 * 4, "{run}");
        assert!(number(&run["ram_bytes"]) >= number(&run["stack_bytes"]) + 72 * 4);
        assert!(number(&run["instructions"]) > 2 * 6 * 72, "{run}");
        assert_eq!(run.get("modelled_cycles").is_some(), board != "virt");
    }
}

#[test]
fn any_number_of_labels_works_on_the_m0() {
    for labels in [1, 32, 33, 64, 65] {
        let desk = Desk::default();
        desk.write("t.csv", table(80, 9, labels, |x| x.to_string()));
        train(&desk, "t.csv", &format!("--labels last:{labels} --c 1"));
        agrees(&desk, "t.csv", "--board microbit --limit 40", 40);
    }
}

#[test]
fn many_labels_take_no_more_code_than_eight_and_link_no_memcpy() {
    for weights in ["f32", "i16"] {
        let code = [8, 16, 24].map(|labels| {
            let desk = Desk::default();
            desk.write(
                "t.csv",
                table(80, 9, labels, |x| format!("{:.0}", 99.0 * x)),
            );
            let flags = format!("--labels last:{labels} --c 1 --aggregate or --weights {weights}");
            train(&desk, "t.csv", &flags);
            let run = agrees(
                &desk,
                "t.csv",
                "--board mps2-an386 --limit 2 --elf m.elf",
                2,
            );
            let elf = Elf::parse(desk.read("m.elf")).unwrap();
            assert!(!elf.symbols().iter().any(|it| it.name.contains("memcpy")));
            number(&run["flash_bytes"]) - desk.read("m.aid").len() as u64
        });
        assert!(code.iter().all(|&it| it <= code[0]), "{weights}: {code:?}");
    }
}

#[test]
fn whole_numbers_with_gaps_take_the_integer_path_and_link_no_soft_float() {
    let desk = Desk::default();
    let counts = |x: f32| match x {
        0.95.. => String::new(),
        _ => format!("{:.0}", 2048.0 + 2000.0 * x),
    };
    desk.write("t.csv", table(100, 7, 3, counts));
    train(&desk, "t.csv", "--labels last:3 --c 1 --weights i8");
    let run = agrees(&desk, "t.csv", "--board microbit --elf m.elf", 100);
    assert_eq!(run["input"], "integer features");
    assert_eq!(soft_float(&desk), [""; 0]);

    desk.write(
        "fractions.csv",
        table(20, 7, 3, |x| (2048.0 + 9000.0 * x).to_string()),
    );
    let run = agrees(&desk, "fractions.csv", "--board microbit", 20);
    assert_eq!(run["input"], "f32 features");

    train(&desk, "t.csv", "--labels last:3 --c 1 --weights f32");
    agrees(&desk, "t.csv", "--board microbit --elf m.elf", 100);
    assert_ne!(soft_float(&desk), [""; 0], "the search can find something");
}

#[test]
fn sparse_rows_go_as_pairs() {
    let desk = Desk::default();
    let rare = |x: f32| {
        if x > 0.8 {
            format!("{:.0}", 50.0 * x)
        } else {
            "0".to_owned()
        }
    };
    desk.write("t.csv", table(100, 30, 4, rare));
    for (weights, input) in [("f32", "f32 pairs"), ("i16", "integer pairs")] {
        train(
            &desk,
            "t.csv",
            &format!("--labels last:4 --c 1 --weights {weights}"),
        );
        let run = agrees(&desk, "t.csv", "--board mps2-an386", 100);
        assert_eq!(run["input"], input);
    }
}

#[test]
fn the_hydraulic_rig_runs_from_raw_samples_on_three_boards() {
    let (log, desk) = (data!("sensor/hydraulic.csv.gz"), Desk::default());
    train(&desk, &log, RIG);
    for board in THREE_BOARDS {
        let run = agrees(&desk, &log, &format!("--board {board}"), 2205);
        assert_eq!(run["input"], "f32 samples");
        // The last push of a window also predicts, and the other 59 do not.
        let worst = number(&run["worst_push"]["instructions"]);
        let window = number(&run["instructions"]);
        assert!(window / 60 < worst && worst < window, "{run}");
    }
}

#[test]
fn a_tagger_for_the_m0_keeps_within_its_code_and_links_no_loader_or_large_routine() {
    for (model, budget) in [("log-i16", 8400), ("log-listed-i16", 9100)] {
        let desk = Desk::default();
        desk.write("m.aid", golden::open(model).bytes());
        let flags = "--board microbit --count 1 --json --elf m.elf";
        let run = desk
            .run(&format!("emulate m.aid {} {flags}", golden::data(model)))
            .json();
        let code = number(&run["flash_bytes"]) - number(&run["model_bytes"]);
        assert!(run["mismatches"] == 0 && code <= budget, "{model}: {run}");
        assert_eq!(soft_float(&desk), [""; 0]);
        let elf = Elf::parse(desk.read("m.elf")).unwrap();
        for routine in ["varint", "memcpy", "memmove", "div_rem", "int_sqrt"] {
            let is_linked = elf.symbols().iter().any(|it| it.name.contains(routine));
            assert!(!is_linked, "{model} links {routine}");
        }
    }
}

#[test]
fn raw_12_bit_counts_become_tags_on_the_m0_without_soft_float() {
    let (log, desk) = (data!("sensor/hydraulic.csv.gz"), Desk::default());
    desk.write("counts.csv", as_12_bit_counts(&log));
    train(&desk, "counts.csv", &format!("{RIG} --weights i16 --c 1"));
    let run = agrees(&desk, "counts.csv", "--board microbit --elf m.elf", 2205);
    assert_eq!(run["input"], "integer samples");
    assert_eq!(soft_float(&desk), [""; 0]);
}

#[test]
fn gaps_dead_sensors_bands_and_debouncing_agree_in_overlapping_windows() {
    let log = |damage: fn(u32, &mut u32, &mut String)| {
        let mut csv = "run,t,a,b,fast,high\n".to_owned();
        for row in 0..8 * 200u32 {
            let (run, mut time) = (row / 200, row % 200);
            let (fast, high) = (run & 1, run >> 1 & 1);
            let a = 900.0 * (f64::from(row) * [0.5, 2.1][fast as usize]).sin();
            let mut b = (300 * high + row * 7919 % 101).to_string();
            damage(row, &mut time, &mut b);
            writeln!(csv, "{run},{time},{a:.0},{b},{fast},{high}").unwrap();
        }
        csv
    };
    let desk = Desk::default();
    desk.write("clean.csv", log(|_, _, _| {}));
    desk.write(
        "rough.csv",
        log(|row, time, b| match row {
            100..200 => *time += 50,
            250 | 251 | 400..500 => b.clear(),
            600..700 => *b = "7".to_owned(),
            850 => *b = "30000".to_owned(),
            _ => {}
        }),
    );
    for (weights, board) in [("f32", "mps2-an386"), ("i16", "microbit")] {
        let flags =
            "--labels fast,high --group run --time t --window 64 --stride 16 --debounce 2,3";
        train(
            &desk,
            "clean.csv",
            &format!("{flags} --c 1 --weights {weights}"),
        );
        // Nine windows in each run of 200 rows, but three in each half of the first.
        agrees(
            &desk,
            "rough.csv",
            &format!("--board {board}"),
            7 * 9 + 2 * 3,
        );
    }

    let short = [
        "emulate",
        "m.aid",
        "rough.csv",
        "--board",
        "virt",
        "--limit",
        "63",
    ];
    let refusal = desk.aid_exits(1, &short).err;
    assert!(
        refusal.contains("63 rows complete no window of 64"),
        "{refusal}"
    );
}
