//! Holds `aid.h` to the Rust side: a C compiler is shown the header, then the same things declared
//! from their Rust types, and must find no conflict. No name may be on one side alone.

use std::collections::BTreeSet;
use std::ffi::c_void;
use std::fmt::Debug;
use std::io::Write;
use std::mem::offset_of;
use std::process::{Command, Stdio};

use super::engine::Engine;
use super::functions::*;
use super::info::{Info, Samples};
use super::pointer::{MODEL_WORDS, Model};
use super::state::{LabelState, Window, fault_code};
use super::status::ERRORS;
use crate::stream::{FaultKind, Trigger};
use crate::{MISSING, WeightType};

const HEADER: &str = include_str!("aid.h");

/// A type that C has too.
trait Spelled {
    fn spelled() -> String;
}

macro_rules! spell {
    ($($rust:ty => $c:literal),*) => {$(
        impl Spelled for $rust {
            fn spelled() -> String {
                $c.into()
            }
        }
    )*};
}

// `byte` is a macro, as `char` is one of these two and differs by platform.
spell!(i8 => "char", u8 => "byte", i32 => "int32_t", u32 => "uint32_t", u64 => "uint64_t");
spell!(usize => "size_t", f32 => "float", bool => "bool", c_void => "void");
spell!(Engine => "aid_engine", Info => "aid_info", Model => "aid_model", Window => "aid_window");

impl<T: Spelled> Spelled for *const T {
    fn spelled() -> String {
        format!("const {} *", T::spelled())
    }
}

impl<T: Spelled> Spelled for *mut T {
    fn spelled() -> String {
        format!("{} *", T::spelled())
    }
}

macro_rules! spell_function {
    ($($argument:ident)*) => {
        impl<R: Spelled, $($argument: Spelled),*> Spelled for unsafe extern "C" fn($($argument),*) -> R {
            fn spelled() -> String {
                format!("{} NAME({})", R::spelled(), [$($argument::spelled()),*].join(", "))
            }
        }
    };
}

spell_function!(A);
spell_function!(A B);
spell_function!(A B C);
spell_function!(A B C D);
spell_function!(A B C D E F);

fn type_of<T: Spelled>(_: &T) -> String {
    T::spelled()
}

macro_rules! functions {
    ($($name:ident($($hole:tt)*))*) => {[$(
        type_of(&($name as unsafe extern "C" fn($($hole)*) -> _)).replace("NAME", stringify!($name))
    ),*]};
}

/// Naming every field, as the pattern demands, gives the size of the struct and each field's place
/// and type.
macro_rules! fields {
    ($rust:ident { $($field:ident)* }) => {{
        let ($rust { $($field),* }, name) = ($rust::default(), $rust::spelled());
        let mut facts = vec![format!("sizeof({name}) == {}", size_of::<$rust>())];
        $(
            let (field, kind) = (stringify!($field), type_of(&$field));
            facts.push(format!("offsetof({name}, {field}) == {}", offset_of!($rust, $field)));
            facts.push(format!("_Generic((({name} *)0)->{field}, {kind}: 1, default: 0)"));
        )*
        facts
    }};
}

/// `AID_FAULT_OUT_OF_RANGE == 3` from `FAULT_`, `OutOfRange` and 3.
fn constant(prefix: &str, variant: impl Debug, value: impl Into<i64>) -> String {
    let mut name = format!("AID_{prefix}");
    for letter in format!("{variant:?}").chars() {
        if letter.is_uppercase() && !name.ends_with('_') {
            name.push('_');
        }
        name.push(letter.to_ascii_uppercase());
    }
    format!("{name} == {}", value.into())
}

