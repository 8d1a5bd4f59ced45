//! The numbers that take a model from samples to features, and from tags to events.

use aid_runtime::internal::series::{Entry, Formula, List, MEL_BANDS, Series, Signal};
use aid_runtime::internal::window::{MAX_SHIFT, Statistic, WindowSection};
use aid_runtime::stream::{FaultKind, Plan};
use heck::ToShoutySnakeCase;

use super::given::{Given, braced};
use crate::export::facts::{Facts, scales, trigger};
use crate::export::{ExportError, identifier};

pub(super) fn describe(facts: &Facts<'_>, given: &mut Given) -> Result<(), ExportError> {
    let (Ok(plan), Some(window)) = (Plan::of(facts.model.file()), &facts.window) else {
        return Ok(());
    };
    let (section, header) = (plan.section(), plan.section().header);
    given.uses("STREAM", true);
    given.uses("INTEGER_SAMPLES", plan.is_integer());
    given.uses("INTEGER_FEATURES", plan.is_integer());
    given.uses("FLOAT_ARITHMETIC", !plan.is_integer());
    given.uses("OVERLAP", plan.stride() < plan.window());
    given.uses("SKIP", plan.stride() > plan.window());
    given.value("CHANNELS", plan.channels());
    given.value("WINDOW", plan.window());
    given.value("STRIDE", plan.stride());
    let rate = plan.rate().filter(|rate| rate.is_finite());
    given.value("RATE", format!("{:?}f", rate.unwrap_or(0.0)));
    if let Some((advice, scales)) = scales(window) {
        given.uses("SCALES", true);
        given.value("SCALES_ADVICE", advice);
        given.value("SCALES", scales.join("f, ") + "f");
    }
    let (_, advice) = trigger(window, &format!("{}_restart", given.stem));
    given.value("TRIGGER_ADVICE", advice.replace('\n', "\n * "));
    given.value(
        "NEEDS_TRIGGER",
        u8::from(window.needs_trigger == Some(true)),
    );

    let is_kept = |&(_, row): &(usize, u16)| row > 0 || !header.listed;
    let rows = section.channels().map(|channel| channel.row).enumerate();
    let kept = Vec::from_iter(rows.filter(is_kept).map(|(place, _)| place));
    channels(section, &kept, given)?;
    match section.list() {
        Some(features) => list(section, features, (&kept, &window.features), given)?,
        None => grid(section, given)?,
    }
    given.value("FRAME", header.frame);
    given.words("cosines", &Vec::from_iter(section.cosine_bits()));
    given.records(
        "bands",
        section
            .bands()
            .map(|[first, end]| format!("{first}, {end}")),
    );

    let alarms = facts.model.alarms();
    given.uses("ALARMS", !alarms.is_empty());
    let alarms = alarms.into_iter();
    let alarms =
        alarms.map(|it| format!("{:#010x}, {}, {}", it.release, it.on_after, it.off_after));
    given.records("alarms", alarms);
    given.value("ON_AFTER", header.on_after);
    given.value("OFF_AFTER", header.off_after);
    given.value("TOLERATED", header.tolerated);
    Ok(())
}

fn channels(
    section: WindowSection<'_>,
    kept: &[usize],
    given: &mut Given,
) -> Result<(), ExportError> {
    let all = Vec::from_iter(section.channels());
    let fits = all.iter().all(|it| it.fraction_bits <= MAX_SHIFT);
    ExportError::unless(fits, "a channel has too many fraction bits")?;
    let fields = |&place: &usize| {
        let (channel, bits) = (all[place], all[place].fraction_bits);
        let word = |value| u32::from_le_bytes(section.header.number(value, bits));
        let [level, low, high] = [channel.level, channel.range[0], channel.range[1]].map(word);
        let stuck = u8::from(channel.watched) * FaultKind::Stuck.bit();
        let faults = match channel.unused {
            true => 0,
            false => FaultKind::Missing.bit() | stuck | FaultKind::OutOfRange.bit(),
        };
        format!("{level:#010x}, {low:#010x}, {high:#010x}, {place}, {bits}, {faults}")
    };
    given.value("KEPT", kept.len());
    given.records("channels", kept.iter().map(fields));
    Ok(())
}

/// The name of a formula or a statistic in C.
fn constant(kind: impl std::fmt::Debug) -> String {
    format!("{kind:?}").to_shouty_snake_case()
}

fn fits(frame: u16, [first, end]: [u16; 2]) -> bool {
    0 < first && first <= end && end <= frame / 2
}

