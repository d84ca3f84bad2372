//! A compiler and runtime for the Stan language, with no C++ toolchain.
//!
//! A [`Program`] and [`Data`] make a [`Model`]. That has a log [`Density`], and methods such as
//! [`Model::sample`], each of which gives a [`Fit`] in memory.
//!
//! ```
//! use stannic::{Data, Model, Program, Run, Sample};
//!
//! let code = "data { int trials; int successes; }
//!             parameters { real<lower=0, upper=1> chance; }
//!             model { successes ~ binomial(trials, chance); }";
//! let data = Data::new().with("trials", 18).with("successes", 4);
//! let model = Model::new(&Program::from_code(code, &[])?, data)?;
//! let fit = model.sample(&Sample::default(), &Run { seed: Some(1), ..Run::default() })?;
//!
//! let chance = &fit.summary(&["chance"], &[0.05, 0.95])?[0].summary;
//! assert!((chance.mean - 0.25).abs() < 0.02);
//! assert_eq!(fit.draws("chance")?.shape, [4, 1000]);
//! # Ok::<(), stannic::Error>(())
//! ```
//!
//! Any thread may make these calls. Only what is documented here is stable.

// Each module imports only from those listed before it; `docs/architecture.md` has the map.

#[doc(hidden)]
pub mod memory;

#[doc(hidden)]
pub mod math;

#[doc(hidden)]
pub mod ops;

#[doc(hidden)]
pub mod tape;

#[doc(hidden)]
pub mod graph;

#[doc(hidden)]
pub mod plan;

#[doc(hidden)]
pub mod value;

#[doc(hidden)]
pub mod library;

#[doc(hidden)]
pub mod syntax;

#[doc(hidden)]
pub mod ir;

#[doc(hidden)]
pub mod check;

#[doc(hidden)]
pub mod eval;

#[doc(hidden)]
pub mod infer;

#[doc(hidden)]
pub mod model;

#[doc(hidden)]
pub mod analysis;

#[doc(hidden)]
pub mod io;

#[deny(missing_docs)]
mod api;

#[doc(hidden)]
pub mod cli;

pub use api::*;
