//! No output destroys a file, and a closed pipe and a full disk end a run cleanly.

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

#[track_caller]
fn refusal(desk: &Desk, status: i32, line: &str) -> String {
    desk.aid_exits(status, &Vec::from_iter(line.split(' '))).err
}

#[test]
fn an_output_replaces_only_a_file_of_its_own_kind() {
    let desk = desk();
    desk.write("day1.csv", desk.read("data.csv"));
    desk.write("notes.in", "notes");
    let evaluate = "evaluate data.csv --model m.aid --report r.html --predictions p.csv";
    desk.run(evaluate);
    let files = ["day1.csv", "m.aid", "r.html", "p.csv", "notes.in"];
    let before = files.map(|file| desk.read(file));
    for (command, own) in [
        ("train data.csv --labels a,b -o", "m.aid"),
        ("train data.csv --labels a,b -o n.aid --report", "r.html"),
        ("evaluate data.csv --labels a,b --report", "r.html"),
        ("evaluate data.csv --labels a,b --predictions", "p.csv"),
        ("compare data.csv --labels a,b --report", "r.html"),
        ("emulate n.aid data.csv --board microbit --elf", ""),
    ] {
        for file in files.into_iter().filter(|&file| file != own) {
            let said = refusal(&desk, 2, &format!("{command} {file}"));
            assert!(said.contains(&format!("would replace {file}")), "{said}");
        }
    }
    let said = refusal(&desk, 2, "emulate m.aid data.csv --board virt --elf notes");
    assert!(said.contains("would replace notes.in"), "{said}");
    assert!(files.map(|file| desk.read(file)) == before);

    desk.run(evaluate);
    desk.write("empty", "");
    for file in ["m.aid", "empty", "/dev/null"] {
        desk.run(&format!("train data.csv --labels a,b --c 1 -o {file}"));
    }
    assert!(desk.read("m.aid") != before[1] && desk.read("empty") == desk.read("m.aid"));
}

/// The data is absent, so a message about the output shows that it was checked first.
#[test]
fn an_output_that_cannot_be_written_is_refused_before_the_data_is_read() {
    let desk = Desk::default();
    desk.write("file", "");
    let long = "x".repeat(300);
    for output in [".", "new/", "absent/out", "file/out", "/proc/out", &long] {
        for command in [
            "train absent.csv -o",
            "train absent.csv -o m.aid --report",
            "evaluate absent.csv --predictions",
            "compare absent.csv --report",
            "emulate absent.aid absent.csv --board virt --elf",
        ] {
            let said = refusal(&desk, 1, &format!("{command} {output}"));
            assert!(said.starts_with(&format!("error: {output} ")), "{said}");
        }
    }
    std::os::unix::fs::symlink(".", desk.path("here")).unwrap();
    let said = refusal(&desk, 2, "train absent.csv -o out --report here/out");
    assert!(said.contains("name the same file"), "{said}");
    assert_eq!(fs::read_dir(desk.path("")).unwrap().count(), 2);
}