fn grid(section: WindowSection<'_>, given: &mut Given) -> Result<(), ExportError> {
    use Statistic::{Deviation, Mean, Rms, Slope};
    let header = section.header;
    let has = |statistic: Statistic| header.statistics & statistic.bit() != 0;
    for statistic in Statistic::ALL {
        given.uses(&constant(statistic), has(statistic));
    }
    given.uses("GRID", true);
    given.uses(
        "MOMENTS",
        [Mean, Deviation, Rms, Slope].into_iter().any(has),
    );
    given.uses("SEGMENTS", header.segments > 0);
    given.uses("SPECTRUM", header.bands > 0);
    given.value("STATISTICS", header.statistics.count_ones());
    given.value("SEGMENTS", header.segments);
    given.value("BANDS", header.bands);
    given.uses("SLICES", header.slices > 1);
    given.value("SLICES", header.slices);
    let (window, segments) = (u32::from(header.window), u32::from(header.segments));
    given.numbers(
        "edges",
        (0..=segments).map(|k| k * window / segments.max(1)),
    );
    let is_sound = section.bands().all(|bins| fits(header.frame, bins));
    ExportError::unless(is_sound, "a band has bins that its frame lacks")
}

fn list(
    section: WindowSection<'_>,
    mut list: List<'_>,
    (kept, names): (&[usize], &[String]),
    given: &mut Given,
) -> Result<(), ExportError> {
    let unsound = || ExportError::Unsound("a feature asks for what its window lacks");
    let row = |channel: u16| kept.binary_search(&channel.into()).map_err(|_| unsound());
    let (mut all_series, mut features, mut names) = (Vec::new(), String::new(), names.iter());
    given.uses("LIST", true);
    while let Some(series) = list.pop() {
        let part = series.segment.within(section.header.window.into());
        let mut rows = [0; 3];
        for (slot, &channel) in rows.iter_mut().zip(series.signal.channels()) {
            *slot = row(channel)?;
        }
        let (signal, count) = (signal(&series), series.entries.len());
        let (start, length, rows) = (part.start, part.len(), braced(&rows));
        all_series.push(format!("{signal}, {count}, {start}, {length}, {rows}"));
        given.uses(signal, true);
        given.uses("DERIVED", signal != "CHANNEL");
        if part.is_empty() || part.end > section.header.window.into() {
            return Err(unsound());
        }
        for (entry, name) in series.entries.iter().zip(&mut names) {
            let entry = Entry::parse(entry).filter(|&it| is_sound(it, length, section));
            let entry = entry.ok_or_else(unsound)?;
            let [count, _] = entry.counts();
            let argument = match entry.formula {
                Formula::Correlation => Some(row(count)?.to_string()),
                Formula::Autocorrelation | Formula::Octave | Formula::Cepstrum => {
                    Some(count.to_string())
                }
                Formula::Crossings | Formula::Above | Formula::Band => {
                    Some(format!("{:#010x}", u32::from_le_bytes(entry.argument)))
                }
                _ => None,
            };
            let (formula, frame) = (constant(entry.formula), entry.frame);
            given.uses(&formula, true);
            given.uses("ARGUMENT", argument.is_some());
            given.uses(
                "SPECTRUM",
                matches!(entry.formula, Formula::Band | Formula::Cepstrum),
            );
            let (argument, name) = (argument.unwrap_or("0".into()), identifier::comment(name));
            features += &format!("    {{{formula}, {frame}, {argument}}}, /* {name} */\n");
        }
    }
    given.records("series", all_series);
    given.table("features", features);
    Ok(())
}

fn signal(series: &Series<'_>) -> &'static str {
    match series.signal {
        Signal::Channel(_) => "CHANNEL",
        Signal::Magnitude(_) => "MAGNITUDE",
        Signal::Sum(_) => "SUM",
        Signal::Difference(_) => "DIFFERENCE",
        Signal::Envelope(_) => "ENVELOPE",
    }
}

/// Whether a series of this length has all that the feature reads.
fn is_sound(entry: Entry, length: usize, section: WindowSection<'_>) -> bool {
    let (count, frame) = (usize::from(entry.counts()[0]), entry.frame);
    match entry.formula {
        Formula::Autocorrelation => count < length,
        Formula::Octave => (1..=length / 2).contains(&count),
        Formula::Band => usize::from(frame) <= length && fits(frame, entry.counts()),
        Formula::Cepstrum => {
            usize::from(frame) <= length
                && usize::from(section.header.frame) >= 4 * MEL_BANDS
                && section.bands().filter(|&bins| fits(frame, bins)).count() == MEL_BANDS
                && usize::from(section.header.bands) == MEL_BANDS
        }
        _ => true,
    }
}
