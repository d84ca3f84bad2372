//! Inference over a log density. Nothing here knows about Stan programs.

mod density;
mod hessian;
mod hmc;
mod laplace;
mod normal;
pub mod optimize;
pub mod pareto;
pub mod pathfinder;
mod random;
pub mod variational;

pub use density::{Fatal, LogDensity};
pub use hessian::{Hessian, check_dense};
pub use hmc::{
    Adaptation, Chain, Engine, HmcSettings, InverseMetric, MetricKind, State, Transition,
};
pub use laplace::Laplace;
pub use normal::{Normal, require_room, room_for};
pub use random::{Purpose, Rng, stream};
