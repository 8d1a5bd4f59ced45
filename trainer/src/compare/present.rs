//! A comparison for people: the grids and sentences that text, Markdown and HTML all show.
//!
//! Names are as the data spells them. Each of the three escapes them in its own way.

use super::posthoc::{MOST_FOR_BERGMANN_HOMMEL, Procedure};
use super::significance::Pair;
use super::{Cell, Comparison, Heading, ScoreFormat, ScoreTable, Tests};

/// The name of the line that follows the data sets.
pub(crate) const MEAN_RANK: &str = "mean rank";

/// Rows under a header. Each starts with its name.
pub(crate) struct Grid {
    pub header: Vec<String>,
    pub rows: Vec<(String, Vec<Figure>)>,
}

/// One cell of a [`Grid`].
#[derive(Clone, Default)]
pub(crate) struct Figure {
    pub text: String,
    /// Shown in brackets after it.
    pub rank: Option<f64>,
    /// The best of its kind, or a significant result.
    pub stands_out: bool,
}

impl Figure {
    fn plain(text: impl ToString) -> Self {
        Self {
            text: text.to_string(),
            ..Self::default()
        }
    }
}

impl Grid {
    fn new(header: &[&str], rows: impl Iterator<Item = (String, Vec<Figure>)>) -> Self {
        let header = header.iter().map(|&title| title.into()).collect();
        let rows = rows.collect();
        Self { header, rows }
    }

    /// Names `rows` by `columns`, or the other way round if that is narrower.
    fn upright(
        corner: [&str; 2],
        rows: &[String],
        columns: &[String],
        figure: &dyn Fn(usize, usize) -> Figure,
    ) -> Self {
        if columns.len() > rows.len() {
            return Self::upright([corner[1], corner[0]], columns, rows, &|row, column| {
                figure(column, row)
            });
        }
        let figures = |row| (0..columns.len()).map(|at| figure(row, at)).collect();
        let figures = (0..rows.len()).map(figures);
        Self {
            header: [&[corner[0].to_owned()], columns].concat(),
            rows: rows.iter().cloned().zip(figures).collect(),
        }
    }
}

impl Heading {
    /// What follows the title.
    pub(crate) fn reading(&self) -> String {
        match self.format {
            ScoreFormat::Percent => format!("percent, {} is better", self.better),
            ScoreFormat::Decimals(_) => format!("{} is better", self.better),
        }
    }
}

impl ScoreFormat {
    pub(crate) fn show(self, score: f64) -> String {
        match self {
            Self::Percent => format!("{:.2}", 100.0 * score),
            Self::Decimals(decimals) => format!("{score:.decimals$}"),
        }
    }
}

impl ScoreTable {
    fn mean_rank(&self, method: usize) -> Figure {
        let ranking = &self.ranking;
        let Some(mean) = ranking.mean(method) else {
            return Figure::plain("-");
        };
        let stands_out = (ranking.methods.iter()).all(|&other| ranking.mean(other) >= Some(mean));
        Figure {
            stands_out,
            ..Figure::plain(format!("{mean:.2}"))
        }
    }

    fn score(&self, data: usize, method: usize) -> Figure {
        let row = &self.cells[data];
        let cost = |cell: &Cell| Some(self.heading.better.cost(cell.mean()?));
        let is_best = |own| !row.iter().filter_map(cost).any(|other| other < own);
        Figure {
            text: match row[method] {
                Cell::Score { mean, .. } => self.heading.format.show(mean),
                Cell::Refused => "refused".into(),
                Cell::Empty => "-".into(),
            },
            rank: self.ranking.rank(data, method),
            stands_out: row.len() > 1 && cost(&row[method]).is_some_and(is_best),
        }
    }
}

impl Comparison {
    /// The data sets that were cross-validated, and their folds.
    pub(crate) fn setups_grid(&self) -> Option<Grid> {
        let rows = self.data.iter().zip(&self.setups).map(|(name, setup)| {
            let counts = [setup.examples, setup.features, setup.labels].map(Figure::plain);
            let folds = Figure::plain(format!("{} {}", setup.folds, setup.rule));
            (name.clone(), [&counts[..], &[folds]].concat())
        });
        let header = ["data", "examples", "features", "labels", "folds"];
        (!self.setups.is_empty()).then(|| Grid::new(&header, rows))
    }

