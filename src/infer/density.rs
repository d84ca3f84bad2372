//! What every inference method needs from a model: a log density and its gradient.

use std::fmt;

/// A differentiable log density on unconstrained space, known up to a constant.
pub trait LogDensity {
    /// The number of coordinates.
    fn dimension(&self) -> usize;

    /// Returns the log density at `point` and overwrites `gradient` with its gradient.
    ///
    /// A rejected point gives `Ok` of negative infinity or NaN, and leaves anything in `gradient`.
    fn gradient(&mut self, point: &[f64], gradient: &mut [f64]) -> Result<f64, Fatal>;

    /// The log density alone, which may cost less.
    fn value(&mut self, point: &[f64]) -> Result<f64, Fatal> {
        self.gradient(point, &mut vec![0.0; point.len()])
    }

    /// Roughly what a gradient costs, in multiply-adds of a matrix product. Warmup weighs a richer
    /// metric against it, so it must come from a count and never from a clock.
    fn work(&self) -> f64 {
        100.0 * self.dimension() as f64
    }
}

/// A fault that ends the run, with the message for the user.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fatal(pub String);

impl fmt::Display for Fatal {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

impl std::error::Error for Fatal {}
