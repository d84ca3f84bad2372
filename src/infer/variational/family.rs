//! The normal distributions among which ADVI searches, each as one vector of parameters.

use crate::infer::Normal;
use crate::math::LOG_ROOT_TWO_PI;
use crate::math::dense::{Lower, add_scaled, packed_columns, packed_len};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Family {
    /// Independent coordinates.
    MeanField,
    FullRank,
}

#[derive(Clone)]
pub struct Approximation {
    family: Family,
    dimension: usize,
    /// The mean; then the logs of the standard deviations, or the covariance's packed lower root.
    parameters: Vec<f64>,
    /// Each coordinate's standard deviation, given those before it.
    scales: Vec<f64>,
}

impl Approximation {
    /// The one with this mean and unit covariance.
    pub(super) fn new(family: Family, mean: &[f64]) -> Self {
        let (n, mut parameters) = (mean.len(), mean.to_vec());
        if family == Family::MeanField {
            parameters.resize(2 * n, 0.0);
        } else {
            parameters.resize(n + packed_len(n), 0.0);
            packed_columns(n).for_each(|(_, column)| parameters[n + column.start] = 1.0);
        }
        Self { family, dimension: n, parameters, scales: vec![1.0; n] }
    }

    pub fn mean(&self) -> &[f64] {
        &self.parameters[..self.dimension]
    }

    pub(super) fn parameters(&self) -> &[f64] {
        &self.parameters
    }

    pub(super) fn change(&mut self, change: impl FnOnce(&mut [f64])) {
        change(&mut self.parameters);
        let (root, scales) = (&mut self.parameters[self.dimension..], self.scales.iter_mut());
        match self.family {
            Family::MeanField => scales.zip(root).for_each(|(scale, log)| *scale = log.exp()),
            Family::FullRank => {
                for (scale, (_, column)) in scales.zip(packed_columns(self.dimension)) {
                    *scale = root[column.start].abs();
                    // A column's sign means nothing, but must be fixed if roots are to be averaged.
                    if root[column.start] < 0.0 {
                        root[column].iter_mut().for_each(|entry| *entry = -*entry);
                    }
                }
            }
        }
    }

    pub(super) fn entropy(&self) -> f64 {
        self.scales.iter().map(|scale| 0.5 + LOG_ROOT_TWO_PI + scale.ln()).sum()
    }

    /// Writes the gradient of the entropy with respect to the parameters.
    pub(super) fn entropy_gradient(&self, gradient: &mut [f64]) {
        let n = self.dimension;
        gradient.fill(0.0);
        match self.family {
            Family::MeanField => gradient[n..].fill(1.0),
            Family::FullRank => packed_columns(n).for_each(|(_, column)| {
                gradient[n + column.start] = self.parameters[n + column.start].recip();
            }),
        }
    }

    /// Adds `weight` times the gradient of the log density at the image of `standard`, given its
    /// `slope` there.
    pub(super) fn add_gradient(
        &self,
        weight: f64,
        standard: &[f64],
        slope: &[f64],
        gradient: &mut [f64],
    ) {
        let (of_mean, of_root) = gradient.split_at_mut(self.dimension);
        add_scaled(of_mean, weight, slope);
        match self.family {
            Family::MeanField => {
                let terms = slope.iter().zip(standard).zip(&self.scales);
                for (total, ((slope, z), scale)) in of_root.iter_mut().zip(terms) {
                    *total += weight * slope * z * scale;
                }
            }
            Family::FullRank => Lower::add_outer_product(of_root, weight, slope, standard),
        }
    }
}

impl Normal for Approximation {
    fn place(&self, standard: &[f64], point: &mut [f64]) {
        let (mean, root) = self.parameters.split_at(self.dimension);
        point.copy_from_slice(mean);
        match self.family {
            Family::MeanField => (point.iter_mut().zip(standard).zip(&self.scales))
                .for_each(|((x, z), scale)| *x += z * scale),
            Family::FullRank => Lower::new(root, self.dimension).add_times(standard, point),
        }
    }
}
