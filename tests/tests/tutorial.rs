//! The commands of `docs/tutorial.md` do what it says.

#![cfg(unix)]

use std::env;
use std::process::Command;

use aid_tests::board::{SharedTarget, cache};
use aid_tests::{Desk, aid_path, succeed};

/// The contents of the page's code blocks in this language.
fn blocks(language: &str) -> String {
    let fenced = include_str!("../../docs/tutorial.md")
        .split("```")
        .skip(1)
        .step_by(2);
    let contents = |block: &'static str| block.strip_prefix(language)?.strip_prefix('\n');
    fenced.filter_map(contents).collect()
}

#[test]
fn the_tutorial_leads_from_a_csv_to_tags_in_qemu() {
    let desk = Desk::default();
    let others = env::var_os("PATH").unwrap();
    let path = [aid_path().parent().unwrap().to_owned()].into_iter();
    let path = env::join_paths(path.chain(env::split_paths(&others))).unwrap();
    let mut shell = Command::new("sh");
    shell
        .args(["-ec", &blocks("sh")])
        .current_dir(desk.path(""));
    shell.env("PATH", path).env("AID_CACHE", cache());
    let target = SharedTarget::take();
    shell.env("CARGO_TARGET_DIR", target.path());

    let out = succeed(&mut shell).out;
    for promise in [
        "integer samples",
        "examples      160",
        "mismatches    0",
        &blocks("text"),
    ] {
        assert!(
            !promise.is_empty() && out.contains(promise),
            "{promise}\n{out}"
        );
    }
}
