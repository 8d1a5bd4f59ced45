//! `aid-trainer`.

use std::error::Error;
use std::fmt::{Debug, Display};
use std::hash::Hash;
use std::io;
use std::num::NonZeroUsize;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::time::Duration;

use aid_runtime::stream::{Event, Fault};
use aid_runtime::{LoadError, PredictError};
use aid_trainer::compare::{
    CompareError, CompareOptions, Comparison, Format, TableOptions, is_score_table,
};
use aid_trainer::data::{Column, Encoding, Schema};
use aid_trainer::dataset::{DataError, DataOptions, Dataset, Example, Examples, Explanation};
use aid_trainer::device::{
    Board, Cost, DeviceError, EmulateOptions, Emulation, Layout, Numbers, Region, UnknownBoard,
    emulate,
};
use aid_trainer::export::{
    ExportError, ExportOptions, Exported, Language, ProjectOptions, export, new_project,
};
use aid_trainer::folds::{FoldError, FoldRule};
use aid_trainer::measure::{LabelScores, Measure, Scores, Target, UnknownMeasure};
use aid_trainer::model::{
    Model, ModelError, Part, Prediction, Predictor, Source, Tag, UnknownWeights, Weights,
};
use aid_trainer::read::{
    BlankLabel, ColumnSummary, Decimal, HeaderLine, InvalidLabelColumns, LabelColumns, Omission,
    ReadError, ReadOptions, Role, Summary,
};
use aid_trainer::report::{comparison_page, model_page};
use aid_trainer::rivals::{Refusal, RivalOptions};
use aid_trainer::window::{Bands, Feature, Labelling, Outline, WindowError, WindowOptions};
use aid_trainer::{
    Aggregate, EvaluateOptions, Evaluation, FalseAlarmCap, Fill, Method, Notice, OptionsError,
    Progress, Protocol, Rounds, TrainError, TrainOptions, Trained, UnknownMethod,
    clean_up_on_interrupt, evaluate, evaluate_model, evaluate_targets, train,
};

use super::{Auto, Plain, Threads, any, counts_up};

const _: fn(&Dataset, &EvaluateOptions, &dyn Progress) -> Result<Evaluation, TrainError> = evaluate;
const _: fn(&Model, &Dataset) -> Result<Scores, TrainError> = evaluate_model;
const _: fn(
    &Dataset,
    &EvaluateOptions,
    &[Target],
    &dyn Progress,
) -> Result<Vec<Evaluation>, TrainError> = evaluate_targets;
const _: fn() -> io::Result<()> = clean_up_on_interrupt;
const _: fn(&Dataset, Method, &TrainOptions, &dyn Progress) -> Result<Trained, TrainError> = train;
const _: fn(&Path) -> bool = is_score_table;
const _: fn(&Model, &[PathBuf], &EmulateOptions, &dyn Progress) -> Result<Emulation, DeviceError> =
    emulate;
const _: fn(&Comparison) -> String = comparison_page;
const _: fn(&Dataset, &Evaluation, &Model, &str) -> String = model_page;

// `model` gives these of the runtime a second path.
const _: fn(Part) -> aid_runtime::Part = |it| it;
const _: fn(Prediction) -> aid_runtime::PredictionView = |it| it;
const _: fn(Source) -> aid_runtime::Source = |it| it;
const _: fn(Tag) -> aid_runtime::Tag = |it| it;

