//! Seeded random models, written section by section, with awkward inputs for them.

use aid_runtime::internal::series::{Entry, Formula, List, Segment, Series, Signal};
use aid_runtime::internal::window::{Channel, Header, WindowSection};
use aid_runtime::internal::{
    Aggregation, Alarm, Axis, Clusters, Decision, Envelope, Feed, Hidden, Lists, NO_FILL,
    Prototypes, Row, Rule, Section, Split, Tree, Trees, fixed_point,
};
use aid_runtime::stream::{Plan, Sample, Stream};
use aid_runtime::{MISSING, WeightType};
use aid_trainer::model::Model;
use bytemuck::cast_slice;
use rand::rngs::ChaCha8Rng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};

use super::oracle::{INTEGERS, RESET, RESTART};

/// The log-odds of an integer logit of 1.
const UNIT: f32 = 1.0 / 8192.0;

/// A model and the replay's input. Each nine seeds in a row have every type of weights with a
/// table, a grid and a list.
pub fn model(seed: u64) -> (Model, Vec<u32>) {
    let mut dice = Dice {
        random: ChaCha8Rng::seed_from_u64(seed),
        weights: [WeightType::F32, WeightType::I16, WeightType::I8][seed as usize % 3],
        labels: 1 + seed as usize % 7,
        sections: Vec::new(),
    };
    let integers = dice.weights != WeightType::F32 && dice.chance(0.7);
    let (input, examples, width) = match seed / 3 % 3 {
        0 => dice.table(integers),
        form => dice.log(integers, form == 2),
    };
    let features = examples[0].len();
    dice.scaler(&examples);
    dice.layers(features);
    dice.decision();
    let names = |count: usize| {
        let name = |k| [2, b'a' + (k / 26) as u8, b'a' + (k % 26) as u8];
        Vec::from_iter([count as u8].into_iter().chain((0..count).flat_map(name)))
    };
    let training = [&b"\x03aid"[..], &[width as u8], &vec![0; width + 3]].concat();
    dice.sections.extend([
        (Section::LabelNames, names(dice.labels)),
        (Section::InputNames, names(width)),
        (Section::Training, training),
    ]);
    dice.sections.sort_by_key(|&(id, _)| id as u8);
    let envelope = Envelope {
        version: 2,
        weights: dice.weights,
        features,
        labels: dice.labels,
        schema_hash: 0,
        sections: &dice.sections,
    };
    let bytes: Vec<u8> = envelope.emit().unwrap();
    (Model::from_bytes(&bytes).unwrap(), input)
}

/// The replay's input, the features of its examples, and the number of inputs.
type Data = (Vec<u32>, Vec<Vec<f32>>, usize);

struct Dice {
    random: ChaCha8Rng,
    weights: WeightType,
    labels: usize,
    sections: Vec<(Section, Vec<u8>)>,
}

impl Dice {
    fn chance(&mut self, share: f64) -> bool {
        self.random.random_bool(share)
    }

    fn up_to(&mut self, least: u16, most: u16) -> u16 {
        self.random.random_range(least..=most)
    }

    fn real(&mut self, size: f32) -> f32 {
        size * self.random.random_range(-1.0..1.0)
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        *choices.choose(&mut self.random).unwrap()
    }

    fn many<T>(&mut self, count: usize, mut one: impl FnMut(&mut Self) -> T) -> Vec<T> {
        (0..count).map(|_| one(self)).collect()
    }

    fn is_float(&self) -> bool {
        self.weights == WeightType::F32
    }

    fn logit(&mut self, size: f32) -> u32 {
        match self.real(size) {
            logit if self.is_float() => logit.to_bits(),
            logit => ((logit / UNIT) as i32).cast_unsigned(),
        }
    }

    fn add(&mut self, id: Section, emit: impl FnOnce(&mut Vec<u32>)) {
        let mut words = Vec::new();
        emit(&mut words);
        self.sections.push((id, cast_slice(&words).to_vec()));
    }

    /// From subnormal numbers to those that saturate.
    fn size(&mut self, integers: bool) -> f32 {
        let all = if integers { 0..8 } else { -42..17 };
        let exponent = self.random.random_range(all);
        10_f32.powi(self.pick(&[exponent, 3]))
    }

