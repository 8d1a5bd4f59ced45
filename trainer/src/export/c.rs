//! The C files of one model. Every name in them starts with the model's, so that several models
//! share one library and one program.

use aid_runtime::__sources::SRC;
use heck::ToShoutySnakeCase;

use super::facts::{Facts, hexadecimal, scales, trigger};
use super::library::Library;
use super::{MARK, identifier};
use crate::model::Weights;
use crate::window::WindowInfo;
use crate::{Notice, NoticeKind};

/// The name and text of each file, for a model called `stem` that runs through `library`.
pub(super) fn sources(facts: &Facts<'_>, stem: &str, library: &Library) -> Vec<(String, String)> {
    let interface = SRC
        .get_file("c/aid.h")
        .and_then(|file| file.contents_utf8());
    vec![
        (format!("{stem}.h"), header(facts, stem)),
        (format!("{stem}.c"), source(facts, stem, &library.target)),
        (format!("{stem}.cmake"), cmake(stem, library)),
        ("aid.h".into(), interface.expect("it is carried").into()),
    ]
}

/// What a CMake file says before its library's target.
const BUILT_FOR: &str = "# The library is built for ";

/// The target that the CMake file of an earlier export names.
pub(super) fn target_of(cmake: &str) -> Option<&str> {
    cmake.lines().find_map(|line| line.strip_prefix(BUILT_FOR))
}

/// Rust has no target for a Cortex-M that uses the FPU and passes floats in the core's registers.
pub(super) fn software_floats(facts: &Facts<'_>, target: &str) -> Option<Notice> {
    let has_float_samples = facts
        .window
        .as_ref()
        .is_some_and(|it| it.sample_type == "f32");
    let has_floats = facts.model.weights() == Weights::F32 || has_float_samples;
    let may_have_fpu = matches!(target, "thumbv7em-none-eabi" | "thumbv8m.main-none-eabi");
    (has_floats && may_have_fpu).then(|| {
        let message = format!(
            "the library for {target} does its floats in software. For a toolchain with \
             -mfloat-abi=softfp, as the Pico 2 and the Nano 33 BLE have, export in the language \
             c99, which uses the FPU"
        );
        Notice::new(NoticeKind::Environment, message)
    })
}

/// What stops a build whose core the library does not suit, with a better message than a linker's
/// or a fault's.
fn guards(facts: &Facts<'_>, target: &str) -> String {
    let has_hard_floats = target.starts_with("thumb") && target.ends_with("eabihf");
    let needs_dsp = target.starts_with("thumbv8m.main") && facts.model.weights() != Weights::F32;
    let guards = [
        has_hard_floats.then_some(include_str!("../../firmware/library/hard_floats.h")),
        needs_dsp.then_some(include_str!("../../firmware/library/dsp.h")),
    ];
    guards
        .into_iter()
        .flatten()
        .flat_map(|guard| [guard, "\n"])
        .collect()
}

fn header(facts: &Facts<'_>, stem: &str) -> String {
    let (model, upper) = (facts.model, stem.to_uppercase());
    let (features, labels) = (model.features(), facts.labels.len());
    let names = facts.labels.iter().chain(&facts.inputs);
    let name_bytes = 1 + names.map(String::len).max().unwrap_or(0);
    let (stream, stream_memory, starts) = match &facts.window {
        Some(window) => (
            stream(window, &upper),
            format!("    uint64_t stream[{upper}_STREAM_WORDS];\n"),
            ", and starts its stream",
        ),
        None => Default::default(),
    };
    let self_test = facts.self_test.as_ref().map_or(String::new(), |_| {
        format!(
            "\n/* Checks that this chip gives the host's bits. Call it after {stem}_load. */\n\
             aid_status {stem}_self_test({stem}_state *state);\n"
        )
    });
    format!(
        "/* {MARK}, which replaces any change. {title} */
#ifndef {upper}_AID_H
#define {upper}_AID_H

#include \"aid.h\"

#ifdef __cplusplus
extern \"C\" {{
#endif

#define {upper}_FEATURES {features}
#define {upper}_LABELS {labels}
#define {upper}_NAME_BYTES {name_bytes} /* Room for the name of any label or input. */
#define {upper}_WORK_WORDS {work}
#define {upper}_SCHEMA_HASH {hash:#010x}u
{stream}
enum {stem}_label {{
{label_list}
}};

enum {stem}_input {{
{input_list}
}};

/* The model file. Words give it the alignment that it needs. */
extern const uint32_t {stem}_file[{words}];

/* All the RAM that the model uses. Give `&state.model` to the functions of aid.h. */
typedef struct {stem}_state {{
    aid_model model;
    uint32_t work[{upper}_WORK_WORDS];
{stream_memory}}} {stem}_state;

/* Checks and loads the model{starts}. */
aid_status {stem}_load({stem}_state *state);
{self_test}
#ifdef __cplusplus
}}
#endif

