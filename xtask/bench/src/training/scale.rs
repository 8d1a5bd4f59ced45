//! How time and memory grow with the data.

use crate::table::Table;
use anyhow::Result;

use super::Targets;
use super::generate::{self, LABELS};
use super::process::Aid;

const TRAIN: &str = "train -o model.aid";
const MILLION: usize = 1_000_000;

fn train_generated() -> String {
    format!("{TRAIN} --labels last:{LABELS}")
}

pub(super) fn growth(aid: &Aid, targets: &mut Targets) -> Result<Table> {
    let mut table = Table::new([
        "protocol, rows × features",
        "processor s",
        "MB",
        "time ratio",
        "memory ratio",
        "target",
    ]);
    for (protocol, flags) in [("default", ""), ("paper", " --protocol paper")] {
        let words = format!("{} --threads 1{flags}", train_generated());
        let mut base = None;
        for (rows, features) in [(10_000, 100), (100_000, 100), (10_000, 1000)] {
            let cost = aid.run(&words, &generate::csv(aid.folder(), rows, features)?)?;
            let mut row = vec![
                format!("{protocol}, {rows} × {features}"),
                format!("{:.2}", cost.processor),
                format!("{:.0}", cost.megabytes),
            ];
            match base {
                None => base = Some(cost),
                Some(base) => {
                    let ratios = [
                        cost.processor / base.processor,
                        cost.megabytes / base.megabytes,
                    ];
                    row.extend(ratios.map(|ratio| format!("{ratio:.1}")));
                    row.push(
                        targets.check("at most 12", ratios.iter().all(|&ratio| ratio <= 12.0)),
                    );
                }
            }
            table.row(row);
        }
    }
    Ok(table)
}

pub(super) fn large(aid: &Aid, targets: &mut Targets) -> Result<Table> {
    // Three times the features as f32, and 200 MB.
    let allowance = |rows: usize, features: usize| (3 * 4 * rows * features) as f64 / 1e6 + 200.0;
    let tmc = xtask::data("scale/tmc2007-500.arff")?;
    let delicious = xtask::data("scale/delicious.arff")?;
    let million = generate::csv(aid.folder(), MILLION, 100)?;
    let mut table = Table::new([
        "set",
        "clock s",
        "processor s",
        "MB",
        "memory target",
        "time target",
    ]);
    for (name, words, data, megabytes, seconds) in [
        (
            "tmc2007-500",
            TRAIN,
            tmc,
            allowance(28_596, 500),
            Some(600.0),
        ),
        (
            "1000000 × 100",
            &train_generated(),
            million,
            allowance(MILLION, 100),
            Some(600.0),
        ),
        (
            "delicious",
            TRAIN,
            delicious,
            (4_u64 << 30) as f64 / 1e6,
            None,
        ),
    ] {
        let cost = aid.run(words, &data)?;
        let mut row = vec![name.to_owned()];
        row.extend(
            [cost.clock, cost.processor, cost.megabytes].map(|figure| format!("{figure:.0}")),
        );
        row.push(targets.check(&format!("{megabytes:.0} MB"), cost.megabytes <= megabytes));
        row.extend(
            seconds.map(|seconds| targets.check(&format!("{seconds} s"), cost.clock < seconds)),
        );
        table.row(row);
    }
    Ok(table)
}

pub(super) fn predict(aid: &Aid, targets: &mut Targets) -> Result<Table> {
    aid.run(
        &train_generated(),
        &generate::csv(aid.folder(), 10_000, 100)?,
    )?;
    let mut table = Table::new(["rows", "rows a processor second", "MB", "target"]);
    let mut base = None;
    for rows in [MILLION / 10, MILLION] {
        let cost = aid.run(
            "predict model.aid",
            &generate::csv(aid.folder(), rows, 100)?,
        )?;
        let mut row = vec![
            rows.to_string(),
            format!("{:.0}", rows as f64 / cost.processor),
            format!("{:.1}", cost.megabytes),
        ];
        // A megabyte is about one byte for each further row.
        let before = base.replace(cost.megabytes);
        row.extend(before.map(|before| targets.check("no growth", cost.megabytes < before + 1.0)));
        table.row(row);
    }
    Ok(table)
}
