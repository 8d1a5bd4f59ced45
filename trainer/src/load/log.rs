//! A log that has been read, and can be cut into windows in many ways.

use std::path::PathBuf;

use super::ungrouped::Suspects;
use super::{DataError, duplicates};
use crate::data::{Dataset, Recording, Schema};
use crate::read::{Contents, ReadOptions};
use crate::window::{Cut, WindowOptions};
use crate::{Notice, Progress};

pub(crate) struct Log {
    pub schema: Schema,
    recordings: Vec<Recording>,
    ungrouped: Suspects,
    notices: Vec<Notice>,
}

impl Log {
    /// Of `window`, only the rate and the clips count.
    pub fn read(
        paths: &[PathBuf],
        options: &ReadOptions,
        window: &WindowOptions,
        progress: &dyn Progress,
    ) -> Result<Self, DataError> {
        let mut contents = Contents::read(paths, &options.for_log(window.rate), progress)?;
        let merged = duplicates::merge(&mut contents.table);
        contents.notices.extend(merged);
        contents.schema.provenance.has_clips = window.clips || contents.labels_files;
        Ok(Self {
            ungrouped: Suspects::of(&contents, options),
            schema: contents.schema,
            recordings: contents.table.into_recordings(),
            notices: contents.notices,
        })
    }

    pub fn cut(
        &self,
        window: &WindowOptions,
        progress: &dyn Progress,
    ) -> Result<Dataset, DataError> {
        let cut = Cut::by_options(&self.recordings, &self.schema, window, progress)?;
        let notices = self
            .notices
            .iter()
            .cloned()
            .chain(self.ungrouped.notice(cut.window()));
        Ok(cut.into_dataset(self.schema.clone(), notices.collect(), progress)?)
    }

    /// The rows of each contiguous run.
    pub fn runs(&self, window: &WindowOptions) -> Result<Vec<usize>, DataError> {
        Ok(Cut::runs(&self.recordings, &self.schema, window)?)
    }

    /// How many rows have other labels than the row before.
    pub fn changes_of_labels(&self) -> usize {
        let changes = |it: &Recording| it.labels(0..it.recorded_rows()).count() - 1;
        self.recordings.iter().map(changes).sum()
    }
}