#endif
",
        title = facts.title(),
        work = features + 4 * labels,
        hash = model.schema_hash(),
        words = model.bytes().len() / 4,
        label_list = identifier::enumerators(&format!("{upper}_LABEL"), facts.labels),
        input_list = identifier::enumerators(&format!("{upper}_INPUT"), &facts.inputs),
    )
}

fn stream(window: &WindowInfo, upper: &str) -> String {
    let (channels, length, stride) = (window.channels, window.length, window.stride);
    let (trigger, advice) = trigger(window, "aid_restart");
    let push = match window.sample_type {
        "i32" => "int32_t, for aid_push_integers",
        _ => "floats, for aid_push",
    };
    let scales = scales(window).map_or(String::new(), |(advice, scales)| {
        format!(
            "\n/* {advice} */\n#define {upper}_SCALES {{ {}f }}\n",
            scales.join("f, ")
        )
    });
    format!(
        "
#define {upper}_CHANNELS {channels} /* A sample is so many {push}. */
#define {upper}_WINDOW {length}
#define {upper}_STRIDE {stride}
#define {upper}_RATE {rate:?}f /* Samples a second; 0 if training did not know. */
#define {upper}_STREAM_WORDS {words}

/* {advice} */
#define {upper}_TRIGGER AID_TRIGGER_{trigger}
{scales}",
        rate = window.rate.unwrap_or(0.0),
        words = window.ram_bytes / size_of::<u64>(),
        advice = advice.replace('\n', "\n * "),
        trigger = trigger.to_shouty_snake_case(),
    )
}

fn source(facts: &Facts<'_>, stem: &str, target: &str) -> String {
    let (upper, weights) = (stem.to_uppercase(), facts.model.weights());
    let (words, _) = facts.model.bytes().as_chunks();
    let start = facts.window.as_ref().map_or(String::new(), |window| {
        let suffix = match window.sample_type {
            "i32" => "_integers",
            _ => "",
        };
        format!(
            "    if (status == AID_OK) {{
        status = aid_start{suffix}(&state->model, state->stream, {upper}_STREAM_WORDS);
    }}
"
        )
    });
    let self_test = facts.self_test.as_ref().map_or(String::new(), |words| {
        format!(
            "
static const uint32_t {stem}_cases[{count}] = {{
{cases}}};

aid_status {stem}_self_test({stem}_state *state)
{{
    return aid_self_test(state ? &state->model : NULL, {stem}_cases, {count});
}}
",
            count = words.len(),
            cases = hexadecimal(words.iter().copied()),
        )
    });
    format!(
        "/* {MARK}, which replaces any change. */
#include \"{stem}.h\"

{guards}aid_status {stem}_load({stem}_state *state)
{{
    aid_status status = AID_ERROR_NULL;
    if (state) {{
        status = aid_load(&state->model, &aid_engine_{weights}, {stem}_file, sizeof {stem}_file,
                          state->work, {upper}_WORK_WORDS);
    }}
{start}    return status;
}}

const uint32_t {stem}_file[{count}] = {{
{file}}};
{self_test}",
        count = words.len(),
        guards = guards(facts, target),
        file = hexadecimal(words.iter().copied().map(u32::from_le_bytes)),
    )
}

fn cmake(stem: &str, library: &Library) -> String {
    let (target, library) = (&library.target, library.name);
    format!(
        "# {MARK}, which replaces any change.
{BUILT_FOR}{target}
#
#   include(path/to/{stem}.cmake)
#   target_link_libraries(my_firmware PRIVATE aid::{stem})

# Every model of a program shares the first one's library.
if(NOT TARGET aid_runtime)
  add_library(aid_runtime STATIC IMPORTED GLOBAL)
  set_target_properties(aid_runtime PROPERTIES
    IMPORTED_LOCATION \"${{CMAKE_CURRENT_LIST_DIR}}/{library}\")
endif()

if(NOT TARGET aid::{stem})
  add_library(aid_model_{stem} STATIC \"${{CMAKE_CURRENT_LIST_DIR}}/{stem}.c\")
  add_library(aid::{stem} ALIAS aid_model_{stem})
  target_include_directories(aid_model_{stem} PUBLIC \"${{CMAKE_CURRENT_LIST_DIR}}\")
  target_link_libraries(aid_model_{stem} PUBLIC aid_runtime)
  # The source is valid C++ too, so a project need not enable C.
  if(NOT CMAKE_C_COMPILER_LOADED)
    set_source_files_properties(\"${{CMAKE_CURRENT_LIST_DIR}}/{stem}.c\" PROPERTIES LANGUAGE CXX)
  endif()
endif()
"
    )
}
