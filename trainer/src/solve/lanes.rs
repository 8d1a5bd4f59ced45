//! Sixteen numbers, one for each problem of a batch, held in SIMD registers.
//!
//! No operation mixes lanes, so a problem's result never depends on its neighbours.

use std::f32::consts::{LN_2, LOG2_E};
use std::ops::{Add, AddAssign, Div, Index, IndexMut, Mul, Neg, Sub};

use pulp::Simd;

/// The problems in a batch: one AVX-512 register, two of AVX2 or four of NEON.
pub(super) const LANES: usize = 16;

/// One `f32` for each problem. `S` takes no space; it proves that the processor has the
/// instructions. They are only inlined inside [`vectorised!`].
#[derive(Clone, Copy, Debug)]
#[repr(C, align(64))]
pub(super) struct Lanes<S> {
    values: [f32; LANES],
    simd: S,
}

/// Compiles a block for the instruction set of `simd`.
macro_rules! vectorised {
    ($simd:expr, $body:expr) => {
        $crate::solve::lanes::vectorise(
            $simd,
            #[inline(always)]
            || $body,
        )
    };
}
pub(super) use vectorised;

/// The bound makes `body` a closure that is called directly. Any other kind is called through a
/// shim, and where that is not inlined each SIMD instruction becomes a call.
#[inline(always)]
pub(super) fn vectorise<R>(simd: impl Simd, body: impl FnOnce() -> R) -> R {
    simd.vectorize(body)
}

/// Applies an expression to each of the registers that make up its operands.
macro_rules! by_register {
    ($simd:ident, |$first:ident $(, $other:ident)*| $result:expr) => {{
        let $simd = $first.simd;
        let mut out = $first;
        for (at, register) in S::as_mut_simd_f32s(&mut out.values).0.iter_mut().enumerate() {
            let $first = *register;
            $(let $other = S::as_simd_f32s(&$other.values).0[at];)*
            let _ = at;
            *register = $result;
        }
        out
    }};
}

impl<S: Simd> Lanes<S> {
    #[inline(always)]
    pub(super) fn splat(simd: S, value: f32) -> Self {
        let mut values = [0.0; LANES];
        // `fill` would stay a call in a build without LTO, in the innermost loops.
        for register in S::as_mut_simd_f32s(&mut values).0 {
            *register = simd.splat_f32s(value);
        }
        Self { values, simd }
    }

    #[inline(always)]
    pub(super) fn zero(simd: S) -> Self {
        Self::splat(simd, 0.0)
    }

    pub(super) fn from_fn(simd: S, value: impl FnMut(usize) -> f32) -> Self {
        let values = std::array::from_fn(value);
        Self { values, simd }
    }

    #[inline(always)]
    pub(super) fn simd(self) -> S {
        self.simd
    }

    #[inline(always)]
    fn all(self, value: f32) -> Self {
        Self::splat(self.simd, value)
    }

    /// `self * b + c`, fused where the processor can.
    #[inline(always)]
    pub(super) fn mul_add(self, b: Self, c: Self) -> Self {
        let a = self;
        by_register!(simd, |a, b, c| simd.mul_add_e_f32s(a, b, c))
    }

    #[inline(always)]
    pub(super) fn abs(self) -> Self {
        // Without LTO, pulp's own `abs_f32s` is a call that spills every register.
        let (a, mask) = (self, self.all(f32::from_bits(u32::MAX >> 1)));
        by_register!(simd, |a, mask| simd.and_f32s(a, mask))
    }

    #[inline(always)]
    pub(super) fn sqrt(self) -> Self {
        let a = self;
        by_register!(simd, |a| simd.sqrt_f32s(a))
    }

    #[inline(always)]
    pub(super) fn max(self, b: Self) -> Self {
        let a = self;
        by_register!(simd, |a, b| simd.max_f32s(a, b))
    }

    #[inline(always)]
    pub(super) fn min(self, b: Self) -> Self {
        let a = self;
        by_register!(simd, |a, b| simd.min_f32s(a, b))
    }

    /// `yes` in the lanes that are above zero, and `no` in the others.
    #[inline(always)]
    pub(super) fn if_positive(self, yes: Self, no: Self) -> Self {
        let a = self;
        by_register!(simd, |a, yes, no| {
            simd.select_f32s(simd.greater_than_f32s(a, simd.splat_f32s(0.0)), yes, no)
        })
    }

    /// eˣ to a relative 3 · 10⁻⁶. x is clamped to ±40, which keeps later products clear of the slow
    /// subnormal numbers.
    #[inline(always)]
    pub(super) fn exp(self) -> Self {
        // Adding 1.5 · 2²³ rounds to a whole number k, and leaves k + 127 in the low bits.
        const ROUND: f32 = 12_582_912.0 + 127.0;
        let x = self.max(self.all(-40.0)).min(self.all(40.0));
        let rounded = x.mul_add(self.all(LOG2_E), self.all(ROUND));
        let rest = (rounded - self.all(ROUND)).mul_add(self.all(-LN_2), x);
        let two_to_k = by_register!(simd, |rounded| {
            let bits = simd.transmute_u32s_f32s(rounded);
            simd.transmute_f32s_u32s(simd.wrapping_dyn_shl_u32s(bits, simd.splat_u32s(23)))
        });
        let mut series = self.all(1.0 / 720.0);
        for coefficient in [1.0 / 120.0, 1.0 / 24.0, 1.0 / 6.0, 0.5, 1.0, 1.0] {
            series = series.mul_add(rest, self.all(coefficient));
        }
        series * two_to_k
    }

