//! Turns the carried C into one model's.
//!
//! It does a preprocessor's work for what is ours: `#if USES_NAME`, `GIVEN_NAME` and includes. All
//! that depends on the user's compiler stays.

use std::collections::HashSet;

use include_dir::Dir;
use regex_lite::{Captures, Regex};

use super::given::Given;

pub(super) fn fill(files: &Dir<'_>, path: &str, given: &Given) -> String {
    let mut code = String::new();
    select(files, path, given, &mut code);
    if path.ends_with(".c") {
        code = without_unused(&code);
    }
    // In one pass and last, so that nothing in a user's names is taken for ours.
    let ours = r#"\n{3,}|#include "(\w+)\.inc"\n|GIVEN_([A-Z_]+)|\bmodel(_|\.h\b)|\bMODEL_"#;
    let replace = |found: &Captures<'_>| match [1, 2, 3].map(|group| found.get(group)) {
        [Some(table), ..] => given.tables[table.as_str()].clone(),
        [_, Some(value), _] => given.values[value.as_str()].clone(),
        [.., Some(end)] => format!("{}{}", given.stem, end.as_str()),
        _ if found[0].starts_with('\n') => "\n\n".to_owned(),
        _ => format!("{}_", given.stem.to_uppercase()),
    };
    pattern(ours).replace_all(&code, replace).into_owned()
}

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("it is a pattern")
}

/// An `#if` that is open.
#[derive(PartialEq)]
enum Branch {
    /// The user's compiler decides it.
    Theirs,
    Taken,
    /// No branch has been taken so far.
    Seeking,
    Passed,
}

/// Appends the lines of a file that our conditions leave, with those of the parts that it includes.
fn select(files: &Dir<'_>, path: &str, given: &Given, code: &mut String) {
    let text = files.get_file(path).and_then(|file| file.contents_utf8());
    let is_live = |branch: &Branch| matches!(branch, Branch::Theirs | Branch::Taken);
    let branch = |condition| match holds(condition, given) {
        true => Branch::Taken,
        false => Branch::Seeking,
    };
    let mut open = Vec::new();
    for line in text.expect("it is carried").lines() {
        let (directive, rest) = line.split_once(' ').unwrap_or((line, ""));
        match (directive, open.last_mut()) {
            ("#if", _) if rest.contains("USES_") => {
                open.push(branch(rest));
                continue;
            }
            ("#if" | "#ifdef" | "#ifndef", _) => open.push(Branch::Theirs),
            ("#elif" | "#else", Some(last)) if *last != Branch::Theirs => {
                *last = match last {
                    Branch::Seeking if rest.is_empty() => Branch::Taken,
                    Branch::Seeking => branch(rest),
                    _ => Branch::Passed,
                };
                continue;
            }
            _ => {}
        }
        if directive == "#endif" && open.pop() != Some(Branch::Theirs) || !open.iter().all(is_live)
        {
            continue;
        }
        let part = format!("source/{}", rest.trim_matches('"'));
        if directive == "#include" && part != "source/model.h" && files.contains(&part) {
            select(files, &part, given, code);
        } else {
            code.extend([line, "\n"]);
        }
    }
}

/// Of names joined by `||` and `&&`, each perhaps after a `!`.
fn holds(condition: &str, given: &Given) -> bool {
    let is_met = |term: &str| {
        let (sign, name) = term.split_once("USES_").expect("it is ours");
        given.conditions.get(name).is_some_and(|&holds| holds) == sign.is_empty()
    };
    (condition.split(" || ")).any(|terms| terms.split(" && ").all(is_met))
}

/// Drops each private function, table, type and macro that nothing uses. Each is a paragraph at the
/// left margin, and C declares before use, so one pass from the end finds them all.
fn without_unused(code: &str) -> String {
    let declared =
        r"^(?:#define (\w+)|(?:static|struct|union|typedef)\b[^(\[{=;]*?(\w+) ?[(\[{=;])";
    let (declared, comment) = (pattern(declared), pattern(r"(?s)/\*.*?\*/\n?"));
    let name = pattern(r#"(?:\.|->|")?\w+"#);
    let (mut used, mut kept, mut rest) = (HashSet::new(), Vec::new(), code);
    let starts = Vec::from_iter(pattern(r"\n\n+\S").find_iter(code).map(|it| it.end() - 1));
    for start in starts.into_iter().rev().chain([0]) {
        let paragraph;
        (rest, paragraph) = rest.split_at(start);
        let bare = comment.replace_all(paragraph, "");
        let own = (declared.captures(&bare)).and_then(|found| found.get(1).or(found.get(2)));
        if own.is_none_or(|own| used.contains(own.as_str())) {
            used.extend(name.find_iter(&bare).map(|it| it.as_str().to_owned()));
            kept.push(paragraph);
        }
    }
    let kept: String = kept.into_iter().rev().collect();
    kept.trim_end().to_owned() + "\n"
}
