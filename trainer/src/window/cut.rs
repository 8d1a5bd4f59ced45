//! The labelled windows of a log, and what follows from them for a model's plan.

use std::sync::Arc;

use aid_runtime::stream::layout::Header;
use aid_runtime::stream::{Fault, FaultKind, Plan, Trigger};
use ndarray::{Array2, Axis};
use rayon::prelude::*;

use super::clock::{Timing, at_usual_pace};
use super::draft::{Draft, Limits};
use super::log::{self, Log, OffRate, Stretch, Survey, Unlabelled};
use super::{Extractor, Labelling, Tally, WindowError, WindowOptions};
use crate::data::Features;
use crate::folds::{Layout, Span};
use crate::{Notice, escape};

/// The windows of a log that serve as examples.
#[derive(Clone, Debug)]
pub(crate) struct Windows {
    pub(super) log: Arc<Log>,
    survey: Survey,
    pub(super) stretches: Vec<Stretch>,
    /// The first row of each window.
    pub(super) starts: Vec<usize>,
    /// The plan. Unless it is a trained model's, it has no limits yet.
    pub(super) section: Vec<u8>,
    /// `None` if the plan is a trained model's.
    draft: Option<Draft>,
}

/// A log as examples.
pub(crate) struct Cut {
    pub windows: Windows,
    pub features: Features,
    pub labels: Array2<bool>,
    pub notices: Vec<Notice>,
}

impl Cut {
    /// Cuts a log as the options say. `place` names a row, and `channels` the columns.
    pub fn new(
        log: Log,
        options: &WindowOptions,
        channels: &[String],
        place: impl Fn(usize) -> String,
    ) -> Result<Self, WindowError> {
        let settle = |steps: Option<&[f64]>| {
            let timing = Timing::measure(steps, options)?;
            let draft = Draft::new(options, channels.len(), timing)?;
            let mixed = |OffRate { row, found }| WindowError::MixedRates {
                place: place(row),
                found,
                usual: timing.rate,
            };
            Ok((log.stretches(&draft.header).map_err(mixed)?, draft))
        };
        // A part at another rate moves the mean of all steps, and the blame with it.
        let blame = |error: WindowError| {
            let usual = log.steps().map(|steps| at_usual_pace(&steps));
            match settle(usual.as_deref()) {
                Err(mixed @ WindowError::MixedRates { .. }) => mixed,
                _ => error,
            }
        };
        let (stretches, draft) = settle(log.steps().as_deref()).map_err(blame)?;
        let survey = log.survey();
        if let Some(channel) = survey.oversized() {
            return Err(WindowError::Oversized(escape::quoted(&channels[channel])));
        }
        let section = draft.blank();
        if Plan::from_bytes(&section).is_err() {
            let message = "the windows need more than 1 GiB of buffers; choose a longer --stride";
            return Err(WindowError::Options(message.into()));
        }
        Self::by(log, survey, stretches, section, Some(draft))
    }

    /// Cuts a log by the plan of a trained model.
    pub fn for_plan(
        log: Log,
        section: &[u8],
        place: impl Fn(usize) -> String,
    ) -> Result<Self, WindowError> {
        let header = *plan_of(section).header();
        let stretches = log.stretches(&header);
        let stretches = stretches.map_err(|OffRate { row, found }| WindowError::OtherRate {
            place: place(row),
            found,
            expected: header.rate,
        })?;
        let survey = log.survey();
        Self::by(log, survey, stretches, section.to_vec(), None)
    }

    fn by(
        log: Log,
        survey: Survey,
        stretches: Vec<Stretch>,
        section: Vec<u8>,
        draft: Option<Draft>,
    ) -> Result<Self, WindowError> {
        let plan = plan_of(&section);
        let mut tally = Tally::new(plan.window(), plan.stride());
        (tally.missing, tally.rounded) = (survey.missing, plan.is_integer() && !survey.whole);
        let (mut starts, mut labels) = (Vec::new(), Vec::new());
        for stretch in &stretches {
            tally.add_stretch(stretch.rows.len(), stretch.seam);
            for start in log::starts(stretch, plan.header()) {
                match log.label(start..start + plan.window(), labelling(plan.header())) {
                    Ok(set) => {
                        starts.push(start);
                        labels.extend(set);
                    }
                    Err(Unlabelled::Unknown) => tally.unknown += 1,
                    Err(Unlabelled::Changing) => tally.changing += 1,
                }
            }
        }
        let mut labels = Array2::from_shape_vec((starts.len(), log.labels.ncols()), labels)
            .expect("each window has every label");
        let (mut features, faults) = extract(&log, &section, &starts);

        let is_alive = |&i: &usize| faults[i].is_none_or(|fault| fault.kind != FaultKind::Missing);
        let alive: Vec<_> = (0..starts.len()).filter(is_alive).collect();
        tally.dead = starts.len() - alive.len();
        if tally.dead > 0 {
            (features, labels) = (features.select(&alive), labels.select(Axis(0), &alive));
            starts = alive.iter().map(|&i| starts[i]).collect();
        }
        let mut notices = tally.verdict()?;
        let flagged = alive.iter().filter(|&&i| faults[i].is_some()).count();
        notices.extend(super::flagged_notice(flagged, starts.len()));
        Ok(Self {
            windows: Windows {
                log: Arc::new(log),
                survey,
                stretches,
                starts,
                section,
                draft,
            },
            features,
            labels,
            notices,
        })
    }
}

