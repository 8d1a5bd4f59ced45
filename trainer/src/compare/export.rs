//! A comparison for other programs: JSON and CSV, with numbers at full precision.

use serde_json::{Map, Value, json};

use super::significance::Pair;
use super::{Better, Cell, Comparison, Table, Tests, Trial};
use crate::escape;

pub(super) fn json(comparison: &Comparison) -> String {
    let Comparison { data, methods, .. } = comparison;
    let trial = |Trial {
                     examples,
                     features,
                     labels,
                     folds,
                     rule,
                 }: &Trial| {
        json!({ "examples": examples, "features": features, "labels": labels, "folds": folds, "fold_rule": rule.name() })
    };
    let tables = comparison
        .tables
        .iter()
        .map(|table| (table.heading.name.clone(), table_json(comparison, table)));
    let whole = json!({
        "data": data,
        "methods": methods,
        "alpha": comparison.level.0,
        "cross_validation": Map::from_iter(data.iter().cloned().zip(comparison.trials.iter().map(trial))),
        "measures": Map::from_iter(tables),
    });
    format!("{whole:#}\n")
}

fn table_json(comparison: &Comparison, table: &Table) -> Value {
    let Comparison { data, methods, .. } = comparison;
    let Table {
        heading,
        cells,
        ranking,
        tests,
    } = table;
    let each_cell = |value: &dyn Fn(usize, usize) -> Option<f64>| {
        by_name(data, |d| by_name(methods, |m| json!(value(d, m))))
    };
    let refused = |d: usize| {
        let refusing = methods
            .iter()
            .zip(&cells[d])
            .filter(|(_, cell)| **cell == Cell::Refused);
        refusing.map(|(method, _)| json!(method)).collect()
    };
    json!({
        "lower_is_better": heading.better == Better::Lower,
        "scores": each_cell(&|d, m| cells[d][m].mean()),
        "spreads": each_cell(&|d, m| cells[d][m].spread()),
        "refused": by_name(data, refused),
        "ranks": each_cell(&|d, m| ranking.as_ref()?.rank(d, m)),
        "mean_ranks": by_name(methods, |m| json!(ranking.as_ref().and_then(|ranking| ranking.mean(m)))),
        "tests": tests.as_ref().map(|tests| tests_json(methods, tests)),
    })
}

fn tests_json(methods: &[String], tests: &Tests) -> Value {
    let Tests {
        friedman,
        iman_davenport,
        freedom,
        ..
    } = tests;
    let pair = |pair: &Pair| {
        json!({
            "better": methods[pair.better],
            "worse": methods[pair.worse],
            "rank_difference": pair.difference,
            "z": pair.z,
            "p": pair.p,
            "adjusted_p": pair.adjusted_p,
            "nemenyi_p": pair.nemenyi_p,
        })
    };
    json!({
        "friedman": { "chi_square": friedman.statistic, "df": freedom[0], "p": friedman.p },
        "iman_davenport": { "f": iman_davenport.statistic, "df": freedom, "p": iman_davenport.p },
        "procedure": tests.procedure.name(),
        "critical_difference": tests.critical_difference,
        "pairs": tests.pairs.iter().map(pair).collect::<Value>(),
    })
}

fn by_name(names: &[String], value: impl Fn(usize) -> Value) -> Value {
    names
        .iter()
        .enumerate()
        .map(|(place, name)| (name.clone(), value(place)))
        .collect()
}

pub(super) fn csv(comparison: &Comparison) -> String {
    let number = |value: Option<f64>| value.map_or(String::new(), |value| value.to_string());
    let mut out = String::from("measure,data,method,score,spread,rank,mean_rank\n");
    for Table {
        heading,
        cells,
        ranking,
        ..
    } in &comparison.tables
    {
        for (d, data) in comparison.data.iter().enumerate() {
            for (m, method) in comparison.methods.iter().enumerate() {
                let names = [&heading.name, data, method].map(|name| escape::csv(name).to_string());
                let figures = [
                    if cells[d][m] == Cell::Refused {
                        "refused".into()
                    } else {
                        number(cells[d][m].mean())
                    },
                    number(cells[d][m].spread()),
                    number(ranking.as_ref().and_then(|ranking| ranking.rank(d, m))),
                    number(ranking.as_ref().and_then(|ranking| ranking.mean(m))),
                ];
                out += &format!("{},{}\n", names.join(","), figures.join(","));
            }
        }
    }
    out
}
