//! Budgets, scales, `--window auto` and `--replaces`, on simulated logs.

use std::f64::consts::TAU;
use std::fmt::Write;

use aid_runtime::stream::internal::Needs;
use aid_runtime::stream::{AnyPlan, Memory, Tagger};
use aid_runtime::update::{Accepted, Slots};
use aid_runtime::{LoadError, ModelFile, ModelView, Parts};
use aid_tests::Desk;
use aid_tests::board::table;
use aid_tests::flash::Flash;
use aid_toolchain::{Board, Elf};
use aid_trainer::dataset::{DataError, Example, Examples};
use aid_trainer::model::Model;
use aid_trainer::window::WindowInfo;
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};
use serde_json::{Value, json};

const MOTION: &str = "--labels shake,tilt --group run --time t --window 32";

/// 32 runs of an accelerometer in g, and of a pressure in pascals with one decimal.
fn motion(seed: u64, rate: f64) -> String {
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    let mut log = String::from("run,t,ax,ay,az,pressure,shake,tilt\n");
    for (run, row) in (0..32).flat_map(|run| (0..192).map(move |row| (run, row))) {
        let (shake, tilt, t) = (run % 2, run / 2 % 2, f64::from(row) / rate);
        let mut noise = || random.random_range(-0.2..0.2);
        let ax = 0.1 * f64::from(shake) * f64::from(row).sin() + noise();
        let (ay, az) = (0.05 * f64::from(tilt) + noise(), 0.98 + noise());
        let pressure = 101_325.0 + 50.0 * noise();
        writeln!(
            log,
            "{run},{t:.6},{ax:.3},{ay:.2},{az:.3},{pressure:.1},{shake},{tilt}"
        )
        .unwrap();
    }
    log
}

fn desk_with(log: String) -> Desk {
    let desk = Desk::default();
    desk.write("log.csv", log);
    desk
}

fn refusal(desk: &Desk, status: i32, line: &str) -> String {
    desk.aid_exits(status, &Vec::from_iter(line.split_whitespace()))
        .err
}

fn number(value: &Value) -> u64 {
    value.as_u64().unwrap()
}

/// Builds the model, and says which of its costs is under that build or more than a fifth over.
fn misses(desk: &Desk, data: &str, board: Board, cost: &Value) -> Vec<String> {
    let line = format!("emulate m.aid {data} --board {board} --limit 9000 --count 8 --elf m.elf");
    let run = desk.run(&(line + " --json")).json();
    assert_eq!(run["mismatches"], 0);
    let miss = |(estimate, real): (&str, &str)| {
        let (real, cost) = (run[real].as_u64()?, number(&cost[estimate]));
        let is_within = (real..=real + real / 5).contains(&cost);
        (!is_within).then(|| format!("{data} on {board}: {estimate} {cost} for {real}"))
    };
    let keys = [
        ("flash_bytes", "flash_bytes"),
        ("ram_bytes", "ram_bytes"),
        ("cycles", "modelled_cycles"),
    ];
    keys.into_iter().filter_map(miss).collect()
}

/// The log's model runs on the micro:bit in integers, and as its estimate says.
fn assert_runs_within(desk: &Desk, cost: &Value) {
    assert_eq!(misses(desk, "log.csv", Board::Microbit, cost), [""; 0]);
    let elf = Elf::parse(desk.read("m.elf")).unwrap();
    let is_float =
        |name: &&str| name.contains("__aeabi_f") || name.contains("sf3") || name.contains("5float");
    assert_eq!(elf.symbols().iter().map(|it| it.name).find(is_float), None);
}

#[test]
fn on_every_board_the_costs_of_a_trained_model_are_never_under_and_at_most_a_fifth_over() {
    let desk = desk_with(motion(1, 100.0));
    desk.write("table.csv", table(300, 60, 6, |x| x.to_string()));
    let mut all = Vec::new();
    for &board in Board::ALL {
        for (data, flags) in [("log.csv", MOTION), ("table.csv", "--labels last:6")] {
            let line = format!("train {data} {flags} --flash 16K --board {board} -o m.aid --json");
            all.extend(misses(&desk, data, board, &desk.run(&line).json()["cost"]));
        }
    }
    assert_eq!(all, [""; 0]);
}

