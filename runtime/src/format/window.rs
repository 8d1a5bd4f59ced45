//! The window section, as `docs/window-format.md` specifies it.

use core::f64::consts::TAU;

use super::series::List;
use crate::kernel::word;

/// The fixed start of a plan. The fields are in the order of their bytes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Header {
    /// Samples a second; 0 if unknown.
    pub rate: f32,
    /// The step between samples in the unit of the log's clock; 0 without a clock.
    pub step: f32,
    /// The longest step that is no gap.
    pub max_step: f32,
    /// Samples from the start of one window to the start of the next.
    pub stride: u32,
    /// Samples in a window.
    pub window: u16,
    /// Values in a sample.
    pub channels: u16,
    /// Samples in the longest frame of any spectrum; 0 without one.
    pub frame: u16,
    /// Segment means a channel.
    pub segments: u8,
    /// Frequency bands a channel; with a list, the mel bands of its cepstra.
    pub bands: u8,
    /// The bits of the chosen [`Statistic`]s.
    pub statistics: u8,
    /// 0 for f32, 1 for integers.
    pub arithmetic: u8,
    /// The number of a [`Trigger`](crate::stream::Trigger).
    pub trigger: u8,
    /// How the windows of a log get their true labels. Only the host reads it.
    pub labelling: u8,
    /// Windows in a row that turn a label on.
    pub on_after: u8,
    /// Windows in a row that turn a label off.
    pub off_after: u8,
    /// Whether a [`List`] of features follows the cosines. If not, they are a grid.
    pub listed: bool,
    /// The equal runs of a grid's frames that each have bands of their own; from 1.
    pub slices: u8,
    /// A bit for each [`FaultKind`](crate::stream::FaultKind) that lets the tags follow the model.
    pub tolerated: u8,
}

/// A feature that follows from a channel's running sums. Each is a bit of [`Header::statistics`],
/// and the features come in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "the format's page defines them")]
pub enum Statistic {
    Mean,
    Deviation,
    Minimum,
    Maximum,
    Rms,
    Slope,
    Crossings,
}

impl Statistic {
    /// Every statistic, in order.
    pub const ALL: [Self; 7] = {
        use Statistic::*;
        [Mean, Deviation, Minimum, Maximum, Rms, Slope, Crossings]
    };

    /// Its bit in [`Header::statistics`].
    pub const fn bit(self) -> u8 {
        1 << self as u8
    }
}

/// The shortest and the longest frame. Frames are powers of two.
pub const FRAMES: (u16, u16) = (8, 4096);

/// The most fraction bits that a channel can have.
pub const MAX_SHIFT: u8 = 8;

/// What an integer sample saturates at, once it has its fraction bits.
pub const INTEGER_LIMIT: i32 = (1 << 23) - 1;

/// What an f32 sample saturates at, so that no sum of squares overflows.
pub const FLOAT_LIMIT: f32 = 1e15;

/// The fraction bits of an integer cosine.
pub const COSINE_BITS: u32 = 30;

/// An f32 or an i32, by the plan's arithmetic, little-endian.
pub type Number = [u8; 4];

/// A channel's record: `[level, low, high, [fraction bits, watched, row, row]]`. See [`Channel`].
pub type Record = [Number; 4];

/// What a channel's values are checked against.
#[derive(Clone, Copy)]
pub(crate) struct Checks {
    /// The bits of two [`Number`]s.
    pub range: [u32; 2],
    pub watched: bool,
    pub unused: bool,
}

/// Which faults hold no tags, and so how the records hold their checks.
#[derive(Clone, Copy)]
pub(crate) struct Tolerance {
    /// See [`Header::tolerated`].
    pub faults: u8,
    is_masked: bool,
}

impl Tolerance {
    #[inline]
    pub(crate) fn checks(self, record: &Record) -> Checks {
        let [_, low, high, [_, watched, low_top, high_top]] = record;
        let (mut low, mut high) = (word(low), word(high));
        let (mut watched, mut unused) = (*watched, 0);
        if self.is_masked {
            let flags = (high >> 24) as u8;
            (watched, unused) = (flags & mask::WATCHED, flags & mask::UNUSED);
            low = low << 8 >> 8 | u32::from(*low_top) << 24;
            high = high << 8 >> 8 | u32::from(*high_top) << 24;
        }
        Checks {
            range: [low, high],
            watched: watched != 0,
            unused: unused != 0,
        }
    }
}

