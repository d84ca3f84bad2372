//! The Cholesky factorisation `A = L L'` and its adjoint, both by panels of columns.

use super::triangular::{NARROW_PANEL, WIDE_PANEL, panels};
use super::{
    Shape, View, add_lower_product, add_packed, add_product, divide_right, packed_columns, unpack,
};

/// The working space for one size. Its triangles come and go packed.
pub struct Cholesky {
    n: usize,
    /// `n` rounded up to whole narrow panels. An identity matrix fills the corner.
    padded: usize,
    stride: usize,
    factor: Vec<f64>,
    /// Empty until an adjoint is wanted.
    adjoint: Vec<f64>,
}

/// The numbers in a cache line.
const LINE: usize = 8;

fn aligned(buffer: &mut [f64]) -> &mut [f64] {
    let offset = buffer.as_ptr().align_offset(LINE * size_of::<f64>()).min(LINE);
    &mut buffer[offset..]
}

impl Cholesky {
    pub fn new(n: usize) -> Cholesky {
        let padded = n.next_multiple_of(NARROW_PANEL);
        // An odd number of lines spreads a row over all the sets of the cache.
        let stride = (padded.div_ceil(LINE) | 1) * LINE;
        let factor = vec![0.0; padded * stride + LINE];
        Cholesky { n, padded, stride, factor, adjoint: Vec::new() }
    }

    /// Writes the factor of `a`, and tells whether `a` is positive definite.
    pub fn factorise(&mut self, a: &[f64], l: &mut [f64]) -> bool {
        self.set_factor(a);
        let (stride, factor) = (self.stride, aligned(&mut self.factor));
        factorise(factor, self.padded, stride);
        for (j, column) in packed_columns(self.n) {
            l[column].copy_from_slice(&factor[j * stride..][j..self.n]);
        }
        (0..self.n).all(|j| factor[j * stride + j] > 0.0)
    }

    /// The packed factor of the matrix with these entries, if it is positive definite.
    pub fn factor_of(n: usize, entry: impl Fn(usize, usize) -> f64) -> Option<Vec<f64>> {
        let places = (0..n).flat_map(|j| (j..n).map(move |i| (i, j)));
        let lower: Vec<f64> = places.map(|(i, j)| entry(i, j)).collect();
        let mut factor = vec![0.0; lower.len()];
        Cholesky::new(n).factorise(&lower, &mut factor).then_some(factor)
    }

    /// Takes a factor that was found elsewhere.
    pub fn set_factor(&mut self, l: &[f64]) {
        let factor = aligned(&mut self.factor);
        unpack(l, self.n, factor, self.stride);
        for i in self.n..self.padded {
            (0..=i).for_each(|j| factor[j * self.stride + i] = f64::from(i == j));
        }
    }

    /// Adds the adjoint of the lower triangle of `A`, given that of the latest factor.
    pub fn add_adjoint(&mut self, l_adjoint: &[f64], a_adjoint: &mut [f64]) {
        let (n, stride) = (self.n, self.stride);
        let g = self.solve_symmetric(|g, _| unpack(l_adjoint, n, g, stride));
        (0..n).for_each(|j| g[j * stride + j] *= 0.5);
        add_packed(g, stride, n, a_adjoint);
    }

    /// The inverse of `A`, from the latest factor.
    pub fn inverse(&mut self) -> View<'_> {
        let (n, stride) = (self.n, self.stride);
        // inverse(A) L = inverse(L'), whose lower triangle is just a diagonal.
        let inverse = self.solve_symmetric(|g, l| {
            g.fill(0.0);
            (0..n).for_each(|j| g[j * stride + j] = 1.0 / l.at(j, j));
        });
        View::strided(inverse, n, n, stride)
    }

    /// The symmetric `G` for which `G L` has the lower triangle that `fill` writes.
    fn solve_symmetric(&mut self, fill: impl FnOnce(&mut [f64], View)) -> &mut [f64] {
        let Cholesky { n, padded, stride, .. } = *self;
        self.adjoint.resize(self.factor.len(), 0.0);
        let g = aligned(&mut self.adjoint);
        let l = View::strided(aligned(&mut self.factor), padded, padded, stride);
        fill(g, l);
        for i in n..padded {
            (0..=i).for_each(|j| g[j * stride + i] = 0.0);
        }
        solve_symmetric(g, stride, l);
        g
    }
}

/// Left-looking: each panel takes the updates of all earlier ones in one long product.
fn factorise(a: &mut [f64], n: usize, stride: usize) {
    if n == NARROW_PANEL {
        return factorise_corner(a, stride);
    }
    for panel in panels(n) {
        let (start, width) = (panel.start, panel.len());
        let (done, rest) = a.split_at_mut(start * stride);
        let done = View::strided(done, n, start, stride);
        let rest = &mut rest[start..];
        let (left, top) = (done.part(start..n, 0..start), done.part(panel.clone(), 0..start));
        add_lower_product(rest, stride, -1.0, left, top.transposed());
        factorise(rest, width, stride);
        if panel.end < n {
            divide_by_corner(rest, n - start, width, stride);
        }
    }
}

