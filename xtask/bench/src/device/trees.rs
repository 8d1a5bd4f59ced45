//! The same trees through the runtime and through the C that emlearn generates.

use aid_runtime::internal::{Split, Tree, Trees};
use aid_toolchain::{Elf, Harness, Qemu, Toolchain};
use aid_trainer::device::Board;
use aid_trainer::model::Weights;
use anyhow::{Result, ensure};
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};
use serde_json::json;

use super::ours::Ours;
use super::peers::{FLAGS, Peers};
use super::task::{FEATURES, LABELS};
use super::{Cost, words};

pub const TREES: usize = 16;
pub const LEAVES: usize = 32;
const EXAMPLES: usize = 16;

/// Random trees of the size that `--auto` grows, over levels, with a byte for each leaf and label.
pub struct Forest {
    trees: Vec<(Vec<Split>, Vec<i8>)>,
    examples: Vec<[u16; FEATURES]>,
}

/// What a forest takes in flash is its code and its tables.
#[derive(Clone, Copy, Debug)]
pub struct Walk {
    pub cost: Cost,
    pub flash_bytes: u64,
}

/// The two kinds of C that emlearn writes: tables for its interpreter, and nested conditions.
#[derive(Clone, Copy)]
pub enum Method {
    Loadable,
    Inline,
}

impl Method {
    pub const ALL: [Self; 2] = [Self::Loadable, Self::Inline];

    pub fn name(self) -> &'static str {
        match self {
            Self::Loadable => "loadable",
            Self::Inline => "inline",
        }
    }
}

impl Forest {
    pub fn simulate() -> Self {
        let mut random = ChaCha8Rng::seed_from_u64(0);
        let trees = (0..TREES).map(|_| grow(&mut random)).collect();
        let example = |_| std::array::from_fn(|_| random.random_range(0..1 << 15));
        let examples = (0..EXAMPLES).map(example).collect();
        Self { trees, examples }
    }

    fn input(&self) -> Vec<u8> {
        let levels = self.examples.as_flattened().iter();
        levels.flat_map(|level| level.to_le_bytes()).collect()
    }

    /// For each example and label, the sum of the weights of the leaves that it reaches.
    fn sums(&self) -> Vec<i32> {
        let mut sums = vec![[0; LABELS]; EXAMPLES];
        for (example, sums) in self.examples.iter().zip(&mut sums) {
            for (splits, weights) in &self.trees {
                let mut node = 0;
                while let Some(split) = splits.get(usize::from(node)) {
                    let level = u32::from(example[usize::from(split.feature)]);
                    node = split.children[usize::from(level > split.threshold)];
                }
                let leaf = &weights[usize::from(node - Split::LEAF) * LABELS..];
                std::iter::zip(&mut *sums, leaf).for_each(|(sum, &it)| *sum += i32::from(it));
            }
        }
        sums.concat()
    }

    pub fn ours(&self, ours: &Ours, board: Board) -> Result<Walk> {
        let emit =
            |(splits, _): &(Vec<Split>, _)| Vec::from_iter(splits.iter().map(|it| it.emit()));
        let splits = Vec::from_iter(self.trees.iter().map(emit));
        let trees = std::iter::zip(&splits, &self.trees);
        let mut section = Vec::new();
        let trees = trees.map(|(splits, (_, weights))| Tree { splits, weights });
        Trees::emit(1, trees, &mut section);
        let subject = format!(
            "use aid_runtime::internal::{{Sections, trees}};
             type Example = [u32; {FEATURES} / 2];
             const PLAIN: Sections = Sections::parse(FILE, FILE.weights()).unwrap();
             static SECTIONS: Sections = Sections {{ trees: &{section:?}, feed: None, ..PLAIN }};
             fn open() -> &'static Sections<'static> {{ black_box(&SECTIONS) }}
             fn answer(sections: &&Sections, example: &Example, sums: &mut Sums) {{
                 // Without `memclr`: no routine of the C library counts for emlearn.
                 sums[..{LABELS}].iter_mut().for_each(|sum| unsafe {{ (sum as *mut u32).write_volatile(0) }});
                 let step = black_box(trees::<i16> as fn(&Sections, &[u32], &mut [u32]));
                 step(sections, example, sums);
             }}"
        );
        let (cost, sums) = ours.measure(board, Weights::I16, &subject, &self.input())?;
        let sums = sums.chunks(2 * LABELS).flat_map(|sums| &sums[..LABELS]);
        ensure!(
            sums.map(|sum| sum.cast_signed()).eq(self.sums()),
            "{board} reached other leaves"
        );
        // By its symbols, as for emlearn: the walk, and the calls that clear its sums and reach it.
        let elf = ours.build(board, Weights::I16, &subject)?;
        let is_own = |name: &str| name.contains("trees") || name.contains("called");
        let flash_bytes = symbol_bytes(&elf, is_own) + 4 * section.len() as u64;
        Ok(Walk { cost, flash_bytes })
    }

