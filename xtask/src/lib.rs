//! The places and programs that every task works with.

pub mod packages;

use std::ffi::OsString;
use std::panic::resume_unwind;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::{env, thread};

use anyhow::{Context, Result, ensure};
use xshell::{Shell, cmd};

/// The top of the checkout.
pub fn root() -> &'static Path {
    let xtask = Path::new(env!("CARGO_MANIFEST_DIR"));
    xtask.parent().expect("xtask is inside the checkout")
}

/// Where everything that is built or fetched goes.
pub fn target() -> PathBuf {
    env::var_os("CARGO_TARGET_DIR").map_or(root().join("target"), |folder| root().join(folder))
}

/// The folder for sysroots and firmware builds, which `aid` must be given as `AID_CACHE`.
pub fn cache() -> PathBuf {
    env::var_os("AID_CACHE").map_or(target().join("aid"), PathBuf::from)
}

/// A shell at the top of the checkout.
pub fn shell() -> Result<Shell> {
    let shell = Shell::new()?;
    shell.change_dir(root());
    shell.set_var("AID_CACHE", cache());
    if cfg!(target_os = "linux") {
        // The compiler's allocator is faster with huge pages.
        shell.set_var("MALLOC_CONF", "thp:always,metadata_thp:always");
    }
    Ok(shell)
}

/// Says why a task has failed, and gives the exit status.
pub fn exit(outcome: Result<()>) -> ExitCode {
    let Err(error) = outcome else {
        return ExitCode::SUCCESS;
    };
    eprintln!("error: {error:#}");
    ExitCode::FAILURE
}

/// Gives the result of `work`, once `other` has succeeded on a thread of its own.
pub fn beside<T, U: Send>(
    other: impl FnOnce() -> Result<U> + Send,
    work: impl FnOnce() -> Result<T>,
) -> Result<T> {
    thread::scope(|scope| {
        let other = scope.spawn(other);
        let result = work()?;
        other.join().unwrap_or_else(|panic| resume_unwind(panic))?;
        Ok(result)
    })
}

/// The path of a program in `folder`.
pub fn program(folder: &Path, name: &str) -> PathBuf {
    folder.join(name).with_extension(env::consts::EXE_EXTENSION)
}

/// Builds one of the workspace's programs, and gives its path.
pub fn build(shell: &Shell, name: &str) -> Result<PathBuf> {
    // With `--workspace` the features are those of the tests, which then reuse this build.
    cmd!(shell, "cargo build --workspace --locked --bin {name}").run()?;
    Ok(program(&target().join("debug"), name))
}

/// `folder`, and then the `PATH`.
pub fn path_with(folder: &Path) -> Result<OsString> {
    let path = env::var_os("PATH").unwrap_or_default();
    Ok(env::join_paths(
        [folder.into()].into_iter().chain(env::split_paths(&path)),
    )?)
}

/// Builds `aid` as `cargo install` would, and gives its path.
pub fn release_aid(shell: &Shell) -> Result<PathBuf> {
    cmd!(shell, "cargo build --release --workspace --bin aid").run()?;
    Ok(program(&target().join("release"), "aid"))
}

/// The path of a public data set, such as `paper/emotions.arff`.
pub fn data(name: &str) -> Result<PathBuf> {
    let folder = env::var_os("AID_DATA").map_or(root().join("../shared/data"), PathBuf::from);
    let path = folder.join(name);
    ensure!(
        path.exists(),
        "{name} is not in {}; set AID_DATA (docs/scores.md says where the data comes from)",
        folder.display()
    );
    Ok(path)
}

/// The Python of a virtual environment, which is made if it is not there.
pub fn environment(shell: &Shell, environment: &Path) -> Result<PathBuf> {
    let programs = environment.join(if cfg!(windows) { "Scripts" } else { "bin" });
    let python = program(&programs, "python");
    // Where Debian's python3-venv is missing, `venv` names it and leaves a Python without pip.
    if !program(&programs, "pip").exists() {
        let system = if cfg!(windows) { "python" } else { "python3" };
        packages::install(&[("python3-venv", system)])?;
        cmd!(shell, "{system} -m venv --clear {environment}").run()?;
    }
    Ok(python)
}

/// Builds the Python package's wheel, and gives its path.
pub fn wheel(shell: &Shell) -> Result<PathBuf> {
    let (python, out) = (python(shell, &["maturin"])?, target().join("wheel"));
    shell.remove_path(&out)?;
    cmd!(
        shell,
        "{python} -m maturin build --release -m python/Cargo.toml -o {out}"
    )
    .run()?;
    shell.read_dir(out)?.pop().context("maturin wrote no wheel")
}

/// A Python under `target/` that has these packages from PyPI.
pub fn python(shell: &Shell, packages: &[&str]) -> Result<PathBuf> {
    let python = environment(shell, &target().join("python"))?;
    if !packages.is_empty() {
        // Compiling every module takes longer than all the runs that it would speed up.
        cmd!(
            shell,
            "{python} -m pip install --quiet --no-compile {packages...}"
        )
        .run()?;
    }
    Ok(python)
}
