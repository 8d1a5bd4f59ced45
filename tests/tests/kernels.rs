//! The tuned kernels against their plain twins, on the cores that they are for.

use aid_tests::board::toolchain;
use aid_tests::grids::Grid;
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
    // Twenty rounds of 37 sizes, through three products of one to three panels and two scalers,
    // and as often through the sums of runs of 16 lengths.
    let cases: u32 = 20 * 37 * (3 * 3 + 2 + 16);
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

#[test]
fn any_grid_or_list_has_the_bits_of_the_hosts_single_pushes_in_blocks_of_any_length() {
    for (board, arithmetic) in [
        (Board::Microbit, 1),
        (Board::Mps2An386, 0),
        (Board::Mps2An386, 1),
    ] {
        let (mut input, mut expected) = (Vec::new(), Vec::new());
        for seed in 0..550 {
            let grid = Grid::random(seed, arithmetic);
            let grid = if seed < 400 { grid } else { grid.listed() };
            let samples = grid.samples.len() / grid.plan().channels();
            let rows = [1, 2, 7, 32, 61][seed as usize / 7 % 5];
            input.extend(
                [grid.section.len(), samples, rows]
                    .map(|it| (it as u32).to_le_bytes())
                    .concat(),
            );
            input.extend([&grid.section, bytemuck::cast_slice(&grid.samples)].concat());
            expected.push(match arithmetic {
                0 => grid.features::<f32>(),
                _ => grid.features::<i32>(),
            });
        }
        let program = Harness::new(include_str!("../firmware/features.rs"));
        let program = if arithmetic == 1 {
            program.integers()
        } else {
            program
        };
        let elf = program.build(&toolchain(), board).unwrap();
        let output = Qemu::new(board, &elf).input(&input).run().unwrap();
        let mut words = output.as_chunks().0.iter().copied().map(u32::from_le_bytes);
        for (seed, features) in expected.iter().enumerate() {
            let found = Vec::from_iter(words.by_ref().take(features.len()));
            assert!(
                !found.is_empty() && found == *features,
                "seed {seed} on {board}"
            );
        }
        assert_eq!(words.next(), None);
    }
}
