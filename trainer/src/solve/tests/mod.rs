//! Generated problems, and the plain `f64` arithmetic that the solver is checked against.

mod exactness;
mod search;
mod simd;

use ndarray::{Array1, Array2, Axis, concatenate};
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

use super::{Design, Fit, Linear, Problem, Search, fit};
use crate::data::{Features, SparseRows};
use crate::folds::Split;

/// What the generated features are like.
#[derive(Clone, Copy, Debug)]
enum Kind {
    /// Independent, and between −1 and 1.
    Plain,
    /// Correlated, with scales from 0.1 to 100 and means of twice that.
    Raw,
    /// Near copies of three signals, as the features of a window are. Labels hide in the rest.
    Collinear,
    /// Nine in ten are zero.
    Sparse,
}

/// Features, and labels that depend on them. Later labels are rarer.
struct Sample {
    x: Array2<f32>,
    features: Features,
    labels: Array2<f32>,
}

impl Sample {
    fn new(kind: Kind, (n, d): (usize, usize), m: usize) -> Self {
        let mut random = ChaCha8Rng::seed_from_u64(7);
        let mut uniform =
            |shape| Array2::from_shape_simple_fn(shape, || random.random_range(-1.0..1.0_f32));
        let (mut causes, common) = (uniform((n, d)), uniform((n, 3)));
        if let Kind::Sparse = kind {
            causes.mapv_inplace(|cause| if cause.abs() > 0.9 { 3.0 * cause } else { 0.0 });
        }
        let x = Array2::from_shape_fn((n, d), |(i, k)| match kind {
            Kind::Plain | Kind::Sparse => causes[[i, k]],
            Kind::Raw => (causes[[i, k]] + common[[i, 0]] + 2.0) * [0.1, 1.0, 10.0, 100.0][k % 4],
            Kind::Collinear => common[[i, k % 3]] + 0.02 * causes[[i, k]],
        });
        let scores = causes.dot(&uniform((d, m))) * 3.0 / (d as f32).sqrt() + uniform((n, m));
        let labels = Array2::from_shape_fn((n, m), |(i, j)| {
            f32::from(scores[[i, j]] > 2.0 * j as f32 / m as f32)
        });
        Self::with(kind, x, labels)
    }

    fn with(kind: Kind, x: Array2<f32>, labels: Array2<f32>) -> Self {
        let features = match kind {
            Kind::Sparse => Features::Sparse(SparseRows::csr_from_dense(x.view(), 0.0)),
            _ => Features::Dense(x.clone()),
        };
        Self {
            x,
            features,
            labels,
        }
    }

    fn design(&self) -> Design<'_> {
        Design {
            features: &self.features,
            extra: self.labels.view(),
        }
    }

    /// Each label from the features alone, and then each with the other labels too.
    fn problems(&self) -> Vec<Problem> {
        let m = self.labels.ncols();
        let problem = |label: usize, seen: usize| Problem {
            target: self.labels.column(label).iter().map(|&y| y > 0.0).collect(),
            extra: (0..seen).rev().filter(|&other| other != label).collect(),
        };
        [0, m]
            .iter()
            .flat_map(|&seen| (0..m).map(move |label| problem(label, seen)))
            .collect()
    }

    fn fit(&self, problems: &[Problem], search: Search) -> Vec<Fit> {
        fit(&self.design(), problems, search, &())
    }

    fn splits(&self) -> Vec<Split> {
        let split = |fold| {
            let (test, train) = (0..self.x.nrows()).partition(|row| row % 5 == fold);
            Split { train, test }
        };
        (0..5).map(split).collect()
    }

    /// A problem on the given rows, spelled out.
    fn plain(&self, problem: &Problem, rows: &[usize]) -> PlainProblem {
        let extra = self.labels.select(Axis(1), &problem.extra);
        let ones = Array2::ones((self.x.nrows(), 1));
        PlainProblem {
            x: concatenate![Axis(1), self.x, extra, ones]
                .select(Axis(0), rows)
                .mapv(f64::from),
            y: rows
                .iter()
                .map(|&row| if problem.target[row] { 1.0 } else { -1.0 })
                .collect(),
        }
    }

    fn all_rows(&self) -> Vec<usize> {
        (0..self.x.nrows()).collect()
    }
}

/// Its columns are the features, the problem's extra columns, and ones.
struct PlainProblem {
    x: Array2<f64>,
    y: Array1<f64>,
}

impl PlainProblem {
    fn loss(&self, w: &Array1<f64>) -> f64 {
        (self.x.dot(w) * &self.y)
            .mapv(|margin| (-margin).exp().ln_1p())
            .sum()
    }

    fn gradient(&self, w: &Array1<f64>, c: f64) -> Array1<f64> {
        let residuals = -&self.y / (self.x.dot(w) * &self.y).mapv(|margin| 1.0 + margin.exp());
        w + self.x.t().dot(&residuals) * c
    }
}

/// A model's weights in the order of [`PlainProblem`].
fn flatten(model: &Linear) -> Array1<f64> {
    let weights = model
        .weights
        .iter()
        .chain(&model.extra)
        .chain([&model.bias]);
    weights.map(|&weight| f64::from(weight)).collect()
}

fn norm(v: &Array1<f64>) -> f64 {
    v.dot(v).sqrt()
}
