//! `aid` as a user installs it, with its source then gone.
//!
//! Cargo fetches the crates from Git, packages what it has fetched, and installs the packages. A
//! file that is lost on either way is missed in the one build.
#![cfg(unix)]

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use aid_tests::board::{cache, table};
use aid_tests::{Desk, checkout, succeed};

const VERSION: &str = env!("CARGO_PKG_VERSION");

fn shell(folder: &Path, script: &str) {
    succeed(Command::new("sh").args(["-ec", script]).current_dir(folder));
}

fn cargo(folder: &Path) -> Command {
    let mut cargo = Command::new(env!("CARGO"));
    // These would make Cargo run the dependencies' build scripts again.
    for (name, _) in env::vars().filter(|(name, _)| name.starts_with("CARGO_PKG_")) {
        cargo.env_remove(name);
    }
    cargo.current_dir(folder);
    cargo
}

/// A Git repository of the checkout as it is now. Its place is fixed, so that each run's build
/// replaces the last one's.
fn repository(name: &str) -> PathBuf {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    let _ = fs::remove_dir_all(&folder);
    fs::create_dir_all(&folder).unwrap();
    let copy = "git ls-files -zco --exclude-standard | tar -c --null --ignore-failed-read -T - \
        | tar -xmC \"$0\"";
    succeed(
        Command::new("sh")
            .args(["-ec", copy])
            .arg(&folder)
            .current_dir(checkout()),
    );
    let author = "-c user.name=test -c user.email=test@example.invalid -c commit.gpgsign=false";
    shell(
        &folder,
        &format!("git init -q; git add -A; git {author} commit -qm copy"),
    );
    folder
}

/// Installs into the desk. To take seconds and not minutes, it reuses the dependencies that the
/// tests were built with, and leaves our own crates unoptimised.
fn install(desk: &Desk, source: &[&str]) {
    let mut cargo = cargo(checkout());
    cargo.args(["install", "--locked", "--debug"]).args(source);
    let manifest = fs::read_to_string(checkout().join("Cargo.toml")).unwrap();
    desk.write(
        "profiles.toml",
        &manifest[manifest.find("[profile").unwrap()..],
    );
    cargo.arg("--config").arg(desk.path("profiles.toml"));
    for setting in [
        "package.aid-runtime.opt-level=0",
        "package.aid-trainer.opt-level=0",
        "package.aid-trainer.incremental=false",
    ] {
        cargo.arg(format!("--config=profile.dev.{setting}"));
    }
    let target = Path::new(env!("CARGO_TARGET_TMPDIR")).parent().unwrap();
    cargo.env("CARGO_BUILD_BUILD_DIR", target);
    cargo.arg("--target-dir").arg(desk.path("target"));
    let printed = succeed(cargo.arg("--root").arg(desk.path("")));
    println!("{}", printed.err);
}

/// Trains, exports and emulates with the installed `aid`.
fn use_as_installed(desk: &Desk) {
    let aid = |line: &str| {
        let mut aid = Command::new(desk.path("bin/aid"));
        aid.args(line.split(' ')).env("AID_CACHE", cache());
        succeed(aid.current_dir(desk.path("")))
    };
    assert_eq!(aid("--version").out, format!("aid {VERSION}\n"));
    desk.write("data.csv", table(40, 4, 2, |x| x.to_string()));
    aid("train data.csv --labels y0,y1 --c 1 -o m.aid");
    let run = aid("emulate m.aid data.csv --board mps2-an386 --count 1 --json").json();
    assert_eq!(
        (&run["examples"], &run["mismatches"]),
        (&40.into(), &0.into())
    );

    aid("export m.aid --lang c --out c --self-test data.csv");
    let main =
        "#include \"m.h\"\nint main(void) { m_state m; return m_load(&m) || m_self_test(&m); }";
    desk.write("main.c", main);
    shell(&desk.path(""), "cc -Ic main.c c/m.c c/libaid.a && ./a.out");

    aid("export m.aid --lang c99 --out plain");
    shell(&desk.path(""), "cc -c plain/m.c");

    // The projects that other tests build and run come from the checkout's `aid`.
    for (folder, flags) in [("example", ""), ("table", " --model m.aid --data data.csv")] {
        aid(&format!("new {folder} --board mps2-an386{flags}"));
        aid(&format!("export m.aid --lang rust --out {folder}/module"));
        desk.run(&format!("new {folder}-twin --board mps2-an386{flags}"));
        desk.run(&format!(
            "export m.aid --lang rust --out {folder}-twin/module"
        ));
        // `cargo package` rewrites the runtime's manifest.
        shell(
            &desk.path(""),
            &format!("diff -r -x Cargo.toml {folder} {folder}-twin"),
        );
        shell(
            &desk.path(""),
            &format!("cmp {folder}/Cargo.toml {folder}-twin/Cargo.toml"),
        );
    }
}

