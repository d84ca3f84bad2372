//! Derives a stage's reverse instructions from its forward ones.
//!
//! Nearly every contribution to an adjoint is a product. Those to a whole vector wait until its
//! own instruction is reached. The first then assigns, so that nothing need be zeroed, and a lone
//! one that only scales another vector is never stored at all. What nothing contributes to, such
//! as a check, has no reverse.

use std::collections::BTreeMap;
use std::ops::Range;

use crate::ops::Primitive;
use crate::tape::{
    Address, Column, Factors, Instruction, Mode, Operand, Product, Slot, Space, Stage, Step, Term,
    padded,
};

/// Two ranges to zero with less between them are zeroed as one.
pub(super) const SHORTEST_GAP: usize = 64;
/// Up to this many rows, a product per column would be mostly overhead.
const SHORT_COLUMN: u32 = 32;
/// Up to this many rows whose adjoints come from scalar steps are reversed as scalars too.
const FEW_ROWS: u32 = 8;

/// The result of a vector instruction.
#[derive(Default)]
struct Vector {
    len: u32,
    waiting: Vec<Factors>,
    /// Whether its adjoint is complete and in its slots.
    stored: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Use {
    None,
    /// Something adds to the adjoint, which must start at zero.
    Added,
    Constant,
}

struct Reverser<'a> {
    first: Slot,
    one: Slot,
    /// Per slot of the stage.
    uses: Vec<Use>,
    vectors: BTreeMap<Slot, Vector>,
    constants: &'a [f64],
    instructions: Vec<Instruction>,
}

/// `slots` are the stage's own, `one` holds 1, and later stages add to the adjoints of `exports`.
pub(super) fn derive(stage: &mut Stage, slots: Range<Slot>, one: Slot, exports: &[Range<Slot>]) {
    let vector = |instruction: &Instruction| match instruction {
        Instruction::Map { out, len, .. }
        | Instruction::Combine { out, len, .. }
        | Instruction::Scan { out, len, .. }
        | Instruction::LogSumExp { out, len, .. } => Some((*out, *len)),
        Instruction::Gather { out, sources } => Some((*out, sources.len() as u32)),
        Instruction::Copy { out, runs } => Some((*out, runs.iter().map(|run| run.len).sum())),
        Instruction::Block(call) => Some((call.out, call.outputs)).filter(|_| call.outputs > 0),
        _ => None,
    };
    let vectors = stage
        .forward
        .iter()
        .filter_map(vector)
        .map(|(out, len)| (out, Vector { len, ..Vector::default() }))
        .collect();
    let uses = vec![Use::None; slots.len()];
    let mut reverser = Reverser {
        first: slots.start,
        one,
        uses,
        vectors,
        constants: &stage.constants,
        instructions: Vec::new(),
    };
    for instruction in &stage.setup {
        match instruction {
            &Instruction::Load { out, len, .. } => reverser.uses_of(out, len).fill(Use::Constant),
            Instruction::Steps(steps) => {
                for step in steps {
                    if let &Step::Constant { out, .. } = step {
                        reverser.uses_of(out, 1).fill(Use::Constant);
                    }
                }
            }
            _ => {}
        }
    }
    exports
        .iter()
        .cloned()
        .chain(stage.target.map(|slot| slot..slot + 1))
        .for_each(|slots| reverser.add_to(slots.start, slots.len() as u32));
    stage.forward.iter().rev().for_each(|instruction| reverser.reverse(instruction));

    for slot in slots.filter(|slot| reverser.uses[(slot - reverser.first) as usize] == Use::Added) {
        match stage.zeroed.last_mut() {
            Some(last) if slot < last.end + SHORTEST_GAP as Slot => last.end = slot + 1,
            _ => stage.zeroed.push(slot..slot + 1),
        }
    }
    stage.reverse = reverser.instructions;
}

impl Reverser<'_> {
    /// Those of the slots that are the stage's own.
    fn uses_of(&mut self, slot: Slot, len: u32) -> &mut [Use] {
        &mut self.uses[slot.saturating_sub(self.first) as usize
            ..(slot + len).saturating_sub(self.first) as usize]
    }

    fn add_to(&mut self, slot: Slot, len: u32) {
        self.uses_of(slot, len)
            .iter_mut()
            .filter(|used| **used == Use::None)
            .for_each(|used| *used = Use::Added);
    }

    fn is_constant(&mut self, slot: Slot, len: u32) -> bool {
        slot == self.one
            || (slot >= self.first
                && self.uses_of(slot, len).iter().all(|&used| used == Use::Constant))
    }

    /// Completes the adjoint of the scalar or whole vector that holds `slot`. False if it is zero.
    fn store(&mut self, slot: Slot) -> bool {
        let found = self
            .vectors
            .range_mut(..=slot)
            .next_back()
            .filter(|(start, vector)| slot < **start + vector.len);
        let Some((&start, vector)) = found else { return self.uses_of(slot, 1) == [Use::Added] };
        if vector.stored {
            return true;
        }
        let (len, waiting) = (vector.len, std::mem::take(&mut vector.waiting));
        let mut started = self.uses_of(start, len).contains(&Use::Added);
        if started {
            self.add_to(start, len);
        }
        for factors in waiting {
            let mode = if std::mem::replace(&mut started, true) { Mode::Add } else { Mode::Assign };
            self.instructions.push(Instruction::Product(Product {
                to: Space::Adjoints.at(start),
                mode,
                len,
                factors,
                masked: true,
            }));
        }
        self.vectors.entry(start).or_default().stored = started;
        started
    }

    /// The adjoint of the vector at `out`, as factors with at most one vector among them.
    fn adjoint(&mut self, out: Slot, len: u32) -> Option<Factors> {
        let only_waits = !self.uses_of(out, len).contains(&Use::Added);
        let waiting = &mut self.vectors.entry(out).or_default().waiting;
        if only_waits && matches!(&waiting[..], [lone] if lone.vectors.len() <= 1) {
            return waiting.pop();
        }
        self.store(out).then(|| Factors::new(1.0).times(Space::Adjoints, Operand::each(out)))
    }

    /// Adds `len` rows of a product to an operand's adjoint.
    fn contribute(&mut self, to: Operand, len: u32, factors: Factors) {
        let width = if to.each { len } else { 1 };
        if self.is_constant(to.slot, width) {
            return;
        }
        match self.vectors.get_mut(&to.slot) {
            Some(vector) if to.each && vector.len == len => vector.waiting.push(factors),
            _ => {
                self.add_to(to.slot, width);
                let (to, mode) =
                    (Space::Adjoints.at(to.slot), if to.each { Mode::Add } else { Mode::Total });
                self.instructions.push(Instruction::Product(Product {
                    to,
                    mode,
                    len,
                    factors,
                    masked: true,
                }));
            }
        }
    }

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

    /// `adjoints[to] += weight * adjoints[from] * values[factor]`.
    fn edge(&mut self, to: Slot, weight: f64, from: Slot, factor: Slot) {
        if self.is_constant(to, 1) {
            return;
        }
        self.add_to(to, 1);
        let term = Term { to, a: from, b: factor, weight };
        match self.instructions.last_mut() {
            Some(Instruction::ReverseTerms(terms)) => terms.push(term),
            _ => self.instructions.push(Instruction::ReverseTerms(vec![term])),
        }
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

    fn reverse(&mut self, instruction: &Instruction) {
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
