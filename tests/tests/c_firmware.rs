//! Real C programs around exported models: on the host, and on an emulated M0 and M4F.

use std::fs;
use std::process::Command;

use aid_runtime::stream::whole;
use aid_tests::golden::{self, ALARMS, MODELS};
use aid_tests::product::{AWKWARD_LABELS, documented};
use aid_tests::{Desk, checkout, exits};
use aid_toolchain::{Elf, Qemu};
use aid_trainer::device::Board;
use serde_json::Value;

const STRICT: &str = "-Wall -Wextra -Wpedantic -Wconversion -Wshadow -Wundef -Wcast-qual -Werror";
const SANITIZED: &str = "gcc -std=c99 -fsanitize=address,undefined -fno-sanitize-recover=all";
const BARE: &str = "arm-none-eabi-gcc -std=c99 -O2 -mthumb -ffreestanding -nostdlib -T board.ld \
    -Wl,--gc-sections -Wl,--fatal-warnings board.c";

const CORES: [(Board, &str); 2] = [
    (Board::Microbit, "-mcpu=cortex-m0"),
    (
        Board::Mps2An386,
        "-mcpu=cortex-m4 -mfloat-abi=hard -mfpu=fpv4-sp-d16",
    ),
];

/// A folder with the C programs, and these models exported into `model`.
fn exported(models: &[&str], flags: &[&str]) -> Desk {
    let desk = Desk::default();
    for entry in fs::read_dir(checkout().join("tests/c")).unwrap() {
        let entry = entry.unwrap();
        fs::copy(entry.path(), desk.path("").join(entry.file_name())).unwrap();
    }
    for name in models {
        let (file, data) = (golden::file(name), golden::data(name));
        let args = [
            "export",
            &file,
            "--lang=c",
            "--out=model",
            "--self-test",
            &data,
        ];
        desk.aid(&[&args, flags].concat());
    }
    desk
}

/// Builds `program` from `sources` and every exported model, with no warning.
fn compile(desk: &Desk, compiler: &str, sources: &str) {
    let line = format!("{compiler} {STRICT} -Imodel {sources} model/*.c model/libaid.a -o program");
    assert_eq!(desk.tool("sh", &["-c", &line]).err, "");
}

fn run_on_the_host(desk: &Desk) -> String {
    // The leak check needs a right that containers withhold, and the library cannot allocate.
    desk.tool("env", &["ASAN_OPTIONS=detect_leaks=0", "./program"])
        .out
}

fn firmware(desk: &Desk) -> Elf {
    Elf::parse(desk.read("program")).unwrap()
}

fn replayed() -> Vec<&'static str> {
    [&MODELS[..], &ALARMS].concat()
}

/// Gives `replay.c` each model and the bits of its rows.
fn write_models(desk: &Desk) {
    let (mut header, mut list) = (String::new(), String::new());
    for name in replayed() {
        let bits = |x: f32| {
            if name.starts_with("log") && name.ends_with("i16") {
                whole(x) as u32
            } else {
                x.to_bits()
            }
        };
        let cells = golden::rows(name).concat().into_iter();
        let cells: String = cells.map(|x| format!("{:#x},\n", bits(x))).collect();
        let name = name.replace('-', "_");
        header += &format!("#include \"{name}.h\"\n");
        header += &format!("static const uint32_t {name}_cells[] = {{{cells}}};\n");
        list += &format!(" EACH({name})");
    }
    desk.write("models.h", format!("{header}#define MODELS(EACH){list}\n"));
}

