//! Sums and products of vectors.

use super::{Memory, add_to, first_lanes, load, store};
use crate::math::Lanes;
use crate::tape::{Column, Mode, Operand, Product, Slot, Space};

#[inline(always)]
pub(super) unsafe fn combine<L: Lanes>(
    lanes: L,
    memory: &Memory,
    out: Slot,
    len: usize,
    shift: Operand,
    columns: &[Column],
) {
    let memory = *memory;
    let mut row = 0;
    while row + 3 * L::WIDTH < len {
        combine_rows::<L, 4>(lanes, &memory, out, row, shift, columns);
        row += 4 * L::WIDTH;
    }
    if row + L::WIDTH < len {
        combine_rows::<L, 2>(lanes, &memory, out, row, shift, columns);
        row += 2 * L::WIDTH;
    }
    if row < len {
        combine_rows::<L, 1>(lanes, &memory, out, row, shift, columns);
    }
}

/// `N` vectors of an operand, with one branch for them all.
#[inline(always)]
unsafe fn vectors<L: Lanes, const N: usize>(
    lanes: L,
    memory: &Memory,
    space: Space,
    operand: Operand,
    row: usize,
) -> [L; N] {
    let first = memory.at(space.at(operand.slot));
    if !operand.each {
        return [lanes.splat(*first); N];
    }
    let mut vectors = [lanes; N];
    for (i, vector) in vectors.iter_mut().enumerate() {
        *vector = load(lanes, first.add(row + i * L::WIDTH));
    }
    vectors
}

/// `N` vectors of rows, held in registers across all the columns.
#[inline(always)]
unsafe fn combine_rows<L: Lanes, const N: usize>(
    lanes: L,
    memory: &Memory,
    out: Slot,
    row: usize,
    shift: Operand,
    columns: &[Column],
) {
    let mut totals: [L; N] = vectors(lanes, memory, Space::Constants, shift, row);
    for column in columns {
        let mut weights: [L; N] = vectors(lanes, memory, Space::Constants, column.weight, row);
        if let Some(b) = column.b {
            let b: [L; N] = vectors(lanes, memory, Space::Values, b, row);
            for i in 0..N {
                weights[i] = weights[i] * b[i];
            }
        }
        let a: [L; N] = vectors(lanes, memory, Space::Values, column.a, row);
        for i in 0..N {
            totals[i] = weights[i].mul_add(a[i], totals[i]);
        }
    }
    for (i, total) in totals.into_iter().enumerate() {
        store(total, memory.value(out).add(row + i * L::WIDTH));
    }
}

#[inline(always)]
pub(super) unsafe fn reverse_columns<L: Lanes>(
    lanes: L,
    memory: &Memory,
    out: Slot,
    len: usize,
    spread: &[Column],
    summed: &[Column],
) {
    let (memory, adjoints) = (*memory, memory.adjoint(out));
    // With its padding at zero, the adjoint can be taken in whole vectors.
    let last = (len - 1) / L::WIDTH * L::WIDTH;
    store(
        first_lanes(len - last, load(lanes, adjoints.add(last)), lanes.splat(0.0)),
        adjoints.add(last),
    );
    if !spread.is_empty() {
        for row in (0..len).step_by(L::WIDTH) {
            let adjoint = load(lanes, adjoints.add(row));
            for column in spread {
                let to = memory.adjoint(column.a.slot).add(row);
                store(
                    memory
                        .rows(lanes, Space::Constants, column.weight, row)
                        .mul_add(adjoint, load(lanes, to)),
                    to,
                );
            }
        }
    }
    let (fours, rest) = summed.as_chunks::<4>();
    for columns in fours {
        sum_columns(lanes, &memory, adjoints, len, columns);
    }
    for column in rest {
        sum_columns(lanes, &memory, adjoints, len, std::array::from_ref(column));
    }
}

