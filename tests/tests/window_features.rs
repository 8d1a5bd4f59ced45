//! The features that a trained model's stream computes, against NumPy's.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::process::Command;

use aid_runtime::ModelFile;
use aid_runtime::stream::{Plan, Sample, Stream};
use aid_tests::{Desk, checkout, skip, succeed};
use aid_trainer::device::Board;
use aid_trainer::model::Model;
use aid_trainer::window::Feature;
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

const CROSSINGS: usize = 6;
const FIRST_BAND: usize = 14;

/// A feature in its channel's unit, which for a band is the RMS of that part of the signal.
fn in_units(index: usize, feature: f64) -> f64 {
    if index / 3 < FIRST_BAND {
        feature
    } else {
        (feature / 2.0).exp2()
    }
}

/// A tone about 100, noise on a ramp, and a tone with a small spread on `offset`.
fn samples(offset: f32) -> Vec<[f32; 3]> {
    let mut random = ChaCha8Rng::seed_from_u64(1);
    let sample = |t: u16| {
        let (t, noise) = (f32::from(t), random.random_range(-1.0..1.0f32));
        let tone = 100.0 + 900.0 * (0.9 * t).sin() + 30.0 * noise;
        [
            tone,
            t - 700.0 + 400.0 * noise,
            offset + 4.0 * (2.1 * t).sin(),
        ]
    };
    (0..1500).map(sample).collect()
}

/// A desk with the samples as `log.csv`, and `m.aid` trained on it.
fn trained(samples: &[[f32; 3]], flags: &str) -> (Desk, Model) {
    let (desk, mut log) = (Desk::default(), String::from("a,b,c,late\n"));
    for (t, [a, b, c]) in samples.iter().enumerate() {
        writeln!(log, "{a},{b},{c},{}", u8::from(t > 700)).unwrap();
    }
    desk.write("log.csv", log);
    desk.run(&format!(
        "train log.csv -o m.aid --labels late --c 1 --zero-level 100 {flags}"
    ));
    let model = Model::open(desk.path("m.aid")).unwrap();
    (desk, model)
}

/// What an oracle prints, unless Python lacks its libraries.
fn oracle(desk: &Desk, name: &str, args: &str) -> Option<Vec<u8>> {
    let has_libraries = Command::new("python3")
        .args(["-c", "import numpy, scipy"])
        .output();
    if !has_libraries.is_ok_and(|output| output.status.success()) {
        skip("python3 lacks NumPy or SciPy");
        return None;
    }
    let mut python = Command::new("python3");
    python.arg(checkout().join("tests/oracles").join(name));
    Some(
        succeed(python.args(args.split(' ')).current_dir(desk.path("")))
            .out
            .into(),
    )
}

/// Trains on the samples, and gives the model with NumPy's features of each window.
fn train(samples: &[[f32; 3]], weights: &str) -> Option<(Model, Vec<Vec<f64>>)> {
    let flags = format!(
        "--window 150 --stride 37 --segments 7 --bands 8 --weights {weights} \
         --features mean,deviation,min,max,rms,slope,crossings"
    );
    let (desk, model) = trained(samples, &flags);
    let numpy = oracle(&desk, "window_features.py", "log.csv 3 150 37 7 100 64 8")?;
    Some((model, serde_json::from_slice(&numpy).unwrap()))
}

fn features<S: Sample>(model: &Model, samples: impl Iterator<Item = [S; 3]>) -> Vec<Vec<S>> {
    let plan = Plan::of(ModelFile::from_bytes(model.bytes()).unwrap()).unwrap();
    let mut memory = vec![0; plan.memory_words()];
    let mut stream = Stream::new(plan, &mut memory).unwrap();
    let push = |sample: [S; 3]| Some(stream.push(&sample).unwrap()?.features.to_vec());
    samples.filter_map(push).collect()
}

#[test]
fn f32_features_agree_with_numpy_even_on_a_large_offset() {
    let samples = samples(1e6);
    let Some((model, numpy)) = train(&samples, "f32") else {
        return;
    };
    let ours = features(&model, samples.into_iter());
    assert_eq!((ours.len(), ours[0].len()), (numpy.len(), numpy[0].len()));
    for (ours, numpy) in ours.iter().zip(&numpy) {
        for (index, (&found, &expected)) in ours.iter().zip(numpy).enumerate() {
            let [found, expected] = [f64::from(found), expected].map(|x| in_units(index, x));
            // The result's own rounding, and a few millionths of the channel's deviation.
            let tolerance = 2e-7 * expected.abs() + 3e-6 * numpy[3 + index % 3];
            assert!(
                (found - expected).abs() <= tolerance,
                "feature {index}: {found} for {expected}"
            );
        }
    }
}

