//! Prototypes by k-means: k-means++ seeding, then Lloyd's rounds.

use ndarray::{Array1, Array2, ArrayView2, Axis};
use rand::rngs::ChaCha8Rng;
use rand::seq::index;
use rand::{RngExt, SeedableRng};

use crate::cancel;
use crate::data::Features;

/// More examples than this for each centre no longer move it by much.
const EXAMPLES_A_CENTRE: usize = 64;
const MOST_ROUNDS: usize = 25;

/// At most `k` centres: fewer when there are fewer different examples.
pub(super) fn centres(features: &Features, k: usize, seed: u64) -> Array2<f32> {
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    let size = features.rows().min(k * EXAMPLES_A_CENTRE);
    let sample = features.to_dense(index::sample(&mut random, features.rows(), size).iter());

    let mut centres = sample.select(Axis(0), &seeds(sample.view(), k, &mut random));
    let mut owners = Vec::new();
    for _ in 0..MOST_ROUNDS {
        cancel::check();
        let nearest = nearest(sample.view(), centres.view());
        if nearest == owners {
            break;
        }
        owners = nearest;
        let mut sums = Array2::<f32>::zeros(centres.dim());
        let mut counts = vec![0.0; centres.nrows()];
        for (row, &owner) in sample.rows().into_iter().zip(&owners) {
            sums.row_mut(owner).scaled_add(1.0, &row);
            counts[owner] += 1.0;
        }
        for (centre, &count) in counts.iter().enumerate().filter(|&(_, &count)| count > 0.0) {
            centres.row_mut(centre).assign(&(&sums.row(centre) / count));
        }
    }
    centres
}

/// Each next seed is drawn in proportion to its squared distance from the nearest seed so far.
fn seeds(sample: ArrayView2<f32>, k: usize, random: &mut ChaCha8Rng) -> Vec<usize> {
    let mut seeds = vec![0];
    let mut distances = vec![f64::INFINITY; sample.nrows()];
    let mut difference = Array1::<f32>::zeros(sample.ncols());
    while seeds.len() < k {
        cancel::check();
        let latest = sample.row(seeds[seeds.len() - 1]);
        for (row, distance) in sample.rows().into_iter().zip(&mut distances) {
            difference.assign(&row);
            difference -= &latest;
            *distance = distance.min(difference.dot(&difference).into());
        }
        let mut left = random.random::<f64>() * distances.iter().sum::<f64>();
        let next = distances.iter().position(|distance| {
            left -= distance;
            left < 0.0
        });
        let Some(next) = next else { break };
        seeds.push(next);
    }
    seeds
}

/// The nearest centre c is the one with the largest x·c − ‖c‖²/2.
pub(super) fn nearest(sample: ArrayView2<f32>, centres: ArrayView2<f32>) -> Vec<usize> {
    let halves = centres.map_axis(Axis(1), |centre| centre.dot(&centre) / 2.0);
    let mut nearest = Vec::with_capacity(sample.nrows());
    for block in sample.axis_chunks_iter(Axis(0), 1024) {
        let closeness = block.dot(&centres.t()) - &halves;
        nearest.extend(closeness.outer_iter().map(super::best));
    }
    nearest
}

#[cfg(test)]
mod tests {
    use ndarray::array;

    use super::*;

    fn sorted_centres(x: Array2<f32>, k: usize) -> Vec<f32> {
        let mut found: Vec<f32> = centres(&Features::Dense(x), k, 0).into_iter().collect();
        found.sort_by(f32::total_cmp);
        found
    }

    #[test]
    fn centres_are_the_means_of_well_separated_clusters() {
        let x = array![[0.0], [2.0], [100.0], [104.0], [-300.0], [-302.0]];
        assert_eq!(sorted_centres(x, 3), [-301.0, 1.0, 102.0]);
    }

    #[test]
    fn repeated_examples_give_one_centre() {
        assert_eq!(
            sorted_centres(array![[1.0], [1.0], [5.0], [5.0]], 128),
            [1.0, 5.0]
        );
    }
}