#[test]
fn bytes_are_estimated_as_well_for_more_labels_than_the_rates_have_seen() {
    let desk = Desk::default();
    desk.write(
        "table.csv",
        table(60, 6, 100, |x| format!("{:.0}", 99.0 * x)),
    );
    let flags = "--labels last:100 --c 1 --aggregate h1 --weights i16";
    for &board in Board::ALL {
        let line = format!("train table.csv {flags} --board {board} -o m.aid --json");
        let mut misses = misses(&desk, "table.csv", board, &desk.run(&line).json()["cost"]);
        misses.retain(|miss| miss.contains("bytes"));
        assert_eq!(misses, [""; 0]);
    }
}

#[test]
fn a_log_in_g_fits_a_small_chip_in_integers_by_a_stated_scale() {
    let desk = desk_with(motion(1, 100.0));
    let flags = format!("log.csv {MOTION} --flash 9K --ram 2k --board microbit");
    let trained = desk.run(&format!("train {flags} --clock 1MHz -o m.aid --json"));
    let (warnings, trained) = (&trained.err, trained.json());
    let cost = &trained["cost"];
    assert!(
        number(&cost["flash_bytes"]) <= 9216 && number(&cost["ram_bytes"]) <= 2048,
        "{cost}"
    );
    assert!(
        trained["inner_scores"]["macro_f1"].as_f64() > Some(0.85),
        "{trained}"
    );
    assert_runs_within(&desk, cost);

    // The axes of a vector share the finest of their scales.
    let window = &desk.run("inspect m.aid --json").json()["window"];
    assert_eq!(window["scales"], json!([1000.0, 1000.0, 1000.0, 10.0]));
    let [low, high] = [0, 1].map(|end| window["limits"][1]["range"][end].as_f64().unwrap());
    assert!(
        (-0.5..-0.3).contains(&low) && (0.3..0.5).contains(&high),
        "limits are in g"
    );
    assert!(desk.run("inspect m.aid").out.contains("pressure × 10"));
    for (language, file) in [("rust", "rust/m.rs"), ("c", "c/m.h"), ("c99", "c99/m.h")] {
        desk.run(&format!("export m.aid --lang {language} --out {language}"));
        let code = String::from_utf8(desk.read(file)).unwrap();
        assert!(code.contains("SCALES") && code.contains("1000.0"), "{code}");
    }
    assert_eq!(desk.run("predict m.aid log.csv").err, "");

    // At 1 MHz a sample lasts 10,000 cycles, and a window's stride 320 ms.
    let (cycles, queue) = (
        number(&cost["cycles"]),
        number(&cost["worst_push"]).div_ceil(10_000),
    );
    let share = cost["processor_share"].as_f64().unwrap();
    assert!((share - cycles as f64 / 320e3).abs() < 1e-9, "{cost}");
    assert_eq!(cost["queue"], queue);
    assert!(
        warnings.contains(&format!("a queue of {queue}")),
        "{warnings}"
    );

    let candidates = trained["choice"]["candidates"].as_array().unwrap();
    let is_over = |it: &&Value| it["fits"] == false;
    assert!(
        candidates
            .iter()
            .filter(is_over)
            .any(|it| number(&it["cost"]["flash_bytes"]) > 9216)
    );
}

#[test]
fn the_trade_is_shown_and_each_limit_binds() {
    let desk = desk_with(motion(1, 100.0));
    let flags = format!("log.csv {MOTION} --cycles 14000");
    let said = desk.run(&format!("evaluate {flags} --folds 2 --report m.html"));
    assert!(
        said.out.contains("Macro F1") || said.out.contains("macro F1"),
        "{}",
        said.out
    );
    let page = String::from_utf8(desk.read("m.html")).unwrap();
    assert!(page.contains("flash, KiB") && page.contains("modelled cycles, thousands"));

    let said = desk.run(&format!("train {flags} -o m.aid")).out;
    let chosen = said
        .lines()
        .find(|line| line.starts_with("chosen"))
        .unwrap();
    let cycles: u64 = chosen
        .split_whitespace()
        .nth_back(1)
        .unwrap()
        .parse()
        .unwrap();
    assert!(
        cycles <= 14000 && said.contains(&format!("{cycles} modelled cycles, of 14000")),
        "{said}"
    );
}

