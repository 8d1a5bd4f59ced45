//! The command lines in `tests/golden/commands`, with what the release gave for each.

use std::fs;

use aid_tests::{Desk, checkout};

/// A folder with the files that those command lines name, and the kept models in `v1`.
pub fn desk() -> Desk {
    let desk = Desk::default();
    for (from, to) in [("commands", ""), ("v1", "v1")] {
        fs::create_dir_all(desk.path(to)).unwrap();
        for entry in fs::read_dir(checkout().join("tests/golden").join(from)).unwrap() {
            let entry = entry.unwrap();
            fs::copy(entry.path(), desk.path(to).join(entry.file_name())).unwrap();
        }
    }
    desk
}

/// The arguments of each `$ aid` line that starts with `start`, and the line after it.
pub fn entries<'a>(transcript: &'a str, start: &str) -> Vec<(&'a str, &'a str)> {
    let entries = transcript.split("$ aid ").skip(1);
    let entries: Vec<_> = entries
        .filter(|entry| entry.starts_with(start))
        .map(|entry| entry.trim_end().split_once('\n').unwrap())
        .collect();
    assert!(!entries.is_empty(), "no command starts with `{start}`");
    entries
}
