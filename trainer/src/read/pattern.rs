//! Patterns that turn parts of a file's path into columns.

use std::fmt;
use std::path::{Component, Path};
use std::str::FromStr;

use regex_lite::Regex;

use super::word::as_seen;

/// A pattern such as `{speaker}/{digit}_*.wav`. Each `{name}` becomes a column, and takes as little
/// as it can. `*` takes as much as it can. Neither crosses a `/`.
#[derive(Clone, Debug)]
pub struct PathPattern {
    text: String,
    names: Vec<String>,
    regex: Regex,
}

/// Text that is no [`PathPattern`].
#[derive(Clone, Debug, thiserror::Error)]
#[error(
    "expected a pattern such as `{{kind}}/*.wav`, with a name of its own in each pair of braces"
)]
#[non_exhaustive]
pub struct InvalidPathPattern;

impl PathPattern {
    pub(super) fn names(&self) -> &[String] {
        &self.names
    }

    /// How many folders and files deep a path that matches is.
    pub(super) fn depth(&self) -> usize {
        self.text.split('/').count()
    }

    /// What stands for each name, if all of `path` matches.
    pub(super) fn values(&self, path: &str) -> Option<Vec<String>> {
        let found = self.regex.captures(path)?;
        found
            .iter()
            .skip(1)
            .map(|it| Some(it?.as_str().into()))
            .collect()
    }
}

/// The names of a path's folders and file, as they look.
pub(super) fn components(path: &Path) -> Vec<String> {
    let name = |component| match component {
        Component::Normal(name) => Some(as_seen(&name.to_string_lossy())),
        _ => None,
    };
    path.components().filter_map(name).collect()
}

impl FromStr for PathPattern {
    type Err = InvalidPathPattern;

    fn from_str(text: &str) -> Result<Self, InvalidPathPattern> {
        let text = as_seen(text).replace('\\', "/");
        let text = text.trim_start_matches("./");
        let (mut names, mut regex, mut rest) = (Vec::new(), String::from("^"), text);
        while let Some(mark) = rest.find(['{', '}', '*']) {
            regex += &regex_lite::escape(&rest[..mark]);
            if let Some(after) = rest[mark..].strip_prefix('*') {
                (regex, rest) = (regex + "[^/]*", after);
                continue;
            }
            let braced = rest[mark..]
                .strip_prefix('{')
                .and_then(|it| it.split_once('}'));
            let (name, after) = braced.ok_or(InvalidPathPattern)?;
            let name = name.trim().to_owned();
            if name.is_empty() || name.contains(['{', '/']) || names.contains(&name) {
                return Err(InvalidPathPattern);
            }
            names.push(name);
            (regex, rest) = (regex + "([^/]+?)", after);
        }
        regex = regex + &regex_lite::escape(rest) + "$";
        Ok(Self {
            text: text.into(),
            names,
            regex: Regex::new(&regex).map_err(|_| InvalidPathPattern)?,
        })
    }
}

impl fmt::Display for PathPattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

impl PartialEq for PathPattern {
    fn eq(&self, other: &Self) -> bool {
        self.text == other.text
    }
}
