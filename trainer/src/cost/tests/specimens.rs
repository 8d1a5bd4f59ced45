//! Random models of every form, each with simulated data to run on.

use std::fmt::Write;
use std::fs;
use std::ops::{Range, RangeInclusive};

use aid_runtime::stream::Trigger;
use aid_toolchain::{Board, Memory};
use ndarray::Axis;
use tempfile::TempDir;

use self::Form::{Grid, List, Sliced, Table};
use crate::cost::terms::{MOST_LABELS, Shape};
use crate::data::{Dataset, Feature, FeaturePlan, Features, Spectrogram};
use crate::emulate::{EmulateOptions, Emulation, emulate};
use crate::load::DataOptions;
use crate::model::tests::Dice;
use crate::model::{
    Aggregation, Alarm, Feed, LabelSetRule, Model, Parameters, Prototypes, Weights,
};
use crate::window::{Bands, Fractions, WindowOptions, bank, trained_plan};

/// These keep a trace within a second or two.
const MOST_VALUES: usize = 320;
const MOST_WORK: usize = 1500;
const MOST_WEIGHTS: usize = 2400;

/// From this seed on, a log's windows are as long as those of sound or vibration. Only they tell
/// the cost of a sample from that of a window.
const LONG: u64 = 1 << 20;
const LONG_VALUES: RangeInclusive<usize> = 400..=4096;
const LONG_WORK: usize = 30_000;
const MOST_STACK: usize = 3072;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Form {
    Table,
    Grid,
    Sliced,
    List,
}

impl Form {
    fn of(seed: u64) -> Self {
        [Table, Grid, Sliced, List, Table, List, Grid, Table, List][seed as usize % 9]
    }
}

pub struct Specimen {
    pub model: Model,
    folder: TempDir,
}

impl Specimen {
    pub fn is_table(seed: u64) -> bool {
        Form::of(seed) == Table
    }

    /// The seeds of those among so many long windows that the board can hold, and trace soon enough.
    pub fn long(board: Board, among: Range<u64>) -> impl Iterator<Item = u64> {
        let suits = move |model: Model| {
            let (shape, ram) = (Shape::of(&model), Memory::of(board).ram.len());
            shape.plan.is_some()
                && (shape.input == "i32" || board == Board::Mps2An386)
                && model.stream_bytes() + MOST_STACK <= ram
        };
        let seeds = among.map(|seed| LONG + seed);
        seeds.filter(move |&seed| board.has_cycle_model() && suits(Self::new(seed).model))
    }

    pub fn new(seed: u64) -> Self {
        let dice = &mut Dice::new(seed);
        let integers = dice.pick(&[Weights::I8, Weights::I16]);
        let (weights, is_whole) = match seed % 7 {
            0 => (integers, false),
            1..=3 => (integers, true),
            _ => (Weights::F32, false),
        };
        let form = Form::of(seed);
        let labels = dice.spread(1, MOST_LABELS[usize::from(form != Table)]);
        let columns = match form {
            Table => dice.spread(3, 300.min(MOST_WEIGHTS / labels)),
            _ => dice.spread(1, 8),
        };
        let (values, work) = match seed {
            // Integers are traced far sooner than floats in software.
            ..LONG => (0..=MOST_VALUES << u8::from(is_whole), MOST_WORK),
            _ => (LONG_VALUES, LONG_WORK),
        };
        let mut options = DataOptions {
            window: (form != Table).then(|| window(dice, columns, values)),
            ..DataOptions::default()
        };
        options.read.labels = Some(format!("last:{labels}").parse().unwrap());
        let rows = (options.window.as_ref()).map_or(24, |it| it.length + 11 * it.stride.unwrap());
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("data.csv");
        fs::write(&path, log(dice, (rows, columns, labels), is_whole)).unwrap();
        let dataset = Dataset::read(&[path], &options).unwrap();
        let mut dataset = dataset.for_weights(weights, Fractions::Kept).into_owned();
        let all = Vec::from_iter(0..dataset.examples());
        match form {
            Table | Grid => {}
            Sliced => dataset = dataset.with_plan(sliced(dice, &dataset)),
            List => dataset = dataset.with_plan(listed(dice, &dataset, &all, work)),
        }
        let plan = (dataset.windows.as_ref()).map(|it| trained_plan(it, &all, Trigger::NotNeeded));
        let mut parameters = parameters(dice, &dataset, weights);
        if plan.is_some() && dice.below(8) == 0 {
            let (release, on_after, off_after) = (-1.0, 2, 3);
            parameters.alarms = vec![
                Alarm {
                    release,
                    on_after,
                    off_after
                };
                labels
            ];
        }
        let Dataset {
            schema, features, ..
        } = &dataset;
        let model = Model::encode(schema, &parameters, weights, features, plan.as_ref()).unwrap();
        Self { model, folder }
    }

