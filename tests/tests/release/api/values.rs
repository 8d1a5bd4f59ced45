//! The released values that a program may compare against, and the macros and features.

use std::process::Command;
use std::time::Duration;

use aid_runtime::stream::{FaultKind, Memory};
use aid_runtime::{MISSING, Model, Source, Weight, WeightType, include_model, memory_for};
use aid_tests::{checkout, golden, succeed};
use aid_trainer::compare::{CompareOptions, TableOptions};
use aid_trainer::dataset::Dataset;
use aid_trainer::device::{Board, EmulateOptions};
use aid_trainer::export::{ExportOptions, Language, ProjectOptions};
use aid_trainer::folds::FoldRule;
use aid_trainer::measure::{Measure, Target};
use aid_trainer::model::Weights;
use aid_trainer::window::{Feature, Labelling, Outline};
use aid_trainer::{
    Aggregate, EvaluateOptions, FalseAlarmCap, Fill, Method, OptionsError, Protocol, Rounds,
    TrainError, TrainOptions, train,
};

/// `ALL` starts with these variants, so a later release may add to its end. Each has its name by
/// every one of the ways in brackets.
macro_rules! assert_names {
    ($type:ident $ways:tt: $($variant:ident $name:literal),+) => {
        assert!($type::ALL.starts_with(&[$($type::$variant),+]), "{:?}", $type::ALL);
        $(assert_names!($ways $type::$variant, $name);)+
    };
    ([$($way:ident),+] $value:expr, $name:literal) => { $(assert_names!($way, $value, $name);)+ };
    (parse, $value:expr, $name:literal) => { assert_eq!($name.parse().ok(), Some($value)) };
    ($method:ident, $value:expr, $name:literal) => { assert_eq!($value.$method(), $name) };
}

#[test]
fn enums_keep_their_names_and_their_order() {
    assert_names!(Method [name, to_string, parse]:
        Br "br", Aid "aid", AidP "aid-p", AidYp "aid-yp", Sta "sta", StaY "sta-y", StaP "sta-p",
        Cc "cc", Ecc "ecc", Pcc "pcc", Epcc "epcc", Lp "lp", Rakel "rakel", Mlknn "mlknn",
        Iblr "iblr");
    assert_names!(Measure [name, to_string, parse]:
        Precision "precision", Recall "recall", F1 "f1", Jaccard "jaccard", Hamming "hamming",
        ZeroOne "zero_one", MicroF1 "micro_f1", MacroF1 "macro_f1", OneError "one_error",
        Coverage "coverage", RankingLoss "ranking_loss", AveragePrecision "average_precision");
    assert_eq!(Measure::OF_SETS, &Measure::ALL[..6]);
    assert_eq!(Measure::OF_RANKINGS, &Measure::ALL[8..12]);
    assert_names!(Target [to_string, parse]:
        F1 "f1", Jaccard "jaccard", Hamming "hamming", ZeroOne "zero_one", MacroF1 "macro_f1");
    assert_names!(Weights [name, to_string, parse]: F32 "f32", I16 "i16", I8 "i8");
    assert_names!(Feature [name]:
        Mean "mean", Deviation "deviation", Minimum "min", Maximum "max", Rms "rms", Slope "slope",
        Crossings "crossings", Segments "segments", Bands "bands");
    assert_names!(Labelling [name, to_string]:
        Majority "majority", Last "last", Any "any", All "all", Steady "steady");
    assert_names!(Board [name, to_string, parse]:
        Microbit "microbit", Mps2An385 "mps2-an385", Mps2An386 "mps2-an386",
        Mps2An505 "mps2-an505", Virt "virt");
    assert_names!(Board [core]:
        Microbit "Cortex-M0", Mps2An385 "Cortex-M3", Mps2An386 "Cortex-M4F",
        Mps2An505 "Cortex-M33", Virt "RV32IMAC");
    assert_names!(Board [target]:
        Microbit "thumbv6m-none-eabi", Mps2An385 "thumbv7m-none-eabi",
        Mps2An386 "thumbv7em-none-eabihf", Mps2An505 "thumbv8m.main-none-eabihf",
        Virt "riscv32imac-unknown-none-elf");

    use FoldRule::{Groups, Shuffled, Stratified, TimeBlocks};
    let rules = [Groups, TimeBlocks, Stratified, Shuffled].map(FoldRule::name);
    assert_eq!(rules, ["groups", "time_blocks", "stratified", "shuffled"]);
}

