//! Recording and live tags, on pseudo-terminals. No real port is tried.
#![cfg(unix)]

use std::fs::{self, File};
use std::io::{BufRead, BufReader, Read, Write};
use std::os::fd::OwnedFd;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::{Duration, Instant};

use aid_tests::{Desk, Printed, board, checkout};
use nix::fcntl::OFlag;
use nix::pty::{grantpt, posix_openpt, ptsname, unlockpt};
use nix::sys::signal::{Signal, kill};
use nix::sys::termios::{LocalFlags, tcgetattr};
use nix::unistd::Pid;

/// Only a test that fails waits so long.
const PATIENCE: Duration = Duration::from_secs(120);

#[track_caller]
fn wait_until(mut holds: impl FnMut() -> bool) {
    let start = Instant::now();
    while !holds() {
        assert!(start.elapsed() < PATIENCE, "it never came to hold");
        thread::sleep(Duration::from_millis(2));
    }
}

/// A pseudo-terminal. To drop it is to pull the cable.
struct Cable {
    far_end: File,
    port: String,
}

impl Cable {
    fn new() -> Self {
        static NAMING: std::sync::Mutex<()> = std::sync::Mutex::new(());
        // No other test's child may inherit it and keep it open.
        let master = posix_openpt(OFlag::O_RDWR | OFlag::O_NOCTTY | OFlag::O_CLOEXEC).unwrap();
        grantpt(&master).and(unlockpt(&master)).unwrap();
        let _turn = NAMING.lock().unwrap();
        // SAFETY: the name is in a static buffer, which only this line uses, under the lock.
        let port = unsafe { ptsname(&master) }.unwrap();
        let far_end = OwnedFd::from(master).into();
        Self { far_end, port }
    }

    fn is_raw(&self) -> bool {
        !tcgetattr(&self.far_end)
            .unwrap()
            .local_flags
            .contains(LocalFlags::ICANON)
    }

    /// Starts `aid`, with `PORT` for this cable, and waits until it has opened that.
    fn attach(&self, desk: &Desk, line: &str) -> Child {
        let child = start(desk, line, &self.port).spawn().unwrap();
        wait_until(|| self.is_raw());
        child
    }

    fn send(&self, text: impl AsRef<[u8]>) {
        (&self.far_end).write_all(text.as_ref()).unwrap();
    }

    /// Runs `sender.c` in QEMU, with its UART on this cable.
    fn connect_board(&self, desk: &Desk) -> Child {
        let flags =
            "-M mps2-an386 -display none -monitor none -serial stdio -semihosting -kernel sender";
        let mut qemu = Command::new("qemu-system-arm");
        qemu.args(flags.split(' ')).current_dir(desk.path(""));
        qemu.stdin(Stdio::null())
            .stdout(self.far_end.try_clone().unwrap());
        qemu.spawn().unwrap()
    }
}

fn start(desk: &Desk, line: &str, port: &str) -> Command {
    let mut command = desk.command(&Vec::from_iter(line.replace("PORT", port).split(' ')));
    command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    command
}

#[track_caller]
fn finish(child: Child, status: i32) -> Printed {
    let output = child.wait_with_output().unwrap();
    let printed = Printed::from(&output);
    assert_eq!(output.status.code(), Some(status), "{printed:?}");
    printed
}

/// Each line as it comes out.
fn lines(child: &mut Child) -> Receiver<String> {
    let (out, (sender, receiver)) = (child.stdout.take().unwrap(), mpsc::channel());
    thread::spawn(move || {
        BufReader::new(out)
            .lines()
            .try_for_each(|it| sender.send(it.ok()?).ok())
    });
    receiver
}

/// The lines of the log so far, without their times.
fn logged(desk: &Desk) -> Vec<String> {
    let log = fs::read_to_string(desk.path("log.csv")).unwrap_or_default();
    let cells = log.lines().filter_map(|line| line.split_once(','));
    cells.map(|(_, rest)| rest.into()).collect()
}

