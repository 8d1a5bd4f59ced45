//! The Python package's `fit`, beside one-vs-rest `LogisticRegressionCV`.

use anyhow::Result;
use xshell::cmd;

use super::Targets;
use super::peers::{PACKAGES, Set};
use crate::table::Table;

const TARGET: f64 = 10.0;

pub(super) fn table(targets: &mut Targets) -> Result<Table> {
    let shell = xtask::shell()?;
    let (wheel, python) = (xtask::wheel(&shell)?, xtask::python(&shell, &PACKAGES)?);
    // Apart from the environment, whose `aid` would otherwise hide the one that the tests build.
    let folder = tempfile::tempdir_in(xtask::target())?;
    let package = folder.path();
    cmd!(
        shell,
        "{python} -m pip install --quiet --no-deps --target {package} {wheel}"
    )
    .run()?;
    let mut table = Table::new(["set", "", "seconds", "F1", "micro F1", "macro F1", "target"]);
    for set in [Set::Scene, Set::Yeast] {
        let data = set.path()?;
        let script = cmd!(
            shell,
            "{python} xtask/bench/src/training/estimator.py {data}"
        );
        let printed = script.env("PYTHONPATH", package).read()?;
        let [ours, peer]: [(f64, [f64; 3]); 2] = serde_json::from_str(&printed)?;
        let ratio = peer.0 / ours.0;
        let is_no_worse = ours.1.iter().zip(peer.1).all(|(&own, other)| own >= other);
        let speed = format!("{ratio:.1} times as fast, of {TARGET}");
        for (name, (seconds, scores), target) in [
            (
                "AIDClassifier",
                ours,
                targets.check(&speed, ratio >= TARGET),
            ),
            (
                "LogisticRegressionCV",
                peer,
                targets.check("no F1 is higher", is_no_worse),
            ),
        ] {
            let scores = scores.map(|score| format!("{:.1}", 100.0 * score));
            let start = [set.name(), name.into(), format!("{seconds:.3}")];
            table.row(start.into_iter().chain(scores).chain([target]));
        }
    }
    Ok(table)
}