/// What `replay.c` must print: the kept sums, and all the rest as `aid predict` has it.
fn predicted(desk: &Desk) -> String {
    let mut lines = String::new();
    for name in replayed() {
        let (file, data) = (golden::file(name), golden::data(name));
        let examples = desk
            .aid(&["predict", &file, &data, "--scores", "--format=json"])
            .json();
        let sums = fs::read_to_string(golden::path(&format!("{name}.sums"))).unwrap();
        let mut before = &Vec::new();
        for (example, sums) in examples.as_array().unwrap().iter().zip(sums.lines()) {
            let scores = example["scores"].as_object().unwrap();
            let tags = example["tags"].as_array().unwrap();
            lines += &format!("{sums} ");
            for score in scores.values() {
                lines += &format!(
                    "{:08x} ",
                    score.to_string().parse::<f32>().unwrap().to_bits()
                );
            }
            let was = if name.starts_with("log") {
                before
            } else {
                tags
            };
            for label in scores.keys() {
                lines += &match [was, tags].map(|tags| tags.contains(&label.as_str().into())) {
                    [true, true] => format!("={label}"),
                    [false, true] => format!("+{label}"),
                    [true, false] => format!("-{label}"),
                    [false, false] => String::new(),
                };
            }
            if let Value::Object(fault) = &example["sensor_fault"] {
                let kind = if fault["kind"] == "stuck" {
                    "stuck"
                } else {
                    "faulty"
                };
                lines += &format!(" {kind} {}", fault["channel"].as_str().unwrap());
            }
            if example["unfamiliar"] == true {
                lines += " unfamiliar";
            }
            lines.push('\n');
            before = tags;
        }
    }
    assert!(
        ["=hot", "+", "-", " stuck ", " unfamiliar"]
            .iter()
            .all(|it| lines.contains(it))
    );
    lines
}

#[test]
fn all_models_in_one_sanitized_program_give_the_bits_of_predict() {
    let desk = exported(&replayed(), &[]);
    write_models(&desk);
    compile(&desk, SANITIZED, "replay.c host.c");
    assert_eq!(run_on_the_host(&desk), predicted(&desk));
}

#[test]
fn the_same_program_gives_them_on_the_m0_and_the_m4f_and_cannot_panic() {
    for (board, core) in CORES {
        let desk = exported(&replayed(), &["--target", board.target()]);
        write_models(&desk);
        compile(&desk, &format!("{BARE} {core}"), "replay.c");
        let firmware = firmware(&desk);
        let printed = Qemu::new(board, &firmware).run().unwrap();
        assert_eq!(
            String::from_utf8_lossy(&printed),
            predicted(&desk),
            "{board}"
        );
        assert!(firmware.symbol("aid_push").is_some());
        let mut names = firmware.symbols().into_iter().map(|symbol| symbol.name);
        assert_eq!(
            names.find(|it| it.contains("panic") || it.contains("alloc")),
            None
        );
    }
}

#[test]
fn an_integer_model_links_no_floating_point_and_no_other_engine() {
    let desk = exported(&["log-i16"], &["--target", Board::Microbit.target()]);
    compile(&desk, &format!("{BARE} -mcpu=cortex-m0"), "integers.c -lc");
    let firmware = firmware(&desk);
    Qemu::new(Board::Microbit, &firmware).run().unwrap();
    assert!(firmware.symbol("aid_engine_i16").is_some());
    let unwanted = [
        "engine_f32",
        "engine_i8",
        "__aeabi_f",
        "__aeabi_d",
        "sf3",
        "sf2",
    ];
    let mut names = firmware.symbols().into_iter().map(|symbol| symbol.name);
    assert_eq!(
        names.find(|name| unwanted.iter().any(|it| name.contains(it))),
        None
    );
    println!("flash: {} bytes", firmware.flash_bytes());
}

#[test]
fn every_mistake_of_a_caller_is_an_error_code() {
    let desk = exported(&["table-f32", "table-i16", "log-f32"], &[]);
    compile(&desk, SANITIZED, "mistakes.c");
    run_on_the_host(&desk);
}

#[test]
fn awkward_names_compile_as_c99_and_cpp_and_come_back_unchanged() {
    let desk = Desk::default();
    desk.train_awkward("stdint");
    desk.run("export stdint.aid --lang c --out model");
    let constants = "TOO_HOT TOO_HOT_3 TOO_HOT_2 2ND_STAGE SELF A_L_L TYPE PEREGREV ZHEN_DONG \
        SAY_NO BACK X WHAT S";
    let constants = constants
        .split(' ')
        .map(|it| format!("STDINT_MODEL_LABEL_{it},"));
    let main = r#"#include <stdio.h>
        #include "stdint_model.h"
        int main(void) {
            const size_t labels[] = {CONSTANTS STDINT_MODEL_LABEL, STDINT_MODEL_LABEL_2};
            stdint_model_state state;
            char name[STDINT_MODEL_NAME_BYTES];
            if (stdint_model_load(&state)) return 1;
            for (size_t at = 0; at < STDINT_MODEL_LABELS; at++) {
                if (aid_label_name(&state.model, labels[at], name, sizeof name)) return 1;
                puts(name);
            }
            return STDINT_MODEL_INPUT_FN;
        }
    "#;
    desk.write(
        "main.c",
        main.replace("CONSTANTS", &constants.collect::<String>()),
    );
    for compiler in ["gcc -std=c99", "g++ -std=c++11"] {
        compile(&desk, compiler, "main.c");
        assert_eq!(run_on_the_host(&desk), AWKWARD_LABELS.join("\n") + "\n");
    }
}