/// Divides the rows of a panel below its factorised corner by the transpose of that corner.
fn divide_by_corner(panel: &mut [f64], rows: usize, width: usize, stride: usize) {
    fn by_copy<const ROOM: usize>(panel: &mut [f64], rows: usize, width: usize, stride: usize) {
        let mut corner = [0.0; ROOM];
        View::strided(panel, width, width, stride).copy_to(&mut corner);
        let corner = View::new(&corner, width, width).shaped(Shape::Lower);
        divide_right(&mut panel[width..], rows - width, stride, corner.transposed());
    }
    if width == NARROW_PANEL {
        by_copy::<{ NARROW_PANEL.pow(2) }>(panel, rows, width, stride);
    } else {
        by_copy::<{ WIDE_PANEL.pow(2) }>(panel, rows, width, stride);
    }
}

/// By way of `A = M D M'`, which keeps the square roots out of the chain of dependent steps.
fn factorise_corner(a: &mut [f64], stride: usize) {
    let mut corner = [[0.0; NARROW_PANEL]; NARROW_PANEL];
    for (j, column) in corner.iter_mut().enumerate() {
        column[j..].copy_from_slice(&a[j * stride..][j..NARROW_PANEL]);
    }
    for j in 0..NARROW_PANEL {
        let column = corner[j];
        for k in j + 1..NARROW_PANEL {
            let multiplier = column[k] / column[j];
            (k..NARROW_PANEL).for_each(|i| corner[k][i] -= column[i] * multiplier);
        }
        let root = column[j].sqrt();
        a[j * stride + j] = root;
        (j + 1..NARROW_PANEL).for_each(|i| a[j * stride + i] = column[i] / root);
    }
}

/// Replaces the lower triangle `R` by the symmetric `G` with `lower(G L) = R`.
///
/// With `R` the adjoint of `L`, `G / 2` is that of `A`. These are the steps of the blocked adjoint
/// in Murray's "Differentiation of the Cholesky decomposition", ordered so that each panel takes
/// all its updates in one long product. With `J` the panel and `K` the columns after it:
///
/// ```text
/// G[K,J] = (R[K,J] - G[K,K] L[K,J]) inverse(L[J,J])
/// lower(G[J,J] L[J,J]) = lower(R[J,J] - G[J,K] L[K,J])
/// ```
fn solve_symmetric(g: &mut [f64], stride: usize, l: View) {
    let n = l.rows;
    if n == NARROW_PANEL {
        return solve_symmetric_corner(g, stride, l);
    }
    for panel in panels(n).rev() {
        let (start, end) = (panel.start, panel.end);
        let corner = l.part(panel.clone(), panel.clone());
        if end < n {
            let (current, later) = g.split_at_mut(end * stride);
            let current = &mut current[start * stride..];
            let below = l.part(end..n, panel.clone());
            let solved = View::strided(&later[end..], n - end, n - end, stride);
            add_product(&mut current[end..], stride, -1.0, solved, below);
            divide_right(&mut current[end..], n - end, stride, corner.shaped(Shape::Lower));
            mirror(&current[end..], &mut later[start..], n - end, panel.len(), stride);
            let beside = View::strided(&later[start..], panel.len(), n - end, stride);
            add_lower_product(&mut current[start..], stride, -1.0, beside, below);
        }
        solve_symmetric(&mut g[start * stride + start..], stride, corner);
    }
}

/// Writes the transpose of a matrix whose sides are multiples of four.
fn mirror(source: &[f64], target: &mut [f64], rows: usize, columns: usize, stride: usize) {
    for i in (0..rows).step_by(4) {
        for j in (0..columns).step_by(4) {
            let square: [&[f64]; 4] = std::array::from_fn(|k| &source[(j + k) * stride + i..][..4]);
            for k in 0..4 {
                target[(i + k) * stride + j..][..4]
                    .copy_from_slice(&square.map(|column| column[k]));
            }
        }
    }
}

fn solve_symmetric_corner(g: &mut [f64], stride: usize, l: View) {
    let mut solved = [[0.0; NARROW_PANEL]; NARROW_PANEL];
    for j in (0..NARROW_PANEL).rev() {
        let column = &l.data[j * l.across..][..NARROW_PANEL];
        let inverse = 1.0 / column[j];
        for i in (j..NARROW_PANEL).rev() {
            let mut total = g[j * stride + i];
            (j + 1..NARROW_PANEL).rev().for_each(|k| total -= solved[k][i] * column[k]);
            solved[j][i] = total * inverse;
            solved[i][j] = total * inverse;
        }
    }
    for (j, column) in solved.iter().enumerate() {
        g[j * stride..][..NARROW_PANEL].copy_from_slice(column);
    }
}
