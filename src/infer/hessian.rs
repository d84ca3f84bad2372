//! A point in; the Hessian there out, by central differences of the gradient.

use super::{Fatal, LogDensity, check_dense};
use crate::math::dense::{Cholesky, packed_columns, packed_len, packed_start};

/// A difference may span this many standard deviations, and is redone at a tenth of it otherwise.
const WIDEST_SPAN: f64 = 0.01;
const MOST_TRIES: usize = 8;

pub struct Hessian {
    dimension: usize,
    /// The lower triangle of its negation, packed by columns.
    precision: Vec<f64>,
    /// The first coordinate along which the neighbouring points are rejected, if there is one.
    pub edge: Option<usize>,
    /// How many gradients it took.
    pub evaluations: u64,
}

impl Hessian {
    pub fn at(density: &mut impl LogDensity, point: &[f64]) -> Result<Self, Fatal> {
        let n = point.len();
        check_dense("the Hessian", n)?;
        let mut hessian =
            Self { dimension: n, precision: vec![0.0; packed_len(n)], edge: None, evaluations: 0 };
        let (mut moved, mut column, mut spare) = (point.to_vec(), vec![0.0; n], vec![0.0; n]);
        for j in 0..n {
            let mut reach = f64::EPSILON.cbrt() * point[j].abs().max(1.0);
            for _ in 0..MOST_TRIES {
                let (below, above) = (point[j] - reach, point[j] + reach);
                moved[j] = below;
                let mut total = density.gradient(&moved, &mut column)?;
                moved[j] = above;
                total += density.gradient(&moved, &mut spare)?;
                hessian.evaluations += 2;
                let scale = if total.is_finite() { (above - below).recip() } else { f64::NAN };
                column.iter_mut().zip(&spare).for_each(|(low, high)| *low = (*low - high) * scale);
                let span = reach * column[j].abs().sqrt();
                if span <= WIDEST_SPAN {
                    break;
                }
                reach *= if span.is_finite() { (0.1 * WIDEST_SPAN / span).max(1e-3) } else { 0.1 };
            }
            moved[j] = point[j];
            if !column.iter().all(|entry| entry.is_finite()) {
                hessian.edge.get_or_insert(j);
            }
            // Each entry off the diagonal is found twice, and is the mean of the two.
            for (i, &entry) in column.iter().enumerate() {
                let place = hessian.place(i, j);
                hessian.precision[place] += if i == j { entry } else { 0.5 * entry };
            }
        }
        Ok(hessian)
    }

    fn place(&self, i: usize, j: usize) -> usize {
        packed_start(self.dimension, i.min(j)) + i.abs_diff(j)
    }

    pub fn entry(&self, i: usize, j: usize) -> f64 {
        0.0 - self.precision[self.place(i, j)]
    }

    /// The packed Cholesky factor of its negation, or the coordinate at which that breaks down.
    pub(super) fn factor(&self) -> Result<Vec<f64>, usize> {
        /// A pivot below this share of its diagonal entry is lost in the error of the differences.
        const LEAST_PIVOT: f64 = 1e-10;
        let mut factor = vec![0.0; self.precision.len()];
        Cholesky::new(self.dimension).factorise(&self.precision, &mut factor);
        let is_sound = |place: usize| {
            factor[place] > 0.0 && factor[place].powi(2) > LEAST_PIVOT * self.precision[place]
        };
        let broken = packed_columns(self.dimension).find(|(_, column)| !is_sound(column.start));
        broken.map_or(Ok(factor), |(coordinate, _)| Err(coordinate))
    }

    /// The same factor, after raising the diagonal as far as is needed (Marquardt, 1963).
    pub(super) fn damped_factor(&self) -> Option<Vec<f64>> {
        if self.edge.is_some() {
            return None;
        }
        let (mut cholesky, mut damped) = (Cholesky::new(self.dimension), self.precision.clone());
        let mut factor = vec![0.0; damped.len()];
        let dampings = std::iter::successors(Some(1e-4), |damping| Some(4.0 * damping));
        let works = |damping: f64| {
            for (_, column) in packed_columns(self.dimension) {
                let entry = self.precision[column.start];
                damped[column.start] = entry + damping * (entry.abs() + 1e-3);
            }
            cholesky.factorise(&damped, &mut factor)
        };
        [0.0].into_iter().chain(dampings.take(40)).any(works).then_some(factor)
    }
}
