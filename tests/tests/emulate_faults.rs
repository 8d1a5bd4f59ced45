//! `aid emulate` when the board disagrees, is too small, hangs or is interrupted.

#![cfg(target_os = "linux")]

use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::{Command, Output, Stdio};
use std::time::{Duration, Instant};
use std::{fs, thread};

use aid_tests::board::table;
use aid_tests::{Desk, Printed, exits};
use nix::sys::signal::Signal::{self, SIGHUP, SIGINT, SIGTERM};
use nix::sys::signal::kill;
use nix::unistd::Pid;

const EMULATE: [&str; 5] = ["emulate", "m.aid", "t.csv", "--board", "microbit"];

fn desk_with_model(rows: usize, features: usize, labels: usize) -> Desk {
    let desk = Desk::default();
    desk.write(
        "t.csv",
        table(rows, features, labels, |x| format!("{x:.2}")),
    );
    desk.run(&format!(
        "train t.csv --labels last:{labels} --c 1 -o m.aid"
    ));
    fs::create_dir(desk.path("tmp")).unwrap();
    desk
}

/// `aid emulate` with a script in the place of QEMU.
fn emulate_with(desk: &Desk, script: &str) -> Command {
    let mut aid = desk.command(&EMULATE);
    aid.env("PATH", desk.stand_in_for_qemu(script));
    aid.env("TMPDIR", desk.path("tmp"))
        .env("DESK", desk.path(""));
    aid
}

#[test]
fn one_wrong_bit_in_a_sum_or_a_tag_is_a_mismatch() {
    let desk = desk_with_model(30, 4, 2);
    // An answer is four sums and two tags of four bytes each. These are the lowest bits of h²'s
    // last sum for example 3, and of the first tag for example 7.
    let flip = "import sys; b = bytearray(sys.stdin.buffer.read())
for at in 2 * 24 + 12, 6 * 24 + 16: b[at] ^= 1
sys.stdout.buffer.write(b)";
    let script = format!(
        "case \"$*\" in *-help*|*nochain*) real \"$@\";; esac\nreal \"$@\" | python3 -c '{flip}'"
    );
    let printed = exits(1, emulate_with(&desk, &script).arg("--json"));
    assert_eq!(printed.json()["mismatches"], 2);
    let message = "2 of 30 examples differ from the host's, the first being number 3";
    assert!(printed.err.contains(message), "{}", printed.err);
}

#[test]
fn a_board_that_stops_early_is_a_failure_and_not_an_agreement() {
    let desk = desk_with_model(30, 4, 2);
    // The rest is read too, or the firmware would wait for ever at a closed pipe.
    let script = "real \"$@\" | { head -c 240; cat > /dev/null; }";
    let printed = exits(1, &mut emulate_with(&desk, script));
    assert!(
        printed.err.contains("answered 10 of 30 examples"),
        "{}",
        printed.err
    );
}

#[test]
fn an_output_in_the_text_mode_of_windows_is_read_as_it_was_written() {
    let desk = desk_with_model(300, 4, 2);
    // Byte by byte, so that a CR and its LF may arrive apart.
    let translate = r#"import os, sys
plain = sys.stdin.buffer.read()
assert b"\n" in plain or "nochain" in sys.argv[1]
for byte in plain.replace(b"\n", b"\r\n"): os.write(1, bytes([byte]))"#;
    let script = &format!("real \"$@\" | python3 -c '{translate}' \"$*\"");
    let printed = exits(0, emulate_with(&desk, script).arg("--json"));
    assert_eq!(printed.json()["mismatches"], 0);
}

/// The bytes that a message says are needed, after checking its other figures.
fn shortfall(message: &str, region: &str, available: u64) -> u64 {
    let after = |words: &str| -> u64 {
        let rest = message
            .split_once(words)
            .unwrap_or_else(|| panic!("{message}"))
            .1;
        let digits = rest
            .split(|c: char| !c.is_ascii_digit())
            .find(|s| !s.is_empty());
        digits.unwrap().parse().unwrap()
    };
    assert!(message.contains(&format!("bytes of {region}")), "{message}");
    assert_eq!(after("the board has"), available);
    assert_eq!(after("the firmware is"), after("it needs") - available);
    after("it needs")
}

#[test]
fn a_model_too_big_for_the_flash_is_told_by_how_much() {
    let desk = desk_with_model(20, 900, 40);
    let needed = shortfall(&desk.aid_exits(1, &EMULATE).err, "flash", 256 << 10);
    let model = desk.read("m.aid").len() as u64;
    assert!(
        (model..model + 10_000).contains(&needed),
        "{needed} for {model}"
    );
}