    fn value(&mut self, x: f32, integers: bool, gaps: f64) -> u32 {
        match (integers, self.chance(gaps)) {
            (true, false) => (x as i32).cast_unsigned(),
            (true, true) => self.pick(&[MISSING, MISSING, i32::MAX]).cast_unsigned(),
            (false, false) => x.to_bits(),
            (false, true) => self
                .pick(&[f32::NAN, f32::NAN, f32::INFINITY, -3e38])
                .to_bits(),
        }
    }

    fn table(&mut self, integers: bool) -> Data {
        let (width, size) = (self.up_to(1, 11).into(), self.size(integers));
        let examples = self.many(60, |dice| dice.many(width, |dice| dice.real(size)));
        let mut input = vec![if integers { INTEGERS } else { 0 }];
        for &x in examples.iter().flatten() {
            let factor = self.pick(&[1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 0.0, 9.0]);
            input.push(self.value(x * factor, integers, 0.03));
        }
        (input, examples, width)
    }

    fn log(&mut self, integers: bool, listed: bool) -> Data {
        let longest = self.pick(&[3, 40, 150, 150]);
        let (window, size) = (self.up_to(longest / 2, longest), self.size(integers));
        let has_frame = window >= 8 && self.chance(0.8);
        let shortest = if listed { window.ilog2() as u16 } else { 3 };
        let frame = has_frame.then(|| 1 << self.up_to(shortest, window.ilog2() as u16));
        let frame = frame.unwrap_or(0);
        let bands = match listed {
            true => 16 * u16::from(frame >= 64),
            false => self.up_to(1, 5) * u16::from(has_frame),
        };
        let bands = self.many(bands.into(), |dice| dice.bins(frame.min(64)));
        let (other, segments) = (self.up_to(1 + window / 5, window + 9), window.min(5));
        let header = Header {
            stride: self.pick(&[window, other, other]).into(),
            window,
            channels: self.up_to(1, 4),
            frame,
            segments: self.up_to(0, segments * u16::from(!listed)) as u8,
            bands: bands.len() as u8,
            statistics: (self.up_to(1, 127) * u16::from(!listed)) as u8,
            arithmetic: integers.into(),
            on_after: self.up_to(1, 2) as u8,
            off_after: self.up_to(1, 3) as u8,
            rate: 0.0,
            step: 0.0,
            max_step: 0.0,
            trigger: 0,
            labelling: 0,
            listed,
            slices: match has_frame && !listed && self.chance(0.5) {
                true => self.up_to(1, (2 * window / frame - 1).min(4)) as u8,
                false => 1,
            },
            tolerated: self.pick(&[0, 2, 4, 6, 6, 7]),
        };
        let (width, fraction_bits) = (header.channels.into(), self.up_to(0, 8) as u8);
        // A list never reads the first of four channels.
        let unread = u16::from(listed && width == 4);
        let mut rows = (1..).map(|row: u16| (row - unread) * u16::from(listed));
        let channels = self.many(width, |dice| Channel {
            level: dice.real(size / 9.0).clamp(-3e4, 3e4).into(),
            range: [-2.0, 3.0].map(|end| f64::from(end * size)),
            fraction_bits: fraction_bits * u8::from(integers),
            watched: dice.chance(0.7),
            unused: dice.chance(0.2),
            row: rows.next().unwrap(),
        });
        let mut section = Vec::new();
        WindowSection::emit(&header, &channels, &bands, &mut section);
        if listed {
            let level = header.number(channels[0].level, channels[0].fraction_bits);
            self.list(&header, (unread, level), &mut section);
        }
        let input = self.samples(&header, size);
        let plan = Plan::from_bytes(&section).unwrap();
        let examples = match integers {
            true => features(plan, &input, |x: i32| x as f32),
            false => features(plan, &input, |x: f32| x),
        };
        self.sections.push((Section::Window, section));
        if self.chance(0.5) {
            let alarms = self.many(self.labels, |dice| Alarm {
                release: dice.logit(1.0),
                on_after: dice.up_to(1, 2) as u8,
                off_after: dice.up_to(1, 2) as u8,
            });
            let words = alarms.into_iter().flat_map(Alarm::emit);
            self.add(Section::Alarms, |out| out.extend(words));
        }
        (input, examples, width)
    }

