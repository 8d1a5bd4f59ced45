//! Reads files of spans, and finds the recording that each span belongs to.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::annotation::Annotation;
use super::spans::{Scale, Span, Spans};
use super::{label_studio, tables};
use crate::data::Place;
use crate::output::escape::listed;
use crate::read::clock::Clock;
use crate::read::error::{Cause, ReadError};
use crate::read::input::{Input, peek, read_text};
use crate::read::options::ReadOptions;
use crate::read::pattern::components;
use crate::read::{format, limits, walk};
use crate::{Notice, NoticeKind};

/// What some files of spans hold, for the user to check.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SpanSummary {
    /// The tool whose form the first file has.
    pub format: String,
    /// How many recordings they are about.
    pub recordings: usize,
    /// How many of those have no span.
    pub empty: usize,
    /// The number of spans of each label.
    pub labels: BTreeMap<String, usize>,
}

impl SpanSummary {
    /// Reads a file or a folder as [`ReadOptions::intervals`] does. Of `options`, those about times
    /// count.
    pub fn read(path: &Path, options: &ReadOptions) -> Result<Self, ReadError> {
        let Annotations { files, .. } = Annotations::read(path, options)?;
        let subjects = || files.iter().flat_map(|(_, file)| file.subjects.values());
        let mut labels = BTreeMap::new();
        for span in subjects().flatten() {
            *labels.entry(span.label.to_string()).or_default() += 1;
        }
        Ok(Self {
            format: files[0].1.format.into(),
            recordings: subjects().count(),
            empty: subjects().filter(|spans| spans.is_empty()).count(),
            labels,
        })
    }
}

/// One or more files of spans.
pub(in crate::read) struct Annotations {
    place: Place,
    files: Vec<(PathBuf, Annotation)>,
    /// The files of a folder that hold no spans, and why not. They may be the recordings.
    others: Vec<(PathBuf, ReadError)>,
}

impl Annotations {
    pub fn read(path: &Path, options: &ReadOptions) -> Result<Self, ReadError> {
        let place = Input::new(path).place;
        let clock = Clock {
            pattern: options.time_format.clone(),
            order: options.date_order,
            ..Clock::default()
        };
        let (mut files, mut others) = (Vec::new(), Vec::new());
        if !path.is_dir() {
            files.push((path.into(), annotation(path, &clock)?));
        }
        for file in path
            .is_dir()
            .then(|| walk::files(path, usize::MAX))
            .transpose()?
            .into_iter()
            .flatten()
        {
            let ending = file.extension().unwrap_or_default().to_ascii_lowercase();
            if ["txt", "tsv", "csv", "json", "xlsx", "lab"]
                .iter()
                .any(|it| ending == *it)
            {
                match annotation(&file, &clock) {
                    Ok(annotation) => files.push((file, annotation)),
                    Err(error) => others.push((file, error)),
                }
            }
        }
        if files.is_empty() {
            let none = || place.error(Cause::Spans("the folder has no file of spans".into()));
            return Err(others
                .into_iter()
                .next()
                .map_or_else(none, |(_, error)| error));
        }
        Ok(Self {
            place,
            files,
            others,
        })
    }

