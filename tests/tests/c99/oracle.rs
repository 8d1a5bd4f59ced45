//! What `replay.c` must send, by the Rust runtime.

use aid_runtime::stream::{Debouncer, Event, Plan, Sample, Stream};
use aid_runtime::{ModelFile, ModelView, PredictError, PredictionView, WeightType};
use aid_trainer::model::Model;
use bytemuck::cast_slice;

/// The first word of a table's input, if its features are integers.
pub const INTEGERS: u32 = 1;
/// The words before a sample that ask for a restart and for a reset.
pub const RESTART: u32 = 1;
pub const RESET: u32 = 2;

pub fn file(model: &Model) -> ModelFile<'_> {
    ModelFile::from_bytes(model.bytes()).unwrap()
}

/// One example, as far as the replay sends it.
#[derive(Debug, Default)]
pub struct Answer {
    pub status: u32,
    pub features: Vec<u32>,
    pub logits: Vec<u32>,
    pub is_unfamiliar: bool,
    pub tags: Vec<bool>,
    pub probabilities: Vec<u32>,
    pub states: Vec<u32>,
    /// Its kind and its channel.
    pub fault: Option<[u32; 2]>,
}

impl Answer {
    pub fn words(&self) -> Vec<u32> {
        let mut words = [&[self.status], &self.features[..], &self.logits].concat();
        if self.status == 0 {
            words.push(self.is_unfamiliar.into());
            for (label, &tag) in self.tags.iter().enumerate() {
                words.push(tag.into());
                words.extend(self.probabilities.get(label));
                words.extend(self.states.get(label));
            }
            words.extend(self.fault.iter().flatten());
        }
        words
    }
}

pub fn answers(model: &Model, input: &[u32]) -> Vec<Answer> {
    let (file, rows) = (file(model), &input[1..]);
    match Plan::of(file) {
        Ok(plan) if plan.is_integer() => windows::<i32>(file, plan, rows),
        Ok(plan) => windows::<f32>(file, plan, rows),
        Err(_) => (rows.chunks(file.features()))
            .map(|row| predict(file, row, input[0] == INTEGERS, |_| ()))
            .collect(),
    }
}

fn windows<S: Sample>(file: ModelFile<'_>, plan: Plan<'_>, rows: &[u32]) -> Vec<Answer> {
    let (mut memory, mut states) = (vec![0; plan.memory_words()], vec![0; file.labels()]);
    let mut stream = Stream::<S>::new(plan, &mut memory).unwrap();
    let mut debouncer = Debouncer::new(&plan, file.labels(), &mut states).unwrap();
    let mut answers = Vec::new();
    for row in rows.chunks(1 + plan.channels()) {
        if row[0] >= RESTART {
            stream.restart();
        }
        if row[0] == RESET {
            debouncer.reset();
        }
        let Some(window) = stream.push(cast_slice(&row[1..])).unwrap() else {
            continue;
        };
        let (features, fault) = (cast_slice(window.features), window.fault);
        let mut answer = predict(file, features, plan.is_integer(), |prediction| {
            debouncer.follow(file, fault, prediction);
        });
        answer.features = features.to_vec();
        answer.states = Vec::from_iter((0..file.labels()).map(|it| debouncer.is_on(it).into()));
        for Event::On(label) | Event::Off(label) in debouncer.events() {
            answer.states[label] += 2;
        }
        answer.fault = Some(fault.map_or([0; 2], |it| [1 + it.kind as u32, it.channel as u32]));
        answers.push(answer);
    }
    answers
}

fn predict(
    file: ModelFile<'_>,
    row: &[u32],
    are_integers: bool,
    mut follow: impl FnMut(PredictionView<'_>),
) -> Answer {
    let work = &mut vec![0; file.features() + 4 * file.labels()];
    macro_rules! run {
        ($weight:ty, $call:ident) => {
            (ModelView::<$weight>::new(file, &aid_runtime::Parts::ALL).unwrap())
                .$call(cast_slice(row), work)
        };
    }
    let outcome = match (file.weights(), are_integers) {
        (WeightType::I16, true) => run!(i16, predict_integers),
        (WeightType::I16, false) => run!(i16, predict),
        (WeightType::I8, true) => run!(i8, predict_integers),
        (WeightType::I8, false) => run!(i8, predict),
        _ => run!(f32, predict),
    };
    let failed = |status| Answer {
        status,
        ..Answer::default()
    };
    let prediction = match outcome {
        Ok(prediction) => prediction,
        Err(PredictError::NotFinite(_)) => return failed(2),
        Err(_) => return failed(3),
    };
    follow(prediction);
    let probability = |label| prediction.probability(label).to_bits();
    Answer {
        logits: prediction.sum_bits().to_vec(),
        is_unfamiliar: match are_integers {
            true => file.is_unfamiliar(cast_slice::<_, i32>(row)),
            false => file.is_unfamiliar(cast_slice::<_, f32>(row)),
        },
        tags: prediction.tags().collect(),
        probabilities: (0..file.labels()).map(probability).collect(),
        ..Answer::default()
    }
}
