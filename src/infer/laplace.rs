//! A mode and the Hessian there in; the normal distribution with that mode and curvature out.

use super::{Hessian, Normal};
use crate::math::dense::{Lower, add_scaled, dot};

pub struct Laplace {
    mode: Vec<f64>,
    /// The packed Cholesky factor of the precision.
    factor: Vec<f64>,
}

impl Laplace {
    /// The error is the first coordinate that, with those before it, spans a direction along which
    /// the density does not curve down.
    pub fn new(mode: &[f64], hessian: &Hessian) -> Result<Self, usize> {
        Ok(Self { mode: mode.to_vec(), factor: hessian.factor()? })
    }

    /// How many standard deviations away the true mode is, if the gradient at ours is this.
    pub fn distance_to_mode(&self, gradient: &[f64]) -> f64 {
        let mut whitened = gradient.to_vec();
        Lower::new(&self.factor, self.mode.len()).solve(&mut whitened);
        dot(&whitened, &whitened).sqrt()
    }
}

impl Normal for Laplace {
    fn place(&self, standard: &[f64], point: &mut [f64]) {
        point.copy_from_slice(standard);
        Lower::new(&self.factor, self.mode.len()).solve_transposed(point);
        add_scaled(point, 1.0, &self.mode);
    }
}
