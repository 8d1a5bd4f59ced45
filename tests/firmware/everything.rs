//! Uses all of the runtime on models and inputs that the compiler cannot see.
//!
//! The host sends the number of a model's bytes and of its rows, the model and the rows, and then
//! the next model. Each row is answered with its sums, and each label's tag and probability.

#![no_std]
#![no_main]

use core::hint::black_box;

use aid_runtime::stream::{Debouncer, Feeds, Memory, Plan, Sample, Stream, Tagger};
use aid_runtime::{IntegerWeight, Model, ModelFile, ModelView, PredictionView, Weight, WeightType};
use harness::fail;
use harness::host::{Input, Output};

/// The test fills in models that are too large for RAM. An index can stand in for a model's length
/// and bytes.
static IN_FLASH: &[&[u8]] = &[];

#[harness::entry]
fn main() -> ! {
    let (mut input, mut output) = (Input::open(), Output::open());
    let (mut header, mut buffer) = ([0u32; 2], [0u32; 2048]);
    while input.read(&mut header) {
        let [length, rows] = header;
        let room = bytemuck::must_cast_slice_mut(&mut buffer).get_mut(..length as usize);
        let bytes = match (IN_FLASH.get(length as usize), room) {
            (Some(bytes), _) => black_box(*bytes),
            (None, Some(room)) => {
                input.read_slice::<u8>(room);
                room
            }
            (None, None) => fail(c"the model is too long\n"),
        };
        let Ok(file) = ModelFile::from_bytes(bytes) else {
            fail(c"the model was refused\n")
        };
        let answered = match file.weights() {
            WeightType::F32 => answer::<f32>(bytes, rows, &mut input, &mut output),
            WeightType::I16 => answer::<i16>(bytes, rows, &mut input, &mut output),
            _ => answer::<i8>(bytes, rows, &mut input, &mut output),
        };
        answered.unwrap_or_else(|| fail(c"a row was refused\n"));
        if black_box(false) {
            the_rest(file);
        }
    }
    harness::exit(0)
}

#[inline(never)]
fn answer<W: Weight>(
    bytes: &[u8],
    rows: u32,
    input: &mut Input,
    output: &mut Output,
) -> Option<()> {
    let model = ModelView::<W>::from_bytes(bytes).ok()?;
    let (mut features, mut work) = ([0.0; 32], [0; 128]);
    let features = features.get_mut(..model.file().features())?;
    for _ in 0..rows {
        input.read_slice(features);
        let prediction = model.predict(features, &mut work).ok()?;
        output.write(prediction.sum_bits());
        for (label, tag) in prediction.tags().enumerate() {
            output.write(&[tag.into(), prediction.probability(label).to_bits()]);
        }
    }
    Some(())
}

/// Linked, for the search for panics, but never run.
#[inline(never)]
fn the_rest(file: ModelFile<'_>) {
    black_box((file.label_names().nth(unknown()), file.input_names().last()));
    black_box((file.schema_hash(), file.window_section()));
    black_box(file.is_unfamiliar(unknown::<&[f32]>()));
    black_box(file.is_unfamiliar(unknown::<&[i32]>()));
    floats::<f32>(file.bytes());
    floats::<i16>(file.bytes());
    floats::<i8>(file.bytes());
    integers::<i16>(file.bytes());
    integers::<i8>(file.bytes());
    stream::<f32>(file);
    stream::<i32>(file);
}

/// A value of which the compiler knows nothing, not even the length of a slice.
fn unknown<T: Default>() -> T {
    black_box(T::default())
}

fn read(prediction: PredictionView<'_>) {
    black_box((prediction.has(unknown()), prediction.source(unknown())));
    black_box((prediction.sums(unknown()), prediction.ranked().last()));
}

fn floats<W: Weight>(bytes: &[u8]) -> Option<()> {
    let model = Model::<7, 5, W>::from_bytes(bytes).ok()?;
    let pairs = || unknown::<&[(usize, f32)]>().iter().copied();
    let prediction = model.predict(&unknown()).ok()?;
    black_box((prediction.tags(), prediction.ranked()));
    black_box(model.predict_sparse(pairs()).ok());
    black_box(model.self_test(unknown()).ok());

    let view = black_box(model.view());
    black_box(view.parts().last());
    let mut debouncer = Debouncer::new(&Plan::of(view.file()).ok()?, unknown(), unknown()).ok()?;
    black_box(&mut debouncer).follow(view.file(), unknown(), black_box(prediction.view()));
    read(view.predict(unknown(), unknown()).ok()?);
    read(view.predict_sparse(pairs(), unknown()).ok()?);
    tagger::<f32, W>(&model)
}

fn integers<W: IntegerWeight>(bytes: &[u8]) -> Option<()> {
    let model = Model::<7, 5, W>::from_bytes(bytes).ok()?;
    let pairs = || unknown::<&[(usize, i32)]>().iter().copied();
    black_box(model.predict_integers(&unknown()));
    black_box(model.predict_sparse_integers(pairs()).ok());

    let view = black_box(model.view());
    read(view.predict_integers(unknown(), unknown()).ok()?);
    read(view.predict_sparse_integers(pairs(), unknown()).ok()?);
    tagger::<i32, W>(&model)
}

fn tagger<S: Feeds<W> + Default, W: Weight>(model: &Model<7, 5, W>) -> Option<()> {
    let mut memory = Memory::<S, 3, 256, 4>::new();
    let mut tagger = Tagger::new(model, &mut memory).ok()?;
    loop {
        let tagger = black_box(&mut tagger);
        if let Some(window) = tagger.push(&unknown()).ok()? {
            black_box((window.is_on(unknown()), window.events().last(), window));
        }
        black_box(tagger.self_test(unknown()).ok());
        black_box(&mut *tagger).restart();
        black_box(tagger).reset();
    }
}

fn stream<S: Sample>(file: ModelFile<'_>) -> Option<()> {
    black_box(Plan::from_bytes(unknown()).ok());
    let plan = black_box(Plan::of(file).ok()?);
    black_box((plan.memory_words(), plan.rate(), plan.trigger()));
    let mut debouncer = Debouncer::new(&plan, unknown(), unknown()).ok()?;
    let mut stream = match unknown() {
        true => Stream::<S>::new(plan, unknown()).ok()?,
        false => Stream::<S>::without_bands(plan, unknown()).ok()?,
    };
    loop {
        if let Some(window) = black_box(&mut stream).push(unknown()).ok()? {
            black_box(&mut debouncer).update(black_box(window).fault, |_| unknown());
        }
    }
}
