//! Models that an earlier release wrote still open, and still give the answers that they gave.

use std::fs;
use std::ops::Range;

use aid_tests::Desk;
use aid_tests::golden::{self, ALARMS, DECISIONS, EXPANDED, LISTED, MODELS};
use aid_trainer::dataset::{DataError, Examples};

fn kept(name: &str) -> String {
    fs::read_to_string(golden::path(name)).unwrap()
}

#[test]
fn each_kept_model_gives_its_kept_tags_and_probabilities() {
    for name in [&MODELS[..], &DECISIONS, &EXPANDED, &LISTED, &ALARMS].concat() {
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
    for name in [&MODELS[..], &DECISIONS, &EXPANDED, &LISTED, &ALARMS].concat() {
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

// Section ids and offsets, from docs/model-format.md and docs/window-format.md.
const DECISION: u8 = 1;
const FEED: usize = 0;
const AGGREGATION: usize = 1;
const RULE: usize = 2;
const PRUNED_LABEL_WEIGHTS: u8 = 5;
const KNOWN_SETS: u8 = 6;
const WINDOW: u8 = 11;
const ALARM_RECORDS: u8 = 16;
const CLUSTERS: u8 = 131;
const STATISTICS: usize = 24;
const ARITHMETIC: usize = 25;
const FIRST_ZERO_LEVEL: usize = 32;

/// Where a section's body lies, found without the product's reader.
fn section(file: &[u8], id: u8) -> Range<usize> {
    let (count, mut rest): (usize, _) = postcard::take_from_bytes(&file[24..]).unwrap();
    for _ in 0..count {
        let ((found, _padding, body), after): ((u8, &[u8], &[u8]), _) =
            postcard::take_from_bytes(rest).unwrap();
        let end = file.len() - after.len();
        if found == id {
            return end - body.len()..end;
        }
        rest = after;
    }
    panic!("there is no section {id}")
}

fn read(name: &str) -> Vec<u8> {
    let file = fs::read(golden::file(name)).unwrap();
    let weights = u8::from(name.ends_with("-i16"));
    assert_eq!(file[4..8], [1, 0, weights, 0], "{name}");
    file
}

/// `inspect` names the part, as it did in the release.
fn assert_needs(name: &str, part: &str) {
    let model = Desk::default().aid(&["inspect", &golden::file(name), "--json"]);
    let parts = &model.json()["parts"];
    assert!(parts.as_array().unwrap().contains(&part.into()), "{name}");
}

/// `file` is the model with one part taken out. If the tags stayed, they would not test that part.
fn assert_changes_a_tag(name: &str, mut file: Vec<u8>) {
    let (contents, checksum) = file.split_last_chunk_mut().unwrap();
    let crc = crc::Crc::<u32>::new(&crc::CRC_32_ISO_HDLC);
    *checksum = crc.checksum(contents).to_le_bytes();
    let desk = Desk::default();
    desk.write("changed.aid", file);
    let tags = |model: &str| desk.aid(&["predict", model, &golden::data(name)]).out;
    assert_ne!(tags("changed.aid"), tags(&golden::file(name)), "{name}");
}

/// The names of a model and of its integer form, if it has one.
fn forms(stem: &str) -> Vec<&'static str> {
    let all = MODELS.into_iter().chain(DECISIONS);
    let forms: Vec<_> = all.filter(|name| name.starts_with(stem)).collect();
    assert_eq!(forms.len(), if stem == "table-aid-p" { 1 } else { 2 });
    forms
}

#[test]
fn each_kept_decision_is_in_its_file_and_gives_other_tags_than_plain_or() {
    const PLAIN_OR: [u8; 3] = [1, 0, 0];
    let decisions = [
        ("table-aid-p", "Probabilities", FEED, 2),
        ("table-repeat", "Repeated", FEED, 3),
        ("table-and", "And", AGGREGATION, 1),
        ("table-h2", "Dependent", AGGREGATION, 3),
        ("table-blend", "Blend", AGGREGATION, 4),
        ("table-one", "AtLeastOne", RULE, 1),
        ("table-known", "BestKnown", RULE, 2),
    ];
    for (stem, part, offset, code) in decisions {
        for name in forms(stem) {
            assert_needs(name, part);
            let mut file = read(name);
            if part == "BestKnown" {
                assert!(!section(&file, KNOWN_SETS).is_empty());
            }
            let start = section(&file, DECISION).start;
            assert_eq!(file[start + offset], code, "{name}");
            file[start + offset] = PLAIN_OR[offset];
            assert_eq!(file[start..][..3], PLAIN_OR, "{name}");
            assert_changes_a_tag(name, file);
        }
    }
}

#[test]
fn the_kept_pruned_label_weights_decide_some_tags() {
    for name in forms("table-pruned") {
        assert_needs(name, "Pruned");
        let mut file = read(name);
        let lists = section(&file, PRUNED_LABEL_WEIGHTS);
        let (count, weights) = file[lists].split_first_chunk_mut().unwrap();
        // Of the six pairs of three labels, only `worn` and `leaking` see each other.
        assert_eq!(u32::from_le_bytes(*count), 2, "{name}");
        weights[..8].fill(0);
        assert_changes_a_tag(name, file);
    }
}

#[test]
fn the_kept_crossings_decide_some_tags() {
    for name in forms("log-crossings") {
        let mut file = read(name);
        let plan = section(&file, WINDOW);
        let plan = &mut file[plan];
        assert_eq!(plan[STATISTICS], 0b100_0001, "the mean and crossings");
        assert_eq!(plan[ARITHMETIC], u8::from(name.ends_with("-i16")), "{name}");
        // The vibration never crosses zero.
        plan[FIRST_ZERO_LEVEL..][..4].fill(0);
        assert_changes_a_tag(name, file);
    }
}

#[test]
fn the_kept_hysteresis_and_counts_each_decide_some_tags() {
    for (name, no_release) in [
        ("log-alarms-f32", f32::INFINITY.to_bits()),
        ("log-alarms-i16", 1 << 30),
    ] {
        for (offset, plain) in [(0, no_release.to_le_bytes()), (4, [1, 1, 0, 0])] {
            let mut file = fs::read(golden::file(name)).unwrap();
            let alarms = section(&file, ALARM_RECORDS);
            (file[alarms].chunks_mut(8))
                .for_each(|alarm| alarm[offset..][..4].copy_from_slice(&plain));
            assert_changes_a_tag(name, file);
        }
    }
}

/// The steps of docs/model-format.md, in floats that hold every number exactly.
#[test]
fn the_kept_flags_of_unfamiliar_rows_are_those_that_the_format_defines() {
    let name = "table-unfamiliar";
    let file = fs::read(golden::file(name)).unwrap();
    let (limit, axes) = file[section(&file, CLUSTERS)].split_first_chunk().unwrap();
    let flag = |row: &Vec<f32>| {
        let mut distances = [0.0; 12];
        for (axis, &x) in axes.chunks(32).zip(row).filter(|(_, x)| x.is_finite()) {
            let fixed = (f64::from(x) * 2_f64.powi((axis[6] as i8).into())).round();
            let origin = f64::from(i32::from_le_bytes(*axis.first_chunk().unwrap()));
            let gain = f64::from(u16::from_le_bytes([axis[4], axis[5]]));
            let at = ((fixed - origin) * gain / 65536.0)
                .floor()
                .clamp(-32768.0, 32767.0);
            for (distance, &centre) in distances.iter_mut().zip(axis[8..].as_chunks().0) {
                *distance += (at - f64::from(i16::from_le_bytes(centre))).powi(2);
            }
        }
        distances
            .iter()
            .all(|&it| it > u32::from_le_bytes(*limit).into())
    };
    let flags = Vec::from_iter(golden::rows(name).iter().map(flag));
    let printed = kept(&format!("{name}.tags.csv"));
    assert!(
        printed
            .lines()
            .skip(1)
            .map(|line| line.ends_with('1'))
            .eq(flags.iter().copied())
    );
    assert!(flags.contains(&true) && flags.contains(&false));
}
