//! One model as plain C, in a folder that each ecosystem takes as a library.
//!
//! The C itself is in `firmware/c99`. This module gives it the model's numbers, and drops what the
//! model does not use.

mod given;
mod prediction;
mod stream;
mod template;

use std::fs;
use std::path::Path;

use aid_toolchain::Board;
use include_dir::{Dir, include_dir};

use self::given::{Given, literal};
use super::facts::Facts;
use super::{ExportError, MARK, identifier};
use crate::cost::Footprint;

static FILES: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/firmware/c99");

/// The files that describe the whole folder.
const MANIFESTS: [&str; 5] = [
    "CMakeLists.txt",
    "library.properties",
    "library.json",
    "idf_component.yml",
    "zephyr/module.yml",
];

/// The path and text of each file, for a model called `stem` that joins any others in `folder`.
pub(super) fn sources(
    facts: &Facts<'_>,
    stem: &str,
    folder: &Path,
) -> Result<Vec<(String, String)>, ExportError> {
    let mut given = Given::new(stem);
    prediction::describe(facts.model, &mut given)?;
    stream::describe(facts, &mut given)?;
    describe_names(facts, &mut given);
    describe_folder(folder, &mut given);
    given.value("TITLE", facts.title());
    given.uses("SELF_TEST", facts.self_test.is_some());
    // The first word ties the cases to a model file, and here the two cannot come apart.
    given.words("cases", facts.self_test.as_ref().map_or(&[], |it| &it[1..]));

    let own = [
        (format!("{stem}.h"), "source/model.h"),
        (format!("{stem}.c"), "source/model.c"),
        (format!("{stem}.cmake"), "model.cmake"),
        (
            format!("examples/{stem}_tags/{stem}_tags.ino"),
            "sketch.ino",
        ),
    ];
    let own = own.map(|(name, path)| (name, template::fill(&FILES, path, &given)));
    let manifest = |name: &str| template::fill(&FILES, &format!("package/{name}"), &given);
    let manifests = MANIFESTS.map(|name| (name.to_owned(), manifest(name)));
    Ok(own.into_iter().chain(manifests).collect())
}

/// The Rust runtime's, with the flash of the self-test. For a small table, the C's state and frames
/// can take a few words more.
pub(super) fn footprints(facts: &Facts<'_>) -> Vec<(Board, Footprint)> {
    const SELF_TEST_CODE: u64 = 512;
    const SPARE_RAM: u64 = 64;
    let cases = facts.self_test.as_deref().map(size_of_val);
    let on = |board| {
        let mut footprint = Footprint::of(facts.model, board);
        footprint.flash_bytes += cases.map_or(0, |bytes| bytes as u64 + SELF_TEST_CODE);
        footprint.ram_bytes += SPARE_RAM;
        (board, footprint)
    };
    [Board::Microbit, Board::Mps2An386].map(on).into()
}

fn describe_names(facts: &Facts<'_>, given: &mut Given) {
    for (kind, names) in [("label", facts.labels), ("input", &facts.inputs)] {
        let prefix = format!("{}_{kind}", given.stem).to_uppercase();
        let constants = identifier::enumerators(&prefix, names);
        given.table(&format!("{kind}_constants"), constants + "\n");
        let line = |name: &String| format!("        {},\n", literal(name));
        given.table(&format!("{kind}_names"), names.iter().map(line).collect());
    }
}

fn describe_folder(folder: &Path, given: &mut Given) {
    let earlier = |entry: fs::DirEntry| {
        let name = entry.file_name().into_string().ok()?;
        let stem = name.strip_suffix(".cmake")?;
        let text = fs::read_to_string(entry.path()).ok()?;
        let is_plain = text.starts_with(&format!("# {MARK} for plain C"));
        (is_plain && folder.join(format!("{stem}.c")).exists()).then(|| stem.to_owned())
    };
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut models = Vec::from_iter(entries.filter_map(earlier).chain([given.stem.clone()]));
    models.sort();
    models.dedup();
    let files = |end: &str| Vec::from_iter(models.iter().map(|stem| format!("{stem}.{end}")));
    given.value("NAME", given.stem.clone());
    given.value("LIBRARY", &models[0]);
    given.value("MODELS", models.join(" "));
    given.value("SOURCES", files("c").join(" "));
    given.value("HEADERS", files("h").join(","));
}
