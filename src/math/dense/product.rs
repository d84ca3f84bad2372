//! Matrix products, by tiles of three vectors and four columns that stay in registers.
//!
//! Unlike a general BLAS routine this reads its operands where they lie if it can, and skips the
//! empty half of a triangle. That is what counts at the sizes of statistical models.

use std::cell::RefCell;
use std::ops::Range;

use fearless_simd::prelude::*;

use super::vector::{add_columns, add_matrix_vector};
use super::{Shape, View};
use crate::math::{Lanes, Wide};

const TILE_VECTORS: usize = 3;
const TILE_COLUMNS: usize = 4;
/// The lanes of the widest vector on any processor.
const MOST_LANES: usize = 8;
const LANE_NUMBERS: [f64; MOST_LANES] = [0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0];
/// The terms of each sum that are taken in one pass, so that a strip of `A` fits the first cache.
const DEPTH: usize = 128;
/// The columns of `B` that are taken in one pass, so that they fit the second cache.
const BREADTH: usize = 256;
/// From this many columns on, a strip is used often enough to be worth copying.
const COPY_FROM: usize = 48;

#[repr(align(64))]
struct Strip([f64; TILE_VECTORS * MOST_LANES * DEPTH]);

thread_local! {
    static STRIP: RefCell<Strip> = const { RefCell::new(Strip([0.0; _])) };
}

/// `C += scale A B`, where the columns of `C` start `stride` apart.
pub fn add_product(c: &mut [f64], stride: usize, scale: f64, a: View, b: View) {
    Product { c, stride, scale, a, b, only_lower: false }.run();
}

/// [`add_product`] on and below the diagonal. It leaves rubbish above.
pub fn add_lower_product(c: &mut [f64], stride: usize, scale: f64, a: View, b: View) {
    Product { c, stride, scale, a, b, only_lower: true }.run();
}

struct Product<'a> {
    c: &'a mut [f64],
    stride: usize,
    scale: f64,
    a: View<'a>,
    b: View<'a>,
    only_lower: bool,
}

/// Some rows of `A`, readable as whole vectors.
#[derive(Clone, Copy)]
struct Rows<'a> {
    /// Starts at the first column of the pass.
    data: &'a [f64],
    stride: usize,
    /// The row of `C` that the first lane belongs to.
    top: usize,
    /// The first lanes that an earlier strip has covered.
    skipped: usize,
}

impl Product<'_> {
    fn run(mut self) {
        let Product { a, b, scale, stride, .. } = self;
        debug_assert_eq!(a.columns, b.rows);
        if a.rows == 0 || a.columns == 0 || b.columns == 0 {
            return;
        }
        if b.columns == 1 && b.down == 1 {
            add_matrix_vector(&mut self.c[..a.rows], scale, a, &b.data[..b.rows]);
        } else if a.rows == 1 && a.across == 1 && stride == 1 {
            let x = &a.data[..a.columns];
            add_matrix_vector(&mut self.c[..b.columns], scale, b.transposed(), x);
        } else if a.columns == 1 && a.down == 1 {
            with_lanes!(lanes => for j in 0..b.columns {
                let column = &mut self.c[j * stride..][..a.rows];
                add_columns(lanes, column, [scale * b.at(0, j)], [a.data]);
            });
        } else {
            STRIP.with_borrow_mut(|strip| with_lanes!(lanes => self.by_tiles(lanes, &mut strip.0)));
        }
    }

    #[inline(always)]
    fn by_tiles<S: Simd>(&mut self, lanes: Wide<S>, strip: &mut [f64]) {
        let (simd, width) = (lanes.0.token(), Wide::<S>::WIDTH);
        let (a, b) = (self.a, self.b);
        let in_place = a.down == 1 && a.rows >= width && b.columns < COPY_FROM;
        let depth = a.columns.div_ceil(a.columns.div_ceil(DEPTH));
        for left in (0..b.columns).step_by(BREADTH) {
            let columns = left..(left + BREADTH).min(b.columns);
            for first in (0..a.columns).step_by(depth) {
                let last = (first + depth).min(a.columns);
                let mut top = 0;
                while top < a.rows {
                    // Four vectors go as two and two: a tile of one would wait on its own sums.
                    // The last strip ends on the last row, and overlaps the one before.
                    let vectors = match (a.rows - top).div_ceil(width) {
                        4 => 2,
                        remaining => remaining.min(TILE_VECTORS).min(a.rows / width).max(1),
                    };
                    let height = vectors * width;
                    let bottom = (top + height).min(a.rows);
                    let terms = match a.shape {
                        Shape::Full => first..last,
                        Shape::Lower => first..last.min(bottom),
                        Shape::Upper => first.max(top)..last,
                    };
                    let right = if self.only_lower { columns.end.min(bottom) } else { columns.end };
                    if !terms.is_empty() && left < right {
                        let start = bottom.saturating_sub(height);
                        let part = a.part(start..bottom, terms.clone());
                        let (data, stride) = if in_place {
                            (part.data, part.across)
                        } else {
                            copy_strip(lanes, part, height, strip);
                            (&*strip, height)
                        };
                        let rows = Rows { data, stride, top: start, skipped: top - start };
                        match vectors {
                            1 => self.along_strip::<S, 1>(simd, rows, terms, left..right),
                            2 => self.along_strip::<S, 2>(simd, rows, terms, left..right),
                            _ => self.along_strip::<S, 3>(simd, rows, terms, left..right),
                        }
                    }
                    top = bottom;
                }
            }
        }
    }

    #[inline(always)]
    fn along_strip<S: Simd, const VECTORS: usize>(
        &mut self,
        simd: S,
        rows: Rows,
        terms: Range<usize>,
        columns: Range<usize>,
    ) {
        let height = VECTORS * Wide::<S>::WIDTH;
        for left in columns.clone().step_by(TILE_COLUMNS) {
            let right = (left + TILE_COLUMNS).min(columns.end);
            let used = match self.b.shape {
                Shape::Full => terms.clone(),
                Shape::Lower => terms.start.max(left)..terms.end,
                Shape::Upper => terms.start..terms.end.min(right),
            };
            if used.is_empty() {
                continue;
            }
            let data = &rows.data[(used.start - terms.start) * rows.stride..];
            let (a, b) = (&Rows { data, ..rows }, &self.b.part(used, left..right));
            let c = &mut self.c[left * self.stride + rows.top..];
            if self.a.rows >= height {
                add_tile::<S, VECTORS>(simd, c, self.stride, self.scale, a, b);
                continue;
            }
            // `C` is shorter than one vector.
            let mut padded = [0.0; MOST_LANES * TILE_COLUMNS];
            add_tile::<S, 1>(simd, &mut padded, MOST_LANES, self.scale, a, b);
            for (j, sums) in padded.chunks_exact(MOST_LANES).take(b.columns).enumerate() {
                let c = &mut c[j * self.stride..][..self.a.rows];
                c.iter_mut().zip(sums).for_each(|(c, sum)| *c += sum);
            }
        }
    }
}

