//! Finds labels whose recordings may all be of one session.
//!
//! A model then learns the session's mounting, offset and background, and no fold can show it.

use std::collections::BTreeSet;
use std::path::Path;

use crate::data::{Schema, Table};
use crate::output::escape::listed;
use crate::{Notice, NoticeKind, Setting};

/// Names the labels that have several recordings, all in one of several folders. Where a column
/// gives the groups, the user has said what a session is.
pub(super) fn find(table: &Table, schema: &Schema) -> Option<Notice> {
    let folder = |file: &str| Path::new(file).parent().map(Path::to_owned);
    let recordings = table
        .recordings()
        .map(|rows| (table.origins.of(rows.start).file, rows));
    let recordings = Vec::from_iter(recordings.map(|(file, rows)| (folder(&file), rows)));
    let folders = BTreeSet::from_iter(recordings.iter().map(|(folder, _)| folder));
    if schema.group.is_some() || folders.len() < 2 {
        return None;
    }
    let is_confined = |&(label, _): &(usize, &String)| {
        let own = recordings.iter().filter(|(_, rows)| {
            table
                .labels
                .within(rows.clone())
                .any(|(_, set)| set.is_some_and(|set| set[label]))
        });
        let own = Vec::from_iter(own.map(|(folder, _)| folder));
        own.len() > 1 && own.iter().all(|&folder| folder == own[0])
    };
    let names = Vec::from_iter(
        schema
            .labels
            .iter()
            .enumerate()
            .filter(is_confined)
            .map(|it| it.1),
    );
    (!names.is_empty()).then(|| {
        let message = format!(
            "all the recordings of a label come from one folder for {}; if a folder is one session, \
             the scores are optimistic, so score the model on another session",
            listed(names)
        );
        Notice::new(NoticeKind::Leak, message).see(&[Setting::Group])
    })
}
