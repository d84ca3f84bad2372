//! Hamiltonian Monte Carlo.
//!
//! A [`Chain`] is driven one iteration at a time. It owns an `integrator` (buffers and leapfrog
//! steps under a `metric`), asks `nuts` or `fixed_length` for each transition, and lets `warmup`
//! tune the step size and the metric.

mod chain;
mod fixed_length;
mod integrator;
mod lanes;
mod metric;
mod nuts;
#[cfg(test)]
mod tests;
mod warmup;

pub use chain::{Chain, Engine, HmcSettings, State, Transition};
pub use metric::InverseMetric;
pub use warmup::{Adaptation, MetricKind};
