//! The nearest training examples, by Euclidean distance after each feature's range is made 1.
//!
//! ‖q − t‖² = ‖q‖² + ‖t‖² − 2 q·t, and ‖q‖² is the same for all t, so the search is a matrix
//! product.

use std::ops::Range;

use ndarray::{Array1, Array2, ArrayView2, Axis, s};

use crate::data::{Features, SparseRows};
use crate::parallel;

/// The product is taken in tiles of a fixed size, which stay in the cache and round alike on any
/// number of threads.
const QUERIES_AT_ONCE: usize = 128;
const CANDIDATES_AT_ONCE: usize = 1024;

/// For each example, how many of its `k` neighbours carry each label.
pub(super) struct Votes {
    pub k: usize,
    /// A training example is not its own neighbour.
    pub train: Array2<u32>,
    pub test: Array2<u32>,
}

/// `k` shrinks to the number of other training examples, where those are fewer.
pub(super) fn votes(
    train: &Features,
    test: &Features,
    labels: ArrayView2<bool>,
    k: usize,
) -> Votes {
    let k = k.min(train.rows() - 1);
    let count = |neighbours: Vec<Vec<usize>>| {
        let mut votes = Array2::zeros((neighbours.len(), labels.ncols()));
        for (mut votes, neighbours) in votes.rows_mut().into_iter().zip(neighbours) {
            for neighbour in neighbours {
                votes.zip_mut_with(&labels.row(neighbour), |sum, &y| *sum += u32::from(y));
            }
        }
        votes
    };
    let index = Index::new(train);
    Votes {
        k,
        train: count(index.nearest(train, k, Some)),
        test: count(index.nearest(test, k, |_| None)),
    }
}

/// The training examples, normalised.
struct Index {
    /// Dense features are centred too, or the norms would drown the distances in rounding.
    centre: Array1<f32>,
    scale: Array1<f32>,
    /// Features × examples.
    transposed: Features,
    /// ‖t‖² / 2.
    half_norms: Vec<f32>,
}

impl Index {
    fn new(train: &Features) -> Self {
        let (low, high) = ranges(train);
        let scale = (&high - &low)
            .mapv(|range| Some(range.recip()).filter(|s| s.is_finite()).unwrap_or(0.0));
        let (centre, transposed) = match train {
            Features::Dense(x) => {
                let centre = low / 2.0 + high / 2.0;
                let z = ((x - &centre) * &scale).reversed_axes();
                (centre, Features::Dense(z.as_standard_layout().into_owned()))
            }
            Features::Sparse(x) => {
                let mut z: SparseRows = x.to_other_storage().transpose_into();
                for (mut feature, &scale) in z.outer_iterator_mut().zip(&scale) {
                    feature.map_inplace(|x| x * scale);
                }
                (Array1::zeros(x.cols()), Features::Sparse(z))
            }
        };
        let mut half_norms = vec![0.0; train.rows()];
        transposed.for_each(|example, z| half_norms[example] += z * z / 2.0);
        Self {
            centre,
            scale,
            transposed,
            half_norms,
        }
    }

    /// The `k` nearest of each query, nearest first. Among equals the earlier example is nearer.
    fn nearest(
        &self,
        queries: &Features,
        k: usize,
        itself: fn(usize) -> Option<usize>,
    ) -> Vec<Vec<usize>> {
        let starts = (0..queries.rows()).step_by(QUERIES_AT_ONCE);
        let blocks = parallel::map(starts, |start| {
            let block = start..queries.rows().min(start + QUERIES_AT_ONCE);
            let shortlist = |query| Shortlist::new(k, itself(query));
            let mut lists: Vec<_> = block.clone().map(shortlist).collect();
            self.products(queries, block, |query, first, products| {
                let halves = self.half_norms[first..].iter().zip(products);
                lists[query].offer(first, halves.map(|(half, product)| half - product));
            });
            Vec::from_iter(lists.into_iter().map(Shortlist::into_examples))
        });
        blocks.into_iter().flatten().collect()
    }

    /// Gives `visit` each query's place in the block, a training example, and the query's products
    /// with the examples from that one on.
    fn products(
        &self,
        queries: &Features,
        block: Range<usize>,
        mut visit: impl FnMut(usize, usize, &[f32]),
    ) {
        match &self.transposed {
            Features::Dense(train) => {
                let z = (queries.to_dense(block) - &self.centre) * &self.scale;
                for first in (0..train.ncols()).step_by(CANDIDATES_AT_ONCE) {
                    let last = train.ncols().min(first + CANDIDATES_AT_ONCE);
                    let products = z.dot(&train.slice(s![.., first..last]));
                    for (query, row) in products.axis_iter(Axis(0)).enumerate() {
                        visit(query, first, &row.to_vec());
                    }
                }
            }
            Features::Sparse(train) => {
                let mut products = vec![0.0; train.cols()];
                for (place, query) in block.enumerate() {
                    products.fill(0.0);
                    queries.row(query).for_each(|feature, x| {
                        let q = x * self.scale[feature];
                        (self.transposed.row(feature))
                            .for_each(|example, t| products[example] += q * t);
                    });
                    visit(place, 0, &products);
                }
            }
        }
    }
}

