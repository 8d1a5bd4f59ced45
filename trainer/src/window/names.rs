//! Names the features of a plan.

use aid_runtime::stream::Plan;
use aid_runtime::stream::layout::{Band, Header};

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
    let header = plan.header();
    let chosen = STATISTICS
        .iter()
        .filter(|(_, bit)| header.statistics & bit != 0);
    let band = |(index, &band)| match band_hertz(header, band) {
        Some([from, to]) => format!("{from}-{to} Hz"),
        None => format!("band {}", index + 1),
    };
    (chosen.map(|(feature, _)| feature.name().to_owned()))
        .chain((1..=header.segments).map(|segment| format!("segment {segment}")))
        .chain(plan.band_bins().iter().enumerate().map(band))
}

/// A band's edges to four digits, which tell the bins of the longest frame apart.
pub(super) fn band_hertz(header: &Header, band: Band) -> Option<[f32; 2]> {
    let hertz = |bin| {
        let exact = header.rate * f32::from(u16::from_le_bytes(bin)) / f32::from(header.frame);
        format!("{exact:.3e}").parse().unwrap_or(exact)
    };
    (header.rate > 0.0).then(|| band.map(hertz))
}