/// The plan of a section that was written here, or checked when its model was opened.
pub(super) fn plan_of(section: &[u8]) -> Plan<'_> {
    Plan::from_bytes(section).expect("the section has been checked")
}

pub(super) fn labelling(header: &Header) -> Labelling {
    let rule = Labelling::ALL.get(usize::from(header.labelling));
    rule.copied().unwrap_or_default()
}

/// The features and the fault of the window at each start. They depend on the window's own
/// samples alone, so each window can have a stream to itself and still get a device's bits.
pub(super) fn extract(
    log: &Log,
    section: &[u8],
    starts: &[usize],
) -> (Features, Vec<Option<Fault>>) {
    const BATCH: usize = 64;
    let plan = plan_of(section);
    let mut features = vec![0.0; starts.len() * plan.features()];
    let mut faults = vec![None; starts.len()];
    let batches = features.par_chunks_mut(BATCH * plan.features());
    let batches = batches
        .zip(faults.par_chunks_mut(BATCH))
        .zip(starts.par_chunks(BATCH));
    batches.for_each(|((features, faults), starts)| {
        let (mut memory, mut sample) = (Vec::new(), vec![0.0; plan.channels()]);
        let mut extractor = Extractor::new(plan, &mut memory);
        let outputs = features.chunks_mut(plan.features()).zip(faults);
        for (&start, (features, fault)) in starts.iter().zip(outputs) {
            extractor.restart();
            for row in start..start + plan.window() {
                log.samples.row(row).write_to(&mut sample);
                if let Some(window) = extractor.push(&sample) {
                    features.copy_from_slice(window.features);
                    *fault = window.fault;
                }
            }
        }
    });
    let features = Array2::from_shape_vec((starts.len(), plan.features()), features);
    (
        Features::Dense(features.expect("the shape is the length")),
        faults,
    )
}

impl Windows {
    pub fn plan(&self) -> Plan<'_> {
        plan_of(&self.section)
    }

    pub fn feature_names(&self, schema: &crate::data::Schema) -> Vec<String> {
        super::feature_names(&self.section, schema)
    }

    pub fn layout(&self) -> Layout {
        let window = self.plan().window();
        let span = |&start: &usize| Span {
            group: self.log.group(start),
            rows: start..start + window,
        };
        Layout::Timeline(self.starts.iter().map(span).collect())
    }

    /// The same windows with integer features, if the samples are whole numbers of up to 24 bits.
    pub fn in_integers(&self) -> Option<(Self, Features)> {
        let draft = self
            .draft
            .as_ref()
            .filter(|_| self.survey.whole)?
            .in_integers(&self.survey.sizes)?;
        let section = draft.blank();
        let (features, _) = extract(&self.log, &section, &self.starts);
        let windows = Self {
            section,
            draft: Some(draft),
            ..self.clone()
        };
        Some((windows, features))
    }

    /// The window section of a model that is trained on these examples, which rise.
    pub fn section(&self, training: &[usize], trigger: Trigger) -> Vec<u8> {
        match &self.draft {
            Some(draft) => draft.encode(self.limits(training), trigger),
            None => self.section.clone(),
        }
    }

    /// One pass over the rows that the examples cover, however much they overlap.
    fn limits(&self, examples: &[usize]) -> Vec<Limits> {
        let (window, channels) = (self.plan().window(), self.plan().channels());
        let mut ranges = vec![(f32::INFINITY, f32::NEG_INFINITY); channels];
        let mut lively = vec![true; channels];
        // For each channel its latest value, that value's row, and the last row with another.
        let mut recent = vec![(f32::NAN, None, None); channels];
        let (mut sample, mut done) = (vec![0.0; channels], 0);
        for start in examples.iter().map(|&example| self.starts[example]) {
            for row in start.max(done)..start + window {
                self.log.samples.row(row).write_to(&mut sample);
                for (channel, &value) in sample.iter().enumerate().filter(|(_, v)| v.is_finite()) {
                    let ((low, high), (latest, at, other)) = (ranges[channel], recent[channel]);
                    ranges[channel] = (low.min(value), high.max(value));
                    recent[channel] = (value, Some(row), if value == latest { other } else { at });
                }
            }
            done = start + window;
            for (lively, &(.., other)) in lively.iter_mut().zip(&recent) {
                *lively &= other >= Some(start);
            }
        }
        let limits = |((low, high), lively): ((f32, f32), bool)| match (high - low) / 2.0 {
            // A channel that never varied has no weight, so no value of it can mislead.
            ..=0.0 => Limits::NONE,
            margin => Limits {
                low: low - margin,
                high: high + margin,
                lively,
            },
        };
        ranges.into_iter().zip(lively).map(limits).collect()
    }
}
