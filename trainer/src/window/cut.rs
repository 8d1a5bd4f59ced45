//! Cuts recordings in memory into labelled examples.

use aid_runtime::internal::window::FLOAT_LIMIT;
use aid_runtime::stream::{FaultKind, Plan};
use ndarray::{Array2, ArrayView2};

use super::clock::{self, Boundary};
use super::counts::Counts;
use super::extract::extract_with_progress;
use super::labels::{Unlabelled, labels};
use super::{
    Cutter, Faults, Fractions, WindowError, WindowOptions, bank, builder, extract, scales,
};
use crate::data::{
    Dataset, Feature, FeaturePlan, Features, Grouping, Numbers, Origins, Place, Recording, Schema,
    Window, Windows, allocation,
};
use crate::output::escape::quoted;
use crate::{Notice, Progress};

/// Progress is told once in so many rows.
const STEP: usize = 1 << 14;

/// Where the windows of some recordings lie.
pub(crate) struct Cut {
    windows: Windows,
    counts: Counts,
    /// What was assumed of the clock.
    doubts: Vec<Notice>,
}

impl Cut {
    /// Cuts as the options say.
    pub fn by_options(
        recordings: &[Recording],
        schema: &Schema,
        options: &WindowOptions,
        progress: &dyn Progress,
    ) -> Result<Self, WindowError> {
        progress.begin(
            "cutting",
            recordings.iter().map(|it| it.rows() as u64).sum(),
        );
        let clock = schema.time.as_deref().unwrap_or("the clock");
        let (timing, doubts) = clock::timing(recordings, clock, options)?;
        let options = &options.in_samples(timing.rate)?;
        let plan = builder::plan(options, schema.width(), timing)?;
        let mut cut = Self::at_one_rate(recordings, schema, &plan, progress)?;
        cut.doubts = doubts;
        if let Some(channel) = cut
            .windows
            .sizes
            .iter()
            .position(|&size| size > FLOAT_LIMIT)
        {
            return Err(WindowError::Oversized(quoted(&schema.inputs()[channel])));
        }
        cut.windows.menu = builder::menu(options, &cut.windows.plan);
        let named = builder::named_beyond_grid(options);
        if !named.is_empty() && !cut.windows.all.is_empty() {
            cut.windows.plan = bank(&cut.windows, schema, &cut.windows.examples);
            refuse_unmet(&named, &cut.windows, schema)?;
        }
        if Plan::from_bytes(&cut.windows.plan.encode()).is_err() {
            let message = "the windows need more than 1 GiB of buffers; choose a longer stride";
            return Err(WindowError::Options(message.into()));
        }
        Ok(cut)
    }

    /// The rows of each contiguous run, whatever the window will be.
    pub fn runs(
        recordings: &[Recording],
        schema: &Schema,
        options: &WindowOptions,
    ) -> Result<Vec<usize>, WindowError> {
        // Bursts that are shorter than a usual window are taken for a logger's way to deliver.
        const USUAL: usize = 128;
        let usual = WindowOptions {
            length: USUAL,
            ..options.clone()
        };
        let (timing, _) = clock::timing(recordings, "", &usual)?;
        let mut once = WindowOptions::new(1);
        once.stride = Some(u32::MAX as usize);
        let cut = Self::at_one_rate(
            recordings,
            schema,
            &builder::plan(&once, schema.width(), timing)?,
            &(),
        )?;
        Ok(cut
            .windows
            .all
            .iter()
            .map(|first| first.run_end - first.start)
            .collect())
    }

    fn at_one_rate(
        recordings: &[Recording],
        schema: &Schema,
        plan: &FeaturePlan,
        progress: &dyn Progress,
    ) -> Result<Self, WindowError> {
        Self::new(recordings, schema, plan, progress).map_err(|(place, found)| {
            WindowError::MixedRates {
                place: place.to_string(),
                found,
                usual: plan.timing.rate,
                files: clock::files_by_rate(recordings, plan.timing),
            }
        })
    }

    /// Cuts by the plan of a trained model.
    pub fn by_plan(
        recordings: &[Recording],
        schema: &Schema,
        plan: &FeaturePlan,
    ) -> Result<Self, WindowError> {
        let mut cut = Self::new(recordings, schema, plan, &())
            .map_err(|(place, found)| WindowError::other_rate(place, found, plan))?;
        let usual = WindowOptions::new(plan.window);
        let grid = builder::plan(&usual, plan.channels.len(), plan.timing)?;
        cut.windows.menu = builder::menu(&usual, &grid);
        Ok(cut)
    }

