//! The C's modelled cycles, flash and RAM beside those of the Rust runtime, on the same input.

use std::fs;
use std::sync::OnceLock;

use aid_runtime::stream::Plan;
use aid_tests::board::toolchain;
use aid_tests::{checkout, golden};
use aid_toolchain::{Elf, Harness};
use aid_trainer::device::{Board, Footprint};
use aid_trainer::model::Model;

use super::platform::{Case, M0, M4F, Platform, memory, qemu};
use super::{cases, oracle};

/// A program of `aid emulate` without the runtime.
const EMPTY: &str = "#![no_std]\n#![no_main]
    #[harness::entry]
    fn main() -> ! {
        let (mut link, mut word) = (harness::link::Link::open(), 0);
        while link.input.read(&mut word) {
            link.send(word);
        }
        link.close()
    }";

const CORES: [(Board, Platform); 2] = [(Board::Microbit, M0), (Board::Mps2An386, M4F)];

/// The cycles of one window or row, the flash, and the RAM with the stack.
type Costs = [u64; 3];

/// The rows to run: a few of a table, or two windows unless they are long.
fn rows(model: &Model) -> usize {
    Plan::of(oracle::file(model)).map_or(8, |plan| match plan.window() {
        short @ ..1024 => short + plan.stride(),
        long => long,
    })
}

/// As in `aid emulate`, the first of two windows is left out, as it takes more or fewer pushes.
fn cycles(case: &Case, board: Board, firmware: &Elf) -> u64 {
    let (spans, _) = qemu(board, firmware, &case.input).count().unwrap();
    let calls = Vec::from_iter(spans.iter().step_by(2).map(|call| call.cycles.unwrap()));
    match Plan::of(oracle::file(&case.model)) {
        Ok(plan) if calls.len() > plan.window() => calls[plan.window()..].iter().sum(),
        Ok(_) => calls.iter().sum(),
        Err(_) => calls.iter().sum::<u64>() / calls.len() as u64,
    }
}

/// Those of the program that `aid emulate` builds, less the flash of its start-up code and loop.
fn of_rust(case: &Case, board: Board) -> Costs {
    let file = oracle::file(&case.model);
    let plan = Plan::of(file).ok();
    let program = if plan.is_some() { "samples" } else { "dense" };
    let main =
        fs::read_to_string(checkout().join(format!("trainer/firmware/programs/{program}.rs")));
    let items = format!(
        "const FEATURES: usize = {}; const LABELS: usize = {}; const CHANNELS: usize = {};
        const FLAGS_UNFAMILIAR: bool = {}; type Weight = {};
        static MODEL: aid_runtime::Model<FEATURES, LABELS, Weight> =
            aid_runtime::include_model!(\"model.aid\");",
        file.features(),
        file.labels(),
        plan.map_or(0, |plan| plan.channels()),
        file.clusters().is_some(),
        file.weights(),
    );
    let mut harness = Harness::new(main.unwrap()).file("src/model.rs", items);
    if plan.is_some_and(|plan| plan.is_integer()) {
        harness = harness.integers();
    }
    let build = |harness: Harness| {
        harness
            .build_in(&toolchain(), board, &memory(board))
            .unwrap()
    };
    let firmware = build(harness.file("src/model.aid", case.model.bytes()));
    static EMPTIES: [OnceLock<u64>; 2] = [const { OnceLock::new() }; 2];
    let empty = &EMPTIES[usize::from(board == Board::Microbit)];
    let empty = empty.get_or_init(|| build(Harness::new(EMPTY)).flash_bytes());

    // With a first word of 1, the last that it sends is the stack's lowest address.
    let measuring = [&[1], &case.input[1..]].concat();
    let sent = qemu(board, &firmware, &measuring).run().unwrap();
    let stack = memory(board).ram.end - u32::from_le_bytes(*sent.last_chunk().unwrap());
    let ram = firmware.static_bytes() + u64::from(stack);
    [
        cycles(case, board, &firmware),
        firmware.flash_bytes() - empty,
        ram,
    ]
}

/// Those of the whole replay, which must be right.
fn of_c(case: &Case, board: Board, platform: Platform) -> Costs {
    case.build(platform);
    let mut answers = oracle::answers(&case.model, &case.input);
    for answer in &mut answers {
        (answer.features, answer.probabilities) = Default::default();
    }
    let (stack, firmware) = (
        case.compare(&answers, &case.run(platform))[0],
        case.firmware(),
    );
    let ram = firmware.static_bytes() + u64::from(stack);
    [cycles(case, board, &firmware), firmware.flash_bytes(), ram]
}

/// Prints the rows of the manual's table: each figure, and its share of the Rust runtime's.
/// The C must also keep within the estimate that budgets go by.
fn compare(models: impl IntoIterator<Item = (String, Model, String)>, cores: &[(Board, Platform)]) {
    let mut beyond = Vec::new();
    for (name, model, data) in models {
        let rows = rows(&model);
        let mut case = cases::of_csv(&name, model, data.as_ref(), rows);
        case.defines += "-DBRIEF";
        for &(board, platform) in cores {
            let (c, rust) = (of_c(&case, board, platform), of_rust(&case, board));
            let [time, flash, ram] = [0, 1, 2].map(|k| c[k] as f64 / rust[k] as f64);
            let (core, cycles) = (board.core(), c[0]);
            println!(
                "| {name} | {core} | {cycles} | {time:.2} | {} | {flash:.2} | {} | {ram:.2} |",
                c[1], c[2]
            );
            let promised = Footprint::of(&case.model, board);
            let keeps_promise = c[1] <= promised.flash_bytes && c[2] <= promised.ram_bytes;
            if time > 1.5 || flash > 1.0 || !keeps_promise || Some(cycles) > promised.cycles {
                println!("{name} on {board} is beyond a bound; the estimate is {promised}");
                beyond.push(format!("{name} on {board}"));
            }
        }
    }
    assert!(beyond.is_empty(), "{beyond:?}");
}

#[test]
#[ignore = "slow"]
fn each_golden_file_takes_at_most_half_as_many_cycles_again_and_no_more_flash() {
    let open = |name: &str| (name.to_owned(), golden::open(name), golden::data(name));
    compare(cases::golden_names().into_iter().map(open), &CORES);
}

#[test]
#[ignore = "slow"]
fn so_does_the_auto_model_of_each_sensor_log_on_the_m0() {
    compare(cases::sensor_models(), &CORES[..1]);
}

#[test]
#[ignore = "slow"]
fn so_does_the_auto_model_of_each_sensor_log_on_the_m4f() {
    compare(cases::sensor_models(), &CORES[1..]);
}

#[test]
#[ignore = "slow"]
fn so_does_the_tutorials_model() {
    let desk = cases::fan();
    let log = desk.path("log.csv").display().to_string();
    let model = Model::open(desk.path("fan.aid")).unwrap();
    compare([("fan".to_owned(), model, log)], &CORES);
}