/// The tile needs every register of AVX2, and gets them only in a function of its own.
#[inline(never)]
fn add_tile<S: Simd, const VECTORS: usize>(
    simd: S,
    c: &mut [f64],
    stride: usize,
    scale: f64,
    a: &Rows,
    b: &View,
) {
    simd.vectorize(
        #[inline(always)]
        || {
            let lanes = Wide::new(simd, 0.0);
            let width = Wide::<S>::WIDTH;
            let sums = tile::<_, VECTORS>(lanes, a.data, a.stride, *b);
            let skipped = lanes.load(&LANE_NUMBERS).lt(lanes.splat(a.skipped as f64));
            for (j, sums) in sums.iter().enumerate() {
                if j == b.columns {
                    break;
                }
                let c = &mut c[j * stride..][..VECTORS * width];
                for (v, sum) in sums.iter().enumerate() {
                    let c = &mut c[v * width..];
                    let old = lanes.load(c);
                    let new = sum.mul_add(lanes.splat(scale), old);
                    if v == 0 { Wide::select(skipped, old, new) } else { new }.store(c);
                }
            }
        },
    );
}

/// Copies `a` into columns of `height`, padded with zeros.
#[inline(always)]
fn copy_strip<V: Lanes>(lanes: V, a: View, height: usize, strip: &mut [f64]) {
    let strip = &mut strip[..height * a.columns];
    if a.down == 1 && a.rows == height {
        for (k, target) in strip.chunks_exact_mut(height).enumerate() {
            let source = a.data[k * a.across..][..height].chunks_exact(V::WIDTH);
            for (target, source) in target.chunks_exact_mut(V::WIDTH).zip(source) {
                lanes.load(source).store(target);
            }
        }
        return;
    }
    if a.rows < height {
        strip.fill(0.0);
    }
    let whole = a.rows / 4 * 4;
    for i in (0..whole).step_by(4) {
        let last = (a.columns - 1) * a.across;
        let source = |i: usize| &a.data[i * a.down..][..=last];
        let rows = [source(i), source(i + 1), source(i + 2), source(i + 3)];
        for (k, target) in strip.chunks_exact_mut(height).enumerate() {
            let at = k * a.across;
            target[i..i + 4].copy_from_slice(&[rows[0][at], rows[1][at], rows[2][at], rows[3][at]]);
        }
    }
    for i in whole..a.rows {
        let source = &a.data[i * a.down..];
        for (k, target) in strip.chunks_exact_mut(height).enumerate() {
            target[i] = source[k * a.across];
        }
    }
}

/// The product of `VECTORS` vectors of rows and `b`. If `b` has too few columns, its last repeats.
#[inline(always)]
fn tile<V: Lanes, const VECTORS: usize>(
    lanes: V,
    a: &[f64],
    stride: usize,
    b: View,
) -> [[V; VECTORS]; TILE_COLUMNS] {
    let last = (b.columns - 1) * b.across;
    let offsets = [0, b.across.min(last), (2 * b.across).min(last), last];
    let mut sums = [[lanes.splat(0.0); VECTORS]; TILE_COLUMNS];
    let (mut a, mut data) = (a, &b.data[..=(b.rows - 1) * b.down + last]);
    // The tests that end the loop are the only bounds checks in it.
    while let (Some(column), Some(row)) = (a.get(..VECTORS * V::WIDTH), data.get(..=last)) {
        let mut vectors = [lanes; VECTORS];
        for (v, vector) in vectors.iter_mut().enumerate() {
            *vector = lanes.load(&column[v * V::WIDTH..]);
        }
        for (sums, &offset) in sums.iter_mut().zip(&offsets) {
            let factor = lanes.splat(row[offset]);
            for (sum, vector) in sums.iter_mut().zip(&vectors) {
                *sum = vector.mul_add(factor, *sum);
            }
        }
        let (Some(next), Some(below)) = (a.get(stride..), data.get(b.down..)) else { break };
        (a, data) = (next, below);
    }
    sums
}
