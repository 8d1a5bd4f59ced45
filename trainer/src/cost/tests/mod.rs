//! The estimates beside real builds.

mod calibrate;
mod specimens;

use aid_toolchain::Board;

use self::specimens::Specimen;
use super::{Footprint, Quantity};
use crate::emulate::Emulation;

const QUANTITIES: [Quantity; 4] = [
    Quantity::Flash,
    Quantity::Ram,
    Quantity::Cycles,
    Quantity::WorstPush,
];

fn figures(run: &Emulation) -> [Option<u64>; 4] {
    let worst_push = run.worst_push.and_then(|cost| cost.modelled_cycles);
    [
        Some(run.flash_bytes),
        Some(run.ram_bytes),
        run.cost.modelled_cycles,
        worst_push,
    ]
}

/// Says each estimate that is under, or more than 20% over, for models that the rates have not seen.
fn misses(board: Board, seeds: std::ops::Range<u64>) -> Vec<String> {
    let mut misses = Vec::new();
    for seed in seeds {
        let specimen = Specimen::new(seed);
        let it = Footprint::of(&specimen.model, board);
        let estimates = [Some(it.flash_bytes), Some(it.ram_bytes), it.cycles];
        let pairs = estimates.into_iter().zip(figures(&specimen.measure(board)));
        for (quantity, (estimate, measured)) in QUANTITIES.into_iter().zip(pairs) {
            if !(measured..=measured.map(|it| it + it / 5)).contains(&estimate) {
                misses.push(format!(
                    "{board} {seed} {quantity}: {estimate:?} for {measured:?}"
                ));
            }
        }
    }
    misses
}

#[test]
fn an_estimate_is_never_under_a_real_build_and_at_most_a_fifth_over() {
    let seeds = |board: Board| 10_000..10_000 + if board.has_cycle_model() { 6 } else { 2 };
    let misses = Board::ALL
        .iter()
        .flat_map(|&board| misses(board, seeds(board)));
    assert_eq!(Vec::from_iter(misses), [""; 0]);
}
