//! The safe face of the tuned twins of the steps in `features::fourier`.
//!
//! A word is an `f32` or an `i32`, as the kernels take it. They check nothing but a band's bins.

#![allow(dead_code, reason = "a core has only some of the kernels")]

/// The earlier half of a frame, the later one, the cosines and the output. Then the bytes of half a
/// turn and of a stride; the pairs in half a frame; the shift that turns a reversed word into an
/// index among those; the mean; and the gain.
#[derive(Clone, Copy)]
pub struct Taper(pub(super) TaperFn);
type TaperFn = unsafe extern "C" fn(*const u32, *const u32, *const u32, *mut [u32; 2], &[u32; 6]);

/// The values and their end, the cosines, and the bytes of a quarter turn.
#[derive(Clone, Copy)]
pub struct Transform(
    pub(super) unsafe extern "C" fn(*mut [u32; 2], *mut [u32; 2], *const u32, usize),
);

/// The transform, the bands and their end, and the totals. Then the cosines, the bytes of their
/// stride and of a quarter turn, the length of the transform, and the bytes between two totals. It
/// stops at a band whose bins the frame does not have.
#[derive(Clone, Copy)]
pub struct AddPowers {
    pub(super) kernel: AddPowersFn,
    pub(super) total_bytes: usize,
}
type AddPowersFn =
    unsafe extern "C" fn(*const [u32; 2], *const u8, *const u8, *mut u8, &[usize; 5]);

/// A band's first value, the end of their mirror images, and its first cosine. Then the end of its
/// values, and the bytes of the cosines' stride and of a quarter turn. It gives the sum of squares.
#[derive(Clone, Copy)]
pub struct BandPower(pub(super) BandPowerFn);
type BandPowerFn =
    unsafe extern "C" fn(*const [u32; 2], *const [u32; 2], *const u32, &[usize; 3]) -> i64;

/// The transform and its end, the cosines, and a float for each bin. Then the bytes of the cosines'
/// stride and of a quarter turn.
#[derive(Clone, Copy)]
pub struct AddBins(pub(super) AddBinsFn);
type AddBinsFn =
    unsafe extern "C" fn(*const [u32; 2], *const [u32; 2], *const u32, *mut f32, &[usize; 2]);

/// Those that a core has for one type of number.
#[derive(Clone, Copy)]
pub struct Kernels {
    pub taper: Option<Taper>,
    pub transform: Option<Transform>,
    pub add_powers: Option<AddPowers>,
    pub add_bins: Option<AddBins>,
    pub band_power: Option<BandPower>,
}

impl Kernels {
    pub const NONE: Self = Self {
        taper: None,
        transform: None,
        add_powers: None,
        add_bins: None,
        band_power: None,
    };
}

/// The cosines of one frame. Only [`Self::new`] makes them, so the kernels can trust their sizes.
#[derive(Clone, Copy)]
pub struct Cosines<'a> {
    all: &'a [u32],
    /// The frame's pairs of values.
    pairs: usize,
    /// In bytes.
    stride: usize,
}

impl<'a> Cosines<'a> {
    /// `None` unless they are aligned, and every `stride`th gives a frame of a power of two.
    #[inline(always)]
    pub fn new(all: &'a [[u8; 4]], stride: usize, pairs: usize) -> Option<Self> {
        let all = bytemuck::try_cast_slice(all).ok()?;
        // `checked_mul` would be a call on a Cortex-M0.
        let fits = pairs.is_power_of_two()
            && pairs >= 4
            && (pairs | stride) < 1 << 15
            && pairs * stride == all.len() / 2;
        let stride = stride.wrapping_mul(4);
        (fits && stride > 0).then_some(Self { all, pairs, stride })
    }

    /// The bytes from a cosine to the sine that goes with it, negated.
    fn quarter(self) -> usize {
        self.all.len() & !3
    }

