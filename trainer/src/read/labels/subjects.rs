//! Finds the recording that a file of spans is named after, or that a table names.

use std::collections::HashMap;
use std::path::Path;

use crate::read::pattern::components;

/// What may follow a recording's name in that of its spans.
const SUFFIXES: [&str; 6] = ["label", "annot", "span", "event", "table", "selection"];

/// The recordings and their folders, by their names with and without the ending.
pub(super) struct Index(HashMap<String, Vec<(usize, Vec<String>)>>);

impl Index {
    pub fn of(recordings: &[&Path]) -> Self {
        let mut by_name = HashMap::<_, Vec<_>>::new();
        for (index, path) in recordings.iter().enumerate() {
            let (folders, name) = split(&std::path::absolute(path).unwrap_or_default());
            let mut keys = vec![&name, stem(name.strip_suffix(".gz").unwrap_or(&name))];
            keys.dedup();
            for key in keys {
                by_name
                    .entry(key.into())
                    .or_default()
                    .push((index, folders.clone()));
            }
        }
        Self(by_name)
    }

    /// The recording of each name, if it has one. Where `a/x.txt` and `b/x.txt` both fit `a/x.wav`,
    /// only the first is about it.
    pub fn owners(&self, names: &[&Path]) -> Vec<Option<usize>> {
        let claims = Vec::from_iter(
            names
                .iter()
                .map(|name| Some((self.find(name)?, name.parent()))),
        );
        let mut rivals = HashMap::<_, Vec<_>>::new();
        for &((owner, likeness), folder) in claims.iter().flatten() {
            rivals.entry(owner).or_default().push((likeness, folder));
        }
        let upheld = |((owner, likeness), folder)| {
            let yields = |&(theirs, other): &(usize, _)| theirs < likeness || other == folder;
            rivals[&owner].iter().all(yields).then_some(owner)
        };
        claims.iter().map(|claim| claim.and_then(upheld)).collect()
    }

    /// `x.wav` for `x`, `x.txt`, `x_labels.txt` and `x.Table.1.selections.txt`, and in how many
    /// folders the two paths agree. Of several, it is the one that agrees most.
    fn find(&self, path: &Path) -> Option<(usize, usize)> {
        let (folders, name) = split(path);
        // Label Studio puts eight hex digits before the name of an upload.
        let is_tag = |tag: &str| tag.len() == 8 && tag.bytes().all(|it| it.is_ascii_hexdigit());
        let uploaded = name.split_once('-').filter(|(tag, _)| is_tag(tag));
        let mut names = [name.as_str()].into_iter().chain(uploaded.map(|it| it.1));
        let candidates = names.find_map(|name| {
            let has_suffix = |&(end, _): &(usize, _)| {
                let rest = name[end + 1..].to_lowercase();
                SUFFIXES.iter().any(|it| rest.starts_with(it))
            };
            let shorter = name.rmatch_indices(['.', '_', '-']).filter(has_suffix);
            let mut keys = [name, stem(name)]
                .into_iter()
                .chain(shorter.map(|(end, _)| &name[..end]));
            keys.find_map(|key| self.0.get(key))
        })?;
        let likeness = |own: &[String]| {
            let pairs = own.iter().rev().zip(folders.iter().rev());
            pairs.take_while(|(a, b)| a == b).count()
        };
        let best = candidates.iter().map(|(_, own)| likeness(own)).max()?;
        let mut likest = candidates.iter().filter(|(_, own)| likeness(own) == best);
        likest
            .next()
            .filter(|_| likest.next().is_none())
            .map(|it| (it.0, best))
    }
}

/// Without its ending, which `take.2` does not have.
fn stem(name: &str) -> &str {
    let has_ending = |(_, ending): &(_, &str)| ending.starts_with(char::is_alphabetic);
    name.rsplit_once('.')
        .filter(has_ending)
        .map_or(name, |(stem, _)| stem)
}

/// The folders and the name, in which an upload has `_` for each space.
fn split(path: &Path) -> (Vec<String>, String) {
    let mut folders = components(path);
    let name = folders.pop().unwrap_or_default().replace(' ', "_");
    (folders, name)
}