fn facts() -> Vec<String> {
    let mut facts = vec![
        "AID_OK == 0".to_owned(),
        format!("AID_MISSING == {MISSING}"),
        format!("AID_FAULT_NONE == {}", fault_code(None)),
        format!("sizeof(aid_model) == {}", size_of::<[usize; MODEL_WORDS]>()),
        format!("_Alignof(aid_model) == {}", align_of::<usize>()),
    ];
    facts.extend(ERRORS.iter().map(|&it| constant("ERROR_", it, it as u8)));
    let weights = [WeightType::F32, WeightType::I16, WeightType::I8];
    facts.extend(weights.map(|it| constant("WEIGHTS_", it, it as u8)));
    let samples = [Samples::None, Samples::Float, Samples::Integer];
    facts.extend(samples.map(|it| constant("SAMPLES_", it, it as u8)));
    let triggers = [Trigger::NotNeeded, Trigger::Needed, Trigger::Unknown];
    facts.extend(triggers.map(|it| constant("TRIGGER_", it, it as u8)));
    let faults = [FaultKind::Missing, FaultKind::Stuck, FaultKind::OutOfRange];
    facts.extend(faults.map(|it| constant("FAULT_", it, fault_code(Some(it)))));
    use LabelState::*;
    facts.extend([Off, On, TurnedOff, TurnedOn].map(|it| constant("", it, it as u8)));
    facts.extend(fields!(Window { complete fault channel }));
    facts.extend(fields!(Info {
        bytes features labels work_words stream_words channels window stride rate schema_hash
        weights samples trigger
    }));
    facts
}

/// The Rust side, in C.
fn declarations() -> String {
    let functions = functions! {
        aid_status_text(_) aid_describe(_, _, _) aid_load(_, _, _, _, _, _)
        aid_label_name(_, _, _, _) aid_input_name(_, _, _, _) aid_self_test(_, _, _)
        aid_predict(_, _, _) aid_predict_integers(_, _, _) aid_tags(_, _, _)
        aid_probabilities(_, _, _) aid_sum_bits(_, _, _) aid_start(_, _, _)
        aid_unfamiliar(_, _, _, _) aid_unfamiliar_integers(_, _, _, _) aid_window_unfamiliar(_, _)
        aid_start_integers(_, _, _) aid_push(_, _, _, _) aid_push_integers(_, _, _, _)
        aid_states(_, _, _) aid_restart(_) aid_reset(_)
    };
    let assertions = facts().into_iter();
    let assertions = assertions.map(|fact| format!("_Static_assert({fact}, \"\")"));
    let lines = functions.into_iter().chain(assertions);
    lines.map(|line| line + ";\n").collect()
}

/// What the compiler has against the two together.
fn conflicts(header: &str) -> String {
    // Where Rust's `c_char` is `u8`, it cannot tell the two bytes apart, and nor may C.
    let byte = match std::ffi::c_char::MIN {
        0 => "#undef uint8_t\n#define uint8_t char\n#define byte char",
        _ => "#define byte uint8_t",
    };
    let includes = "#include <stdbool.h>\n#include <stddef.h>\n#include <stdint.h>";
    let source = format!("{includes}\n{byte}\n{header}{}", declarations());
    let mut cc = Command::new("cc");
    cc.args(["-std=c11", "-fsyntax-only", "-xc", "-"]);
    let cc = cc.stdin(Stdio::piped()).stderr(Stdio::piped());
    let mut cc = cc.spawn().expect("Rust links with cc");
    let mut pipe = cc.stdin.take().unwrap();
    pipe.write_all(source.as_bytes()).unwrap();
    drop(pipe);
    String::from_utf8_lossy(&cc.wait_with_output().unwrap().stderr).into()
}

fn words<'a>(text: &'a str, prefix: &str) -> BTreeSet<&'a str> {
    let words = text.split(|letter: char| !letter.is_alphanumeric() && letter != '_');
    let whole = words.filter(|word| word.starts_with(prefix) && !word.ends_with('_'));
    whole.collect()
}

#[test]
fn the_header_declares_every_function_struct_and_constant_as_rust_has_it() {
    assert_eq!(conflicts(HEADER), "");
}

#[test]
fn a_changed_argument_field_code_or_size_is_a_conflict() {
    let changes = [
        ("uint32_t *bits", "uint64_t *bits"),
        ("float rate", "uint32_t rate"),
        ("STUCK = 2", "STUCK = 4"),
        ("opaque[", "opaque[1"),
    ];
    for (old, new) in changes {
        assert_ne!(conflicts(&HEADER.replace(old, new)), "", "{new}");
    }
}

#[test]
fn no_name_is_on_one_side_alone() {
    let declarations = declarations();
    let mut constants = words(&declarations, "AID_");
    constants.insert("AID_H");
    assert_eq!(words(HEADER, "AID_"), constants);

    let mut checked = words(&declarations, "aid_");
    checked.extend(words(include_str!("engine.rs"), "aid_"));
    assert!(words(include_str!("functions.rs"), "aid_").is_subset(&checked));
    checked.insert("aid_status");
    assert_eq!(words(HEADER, "aid_"), checked);
}
