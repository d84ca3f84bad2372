//! How far instructions reach into each array.
//!
//! The kernels check no index. They are safe because the buffers are sized from this account.

use super::{BlockCall, Column, Instruction, Mode, Operand, PADDING, Slot, Space, Step, padded};
use crate::ops::{MOST_OPERANDS, Primitive};

/// One past the last slot named, before any padding.
#[derive(Default)]
pub(super) struct Extent {
    /// Values and adjoints, which have one length.
    pub slots: usize,
    pub constants: usize,
    pub block_states: usize,
}

impl Extent {
    /// What a buffer needs after its last slot, for the vectors that start before it.
    pub const SLACK: usize = 2 * PADDING as usize;

    pub fn reach(&mut self, space: Space, slot: Slot, len: usize) {
        let end = if space == Space::Constants { &mut self.constants } else { &mut self.slots };
        *end = (*end).max(slot as usize + len);
    }

    fn values(&mut self, slot: Slot, len: u32) {
        self.reach(Space::Values, slot, len as usize);
    }

    fn each(&mut self, slots: &[Slot]) {
        slots.iter().for_each(|&slot| self.values(slot, 1));
    }

    fn operand(&mut self, space: Space, operand: Operand, len: u32) {
        self.reach(space, operand.slot, if operand.each { len as usize } else { 1 });
    }

    fn columns(&mut self, out: Slot, len: u32, columns: &[Column]) {
        self.values(out, len);
        for column in columns {
            self.operand(Space::Constants, column.weight, len);
            [Some(column.a), column.b]
                .into_iter()
                .flatten()
                .for_each(|x| self.operand(Space::Values, x, len));
        }
    }

    fn rows_and_partials(&mut self, out: Slot, len: u32, operands: &[Operand], partials: Slot) {
        self.reach(Space::Values, partials, operands.len() * padded(len) as usize);
        self.rows(out, len, operands);
    }

    fn rows(&mut self, out: Slot, len: u32, operands: &[Operand]) {
        assert!(len > 0);
        self.values(out, len);
        operands.iter().for_each(|&operand| self.operand(Space::Values, operand, len));
    }

    fn step(&mut self, step: Step) {
        match step {
            Step::Constant { out, .. } => self.each(&[out]),
            Step::Affine { out, a, .. } | Step::AddTerm { out, a, .. } => self.each(&[out, a]),
            Step::Pair { out, a, b, .. }
            | Step::Product { out, a, b, .. }
            | Step::AddProduct { out, a, b, .. } => {
                self.each(&[out, a, b]);
            }
            Step::Unary { out, a, partial, .. } => self.each(&[out, a, partial]),
            Step::Binary { out, a, b, partials, .. } => self.each(&[out, a, b, partials]),
            Step::Select { out, operands: [a, b, c], partials } => {
                self.each(&[out, a, b, c, partials])
            }
            Step::Outside { out, operands: [a, b, c] } => self.each(&[out, a, b, c]),
        }
    }

    /// Takes in an instruction. Panics if it is not one that the kernels can run.
    pub fn cover(&mut self, instruction: &Instruction) {
        match instruction {
            Instruction::Steps(steps) => steps.iter().for_each(|&step| self.step(step)),
            Instruction::Native(_) => panic!("compiled code belongs to its own tape"),
            &Instruction::Load { out, len, constants } => {
                self.values(out, len);
                self.reach(Space::Constants, constants, len as usize);
            }
            Instruction::Gather { out, sources } | Instruction::ReverseGather { out, sources } => {
                self.reach(Space::Values, *out, sources.len());
                self.each(sources);
            }
            Instruction::Copy { out, runs } | Instruction::ReverseCopy { out, runs } => {
                self.reach(Space::Values, *out, runs.iter().map(|run| run.len as usize).sum());
                runs.iter().for_each(|run| self.operand(Space::Values, run.source, run.len));
            }
            Instruction::Map { primitive, out, len, operands, partials, .. } => {
                assert!(match primitive {
                    Primitive::Unary(_) => operands.len() == 1,
                    Primitive::Binary(_) => operands.len() == 2,
                    Primitive::Select | Primitive::Outside => operands.len() == 3,
                    Primitive::Special(_) => operands.len() <= MOST_OPERANDS,
                });
                self.rows_and_partials(*out, *len, operands, *partials);
            }
            Instruction::Combine { out, len, shift, columns } => {
                self.operand(Space::Constants, *shift, *len);
                self.columns(*out, *len, columns);
            }
            Instruction::ReverseColumns { out, len, spread, summed } => {
                assert!(*len > 0 && spread.iter().all(|column| column.a.each));
                self.columns(*out, *len, spread);
                self.columns(*out, *len, summed);
            }
            Instruction::LogSumExp { out, len, operands, partials } => {
                self.rows_and_partials(*out, *len, operands, *partials)
            }
            &Instruction::LogSumExpAlong { out, len, input, partials } => {
                self.each(&[out]);
                self.values(input, len);
                self.values(partials, len);
            }
            &Instruction::Scan { out, len, inputs, rates } => self.rows(out, len, &[inputs, rates]),
            &Instruction::ReverseScan { out, len, rates } => self.rows(out, len, &[rates]),
            Instruction::Terms(terms) | Instruction::ReverseTerms(terms) => {
                terms.iter().for_each(|term| self.each(&[term.to, term.a, term.b]));
            }
            Instruction::Product(product) => {
                let (to, len) = (product.to, product.len as usize);
                assert!(to.space != Space::Constants && product.factors.vectors.len() <= 3);
                self.reach(to.space, to.slot, if product.mode == Mode::Total { 1 } else { len });
                product.factors.scalars.iter().for_each(|at| self.reach(at.space, at.slot, 1));
                product.factors.vectors.iter().for_each(|at| self.reach(at.space, at.slot, len));
            }
            Instruction::Block(call) | Instruction::ReverseBlock(call) => {
                let &BlockCall { input, inputs, out, outputs, state, .. } = call;
                assert!(
                    input as usize + inputs as usize <= out as usize
                        || out as usize + outputs as usize <= input as usize
                );
                self.values(input, inputs);
                self.values(out, outputs);
                self.block_states = self.block_states.max(state + 1);
            }
        }
    }
}
