//! Writes what a board prints to a log that training takes as it is.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};

use jiff::Timestamp;

use super::error::{Cause, ReadError};
use super::format::{ARRIVAL, Cells, Source, Type};
use super::input::Input;
use super::options::ReadOptions;
use crate::Notice;
use crate::data::Place;
use crate::output::escape;

/// A power loss at the workstation costs at most this much of a log.
const SYNC_INTERVAL: Duration = Duration::from_secs(1);

/// Copies the rows of a serial port to a new CSV file, each with its time of arrival and its
/// labels. A row is in the file before the next one is read.
///
/// ```no_run
/// use aid_trainer::read::{ReadOptions, Recorder};
///
/// let (labels, stop) = (["leak".to_owned()], Default::default());
/// let options = ReadOptions::default();
/// let mut recorder =
///     Recorder::open("/dev/ttyACM0".as_ref(), "log.csv".as_ref(), &labels, &options, stop)?;
/// while let Some(values) = recorder.record(|_label| true)? {
///     println!("{values:?}");
/// }
/// # Ok::<(), aid_trainer::read::ReadError>(())
/// ```
pub struct Recorder {
    source: Source,
    cells: Cells,
    /// The port's columns that are copied, which a serial monitor's own stamp is not.
    columns: Vec<String>,
    values: Vec<f64>,
    labels: usize,
    log: Log,
    /// The workstation's clock may be set while it records, so only its first reading is used.
    start: (Timestamp, Instant),
}

impl Recorder {
    /// Creates `output`, which must not exist, and waits for the first rows from `port`. That may
    /// also be a pipe, or `-`. Once `stop` is set, the stream gives what has arrived and then ends.
    pub fn open(
        port: &Path,
        output: &Path,
        labels: &[String],
        options: &ReadOptions,
        stop: Arc<AtomicBool>,
    ) -> Result<Self, ReadError> {
        let (mut log, mut input) = (Log::create(output)?, Input::new(port));
        input.stop = stop;
        let options = ReadOptions {
            skip_bad_lines: true,
            ..options.clone()
        };
        let source = Source::open(&input, &options, &[])?;
        if source.header.rate.is_some() {
            return Err(input
                .place
                .error(Cause::Expected("lines of text", source.header.format)));
        }
        let fields = source
            .header
            .fields
            .iter()
            .filter(|it| it.kind != Type::Clock);
        let columns = Vec::from_iter(fields.map(|field| field.name.clone()));
        let names = columns.iter().chain(labels).map(String::as_str);
        let names = Vec::from_iter([ARRIVAL].into_iter().chain(names));
        if let Some(twice) = labels
            .iter()
            .find(|it| names.iter().filter(|own| own == it).count() > 1)
        {
            return Err(log.place.in_column(twice).error(Cause::RepeatedName));
        }
        log.write(names.into_iter().map(|name| escape::csv(name).into_owned()))?;
        Ok(Self {
            source,
            cells: Cells::default(),
            values: vec![0.0; columns.len()],
            columns,
            labels: labels.len(),
            log,
            start: (Timestamp::now(), Instant::now()),
        })
    }

    /// The names that the board gives its values, or else `column1`, `column2` and so on.
    pub fn channels(&self) -> &[String] {
        &self.columns
    }

    /// Waits for a row, and writes it with the labels that are then on. Gives its values, with NaN
    /// for what is no number, or `None` once the stream has ended.
    pub fn record(&mut self, is_on: impl Fn(usize) -> bool) -> Result<Option<&[f64]>, ReadError> {
        if !self.source.next(&mut self.cells)? {
            self.log
                .file
                .sync_data()
                .map_err(|error| self.log.place.error(error))?;
            return Ok(None);
        }
        let mut row = vec![format!("{:.6}", self.start.0 + self.start.1.elapsed())];
        for (column, value) in self.values.iter_mut().enumerate() {
            let number = self.source.header.number(&self.cells, column).ok();
            *value = number.unwrap_or(f64::NAN);
            let text = self.cells.get(column).unwrap_or("0");
            row.push(match number {
                Some(_) if text.parse::<f64>().is_ok() => text.into(),
                Some(number) => number.to_string(),
                None => escape::csv(text).into(),
            });
        }
        if !self.log.has_rows && self.values.iter().all(|value| value.is_nan()) {
            return Err(self.source.header.place.error(Cause::Garbled));
        }
        row.extend((0..self.labels).map(|label| u8::from(is_on(label)).to_string()));
        self.log.write(row)?;
        self.log.has_rows = true;
        Ok(Some(&self.values))
    }

    /// What the user should know of the stream so far, such as the lines that were damaged.
    pub fn notices(&self) -> Vec<Notice> {
        self.source.row_notices()
    }
}

/// A new file, which is removed again if it gets no row.
struct Log {
    file: File,
    path: PathBuf,
    place: Place,
    synced: Instant,
    has_rows: bool,
}

impl Log {
    fn create(path: &Path) -> Result<Self, ReadError> {
        let place = Place::file(path.to_string_lossy());
        let file = File::create_new(path).map_err(|error| match error.kind() {
            io::ErrorKind::AlreadyExists => place.error(Cause::Exists),
            _ => place.error(error),
        })?;
        Ok(Self {
            file,
            path: path.into(),
            place,
            synced: Instant::now(),
            has_rows: false,
        })
    }

    /// Writes a line with one call, so that whatever ends the process leaves whole lines.
    fn write(&mut self, cells: impl IntoIterator<Item = String>) -> Result<(), ReadError> {
        let write = || -> io::Result<()> {
            let mut line = csv::WriterBuilder::new()
                .buffer_capacity(256)
                .from_writer(Vec::new());
            line.write_record(cells)?;
            self.file
                .write_all(&line.into_inner().map_err(|error| error.into_error())?)?;
            if self.synced.elapsed() >= SYNC_INTERVAL {
                // On a thread of its own, as a slow disk would make the port's buffer overflow.
                let file = self.file.try_clone()?;
                std::thread::Builder::new().spawn(move || file.sync_data())?;
                self.synced = Instant::now();
            }
            Ok(())
        };
        write().map_err(|error| self.place.error(error))
    }
}

impl Drop for Log {
    fn drop(&mut self) {
        if !self.has_rows {
            let _ = fs::remove_file(&self.path);
        }
    }
}