    /// The files that hold spans.
    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        self.files.iter().map(|(path, _)| path.as_path())
    }

    /// The spans of each recording, unless nothing says what is in it.
    pub fn assign(
        self,
        recordings: &[&Path],
        notices: &mut Vec<Notice>,
    ) -> Result<Vec<Option<Arc<Spans>>>, ReadError> {
        let index = Index::of(recordings);
        // A damaged file that is named after a recording must not cost it its labels in silence.
        let mut others = self.others.into_iter();
        if let Some((_, error)) = others.find(|(path, _)| {
            let is_recording = |own: &&Path| own.canonicalize().ok() == path.canonicalize().ok();
            index
                .find(path)
                .is_some_and(|it| !is_recording(&recordings[it]))
        }) {
            return Err(error);
        }
        let mut gathered: Vec<Option<(Scale, Vec<Span>)>> = vec![None; recordings.len()];
        let (is_alone, mut strays) = (self.files.len() == 1, Vec::new());
        for (path, annotation) in self.files {
            let (scale, is_sole) = (annotation.scale, is_alone && annotation.subjects.len() == 1);
            for (subject, spans) in annotation.subjects {
                let name = subject
                    .as_ref()
                    .map(|it| PathBuf::from(it.replace('\\', "/")));
                let owners = match index.find(name.as_ref().unwrap_or(&path)) {
                    Some(owner) => owner..owner + 1,
                    // Dates hold for any recording.
                    None if subject.is_none() && scale == Scale::Dates => 0..recordings.len(),
                    None if subject.is_none() && is_sole && recordings.len() == 1 => 0..1,
                    None => {
                        strays.push(subject.unwrap_or_else(|| path.to_string_lossy().into()));
                        continue;
                    }
                };
                for own in &mut gathered[owners] {
                    let (own_scale, all) = own.get_or_insert((scale, Vec::new()));
                    if *own_scale != scale {
                        let what = "another file counts this recording's time in another way";
                        return Err(Input::new(&path).place.error(Cause::Spans(what.into())));
                    }
                    all.extend_from_slice(&spans);
                }
            }
        }
        if gathered.iter().all(Option::is_none) {
            return Err(self.place.error(Cause::NoSubject(strays)));
        }
        if !strays.is_empty() {
            let message = format!("no recording was found for the spans of {}", listed(strays));
            notices.push(Notice::new(NoticeKind::LeftOut, message));
        }
        let spans = |(scale, all)| Spans::new(all, scale).map(Arc::new);
        let all = gathered.into_iter().map(|own| own.map(spans).transpose());
        all.collect::<Result<_, _>>()
            .map_err(|cause| self.place.error(cause))
    }
}

fn annotation(path: &Path, clock: &Clock) -> Result<Annotation, ReadError> {
    let mut input = Input::new(path);
    input.keep()?;
    let (magic, bytes) = peek(input.open()?, 16).map_err(|error| input.place.error(error))?;
    if format::is_json(&magic) {
        let text = read_text(bytes, "the file of spans", limits::DOCUMENT_BYTES);
        let annotation = text.and_then(|text| label_studio::parse(&text, clock));
        return annotation.map_err(|cause| input.place.error(cause));
    }
    let audacity = match magic.starts_with(format::ZIP) {
        true => None,
        false => tables::audacity(&input)?,
    };
    audacity.map_or_else(|| tables::table(&input, clock), Ok)
}

/// Finds recordings by their names.
struct Index {
    /// For each name without its ending, the recordings and their folders.
    by_stem: HashMap<String, Vec<(usize, Vec<String>)>>,
}

impl Index {
    fn of(recordings: &[&Path]) -> Self {
        let mut by_stem = HashMap::<_, Vec<_>>::new();
        for (index, path) in recordings.iter().enumerate() {
            let (folders, name) = split(path);
            let name = name.strip_suffix(".gz").unwrap_or(&name);
            let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
            by_stem
                .entry(stem.into())
                .or_default()
                .push((index, folders));
        }
        Self { by_stem }
    }

    /// The recording that `path` names: `x.wav` for `x`, `x.txt`, `x_labels.txt` and
    /// `x.Table.1.selections.txt`. Of several, it is the one whose folders are most alike.
    fn find(&self, path: &Path) -> Option<usize> {
        let (folders, name) = split(path);
        // Label Studio puts eight hex digits before the name of an upload.
        let is_tag = |tag: &str| tag.len() == 8 && tag.bytes().all(|it| it.is_ascii_hexdigit());
        let uploaded = name.split_once('-').filter(|(tag, _)| is_tag(tag));
        let mut names = [name.as_str()].into_iter().chain(uploaded.map(|it| it.1));
        let candidates = names.find_map(|name| {
            let is_suffix = |rest: &str| {
                let word = rest.split('.').next().unwrap_or("").to_lowercase();
                word.is_empty()
                    || ["label", "annot", "span", "event"]
                        .iter()
                        .any(|it| word[1..].starts_with(it))
            };
            let ends = name.rmatch_indices(['.', '_', '-']).map(|(end, _)| end);
            let mut ends = [name.len()]
                .into_iter()
                .chain(ends.filter(|&end| is_suffix(&name[end..])));
            ends.find_map(|end| self.by_stem.get(&name[..end]))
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
            .map(|it| it.0)
    }
}

/// The folders and the name, in which an upload has `_` for each space.
fn split(path: &Path) -> (Vec<String>, String) {
    let mut folders = components(path);
    let name = folders.pop().unwrap_or_default().replace(' ', "_");
    (folders, name)
}
