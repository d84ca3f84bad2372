//! The Euclidean metric, as the two passes of a leapfrog step that depend on it.
//!
//! With the inverse metric written `L L'`, momenta are kept whitened: `u = L' p`. Then `u` is
//! standard normal, kinetic energy is `u'u / 2`, and the U-turn products `p' L L' rho` are plain
//! dot products, so nothing outside this file knows the metric's form. Here `L` is diagonal.

use fearless_simd::Simd;

use super::lanes::{self, Lanes, Vector, load};

pub(super) struct Metric {
    inverse: Vec<f64>,
    /// The diagonal of `L`.
    scale: Vector,
}

impl Metric {
    pub fn unit(dimension: usize) -> Self {
        Self::diagonal(vec![1.0; dimension])
    }

    pub fn diagonal(inverse: Vec<f64>) -> Self {
        let mut scale = lanes::zeros(inverse.len());
        for (scale, variance) in
            lanes::values_mut(&mut scale, inverse.len()).iter_mut().zip(&inverse)
        {
            *scale = variance.sqrt();
        }
        Self { inverse, scale }
    }

    /// The diagonal of the inverse metric.
    pub fn inverse(&self) -> &[f64] {
        &self.inverse
    }

    /// `u1 = u0 + (step / 2) L' g0`, then `q1 = q0 + step L u1`.
    #[inline(always)]
    pub fn kick_and_drift<S: Simd>(
        &self,
        simd: S,
        step: f64,
        [position, momentum, gradient]: [&[Lanes]; 3],
        new_position: &mut [Lanes],
        new_momentum: &mut [Lanes],
    ) {
        for (group, &scale) in self.scale.iter().enumerate() {
            let stride = load(simd, scale) * step;
            let kicked = load(simd, momentum[group]) + stride * 0.5 * load(simd, gradient[group]);
            new_position[group] = (load(simd, position[group]) + stride * kicked).into();
            new_momentum[group] = kicked.into();
        }
    }

    /// `u += (step / 2) L' g`. Returns the kinetic energy that results.
    #[inline(always)]
    pub fn kick<S: Simd>(
        &self,
        simd: S,
        step: f64,
        gradient: &[Lanes],
        momentum: &mut [Lanes],
    ) -> f64 {
        let mut squares = load(simd, Lanes::default());
        for ((momentum, &gradient), &scale) in momentum.iter_mut().zip(gradient).zip(&self.scale) {
            let kicked =
                load(simd, *momentum) + load(simd, scale) * (0.5 * step) * load(simd, gradient);
            *momentum = kicked.into();
            squares += kicked * kicked;
        }
        0.5 * lanes::total(squares)
    }
}
