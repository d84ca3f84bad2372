//! What each algorithm knows of the Hessian, by which it turns a gradient into a direction.

use super::{Algorithm, History};
use crate::infer::{Fatal, Hessian, LogDensity, check_dense};
use crate::math::dense::{Lower, add_scaled, dot, symmetric_times};

pub enum Curvature {
    Limited(History),
    /// The inverse of the negated Hessian as BFGS has it. It is empty until there is a step.
    Dense(Vec<f64>),
    /// The Cholesky factor of the negated Hessian, made positive definite.
    Measured(Option<Vec<f64>>),
}

impl Curvature {
    pub fn new(algorithm: Algorithm, dimension: usize) -> Result<Self, Fatal> {
        match algorithm {
            Algorithm::Lbfgs(steps) => Ok(Self::Limited(History::new(dimension, steps))),
            Algorithm::Bfgs => check_dense("BFGS", dimension).map(|()| Self::Dense(Vec::new())),
            Algorithm::Newton => {
                check_dense("Newton's method", dimension).map(|()| Self::Measured(None))
            }
        }
    }

    pub fn history(&self) -> Option<&History> {
        if let Self::Limited(history) = self { Some(history) } else { None }
    }

    /// If not, the direction is the gradient.
    pub fn is_known(&self) -> bool {
        match self {
            Self::Limited(history) => !history.pairs.is_empty(),
            Self::Dense(inverse) => !inverse.is_empty(),
            Self::Measured(factor) => factor.is_some(),
        }
    }

    pub fn forget(&mut self) {
        match self {
            Self::Limited(history) => history.clear(),
            Self::Dense(inverse) => inverse.clear(),
            Self::Measured(factor) => *factor = None,
        }
    }

    /// Finds the Hessian for Newton's method, and says how many gradients that took.
    pub fn measure(&mut self, density: &mut impl LogDensity, point: &[f64]) -> Result<u64, Fatal> {
        let hessian = Hessian::at(density, point)?;
        *self = Self::Measured(hessian.damped_factor());
        Ok(hessian.evaluations)
    }

    /// Learns from a step and the fall in the gradient over it, if the density is concave there.
    pub fn update(&mut self, step: &[f64], fall: &[f64]) {
        let product = dot(step, fall);
        match self {
            _ if !(product > 0.0 && product.is_normal()) => {}
            Self::Limited(history) => history.push(step, fall, product),
            Self::Dense(inverse) => update_inverse(inverse, step, fall, product),
            Self::Measured(_) => {}
        }
    }

    pub fn direction(&self, gradient: &[f64], direction: &mut [f64]) {
        direction.copy_from_slice(gradient);
        match self {
            Self::Limited(history) => history.apply(direction),
            Self::Dense(inverse) => symmetric_times(inverse, gradient, direction),
            Self::Measured(None) => {}
            Self::Measured(Some(factor)) => {
                let factor = Lower::new(factor, gradient.len());
                factor.solve(direction);
                factor.solve_transposed(direction);
            }
        }
    }
}

/// `H += s v' + v s'`, where `v = ((1 + y'Hy / s'y) s / 2 - Hy) / s'y`. It starts as `s'y / y'y`.
fn update_inverse(inverse: &mut Vec<f64>, step: &[f64], fall: &[f64], product: f64) {
    let n = step.len();
    if inverse.is_empty() {
        inverse.resize(n * n, 0.0);
        let scale = product / dot(fall, fall);
        inverse.iter_mut().step_by(n + 1).for_each(|diagonal| *diagonal = scale);
    }
    let mut v = vec![0.0; n];
    symmetric_times(inverse, fall, &mut v);
    let half = 0.5 * (1.0 + dot(fall, &v) / product);
    v.iter_mut().zip(step).for_each(|(v, s)| *v = (half * s - *v) / product);
    for (j, column) in inverse.chunks_exact_mut(n).enumerate() {
        add_scaled(column, v[j], step);
        add_scaled(column, step[j], &v);
    }
}
