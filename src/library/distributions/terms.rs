//! A log density as a sum of terms, some of which `~` drops.

use crate::graph::Sum;
use crate::library::Call;
use crate::value::{Real, Value};

/// A set of a call's arguments, a bit for each.
pub type Arguments = u64;

/// For a term that holds no argument.
pub const CONSTANT: Arguments = 0;
/// For a term that is dropped only when no argument at all depends on parameters.
pub const ALL: Arguments = u64::MAX;

pub struct Terms {
    total: Sum,
    /// The arguments that keep a term in, or `None` if every term stays.
    parameters: Option<Arguments>,
}

impl Terms {
    pub fn new(call: &Call) -> Terms {
        Terms { total: Sum::new(), parameters: call.unnormalised.then_some(call.parameters) }
    }

    /// Whether Stan keeps a term that it takes to depend on these arguments.
    #[inline]
    pub fn keeps(&self, arguments: Arguments) -> bool {
        self.parameters.is_none_or(|parameters| parameters & arguments != 0)
    }

    /// Adds `weight * term()`. The weight makes no node.
    #[inline]
    #[track_caller]
    pub fn add(&mut self, arguments: Arguments, weight: f64, term: impl FnOnce() -> Real) {
        if self.keeps(arguments) {
            self.total.add_weighted(weight, term());
        }
    }

    /// Adds `factor * term()`, for a factor that may be known or traced.
    #[inline]
    #[track_caller]
    pub fn add_product(&mut self, arguments: Arguments, factor: Real, term: impl FnOnce() -> Real) {
        match factor.known() {
            Some(weight) => self.add(arguments, weight, term),
            None if self.keeps(arguments) => self.total.add(factor * term()),
            None => {}
        }
    }

    #[track_caller]
    pub fn total(&self) -> Value {
        Value::Real(self.total.total())
    }
}
