//! The code that runs each instruction, compiled once for every instruction set.
//!
//! # Safety
//!
//! Every `unsafe fn` here has the one contract of [`execute`]: the arrays cover the [`Extent`] of
//! the instructions, and its slack. Bounds checks would cost a third of a typical gradient.
//!
//! [`Extent`]: super::extent::Extent
#![allow(unsafe_code, unsafe_op_in_unsafe_fn)]

mod linear;
mod map;
mod moves;
pub(super) mod native;
mod prefetch;
mod scalar;

use std::slice;

use fearless_simd::{Level, Simd};

use super::{Address, BlockCall, Instruction, Operand, Slot, Space};
use crate::math::{Lanes, Wide, with_simd};
use crate::ops::BlockState;

/// The three arrays, in the order of [`Space`].
#[derive(Clone, Copy)]
pub(super) struct Memory(pub [*mut f64; 3]);

impl Memory {
    #[inline(always)]
    unsafe fn at(&self, address: Address) -> *mut f64 {
        self.0[address.space as usize].add(address.slot as usize)
    }

    #[inline(always)]
    unsafe fn value(&self, slot: Slot) -> *mut f64 {
        self.at(Space::Values.at(slot))
    }

    #[inline(always)]
    unsafe fn adjoint(&self, slot: Slot) -> *mut f64 {
        self.at(Space::Adjoints.at(slot))
    }

    #[inline(always)]
    unsafe fn constant(&self, slot: Slot) -> *mut f64 {
        self.at(Space::Constants.at(slot))
    }

    /// Rows `row..row + WIDTH` of an operand.
    #[inline(always)]
    unsafe fn rows<L: Lanes>(&self, lanes: L, space: Space, operand: Operand, row: usize) -> L {
        let first = self.at(space.at(operand.slot));
        if operand.each { load(lanes, first.add(row)) } else { lanes.splat(*first) }
    }
}

#[inline(always)]
unsafe fn load<L: Lanes>(lanes: L, from: *const f64) -> L {
    lanes.load(slice::from_raw_parts(from, L::WIDTH))
}

#[inline(always)]
unsafe fn store<L: Lanes>(x: L, to: *mut f64) {
    x.store(slice::from_raw_parts_mut(to, L::WIDTH));
}

#[inline(always)]
unsafe fn add_to<L: Lanes>(x: L, to: *mut f64) {
    store(load(x, to) + x, to);
}

/// `x` in the first `count` lanes and `rest` in the others.
#[inline(always)]
fn first_lanes<L: Lanes>(count: usize, x: L, rest: L) -> L {
    const LANE_NUMBERS: [f64; 8] = [0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0];
    L::select(x.load(&LANE_NUMBERS[..L::WIDTH]).lt(x.splat(f64::from(count as i32))), x, rest)
}

/// Runs the instructions in order. `upcoming` is data that will be needed next.
///
/// # Safety
///
/// `memory` must cover the instructions' extent and its slack, and nothing else may use the
/// values and adjoints meanwhile.
#[inline]
pub(super) unsafe fn execute(
    level: Level,
    instructions: &[Instruction],
    memory: Memory,
    states: &mut [BlockState],
    upcoming: &[f64],
) {
    if let [Instruction::Native(function)] = instructions {
        return function.call(&memory);
    }
    // SAFETY: the caller's contract.
    with_simd!(level, simd => unsafe { execute_with(simd, instructions, &memory, states, upcoming) });
}

#[inline(always)]
unsafe fn execute_with<S: Simd>(
    simd: S,
    instructions: &[Instruction],
    memory: &Memory,
    states: &mut [BlockState],
    mut upcoming: &[f64],
) {
    let lanes = Wide::new(simd, 0.0);
    for instruction in instructions {
        match instruction {
            Instruction::Steps(steps) => scalar::steps(memory, steps),
            Instruction::Native(function) => function.call(memory),
            &Instruction::Scan { out, len, inputs, rates } => {
                scalar::scan(memory, out, len, inputs, rates)
            }
            &Instruction::ReverseScan { out, len, rates } => {
                scalar::reverse_scan(memory, out, len, rates)
            }
            Instruction::Terms(terms) => scalar::terms(memory, terms),
            Instruction::ReverseTerms(terms) => scalar::reverse_terms(memory, terms),
            &Instruction::Load { out, len, constants } => {
                memory
                    .value(out)
                    .copy_from_nonoverlapping(memory.constant(constants), len as usize);
            }
            Instruction::Gather { out, sources } => moves::gather(simd, memory, *out, sources),
            Instruction::ReverseGather { out, sources } => {
                moves::reverse_gather(memory, *out, sources)
            }
            Instruction::Copy { out, runs } => moves::copy(lanes, memory, *out, runs),
            Instruction::ReverseCopy { out, runs } => {
                moves::reverse_copy(lanes, memory, *out, runs)
            }
            Instruction::Product(product) => linear::product(lanes, memory, product),
            Instruction::Combine { out, len, shift, columns } => {
                linear::combine(lanes, memory, *out, *len as usize, *shift, columns);
            }
            Instruction::ReverseColumns { out, len, spread, summed } => {
                linear::reverse_columns(lanes, memory, *out, *len as usize, spread, summed);
            }
            Instruction::Map { primitive, out, len, operands, partials, wanted } => {
                let rows = map::Rows::new(memory, *out, *len, operands, *partials);
                if upcoming.is_empty() {
                    rows.map(simd, *primitive, *wanted);
                } else {
                    upcoming = rows.map_fetching(simd, *primitive, *wanted, upcoming);
                }
            }
            Instruction::LogSumExp { out, len, operands, partials } => {
                map::Rows::new(memory, *out, *len, operands, *partials).log_sum_exp(lanes);
            }
            &Instruction::LogSumExpAlong { out, len, input, partials } => {
                *memory.value(out) = map::log_sum_exp_along(
                    lanes,
                    memory.value(input),
                    len as usize,
                    memory.value(partials),
                );
            }
            Instruction::Block(call) => {
                let (input, output) = block_slices(memory, Space::Values, call);
                call.block.forward(input, output, &mut states[call.state]);
            }
            Instruction::ReverseBlock(call) => {
                let (input, output) = block_slices(memory, Space::Values, call);
                let (input_adjoint, output_adjoint) = block_slices(memory, Space::Adjoints, call);
                if output_adjoint.iter().any(|&adjoint| adjoint != 0.0) {
                    call.block.reverse(
                        input,
                        output,
                        output_adjoint,
                        input_adjoint,
                        &mut states[call.state],
                    );
                }
            }
        }
    }
}

/// A block's input and output, which the extent has checked to be disjoint.
unsafe fn block_slices<'a>(
    memory: &Memory,
    space: Space,
    call: &BlockCall,
) -> (&'a mut [f64], &'a mut [f64]) {
    let part = |slot, len| slice::from_raw_parts_mut(memory.at(space.at(slot)), len as usize);
    (part(call.input, call.inputs), part(call.out, call.outputs))
}
