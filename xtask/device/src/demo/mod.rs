//! `cargo xtask demo`.

mod pump;

use std::fmt::Write as _;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use aid_toolchain::Board;
use anyhow::{Context, Result};
use xshell::{Shell, cmd};

use self::pump::{CHANNELS, FAULTS, Faults, Pump, RATE};

const BOARD: Board = Board::Microbit;
const WINDOW: usize = 64;
const RUNS: usize = 120;

/// What happens to the pump while the firmware listens, for four windows each.
const STORY: [Faults; 5] = [
    [false, false, false, false],
    [true, false, false, false],
    [true, true, false, false],
    [false, true, true, true],
    [false, false, false, false],
];

fn folder() -> PathBuf {
    xtask::target().join("demo")
}

pub fn run() -> Result<()> {
    let shell = xtask::shell()?;
    let program = xtask::beside(|| crate::targets(&[BOARD]), || xtask::build(&shell, "aid"))?;
    let programs = program.parent().context("it is in a folder")?;
    shell.set_var("PATH", xtask::path_with(programs)?);
    shell.remove_path(folder())?;
    let folder = shell.create_dir(folder())?;
    shell.change_dir(&folder);
    let aid = |line: &str| show_and_run(&shell, &program, line);

    let mut pump = Pump::new(0);
    heading(&format!(
        "1. Simulate {RUNS} runs of a pump, in {}",
        folder.join("simulated.csv").display()
    ))?;
    shell.write_file("simulated.csv", log(&mut pump)?)?;

    let flags = format!(
        "--labels {} --group run --rate {RATE} --window {WINDOW} --auto --weights i16",
        FAULTS.join(",")
    );
    heading("2. Cross-validate on the simulated data")?;
    aid(&format!("evaluate simulated.csv {flags} --folds 5"))?;
    heading("3. Train")?;
    aid(&format!(
        "train simulated.csv {flags} --debounce 2 -o model.aid"
    ))?;
    heading("4. Compare an emulated Cortex-M0 with the host")?;
    aid(&format!("emulate model.aid simulated.csv --board {BOARD}"))?;

    heading(
        "5. Make a firmware project, and run it on new simulated samples, in which the faults are",
    )?;
    shell.write_file("story.csv", story(&mut pump)?)?;
    aid(&format!(
        "new firmware --board {BOARD} --model model.aid --data story.csv"
    ))?;
    shell.change_dir("firmware");
    // There, what the firmware shares with that of step 4 is built already.
    shell.set_var("CARGO_TARGET_DIR", xtask::cache().join("target"));
    Ok(cmd!(shell, "cargo run --release").run()?)
}

/// Puts the demo's model and recording into the example firmware.
pub fn update_example() -> Result<()> {
    const FEATURES: &str = "pub const FEATURES: usize = ";
    let (shell, new) = (xtask::shell()?, folder().join("firmware/src"));
    shell.change_dir("firmware-example/src");
    for name in ["model.aid", "recording.bin"] {
        shell.copy_file(new.join(name), name)?;
    }
    let size = |source: &str| {
        let line = source.lines().find(|line| line.starts_with(FEATURES));
        line.map(str::to_owned)
            .context("model.rs gives the number of features")
    };
    let (old, new) = (
        shell.read_file("model.rs")?,
        shell.read_file(new.join("model.rs"))?,
    );
    Ok(shell.write_file("model.rs", old.replace(&size(&old)?, &size(&new)?))?)
}

/// The labelled log, as CSV.
fn log(pump: &mut Pump) -> Result<String> {
    let mut csv = format!("run,{},{}\n", CHANNELS.join(","), FAULTS.join(","));
    for run in 1..=RUNS {
        let faults = pump.draw_faults();
        let labels = faults
            .map(|present| if present { "1" } else { "0" })
            .join(",");
        for [vibration, current, pressure] in pump.run(faults, 8 * WINDOW) {
            writeln!(csv, "{run},{vibration},{current},{pressure},{labels}")?;
        }
    }
    Ok(csv)
}

/// Tells the story, and gives its samples as CSV.
fn story(pump: &mut Pump) -> Result<String> {
    let mut csv = format!("run,{}\n", CHANNELS.join(","));
    for (chapter, faults) in STORY.into_iter().enumerate() {
        let present = FAULTS.iter().zip(faults).filter(|&(_, present)| present);
        let names: Vec<_> = present.map(|(&name, _)| name).collect();
        let names = if names.is_empty() {
            "none".to_owned()
        } else {
            names.join(", ")
        };
        writeln!(
            io::stdout(),
            "   from window {:>2}: {names}",
            4 * chapter + 1
        )?;
        for [vibration, current, pressure] in pump.run(faults, 4 * WINDOW) {
            writeln!(csv, "1,{vibration},{current},{pressure}")?;
        }
    }
    writeln!(io::stdout())?;
    Ok(csv)
}

fn heading(text: &str) -> io::Result<()> {
    writeln!(io::stdout(), "\n{text}")
}

/// Shows and runs a command as a user would type it.
fn show_and_run(shell: &Shell, aid: &Path, line: &str) -> Result<()> {
    writeln!(io::stdout(), "$ aid {line}")?;
    Ok(shell.cmd(aid).args(line.split(' ')).quiet().run()?)
}