#[test]
fn a_board_is_recorded_trained_on_and_tagged_live() {
    let (desk, sources) = (Desk::default(), checkout().join("tests/c"));
    let compile = format!(
        "arm-none-eabi-gcc -std=c99 -O2 -mthumb -mcpu=cortex-m4 -ffreestanding -nostdlib -Wall \
         -Wextra -Wpedantic -Wconversion -Werror -T board.ld board.c sender.c -o {}",
        desk.path("sender").display()
    );
    aid_tests::succeed(
        Command::new("sh")
            .args(["-c", &compile])
            .current_dir(sources),
    );

    let cable = Cable::new();
    let mut recorder = cable.attach(&desk, "record PORT -o log.csv --labels shaking");
    let mut board = cable.connect_board(&desk);
    wait_until(|| logged(&desk).len() > 800);
    recorder.stdin.as_mut().unwrap().write_all(b"1").unwrap();
    wait_until(|| logged(&desk).len() == 1601);
    assert!(board.wait().unwrap().success());
    drop(cable);
    let printed = finish(recorder, 0);
    assert!(
        printed.err.contains("cable is pulled") && printed.out.contains("1600 rows"),
        "{printed:?}"
    );

    let log = logged(&desk);
    let switch = log.iter().position(|row| row.ends_with(",1")).unwrap() - 1;
    let row = |k: usize| {
        format!(
            "{},{},{}",
            k * k % if k < 800 { 7 } else { 97 },
            k * k % 11,
            u8::from(k >= switch)
        )
    };
    assert_eq!(log[0], "column1,column2,shaking");
    assert!(switch >= 800 && (0..1600).map(row).eq(log[1..].iter().cloned()));

    let trained = desk
        .run("train log.csv --labels shaking --window 40 -o m.aid --json")
        .json();
    assert_eq!(trained["examples"], 40);
    let of_file = desk.run("predict m.aid log.csv").out;
    let tag = |row: &str| row.rsplit(',').nth(1).unwrap().to_owned();

    let cable = Cable::new();
    let mut predictor = cable.attach(&desk, "predict m.aid PORT");
    let (live, mut board) = (lines(&mut predictor), cable.connect_board(&desk));
    for row in of_file.lines() {
        assert_eq!(tag(&live.recv_timeout(PATIENCE).unwrap()), tag(row));
    }
    assert!(board.wait().unwrap().success());
    drop(cable);
    finish(predictor, 0);
    assert!(
        of_file.contains(",0,\n") && of_file.contains(",1,"),
        "{of_file}"
    );
}

#[test]
fn an_interrupt_loses_no_line_that_had_arrived() {
    let (desk, cable) = (Desk::default(), Cable::new());
    let recorder = cable.attach(&desk, "record PORT -o log.csv");
    let rows = String::from_iter((0..150).map(|k| format!("x:{k},y:-{k}.5\n")));
    cable.send(
        [
            b"\xff\0\xfe\n",
            rows.as_bytes(),
            b"watchdog reset\nx:7,y:8\nx:9,y:1",
        ]
        .concat(),
    );
    kill(Pid::from_raw(recorder.id().cast_signed()), Signal::SIGINT).unwrap();
    let said = finish(recorder, 0).err;
    assert!(
        said.contains("1 damaged line") && said.contains("last line is cut"),
        "{said}"
    );
    let log = logged(&desk);
    assert_eq!(
        (log.len(), &*log[0], &*log[150], &*log[151]),
        (152, "x,y", "149,-149.5", "7,8")
    );
}

#[test]
fn a_terminal_shows_the_levels_takes_keys_and_is_left_as_it_was() {
    let (desk, cable, terminal) = (Desk::default(), Cable::new(), Cable::new());
    let screen = || {
        File::options()
            .read(true)
            .write(true)
            .open(&terminal.port)
            .unwrap()
    };
    let (mut command, _open) = (
        start(
            &desk,
            "record PORT -o log.csv --labels dry,leak",
            &cable.port,
        ),
        screen(),
    );
    let recorder = command.stdin(screen()).stderr(screen()).spawn().unwrap();
    wait_until(|| cable.is_raw() && terminal.is_raw());
    let (far_end, (sender, shown)) = (terminal.far_end.try_clone().unwrap(), mpsc::channel());
    thread::spawn(move || {
        BufReader::new(far_end)
            .bytes()
            .try_for_each(|it| sender.send(it.ok()?).ok())
    });
    let see = |text: &str| {
        let mut seen = Vec::new();
        while !seen.ends_with(text.as_bytes()) {
            seen.push(shown.recv_timeout(PATIENCE).unwrap());
        }
    };
    cable.send(
        "rst:0x1,boot:0x13\nclk:0x00,q:0x00,d:0x00\nload:0x3fff0018,len:4\nentry 0x400806ac\n",
    );
    cable.send("flow\n1.5\n2.5\n");
    ["2 rows, ", " Hz", "[2] off leak", "flow ", "# 2.5"]
        .into_iter()
        .for_each(see);
    terminal.send("2");
    see("[2] ON  leak");
    cable.send("3.5\n");
    terminal.send("\x03");
    finish(recorder, 0);
    assert_eq!(
        logged(&desk),
        ["flow,dry,leak", "1.5,0,0", "2.5,0,0", "3.5,0,1"]
    );
    assert!(!terminal.is_raw());
}

