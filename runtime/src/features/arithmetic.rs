//! What the features need of a kind of number, so that each is written once for f32 and i32.

use bytemuck::Pod;

use crate::kernel::{RUN, word};

/// The type of a stream's samples and features: `f32`, or `i32` for an integer plan.
pub trait Sample: Arithmetic {}

impl Sample for f32 {}
impl Sample for i32 {}

/// A channel's first, latest, least and greatest value.
///
/// Every sum is over the distance from the first value, so a large offset costs no accuracy. All
/// four are zero until a value is present, which makes the distance zero, just as if the first
/// value had been there from the start.
pub type Levels<S> = [S; 4];

/// The statistics of a window that follow from its running sums.
pub struct Moments<S> {
    pub mean: S,
    pub deviation: S,
    pub rms: S,
    pub slope: S,
}

/// No method may panic or overflow, whatever the samples were.
pub trait Arithmetic: Pod + PartialOrd {
    /// A sum of many values or squares.
    type Wide: Pod;
    /// What [`Self::accumulate`] needs to know of a position, worked out once for all channels.
    type Step: Pod;

    const INTEGER: bool;
    /// A raw value that is not admitted.
    const MISSING: Self;
    /// The noise floor of an envelope: the ratio 1/256.
    const ENVELOPE_FLOOR: Self;
    /// What a sum of guarded squares starts at for [`Self::add_power`] to round it, and not cut it.
    const POWER_ROUNDING: Self::Wide;

    /// A number of the plan.
    #[inline(always)]
    fn stored(bytes: &[u8; 4]) -> Self {
        bytemuck::must_cast(word(bytes))
    }

    fn from_count(count: u32) -> Self;

    /// A raw value as the features take it, or `None` if it is missing.
    fn admit(self, fraction_bits: u8) -> Option<Self>;

    /// The same of a value that is known to be present and in range, and the reverse.
    fn shifted(self, fraction_bits: u8) -> Self;
    fn unshifted(self, fraction_bits: u8) -> Self;
    /// With the ends, of which the first is not the greater.
    fn is_between(self, least: Self, greatest: Self) -> bool;

    fn plus(self, other: Self) -> Self;
    fn minus(self, other: Self) -> Self;
    fn half(self) -> Self;
    fn add_to(self, sum: &mut Self::Wide);
    /// Adds eight distances in their order.
    fn add_eight(values: &[Self; 8], sum: &mut Self::Wide);
    fn mean(sum: Self::Wide, count: u32) -> Self;

    fn step(position: usize) -> Self::Step;
    /// Those of a run, in `room` unless they are stored.
    fn steps(
        position: usize,
        rows: usize,
        room: &mut Option<[Self::Step; RUN]>,
    ) -> Option<&[Self::Step]>;
    /// Adds a run's distances from the window's origin to sums that began at zero: the three of the
    /// moments, and that of a segment.
    fn accumulate(distances: &[Self], at: (usize, &[Self::Step]), sums: &mut [Self::Wide; 4]);
    fn moments(sums: &[Self::Wide; 3], origin: Self, count: u32) -> Moments<Self>;

    /// The value with as many guard bits as the Fourier transform has room for.
    fn guarded(self) -> Self;
    /// What [`Self::tapered`] needs to know of a frame's length.
    fn taper_gain(frame: usize) -> Self;
    /// A value of the Hann window, from its double. Integers halve it, and then halve at each stage
    /// of the transform, so that no value grows. Floats take all those halves here as one factor.
    /// That changes no bit above the subnormal numbers, whose squares are lost in any band.
    fn tapered(self, gain: Self) -> Self;
    /// The half of a stage of the transform, unless [`Self::tapered`] has taken it.
    fn shed(self) -> Self;
    /// The product with a cosine from the plan.
    fn times(self, cosine: Self) -> Self;
    /// The complex product with a root other than 1.
    fn rotate(value: [Self; 2], root: [Self; 2]) -> [Self; 2];
    /// Adds the square of a guarded value to `sum`.
    fn add_square_to(self, sum: &mut Self::Wide);
    /// Adds one frame's sum of guarded squares to `total`, without the guard bits.
    fn add_power(power: Self::Wide, total: &mut Self::Wide);
    /// 4/3 · total / frames. The 4/3 undoes the loss of power to the Hann window.
    fn untapered(total: Self::Wide, frames: u32) -> Self::Wide;

    fn add_product(self, other: Self, sum: &mut Self::Wide);
    fn add_wide(value: Self::Wide, sum: &mut Self::Wide);
    /// The mean of a sum of squares.
    fn mean_square(sum: Self::Wide, count: u32) -> Self::Wide;
    fn root(square: Self::Wide) -> Self;
    /// log₂, or a floor in place of −∞.
    fn log(square: Self::Wide) -> Self;
    /// The value, held within ± `2^doublings` times the limit of a sample.
    fn saturated(self, doublings: u32) -> Self;

    /// What [`Self::ratio`] divides by this value with. A value of zero makes every ratio zero.
    fn reciprocal(self) -> Self::Wide;
    /// A quotient, with fraction bits in integers.
    fn ratio(self, reciprocal: Self::Wide) -> Self;
    fn squared_ratio(self) -> Self;
    /// The mean of so many products of two ratios, as a ratio.
    fn mean_ratio(sum: Self::Wide, count: u32) -> Self;
}
