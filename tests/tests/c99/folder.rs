//! The exported folder, as a user of each ecosystem has it.

use std::fs;
use std::process::Command;

use aid_runtime::internal::{Section, checksum, section};
use aid_tests::product::{AWKWARD_LABELS, documented};
use aid_tests::{Desk, checkout, exits, golden};
use aid_trainer::model::Model;

use super::platform::{Platform, STRICT};
use super::{cases, oracle};

fn shell(desk: &Desk, line: &str) -> String {
    desk.tool("sh", &["-ec", line]).out
}

fn export(desk: &Desk, model: &str, flags: &str) {
    let file = golden::file(model);
    desk.aid(&Vec::from_iter(
        ["export", &file, "--lang=c99"]
            .into_iter()
            .chain(flags.split(' ')),
    ));
}

/// The tutorial's model in `fan`, by the manual's line and with no Cargo on the `PATH`.
fn exported_fan() -> Desk {
    let (desk, line) = (cases::fan(), documented("c99.md", "aid export"));
    let args = Vec::from_iter(line.split_whitespace().skip(1));
    exits(0, desk.command(&args).env("PATH", ""));
    desk
}

#[test]
fn the_manuals_program_builds_with_cmake_beside_models_in_the_same_folder_and_another() {
    let desk = exported_fan();
    export(&desk, "log-listed-f32", "--out=fan --name=pump");
    export(&desk, "table-auto-i8", "--out=second --name=table");
    let sensor = r#"#include <stdio.h>
        #include "fan.h"
        #include "pump.h"
        #include "table.h"
        bool read_sensor(fan_value *sample) {
            static pump_state pump;
            static table_state table;
            static const float zeros[PUMP_CHANNELS + TABLE_FEATURES];
            return pump_push(&pump, zeros) <= PUMP_WAITING &&
                   table_predict(&table, zeros) == TABLE_TAGGED &&
                   scanf("%*d,%*f,%d,%d,%*d,%*d", sample, sample + 1) == 2;
        }"#;
    desk.write("sensor.c", sensor);
    desk.write("main.c", documented("c99.md", "int main"));
    let lines = documented("c99.md", "add_subdirectory");
    desk.write(
        "CMakeLists.txt",
        format!(
            "cmake_minimum_required(VERSION 3.13)\nproject(firmware C)\n\
             add_executable(firmware main.c sensor.c)\n{lines}add_subdirectory(second)\n\
             target_link_libraries(firmware PRIVATE aid::pump aid::table)\n"
        ),
    );
    shell(&desk, "cmake -B build -Werror=dev; cmake --build build");
    // The fan is blocked in the second half of its first run.
    assert_eq!(
        shell(&desk, "sed -n 2,201p log.csv | build/firmware"),
        "blocked\n"
    );
}

/// Their SDKs are too large to fetch, so this shows only which calls the folder makes of them.
#[test]
fn the_cmake_file_gives_its_sources_to_stand_ins_for_esp_idf_and_zephyr() {
    let desk = Desk::default();
    export(&desk, "log-i16", "--out=fan --name=fan");
    export(&desk, "table-br", "--out=fan --name=pump");
    let stand_in =
        |name| format!("function({name})\n  message(\"{name} ${{ARGV}}\")\nendfunction()\n");
    let calls =
        "idf_component_register zephyr_library zephyr_library_sources zephyr_include_directories";
    let script: String = calls.split(' ').map(stand_in).collect();
    desk.write("sdk.cmake", script + "include(fan/CMakeLists.txt)");
    let called = |variable| desk.tool("cmake", &["-D", variable, "-P", "sdk.cmake"]).err;
    assert_eq!(
        called("ESP_PLATFORM=1"),
        "idf_component_register SRCS;fan.c;pump.c;INCLUDE_DIRS;.\n"
    );
    assert_eq!(
        called("ZEPHYR_CURRENT_MODULE_DIR=fan"),
        "zephyr_library \nzephyr_library_sources fan.c;pump.c\nzephyr_include_directories .\n"
    );
}

#[test]
#[ignore = "needs PlatformIO and the ESP-IDF component manager"]
fn the_manifests_pass_their_own_tools() {
    let desk = Desk::default();
    export(&desk, "log-i16", "--out=fan --name=fan");
    let script = checkout().join("tests/oracles/manifests.py");
    desk.tool("python3", &[script.to_str().unwrap(), "fan"]);
}

