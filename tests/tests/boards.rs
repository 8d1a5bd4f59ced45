//! The whole runtime on every board: no panic, no allocation, and the host's bits.

use aid_tests::board::{table, toolchain};
use aid_tests::{Desk, golden};
use aid_toolchain::{Elf, Harness, Qemu};
use aid_trainer::device::Board;
use aid_trainer::model::{Model, Part};

const EVERYTHING: &str = include_str!("../firmware/everything.rs");

/// Ways to train, each with a part of the runtime that its model must need.
const RECIPES: &[(&str, Option<Part>)] = &[
    ("--method br", Some(Part::Independent)),
    ("--method aid", Some(Part::Or)),
    ("--aggregate and", Some(Part::And)),
    ("--aggregate h2", Some(Part::Dependent)),
    ("--aggregate blend", Some(Part::Blend)),
    ("--repeat", Some(Part::Repeated)),
    ("--prune 0.3", Some(Part::Pruned)),
    ("--fill-missing", Some(Part::Fills)),
    ("--max-false-alarms 0.01", None),
    ("--optimize f1", None),
    ("--optimize jaccard", None),
    ("--optimize hamming", None),
    ("--optimize zero_one", None),
    ("--optimize macro_f1", None),
];

const FLOAT_RECIPES: &[(&str, Option<Part>)] = &[
    ("--method aid-p", Some(Part::Probabilities)),
    ("--basis 12", Some(Part::Basis)),
];

/// Only the panic handler has this text, and the linker drops it unless something can panic.
fn can_panic(elf: &Elf) -> bool {
    let text = b"the firmware panicked";
    let named = elf
        .symbols()
        .iter()
        .any(|symbol| symbol.name.contains("panic"));
    named || elf.bytes().windows(text.len()).any(|bytes| bytes == text)
}

/// That it links at all shows that nothing allocates: there is no allocator.
#[test]
fn on_every_board_the_runtime_cannot_panic_or_allocate_and_gives_the_hosts_bits() {
    let cases = cases();
    let input: Vec<u8> = cases.iter().flat_map(|case| case.input.clone()).collect();
    let include = |name| {
        format!(
            "aid_runtime::include_model!({:?}).file().bytes()",
            golden::file(name)
        )
    };
    let in_flash = golden::EXPANDED.map(include).join(", ");
    let program = EVERYTHING.replace("= &[];", &format!("= &[{in_flash}];"));
    for &board in Board::ALL {
        let elf = Harness::new(program.clone())
            .build(&toolchain(), board)
            .unwrap();
        assert!(!can_panic(&elf), "on {board}");
        for part in [
            "Spectrum",
            "Accumulator",
            "finish_list",
            "expansion",
            "exclusion",
        ] {
            let linked = elf
                .symbols()
                .iter()
                .any(|symbol| symbol.name.contains(part));
            assert!(linked, "the search has not seen {part} on {board}");
        }

        let output = Qemu::new(board, &elf).input(&input).run().unwrap();
        let mut rest = output.as_slice();
        for Case { flags, answers, .. } in &cases {
            let given = rest.split_off(..answers.len());
            assert!(given == Some(answers), "{flags} differs on {board}");
        }
    }
}

#[test]
fn the_check_finds_a_panic_and_an_allocation() {
    let program = |body: &str| {
        Harness::new(format!(
            "#![no_std]\n#![no_main]\nuse core::hint::black_box;\n\
             #[harness::entry]\nfn main() -> ! {{ {body}; harness::exit(0) }}"
        ))
    };
    for board in [Board::Microbit, Board::Virt] {
        let indexing = program("black_box([1, 2, 3][black_box(1)])");
        assert!(can_panic(&indexing.build(&toolchain(), board).unwrap()));
    }
    let boxing = program("extern crate alloc; black_box(alloc::boxed::Box::new(1))");
    let refusal = boxing.build(&toolchain(), Board::Microbit).unwrap_err();
    assert!(
        refusal.to_string().contains("no global memory allocator"),
        "{refusal}"
    );
}

