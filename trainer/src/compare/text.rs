//! A comparison as text for a terminal, and as Markdown.

use unicode_width::UnicodeWidthStr;

use super::Comparison;
use super::present::{Figure, Grid};
use crate::output::{escape, table};

/// With more pairs than this, only those that differ are listed.
const PAIRS_IN_FULL: usize = 10;

pub(super) fn plain(comparison: &Comparison) -> String {
    let underlined = |text: String| format!("{text}\n{}\n", "-".repeat(text.width()));
    render(
        comparison,
        |text| escape::terminal(text).into(),
        underlined,
        aligned,
    )
}

pub(super) fn markdown(comparison: &Comparison) -> String {
    render(
        comparison,
        escape::markdown,
        |text| format!("## {text}\n"),
        piped,
    )
}

/// Headings, grids and paragraphs, with an empty line between each two.
fn render(
    comparison: &Comparison,
    escape: fn(&str) -> String,
    heading: fn(String) -> String,
    grid: fn(Grid) -> String,
) -> String {
    let mut blocks = Vec::from_iter(comparison.setups_grid().map(grid));
    for table in &comparison.tables {
        let title = format!("{}: {}", table.heading.title, table.heading.reading());
        blocks.extend([heading(escape(&title)), grid(comparison.scores_grid(table))]);
        let mut sentences = comparison.gaps(table);
        sentences.extend(table.tests.iter().flat_map(|it| comparison.findings(it)));
        blocks.push(sentences.iter().map(|text| escape(text) + "\n").collect());
        if let Some(tests) = &table.tests {
            let few = tests.pairs.len() <= PAIRS_IN_FULL;
            let listed = tests.pairs.iter().filter(|pair| {
                few || comparison.is_significant(tests, pair.adjusted_p.min(pair.nemenyi_p))
            });
            let pairs = comparison.pairs_grid(tests, listed);
            blocks.extend((!pairs.rows.is_empty()).then(|| grid(pairs)));
        }
    }
    if let Some(summary) = comparison.summary_grid() {
        blocks.extend([heading(escape("Mean ranks: 1 is best")), grid(summary)]);
    }
    blocks.retain(|block| !block.is_empty());
    blocks.join("\n")
}

/// The ranks of a column are padded alike, so that the figures before them line up too.
fn aligned(Grid { mut header, rows }: Grid) -> String {
    let mut lines: Vec<_> = rows.iter().map(|(name, _)| vec![name.clone()]).collect();
    for (column, title) in header[1..].iter_mut().enumerate() {
        let figures = rows.iter().map(|(_, figures)| &figures[column]);
        let width = figures.clone().map(|it| rank(it).len()).max().unwrap_or(0);
        *title += &" ".repeat(width);
        for (line, figure) in lines.iter_mut().zip(figures) {
            line.push(format!("{}{:width$}", figure.text, rank(figure)));
        }
    }
    table([header].into_iter().chain(lines), 1)
}

fn piped(Grid { header, rows }: Grid) -> String {
    let titles: Vec<_> = header.iter().map(|title| escape::markdown(title)).collect();
    let rule = "--:|".repeat(titles.len() - 1);
    let mut table = format!("| {} |\n|---|{rule}\n", titles.join(" | "));
    for (name, figures) in &rows {
        table += &format!("| {} |", escape::markdown(name));
        for figure in figures {
            let bold = if figure.stands_out { "**" } else { "" };
            table += &format!(" {bold}{}{bold}{} |", figure.text, rank(figure));
        }
        table.push('\n');
    }
    table
}

fn rank(figure: &Figure) -> String {
    let bracketed = |rank| format!(" ({rank})");
    figure.rank.map_or(String::new(), bracketed)
}