#[test]
#[ignore = "needs the Arduino builder"]
fn the_sketches_build_and_pass_their_self_tests_on_an_emulated_mega() {
    let desk = exported_fan();
    let table = golden::data("table-f32");
    export(
        &desk,
        "table-f32",
        &format!("--out=table --name=table --self-test={table}"),
    );
    shell(&desk, "mkdir libraries; mv fan table libraries");
    // simavr's analog pins read zero. Debian's core does not build without `DECIMAL_DIG`.
    for (name, then) in [("fan", "sensor fault: "), ("table", "tags:")] {
        let build = desk.tool("sh", &["-ec", &format!(
            "mkdir {name}; arduino-builder -compile -warnings all -hardware /usr/share/arduino/hardware \
             -hardware /usr/share/arduino-builder -tools /usr/bin -libraries libraries \
             -prefs compiler.cpp.extra_flags=-DDECIMAL_DIG=__DECIMAL_DIG__ \
             -fqbn arduino:avr:mega:cpu=atmega2560 -build-path \"$PWD/{name}\" \
             libraries/{name}/examples/{name}_tags/{name}_tags.ino 2>&1"
        )]).out;
        let is_ours = |line: &&str| line.contains("warning") && line.contains("/libraries/");
        assert_eq!(build.lines().find(is_ours), None);
        println!(
            "{}",
            build.lines().rev().take(2).collect::<Vec<_>>().join("\n")
        );
        // The sketch never ends.
        let printed = shell(
            &desk,
            &format!(
                "timeout 20 simavr -m atmega2560 -f 16000000 {name}/{name}_tags.ino.elf 2>&1 || true"
            ),
        );
        assert!(
            printed.contains("self-test passed") && printed.contains(then),
            "{printed}"
        );
    }
}

#[test]
fn the_tutorials_fan_gives_the_hosts_bits_on_an_emulated_mega() {
    let desk = cases::fan();
    let model = Model::open(desk.path("fan.aid")).unwrap();
    let answers = cases::of_csv("fan", model, &desk.path("log.csv"), 1600).check(Platform::Avr);
    assert!(answers.iter().any(|answer| answer.states == [1, 3]));
}

#[test]
fn awkward_names_compile_as_c99_and_cpp_and_come_back_unchanged() {
    let desk = Desk::default();
    desk.train_awkward("given");
    desk.run("export given.aid --lang c99 --out .");
    let main = r#"#include <stdio.h>
        #include "given.h"
        int main(void) {
            for (size_t at = 0; given_label_name(at); at++) puts(given_label_name(at));
            return GIVEN_INPUT_FN + GIVEN_LABEL_TOO_HOT;
        }
    "#;
    desk.write("main.c", main);
    for compiler in ["gcc -std=c99", "g++ -std=c++11"] {
        let printed = shell(
            &desk,
            &format!("{compiler} {STRICT} main.c given.c; ./a.out"),
        );
        assert_eq!(printed, AWKWARD_LABELS.join("\n") + "\n");
    }
}

/// Were there a private `tag_state`, a model called `tag` would not compile.
#[test]
fn no_name_of_a_model_can_clash_with_a_private_one() {
    let folder = fs::read_dir(checkout().join("trainer/firmware/c99/source")).unwrap();
    let text: String = folder
        .map(|it| fs::read_to_string(it.unwrap().path()).unwrap())
        .collect();
    let words = Vec::from_iter(text.split(|c: char| !c.is_alphanumeric() && c != '_'));
    let is_public = |word: &str| word.to_lowercase().starts_with("model_");
    let is_resolved = |word: &str| word.starts_with("USES_") || word.starts_with("GIVEN_");
    let ends = Vec::from_iter(words.iter().filter(|it| is_public(it)).map(|it| &it[5..]));
    let private = words.iter().filter(|it| !is_public(it) && !is_resolved(it));
    let clashes =
        private.filter(|word| ends.iter().any(|end| end.len() > 1 && word.ends_with(end)));
    assert_eq!(Vec::from_iter(clashes), [] as [&&str; 0]);
}

#[test]
fn the_source_holds_only_what_the_model_uses() {
    let source = |name| String::from_utf8(cases::golden(name).desk.read("model.c")).unwrap();
    let (plain, listed, grown) = (
        source("table-br"),
        source("log-listed-i16"),
        source("table-auto-f32"),
    );
    for (word, user) in [
        ("cosines", &listed),
        ("kurtosis", &listed),
        ("add_trees", &grown),
    ] {
        assert!(user.contains(word) && !plain.contains(word), "{word}");
    }
    assert!(!listed.contains("USES_") && !listed.contains("binary_logarithm"));
}