#[test]
fn integer_features_agree_with_numpy_to_a_hundredth_of_a_count() {
    let samples: Vec<_> = samples(4000.0)
        .iter()
        .map(|sample| sample.map(f32::round))
        .collect();
    let Some((model, numpy)) = train(&samples, "i16") else {
        return;
    };
    let ours = features(
        &model,
        samples.iter().map(|sample| sample.map(|x| x as i32)),
    );
    assert_eq!((ours.len(), ours[0].len()), (numpy.len(), numpy[0].len()));
    for (ours, numpy) in ours.iter().zip(&numpy) {
        for (index, (&found, &expected)) in ours.iter().zip(numpy).enumerate() {
            let (found, slack) = match index / 3 {
                CROSSINGS => (f64::from(found), 0.0),
                // The logarithm has 8 fraction bits, and is of a square with 16.
                FIRST_BAND.. => (f64::from(found) / 256.0 - 16.0, 0.002),
                _ => (f64::from(found) / 256.0, 0.0),
            };
            let [found, expected] = [found, expected].map(|x| in_units(index, x));
            let tolerance = 0.01 + slack * expected;
            assert!(
                (found - expected).abs() <= tolerance,
                "feature {index}: {found} for {expected}"
            );
        }
    }
}

/// The flags for every kind of feature of every source.
fn every_kind(weights: &str) -> String {
    let kinds = Feature::ALL.iter().chain(Feature::BUFFERED);
    let kinds = Vec::from_iter(kinds.map(|kind| kind.name())).join(",");
    format!(
        "--rate 2000 --window 270 --stride 170 --segments 2 --bands 2 --features {kinds} --weights {weights}"
    )
}

fn whole_samples() -> Vec<[f32; 3]> {
    samples(4000.0)
        .iter()
        .map(|sample| sample.map(f32::round))
        .collect()
}

#[test]
fn every_listed_feature_agrees_with_numpy_in_f32_and_in_integers() {
    let samples = whole_samples();
    for weights in ["f32", "i16"] {
        let (desk, model) = trained(&samples, &every_kind(weights));
        let Some(numpy) = oracle(&desk, "listed_features.py", "m.aid log.csv") else {
            return;
        };
        let numpy: Vec<Vec<(String, f64, f64)>> = serde_json::from_slice(&numpy).unwrap();
        let ours = match weights {
            "f32" => Vec::from_iter(
                features(&model, samples.iter().copied())
                    .concat()
                    .into_iter()
                    .map(f64::from),
            ),
            _ => {
                let counts = samples.iter().map(|sample| sample.map(|x| x as i32));
                features(&model, counts)
                    .concat()
                    .into_iter()
                    .map(f64::from)
                    .collect()
            }
        };
        assert_eq!((numpy.len(), ours.len()), (8, 8 * numpy[0].len()));
        let mut formulas = BTreeSet::new();
        for (index, (found, (formula, expected, one))) in
            ours.iter().zip(numpy.concat()).enumerate()
        {
            let tolerance = match (weights, formula.as_str()) {
                (_, "crossings" | "above" | "mean crossings") => 0.0,
                ("f32", _) => 1e-3,
                // Sixteen logarithms with 8 fraction bits, and each product, are rounded down.
                (_, "cepstrum") => 32.0 / 256.0,
                (_, "skewness" | "autocorrelation" | "correlation") => 0.004,
                // A frame's mean is rounded, which leaks up to half of the last bit into bin 1.
                (_, "band") => 0.02 + 2.0 * (1.0 + 0.5 / (expected / 512.0).exp2()).log2(),
                _ => 0.02,
            };
            let error = (found - expected).abs() / one;
            assert!(
                error <= tolerance,
                "{weights}, {formula} at {index}: {found} for {expected}"
            );
            formulas.insert(formula);
        }
        assert_eq!(formulas.len(), 17);
        let names = aid_trainer::window::WindowInfo::of(&model)
            .unwrap()
            .features;
        for source in ["|a, b, c| ", "(a + b) ", "(a - b) ", "c envelope "] {
            assert!(
                names.iter().any(|name| name.starts_with(source)),
                "{source}"
            );
        }
    }
}

#[test]
fn every_listed_feature_has_the_hosts_bits_on_every_board() {
    assert_bits_on_boards(|board, weights| weights != "f32" || board.has_fpu());
}

#[test]
#[ignore = "slow: it traces millions of instructions"]
fn so_it_has_with_floats_in_software() {
    assert_bits_on_boards(|board, weights| weights == "f32" && !board.has_fpu());
}

fn assert_bits_on_boards(is_tried: fn(Board, &str) -> bool) {
    let mut samples = whole_samples();
    for weights in ["f32", "i16"] {
        let (desk, _) = trained(&samples, &every_kind(weights));
        for board in Board::ALL.iter().filter(|&&board| is_tried(board, weights)) {
            let run = desk
                .run(&format!(
                    "emulate m.aid log.csv --board {board} --count 1 --json"
                ))
                .json();
            assert_eq!([&run["examples"], &run["mismatches"]], [8, 0], "{board}");
        }
        // The second turn has a gap across the start of a window.
        samples[165..175]
            .iter_mut()
            .for_each(|sample| sample[1] = f32::NAN);
    }
}