// aid_trainer
released! {
    impl for EvaluateOptions {
        pub methods: Vec<Method>;
        pub folds: usize;
        pub training: TrainOptions;
        pub rivals: RivalOptions;
    }
    impl for Evaluation {
        pub results: Vec<(Method, Scores)>;
        pub rule: FoldRule;
        pub notices: Vec<Notice>;
    }
    impl for Method {
        enum Br, Aid, AidP, AidYp, Sta, StaY, StaP, Cc, Ecc, Pcc, Epcc, Lp, Rakel, Mlknn, Iblr;
        const ALL: &'static [Self];
        fn name(Self) -> &'static str;
        fn runs_on_device(Self) -> bool;
    }
    impl for Aggregate {
        enum Or, And, Independent, Dependent, Blend;
    }
    impl for FalseAlarmCap {
        pub label: Option<String>;
        pub rate: f64;
        fn new(Option<&str>, f64) -> Self;
    }
    impl for Fill {
        enum WhereSeen, Everywhere;
    }
    impl for OptionsError {
        case OutOfRange { flag: &'static str, value: f64, range: &'static str, .. };
        case NotInPaper(&'static str);
        case NeedsFloats(&'static str);
        case CannotRepeat(Method);
        case NeedsDependent(&'static str);
        case Baseline(Method);
    }
    impl for Protocol {
        enum Tuned, Paper;
    }
    impl for Rounds {
        enum Once, UntilStable;
    }
    impl for TrainOptions {
        pub protocol: Protocol;
        pub optimize: Option<Target>;
        pub aggregate: Option<Aggregate>;
        pub false_alarm_caps: Vec<FalseAlarmCap>;
        pub c: Option<f64>;
        pub basis: usize;
        pub rounds: Rounds;
        pub prune: f64;
        pub fill: Fill;
        pub weights: Weights;
        pub seed: u64;
        fn check(&Self) -> Result<(), OptionsError>;
    }
    impl for TrainError {
        case Options(OptionsError);
        case UnknownLabel(String);
        case Refused(Refusal);
        case Folds(FoldError);
        case Model(ModelError);
    }
    impl for Trained {
        pub model: Model;
        pub inner_scores: Option<Scores>;
        pub changed_decisions: Option<usize>;
        pub notices: Vec<Notice>;
    }
}

// aid_trainer::compare
released! {
    impl for TableOptions {
        pub methods: Vec<String>;
        pub measures: Vec<String>;
        pub lower_is_better: Vec<String>;
        pub alpha: f64;
    }
    impl for CompareOptions {
        pub evaluate: EvaluateOptions;
        pub measures: Vec<Measure>;
        pub alpha: f64;
        pub cache: Option<PathBuf>;
    }
    impl for Comparison {
        fn read(&Path, &TableOptions) -> Result<Self, CompareError>;
        fn run(&[(&str, &Dataset)], &CompareOptions, &dyn Progress) -> Result<Self, CompareError>;
        fn score(&Self, &str, &str, &str) -> Option<f64>;
        fn mean_rank(&Self, &str, &str) -> Option<f64>;
        fn notices(&Self) -> &[Notice];
        fn render(&Self, Format) -> String;
    }
    impl for Format {
        enum Text, Json, Csv, Markdown;
    }
    impl for CompareError {
        case Level(f64);
        case Evaluate { data: String, source: TrainError, .. };
        case Read { path: PathBuf, source: io::Error, .. };
        case Table { path: PathBuf, line: Option<u64>, problem: String, .. };
    }
}

// aid_trainer::data
released! {
    impl for Column {
        pub name: String;
        pub encoding: Encoding;
    }
    impl for Encoding {
        case Number;
        case Flag;
        case Categories(Vec<String>);
    }
    impl for Schema {
        pub columns: Vec<Column>;
        pub labels: Vec<String>;
        pub tags: Option<String>;
        pub group: Option<String>;
        pub time: Option<String>;
        fn inputs(&Self) -> Vec<String>;
    }
}

// aid_trainer::dataset
released! {
    impl for Example<'_> {
        fn prediction(&Self) -> Prediction<'_>;
        fn is_tagged(&Self, usize) -> bool;
        fn explanations(&Self) -> &[Explanation];
        fn fault(&Self) -> Option<Fault>;
        fn rows(&Self) -> RangeInclusive<usize>;
        fn group(&Self) -> Option<&str>;
        fn time(&Self) -> Option<&str>;
    }
    impl['m] for Examples<'m> {
        fn open(&'m Model, &[PathBuf], &ReadOptions) -> Result<Self, DataError>;
        fn explained(Self, usize) -> Self;
        fn feature_names(&Self) -> Vec<String>;
        fn at_rate(Self, f32) -> Result<Self, DataError>;
        fn has_groups(&Self) -> bool;
        fn has_times(&Self) -> bool;
    }
    impl for Explanation {
        pub label: usize;
        pub source: Source;
        pub features: Vec<(usize, f32)>;
        pub labels: Vec<(usize, f32)>;
    }
    impl for DataOptions {
        pub read: ReadOptions;
        pub window: Option<WindowOptions>;
    }
    impl for DataError {
        case Read(ReadError);
        case Window(WindowError);
        case Predict { place: String, cause: ModelError, .. };
        case Invalid(String);
    }
    impl for Dataset {
        fn read(&[PathBuf], &DataOptions) -> Result<Self, DataError>;
        fn read_for(&[PathBuf], &Model, &ReadOptions) -> Result<Self, DataError>;
        fn with_groups(Self, Vec<u32>) -> Result<Self, DataError>;
        fn examples(&Self) -> usize;
        fn schema(&Self) -> &Schema;
        fn feature_names(&Self) -> Vec<String>;
        fn positives(&Self) -> Vec<usize>;
        fn notices(&Self) -> &[Notice];
    }
}

// aid_trainer::device
released! {
    impl for Board {
        enum Microbit, Mps2An385, Mps2An386, Mps2An505, Virt;
        const ALL: &'static [Self];
        fn name(Self) -> &'static str;
        fn core(Self) -> &'static str;
        fn target(Self) -> &'static str;
    }
    impl for Cost {
        pub instructions: u64;
        pub modelled_cycles: Option<u64>;
    }
    impl for EmulateOptions {
        pub board: Board;
        pub read: ReadOptions;
        pub limit: Option<usize>;
        pub count: Option<usize>;
        pub timeout: Duration;
    }
    impl for Emulation {
        pub examples: usize;
        pub mismatches: Vec<usize>;
        pub layout: Layout;
        pub numbers: Numbers;
        pub flash_bytes: u64;
        pub ram_bytes: u64;
        pub stack_bytes: u64;
        pub counted: usize;
        pub cost: Cost;
        pub worst_push: Option<Cost>;
        pub notices: Vec<Notice>;
    }
    impl for Layout {
        enum Dense, Sparse, Samples;
    }
    impl for Numbers {
        enum Floats, Integers;
        match Floats | Integers;
    }
    impl for DeviceError {
        case Data(DataError);
        case NoExamples(String);
        case File { path: PathBuf, source: io::Error };
        case NoCache;
        case Missing { what: String, remedy: String };
        case Program { program: String, output: String };
        case TooBig { board: Board, region: Region, needed: u64, available: u64 };
        case Elf(String);
        case Firmware { board: Board, reason: String };
        case Log(String);
        case Deadline(Duration);
    }
    impl for Region {
        enum Flash, Ram;
        match Flash | Ram;
    }
}

// aid_trainer::export
released! {
    impl for ExportError {
        case Data(DataError);
        case Model(ModelError);
        case Device(DeviceError);
        case NoExamples;
        case Target(String);
        case Foreign(PathBuf);
        case NotEmpty(PathBuf);
        case Write { path: PathBuf, source: io::Error };
    }
    impl for ProjectOptions {
        pub board: Board;
        pub model: Option<Model>;
        pub data: Vec<PathBuf>;
        pub read: ReadOptions;
    }
    impl for Language {
        enum Rust, C;
    }
    impl for ExportOptions {
        pub language: Language;
        pub name: String;
        pub target: Option<String>;
        pub runtime: Option<PathBuf>;
        pub self_test: Vec<PathBuf>;
        pub cases: usize;
        pub read: ReadOptions;
    }
    impl for Exported {
        pub paths: Vec<PathBuf>;
        pub notices: Vec<Notice>;
    }
}

// aid_trainer::folds
released! {
    impl for FoldRule {
        enum Groups, TimeBlocks, Stratified, Shuffled;
        fn name(Self) -> &'static str;
    }
    impl for FoldError {
        case TooFewFolds(usize);
        case TooFewExamples(usize);
        case AllOverlap;
    }
}

// aid_trainer::measure
released! {
    impl for LabelScores {
        pub support: usize;
        pub precision: f64;
        pub recall: f64;
        pub f1: f64;
        pub false_alarms: f64;
    }
    impl for Measure {
        enum Precision, Recall, F1, Jaccard, Hamming, ZeroOne, MicroF1, MacroF1, OneError, Coverage,
            RankingLoss, AveragePrecision;
        const ALL: &'static [Self];
        const OF_SETS: &'static [Self];
        const OF_RANKINGS: &'static [Self];
        fn name(Self) -> &'static str;
        fn title(Self) -> &'static str;
        fn is_loss(Self) -> bool;
        fn is_share(Self) -> bool;
    }
    impl for Target {
        enum F1, Jaccard, Hamming, ZeroOne, MacroF1;
        const ALL: &'static [Self];
        fn measure(Self) -> Measure;
    }
    impl for Scores {
        fn mean(&Self, Measure) -> Option<f64>;
        fn spread(&Self, Measure) -> Option<f64>;
        fn examples(&Self) -> usize;
        fn folds(&Self) -> usize;
        fn labels(&Self) -> Vec<LabelScores>;
        fn micro_mean(&Self) -> LabelScores;
        fn macro_mean(&Self) -> LabelScores;
    }
}

// aid_trainer::model
released! {
    impl for ModelError {
        case Read { path: PathBuf, source: io::Error };
        case Write { path: PathBuf, source: io::Error };
        case File { path: PathBuf, reason: LoadError };
        case Bytes(LoadError);
        case Input(PredictError);
        case NotFinite(String);
        case NotInteger;
        case FloatOnly(&'static str);
        case Diverged;
        case TooLarge;
    }
    impl['m] for Predictor<'m> {
        fn predict<'s>(&'s mut Self, &[f32]) -> Result<Prediction<'s>, ModelError>;
        fn predict_integers<'s>(&'s mut Self, &[i32]) -> Result<Prediction<'s>, ModelError>;
    }
    impl for Weights {
        enum F32, I16, I8;
        const ALL: &'static [Self];
        fn name(Self) -> &'static str;
    }
    impl for Model {
        fn from_bytes(&[u8]) -> Result<Self, ModelError>;
        fn is_model(&[u8]) -> bool;
        fn bytes(&Self) -> &[u8];
        fn schema(&Self) -> &Schema;
        fn schema_hash(&Self) -> u32;
        fn method(&Self) -> Method;
        fn weights(&Self) -> Weights;
        fn features(&Self) -> usize;
        fn parts(&Self) -> Vec<Part>;
        fn prototypes(&Self) -> usize;
        fn ram_bytes(&Self) -> usize;
        fn predictor(&Self) -> Predictor<'_>;
        fn fills(&Self) -> Vec<bool>;
    }
}

// aid_trainer::read
released! {
    impl for ReadError {
        fn file(&Self) -> &str;
        fn line(&Self) -> Option<u64>;
        fn column(&Self) -> Option<&str>;
    }
    impl for BlankLabel {
        enum Unknown, No;
    }
    impl for Decimal {
        enum Point, Comma;
    }
    impl for HeaderLine {
        case At(u64);
        case Absent;
    }
    impl for LabelColumns {
        case Named(Vec<String>);
        case First(usize);
        case Last(usize);
    }
    impl for ReadOptions {
        pub labels: Option<LabelColumns>;
        pub labels_xml: Option<PathBuf>;
        pub tags: Option<String>;
        pub tag_separator: Option<char>;
        pub blank_label: Option<BlankLabel>;
        pub ignore: Vec<String>;
        pub numbers: Vec<String>;
        pub categories: Vec<String>;
        pub group: Option<String>;
        pub time: Option<String>;
        pub separator: Option<char>;
        pub decimal: Option<Decimal>;
        pub header: Option<HeaderLine>;
        pub sheet: Option<String>;
    }
    impl for ColumnSummary {
        pub name: String;
        pub role: Role;
        pub missing: usize;
        pub range: Option<RangeInclusive<f64>>;
    }
    impl for Omission {
        enum Ignored, Empty, Constant, Unnamed, Identifier, Date;
    }
    impl for Role {
        case Feature(Encoding);
        case Label;
        case Tags;
        case Group;
        case Time;
        case LeftOut(Omission);
    }
    impl for Summary {
        pub format: String;
        pub schema: Schema;
        pub columns: Vec<ColumnSummary>;
        pub rows: usize;
        pub unlabelled: usize;
        pub positives: Vec<usize>;
        pub groups: Option<usize>;
        pub notices: Vec<Notice>;
        fn read(&[PathBuf], &ReadOptions) -> Result<Self, ReadError>;
    }
}

// aid_trainer::rivals
released! {
    impl for Refusal {
        case TooManyLabels { method: Method, labels: usize };
        case ChainOrder { last: usize };
        case Vote(f32);
        case Smoothing(f64);
    }
    impl for RivalOptions {
        pub chain_order: Vec<usize>;
        pub chains: NonZeroUsize;
        pub vote: f32;
        pub subset_size: NonZeroUsize;
        pub subsets: Option<NonZeroUsize>;
        pub neighbours: NonZeroUsize;
        pub smoothing: f64;
    }
}

// aid_trainer::window
released! {
    impl for WindowError {
        case Options(String);
        case StoppedClock;
        case RateConflict { stated: f32, measured: f32, .. };
        case MixedRates { place: String, found: f32, usual: f32, .. };
        case OtherRate { place: String, found: f32, expected: f32, .. };
        case TooShort { window: usize, longest: usize, advice: &'static str, .. };
        case Oversized(String);
        case AllLeftOut(String);
    }
    impl for Bands {
        case Even(u8);
        case Edges(Vec<f32>);
    }
    impl for Feature {
        enum Mean, Deviation, Minimum, Maximum, Rms, Slope, Crossings, Segments, Bands;
        const ALL: &'static [Self];
        fn name(Self) -> &'static str;
    }
    impl for Labelling {
        enum Majority, Last, Any, All, Steady;
        const ALL: &'static [Self];
        fn name(Self) -> &'static str;
    }
    impl for WindowOptions {
        pub length: usize;
        pub stride: Option<usize>;
        pub labelling: Labelling;
        pub features: Option<Vec<Feature>>;
        pub segments: Option<u8>;
        pub bands: Option<Bands>;
        pub zero_levels: Vec<f32>;
        pub rate: Option<f32>;
        pub max_step: Option<f32>;
        pub debounce: (u8, u8);
        fn new(usize) -> Self;
    }
    impl for Outline {
        pub length: usize;
        pub stride: usize;
        pub rate: Option<f32>;
        pub channels: usize;
        pub sample_type: &'static str;
        pub labelling: &'static str;
        pub statistics: Vec<&'static str>;
        pub segments: usize;
        pub bands: usize;
        pub debounce: (u8, u8);
        pub ram_bytes: usize;
        pub needs_trigger: Option<bool>;
        fn of(&Model) -> Option<Self>;
        fn lines(&Self) -> Vec<(&'static str, String)>;
    }
}

implements!([Auto] for Example);
implements!([Auto + Clone + Debug] for Evaluation, Comparison, Dataset, Emulation, Exported,
    Predictor, Summary);
implements!([Auto + Clone + Debug + Default] for EvaluateOptions, TableOptions, CompareOptions,
    EmulateOptions, ProjectOptions, ExportOptions, Scores);
implements!([Auto + Clone + Debug + Default + PartialEq] for TrainOptions, Schema, DataOptions,
    ReadOptions, RivalOptions);
implements!([Auto + Clone + Debug + Display + Eq] for Notice);
implements!([Auto + Clone + Debug + Eq] for LabelColumns);
implements!([Auto + Clone + Debug + PartialEq] for FalseAlarmCap, Column, Encoding, Explanation,
    Model, ColumnSummary, Role, Bands, WindowOptions);
implements!([Auto + Clone + Debug + PartialEq] for Outline);
implements!([Auto + Clone + Eq + Error] for UnknownBoard, FoldError);
implements!([Auto + Clone + Error] for UnknownMethod, OptionsError, UnknownMeasure, UnknownWeights,
    InvalidLabelColumns);
implements!([Auto + Clone + Error + PartialEq] for Refusal, WindowError);
implements!([Auto + Copy + Debug + PartialEq] for LabelScores);
implements!([Auto + Debug] for Trained);
implements!([From<DataError>] for DeviceError, ExportError);
implements!([From<DeviceError>] for ExportError);
implements!([From<FoldError>] for TrainError);
implements!([From<ModelError>] for TrainError, ExportError);
implements!([From<OptionsError>] for TrainError);
implements!([From<ReadError>] for DataError);
implements!([From<Refusal>] for TrainError);
implements!([From<WindowError>] for DataError);
implements!([FromStr<Err = InvalidLabelColumns>] for LabelColumns);
implements!([FromStr<Err = UnknownBoard>] for Board);
implements!([FromStr<Err = UnknownMeasure>] for Measure, Target);
implements!([FromStr<Err = UnknownMethod>] for Method);
implements!([FromStr<Err = UnknownWeights>] for Weights);
implements!([Plain] for Aggregate, Layout, Numbers, BlankLabel, Decimal, HeaderLine, Omission,
    Feature);
implements!([Plain + Default] for Fill, Protocol, Rounds, Format, Cost, Language);
implements!([Plain + Default + Display] for Labelling);
implements!([Plain + Default + Display + Hash] for Target, Weights);
implements!([Plain + Default + Display + Hash + Ord] for Method);
implements!([Plain + Display] for Region, FoldRule);
implements!([Plain + Display + Hash] for Board);
implements!([Plain + Display + Hash + Ord] for Measure);
implements!([Send + Unpin] for Examples);
implements!([Threads + Error] for TrainError, CompareError, DataError, DeviceError, ExportError,
    ModelError, ReadError);
implements!([Progress] for ());
implements!([Sync] for &dyn Progress);

/// A program may leave out both methods, and needs no trait but `Sync`.
struct Silent(std::sync::MutexGuard<'static, ()>);

impl Progress for Silent {}

struct Listening;

impl Progress for Listening {
    fn begin(&self, _: &str, _: u64) {}
    fn advance(&self, _: u64) {}
}

// A function pointer cannot state `impl Trait`, so these signatures are called.

fn open(path: impl AsRef<Path>) -> Result<Model, ModelError> {
    Model::open(path)
}

fn save(model: &Model, path: impl AsRef<Path>) -> Result<(), ModelError> {
    model.save(path)
}

fn save_firmware(emulation: &Emulation, path: impl AsRef<Path>) -> Result<(), DeviceError> {
    emulation.save_firmware(path)
}

fn export_to(folder: impl AsRef<Path>, progress: &dyn Progress) -> Result<Exported, ExportError> {
    export(any::<&Model>(), folder, any::<&ExportOptions>(), progress)
}

fn project_in(folder: impl AsRef<Path>, progress: &dyn Progress) -> Result<Exported, ExportError> {
    new_project(folder, any::<&ProjectOptions>(), progress)
}

fn from_examples<X: AsRef<[f32]>, Y: AsRef<[bool]>>(
    features: &[impl AsRef<str>],
    labels: &[impl AsRef<str>],
    examples: impl IntoIterator<Item = (X, Y)>,
) -> Result<Dataset, DataError> {
    Dataset::from_examples::<X, Y>(features, labels, examples)
}

fn try_for_each<E: From<DataError>>(
    examples: Examples,
    visit: impl FnMut(Example) -> Result<(), E>,
) -> Result<Vec<Notice>, E> {
    examples.try_for_each::<E>(visit)
}

fn events(example: &Example) -> impl Iterator<Item = Event> + Auto {
    example.events()
}
