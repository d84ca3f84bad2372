//! The part of a metric's root that mixes coordinates: a matrix `R`, applied in place.

use fearless_simd::{Simd, SimdFloat, SimdFrom, f64x4};

use crate::infer::hmc::lanes::{self, Lanes, WIDTH, load};
use crate::math::dense::{Cholesky, Lower, packed_columns};

/// Four columns side by side, in blocks of four rows.
type Panel = Box<[[Lanes; WIDTH]]>;

pub(super) enum Mixing {
    /// A lower triangle: each panel starts at the diagonal. `packed` is the same, for solving.
    Triangle { panels: Vec<Panel>, packed: Vec<f64> },
    /// `I + U D U'`: the columns of `U`, each panel with its part of the diagonal of `D`.
    Stretches(Vec<(Panel, Lanes)>),
}

impl Mixing {
    /// The Cholesky factor of a matrix, if it is positive definite.
    pub fn triangle(n: usize, entry: impl Fn(usize, usize) -> f64) -> Option<Self> {
        let packed = Cholesky::factor_of(n, entry)?;
        let columns: Vec<&[f64]> = packed_columns(n).map(|(_, column)| &packed[column]).collect();
        let panels = columns
            .chunks(WIDTH)
            .map(|four| panel(four[0].len(), four.iter().copied().enumerate()))
            .collect();
        Some(Self::Triangle { panels, packed })
    }

    /// The symmetric root of `I + U (V - I) U'`.
    pub fn stretches(n: usize, values: &[f64], vectors: &[f64]) -> Self {
        let part = |(values, vectors): (&[f64], &[f64])| {
            let excess = std::array::from_fn(|k| values.get(k).map_or(0.0, |x| x.sqrt() - 1.0));
            (panel(n, vectors.chunks(n).map(|column| (0, column))), Lanes(excess))
        };
        Self::Stretches(values.chunks(WIDTH).zip(vectors.chunks(WIDTH * n)).map(part).collect())
    }

    /// `x = R x`.
    #[inline(always)]
    pub fn apply<S: Simd>(&self, simd: S, x: &mut [Lanes]) {
        let Self::Triangle { panels, .. } = self else { return self.apply_transposed(simd, x) };
        for (group, panel) in panels.iter().enumerate().rev() {
            let factors = load(simd, std::mem::take(&mut x[group]));
            add_columns(simd, panel, factors, &mut x[group..]);
        }
    }

    /// `x = R' x`.
    #[inline(always)]
    pub fn apply_transposed<S: Simd>(&self, simd: S, x: &mut [Lanes]) {
        match self {
            Self::Triangle { panels, .. } => {
                for (group, panel) in panels.iter().enumerate() {
                    x[group] = dot_columns(simd, panel, &x[group..]).into();
                }
            }
            // The directions are orthogonal, so stretching one leaves the others' products alone.
            Self::Stretches(parts) => {
                for (panel, excess) in parts {
                    let factors = dot_columns(simd, panel, x) * load(simd, *excess);
                    add_columns(simd, panel, factors, x);
                }
            }
        }
    }

    /// `x = inverse(R') x`.
    pub fn solve_transposed<S: Simd>(&self, simd: S, x: &mut [Lanes], n: usize) {
        match self {
            Self::Triangle { packed, .. } => {
                Lower::new(packed, n).solve_transposed(lanes::values_mut(x, n));
            }
            Self::Stretches(parts) => {
                for (panel, excess) in parts {
                    let undone = load(simd, Lanes(excess.0.map(|excess| -excess / (1.0 + excess))));
                    add_columns(simd, panel, dot_columns(simd, panel, x) * undone, x);
                }
            }
        }
    }
}

/// Each column comes with the row at which it starts.
fn panel<'a>(rows: usize, columns: impl Iterator<Item = (usize, &'a [f64])>) -> Panel {
    let mut panel: Panel = vec![[Lanes::default(); WIDTH]; rows.div_ceil(WIDTH)].into();
    for (k, (first, column)) in columns.enumerate() {
        for (row, &value) in (first..).zip(column) {
            panel[row / WIDTH][k].0[row % WIDTH] = value;
        }
    }
    panel
}

#[inline(always)]
fn dot_columns<S: Simd>(simd: S, panel: &Panel, x: &[Lanes]) -> f64x4<S> {
    let mut sums = [load(simd, Lanes::default()); WIDTH];
    for (block, &x) in panel.iter().zip(x) {
        for k in 0..WIDTH {
            sums[k] = load(simd, block[k]).mul_add(load(simd, x), sums[k]);
        }
    }
    let [a, b, c, d] = sums;
    f64x4::simd_from(simd, [lanes::total(a), lanes::total(b), lanes::total(c), lanes::total(d)])
}

#[inline(always)]
fn add_columns<S: Simd>(simd: S, panel: &Panel, factors: f64x4<S>, y: &mut [Lanes]) {
    for (block, y) in panel.iter().zip(y) {
        let first = load(simd, block[0]).mul_add(factors[0], load(simd, *y));
        let second = load(simd, block[1]) * factors[1];
        let first = load(simd, block[2]).mul_add(factors[2], first);
        *y = (first + load(simd, block[3]).mul_add(factors[3], second)).into();
    }
}
