//! Ranks the methods on each data set.

use super::{Better, Cell};

/// Scores nearer than this share of their size differ only by the order in which they were summed.
const ROUNDING: f64 = 1e-12;

/// The ranks in the part of a table that has no empty cell.
#[derive(Clone, Debug, Default)]
pub(crate) struct Ranking {
    /// The places, in the table, of the data sets and the methods that are ranked.
    pub data: Vec<usize>,
    pub methods: Vec<usize>,
    /// Those data sets × those methods.
    ranks: Vec<Vec<f64>>,
}

impl Ranking {
    /// Ranks need every method on every data set. Where cells are empty, either their methods or
    /// their data sets are left out: whichever keeps more scores, and the methods in a tie.
    pub(super) fn new(cells: &[Vec<Cell>], better: Better) -> Option<Self> {
        let (n, k) = (cells.len(), cells.first()?.len());
        let known = |data: usize, method: usize| cells[data][method] != Cell::Empty;
        let data: Vec<_> = (0..n).filter(|&d| (0..k).any(|m| known(d, m))).collect();
        let methods: Vec<_> = (0..k).filter(|&m| (0..n).any(|d| known(d, m))).collect();
        let (mut full_data, mut full_methods) = (data.clone(), methods.clone());
        full_data.retain(|&d| methods.iter().all(|&m| known(d, m)));
        full_methods.retain(|&m| data.iter().all(|&d| known(d, m)));
        let choices = [(full_data, methods), (data, full_methods)];
        let usable = choices
            .into_iter()
            .filter(|(data, methods)| !data.is_empty() && methods.len() > 1);
        let (data, methods) = usable.max_by_key(|(data, methods)| data.len() * methods.len())?;

        let cost = |cell: Cell| cell.mean().map_or(f64::MAX, |mean| better.cost(mean));
        let costs = |d: usize| Vec::from_iter(methods.iter().map(|&m| cost(cells[d][m])));
        let ranks = data.iter().map(|&d| ranks(&costs(d))).collect();
        Some(Self {
            data,
            methods,
            ranks,
        })
    }

    pub(crate) fn rank(&self, data: usize, method: usize) -> Option<f64> {
        let row = self.data.binary_search(&data).ok()?;
        Some(self.ranks[row][self.methods.binary_search(&method).ok()?])
    }

    pub(crate) fn mean(&self, method: usize) -> Option<f64> {
        Some(self.sum(self.methods.binary_search(&method).ok()?) / self.data.len() as f64)
    }

    /// The rank sum of each ranked method. Ranks are halves, so the sums are exact.
    pub(super) fn sums(&self) -> Vec<f64> {
        (0..self.methods.len())
            .map(|column| self.sum(column))
            .collect()
    }

    fn sum(&self, column: usize) -> f64 {
        self.ranks.iter().map(|row| row[column]).sum()
    }
}

/// From 1 for the lowest cost. Ties share their mean rank.
fn ranks(costs: &[f64]) -> Vec<f64> {
    let mut order: Vec<usize> = (0..costs.len()).collect();
    order.sort_by(|&a, &b| costs[a].total_cmp(&costs[b]));
    let mut ranks = vec![0.0; costs.len()];
    let mut ahead = 0;
    for tie in order.chunk_by(|&a, &b| costs[b] - costs[a] <= ROUNDING * costs[a].abs()) {
        for &method in tie {
            ranks[method] = ahead as f64 + (tie.len() + 1) as f64 / 2.0;
        }
        ahead += tie.len();
    }
    ranks
}

#[cfg(test)]
mod tests {
    use super::Cell::{Empty, Refused};
    use super::*;

    fn score(mean: f64) -> Cell {
        Cell::Score { mean, spread: None }
    }

    #[test]
    fn ties_share_their_mean_rank_and_refusals_come_last() {
        let cells = [vec![
            score(0.3),
            Refused,
            score(0.9),
            score(0.1 + 0.2),
            Refused,
        ]];
        let ranks = |better| Ranking::new(&cells, better).unwrap().sums();
        assert_eq!(ranks(Better::Higher), [2.5, 4.5, 1.0, 2.5, 4.5]);
        assert_eq!(ranks(Better::Lower), [1.5, 4.5, 3.0, 1.5, 4.5]);
    }

    #[test]
    fn an_empty_cell_costs_its_method_or_its_data_set_whichever_is_less() {
        let with_gap = |n, k| {
            let mut cells = vec![vec![score(1.0); k]; n];
            cells[0][0] = Empty;
            Ranking::new(&cells, Better::Higher).map(|ranking| (ranking.data, ranking.methods))
        };
        assert_eq!(with_gap(2, 3), Some((vec![0, 1], vec![1, 2])));
        assert_eq!(with_gap(4, 3), Some((vec![1, 2, 3], vec![0, 1, 2])));
        assert_eq!(with_gap(2, 2), Some((vec![1], vec![0, 1])));
        assert_eq!(with_gap(1, 2), None);
    }
}
