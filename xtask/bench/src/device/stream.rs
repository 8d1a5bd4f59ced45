//! From samples to tags: the runtime's whole path, and the same features through CMSIS-DSP.

use std::f64::consts::TAU;
use std::fmt::Write;

use aid_runtime::ModelFile;
use aid_runtime::stream::{Plan, Stream};
use aid_toolchain::{Harness, Qemu, Toolchain};
use aid_trainer::dataset::{DataError, DataOptions, Dataset, Examples};
use aid_trainer::device::Board;
use aid_trainer::model::{Model, Weights};
use aid_trainer::window::WindowOptions;
use aid_trainer::{Aggregate, Method, TrainOptions, train};
use anyhow::{Context, Result, ensure};
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

use super::peers::{FLAGS, Peers};
use super::task::LABELS;
use super::{Cost, words};

pub const CHANNELS: usize = 3;
pub const WINDOW: usize = 128;
/// A common depth of a sensor's FIFO.
pub const BLOCK: usize = 32;
/// Six statistics and twelve segment means come before the sixteen bands.
const BEFORE_BANDS: usize = 18 * CHANNELS;
const FEATURES: usize = BEFORE_BANDS + 16 * CHANNELS;
/// The windows that are counted.
const COUNTED: usize = 4;

/// A simulated log of 12-bit counts, in which each label is a tone.
pub struct Log {
    file: tempfile::NamedTempFile,
    dataset: Dataset,
    samples: Vec<[f32; CHANNELS]>,
}

/// What one window costs.
pub struct Pushes {
    pub single: Cost,
    pub in_blocks: Cost,
}

impl Log {
    pub fn simulate() -> Result<Self> {
        let (mut random, mut samples) = (ChaCha8Rng::seed_from_u64(0), Vec::new());
        let mut text = String::from("x,y,z,a,b,c,d,e,f\n");
        for _ in 0..200 {
            let labels: [bool; LABELS] = std::array::from_fn(|_| random.random_bool(1.0 / 3.0));
            for t in 0..WINDOW {
                let mut sample = [(); CHANNELS].map(|()| random.random_range(1948.0..2148.0));
                for label in (0..LABELS).filter(|&label| labels[label]) {
                    sample[label % CHANNELS] +=
                        150.0 * (TAU * (0.05 + 0.07 * label as f64) * t as f64).sin();
                }
                let [x, y, z] = sample.map(|value| value.round() as f32);
                writeln!(
                    text,
                    "{x},{y},{z},{}",
                    labels.map(|on| u8::from(on).to_string()).join(",")
                )?;
                samples.push([x, y, z]);
            }
        }
        let file = tempfile::NamedTempFile::new()?;
        std::fs::write(&file, text)?;
        let mut options = DataOptions::default();
        (options.read.labels, options.window) =
            (Some("last:6".parse()?), Some(WindowOptions::new(WINDOW)));
        let dataset = Dataset::read(&[file.path().into()], &options)?;
        samples.truncate(COUNTED * WINDOW);
        Ok(Self {
            file,
            dataset,
            samples,
        })
    }

    fn model(&self, weights: Weights) -> Result<Model> {
        let mut options = TrainOptions::default();
        (options.c, options.weights, options.aggregate) = (Some(1.0), weights, Some(Aggregate::Or));
        Ok(train(&self.dataset, Method::Aid, &options, &())?.model)
    }

    /// Integer weights take integer samples.
    pub fn ours(&self, toolchain: &Toolchain, board: Board, weights: Weights) -> Result<Pushes> {
        let model = self.model(weights)?;
        let main = format!(
            "{}{}const LABELS: usize = {LABELS}; const BLOCK: usize = {BLOCK}; type Weight = {weights};",
            include_str!("programs/stream.rs"),
            sizes(),
        );
        let program = Harness::new(main).file("src/model.aid", model.bytes());
        let (program, bytes): (_, fn(&f32) -> [u8; 4]) = match weights {
            Weights::F32 => (program, |x| x.to_le_bytes()),
            _ => (program.integers(), |&x| (x as i32).to_le_bytes()),
        };
        let input = Vec::from_iter(self.samples.as_flattened().iter().flat_map(bytes));
        let (spans, sums) = Qemu::new(board, &program.build(toolchain, board)?)
            .input(&input)
            .count()?;

        let mut expected = Vec::new();
        Examples::open(&model, &[self.file.path().into()], &Default::default())?.try_for_each(
            |window| {
                expected.extend(window.prediction().sum_bits().repeat(2));
                Ok::<_, DataError>(())
            },
        )?;
        ensure!(
            words(&sums) == expected[..COUNTED * 4 * LABELS],
            "{board} differs from the host"
        );
        // The third span of each window is that of reading and writing.
        let every = |first: usize| {
            Cost::of(&Vec::from_iter(
                spans.iter().skip(first).step_by(3).copied(),
            ))
        };
        Ok(Pushes {
            single: every(0),
            in_blocks: every(1),
        })
    }