#[test]
fn an_install_through_git_and_the_packaged_crates_works_with_both_gone() {
    const CRATES: [&str; 3] = ["aid-runtime", "aid-toolchain", "aid-trainer"];
    let name = "aid-install-test";
    let (desk, source) = (Desk::default(), repository(name));
    let url = format!("file://{}", source.display());
    let manifest = "package.name = 'user'\nlib.path = 'lib.rs'\ndependencies.aid-trainer.git";
    // Cargo keeps a clone and a checkout of its own, both named after the repository.
    let home = env::var_os("CARGO_HOME").map(PathBuf::from);
    let git = home
        .unwrap_or_else(|| env::home_dir().unwrap().join(".cargo"))
        .join("git");
    let forget = || shell(checkout(), &format!("rm -rf {git:?}/*/{name}-*"));
    forget();
    let user = Desk::default();
    user.write("Cargo.toml", format!("{manifest} = '{url}'"));
    fs::copy(checkout().join("Cargo.lock"), user.path("Cargo.lock")).unwrap();
    succeed(cargo(&user.path("")).args(["update", "--workspace"]));

    let (packed, crates) = (desk.path("packed"), CRATES.join(" -p "));
    let package = format!("package --no-verify --allow-dirty -p {crates} --target-dir {packed:?}");
    shell(
        &git,
        &format!("cd checkouts/{name}-*/*; {:?} {package}", env!("CARGO")),
    );
    forget();
    fs::remove_dir_all(&source).unwrap();

    fs::create_dir(&source).unwrap();
    shell(
        &source,
        &format!("for it in {packed:?}/package/*.crate; do tar -xmf \"$it\"; done"),
    );
    let [runtime, toolchain, trainer] =
        CRATES.map(|name| format!("{}/{name}-{VERSION}", source.display()));
    let patch = |name, path| format!("--config=patch.crates-io.{name}.path='{path}'");
    let patches = [
        patch("aid-runtime", runtime),
        patch("aid-toolchain", toolchain),
    ];
    install(&desk, &["--path", &trainer, &patches[0], &patches[1]]);
    fs::remove_dir_all(&source).unwrap();
    use_as_installed(&desk);
}

/// A clone as Git makes it on Windows: each link is a file, and line ends would be converted.
fn windows_clone(desk: &Desk, name: &str, before: &str) {
    let source = repository(name);
    shell(&source, before);
    let settings = "-c core.symlinks=false -c core.autocrlf=true";
    shell(
        &desk.path(""),
        &format!("git clone -q {settings} {source:?} clone"),
    );
    assert!(
        desk.read("clone/trainer/firmware/example/src")
            .starts_with(b"../")
    );
}

#[test]
fn a_clone_without_links_carries_the_example_with_its_line_ends_unchanged() {
    let desk = Desk::default();
    windows_clone(&desk, "aid-clone-test", "true");
    let example = checkout().join("trainer/firmware/example");
    shell(
        &desk.path("clone/trainer"),
        &format!("rustc --edition 2024 build.rs; OUT_DIR=. ./build; diff -r example {example:?}"),
    );
}

#[test]
#[ignore = "it builds the trainer once more"]
fn an_install_from_a_clone_without_links_and_with_crlf_makes_the_same_projects() {
    let desk = Desk::default();
    let author = "-c user.name=test -c user.email=test@example.invalid -c commit.gpgsign=false";
    let unprotected = format!("git rm -q .gitattributes; git {author} commit -qm convert");
    windows_clone(&desk, "aid-crlf-test", &unprotected);
    assert!(
        desk.read("clone/firmware-example/src/main.rs")
            .ends_with(b"\r\n")
    );
    install(
        &desk,
        &["--path", desk.path("clone/trainer").to_str().unwrap()],
    );
    let model = aid_tests::golden::file("table-f32");
    for line in [
        "new FOLDER --board microbit".to_owned(),
        format!("new FOLDER/table --board microbit --model {model}"),
        format!("export {model} --lang c99 --out FOLDER/plain"),
    ] {
        let mut aid = Command::new(desk.path("bin/aid"));
        aid.args(line.replace("FOLDER", "cloned").split(' '));
        succeed(aid.env("AID_CACHE", cache()).current_dir(desk.path("")));
        desk.run(&line.replace("FOLDER", "twin"));
    }
    shell(&desk.path(""), "diff -r --strip-trailing-cr cloned twin");
}