/// Firmware of the first release holds the tags on every fault that it sees. So a grid that
/// tolerates some masks its checks: the limits' top bytes move to the place of the row, and these
/// take theirs, which puts them beyond any sample, as an f32 and as an i32.
mod mask {
    pub const LOW: u8 = 0xE0;
    pub const HIGH: u8 = 0x60;
    /// Bits of the masked high limit.
    pub const WATCHED: u8 = 1;
    pub const UNUSED: u8 = 2;
}

/// The first bin of a band and the bin after its last, each a little-endian u16.
pub type Band = [[u8; 2]; 2];

impl Header {
    const BYTES: usize = 32;

    const fn parse(b: &[u8; Self::BYTES]) -> Self {
        Self {
            rate: f32::from_le_bytes([b[0], b[1], b[2], b[3]]),
            step: f32::from_le_bytes([b[4], b[5], b[6], b[7]]),
            max_step: f32::from_le_bytes([b[8], b[9], b[10], b[11]]),
            stride: u32::from_le_bytes([b[12], b[13], b[14], b[15]]),
            window: u16::from_le_bytes([b[16], b[17]]),
            channels: u16::from_le_bytes([b[18], b[19]]),
            frame: u16::from_le_bytes([b[20], b[21]]),
            segments: b[22],
            bands: b[23],
            statistics: b[24],
            arithmetic: b[25],
            trigger: b[26],
            labelling: b[27],
            on_after: b[28],
            off_after: b[29],
            listed: b[30] == 1,
            slices: if b[30] > 1 { b[30] } else { 1 },
            tolerated: b[31],
        }
    }

    fn emit(&self, out: &mut impl Extend<u8>) {
        for number in [self.rate, self.step, self.max_step] {
            out.extend(number.to_le_bytes());
        }
        out.extend(self.stride.to_le_bytes());
        for count in [self.window, self.channels, self.frame] {
            out.extend(count.to_le_bytes());
        }
        out.extend([self.segments, self.bands, self.statistics, self.arithmetic]);
        out.extend([self.trigger, self.labelling, self.on_after, self.off_after]);
        let form = match self.slices {
            ..=1 => self.listed.into(),
            slices => slices,
        };
        out.extend([form, self.tolerated]);
    }

    const fn is_sound(&self) -> bool {
        let frame_is_sound = match self.frame {
            0 => self.bands == 0,
            frame => {
                (self.bands > 0 || self.listed)
                    && frame.is_power_of_two()
                    && FRAMES.0 <= frame
                    && frame <= FRAMES.1
            }
        };
        frame_is_sound
            && self.stride > 0
            && self.window > 0
            && self.channels > 0
            && self.frame <= self.window
            && (self.slices as u32 + 1) * (self.frame as u32 / 2) <= self.window as u32
            && self.segments as u16 <= self.window
            && self.statistics < 1 << Statistic::ALL.len()
            && self.arithmetic <= 1
            && self.trigger <= 2
            && self.on_after > 0
            && self.off_after > 0
    }

    const fn is_masked(&self) -> bool {
        self.tolerated != 0 && !self.listed
    }

    #[inline(always)]
    pub(crate) const fn tolerance(&self) -> Tolerance {
        Tolerance {
            faults: self.tolerated,
            is_masked: self.is_masked(),
        }
    }

    fn record(&self, channel: &Channel) -> Record {
        let ([low, high], bits) = (channel.range, channel.fraction_bits);
        let [level, mut low, mut high] = [channel.level, low, high].map(|x| self.number(x, bits));
        let [row_low, row_high] = channel.row.to_le_bytes();
        let mut last = [bits, channel.watched.into(), row_low, row_high];
        if self.is_masked() {
            last = [bits, 0, low[3], high[3]];
            low[3] = mask::LOW;
            high[3] = mask::HIGH
                | (u8::from(channel.watched) * mask::WATCHED)
                | (u8::from(channel.unused) * mask::UNUSED);
        }
        [level, low, high, last]
    }

    /// How many statistics are chosen.
    #[inline(always)]
    pub(crate) const fn statistic_count(&self) -> usize {
        self.statistics.count_ones() as usize
    }

    /// How the plan stores a value that has so many fraction bits in integers.
    pub fn number(&self, value: f64, fraction_bits: u8) -> Number {
        match self.arithmetic {
            0 => (value as f32).to_le_bytes(),
            _ => (libm::round(libm::scalbn(value, fraction_bits.into())) as i32).to_le_bytes(),
        }
    }

    /// The value that [`Self::number`] has stored.
    pub fn value(&self, number: Number, fraction_bits: u8) -> f64 {
        match self.arithmetic {
            0 => f32::from_le_bytes(number).into(),
            _ => libm::scalbn(i32::from_le_bytes(number).into(), -i32::from(fraction_bits)),
        }
    }
}

