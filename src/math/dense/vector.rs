//! Kernels that read each number once: dot products and a matrix times a vector.

use super::View;
use crate::math::Lanes;

pub fn dot(a: &[f64], b: &[f64]) -> f64 {
    with_lanes!(lanes => dot_on(lanes, a, b))
}

/// `y += scale x`, for as much of `x` as `y` is long.
pub fn add_scaled(y: &mut [f64], scale: f64, x: &[f64]) {
    with_lanes!(lanes => add_columns(lanes, y, [scale], [x]));
}

/// Writes `A x` for a symmetric `A`, stored whole. An empty `A` leaves `product` as it is.
pub fn symmetric_times(a: &[f64], x: &[f64], product: &mut [f64]) {
    product.iter_mut().zip(a.chunks_exact(x.len())).for_each(|(sum, row)| *sum = dot(row, x));
}

#[inline(always)]
fn dot_on<V: Lanes>(lanes: V, a: &[f64], b: &[f64]) -> f64 {
    // Four quarters side by side hide the latency of the additions.
    let step = 4 * V::WIDTH;
    let whole = a.len() / step * step;
    let mut totals = [lanes.splat(0.0); 4];
    for (a, b) in a.chunks_exact(step).zip(b.chunks_exact(step)) {
        for (k, total) in totals.iter_mut().enumerate() {
            let at = k * V::WIDTH;
            *total = lanes.load(&a[at..]).mul_add(lanes.load(&b[at..]), *total);
        }
    }
    let [rest] = dot_columns(lanes, &a[whole..], [&b[whole..]]);
    ((totals[0] + totals[1]) + (totals[2] + totals[3])).total() + rest
}

/// The dot product of `x` with the start of each column.
#[inline(always)]
pub(super) fn dot_columns<V: Lanes, const N: usize>(
    lanes: V,
    x: &[f64],
    mut columns: [&[f64]; N],
) -> [f64; N] {
    for column in &mut columns {
        *column = &column[..x.len()];
    }
    let mut wide = [lanes.splat(0.0); N];
    let mut i = 0;
    while i + V::WIDTH <= x.len() {
        let x = lanes.load(&x[i..i + V::WIDTH]);
        for k in 0..N {
            wide[k] = lanes.load(&columns[k][i..i + V::WIDTH]).mul_add(x, wide[k]);
        }
        i += V::WIDTH;
    }
    let mut totals = [0.0; N];
    for k in 0..N {
        totals[k] = wide[k].total();
    }
    while i < x.len() {
        for k in 0..N {
            totals[k] += columns[k][i] * x[i];
        }
        i += 1;
    }
    totals
}

/// Adds to `y` the start of each column, times its scale.
#[inline(always)]
pub(super) fn add_columns<V: Lanes, const N: usize>(
    lanes: V,
    y: &mut [f64],
    scales: [f64; N],
    mut columns: [&[f64]; N],
) {
    for column in &mut columns {
        *column = &column[..y.len()];
    }
    let mut i = 0;
    while i + V::WIDTH <= y.len() {
        let mut total = lanes.load(&y[i..i + V::WIDTH]);
        for k in 0..N {
            total = lanes.load(&columns[k][i..i + V::WIDTH]).mul_add(lanes.splat(scales[k]), total);
        }
        total.store(&mut y[i..i + V::WIDTH]);
        i += V::WIDTH;
    }
    while i < y.len() {
        let mut total = y[i];
        for k in 0..N {
            total += scales[k] * columns[k][i];
        }
        y[i] = total;
        i += 1;
    }
}

/// `y += scale A x`, where `x` is contiguous and so are the rows or the columns of `A`.
pub(super) fn add_matrix_vector(y: &mut [f64], scale: f64, a: View, x: &[f64]) {
    with_lanes!(lanes => match a.across == 1 && (a.down != 1 || a.rows == 1) {
        true => add_by_rows(lanes, y, scale, a, x),
        false => add_by_columns(lanes, y, scale, a, x),
    });
}

#[inline(always)]
fn four_lines(data: &[f64], first: usize, stride: usize) -> [&[f64]; 4] {
    let data = &data[first * stride..];
    [data, &data[stride..], &data[2 * stride..], &data[3 * stride..]]
}

#[inline(always)]
fn add_by_rows<V: Lanes>(lanes: V, y: &mut [f64], scale: f64, a: View, x: &[f64]) {
    let whole = a.rows / 4 * 4;
    for i in (0..whole).step_by(4) {
        let totals = dot_columns(lanes, x, four_lines(a.data, i, a.down));
        for (y, total) in y[i..i + 4].iter_mut().zip(totals) {
            *y += scale * total;
        }
    }
    for (i, y) in y.iter_mut().enumerate().skip(whole) {
        *y += scale * dot_on(lanes, x, &a.data[i * a.down..]);
    }
}

#[inline(always)]
fn add_by_columns<V: Lanes>(lanes: V, y: &mut [f64], scale: f64, a: View, x: &[f64]) {
    /// The rows of `y` that stay in the first cache while the columns go by.
    const BAND: usize = 1024;
    let whole = a.columns / 4 * 4;
    for (band, y) in y.chunks_mut(BAND).enumerate() {
        let data = &a.data[band * BAND..];
        for j in (0..whole).step_by(4) {
            let scales = [scale * x[j], scale * x[j + 1], scale * x[j + 2], scale * x[j + 3]];
            add_columns(lanes, y, scales, four_lines(data, j, a.across));
        }
        for j in whole..a.columns {
            add_columns(lanes, y, [scale * x[j]], [&data[j * a.across..]]);
        }
    }
}

/// Replaces `x` by `c x + s y`, and `y` by `c y - s x`.
pub(super) fn rotate(x: &mut [f64], y: &mut [f64], c: f64, s: f64) {
    #[inline(always)]
    fn whole_vectors<V: Lanes>(lanes: V, x: &mut [f64], y: &mut [f64], c: f64, s: f64) -> usize {
        let c = lanes.splat(c);
        for (x, y) in x.chunks_exact_mut(V::WIDTH).zip(y.chunks_exact_mut(V::WIDTH)) {
            let (a, b) = (lanes.load(x), lanes.load(y));
            a.mul_add(c, b * s).store(x);
            b.mul_add(c, a * -s).store(y);
        }
        x.len() / V::WIDTH * V::WIDTH
    }
    let done = with_lanes!(lanes => whole_vectors(lanes, x, y, c, s));
    whole_vectors(0.0, &mut x[done..], &mut y[done..], c, s);
}
