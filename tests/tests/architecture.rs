//! The rules of docs/architecture.md that the compiler does not check.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use aid_tests::checkout;

/// The names from a crate's root down to a module or an item.
type Names = Vec<String>;

/// The code of each module below `folder`, without its comments and tests.
fn modules(folder: &Path, parent: &[String]) -> BTreeMap<Names, String> {
    let mut all = BTreeMap::new();
    for path in fs::read_dir(folder).unwrap().map(|it| it.unwrap().path()) {
        let stem = path.file_stem().unwrap().to_str().unwrap();
        let names = match stem {
            "tests" | "bin" => continue,
            "lib" | "main" | "mod" => parent.to_vec(),
            _ => [parent, &[stem.to_owned()]].concat(),
        };
        if path.is_dir() {
            all.extend(modules(&path, &names));
        } else if path.extension().is_some_and(|end| end == "rs") {
            let text = fs::read_to_string(&path).unwrap();
            let product = text.split("#[cfg(test)]\nmod tests {").next().unwrap();
            let code = product
                .lines()
                .filter(|line| !line.trim_start().starts_with("//"));
            all.insert(names, code.collect::<Vec<_>>().join("\n"));
        }
    }
    all
}

/// Takes a path off the start of `text`. One with braces stands for several.
fn paths(text: &mut &str) -> Vec<Names> {
    if let Some(rest) = text.strip_prefix('{') {
        let mut all = Vec::new();
        *text = rest.trim_start();
        while !text.starts_with('}') {
            all.extend(paths(text));
            *text = text[text.find([',', '}']).unwrap()..]
                .trim_start_matches(',')
                .trim_start();
        }
        *text = &text[1..];
        return all;
    }
    let end = text.find(|c: char| !c.is_alphanumeric() && c != '_');
    let (name, rest) = text.split_at(end.unwrap_or(text.len()));
    *text = rest.strip_prefix("::").unwrap_or(rest);
    let tails = if rest.starts_with("::") {
        paths(text)
    } else {
        vec![Vec::new()]
    };
    (tails
        .into_iter()
        .map(|tail| [vec![name.to_owned()], tail].concat()))
    .collect()
}

/// All that `module` names through `crate`, `super` or `use`, from the crate's root.
fn imports(module: &Names, code: &str) -> Vec<Names> {
    let starts = ["crate::", "super::", "use "]
        .iter()
        .flat_map(|start| code.match_indices(start));
    let starts = starts.filter(|&(at, _)| !code[..at].ends_with([':', '$', '_']));
    let found = starts.flat_map(|(at, _)| paths(&mut code[at..].trim_start_matches("use ")));
    let absolute = |path: Names| {
        path.into_iter().fold(module.clone(), |mut names, name| {
            match name.as_str() {
                "crate" => names.clear(),
                "super" => drop(names.pop()),
                "self" => {}
                _ => names.push(name),
            }
            names
        })
    };
    found.map(absolute).collect()
}

/// Pairs of modules with one parent, of which the first uses the second, and that lie on a cycle.
fn cycles(modules: &BTreeMap<Names, String>) -> BTreeSet<(Names, Names)> {
    let imports: BTreeMap<_, _> = modules
        .iter()
        .map(|(own, code)| (own, imports(own, code)))
        .collect();
    // The module that defines an item, which another may only pass on.
    let home = |mut path: Names| loop {
        let depth = (0..=path.len())
            .rfind(|&n| modules.contains_key(&path[..n]))
            .unwrap();
        let (module, item) = (path[..depth].to_vec(), path.get(depth));
        let is_source = |other: &&Names| {
            other.last() == item && other.len() > depth + 1 && other.starts_with(&module)
        };
        match imports[&module].iter().find(is_source) {
            Some(source) if modules.contains_key(&source[..=depth]) => path = source.clone(),
            _ => break module,
        }
    };
    let mut edges = BTreeSet::new();
    for (&from, targets) in &imports {
        for to in targets.iter().cloned().map(home) {
            let fork = from.iter().zip(&to).position(|(a, b)| a != b);
            edges.extend(fork.map(|n| (from[..=n].to_vec(), to[..=n].to_vec())));
        }
    }
    // An edge from a module that nothing uses, or to one that uses nothing, is on no cycle.
    loop {
        let (users, used): (BTreeSet<_>, BTreeSet<_>) = edges.iter().cloned().unzip();
        let before = edges.len();
        edges.retain(|(from, to)| used.contains(from) && users.contains(to));
        if edges.len() == before {
            return edges;
        }
    }
}

#[test]
fn imports_point_one_way() {
    for folder in ["runtime/src", "toolchain/src", "trainer/src"] {
        let found = cycles(&modules(&checkout().join(folder), &[]));
        assert!(found.is_empty(), "{folder}: {found:?}");
    }
}

#[test]
fn a_cycle_is_found_through_a_name_that_a_parent_passes_on() {
    let count = |second: &str| {
        let files = [
            ("", "pub use a::{One, Two};"),
            ("a", "use crate::b::Three;"),
            ("b", second),
        ];
        let module = |(name, code): (&str, &str)| {
            (
                Vec::from_iter(name.split_terminator('/').map(String::from)),
                code.into(),
            )
        };
        cycles(&files.map(module).into()).len()
    };
    assert_eq!(count("use std::fmt;"), 0);
    assert_eq!(count("use super::{Other, Two};"), 2);
}

fn is_command(module: &Names) -> bool {
    module.first().is_some_and(|name| name == "command")
}

#[test]
fn only_the_command_knows_its_flags() {
    for folder in ["runtime/src", "trainer/src"] {
        for (module, code) in modules(&checkout().join(folder), &[]) {
            let after_dashes = code.split("--").skip(1);
            let words =
                after_dashes.map(|rest| rest.split(|c: char| !c.is_ascii_lowercase()).next());
            // These two are Cargo's and rustc's.
            let flags: Vec<_> = words
                .flatten()
                .filter(|word| !["", "release", "print"].contains(word))
                .collect();
            // The released `OptionsError` holds an option's name as the command line spells it.
            assert!(
                flags.is_empty() || module == ["train", "options"] || is_command(&module),
                "{module:?}: {flags:?}"
            );
        }
    }
}

#[test]
fn only_the_command_is_hidden_and_it_uses_nothing_that_is() {
    for (module, code) in modules(&checkout().join("trainer/src"), &[]) {
        let code = code.replace("#[doc(hidden)]\npub mod command;", "");
        assert!(!code.contains("doc(hidden)"), "{module:?}");
        assert!(
            !(is_command(&module) && code.contains("internal::")),
            "{module:?}"
        );
    }
}
