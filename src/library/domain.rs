//! The sets that arguments must lie in, and the rejection when one does not.

use std::fmt::Display;

use crate::graph::{Result, require_within};
use crate::value::{Real, Value};

/// An interval of the reals, which never holds NaN. An open end is the nearest closed one.
#[derive(Clone, Copy)]
pub struct Domain {
    pub low: f64,
    pub high: f64,
    /// Completes "must be".
    pub words: &'static str,
}

/// How far Stan lets a sum, a length or a mirrored entry be from what a constraint demands.
pub const TOLERANCE: f64 = 1e-8;

const TINIEST: f64 = 0f64.next_up();

impl Domain {
    pub const NOT_NAN: Domain = Domain::new(f64::NEG_INFINITY, f64::INFINITY, "a number");
    pub const FINITE: Domain = Domain::new(f64::MIN, f64::MAX, "finite");
    pub const POSITIVE: Domain = Domain::new(TINIEST, f64::INFINITY, "positive");
    pub const POSITIVE_FINITE: Domain = Domain::new(TINIEST, f64::MAX, "positive and finite");
    pub const NON_NEGATIVE: Domain = Domain::new(0.0, f64::INFINITY, "at least 0");
    pub const NON_NEGATIVE_FINITE: Domain = Domain::new(0.0, f64::MAX, "finite and at least 0");
    pub const AT_LEAST_ONE: Domain = Domain::new(1.0, f64::INFINITY, "at least 1");
    pub const PROBABILITY: Domain = Domain::new(0.0, 1.0, "between 0 and 1");

    pub const fn new(low: f64, high: f64, words: &'static str) -> Domain {
        Domain { low, high, words }
    }

    /// Rejects the point unless `x` lies here. `what` names it: "the scale".
    #[inline]
    #[track_caller]
    pub fn check(self, what: impl Display, x: Real) -> Result<()> {
        require_within(x, self.low, self.high, || {
            format!("{what} is {x}, but must be {}", self.words)
        })
    }

    /// [`check`](Domain::check) for each number of a value. With `skip_traced`, only known numbers
    /// are checked: for a caller whose result is not finite outside the domain, and feeds the target.
    #[track_caller]
    pub fn check_all(self, what: &str, value: &Value, skip_traced: bool) -> Result<()> {
        for (i, &x) in value.reals().iter().enumerate() {
            if skip_traced && x.node().is_some() {
                continue;
            }
            require_within(x, self.low, self.high, || {
                let place = if value.is_scalar() {
                    String::new()
                } else {
                    format!("element {} of ", i + 1)
                };
                format!("{place}{what} is {x}, but must be {}", self.words)
            })?;
        }
        Ok(())
    }
}
