//! Reads files of spans, and finds the recording that each span belongs to.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use encoding_rs::UTF_8;

use super::annotation::Annotation;
use super::spans::{Scale, Span, Spans};
use super::subjects::Index;
use super::{label_studio, tables};
use crate::data::Place;
use crate::output::escape::listed;
use crate::read::clock::Clock;
use crate::read::error::{Cause, ReadError};
use crate::read::input::{Input, peek, read_text};
use crate::read::options::ReadOptions;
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
            files.push((path.into(), annotation(path, &clock, options)?));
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
                match annotation(&file, &clock, options) {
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
            index.owners(&[path])[0].is_some_and(|it| !is_recording(&recordings[it]))
        }) {
            return Err(error);
        }
        let mut gathered: Vec<Option<(Scale, Vec<Span>)>> = vec![None; recordings.len()];
        let (is_alone, mut strays) = (self.files.len() == 1, Vec::new());
        let names = self.files.iter().flat_map(|(path, annotation)| {
            let name = |it: &String| PathBuf::from(it.replace('\\', "/"));
            annotation
                .subjects
                .keys()
                .map(move |it| it.as_ref().map_or_else(|| path.clone(), name))
        });
        let names = Vec::from_iter(names);
        let mut found = index
            .owners(&Vec::from_iter(names.iter().map(PathBuf::as_path)))
            .into_iter();
        for (path, mut annotation) in self.files {
            notices.append(&mut annotation.notices);
            let (scale, is_sole) = (annotation.scale, is_alone && annotation.subjects.len() == 1);
            for (subject, spans) in annotation.subjects {
                let owners = match found.next().flatten() {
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

fn annotation(path: &Path, clock: &Clock, options: &ReadOptions) -> Result<Annotation, ReadError> {
    let mut input = Input::new(path);
    input.keep()?;
    let (magic, bytes) = peek(input.open()?, 16).map_err(|error| input.place.error(error))?;
    if format::is_json(UTF_8.decode(&magic).0.as_bytes()) {
        let text = read_text(bytes, "the file of spans", limits::DOCUMENT_BYTES);
        let annotation = text.and_then(|text| label_studio::parse(&text, clock));
        return annotation.map_err(|cause| input.place.error(cause));
    }
    let audacity = match magic.starts_with(format::ZIP) {
        true => None,
        false => tables::audacity(&input)?,
    };
    audacity.map_or_else(|| tables::table(&input, clock, options.skip_bad_lines), Ok)
}
