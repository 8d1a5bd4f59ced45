//! What a second thread gains, beside what the machine gives two independent processes.

use std::path::Path;
use std::thread;

use crate::table::Table;
use anyhow::Result;

use super::Targets;
use super::peers::Set;
use super::process::Aid;

const TARGET: f64 = 1.7;

/// Each time is the least of this many, as other work can only add to it.
const REPEATS: usize = 3;

pub(super) fn table(aid: &Aid, targets: &mut Targets) -> Result<Table> {
    let mut table = Table::new([
        "work",
        "one thread",
        "two threads",
        "gain",
        "gain of two processes",
        "target",
    ]);
    for (command, set) in [
        ("evaluate", Set::Emotions),
        ("evaluate", Set::Yeast),
        ("evaluate", Set::Medical),
        ("train -o model.aid", Set::Mediamill),
        ("train -o model.aid", Set::Enron),
    ] {
        let data = set.path()?;
        let on = |threads: usize| format!("{command} --protocol paper --threads {threads}");
        let [mut one, mut two, mut pair] = [f64::INFINITY; 3];
        for _ in 0..REPEATS {
            one = one.min(aid.run(&on(1), &data)?.clock);
            two = two.min(aid.run(&on(2), &data)?.clock);
            pair = pair.min(run_two(aid, &on(1), &data)?);
        }
        let (gain, possible) = (one / two, 2.0 * one / pair);
        let outcome = if gain < TARGET && possible < TARGET {
            format!("{TARGET}: beyond this machine")
        } else {
            targets.check(&TARGET.to_string(), gain >= TARGET)
        };
        let verb = command.split(' ').next().unwrap_or(command);
        let figures = [one, two, gain, possible].map(|figure| format!("{figure:.2}"));
        table.row(
            [format!("{verb} {}", set.name())]
                .into_iter()
                .chain(figures)
                .chain([outcome]),
        );
    }
    Ok(table)
}

/// The seconds until two processes that start together have both ended.
fn run_two(aid: &Aid, words: &str, data: &Path) -> Result<f64> {
    thread::scope(|scope| {
        let other = scope.spawn(|| aid.run(words, data));
        let this = aid.run(words, data)?;
        let other = other.join().expect("running a process does not panic")?;
        Ok(this.clock.max(other.clock))
    })
}