    fn bins(&mut self, frame: u16) -> [u16; 2] {
        let first = self.up_to(1, frame / 2 - 1);
        [first, self.up_to(first + 1, frame / 2)]
    }

    fn list(&mut self, header: &Header, (unread, level): (u16, [u8; 4]), out: &mut Vec<u8>) {
        let (count, last) = (self.up_to(1, 9).into(), header.channels - 1);
        let all = self.many(count, |dice| {
            let [a, b, c] = [(); 3].map(|()| dice.up_to(unread, last));
            let signal = dice.pick(&[
                Signal::Channel(a),
                Signal::Channel(a),
                Signal::Magnitude([a, b, c]),
                Signal::Sum([a, b]),
                Signal::Difference([a, b]),
                Signal::Envelope(a),
            ]);
            let of = dice.pick(&[1, 1, 2, 3]).min(header.window);
            let (index, of) = (dice.up_to(0, of - 1) as u8, of as u8);
            let segment = Segment { index, of };
            let length = segment.within(header.window.into()).len() as u16;
            let count = dice.up_to(1, 6).into();
            let entries = dice.many(count, |dice| dice.entry(header, length, c, level).emit());
            (signal, segment, entries)
        });
        let series = all.iter().map(|&(signal, segment, ref entries)| Series {
            signal,
            segment,
            entries,
        });
        List::emit(
            &Vec::from_iter(series),
            (header.channels - unread).into(),
            out,
        );
    }

    fn entry(&mut self, header: &Header, length: u16, other: u16, level: [u8; 4]) -> Entry {
        let longest = header.frame.min(1 << length.ilog2());
        let any = self.pick(&Formula::ALL);
        let formula = self.pick(&[any, any, any, any, Formula::Band, Formula::Cepstrum]);
        let (frame, counts) = match formula {
            Formula::Autocorrelation => (0, [self.up_to(0, length - 1), 0]),
            Formula::Correlation => (0, [other, 0]),
            Formula::Octave if length > 1 => (0, [self.up_to(1, length / 2), 0]),
            Formula::Band if longest >= 8 => {
                let frame = 1 << self.up_to(3, longest.ilog2() as u16);
                (frame, self.bins(frame))
            }
            Formula::Cepstrum if longest >= 64 => {
                (self.pick(&[64, longest]), [self.up_to(0, 15), 0])
            }
            Formula::Octave | Formula::Band | Formula::Cepstrum => {
                return self.entry(header, length, other, level);
            }
            _ => (0, bytemuck::cast(level)),
        };
        let argument = bytemuck::cast(counts);
        Entry {
            formula,
            frame,
            argument,
        }
    }

    /// Each channel goes through spells of noise, gaps, silence and excess.
    fn samples(&mut self, header: &Header, size: f32) -> Vec<u32> {
        let (window, width) = (usize::from(header.window), usize::from(header.channels));
        let (mut input, integers) = (vec![0], header.arithmetic == 1);
        for spell in 0..6 {
            let mut moods = vec![(1.0, 0.0); 5];
            moods.extend([
                (0.1, 0.0),
                (0.0, 0.0),
                (4.0, 0.0),
                (1.0, 0.1),
                (1.0, 0.9),
                (0.0, 2.0),
            ]);
            let moods = self.many(width, |dice| dice.pick(&moods));
            for row in 0..2 * window + 5 {
                input.push(match (spell, row) {
                    (2, 3) => RESTART,
                    (4, 1) => RESET,
                    _ => 0,
                });
                for &(spread, gaps) in &moods {
                    let x = size * (0.25 + self.real(spread));
                    input.push(match gaps {
                        2.0 if integers => MISSING.cast_unsigned(),
                        2.0 => f32::NAN.to_bits(),
                        _ => self.value(x, integers, gaps),
                    });
                }
            }
        }
        input
    }

