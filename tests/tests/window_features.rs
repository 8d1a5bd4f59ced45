//! The features that a trained model's stream computes, against NumPy's.

use std::fmt::Write;
use std::process::Command;

use aid_runtime::ModelFile;
use aid_runtime::stream::{Plan, Sample, Stream};
use aid_tests::{Desk, checkout, skip};
use aid_trainer::model::Model;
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

/// Trains on the samples, and gives the model with NumPy's features of each window.
fn train(samples: &[[f32; 3]], weights: &str) -> Option<(Model, Vec<Vec<f64>>)> {
    let (desk, mut log) = (Desk::default(), String::from("a,b,c,late\n"));
    for (t, [a, b, c]) in samples.iter().enumerate() {
        writeln!(log, "{a},{b},{c},{}", u8::from(t > 700)).unwrap();
    }
    desk.write("log.csv", log);
    let numpy = Command::new("python3")
        .arg(checkout().join("tests/oracles/window_features.py"))
        .arg(desk.path("log.csv"))
        .args("3 150 37 7 100 64 8".split(' '))
        .output();
    let Some(numpy) = numpy.ok().filter(|numpy| numpy.status.success()) else {
        skip("python3 with NumPy and SciPy did not run");
        return None;
    };
    let command = format!(
        "train log.csv -o m.aid --labels late --window 150 --stride 37 --segments 7 --bands 8 \
         --features mean,deviation,min,max,rms,slope,crossings --zero-level 100 --weights {weights}"
    );
    desk.aid(&command.split(' ').collect::<Vec<_>>());
    let model = Model::open(desk.path("m.aid")).unwrap();
    Some((model, serde_json::from_slice(&numpy.stdout).unwrap()))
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
