//! Seeded random plans of the grid's features, with awkward samples for them.

use aid_runtime::MISSING;
use aid_runtime::internal::series::{Entry, Formula, List, Segment, Series, Signal};
use aid_runtime::internal::window::{Channel, Header, WindowSection};
use aid_runtime::stream::{Plan, Sample, Stream};
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

/// A plan, and the bits of a few windows of samples.
pub struct Grid {
    /// The window section.
    pub section: Vec<u8>,
    /// One sample after the other.
    pub samples: Vec<u32>,
}

impl Grid {
    /// `arithmetic` is 0 for `f32` and 1 for integers.
    pub fn random(seed: u64, arithmetic: u8) -> Self {
        let random = &mut ChaCha8Rng::seed_from_u64(seed);
        let window: u16 = random.random_range(1..=if seed.is_multiple_of(2) { 300 } else { 40 });
        let (channels, has_bands) = (
            random.random_range(1..=4),
            window >= 8 && !seed.is_multiple_of(5),
        );
        let frame = if has_bands {
            1 << random.random_range(3..=window.ilog2())
        } else {
            0
        };
        let band = |_| {
            let first = random.random_range(1..frame / 2);
            [first, random.random_range(first + 1..=frame / 2)]
        };
        let bands = Vec::from_iter((0..if has_bands { 1 + seed % 7 } else { 0 }).map(band));
        let stride = match seed % 3 {
            0 => random.random_range(window / 2 + 1..=window + 9),
            _ => window,
        };
        let header = Header {
            stride: stride.into(),
            window,
            channels,
            frame,
            segments: random.random_range(0..=window.min(14)) as u8,
            bands: bands.len() as u8,
            statistics: random.random_range(0..2) << 6 | 0x3F,
            arithmetic,
            on_after: 1,
            off_after: 1,
            rate: 0.0,
            step: 0.0,
            max_step: 0.0,
            trigger: 0,
            labelling: 0,
            listed: false,
            slices: 1,
            tolerated: 0,
        };
        let channel = |_| Channel {
            level: 0.0,
            range: [-1.0, 1.0],
            fraction_bits: arithmetic * random.random_range(0..=8),
            row: 0,
            watched: false,
            unused: false,
        };
        let (records, mut section) = (Vec::from_iter((0..channels).map(channel)), Vec::new());
        WindowSection::emit(&header, &records, &bands, &mut section);

        // From a flat line to one that saturates, with or without gaps.
        let size = 10_f32.powi(random.random_range(if arithmetic == 0 { -25..17 } else { -1..8 }));
        let gaps = [0.0, 0.0, 0.05, 0.9][random.random_range(0..4)];
        let sample = |_| {
            let value = size * random.random_range(-1.0..1.5);
            match (arithmetic, random.random_bool(gaps)) {
                (0, false) => value.to_bits(),
                (0, true) => [f32::NAN, f32::NEG_INFINITY][random.random_range(0..2)].to_bits(),
                (_, false) => (value as i32).cast_unsigned(),
                (_, true) => MISSING.cast_unsigned(),
            }
        };
        let samples = (0..(3 * window + 20) * channels).map(sample).collect();
        Self { section, samples }
    }

    /// The same windows and samples, for a list of some features of each channel.
    pub fn listed(self) -> Self {
        let grid = self.plan().section();
        let header = Header {
            listed: true,
            segments: 0,
            statistics: 0,
            bands: 0,
            ..grid.header
        };
        let kept = |(row, channel)| Channel { row, ..channel };
        let channels = Vec::from_iter((1..).zip(grid.channels()).map(kept));
        let entry = |formula, frame, bins: [u16; 2]| {
            let argument = bytemuck::must_cast(bins);
            Entry {
                formula,
                frame,
                argument,
            }
            .emit()
        };
        let plain = [Formula::Minimum, Formula::Rms, Formula::Kurtosis];
        let mut entries = Vec::from(plain.map(|formula| entry(formula, 0, [0; 2])));
        // The shorter frame passes over every other cosine.
        for frame in [header.frame, header.frame / 2]
            .into_iter()
            .filter(|&it| it >= 8)
        {
            entries.push(entry(Formula::Band, frame, [1, frame / 2]));
        }
        let series = Vec::from_iter((0..header.channels).map(|channel| Series {
            signal: Signal::Channel(channel),
            segment: Segment::WHOLE,
            entries: &entries,
        }));
        let mut section = Vec::new();
        WindowSection::emit(&header, &channels, &[], &mut section);
        List::emit(&series, channels.len(), &mut section);
        Self { section, ..self }
    }

    /// The plan of the section.
    pub fn plan(&self) -> Plan<'_> {
        Plan::from_bytes(&self.section).expect("the plan is sound")
    }

    /// The bits of each window's features, by single pushes on the host.
    pub fn features<S: Sample>(&self) -> Vec<u32> {
        let (plan, mut all) = (self.plan(), Vec::new());
        let mut memory = vec![0; plan.memory_words()];
        let mut stream = Stream::<S>::new(plan, &mut memory).expect("the memory is the plan's");
        for sample in self.samples.chunks(plan.channels()) {
            if let Ok(Some(window)) = stream.push(bytemuck::cast_slice(sample)) {
                all.extend(bytemuck::cast_slice::<_, u32>(window.features));
            }
        }
        all
    }
}
