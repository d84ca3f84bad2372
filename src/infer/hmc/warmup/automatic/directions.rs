//! Draws and gradients in; the directions in which a diagonal metric is most wrong out.
//!
//! Were the metric right and the posterior normal, each scaled gradient would be minus its scaled
//! draw. So the leading singular vectors of their sum span what is amiss. Within that span, the
//! inverse metric is a weighted geometric mean of the draws' covariance `A` and the inverse of the
//! gradients' covariance `B`. Its eigenvectors are the directions.

use super::history::Sample;
use crate::math::dense::decompose::{Grid, hermitian_eigen, qr};
use crate::math::dense::{Cholesky, Lower, View, unpack};

/// The weight of the draws in that mean. At a half it is exact for a normal posterior, however few
/// the draws. Leaning towards the draws lets a chain cross heavy tails and curved ridges sooner.
pub(super) const LEAN: f64 = 0.7;

/// Added to both covariances, whose diagonals are near 1 or above, to keep them positive definite.
const RIDGE: f64 = 1e-8;

/// `count` orthonormal columns.
pub(super) fn find(sample: &Sample, count: usize) -> Option<Grid<f64>> {
    let Sample { draws, gradients } = sample;
    if count == draws.rows {
        return principal(draws.view(), gradients.view());
    }
    let span = residual_span(sample, count);
    let [draws, gradients] =
        [draws, gradients].map(|x| Grid::product(span.view().transposed(), x.view()));
    Some(Grid::product(span.view(), principal(draws.view(), gradients.view())?.view()))
}

/// The multiply-adds that [`find`] takes, weighted for those outside matrix products.
pub(super) fn work(dimension: usize, draws: usize, count: usize) -> f64 {
    let [d, n, k] = [dimension, draws, count].map(|size| size as f64);
    let span = if count == dimension { 0.0 } else { 6.0 * d * n * k + 12.0 * d * k * k };
    span + 2.0 * n * k * k + k * k * (20.0 * k + 1500.0)
}

/// Two rounds of subspace iteration, from columns spread through the sample.
fn residual_span(sample: &Sample, count: usize) -> Grid<f64> {
    let (rows, columns) = (sample.draws.rows, sample.draws.columns);
    let sums = sample.draws.data.iter().zip(&sample.gradients.data).map(|(x, g)| x + g);
    let residuals = Grid::new(rows, columns, sums.collect());
    let mut span = Grid::from_fn(rows, count, |i, k| residuals[(i, k * columns / count)]);
    for _ in 0..2 {
        let [weights, _] = qr(Grid::product(residuals.view().transposed(), span.view()), count);
        [span, _] = qr(Grid::product(residuals.view(), weights.view()), count);
    }
    span
}

/// The eigenvectors of the mean. With `B = L L'` and `L' A L = V D V'`, it is `F F'` for
/// `F = inverse(L') V D^(LEAN / 2)`.
fn principal(draws: View, gradients: View) -> Option<Grid<f64>> {
    let n = draws.rows;
    let [a, b] = [draws, gradients].map(|x| {
        let mut covariance = Grid::product(x, x.transposed());
        (0..n).for_each(|i| covariance[(i, i)] += RIDGE);
        covariance
    });
    let packed = Cholesky::factor_of(n, |i, j| b[(i, j)])?;
    let mut factor = vec![0.0; n * n];
    unpack(&packed, n, &mut factor, n);
    let l = View::new(&factor, n, n);
    let (mut root, values) =
        eigen(Grid::product(l.transposed(), Grid::product(a.view(), l).view()))?;
    for (column, value) in root.data.chunks_mut(n).zip(values) {
        Lower::new(&packed, n).solve_transposed(column);
        let stretch = value.max(0.0).powf(0.5 * LEAN);
        column.iter_mut().for_each(|x| *x *= stretch);
    }
    Some(eigen(Grid::product(root.view(), root.view().transposed()))?.0)
}

fn eigen(matrix: Grid<f64>) -> Option<(Grid<f64>, Vec<f64>)> {
    let n = matrix.rows;
    matrix.data.iter().all(|x| x.is_finite()).then_some(())?;
    hermitian_eigen(Grid::from_fn(n, n, |i, j| if i >= j { matrix[(i, j)] } else { 0.0 }))
}