/// A model with rows for the firmware, and what the host answers to them.
struct Case {
    flags: String,
    input: Vec<u8>,
    answers: Vec<u8>,
}

fn cases() -> Vec<Case> {
    let desk = Desk::default();
    let csv = table(150, 7, 5, |x| x.to_string());
    desk.write("t.csv", &csv);
    // In this table each example has exactly one label, which favours the rules for label sets.
    desk.write("one.csv", with_one_label(&csv));

    let mut recipes = Vec::new();
    for weights in ["f32", "i16", "i8"] {
        let only_floats = FLOAT_RECIPES.iter().filter(|_| weights == "f32");
        for &(flags, part) in RECIPES.iter().chain(only_floats) {
            recipes.push((format!("t.csv --weights {weights} {flags}"), part));
        }
        for (measure, part) in [("zero_one", Part::BestKnown), ("jaccard", Part::AtLeastOne)] {
            let flags = format!("one.csv --weights {weights} --optimize {measure}");
            recipes.push((flags, Some(part)));
        }
    }
    let case = |(flags, part): (String, Option<Part>)| {
        desk.run(&format!("train {flags} --labels last:5 --c 1 -o m.aid"));
        let model = Model::open(desk.path("m.aid")).unwrap();
        let parts = model.parts();
        assert!(
            part.is_none_or(|part| parts.contains(&part)),
            "{flags}: {parts:?}"
        );
        replay(&model, &rows(&model, &csv), flags)
    };
    let kept = |name: &str| replay(&golden::open(name), &golden::rows(name), name.into());
    let trained = recipes.into_iter().map(case);
    let in_flash = golden::EXPANDED
        .into_iter()
        .zip(0_u32..)
        .map(|(name, index)| {
            let (mut case, length) = (kept(name), golden::open(name).bytes().len());
            case.input.drain(8..8 + length);
            case.input[..4].copy_from_slice(&index.to_le_bytes());
            case
        });
    trained
        .chain(golden::DECISIONS.map(kept))
        .chain(in_flash)
        .collect()
}

fn features(line: &str) -> Vec<f32> {
    let cells = line.split(',').take(7);
    cells.map(|cell| cell.parse().unwrap()).collect()
}

/// The same features, labelled with the largest of the first five.
fn with_one_label(csv: &str) -> String {
    let (header, rows) = csv.split_once('\n').unwrap();
    let relabel = |line: &str| {
        let x = features(line);
        let largest = x[..5].iter().copied().fold(f32::MIN, f32::max);
        let labels = x[..5].iter().map(|&x| f32::from(x == largest));
        let cells: Vec<_> = x
            .iter()
            .copied()
            .chain(labels)
            .map(|x| x.to_string())
            .collect();
        cells.join(",") + "\n"
    };
    format!("{header}\n") + &rows.lines().map(relabel).collect::<String>()
}

fn rows(model: &Model, csv: &str) -> Vec<Vec<f32>> {
    let mut rows: Vec<_> = csv.lines().skip(1).take(40).map(features).collect();
    // Far outside the training range, and so small that a product is subnormal.
    rows.extend([vec![1e6; 7], vec![-1e6; 7], vec![1e-38; 7]]);
    if model.parts().contains(&Part::Fills) {
        rows[0][3] = f32::NAN;
    }
    rows
}

fn replay(model: &Model, rows: &[Vec<f32>], flags: String) -> Case {
    let bytes = |words: &[u32]| {
        words
            .iter()
            .flat_map(|w| w.to_le_bytes())
            .collect::<Vec<_>>()
    };
    let mut input = bytes(&[model.bytes().len() as u32, rows.len() as u32]);
    input.extend(model.bytes());
    let (mut predictor, mut answers) = (model.predictor(), Vec::new());
    for row in rows {
        input.extend(row.iter().flat_map(|x| x.to_le_bytes()));
        let said = predictor.predict(row).unwrap();
        answers.extend(bytes(said.sum_bits()));
        for (label, tag) in said.tags().enumerate() {
            answers.extend(bytes(&[tag.into(), said.probability(label).to_bits()]));
        }
    }
    Case {
        flags,
        input,
        answers,
    }
}
