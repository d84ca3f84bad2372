//! The Wishart distribution and its inverse, of matrices and of their Cholesky factors.

use std::cmp::Ordering;
use std::f64::consts::LN_2;

use super::given::Given;
use super::normal::sum_of_squares;
use super::{argument, same_count};
use crate::graph::{Result, require_within};
use crate::library::algebra::Matrix;
use crate::library::distributions::draws;
use crate::library::distributions::terms::{ALL, Arguments, Terms};
use crate::library::domain::Domain;
use crate::library::scalar::combinatorial::lmgamma;
use crate::library::{Call, Row, row};
use crate::value::{Real, Value};

const DENSITY: &str = "matrix, real, matrix -> real";
const GENERATOR: &str = "real, matrix -> matrix";

pub const ROWS: &[Row] = &[
    row("wishart_lpdf", DENSITY, wishart),
    row("inv_wishart_lpdf", DENSITY, inv_wishart),
    row("wishart_cholesky_lpdf", DENSITY, |call| of_factors(call, Kind::Plain)),
    row("inv_wishart_cholesky_lpdf", DENSITY, |call| of_factors(call, Kind::Inverse)),
    row("wishart_rng", GENERATOR, |call| generate(call, Kind::Plain, Given::Covariance)),
    row("inv_wishart_rng", GENERATOR, |call| generate(call, Kind::Inverse, Given::Covariance)),
    row("wishart_cholesky_rng", GENERATOR, |call| generate(call, Kind::Plain, Given::Factor)),
    row("inv_wishart_cholesky_rng", GENERATOR, |call| generate(call, Kind::Inverse, Given::Factor)),
];

const VARIATE: Arguments = argument(0);
const FREEDOM: Arguments = argument(1);
const SCALE: Arguments = argument(2);

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Plain,
    Inverse,
}

fn check_freedom(nu: Real, size: usize) -> Result<()> {
    let least = size as f64 - 1.0;
    require_within(nu, least.next_up(), Real::INFINITY, || {
        format!("nu is {nu}, but must be greater than {least}, one less than the size")
    })
}

/// A density's checked arguments, the matrices as Cholesky factors.
struct Factors {
    variate: Matrix,
    nu: Real,
    scale: Matrix,
    size: f64,
    /// `lmgamma(K, ν / 2)`.
    log_gamma: Real,
}

impl Factors {
    fn new(call: &Call, given: Given) -> Result<Factors> {
        let [variate, nu, scale] = call.args();
        let size = variate.shape().0;
        same_count(("rows of the variate", size), ("rows of the scale", scale.shape().0))?;
        check_freedom(nu.real(), size)?;
        Ok(Factors {
            variate: given.factor("the variate", variate)?,
            nu: nu.real(),
            scale: given.factor("the scale", scale)?,
            size: size as f64,
            log_gamma: lmgamma(size.into(), 0.5 * nu.real())?,
        })
    }

    /// `trace(S⁻¹ W)`, or `trace(W⁻¹ S)`: the squares of one factor solved against the other.
    fn trace(&self, kind: Kind) -> Result<Real> {
        let ratio = match kind {
            Kind::Plain => self.scale.solve_lower(&self.variate)?,
            Kind::Inverse => self.variate.solve_lower(&self.scale)?,
        };
        Ok(sum_of_squares(&ratio.packed()))
    }
}

/// `det(W)^((ν - K - 1) / 2) exp(-trace(S⁻¹ W) / 2) / (det(2 S)^(ν / 2) Γ_K(ν / 2))`.
fn wishart(call: &mut Call) -> Result<Value> {
    let factors = Factors::new(call, Given::Covariance)?;
    let (nu, size, trace) = (factors.nu, factors.size, factors.trace(Kind::Plain)?);
    let mut terms = Terms::new(call);
    terms.add(FREEDOM, -1.0, || factors.log_gamma + 0.5 * size * LN_2 * nu);
    terms.add_product(FREEDOM | SCALE, -nu, || factors.scale.log_diagonal_sum());
    terms.add_product(FREEDOM | VARIATE, nu - (size + 1.0), || factors.variate.log_diagonal_sum());
    terms.add(VARIATE | SCALE, -0.5, || trace);
    Ok(terms.total())
}

/// `det(S / 2)^(ν / 2) exp(-trace(W⁻¹ S) / 2) / (det(W)^((ν + K + 1) / 2) Γ_K(ν / 2))`.
fn inv_wishart(call: &mut Call) -> Result<Value> {
    let factors = Factors::new(call, Given::Covariance)?;
    let (nu, size, trace) = (factors.nu, factors.size, factors.trace(Kind::Inverse)?);
    let mut terms = Terms::new(call);
    terms.add(FREEDOM, -1.0, || factors.log_gamma);
    terms.add_product(FREEDOM | SCALE, nu, || factors.scale.log_diagonal_sum() - 0.5 * size * LN_2);
    terms.add_product(ALL, -nu - (size + 1.0), || factors.variate.log_diagonal_sum());
    terms.add(VARIATE | SCALE, -0.5, || trace);
    Ok(terms.total())
}

/// Either of those, times the Jacobian of `L L'`, the product of `2 L[k, k]^(K - k + 1)`.
fn of_factors(call: &mut Call, kind: Kind) -> Result<Value> {
    let factors = Factors::new(call, Given::Factor)?;
    let (nu, size, trace) = (factors.nu, factors.size, factors.trace(kind)?);
    let signed_nu = if kind == Kind::Plain { nu } else { -nu };
    let mut terms = Terms::new(call);
    terms.add(FREEDOM, 1.0, || size * LN_2 * (1.0 - 0.5 * nu) - factors.log_gamma);
    terms.add_product(ALL, -signed_nu, || factors.scale.log_diagonal_sum());
    for (k, pivot) in factors.variate.diagonal().enumerate() {
        terms.add_product(ALL, signed_nu - (k + 1), || pivot.log());
    }
    terms.add(ALL, -0.5, || trace);
    Ok(terms.total())
}

/// Bartlett's decomposition: the factor is `L B`, or `L B⁻¹` for the inverse, where `B` is a lower
/// triangle of normals with `χ` draws on its diagonal.
fn generate(call: &mut Call, kind: Kind, given: Given) -> Result<Value> {
    let [nu, scale] = call.args();
    let scale = given.factor("the scale", scale)?;
    let size = scale.rows();
    check_freedom(nu.real(), size)?;
    Domain::FINITE.check("nu", nu.real())?;
    let (nu, rng) = (nu.real().pin()?, call.rng()?);
    let bartlett = Matrix::from_fn(size, size, |i, j| {
        let lost = if kind == Kind::Plain { j } else { size - 1 - j };
        Real::new(match i.cmp(&j) {
            Ordering::Less => 0.0,
            Ordering::Equal => (2.0 * draws::gamma(rng, 0.5 * (nu - lost as f64))).sqrt(),
            Ordering::Greater => draws::normal(rng),
        })
    });
    let right = if kind == Kind::Plain { bartlett } else { bartlett.inverse_lower()? };
    let factor = scale.times(&right)?.lower_triangle();
    Ok(if given == Given::Factor { factor } else { factor.times_own_transpose()? }.into())
}