    /// ln(1 + eˣ), to a relative 10⁻⁵.
    #[inline(always)]
    pub(super) fn softplus(self) -> Self {
        // ln(1 + e) = 2 artanh(u) with u = e / (2 + e), and e = exp(−|x|) keeps u below 1/3.
        let e = (-self.abs()).exp();
        let u = e / (e + self.all(2.0));
        let mut series = self.all(2.0 / 9.0);
        for coefficient in [2.0 / 7.0, 2.0 / 5.0, 2.0 / 3.0, 2.0] {
            series = series.mul_add(u * u, self.all(coefficient));
        }
        series.mul_add(u, self.max(self.all(0.0)))
    }
}

macro_rules! operator {
    ($name:ident, $method:ident, $instruction:ident) => {
        impl<S: Simd> $name for Lanes<S> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, b: Self) -> Self {
                let a = self;
                by_register!(simd, |a, b| simd.$instruction(a, b))
            }
        }
    };
}
operator!(Add, add, add_f32s);
operator!(Sub, sub, sub_f32s);
operator!(Mul, mul, mul_f32s);
operator!(Div, div, div_f32s);

impl<S: Simd> AddAssign for Lanes<S> {
    #[inline(always)]
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl<S: Simd> Neg for Lanes<S> {
    type Output = Self;

    #[inline(always)]
    fn neg(self) -> Self {
        let a = self;
        by_register!(simd, |a| simd.neg_f32s(a))
    }
}

impl<S> Index<usize> for Lanes<S> {
    type Output = f32;

    fn index(&self, lane: usize) -> &f32 {
        &self.values[lane]
    }
}

impl<S> IndexMut<usize> for Lanes<S> {
    fn index_mut(&mut self, lane: usize) -> &mut f32 {
        &mut self.values[lane]
    }
}

/// Σ aₖ bₖ in each lane.
#[inline(always)]
pub(super) fn dot<S: Simd>(simd: S, a: &[Lanes<S>], b: &[Lanes<S>]) -> Lanes<S> {
    vectorised!(simd, {
        // Four sums hide the latency of a multiply-add.
        let mut sums = [Lanes::zero(simd); 4];
        let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<4>(), b.as_chunks::<4>());
        for (a, b) in a.iter().zip(b) {
            for at in 0..4 {
                sums[at] = a[at].mul_add(b[at], sums[at]);
            }
        }
        for (at, sum) in sums.iter_mut().enumerate() {
            if let (Some(&a), Some(&b)) = (a_rest.get(at), b_rest.get(at)) {
                *sum = a.mul_add(b, *sum);
            }
        }
        (sums[0] + sums[1]) + (sums[2] + sums[3])
    })
}

/// `to += scale * from`.
#[inline(always)]
pub(super) fn add_scaled<S: Simd>(to: &mut [Lanes<S>], scale: Lanes<S>, from: &[Lanes<S>]) {
    vectorised!(scale.simd, {
        for (to, &from) in to.iter_mut().zip(from) {
            *to = from.mul_add(scale, *to);
        }
    });
}

/// One example's class in each problem, in two bits a lane: +1, −1, or 0 where it takes no part.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Signs(u32);

impl Signs {
    const SHIFTS: [u32; LANES] = [0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30];

    /// The examples that take part in some lane, of rows that are numbered from `first`.
    pub(super) fn in_use(first: u32, rows: &[Self]) -> impl Iterator<Item = (u32, &Self)> {
        (first..).zip(rows).filter(|(_, signs)| signs.0 != 0)
    }

    pub(super) fn set(&mut self, lane: usize, class: bool) {
        self.0 |= (if class { 2.0_f32 } else { -2.0 }).to_bits() >> Self::SHIFTS[lane];
    }

    #[inline(always)]
    pub(super) fn unpack<S: Simd>(self, simd: S) -> Lanes<S> {
        // The top two bits of an f32, with zeros after them, spell 0, 2 and −2.
        let mut out = Lanes::zero(simd);
        let registers = S::as_mut_simd_f32s(&mut out.values).0;
        for (register, &shift) in registers.iter_mut().zip(S::as_simd_u32s(&Self::SHIFTS).0) {
            let bits = simd.wrapping_dyn_shl_u32s(simd.splat_u32s(self.0), shift);
            *register = simd.transmute_f32s_u32s(simd.and_u32s(bits, simd.splat_u32s(0b11 << 30)));
        }
        out * out.all(0.5)
    }
}
