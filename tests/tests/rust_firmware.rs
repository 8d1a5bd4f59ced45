//! Rust exports and new projects, built and run outside the checkout.
#![cfg(unix)]

use std::process::Command;
use std::{env, fs};

use aid_tests::board::SharedTarget;
use aid_tests::product::{AWKWARD_LABELS, documented};
use aid_tests::{Desk, Printed, aid_path, exits, golden};
use serde_json::Value;

/// Cargo in the project `fw`, with `aid` and the desk's `bin` on the `PATH`.
#[track_caller]
fn cargo(desk: &Desk, status: i32, args: &[&str]) -> Printed {
    let target = SharedTarget::take();
    let folders = [desk.path("bin"), aid_path().parent().unwrap().into()];
    let path = env::var_os("PATH").unwrap();
    let path = env::join_paths(folders.into_iter().chain(env::split_paths(&path)));
    let mut cargo = Command::new(env!("CARGO"));
    cargo
        .args(args)
        .args(["--quiet", "--locked", "--target-dir"]);
    cargo.arg(target.path()).env("PATH", path.unwrap());
    let printed = exits(status, cargo.current_dir(desk.path("fw")));
    assert!(!printed.err.contains("--> src/"), "{}", printed.err);
    printed
}

fn text(desk: &Desk, name: &str) -> String {
    String::from_utf8(desk.read(name)).unwrap()
}

fn items(printed: &Printed) -> Vec<Value> {
    printed.json().as_array().unwrap().clone()
}

#[test]
fn a_new_project_logs_the_events_of_predict_tests_itself_and_calls_probe_rs() {
    let (desk, file, data) = (
        Desk::default(),
        golden::file("log-i16"),
        golden::data("log-i16"),
    );
    desk.aid(&[
        "new",
        "fw",
        "--board=microbit",
        "--model",
        &file,
        "--data",
        &data,
    ]);
    let events = items(&desk.aid(&["predict", &file, &data, "--events", "--format=json"]));
    let line = |event: &Value| {
        let window = (event["last_row"].as_u64().unwrap() - 64) / 32 + 1;
        format!(
            "INFO window {window}: {} {}",
            event["label"], event["event"]
        )
        .replace('"', "")
    };
    let log = cargo(&desk, 0, &["run"]).out;
    let logged: Vec<_> = log
        .lines()
        .filter(|it| it.starts_with("INFO window"))
        .collect();
    assert!(events.len() > 2, "{log}");
    assert_eq!(logged, events.iter().map(line).collect::<Vec<_>>());

    // There is no board here, so `echo` stands in for the program that would flash it.
    fs::create_dir(desk.path("bin")).unwrap();
    desk.write("echo", "#!/bin/sh\necho \"$@\"\n");
    desk.tool("install", &["echo", "bin/probe-rs"]);
    for (alias, chip) in [("microbit", "nRF51822_xxAA"), ("nrf52840", "nRF52840_xxAA")] {
        let called = cargo(&desk, 0, &[&format!("flash-{alias}")]).out;
        let elf = called
            .trim_end()
            .strip_prefix(&format!("run --chip {chip} "));
        let elf = fs::read(desk.path("fw").join(elf.expect(&called))).unwrap();
        assert!(elf.windows(11).any(|bytes| bytes == b"_SEGGER_RTT"));
    }

    // The last word of the self-test is a tag of its last case.
    desk.aid(&[
        "export",
        &file,
        "--lang=rust",
        "--name=model",
        "-o=fw/src",
        "--self-test",
        &data,
    ]);
    let mut module = text(&desk, "fw/src/model.rs");
    let digit = module.rfind(",\n];").unwrap() - 1;
    module.replace_range(digit..=digit, "2");
    desk.write("fw/src/model.rs", module);
    let log = cargo(&desk, 1, &["run"]).out;
    assert_eq!(log, "ERROR the self-test has failed (Mismatch(2))\n");
}

