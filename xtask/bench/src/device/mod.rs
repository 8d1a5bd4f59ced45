//! `cargo xtask bench device`: the runtime beside its peers, counted in QEMU.

mod ours;
mod peers;
mod sound;
mod stream;
mod task;
mod trees;

use crate::table::Table;
use aid_toolchain::{Span, Toolchain};
use aid_trainer::device::Board;
use aid_trainer::model::Weights;
use anyhow::Result;
use xshell::cmd;
use xtask::packages::{ARM_GCC, Package, QEMU_ARM, install};

use ours::{Loading, Ours};
use peers::Peers;
use sound::Sound;
use stream::{BLOCK, CHANNELS, Log, WINDOW};
use task::{FEATURES, LABELS, MULTIPLY_ADDS, Task};
use trees::{Forest, LEAVES, Method, TREES};

/// Count inference on emulated Cortex-M cores, beside CMSIS-DSP, emlearn and m2cgen
#[derive(clap::Args, Default)]
pub struct Args {
    /// Count the runtime alone, which needs no C compiler
    #[arg(long)]
    no_peers: bool,
}

const CORES: [(&str, Board); 2] = [("M4F", Board::Mps2An386), ("M0+", Board::Microbit)];

/// Debian's GCC for Arm comes without the C library's headers, which the peers include.
const HEADERS: Package = ("libnewlib-dev", "/usr/include/newlib/string.h");

/// Gets a GCC for Arm that can compile the peers.
fn prepare_gcc() -> Result<()> {
    install(&[ARM_GCC])?;
    let shell = xtask::shell()?;
    let probe = cmd!(shell, "arm-none-eabi-gcc -E -").stdin("#include <string.h>");
    if probe.output().is_err() {
        install(&[HEADERS])?;
    }
    Ok(())
}

/// What one call costs.
#[derive(Clone, Copy, Debug, Default)]
struct Cost {
    instructions: u64,
    cycles: u64,
    code_bytes: u64,
    stack_bytes: u64,
}

impl Cost {
    /// The means of some spans, with no sizes yet.
    fn of(spans: &[Span]) -> Self {
        let mean = |count: fn(&Span) -> u64| {
            spans
                .iter()
                .map(count)
                .sum::<u64>()
                .div_ceil(spans.len() as u64)
        };
        Self {
            instructions: mean(|span| span.instructions),
            cycles: mean(|span| span.cycles.unwrap_or_default()),
            ..Self::default()
        }
    }

    fn each_multiply_add(self) -> f64 {
        self.cycles as f64 / MULTIPLY_ADDS as f64
    }

    /// Its cycles over those of `other`.
    fn times(self, other: Self) -> String {
        format!("{:.2}", self.cycles as f64 / other.cycles as f64)
    }

    fn cells(self) -> [String; 4] {
        [
            self.instructions,
            self.cycles,
            self.code_bytes,
            self.stack_bytes,
        ]
        .map(|n| n.to_string())
    }
}

/// The words that a program sent.
fn words(output: &[u8]) -> Vec<u32> {
    output
        .as_chunks()
        .0
        .iter()
        .copied()
        .map(u32::from_le_bytes)
        .collect()
}

