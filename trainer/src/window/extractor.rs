//! The runtime's stream behind one f32 face, whichever arithmetic the plan has.

use aid_runtime::stream::{Fault, Plan, Stream, whole};

pub(crate) enum Extractor<'a> {
    Float(Stream<'a, f32>),
    Integer {
        stream: Stream<'a, i32>,
        sample: Vec<i32>,
        features: Vec<f32>,
    },
}

/// A complete window.
pub(crate) struct Extracted<'a> {
    pub features: &'a [f32],
    /// The same numbers, if the plan is integer.
    pub integers: Option<&'a [i32]>,
    pub fault: Option<Fault>,
}

impl<'a> Extractor<'a> {
    pub fn new(plan: Plan<'a>, memory: &'a mut Vec<u64>) -> Self {
        const FITS: &str = "the memory and the type of sample are the plan's own";
        memory.resize(plan.memory_words(), 0);
        if !plan.is_integer() {
            return Self::Float(Stream::new(plan, memory).expect(FITS));
        }
        Self::Integer {
            stream: Stream::new(plan, memory).expect(FITS),
            sample: Vec::new(),
            features: Vec::new(),
        }
    }

    pub fn push(&mut self, values: &[f32]) -> Option<Extracted<'_>> {
        const FITS: &str = "a log has the plan's channels";
        match self {
            Self::Float(stream) => stream.push(values).expect(FITS).map(|window| Extracted {
                features: window.features,
                integers: None,
                fault: window.fault,
            }),
            Self::Integer {
                stream,
                sample,
                features,
            } => {
                sample.clear();
                sample.extend(values.iter().copied().map(whole));
                let window = stream.push(sample).expect(FITS)?;
                features.clear();
                features.extend(window.features.iter().map(|&feature| feature as f32));
                Some(Extracted {
                    features,
                    integers: Some(window.features),
                    fault: window.fault,
                })
            }
        }
    }

    pub fn restart(&mut self) {
        match self {
            Self::Float(stream) => stream.restart(),
            Self::Integer { stream, .. } => stream.restart(),
        }
    }
}
