//! The scalar tape, for recurrences and for groups too small to fill a vector.

use super::Memory;
use crate::ops::{outside, select};
use crate::tape::{Operand, Slot, Step, Term};

/// The last factor of a product is the one that a recurrence waits for, so it is multiplied last.
#[inline(always)]
pub(super) unsafe fn steps(memory: &Memory, steps: &[Step]) {
    let memory = *memory;
    let value = |slot| *memory.value(slot);
    let mut result = 0.0;
    for step in steps {
        let to;
        (to, result) = match *step {
            Step::Constant { out, value } => (out, value),
            Step::Affine { out, a, weight, shift } => (out, weight * value(a) + shift),
            Step::Pair { out, a, b, weights } => {
                (out, weights[0] * value(a) + weights[1] * value(b))
            }
            Step::Product { out, a, b, weight, shift } => {
                (out, weight * value(a) * value(b) + shift)
            }
            Step::AddTerm { out, a, weight } => (out, result + weight * value(a)),
            Step::AddProduct { out, a, b, weight } => (out, result + weight * value(a) * value(b)),
            Step::Unary { .. }
            | Step::Binary { .. }
            | Step::Select { .. }
            | Step::Outside { .. } => {
                primitive_step(memory.value(0), step);
                continue;
            }
        };
        *memory.value(to) = result;
    }
}

/// Runs a step that is not a sum or a product. Compiled code calls it too.
pub(super) unsafe extern "C" fn primitive_step(values: *mut f64, step: &Step) {
    let memory = Memory([values; 3]);
    let value = |slot| *memory.value(slot);
    let (to, result) = match *step {
        Step::Unary { op, out, a, partial } => {
            let (y, slope) = op.with_kernel(value(a));
            *memory.value(partial) = slope;
            (out, y)
        }
        Step::Binary { op, out, a, b, partials } => {
            let [y, first, second] = op.with_kernel([value(a), value(b)]);
            (*memory.value(partials), *memory.value(partials).add(1)) = (first, second);
            (out, y)
        }
        Step::Select { out, operands: [condition, a, b], partials } => {
            let [y, first, second] = select(value(condition), value(a), value(b));
            (*memory.value(partials), *memory.value(partials).add(1)) = (first, second);
            (out, y)
        }
        Step::Outside { out, operands: [x, low, high] } => {
            (out, outside(value(x), value(low), value(high)))
        }
        _ => return,
    };
    *memory.value(to) = result;
}

#[inline(always)]
pub(super) unsafe fn terms(memory: &Memory, terms: &[Term]) {
    let memory = *memory;
    for term in terms {
        *memory.value(term.to) += term.weight * *memory.value(term.a) * *memory.value(term.b);
    }
}

#[inline(always)]
pub(super) unsafe fn reverse_terms(memory: &Memory, terms: &[Term]) {
    let memory = *memory;
    for term in terms {
        let adjoint = *memory.adjoint(term.a);
        let change = term.weight * *memory.value(term.b) * adjoint;
        // Testing the rare NaN, not the common zero, keeps the branch predictable.
        if !change.is_nan() || adjoint != 0.0 {
            *memory.adjoint(term.to) += change;
        }
    }
}

#[inline(never)]
pub(super) unsafe fn scan(memory: &Memory, out: Slot, len: u32, inputs: Operand, rates: Operand) {
    let memory = *memory;
    let mut state = *memory.value(inputs.slot);
    *memory.value(out) = state;
    for row in 1..len {
        state = *memory.value(inputs.at(row)) + *memory.value(rates.at(row - 1)) * state;
        *memory.value(out + row) = state;
    }
}

#[inline(never)]
pub(super) unsafe fn reverse_scan(memory: &Memory, out: Slot, len: u32, rates: Operand) {
    let memory = *memory;
    let mut later = *memory.adjoint(out + len - 1);
    for row in (0..len - 1).rev() {
        let mut rate = *memory.value(rates.at(row));
        if !rate.is_finite() {
            std::hint::cold_path();
            rate = if later == 0.0 { 0.0 } else { rate };
        }
        later = *memory.adjoint(out + row) + rate * later;
        *memory.adjoint(out + row) = later;
    }
}
