//! The constraints that act on each number alone: bounds, and offset with multiplier.

use super::{Constraint, Jacobian, Name};
use crate::graph::{Fault, Result, require, require_within};
use crate::library::domain::Domain;
use crate::value::{Real, Value};

/// One number for every element of a variable, or one for each.
#[derive(Clone, Copy)]
enum Setting<'a> {
    Shared(Real),
    Each(&'a [Real]),
}

impl Setting<'_> {
    #[inline]
    fn at(self, i: usize) -> Real {
        match self {
            Setting::Shared(x) => x,
            Setting::Each(all) => all[i],
        }
    }
}

pub(super) struct Bounds<'a> {
    lower: Setting<'a>,
    upper: Setting<'a>,
}

pub(super) struct Affine<'a> {
    offset: Setting<'a>,
    multiplier: Setting<'a>,
}

impl Constraint {
    pub(super) fn bounds<'a>(
        &self,
        lower: &'a Option<Value>,
        upper: &'a Option<Value>,
    ) -> Result<Bounds<'a>> {
        Ok(Bounds {
            lower: self.setting("the lower bound", lower, Real::NEG_INFINITY)?,
            upper: self.setting("the upper bound", upper, Real::INFINITY)?,
        })
    }

    pub(super) fn affine<'a>(
        &self,
        offset: &'a Option<Value>,
        multiplier: &'a Option<Value>,
    ) -> Result<Affine<'a>> {
        let affine = Affine {
            offset: self.setting("the offset", offset, Real::ZERO)?,
            multiplier: self.setting("the multiplier", multiplier, Real::ONE)?,
        };
        if let Some(offset) = offset {
            Domain::FINITE.check_all("the offset", offset, false)?;
        }
        if let Some(multiplier) = multiplier {
            Domain::POSITIVE_FINITE.check_all("the multiplier", multiplier, false)?;
        }
        Ok(affine)
    }

    fn setting<'a>(
        &self,
        what: &str,
        given: &'a Option<Value>,
        unset: Real,
    ) -> Result<Setting<'a>> {
        let Some(given) = given else { return Ok(Setting::Shared(unset)) };
        let size = self.dims.iter().product::<usize>() * self.scalar.width();
        if given.is_scalar() {
            Ok(Setting::Shared(given.real()))
        } else if given.reals().len() == size && (size == 0 || given.dims() == &self.dims[..]) {
            Ok(Setting::Each(given.reals()))
        } else {
            Err(Fault::fatal(format!(
                "{what} has size {:?}, but the variable has size {:?}",
                given.dims(),
                self.dims
            )))
        }
    }
}

/// The bounds of one number. An infinite bound is no bound, and a traced one may be infinite.
struct Interval {
    lower: Real,
    upper: Real,
    no_lower: Real,
    no_upper: Real,
}

impl Interval {
    #[inline]
    fn new(lower: Real, upper: Real) -> Interval {
        let (no_lower, no_upper) = (lower.equals(f64::NEG_INFINITY), upper.equals(f64::INFINITY));
        Interval { lower, upper, no_lower, no_upper }
    }

    /// The formula for the bounds that there are. Those that cannot apply are not evaluated.
    #[inline]
    fn case(
        &self,
        neither: Real,
        lower: impl FnOnce() -> Real,
        upper: impl FnOnce() -> Real,
        both: impl FnOnce() -> Real,
    ) -> Real {
        either(
            self.no_upper,
            || either(self.no_lower, || neither, lower),
            || either(self.no_lower, upper, both),
        )
    }

    /// `lower + exp(x)`, `upper - exp(x)` or `lower + (upper - lower) inv_logit(x)`.
    #[inline]
    fn constrain(&self, x: Real, jacobian: &mut Jacobian) -> Real {
        let Interval { lower, upper, .. } = *self;
        // log(inv_logit(x) (1 - inv_logit(x))) = x - 2 log1p_exp(x)
        let log_slope = || x - 2.0 * x.log1p_exp() + (upper - lower).log();
        jacobian.add(1.0, || self.case(Real::ZERO, || x, || x, log_slope));
        self.case(
            x,
            || x.exp() + lower,
            || upper - x.exp(),
            || (upper - lower) * x.inv_logit() + lower,
        )
    }

