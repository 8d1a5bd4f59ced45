//! From one second of sound to cepstra: the runtime's stream, and CMSIS-DSP's `arm_mfcc_f32`.

use std::f64::consts::{PI, TAU};

use aid_runtime::internal::series::{Entry, Formula, List, MEL_BANDS, Segment, Series, Signal};
use aid_runtime::internal::window::{Channel, Header, WindowSection};
use aid_runtime::stream::{Plan, Stream};
use aid_toolchain::{Harness, Qemu, Toolchain};
use aid_trainer::device::Board;
use anyhow::{Context, Result, ensure};
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

use super::peers::{FLAGS, Peers};
use super::{Cost, words};

const BOARD: Board = Board::Mps2An386;
const RATE: f64 = 16_000.0;
/// This and the number of coefficients are what `--auto` takes at that rate.
pub const FRAME: usize = 512;
const COEFFICIENTS: usize = 12;
/// The fewest whole frames that last a second.
pub const FRAMES: usize = 32;
const SAMPLES: usize = FRAMES * FRAME;
/// Half of a DMA buffer.
pub const BLOCK: usize = 256;

const SIZES: [(&str, usize); 5] = [
    ("FRAME", FRAME),
    ("FRAMES", FRAMES),
    ("BANDS", MEL_BANDS),
    ("COEFFICIENTS", COEFFICIENTS),
    ("BLOCK", BLOCK),
];

/// A simulated rising tone in noise, and the bands that both sides take of it.
pub struct Sound {
    samples: Vec<f32>,
    bands: [[u16; 2]; MEL_BANDS],
}

impl Sound {
    pub fn simulate() -> Self {
        let mut random = ChaCha8Rng::seed_from_u64(0);
        let sample = |index: usize| {
            let time = index as f64 / RATE;
            let tone = (TAU * (200.0 + 1500.0 * time) * time).sin();
            (0.3 * tone + random.random_range(-0.1..0.1)) as f32
        };
        // The mel scale is the logarithm of the frequency plus 700 Hz.
        let knee = 700.0 / RATE * FRAME as f64;
        let ratio = (knee + FRAME as f64 / 2.0) / (knee + 1.0);
        let edge = |k: usize| (knee + 1.0) * ratio.powf(k as f64 / MEL_BANDS as f64) - knee;
        Self {
            samples: (0..SAMPLES).map(sample).collect(),
            bands: std::array::from_fn(|k| [k, k + 1].map(|k| edge(k).round() as u16)),
        }
    }

    /// A window section that lists the cepstrum of each frame.
    fn section(&self) -> Vec<u8> {
        let header = Header {
            rate: RATE as f32,
            step: 0.0,
            max_step: 0.0,
            stride: SAMPLES as u32,
            window: SAMPLES as u16,
            channels: 1,
            frame: FRAME as u16,
            segments: 0,
            bands: MEL_BANDS as u8,
            statistics: 0,
            arithmetic: 0,
            trigger: 0,
            labelling: 0,
            on_after: 1,
            off_after: 1,
            listed: true,
            slices: 1,
            tolerated: 0,
        };
        let channel = Channel {
            level: 0.0,
            range: [-1.0, 1.0],
            fraction_bits: 0,
            watched: true,
            unused: false,
            row: 1,
        };
        let entry = |coefficient: u32| Entry {
            formula: Formula::Cepstrum,
            frame: FRAME as u16,
            argument: coefficient.to_le_bytes(),
        };
        let entries = Vec::from_iter((0..COEFFICIENTS as u32).map(|k| entry(k).emit()));
        let of = FRAMES as u8;
        let series = Vec::from_iter((0..of).map(|index| Series {
            signal: Signal::Channel(0),
            segment: Segment { index, of },
            entries: &entries,
        }));
        let mut section = Vec::new();
        WindowSection::emit(&header, &[channel], &self.bands, &mut section);
        List::emit(&series, 1, &mut section);
        section
    }

    fn sample_bytes(&self) -> Vec<u8> {
        self.samples.iter().flat_map(|x| x.to_le_bytes()).collect()
    }

