//! Instructions and modelled cycles, against hand calculations and an independent counter.

use std::process::Command;

use aid_tests::board::{table, toolchain};
use aid_tests::{Desk, checkout, skip, succeed};
use aid_toolchain::{Elf, Harness, Qemu, Span};
use aid_trainer::device::Board;

/// The numbers 16 down to 1.
fn input() -> Vec<u8> {
    let values = (1..=16u8).rev().map(f32::from);
    values.flat_map(f32::to_le_bytes).collect()
}

fn count(board: Board) -> (Elf, Vec<Span>) {
    let program = Harness::new(include_str!("../firmware/counted.rs"));
    let elf = program.build(&toolchain(), board).unwrap();
    let (spans, output) = Qemu::new(board, &elf).input(&input()).count().unwrap();
    assert_eq!(output, 16f32.to_le_bytes(), "1/1 + 2/2 + … on {board}");
    (elf, spans)
}

/// The instructions and cycles of a span, less those of the empty first one.
fn net(spans: &[Span], index: usize) -> (u64, u64) {
    let (span, empty) = (spans[index], spans[0]);
    let cycles = span.cycles.unwrap() - empty.cycles.unwrap();
    (span.instructions - empty.instructions, cycles)
}

#[test]
fn the_m0_costs_what_its_manual_says() {
    let (elf, spans) = count(Board::Microbit);
    assert_eq!(net(&spans, 1), (3, 2 + 2 + 1));
    assert_eq!(net(&spans, 2), (2, 4 + 4));
    assert_eq!(net(&spans, 3), (7, 1 + 3 + 2 + 2 + 1));
    agrees_with_a_disassembler("m0", &elf, &spans);
}

#[test]
fn the_m4f_costs_what_its_manual_says() {
    let (elf, spans) = count(Board::Mps2An386);
    assert_eq!(net(&spans, 1), (3, 2 + 1 + 1));
    assert_eq!(net(&spans, 2), (2, 4 + 4));
    assert_eq!(net(&spans, 3), (7, 1 + 3 + 3 + 3 + 1));
    assert_eq!(net(&spans, 5), (3, 3 + 3 + 1));
    assert_eq!(net(&spans, 6), (4, 5 + 3 + 1 + 5));
    assert_eq!(net(&spans, 7), (4, 14 + 14 + 7 + 3));
    agrees_with_a_disassembler("m4", &elf, &spans);
}

#[test]
fn the_other_boards_count_instructions_but_model_no_cycles() {
    for board in [Board::Mps2An385, Board::Mps2An505, Board::Virt] {
        let (_, spans) = count(board);
        let last = spans.last().unwrap();
        assert!(last.instructions > 16 * 10, "{last:?} on {board}");
        assert_eq!(last.cycles, None);
    }
}

#[cfg(unix)]
#[test]
fn a_qemu_that_steps_singly_or_has_no_disassembler_gives_the_same_counts() {
    // As such a QEMU does, this lists a block as its address and then its bytes, 32 to a line.
    let bare = r#"
import re, sys
digits = 0
for line in sys.stdin:
    if listed := re.match(r"(0x\w+:)  ((?:[0-9a-f]{4,8} )+)", line):
        if not digits:
            print(listed[1] + "  ")
        digits += len(listed[2].replace(" ", ""))
        continue
    for start in range(0, digits, 64):
        print("OBJD-T:", "0" * min(64, digits - start))
    digits = 0
    print(line, end="")
"#;
    let desk = Desk::default();
    desk.write("t.csv", table(30, 9, 3, |x| x.to_string()));
    desk.run("train t.csv --labels last:3 --c 1 -o m.aid");
    let line = "emulate m.aid t.csv --board mps2-an386 --count 4 --json";
    let (usual, args) = (desk.run(line).out, Vec::from_iter(line.split(' ')));
    for script in [
        format!("{{ real \"$@\" 2>&1 >&3 | python3 -c '{bare}' >&2; }} 3>&1"),
        "real -help | grep -q one-insn && singly='-accel tcg,one-insn-per-tb=on'
        real ${singly:--singlestep} \"$@\""
            .to_owned(),
    ] {
        let path = desk.stand_in_for_qemu(&script);
        assert_eq!(succeed(desk.command(&args).env("PATH", path)).out, usual);
    }
}

#[test]
fn emulate_reports_the_mean_of_the_predictions_in_the_firmware_that_it_saves() {
    let desk = Desk::default();
    desk.write("t.csv", table(30, 9, 3, |x| x.to_string()));
    desk.run("train t.csv --labels last:3 --c 1 -o m.aid");
    for (core, board) in [("m0", "microbit"), ("m4", "mps2-an386")] {
        let line = format!("emulate m.aid t.csv --board {board} --count 4 --elf firmware --json");
        let run = desk.run(&line).json();
        let Some(theirs) = second_count(core, &desk) else {
            return;
        };
        // Between two predictions lies a span in which the firmware talks to the host.
        let predictions: Vec<_> = theirs.lines().step_by(2).collect();
        assert_eq!(predictions.len(), 4);
        for (key, word) in [("instructions", 2), ("modelled_cycles", 4)] {
            let figure = |line: &&str| line.split(' ').nth(word).unwrap().parse::<f64>().unwrap();
            let mean = predictions.iter().map(figure).sum::<f64>() / 4.0;
            assert_eq!(run[key].as_f64(), Some(mean.round()), "{key} on {board}");
        }
    }
}

fn agrees_with_a_disassembler(core: &str, elf: &Elf, spans: &[Span]) {
    let desk = Desk::default();
    desk.write("firmware", elf.bytes());
    desk.write("firmware.in", input());
    let line = |(span, number): (&Span, u32)| {
        let (instructions, cycles) = (span.instructions, span.cycles.unwrap());
        format!("span {number}: {instructions} instructions, {cycles} modelled cycles\n")
    };
    if let Some(theirs) = second_count(core, &desk) {
        assert_eq!(spans.iter().zip(1..).map(line).collect::<String>(), theirs);
    }
}

/// The spans of the file `firmware`, by the script beside the public data. That decodes with
/// `objdump`, and so shares no code with our counter.
fn second_count(core: &str, desk: &Desk) -> Option<String> {
    let script = checkout().join("../shared/bin/count-cycles");
    let objdump = Command::new("arm-none-eabi-objdump").arg("-v").output();
    if !script.exists() || objdump.is_err() {
        skip("the second counter or arm-none-eabi-objdump is not there");
        return None;
    }
    let mut counter = Command::new(script);
    counter.args([core, "firmware"]).current_dir(desk.path(""));
    Some(succeed(&mut counter).out)
}
