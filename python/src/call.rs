//! From Python's values to a call of the command, and from its outcome back.

use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use aid_trainer::command::embedded::{Call, Data, Failure, Job, Keyword, MemoryTable, Outcome};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;

use crate::Error;
use crate::table::Table;

/// How often Python gets to handle a signal.
const POLL: Duration = Duration::from_millis(50);

#[derive(FromPyObject)]
enum Value {
    Switch(bool),
    Text(OsString),
    List(Vec<OsString>),
}

/// What every command is given. The data is paths or tables.
#[derive(FromPyObject)]
pub struct Request<'py> {
    paths: Vec<PathBuf>,
    tables: Vec<Bound<'py, PyAny>>,
    keywords: Vec<(String, Value)>,
    warn: Bound<'py, PyAny>,
}

impl Request<'_> {
    /// Runs a command without the GIL, until it ends or a signal's handler raises.
    pub fn run<T: Send + 'static>(
        self,
        start: impl FnOnce(Call) -> Result<Job<T>, Failure>,
    ) -> PyResult<T> {
        let py = self.warn.py();
        let table = |table: &Bound<'_, PyAny>| -> PyResult<Arc<dyn MemoryTable>> {
            Ok(Arc::new(table.extract::<Table>()?))
        };
        let data = match &self.tables[..] {
            [] => Data::Paths(self.paths),
            tables => Data::Tables(tables.iter().map(table).collect::<PyResult<_>>()?),
        };
        let keywords = self.keywords.into_iter().map(|(name, value)| match value {
            Value::Switch(on) => (name, Keyword::Switch(on)),
            Value::Text(text) => (name, Keyword::Text(text)),
            Value::List(items) => (name, Keyword::List(items)),
        });
        // The arrays are let go of here, as another thread would have to wait for the GIL.
        let mut job = start(Call::new(data.clone(), keywords.collect())).map_err(exception)?;
        let Outcome { warnings, result } = loop {
            if let Some(outcome) = py.detach(|| job.wait(POLL)) {
                break outcome;
            }
            if let Err(interrupt) = py.check_signals() {
                py.detach(|| job.cancel());
                return Err(interrupt);
            }
        };
        for warning in warnings {
            self.warn.call1((warning,))?;
        }
        result.map_err(exception)
    }
}

pub fn exception(failure: impl Into<Failure>) -> PyErr {
    match failure.into() {
        Failure::UnknownKeyword(name) => {
            PyTypeError::new_err(format!("unexpected keyword argument '{name}'"))
        }
        Failure::Message(message) => Error::new_err(message),
    }
}
