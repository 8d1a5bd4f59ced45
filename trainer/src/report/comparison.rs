//! The page of `aid compare`.

use maud::{Markup, html};

use super::difference;
use super::page::{self, name};
use crate::compare::present::{Grid, MEAN_RANK};
use crate::compare::{Comparison, ScoreTable};
use crate::output::escape::{self, counted};

/// A page with each measure's table, tests and critical-difference diagram.
pub fn comparison_page(comparison: &Comparison) -> String {
    let (tables, methods) = (
        &comparison.tables,
        counted(comparison.methods.len(), "method"),
    );
    let title = match &comparison.data[..] {
        [only] => format!("{methods} on {only}"),
        data => format!("{methods} on {} data sets", data.len()),
    };
    let source = if comparison.setups.is_empty() {
        "From a table of finished scores"
    } else {
        "Cross-validated, every method on the same folds"
    };
    let lead =
        format!("{source}. Ranks are in brackets: 1 is best, and ties share their mean rank.");
    let body = html! {
        @if tables.len() > 1 {
            nav { @for (place, table) in tables.iter().enumerate() {
                a href={ "#measure-" (place) } { (name(&table.heading.title)) }
            } }
        }
        @if let Some(summary) = comparison.summary_grid() {
            section { h2 { "Mean ranks" small { "1 is best" } } (grid(&summary)) }
        }
        @for (place, table) in tables.iter().enumerate() {
            section id={ "measure-" (place) } { (measure(comparison, table)) }
        }
        @if let Some(setups) = comparison.setups_grid() {
            section { h2 { "Data" } (grid(&setups)) }
        }
        (page::warnings(comparison.notices()))
    };
    page::frame(&title, &lead, &body)
}

fn measure(comparison: &Comparison, table: &ScoreTable) -> Markup {
    html! {
        h2 { (name(&table.heading.title)) small { (table.heading.reading()) } }
        (grid(&comparison.scores_grid(table)))
        @for gap in comparison.gaps(table) { p.note { (escape::terminal(&gap)) } }
        @if let Some(tests) = &table.tests {
            figure.wide {
                (difference::diagram(&comparison.methods, &table.ranking, tests.critical_difference))
                figcaption { "Mean ranks, best on the left. A bar joins methods that Nemenyi's test cannot tell apart." }
            }
            @for finding in comparison.findings(tests) { p { (finding) } }
            details {
                summary { "Each pair's p-values" }
                (grid(&comparison.pairs_grid(tests, tests.pairs.iter())))
            }
        }
    }
}

fn grid(Grid { header, rows }: &Grid) -> Markup {
    // Where a column has ranks, every cell leaves room for one, so that the figures line up.
    let ranked = |column: usize| rows.iter().any(|row| row.1[column].rank.is_some());
    let ranked: Vec<_> = (0..header.len() - 1).map(ranked).collect();
    let rank = |column: usize, rank: Option<f64>| {
        html! { @if ranked[column] { " " span.rank { @if let Some(rank) = rank { "(" (rank) ")" } } } }
    };
    html! {
        .wide { table {
            thead { tr {
                th scope="col" { (header[0]) }
                @for (column, title) in header[1..].iter().enumerate() {
                    th.ranked[ranked[column]] scope="col" { (name(title)) }
                }
            } }
            tbody { @for (title, figures) in rows {
                tr.total[title == MEAN_RANK] {
                    th scope="row" { (name(title)) }
                    @for (column, figure) in figures.iter().enumerate() {
                        td.best[figure.stands_out] { (figure.text) (rank(column, figure.rank)) }
                    }
                }
            } }
        } }
    }
}
