//! Draws in; summaries, convergence diagnostics, warnings, cross-validation and the report out.
//!
//! The diagnostics are the rank-normalised split R-hat and the bulk and tail effective sample
//! sizes of Vehtari and others (2021), as R's `posterior` package defines them.

mod convergence;
mod loo;
mod names;
mod overview;
mod posterior;
pub mod report;
mod summary;
mod table;
#[cfg(test)]
mod tests;
mod transitions;
mod warnings;

pub use convergence::autocorrelations;
pub use loo::{
    Band, Comparison, Estimate, LOG_LIKELIHOOD, Loo, Observation, Ranked, check_comparable,
    compare, loo,
};
pub use names::{bracketed, is_internal, select, selects};
pub use overview::{Extreme, Overview, Row, USUAL_QUANTILES};
pub use posterior::{Origin, Posterior};
pub use report::Options as ReportOptions;
pub use summary::{Summary, summarise};
pub use table::{Rows, align, brief, counted, diagnostic};
pub use transitions::{LEAST_E_BFMI, Transitions};
pub use warnings::{Concern, LARGEST_R_HAT, LEAST_ESS_PER_CHAIN, too_few};
