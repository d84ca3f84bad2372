//! Gaussian dynamic linear models, by the Kalman filter.
//!
//! `y[t] ~ normal(F' θ[t], V)`, `θ[t] ~ normal(G θ[t-1], W)` and `θ[0] ~ normal(m0, C0)`.

use super::normal::sum_of_squares;
use super::{LOG_ROOT_TWO_PI, same_count};
use crate::graph::{Fault, Result, sum};
use crate::library::algebra::{Matrix, dot_product};
use crate::library::distributions::terms::{ALL, CONSTANT, Terms};
use crate::library::domain::Domain;
use crate::library::{Call, Row, row};
use crate::value::{Form, Real, Value};

pub const ROWS: &[Row] = &[row(
    "gaussian_dlm_obs_lpdf",
    "matrix, matrix, matrix, vector|matrix, matrix, vector, matrix -> real",
    density,
)];

/// What is known of the state so far.
struct Belief {
    mean: Matrix,
    covariance: Matrix,
}

/// `a b + noise`, for a product that is known to be symmetric.
fn symmetric_sum(a: &Matrix, b: &Matrix, noise: &Matrix) -> Result<Matrix> {
    let product = a.times(b)?;
    Ok(Matrix::symmetric(noise.rows(), |i, j| product[(i, j)] + noise[(i, j)]))
}

impl Belief {
    /// `m = G m` and `C = G C G' + W`.
    fn advance(&mut self, transition: &Matrix, noise: &Matrix) -> Result<()> {
        self.mean = transition.times(&self.mean)?;
        let moved = transition.times(&self.covariance)?;
        self.covariance = symmetric_sum(&moved, &transition.transpose(), noise)?;
        Ok(())
    }

    /// Takes in `y` and gives its log density, less the constant. With `L L' = F' C F + V`,
    /// `z = L⁻¹ (y - F' m)` and `U = L⁻¹ F' C`, the mean gains `U' z` and the covariance loses `U' U`.
    fn observe(&mut self, y: &[Real], design: &Matrix, noise: &Matrix) -> Result<Real> {
        let cross = design.transpose().times(&self.covariance)?;
        let factor =
            symmetric_sum(&cross, design, noise)?.cholesky("the variance of a forecast")?;
        let error = |i, _| y[i] - dot_product(design.column(i), self.mean.reals());
        let z = factor.solve_lower(&Matrix::from_fn(y.len(), 1, error))?;
        let gain = factor.solve_lower(&cross)?;
        let (states, explained) = (self.mean.rows(), gain.transpose_times_self()?);
        let mean = |i, _| self.mean[(i, 0)] + dot_product(gain.column(i), z.reals());
        self.mean = Matrix::from_fn(states, 1, mean);
        self.covariance =
            Matrix::symmetric(states, |i, j| self.covariance[(i, j)] - explained[(i, j)]);
        Ok(-0.5 * sum_of_squares(z.reals()) - factor.log_diagonal_sum())
    }
}

/// A singular matrix is allowed, so the test is of one whose diagonal is raised beyond rounding.
fn check_semidefinite(what: &str, matrix: &Matrix) -> Result<()> {
    matrix.check_symmetric(what)?;
    let slack = 1e-12 * sum(matrix.diagonal()) + f64::MIN_POSITIVE;
    let raised = |i, j| if i == j { matrix[(i, j)] + slack } else { matrix[(i, j)] };
    match Matrix::symmetric(matrix.rows(), raised).cholesky(what) {
        Ok(_) => Ok(()),
        Err(_) => Err(Fault::reject(format!("{what} is not positive semi-definite"))),
    }
}

fn check(arguments: &[Value; 7]) -> Result<()> {
    let [y, f, g, v, w, m0, c0] = arguments;
    let (outputs, states) = (("rows of y", y.shape().0), ("rows of G", g.shape().0));
    Matrix::of(g).check_square("G")?;
    same_count(outputs, ("columns of F", f.shape().1))?;
    same_count(outputs, ("rows of V", v.shape().0))?;
    for (what, value) in
        [("rows of F", f), ("rows of W", w), ("rows of m0", m0), ("rows of C0", c0)]
    {
        same_count(states, (what, value.shape().0))?;
    }
    for (what, value) in ["y", "F", "G", "V", "W", "m0", "C0"].into_iter().zip(arguments) {
        Domain::FINITE.check_all(what, value, false)?;
    }
    match v.form() {
        Form::Matrix => check_semidefinite("V", &Matrix::of(v))?,
        _ => Domain::NON_NEGATIVE.check_all("V", v, false)?,
    }
    check_semidefinite("W", &Matrix::of(w))?;
    check_semidefinite("C0", &Matrix::of(c0))
}

fn density(call: &mut Call) -> Result<Value> {
    check(call.args())?;
    let [y, f, g, v, w, mean, covariance] = call.args().each_ref().map(Matrix::of);
    let mut terms = Terms::new(call);
    terms.add(CONSTANT, -LOG_ROOT_TWO_PI, || y.reals().len().into());
    if y.reals().is_empty() || !terms.keeps(ALL) {
        return Ok(terms.total());
    }
    // Outputs with independent noise are taken in one at a time.
    let batches: Vec<(Matrix, Matrix)> = match call.arguments[3].form() {
        Form::Matrix => vec![(f, v)],
        _ => (0..y.rows())
            .map(|i| (Matrix::vector(f.column(i).to_vec()), Matrix::vector(vec![v[(i, 0)]])))
            .collect(),
    };
    let mut belief = Belief { mean, covariance };
    for t in 0..y.columns() {
        belief.advance(&g, &w)?;
        for (y, (design, noise)) in y.column(t).chunks(y.rows() / batches.len()).zip(&batches) {
            let log_density = belief.observe(y, design, noise)?;
            terms.add(ALL, 1.0, || log_density);
        }
    }
    Ok(terms.total())
}
