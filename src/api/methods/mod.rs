//! Each method of inference, as its options and a function of the model's.

mod generate;
mod laplace;
mod optimize;
mod pathfinder;
mod sample;
mod variational;

use std::time::Instant;

pub use laplace::Laplace;
pub use optimize::{Optimize, Optimizer};
pub use pathfinder::Pathfinder;
pub use sample::Sample;
pub use variational::Variational;

use super::Result;
use super::error::require;
use crate::model::methods;

fn require_counts(counts: &[(&str, u32)]) -> Result<()> {
    counts
        .iter()
        .try_for_each(|(name, count)| require(*count > 0, &format!("{name} must be 1 or more")))
}

/// The comment that ends a whole Stan CSV file.
fn elapsed(began: Instant, label: &str) -> String {
    format!("\n Elapsed Time: {:.6} seconds ({label})\n", began.elapsed().as_secs_f64())
}

fn quality_notes(quality: methods::Quality) -> impl Iterator<Item = String> {
    quality.warning().into_iter().chain(methods::failed_rows(&[quality.failed_rows]))
}