#[test]
fn a_stack_too_big_for_the_ram_is_told_by_how_much() {
    let desk = desk_with_model(20, 2500, 1);
    let needed = shortfall(&desk.aid_exits(1, &EMULATE).err, "RAM", 16 << 10);
    // Each feature is there twice, raw and scaled.
    assert!((20_000..21_000).contains(&needed), "{needed}");
}

/// Never ends, and has a child of its own.
const HANG: &str =
    "sleep 600 & echo $$ $! > \"$DESK/partial\"; mv \"$DESK/partial\" \"$DESK/ids\"; wait";

fn wait_until(what: &str, seconds: u64, done: impl Fn() -> bool) {
    let start = Instant::now();
    while !done() {
        assert!(
            start.elapsed().as_secs() < seconds,
            "waited in vain until {what}"
        );
        thread::sleep(Duration::from_millis(20));
    }
}

fn assert_nothing_is_left(desk: &Desk) {
    for id in String::from_utf8(desk.read("ids"))
        .unwrap()
        .split_whitespace()
    {
        let stat = Path::new("/proc").join(id).join("stat");
        let is_dead = || fs::read_to_string(&stat).map_or(true, |stat| stat.contains(") Z "));
        wait_until("the emulator was gone", 10, is_dead);
    }
    assert_eq!(fs::read_dir(desk.path("tmp")).unwrap().count(), 0);
}

#[test]
fn a_qemu_that_hangs_is_stopped_and_leaves_nothing() {
    let desk = desk_with_model(30, 4, 2);
    let printed = exits(1, emulate_with(&desk, HANG).args(["--timeout", "1"]));
    assert!(printed.err.contains("QEMU was stopped"), "{}", printed.err);
    assert_nothing_is_left(&desk);
}

/// Sends `signals` to an `aid emulate` whose QEMU hangs, and which `env` has started with `option`.
fn interrupt(desk: &Desk, option: &str, signals: &[Signal]) -> Output {
    let (aid, mut env) = (emulate_with(desk, HANG), Command::new("env"));
    env.arg(option).arg(aid.get_program()).args(aid.get_args());
    env.envs(
        aid.get_envs()
            .filter_map(|(name, value)| Some((name, value?))),
    );
    let aid = env
        .current_dir(desk.path(""))
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    wait_until("the emulator started", 600, || desk.path("ids").exists());
    for &signal in signals {
        kill(Pid::from_raw(aid.id().cast_signed()), signal).unwrap();
        thread::sleep(Duration::from_millis(50));
    }
    let output = aid.wait_with_output().unwrap();
    assert_nothing_is_left(desk);
    fs::remove_file(desk.path("ids")).unwrap();
    output
}

#[test]
fn an_interrupt_leaves_nothing() {
    let desk = desk_with_model(30, 4, 2);
    for signal in [SIGHUP, SIGINT, SIGTERM] {
        let output = interrupt(&desk, "--default-signal=HUP", &[signal]);
        assert_eq!(output.status.signal(), Some(signal as i32));
        assert_eq!(Printed::from(&output).err, "");
    }
    // As under `nohup`.
    let output = interrupt(&desk, "--ignore-signal=HUP", &[SIGHUP, SIGTERM]);
    assert_eq!(output.status.signal(), Some(SIGTERM as i32));
}

#[test]
fn without_qemu_the_message_says_how_to_get_it() {
    let desk = desk_with_model(30, 4, 2);
    let message = exits(1, desk.command(&EMULATE).env("PATH", desk.path("tmp"))).err;
    let line = "apt-get install --yes --no-install-recommends qemu-system-arm";
    assert!(message.contains(line), "{message}");
}

#[test]
fn without_micromamba_a_missing_target_is_asked_of_rustup() {
    let desk = desk_with_model(30, 4, 2);
    desk.stand_in("rustc", "echo rustc 1.90.0 with no targets");
    desk.stand_in("rustup", "echo \"offline, cannot $*\" >&2; exit 1");
    desk.stand_in("cargo", "exit 1");
    desk.stand_in("qemu-system-arm", "exit 1");
    let mut aid = desk.command(&EMULATE);
    aid.env("PATH", desk.path("bin"))
        .env("AID_CACHE", desk.path("cache"));
    let message = exits(1, &mut aid).err;
    assert!(
        message.contains("offline, cannot target add thumbv6m-none-eabi"),
        "{message}"
    );
    assert!(message.contains("`rustup target add thumbv6m-none-eabi` installs it"));
}