    /// An error holds the place and the rate of a part that is not at the plan's.
    fn new(
        recordings: &[Recording],
        schema: &Schema,
        plan: &FeaturePlan,
        progress: &dyn Progress,
    ) -> Result<Self, (Place, f32)> {
        let mut recordings = recordings.to_vec();
        let (mut cutter, mut all, mut starts) = (Cutter::new(plan), Vec::new(), Vec::new());
        for (index, recording) in recordings.iter_mut().enumerate() {
            let window = |run_end| {
                move |start| Window {
                    recording: index,
                    start,
                    run_end,
                }
            };
            let read = &*recording;
            let at = |row| move |found| (read.place(row), found);
            let mut times = read.times();
            for row in 0..recording.rows() {
                let time = times.as_mut().and_then(Iterator::next);
                if cutter
                    .advance(time, recording.sample(row))
                    .map_err(at(row))?
                    == Boundary::Gap
                {
                    all.extend(starts.drain(..).map(window(row)));
                }
                starts.extend(cutter.ends_window().then(|| row + 1 - plan.window));
                if (row + 1).is_multiple_of(STEP) {
                    crate::cancel::check();
                    progress.advance(STEP as u64);
                }
            }
            progress.advance((recording.rows() % STEP) as u64);
            let is_padded = schema.provenance.has_clips && cutter.pad() > 0;
            cutter.end_recording().map_err(at(recording.rows() - 1))?;
            if is_padded {
                *recording = recording.padded(plan.window);
                starts.push(0);
            }
            all.extend(starts.drain(..).map(window(recording.rows())));
        }
        let Cutter {
            counts,
            sizes,
            whole,
            ..
        } = cutter;
        let windows = Windows {
            recordings: recordings.into(),
            plan: plan.clone(),
            menu: Default::default(),
            examples: (0..all.len()).collect(),
            all,
            sizes,
            whole,
        };
        Ok(Self {
            windows,
            counts,
            doubts: Vec::new(),
        })
    }

    pub fn window(&self) -> usize {
        self.windows.plan.window
    }

    /// The windows that have labels and all of their channels, with their features.
    pub fn into_dataset(
        self,
        schema: Schema,
        mut notices: Vec<Notice>,
        progress: &dyn Progress,
    ) -> Result<Dataset, WindowError> {
        let Self {
            mut windows,
            mut counts,
            doubts,
        } = self;
        notices.extend(doubts);
        let (count, width) = (windows.all.len(), windows.plan.features.len());
        allocation::check(count, width).map_err(|size| {
            WindowError::TooLarge(format!("{count} windows of {width} features take {size}"))
        })?;
        let (mut examples, mut sets) = (Vec::new(), Vec::new());
        for (index, &window) in windows.all.iter().enumerate() {
            match labels(&windows, window, windows.plan.labelling) {
                Ok(set) => {
                    examples.push(index);
                    sets.extend(set);
                }
                Err(Unlabelled::Unknown) => counts.unknown += 1,
                Err(Unlabelled::Changing) => counts.changing += 1,
            }
        }
        let labels = Array2::from_shape_vec((examples.len(), schema.labels.len()), sets);
        let mut labels = labels.expect("each window has every label");
        windows.examples = examples;
        progress.begin("computing features", labels.nrows() as u64);
        let (mut features, faults) = extract_with_progress(
            &windows.recordings,
            &windows.plan,
            &windows.of(0..labels.nrows()),
            progress,
        );

        let is_alive = |&i: &usize| faults[i].is_none_or(|fault| fault.kind != FaultKind::Missing);
        let alive: Vec<_> = (0..faults.len()).filter(is_alive).collect();
        counts.dead = faults.len() - alive.len();
        if counts.dead > 0 {
            (features, labels) = (
                features.select(&alive),
                labels.select(ndarray::Axis(0), &alive),
            );
            windows.examples = alive.iter().map(|&i| windows.examples[i]).collect();
        }
        notices.extend(counts.verdict()?);
        let faults: Faults = alive.iter().map(|&i| faults[i]).collect();
        notices.extend(faults.notice(&schema, &windows.plan));
        Ok(Dataset {
            schema,
            features,
            grouping: timeline(&windows, labels.view()),
            labels,
            windows: Some(windows),
            origins: Origins::default(),
            notices,
        })
    }
}

