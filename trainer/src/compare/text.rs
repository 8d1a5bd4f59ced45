//! A comparison as text for a terminal, and as Markdown.

use unicode_width::UnicodeWidthStr;

use super::Comparison;
use super::present::{Figure, Grid};
use crate::escape;
use crate::table::Table;

/// With more pairs than this, only those that differ are listed.
const PAIRS_IN_FULL: usize = 10;

enum Block {
    Heading(String),
    Grid(Grid),
    Sentences(Vec<String>),
}

fn blocks(comparison: &Comparison) -> Vec<Block> {
    let mut blocks = Vec::from_iter(comparison.trials_grid().map(Block::Grid));
    for table in &comparison.tables {
        let heading = &table.heading;
        blocks.push(Block::Heading(format!(
            "{}: {}",
            heading.title,
            heading.reading()
        )));
        blocks.push(Block::Grid(comparison.scores_grid(table)));
        let mut sentences = comparison.gaps(table);
        sentences.extend(
            table
                .tests
                .iter()
                .flat_map(|tests| comparison.findings(tests)),
        );
        blocks.extend((!sentences.is_empty()).then_some(Block::Sentences(sentences)));
        if let Some(tests) = &table.tests {
            let few = tests.pairs.len() <= PAIRS_IN_FULL;
            let pairs = tests.pairs.iter();
            let listed = pairs.filter(|pair| {
                few || comparison.is_significant(tests, pair.adjusted_p.min(pair.nemenyi_p))
            });
            let grid = comparison.pairs_grid(tests, listed);
            blocks.extend((!grid.rows.is_empty()).then_some(Block::Grid(grid)));
        }
    }
    if let Some(summary) = comparison.summary_grid() {
        blocks.extend([
            Block::Heading("Mean ranks: 1 is best".into()),
            Block::Grid(summary),
        ]);
    }
    blocks
}

pub(super) fn plain(comparison: &Comparison) -> String {
    let escape = |text: &String| escape::terminal(text).to_string();
    let block = |block| match block {
        Block::Heading(text) => {
            let text = escape(&text);
            format!("{text}\n{}\n", "-".repeat(text.width()))
        }
        Block::Sentences(sentences) => sentences
            .iter()
            .map(|sentence| escape(sentence) + "\n")
            .collect(),
        Block::Grid(grid) => aligned(&grid),
    };
    blocks(comparison)
        .into_iter()
        .map(block)
        .collect::<Vec<_>>()
        .join("\n")
}

/// The ranks of a column are padded alike, so that the figures before them line up too.
fn aligned(Grid { header, rows }: &Grid) -> String {
    let widest = |column: usize| {
        rows.iter()
            .map(|row| rank(&row.1[column]).len())
            .max()
            .unwrap_or(0)
    };
    let widths: Vec<_> = [0]
        .into_iter()
        .chain((0..header.len() - 1).map(widest))
        .collect();
    let titles = header.iter().zip(&widths);
    let mut table = Table::new(
        titles.map(|(title, &width)| format!("{}{:width$}", escape::terminal(title), "")),
    );
    for (name, figures) in rows {
        let figures = figures.iter().zip(&widths[1..]);
        let figures =
            figures.map(|(figure, &width)| format!("{}{:width$}", figure.text, rank(figure)));
        table.row(
            [escape::terminal(name).into_owned()]
                .into_iter()
                .chain(figures),
        );
    }
    table.to_string()
}

pub(super) fn markdown(comparison: &Comparison) -> String {
    let escape = |text: &String| escape::markdown(text).to_string();
    let figure = |figure: &Figure| {
        let bold = if figure.stands_out { "**" } else { "" };
        format!(" {bold}{}{bold}{} |", figure.text, rank(figure))
    };
    let block = |block| match block {
        Block::Heading(text) => format!("## {}\n", escape(&text)),
        Block::Sentences(sentences) => sentences
            .iter()
            .map(|sentence| escape(sentence) + "\n")
            .collect(),
        Block::Grid(Grid { header, rows }) => {
            let titles: Vec<_> = header.iter().map(escape).collect();
            let mut table = format!(
                "| {} |\n|---|{}\n",
                titles.join(" | "),
                "--:|".repeat(titles.len() - 1)
            );
            for (name, figures) in &rows {
                table += &format!(
                    "| {} |{}\n",
                    escape(name),
                    figures.iter().map(figure).collect::<String>()
                );
            }
            table
        }
    };
    blocks(comparison)
        .into_iter()
        .map(block)
        .collect::<Vec<_>>()
        .join("\n")
}

fn rank(figure: &Figure) -> String {
    figure
        .rank
        .map_or(String::new(), |rank| format!(" ({rank})"))
}