    pub fn measure(&self, board: Board) -> Emulation {
        let weights = self.model.features() * self.model.schema().labels.len();
        let count = match self.model.plan() {
            _ if !board.has_cycle_model() => 1,
            Some(plan) => 1 + usize::from(plan.stride != plan.window),
            None => (MOST_WEIGHTS / (weights + 100)).max(2),
        };
        let options = EmulateOptions {
            board,
            count: Some(count),
            ..EmulateOptions::default()
        };
        let run = emulate(
            &self.model,
            &[self.folder.path().join("data.csv")],
            &options,
            &(),
        );
        let run = run.unwrap_or_else(|error| panic!("{:?}: {error}", self.model));
        assert_eq!(run.mismatches, [0; 0], "{:?}", self.model);
        run
    }
}

fn window(dice: &mut Dice, channels: usize, values: RangeInclusive<usize>) -> WindowOptions {
    let length = dice.spread(12.max(values.start() / channels), values.end() / channels);
    let mut options = WindowOptions::new(dice.pick(&[length, 1 << length.ilog2()]));
    let length = options.length;
    options.stride = Some(dice.pick(&[length, length, length, length / 2, length / 5, 2 * length]));
    options.rate = Some(dice.pick(&[100.0, 8000.0]));
    options.segments = Some(dice.pick(&[0, 2, 6]));
    let bands = dice.pick(&[0, 1, 4, 16, 32]).min(length / 8);
    options.bands = Some(Bands::Even(bands.min(96 / channels) as u8));
    options
        .zero_levels
        .extend((dice.below(4) == 0).then_some(0.0));
    options
}

/// Tones in noise about an offset, in threes that are named like vectors.
fn log(dice: &mut Dice, (rows, columns, labels): (usize, usize, usize), is_whole: bool) -> String {
    let names = (0..columns).map(|k| format!("s{}_{}", k / 3, ["x", "y", "z"][k % 3]));
    let names = Vec::from_iter(names.chain((0..labels).map(|label| format!("label{label}"))));
    let (mut text, size) = (names.join(",") + "\n", dice.spread(30, 10_000) as f32);
    let (offsets, paces) = (dice.list(columns, -2.0..2.0), dice.list(columns, 0.02..2.0));
    for row in 0..rows {
        for (k, noise) in dice.list(columns, -0.6..0.6).into_iter().enumerate() {
            let value = size * (offsets[k] + (paces[k] * row as f32).sin() + noise);
            write!(
                text,
                "{},",
                if is_whole {
                    value.round()
                } else {
                    value / 997.0
                }
            )
            .unwrap();
        }
        let truth = Vec::from_iter((0..labels).map(|_| dice.pick(&["0", "1"])));
        writeln!(text, "{}", truth.join(",")).unwrap();
    }
    text
}

/// The same grid with few statistics, and its bands in several slices.
fn sliced(dice: &mut Dice, dataset: &Dataset) -> FeaturePlan {
    let mut plan = dataset.windows.as_ref().unwrap().plan.clone();
    let frame = 1 << dice.spread(8, plan.window.min(512)).ilog2();
    let (half, channels) = (frame / 2, plan.channels.len());
    let count = dice.spread(1, (half - 1).min(24).min(100 / channels));
    let edge = |k: usize| (1 + k * (half - 1) / count) as u16;
    let most_slices = (plan.window / half - 1)
        .min(8)
        .min(160 / (count * channels));
    let spectrogram = Spectrogram {
        bands: (0..count).map(|k| [edge(k), edge(k + 1)]).collect(),
        frame: frame as u16,
        slices: dice.spread(1, most_slices) as u8,
    };
    let statistics = &aid_runtime::internal::window::Statistic::ALL[..dice.below(7)];
    plan.features = FeaturePlan::grid(channels, statistics, 0, &spectrogram);
    plan
}

