//! A forward tape and some of its slots in; a tape that computes only those out.
//!
//! Instructions are left out but never changed, so the values are the same to the last bit.

use super::{Address, Instruction, Operand, Slot, Space, Stage, Step, Tape, Term};

impl Tape {
    /// The tape that gives these `outputs`, and has no target, flags or gradient.
    pub fn pruned(&self, outputs: Vec<Slot>) -> Tape {
        let mut wanted = Wanted(vec![false; self.extent.slots]);
        wanted.add_each(&outputs);
        let mut stages = Vec::new();
        for stage in self.shared.iter().rev() {
            let forward = stage.forward.iter().rev().filter_map(|each| wanted.part_of(each));
            let mut forward: Vec<Instruction> = forward.collect();
            forward.reverse();
            let (setup, constants) = (stage.setup.clone(), stage.constants.clone());
            stages.push(Stage { setup, forward, constants, ..Stage::default() });
        }
        stages.reverse();
        Tape::new(self.inputs, stages, Vec::new(), outputs)
    }
}

/// For each slot, whether a later instruction reads it.
struct Wanted(Vec<bool>);

impl Wanted {
    fn any(&self, first: Slot, len: u32) -> bool {
        self.0[first as usize..][..len as usize].contains(&true)
    }

    fn add(&mut self, first: Slot, len: u32) {
        self.0[first as usize..][..len as usize].fill(true);
    }

    fn add_each(&mut self, slots: &[Slot]) {
        slots.iter().for_each(|&slot| self.add(slot, 1));
    }

    fn add_operands(&mut self, operands: impl IntoIterator<Item = Operand>, len: u32) {
        operands.into_iter().for_each(|x| self.add(x.slot, if x.each { len } else { 1 }));
    }

    fn add_addresses(&mut self, addresses: &[Address], len: u32) {
        let values = addresses.iter().filter(|address| address.space == Space::Values);
        values.for_each(|address| self.add(address.slot, len));
    }

    /// As much of an instruction as writes a wanted slot. What that reads becomes wanted.
    fn part_of(&mut self, instruction: &Instruction) -> Option<Instruction> {
        match instruction {
            Instruction::Steps(steps) => return self.steps(steps).map(Instruction::Steps),
            Instruction::Terms(terms) => return self.terms(terms).map(Instruction::Terms),
            &Instruction::Load { out, len, .. } => self.any(out, len).then_some(()),
            Instruction::Gather { out, sources } => {
                self.any(*out, sources.len() as u32).then(|| self.add_each(sources))
            }
            Instruction::Copy { out, runs } => (self.any(*out, runs.iter().map(|x| x.len).sum()))
                .then(|| runs.iter().for_each(|run| self.add_operands([run.source], run.len))),
            Instruction::Map { out, len, operands, .. } => {
                self.any(*out, *len).then(|| self.add_operands(operands.iter().copied(), *len))
            }
            Instruction::LogSumExp { out, len, operands, .. } => {
                self.any(*out, *len).then(|| self.add_operands(operands.iter().copied(), *len))
            }
            Instruction::Combine { out, len, columns, .. } => {
                let operands = columns.iter().flat_map(|column| [Some(column.a), column.b]);
                self.any(*out, *len).then(|| self.add_operands(operands.flatten(), *len))
            }
            &Instruction::LogSumExpAlong { out, len, input, .. } => {
                self.any(out, 1).then(|| self.add(input, len))
            }
            &Instruction::Scan { out, len, inputs, rates } => {
                self.any(out, len).then(|| self.add_operands([inputs, rates], len))
            }
            Instruction::Product(product) => {
                let written = if product.mode == super::Mode::Total { 1 } else { product.len };
                self.any(product.to.slot, written).then(|| {
                    self.add_addresses(&product.factors.scalars, 1);
                    self.add_addresses(&product.factors.vectors, product.len);
                })
            }
            Instruction::Block(call) => {
                self.any(call.out, call.outputs).then(|| self.add(call.input, call.inputs))
            }
            Instruction::Native(_)
            | Instruction::ReverseTerms(_)
            | Instruction::ReverseGather { .. }
            | Instruction::ReverseCopy { .. }
            | Instruction::ReverseColumns { .. }
            | Instruction::ReverseScan { .. }
            | Instruction::ReverseBlock(_) => unreachable!("no planned forward pass has this"),
        }
        .map(|()| instruction.clone())
    }

    fn terms(&mut self, terms: &[Term]) -> Option<Vec<Term>> {
        let mut left = Vec::new();
        for &term in terms.iter().rev() {
            if self.any(term.to, 1) {
                self.add_each(&[term.a, term.b]);
                left.push(term);
            }
        }
        left.reverse();
        (!left.is_empty()).then_some(left)
    }

    fn steps(&mut self, steps: &[Step]) -> Option<Vec<Step>> {
        let (mut left, mut is_continued) = (Vec::new(), false);
        for &step in steps.iter().rev() {
            if !is_continued && !self.any(step.out(), 1) {
                continue;
            }
            is_continued = matches!(step, Step::AddTerm { .. } | Step::AddProduct { .. });
            match step {
                Step::Constant { .. } => {}
                Step::Affine { a, .. } | Step::AddTerm { a, .. } | Step::Unary { a, .. } => {
                    self.add(a, 1);
                }
                Step::Pair { a, b, .. }
                | Step::Product { a, b, .. }
                | Step::AddProduct { a, b, .. }
                | Step::Binary { a, b, .. } => self.add_each(&[a, b]),
                Step::Select { operands, .. } | Step::Outside { operands, .. } => {
                    self.add_each(&operands);
                }
            }
            left.push(step);
        }
        left.reverse();
        (!left.is_empty()).then_some(left)
    }
}
