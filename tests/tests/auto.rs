//! `--auto`: what it chooses, that its scores are honest, and that its models run on a chip.

use std::fmt::Write;

use aid_tests::{Desk, data};
use aid_toolchain::Elf;
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};
use serde_json::{Value, json};

const LOG: &str = "--group run --window 16";

/// A simulated log of 40 runs of 8 windows. `run` draws a run's labels, and a way to its samples.
fn log<F: FnMut(&mut ChaCha8Rng) -> Vec<i32>>(
    header: &str,
    mut run: impl FnMut(usize, &mut ChaCha8Rng) -> (Vec<bool>, F),
) -> Desk {
    let (mut random, mut csv) = (ChaCha8Rng::seed_from_u64(1), format!("run,{header}\n"));
    for number in 0..40 {
        let (labels, mut sample) = run(number, &mut random);
        for _ in 0..8 * 16 {
            let cells = sample(&mut random)
                .into_iter()
                .chain(labels.iter().map(|&on| on.into()));
            let cells = Vec::from_iter(cells.map(|cell| cell.to_string()));
            writeln!(csv, "{number},{}", cells.join(",")).unwrap();
        }
    }
    let desk = Desk::default();
    desk.write("log.csv", csv);
    desk
}

/// `clash` holds when just one of two levels is high, which no plane can tell. `idle` never changes.
fn exclusive_or() -> Desk {
    log("heat,flow,idle,clash,hot", |run, _| {
        let (hot, fast) = (run % 2 == 0, run / 2 % 2 == 0);
        let sample = move |random: &mut ChaCha8Rng| {
            let heat = 1000 * i32::from(hot) + random.random_range(0..300);
            vec![heat, 50 * i32::from(fast) + random.random_range(0..15), 7]
        };
        (vec![hot != fast, hot], sample)
    })
}

fn macro_f1(evaluation: &Value, method: &str) -> f64 {
    evaluation["results"][method]["macro_f1"].as_f64().unwrap()
}

#[test]
fn it_learns_what_no_plane_separates_and_says_what_it_tried() {
    let desk = exclusive_or();
    let flags = format!("log.csv --labels clash,hot {LOG}");
    let evaluate = |more| {
        desk.run(&format!("evaluate {flags} --folds 3 --json {more}"))
            .json()
    };
    let (plain, auto) = (evaluate("--optimize macro_f1"), evaluate("--auto"));
    assert!(macro_f1(&plain, "br") < 0.9, "{plain}");
    assert!(
        macro_f1(&auto, "br") > 0.99 && macro_f1(&auto, "aid") > 0.99,
        "{auto}"
    );

    let said = desk
        .run(&format!("train {flags} --auto -o m.aid --report m.html"))
        .out;
    for promise in ["chosen", "runners-up", "unused channels", "`idle`"] {
        assert!(said.contains(promise), "{promise}\n{said}");
    }
    let model = desk.run("inspect m.aid --json").json();
    let names = model["window"]["features"].as_array().unwrap();
    assert!(
        names.len() <= 12,
        "of near equals the smallest wins: {names:?}"
    );
    let is_named_in = |text: &str| {
        names
            .iter()
            .any(|name| text.contains(name.as_str().unwrap()))
    };
    assert!(is_named_in(
        &desk.run("predict m.aid log.csv --explain").out
    ));
    assert!(is_named_in(
        &String::from_utf8(desk.read("m.html")).unwrap()
    ));

    assert!(
        desk.run(&format!("train {flags} -o plain.aid"))
            .out
            .contains("Try --auto")
    );
    assert_eq!([desk.read("plain.aid")[4], desk.read("m.aid")[4]], [1, 2]);
}

#[test]
fn one_seed_gives_one_file_on_any_number_of_threads() {
    let desk = exclusive_or();
    let file = |more: &str| {
        desk.run(&format!(
            "train log.csv --labels clash,hot {LOG} --auto -o m.aid {more}"
        ));
        desk.read("m.aid")
    };
    let first = file("--threads 1");
    assert_eq!(file("--threads 5"), first);
    assert_ne!(file("--threads 5 --seed 1"), first);
}

