//! Cross-validation, as figures and flat tables.

use numpy::PyArray1;
use pyo3::prelude::*;
use stannic::{Observation, Ranked};

use crate::fit::Table;
use crate::worker::finish;

#[pyclass(frozen, module = "stannic._stannic")]
pub struct Loo(pub stannic::Loo);

#[pymethods]
impl Loo {
    fn figures(&self) -> Vec<(String, f64)> {
        let mut figures =
            vec![("mcse_elpd_loo".into(), self.0.mcse()), ("threshold".into(), self.0.threshold())];
        for (name, estimate) in self.0.estimates() {
            figures.extend([(name.into(), estimate.value), (format!("se_{name}"), estimate.se)]);
        }
        figures
    }

    fn pointwise<'py>(&self, py: Python<'py>) -> Table<'py> {
        let all = || self.0.observations.iter();
        let values = PyArray1::from_iter(py, all().flat_map(Observation::figures));
        (
            all().map(|one| one.name.clone()).collect(),
            Observation::FIGURES.map(String::from).into(),
            values,
        )
    }

    fn warnings(&self) -> Vec<String> {
        self.0.warnings()
    }

    fn table(&self) -> String {
        format!("{}\n\n{}", self.0.title(), self.0.table())
    }
}

/// The table, with the best fit first, and the warnings.
#[pyfunction]
pub fn compare<'py>(
    py: Python<'py>,
    fits: Vec<(String, Bound<'py, Loo>)>,
) -> PyResult<(Table<'py>, Vec<String>)> {
    let fits: Vec<_> = fits.iter().map(|(name, loo)| (name.as_str(), &loo.get().0)).collect();
    let comparison = finish(py, stannic::compare(&fits))?;
    let columns = "elpd_diff se_diff elpd_loo se_elpd_loo p_loo se_p_loo looic se_looic high_k";
    let (mut names, mut values) = (Vec::new(), Vec::new());
    for Ranked { name, difference, elpd, p, looic, unreliable } in comparison.fits {
        names.push(name);
        values.extend([difference, elpd, p, looic].iter().flat_map(|own| [own.value, own.se]));
        values.push(unreliable as f64);
    }
    let table =
        (names, columns.split(' ').map(String::from).collect(), PyArray1::from_vec(py, values));
    Ok((table, comparison.warnings))
}