#[test]
fn when_nothing_fits_it_names_a_budget_that_does() {
    let desk = desk_with(motion(1, 100.0));
    let train = |flash| format!("train log.csv {MOTION} --board microbit --flash {flash} -o m.aid");
    let said = refusal(&desk, 1, &train(1024));
    let (_, needs) = said.split_once("the smallest candidate needs ").unwrap();
    let least: u64 = needs.split(' ').next().unwrap().parse().unwrap();
    assert!(!desk.path("m.aid").exists());
    refusal(&desk, 1, &train(least - 1));
    desk.run(&train(least));

    for (flags, cause) in [
        ("--flash 16Q", "such as 16384, 16K"),
        ("--ram 0", "such as 16384, 16K"),
        ("--clock 48", "such as 48MHz"),
        ("--cycles 1M --board virt", "no model of its cycles"),
        ("--clock 48MHz --board virt", "no model of its cycles"),
        ("--ram 4K --protocol paper", "--ram is no part"),
    ] {
        let said = refusal(
            &desk,
            2,
            &format!("train log.csv {MOTION} {flags} -o m.aid"),
        );
        assert!(said.contains(cause), "{flags}: {said}");
    }
}

#[test]
fn a_clip_too_long_to_keep_is_told_by_the_order_of_its_tones() {
    let mut random = ChaCha8Rng::seed_from_u64(1);
    let mut log = String::from("clip,mic,rising\n");
    for (clip, row) in (0..40).flat_map(|clip| (0..2048).map(move |row| (clip, row))) {
        let hertz = if (row < 1024) == (clip % 2 == 1) {
            500.0
        } else {
            2000.0
        };
        let tone = 3000.0 * (TAU * hertz * f64::from(row) / 8000.0 + f64::from(clip)).sin();
        writeln!(
            log,
            "{clip},{:.0},{}",
            tone + random.random_range(-900.0..900.0),
            clip % 2
        )
        .unwrap();
    }
    let desk = desk_with(log);
    let flags = "--labels rising --group clip --rate 8000 --window 2048 --ram 4K --board microbit";
    let trained = desk
        .run(&format!("train log.csv {flags} -o m.aid --json"))
        .json();
    assert!(number(&trained["window"]["slices"]) > 1, "{trained}");
    assert_eq!(trained["inner_scores"]["macro_f1"], 1.0);
    assert_runs_within(&desk, &trained["cost"]);
}

/// A knock every `period` samples while the label holds, so a shorter window often has none.
fn knocks(period: usize) -> String {
    let (mut random, mut log) = (ChaCha8Rng::seed_from_u64(1), String::from("x,knocking\n"));
    for episode in 0..40 {
        for row in 0..random.random_range(10 * period..16 * period) {
            let knock = 300 * usize::from(episode % 2 == 1 && row % period == 0);
            writeln!(
                log,
                "{},{}",
                knock + random.random_range(0..100),
                episode % 2
            )
            .unwrap();
        }
    }
    log
}

#[test]
fn the_chosen_window_is_within_a_factor_of_two_of_what_the_labels_need() {
    for period in [12, 100] {
        let desk = desk_with(knocks(period));
        let trained = desk
            .run("train log.csv --labels knocking --window auto -o m.aid --json")
            .json();
        let [length, stride] =
            ["length", "stride"].map(|key| number(&trained["window"][key]) as usize);
        assert!(
            (period / 2..=2 * period).contains(&length),
            "{}",
            trained["window_choice"]
        );
        assert!(stride < length && trained["choice"].is_object());
    }
}

