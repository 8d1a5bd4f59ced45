//! `cargo xtask`: the one entry point for developer tasks.
//!
//! It builds in seconds. A task that needs the project's crates is a program of its own, in
//! `device/` or `bench/`, which is built while its packages are installed.

mod c99;
mod fuzz;
mod lint;
mod platforms;
mod python;
mod test;

use std::env;
use std::path::Path;
use std::process::{self, Command, ExitCode};

use anyhow::{Result, bail};
use xshell::cmd;
use xtask::packages::{Package, QEMU_ARM, QEMU_RISCV, install};

const USAGE: &str = "\
Usage: cargo xtask TASK

  aid [ARGS]                     Build the command and run it in the working folder
  demo [--update-example]        Simulate a pump, cross-validate and train on its log, and run the
                                 firmware in QEMU. The flag updates firmware-example/src
  test [ARGS]                    Run every test, QEMU included. ARGS go to `cargo test`
  test python [ARGS]             Run the Python package's tests alone. ARGS go to pytest
  wheel                          Build the Python wheel, and test it and an install from Git in new
                                 environments without Cargo
  c99 [bits|costs|folder]        Run the plain C on every emulator, count its cost, and check its
                                 sketch and manifests
  lint                           Check formatting, lints, types and documentation
  setup                          Install QEMU and all of Rust's bare-metal targets
  bench [training|device]        Measure against LIBLINEAR and CMSIS-DSP; see its --help
  reproduce                      Make the tables of docs/scores.md; see its --help
  calibrate                      Refit the estimates of flash, RAM and cycles to real builds
  platforms [windows|macos|arm]  Type-check for Windows and macOS, and test the solver's NEON code
                                 under qemu-user
  fuzz [TARGET...] [--seconds N] Fuzz `model`, `delimited`, `sparse` and `recordings`, each for
                                 600 seconds

Each task installs what it needs.";

fn main() -> ExitCode {
    let args: Vec<_> = env::args().skip(1).collect();
    xtask::exit(run(&args.iter().map(String::as_str).collect::<Vec<_>>()))
}

fn run(args: &[&str]) -> Result<()> {
    match args {
        [rustc, args @ ..] if Path::new(rustc).file_stem() == Some("rustc".as_ref()) => {
            lint::as_compiler(rustc, args)
        }
        ["aid", args @ ..] => aid(args),
        ["demo"] | ["demo", "--update-example"] => hand_over("xtask-device", &[QEMU_ARM], args),
        ["setup"] => hand_over("xtask-device", &[QEMU_ARM, QEMU_RISCV], &["targets"]),
        ["bench" | "reproduce", ..] => hand_over("xtask-bench", &[], args),
        [] | ["help"] | [.., "--help" | "-h"] => {
            println!("{USAGE}");
            Ok(())
        }
        ["test", "python", rest @ ..] => test::python_alone(rest),
        ["test", filter @ ..] => test::run(filter),
        ["calibrate"] => test::run(&["--lib", "--", "--ignored", "--nocapture", "write_the_table"]),
        ["c99"] => c99::run(""),
        ["c99", filter] => c99::run(filter),
        ["wheel"] => python::wheel(),
        ["lint"] => lint::run(),
        ["platforms"] => platforms::ALL.into_iter().try_for_each(platforms::run),
        ["platforms", one] if platforms::ALL.contains(one) => platforms::run(one),
        ["fuzz", rest @ ..] => fuzz::run(rest),
        _ => bail!("cannot make sense of `{}`\n\n{USAGE}", args.join(" ")),
    }
}

/// The runner of the example firmware, whose exit status is the firmware's.
fn aid(args: &[&str]) -> Result<()> {
    let shell = xtask::shell()?;
    let build = cmd!(shell, "cargo build --quiet --workspace --locked --bin aid");
    build.quiet().run()?;
    let program = xtask::program(&xtask::target().join("debug"), "aid");
    let status = Command::new(program).args(args).status()?;
    process::exit(status.code().unwrap_or(1))
}

fn hand_over(program: &str, packages: &[Package], args: &[&str]) -> Result<()> {
    let shell = xtask::shell()?;
    let program = xtask::beside(|| install(packages), || xtask::build(&shell, program))?;
    Ok(shell.cmd(program).args(args).quiet().run()?)
}