    /// Fits the middle half of the examples, so that the others saturate.
    fn scaler(&mut self, examples: &[Vec<f32>]) {
        let (mut scaler, mut exponents, mut axes) = (Vec::new(), Vec::new(), Vec::new());
        let has_exponents = !self.is_float() && self.chance(0.6);
        for feature in 0..examples[0].len() {
            let mut values = Vec::from_iter(examples.iter().map(|example| example[feature]));
            values.sort_by(f32::total_cmp);
            let [low, high] = [1, 3].map(|quarter| values[quarter * values.len() / 4]);
            let spread = (high - low).max(1e-30).max(high.abs() / 1e3);
            let fitting = (12.0 - spread.log2()) as i8;
            let exponent = if has_exponents { fitting } else { 0 };
            let span = fixed_point(spread, exponent)
                .clamp(1, 1 << 30)
                .cast_unsigned();
            match self.is_float() {
                true => scaler.extend([(low + high) / 2.0, 1.0 / spread].map(f32::to_bits)),
                false => scaler.extend([
                    fixed_point(low, exponent) as u32,
                    span,
                    (32767 << 16) / span,
                ]),
            }
            exponents.push(exponent.cast_unsigned());
            let axis = Axis {
                exponent: fitting,
                origin: fixed_point(low, fitting),
                gain: self.up_to(2000, 9000),
                centres: [(); 12].map(|()| self.real(500.0) as i16),
            };
            axes.push(axis.emit());
        }
        self.add(Section::Scaler, |out| out.extend(scaler));
        if has_exponents {
            self.sections.push((Section::Exponents, exponents));
        }
        if self.chance(0.5) {
            let fill = if self.is_float() {
                0.25_f32.to_bits()
            } else {
                9000
            };
            let fills = self.many(axes.len(), |dice| dice.pick(&[fill, fill, NO_FILL]));
            self.add(Section::Fills, |out| out.extend(fills));
        }
        if self.chance(0.5) {
            let (limit, axes) = (60_000 * axes.len() as u32, &axes[..]);
            self.add(Section::Clusters, |out| Clusters { limit, axes }.emit(out));
        }
    }

    fn rows(&mut self, count: usize, inputs: usize) -> Vec<Row<Vec<u32>>> {
        self.many(count, |dice| {
            let weights = dice.many(inputs, |dice| dice.real(1.0));
            let (largest, multiplier) = match dice.weights {
                WeightType::I16 => (2000.0, 30),
                _ => (127.0, 500),
            };
            let whole = |weight: &f32| (weight * largest) as i32;
            let middle = weights.iter().map(whole).sum::<i32>() * multiplier / 4;
            let (word, bias): (&dyn Fn(&f32) -> u32, _) = match dice.is_float() {
                true => (&|weight| weight.to_bits(), dice.logit(0.5)),
                false => (&|weight| whole(weight) as u32, (-middle) as u32),
            };
            Row {
                weights: weights.iter().map(word).collect(),
                multiplier: multiplier as u32,
                bias,
            }
        })
    }

    fn has_dependent(&self) -> bool {
        let is_for_it = |id| matches!(id, Section::LabelWeights | Section::PrunedLabelWeights);
        self.sections.iter().any(|&(id, _)| is_for_it(id))
    }

    fn label_lists(&mut self, count: usize) -> Vec<Vec<usize>> {
        self.many(count, |dice| {
            (0..dice.labels).filter(|_| dice.chance(0.4)).collect()
        })
    }

