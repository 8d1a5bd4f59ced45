//! `aid._native`: passes Python's values to the embedded command, and its results back.
//!
//! `aid/_native.pyi` gives the types.

mod array;
mod call;
mod table;

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

pyo3::create_exception!(
    aid,
    Error,
    PyValueError,
    "Bad data or bad options, with the message of the `aid` command."
);

#[pymodule]
mod _native {
    use std::ffi::OsString;
    use std::path::PathBuf;

    use aid_trainer::command::{self, embedded, embedded::Column};
    use pyo3::IntoPyObjectExt;
    use pyo3::prelude::*;
    use pyo3::types::PyByteArray;

    #[pymodule_export]
    use super::Error;
    use crate::call::{Request, exception};

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    /// JSON, and the page of a report.
    type Summary = (String, Option<String>);

    /// A flat NumPy array.
    type Vector<'py> = Bound<'py, PyAny>;

    fn vector<'py, T: bytemuck::NoUninit>(
        py: Python<'py>,
        values: &[T],
        dtype: &str,
    ) -> PyResult<Vector<'py>> {
        let bytes = PyByteArray::new(py, bytemuck::cast_slice(values));
        (py.import("numpy")?).call_method1("frombuffer", (bytes, dtype))
    }

    #[pyclass(frozen)]
    struct Model(aid_trainer::model::Model);

    #[pymethods]
    impl Model {
        #[new]
        fn new(bytes: &[u8]) -> PyResult<Self> {
            let model = aid_trainer::model::Model::from_bytes(bytes);
            model.map(Self).map_err(exception)
        }

        #[staticmethod]
        fn open(path: PathBuf) -> PyResult<Self> {
            let model = aid_trainer::model::Model::open(path);
            model.map(Self).map_err(exception)
        }

        fn save(&self, path: PathBuf) -> PyResult<()> {
            embedded::save(&self.0, &path).map_err(exception)
        }

        fn to_bytes(&self) -> &[u8] {
            self.0.bytes()
        }

        fn describe(&self) -> (String, Vec<String>, Option<&str>) {
            let (json, features) = embedded::describe(&self.0);
            (json.to_string(), features, self.0.schema().group.as_deref())
        }

        fn predict(&self, py: Python<'_>, request: Request) -> PyResult<Vec<(String, Py<PyAny>)>> {
            let columns = request.run(|call| call.predict(self.0.clone()))?;
            let convert = |(name, column)| {
                let values = match column {
                    Column::Texts(all) => all.into_bound_py_any(py),
                    Column::Times(all) => vector(py, &all, "float64"),
                    Column::Rows(all) => vector(py, &all, "int64"),
                    Column::Flags(all) => vector(py, &all, "int8"),
                    Column::Scores(all) => vector(py, &all, "float32"),
                };
                Ok((name, values?.unbind()))
            };
            columns.into_iter().map(convert).collect()
        }

        fn features<'py>(&self, py: Python<'py>, request: Request) -> PyResult<Vector<'py>> {
            let features = request.run(|call| call.features(self.0.clone()))?;
            vector(py, &features, "float32")
        }

        fn examples<'py>(
            &self,
            py: Python<'py>,
            request: Request,
        ) -> PyResult<(Vector<'py>, Vector<'py>, Option<Vector<'py>>)> {
            let (features, labels, groups) = request.run(|call| call.examples(self.0.clone()))?;
            Ok((
                vector(py, &features, "float32")?,
                vector(py, &labels, "int8")?,
                groups.map(|all| vector(py, &all, "uint32")).transpose()?,
            ))
        }

        fn export(&self, request: Request) -> PyResult<Vec<PathBuf>> {
            request.run(|call| call.export(self.0.clone()))
        }
    }

    #[pyfunction]
    fn train(request: Request, old: Option<&Model>) -> PyResult<(Model, Summary)> {
        let (model, (json, page)) = request.run(|call| call.train(old.map(|it| it.0.clone())))?;
        Ok((Model(model), (json.to_string(), page)))
    }

    #[pyfunction]
    fn evaluate(request: Request, model: Option<&Model>) -> PyResult<Summary> {
        let (json, page) = request.run(|call| call.evaluate(model.map(|it| it.0.clone())))?;
        Ok((json.to_string(), page))
    }

    #[pyfunction]
    fn main(py: Python<'_>, line: Vec<OsString>, library: PathBuf) -> u8 {
        py.detach(|| command::main(line, Some(library)))
    }
}
