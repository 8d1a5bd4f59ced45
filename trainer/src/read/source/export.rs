//! Edge Impulse's exports: the label of each file, and the part that it is in.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::Deserialize;

use crate::read::error::{Cause, ReadError};
use crate::read::input::{Input, read_text};
use crate::read::labels::{Scale, Span, Spans};
use crate::read::limits;

const MANIFEST: &str = "info.labels";

#[derive(Deserialize)]
struct Manifest {
    files: Vec<Entry>,
}

/// What a manifest says of one file.
#[derive(Deserialize)]
pub(super) struct Entry {
    path: String,
    /// `training` or `testing`.
    pub category: Option<String>,
    label: Option<Label>,
}

#[derive(Deserialize)]
#[serde(tag = "type")]
enum Label {
    #[serde(rename = "label")]
    Whole { label: String },
    #[serde(rename = "multi-label")]
    Segments { labels: Vec<Segment> },
    #[serde(other)]
    Absent,
}

/// Rows count from 0, and the last one is included.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Segment {
    label: String,
    start_index: u32,
    end_index: u32,
}

impl Entry {
    /// `None` for a file that nobody has labelled.
    pub fn spans(&self) -> Result<Option<Spans>, Cause> {
        let span = |segment: &Segment| match segment.start_index <= segment.end_index {
            true => Ok(Span {
                start: segment.start_index.into(),
                end: f64::from(segment.end_index) + 1.0,
                label: segment.label.as_str().into(),
            }),
            false => Err(Cause::Impulse(format!(
                "in {MANIFEST}, a segment ends before it starts"
            ))),
        };
        match &self.label {
            Some(Label::Whole { label }) => Ok(Some(Spans::throughout(label))),
            Some(Label::Segments { labels }) => {
                let spans = labels.iter().map(span).collect::<Result<_, _>>()?;
                Spans::new(spans, Scale::Rows).map(Some)
            }
            Some(Label::Absent) | None => Ok(None),
        }
    }
}

/// The manifests that have been looked for, by folder.
#[derive(Default)]
pub(super) struct Manifests(HashMap<PathBuf, HashMap<PathBuf, Arc<Entry>>>);

impl Manifests {
    /// What the manifest in a file's folder, or in the one above, says of it.
    pub fn entry(&mut self, file: &Path) -> Result<Option<Arc<Entry>>, ReadError> {
        let file = std::path::absolute(file).unwrap_or_else(|_| file.into());
        for folder in file.ancestors().skip(1).take(2) {
            if !self.0.contains_key(folder) {
                self.0.insert(folder.into(), entries(folder)?);
            }
            if let Some(entry) = self.0[folder].get(&file) {
                return Ok(Some(Arc::clone(entry)));
            }
        }
        Ok(None)
    }
}

fn entries(folder: &Path) -> Result<HashMap<PathBuf, Arc<Entry>>, ReadError> {
    let input = Input::new(&folder.join(MANIFEST));
    if input.is_live() {
        return Ok(HashMap::new());
    }
    let parse =
        |text: String| serde_json::from_str(&text).map_err(|it| Cause::Impulse(it.to_string()));
    let manifest =
        read_text(input.open()?, "the list of labels", limits::DOCUMENT_BYTES).and_then(parse);
    let Manifest { files } = manifest.map_err(|cause| input.place.error(cause))?;
    Ok(files
        .into_iter()
        .map(|it| (folder.join(&it.path), Arc::new(it)))
        .collect())
}