/// A [`Record`] in the units of the samples, which an `f64` holds exactly.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Channel {
    /// In a grid, the level at which crossings are counted. With a list, the noise floor: an
    /// amplitude whose square is added to a power before its logarithm is taken.
    pub level: f64,
    /// The least and the greatest value that are in range.
    pub range: [f64; 2],
    /// How far an integer sample is shifted up.
    pub fraction_bits: u8,
    /// Whether a window in which it stays constant is stuck.
    pub watched: bool,
    /// Whether no feature of it has a weight, so that it has no faults. Only a masked grid says so.
    pub unused: bool,
    /// With a list, the row of the stream's buffer that keeps it, from 1; 0 if no feature reads it.
    pub row: u16,
}

/// The place of a channel in a stream's buffer, if it has one.
#[inline]
pub(crate) const fn row(&[.., [.., low, high]]: &Record) -> Option<usize> {
    (u16::from_le_bytes([low, high]) as usize).checked_sub(1)
}

/// The parts of a section whose sizes agree.
#[derive(Clone, Copy, Debug)]
pub struct WindowSection<'a> {
    /// Its fixed start.
    pub header: Header,
    pub(crate) records: &'a [Record],
    pub(crate) bands: &'a [Band],
    /// cos(2πk / frame) for each k below the frame's length.
    pub(crate) cosines: &'a [Number],
    /// Empty for a grid.
    list: &'a [Number],
    /// How many channels have a row.
    pub(crate) rows: usize,
    /// The [`List::needs`] of a sound list.
    pub(crate) needs: Option<u32>,
}

impl<'a> WindowSection<'a> {
    pub(crate) const fn parse(section: &'a [u8]) -> Option<Self> {
        let (header, body) = some!(section.split_first_chunk());
        let header = Header::parse(header);
        let (numbers, []) = body.as_chunks::<4>() else {
            return None;
        };
        let (records, _) = some!(numbers.split_at_checked(4 * header.channels as usize));
        let (_, rest) = some!(body.split_at_checked(4 * records.len()));
        let (bands, rest) = some!(rest.split_at_checked(4 * header.bands as usize));
        let (cosines, list) = some!(rest.as_chunks().0.split_at_checked(header.frame as usize));
        if !header.is_sound() || header.listed == list.is_empty() {
            return None;
        }
        let (records, _) = records.as_chunks();
        let (mut rows, mut rest) = (0, records);
        while let [record, later @ ..] = rest {
            (rows, rest) = (rows + row(record).is_some() as usize, later);
        }
        Some(Self {
            header,
            records,
            rows,
            bands: bands.as_chunks().0.as_chunks().0,
            cosines,
            list,
            needs: match List::parse(list) {
                Some(list) => list.needs(),
                None => None,
            },
        })
    }

    /// The list of features, unless they are a grid.
    #[inline(always)]
    pub const fn list(&self) -> Option<List<'a>> {
        List::parse(self.list)
    }

    /// Each channel's record.
    pub fn channels(self) -> impl Iterator<Item = Channel> {
        self.records.iter().map(move |record| {
            let &[level, .., [fraction_bits, _, row @ ..]] = record;
            let value = |number| self.header.value(number, fraction_bits);
            let checks = self.header.tolerance().checks(record);
            Channel {
                level: value(level),
                range: checks.range.map(u32::to_le_bytes).map(value),
                fraction_bits,
                watched: checks.watched,
                unused: checks.unused,
                row: u16::from_le_bytes(if self.header.listed { row } else { [0; 2] }),
            }
        })
    }

    /// Each band's first bin, and the bin after its last.
    pub fn bands(self) -> impl Iterator<Item = [u16; 2]> {
        self.bands.iter().map(|band| band.map(u16::from_le_bytes))
    }

    /// The bits of each cosine.
    pub fn cosine_bits(self) -> impl Iterator<Item = u32> {
        self.cosines.iter().copied().map(u32::from_le_bytes)
    }

    /// Appends a section with as many channels and bands as `header` says, up to its list.
    pub fn emit(
        header: &Header,
        channels: &[Channel],
        bands: &[[u16; 2]],
        out: &mut impl Extend<u8>,
    ) {
        header.emit(out);
        let records = channels.iter().map(|channel| header.record(channel));
        out.extend(records.flatten().flatten());
        out.extend(
            bands
                .as_flattened()
                .iter()
                .flat_map(|bin| bin.to_le_bytes()),
        );
        let cosine = |k| libm::cos(TAU * f64::from(k) / f64::from(header.frame));
        out.extend((0..header.frame).flat_map(|k| header.number(cosine(k), COSINE_BITS as u8)));
    }
}
