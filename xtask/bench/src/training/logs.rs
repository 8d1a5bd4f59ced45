//! Long logs: beside the first release and pandas, and how they scale.

use std::f64::consts::TAU;
use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};
use std::process::Command;

use aid_runtime::ModelFile;
use anyhow::Result;
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

use super::Targets;
use super::process::{Aid, Cost, RELEASE};
use crate::table::Table;

const CHANNELS: usize = 3;
const HOUR: usize = 3600;
const WEEK: usize = 7 * 24 * HOUR;

/// A simulated accelerometer, with a clock and two labels.
#[derive(Clone, Copy)]
struct Log {
    seconds: usize,
    rate: usize,
    window: usize,
}

impl Log {
    fn rows(self) -> usize {
        self.seconds * self.rate
    }

    /// Each fault adds a tone, and may come or go every 200 windows.
    fn write(self, folder: &Path) -> Result<PathBuf> {
        let path = folder.join("log.csv");
        let mut out = BufWriter::new(File::create(&path)?);
        let (mut random, mut faults) = (ChaCha8Rng::seed_from_u64(0), [false; 2]);
        let tone =
            |period: f64| Vec::from_iter((0..1000).map(|at| (TAU * f64::from(at) / period).sin()));
        let tones = [tone(40.0), tone(8.0)];
        writeln!(out, "t,ax,ay,az,imbalance,bearing")?;
        for row in 0..self.rows() {
            if row.is_multiple_of(200 * self.window + 77) {
                faults = faults.map(|_| random.random_bool(0.3));
            }
            let micros = row * (1_000_000 / self.rate);
            write!(out, "{}.{:06}", micros / 1_000_000, micros % 1_000_000)?;
            for channel in 0..CHANNELS {
                let own = tones.iter().zip(faults).filter(|(_, on)| *on);
                let signal: f64 = own.map(|(tone, _)| tone[(row + 3 * channel) % 1000]).sum();
                let value = (1e4 * (0.1 * signal + random.random_range(-1.0..1.0))) as i32;
                let (sign, size) = (if value < 0 { "-" } else { "" }, value.abs());
                write!(out, ",{sign}{}.{:04}", size / 10_000, size % 10_000)?;
            }
            writeln!(out, ",{},{}", u8::from(faults[0]), u8::from(faults[1]))?;
        }
        out.flush()?;
        Ok(path)
    }

    fn train(self, aid: &Aid, path: &Path) -> Result<Cost> {
        let (labels, window) = ("imbalance,bearing", self.window);
        let flags = format!("--labels {labels} --time t --window {window} --stride {window}");
        aid.run(&format!("train -o model.aid --threads 2 {flags}"), path)
    }

    /// 1.5 times the samples and the features as f32, and 50 MB.
    fn allowance(self, aid: &Aid) -> Result<f64> {
        let model = fs::read(aid.folder().join("model.aid"))?;
        let features = ModelFile::from_bytes(&model)?.features();
        let values = self.rows() * CHANNELS + self.rows() / self.window * features;
        Ok(1.5 * 4.0 * values as f64 / 1e6 + 50.0)
    }
}

pub(super) fn table(aid: &Aid, targets: &mut Targets) -> Result<Table> {
    let mut table = Table::new(["work", "clock s", "processor s", "MB", "time", "memory"]);
    let mut row = |name: &str, cost: Cost, outcomes: &[String]| {
        let figures = [cost.clock, cost.processor].map(|time| format!("{time:.1}"));
        let start = [name.into()]
            .into_iter()
            .chain(figures)
            .chain([format!("{:.0}", cost.megabytes)]);
        table.row(start.chain(outcomes.iter().cloned()));
    };
    let measure = |log: Log, path: &Path| -> Result<_> {
        let (cost, allowance) = (log.train(aid, path)?, log.allowance(aid)?);
        Ok((
            cost,
            format!("at most {allowance:.0} MB"),
            cost.megabytes <= allowance,
        ))
    };

    let hour = Log {
        seconds: HOUR,
        rate: 4000,
        window: 1024,
    };
    let (release, path) = (Aid::build_commit(RELEASE)?, hour.write(aid.folder())?);
    let (before, (cost, bound, is_met)) = (hour.train(&release, &path)?, measure(hour, &path)?);
    let gain = before.clock / cost.clock;
    let speed = targets.check(&format!("{gain:.1} times as fast, at least 3"), gain >= 3.0);
    row(
        "an hour at 4 kHz",
        cost,
        &[speed, targets.check(&bound, is_met)],
    );
    row("the same, by the first release", before, &[]);
    let mut pandas = Command::new(xtask::python(&xtask::shell()?, &["pandas"])?);
    pandas.args(["-c", "import pandas, sys; pandas.read_csv(sys.argv[1])"]);
    row(
        "pandas' read_csv alone",
        aid.measure(pandas.arg(path))?,
        &[],
    );

    let week = Log {
        seconds: WEEK,
        rate: 100,
        window: 256,
    };
    let tenth = Log {
        seconds: WEEK / 10,
        ..week
    };
    let (base, bound, is_met) = measure(tenth, &tenth.write(aid.folder())?)?;
    row(
        "a tenth of a week at 100 Hz",
        base,
        &[String::new(), targets.check(&bound, is_met)],
    );
    let (cost, bound, is_met) = measure(week, &week.write(aid.folder())?)?;
    let [time, memory] = [
        cost.processor / base.processor,
        cost.megabytes / base.megabytes,
    ]
    .map(|ratio| targets.check(&format!("{ratio:.1} times, at most 12"), ratio <= 12.0));
    row(
        "a week at 100 Hz",
        cost,
        &[time, format!("{memory}; {}", targets.check(&bound, is_met))],
    );
    Ok(table)
}
