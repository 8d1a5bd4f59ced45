//! Counts what the first examples cost.

use aid_toolchain::{Error, Qemu, Span};

use super::script::{Layout, Script};
use crate::Progress;

/// Tracing this many instructions takes a few seconds.
const BUDGET: u64 = 2_000_000;

/// The work that a processor does for something.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Cost {
    /// The instructions that it executes.
    pub instructions: u64,
    /// On the Cortex-M0 and M4F, the cycles by a model of the core. No silicon was measured.
    pub modelled_cycles: Option<u64>,
}

/// The costs of the first `examples`.
pub(super) struct Count {
    pub examples: usize,
    pub mean: Cost,
    /// The slowest call of the runtime, in each of the two units.
    pub worst_call: Cost,
}

/// Traces `wanted` examples, or as many as the budget allows. The firmware calls the runtime once
/// for each row, between two markers, so every other span is a call.
pub(super) fn count(
    qemu: Qemu<'_>,
    script: &Script,
    wanted: Option<usize>,
    progress: &dyn Progress,
) -> Result<Count, Error> {
    // Only from the second window on do overlapping windows make a push catch up on old samples.
    let least = 1 + usize::from(script.layout == Layout::Samples);
    let most = wanted.unwrap_or(usize::MAX).clamp(1, script.examples());
    progress.begin("counting", wanted.map_or(BUDGET, |_| most as u64));

    let (mut spans, mut examples, mut spent) = (0, 0, 0);
    let enough = |span: &Span| {
        (spans, spent) = (spans + 1, spent + span.instructions);
        let done = examples < most && spans == 2 * script.rows_for(examples + 1) - 1;
        examples += usize::from(done);
        progress.advance(wanted.map_or(span.instructions, |_| done.into()));
        let over_budget = wanted.is_none() && examples >= least && spent > BUDGET;
        done && (examples == most || over_budget)
    };
    let (spans, _) = qemu.count_until(enough)?;

    let calls: Vec<_> = spans.iter().step_by(2).collect();
    if examples == 0 || calls.len() != script.rows_for(examples) {
        let output = "its trace does not show the firmware's markers";
        return Err(Error::Program("QEMU".into(), output.into()));
    }
    // Unless the stride is the window, the first window takes another number of pushes than the rest.
    let is_odd = examples > 1 && script.rows_for(2) != 2 * script.rows_for(1);
    let usual = &calls[if is_odd { script.rows_for(1) } else { 0 }..];
    let among = (examples - usize::from(is_odd)) as u64;
    let mean = |total: u64| (total + among / 2) / among;
    let instructions = || calls.iter().map(|call| call.instructions);
    let cycles = || calls.iter().map(|call| call.cycles);
    Ok(Count {
        examples,
        mean: Cost {
            instructions: mean(usual.iter().map(|call| call.instructions).sum()),
            modelled_cycles: usual
                .iter()
                .map(|call| call.cycles)
                .sum::<Option<u64>>()
                .map(mean),
        },
        worst_call: Cost {
            instructions: instructions().max().unwrap_or(0),
            modelled_cycles: cycles().max().flatten(),
        },
    })
}
