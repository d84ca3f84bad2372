//! The native half of the Python package: Python's values in, calls of the library out.
//!
//! `stannic/_stannic.pyi` gives the types. The package's own classes wrap these.

mod data;
mod fit;
mod loo;
mod model;
mod options;
mod program;
mod worker;

#[pyo3::pymodule]
mod _stannic {
    use pyo3::prelude::*;

    #[pymodule_export]
    use super::{
        fit::Fit,
        loo::{Loo, compare},
        model::Model,
        options::{check_sample, check_seed, cores, seed_for},
        program::Program,
    };

    #[pymodule_init]
    fn init(module: &Bound<'_, PyModule>) -> PyResult<()> {
        stannic::print_with(super::worker::hold_line);
        module.add("__version__", env!("CARGO_PKG_VERSION"))
    }
}
