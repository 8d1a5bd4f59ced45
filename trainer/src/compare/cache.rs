//! Keeps each method's results on each fold, so that a comparison never does the same work twice.
//!
//! A result's file is named by a hash of all that decides it: the program itself, the data, the
//! fold, the method and its options. Change any of them, and the old file is simply not looked for.

use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use serde::{Deserialize, Serialize};

use crate::dataset::Dataset;
use crate::file::write_atomically;
use crate::folds::Split;
use crate::learn::Member;
use crate::measure::Tally;
use crate::{EvaluateOptions, Method, Notice};

/// What one method did on one fold.
#[derive(Serialize, Deserialize)]
pub(super) struct Entry {
    pub tally: Tally,
    pub notices: Vec<String>,
}

/// The name of an [`Entry`].
#[derive(Clone, Copy)]
pub(super) struct Key(u64);

impl Key {
    pub(super) fn of_data(dataset: &Dataset) -> Self {
        let mut hasher = DefaultHasher::new();
        for example in 0..dataset.examples() {
            (dataset.features.row(example))
                .for_each(|feature, x| (feature, x.to_bits()).hash(&mut hasher));
            usize::MAX.hash(&mut hasher);
        }
        let everything: Vec<_> = (0..dataset.examples()).collect();
        let window = dataset.window_section(&everything, None);
        let rest = format!("{:?}", (&dataset.schema, &dataset.layout));
        (&dataset.labels, window, rest).hash(&mut hasher);
        Self(hasher.finish())
    }

    pub(super) fn of_entry(self, split: &Split, method: Method, options: &EvaluateOptions) -> Self {
        let rivals = Member::of(method).is_none().then_some(&options.rivals);
        let options = format!("{:?}", (&options.training, rivals));
        Self(hash((self.0, &split.train, &split.test, method, options)))
    }
}

/// A folder of entries. Trouble with it never stops the comparison.
pub(super) struct Cache {
    folder: Option<PathBuf>,
    program: u64,
    trouble: OnceLock<Notice>,
}

impl Cache {
    pub(super) fn new(folder: Option<&Path>) -> Self {
        let mut cache = Self {
            folder: None,
            program: 0,
            trouble: OnceLock::new(),
        };
        if let Some(folder) = folder {
            match std::env::current_exe().and_then(fs::read) {
                Ok(program) => (cache.folder, cache.program) = (Some(folder.into()), hash(program)),
                Err(error) => cache.complain(folder, &error),
            }
        }
        cache
    }

    /// The entry, unless it is missing or damaged.
    pub(super) fn load(&self, key: Key) -> Option<Entry> {
        let bytes = fs::read(self.folder.as_ref()?.join(self.file_name(key))).ok()?;
        let (check, entry) = bytes.split_first_chunk()?;
        (*check == hash((key.0, entry)).to_le_bytes()).then(|| postcard::from_bytes(entry).ok())?
    }

    pub(super) fn store(&self, key: Key, entry: &Entry) {
        let Some(folder) = &self.folder else { return };
        let entry = postcard::to_stdvec(entry).expect("numbers and text always serialise");
        let bytes = [&hash((key.0, &entry[..])).to_le_bytes(), &entry[..]].concat();
        let stored = create(folder)
            .and_then(|()| write_atomically(&folder.join(self.file_name(key)), &bytes));
        if let Err(error) = stored {
            self.complain(folder, &error);
        }
    }

    pub(super) fn into_notice(self) -> Option<Notice> {
        self.trouble.into_inner()
    }

    fn file_name(&self, key: Key) -> String {
        format!("{:016x}.fold", hash((self.program, key.0)))
    }

    fn complain(&self, folder: &Path, error: &io::Error) {
        self.trouble.get_or_init(|| {
            Notice::new(format!(
                "finished folds cannot be kept in {} ({error}), so the next run will repeat them; \
                 name another folder with --cache",
                folder.display()
            ))
        });
    }
}

/// A folder that we make keeps itself out of Git.
fn create(folder: &Path) -> io::Result<()> {
    if folder.is_dir() {
        return Ok(());
    }
    fs::create_dir_all(folder)?;
    fs::write(folder.join(".gitignore"), "*\n")
}

/// The standard hasher may change between releases of Rust, but then so does the program.
fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}
