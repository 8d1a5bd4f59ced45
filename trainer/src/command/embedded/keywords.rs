//! Turns keywords into a command line, for the command's own parser.

use std::ffi::{OsStr, OsString};
use std::num::NonZeroUsize;

use clap::{Arg, ArgAction, Args, Command};

use super::job::Failure;
use crate::command::flags::usage;
use crate::output::escape::quoted;

/// The flags that only say how to print.
const OF_PRINTING: [&str; 2] = ["json", "format"];

/// The value of a keyword.
pub enum Keyword {
    /// For a flag without a value.
    Switch(bool),
    /// As it would be typed.
    Text(OsString),
    /// For a flag that takes several values, or may be repeated.
    List(Vec<OsString>),
}

pub(super) struct Line {
    command: Command,
    words: Vec<OsString>,
}

impl Line {
    pub fn of<A: Args>() -> Self {
        let command = A::augment_args(Command::new("aid").no_binary_name(true));
        let words = Vec::new();
        Self { command, words }
    }

    pub fn without_need_of(mut self, flag: &str) -> Self {
        self.command = self.command.mut_arg(flag, |arg| arg.required(false));
        self
    }

    /// Adds the flag once for each value.
    pub fn flag(mut self, long: &str, values: impl IntoIterator<Item: AsRef<OsStr>>) -> Self {
        for value in values {
            // After `=`, no value is taken for another flag.
            let mut word = OsString::from(format!("--{long}="));
            word.push(value);
            self.words.push(word);
        }
        self
    }

    pub fn keywords(mut self, keywords: Vec<(String, Keyword)>) -> Result<Self, Failure> {
        for (name, value) in keywords {
            let long = name.replace('_', "-");
            let is_meant = |arg: &&Arg| {
                let aliases = arg.get_all_aliases().unwrap_or_default();
                (arg.get_long() == Some(&long) || aliases.contains(&&*long))
                    && !OF_PRINTING.contains(&&*long)
            };
            let Some(arg) = self.command.get_arguments().find(is_meant) else {
                return Err(Failure::UnknownKeyword(name));
            };
            let values = match (value, arg.get_action().takes_values()) {
                (Keyword::Switch(on), false) => {
                    self.words.extend(on.then(|| format!("--{long}").into()));
                    continue;
                }
                (Keyword::Switch(_), true) => return Err(misuse(&name, "a value, and no boolean")),
                (_, false) => return Err(misuse(&name, "a boolean")),
                (Keyword::Text(text), true) => vec![text],
                (Keyword::List(items), true) => spelled(arg, items),
            };
            self = self.flag(&long, values);
        }
        Ok(self)
    }

    /// The flags with these positional values, and the number of threads that they ask for or 0.
    pub fn parse<A: Args>(
        mut self,
        positional: impl IntoIterator<Item: Into<OsString>>,
    ) -> Result<(A, usize), Failure> {
        self.words.push("--".into());
        self.words.extend(positional.into_iter().map(Into::into));
        let parsed = || {
            let matches = self.command.try_get_matches_from(self.words)?;
            let threads = matches.try_get_one::<NonZeroUsize>("threads");
            let threads = threads.ok().flatten().map_or(0, |count| count.get());
            anyhow::Ok((A::from_arg_matches(&matches)?, threads))
        };
        Ok(parsed()?)
    }
}

fn misuse(keyword: &str, wanted: &str) -> Failure {
    usage(format!("{} takes {wanted}", quoted(keyword))).into()
}

/// The values with which a flag is given a list.
fn spelled(arg: &Arg, items: Vec<OsString>) -> Vec<OsString> {
    if items.is_empty() {
        items
    } else if arg.get_value_names().is_some_and(|it| it == ["COLUMNS"]) {
        let quote =
            |name: &OsString| format!("\"{}\"", name.to_string_lossy().replace('"', "\"\""));
        vec![Vec::from_iter(items.iter().map(quote)).join(",").into()]
    } else if matches!(arg.get_action(), ArgAction::Append) {
        items
    } else {
        vec![items.join(OsStr::new(","))]
    }
}
