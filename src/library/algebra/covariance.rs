//! The covariance functions of Gaussian processes.
//!
//! Each entry is a scalar formula of one distance, so pairs that are equally far apart share a
//! node, and the rest become a few long vector instructions.

use std::f64::consts::PI;

use super::{Matrix, dot_product};
use crate::graph::{Fault, Result, dot, sum};
use crate::library::domain::Domain;
use crate::library::{Call, Row, row};
use crate::value::{Real, Value, element_count};

const STATIONARY: &str = "real[]|vector[], real, real -> matrix; vector[], real, real[] -> matrix;
    real[]|vector[], $1, real, real -> matrix; vector[], vector[], real, real[] -> matrix";

pub(super) const ROWS: &[Row] = &[
    row("gp_exp_quad_cov", STATIONARY, exponentiated_quadratic),
    // σ² exp(-r)
    row("gp_exponential_cov", STATIONARY, |call| matern(call, 1.0, |_| Real::ONE)),
    // σ² (1 + r) exp(-r)
    row("gp_matern32_cov", STATIONARY, |call| matern(call, 3.0, |r| 1.0 + r)),
    // σ² (1 + r + r² / 3) exp(-r)
    row("gp_matern52_cov", STATIONARY, |call| matern(call, 5.0, |r| 1.0 + r * (1.0 + r / 3.0))),
    row(
        "gp_periodic_cov",
        "real[]|vector[], real, real, real -> matrix; real[]|vector[], $1, real, real, real -> matrix",
        periodic,
    ),
    row(
        "gp_dot_prod_cov",
        "real[]|vector[], real -> matrix; real[]|vector[], $1, real -> matrix",
        |call| {
            let (points, [sigma]) = Points::of(call, Domain::FINITE)?;
            Domain::NON_NEGATIVE_FINITE.check("the offset", sigma.real())?;
            let variance = sigma.real().square();
            points.pairs(|x, y| variance + dot_product(x, y))
        },
    ),
];

/// The points, as columns: one set against itself, or against a second.
struct Points {
    first: Matrix,
    second: Option<Matrix>,
}

impl Points {
    /// The points of a call, and the `N` arguments that follow them.
    fn of<'a, const N: usize>(call: &Call<'a>, domain: Domain) -> Result<(Points, &'a [Value; N])> {
        let (sets, rest) = call.arguments.split_last_chunk().expect("the signature has this many");
        let columns = |set: &Value| {
            domain.check_all("the points", set, false)?;
            Ok(Matrix::of_vectors(set))
        };
        let points =
            Points { first: columns(&sets[0])?, second: sets.get(1).map(columns).transpose()? };
        if let Some(second) = &points.second {
            points.check_dimension("the other points have", second.rows())?;
        }
        Ok((points, rest))
    }

    fn is_empty(&self) -> bool {
        self.first.columns() == 0 || self.second.as_ref().is_some_and(|set| set.columns() == 0)
    }

    fn check_dimension(&self, what: &str, count: usize) -> Result<()> {
        if self.is_empty() || count == self.first.rows() {
            return Ok(());
        }
        Err(Fault::fatal(format!(
            "the points have {} coordinates, but {what} {count}",
            self.first.rows()
        )))
    }

    fn pairs(&self, entry: impl Fn(&[Real], &[Real]) -> Real) -> Result<Value> {
        let (first, second) = (&self.first, self.second.as_ref().unwrap_or(&self.first));
        element_count(&[first.columns(), second.columns()])?;
        let entry = |i, j| entry(first.column(i), second.column(j));
        Ok(match self.second {
            None => Matrix::symmetric(first.columns(), entry),
            Some(_) => Matrix::from_fn(first.columns(), second.columns(), entry),
        }
        .into())
    }

    /// `σ² correlation(x, y)`, and just `σ²` where a point meets itself: a root has no slope there.
    fn stationary(
        &self,
        sigma: &Value,
        correlation: impl Fn(&[Real], &[Real]) -> Real,
    ) -> Result<Value> {
        let variance = sigma.real().square();
        self.pairs(|x, y| if x == y { variance } else { variance * correlation(x, y) })
    }

    /// `factor / scale²` for each coordinate, if each has a length scale of its own.
    fn weights(&self, factor: f64, scales: &Value) -> Result<Option<Vec<Real>>> {
        if scales.is_scalar() {
            return Ok(None);
        }
        self.check_dimension("the number of length scales is", scales.reals().len())?;
        Ok(Some(scales.reals().iter().map(|scale| factor / scale.square()).collect()))
    }
}

fn squared_differences(x: &[Real], y: &[Real]) -> impl Iterator<Item = Real> {
    x.iter().zip(y).map(|(&x, &y)| (x - y).square())
}

fn distance(x: &[Real], y: &[Real]) -> Real {
    match (x, y) {
        (&[x], &[y]) => (x - y).abs(),
        _ => sum(squared_differences(x, y)).sqrt(),
    }
}

fn weighted_squares(x: &[Real], y: &[Real], weights: &[Real]) -> Real {
    dot(squared_differences(x, y).zip(weights.iter().copied()))
}

fn check_scales(domain: Domain, sigma: &Value, scales: &Value) -> Result<()> {
    domain.check("the magnitude", sigma.real())?;
    domain.check_all("the length scale", scales, false)
}

/// `σ² exp(-d² / 2)`, with `d` in length scales.
fn exponentiated_quadratic(call: &mut Call) -> Result<Value> {
    let (points, [sigma, scales]) = Points::of(call, Domain::NOT_NAN)?;
    let domain = if scales.is_scalar() { Domain::POSITIVE } else { Domain::POSITIVE_FINITE };
    check_scales(domain, sigma, scales)?;
    if let Some(weights) = points.weights(-0.5, scales)? {
        return points.stationary(sigma, |x, y| weighted_squares(x, y, &weights).exp());
    }
    let weight = -0.5 / scales.real().square();
    points.stationary(sigma, |x, y| (sum(squared_differences(x, y)) * weight).exp())
}

/// `σ² polynomial(r) exp(-r)`, where `r = sqrt(order) d` with `d` in length scales.
fn matern(call: &Call, order: f64, polynomial: fn(Real) -> Real) -> Result<Value> {
    let (points, [sigma, scales]) = Points::of(call, Domain::NOT_NAN)?;
    if !points.is_empty() {
        check_scales(Domain::POSITIVE_FINITE, sigma, scales)?;
    }
    let correlation = |r: Real| polynomial(r) * (-r).exp();
    if let Some(weights) = points.weights(order, scales)? {
        return points
            .stationary(sigma, |x, y| correlation(weighted_squares(x, y, &weights).sqrt()));
    }
    let rate = order.sqrt() / scales.real();
    points.stationary(sigma, |x, y| correlation(distance(x, y) * rate))
}

/// `σ² exp(-2 sin²(π d / period) / scale²)`.
fn periodic(call: &mut Call) -> Result<Value> {
    let (points, [sigma, scale, period]) = Points::of(call, Domain::NOT_NAN)?;
    check_scales(Domain::POSITIVE, sigma, scale)?;
    Domain::POSITIVE.check("the period", period.real())?;
    let (frequency, weight) = (PI / period.real(), -2.0 / scale.real().square());
    points.stationary(sigma, |x, y| ((distance(x, y) * frequency).sin().square() * weight).exp())
}
