//! The inverse metric, which stands for the posterior's covariance, in the forms that are stored.

use serde::{Deserialize, Serialize};

use crate::infer::Fatal;
use crate::math::dense::dot;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum InverseMetric {
    Diagonal(Vec<f64>),
    /// A symmetric, positive definite matrix, row after row.
    Dense(Vec<f64>),
    /// `S (I + U (V - I) U') S`, where `S` and `V` are the diagonal matrices of `scales` and
    /// `values`, and the orthonormal columns of `U` stand one after another in `vectors`.
    LowRank {
        scales: Vec<f64>,
        values: Vec<f64>,
        vectors: Vec<f64>,
    },
}

impl InverseMetric {
    pub fn dimension(&self) -> usize {
        match self {
            Self::Diagonal(diagonal) | Self::LowRank { scales: diagonal, .. } => diagonal.len(),
            Self::Dense(matrix) => matrix.len().isqrt(),
        }
    }

    pub fn diagonal(&self) -> Vec<f64> {
        let dimension = self.dimension();
        match self {
            Self::Diagonal(diagonal) => diagonal.clone(),
            Self::Dense(matrix) => matrix.iter().step_by(dimension + 1).copied().collect(),
            Self::LowRank { scales, values, vectors } => {
                let entry = |(i, scale): (usize, &f64)| {
                    let along = vectors.iter().skip(i).step_by(dimension).zip(values);
                    let excess: f64 = along.map(|(u, value)| (value - 1.0) * u * u).sum();
                    scale * scale * (1.0 + excess).max(f64::EPSILON)
                };
                scales.iter().enumerate().map(entry).collect()
            }
        }
    }

    /// Says what keeps this from being a metric in so many dimensions.
    pub fn check(&self, dimension: usize) -> Result<(), Fatal> {
        super::Metric::new(self.clone(), dimension).map(drop)
    }

    /// Every check but that of being positive definite, which takes a factorisation.
    pub(super) fn check_entries(&self, dimension: usize) -> Result<(), String> {
        let count = |what: &str, values: &[f64], wanted: usize| match values.len() {
            found if found == wanted => Ok(()),
            found => Err(format!(
                "has {found} {what}, but the model's {dimension} unconstrained parameters need \
                 {wanted}"
            )),
        };
        let positive = |what: &str, values: &[f64]| {
            let place = values.iter().position(|x| !(x.is_finite() && *x > 0.0));
            place.map_or(Ok(()), |i| {
                Err(format!("has {} as {what} {}; it must be finite and above 0", values[i], i + 1))
            })
        };
        match self {
            Self::Diagonal(diagonal) => count("elements", diagonal, dimension)?,
            Self::Dense(matrix) => {
                count("elements", matrix, dimension * dimension)?;
                check_symmetric(matrix, dimension)?;
            }
            Self::LowRank { scales, values, vectors } => {
                count("scales", scales, dimension)?;
                count("elements in its vectors", vectors, dimension * values.len())?;
                positive("scale", scales).and(positive("eigenvalue", values))?;
                check_orthonormal(vectors, dimension)?;
            }
        }
        positive("diagonal element", &self.diagonal())
    }
}

/// How far rounding in a file may take a matrix from symmetry, or vectors from orthonormality.
const ROUNDING: f64 = 1e-4;

fn check_symmetric(matrix: &[f64], n: usize) -> Result<(), String> {
    for (i, j) in (0..n).flat_map(|i| (0..i).map(move |j| (i, j))) {
        let (below, above) = (matrix[i * n + j], matrix[j * n + i]);
        let size = (matrix[i * n + i] * matrix[j * n + j]).abs().sqrt();
        let (i, j) = (i + 1, j + 1);
        if !(below.is_finite() && above.is_finite()) || (below - above).abs() > ROUNDING * size {
            return Err(format!(
                "must be finite and symmetric, but has {below} at [{i}, {j}] and {above} at \
                 [{j}, {i}]"
            ));
        }
    }
    Ok(())
}

fn check_orthonormal(vectors: &[f64], dimension: usize) -> Result<(), String> {
    let vectors = vectors.chunks(dimension.max(1)).enumerate();
    let fits = vectors.clone().all(|(i, u)| {
        let mut earlier = vectors.clone().take(i + 1);
        earlier.all(|(j, v)| (dot(u, v) - f64::from(i == j)).abs() < ROUNDING)
    });
    if fits { Ok(()) } else { Err("has vectors that are not orthonormal".into()) }
}
