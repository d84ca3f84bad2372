//! What the normal approximations of Laplace, ADVI and Pathfinder have in common.

use rand::RngExt;
use rand_distr::StandardNormal;

use super::Rng;
use crate::math::dense::dot;

/// A normal distribution, as an affine map of the standard one.
pub trait Normal {
    /// Writes the image of `standard` to `point`.
    fn place(&self, standard: &[f64], point: &mut [f64]);

    /// Draws `standard` and places it. Returns the log density there, less that at the mean.
    fn draw(&self, rng: &mut Rng, standard: &mut [f64], point: &mut [f64]) -> f64 {
        fill_standard(rng, standard);
        self.place(standard, point);
        log_kernel(standard)
    }
}

pub(super) fn fill_standard(rng: &mut Rng, standard: &mut [f64]) {
    standard.fill_with(|| rng.sample(StandardNormal));
}

/// The standard normal's log density, less its constant.
pub(super) fn log_kernel(standard: &[f64]) -> f64 {
    -0.5 * dot(standard, standard)
}