#[test]
fn the_manuals_program_builds_with_cmake_beside_a_second_export() {
    let desk = exported(&["log-f32"], &["--name", "pump"]);
    desk.aid(&[
        "export",
        &golden::file("table-i8"),
        "--lang=c",
        "--out=second",
    ]);
    let lines = documented("c-firmware.md", "target_link_libraries");
    let sensor = r#"#include "table_i8.h"
        #include "pump.h"
        bool read_sensor(float *sample) {
            static table_i8_state second;
            static int count;
            for (int at = 0; at < PUMP_CHANNELS; at++) sample[at] = 0;
            return table_i8_load(&second) == AID_OK && count++ < 200;
        }"#;
    desk.write("sensor.c", sensor);
    desk.write("main.c", documented("c-firmware.md", "int main"));
    desk.write(
        "CMakeLists.txt",
        format!(
            "cmake_minimum_required(VERSION 3.13)\nproject(firmware C)\n\
             add_executable(firmware main.c sensor.c)\n{lines}include(second/table_i8.cmake)\n\
             target_link_libraries(firmware PRIVATE aid::table_i8)\n"
        ),
    );
    desk.tool("cmake", &["-B", "build", "-Werror=dev"]);
    desk.tool("cmake", &["--build", "build"]);
    desk.tool(desk.path("build/firmware"), &[]);
}

#[test]
fn an_unknown_target_is_bad_usage_and_writes_nothing() {
    let (desk, file) = (Desk::default(), golden::file("table-f32"));
    let printed = desk.aid_exits(
        2,
        &["export", &file, "--lang=c", "-o=out", "--target=cortex-m4"],
    );
    assert!(printed.err.contains("thumbv7em-none-eabihf"), "{printed:?}");
    desk.aid_exits(
        2,
        &[
            "export",
            &file,
            "--lang=rust",
            "-o=out",
            "--target=thumbv6m-none-eabi",
        ],
    );
    assert!(!desk.path("out").exists());
}

/// Each name that the library offers a linker is its own.
fn assert_offers_only_its_interface(desk: &Desk, nm: &str) {
    let names = desk
        .tool(nm, &["-gj", "--defined-only", "model/libaid.a"])
        .out;
    let mut names = names
        .lines()
        .filter(|it| !it.is_empty() && !it.ends_with(':'));
    assert!(names.clone().any(|name| name == "aid_push"));
    assert_eq!(names.find(|name| !name.starts_with("aid_")), None);
}

#[test]
fn a_program_keeps_the_routines_of_glibc() {
    let desk = exported(&["table-f32"], &[]);
    assert_offers_only_its_interface(&desk, "nm");
    let line = "gcc -Imodel libc.c model/table_f32.c model/libaid.a -lm -o program";
    desk.tool("sh", &["-c", line]);
    run_on_the_host(&desk);
}

#[test]
fn a_program_keeps_the_routines_of_newlib_and_links_with_no_warning() {
    for (board, core) in CORES {
        let desk = exported(&["table-f32"], &["--target", board.target()]);
        assert_offers_only_its_interface(&desk, "arm-none-eabi-nm");
        let link = |flags: &str| {
            let line = format!(
                "arm-none-eabi-gcc -mthumb {core} -Imodel libc.c model/table_f32.c model/libaid.a \
                 -lm -Wl,--gc-sections -o program {flags} 2>&1"
            );
            desk.tool("sh", &["-c", &line]).out
        };
        let traced = link("--specs=rdimon.specs -Wl,-y,memcpy,-y,sqrtf,-y,sinf,-y,fmod");
        let definitions = Vec::from_iter(traced.lines().filter(|it| it.contains("definition of")));
        assert_eq!(definitions.len(), 4, "{traced}");
        assert!(!definitions.concat().contains("libaid"), "{traced}");
        assert_eq!(link("--specs=rdimon.specs"), "");
        assert_eq!(link("-nostartfiles -T board.ld board.c"), "");
        Qemu::new(board, &firmware(&desk)).run().unwrap();
    }
}

