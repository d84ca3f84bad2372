//! Inference over a log density. Nothing here knows about Stan programs.

mod density;
mod hmc;
mod random;

pub use density::{Fatal, LogDensity};
pub use hmc::{
    Adaptation, Chain, Engine, HmcSettings, InverseMetric, MetricKind, State, Transition,
};
pub use random::{Purpose, Rng, stream};
