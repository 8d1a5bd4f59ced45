//! The bytes of a window plan, as docs/window-format.md gives them.
//!
//! The trainer writes plans with these types. They are not a stable interface.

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
    /// Samples in one frame of the spectrum; 0 without bands.
    pub frame: u16,
    /// Segment means a channel.
    pub segments: u8,
    /// Frequency bands a channel.
    pub bands: u8,
    /// The [`statistic`] bits.
    pub statistics: u8,
    /// 0 for f32, 1 for integers.
    pub arithmetic: u8,
    /// The number of a [`Trigger`](super::Trigger).
    pub trigger: u8,
    /// How the windows of a log get their true labels. Only the host reads it.
    pub labelling: u8,
    /// Windows in a row that turn a label on.
    pub on_after: u8,
    /// Windows in a row that turn a label off.
    pub off_after: u8,
}

/// The bits of [`Header::statistics`]. The features come in this order.
pub mod statistic {
    /// The mean.
    pub const MEAN: u8 = 1;
    /// The standard deviation.
    pub const DEVIATION: u8 = 1 << 1;
    /// The least value.
    pub const MINIMUM: u8 = 1 << 2;
    /// The greatest value.
    pub const MAXIMUM: u8 = 1 << 3;
    /// The root of the mean square.
    pub const RMS: u8 = 1 << 4;
    /// The rise of the least-squares line over one window.
    pub const SLOPE: u8 = 1 << 5;
    /// How often the signal crosses the channel's zero level.
    pub const CROSSINGS: u8 = 1 << 6;
    pub(in crate::stream) const ALL: u8 = (1 << 7) - 1;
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

/// A channel's record: `[zero level, low, high, [fraction bits, watched, 0, 0]]`. A value outside
/// low..=high is out of range, and a watched channel that stays constant is stuck.
pub type Channel = [Number; 4];

/// The first bin of a band and the bin after its last, each a little-endian u16.
pub type Band = [[u8; 2]; 2];

impl Header {
    /// The length of a header in bytes.
    pub const BYTES: usize = 32;

    pub(super) const fn from_bytes(b: &[u8; Self::BYTES]) -> Self {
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
        }
    }

    /// Appends the header's bytes to `out`.
    pub fn write(&self, out: &mut impl Extend<u8>) {
        for number in [self.rate, self.step, self.max_step] {
            out.extend(number.to_le_bytes());
        }
        out.extend(self.stride.to_le_bytes());
        for count in [self.window, self.channels, self.frame] {
            out.extend(count.to_le_bytes());
        }
        out.extend([self.segments, self.bands, self.statistics, self.arithmetic]);
        out.extend([self.trigger, self.labelling, self.on_after, self.off_after]);
        out.extend([0, 0]);
    }

    pub(super) const fn is_sound(&self) -> bool {
        let frame_is_sound = match self.bands {
            0 => self.frame == 0,
            _ => self.frame.is_power_of_two() && FRAMES.0 <= self.frame && self.frame <= FRAMES.1,
        };
        frame_is_sound
            && self.stride > 0
            && self.window > 0
            && self.channels > 0
            && self.frame <= self.window
            && self.segments as u16 <= self.window
            && self.statistics <= statistic::ALL
            && self.arithmetic <= 1
            && self.trigger <= 2
            && self.on_after > 0
            && self.off_after > 0
    }

    /// How many statistics are chosen.
    pub(super) const fn statistic_count(&self) -> usize {
        self.statistics.count_ones() as usize
    }
}