pub fn run(args: Args) -> Result<()> {
    install(&[QEMU_ARM])?;
    let toolchain = Toolchain::with_cache(&xtask::cache())?;
    if !args.no_peers {
        prepare_gcc()?;
    }
    let task = Task::simulate()?;
    let ours = Ours::new(&toolchain, &task);
    let peers = (!args.no_peers)
        .then(|| Peers::fetch(&toolchain, &task))
        .transpose()?;

    let costs = ["instructions", "cycles", "code", "stack"];
    let ratios = ["a multiply-add", "times ours"];
    let mut products = Table::new([&["product"][..], &costs, &ratios].concat());
    let mut predictions = Table::new([&["prediction"][..], &costs].concat());
    for (core, board) in CORES {
        let theirs = peers
            .as_ref()
            .map_or(Ok(Vec::new()), |peers| peers.measure(board))?;
        for &weights in Weights::ALL {
            let product = ours.product(board, weights)?;
            let mut show = |name: &str, cost: Cost| {
                let ratios = [
                    cost.each_multiply_add(),
                    cost.cycles as f64 / product.cycles as f64,
                ];
                let name = [format!("{core} {weights} {name}")].into_iter();
                products.row(
                    name.chain(cost.cells())
                        .chain(ratios.map(|r| format!("{r:.2}"))),
                );
            };
            show("aid", product);
            for peer in theirs.iter().filter(|peer| peer.weights == weights) {
                show(&peer.name, peer.cost);
            }
            for loading in Loading::ALL {
                let cost = ours.prediction(board, weights, loading)?;
                let name = format!("{core} {weights}, {}", loading.name());
                predictions.row([name].into_iter().chain(cost.cells()));
            }
        }
    }
    println!("{FEATURES} features and {LABELS} labels, on simulated data. Sizes are in bytes.");
    println!("Cycles come from a model of each core's timings; they are not measured on silicon.");
    println!("\n{products}\n{predictions}");
    println!("A window of {WINDOW} samples of {CHANNELS} channels, with the default features.");
    println!("\n{}", whole_path(&toolchain, peers.as_ref())?);
    let (frames, frame) = (sound::FRAMES, sound::FRAME);
    println!("{frames} frames of {frame} samples of 16 kHz sound, on the M4F in f32.");
    println!("\n{}", cepstra(&toolchain, peers.as_ref())?);
    println!("{TREES} trees of {LEAVES} leaves, with a byte for each leaf and label.");
    println!("\n{}", forests(&toolchain, &ours, peers.as_ref())?);
    Ok(())
}

fn cepstra(toolchain: &Toolchain, peers: Option<&Peers>) -> Result<Table> {
    let sound = Sound::simulate();
    let ours = sound.ours(toolchain)?;
    let mut table = Table::new(["to cepstra", "instructions", "cycles", "times ours"]);
    let mut show = |name: String, cost: Cost| {
        let [instructions, cycles, ..] = cost.cells();
        table.row([name, instructions, cycles, cost.times(ours)]);
    };
    show(format!("aid, blocks of {}", sound::BLOCK), ours);
    if let Some(peers) = peers {
        let (cost, flags) = sound.peer(peers, toolchain)?;
        show(format!("arm_mfcc_f32 ({flags})"), cost);
    }
    Ok(table)
}

fn forests(toolchain: &Toolchain, ours: &Ours, peers: Option<&Peers>) -> Result<Table> {
    let forest = Forest::simulate();
    let mut table = Table::new(["trees", "instructions", "cycles", "times ours", "flash"]);
    for (core, board) in CORES {
        let ours = forest.ours(ours, board)?;
        let mut show = |name: &str, walk: trees::Walk| {
            let [instructions, cycles, ..] = walk.cost.cells();
            let (ratio, flash) = (walk.cost.times(ours.cost), walk.flash_bytes.to_string());
            table.row([format!("{core} {name}"), instructions, cycles, ratio, flash]);
        };
        show("aid", ours);
        let Some(peers) = peers else { continue };
        for method in Method::ALL {
            let builds = forest.peer(peers, toolchain, (board, method))?;
            for (best, (walk, flags)) in ["fastest", "smallest"].into_iter().zip(builds) {
                let flags = flags.replace(" -DARM_MATH_LOOPUNROLL", "");
                show(
                    &format!("emlearn {}, {best} ({flags})", method.name()),
                    walk,
                );
            }
        }
    }
    Ok(table)
}

/// Without an FPU, floats are no contest.
const PATHS: [(&str, Board, Weights); 3] = [
    ("M4F f32", Board::Mps2An386, Weights::F32),
    ("M4F integers", Board::Mps2An386, Weights::I16),
    ("M0+ integers", Board::Microbit, Weights::I16),
];

fn whole_path(toolchain: &Toolchain, peers: Option<&Peers>) -> Result<Table> {
    let log = Log::simulate()?;
    let mut table = Table::new([
        "from samples to tags",
        "instructions",
        "cycles",
        "CMSIS-DSP over it",
    ]);
    for (name, board, weights) in PATHS {
        let ours = log.ours(toolchain, board, weights)?;
        let peer = peers
            .map(|it| log.peer(it, toolchain, board, weights))
            .transpose()?;
        let rows = [
            (format!("aid, blocks of {BLOCK}"), ours.in_blocks),
            ("aid, single pushes".into(), ours.single),
        ];
        for (way, cost) in rows
            .into_iter()
            .chain(peer.map(|(cost, flags)| (format!("CMSIS-DSP ({flags})"), cost)))
        {
            let ratio = peer.map(|(peer, _)| peer.times(cost));
            let [instructions, cycles, ..] = cost.cells();
            table.row([
                format!("{name} {way}"),
                instructions,
                cycles,
                ratio.unwrap_or_default(),
            ]);
        }
    }
    Ok(table)
}

