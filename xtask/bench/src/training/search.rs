//! What `--auto` costs on eight real logs, beside plain training by the first release.

use anyhow::Result;

use super::Targets;
use super::process::{Aid, RELEASE};
use crate::sensor_sets::{self, SensorSet};
use crate::table::Table;

const TARGET: f64 = 10.0;

pub(super) fn table(aid: &Aid, targets: &mut Targets) -> Result<Table> {
    let release = Aid::build_commit(RELEASE)?;
    let mut table = Table::new([
        "set",
        "the release",
        "plain",
        "--auto",
        "ratio",
        "MB",
        "target",
    ]);
    let mut row = |name: &str, times: [f64; 3], rest: [String; 2]| {
        let figures = times
            .into_iter()
            .chain([times[2] / times[0]])
            .map(|x| format!("{x:.2}"));
        table.row([name.into()].into_iter().chain(figures).chain(rest));
    };
    let mut totals = [0.0; 3];
    for SensorSet { name, path, flags } in sensor_sets::all()? {
        let train =
            |aid: &Aid, more: &str| aid.run(&format!("train -o model.aid {flags}{more}"), &path);
        let costs = [
            train(&release, "")?,
            train(aid, "")?,
            train(aid, " --auto")?,
        ];
        let times = costs.map(|cost| cost.processor);
        (totals.iter_mut().zip(times)).for_each(|(total, time)| *total += time);
        row(
            &name,
            times,
            [format!("{:.0}", costs[2].megabytes), String::new()],
        );
    }
    let outcome = targets.check(&TARGET.to_string(), totals[2] <= TARGET * totals[0]);
    row("all", totals, [String::new(), outcome]);
    Ok(table)
}