#[test]
fn an_unused_sensor_can_go_and_a_reading_past_all_training_still_raises_its_tag() {
    let desk = exclusive_or();
    desk.run(&format!(
        "train log.csv --labels hot --ignore clash {LOG} --auto -o m.aid"
    ));
    let rows = |header: &str, more: &str| {
        let rows = (0..16).map(|t| format!("1,{},{}{more}\n", 4000 + t * 37 % 300, t % 15));
        desk.write(
            "new.csv",
            format!("run,{header}\n") + &rows.collect::<String>(),
        );
        desk.run("predict m.aid new.csv").out
    };
    let expected = "run,first_row,last_row,hot,sensor_fault\n1,1,16,1,heat out of range\n";
    assert_eq!(rows("heat,flow", ""), expected);
    assert_eq!(rows("heat,flow,idle", ","), expected);
}

#[test]
fn labels_that_are_coin_flips_for_each_run_score_as_chance_does() {
    let desk = log("x,y,z,a,b,c,d,e,f", |_, random| {
        let print: [u8; 3] = random.random();
        let sample = move |random: &mut ChaCha8Rng| {
            print
                .map(|level| 8 * i32::from(level) + random.random_range(0..9))
                .into()
        };
        (random.random::<[bool; 6]>().into(), sample)
    });
    let flags = format!("log.csv --labels last:6 {LOG} --auto --optimize hamming --json");
    let scores = desk.run(&format!("evaluate {flags} --folds 4")).json();
    // 240 tosses of a coin have a deviation of 0.032.
    let loss = scores["results"]["aid"]["hamming"].as_f64().unwrap();
    assert!((0.4..0.65).contains(&loss), "{loss}");
    // Nor has the search fooled itself, as it would if a ranking or a tree had seen its own fold.
    let trained = desk.run(&format!("train {flags} -o m.aid")).json();
    let least = trained["choice"]["candidates"][0]["score"]
        .as_f64()
        .unwrap();
    assert!(least > 0.33, "{least}");
}

#[test]
fn speeds_are_never_given_together_and_one_always_is() {
    // The speeds overlap, so that each label by itself would often be given with another, or none.
    let desk = log("level,hum,slow,mid,fast,worn", |run, random| {
        let (speed, worn) = (run % 3, run / 3 % 2 == 0);
        let level = 100 * speed as i32 + random.random_range(0..170);
        let sample = move |random: &mut ChaCha8Rng| {
            vec![
                level + random.random_range(0..99),
                random.random_range(0..50 + 50 * i32::from(worn)),
            ]
        };
        (vec![speed == 0, speed == 1, speed == 2, worn], sample)
    });
    let speeds_given = |more: &str| {
        let said = desk
            .run(&format!(
                "train log.csv --labels last:4 {LOG} -o m.aid {more}"
            ))
            .out;
        let tags = desk.run("predict m.aid log.csv").out;
        let count = |line: &str| {
            line.split(',')
                .skip(3)
                .take(3)
                .filter(|&tag| tag == "1")
                .count()
        };
        (said, Vec::from_iter(tags.lines().skip(1).map(count)))
    };
    assert!(speeds_given("").1.iter().any(|&count| count != 1));
    for weights in ["f32", "i8"] {
        let (said, counts) = speeds_given(&format!("--auto --weights {weights}"));
        assert_eq!(counts, [1; 320]);
        assert!(
            said.contains("slow + mid, slow + fast, mid + fast\n"),
            "{said}"
        );
        assert!(said.contains("slow, mid, fast\n"), "{said}");
    }
    // A cap on false alarms comes before the duty to give one.
    let (_, counts) = speeds_given("--auto --max-false-alarms 0");
    assert!(counts.contains(&0) && counts.iter().all(|&count| count <= 1));
}

