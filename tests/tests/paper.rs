//! The paper's protocol gives the scores that it gives on LIBLINEAR.

use std::fs;

use aid_tests::{Desk, data};

/// Each reference score of `set` must be met within `points` of a hundred.
fn meets_the_reference(set: &str, points: f64) {
    let reference = fs::read_to_string(data!("../reference-results.tsv")).unwrap();
    let path = data!(&format!("paper/{set}.arff"));
    let args = [
        "evaluate",
        &path,
        "--protocol",
        "paper",
        "--method",
        "br,aid,aid-p",
        "--json",
    ];
    let ours = Desk::default().aid(&args).json();
    assert_eq!(ours["fold_rule"], "shuffled");

    let rows: Vec<Vec<&str>> = reference
        .lines()
        .map(|line| line.split('\t').collect())
        .collect();
    for method in ["br", "aid", "aid-p"] {
        let row = rows.iter().find(|row| row[..2] == [set, method]).unwrap();
        for measure in ["f1", "jaccard", "hamming"] {
            let column = rows[0].iter().position(|&name| name == measure).unwrap();
            let expected: f64 = row[column].parse().unwrap();
            let found = 100.0 * ours["results"][method][measure].as_f64().unwrap();
            assert!(
                (found - expected).abs() <= points,
                "{method} {measure}: {found} for {expected}"
            );
        }
    }
}

#[test]
fn emotions_meets_the_reference() {
    meets_the_reference("emotions", 2.5);
}

#[test]
fn yeast_meets_the_reference() {
    meets_the_reference("yeast", 1.5);
}

#[test]
fn medical_meets_the_reference() {
    meets_the_reference("medical", 1.5);
}
