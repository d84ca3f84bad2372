//! Primitives applied row by row, giving values and partial derivatives together.

use fearless_simd::Simd;
use smallvec::SmallVec;

use super::{Memory, first_lanes, load, prefetch, store};
use crate::math::{Lanes, Wide};
use crate::ops::{BinaryUser, MOST_OPERANDS, Primitive, UnaryUser, outside, select};
use crate::tape::{Operand, Slot, Space, padded};

pub(super) struct Rows<'a> {
    memory: Memory,
    out: *mut f64,
    len: usize,
    operands: &'a [Operand],
    partials: *mut f64,
    /// From one operand's partials to the next's.
    stride: usize,
}

/// Rows whose loop is compiled as a function of its own for each kernel.
struct Loop<'a, S>(S, Rows<'a>);

impl<S: Simd> UnaryUser<Wide<S>> for Loop<'_, S> {
    type Output = ();

    #[inline(never)]
    fn apply(self, kernel: impl Fn(Wide<S>) -> (Wide<S>, Wide<S>)) {
        let Loop(simd, rows) = self;
        // SAFETY: only `Rows::map` makes a loop, under the contract of `execute`.
        simd.vectorize(
            #[inline(always)]
            move || unsafe { rows.unary(Wide::new(simd, 0.0), kernel) },
        );
    }
}

impl<S: Simd> BinaryUser<Wide<S>> for Loop<'_, S> {
    type Output = ();

    #[inline(never)]
    fn apply(self, kernel: impl Fn(Wide<S>, Wide<S>) -> [Wide<S>; 3]) {
        let Loop(simd, rows) = self;
        // SAFETY: as above.
        simd.vectorize(
            #[inline(always)]
            move || unsafe { rows.binary(Wide::new(simd, 0.0), kernel) },
        );
    }
}

