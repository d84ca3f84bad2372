//! The library: programs and data in, fits in memory out. The crate's root exports all of it.
//!
//! It joins what the folders before it provide, and gives each call the stack that it needs.

mod assess;
mod data;
mod draws;
mod error;
mod files;
mod fit;
mod methods;
mod model;
mod program;
mod record;
mod run;
mod stack;
mod stored;
mod variables;

pub use assess::{Report, compare};
pub use data::Data;
pub use draws::Draws;
pub use error::{Error, ErrorKind, Result};
pub use fit::Fit;
pub use methods::{Laplace, Optimize, Optimizer, Pathfinder, Sample, Variational};
pub use model::{Density, Model};
pub use program::Program;
pub use run::{Cancel, Init, Progress, Run, seed_for};
pub use variables::{Element, Variable};

#[doc(inline)]
pub use crate::{
    analysis::{Comparison, Estimate, Loo, Observation, Ranked, Row, Summary},
    eval::print_with,
    infer::{MetricKind, variational::Family},
    io::draws::Format,
    value::Datum,
};