#[test]
fn the_runtime_keeps_its_constants_and_names() {
    use Source::{Both, Dependent, Independent, LabelSet};
    assert_eq!(MISSING, i32::MIN);
    assert_eq!(
        [Independent, Dependent, Both, LabelSet].map(|it| it as u8),
        [1, 2, 3, 4]
    );

    let types = [f32::TYPE, i16::TYPE, i8::TYPE];
    assert_eq!(types, [WeightType::F32, WeightType::I16, WeightType::I8]);
    assert_eq!(types.map(WeightType::name), ["f32", "i16", "i8"]);
    assert_eq!(WeightType::default(), WeightType::F32);

    // `aid predict` prints these as the kind of a sensor fault.
    let faults = [FaultKind::Missing, FaultKind::Stuck, FaultKind::OutOfRange];
    assert_eq!(
        faults.map(|it| it.to_string()),
        ["missing", "stuck", "out of range"]
    );
}

#[test]
fn the_macros_give_the_released_types() {
    static TABLE: Model<5, 3, i8> = include_model!("../../../golden/v1/table-i8.aid");
    static FLOATS: Model<60, 3> = aid_runtime::include_model!("../../../golden/v1/log-f32.aid",);
    const INTEGERS: Model<60, 3, i16> = include_model!("../../../golden/v1/log-i16.aid");
    let floats: Memory<f32, 3, 236, 8> = memory_for!(FLOATS);
    let integers: Memory<i32, 3, 254, 8> = aid_runtime::memory_for!(INTEGERS,);

    assert_eq!(TABLE.file().bytes(), golden::open("table-i8").bytes());
    assert_eq!([size_of_val(&floats), size_of_val(&integers)], [1888, 2032]);
}

#[test]
fn the_runtime_keeps_its_features() {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["metadata", "--no-deps", "--offline", "--format-version=1"]);
    let metadata = succeed(cargo.current_dir(checkout())).json();
    let mut packages = metadata["packages"].as_array().unwrap().iter();
    let features = &packages.find(|it| it["name"] == "aid-runtime").unwrap()["features"];
    for feature in ["c", "defmt", "dsp", "update"] {
        assert!(features.get(feature).is_some(), "{feature}: {features}");
    }
}

#[test]
fn options_keep_their_defaults() {
    let training = TrainOptions::default();
    assert_eq!(
        (training.protocol, training.rounds),
        (Protocol::Tuned, Rounds::Once)
    );
    assert_eq!(
        (training.optimize, training.aggregate, training.c),
        (None, None, None)
    );
    assert_eq!((training.basis, training.prune, training.seed), (0, 0.0, 0));
    assert_eq!(
        (training.weights, training.fill),
        (Weights::F32, Fill::WhereSeen)
    );
    assert_eq!(Method::default(), Method::Aid);

    let evaluate = EvaluateOptions::default();
    assert_eq!(
        (evaluate.methods, evaluate.folds),
        (vec![Method::Br, Method::Aid], 10)
    );
    let rivals = evaluate.rivals;
    assert_eq!(
        (rivals.vote, rivals.subset_size.get(), rivals.subsets),
        (0.5, 3, None)
    );
    let compare = CompareOptions::default();
    assert!(compare.evaluate.methods.starts_with(&Method::ALL[..15]));
    assert!(compare.measures.starts_with(&Measure::ALL[..12]));
    assert_eq!((compare.alpha, compare.cache), (0.05, None));
    assert_eq!(TableOptions::default().alpha, 0.05);

    let emulate = EmulateOptions::default();
    assert_eq!(
        (emulate.board, emulate.timeout),
        (Board::Mps2An386, Duration::from_secs(30))
    );
    let export = ExportOptions::default();
    assert_eq!(
        (export.language, &*export.name, export.cases),
        (Language::Rust, "model", 3)
    );
    assert_eq!(ProjectOptions::default().board, Board::Microbit);
}

