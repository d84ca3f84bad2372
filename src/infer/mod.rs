//! Inference over a log density. Nothing here knows about Stan programs.

mod density;
mod random;

pub use density::{Fatal, LogDensity};
pub use random::{Purpose, Rng, stream};
