//! Every flag that sets a size has a bound, and a flag that has no effect says so.

#![cfg(target_os = "linux")]

use std::process::Command;

use aid_tests::board::table;
use aid_tests::{Desk, aid_path, exits};

/// Runs `aid` with 2 GiB of address space and 20 s of processor time, and gives what it said.
#[track_caller]
fn capped(desk: &Desk, status: i32, line: &str) -> String {
    let mut sh = Command::new("sh");
    sh.args(["-c", "ulimit -v 2097152; ulimit -t 20; exec \"$@\"", "sh"]);
    sh.arg(aid_path()).args(line.split(' '));
    // Each thread would reserve an arena of its own.
    sh.env("RAYON_NUM_THREADS", "2");
    exits(status, sh.current_dir(desk.path(""))).err
}

fn desk(rows: usize, features: usize) -> Desk {
    let desk = Desk::default();
    desk.write("t.csv", table(rows, features, 2, |x| format!("{x:.1}")));
    desk
}

#[test]
fn a_size_past_its_bound_is_refused_before_the_data_is_read() {
    let desk = Desk::default();
    let cores = std::thread::available_parallelism().unwrap().get();
    for (flag, most) in [
        ("--folds", 1000),
        ("--threads", cores.max(256)),
        ("--chains", 1000),
        ("--subsets", 20_000),
        ("--neighbours", 1000),
        ("--basis", 4096),
        ("--window", 65_535),
        ("--window 8 --stride", 4_294_967_295),
        ("--window 8 --segments", 255),
        ("--window 8 --bands", 255),
        ("--window 8 --debounce", 255),
    ] {
        for command in ["evaluate", "compare"] {
            let line = |size| format!("{command} absent.csv {flag} {size}");
            let said = capped(&desk, 2, &line(most + 1));
            assert!(said.contains(&most.to_string()), "{said}");
            let said = desk
                .aid_exits(1, &Vec::from_iter(line(most).split(' ')))
                .err;
            assert!(said.contains("absent.csv"), "{said}");
        }
    }
}

#[test]
fn a_size_that_the_data_bounds_may_be_as_large_as_one_likes() {
    let (desk, huge) = (desk(40, 3), u64::MAX);
    let data = "t.csv --labels last:2 --c 1";
    for (status, line) in [
        (0, format!("train {data} --basis 4096 -o m.aid")),
        (
            0,
            format!("train {data} --window 8 --stride 4294967295 -o w.aid"),
        ),
        (0, format!("evaluate {data} --folds 1000")),
        (
            0,
            format!("evaluate {data} --method rakel --subset-size {huge} --subsets 20000"),
        ),
        (
            0,
            format!("evaluate {data} --method mlknn,iblr --neighbours 1000"),
        ),
        (
            0,
            format!("export m.aid --lang rust -o . --self-test t.csv --cases {huge}"),
        ),
        (
            1,
            format!("evaluate {data} --method cc --chain-order {huge}"),
        ),
        (1, format!("inspect t.csv --labels last:{huge}")),
        (1, format!("inspect t.csv --labels first:{huge}")),
        (1, format!("inspect t.csv --header {huge}")),
    ] {
        capped(&desk, status, &line);
    }
}

#[test]
fn what_outgrows_the_limit_or_the_memory_is_refused_by_its_size() {
    let wide = Desk::default();
    let names: String = (0..200).map(|k| format!("x{k},")).collect();
    let rows = ["1,".repeat(200) + "0\n", "2,".repeat(200) + "1\n"].concat();
    wide.write("t.csv", format!("{names}y\n{}", rows.repeat(4000)));
    let log = "train t.csv --labels y -o m.aid --stride 1";
    let line = format!("{log} --window 512 --segments 255 --bands 255");
    let said = capped(&wide, 1, &line);
    let size = "7489 windows of 103200 features take 2.9 GiB, which is more memory";
    assert!(said.contains(size) && said.contains("--stride"), "{said}");

    let long = Desk::default();
    long.write("t.csv", format!("x,y\n{}", "1,0\n2,1\n".repeat(550_000)));
    let said = capped(&long, 1, "train t.csv --labels y -o m.aid --basis 4096");
    let size = "take 16.8 GiB, and the limit is 16 GiB (see --basis)";
    assert!(said.contains(size), "{said}");
    let said = capped(&long, 1, "evaluate t.csv --labels y --folds 1000");
    assert!(
        said.contains("take 8.2 GiB") && said.contains("--folds"),
        "{said}"
    );
}

#[test]
fn a_flag_that_has_no_effect_says_so() {
    let desk = desk(60, 3);
    desk.write("t.svm", "0 1:1\n1 2:1\n");
    desk.write("scores.csv", "measure,data,a,b\nf1,x,1,2\nf1,y,2,1\n");
    let train = "train t.csv --c 1 -o m.aid --labels";
    for (command, flag) in [
        (&*format!("{train} last:2 --aggregate h1"), "--repeat"),
        (&format!("{train} last:2 --aggregate h1"), "--prune 0.1"),
        (&format!("{train} last:1"), "--repeat"),
        (&format!("{train} last:2 --window 4"), "--fill-missing"),
        (&format!("{train} last:2"), "--time-unit ms"),
        (&format!("{train} last:2"), "--tag-separator +"),
        ("predict m.aid t.csv", "--time-format %H"),
        ("predict m.aid t.csv", "--baud 9600"),
        (
            "evaluate t.csv --labels last:2 --c 1 --method br",
            "--repeat",
        ),
        ("evaluate t.csv --labels last:2 --method mlknn", "--c 1"),
        ("inspect t.svm", "--separator ;"),
        ("inspect t.svm", "--decimal comma"),
        ("inspect t.svm", "--no-header"),
        ("inspect t.svm", "--skip-bad-lines"),
        ("inspect m.aid", "--group run"),
        ("compare scores.csv", "--auto"),
        ("compare --table scores.csv", "--window 8"),
    ] {
        let (without, with) = (desk.run(command), desk.run(&format!("{command} {flag}")));
        assert!(
            !without.err.contains("no effect"),
            "{command}: {}",
            without.err
        );
        assert!(with.err.contains("no effect"), "{command} {flag}");
    }
}
