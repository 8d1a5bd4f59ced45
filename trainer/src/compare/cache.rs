//! Keeps each method's results on each fold, so that a comparison never does the same work twice.
//!
//! A result's file is named by a hash of all that decides it: the program itself, the data, the
//! fold, the method and its options. Change any of them, and the old file is simply not looked for.

use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use crate::data::{Dataset, Row};
use crate::evaluate::{CrossValidation, EvaluateOptions, Memo, Outcome};
use crate::folds::Split;
use crate::output::write_atomically;
use crate::train::Member;
use crate::{Method, Notice, NoticeKind, Setting};

/// A folder of entries. Trouble with it never stops the comparison.
#[derive(Default)]
pub(super) struct Cache {
    folder: Option<PathBuf>,
    program: u64,
    trouble: OnceLock<Notice>,
}

impl Cache {
    pub(super) fn new(folder: Option<&Path>, library: Option<PathBuf>) -> Self {
        let mut cache = Self::default();
        if let Some(folder) = folder {
            let program = library.map_or_else(std::env::current_exe, Ok);
            match program.and_then(fs::read) {
                Ok(program) => (cache.folder, cache.program) = (Some(folder.into()), hash(program)),
                Err(error) => cache.complain(folder, &error),
            }
        }
        cache
    }

    /// Its part for one cross-validation.
    pub(super) fn memo<'a>(&'a self, run: &'a CrossValidation) -> impl Memo + use<'a> {
        Entries {
            cache: self,
            data: hash((self.program, hash_data(&run.dataset))),
            options: &run.options,
        }
    }

    pub(super) fn into_notice(self) -> Option<Notice> {
        self.trouble.into_inner()
    }

    fn complain(&self, folder: &Path, error: &io::Error) {
        let message = format!(
            "finished folds cannot be kept in {} ({error}), so the next run will repeat them; \
             name another folder",
            folder.display()
        );
        (self.trouble)
            .get_or_init(|| Notice::new(NoticeKind::Environment, message).see(&[Setting::Cache]));
    }
}

struct Entries<'a> {
    cache: &'a Cache,
    data: u64,
    options: &'a EvaluateOptions,
}

impl Entries<'_> {
    /// The folder, and an entry's key and file.
    fn place(&self, split: &Split, method: Method) -> Option<(&Path, u64, PathBuf)> {
        let folder = self.cache.folder.as_deref()?;
        let baselines = Member::of(method).is_none().then_some(&self.options.rivals);
        let options = format!("{:?}", (&self.options.training, baselines));
        let key = hash((self.data, &split.train, &split.test, method, options));
        Some((folder, key, folder.join(format!("{key:016x}.fold"))))
    }
}

impl Memo for Entries<'_> {
    /// A damaged entry counts as missing.
    fn load(&self, split: &Split, method: Method) -> Option<Outcome> {
        let (_, key, file) = self.place(split, method)?;
        let bytes = fs::read(file).ok()?;
        let (check, entry) = bytes.split_first_chunk()?;
        (*check == hash((key, entry)).to_le_bytes()).then(|| postcard::from_bytes(entry).ok())?
    }

    fn store(&self, split: &Split, method: Method, outcome: &Outcome) {
        let Some((folder, key, file)) = self.place(split, method) else {
            return;
        };
        let entry = postcard::to_stdvec(outcome).expect("numbers and text always serialise");
        let bytes = [&hash((key, &entry[..])).to_le_bytes(), &entry[..]].concat();
        if let Err(error) = create(folder).and_then(|()| write_atomically(&file, &bytes)) {
            self.cache.complain(folder, &error);
        }
    }
}

/// Of a log, the rows outside the examples count too: they are debounced, and shifted into.
fn hash_data(dataset: &Dataset) -> u64 {
    let hasher = &mut DefaultHasher::new();
    let add = |row: Row, hasher: &mut DefaultHasher| {
        row.for_each(|column, x| (column, x.to_bits()).hash(hasher));
        usize::MAX.hash(hasher);
    };
    (0..dataset.examples()).for_each(|example| add(dataset.features.row(example), hasher));
    if let Some(windows) = &dataset.windows {
        (
            &windows.all,
            windows.plan.encode(),
            format!("{:?}", windows.menu),
        )
            .hash(hasher);
        for recording in windows.recordings.iter() {
            (0..recording.rows()).for_each(|row| add(recording.sample(row), hasher));
            (recording.labels(0..recording.rows())).for_each(|run| run.hash(hasher));
        }
    }
    let rest = format!("{:?}", (&dataset.schema, &dataset.grouping));
    hash((hasher.finish(), &dataset.labels, rest))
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