#[test]
fn a_table_with_awkward_names_runs_on_the_m4f_and_is_rebuilt_from_its_data() {
    let desk = Desk::default();
    desk.train_awkward("awkward");
    desk.run("new fw --board mps2-an386 --model awkward.aid --data awkward.csv");
    let mut expected = vec!["INFO the input ended after 20 rows".to_owned()];
    let rows = items(&desk.run("predict awkward.aid awkward.csv --format json"));
    for (row, example) in (1..=20).zip(&rows) {
        for tag in example["tags"].as_array().unwrap() {
            let name = aid_trainer::output::escape::terminal(tag.as_str().unwrap());
            expected.push(format!("INFO row {row}: {name}"));
        }
    }
    expected.sort();
    assert!(expected.len() > 2 * AWKWARD_LABELS.len());
    let sorted_log = || {
        let log = cargo(&desk, 0, &["run", "--release"]).out;
        let mut lines: Vec<_> = log.lines().map(String::from).collect();
        lines.sort();
        lines
    };
    assert_eq!(sorted_log(), expected);

    let train = documented("rust-firmware.md", "fn train");
    let train = train.replace(
        "\"valve,pump\", \"--window\", \"60\"",
        "\"last:16\", \"--c\", \"1\"",
    );
    let script = text(&desk, "fw/build.rs").replace("    Ok(())", "    train()");
    desk.write("fw/build.rs", script + &train);
    let module = documented("rust-firmware.md", "include!");
    desk.write(
        "fw/src/main.rs",
        text(&desk, "fw/src/main.rs").replace("mod model;", &module),
    );
    fs::rename(desk.path("awkward.csv"), desk.path("fw/log.csv")).unwrap();
    fs::remove_file(desk.path("fw/src/model.aid")).unwrap();
    assert_eq!(sorted_log(), expected);
}

#[test]
fn without_a_model_a_new_project_holds_the_examples_and_may_fill_an_empty_folder() {
    let desk = Desk::default();
    desk.run("new . --board mps2-an386");
    for name in [
        "src/model.aid",
        "src/recording.bin",
        "src/platform.rs",
        "build.rs",
    ] {
        let original = aid_tests::checkout().join("firmware-example").join(name);
        assert_eq!(desk.read(name), fs::read(original).unwrap(), "{name}");
    }
    let config = String::from_utf8(desk.read(".cargo/config.toml")).unwrap();
    assert!(config.contains("\"aid run") && !config.contains("checkout"));
    let refusal = desk.aid_exits(1, &["new", ".", "--board=virt"]).err;
    assert!(refusal.contains("not an empty folder"), "{refusal}");
}

#[test]
fn exported_code_says_whether_the_model_needs_a_trigger() {
    // Every cycle has one pulse, and only its place in the cycle tells the label.
    let mut log = String::from("level,late\n");
    for cycle in 0..60 {
        let late = usize::from(cycle % 3 == 0);
        for at in 0..8 {
            let level = 100 * usize::from(at == 1 + 4 * late) + (7 * cycle + 3 * at) % 5;
            log += &format!("{level},{late}\n");
        }
    }
    let desk = Desk::default();
    desk.write("log.csv", log);
    desk.run("train log.csv --labels late --window 8 --c 1 -o cycle.aid");
    for (language, file, line) in [
        ("rust", "cycle.rs", "Trigger::Needed;"),
        ("c", "cycle.h", "#define CYCLE_TRIGGER AID_TRIGGER_NEEDED"),
    ] {
        let printed = desk.run(&format!("export cycle.aid --lang {language} --out ."));
        assert!(printed.err.contains("needs a trigger"), "{printed:?}");
        let code = text(&desk, file);
        assert!(
            code.contains(line) && code.contains("smaller stride"),
            "{code}"
        );
    }
    let printed = desk.aid(&["export", &golden::file("log-f32"), "--lang=rust", "-o=."]);
    assert!(printed.err.is_empty() && text(&desk, "log_f32.rs").contains("Trigger::NotNeeded;"));
}

#[test]
fn an_export_replaces_an_earlier_one_and_never_the_users_own_files() {
    let (desk, file) = (Desk::default(), golden::file("table-f32"));
    let export =
        |status, flag| desk.aid_exits(status, &["export", &file, "--lang=rust", "-o=.", flag]);
    export(0, "--runtime=copy");
    export(0, "--runtime=copy");
    assert_eq!(desk.read("table_f32.aid"), fs::read(&file).unwrap());
    assert!(desk.path("copy/src/lib.rs").exists());

    desk.write("mine.rs", "// My own.");
    desk.write("Cargo.toml", "[package]\nname = \"mine\"\n");
    assert!(export(1, "--name=mine").err.contains("mine.rs"));
    assert!(export(1, "--runtime=.").err.contains("Cargo.toml"));
    assert_eq!(desk.read("mine.rs"), b"// My own.");
    assert!(!desk.path("mine.aid").exists() && !desk.path("src").exists());
}

