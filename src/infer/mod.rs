//! Inference over a log density. Nothing here knows about Stan programs.
//!
//! A [`Chain`] is driven one iteration at a time. It owns an `integrator` (buffers and leapfrog
//! steps under a `metric`), asks `nuts` for each transition, and lets `warmup` tune both.

mod chain;
mod density;
mod integrator;
mod lanes;
mod metric;
mod nuts;
mod random;
#[cfg(test)]
mod tests;
mod warmup;

pub use chain::{Chain, NutsSettings};
pub use density::{Fatal, LogDensity};
pub use nuts::Transition;
pub use random::{Purpose, Rng, stream};
pub use warmup::Adaptation;