    fn layers(&mut self, features: usize) {
        let (labels, weights) = (self.labels, self.weights);
        match self.up_to(0, 4) {
            0 => {}
            1 | 2 => {
                let words = self.many(labels * labels, |dice| dice.logit(2.0));
                self.add(Section::LabelWeights, |out| out.extend(words));
            }
            _ => {
                let lists = self.label_lists(labels);
                let values = self.many(lists.concat().len(), |dice| dice.logit(2.0));
                let lists = lists.iter().map(Vec::as_slice);
                self.add(Section::PrunedLabelWeights, |out| {
                    Lists::emit(&values, lists, out)
                });
            }
        }
        let (count, mut inputs) = (labels << u32::from(self.has_dependent()), features);
        if self.is_float() && self.chance(0.3) {
            inputs = self.up_to(1, 6).into();
            let centres = &self.many(inputs * features, |dice| dice.real(1.0));
            let (count, gamma) = (inputs, self.pick(&[1.0, 40.0]) / features as f32);
            let basis = Prototypes {
                count,
                gamma,
                centres,
            };
            self.add(Section::Prototypes, |out| basis.emit(out));
        }
        let rows = self.rows(count, inputs);
        self.add(Section::Weights, |out| {
            Row::emit_panels(&rows, weights, out)
        });
        if !self.is_float() {
            self.add(Section::Origin, |out| {
                out.resize(count.next_multiple_of(4), 0)
            });
        }
        if self.chance(0.4) {
            let units = self.up_to(1, 9).into();
            let (first, second) = (self.rows(units, features), self.rows(count, units));
            self.add(Section::Hidden, |out| {
                Hidden::emit([&first, &second], weights, out)
            });
        }
        if self.chance(0.4) {
            let (step, trees) = (
                self.logit(0.01),
                self.many(3, |dice| dice.tree(features, count)),
            );
            let trees = trees
                .iter()
                .map(|(splits, weights)| Tree { splits, weights });
            self.add(Section::Trees, |out| Trees::emit(step, trees, out));
        }
    }

    fn tree(&mut self, features: usize, rows: usize) -> (Vec<[u32; 2]>, Vec<i8>) {
        let count = self.up_to(1, 6);
        let split = |node: u16| {
            let children = [(); 2].map(|()| match self.up_to(node + 1, count + 1) {
                later if later < count => later as u8,
                _ => Split::LEAF + self.up_to(0, count) as u8,
            });
            let threshold = match self.is_float() {
                true => self.logit(0.5),
                false => self.up_to(0, 32767).into(),
            };
            let feature = self.up_to(0, features as u16 - 1);
            Split {
                threshold,
                feature,
                children,
            }
            .emit()
        };
        let splits = (0..count).map(split).collect();
        (
            splits,
            self.many(usize::from(count + 1) * rows, |dice| dice.random.random()),
        )
    }

    fn decision(&mut self) {
        use Aggregation::{And, Blend, Dependent, Independent, Or};
        let (labels, is_float) = (self.labels, self.is_float());
        let feeds = [Feed::Answers, Feed::Repeated, Feed::Probabilities];
        let feed = self
            .has_dependent()
            .then(|| self.pick(&feeds[..2 + usize::from(is_float)]));
        let share = if is_float { 0.3_f32.to_bits() } else { 4915 };
        let aggregation = self.pick(&[Or, And, Independent, Dependent, Blend(share)]);
        let rule = self.pick(&[
            Rule::Each,
            Rule::AtLeastOne,
            Rule::BestKnown,
            Rule::Exclusive,
        ]);
        let mut thresholds = self.many(labels, |dice| [dice.logit(0.5), dice.logit(0.5)]);
        if is_float && self.chance(0.3) {
            thresholds[0] = [f32::INFINITY, f32::NEG_INFINITY].map(f32::to_bits);
        }
        let decision = Decision {
            feed,
            aggregation,
            rule,
            keeps_zeros: false,
            unit: if is_float { 0 } else { UNIT.to_bits() },
            thresholds: &thresholds,
        };
        self.add(Section::Decision, |out| decision.emit(out));
        let (priors, lists) = match rule {
            Rule::BestKnown => (self.many(5, |dice| dice.logit(1.0)), self.label_lists(5)),
            Rule::Exclusive => (Vec::new(), self.label_lists(labels + labels % 3)),
            Rule::Each | Rule::AtLeastOne => return,
        };
        let lists = lists.iter().map(Vec::as_slice);
        self.add(Section::KnownSets, |out| Lists::emit(&priors, lists, out));
    }
}

fn features<S: Sample>(plan: Plan<'_>, input: &[u32], real: fn(S) -> f32) -> Vec<Vec<f32>> {
    let mut memory = vec![0; plan.memory_words()];
    let mut stream = Stream::<S>::new(plan, &mut memory).unwrap();
    let window = |row: &[u32]| {
        let window = stream.push(cast_slice(&row[1..])).unwrap()?;
        Some(window.features.iter().copied().map(real).collect())
    };
    input[1..]
        .chunks(1 + plan.channels())
        .filter_map(window)
        .collect()
}
