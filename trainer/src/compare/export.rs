//! A comparison for other programs: JSON and CSV, with numbers at full precision.

use serde_json::{Map, Value, json};

use super::significance::Pair;
use super::{Better, Cell, Comparison, ScoreTable, Setup, Tests};
use crate::output::escape;

pub(super) fn json(comparison: &Comparison) -> String {
    let Comparison { data, methods, .. } = comparison;
    let setup = |setup: &Setup| {
        json!({
            "examples": setup.examples,
            "features": setup.features,
            "labels": setup.labels,
            "folds": setup.folds,
            "fold_rule": setup.rule.name(),
        })
    };
    let setups = comparison.setups.iter().map(setup);
    let table = |table: &ScoreTable| (table.heading.name.clone(), table_json(comparison, table));
    let whole = json!({
        "data": data,
        "methods": methods,
        "alpha": comparison.level.0,
        "cross_validation": Map::from_iter(data.iter().cloned().zip(setups)),
        "measures": Map::from_iter(comparison.tables.iter().map(table)),
    });
    format!("{whole:#}\n")
}

fn table_json(comparison: &Comparison, table: &ScoreTable) -> Value {
    let Comparison { data, methods, .. } = comparison;
    let (cells, ranking) = (&table.cells, &table.ranking);
    let each_cell = |value: &dyn Fn(usize, usize) -> Option<f64>| {
        by_name(data, |d| by_name(methods, |m| json!(value(d, m))))
    };
    let refused = |d: usize| {
        let refusing = (0..methods.len()).filter(|&m| cells[d][m] == Cell::Refused);
        refusing.map(|m| json!(methods[m])).collect()
    };
    json!({
        "lower_is_better": table.heading.better == Better::Lower,
        "scores": each_cell(&|d, m| cells[d][m].mean()),
        "spreads": each_cell(&|d, m| cells[d][m].spread()),
        "refused": by_name(data, refused),
        "ranks": each_cell(&|d, m| ranking.rank(d, m)),
        "mean_ranks": by_name(methods, |m| json!(ranking.mean(m))),
        "tests": table.tests.as_ref().map(|tests| tests_json(methods, tests)),
    })
}

fn tests_json(methods: &[String], tests: &Tests) -> Value {
    let (friedman, iman_davenport, freedom) = (tests.friedman, tests.iman_davenport, tests.freedom);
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
        "procedure": tests.procedure,
        "critical_difference": tests.critical_difference,
        "pairs": tests.pairs.iter().map(pair).collect::<Value>(),
    })
}

fn by_name(names: &[String], value: impl Fn(usize) -> Value) -> Value {
    let values = (0..names.len()).map(value);
    names.iter().cloned().zip(values).collect()
}

pub(super) fn csv(comparison: &Comparison) -> String {
    let number = |value: Option<f64>| value.map_or(String::new(), |value| value.to_string());
    let mut out = String::from("measure,data,method,score,spread,rank,mean_rank\n");
    for table in &comparison.tables {
        for (d, data) in comparison.data.iter().enumerate() {
            for (m, method) in comparison.methods.iter().enumerate() {
                let names = [&table.heading.name, data, method].map(|name| escape::csv(name));
                let (cell, ranking) = (table.cells[d][m], &table.ranking);
                let score = match cell {
                    Cell::Refused => "refused".into(),
                    _ => number(cell.mean()),
                };
                let rest = [cell.spread(), ranking.rank(d, m), ranking.mean(m)].map(number);
                out += &format!("{},{score},{}\n", names.join(","), rest.join(","));
            }
        }
    }
    out
}
