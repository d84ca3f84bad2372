//! A fit: its draws and summaries as flat arrays, which the Python half gives shape and labels.

use std::path::PathBuf;
use std::sync::Arc;

use numpy::{PyArray1, PyArrayMethods};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyBytes;
use stannic::{Element, Report, Row, Summary};

use crate::loo::Loo;
use crate::model::Model;
use crate::worker::{finish, wait};

type Array<'py> = Bound<'py, PyArray1<f64>>;
/// The names of the rows and of the columns, and the values, row after row.
pub type Table<'py> = (Vec<String>, Vec<String>, Array<'py>);

#[pyclass(frozen, module = "stannic._stannic")]
pub struct Fit(pub Arc<stannic::Fit>);

impl From<stannic::Fit> for Fit {
    fn from(fit: stannic::Fit) -> Self {
        Self(Arc::new(fit))
    }
}

impl Fit {
    /// Does work that takes as long as the fit is large. A small fit is not worth a thread.
    fn with<T: Send + 'static>(
        &self,
        py: Python,
        work: impl FnOnce(&stannic::Fit) -> stannic::Result<T> + Send + 'static,
    ) -> PyResult<T> {
        const SMALL: usize = 1 << 20;
        let fit = self.0.clone();
        if fit.chains() * fit.draws_per_chain() * fit.columns().len() < SMALL {
            return finish(py, py.detach(|| work(&fit)));
        }
        wait(py, move || work(&fit))
    }
}

#[pymethods]
impl Fit {
    #[new]
    fn new(py: Python, stored: &[u8]) -> PyResult<Self> {
        finish(py, py.detach(|| stannic::Fit::from_bytes(stored))).map(Self::from)
    }

    #[staticmethod]
    fn read(py: Python, paths: Vec<PathBuf>, combine: bool) -> PyResult<Self> {
        wait(py, move || stannic::Fit::read(&paths, combine)).map(Self::from)
    }

    fn __getnewargs__<'py>(&self, py: Python<'py>) -> PyResult<(Bound<'py, PyBytes>,)> {
        Ok((self.to_bytes(py)?,))
    }

    fn to_bytes<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyBytes>> {
        Ok(PyBytes::new(py, &self.with(py, |fit| Ok(fit.to_bytes()))?))
    }

    /// An interrupt waits for the files to be whole.
    fn save(&self, py: Python, folder: PathBuf, format: &str, overwrite: bool) -> PyResult<()> {
        let format = format.parse().map_err(PyValueError::new_err)?;
        finish(py, py.detach(|| self.0.save(folder, format, overwrite)))
    }

    fn loo(&self, py: Python, variable: String) -> PyResult<Loo> {
        self.with(py, move |fit| fit.loo(&variable)).map(Loo)
    }

    /// The `names` are those of the observed data, their replicates and the log likelihood.
    fn report(
        &self,
        py: Python,
        path: PathBuf,
        model: Option<&Model>,
        variables: Vec<String>,
        names: [Option<String>; 3],
    ) -> PyResult<()> {
        let ([observed, replicates, log_lik], model) = (names, model.map(|own| own.model.clone()));
        let options = Report { variables, model, observed, replicates, log_lik };
        self.with(py, move |fit| fit.write_report(path, &options))
    }

    fn method(&self) -> &str {
        self.0.method()
    }

    fn seed(&self) -> Option<u64> {
        self.0.seed()
    }

    fn shape(&self) -> (usize, usize) {
        (self.0.chains(), self.0.draws_per_chain())
    }

    fn variables(&self) -> Vec<&str> {
        self.0.variables().iter().map(|variable| variable.name.as_str()).collect()
    }

    fn divergences(&self) -> usize {
        self.0.divergences()
    }

    fn warnings(&self, py: Python) -> PyResult<Vec<String>> {
        self.with(py, |fit| Ok(fit.warnings().into()))
    }

    fn table(&self, py: Python) -> PyResult<String> {
        self.with(py, |fit| Ok(fit.to_string()))
    }

    fn draws<'py>(
        &self,
        py: Python<'py>,
        name: &str,
        warmup: bool,
    ) -> PyResult<(Array<'py>, Vec<usize>, &'static str)> {
        let variable = finish(py, self.0.variable(name))?;
        let (shape, length) = finish(py, self.0.room_for(&variable, warmup))?;
        // NumPy asks the system for large pages, which are much quicker to fill.
        let array =
            py.import("numpy")?.call_method1("empty", (length,))?.cast_into::<PyArray1<f64>>()?;
        let mut writable = array.readwrite();
        let values = writable.as_slice_mut()?;
        py.detach(|| self.0.copy(&variable, warmup, values));
        let element = match variable.element {
            Element::Int => "int",
            Element::Real => "real",
            Element::Complex => "complex",
        };
        Ok((array, shape, element))
    }

    fn summary<'py>(
        &self,
        py: Python<'py>,
        variables: Vec<String>,
        quantiles: Vec<f64>,
    ) -> PyResult<Table<'py>> {
        let percentages =
            quantiles.iter().map(|quantile| format!("q{}", (quantile * 1e12).round() / 1e10));
        let mut columns: Vec<_> =
            ["mean", "sd", "mad"].map(String::from).into_iter().chain(percentages).collect();
        columns.extend(["mcse_mean", "ess_bulk", "ess_tail", "rhat"].map(String::from));
        let rows = self.with(py, move |fit| {
            fit.summary(&variables.iter().map(String::as_str).collect::<Vec<_>>(), &quantiles)
        })?;
        let (mut names, mut values) = (Vec::new(), Vec::new());
        for Row { name, summary } in rows {
            let Summary { mean, sd, mad, mcse_mean, ess_bulk, ess_tail, r_hat, quantiles } =
                summary;
            names.push(name);
            values.extend([mean, sd, mad].into_iter().chain(quantiles));
            values.extend([mcse_mean, ess_bulk, ess_tail, r_hat]);
        }
        Ok((names, columns, PyArray1::from_vec(py, values)))
    }
}
