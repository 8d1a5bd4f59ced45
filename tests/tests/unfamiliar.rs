//! A model flags what is unlike its training data.

use std::fmt::Write;
use std::fs;
use std::path::Path;

use aid_tests::board::table;
use aid_tests::simulated::{EPISODES, episodes};
use aid_tests::{Desk, data};

use crate::emulate::soft_float;

/// The last column of `aid predict`.
fn flags(desk: &Desk, file: &str) -> Vec<bool> {
    let out = desk.run(&format!("predict m.aid {file}")).out;
    assert!(out.lines().next().unwrap().ends_with(",unfamiliar"));
    out.lines()
        .skip(1)
        .map(|line| line.ends_with('1'))
        .collect()
}

fn share(desk: &Desk, file: &str) -> f64 {
    let flags = flags(desk, file);
    flags.iter().filter(|&&flag| flag).count() as f64 / flags.len() as f64
}

/// The rows of each clip below `root`, with its name and the speed that its folder names.
fn clips(root: &Path) -> Vec<String> {
    let sorted = |folder: &Path| {
        let mut paths = Vec::from_iter(fs::read_dir(folder).unwrap().map(|it| it.unwrap().path()));
        paths.sort();
        paths
    };
    let clip = |path: std::path::PathBuf| {
        let name = path.strip_prefix(root).unwrap().display().to_string();
        let (speed, mut rows) = (name.split(['_', '-']).nth(2).unwrap(), String::new());
        let text = fs::read_to_string(&path).unwrap();
        text.lines()
            .for_each(|row| writeln!(rows, "{name},{speed},{row}").unwrap());
        rows
    };
    sorted(root)
        .iter()
        .flat_map(|folder| sorted(folder))
        .map(clip)
        .collect()
}

#[test]
fn a_fans_later_session_and_a_speed_left_out_are_flagged_and_held_out_clips_are_not() {
    let (desk, fan) = (Desk::default(), data!("recordings/fan"));
    let [all, later] =
        ["ceiling-fan", "ceiling-fan-deploy"].map(|name| clips(&Path::new(&fan).join(name)));
    let write = |name: &str, clips: &[String], keep: fn(usize, &str) -> bool| {
        let kept = clips.iter().enumerate().filter(|(k, rows)| keep(*k, rows));
        desk.write(
            name,
            format!(
                "clip,speed,x,y,z\n{}",
                String::from_iter(kept.map(|it| &**it.1))
            ),
        );
    };
    write("seen.csv", &all, |k, _| k % 4 > 0);
    write("held-out.csv", &all, |k, _| k % 4 == 0);
    write("slow.csv", &all, |_, rows| !rows.contains("high"));
    write("high.csv", &all, |_, rows| rows.contains("high"));
    write("later.csv", &later, |_, _| true);
    let flags = "--tags speed --group clip --window 200 --unfamiliar 0.02 -o m.aid";
    for weights in ["f32", "i8"] {
        desk.run(&format!("train seen.csv {flags} --weights {weights}"));
        assert!(share(&desk, "later.csv") >= 0.9 && share(&desk, "held-out.csv") <= 0.05);
        desk.run(&format!("train slow.csv {flags} --weights {weights}"));
        assert!(share(&desk, "high.csv") >= 0.9);
    }
}

/// A table to train on, more like it, and some rows whose `x2` is far too high.
fn shifted_table() -> Desk {
    let (desk, table) = (
        Desk::default(),
        table(1200, 5, 2, |x| ((1000.0 * x) as i32).to_string()),
    );
    let (header, rows) = (
        table.lines().next().unwrap(),
        Vec::from_iter(table.lines().skip(1)),
    );
    let shift = |row: &&str| {
        let mut cells = Vec::from_iter(row.split(',').map(|cell| cell.parse::<i32>().unwrap()));
        cells[2] += 4000;
        Vec::from_iter(cells.iter().map(i32::to_string)).join(",")
    };
    let shifted = Vec::from_iter(rows[400..450].iter().map(shift)).join("\n");
    desk.write(
        "train.csv",
        format!("{header}\n{}\n", rows[..400].join("\n")),
    );
    desk.write(
        "like.csv",
        format!("{header}\n{}\n", rows[400..].join("\n")),
    );
    desk.write("shifted.csv", format!("{header}\n{shifted}\n"));
    desk.write(
        "both.csv",
        format!("{header}\n{shifted}\n{}\n", rows[450..500].join("\n")),
    );
    desk
}

#[test]
fn a_table_is_flagged_at_about_the_rate_and_the_flag_holds_no_tag_back() {
    let desk = shifted_table();
    desk.run("train train.csv --labels last:2 -o plain.aid");
    desk.run("train train.csv --labels last:2 --unfamiliar 0.1 -o m.aid");
    assert!((0.05..0.15).contains(&share(&desk, "like.csv")));
    assert_eq!(share(&desk, "shifted.csv"), 1.0);
    let [with, without] =
        ["m", "plain"].map(|it| desk.run(&format!("predict {it}.aid both.csv --scores")).out);
    assert!(
        with.lines()
            .zip(without.lines())
            .all(|(a, b)| a.rsplit_once(',').unwrap().0 == b)
    );
    assert_eq!(desk.read("m.aid")[4], 1, "the format version");

    let json = desk.run("evaluate shifted.csv --model m.aid --json").json();
    let found = &json["results"]["aid"]["unfamiliar"];
    assert!(
        found["share"] == 1.0 && found["features"]["x2"].as_f64() > Some(0.8),
        "{found}"
    );
    assert!(
        json["next_steps"][0]
            .as_str()
            .unwrap()
            .contains("unfamiliar, most of all in `x2`")
    );
}

#[test]
fn boards_give_the_hosts_flags_and_in_integers_without_soft_float() {
    let desk = shifted_table();
    desk.write("log.csv", episodes(1, 1));
    let agrees = |training: &str, data: &str, board: &str| {
        desk.run(&format!("train {training} --unfamiliar 0.2 -o m.aid"));
        assert!((0.05..0.95).contains(&share(&desk, data)));
        let run = desk.run(&format!(
            "emulate m.aid {data} --board {board} --count 1 --elf m.elf --json"
        ));
        assert_eq!(run.json()["mismatches"], 0);
    };
    agrees("train.csv --labels last:2", "both.csv", "virt");
    agrees(
        &format!("log.csv {EPISODES} --weights i16"),
        "log.csv",
        "microbit",
    );
    assert_eq!(soft_float(&desk), [""; 0]);
}
