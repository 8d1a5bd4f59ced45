//! The tests of the Python package: on the workspace's build, and on a real wheel.

use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};
use std::path::Path;
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use xshell::{Shell, cmd};
use xtask::packages::install;

/// What the tests need beside the package's own dependencies.
pub const TEST_PACKAGES: [&str; 2] = ["pandas", "pytest"];

/// Runs pytest on the source, with the extension and the command that the workspace has built.
pub fn test(shell: &Shell, python: &Path, args: &[&str]) -> Result<()> {
    let built = xtask::target().join("debug");
    let name = if cfg!(windows) { "pyd" } else { "abi3.so" };
    let extension = format!("python/aid/_native.{name}");
    // A running Python may have the old one mapped.
    shell.remove_path(&extension)?;
    shell.copy_file(
        built.join(format!("{DLL_PREFIX}aid_python{DLL_SUFFIX}")),
        extension,
    )?;
    let _inside = shell.push_dir("python");
    let pytest = cmd!(shell, "{python} -m pytest --quiet {args...}");
    let pytest = pytest.env("PYTHONPATH", shell.current_dir());
    Ok(pytest.env("PATH", xtask::path_with(&built)?).run()?)
}

/// `cargo xtask wheel`: builds the wheel, and tests it and an install of the latest commit.
pub fn wheel() -> Result<()> {
    let shell = xtask::shell()?;
    install(&[("git", "git"), ("gcc", "gcc")])?;
    let wheel = xtask::wheel(&shell)?;
    test_install(&wheel.to_string_lossy())?;
    // pip removes its clone once it has built, so this one runs with its source gone.
    let (root, commit) = (xtask::root(), cmd!(shell, "git rev-parse HEAD").read()?);
    test_install(&format!(
        "git+file://{}@{commit}#subdirectory=python",
        root.display()
    ))?;
    println!("The wheel is {}", wheel.display());
    Ok(())
}

/// Installs into a new environment outside the checkout, and runs the tests there without Cargo.
fn test_install(requirement: &str) -> Result<()> {
    let shell = xtask::shell()?;
    let folder = env::temp_dir().join(format!("aid-wheel-{}", std::process::id()));
    shell.remove_path(&folder)?;
    let python = xtask::environment(&shell, &folder.join("environment"))?;
    let pip = || cmd!(shell, "{python} -m pip install --quiet --no-compile");
    let from_source = pip().env("CARGO_TARGET_DIR", xtask::target());
    from_source
        .args(["--no-deps", "--no-cache-dir", requirement])
        .run()?;
    pip().arg("aid-trainer").run()?;

    for part in ["docs", "python", "python/tests"] {
        fs::create_dir_all(folder.join(part))?;
        for file in shell.read_dir(part)?.iter().filter(|it| it.is_file()) {
            shell.copy_file(file, folder.join(part))?;
        }
    }
    shell.change_dir(&folder);
    let path = xtask::path_with(python.parent().context("Python is in a folder")?)?;
    let has_no_cargo = |it: &std::path::PathBuf| !xtask::program(it, "cargo").exists();
    let path = env::join_paths(env::split_paths(&path).filter(has_no_cargo))?;
    ensure!(
        which::which_in("gcc", Some(&path), &folder).is_ok(),
        "gcc and Cargo are in one folder, so Cargo cannot be taken off the PATH"
    );
    shell.set_var("PATH", path);
    cmd!(shell, "{python} -c 'from aid import AIDClassifier'").run()?;
    pip().args(TEST_PACKAGES).run()?;
    cmd!(shell, "{python} -m pytest --quiet python/tests").run()?;
    Ok(shell.remove_path(&folder)?)
}
