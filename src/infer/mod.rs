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
mod room;
pub mod variational;

pub use density::{Fatal, LogDensity};
pub use hessian::Hessian;
pub use hmc::{
    Adaptation, Chain, Engine, HmcSettings, InverseMetric, MetricKind, State, Transition,
};
pub use laplace::Laplace;
pub use normal::Normal;
pub use random::{Purpose, Rng, random_seed, stream};
pub use room::{check_dense, require_room, room_for};