#[cfg(test)]
mod tests {
    use std::sync::LazyLock;

    use super::*;

    const M4F: Board = Board::Mps2An386;
    const M0: Board = Board::Microbit;

    fn ours() -> Ours<'static> {
        static SET_UP: LazyLock<(Toolchain, Task)> = LazyLock::new(|| {
            let toolchain = Toolchain::with_cache(&xtask::cache()).unwrap();
            (toolchain, Task::simulate().unwrap())
        });
        Ours::new(&SET_UP.0, &SET_UP.1)
    }

    #[test]
    fn the_products_keep_within_their_cycles_for_a_multiply_add() {
        for (board, weights, budget) in [
            (M4F, Weights::F32, 4.4),
            (M4F, Weights::I16, 1.6),
            (M4F, Weights::I8, 1.8),
            (M0, Weights::I16, 7.0),
        ] {
            let cycles = ours().product(board, weights).unwrap().each_multiply_add();
            assert!(
                (1.0..=budget).contains(&cycles),
                "{cycles} for {weights} on {board}"
            );
        }
    }

    #[test]
    fn a_window_keeps_within_its_cycles_from_samples_to_tags() {
        let toolchain = Toolchain::with_cache(&xtask::cache()).unwrap();
        let budgets = [[52_600, 62_000], [67_000, 76_000], [216_000, 227_000]];
        let log = Log::simulate().unwrap();
        for ((name, board, weights), [in_blocks, single]) in PATHS.into_iter().zip(budgets) {
            let ours = log.ours(&toolchain, board, weights).unwrap();
            let cycles = [ours.in_blocks.cycles, ours.single.cycles];
            // No sample can take less than a load and a store.
            let least = 3 * (WINDOW * CHANNELS) as u64;
            assert!(
                (least..=in_blocks).contains(&cycles[0]) && (least..=single).contains(&cycles[1]),
                "{name}: {cycles:?}"
            );
        }
    }

    #[test]
    fn a_second_of_sound_keeps_within_its_cycles() {
        let toolchain = Toolchain::with_cache(&xtask::cache()).unwrap();
        let cycles = Sound::simulate().ours(&toolchain).unwrap().cycles;
        let least = 3 * (sound::FRAMES * sound::FRAME) as u64;
        assert!((least..=1_510_000).contains(&cycles), "{cycles}");
    }

    #[test]
    fn trees_keep_within_their_cycles_and_flash() {
        for (board, cycles) in [(M4F, 2420), (M0, 3960)] {
            let walk = Forest::simulate().ours(&ours(), board).unwrap();
            let least = (TREES * LABELS) as u64;
            assert!(
                (least..=cycles).contains(&walk.cost.cycles) && walk.flash_bytes <= 7440,
                "{walk:?} on {board}"
            );
        }
    }

    #[test]
    fn whole_predictions_keep_within_their_cycles_flash_and_stack() {
        // A word for each feature and four for each label.
        let buffers = 4 * (FEATURES + 4 * LABELS) as u64;
        for (board, weights, loading, cycles) in [
            (M4F, Weights::F32, Loading::BuiltIn, Some(4800)),
            (M4F, Weights::I16, Loading::BuiltIn, Some(2500)),
            (M0, Weights::I16, Loading::BuiltIn, Some(8500)),
            (M4F, Weights::F32, Loading::ItsOwnParts, None),
            (M0, Weights::I16, Loading::ItsOwnParts, None),
        ] {
            let cost = ours().prediction(board, weights, loading).unwrap();
            let case = format!("{cost:?} for {weights} on {board}, {}", loading.name());
            assert!(cycles.is_none_or(|budget| cost.cycles <= budget), "{case}");
            assert!((500..=3 * 1024).contains(&cost.code_bytes), "{case}");
            assert!(
                (buffers / 2..=buffers + 256).contains(&cost.stack_bytes),
                "{case}"
            );
        }
    }
}
