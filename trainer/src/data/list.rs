//! A typed list of features, to and from the records that the runtime reads.

use aid_runtime::internal::series::{Entry, Formula, List, Segment, Series};
use aid_runtime::internal::window::{Channel, FRAMES, Header, Statistic};

use super::{Definition, Kind};

/// Appends the list. `channels` have their rows.
pub(super) fn emit(
    features: &[Definition],
    header: &Header,
    channels: &[Channel],
    out: &mut Vec<u8>,
) {
    let entry = |feature: &Definition| {
        let bits = channels[usize::from(feature.signal.channels()[0])].fraction_bits;
        let count = |count: u16| u32::from(count).to_le_bytes();
        let (formula, argument) = match feature.kind {
            Kind::Statistic(statistic) => (Formula::ALL[statistic as usize], [0; 4]),
            Kind::SegmentMean => (Formula::Mean, [0; 4]),
            Kind::Band { bins, .. } => (Formula::Band, bytemuck::cast(bins.map(u16::to_le_bytes))),
            Kind::Crossings(level) => (Formula::Crossings, header.number(level, bits)),
            Kind::LogVariance => (Formula::LogVariance, [0; 4]),
            Kind::Skewness => (Formula::Skewness, [0; 4]),
            Kind::Kurtosis => (Formula::Kurtosis, [0; 4]),
            Kind::MeanCrossings => (Formula::MeanCrossings, [0; 4]),
            Kind::Above(level) => (Formula::Above, header.number(level, bits)),
            Kind::Autocorrelation(lag) => (Formula::Autocorrelation, count(lag)),
            Kind::Correlation(other) => (Formula::Correlation, count(other)),
            Kind::Octave(block) => (Formula::Octave, count(block)),
            Kind::Cepstrum { coefficient, .. } => (Formula::Cepstrum, count(coefficient)),
        };
        let frame = feature.kind.frame();
        Entry {
            formula,
            frame,
            argument,
        }
        .emit()
    };
    let entries: Vec<_> = features.iter().map(entry).collect();
    let mut rest = &entries[..];
    let runs = features.chunk_by(|a, b| (a.signal, a.segment) == (b.signal, b.segment));
    let series = runs
        .flat_map(|run| run.chunks(u8::MAX.into()))
        .map(|run| Series {
            signal: run[0].signal,
            segment: run[0].segment,
            entries: rest.split_off(..run.len()).unwrap_or_default(),
        });
    let read = channels.iter().filter(|channel| channel.row > 0).count();
    List::emit(&Vec::from_iter(series), read, out);
}

/// `None` if the list breaks the format, or names a channel that the plan lacks.
pub(super) fn parse(
    mut list: List<'_>,
    header: &Header,
    channels: &[Channel],
) -> Option<Vec<Definition>> {
    list.needs()?;
    let mut features = Vec::new();
    while let Some(Series {
        signal,
        segment,
        entries,
    }) = list.pop()
    {
        let bits = channels
            .get(usize::from(signal.channels()[0]))?
            .fraction_bits;
        for entry in entries {
            let entry = Entry::parse(entry)?;
            let (level, bins @ [count, _]) = (header.value(entry.argument, bits), entry.counts());
            let frame = entry.frame;
            let kind = match entry.formula {
                Formula::Mean if segment != Segment::WHOLE => Kind::SegmentMean,
                Formula::Band => Kind::Band {
                    index: None,
                    bins,
                    frame,
                },
                Formula::Crossings => Kind::Crossings(level),
                Formula::LogVariance => Kind::LogVariance,
                Formula::Skewness => Kind::Skewness,
                Formula::Kurtosis => Kind::Kurtosis,
                Formula::MeanCrossings => Kind::MeanCrossings,
                Formula::Above => Kind::Above(level),
                Formula::Autocorrelation => Kind::Autocorrelation(count),
                Formula::Correlation => Kind::Correlation(count),
                Formula::Octave => Kind::Octave(count),
                Formula::Cepstrum => Kind::Cepstrum {
                    coefficient: count,
                    frame,
                },
                statistic => Kind::Statistic(Statistic::ALL[statistic as usize]),
            };
            let feature = Definition {
                signal,
                segment,
                kind,
            };
            let is_sound = feature.channels().all(|channel| channel < channels.len())
                && (kind.frame() == 0
                    || (frame.is_power_of_two() && (FRAMES.0..=header.frame).contains(&frame)));
            features.push(is_sound.then_some(feature)?);
        }
    }
    Some(features)
}
