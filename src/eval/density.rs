//! The statements that add to the target: `target +=`, `jacobian +=` and `~`, with truncation.

use smallvec::SmallVec;

use super::Evaluator;
use super::call::Invocation;
use super::expression::{operation, plain_scalar};
use crate::graph::{self, Fault, FaultKind, Result, Sum};
use crate::ir::{Call, Expression, ExpressionKind, Truncation};
use crate::library::Operator;
use crate::syntax::Span;
use crate::value::{Pick, Real, Scalar, Type, Value};

/// Pairs of a sign and a value.
type Summands = SmallVec<[(f64, Real); 4]>;

impl Evaluator<'_> {
    #[inline]
    pub(super) fn add_to_target(&mut self, weight: f64, amount: Real, span: Span) {
        self.target.add_weighted(weight, self.active.select(amount, 0.0));
        if self.settings.diagnose {
            self.watch_target(span);
        }
    }

    #[cold]
    pub(super) fn watch_target(&mut self, span: Span) {
        let total = self.target.total();
        if self.culprit.is_none() && total.known().is_some_and(|total| !total.is_finite()) {
            let message = format!("the log density becomes {total} here");
            self.culprit = Some(Fault::reject(message).at(span));
        }
    }

    /// Whether an amount that is not finite is sure to reject the point.
    fn target_rejects(&self) -> bool {
        self.settings.density && !self.in_traced_branch()
    }

    /// Evaluates an amount, and adds the sum of its numbers to the target if it `counts`.
    #[inline(never)]
    pub(super) fn increment(&mut self, amount: &Expression, counts: bool) -> Result<()> {
        // They are all evaluated before any is added, since one may read `target()`.
        let mut summands = Summands::new();
        self.summands(amount, 1.0, counts && self.target_rejects(), &mut summands)?;
        if counts {
            self.locate(amount);
            for (sign, summand) in summands {
                self.add_to_target(sign, summand, amount.span);
            }
        }
        Ok(())
    }

    fn summands(
        &mut self,
        amount: &Expression,
        sign: f64,
        feeds_target: bool,
        summands: &mut Summands,
    ) -> Result<()> {
        let is_real = plain_scalar(&amount.type_) == Some(Scalar::Real);
        let summand = match (operation(amount), &amount.kind) {
            (Some((operator @ (Operator::Add | Operator::Subtract), [left, right])), _)
                if is_real =>
            {
                self.summands(left, sign, feeds_target, summands)?;
                let sign = if operator == Operator::Add { sign } else { -sign };
                return self.summands(right, sign, feeds_target, summands);
            }
            (None, ExpressionKind::Call(call)) if is_real => {
                self.call(amount, call, feeds_target)?.real()
            }
            _ if is_real => self.real(amount)?,
            _ => {
                let value = self.value(amount)?;
                self.locate(amount);
                graph::sum(value.reals().iter().copied())
            }
        };
        summands.push((sign, summand));
        Ok(())
    }

    #[inline(never)]
    pub(super) fn tilde(
        &mut self,
        density: &Expression,
        truncation: Option<&Truncation>,
        span: Span,
    ) -> Result<()> {
        match (&density.kind, truncation) {
            (ExpressionKind::Call(call), Some(truncation)) => {
                self.truncated(density, call, truncation, span)
            }
            _ => self.increment(density, true),
        }
    }

    #[inline(never)]
    fn truncated(
        &mut self,
        density: &Expression,
        call: &Call,
        truncation: &Truncation,
        span: Span,
    ) -> Result<()> {
        let arguments = call.arguments.iter().map(|argument| self.value(argument));
        let arguments = arguments.collect::<Result<SmallVec<[Value; 4]>>>()?;
        let invocation = self.invocation(density, call);
        let feeds_target = self.target_rejects();
        let untruncated =
            self.invoke_with(Invocation { feeds_target, ..invocation }, arguments.clone())?;
        self.add_to_target(1.0, untruncated.real(), span);

        let lower = truncation.lower.as_ref().map(|bound| self.real(bound)).transpose()?;
        let upper = truncation.upper.as_ref().map(|bound| self.real(bound)).transpose()?;
        let (variate, others) = (&arguments[0], &arguments[1..]);
        self.locate(density);
        if is_cut_off(variate, lower, upper) {
            self.add_to_target(1.0, Real::NEG_INFINITY, span);
            return Ok(());
        }
        // P(y >= lower) is P(y > lower - 1) for an integer.
        let is_discrete = truncation.types[0] == Type::INT;
        let lower = lower.map(|lower| if is_discrete { lower - 1.0 } else { lower });
        let cumulative =
            Invocation { callee: truncation.cumulative, unnormalised: false, span, ..invocation };
        let types = &truncation.types;
        let (weight, amount) = match others.iter().find(|other| !other.is_scalar()) {
            Some(container) if truncation.elementwise => {
                let mut total = Sum::new();
                for i in 1..=container.dims().first().copied().unwrap_or(0) {
                    let pick = [Pick::Single(i.into())];
                    let elements = others.iter().map(|other| other.load(&pick));
                    let elements = elements.collect::<Result<SmallVec<[Value; 4]>>>()?;
                    total.add(self.log_mass(cumulative, types, [lower, upper], &elements)?);
                }
                (1, total.total())
            }
            container => {
                let repeats = if container.is_some() { 1 } else { variate.reals().len() };
                (repeats, self.log_mass(cumulative, types, [lower, upper], others)?)
            }
        };
        self.add_to_target(-(weight as f64), amount, span);
        Ok(())
    }

    /// The log of the probability between the bounds.
    fn log_mass(
        &mut self,
        cumulative: Invocation,
        types: &[Type],
        bounds: [Option<Real>; 2],
        others: &[Value],
    ) -> Result<Real> {
        let mut logs = [None; 2];
        for (k, bound) in bounds.into_iter().enumerate() {
            let Some(bound) = bound else { continue };
            let arguments = std::iter::once(Value::Int(bound)).chain(others.iter().cloned());
            let promoted = arguments.zip(types).map(|(value, type_)| value.promoted(type_));
            let site = cumulative.site.then(k as u32);
            logs[k] = Some(self.invoke_with(Invocation { site, ..cumulative }, promoted)?.real());
        }
        graph::set_site(cumulative.site);
        Ok(match logs {
            [Some(lower), Some(upper)] => upper.log_diff_exp(lower),
            [lower, upper] => lower.or(upper).unwrap_or(Real::ZERO),
        })
    }
}

/// Whether an element is known to lie outside the bounds. Where that is traced, a density of zero
/// is the same as a rejection, which is cheaper and can often be proved away.
fn is_cut_off(variate: &Value, lower: Option<Real>, upper: Option<Real>) -> bool {
    let (lower, upper) = (lower.unwrap_or(Real::NEG_INFINITY), upper.unwrap_or(Real::INFINITY));
    variate.reals().iter().any(|&y| match (y.known(), lower.known(), upper.known()) {
        (Some(y), Some(lower), Some(upper)) => y < lower || y > upper,
        _ => {
            graph::trip(FaultKind::Reject, y.outside(lower, upper));
            false
        }
    })
}
