//! The C gives the runtime's bits: features, logits, probabilities, tags, faults and events.

use std::collections::BTreeSet;
use std::fs;
use std::ops::Range;

use aid_tests::golden;
use aid_trainer::device::Board;

use super::cases;
use super::platform::{M0, M4F, Platform, SANITIZED, SOFTFP, STRICT};

/// Between them, every type of weights and samples, a grid, a list and each expansion.
const VARIED: [&str; 7] = [
    "log-f32",
    "log-i16",
    "log-listed-f32",
    "log-listed-i16",
    "table-auto-basis",
    "table-auto-i8",
    "table-unfamiliar",
];

#[test]
fn every_golden_file_gives_its_kept_sums_under_the_sanitizers() {
    for name in cases::golden_names() {
        let answers = cases::golden(name).check(SANITIZED);
        let kept = fs::read_to_string(golden::path(&format!("{name}.sums"))).unwrap();
        let kept = kept
            .split_whitespace()
            .map(|it| u32::from_str_radix(it, 16).unwrap());
        assert!(
            answers.into_iter().flat_map(|it| it.logits).eq(kept),
            "{name}"
        );
    }
}

fn check_random(seeds: Range<u64>) {
    let (mut statuses, mut states, mut faults, mut flags) =
        <(BTreeSet<_>, BTreeSet<_>, BTreeSet<_>, BTreeSet<_>)>::default();
    for seed in seeds {
        let case = cases::random(seed);
        case.shell(&format!(
            "g++ -std=c++11 {STRICT} -fsyntax-only -x c++ model.c"
        ));
        for answer in case.check(SANITIZED) {
            statuses.insert(answer.status);
            states.extend(answer.states);
            faults.extend(answer.fault.map(|[kind, _]| kind));
            flags.insert(answer.is_unfamiliar);
        }
    }
    let outcomes = [statuses.len(), states.len(), faults.len(), flags.len()];
    assert_eq!(outcomes, [3, 4, 4, 2], "each outcome must occur");
}

#[test]
fn random_models_agree_under_the_sanitizers_and_compile_as_cpp() {
    check_random(0..45);
}

#[test]
#[ignore = "slow"]
fn many_more_random_models_agree() {
    check_random(45..270);
}

#[test]
fn the_m0_and_the_m4f_agree_with_hard_and_softfp_floats() {
    for name in VARIED {
        let case = cases::golden(name);
        case.check(M0);
        case.check(M4F);
    }
    cases::golden("log-listed-f32").check(SOFTFP);
}

#[test]
fn an_avr_agrees_though_its_int_has_16_bits() {
    for name in ["log-listed-i16", "log-f32", "table-unfamiliar"] {
        cases::golden(name).check(Platform::Avr);
    }
}

fn check_everything(platform: Platform) {
    let golden = cases::golden_names().into_iter().map(cases::golden);
    for case in golden.chain((0..27).map(cases::random)) {
        case.check(platform);
    }
}

macro_rules! everything_agrees {
    ($($test:ident: $platform:expr,)*) => {$(
        #[test]
        #[ignore = "slow"]
        fn $test() {
            check_everything($platform);
        }
    )*};
}

everything_agrees! {
    everything_agrees_on_the_m0: M0,
    everything_agrees_on_the_m4f: M4F,
    everything_agrees_with_softfp: SOFTFP,
    everything_agrees_on_the_m33_with_softfp: Platform::Board(
        Board::Mps2An505,
        "arm-none-eabi-gcc -Os -mthumb -mcpu=cortex-m33 -mfloat-abi=softfp",
    ),
    everything_agrees_on_risc_v: Platform::Board(
        Board::Virt,
        "riscv64-unknown-elf-gcc -std=c99 -Os -march=rv32imac -mabi=ilp32",
    ),
    everything_agrees_on_risc_v_with_an_fpu: Platform::RiscVWithFpu(
        "riscv64-unknown-elf-gcc -O2 -ffp-contract=fast -march=rv32imafc -mabi=ilp32f",
    ),
    everything_agrees_on_xtensa: Platform::Xtensa,
    everything_agrees_on_an_avr: Platform::Avr,
    everything_agrees_through_clang_told_to_fuse: Platform::Host(
        "clang -O3 -march=native -ffp-contract=fast",
    ),
}

#[test]
#[ignore = "slow"]
fn the_auto_model_of_each_sensor_log_agrees_on_every_window() {
    let optimised =
        Platform::Host("gcc -std=c99 -O1 -fsanitize=address,undefined -fno-sanitize-recover=all");
    for (name, model, data) in cases::sensor_models() {
        let answers = cases::of_csv(&name, model, data.as_ref(), usize::MAX).check(optimised);
        println!("{name}: {} windows", answers.len());
    }
}
