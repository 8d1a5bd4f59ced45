mod arff;
mod columns;
mod files;
mod libsvm;
mod limits;
mod loggers;
mod long_logs;
mod prediction;
mod properties;
mod samples;
mod sources;
mod text;
mod workbooks;

use std::fs;
use std::io::Write;
use std::path::PathBuf;

use super::{Contents, ReadError, ReadOptions};

/// A folder of files to read.
struct Folder(tempfile::TempDir);

impl Folder {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn save(&self, name: &str, contents: impl AsRef<[u8]>) -> PathBuf {
        let path = self.0.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, contents).unwrap();
        path
    }
}

/// Options with these labels, or with none if they are empty.
fn labels(columns: &str) -> ReadOptions {
    ReadOptions {
        labels: columns.parse().ok(),
        ..ReadOptions::default()
    }
}

fn try_read(contents: impl AsRef<[u8]>, options: &ReadOptions) -> Result<Contents, ReadError> {
    let folder = Folder::new();
    Contents::read(&[folder.save("data", contents)], options, &())
}

#[track_caller]
fn read(contents: impl AsRef<[u8]>, options: &ReadOptions) -> Contents {
    match try_read(contents, options) {
        Ok(table) => table,
        Err(error) => panic!("{error}"),
    }
}

/// Asserts that the file is refused with a message and settings that hold each of `parts`.
#[track_caller]
fn refused(contents: impl AsRef<[u8]>, options: &ReadOptions, parts: &[&str]) {
    let error = try_read(contents, options).unwrap_err();
    says(format!("{error} {:?}", error.settings()), parts);
}

#[track_caller]
fn says(message: impl ToString, parts: &[&str]) {
    let message = message.to_string();
    for part in parts {
        assert!(message.contains(part), "{part:?} is not in: {message}");
    }
}

fn gzip(contents: impl AsRef<[u8]>) -> Vec<u8> {
    let mut packer = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::default());
    packer.write_all(contents.as_ref()).unwrap();
    packer.finish().unwrap()
}

impl Contents {
    fn x(&self) -> Vec<Vec<f32>> {
        let row = |row| {
            let mut values = vec![0.0; self.table.features.columns()];
            self.table.features.row(row).write_to(&mut values);
            values
        };
        (0..self.table.features.rows()).map(row).collect()
    }

    fn y(&self) -> Vec<Vec<u8>> {
        let labels = self.table.labels.to_matrix().mapv(u8::from);
        labels.outer_iter().map(|row| row.to_vec()).collect()
    }

    fn labelled(&self) -> Vec<bool> {
        let runs = self.table.labels.within(0..self.table.labels.rows());
        runs.flat_map(|(rows, set)| rows.map(move |_| set.is_some()))
            .collect()
    }

    fn times(&self) -> Vec<f64> {
        self.table.times.as_ref().unwrap().iter().collect()
    }

    fn told(&self) -> String {
        let notices: Vec<_> = self
            .notices
            .iter()
            .map(|it| format!("{it} {:?}", it.settings()))
            .collect();
        notices.join("\n")
    }
}
