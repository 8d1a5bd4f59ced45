//! Tells an input that is unlike the training examples, by its distance from their clusters.
//!
//! It is apart from a prediction, so only firmware that asks links it. It uses no floating point,
//! whatever the features and the weights are.

use core::hint::black_box;
use core::iter::zip;

use super::integer::{fixed_point, shifted};
use crate::format::{Axis, Clusters, MISSING, ModelFile};
use crate::kernel::keep_rolled;

/// A feature's value. It cannot be named outside the crate, and is `f32` or `i32`.
pub trait Value: Copy {
    /// The value times 2^exponent, rounded and saturated; `None` if it is missing or infinite.
    fn fixed(self, exponent: i8) -> Option<i32>;
}

impl Value for f32 {
    #[inline]
    fn fixed(self, exponent: i8) -> Option<i32> {
        let is_finite = self.to_bits() << 1 < Self::INFINITY.to_bits() << 1;
        is_finite.then(|| fixed_point(self, exponent))
    }
}

impl Value for i32 {
    #[inline]
    fn fixed(self, exponent: i8) -> Option<i32> {
        (self != MISSING).then(|| shifted(self < 0, self.unsigned_abs(), exponent.into()))
    }
}

impl Axis {
    /// Where a value lies, unless it is missing.
    #[inline]
    pub fn coordinate(&self, value: impl Value) -> Option<i16> {
        let steps = value.fixed(self.exponent)?.saturating_sub(self.origin);
        let scaled = (i64::from(steps) * i64::from(self.gain)) >> 16;
        Some(scaled.clamp(i16::MIN.into(), i16::MAX.into()) as i16)
    }
}

impl Clusters<'_> {
    /// The squared distance from each centre, saturated. A missing feature adds nothing.
    pub fn distances(&self, features: &[impl Value]) -> [u32; Clusters::CENTRES] {
        let mut distances = [0_u32; _];
        for (axis, &value) in zip(self.axes.iter().map(Axis::parse), features) {
            let Some(coordinate) = axis.coordinate(value) else {
                continue;
            };
            for (distance, &centre) in zip(&mut distances, &axis.centres) {
                keep_rolled();
                let gap = u32::from(coordinate.abs_diff(centre));
                *distance = distance.saturating_add(gap * gap);
            }
        }
        distances
    }
}

impl ModelFile<'_> {
    /// Whether an example's features, `f32` or `i32`, are unlike those that the model was trained
    /// on, so that its tags are guesses. It is false unless training was asked for a rate of
    /// unfamiliar examples. No tag depends on it.
    ///
    /// ```
    /// # static MODEL: aid_runtime::Model<3, 2> =
    /// #     aid_runtime::include_model!("../../tests/models/pump.aid");
    /// let features = [90.0_f32, 2.0, 0.1];
    /// let tags = MODEL.predict(&features)?.tags();
    /// if MODEL.file().is_unfamiliar(&features) {
    ///     println!("{tags:?} is a guess");
    /// }
    /// # Ok::<(), aid_runtime::PredictError>(())
    /// ```
    pub fn is_unfamiliar(&self, features: &[impl Value]) -> bool {
        self.clusters().is_some_and(|clusters| {
            let distances = clusters.distances(black_box(features));
            distances.iter().all(|&distance| distance > clusters.limit)
        })
    }
}
