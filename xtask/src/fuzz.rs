//! `cargo xtask fuzz`.

use std::path::{Path, PathBuf};
use std::slice;

use aid_trainer::dataset::{DataOptions, Dataset};
use aid_trainer::measure::Target;
use aid_trainer::model::Weights;
use aid_trainer::window::{Bands, Feature, WindowOptions};
use aid_trainer::{Aggregate, Method, Rounds, TrainOptions};
use anyhow::Result;
use xshell::{Shell, cmd};

use crate::workspace;

const TARGETS: [&str; 3] = ["model", "delimited", "sparse"];

/// Fuzz the model loader and the parsers of data files
#[derive(clap::Args)]
pub struct Args {
    /// The targets to run, one after the other [default: all]
    #[arg(value_parser = TARGETS)]
    targets: Vec<String>,

    /// How long each target runs
    #[arg(long, default_value_t = 600)]
    seconds: u32,
}

pub fn run(args: Args) -> Result<()> {
    let shell = workspace::shell()?;
    let build = workspace::target().join("fuzz");
    let cargo_fuzz = cargo_fuzz(&shell)?;
    lock_as_the_product(&shell)?;
    let chosen =
        |target: &&str| args.targets.is_empty() || args.targets.iter().any(|t| t == target);
    for target in TARGETS.into_iter().filter(chosen) {
        let corpus = shell.create_dir(build.join("corpus").join(target))?;
        if target == "model" {
            seed_models(&shell, &corpus)?;
        } else {
            for seed in shell.read_dir(format!("fuzz/seeds/{target}"))? {
                shell.copy_file(seed, &corpus)?;
            }
        }
        // Without a sanitizer this works on stable Rust. The parsers and the loader are safe code,
        // in which a read out of bounds is a panic, and `-a` makes an overflow one too.
        let seconds = args.seconds.to_string();
        cmd!(
            shell,
            "{cargo_fuzz} run --sanitizer none -O -a --codegen-units 16 --target-dir {build}
             {target} {corpus} -- -max_total_time={seconds} -timeout=20 -print_final_stats=1"
        )
        .run()?;
    }
    Ok(())
}

/// Checks the targets, which the host's workspace does not see.
pub fn lint(shell: &Shell) -> Result<()> {
    lock_as_the_product(shell)?;
    cmd!(shell, "cargo fmt --check --manifest-path fuzz/Cargo.toml").run()?;
    // With the workspace's folder and profile, most dependencies are checked already.
    cmd!(
        shell,
        "cargo clippy --manifest-path fuzz/Cargo.toml --config Cargo.toml -- -D warnings"
    )
    .env("CARGO_TARGET_DIR", workspace::target())
    // Nothing is linked, so libFuzzer need not be compiled.
    .env("CUSTOM_LIBFUZZER_PATH", "./libfuzzer.a")
    .run()?;
    Ok(())
}

/// Gives the targets the versions of the dependencies that the product has.
fn lock_as_the_product(shell: &Shell) -> Result<()> {
    Ok(shell.copy_file("Cargo.lock", "fuzz/Cargo.lock")?)
}

fn cargo_fuzz(shell: &Shell) -> Result<PathBuf> {
    let tools = workspace::target().join("tools");
    let program = tools.join("bin/cargo-fuzz");
    if !program.exists() {
        cmd!(
            shell,
            "cargo install cargo-fuzz --locked --debug --root {tools}"
        )
        .run()?;
    }
    Ok(program)
}

/// Trains small models that between them have each section of the format.
fn seed_models(shell: &Shell, corpus: &Path) -> Result<()> {
    let log = corpus.with_file_name("log.csv");
    let row = |k: usize| {
        let gap = if k == 7 { "" } else { "1" };
        let labels = [k / 16 % 2, k / 32 % 2, k / 48 % 2].map(|on| on.to_string());
        format!("{},{gap},{}\n", k * k % 37 + k / 16, labels.join(","))
    };
    shell.write_file(
        &log,
        "x,y,a,b,c\n".to_owned() + &(0..192).map(row).collect::<String>(),
    )?;

    let mut data = DataOptions::default();
    data.read.labels = Some("last:3".parse()?);
    let rows = Dataset::read(slice::from_ref(&log), &data)?;
    let mut window = WindowOptions::new(16);
    (window.stride, window.bands) = (Some(4), Some(Bands::Even(2)));
    window.features = Some(Feature::ALL.to_vec());
    data.window = Some(window);
    let windows = Dataset::read(&[log], &data)?;

    type Change = fn(&mut TrainOptions);
    let recipes: [(&Dataset, Method, Change); 7] = [
        (&rows, Method::Br, |_| {}),
        (&rows, Method::AidP, |options| options.basis = 2),
        (&rows, Method::Aid, |options| {
            options.optimize = Some(Target::ZeroOne)
        }),
        (&rows, Method::Aid, |options| options.prune = 0.2),
        (&rows, Method::Aid, |options| {
            options.aggregate = Some(Aggregate::Blend)
        }),
        (&rows, Method::Aid, |options| {
            options.rounds = Rounds::UntilStable
        }),
        (&windows, Method::Aid, |_| {}),
    ];
    for (k, (dataset, method, change)) in recipes.into_iter().enumerate() {
        for &weights in Weights::ALL {
            if method == Method::AidP && weights != Weights::F32 {
                continue;
            }
            let mut options = TrainOptions::default();
            options.weights = weights;
            change(&mut options);
            let model = aid_trainer::train(dataset, method, &options, &())?.model;
            model.save(corpus.join(format!("{k}-{weights}.aid")))?;
        }
    }
    Ok(())
}
