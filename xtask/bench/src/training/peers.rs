//! One training run on each public set, beside the peers and beside our other protocol.

use std::path::PathBuf;

use crate::table::Table;
use anyhow::Result;
use clap::ValueEnum;
use xshell::cmd;

use super::process::Aid;
use super::{Args, Targets, or_all};

const PAPER: &str = "train -o model.aid --threads 1 --protocol paper";
const DEFAULT: &str = "train -o model.aid --threads 1";
pub(super) const PACKAGES: [&str; 3] = ["liblinear-official==2.50.0", "scikit-learn", "liac-arff"];

#[derive(Clone, Copy, ValueEnum)]
pub(super) enum Set {
    Emotions,
    Yeast,
    Scene,
    #[value(name = "mediamill-2500")]
    Mediamill,
    Medical,
    Enron,
    Bibtex,
}

impl Set {
    pub(super) fn name(self) -> String {
        let value = self.to_possible_value().expect("no set is hidden");
        value.get_name().to_owned()
    }

    pub(super) fn path(self) -> Result<PathBuf> {
        xtask::data(&format!("paper/{}.arff", self.name()))
    }

    /// How many times as fast as LIBLINEAR we must be: more on dense sets than on sparse ones.
    fn target(self) -> f64 {
        match self {
            Self::Emotions | Self::Yeast | Self::Scene | Self::Mediamill => 10.0,
            Self::Medical | Self::Enron | Self::Bibtex => 5.0,
        }
    }
}

pub(super) fn against_peers(aid: &Aid, args: &Args, targets: &mut Targets) -> Result<Table> {
    let shell = xtask::shell()?;
    let python = xtask::python(&shell, &PACKAGES)?;
    let mut table = Table::new([
        "set",
        "aid",
        "LIBLINEAR",
        "ratio",
        "LogisticRegressionCV",
        "ratio",
        "target",
    ]);
    for &set in or_all(&args.sets) {
        let data = set.path()?;
        let ours = aid.run(PAPER, &data)?.processor;
        let mut row = vec![set.name(), format!("{ours:.3}")];
        let mut ratios = Vec::new();
        for (peer, labels) in [
            ("liblinear", args.liblinear_labels),
            ("scikit-learn", args.scikit_learn_labels),
        ] {
            let labels = labels.map(|labels| format!("--labels={labels}"));
            let printed = cmd!(
                shell,
                "{python} xtask/bench/src/training/peers.py {peer} {data} {labels...}"
            )
            .read()?;
            let timing: serde_json::Value = serde_json::from_str(&printed)?;
            let seconds: f64 = serde_json::from_value(timing["seconds"].clone())?;
            let about = if timing["estimated"] == true { "~" } else { "" };
            row.extend([
                format!("{about}{seconds:.1}"),
                format!("{about}{:.0}", seconds / ours),
            ]);
            ratios.push(seconds / ours);
        }
        row.push(targets.check(
            &format!("{} times LIBLINEAR", set.target()),
            ratios[0] >= set.target(),
        ));
        table.row(row);
    }
    Ok(table)
}

pub(super) fn against_paper(aid: &Aid, args: &Args, targets: &mut Targets) -> Result<Table> {
    let mut table = Table::new(["set", "paper", "default", "ratio", "target"]);
    for &set in or_all(&args.sets) {
        let paper = aid.run(PAPER, &set.path()?)?.processor;
        let default = aid.run(DEFAULT, &set.path()?)?.processor;
        table.row([
            set.name(),
            format!("{paper:.3}"),
            format!("{default:.3}"),
            format!("{:.2}", default / paper),
            targets.check("at most 1.5", default / paper <= 1.5),
        ]);
    }
    Ok(table)
}
