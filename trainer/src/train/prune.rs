//! Which other labels each label's h² sees.

use ndarray::{Array2, ArrayView2};

/// For each label, the others whose phi coefficient with it is at least `least` in size.
pub(super) fn related(labels: ArrayView2<bool>, least: f64) -> Vec<Vec<usize>> {
    let count = labels.ncols();
    let mut together = Array2::<f64>::zeros((count, count));
    if least > 0.0 {
        for row in labels.rows() {
            let set: Vec<usize> = (0..count).filter(|&label| row[label]).collect();
            for &j in &set {
                set.iter().for_each(|&k| together[[j, k]] += 1.0);
            }
        }
    }
    let examples = labels.nrows() as f64;
    let phi = |j: usize, k: usize| {
        let (first, second) = (together[[j, j]], together[[k, k]]);
        let spread = (first * (examples - first) * second * (examples - second)).sqrt();
        // A constant label is related to nothing.
        (examples * together[[j, k]] - first * second) / spread.max(1.0)
    };
    let related = |j| {
        (0..count)
            .filter(|&k| k != j && phi(j, k).abs() >= least)
            .collect()
    };
    (0..count).map(related).collect()
}

#[cfg(test)]
mod tests {
    use ndarray::array;

    use super::*;

    #[test]
    fn labels_are_kept_by_the_size_of_phi_whatever_its_sign() {
        // Phi is −1 for labels 0 and 1, ±1/√3 for either and label 2, and 0 with the constant.
        let labels =
            array![[1, 0, 1, 1], [1, 0, 0, 1], [0, 1, 0, 1], [0, 1, 0, 1]].mapv(|y| y == 1);
        let kept = |least| related(labels.view(), least);
        assert_eq!(kept(0.58), [vec![1], vec![0], vec![], vec![]]);
        assert_eq!(kept(0.57), [vec![1, 2], vec![0, 2], vec![0, 1], vec![]]);
        assert_eq!(kept(0.0)[3], [0, 1, 2]);
    }
}