    /// CMSIS-DSP's cost at its best flags, and those flags: in f32, or else in q31.
    pub fn peer(
        &self,
        peers: &Peers,
        toolchain: &Toolchain,
        board: Board,
        weights: Weights,
    ) -> Result<(Cost, &'static str)> {
        let kind = if weights == Weights::F32 {
            "f32"
        } else {
            "q31"
        };
        let main = format!(
            "{}{}unsafe extern \"C\" {{
                 #[link_name = \"prepare_{kind}\"] fn prepare(_: *const u32);
                 #[link_name = \"window_{kind}\"] fn window(_: *const u32, _: *mut u32);
             }}",
            include_str!("programs/peer_stream.rs"),
            sizes(),
        );
        let hann = (0..WINDOW).map(|t| (0.5 - 0.5 * (TAU * t as f64 / WINDOW as f64).cos()) as f32);
        let mut input = Vec::from_iter(hann.flat_map(f32::to_le_bytes));
        for (window, channel) in self
            .samples
            .chunks(WINDOW)
            .flat_map(|it| (0..CHANNELS).map(move |k| (it, k)))
        {
            input.extend(window.iter().flat_map(|sample| match weights {
                Weights::F32 => sample[channel].to_le_bytes(),
                _ => ((sample[channel] as i32) << Q31_SHIFT).to_le_bytes(),
            }));
        }
        let (expected, mut costs) = (self.features()?, Vec::new());
        let defines = [
            ("CHANNELS", CHANNELS),
            ("WINDOW", WINDOW),
            ("FEATURES", FEATURES),
        ];
        for flags in FLAGS {
            let library = peers.compile(board, flags, &["cmsis_stream"], &defines)?;
            let program = Harness::new(&main).file("libpeers.a", library);
            let elf = program
                .rustc_flag("-Clink-arg=libpeers.a")
                .build(toolchain, board)?;
            let (spans, features) = Qemu::new(board, &elf).input(&input).count()?;
            check(&words(&features)[..FEATURES], &expected, weights)?;
            costs.push((
                Cost::of(&Vec::from_iter(spans.into_iter().step_by(2))),
                flags,
            ));
        }
        costs
            .into_iter()
            .min_by_key(|(cost, _)| cost.cycles)
            .context("there are no flags")
    }

    /// Those of the first window.
    fn features(&self) -> Result<Vec<f32>> {
        let model = self.model(Weights::F32)?;
        let plan = Plan::of(ModelFile::from_bytes(model.bytes())?)?;
        let mut memory = vec![0; plan.memory_words()];
        let mut stream = Stream::new(plan, &mut memory)?;
        let window = stream.push_block(&mut self.samples.as_flattened())?;
        Ok(window.context("no window is complete")?.features.into())
    }
}

/// Puts 12-bit counts where a q31 has room for their sums.
const Q31_SHIFT: u32 = 18;

fn sizes() -> String {
    format!(
        "const CHANNELS: usize = {CHANNELS}; const WINDOW: usize = {WINDOW}; const FEATURES: usize = {FEATURES};"
    )
}

/// A peer that gives the wrong features has not been measured.
fn check(bits: &[u32], expected: &[f32], weights: Weights) -> Result<()> {
    // In q31, a band is a natural logarithm with 26 fraction bits, of a power in another unit.
    let band =
        |index: usize| bits[index].cast_signed() as f32 / (1 << 26) as f32 / std::f32::consts::LN_2;
    for (index, &expected_value) in expected.iter().enumerate() {
        let found = match weights {
            Weights::F32 => f32::from_bits(bits[index]),
            _ if index < BEFORE_BANDS => bits[index].cast_signed() as f32 / (1 << Q31_SHIFT) as f32,
            _ => band(index) - band(BEFORE_BANDS) + expected[BEFORE_BANDS],
        };
        ensure!(
            (found - expected_value).abs() < 0.1,
            "feature {index} is {found}, and not {expected_value}"
        );
    }
    Ok(())
}