    /// The mean rank of each method by each measure, where there are several.
    pub(crate) fn summary_grid(&self) -> Option<Grid> {
        let titles = Vec::from_iter(self.tables.iter().map(|table| table.heading.title.clone()));
        let figure = |table: usize, method| self.tables[table].mean_rank(method);
        (titles.len() > 1 && self.methods.len() > 1)
            .then(|| Grid::upright(["measure", "method"], &titles, &self.methods, &figure))
    }

    pub(crate) fn scores_grid(&self, table: &ScoreTable) -> Grid {
        let data = [&self.data[..], &[MEAN_RANK.into()]].concat();
        let figure = |data, method| match data < self.data.len() {
            true => table.score(data, method),
            false => table.mean_rank(method),
        };
        Grid::upright(["data", "method"], &data, &self.methods, &figure)
    }

    /// How the ranks treat the cells that hold no score.
    pub(crate) fn gaps(&self, table: &ScoreTable) -> Vec<String> {
        let ranking = &table.ranking;
        if ranking.data.is_empty() {
            let note = "There are no ranks, as no two methods have scores on the same data.";
            return vec![note.into()];
        }
        let mut notes = Vec::new();
        if table.cells.iter().any(|row| row.contains(&Cell::Refused)) {
            notes.push("A method that refused a data set ranks last on it.".into());
        }
        for (names, ranked) in [
            (&self.methods, &ranking.methods),
            (&self.data, &ranking.data),
        ] {
            let left_out = (0..names.len()).filter(|place| !ranked.contains(place));
            let left_out = Vec::from_iter(left_out.map(|place| &*names[place])).join(", ");
            if ranked.len() < names.len() {
                notes.push(format!(
                    "Left out of the ranks for empty cells: {left_out}."
                ));
            }
        }
        notes
    }

    /// The tests' results in words.
    pub(crate) fn findings(&self, tests: &Tests) -> Vec<String> {
        let (friedman, iman_davenport) = (tests.friedman, tests.iman_davenport);
        let (pairs, [between, within], alpha) = (&tests.pairs, tests.freedom, self.level.0);
        let f = match iman_davenport.statistic {
            f if f.is_finite() => format!("{f:.3}"),
            _ => "∞".into(),
        };
        let mut findings = vec![format!(
            "Friedman: χ²({between}) = {:.3}, p = {}. Iman-Davenport: F({between}, {within}) = {f}, p = {}.",
            friedman.statistic,
            probability(friedman.p),
            probability(iman_davenport.p),
        )];
        let count = |p: fn(&Pair) -> f64| pairs.iter().filter(|pair| p(pair) <= alpha).count();
        findings.push(if iman_davenport.p > alpha {
            format!("At α = {alpha} these data sets do not show that the methods differ.")
        } else {
            format!(
                "At α = {alpha} the methods differ. Of {} pairs, {} tells {} apart, and Nemenyi {} (critical difference {:.2}).",
                pairs.len(),
                tests.procedure,
                count(|pair| pair.adjusted_p),
                count(|pair| pair.nemenyi_p),
                tests.critical_difference,
            )
        });
        if tests.procedure == Procedure::Holm {
            findings.push(format!(
                "Holm's procedure stands in for Bergmann-Hommel, which is not practical past {MOST_FOR_BERGMANN_HOMMEL} methods."
            ));
        }
        findings
    }

    /// Pairs are only compared once the methods are known to differ.
    pub(crate) fn is_significant(&self, tests: &Tests, p: f64) -> bool {
        tests.iman_davenport.p.max(p) <= self.level.0
    }

    pub(crate) fn pairs_grid<'a>(
        &self,
        tests: &Tests,
        pairs: impl Iterator<Item = &'a Pair>,
    ) -> Grid {
        let p = |p| Figure {
            stands_out: self.is_significant(tests, p),
            ..Figure::plain(probability(p))
        };
        let row = |pair: &Pair| {
            let sign = if pair.difference > 0.0 { ">" } else { "=" };
            let (better, worse) = (&self.methods[pair.better], &self.methods[pair.worse]);
            let difference = Figure::plain(format!("{:.2}", pair.difference));
            let figures = vec![difference, p(pair.adjusted_p), p(pair.nemenyi_p)];
            (format!("{better} {sign} {worse}"), figures)
        };
        let adjusted = format!("{} p", tests.procedure);
        let header = ["pair", "ranks apart", &adjusted, "Nemenyi p"];
        Grid::new(&header, pairs.map(row))
    }
}

/// Four significant digits.
fn probability(p: f64) -> String {
    match p {
        0.99995.. => "1".into(),
        0.001.. => format!("{p:.*}", (3.0 - p.log10().floor()) as usize),
        _ => format!("{p:.3e}"),
    }
}
