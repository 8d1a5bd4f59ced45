//! Models that an earlier release wrote still open, and still give the answers that they gave.

use std::fs;

use aid_tests::Desk;
use aid_tests::golden::{self, MODELS};
use aid_trainer::dataset::{DataError, Examples};

fn kept(name: &str) -> String {
    fs::read_to_string(golden::path(name)).unwrap()
}

#[test]
fn each_kept_model_gives_its_kept_tags_and_probabilities() {
    for name in MODELS {
        let args = [
            "predict",
            &golden::file(name),
            &golden::data(name),
            "--scores",
        ];
        let printed = Desk::default().aid(&args);
        assert_eq!(printed.out, kept(&format!("{name}.tags.csv")), "{name}");
    }
}

/// A probability near 0 or 1 hides most of its sum's bits.
#[test]
fn each_kept_model_gives_the_kept_bits_of_its_sums() {
    for name in MODELS {
        let (model, mut lines) = (golden::open(name), String::new());
        let examples = Examples::open(&model, &[golden::data(name).into()], &Default::default());
        let read = examples.unwrap().try_for_each(|example| {
            let bits = example.prediction().sum_bits();
            let words: Vec<_> = bits.iter().map(|word| format!("{word:08x}")).collect();
            lines += &(words.join(" ") + "\n");
            Ok::<_, DataError>(())
        });
        read.unwrap();
        assert_eq!(lines, kept(&format!("{name}.sums")), "{name}");
    }
}