/// The lowest and the highest value of each feature.
fn ranges(features: &Features) -> (Array1<f32>, Array1<f32>) {
    let mut low = Array1::from_elem(features.columns(), f32::INFINITY);
    let mut high = -&low;
    let mut stored = vec![0; features.columns()];
    let mut include = |feature: usize, x: f32| {
        low[feature] = low[feature].min(x);
        high[feature] = high[feature].max(x);
    };
    features.for_each(|feature, x| {
        stored[feature] += 1;
        include(feature, x);
    });
    for feature in (0..stored.len()).filter(|&feature| stored[feature] < features.rows()) {
        include(feature, 0.0);
    }
    (low, high)
}

/// The nearest examples so far, nearest first.
struct Shortlist {
    k: usize,
    barred: Option<usize>,
    entries: Vec<(f32, usize)>,
}

impl Shortlist {
    fn new(k: usize, barred: Option<usize>) -> Self {
        let entries = Vec::with_capacity(k + 1);
        Self { k, barred, entries }
    }

    fn offer(&mut self, first: usize, distances: impl Iterator<Item = f32>) {
        for (example, distance) in (first..).zip(distances) {
            let full = self.entries.len() == self.k;
            let too_far = full && self.entries.last().is_none_or(|last| last.0 <= distance);
            if !too_far && self.barred != Some(example) {
                let place = self.entries.partition_point(|entry| entry.0 <= distance);
                self.entries.insert(place, (distance, example));
                self.entries.truncate(self.k);
            }
        }
    }

    fn into_examples(self) -> Vec<usize> {
        self.entries.into_iter().map(|entry| entry.1).collect()
    }
}

#[cfg(test)]
mod tests {
    use ndarray::array;
    use rand::rngs::ChaCha8Rng;
    use rand::{RngExt, SeedableRng};

    use super::*;

    #[test]
    fn a_training_example_is_not_its_own_neighbour_but_its_copy_is() {
        let x = Features::Dense(array![[0.0], [0.0], [5.0], [9.0]]);
        let own_label = Array2::<u8>::eye(4).mapv(|bit| bit == 1);
        let votes = votes(&x, &x, own_label.view(), 1);
        assert_eq!(
            votes.train,
            array![[0, 1, 0, 0], [1, 0, 0, 0], [0, 0, 0, 1], [0, 0, 1, 0]]
        );
        assert_eq!(
            votes.test,
            array![[1, 0, 0, 0], [1, 0, 0, 0], [0, 0, 1, 0], [0, 0, 0, 1]]
        );
    }

    #[test]
    fn k_shrinks_to_the_other_examples() {
        let x = Features::Dense(array![[1.0]]);
        let votes = votes(&x, &x, array![[true]].view(), 10);
        assert_eq!((votes.k, votes.test), (0, array![[0]]));
    }

    #[test]
    fn both_storages_find_what_sorting_all_distances_finds() {
        // Eighths of ranges that are powers of two make every distance exact, and many of them tie.
        let random = &mut ChaCha8Rng::seed_from_u64(1);
        let ranges = array![1.0, 1024.0, 0.125, -4.0, 0.0];
        let unit = Array2::from_shape_simple_fn((CANDIDATES_AT_ONCE + 70, 5), || {
            f32::from(random.random_range(-4..=8i8).max(0)) / 8.0
        });
        let distance = |a: usize, b: usize| {
            (0..4)
                .map(|k| (unit[[a, k]] - unit[[b, k]]).powi(2))
                .sum::<f32>()
        };
        let sorted = |query: usize| {
            let mut others: Vec<_> = (0..unit.nrows()).filter(|&other| other != query).collect();
            others.sort_by_cached_key(|&other| distance(query, other).to_bits());
            others[..7].to_vec()
        };
        let expected: Vec<_> = (0..unit.nrows()).map(sorted).collect();
        let x = &unit * &ranges;
        let sparse = SparseRows::csr_from_dense(x.view(), 0.0);
        for x in [Features::Dense(x + 4096.0), Features::Sparse(sparse)] {
            assert_eq!(Index::new(&x).nearest(&x, 7, Some), expected);
        }
    }
}
