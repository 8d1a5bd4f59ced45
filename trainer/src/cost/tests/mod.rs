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

/// A short list in integers, of whose code the square root is a fifth; and a table so small that
/// `is_unfamiliar` has the deepest stack.
const RARE: [(Board, u64); 2] = [(Board::Mps2An385, 20_028), (Board::Mps2An386, 30_004)];

fn figures(run: &Emulation) -> [Option<u64>; 4] {
    let worst_push = run.worst_push.and_then(|cost| cost.modelled_cycles);
    [
        Some(run.flash_bytes),
        Some(run.ram_bytes),
        run.cost.modelled_cycles,
        worst_push,
    ]
}

/// The rates have not seen these builds. Random parts and data can put a table's bytes, and any
/// cycles, further over than those of the trained models in `tests/tests/budgets.rs`.
#[test]
fn no_estimate_is_under_a_real_build_and_a_logs_bytes_are_at_most_a_fifth_over() {
    let mut misses = Vec::new();
    for &board in Board::ALL {
        let seeds = 10_000..10_000 + if board.has_cycle_model() { 4 } else { 1 };
        let rare = RARE.iter().filter(|it| it.0 == board).map(|it| it.1);
        let seeds = seeds.chain(rare);
        for seed in seeds.chain(Specimen::long(board, 10_000..10_100).take(3)) {
            let specimen = Specimen::new(seed);
            let it = Footprint::of(&specimen.model, board);
            let estimates = [
                Some(it.flash_bytes),
                Some(it.ram_bytes),
                it.cycles,
                it.worst_push,
            ];
            let pairs = estimates.into_iter().zip(figures(&specimen.measure(board)));
            for (quantity, (estimate, real)) in QUANTITIES.into_iter().zip(pairs) {
                let is_bytes = matches!(quantity, Quantity::Flash | Quantity::Ram);
                let is_tight = is_bytes && specimen.model.plan().is_some();
                let most = real.map(|it| if is_tight { it + it / 5 } else { u64::MAX });
                if !(real..=most).contains(&estimate) {
                    misses.push(format!(
                        "{board} {seed} {quantity}: {estimate:?} for {real:?}"
                    ));
                }
            }
        }
    }
    assert_eq!(misses, [""; 0]);
}
