//! What the targets for the parsers share.

use std::fs;
use std::path::PathBuf;
use std::sync::LazyLock;

use aid_trainer::read::{ReadOptions, Summary};

/// Writes a file into a folder that this process has to itself.
pub fn save(name: &str, contents: &[u8]) -> PathBuf {
    static FOLDER: LazyLock<tempfile::TempDir> = LazyLock::new(|| {
        // In memory where that is possible, as each run writes a file.
        let folder = tempfile::tempdir_in("/dev/shm").or_else(|_| tempfile::tempdir());
        folder.expect("a temporary folder")
    });
    let path = FOLDER.path().join(name);
    fs::write(&path, contents).expect("the folder is writable");
    path
}

/// Reads files as training does. They may be refused, but whatever is said of them must be plain
/// text, and whatever is counted must add up.
pub fn read(paths: &[PathBuf], options: &ReadOptions) {
    let said = match Summary::read(paths, options) {
        Ok(summary) => {
            assert_eq!(summary.positives.len(), summary.schema.labels.len());
            let labelled = summary.rows - summary.unlabelled;
            assert!(summary.positives.iter().all(|&count| count <= labelled));
            assert!(
                summary
                    .columns
                    .iter()
                    .all(|column| column.missing <= summary.rows)
            );
            summary.notices.iter().map(ToString::to_string).collect()
        }
        Err(error) => error.to_string(),
    };
    assert!(!said.contains(char::is_control), "{said:?}");
}