/// `N` columns of a transposed matrix-vector product, on one pass over the vector.
#[inline(always)]
unsafe fn sum_columns<L: Lanes, const N: usize>(
    lanes: L,
    memory: &Memory,
    adjoints: *const f64,
    len: usize,
    columns: &[Column; N],
) {
    let (mut totals, mut weights) = ([lanes.splat(0.0); N], [Operand::same(0); N]);
    for (weight, column) in weights.iter_mut().zip(columns) {
        *weight = column.weight;
    }
    for row in (0..len).step_by(L::WIDTH) {
        let adjoint = load(lanes, adjoints.add(row));
        for k in 0..N {
            totals[k] =
                memory.rows(lanes, Space::Constants, weights[k], row).mul_add(adjoint, totals[k]);
        }
    }
    for k in 0..N {
        *memory.adjoint(columns[k].a.slot) += totals[k].total();
    }
}

#[inline(always)]
pub(super) unsafe fn product<L: Lanes>(lanes: L, memory: &Memory, product: &Product) {
    let (mut weight, mut vanishes) = (product.factors.weight, false);
    for &scalar in &product.factors.scalars {
        let scalar = *memory.at(scalar);
        vanishes |= scalar == 0.0;
        weight *= scalar;
    }
    let (to, mode, len) = (memory.at(product.to), product.mode, product.len as usize);
    let (vectors, weight) = if vanishes && product.masked {
        (&[][..], 0.0)
    } else {
        (&product.factors.vectors[..], weight)
    };
    // With a finite weight, one vector needs no mask: its zeros give zero.
    let masked = product.masked && (vectors.len() > 1 || !weight.is_finite());
    macro_rules! over {
        ($masked:literal, $($vector:ident),*) => {
            Vectors::<_, $masked>([$(memory.at($vector).cast_const()),*]).run(lanes, weight, to, mode, len)
        };
    }
    match (vectors, masked) {
        ([], _) => over!(false,),
        (&[a], false) => over!(false, a),
        (&[a], true) => over!(true, a),
        (&[a, b], false) => over!(false, a, b),
        (&[a, b], true) => over!(true, a, b),
        (&[a, b, c, ..], false) => over!(false, a, b, c),
        (&[a, b, c, ..], true) => over!(true, a, b, c),
    }
}

struct Vectors<const N: usize, const MASKED: bool>([*const f64; N]);

impl<const N: usize, const MASKED: bool> Vectors<N, MASKED> {
    /// The product on one vector of rows.
    #[inline(always)]
    unsafe fn at<L: Lanes>(&self, weight: Option<L>, lanes: L, row: usize) -> L {
        let Some((first, others)) = self.0.split_first() else {
            return weight.unwrap_or(lanes.splat(1.0));
        };
        let first = load(lanes, first.add(row));
        let mut product = if let Some(weight) = weight { first * weight } else { first };
        for other in others {
            product = product * load(lanes, other.add(row));
        }
        let zero = lanes.splat(0.0);
        if MASKED { L::select(first.equals(zero), zero, product) } else { product }
    }

    #[inline(always)]
    unsafe fn run<L: Lanes>(&self, lanes: L, weight: f64, to: *mut f64, mode: Mode, len: usize) {
        let (zero, weights) = (lanes.splat(0.0), Some(lanes.splat(weight)));
        let mut row = 0;
        match mode {
            Mode::Assign => {
                while row < len {
                    store(self.at(weights, lanes, row), to.add(row));
                    row += L::WIDTH;
                }
            }
            Mode::Add => {
                while row + L::WIDTH <= len {
                    add_to(self.at(weights, lanes, row), to.add(row));
                    row += L::WIDTH;
                }
                if row < len {
                    add_to(first_lanes(len - row, self.at(weights, lanes, row), zero), to.add(row));
                }
            }
            Mode::Total => {
                let mut total = zero;
                if len >= 4 * L::WIDTH {
                    let mut totals = [zero; 4];
                    while row + 4 * L::WIDTH <= len {
                        for total in &mut totals {
                            *total = *total + self.at(None, lanes, row);
                            row += L::WIDTH;
                        }
                    }
                    total = (totals[0] + totals[1]) + (totals[2] + totals[3]);
                }
                while row + L::WIDTH <= len {
                    total = total + self.at(None, lanes, row);
                    row += L::WIDTH;
                }
                if row < len {
                    total = total + first_lanes(len - row, self.at(None, lanes, row), zero);
                }
                let total = total.total();
                if !MASKED || total != 0.0 {
                    *to += weight * total;
                }
            }
        }
    }
}