    fn unconstrain(&self, y: Real) -> Real {
        let Interval { lower, upper, .. } = *self;
        self.case(
            y,
            || (y - lower).log(),
            || (upper - y).log(),
            || ((y - lower) / (upper - y)).log(),
        )
    }

    fn check_order(&self) -> Result<()> {
        let Interval { lower, upper, no_lower, no_upper } = *self;
        if no_lower.is(1.0) || no_upper.is(1.0) {
            return Ok(());
        }
        require(no_lower.or(no_upper).or(lower.lt(upper)), || {
            format!("the lower bound is {lower}, but must be less than the upper bound, {upper}")
        })
    }
}

#[inline]
#[track_caller]
fn either(condition: Real, then: impl FnOnce() -> Real, otherwise: impl FnOnce() -> Real) -> Real {
    match condition.known() {
        Some(0.0) => otherwise(),
        Some(_) => then(),
        None => condition.select(then(), otherwise()),
    }
}

impl Bounds<'_> {
    #[inline]
    fn at(&self, i: usize) -> Interval {
        Interval::new(self.lower.at(i), self.upper.at(i))
    }

    pub fn constrain(&self, free: &[Real], jacobian: &mut Jacobian) -> Result<Vec<Real>> {
        let mut values = Vec::with_capacity(free.len());
        for (i, &x) in free.iter().enumerate() {
            let interval = self.at(i);
            interval.check_order()?;
            values.push(interval.constrain(x, jacobian));
        }
        Ok(values)
    }

    pub fn unconstrain(&self, name: &str, value: &Value) -> Result<Vec<Real>> {
        self.validate(name, value)?;
        Ok(value.reals().iter().enumerate().map(|(i, &y)| self.at(i).unconstrain(y)).collect())
    }

    pub fn validate(&self, name: &str, value: &Value) -> Result<()> {
        if self.plainly_hold(value.reals()) {
            return Ok(());
        }
        for (i, &y) in value.reals().iter().enumerate() {
            let (lower, upper) = (self.lower.at(i), self.upper.at(i));
            require_within(y, lower, upper, || {
                let expected = match (lower.is(f64::NEG_INFINITY), upper.is(f64::INFINITY)) {
                    (true, true) => "a number".to_string(),
                    (false, true) => format!("at least {lower}"),
                    (true, false) => format!("at most {upper}"),
                    (false, false) => format!("between {lower} and {upper}"),
                };
                format!("{} is {y}, but must be {expected}", Name::of_number(name, value, i))
            })?;
        }
        Ok(())
    }

    /// A pass with no branches, for large data. A node is a NaN to it, and so fails.
    fn plainly_hold(&self, numbers: &[Real]) -> bool {
        let (Setting::Shared(lower), Setting::Shared(upper)) = (self.lower, self.upper) else {
            return false;
        };
        let [lower, upper]: [f64; 2] = bytemuck::cast([lower, upper]);
        let numbers: &[f64] = bytemuck::cast_slice(numbers);
        numbers.iter().fold(true, |all, &y| all & (lower <= y) & (y <= upper))
    }
}

impl Affine<'_> {
    /// `offset + multiplier x`.
    pub fn constrain(&self, free: &[Real], jacobian: &mut Jacobian) -> Vec<Real> {
        match self.multiplier {
            Setting::Shared(_) if free.is_empty() => {}
            Setting::Shared(multiplier) => jacobian.add(free.len() as f64, || multiplier.log()),
            Setting::Each(all) => all.iter().for_each(|each| jacobian.add(1.0, || each.log())),
        }
        let value = |(i, &x)| self.multiplier.at(i) * x + self.offset.at(i);
        free.iter().enumerate().map(value).collect()
    }

    pub fn unconstrain(&self, values: &[Real]) -> Vec<Real> {
        let free = |(i, &y): (usize, &Real)| (y - self.offset.at(i)) / self.multiplier.at(i);
        values.iter().enumerate().map(free).collect()
    }
}
