//! Adds the flags to what the library has to say, as only the command knows them.

use std::fmt::Display;

use heck::ToKebabCase;

use crate::compare::CompareError;
use crate::dataset::DataError;
use crate::device::{DeviceError, Region};
use crate::export::ExportError;
use crate::folds::FoldError;
use crate::read::ReadError;
use crate::window::WindowError::{
    OtherRate, Oversized, RateConflict, StoppedClock, TooLarge, TooShort,
};
use crate::{Setting, TrainError};

/// `message`, and the flag of each setting.
pub fn with_flags(message: impl Display, settings: &[Setting]) -> String {
    see(message, settings.iter().copied().map(flag))
}

pub fn see(message: impl Display, flags: impl Iterator<Item = String>) -> String {
    let mut flags: Vec<_> = flags.collect();
    flags.dedup();
    match flags[..] {
        [] => format!("{message:#}"),
        _ => format!("{message:#} (see {})", flags.join(", ")),
    }
}

fn flag(setting: Setting) -> String {
    let spelled = match setting {
        Setting::Header => "--header LINE or --no-header",
        Setting::Decimal => "--decimal point or --decimal comma",
        Setting::BlankLabel => "--blank-label no or --blank-label unknown",
        Setting::FalseAlarmCaps => "--max-false-alarms",
        Setting::Labelling => "--window-labels",
        Setting::Rounds => "--repeat",
        Setting::Fill => "--fill-missing",
        _ => return format!("--{}", format!("{setting:?}").to_kebab_case()),
    };
    spelled.into()
}

/// The settings that bear on an error.
pub fn settings(error: &anyhow::Error) -> Vec<Setting> {
    if let Some(CompareError::Evaluate { source, .. }) = error.downcast_ref() {
        return of_training(source);
    }
    let export = error.downcast_ref().map(|error| match error {
        ExportError::Data(error) => of_data(error),
        ExportError::Foreign(_) => vec![Setting::Name],
        _ => Vec::new(),
    });
    (export.or(error.downcast_ref().map(ReadError::settings)))
        .or(error.downcast_ref().map(of_data))
        .or(error.downcast_ref().map(of_training))
        .or(error.downcast_ref().map(of_device))
        .unwrap_or_default()
}

fn of_data(error: &DataError) -> Vec<Setting> {
    match error {
        DataError::Read(error) => error.settings(),
        DataError::Window(TooShort { settings, .. }) => settings.to_vec(),
        DataError::Window(StoppedClock | RateConflict { .. }) => vec![Setting::Rate, Setting::Time],
        DataError::Window(OtherRate { .. }) => vec![Setting::Rate, Setting::TimeUnit],
        DataError::Window(TooLarge(_)) => vec![Setting::Stride, Setting::Features, Setting::Ignore],
        DataError::Window(Oversized(_)) => vec![Setting::Ignore],
        _ => Vec::new(),
    }
}

fn of_training(error: &TrainError) -> Vec<Setting> {
    match error {
        TrainError::UnknownLabel(_) => vec![Setting::FalseAlarmCaps],
        TrainError::TooLarge { settings, .. } => settings.to_vec(),
        TrainError::NothingFits { .. } => vec![
            Setting::Flash,
            Setting::Ram,
            Setting::Cycles,
            Setting::Window,
        ],
        TrainError::NoHours => vec![Setting::Window, Setting::Rate, Setting::Time],
        TrainError::Folds(FoldError::AllOverlap) => vec![Setting::Window],
        _ => Vec::new(),
    }
}

fn of_device(error: &DeviceError) -> Vec<Setting> {
    match error {
        DeviceError::Data(error) => of_data(error),
        DeviceError::NoExamples(_) => vec![Setting::Limit],
        DeviceError::Deadline(_) => vec![Setting::Timeout],
        DeviceError::TooBig { region, .. } => match region {
            Region::Flash => vec![Setting::Weights, Setting::Basis],
            Region::Ram => vec![Setting::Window, Setting::Stride],
        },
        _ => Vec::new(),
    }
}