#[test]
fn a_recording_replaces_no_file_and_leaves_no_empty_one() {
    let (desk, cable) = (Desk::default(), Cable::new());
    desk.write("old.csv", "precious");
    let refusal = desk
        .aid_exits(1, &["record", &cable.port, "-o", "old.csv"])
        .err;
    assert!(refusal.contains("never replaces"), "{refusal}");
    assert_eq!(desk.read("old.csv"), b"precious");

    let refusal = desk.aid_exits(1, &["inspect", &cable.port]).err;
    assert!(refusal.contains("`aid record`"), "{refusal}");

    let recorder = cable.attach(&desk, "record PORT -o log.csv");
    drop(cable);
    finish(recorder, 1);
    assert!(!desk.path("log.csv").exists());

    // What a wrong speed makes of numbers.
    let cable = Cable::new();
    let recorder = cable.attach(&desk, "record PORT -o log.csv");
    cable.send(
        b"\xe6\x98x\xfe\n"
            .repeat(100)
            .iter()
            .chain(&b"f\x9e\x86\n".repeat(150))
            .copied()
            .collect::<Vec<_>>(),
    );
    assert!(finish(recorder, 1).err.contains("--baud"));
    assert!(!desk.path("log.csv").exists());
}

#[test]
fn each_tag_comes_out_before_the_next_row_goes_in() {
    let desk = Desk::default();
    let table = board::table(200, 2, 1, |x| format!("{x:.3}"));
    desk.write("all.csv", &table);
    desk.tool("mkfifo", &["fifo"]);
    for (flags, rows_a_tag, input) in [
        ("", 1, "-"),
        ("", 1, "fifo"),
        ("--window 4", 4, "-"),
        ("--window 4", 4, "fifo"),
    ] {
        desk.run(&format!("train all.csv --labels y0 --c 1 -o m.aid {flags}"));
        let expected = desk.run("predict m.aid all.csv").out;
        let mut predictor = start(&desk, "predict m.aid PORT", input).spawn().unwrap();
        let mut pipe: Box<dyn Write> = match input {
            "-" => Box::new(predictor.stdin.take().unwrap()),
            _ => Box::new(File::create(desk.path(input)).unwrap()),
        };
        let (live, mut rows) = (lines(&mut predictor), table.lines());
        let mut send = |count| {
            rows.by_ref()
                .take(count)
                .for_each(|row| writeln!(pipe, "{row}").unwrap())
        };
        send(1);
        for (k, line) in expected.lines().take(5).enumerate() {
            // The header comes out with the first tag.
            send(if k == 1 { 0 } else { rows_a_tag });
            assert_eq!(live.recv_timeout(PATIENCE).unwrap(), line);
        }
        drop(pipe);
        finish(predictor, 0);
    }
}

#[test]
fn a_damaged_line_near_the_end_of_what_has_arrived_costs_no_row_before_it() {
    let desk = Desk::default();
    desk.write("sent", "1,2\n3,4\n5,6\n7,8\nwatchdog reset\n9,10\n11,12\n");
    let mut recorder = desk.command(&["record", "-", "-o", "log.csv"]);
    aid_tests::succeed(recorder.stdin(File::open(desk.path("sent")).unwrap()));
    assert_eq!(logged(&desk).len(), 1 + 6);
}
