//! Derives a stage's reverse instructions from its forward ones.
//!
//! Nearly every contribution to an adjoint is a product. Those to a whole vector wait until its
//! own instruction is reached. The first then assigns, so that nothing need be zeroed, and a lone
//! one that only scales another vector is never stored at all. What nothing contributes to, such
//! as a check, has no reverse.

mod rules;

use std::collections::BTreeMap;
use std::ops::Range;

use crate::tape::{Factors, Instruction, Mode, Operand, Product, Slot, Space, Stage, Step, Term};

/// Two ranges to zero with less between them are zeroed as one.
pub(super) const SHORTEST_GAP: usize = 64;

/// The result of a vector instruction.
#[derive(Default)]
struct Vector {
    len: u32,
    waiting: Vec<Factors>,
    /// Whether its adjoint is complete and in its slots.
    stored: bool,
}

/// What happens to a slot's adjoint.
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
}