#[test]
fn firmware_links_only_the_features_and_the_expansion_of_its_model() {
    let desk = exclusive_or();
    let symbols = |flags: &str| {
        desk.run(&format!(
            "train log.csv --labels clash,hot {LOG} --weights i16 -o m.aid {flags}"
        ));
        let run = desk
            .run("emulate m.aid log.csv --board microbit --count 1 --elf m.elf --json")
            .json();
        assert_eq!(
            [&run["input"], &run["mismatches"]],
            [&json!("integer samples"), &json!(0)]
        );
        assert_eq!(crate::emulate::soft_float(&desk), [""; 0]);
        let elf = Elf::parse(desk.read("m.elf")).unwrap();
        let names = Vec::from_iter(elf.symbols().iter().map(|symbol| symbol.name)).join(" ");
        (
            names,
            run["flash_bytes"].as_u64().unwrap() - run["model_bytes"].as_u64().unwrap(),
        )
    };
    let (grid, _) = symbols("--features mean");
    assert!(grid.contains("absorb_into_grid"));
    for unused in ["absorb_into_list", "expansion", "exclusion"] {
        assert!(!grid.contains(unused), "{unused}");
    }
    let (auto, _) = symbols("--auto --features mean");
    assert!(auto.contains("absorb_into_list") && auto.contains("expansion"));
    assert!(!auto.contains("absorb_into_grid"));
    // The compiler inlines the formulas, so they show in the size alone.
    let (few, more) = (
        symbols("--features above").1,
        symbols("--features above,log_bands,kurtosis").1,
    );
    assert!(few + 1500 < more, "{few} and {more}");
}

#[test]
fn a_table_keeps_its_columns_and_may_get_an_expansion() {
    let (mut random, mut csv) = (
        ChaCha8Rng::seed_from_u64(2),
        "x,y,spare,inside\n".to_owned(),
    );
    for row in 0..300 {
        let [x, y, spare] = [(); 3].map(|()| random.random_range(-1.0..1.0_f32));
        let spare = if row % 10 == 0 {
            String::new()
        } else {
            spare.to_string()
        };
        writeln!(csv, "{x},{y},{spare},{}", u8::from(x * x + y * y < 0.5)).unwrap();
    }
    let desk = Desk::default();
    desk.write("t.csv", csv);
    for weights in ["f32", "i16"] {
        let model = desk
            .run(&format!(
                "train t.csv --labels inside --auto --weights {weights} -o m.aid --json"
            ))
            .json();
        assert_eq!(model["inputs"], json!(["x", "y", "spare"]));
        assert!(
            model["inner_scores"]["macro_f1"].as_f64().unwrap() > 0.9,
            "{model}"
        );
        let names = model["choice"]["candidates"].to_string();
        assert_eq!(names.contains("prototypes"), weights == "f32");
    }
}

#[test]
fn too_little_data_and_kinds_that_cannot_be_had_are_named() {
    let desk = Desk::default();
    desk.write("one.csv", "x,y\n1,1\n2,1\n");
    let said = desk.run("train one.csv --labels y --window 2 --auto -o m.aid");
    assert!(said.err.contains("not tuned"), "{}", said.err);
    for (flags, cause) in [
        (
            "--features envelope",
            "`envelope` needs a window of at least 256",
        ),
        ("--features mean,magnitudes", "three channels named like"),
        (
            "--auto --protocol paper",
            "--auto is no part of the paper's protocol",
        ),
    ] {
        let line = format!("train one.csv --labels y --window 2 -o m.aid {flags}");
        let refusal = desk.aid_exits(2, &Vec::from_iter(line.split(' '))).err;
        assert!(refusal.contains(cause), "{refusal}");
    }
}

#[test]
fn a_pumps_faults_are_found_that_plain_training_misses() {
    let (desk, log) = (Desk::default(), data!("sensor-sets/skab.csv.gz"));
    let flags = "--labels inlet_valve,outlet_valve,leak,imbalance --group group --time time --window 30 --stride 10";
    let found = |more: &str| {
        let scores = desk
            .run(&format!(
                "evaluate {log} {flags} --folds 3 --method aid --json {more}"
            ))
            .json();
        scores["results"]["aid"]["macro"]["f1"].as_f64().unwrap()
    };
    let (plain, auto) = (found(""), found("--auto"));
    assert!(auto > 0.75 && auto > plain + 0.15, "{auto} and {plain}");
}
