//! L-BFGS's estimate of the inverse of the negated Hessian: a diagonal, and the latest steps.
//!
//! The diagonal is learnt from every step (Gilbert and Lemaréchal, 1989), so parameters on very
//! different scales cost few iterations. Pathfinder takes the same estimate as its covariance.

use std::collections::VecDeque;

use crate::math::dense::{add_scaled, dot};

/// A step `s`, the fall `y` in the gradient over it, and `s'y`, which is positive.
#[derive(Default)]
pub struct Pair {
    pub step: Vec<f64>,
    pub fall: Vec<f64>,
    pub product: f64,
}

pub struct History {
    pub diagonal: Vec<f64>,
    /// The oldest comes first.
    pub pairs: VecDeque<Pair>,
    capacity: usize,
}

impl History {
    pub fn new(dimension: usize, capacity: usize) -> Self {
        Self { diagonal: vec![1.0; dimension], pairs: VecDeque::new(), capacity }
    }

    pub fn clear(&mut self) {
        self.diagonal.fill(1.0);
        self.pairs.clear();
    }

    /// Takes in a step, for which `product` is `s'y`.
    pub fn push(&mut self, step: &[f64], fall: &[f64], product: f64) {
        // With a = y' D y and c = s' inverse(D) s, D is scaled by s'y / a, and then becomes the
        // inverse of the diagonal of the BFGS update of its inverse.
        let (mut a, mut c) = (0.0, 0.0);
        for ((d, s), y) in self.diagonal.iter().zip(step).zip(fall) {
            (a, c) = (a + y * y * d, c + s * s / d);
        }
        for ((d, s), y) in self.diagonal.iter_mut().zip(step).zip(fall) {
            let updated = product / (a / *d * (1.0 - s * s / (*d * c)).max(0.0) + y * y);
            *d = if updated.is_normal() { updated } else { *d };
        }

        let is_full = self.pairs.len() >= self.capacity;
        let mut pair = is_full.then(|| self.pairs.pop_front()).flatten().unwrap_or_default();
        step.clone_into(&mut pair.step);
        fall.clone_into(&mut pair.fall);
        self.pairs.push_back(Pair { product, ..pair });
    }

    /// Multiplies `vector` by the estimate, in the usual two loops.
    pub fn apply(&self, vector: &mut [f64]) {
        let mut shares = Vec::with_capacity(self.pairs.len());
        for pair in self.pairs.iter().rev() {
            let share = dot(&pair.step, vector) / pair.product;
            add_scaled(vector, -share, &pair.fall);
            shares.push(share);
        }
        vector.iter_mut().zip(&self.diagonal).for_each(|(x, scale)| *x *= scale);
        for (pair, share) in self.pairs.iter().zip(shares.into_iter().rev()) {
            add_scaled(vector, share - dot(&pair.fall, vector) / pair.product, &pair.step);
        }
    }
}
