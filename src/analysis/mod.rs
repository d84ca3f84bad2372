//! Draws in; summaries, convergence diagnostics and a report for people out.
//!
//! The diagnostics are the rank-normalised split R-hat and the bulk and tail effective sample
//! sizes of Vehtari and others (2021), as R's `posterior` package defines them.

mod convergence;
mod report;
mod summary;

pub use report::{Report, bracketed};
pub use summary::{Summary, summarise};
