//! Turns names from data into identifiers that are valid and distinct.

use std::collections::{HashMap, HashSet};

use heck::{ToShoutySnakeCase, ToSnakeCase, ToUpperCamelCase};

use crate::output::escape;

/// No module may have these names.
const KEYWORDS: &str = "abstract as async await become box break const continue crate do dyn else \
    enum extern false final fn for gen if impl in lib let loop macro main match mod move mut \
    override priv pub ref return self static struct super trait true try type typeof unsafe \
    unsized use virtual where while yield";

/// An export's folder is on the include path, where these would hide the system's own.
const HEADERS: &str = "alloca assert complex ctype dirent endian errno fcntl features fenv float \
    inttypes limits locale malloc math memory newlib poll pthread sched setjmp signal stdalign \
    stdarg stdatomic stdbool stddef stdint stdio stdlib string strings syslog termios threads time \
    uchar unistd wchar wctype";

/// What an export's files and C symbols are named after.
pub(super) fn stem(name: &str) -> String {
    let stem = ascii(name).to_snake_case();
    let mut taken = KEYWORDS.split(' ').chain(HEADERS.split(' '));
    if stem.is_empty() {
        "model".to_owned()
    } else if !starts_with_letter(&stem) || stem.split('_').next() == Some("aid") {
        format!("model_{stem}")
    } else if taken.any(|word| word == stem) {
        format!("{stem}_model")
    } else {
        stem
    }
}

/// The variants of the Rust enum `kind`, whose constant `ALL` they must not hide.
pub(super) fn variants(kind: &str, names: &[String]) -> Vec<String> {
    let variant = |name: &String| match ascii(name).to_upper_camel_case() {
        word if starts_with_letter(&word) && word != "Self" && word != "ALL" => word,
        word => format!("{kind}{word}"),
    };
    distinct(names.iter().map(variant).collect(), "")
}

/// The lines of a C enum with a constant for each name.
pub(super) fn enumerators(prefix: &str, names: &[String]) -> String {
    let constants = constants(prefix, names);
    let line = |(index, (constant, name)): (usize, (&String, &String))| {
        format!("    {constant} = {index} /* {} */", comment(name))
    };
    let lines: Vec<_> = constants.iter().zip(names).enumerate().map(line).collect();
    lines.join(",\n")
}

/// A name as it may stand in a C comment. A star could end that or start another, and question
/// marks could be a trigraph.
pub(super) fn comment(name: &str) -> String {
    escape::terminal(name).replace(['*', '?'], "_")
}

/// C's constants, each of which starts with `prefix`.
fn constants(prefix: &str, names: &[String]) -> Vec<String> {
    let constant = |name: &String| match ascii(name).to_shouty_snake_case() {
        word if word.is_empty() => prefix.to_owned(),
        word => format!("{prefix}_{word}"),
    };
    distinct(names.iter().map(constant).collect(), "_")
}

fn ascii(name: &str) -> String {
    deunicode::deunicode_with_tofu(name, " ")
}

fn starts_with_letter(word: &str) -> bool {
    word.starts_with(|first: char| first.is_ascii_alphabetic())
}

/// Numbers the second and later uses of a word, skipping numbers that would take another's word.
fn distinct(mut words: Vec<String>, separator: &str) -> Vec<String> {
    let mut taken: HashSet<String> = words.iter().cloned().collect();
    let mut uses = HashMap::new();
    for word in &mut words {
        let count = uses.entry(word.clone()).or_insert(0_usize);
        *count += 1;
        if *count > 1 {
            while !taken.insert(format!("{word}{separator}{count}")) {
                *count += 1;
            }
            *word = format!("{word}{separator}{count}");
        }
    }
    words
}
