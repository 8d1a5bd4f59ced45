//! A simulated pump with three sensors and four faults. No real machine was measured.

use std::f32::consts::TAU;

use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

/// Samples a second.
pub const RATE: u32 = 1000;
pub const CHANNELS: [&str; 3] = ["vibration", "current", "pressure"];
pub const FAULTS: [&str; 4] = ["imbalance", "bearing", "clogged", "cavitation"];

/// Whether each of [`FAULTS`] is present.
pub type Faults = [bool; 4];

/// The counts of a 12-bit converter, one for each of [`CHANNELS`].
pub type Sample = [i32; 3];

pub struct Pump {
    random: ChaCha8Rng,
}

impl Pump {
    pub fn new(seed: u64) -> Self {
        let random = ChaCha8Rng::seed_from_u64(seed);
        Self { random }
    }

    /// Faults come together: imbalance wears the bearing, and a clog starves the impeller.
    pub fn draw_faults(&mut self) -> Faults {
        let mut chance = |p| self.random.random_bool(p);
        let (imbalance, clogged) = (chance(0.35), chance(0.35));
        let bearing = chance(if imbalance { 0.65 } else { 0.2 });
        let cavitation = chance(if clogged { 0.7 } else { 0.1 });
        [imbalance, bearing, clogged, cavitation]
    }

    /// A run of samples. Each has its own speed, load and severity of faults.
    pub fn run(&mut self, faults: Faults, samples: usize) -> Vec<Sample> {
        let mut between = |low: f32, high: f32| self.random.random_range(low..high);
        let (hertz, load, start) = (between(46.0, 52.0), between(0.9, 1.1), between(0.0, 1.0));
        let severity = |present: bool| if present { between(0.5, 1.5) } else { 0.0 };
        let [imbalance, bearing, clogged, cavitation] = faults.map(severity);

        let sample = |index: usize| {
            let seconds = start + index as f32 / RATE as f32;
            let tone = |order: f32| (TAU * order * hertz * seconds).sin();
            let vibration = (120.0 + 160.0 * imbalance) * tone(1.0)
                + 140.0 * bearing * tone(6.4)
                + (60.0 + 30.0 * cavitation) * self.noise();
            let current = load * (1500.0 - 160.0 * clogged) + 25.0 * self.noise();
            let pressure = load * (1800.0 + 350.0 * clogged)
                + 40.0 * tone(5.0)
                + (30.0 + 35.0 * cavitation) * self.noise();
            [2048.0 + vibration, current, pressure].map(|level| (level as i32).clamp(0, 4095))
        };
        (0..samples).map(sample).collect()
    }

    /// Close to normal, with a deviation of 1: the sum of three uniform numbers.
    fn noise(&mut self) -> f32 {
        (0..3).map(|_| self.random.random_range(-1.0..1.0)).sum()
    }
}
