//! The normal distribution that L-BFGS has in mind at one point of its path.
//!
//! The covariance is its estimate of the inverse Hessian, `H = C C'`. Each BFGS update multiplies
//! the root `C` by `I - s w'` (Brodlie, Gourlay and Greenstadt, 1973), so a draw costs two passes
//! for each remembered step, and nothing is factorised.

use crate::infer::Normal;
use crate::infer::optimize::History;
use crate::math::LOG_ROOT_TWO_PI;
use crate::math::dense::{add_scaled, dot};

pub struct Approximation {
    pub mean: Vec<f64>,
    /// The square roots of the diagonal that the updates start from.
    pub scales: Vec<f64>,
    /// Each update's `s` and `w`, oldest first.
    updates: Vec<(Vec<f64>, Vec<f64>)>,
    /// The log of the determinant of `C`.
    pub log_determinant: f64,
}

impl Approximation {
    /// It is centred on the end of the full `step` from `position`. There is none if rounding has
    /// spoilt the covariance.
    pub(super) fn new(position: &[f64], step: &[f64], history: &History) -> Option<Self> {
        let mut log_determinant = 0.5 * history.diagonal.iter().map(|d| d.ln()).sum::<f64>();
        // B s and s'B s for each step, where B is the inverse of H before that step's update.
        let mut images: Vec<(Vec<f64>, f64)> = Vec::new();
        for pair in &history.pairs {
            let mut image: Vec<f64> =
                pair.step.iter().zip(&history.diagonal).map(|(s, d)| s / d).collect();
            for (earlier, (its_image, length)) in history.pairs.iter().zip(&images) {
                add_scaled(&mut image, -dot(its_image, &pair.step) / length, its_image);
                let share = dot(&earlier.fall, &pair.step) / earlier.product;
                add_scaled(&mut image, share, &earlier.fall);
            }
            let length = dot(&pair.step, &image);
            log_determinant += 0.5 * (length / pair.product).ln();
            images.push((image, length));
        }
        // w = y / s'y - B s / sqrt(s'y s'B s)
        let updates = history.pairs.iter().zip(images).map(|(pair, (mut w, length))| {
            let (of_fall, of_image) =
                (pair.product.recip(), (pair.product * length).sqrt().recip());
            w.iter_mut().zip(&pair.fall).for_each(|(w, y)| *w = y * of_fall - *w * of_image);
            (pair.step.clone(), w)
        });
        log_determinant.is_finite().then(|| Self {
            mean: position.iter().zip(step).map(|(x, step)| x + step).collect(),
            scales: history.diagonal.iter().map(|d| d.sqrt()).collect(),
            updates: updates.collect(),
            log_determinant,
        })
    }

    /// How many steps went into the covariance.
    pub fn history_size(&self) -> usize {
        self.updates.len()
    }

    pub fn log_density_at_mean(&self) -> f64 {
        -self.log_determinant - LOG_ROOT_TWO_PI * self.mean.len() as f64
    }
}

impl Normal for Approximation {
    fn place(&self, standard: &[f64], point: &mut [f64]) {
        let scaled = standard.iter().zip(&self.scales).map(|(z, scale)| z * scale);
        point.iter_mut().zip(scaled).for_each(|(x, scaled)| *x = scaled);
        for (s, w) in &self.updates {
            add_scaled(point, -dot(w, point), s);
        }
        add_scaled(point, 1.0, &self.mean);
    }
}

#[cfg(test)]
mod tests {
    use nalgebra::DMatrix;

    use super::*;

    #[test]
    fn the_root_squares_to_the_estimate_of_the_optimiser() {
        const N: usize = 4;
        let mut history = History::new(N, 3);
        for k in 0..5 {
            let step: Vec<f64> = (0..N).map(|i| ((3 * k + i * i) as f64).sin()).collect();
            let fall: Vec<f64> =
                (0..N).map(|i| (i + 2) as f64 * step[i] + step[N - 1 - i]).collect();
            history.push(&step, &fall, dot(&step, &fall));
        }
        let approximation = Approximation::new(&[0.0; N], &[0.0; N], &history).unwrap();
        let (mut root, mut estimate) = (DMatrix::zeros(N, N), DMatrix::identity(N, N));
        for (root, unit) in
            root.as_mut_slice().chunks_mut(N).zip(estimate.as_mut_slice().chunks_mut(N))
        {
            approximation.place(unit, root);
            history.apply(unit);
        }
        assert!((&root * root.transpose() - estimate).norm() < 1e-13);
        assert!((root.determinant().ln() - approximation.log_determinant).abs() < 1e-12);
    }
}
