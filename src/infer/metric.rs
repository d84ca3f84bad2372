//! The Euclidean metric, as the two passes of a leapfrog step that depend on it.
//!
//! With the inverse metric written `L L'`, momenta are kept whitened: `u = L' p`. Then `u` is
//! standard normal, kinetic energy is `u'u / 2`, and the U-turn products `p' L L' rho` are plain
//! dot products, so nothing outside this file knows the metric's form. Here `L` is diagonal.

use super::lanes::{self, Lanes, Vector, WIDTH};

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
        for (scale, variance) in scale.as_flattened_mut().iter_mut().zip(&inverse) {
            *scale = variance.sqrt();
        }
        Self { inverse, scale }
    }

    /// The diagonal of the inverse metric.
    pub fn inverse(&self) -> &[f64] {
        &self.inverse
    }

    /// `u1 = u0 + (step / 2) L' g0`, then `q1 = q0 + step L u1`.
    #[inline]
    pub fn kick_and_drift(
        &self,
        step: f64,
        start: [&[Lanes]; 3],
        new_position: &mut [Lanes],
        new_momentum: &mut [Lanes],
    ) {
        let length = self.scale.len();
        let [position, momentum, gradient] = start.map(|vector| &vector[..length]);
        let (new_position, new_momentum) =
            (&mut new_position[..length], &mut new_momentum[..length]);
        for (group, scale) in self.scale.iter().enumerate() {
            let (mut position, mut momentum) = (position[group], momentum[group]);
            for lane in 0..WIDTH {
                let stride = step * scale[lane];
                momentum[lane] += 0.5 * stride * gradient[group][lane];
                position[lane] += stride * momentum[lane];
            }
            (new_position[group], new_momentum[group]) = (position, momentum);
        }
    }

    /// `u += (step / 2) L' g`. Returns the kinetic energy that results.
    #[inline]
    pub fn kick(&self, step: f64, gradient: &[Lanes], momentum: &mut [Lanes]) -> f64 {
        let mut squares = [0.0; WIDTH];
        for ((momentum, gradient), scale) in momentum.iter_mut().zip(gradient).zip(&self.scale) {
            for lane in 0..WIDTH {
                momentum[lane] += 0.5 * step * scale[lane] * gradient[lane];
                squares[lane] += momentum[lane] * momentum[lane];
            }
        }
        0.5 * lanes::total(squares)
    }
}
