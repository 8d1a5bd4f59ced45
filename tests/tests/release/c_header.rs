//! A C program that was written against the release builds with today's export, and runs.

use aid_tests::checkout;

use super::transcript::desk;

#[test]
fn a_program_with_the_released_declarations_compiles_links_and_runs() {
    let desk = desk();
    desk.run("export v1/table-i8.aid --lang c --out model --self-test v1/table.csv");
    desk.run("export v1/log-f32.aid --lang c --out model");
    desk.run("export v1/log-i16.aid --lang c --out model");
    let program = checkout().join("tests/c/release.c");
    let flags = "-std=c11 -Wall -Wextra -Wpedantic -Werror -Imodel -o program \
        model/table_i8.c model/log_f32.c model/log_i16.c model/libaid.a";
    let args = [program.to_str().unwrap()].into_iter();
    desk.tool("gcc", &args.chain(flags.split(' ')).collect::<Vec<_>>());
    desk.tool(desk.path("program"), &[]);

    let cmake = String::from_utf8(desk.read("model/log_f32.cmake")).unwrap();
    assert!(cmake.contains("add_library(aid::log_f32 "), "{cmake}");
}
