//! The kernels agree with plain arithmetic on each instruction set that this processor has.

use ndarray::{Array1, Array2, Axis, concatenate};
use pulp::{Arch, Scalar, Simd, WithSimd};

use super::{Kind, Sample};
use crate::solve::kernels::{Plain, Squared};
use crate::solve::lanes::{LANES, Lanes, Signs};
use crate::solve::matrix::Matrix;

fn on_each_instruction_set(check: impl WithSimd<Output = ()> + Copy) {
    check.with_simd(Scalar);
    #[cfg(target_arch = "x86_64")]
    if let Some(avx2) = pulp::x86::V3::try_new() {
        check.with_simd(avx2);
    }
    Arch::new().dispatch(check);
}

fn to_lanes<S: Simd>(simd: S, values: &Array2<f32>) -> Vec<Lanes<S>> {
    values
        .outer_iter()
        .map(|row| Lanes::from_fn(simd, |lane| row[lane]))
        .collect()
}

#[track_caller]
fn assert_close<S: Simd>(found: &[Lanes<S>], expected: &Array2<f32>) {
    for ((row, lane), expected) in expected.indexed_iter() {
        let found = found[row][lane];
        assert!((found - expected).abs() < 1e-4, "{found} is not {expected}");
    }
}

#[test]
fn products_are_right_at_every_remainder_of_the_tiles() {
    #[derive(Clone, Copy)]
    struct Check;
    impl WithSimd for Check {
        type Output = ();

        fn with_simd<S: Simd>(self, simd: S) {
            let numbers = |rows| Sample::new(Kind::Plain, (rows, LANES), 1).x;
            for (kind, count) in
                (1..20).flat_map(|count| [(Kind::Plain, count), (Kind::Sparse, count)])
            {
                let sample = Sample::new(kind, (40, 4 * count + 1), 3);
                let matrix = Matrix::new(&sample.design(), 1.0);
                let chosen: Vec<usize> = (0..count).map(|at| 2 * at + 1).collect();
                let rows: Vec<u32> = chosen.iter().map(|&row| row as u32).collect();
                let ones = Array1::ones(40).insert_axis(Axis(1));
                let x =
                    concatenate![Axis(1), ones, sample.x, sample.labels].select(Axis(0), &chosen);
                let (v, u) = (numbers(x.ncols()), numbers(count));

                let mut out = to_lanes(simd, &u);
                matrix.multiply(&rows, &to_lanes(simd, &v), &mut out);
                assert_close(&out, &x.dot(&v));
                let mut out = to_lanes(simd, &v);
                matrix.transposed::<S, Plain>(&rows, &to_lanes(simd, &u), &mut out);
                assert_close(&out, &x.t().dot(&u));
                matrix.transposed::<S, Squared>(&rows, &to_lanes(simd, &u), &mut out);
                assert_close(&out, &(&x * &x).t().dot(&u));
            }
        }
    }
    on_each_instruction_set(Check);
}

#[test]
fn lanes_give_exponentials_logarithms_and_signs() {
    #[derive(Clone, Copy)]
    struct Check;
    impl WithSimd for Check {
        type Output = ();

        fn with_simd<S: Simd>(self, simd: S) {
            for whole in -40..40 {
                let x = Lanes::from_fn(simd, |lane| whole as f32 + lane as f32 / 17.0);
                for lane in 0..LANES {
                    let exp = f64::from(x[lane]).exp();
                    assert!((f64::from(x.exp()[lane]) / exp - 1.0).abs() < 3e-6);
                    assert!((f64::from(x.softplus()[lane]) / exp.ln_1p() - 1.0).abs() < 1e-5);
                }
            }
            assert!(Lanes::splat(simd, f32::MAX).exp()[0].is_finite());

            let mut signs = Signs::default();
            for lane in (0..LANES).filter(|lane| lane % 3 > 0) {
                signs.set(lane, lane % 3 == 1);
            }
            for lane in 0..LANES {
                assert_eq!(signs.unpack(simd)[lane], [0.0, 1.0, -1.0][lane % 3]);
            }
        }
    }
    on_each_instruction_set(Check);
}
