//! `cargo xtask demo`.

mod pump;

use std::env;
use std::fmt::Write as _;
use std::io::{self, Write};
use std::time::Duration;

use aid_trainer::device::Board;
use aid_trainer::device::unstable::{Elf, Project, show_log};
use aid_trainer::model::Model;
use anyhow::Result;
use xshell::{Shell, cmd};

use self::pump::{CHANNELS, FAULTS, Faults, Pump, RATE};
use crate::{setup, workspace};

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

/// Simulate a pump, cross-validate and train on its log, and run the firmware in QEMU
#[derive(clap::Args, Default)]
pub struct Args {
    /// Also put the model and the recording into firmware-example/src
    #[arg(long)]
    update_example: bool,
}

pub fn run(args: Args) -> Result<()> {
    let toolchain = setup::prepare()?;
    let shell = workspace::shell()?;
    cmd!(shell, "cargo build --quiet --workspace --bin aid")
        .quiet()
        .run()?;
    let folder = shell.create_dir(workspace::target().join("demo"))?;
    shell.change_dir(&folder);

    let mut pump = Pump::new(0);
    heading(&format!(
        "1. Simulate {RUNS} runs of a pump, in {}",
        folder.join("simulated.csv").display()
    ))?;
    shell.write_file("simulated.csv", log(&mut pump)?)?;

    let flags = format!(
        "--labels {} --group run --rate {RATE} --window {WINDOW} --weights i16",
        FAULTS.join(",")
    );
    heading("2. Cross-validate on the simulated data")?;
    aid(&shell, &format!("evaluate simulated.csv {flags} --folds 5"))?;
    heading("3. Train")?;
    aid(
        &shell,
        &format!("train simulated.csv {flags} --debounce 2 -o model.aid"),
    )?;
    heading("4. Compare an emulated Cortex-M0 with the host")?;
    aid(
        &shell,
        &format!("emulate model.aid simulated.csv --board {BOARD}"),
    )?;

    heading("5. Run the example firmware on new simulated samples, in which the faults are")?;
    let files = [
        ("src/model.aid", shell.read_binary_file("model.aid")?),
        ("src/model.rs", sizes(&shell)?.into_bytes()),
        ("src/recording.bin", recording(&mut pump)?),
    ];
    let mut project = Project::example();
    for (path, contents) in files {
        if args.update_example {
            shell.write_file(
                workspace::root().join("firmware-example").join(path),
                &contents,
            )?;
        }
        project = project.file(path, contents);
    }
    let firmware = toolchain.build(
        &project,
        BOARD.target(),
        &["build", "--release"],
        "firmware",
    )?;
    let deadline = Duration::from_secs(60);
    if let Some(notice) = show_log(BOARD, &Elf::parse(firmware)?, deadline, &mut io::stdout())? {
        anyhow::bail!("{notice}");
    }
    Ok(())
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

/// The example's `model.rs`, with the number of features of the model just trained.
fn sizes(shell: &Shell) -> Result<String> {
    const FEATURES: &str = "pub const FEATURES: usize = ";
    let features = Model::from_bytes(&shell.read_binary_file("model.aid")?)?.features();
    let source = shell.read_file(workspace::root().join("firmware-example/src/model.rs"))?;
    let line = |line: &str| match line.starts_with(FEATURES) {
        true => format!("{FEATURES}{features};\n"),
        false => format!("{line}\n"),
    };
    Ok(source.lines().map(line).collect())
}

/// Tells the story, and gives its samples as the firmware stores them.
fn recording(pump: &mut Pump) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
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
        let samples = pump.run(faults, 4 * WINDOW);
        bytes.extend(
            samples
                .as_flattened()
                .iter()
                .flat_map(|value| value.to_le_bytes()),
        );
    }
    writeln!(io::stdout())?;
    Ok(bytes)
}

fn heading(text: &str) -> io::Result<()> {
    writeln!(io::stdout(), "\n{text}")
}

/// Shows and runs a command as a user would type it.
fn aid(shell: &Shell, line: &str) -> Result<()> {
    writeln!(io::stdout(), "$ aid {line}")?;
    let aid = workspace::target().join(format!("debug/aid{}", env::consts::EXE_SUFFIX));
    let command = shell.cmd(aid).args(line.split(' '));
    Ok(command.env("AID_CACHE", setup::cache()).quiet().run()?)
}