#[test]
fn an_integer_model_links_no_floating_point() {
    let mut case = cases::golden("log-listed-i16");
    case.defines += "-DBRIEF -ffast-math";
    case.build(super::platform::M0);
    let firmware = case.firmware();
    let mut names = firmware.symbols().into_iter().map(|symbol| symbol.name);
    assert!(firmware.symbol("model_push").is_some());
    assert_eq!(
        names.find(|it| it.contains("__aeabi_f") || it.ends_with("sf3")),
        None
    );
}

#[test]
fn flags_that_would_change_a_float_are_refused_and_the_self_test_finds_a_changed_weight() {
    let case = cases::golden("table-f32");
    for flag in [
        "-ffast-math",
        "-Ofast",
        "-funsafe-math-optimizations",
        "-ffinite-math-only",
    ] {
        let mut gcc = Command::new("gcc");
        let said = exits(1, gcc.args(["-E", flag]).arg(case.desk.path("model.c"))).err;
        assert!(said.contains("-fno-fast-math"), "{said}");
    }
    let main =
        "#include \"model.h\"\nint main(void) { model_state it; return model_self_test(&it); }";
    case.desk.write("main.c", main);
    let passes = || shell(&case.desk, "gcc -O2 main.c model.c; ./a.out || echo passes");
    assert_eq!(passes(), "passes\n");
    shell(
        &case.desk,
        "sed -i '/ weights\\[\\]/{n;s/0x..../0x4000/}' model.c",
    );
    assert_eq!(passes(), "");
}

#[test]
fn a_forged_model_that_would_read_out_of_bounds_is_refused() {
    let model = golden::open("table-known");
    let sets = section(oracle::file(&model), Section::KnownSets).unwrap();
    let priors = usize::from(sets[0]);
    let lists = sets.as_ptr().addr() - model.bytes().as_ptr().addr() + 4 + 4 * priors;
    let mut bytes = model.bytes().to_vec();
    // The first set becomes label 999 alone.
    bytes[lists..lists + 4].copy_from_slice(bytemuck::cast_slice(&[1_u16, 999]));
    let (covered, stored) = bytes.split_last_chunk_mut::<4>().unwrap();
    *stored = checksum(covered).to_le_bytes();
    let desk = Desk::default();
    desk.write("forged.aid", bytes);
    let said = desk
        .aid_exits(1, &["export", "forged.aid", "--lang=c99", "--out=out"])
        .err;
    assert!(
        said.contains("cannot be written as C") && !desk.path("out").exists(),
        "{said}"
    );
}

#[test]
fn a_users_own_manifest_stops_the_export_and_a_target_is_bad_usage() {
    let (desk, file) = (Desk::default(), golden::file("table-f32"));
    desk.write("CMakeLists.txt", "project(mine)");
    let said = desk
        .aid_exits(1, &["export", &file, "--lang=c99", "--out=."])
        .err;
    assert!(
        said.contains("CMakeLists.txt") && !desk.path("table_f32.c").exists(),
        "{said}"
    );
    desk.aid_exits(
        2,
        &[
            "export",
            &file,
            "--lang=c99",
            "--out=out",
            "--target=thumbv6m-none-eabi",
        ],
    );
}

#[test]
fn the_flash_and_ram_that_the_export_prints_are_enough() {
    for name in ["log-listed-i16", "table-f32"] {
        let (case, file, data) = (cases::golden(name), golden::file(name), golden::data(name));
        let args = [
            "export",
            &file,
            "--lang=c99",
            "--out=again",
            "--self-test",
            &data,
        ];
        let printed = case.desk.aid(&args).out;
        let line = printed.lines().find(|line| line.contains("Cortex-M4F"));
        let numbers = line.unwrap().split(' ').filter_map(|it| it.parse().ok());
        let numbers: Vec<u64> = numbers.collect();
        case.build(super::platform::M4F);
        let (stack, firmware) = (
            *case.run(super::platform::M4F).last().unwrap(),
            case.firmware(),
        );
        let used = [
            firmware.flash_bytes(),
            firmware.static_bytes() + u64::from(stack),
        ];
        assert!(
            used[0] <= numbers[0] && used[1] <= numbers[1],
            "{used:?}: {printed}"
        );
    }
}
