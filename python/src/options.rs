//! Dictionaries of keyword arguments in, the library's options out.

use std::path::PathBuf;

use pyo3::exceptions::{PyOverflowError, PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{IntoPyDict, PyBool, PyDict, PyFloat, PyList};
use stannic::{
    Family, Init, Laplace, MetricKind, Optimize, Optimizer, Pathfinder, Program, Run, Sample,
    Variational,
};

use crate::data::{self, Source};
use crate::fit::Fit;
use crate::worker::finish;

const COUNT: &str = "a whole number";
const NUMBER: &str = "a number";
const FLAG: &str = "True or False";

pub struct Options<'a, 'py>(pub &'a Bound<'py, PyDict>);

/// An [`Init`] whose files are yet to be read.
pub enum Start {
    Known(Init),
    File(PathBuf),
    Values(Vec<Vec<Source>>),
}

impl Start {
    pub fn read(self, program: &Program) -> stannic::Result<Init> {
        match self {
            Self::Known(init) => Ok(init),
            Self::File(path) => Init::read(path),
            Self::Values(sets) => {
                let sets = sets.into_iter().map(|sources| data::read(sources, program));
                sets.collect::<Result<_, _>>().map(Init::Values)
            }
        }
    }
}

impl<'py> Options<'_, 'py> {
    pub fn item(&self, name: &str) -> PyResult<Bound<'py, PyAny>> {
        self.0.as_any().get_item(name)
    }

    /// An error names the argument, and says `what` it must be.
    fn get<T: FromPyObjectOwned<'py>>(&self, name: &str, what: &str) -> PyResult<T> {
        let value = self.item(name)?;
        let wrong = || PyTypeError::new_err(format!("{name} must be {what}, not {value:?}"));
        if what != FLAG && value.is_instance_of::<PyBool>() {
            return Err(wrong());
        }
        value.extract().map_err(Into::into).map_err(|error: PyErr| {
            let py = value.py();
            match error.is_instance_of::<PyOverflowError>(py)
                || error.is_instance_of::<PyValueError>(py)
            {
                true => PyValueError::new_err(format!("{name} cannot be {value}")),
                false => wrong(),
            }
        })
    }

    fn choice<T: Copy>(&self, name: &str, choices: &[(&str, T)]) -> PyResult<T> {
        let value = self.item(name)?;
        let found = choices.iter().find(|(own, _)| value.eq(own).unwrap_or(false));
        found.map(|&(_, choice)| choice).ok_or_else(|| {
            let names: Vec<String> = choices.iter().map(|(own, _)| format!("'{own}'")).collect();
            PyValueError::new_err(format!(
                "{name} must be one of {}, not {value:?}",
                names.join(", ")
            ))
        })
    }

    pub fn start(&self, name: &str) -> PyResult<Option<Start>> {
        let value = self.item(name)?;
        Ok(Some(if value.is_none() {
            return Ok(None);
        } else if let Ok(radius) = value.cast::<PyFloat>() {
            Start::Known(Init::Radius(radius.value()))
        } else if let Ok(fit) = value.cast::<Fit>() {
            Start::Known(Init::Fit(fit.get().0.clone()))
        } else if value.is_instance_of::<PyList>() {
            Start::Values(value.extract()?)
        } else {
            Start::File(value.extract()?)
        }))
    }

    /// All but its `init`, which may need reading.
    pub fn run(&self) -> PyResult<Run> {
        Ok(Run {
            seed: self.get("seed", COUNT)?,
            threads: self.get("threads", COUNT)?,
            keep: self.get("keep", "names")?,
            drop: self.get("drop", "names")?,
            ..Run::default()
        })
    }

    pub fn sample(&self) -> PyResult<Sample> {
        let metrics = [
            ("unit_e", MetricKind::Unit),
            ("diag_e", MetricKind::Diagonal),
            ("dense_e", MetricKind::Dense),
        ];
        let is_automatic = self.item("metric")?.is_none();
        Ok(Sample {
            chains: self.get("chains", COUNT)?,
            warmup: self.get("warmup", COUNT)?,
            draws: self.get("draws", COUNT)?,
            thin: self.get("thin", COUNT)?,
            save_warmup: self.get("save_warmup", FLAG)?,
            adapt_delta: self.get("adapt_delta", NUMBER)?,
            max_depth: self.get("max_depth", COUNT)?,
            metric: if is_automatic {
                MetricKind::Automatic
            } else {
                self.choice("metric", &metrics)?
            },
            metric_file: self.get("metric_file", "a path")?,
            step_size: self.get("step_size", NUMBER)?,
            fixed_param: self.get("fixed_param", FLAG)?,
        })
    }

    pub fn optimize(&self) -> PyResult<Optimize> {
        let algorithms =
            [("lbfgs", Optimizer::Lbfgs), ("bfgs", Optimizer::Bfgs), ("newton", Optimizer::Newton)];
        Ok(Optimize {
            algorithm: self.choice("algorithm", &algorithms)?,
            jacobian: self.get("jacobian", FLAG)?,
            iterations: self.get("iterations", COUNT)?,
            save_iterations: self.get("save_iterations", FLAG)?,
        })
    }

    /// All but its `mode`, which may need reading.
    pub fn laplace(&self) -> PyResult<Laplace> {
        Ok(Laplace {
            mode: None,
            jacobian: self.get("jacobian", FLAG)?,
            iterations: self.get("iterations", COUNT)?,
            draws: self.get("draws", COUNT)?,
        })
    }

    pub fn variational(&self) -> PyResult<Variational> {
        let families = [("meanfield", Family::MeanField), ("fullrank", Family::FullRank)];
        Ok(Variational {
            algorithm: self.choice("algorithm", &families)?,
            iterations: self.get("iterations", COUNT)?,
            draws: self.get("draws", COUNT)?,
            eta: self.get("eta", NUMBER)?,
            tolerance: self.get("tolerance", NUMBER)?,
            gradient_draws: self.get("gradient_draws", COUNT)?,
        })
    }

    pub fn pathfinder(&self) -> PyResult<Pathfinder> {
        Ok(Pathfinder {
            paths: self.get("paths", COUNT)?,
            draws: self.get("draws", COUNT)?,
            iterations: self.get("iterations", COUNT)?,
            resample: self.get("resample", FLAG)?,
        })
    }
}

/// Raises what `sample` would for these options, whatever the model.
#[pyfunction]
pub fn check_sample(options: &Bound<PyDict>) -> PyResult<()> {
    let (py, options) = (options.py(), Options(options));
    let (sample, mut run) = (options.sample()?, options.run()?);
    if let Some(Start::Known(init)) = options.start("init")? {
        run.init = init;
    }
    finish(py, sample.check().and_then(|()| run.check()))
}

/// The seed, or what a method would raise for it.
#[pyfunction]
pub fn check_seed(seed: &Bound<PyAny>) -> PyResult<u64> {
    Options(&[("seed", seed)].into_py_dict(seed.py())?).get("seed", COUNT)
}

#[pyfunction]
pub fn seed_for(seed: u64, index: u32) -> u64 {
    stannic::seed_for(seed, index)
}

#[pyfunction]
pub fn cores() -> usize {
    stannic::model::cores()
}
