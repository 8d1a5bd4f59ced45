//! A closed pipe and a full disk end a run cleanly.

#![cfg(target_os = "linux")]

use std::fs::{self, File};
use std::io;
use std::process::{Command, Stdio};

use aid_tests::{Desk, aid_path, exits};

const DATA: [&str; 3] = ["data.csv", "--labels", "a,b"];

/// A desk with data, and a model of more than 1 KiB.
fn desk() -> Desk {
    let desk = Desk::default();
    let mut text: String = (0..80).map(|k| format!("x{k},")).collect();
    text += "a,b\n";
    for row in 0..24 {
        text.extend((0..80).map(|k| format!("{}.5,", row * (k + 3) % 23)));
        text += &format!("{},{}\n", row % 2, row / 12);
    }
    desk.write("data.csv", text);
    desk.aid(&[&["train", "-o", "m.aid"], &DATA[..]].concat());
    desk
}

fn commands() -> Vec<Vec<&'static str>> {
    let on_data = |args: &[&'static str]| [args, &DATA].concat();
    vec![
        on_data(&["inspect"]),
        on_data(&["inspect", "--json"]),
        on_data(&["train", "-o", "n.aid"]),
        on_data(&["evaluate", "--folds", "2", "--c", "1"]),
        on_data(&["compare", "--method", "br,aid", "--folds", "2", "--c", "1"]),
        vec!["inspect", "m.aid"],
        vec!["predict", "m.aid", "data.csv"],
        vec!["predict", "m.aid", "data.csv", "--format", "json"],
    ]
}

fn closed_pipe() -> Stdio {
    io::pipe().unwrap().1.into()
}

#[test]
fn a_closed_pipe_is_no_error() {
    let desk = desk();
    for args in commands() {
        let mut command = desk.command(&args);
        let status = command.stdout(closed_pipe()).stderr(closed_pipe()).status();
        assert_eq!(status.unwrap().code(), Some(0), "{args:?}");
    }
}

#[test]
fn results_that_cannot_be_written_fail_the_run_with_the_reason() {
    let desk = desk();
    for args in commands() {
        let full = File::create("/dev/full").unwrap();
        let said = exits(1, desk.command(&args).stdout(full)).err;
        assert!(said.contains("No space left"), "{args:?}: {said}");
    }
}

#[test]
fn a_model_that_does_not_fit_leaves_the_old_one_and_nothing_else() {
    let desk = desk();
    let old = desk.read("m.aid");
    let mut limited = Command::new("sh");
    limited
        .args(["-c", "ulimit -f 1; exec \"$@\"", "sh"])
        .arg(aid_path())
        .args(["train", "--c", "0.01", "-o", "m.aid"])
        .args(DATA);
    let said = exits(1, limited.current_dir(desk.path(""))).err;
    assert!(
        said.contains("m.aid") && said.contains("too large"),
        "{said}"
    );
    assert!(desk.read("m.aid") == old);
    assert_eq!(fs::read_dir(desk.path("")).unwrap().count(), 2);
}
