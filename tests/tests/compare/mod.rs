//! `aid compare`, the baselines and the HTML reports.

mod baselines;
mod report;
mod resume;
mod tables;

use std::process::Command;

use aid_tests::{Desk, Printed, checkout, skip};
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

/// A CSV file: a column `group` of three groups, `labels` labels that each lean on the one before,
/// and five features of very different sizes.
fn simulated(examples: usize, labels: usize, seed: u64) -> String {
    let random = &mut ChaCha8Rng::seed_from_u64(seed);
    let names: String = (0..labels).map(|label| format!("y{label},")).collect();
    let mut csv = format!("group,{names}x0,x1,x2,x3,x4\n");
    for example in 0..examples {
        let x: [f64; 5] = std::array::from_fn(|_| random.random_range(-1.0..1.0));
        csv += &(example % 3).to_string();
        let mut before = 0.0;
        for label in 0..labels {
            let signal = x[label % 5] + x[(label + 1) % 5] * x[(label + 2) % 5] + 0.8 * before;
            before = f64::from(signal + random.random_range(-0.8..0.8) > 0.5);
            csv += &format!(",{before}");
        }
        for (x, size) in x.iter().zip([1.0, 30.0, 0.1, 1.0, 5.0]) {
            csv += &format!(",{:.5}", (x + 2.0) * size);
        }
        csv.push('\n');
    }
    csv
}

/// The words of a command line that needs no quotes.
fn words(line: &str) -> Vec<&str> {
    line.split_whitespace().collect()
}

/// Runs a script of `tests/oracles` on the desk, and gives what it printed if it could be run.
fn oracle(desk: &Desk, script: &str, args: &[&str]) -> Option<String> {
    let mut python = Command::new("python3");
    python
        .arg(checkout().join("tests/oracles").join(script))
        .args(args);
    let output = python
        .current_dir(desk.path(""))
        .env("OMP_NUM_THREADS", "1")
        .output()
        .ok();
    let ran = output.map(|output| (output.status, Printed::from(&output)));
    let Some((status, printed)) =
        ran.filter(|(_, printed)| !printed.err.contains("ModuleNotFoundError"))
    else {
        skip("there is no python3 with scikit-learn; `cargo xtask test` provides one");
        return None;
    };
    assert!(status.success(), "{}{}", printed.out, printed.err);
    Some(printed.out)
}
