//! The tuned kernels against their plain twins, on the cores that they are for.

use aid_tests::board::toolchain;
use aid_toolchain::{Harness, Qemu};
use aid_trainer::device::Board;

/// `kernels` says whether the board gets those for Thumb-1, for the DSP extension and for an FPU.
fn twins_agree_and_alignment_is_checked(board: Board, kernels: [u8; 3]) {
    let model = include_bytes!("../../runtime/tests/models/pump-i16.aid");
    let program = Harness::new(include_str!("../firmware/kernels.rs"))
        .file("src/model.aid", model)
        .runtime_feature("dsp");
    let elf = program.build(&toolchain(), board).unwrap();
    let output = Qemu::new(board, &elf).run().unwrap();
    // Twenty rounds of 37 sizes, through three products of one to three panels and two scalers.
    let cases: u32 = 20 * 37 * (3 * 3 + 2);
    assert_eq!(output, [&kernels[..], &cases.to_le_bytes()].concat());
}

#[test]
fn the_m0_gives_the_plain_bits_and_refuses_a_misaligned_model_without_a_fault() {
    twins_agree_and_alignment_is_checked(Board::Microbit, [1, 0, 0]);
}

#[test]
fn the_m4f_gives_the_plain_bits() {
    twins_agree_and_alignment_is_checked(Board::Mps2An386, [0, 1, 1]);
}

#[test]
fn the_m33_gives_the_plain_bits() {
    twins_agree_and_alignment_is_checked(Board::Mps2An505, [0, 1, 1]);
}