#[test]
fn any_file_name_gives_a_usable_module_name() {
    let (desk, file) = (Desk::default(), golden::file("table-f32"));
    for (name, module) in [
        ("match", "match_model.rs"),
        ("../Pump 2.0", "pump_2_0.rs"),
        ("3 axes", "model_3_axes.rs"),
        ("aid", "model_aid.rs"),
        ("?", "model.rs"),
    ] {
        desk.aid(&["export", &file, "--lang=rust", "-o=.", "--name", name]);
        assert!(desk.path(module).exists(), "{name}");
    }
}

#[test]
fn an_export_replaces_a_model_file_only_if_an_export_wrote_it() {
    let desk = Desk::default();
    let export = |status, model| {
        let args = [
            "export",
            &golden::file(model),
            "--lang=rust",
            "-o=.",
            "--name=m",
        ];
        desk.aid_exits(status, &args).err
    };
    let trained = fs::read(golden::file("table-and")).unwrap();
    desk.write("m.aid", &trained);
    assert!(export(1, "table-f32").contains("m.aid was not written by aid"));
    assert!(desk.read("m.aid") == trained && !desk.path("m.rs").exists());
    export(0, "table-and");
    export(0, "table-h2");

    // Training has since put a model of the same size in the place of the export's.
    assert_eq!(desk.read("m.aid").len(), trained.len());
    desk.write("m.aid", &trained);
    export(1, "table-f32");
    assert_eq!(desk.read("m.aid"), trained);

    // The first release's modules have no checksum.
    export(0, "table-and");
    let module = text(&desk, "m.rs");
    let start = module.find(" Checksum").unwrap();
    desk.write("m.rs", module.replace(&module[start..start + 19], ""));
    export(0, "table-f32");
}

#[test]
fn a_runtime_takes_the_place_of_an_older_one_and_leaves_what_is_not_its_source() {
    let (desk, file) = (Desk::default(), golden::file("table-f32"));
    let export = |flag| desk.aid(&["export", &file, "--lang=rust", "-o=.", flag]);
    export("--runtime=copy");
    export("--runtime=fresh");
    fs::create_dir(desk.path("copy/src/gone")).unwrap();
    for name in [
        "src/model.rs",
        "src/gone/mod.rs",
        "src/notes.txt",
        "Cargo.lock",
    ] {
        desk.write(&format!("copy/{name}"), "");
    }
    export("--runtime=copy");
    let difference = desk.tool("sh", &["-c", "diff -r copy fresh || true"]).out;
    assert_eq!(
        difference,
        "Only in copy: Cargo.lock\nOnly in copy/src: notes.txt\n"
    );
}

#[test]
fn a_new_project_asks_rustup_first_and_commits_no_path_of_this_machine() {
    let desk = Desk::default();
    let (root, target) = (desk.path("").display().to_string(), "thumbv6m-none-eabi");
    let libraries = format!("lib/rustlib/{target}/lib");
    desk.stand_in(
        "rustc",
        &format!("[ $1 = --version ] && echo rustc 1.95.0 - || echo {root}rust"),
    );
    desk.stand_in("rustup", &format!("mkdir -p {root}rust/{libraries}"));
    desk.stand_in("micromamba", &format!("touch {root}asked"));
    desk.stand_in("cargo", "exit 1");
    let new = |folder| {
        let mut aid = desk.command(&["new", folder, "--board=microbit"]);
        aid.env("PATH", format!("{root}bin:/usr/bin:/bin"));
        exits(0, aid.env("AID_CACHE", desk.path("cache"))).err
    };
    assert_eq!(new("first"), "");
    assert!(!desk.path("asked").exists() && !desk.path("first/.cargo/local.toml").exists());

    // As if it had been built from source.
    fs::rename(desk.path("rust"), desk.path("cache/sysroot-1.95.0")).unwrap();
    assert!(new("second").contains("built from source"));
    assert!(text(&desk, "second/.cargo/local.toml").contains(&root));
    let search = format!("cd second; git init -q; git add -A; git grep -lF {root} || true");
    assert_eq!(desk.tool("sh", &["-ec", &search]).out, "");
}
