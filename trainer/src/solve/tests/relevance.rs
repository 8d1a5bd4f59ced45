//! The penalty that goes by each feature's correlation with the label.

use ndarray::{Array2, s};

use super::{Kind, Sample, flatten, norm};
use crate::solve::{Fit, Penalty, Search};

#[test]
fn an_inner_model_learns_nothing_from_the_labels_that_it_is_tested_on() {
    let sample = Sample::new(Kind::Plain, (100, 40), 1);
    let (mut problems, splits) = (sample.problems(), sample.splits());
    for &row in &splits[0].test {
        problems[1].target[row] ^= true;
    }
    let fits = sample.fit_under(
        Penalty::ByRelevance,
        &problems,
        Search::FixedOnFolds(1.0, &splits),
    );
    assert_eq!(fits[0].inner[0], fits[1].inner[0]);
    assert_ne!(fits[0].inner[1], fits[1].inner[1]);
}

#[test]
fn two_telling_features_are_found_among_many_that_say_nothing() {
    let x = Sample::new(Kind::Plain, (2100, 120), 1).x;
    let labels = Array2::from_shape_fn((2100, 1), |(i, _)| f32::from(x[[i, 7]] > x[[i, 70]]));
    let (seen, unseen) = (s![..100, ..], s![100.., ..]);
    let [seen, unseen] = [seen, unseen].map(|rows| {
        let (x, labels) = (x.slice(rows), labels.slice(rows));
        Sample::with(Kind::Plain, x.to_owned(), labels.to_owned())
    });
    let test = unseen.plain(&unseen.problems()[0], &unseen.all_rows());
    let errors = |fits: Vec<Fit>| {
        let margins = test.x.dot(&flatten(&fits[0].model)) * &test.y;
        margins.iter().filter(|&&margin| margin <= 0.0).count()
    };
    let (problems, splits) = (seen.problems(), seen.splits());
    let even = errors(seen.fit(&problems, Search::LogLoss(&splits)));
    let relevant =
        errors(seen.fit_under(Penalty::ByRelevance, &problems, Search::LogLoss(&splits)));
    assert!(2 * relevant < even, "{relevant} errors against {even}");
}

#[test]
fn where_no_feature_varies_the_penalty_is_even() {
    let labels = Sample::new(Kind::Plain, (60, 3), 2).labels;
    let sample = Sample::with(Kind::Plain, Array2::zeros((60, 3)), labels);
    let problems = sample.problems();
    let even = sample.fit(&problems, Search::Fixed(1.0));
    for (even, fit) in
        even.iter()
            .zip(sample.fit_under(Penalty::ByRelevance, &problems, Search::Fixed(1.0)))
    {
        assert!(norm(&(flatten(&fit.model) - flatten(&even.model))) < 1e-4);
        assert_eq!(fit.unconverged, 0);
    }
}