#[test]
fn an_update_keeps_all_that_the_old_firmware_checks_though_the_rate_is_a_little_off() {
    let desk = desk_with(motion(1, 99.94));
    desk.write("more.csv", motion(2, 99.96));
    let train = |data: &str, more: &str| desk.run(&format!("train {data} {more} --json")).json();
    let checked = |model: &Value| {
        let window = ["features", "scales", "ram_bytes"].map(|key| model["window"][key].clone());
        (
            ["schema_hash", "weights", "features"].map(|key| model[key].clone()),
            window,
        )
    };
    for flags in ["", "--auto --weights i8"] {
        let old = train("log.csv", &format!("{MOTION} {flags} -o old.aid"));
        let alone = train("more.csv", &format!("{MOTION} {flags} -o alone.aid"));
        assert_ne!(alone["schema_hash"], old["schema_hash"]);
        let new = train("more.csv", "--replaces old.aid -o new.aid");
        assert_eq!(checked(&new), checked(&old));
        let parts = |model: &Value| model["parts"].as_array().unwrap().clone();
        assert!(
            parts(&new).iter().all(|part| parts(&old).contains(part)),
            "{new}"
        );
        assert_ne!(desk.read("new.aid"), desk.read("old.aid"));
        assert!(
            new["inner_scores"]["macro_f1"].as_f64() > Some(0.8),
            "{new}"
        );
    }

    desk.write("slow.csv", motion(2, 50.0));
    desk.write("other.csv", motion(2, 99.96).replace("tilt", "lean"));
    for (status, flags, cause) in [
        (1, "slow.csv", "50 Hz"),
        (1, "other.csv", "`tilt`"),
        (2, "more.csv --weights f32", "takes i8 weights"),
    ] {
        let said = refusal(
            &desk,
            status,
            &format!("train {flags} --replaces old.aid -o new.aid"),
        );
        assert!(said.contains(cause), "{said}");
    }
    refusal(&desk, 2, "train more.csv --replaces old.aid -o old.aid");
}

#[test]
fn firmware_with_room_takes_an_update_of_other_features_and_gives_the_hosts_tags() {
    let desk = desk_with(motion(1, 100.0));
    let few = "--features mean,log_variance,correlation --auto --weights i16";
    desk.run(&format!("train log.csv {MOTION} {few} -o old.aid"));
    desk.run("train log.csv --replaces old.aid --room 30 -o new.aid");
    let [old, new] = ["old.aid", "new.aid"].map(|name| Model::open(desk.path(name)).unwrap());
    let [built_in, update] = [&old, &new].map(|it| ModelFile::from_bytes(it.bytes()).unwrap());
    let names = |model| WindowInfo::of(model).unwrap().features;
    assert!(new.features() <= 30 && names(&new) != names(&old));
    assert!(
        WindowInfo::of(&new).unwrap().ram_bytes
            <= 8 * Needs::of(built_in).with_room(built_in, 30).words
    );

    let upload = |room| {
        let flash = Flash::<4, 1024>::new(1 << 16);
        let mut slots =
            Slots::open_for(flash, 0..1 << 16, Accepted::with_room(built_in, room)).unwrap();
        slots.begin();
        slots
            .write(new.bytes())
            .and_then(|()| slots.finish(|_, _| true))
    };
    let (features, labels) = (new.features(), 2);
    assert_eq!(upload(30), Ok(()));
    assert_eq!(
        upload(features - 1),
        Err(LoadError::Sizes { features, labels }.into())
    );

    let view = ModelView::<i16>::new(update, &Parts::ALL).unwrap();
    let mut memory = Memory::<i32, 4, 256, 1, AnyPlan>::new();
    assert!(Tagger::<_, 4, 1, 2, _>::with_room(&view, &mut memory).is_err());
    let mut tagger = Tagger::<_, 4, 30, 2, _>::with_room(&view, &mut memory).unwrap();
    let mut logits = Vec::new();
    for line in motion(1, 100.0).lines().skip(1) {
        let mut cells = line
            .split(',')
            .skip(2)
            .map(|cell| cell.parse::<f64>().unwrap());
        let sample =
            [1e3, 1e3, 1e3, 10.0].map(|scale| (scale * cells.next().unwrap()).round() as i32);
        logits.extend(
            tagger
                .push(&sample)
                .unwrap()
                .map(|it| it.prediction.sum_bits().to_vec()),
        );
    }
    let mut expected = Vec::new();
    let examples = Examples::open(&new, &[desk.path("log.csv")], &Default::default()).unwrap();
    let keep = |example: Example<'_>| {
        expected.push(example.prediction().sum_bits().to_vec());
        Ok::<(), DataError>(())
    };
    examples.try_for_each(keep).unwrap();
    assert_eq!((logits.len(), logits), (192, expected));
}