    /// emlearn's fastest and its smallest build, each with its flags. The flash leaves out the
    /// routines for floats.
    pub fn peer(
        &self,
        peers: &Peers,
        toolchain: &Toolchain,
        (board, method): (Board, Method),
    ) -> Result<[(Walk, &'static str); 2]> {
        peers.generate("emlearn", &self.for_emlearn(method))?;
        let main = format!(
            "{}const FEATURES: usize = {FEATURES}; const LABELS: usize = {LABELS};",
            include_str!("programs/peer_trees.rs")
        );
        let mut walks = Vec::new();
        for flags in FLAGS {
            let library = peers.compile(board, flags, &["emlearn"], &[])?;
            let program = Harness::new(&main).file("libpeers.a", library);
            let elf = (program.rustc_flag("-Clink-arg=libpeers.a")).build(toolchain, board)?;
            let (spans, shares) = Qemu::new(board, &elf).input(&self.input()).count()?;
            // It gives the mean of the leaves' bytes, as a share of 255.
            let sum = |bits| (f32::from_bits(bits) * 255.0 - 128.0) * TREES as f32;
            let sums = words(&shares).into_iter().map(|it| sum(it).round() as i32);
            ensure!(sums.eq(self.sums()), "emlearn reached other leaves");
            let is_own = |name: &str| name.starts_with("forest") || name.starts_with("eml_");
            let walk = Walk {
                cost: Cost::of(&Vec::from_iter(spans.into_iter().step_by(2))),
                flash_bytes: symbol_bytes(&elf, is_own),
            };
            walks.push((walk, flags));
        }
        let least = |key: fn(&Walk) -> u64| {
            let least = walks.iter().min_by_key(|(walk, _)| key(walk));
            *least.expect("there are flags")
        };
        Ok([least(|it| it.cost.cycles), least(|it| it.flash_bytes)])
    }

    /// Its nodes go left below their value, and count leaves from −1 down. Its leaves are unsigned.
    fn for_emlearn(&self, method: Method) -> serde_json::Value {
        let (mut nodes, mut roots, mut leaves) = (Vec::new(), Vec::new(), Vec::new());
        for (splits, weights) in &self.trees {
            let (root, first_leaf) = (nodes.len() as i64, (leaves.len() / LABELS) as i64);
            let child = |child: u8| match child.checked_sub(Split::LEAF) {
                Some(leaf) => -1 - first_leaf - i64::from(leaf),
                None => root + i64::from(child),
            };
            for split in splits {
                let [left, right] = split.children.map(child);
                nodes.push(json!([split.feature, split.threshold + 1, left, right]));
            }
            roots.push(root);
            leaves.extend(weights.iter().map(|&weight| i32::from(weight) + 128));
        }
        json!({
            "method": method.name(),
            "forest": [nodes, roots, leaves],
            "features": FEATURES,
            "classes": LABELS,
        })
    }
}

fn symbol_bytes(elf: &Elf, is_own: impl Fn(&str) -> bool) -> u64 {
    let own = elf.symbols().into_iter().filter(|it| is_own(it.name));
    own.map(|symbol| u64::from(symbol.bytes)).sum()
}

/// Splits a leaf at random, until there are enough.
fn grow(random: &mut ChaCha8Rng) -> (Vec<Split>, Vec<i8>) {
    let mut splits: Vec<Split> = Vec::new();
    for count in 0..LEAVES as u8 - 1 {
        let leaf = Split::LEAF + random.random_range(0..=count);
        let mut children = splits.iter_mut().flat_map(|split| &mut split.children);
        if let Some(child) = children.find(|child| **child == leaf) {
            *child = count;
        }
        splits.push(Split {
            threshold: random.random_range(1 << 13..3 << 13),
            feature: random.random_range(0..FEATURES as u16),
            children: [leaf, Split::LEAF + count + 1],
        });
    }
    let weights = (0..LEAVES * LABELS).map(|_| random.random_range(-127..=127));
    (splits, weights.collect())
}
