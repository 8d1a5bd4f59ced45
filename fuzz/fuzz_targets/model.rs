//! The model loader, and all that a device then does with a model that it has accepted.

#![no_main]

use std::hint::black_box;

use aid_runtime::stream::{Plan, Sample, Stream};
use aid_runtime::{IntegerWeight, ModelFile, ModelView, PredictionView, Weight};
use aid_trainer::model::Model;
use crc::{CRC_32_ISO_HDLC, Crc};

const FLOATS: [f32; 5] = [0.0, 1.5, -3e38, 3e38, f32::NAN];
const INTEGERS: [i32; 5] = [0, 7, -7, i32::MAX, i32::MIN];

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let words = sealed(input);
    let bytes = bytemuck::cast_slice(&words);
    if let Ok(model) = Model::from_bytes(bytes) {
        black_box((model.schema().inputs(), model.fills(), model.prototypes()));
        let _ = black_box(model.predictor().predict(&vec![1.0; model.features()]));
    }
    let Ok(file) = ModelFile::from_bytes(bytes) else {
        return;
    };
    black_box(file.label_names().chain(file.input_names()).count());
    black_box((file.is_unfamiliar(&FLOATS), file.is_unfamiliar(&INTEGERS)));
    predict::<f32>(bytes);
    predict_integers::<i16>(bytes);
    predict_integers::<i8>(bytes);
    if let Some(Ok(plan)) = file.window_section().map(Plan::from_bytes) {
        stream(plan, FLOATS);
        stream(plan, INTEGERS);
    }
});

/// The input in aligned memory, with the length and the CRC that get it past the first checks.
fn sealed(input: &[u8]) -> Vec<u32> {
    const CRC: Crc<u32> = Crc::<u32>::new(&CRC_32_ISO_HDLC);
    let words = input.as_chunks().0.iter().copied().map(u32::from_le_bytes);
    let mut words: Vec<_> = words.collect();
    let length = 4 * words.len() as u32;
    if let [_, _, length_word, ..] = &mut words[..] {
        *length_word = length;
    }
    if let Some((crc, body)) = words.split_last_mut() {
        *crc = CRC.checksum(bytemuck::cast_slice(body));
    }
    words
}

fn use_all(prediction: PredictionView) {
    black_box((prediction.tags().count(), prediction.ranked().count()));
}

fn predict<W: Weight>(bytes: &[u8]) -> Option<ModelView<'_, W>> {
    let view = ModelView::<W>::from_bytes(bytes).ok()?;
    let (features, mut work) = (view.file().features(), vec![0; view.work_words()]);
    for value in FLOATS {
        let _ = view.predict(&vec![value; features], &mut work).map(use_all);
        let _ = (view.predict_sparse([(features / 2, value)], &mut work)).map(use_all);
    }
    Some(view)
}

fn predict_integers<W: IntegerWeight>(bytes: &[u8]) -> Option<()> {
    let view = predict::<W>(bytes)?;
    let (features, mut work) = (view.file().features(), vec![0; view.work_words()]);
    for value in INTEGERS {
        let _ = (view.predict_integers(&vec![value; features], &mut work)).map(use_all);
        let _ = (view.predict_sparse_integers([(features / 2, value)], &mut work)).map(use_all);
    }
    Some(())
}

/// A plan that wants more memory than this device has must be refused.
fn stream<S: Sample>(plan: Plan, values: [S; 5]) {
    let mut memory = vec![0; plan.memory_words().min(4096)];
    let Ok(mut stream) = Stream::<S>::new(plan, &mut memory) else {
        return;
    };
    for &value in values.iter().cycle().take(80) {
        let _ = black_box(stream.push(&vec![value; plan.channels()]));
    }
}
