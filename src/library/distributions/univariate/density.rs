//! The sum of a log density's terms over the elements of a call.
//!
//! Each term is tagged with the arguments it holds. That decides whether `~` drops it, and lets a
//! term that holds only scalars be computed once and counted for every element.

use crate::graph::{FaultKind, Sum, trip};
use crate::library::Call;
use crate::library::distributions::terms::Terms;
pub use crate::library::distributions::terms::{ALL, Arguments, CONSTANT};
pub use crate::math::{LOG_PI, LOG_ROOT_TWO_PI};
use crate::value::{Real, Scalar, Value};

/// The variate.
pub const Y: Arguments = 1;
/// The first, second and third parameter.
pub const A: Arguments = 2;
pub const B: Arguments = 4;
pub const C: Arguments = 8;

pub struct Density {
    terms: Terms,
    /// The arguments that are not integers, which never keep a term in.
    reals: Arguments,
    containers: Arguments,
    /// The weight of a term of scalars: the number of elements at the first, and 0 after it.
    repeats: f64,
    feeds_target: bool,
    /// How many elements lie outside the support.
    outside: Sum,
}

impl Density {
    #[inline]
    pub fn new(call: &Call, length: usize) -> Density {
        let (mut reals, mut containers) = (0, 0);
        for (k, argument) in call.arguments.iter().enumerate() {
            reals |= Arguments::from(argument.scalar() != Scalar::Int) << k;
            containers |= Arguments::from(!argument.is_scalar()) << k;
        }
        Density {
            terms: Terms::new(call),
            reals,
            containers,
            repeats: length as f64,
            feeds_target: call.feeds_target,
            outside: Sum::new(),
        }
    }

    #[inline]
    pub fn next_element(&mut self) {
        self.repeats = 0.0;
    }

    #[inline]
    pub fn keeps(&self, arguments: Arguments) -> bool {
        self.terms.keeps(arguments & self.reals)
    }

    /// How many times a term counts at this element.
    #[inline]
    fn times(&self, arguments: Arguments) -> f64 {
        match () {
            _ if !self.keeps(arguments) => 0.0,
            _ if arguments & self.containers == 0 => self.repeats,
            _ => 1.0,
        }
    }

    #[inline]
    pub fn constant(&mut self, arguments: Arguments, value: f64) {
        self.add(arguments, value, || Real::ONE);
    }

    /// Adds `weight * term()`.
    #[inline]
    #[track_caller]
    pub fn add(&mut self, arguments: Arguments, weight: f64, term: impl FnOnce() -> Real) {
        let times = self.times(arguments);
        if times != 0.0 {
            self.terms.add(ALL, times * weight, term);
        }
    }

    /// Adds `factor * term()`, or nothing if the factor is known to be zero.
    #[inline]
    #[track_caller]
    pub fn product(&mut self, arguments: Arguments, factor: Real, term: impl FnOnce() -> Real) {
        self.add_product(self.times(arguments), factor, term);
    }

    #[inline]
    #[track_caller]
    pub fn subtract_product(
        &mut self,
        arguments: Arguments,
        factor: Real,
        term: impl FnOnce() -> Real,
    ) {
        self.add_product(-self.times(arguments), factor, term);
    }

    /// As [`product`](Density::product), for a count, which may be zero though it is traced.
    #[inline]
    #[track_caller]
    pub fn counted(&mut self, arguments: Arguments, count: Real, term: impl FnOnce() -> Real) {
        if count.known().is_some() {
            self.product(arguments, count, term);
        } else {
            self.add(arguments, 1.0, || count.times_unless_zero(term()));
        }
    }

    #[inline]
    #[track_caller]
    fn add_product(&mut self, times: f64, factor: Real, term: impl FnOnce() -> Real) {
        if times == 0.0 || factor.is(0.0) {
            return;
        }
        let term = term();
        let (weight, term) = match (factor.known(), term.known()) {
            (Some(weight), _) => (weight, term),
            (_, Some(weight)) if weight.is_finite() => (weight, factor),
            _ => (1.0, factor * term),
        };
        self.terms.add(ALL, times * weight, || term);
    }

    /// The density is zero unless `low <= x <= high`.
    #[inline]
    #[track_caller]
    pub fn support(&mut self, x: Real, low: impl Into<Real>, high: impl Into<Real>) {
        let outside = x.outside(low, high);
        if self.feeds_target && outside.node().is_some() {
            trip(FaultKind::Reject, outside);
        } else {
            self.outside.add(outside);
        }
    }

    /// The density is zero unless `y > 0`, and its formula holds `log y`, so is not finite there.
    #[inline]
    #[track_caller]
    pub fn positive_support(&mut self, y: Real) {
        if !self.feeds_target || y.known().is_some() {
            self.support(y, 0f64.next_up(), Real::INFINITY);
        }
    }

    #[inline]
    pub fn total(&self) -> Value {
        Value::Real(self.outside.total().select(Real::NEG_INFINITY, self.terms.total().real()))
    }
}
