//! A checked program, and what the Python half needs to know of its declarations.

use std::path::PathBuf;

use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyDict};
use stannic::ir::{Declaration, declarations};

use crate::data::{self, Source};
use crate::worker::{finish, wait};

#[pyclass(frozen, module = "stannic._stannic")]
pub struct Program(pub stannic::Program);

impl Program {
    fn types<'a, 'py>(
        &self,
        py: Python<'py>,
        declarations: impl Iterator<Item = &'a Declaration>,
    ) -> PyResult<Bound<'py, PyDict>> {
        let types = PyDict::new(py);
        for Declaration { name, slot, .. } in declarations {
            types.set_item(name, data::describe(py, &self.0.ir().frame[*slot].type_)?)?;
        }
        Ok(types)
    }
}

#[pymethods]
impl Program {
    #[new]
    fn new(py: Python, stored: Vec<u8>) -> PyResult<Self> {
        wait(py, move || stannic::Program::from_bytes(&stored)).map(Self)
    }

    #[staticmethod]
    fn read(py: Python, path: PathBuf, include_paths: Vec<PathBuf>) -> PyResult<Self> {
        wait(py, move || stannic::Program::read(path, &include_paths)).map(Self)
    }

    #[staticmethod]
    fn from_code(py: Python, code: String, include_paths: Vec<PathBuf>) -> PyResult<Self> {
        wait(py, move || stannic::Program::from_code(&code, &include_paths)).map(Self)
    }

    fn to_bytes<'py>(&self, py: Python<'py>) -> Bound<'py, PyBytes> {
        PyBytes::new(py, &self.0.to_bytes())
    }

    fn name(&self) -> String {
        self.0.name()
    }

    fn code(&self) -> &str {
        self.0.code()
    }

    fn notes(&self) -> Vec<String> {
        self.0.notes().into()
    }

    fn lints(&self, py: Python) -> PyResult<Vec<String>> {
        let program = self.0.clone();
        wait(py, move || program.lints())
    }

    fn warnings(&self, py: Python) -> PyResult<Vec<String>> {
        let program = self.0.clone();
        wait(py, move || program.warnings())
    }

    fn data_types<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        self.types(py, self.0.ir().data.iter())
    }

    fn parameter_types<'py>(
        &self,
        py: Python<'py>,
        transformed: bool,
    ) -> PyResult<Bound<'py, PyDict>> {
        let program = self.0.ir();
        let later = declarations(&program.transformed_parameters).filter(|_| transformed);
        self.types(py, program.parameters.iter().chain(later))
    }

    /// The data variable that a table's column may fill.
    fn filled_by(&self, column: &str) -> Option<&str> {
        let names = stannic::model::data_names(self.0.ir());
        let exact = names.iter().find(|&&name| name == column);
        exact.or_else(|| names.iter().find(|name| stannic::model::may_fill(column, name))).copied()
    }

    /// The sources as bytes, which need no file and do not change with the caller's arrays.
    fn pack<'py>(&self, py: Python<'py>, sources: Vec<Source>) -> PyResult<Bound<'py, PyBytes>> {
        let has_files = sources.iter().any(|source| matches!(source, Source::File(_)));
        let program = self.0.clone();
        let pack = move || Ok(data::read(sources, &program)?.to_bytes());
        let bytes = if has_files { wait(py, pack) } else { finish(py, pack()) };
        Ok(PyBytes::new(py, &bytes?))
    }
}