    /// All the pushes of the second, in blocks.
    pub fn ours(&self, toolchain: &Toolchain) -> Result<Cost> {
        let section = self.section();
        let plan = Plan::from_bytes(&section)?;
        let sizes = [("PLAN", section.len() / 4), ("MEMORY", plan.memory_words())];
        let program = Harness::new(with_sizes(include_str!("programs/sound.rs"), &sizes));
        let (spans, features) = Qemu::new(BOARD, &program.build(toolchain, BOARD)?)
            .input(&[section.clone(), self.sample_bytes()].concat())
            .count()?;

        let mut memory = vec![0; plan.memory_words()];
        let mut stream = Stream::new(plan, &mut memory)?;
        let window = stream.push_block(&mut &self.samples[..])?;
        let expected = window.context("no window is complete")?.features;
        let (features, expected) = (words(&features), expected.iter().map(|x| x.to_bits()));
        ensure!(
            expected.eq(features.clone()),
            "{BOARD} differs from the host"
        );
        let scale = 16.0 / 3.0 / (FRAME * FRAME) as f64;
        self.check(&features, |power| power * scale, f64::log2)?;
        Ok(Cost::of(&spans))
    }

    /// CMSIS-DSP's cost at its best flags, and those flags.
    pub fn peer(&self, peers: &Peers, toolchain: &Toolchain) -> Result<(Cost, &'static str)> {
        let cosines = (0..COEFFICIENTS).flat_map(|k| (0..MEL_BANDS).map(move |band| dct(k, band)));
        let tables = (0..FRAME).map(hann).chain(cosines);
        let mut input = Vec::from_iter(tables.flat_map(|x| (x as f32).to_le_bytes()));
        let firsts = self.bands.map(|[first, _]| first);
        let widths = self.bands.map(|[first, end]| end - first);
        let bands = [firsts, widths].into_iter().flatten();
        input.extend(bands.flat_map(|bins| u32::from(bins).to_le_bytes()));
        input.extend(self.sample_bytes());

        let main = with_sizes(include_str!("programs/peer_sound.rs"), &[]);
        let mut costs = Vec::new();
        for flags in FLAGS {
            let library = peers.compile(BOARD, flags, &["cmsis_sound"], &SIZES)?;
            let program = Harness::new(&main).file("libpeers.a", library);
            let elf = (program.rustc_flag("-Clink-arg=libpeers.a")).build(toolchain, BOARD)?;
            let (spans, features) = Qemu::new(BOARD, &elf).input(&input).count()?;
            self.check(&words(&features), f64::sqrt, f64::ln)?;
            costs.push((Cost::of(&spans), flags));
        }
        let best = costs.into_iter().min_by_key(|(cost, _)| cost.cycles);
        best.context("there are no flags")
    }

    /// Holds the last frame's cepstrum against its definition, in which a band is the `log` of the
    /// sum of `weigh` of each bin's power.
    fn check(&self, bits: &[u32], weigh: impl Fn(f64) -> f64, log: fn(f64) -> f64) -> Result<()> {
        ensure!(bits.len() == FRAMES * COEFFICIENTS, "cepstra are missing");
        let frame = &self.samples[SAMPLES - FRAME..];
        let power = |bin: u16| {
            let part = |wave: fn(f64) -> f64| {
                let turn = TAU * f64::from(bin) / FRAME as f64;
                let terms = frame.iter().enumerate();
                (terms.map(|(t, &x)| f64::from(x) * hann(t) * wave(turn * t as f64))).sum::<f64>()
            };
            part(f64::cos).powi(2) + part(f64::sin).powi(2)
        };
        let level = |[first, end]: [u16; 2]| log((first..end).map(power).map(&weigh).sum());
        let levels = self.bands.map(level);
        for (k, &found) in bits[bits.len() - COEFFICIENTS..].iter().enumerate() {
            let expected: f64 = (0..MEL_BANDS).map(|band| levels[band] * dct(k, band)).sum();
            let found = f64::from(f32::from_bits(found));
            // Only we take out the frame's mean, which leaks into the first band.
            ensure!(
                (found - expected).abs() < 0.5,
                "coefficient {k} is {found}, and not {expected}"
            );
        }
        Ok(())
    }
}

fn hann(t: usize) -> f64 {
    0.5 - 0.5 * (TAU * t as f64 / FRAME as f64).cos()
}

fn dct(coefficient: usize, band: usize) -> f64 {
    (PI * coefficient as f64 * (band as f64 + 0.5) / MEL_BANDS as f64).cos()
}

fn with_sizes(main: &str, more: &[(&str, usize)]) -> String {
    let constant = |(name, size): &(&str, usize)| format!("pub const {name}: usize = {size};\n");
    main.to_owned() + &String::from_iter(SIZES.iter().chain(more).map(constant))
}
