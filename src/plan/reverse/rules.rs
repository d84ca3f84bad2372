//! What each forward instruction contributes to the adjoints of its operands.

use super::{Reverser, Use};
use crate::ops::Primitive;
use crate::tape::{
    Address, Column, Factors, Instruction, Mode, Operand, Product, Slot, Space, Step, Term, padded,
};

/// Up to this many rows, a product per column would be mostly overhead.
const SHORT_COLUMN: u32 = 32;
/// Up to this many rows whose adjoints come from scalar steps are reversed as scalars too.
const FEW_ROWS: u32 = 8;

impl Reverser<'_> {
    /// Contributions of `adjoint * a * b` to both factors.
    fn through_product(&mut self, mut adjoint: Factors, len: u32, a: Operand, b: Option<Operand>) {
        let Some(b) = b else { return self.contribute(a, len, adjoint) };
        if a == b {
            adjoint.weight *= 2.0;
        } else {
            self.contribute(b, len, adjoint.clone().times(Space::Values, a));
        }
        self.contribute(a, len, adjoint.times(Space::Values, b));
    }

    fn term(&mut self, Term { to, a, b, weight }: Term) {
        if a != b {
            self.edge(b, weight, to, a);
        }
        self.edge(a, if a == b { 2.0 * weight } else { weight }, to, b);
    }

    fn step(&mut self, step: Step) {
        let (to, one) = (step.out(), self.one);
        if self.uses_of(to, 1) != [Use::Added] {
            return;
        }
        match step {
            Step::Affine { a, weight, .. } | Step::AddTerm { a, weight, .. } => {
                self.term(Term { to, a, b: one, weight })
            }
            Step::Product { a, b, weight, .. } | Step::AddProduct { a, b, weight, .. } => {
                self.term(Term { to, a, b, weight })
            }
            Step::Pair { a, b, weights, .. } => {
                self.edge(b, weights[1], to, one);
                self.edge(a, weights[0], to, one);
            }
            Step::Unary { op, a, partial, .. } if Primitive::Unary(op).has_slope(0) => {
                self.edge(a, 1.0, to, partial)
            }
            Step::Binary { op, .. } if !Primitive::Binary(op).has_slope(0) => {}
            Step::Binary { a, b, partials, .. }
            | Step::Select { operands: [_, a, b], partials, .. } => {
                self.edge(a, 1.0, to, partials);
                self.edge(b, 1.0, to, partials + 1);
            }
            Step::Unary { .. } | Step::Constant { .. } | Step::Outside { .. } => {}
        }
    }

    fn through_partials(
        &mut self,
        out: Slot,
        len: u32,
        operands: &[Operand],
        partials: Slot,
        is_wanted: impl Fn(usize) -> bool,
    ) {
        let wanted = (0..operands.len())
            .filter(|&k| is_wanted(k))
            .map(|k| (operands[k], partials + k as u32 * padded(len)));
        let is_from_scalars = len <= FEW_ROWS
            && self.vectors.get(&out).is_some_and(|vector| vector.waiting.is_empty());
        if is_from_scalars && self.store(out) {
            for (operand, partials) in wanted {
                (0..len).for_each(|row| self.edge(operand.at(row), 1.0, out + row, partials + row));
            }
        } else if let Some(adjoint) = self.adjoint(out, len) {
            wanted.for_each(|(operand, partials)| {
                self.contribute(
                    operand,
                    len,
                    adjoint.clone().times(Space::Values, Operand::each(partials)),
                )
            });
        }
    }

    fn combine(&mut self, out: Slot, len: u32, columns: &[Column]) {
        let is_plain = |column: &Column| {
            column.b.is_none() && (len <= SHORT_COLUMN || (column.weight.each && !column.a.each))
        };
        let together =
            columns.iter().filter(|column| is_plain(column)).count() >= 3 && self.store(out);
        let Some(adjoint) = self.adjoint(out, len) else { return };
        if together {
            let (spread, summed): (Vec<Column>, Vec<Column>) =
                columns.iter().copied().filter(is_plain).partition(|column| column.a.each);
            spread.iter().for_each(|column| self.add_to(column.a.slot, len));
            summed.iter().for_each(|column| self.add_to(column.a.slot, 1));
            self.instructions.push(Instruction::ReverseColumns {
                out,
                len,
                spread: spread.into(),
                summed: summed.into(),
            });
        }
        for column in columns.iter().filter(|column| !(together && is_plain(column))) {
            let mut adjoint = adjoint.clone();
            if column.weight.each {
                adjoint = adjoint.times(Space::Constants, column.weight);
            } else {
                adjoint.weight *= self.constants[column.weight.slot as usize];
            }
            self.through_product(adjoint, len, column.a, column.b);
        }
    }

    /// The reverse of a stretch of terms.
    fn product(&mut self, &Product { to, mode, len, ref factors, .. }: &Product) {
        if !self.store(to.slot) {
            return;
        }
        let mut adjoint = Factors::new(factors.weight)
            .times(Space::Adjoints, Operand { slot: to.slot, each: mode != Mode::Total });
        let scalars =
            factors.scalars.iter().map(|&Address { space, slot }| (space, Operand::same(slot)));
        let mut values = Vec::new();
        for (space, operand) in scalars.chain(
            factors.vectors.iter().map(|&Address { space, slot }| (space, Operand::each(slot))),
        ) {
            if space == Space::Values {
                values.push(operand)
            } else {
                adjoint = adjoint.times(space, operand)
            }
        }
        self.through_product(adjoint, len, values[0], values.get(1).copied());
    }

    pub(super) fn reverse(&mut self, instruction: &Instruction) {
        match instruction {
            Instruction::Steps(steps) => steps.iter().rev().for_each(|&step| self.step(step)),
            Instruction::Terms(terms) if self.store(terms[0].to) => {
                // Neighbours often share a factor, whose adjoint each would have to wait for.
                (0..terms.len().div_ceil(4))
                    .flat_map(|i| terms[i..].iter().step_by(terms.len().div_ceil(4)))
                    .for_each(|&term| self.term(term));
            }
            &Instruction::Scan { out, len, inputs, rates } if self.store(out) => {
                self.instructions.push(Instruction::ReverseScan { out, len, rates });
                let adjoint =
                    |first| Factors::new(1.0).times(Space::Adjoints, Operand::each(first));
                self.contribute(inputs, len, adjoint(out));
                self.contribute(
                    rates,
                    len - 1,
                    adjoint(out + 1).times(Space::Values, Operand::each(out)),
                );
            }
            Instruction::Product(product) => self.product(product),
            Instruction::Combine { out, len, columns, .. } => self.combine(*out, *len, columns),
            Instruction::Map { out, len, operands, partials, wanted, .. } if *wanted != 0 => {
                self.through_partials(*out, *len, operands, *partials, |k| wanted >> k & 1 == 1);
            }
            Instruction::LogSumExp { out, len, operands, partials } => {
                self.through_partials(*out, *len, operands, *partials, |_| true)
            }
            &Instruction::LogSumExpAlong { out, len, input, partials } if self.store(out) => {
                let factors = Factors::new(1.0)
                    .times(Space::Adjoints, Operand::same(out))
                    .times(Space::Values, Operand::each(partials));
                self.contribute(Operand::each(input), len, factors);
            }
            Instruction::Gather { out, sources }
                if sources.len() <= FEW_ROWS as usize && self.store(*out) =>
            {
                sources
                    .iter()
                    .zip(*out..)
                    .for_each(|(&source, slot)| self.edge(source, 1.0, slot, self.one));
            }
            Instruction::Gather { out, sources } if self.store(*out) => {
                sources.iter().for_each(|&source| self.add_to(source, 1));
                self.instructions
                    .push(Instruction::ReverseGather { out: *out, sources: sources.clone() });
            }
            Instruction::Copy { out, runs } if self.store(*out) => {
                runs.iter().for_each(|run| {
                    self.add_to(run.source.slot, if run.source.each { run.len } else { 1 })
                });
                self.instructions.push(Instruction::ReverseCopy { out: *out, runs: runs.clone() });
            }
            Instruction::Block(call) if call.outputs > 0 && self.store(call.out) => {
                self.add_to(call.input, call.inputs);
                self.instructions.push(Instruction::ReverseBlock(call.clone()));
            }
            _ => {}
        }
    }
}