/// Refuses a kind that was asked for by name, and of which the log gives no feature.
fn refuse_unmet(named: &[Feature], windows: &Windows, schema: &Schema) -> Result<(), WindowError> {
    for &feature in named {
        let needs = match feature {
            Feature::Autocorrelation | Feature::Octaves => "a window of at least 4 samples",
            Feature::LogBands => "a window of at least 16 samples",
            Feature::Envelope => "a window of at least 256 samples",
            Feature::Cepstra => "a window of at least 64 samples, and a rate or a time column",
            Feature::Correlation => "two channels",
            Feature::Pairs => "two channels of like spread",
            Feature::Magnitudes => "another kind, and three channels named like ax, ay and az",
            _ => "a channel with values",
        };
        let mut without = windows.clone();
        without.menu.listed.retain(|&other| other != feature);
        if bank(&without, schema, &windows.examples).features == windows.plan.features {
            let message = format!("`{}` needs {needs}", feature.name());
            return Err(WindowError::Options(message));
        }
    }
    Ok(())
}

/// The examples' places, with the recordings end to end.
fn timeline(windows: &Windows, labels: ArrayView2<bool>) -> Grouping {
    let offset = |rows: &mut usize, recording: &Recording| {
        Some(std::mem::replace(rows, *rows + recording.rows()))
    };
    let offsets: Vec<_> = windows.recordings.iter().scan(0, offset).collect();
    let place = |window: Window| {
        let (recording, start) = (window.recording, offsets[window.recording] + window.start);
        let group = windows.recordings[recording].group;
        (group, recording, start..start + windows.plan.window)
    };
    let examples = windows.of(0..windows.examples.len());
    Grouping::timeline(examples.into_iter().map(place), labels)
}

impl Dataset {
    /// The same examples with integer features, if they are windows whose plan is not yet a
    /// model's. Without scales, they must be of whole numbers of up to 24 bits.
    pub(crate) fn in_integers(&self, fractions: Fractions) -> Option<Self> {
        let windows = (self.windows.as_ref()).filter(|windows| windows.plan.trigger.is_none())?;
        let with = |decimals| {
            let plan = FeaturePlan {
                decimals,
                ..windows.plan.clone()
            };
            builder::in_integers(plan, &windows.sizes)
        };
        let scaled = || match fractions {
            Fractions::Kept => None,
            Fractions::Scaled => with(scales::decimals(windows, &self.schema)),
        };
        let plan = windows.whole.then(|| with(Vec::new())).flatten();
        Some(self.with_plan(plan.or_else(scaled)?))
    }

    /// Every feature of shorter windows, which end where the examples' recorded rows do.
    pub(crate) fn bank_of_shorter(&self, options: &WindowOptions) -> Result<Features, WindowError> {
        let mut windows = self.windows.clone().expect("only a log has windows");
        let longer = windows.plan.window;
        windows.plan = builder::plan(options, self.schema.width(), windows.plan.timing)?;
        windows.menu = builder::menu(options, &windows.plan);
        for window in &mut windows.all {
            let end =
                (window.start + longer).min(windows.recordings[window.recording].recorded_rows());
            window.start = end.saturating_sub(options.length);
        }
        let all = Vec::from_iter(0..self.examples());
        let plan = bank(&windows, &self.schema, &all);
        if plan.features.is_empty() {
            return Err(WindowError::Options(
                "the window is too short for these features".into(),
            ));
        }
        Ok(extract(&windows.recordings, &plan, &windows.of(all)).0)
    }

    /// The same windows under a model's plan, less what that has learned of its own log. `None` if
    /// these samples are too large for it.
    pub(crate) fn afresh(&self, mut plan: FeaturePlan) -> Option<Self> {
        plan.trigger = None;
        for channel in &mut plan.channels {
            (channel.range, channel.watched, channel.unused) = (builder::UNLIMITED, false, false);
        }
        if plan.numbers == Numbers::Integers {
            plan = builder::in_integers(plan, &self.windows.as_ref()?.sizes)?;
        }
        Some(self.with_plan(plan))
    }

    /// The same windows, with the features of another plan.
    pub(crate) fn with_plan(&self, plan: FeaturePlan) -> Self {
        let windows = self.windows.as_ref().expect("only a log has a plan");
        Self {
            schema: self.schema.clone(),
            features: extract(&windows.recordings, &plan, &windows.of(0..self.examples())).0,
            labels: self.labels.clone(),
            grouping: self.grouping.clone(),
            windows: Some(windows.with_plan(plan)),
            origins: Origins::default(),
            notices: self.notices.clone(),
        }
    }
}
