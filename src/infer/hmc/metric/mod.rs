//! The Euclidean metric, as the two passes of a leapfrog step that depend on it.
//!
//! With the inverse metric written `L L'`, momenta are kept whitened: `u = L' p`. Then `u` is
//! standard normal, kinetic energy is `u'u / 2`, and the U-turn products `p' L L' rho` are plain
//! dot products, so nothing outside this folder knows the metric's form. `L = S R`, where `S` is
//! diagonal and `R`, if there is one, mixes the coordinates.

mod inverse;
mod mixing;

use fearless_simd::{Level, Simd, dispatch};

pub use inverse::InverseMetric;
use mixing::Mixing;

use super::lanes::{self, Lanes, Vector, WIDTH, load};
use crate::infer::Fatal;
use crate::math::dense::View;
use crate::math::dense::decompose::Grid;

pub(super) struct Metric {
    inverse: InverseMetric,
    /// The diagonal of `S`.
    scale: Vector,
    mixing: Option<Mixing>,
}

/// The multiply-adds that a metric of this rank adds to a leapfrog step, in its cheaper form.
pub(super) fn mixing_work(dimension: usize, rank: usize) -> usize {
    let padded = dimension.next_multiple_of(WIDTH);
    padded * (4 * rank.next_multiple_of(WIDTH)).min(padded + WIDTH)
}

impl Metric {
    pub fn new(inverse: InverseMetric, n: usize) -> Result<Self, Fatal> {
        let fault = |fault: &str| Fatal(format!("the inverse metric {fault}"));
        inverse.check_entries(n).map_err(|text| fault(&text))?;
        let scales = match &inverse {
            InverseMetric::LowRank { scales, .. } => scales.clone(),
            _ => inverse.diagonal().iter().map(|variance| variance.sqrt()).collect(),
        };
        let mixing = match &inverse {
            InverseMetric::Diagonal(_) => None,
            _ if n == 0 => None,
            InverseMetric::Dense(matrix) => {
                let triangle =
                    Mixing::triangle(n, |i, j| matrix[i * n + j] / scales[i] / scales[j]);
                Some(triangle.ok_or_else(|| fault("is not positive definite"))?)
            }
            InverseMetric::LowRank { values, vectors, .. } => Some(low_rank(n, values, vectors)),
        };
        Ok(Self { inverse, scale: lanes::padded(&scales), mixing })
    }

    pub fn inverse(&self) -> &InverseMetric {
        &self.inverse
    }

    /// Sets `force = L' g`, the gradient as it acts on a whitened momentum.
    #[inline(always)]
    pub fn whiten<S: Simd>(&self, simd: S, gradient: &[Lanes], force: &mut [Lanes]) {
        for ((force, &gradient), &scale) in force.iter_mut().zip(gradient).zip(&self.scale) {
            *force = (load(simd, scale) * load(simd, gradient)).into();
        }
        if let Some(mixing) = &self.mixing {
            mixing.apply_transposed(simd, force);
        }
    }

    /// `u1 = u0 + (step / 2) force`, then `q1 = q0 + step L u1`.
    #[inline(always)]
    pub fn kick_and_drift<S: Simd>(
        &self,
        simd: S,
        step: f64,
        [position, momentum, force]: [&[Lanes]; 3],
        new_position: &mut [Lanes],
        new_momentum: &mut [Lanes],
    ) {
        let groups = self.scale.len();
        let [position, momentum, force] = [position, momentum, force].map(|x| &x[..groups]);
        let (new_position, new_momentum) =
            (&mut new_position[..groups], &mut new_momentum[..groups]);
        let Some(mixing) = &self.mixing else {
            for (i, &scale) in self.scale.iter().enumerate() {
                let kicked = load(simd, momentum[i]) + load(simd, force[i]) * (0.5 * step);
                new_momentum[i] = kicked.into();
                new_position[i] =
                    (load(simd, position[i]) + load(simd, scale) * step * kicked).into();
            }
            return;
        };
        for i in 0..groups {
            new_momentum[i] =
                (load(simd, momentum[i]) + load(simd, force[i]) * (0.5 * step)).into();
            new_position[i] = new_momentum[i];
        }
        mixing.apply(simd, new_position);
        for (i, &scale) in self.scale.iter().enumerate() {
            let drift = load(simd, scale) * step * load(simd, new_position[i]);
            new_position[i] = (load(simd, position[i]) + drift).into();
        }
    }

    /// Sets `force`, then `u += (step / 2) force`. Returns the kinetic energy that results.
    #[inline(always)]
    pub fn kick<S: Simd>(
        &self,
        simd: S,
        step: f64,
        gradient: &[Lanes],
        force: &mut [Lanes],
        momentum: &mut [Lanes],
    ) -> f64 {
        self.whiten(simd, gradient, force);
        let mut squares = load(simd, Lanes::default());
        for (momentum, &force) in momentum.iter_mut().zip(&*force) {
            let kicked = load(simd, *momentum) + load(simd, force) * (0.5 * step);
            *momentum = kicked.into();
            squares += kicked * kicked;
        }
        0.5 * lanes::total(squares)
    }

    /// The momentum `p` that a whitened one stands for.
    pub fn unwhiten(&self, mut momentum: Vector) -> Vec<f64> {
        let n = self.inverse.dimension();
        if let Some(mixing) = &self.mixing {
            dispatch!(Level::new(), simd => mixing.solve_transposed(simd, &mut momentum, n));
        }
        let scales = lanes::values(&self.scale, n);
        lanes::values(&momentum, n).iter().zip(scales).map(|(u, scale)| u / scale).collect()
    }
}

/// A root of `I + U (V - I) U'`: a dense triangle, if that is less work.
fn low_rank(n: usize, values: &[f64], vectors: &[f64]) -> Mixing {
    let rank = values.len();
    let triangle = || {
        let scaled = Grid::from_fn(n, rank, |i, k| vectors[k * n + i] * (values[k] - 1.0));
        let excess = Grid::product(scaled.view(), View::new(vectors, n, rank).transposed());
        Mixing::triangle(n, |i, j| excess[(i, j)] + f64::from(i == j))
    };
    let is_dense = mixing_work(n, rank) == mixing_work(n, n);
    is_dense.then(triangle).flatten().unwrap_or_else(|| Mixing::stretches(n, values, vectors))
}
