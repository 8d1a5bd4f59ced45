//! Names the features of a plan.

use aid_runtime::stream::Plan;

use super::draft::STATISTICS;
use crate::data::Schema;

/// The name of each input of a model with this window section, such as `PS1 mean`. There are
/// none if the section is no plan.
pub(crate) fn feature_names(section: &[u8], schema: &Schema) -> Vec<String> {
    let Ok(plan) = Plan::from_bytes(section) else {
        return Vec::new();
    };
    let channels = schema.inputs();
    let name_all = |kind: String| {
        channels
            .iter()
            .map(move |channel| format!("{channel} {kind}"))
    };
    kinds(&plan).flat_map(name_all).collect()
}

/// The name of each feature of one channel.
fn kinds(plan: &Plan) -> impl Iterator<Item = String> {
    let header = *plan.header();
    let chosen = STATISTICS
        .iter()
        .filter(move |(_, bit)| header.statistics & bit != 0);
    let rate = plan.rate();
    let band = move |(index, bins): (usize, &[[u8; 2]; 2])| match rate {
        Some(rate) => {
            let hertz = |bin| rate * f32::from(u16::from_le_bytes(bin)) / f32::from(header.frame);
            let [from, to] = bins.map(|bin| significant(hertz(bin)));
            format!("{from}-{to} Hz")
        }
        None => format!("band {}", index + 1),
    };
    (chosen.map(|(feature, _)| feature.name().to_owned()))
        .chain((1..=header.segments).map(|segment| format!("segment {segment}")))
        .chain(plan.band_bins().iter().enumerate().map(band))
}

/// To four digits, which tell the bins of the longest frame apart.
fn significant(value: f32) -> f32 {
    format!("{value:.3e}").parse().unwrap_or(value)
}