impl<'a> Rows<'a> {
    #[inline(always)]
    pub unsafe fn new(
        memory: &Memory,
        out: Slot,
        len: u32,
        operands: &'a [Operand],
        partials: Slot,
    ) -> Rows<'a> {
        let (out, partials) = (memory.value(out), memory.value(partials));
        Rows {
            memory: *memory,
            out,
            len: len as usize,
            operands,
            partials,
            stride: padded(len) as usize,
        }
    }

    /// Lanes past the end repeat the first, so that padding never sends a kernel down a slow path.
    #[inline(always)]
    unsafe fn read<L: Lanes>(&self, lanes: L, operand: Operand, row: usize) -> L {
        let x = self.memory.rows(lanes, Space::Values, operand, row);
        if row + L::WIDTH <= self.len {
            return x;
        }
        first_lanes(self.len - row, x, lanes.splat(*self.memory.value(operand.at(row as u32))))
    }

    #[inline(always)]
    unsafe fn partial(&self, operand: usize, row: usize) -> *mut f64 {
        self.partials.add(operand * self.stride + row)
    }

    #[inline(always)]
    pub unsafe fn map<S: Simd>(self, simd: S, primitive: Primitive, wanted: u8) {
        let lanes = Wide::new(simd, 0.0);
        match primitive {
            Primitive::Unary(op) => op.with_kernel(Loop(simd, self)),
            Primitive::Binary(op) => op.with_kernel(Loop(simd, self)),
            Primitive::Select | Primitive::Outside => {
                self.ternary(lanes, primitive == Primitive::Select)
            }
            Primitive::Special(_) => self.one_by_one(primitive, wanted),
        }
    }

    /// [`map`](Self::map) in short runs, with requests for `upcoming` between them. Returns what is
    /// left of it.
    #[inline(never)]
    pub unsafe fn map_fetching<S: Simd>(
        self,
        simd: S,
        primitive: Primitive,
        wanted: u8,
        mut upcoming: &[f64],
    ) -> &[f64] {
        for row in (0..self.len).step_by(prefetch::ROWS) {
            prefetch::burst(&mut upcoming, (self.len - row).div_ceil(prefetch::ROWS));
            let shifted = |&operand: &Operand| Operand { slot: operand.at(row as u32), ..operand };
            let operands: SmallVec<[Operand; 3]> = self.operands.iter().map(shifted).collect();
            let (out, partials) = (self.out.add(row), self.partials.add(row));
            let len = prefetch::ROWS.min(self.len - row);
            let run = Rows { out, partials, len, operands: &operands, ..self };
            simd.vectorize(
                #[inline(always)]
                || run.map(simd, primitive, wanted),
            );
        }
        upcoming
    }

    #[inline(always)]
    unsafe fn unary<L: Lanes>(self, lanes: L, kernel: impl Fn(L) -> (L, L)) {
        let x = self.operands[0];
        for row in (0..self.len).step_by(L::WIDTH) {
            let (y, slope) = kernel(self.read(lanes, x, row));
            store(y, self.out.add(row));
            store(slope, self.partial(0, row));
        }
    }

    #[inline(always)]
    unsafe fn binary<L: Lanes>(self, lanes: L, kernel: impl Fn(L, L) -> [L; 3]) {
        let (a, b) = (self.operands[0], self.operands[1]);
        for row in (0..self.len).step_by(L::WIDTH) {
            let [y, first, second] = kernel(self.read(lanes, a, row), self.read(lanes, b, row));
            store(y, self.out.add(row));
            store(first, self.partial(0, row));
            store(second, self.partial(1, row));
        }
    }

    #[inline(always)]
    unsafe fn ternary<L: Lanes>(self, lanes: L, selects: bool) {
        let (memory, operands) =
            (&self.memory, [self.operands[0], self.operands[1], self.operands[2]]);
        for row in (0..self.len).step_by(L::WIDTH) {
            let a = memory.rows(lanes, Space::Values, operands[0], row);
            let b = memory.rows(lanes, Space::Values, operands[1], row);
            let c = memory.rows(lanes, Space::Values, operands[2], row);
            if selects {
                let [y, first, second] = select(a, b, c);
                store(y, self.out.add(row));
                store(first, self.partial(1, row));
                store(second, self.partial(2, row));
            } else {
                store(outside(a, b, c), self.out.add(row));
            }
        }
    }

    #[inline(never)]
    unsafe fn one_by_one(self, primitive: Primitive, wanted: u8) {
        let (mut x, mut partials) = ([0.0; MOST_OPERANDS], [0.0; MOST_OPERANDS]);
        let arity = self.operands.len();
        for row in 0..self.len {
            for (x, operand) in x.iter_mut().zip(self.operands) {
                *x = *self.memory.value(operand.at(row as u32));
            }
            *self.out.add(row) = primitive.evaluate(&x[..arity], wanted, &mut partials);
            (0..arity).for_each(|k| *self.partial(k, row) = partials[k]);
        }
    }

    /// `m + log(sum(exp(x - m)))`, where `m` is the largest operand, kept finite.
    #[inline(always)]
    pub unsafe fn log_sum_exp<L: Lanes>(self, lanes: L) {
        for row in (0..self.len).step_by(L::WIDTH) {
            let mut largest = lanes.splat(f64::MIN);
            for &operand in self.operands {
                largest = largest.max(self.read(lanes, operand, row));
            }
            let (largest, mut total) = (largest.min(lanes.splat(f64::MAX)), lanes.splat(0.0));
            for (k, &operand) in self.operands.iter().enumerate() {
                let term = (self.read(lanes, operand, row) - largest).exp();
                store(term, self.partial(k, row));
                total = total + term;
            }
            store(largest + total.ln(), self.out.add(row));
            let share = share(total);
            for k in 0..self.operands.len() {
                store(load(lanes, self.partial(k, row)) * share, self.partial(k, row));
            }
        }
    }
}

/// What turns the terms of a `log_sum_exp` into its partials, which are zero if every term is.
#[inline(always)]
fn share<L: Lanes>(total: L) -> L {
    L::select(total.equals(total.splat(0.0)), total, total.recip())
}

#[inline(always)]
pub(super) unsafe fn log_sum_exp_along<L: Lanes>(
    lanes: L,
    input: *const f64,
    len: usize,
    partials: *mut f64,
) -> f64 {
    let (mut largest, mut total) = (lanes.splat(f64::MIN), lanes.splat(0.0));
    for row in (0..len).step_by(L::WIDTH) {
        largest = largest.max(first_lanes(len - row, load(lanes, input.add(row)), largest));
    }
    let mut each = [f64::MIN; 8];
    largest.store(&mut each[..L::WIDTH]);
    let largest = each[..L::WIDTH].iter().fold(f64::MIN, |largest, &x| f64::max(largest, x));
    let largest = f64::min(largest, f64::MAX);
    for row in (0..len).step_by(L::WIDTH) {
        let term =
            first_lanes(len - row, load(lanes, input.add(row)) - largest, lanes.splat(0.0)).exp();
        store(term, partials.add(row));
        total = total + first_lanes(len - row, term, lanes.splat(0.0));
    }
    let total = total.total();
    let share = share(total);
    for row in (0..len).step_by(L::WIDTH) {
        store(load(lanes, partials.add(row)) * share, partials.add(row));
    }
    largest + f64::ln(total)
}
