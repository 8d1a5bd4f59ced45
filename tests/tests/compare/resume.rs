//! A comparison does finished work once, and never trusts stale work.

use std::fs;
use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering};

use aid_tests::Desk;
use aid_trainer::compare::{CompareOptions, Comparison, Format};
use aid_trainer::dataset::Dataset;
use aid_trainer::{Method, Progress};

use super::{simulated, words};

/// Counts the models that are fitted, and ends the run by force after `limit` of them.
struct Counter {
    done: AtomicU64,
    limit: u64,
}

impl Progress for Counter {
    fn advance(&self, steps: u64) {
        if self.done.fetch_add(steps, Ordering::Relaxed) + steps > self.limit {
            std::panic::resume_unwind(Box::new("interrupted"));
        }
    }
}

/// Two labels over 240 examples, with `shift` added to one feature of one.
fn dataset(shift: f32) -> Dataset {
    let mut features: Vec<_> = (0..240u8)
        .map(|i| [f32::from(i).sin(), f32::from(i).cos()])
        .collect();
    let labels: Vec<_> = features
        .iter()
        .enumerate()
        .map(|(i, x)| [x[0] > 0.0, i % 3 == 0])
        .collect();
    features[0][0] += shift;
    Dataset::from_examples(
        &["sin", "cos"],
        &["high", "third"],
        features.iter().zip(&labels),
    )
    .unwrap()
}

fn options(desk: &Desk, methods: &[Method]) -> CompareOptions {
    let mut options = CompareOptions::default();
    options.evaluate.methods = methods.to_vec();
    options.evaluate.folds = 4;
    options.evaluate.training.c = Some(1.0);
    options.cache = Some(desk.path("cache"));
    options
}

/// The results, and how many models it took.
fn run(data: &[(&str, &Dataset)], options: &CompareOptions, limit: u64) -> (String, u64) {
    let counter = Counter {
        done: AtomicU64::new(0),
        limit,
    };
    let comparison = Comparison::run(data, options, &counter).unwrap();
    (comparison.render(Format::Json), counter.done.into_inner())
}

fn entries(desk: &Desk, folder: &str) -> Vec<PathBuf> {
    let files = fs::read_dir(desk.path(folder))
        .unwrap()
        .map(|file| file.unwrap().path());
    files
        .filter(|path| path.extension().is_some_and(|ending| ending == "fold"))
        .collect()
}

#[test]
fn an_interrupted_comparison_does_only_what_is_left_and_ends_the_same() {
    let (desk, other_desk, first, second) =
        (Desk::default(), Desk::default(), dataset(0.0), dataset(1.0));
    let data = [("first", &first), ("second", &second)];
    let (whole, work) = run(&data, &options(&other_desk, &[Method::Br]), u64::MAX);
    assert_eq!(work, 2 * 4 * 2);

    let options = options(&desk, &[Method::Br]);
    let interrupted = std::panic::AssertUnwindSafe(|| run(&data, &options, work - 1));
    assert!(std::panic::catch_unwind(interrupted).is_err());
    assert_eq!(run(&data, &options, u64::MAX), (whole.clone(), 2));
    assert_eq!(run(&data, &options, u64::MAX), (whole, 0));
}

#[test]
fn only_what_a_change_affects_is_done_again() {
    let (desk, data) = (Desk::default(), dataset(0.0));
    let work = |data: &Dataset, change: fn(&mut CompareOptions)| {
        let mut options = options(&desk, &[Method::Br, Method::Mlknn]);
        change(&mut options);
        run(&[("data", data)], &options, u64::MAX).1
    };
    let (br, mlknn, cc) = (4 * 2, 4, 4 * 2);
    assert_eq!(work(&data, |_| ()), br + mlknn);
    assert_eq!(work(&data, |options| options.alpha = 0.1), 0);
    assert_eq!(
        work(&data, |options| options
            .evaluate
            .methods
            .insert(0, Method::Cc)),
        cc
    );
    assert_eq!(
        work(&data, |options| options.evaluate.rivals.smoothing = 2.0),
        mlknn
    );
    assert_eq!(
        work(&data, |options| options.evaluate.training.c = Some(2.0)),
        br + mlknn
    );
    assert_eq!(
        work(&data, |options| options.evaluate.training.seed = 1),
        br + mlknn
    );
    assert_eq!(
        work(&data, |options| options.evaluate.folds = 2),
        (br + mlknn) / 2
    );
    assert_eq!(work(&dataset(0.001), |_| ()), br + mlknn);
}

#[test]
fn a_damaged_entry_is_done_again() {
    let (desk, data) = (Desk::default(), dataset(0.0));
    let run = || {
        run(
            &[("data", &data)],
            &options(&desk, &[Method::Mlknn]),
            u64::MAX,
        )
    };
    let (whole, _) = run();
    let entries = entries(&desk, "cache");
    let mut flipped = fs::read(&entries[0]).unwrap();
    flipped[14] ^= 1;
    fs::write(&entries[0], flipped).unwrap();
    fs::write(&entries[1], "").unwrap();
    fs::copy(&entries[3], &entries[2]).unwrap();
    assert_eq!(run(), (whole, 3));
}

#[test]
fn the_command_keeps_its_folds_unless_told_not_to_and_survives_a_bad_folder() {
    let desk = Desk::default();
    desk.write("a.csv", simulated(30, 2, 5));
    let compare = |flags: &str| {
        desk.aid(&words(&format!(
            "compare a.csv --labels y0,y1 --method br,lp --folds 3 {flags}"
        )))
    };
    let uncached = compare("--no-cache");
    assert!(!desk.path(".aid-cache").exists());
    assert_eq!(compare("").out, uncached.out);
    assert_eq!(entries(&desk, ".aid-cache").len(), 2 * 3);

    let blocked = compare("--cache a.csv/folds");
    assert_eq!(blocked.out, uncached.out);
    assert!(
        blocked.err.contains("name another folder (see --cache)"),
        "{}",
        blocked.err
    );
}
