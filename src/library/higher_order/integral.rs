//! `integrate_1d`.

use super::callback;
use super::solver::{Solver, solve};
use super::system::{Instance, Request};
use crate::graph::{Result, require};
use crate::library::{Call, Row, row};
use crate::math::dense::add_scaled;
use crate::math::solvers::{Outcome, Quadrature, System};
use crate::value::Value;

pub(super) const ROWS: &[Row] = &[row(
    "integrate_1d",
    "fn(real, real, real[], data real[], data int[]): real, \
        real, real, real[], data real[], data int[] -> real; \
    fn(real, real, real[], data real[], data int[]): real, \
        real, real, real[], data real[], data int[], data real -> real",
    integrate,
)];

fn integrate(call: &mut Call) -> Result<Value> {
    let [function, low, high] = call.args();
    let limits @ [low, high] = [low.real(), high.real()];
    require(low.le(high), || format!("the lower limit is {low}, but must be at most {high}"))?;
    require((high - low).is_nan().negated(), || format!("both limits are {low}"))?;
    let tolerance = call.arguments.get(6).map_or(Ok(f64::EPSILON.sqrt()), |x| x.real().pin())?;
    let closure = Request {
        callback: callback(function),
        variables: &call.arguments[1..3],
        differentiated: 0..0,
        further: &call.arguments[3..6],
        values: 1,
        has_gradient: call.has_gradient,
        optimise: call.optimise,
    }
    .closure()?;
    let varies = limits.map(|limit| call.has_gradient && limit.node().is_some());
    let integral = Integral { parameters: closure.function.parameters(), tolerance, varies };
    Ok(solve(integral, &limits, closure)?[0].into())
}

/// Its own inputs are the limits.
struct Integral {
    parameters: usize,
    tolerance: f64,
    /// Whether the derivative in each limit is wanted.
    varies: [bool; 2],
}

impl Solver for Integral {
    const NAME: &'static str = "integral";

    /// With the integrand at each limit.
    type Space = (Quadrature, [f64; 2]);

    fn outputs(&self) -> usize {
        1
    }

    fn space(&self) -> Self::Space {
        (Quadrature::new(self.parameters, self.tolerance), [0.0; 2])
    }

    fn solve(
        &self,
        system: &mut Instance,
        limits: &[f64],
        output: &mut [f64],
        (quadrature, heights): &mut Self::Space,
    ) -> Outcome {
        quadrature.integrate(system, limits[0], limits[1])?;
        output[0] = quadrature.totals()[0];
        for ((height, &limit), varies) in heights.iter_mut().zip(limits).zip(self.varies) {
            system.variables()[..2].copy_from_slice(&[limit, 0.0]);
            *height = if varies && limit.is_finite() { system.evaluate()?.values[0] } else { 0.0 };
        }
        Ok(())
    }

    fn add_adjoints(
        &self,
        seeds: &[f64],
        limits: &mut [f64],
        parameters: &mut [f64],
        (quadrature, heights): &mut Self::Space,
    ) {
        limits[0] -= seeds[0] * heights[0];
        limits[1] += seeds[0] * heights[1];
        add_scaled(parameters, seeds[0], &quadrature.totals()[1..]);
    }
}