/// Some features of some kinds, of some of the channels.
fn listed(dice: &mut Dice, dataset: &Dataset, all: &[usize], most_work: usize) -> FeaturePlan {
    let bank = bank(dataset.windows.as_ref().unwrap(), &dataset.schema, all);
    let (share, channels) = (dice.pick(&[1, 2, 4, 7]), bank.channels.len());
    let mut kinds = [Feature::ALL, Feature::BUFFERED].concat();
    kinds.retain(|_| dice.below(8) < share);
    let (read, derives) = (
        dice.pick(&[1, channels.div_ceil(2), channels, channels]),
        dice.below(3),
    );
    let is_offered = |&k: &usize| {
        let feature = bank.features[k];
        kinds.contains(&feature.feature())
            && feature.channels().all(|channel| channel < read)
            && (derives > 0 || feature.signal.channels().len() == 1)
    };
    let offered = Vec::from_iter((0..bank.features.len()).filter(is_offered));
    let size = dice.spread(3, 108).min(most_work / bank.window);
    let mut chosen = match offered[..] {
        [] => vec![0],
        _ => Vec::from_iter((0..size).map(|_| dice.pick(&offered))),
    };
    chosen.sort_unstable();
    chosen.dedup();
    bank.select(&chosen)
}

/// Mostly what a search gives, and now and then any other part.
fn parameters(dice: &mut Dice, dataset: &Dataset, weights: Weights) -> Parameters {
    let (Features::Dense(x), labels) = (&dataset.features, dataset.labels.ncols()) else {
        panic!("no value is zero");
    };
    let (features, is_float) = (x.ncols(), weights == Weights::F32);
    let mut parameters = dice.any(features, labels, weights);
    parameters.scaler.offset = x.mean_axis(Axis(0)).unwrap().to_vec();
    parameters.scaler.scale = x
        .std_axis(Axis(0), 0.0)
        .mapv(|it| 1.0 / (it + 1e-3))
        .to_vec();
    if dataset.windows.is_some() || dice.below(2) == 0 {
        parameters.scaler.fill.fill(None);
    }
    if dice.below(2) == 0 {
        (parameters.dependent, parameters.decision.aggregation) = (None, Aggregation::Independent);
    }
    if let Some(dependent) = parameters.dependent.as_mut().filter(|_| dice.below(2) == 0) {
        dependent.feed = Feed::Answers;
    }
    parameters.decision.thresholds.fill([0.5; 2]);
    if matches!(parameters.decision.label_set, LabelSetRule::BestKnown(_)) && dice.below(2) == 0 {
        parameters.decision.label_set = LabelSetRule::Each;
    }
    let prototypes = dice.spread(4, 16);
    parameters.expansion.prototypes = (is_float && dice.below(6) == 0).then(|| Prototypes {
        centres: dice.matrix((prototypes, features), -1.0..1.0),
        gamma: 1.0 / features as f32,
    });
    let (units, trees, splits) = (dice.spread(2, 24), dice.spread(1, 32), dice.spread(4, 31));
    parameters.expansion.hidden = (dice.below(3) == 0).then(|| dice.layer(units, features));
    if dice.below(5) < 2 {
        parameters.expansion.trees = (0..trees).map(|_| dice.tree_of(splits, features)).collect();
    }
    let inputs = parameters.inputs().leaves.end;
    for layer in parameters.layers_mut() {
        *layer = dice.layer(labels, inputs);
        layer.weights /= (inputs as f32).sqrt() / 2.0;
    }
    if dice.below(7) == 0 {
        parameters.clusters = crate::train::clusters::learn(&dataset.features, &[], 0.1, 0);
    }
    parameters
}
