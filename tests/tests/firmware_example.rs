//! The example firmware, its runner, and the sources that `aid` carries.

use std::fs;
use std::process::Command;
use std::sync::OnceLock;

use aid_tests::board::{SharedTarget, toolchain};
use aid_tests::{Desk, Printed, checkout, exits, succeed};
use aid_toolchain::Harness;
use aid_trainer::device::Board;

const RUN: [&str; 4] = ["run", "firmware", "--board", "microbit"];

/// What the example must log: the events that the host finds in its recording.
fn expected_log() -> String {
    let (desk, sources) = (Desk::default(), checkout().join("firmware-example/src"));
    let mut csv = "vibration,current,pressure\n".to_owned();
    let recording = fs::read(sources.join("recording.bin")).unwrap();
    for sample in recording.as_chunks::<4>().0.as_chunks::<3>().0 {
        csv += &(sample
            .map(|bytes| i32::from_le_bytes(bytes).to_string())
            .join(",")
            + "\n");
    }
    desk.write("recording.csv", csv);
    desk.write("m.aid", fs::read(sources.join("model.aid")).unwrap());
    let events = desk.run("predict m.aid recording.csv --events").out;
    let message = |line: &str| {
        let cells: Vec<_> = line.split(',').collect();
        let window = cells[1].parse::<usize>().unwrap() / 64;
        format!("INFO window {window}: {} {}\n", cells[2], cells[3])
    };
    let log: String = events.lines().skip(1).map(message).collect();
    assert_eq!(log.lines().count(), 8, "four faults each come and go");
    log + "INFO the samples ended after 20 windows\n"
}

/// Cargo in the example's folder, set up by its own files alone.
fn cargo(target: &SharedTarget, args: &[&str]) -> Printed {
    toolchain()
        .share_targets(&checkout().join("target/aid"))
        .unwrap();
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(args).args(["--quiet", "--locked"]);
    cargo.arg("--target-dir").arg(target.path());
    succeed(cargo.current_dir(checkout().join("firmware-example")))
}

fn cargo_run(args: &[&str]) -> Printed {
    cargo(&SharedTarget::take(), &[&["run"], args].concat())
}

/// The example, built for the M0.
fn firmware() -> Vec<u8> {
    static ELF: OnceLock<Vec<u8>> = OnceLock::new();
    let build = || {
        let (target, m0) = (SharedTarget::take(), Board::Microbit.target());
        toolchain().add_targets(&[m0]).unwrap();
        cargo(&target, &["build", "--release"]);
        fs::read(target.path().join(m0).join("release/firmware")).unwrap()
    };
    ELF.get_or_init(build).clone()
}

fn find(haystack: &[u8], needle: &[u8]) -> usize {
    let found = haystack
        .windows(needle.len())
        .position(|bytes| bytes == needle);
    found.expect("the firmware holds these bytes")
}

#[test]
fn cargo_run_prints_the_decoded_log_on_the_m0_m4f_m33_and_risc_v() {
    let boards = [
        Board::Microbit,
        Board::Mps2An386,
        Board::Mps2An505,
        Board::Virt,
    ];
    toolchain().add_targets(&boards.map(Board::target)).unwrap();
    let log = expected_log();
    assert_eq!(cargo_run(&[]).out, log);
    for board in &boards[1..] {
        let printed = cargo_run(&["--release", "--target", board.target()]);
        assert_eq!(printed.out, log, "on {board}");
    }
}

#[test]
fn a_model_cut_short_in_flash_is_reported_once_and_the_firmware_stops() {
    let model = fs::read(checkout().join("firmware-example/src/model.aid")).unwrap();
    let mut elf = firmware();
    let start = find(&elf, &model);
    // What an upload has not reached is still erased.
    elf[start + model.len() / 2..start + model.len()].fill(0xFF);
    let desk = Desk::default();
    desk.write("firmware", elf);
    assert_eq!(
        desk.aid_exits(1, &RUN).out,
        "ERROR the model cannot be used (Damaged); flash the firmware again\n"
    );
}

#[test]
fn a_log_in_an_unknown_format_gets_a_message() {
    let (desk, mut elf) = (Desk::default(), firmware());
    let key = b"_defmt_version_ = ";
    let version = find(&elf, key) + key.len();
    elf[version] = b'9';
    desk.write("firmware", elf);
    let message = desk.aid_exits(1, &RUN).err;
    assert!(
        message.contains("log cannot be read") && message.contains('9'),
        "{message}"
    );
}

#[cfg(unix)]
#[test]
fn a_log_that_is_foreign_cut_or_empty_gets_a_message() {
    for (script, status, message) in [
        (r"printf '\377\177\176\0'", 1, "message 1 does not match"),
        ("echo plain text", 1, "message 1 does not match"),
        (
            "real \"$@\" | { head -c 3; cat > /dev/null; }",
            1,
            "message 1 does not match",
        ),
        ("true", 0, "logged nothing"),
    ] {
        let desk = Desk::default();
        desk.write("firmware", firmware());
        let path = desk.stand_in_for_qemu(script);
        let said = exits(status, desk.command(&RUN).env("PATH", path)).err;
        assert!(said.contains(message), "{script}: {said}");
    }
}

#[test]
fn firmware_for_another_board_or_no_firmware_at_all_is_refused() {
    let desk = Desk::default();
    desk.write("firmware", firmware());
    let message = desk
        .aid_exits(1, &["run", "firmware", "--board", "virt"])
        .err;
    assert!(message.contains("not for virt"), "{message}");
    desk.write("firmware", "text");
    assert!(desk.aid_exits(1, &RUN).err.contains("no ELF file"));
}

#[test]
fn the_harness_builds_from_its_carried_lock_file() {
    let (board, toolchain) = (Board::Microbit, toolchain());
    let project = Harness::new("").project(board);
    let args = ["build", "--release", "--lib", "--locked"];
    let built = toolchain.build(&project, board.target(), &args, "libharness.rlib");
    built.expect("toolchain/harness/Cargo.lock.in is up to date");
}