#[test]
fn an_options_error_names_the_option_as_the_release_did() {
    let examples = (0..20u8).map(|x| ([f32::from(x)], [x > 9]));
    let dataset = Dataset::from_examples(&["x"], &["y"], examples).unwrap();
    let refusal = |method, setting: fn(&mut TrainOptions), change: fn(&mut TrainOptions)| {
        let mut options = TrainOptions::default();
        setting(&mut options);
        change(&mut options);
        match train(&dataset, method, &options, &()) {
            Err(TrainError::Options(error)) => error,
            other => panic!("{other:?}"),
        }
    };
    macro_rules! assert_refused {
        ($method:ident, $setting:expr, $change:expr, $error:pat) => {
            let error = refusal(Method::$method, $setting, $change);
            assert!(matches!(error, $error), "{error:?}");
        };
    }
    use OptionsError::*;
    type Change = fn(&mut TrainOptions);
    let usual: Change = |_| ();
    let paper: Change = |it| it.protocol = Protocol::Paper;
    let integers: Change = |it| it.weights = Weights::I16;
    let optimize: Change = |it| it.optimize = Some(Target::F1);
    let aggregate: Change = |it| it.aggregate = Some(Aggregate::And);
    let cap: Change = |it| it.false_alarm_caps = vec![FalseAlarmCap::new(None, 0.1)];
    let basis: Change = |it| it.basis = 4;
    let repeat: Change = |it| it.rounds = Rounds::UntilStable;
    let prune: Change = |it| it.prune = 0.5;

    assert_refused!(Aid, paper, optimize, NotInPaper("--optimize"));
    assert_refused!(Aid, paper, aggregate, NotInPaper("--aggregate"));
    assert_refused!(Aid, paper, cap, NotInPaper("--max-false-alarms"));
    assert_refused!(Aid, paper, basis, NotInPaper("--basis"));
    assert_refused!(Aid, paper, repeat, NotInPaper("--repeat"));
    assert_refused!(Aid, paper, prune, NotInPaper("--prune"));
    assert_refused!(Aid, integers, basis, NeedsFloats("--basis"));
    assert_refused!(AidP, integers, usual, NeedsFloats("--method aid-p"));
    assert_refused!(AidP, usual, repeat, CannotRepeat(Method::AidP));
    assert_refused!(Br, usual, aggregate, NeedsDependent("--aggregate"));
    assert_refused!(Br, usual, repeat, NeedsDependent("--repeat"));
    assert_refused!(Br, usual, prune, NeedsDependent("--prune"));
    assert_refused!(Cc, usual, usual, Baseline(Method::Cc));

    let ranges: [(Change, _); 4] = [
        (|it| it.c = Some(0.0), ("--c", 0.0, "from 1e-12 to 1e12")),
        (|it| it.prune = 2.0, ("--prune", 2.0, "from 0 to 1")),
        (|it| it.basis = 4097, ("--basis", 4097.0, "at most 4096")),
        (
            |it| it.false_alarm_caps = vec![FalseAlarmCap::new(None, 2.0)],
            ("--max-false-alarms", 2.0, "from 0 to 1"),
        ),
    ];
    for (change, released) in ranges {
        match refusal(Method::Aid, usual, change) {
            OutOfRange {
                flag, value, range, ..
            } => assert_eq!((flag, value, range), released),
            other => panic!("{other:?}"),
        }
    }

    let mut options = EvaluateOptions::default();
    (options.methods, options.training.weights) = (vec![Method::StaP], Weights::I8);
    let error = aid_trainer::evaluate(&dataset, &options, &()).unwrap_err();
    assert!(
        matches!(error, TrainError::Options(NeedsFloats("--method sta-p"))),
        "{error:?}"
    );
}

#[test]
fn an_outline_serialises_with_its_released_keys() {
    let outline = serde_json::to_value(Outline::of(&golden::open("log-i16"))).unwrap();
    let released = serde_json::json!({
        "length": 64, "stride": 32, "rate": 800.0, "channels": 3, "sample_type": "i32",
        "labelling": "majority", "statistics": ["mean", "deviation", "min", "max", "rms", "slope"],
        "segments": 6, "bands": 8, "debounce": [2, 2], "ram_bytes": 2032, "needs_trigger": false,
    });
    for (key, value) in released.as_object().unwrap() {
        assert_eq!(&outline[key], value, "{key}");
    }
}
