//! Instructions and modelled cycles, against hand calculations and an independent counter.

use std::process::Command;

use aid_tests::board::toolchain;
use aid_tests::{Desk, checkout, skip};
use aid_trainer::device::Board;
use aid_trainer::device::unstable::{Elf, Harness, Qemu, Span};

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

/// The script beside the public data decodes with `objdump`, and so shares no code with ours.
fn agrees_with_a_disassembler(core: &str, elf: &Elf, spans: &[Span]) {
    let script = checkout().join("../shared/bin/count-cycles");
    let objdump = Command::new("arm-none-eabi-objdump").arg("-v").output();
    if !script.exists() || objdump.is_err() {
        return skip("the second counter or arm-none-eabi-objdump is not there");
    }
    let desk = Desk::default();
    desk.write("firmware", elf.bytes());
    desk.write("firmware.in", input());
    let mut counter = Command::new(script);
    counter.args([core, "firmware"]).current_dir(desk.path(""));
    let theirs = counter.output().unwrap();
    let line = |(span, number): (&Span, u32)| {
        let (instructions, cycles) = (span.instructions, span.cycles.unwrap());
        format!("span {number}: {instructions} instructions, {cycles} modelled cycles\n")
    };
    let ours: String = spans.iter().zip(1..).map(line).collect();
    assert_eq!(ours, String::from_utf8_lossy(&theirs.stdout), "{theirs:?}");
}
