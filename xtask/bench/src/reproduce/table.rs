//! Published scores coming in, and Markdown going out.

use std::collections::HashMap;
use std::fs;

use anyhow::{Context, Result};

/// A table of scores in percent, with tabs between its cells. The first two columns name a row.
pub struct Published(HashMap<[String; 2], Vec<(String, f64)>>);

impl Published {
    /// Reads the file of this name beside the data folder. Without one, there are no scores.
    pub fn read(name: &str) -> Result<Self> {
        let Ok(path) = xtask::data(&format!("../{name}")) else {
            eprintln!("{name} is not beside the data folder, so its scores are left out");
            return Ok(Self(HashMap::new()));
        };
        let text = fs::read_to_string(path)?;
        let mut lines = text
            .lines()
            .map(|line| line.split('\t').collect::<Vec<_>>());
        let header = lines.next().with_context(|| format!("{name} is empty"))?;
        let row = |cells: Vec<&str>| {
            let named = header.iter().zip(&cells).skip(2);
            let scores = named.filter_map(|(&name, cell)| Some((name.into(), cell.parse().ok()?)));
            Some((
                [cells.first()?.to_string(), cells.get(1)?.to_string()],
                scores.collect(),
            ))
        };
        Ok(Self(lines.filter_map(row).collect()))
    }

    /// The cells of a row that hold a score, each with its column's name.
    pub fn row(&self, first: &str, second: &str) -> &[(String, f64)] {
        self.0
            .get(&[first.into(), second.into()])
            .map_or(&[], Vec::as_slice)
    }

    pub fn cell(&self, first: &str, second: &str, column: &str) -> Option<f64> {
        let found = self
            .row(first, second)
            .iter()
            .find(|(name, _)| name == column);
        found.map(|&(_, score)| score)
    }
}

pub fn print_header(title: &str, columns: &[&str]) {
    println!("\n### {title}\n");
    print_row(columns.iter().map(|&name| name.to_owned()));
    println!("|---|{}", "---:|".repeat(columns.len() - 1));
}

pub fn print_row(cells: impl IntoIterator<Item = String>) {
    println!("| {} |", cells.into_iter().collect::<Vec<_>>().join(" | "));
}

pub fn figure(score: Option<f64>) -> String {
    score.map_or("–".into(), |score| format!("{score:.2}"))
}
