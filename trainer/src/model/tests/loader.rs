//! No file, however broken, gets past the loader to a panic.

use aid_runtime::{ModelView, Parts, Weight};

use super::*;
use crate::data::Row;

const FEATURES: usize = 5;

/// Small models that between them have every section.
fn models() -> Vec<Model> {
    let mut dice = Dice::new(1);
    let model = |round: usize| {
        let weights = Weights::ALL[round % 3];
        let parameters =
            [Dice::any, Dice::expanded][round / 3 % 2](&mut dice, FEATURES, 5, weights);
        let x = dice.matrix((9, FEATURES), -9.0..9.0);
        encode(
            &parameters,
            weights,
            &if round.is_multiple_of(2) {
                x.round()
            } else {
                x
            },
        )
    };
    let models: Vec<_> = (0..24).map(model).collect();
    for part in [
        Part::Basis,
        Part::Hidden,
        Part::Trees,
        Part::Exclusive,
        Part::Pruned,
        Part::BestKnown,
        Part::Fills,
        Part::Fractions,
    ] {
        assert!(
            models.iter().any(|model| model.parts().contains(&part)),
            "{part:?}"
        );
    }
    models
}

pub(super) fn mend_checksum(bytes: &mut [u8]) {
    let (covered, stored) = bytes.split_last_chunk_mut().unwrap();
    *stored = crc::Crc::<u32>::new(&crc::CRC_32_ISO_HDLC)
        .checksum(covered)
        .to_le_bytes();
}

/// Opens the bytes as a device does and as the host does, and uses all that opens.
fn use_if_it_opens(bytes: &[u8]) -> bool {
    fn on_device<W: Weight>(words: &[u32]) {
        if let Ok(view) = ModelView::<W>::from_bytes(bytemuck::cast_slice(words)) {
            let mut work = vec![0; view.work_words()];
            let _ = view.predict(&vec![1.5; view.file().features()], &mut work);
            let _ = view
                .file()
                .label_names()
                .chain(view.file().input_names())
                .count();
        }
    }
    let words: Vec<_> = bytes
        .as_chunks()
        .0
        .iter()
        .copied()
        .map(u32::from_le_bytes)
        .collect();
    on_device::<f32>(&words);
    on_device::<i16>(&words);
    on_device::<i8>(&words);

    let Ok(model) = Model::from_bytes(bytes) else {
        return false;
    };
    let _ = (model.exclusions(), model.trees(), model.hidden_units());
    let mut predictor = model.predictor();
    for x in [3.0, -1e9, f32::NAN] {
        let dense = vec![x; model.features()];
        let _ = predictor.explain(Row::Dense(&dense), 2);
        let _ = predictor.predict_row(Row::Sparse {
            indices: &[0],
            values: &[x],
        });
        let _ = predictor.predict_integers(&vec![x as i32; model.features()]);
    }
    true
}

#[test]
fn every_truncation_and_every_flipped_bit_is_refused() {
    for model in models() {
        let mut bytes = model.bytes().to_vec();
        assert_eq!(Model::from_bytes(&bytes).unwrap(), model);
        for length in 0..bytes.len() {
            assert_eq!(
                Model::load(&bytes[..length]).unwrap_err(),
                LoadError::Truncated
            );
        }
        for bit in 0..8 * bytes.len() {
            bytes[bit / 8] ^= 1 << (bit % 8);
            assert!(Model::load(&bytes).is_err(), "bit {bit}");
            bytes[bit / 8] ^= 1 << (bit % 8);
        }
    }
}

#[test]
fn no_change_panics_even_with_the_checksum_made_right() {
    let mut dice = Dice::new(2);
    let (mut opened, mut refused) = (0, 0);
    for model in models() {
        let length = model.bytes().len();
        let mut attempt = |change: &mut dyn FnMut(&mut [u8])| {
            let mut bytes = model.bytes().to_vec();
            change(&mut bytes);
            mend_checksum(&mut bytes);
            *if use_if_it_opens(&bytes) {
                &mut opened
            } else {
                &mut refused
            } += 1;
        };
        for at in 0..length {
            attempt(&mut |bytes| bytes[at] = bytes[at].wrapping_add(1));
            attempt(&mut |bytes| bytes[at] = dice.pick(&[0, 0x7F, 0x80, 0xFF]));
        }
        for at in (0..length).step_by(4) {
            for word in [0, 1 << 24, i32::MAX as u32, 1 << 31, u32::MAX] {
                attempt(&mut |bytes| bytes[at..at + 4].copy_from_slice(&word.to_le_bytes()));
            }
        }
        for _ in 0..200 {
            attempt(&mut |bytes| (0..4).for_each(|_| bytes[dice.below(length)] = dice.0.random()));
        }
    }
    assert!(opened > 1000 && refused > 1000, "{opened} and {refused}");
}