#[test]
fn the_m33_has_its_dsp_kernels_and_a_core_that_the_library_does_not_suit_is_sent_to_c99() {
    let desk = exported(&["log-i16"], &["--target", Board::Mps2An505.target()]);
    let code = desk.tool("arm-none-eabi-objdump", &["-d", "model/libaid.a"]);
    assert!(code.out.contains("smlad"));
    for (status, core) in [
        (0, "-mcpu=cortex-m33 -mfloat-abi=hard"),
        (1, "-mcpu=cortex-m33 -mfloat-abi=softfp"),
        (1, "-mcpu=cortex-m33+nodsp -mfloat-abi=hard"),
    ] {
        let mut gcc = Command::new("arm-none-eabi-gcc");
        gcc.args(core.split(' ')).arg("-fsyntax-only");
        let said = exits(status, gcc.arg(desk.path("model/log_i16.c"))).err;
        assert_eq!(said.contains("--lang c99"), status == 1, "{said}");
    }
}

#[test]
fn a_second_target_never_silently_replaces_a_folders_library() {
    let desk = exported(&["table-f32"], &["--target", Board::Microbit.target()]);
    let export = |status, model| {
        let args = ["export", &golden::file(model), "--lang=c", "--out=model"];
        desk.aid_exits(status, &args).err
    };
    let library = desk.read("model/libaid.a");
    let refusal = export(1, "table-i8");
    assert!(
        refusal.contains("table_f32 for thumbv6m-none-eabi"),
        "{refusal}"
    );
    assert!(desk.read("model/libaid.a") == library && !desk.path("model/table_i8.c").exists());
    // A model that is alone may change its target.
    assert!(export(0, "table-f32").contains("was for thumbv6m-none-eabi"));
    assert_eq!(export(0, "table-i8"), "");

    fs::remove_dir_all(desk.path("model")).unwrap();
    fs::create_dir(desk.path("model")).unwrap();
    desk.write("model/libaid.a", "my own");
    assert!(export(1, "table-i8").contains("libaid.a was not written by aid"));
}

#[test]
fn a_target_that_cannot_be_built_is_sent_to_c99() {
    let (desk, file) = (Desk::default(), golden::file("table-f32"));
    for target in ["xtensa-esp32-none-elf", "avr-none", "esp32"] {
        let said = desk.aid_exits(
            2,
            &["export", &file, "--lang=c", "-o=out", "--target", target],
        );
        assert!(said.err.contains("--lang c99"), "{said:?}");
    }
    let mut without_cargo = desk.command(&["export", &file, "--lang=c", "-o=out"]);
    assert!(
        exits(1, without_cargo.env("PATH", ""))
            .err
            .contains("--lang c99")
    );
}

#[cfg(unix)]
#[test]
fn floats_for_a_target_that_leaves_the_fpu_idle_are_sent_to_c99() {
    let (desk, target) = (Desk::default(), "thumbv7em-none-eabi");
    // Building Rust's own libraries for one more target would take a minute.
    let root = desk.path("").display().to_string();
    fs::create_dir_all(desk.path(&format!("lib/rustlib/{target}/lib"))).unwrap();
    desk.stand_in(
        "rustc",
        &format!("[ $1 = --print ] && echo {target} || echo {root}"),
    );
    let built = format!("$CARGO_TARGET_DIR/{target}/release");
    desk.stand_in(
        "cargo",
        &format!("mkdir -p {built}; touch {built}/libaid.a"),
    );
    for (model, is_sent) in [("table-f32", true), ("log-i16", false)] {
        let file = golden::file(model);
        let mut aid = desk.command(&["export", &file, "--lang=c", "-o=out", "--target", target]);
        aid.env("PATH", format!("{root}bin:/usr/bin:/bin"));
        let said = exits(0, aid.env("AID_CACHE", desk.path("cache"))).err;
        assert_eq!(
            said.contains("softfp") && said.contains("c99"),
            is_sent,
            "{said}"
        );
    }
}