    #[inline(always)]
    pub fn taper(
        self,
        Taper(kernel): Taper,
        [early, late]: [&[u32]; 2],
        [mean, gain]: [u32; 2],
        out: &mut [[u32; 2]],
    ) -> Option<()> {
        if early.len() != self.pairs || late.len() != self.pairs || out.len() != self.pairs {
            return None;
        }
        let [half, stride, pairs] =
            [2 * self.quarter(), self.stride, self.pairs / 2].map(|it| it as u32);
        // Thumb-1 has no use for the shift, and would call a routine for it.
        let shift = if cfg!(kernels = "thumb1") {
            0
        } else {
            pairs.leading_zeros() + 1
        };
        let arguments = [half, stride, pairs, shift, mean, gain];
        // SAFETY: each half, the cosines and the output are as long as the frame makes them.
        unsafe {
            kernel(
                early.as_ptr(),
                late.as_ptr(),
                self.all.as_ptr(),
                out.as_mut_ptr(),
                &arguments,
            )
        };
        Some(())
    }

    #[inline(always)]
    pub fn transform(self, Transform(kernel): Transform, values: &mut [[u32; 2]]) -> Option<()> {
        let values = values.get_mut(..self.pairs)?.as_mut_ptr_range();
        // SAFETY: the values are a power of two from 4 up, and no root lies past half a turn.
        unsafe { kernel(values.start, values.end, self.all.as_ptr(), self.quarter()) };
        Some(())
    }

    /// The sum of the squares of some bins, in integers.
    #[inline(always)]
    pub fn band_power(
        self,
        BandPower(kernel): BandPower,
        packed: &[[u32; 2]],
        [first, end]: [usize; 2],
    ) -> Option<i64> {
        if first == 0 || first > end || end > self.pairs || packed.len() != self.pairs {
            return None;
        }
        if first == end {
            return Some(0);
        }
        let at = |bin| packed.as_ptr().wrapping_add(bin);
        let cosine = self.all.as_ptr().wrapping_byte_add(first * self.stride);
        let arguments = [at(end).addr(), self.stride, self.quarter()];
        // SAFETY: there is a bin. Each and its mirror image is a value, and has a root.
        Some(unsafe { kernel(at(first), at(self.pairs + 1 - first), cosine, &arguments) })
    }

    /// Adds the power of each bin but the first to its total.
    #[inline(always)]
    pub fn add_bins(
        self,
        AddBins(kernel): AddBins,
        packed: &[[u32; 2]],
        totals: &mut [f32],
    ) -> Option<()> {
        let packed = packed.get(..self.pairs)?.as_ptr_range();
        let totals = totals.get_mut(..self.pairs)?.as_mut_ptr();
        let arguments = [self.stride, self.quarter()];
        // SAFETY: there are four values or more, each with a root and a total.
        unsafe {
            kernel(
                packed.start,
                packed.end,
                self.all.as_ptr(),
                totals,
                &arguments,
            )
        };
        Some(())
    }

    /// Adds the power of each band to every `stride`th of `totals`. The frame takes every cosine.
    #[inline(always)]
    pub fn add_powers<Total: bytemuck::Pod>(
        self,
        AddPowers {
            kernel,
            total_bytes,
        }: AddPowers,
        packed: &[[u32; 2]],
        bands: &[[[u8; 2]; 2]],
        (totals, stride): (&mut [Total], usize),
    ) -> Option<()> {
        let totals = Some(totals)
            .filter(|_| align_of::<Total>() >= 4 && size_of::<Total>() == total_bytes)?;
        if self.stride != 4 {
            return None;
        }
        let last = bands.len().checked_sub(1)?.checked_mul(stride)?;
        let packed = totals.get(last).and(packed.get(..self.pairs))?;
        let (bands, cosines) = (bands.as_ptr_range(), self.all.as_ptr().expose_provenance());
        let arguments = [
            cosines,
            self.stride,
            self.quarter(),
            self.pairs,
            total_bytes * stride,
        ];
        let (first, end, totals) = (
            bands.start.cast(),
            bands.end.cast(),
            totals.as_mut_ptr().cast(),
        );
        // SAFETY: there is a band, a total for each, and a cosine for each step.
        unsafe { kernel(packed.as_ptr(), first, end, totals, &arguments) };
        Some(())
    }
}
