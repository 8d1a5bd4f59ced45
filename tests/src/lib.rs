//! What the whole-program tests share: the `aid` command, a folder to run it in, and the data.

pub mod board;
pub mod flash;
pub mod golden;
pub mod grids;
pub mod product;
pub mod rig;
pub mod simulated;

use std::env;
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::sync::OnceLock;

/// The top of the checkout.
pub fn checkout() -> &'static Path {
    let tests = Path::new(env!("CARGO_MANIFEST_DIR"));
    tests.parent().expect("the tests are inside the checkout")
}

/// The `aid` command, built from the checkout as it is now.
pub fn aid_path() -> &'static Path {
    static AID: OnceLock<PathBuf> = OnceLock::new();
    AID.get_or_init(|| {
        // `--workspace` selects the features that `cargo test --workspace` has built with, and
        // Cargo's own variables for this test would make it rebuild the build scripts.
        let mut cargo = Command::new(env!("CARGO"));
        for (name, _) in env::vars().filter(|(name, _)| name.starts_with("CARGO_PKG_")) {
            cargo.env_remove(name);
        }
        cargo.args(["build", "--workspace", "--bin", "aid"]);
        let build = succeed(cargo.arg("--message-format=json").current_dir(checkout()));
        serde_json::Deserializer::from_str(&build.out)
            .into_iter::<serde_json::Value>()
            .find_map(|message| Some(message.ok()?["executable"].as_str()?.into()))
            .expect("Cargo names the executable")
    })
}

/// The path of a public data set, such as `paper/emotions.arff`, or `None` after saying that the
/// test is skipped. In CI a missing set fails the test.
pub fn find_data(name: &str) -> Option<String> {
    let folder = env::var_os("AID_DATA").map_or(checkout().join("../shared/data"), PathBuf::from);
    let path = folder.join(name);
    if path.exists() {
        return Some(path.display().to_string());
    }
    skip(&format!(
        "{name} is not in {}; set AID_DATA",
        folder.display()
    ));
    None
}

/// Says that the running test is skipped, and why. In CI nothing may be skipped.
pub fn skip(reason: &str) {
    assert!(env::var_os("CI").is_none(), "{reason}");
    let test = std::thread::current();
    // Written to the handle, as the harness would swallow what `eprintln!` prints.
    let _ = writeln!(
        io::stderr(),
        "skipped {}: {reason}",
        test.name().unwrap_or("a test")
    );
}

/// The path of a public data set; without it, the test returns as skipped.
#[macro_export]
macro_rules! data {
    ($name:expr) => {
        match $crate::find_data($name) {
            Some(path) => path,
            None => return,
        }
    };
}

/// An empty folder outside the checkout, in which a test acts as a user.
pub struct Desk(tempfile::TempDir);

impl Default for Desk {
    fn default() -> Self {
        Self(tempfile::tempdir().expect("a temporary folder"))
    }
}

impl Desk {
    /// The path of a file in the folder.
    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// Writes a file into the folder.
    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::write(self.path(name), contents).expect("the folder is writable");
    }

    /// Reads a file from the folder.
    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
    }

    /// `aid` with these arguments, about to run in the folder.
    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = Command::new(aid_path());
        command.args(args).current_dir(self.0.path());
        command.env("AID_CACHE", board::cache());
        command
    }

    /// Runs `aid`, which must succeed.
    #[track_caller]
    pub fn aid(&self, args: &[&str]) -> Printed {
        self.aid_exits(0, args)
    }

    /// Runs `aid`, which must end with `status`.
    #[track_caller]
    pub fn aid_exits(&self, status: i32, args: &[&str]) -> Printed {
        exits(status, &mut self.command(args))
    }
}

/// Runs a command, which must end with `status`.
#[track_caller]
pub fn exits(status: i32, command: &mut Command) -> Printed {
    let output = command.output().expect("the program starts");
    let printed = Printed::from(&output);
    assert!(
        output.status.code() == Some(status),
        "{command:?} ended with {}, not {status}\n{}{}",
        output.status,
        printed.out,
        printed.err
    );
    printed
}

/// Runs a command, which must succeed.
#[track_caller]
pub fn succeed(command: &mut Command) -> Printed {
    exits(0, command)
}

/// What a command printed.
#[derive(Debug)]
pub struct Printed {
    /// Standard output.
    pub out: String,
    /// Standard error.
    pub err: String,
}

impl From<&Output> for Printed {
    fn from(output: &Output) -> Self {
        Self {
            out: String::from_utf8_lossy(&output.stdout).into_owned(),
            err: String::from_utf8_lossy(&output.stderr).into_owned(),
        }
    }
}

impl Printed {
    /// Standard output, which must be one JSON value.
    #[track_caller]
    pub fn json(&self) -> serde_json::Value {
        serde_json::from_str(&self.out).unwrap_or_else(|error| panic!("{error}: {}", self.out))
    }
}