#[test]
fn a_weight_that_is_nan_is_refused_even_with_the_checksum_made_right() {
    let (schema, parameters, training) = pump();
    let model = Model::encode(&schema, &parameters, Weights::F32, &training, None).unwrap();
    let mut bytes = model.bytes().to_vec();
    let weight = bytes
        .as_chunks_mut()
        .0
        .iter_mut()
        .find(|word| **word == 1.5_f32.to_le_bytes());
    *weight.unwrap() = f32::NAN.to_le_bytes();
    mend_checksum(&mut bytes);
    assert_eq!(Model::load(&bytes).unwrap_err(), LoadError::Malformed);
}

#[test]
fn firmware_that_lacks_any_one_part_of_a_model_names_it() {
    fn check<W: Weight>(model: &Model) {
        let needed = model.parts();
        let open = |left_out| {
            let kept = needed.iter().filter(|&&part| Some(part) != left_out);
            let parts = kept.fold(Parts::<W>::NONE, |parts, &part| parts.with(part));
            ModelView::new(model.file(), &parts).map(drop)
        };
        assert_eq!(open(None), Ok(()));
        // In an integer model these two are one piece of code, so that either brings the other.
        let twins = [Part::Fills, Part::Fractions];
        let has_both = twins.iter().all(|part| needed.contains(part));
        for &part in needed
            .iter()
            .filter(|part| !(has_both && twins.contains(part)))
        {
            assert_eq!(open(Some(part)), Err(LoadError::MissingPart(part)));
        }
    }
    for model in models() {
        match model.weights() {
            Weights::F32 => check::<f32>(&model),
            Weights::I16 => check::<i16>(&model),
            Weights::I8 => check::<i8>(&model),
        }
    }
}

#[test]
fn a_schema_comes_back_as_it_went_in() {
    let (mut schema, parameters, training) = pump();
    schema.columns.truncate(2);
    schema.columns[0].encoding = Encoding::Flag;
    schema.columns[1].name = "a=b".into();
    schema.columns[1].encoding = Encoding::Categories(vec!["=".into(), "größe".into()]);
    (schema.group, schema.time) = (Some("run".into()), Some("t".into()));
    let model = Model::encode(&schema, &parameters, Weights::F32, &training, None).unwrap();
    assert_eq!(Model::from_bytes(model.bytes()).unwrap().schema(), &schema);
    assert!(
        model
            .file()
            .input_names()
            .eq(["temperature", "a=b==", "a=b=größe"])
    );
}

#[test]
fn the_schema_hash_follows_the_names_and_the_sample_rate_but_not_the_weights() {
    let (pump, parameters, training) = pump();
    let oven = Model::open("../runtime/tests/models/oven.aid").unwrap();
    let hash = |schema: &Schema, weights, rate: f32| {
        let mut plan = oven.plan().unwrap().clone();
        plan.timing.rate = rate;
        Model::encode(schema, &parameters, weights, &training, Some(&plan))
            .unwrap()
            .schema_hash()
    };
    let (mut other_labels, mut other_columns) = (pump.clone(), pump.clone());
    other_labels.labels.reverse();
    other_columns.columns[0].name.push_str(" [K]");
    let original = hash(&pump, Weights::F32, 100.0);
    assert_eq!(hash(&pump, Weights::I8, 100.0), original);
    assert_ne!(hash(&pump, Weights::F32, 50.0), original);
    assert_ne!(hash(&other_labels, Weights::F32, 100.0), original);
    assert_ne!(hash(&other_columns, Weights::F32, 100.0), original);
}
