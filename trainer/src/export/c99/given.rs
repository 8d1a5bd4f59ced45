//! What the C files are told of a model.

use std::collections::HashMap;
use std::fmt::Display;

use crate::export::facts::hexadecimal;

pub(super) struct Given {
    /// What takes the place of `model` in each name.
    pub stem: String,
    /// For `#if USES_NAME`. A name that is absent is false.
    pub conditions: HashMap<String, bool>,
    /// For `GIVEN_NAME`.
    pub values: HashMap<&'static str, String>,
    /// For `#include "name.inc"`.
    pub tables: HashMap<String, String>,
}

impl Given {
    pub fn new(stem: &str) -> Self {
        Self {
            stem: stem.to_owned(),
            conditions: HashMap::new(),
            values: HashMap::new(),
            tables: HashMap::new(),
        }
    }

    /// A condition holds once anything has said so.
    pub fn uses(&mut self, name: &str, holds: bool) {
        *self.conditions.entry(name.to_owned()).or_default() |= holds;
    }

    pub fn value(&mut self, name: &'static str, value: impl Display) {
        self.values.insert(name, value.to_string());
    }

    pub fn word(&mut self, name: &'static str, word: u32) {
        self.value(name, format!("UINT32_C({word:#010x})"));
    }

    pub fn table(&mut self, name: &str, lines: String) {
        // C has no empty array.
        let lines = Some(lines).filter(|lines| !lines.is_empty());
        (self.tables).insert(name.to_owned(), lines.unwrap_or("    0,\n".into()));
    }

    pub fn words(&mut self, name: &str, words: &[u32]) {
        self.table(name, hexadecimal(words.iter().copied()));
    }

    pub fn numbers(&mut self, name: &str, numbers: impl IntoIterator<Item: Display>) {
        let numbers = Vec::from_iter(numbers.into_iter().map(|number| format!("{number},")));
        let line = |numbers: &[String]| format!("    {}\n", numbers.join(" "));
        self.table(name, numbers.chunks(16).map(line).collect());
    }

    /// A table of structs, from the fields of each.
    pub fn records(&mut self, name: &str, records: impl IntoIterator<Item = String>) {
        let line = |fields| format!("    {{{fields}}},\n");
        self.table(name, records.into_iter().map(line).collect());
    }
}

/// Numbers between braces.
pub(super) fn braced(numbers: &[impl ToString]) -> String {
    let numbers = Vec::from_iter(numbers.iter().map(ToString::to_string));
    format!("{{{}}}", numbers.join(", "))
}

/// A C string of exactly these bytes, whatever the compiler's character set.
pub(super) fn literal(text: &str) -> String {
    let byte = |byte: u8| match byte {
        // Question marks could be a trigraph.
        b'"' | b'\\' | b'?' => format!("\\{}", char::from(byte)),
        b' '..=b'~' => char::from(byte).into(),
        _ => format!("\\{byte:03o}"),
    };
    format!("\"{}\"", text.bytes().map(byte).collect::<String>())
}
