//! Gives the batches their slots, and writes the forward instructions.
//!
//! A batch runs across its columns, as vectors, or else row by row, whichever an estimate of the
//! time says: a few rows that need gathers are quicker as scalar steps.

use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::Free;
use super::columns::{self, Columns, compact};
use super::dag::{self, Dag, Index, Kind, NONE, Roots};
use super::runs::{Stretch, first_run, runs, stretches};
use super::schedule::{Batch, has_step};
use crate::graph::Store;
use crate::ops::{Binary, Primitive, Unary};
use crate::tape::{
    BlockCall, Column, Factors, Instruction, Mode, Operand, PADDING, Product, Slot, Space, Stage,
    Step, Term, padded,
};

/// Rough times, forward and reverse together, in tenths of a nanosecond.
mod cost {
    pub const INSTRUCTION: usize = 70;
    pub const COLUMN: usize = 35;
    pub const VECTOR_ROW: usize = 3;
    pub const GATHERED_ROW: usize = 9;
    pub const SCALAR_TERM: usize = 22;
    /// In a stage that is small enough to be compiled.
    pub const COMPILED_TERM: usize = 8;
    pub const MOST_COMPILED_NODES: usize = 3000;
    pub const LOOSE_TERM: usize = 16;
    pub const SCALAR_FUNCTION: usize = 120;
    /// A run of a gather, in gathered rows.
    pub const ROWS_PER_RUN: usize = 6;
}

struct Emitter<'a> {
    store: &'a Store,
    dag: &'a Dag,
    free: &'a mut Free,
    wants_partials: bool,
    slots: Vec<Slot>,
    /// Per node, when it was computed.
    times: Vec<u32>,
    time: u32,
    gathered: FxHashMap<Arc<[Slot]>, Slot>,
    stage: Stage,
}

/// The stage without its reverse pass, and the slots of each export.
pub(super) fn emit(
    store: &Store,
    dag: &Dag,
    roots: &Roots,
    batches: Vec<Batch>,
    free: &mut Free,
    wants_partials: bool,
) -> (Stage, Vec<Range<Slot>>) {
    let (slots, times, gathered) =
        (vec![NONE; dag.len()], vec![0; dag.len()], FxHashMap::default());
    let mut emitter = Emitter {
        store,
        dag,
        free,
        wants_partials,
        slots,
        times,
        time: 0,
        gathered,
        stage: Stage::default(),
    };
    for batch in batches {
        match batch {
            Batch::Rows { nodes, columns } => emitter.rows(&nodes, columns),
            Batch::Scan { nodes, inputs, rates } => emitter.scan(&nodes, &inputs, &rates),
            Batch::Scalars { in_order, by_slot } => {
                by_slot.into_iter().for_each(|node| emitter.place_scalar(node));
                in_order.into_iter().for_each(|node| emitter.scalar(node));
            }
        }
    }
    emitter.stage.target = roots.target.map(|node| emitter.slot(node));
    emitter.stage.flags = roots.flags.map(|flag| flag.map(|node| emitter.slot(node)));
    let width = |node| {
        if let Kind::Block(number) = dag.node(node).kind {
            store.block(number).outputs() as u32
        } else {
            1
        }
    };
    let exports = roots
        .exports
        .iter()
        .map(|&node| emitter.slot(node)..emitter.slot(node) + width(node))
        .collect();
    (emitter.stage, exports)
}

fn push_step(instructions: &mut Vec<Instruction>, step: Step) {
    match instructions.last_mut() {
        Some(Instruction::Steps(steps)) => steps.push(step),
        _ => instructions.push(Instruction::Steps(vec![step])),
    }
}

impl Emitter<'_> {
    fn one(&self) -> Slot {
        self.store.inputs() as Slot
    }

    /// Charges the slots given out from now on to the statement that this node comes from.
    fn charge_to(&mut self, node: Index) {
        let tag = self.dag.node(node).graph_site().map_or(0, |site| self.store.origin(site).tag());
        if self.stage.tags.last().is_none_or(|last| last.1 != tag) {
            self.stage.tags.push((self.free.slot, tag));
        }
    }

    fn place_scalar(&mut self, node: Index) {
        self.charge_to(node);
        if self.slots[node as usize] == NONE {
            self.slots[node as usize] = self.scalar_slots(1);
        }
    }

    fn scalar_slots(&mut self, count: u32) -> Slot {
        self.free.slot += count;
        self.free.slot - count
    }

    fn vector_slots(&mut self, len: u32) -> Slot {
        self.free.slot = padded(self.free.slot);
        self.scalar_slots(padded(len))
    }

    /// Where a node's value is. A constant gets its slot when it is first asked for.
    fn slot(&mut self, node: Index) -> Slot {
        if self.slots[node as usize] == NONE {
            self.slots[node as usize] = match self.dag.node(node).kind {
                Kind::Import(slot) => slot,
                Kind::Output(k) => self.slot(self.dag.terms(node)[0].a) + k,
                _ => {
                    let out = self.scalar_slots(1);
                    push_step(
                        &mut self.stage.setup,
                        Step::Constant { out, value: self.dag.node(node).shift },
                    );
                    out
                }
            };
        }
        self.slots[node as usize]
    }

    /// Adds a number, or one for each row, to the constants.
    fn constants(&mut self, numbers: &[f64]) -> Operand {
        let constants = &mut self.stage.constants;
        let slot = constants.len() as Slot;
        constants.extend_from_slice(numbers);
        if numbers.len() > 1 {
            constants.resize((slot + padded(numbers.len() as u32)) as usize, 0.0);
        }
        Operand { slot, each: numbers.len() > 1 }
    }

    fn all_constant(&self, nodes: &[Index]) -> bool {
        nodes.iter().all(|&node| self.dag.node(node).kind == Kind::Constant)
    }

    fn slots_of(&mut self, nodes: &[Index]) -> Vec<Slot> {
        nodes.iter().map(|&node| self.slot(node)).collect()
    }

    /// The operand of a column: one node for all the rows, or one each.
    fn operand(&mut self, nodes: &[Index]) -> Operand {
        if let [node] = nodes {
            Operand::same(self.slot(*node))
        } else {
            Operand::each(self.consecutive(nodes))
        }
    }

    /// The first of consecutive slots that hold these nodes' values, gathered there if need be.
    fn consecutive(&mut self, nodes: &[Index]) -> Slot {
        let len = nodes.len() as u32;
        if self.all_constant(nodes) {
            let numbers: Vec<f64> = nodes.iter().map(|&node| self.dag.node(node).shift).collect();
            let (out, constants) = (self.vector_slots(len), self.constants(&numbers).slot);
            self.stage.setup.push(Instruction::Load { out, len, constants });
            return out;
        }
        let sources = self.slots_of(nodes);
        if let Some(first) = self.in_place(&sources) {
            return first;
        }
        let sources: Arc<[Slot]> = sources.into();
        let runs = runs(&sources, sources.len() / cost::ROWS_PER_RUN);
        let out = self.vector_slots(len + if runs.is_some() { PADDING } else { 0 });
        self.gathered.insert(sources.clone(), out);
        self.stage.forward.push(match runs {
            Some(runs) => Instruction::Copy { out, runs: runs.into() },
            None => Instruction::Gather { out, sources },
        });
        out
    }

    fn in_place(&self, sources: &[Slot]) -> Option<Slot> {
        let run = first_run(sources);
        if run.source.each && run.len as usize == sources.len() {
            Some(sources[0])
        } else {
            self.gathered.get(sources).copied()
        }
    }

    fn term_cost(&self) -> usize {
        if self.dag.len() <= cost::MOST_COMPILED_NODES {
            cost::COMPILED_TERM
        } else {
            cost::SCALAR_TERM
        }
    }

    /// The fewest terms that repay an instruction.
    fn fewest_terms(&self) -> usize {
        2 * cost::INSTRUCTION / self.term_cost()
    }

    fn is_quicker_as_vectors(&mut self, nodes: &[Index], columns: &Columns) -> bool {
        let len = nodes.len();
        let mut as_vectors =
            cost::INSTRUCTION + columns.full.len() * (cost::COLUMN + len * cost::VECTOR_ROW);
        as_vectors += columns.rest.len() * cost::LOOSE_TERM;
        for factors in columns.full.iter().flat_map(|column| [&column.a, &column.b]) {
            if factors.len() > 1 && !self.all_constant(factors) {
                let sources = self.slots_of(factors);
                as_vectors += if self.in_place(&sources).is_none() {
                    cost::INSTRUCTION + len * cost::GATHERED_ROW
                } else {
                    0
                };
            }
        }
        let terms: usize = nodes.iter().map(|&node| self.dag.terms(node).len()).sum();
        let as_scalars = match self.dag.node(nodes[0]).kind {
            Kind::Sum if terms < 8 * len => terms * self.term_cost(),
            Kind::Sum if as_vectors > terms * 2 * cost::VECTOR_ROW => {
                let row_cost = |&node: &Index| {
                    let terms = self.terms(0, node);
                    let (stretches, singles) =
                        stretches(&terms, false, self.one(), self.fewest_terms());
                    stretches.len() * 2 * cost::COLUMN
                        + terms.len() * cost::VECTOR_ROW
                        + singles.len() * self.term_cost()
                };
                nodes.iter().map(row_cost).sum()
            }
            Kind::Sum | Kind::Primitive(Primitive::Select | Primitive::Outside) => {
                terms * cost::SCALAR_TERM
            }
            Kind::Primitive(
                Primitive::Unary(Unary::Inv | Unary::Sqrt) | Primitive::Binary(Binary::Divide),
            ) => 2 * len * cost::SCALAR_TERM,
            _ => (len - 1) * cost::SCALAR_FUNCTION,
        };
        as_vectors < as_scalars
    }

    fn rows(&mut self, nodes: &[Index], columns: Columns) {
        self.charge_to(nodes[0]);
        let (kind, len) = (self.dag.node(nodes[0]).kind, nodes.len() as u32);
        if let Kind::Block(_) = kind {
            return nodes.iter().for_each(|&node| self.block(node));
        }
        let out = self.vector_slots(len);
        nodes.iter().zip(out..).for_each(|(&node, slot)| self.slots[node as usize] = slot);
        if has_step(kind)
            && (columns.full.is_empty() || !self.is_quicker_as_vectors(nodes, &columns))
        {
            return nodes.iter().for_each(|&node| self.scalar(node));
        }
        if kind == Kind::Sum {
            return self.combine(out, nodes, columns);
        }
        if columns.full.is_empty() {
            return nodes.iter().for_each(|&node| self.log_sum_exp_along(node));
        }
        let operands =
            columns.full.iter().map(|column| self.operand(&column.a)).collect::<Vec<_>>();
        let partials = self.vector_slots(padded(len) * operands.len() as u32);
        let varies = |k: &usize| self.wants_partials && !self.all_constant(&columns.full[*k].a);
        self.stage.forward.push(match kind {
            Kind::Primitive(primitive) => {
                let wanted = (0..operands.len())
                    .filter(varies)
                    .filter(|&k| primitive.has_slope(k))
                    .map(|k| 1 << k)
                    .sum();
                Instruction::Map {
                    primitive,
                    out,
                    len,
                    operands: operands.into(),
                    partials,
                    wanted,
                }
            }
            _ => Instruction::LogSumExp { out, len, operands, partials },
        });
    }

    /// The consecutive slots of a node's operands, and how many they are.
    fn input(&mut self, node: Index) -> (Slot, u32) {
        let operands: Vec<Index> = self.dag.operands(node).collect();
        (self.consecutive(&operands), operands.len() as u32)
    }

    fn block(&mut self, node: Index) {
        let Kind::Block(number) = self.dag.node(node).kind else { return };
        let (block, (input, inputs)) = (self.store.block(number).clone(), self.input(node));
        let outputs = block.outputs() as u32;
        let out = self.vector_slots(outputs);
        self.slots[node as usize] = out;
        self.stage.forward.push(Instruction::Block(BlockCall {
            block,
            input,
            inputs,
            out,
            outputs,
            state: self.free.block_state,
        }));
        self.free.block_state += 1;
    }

    fn scan(&mut self, nodes: &[Index], inputs: &[Index], rates: &[Index]) {
        self.charge_to(nodes[0]);
        let (inputs, rates, len) = (self.operand(inputs), self.operand(rates), nodes.len() as u32);
        let out = self.vector_slots(len);
        nodes.iter().zip(out..).for_each(|(&node, slot)| self.slots[node as usize] = slot);
        self.stage.forward.push(Instruction::Scan { out, len, inputs, rates });
    }

    fn log_sum_exp_along(&mut self, node: Index) {
        let ((input, len), out) = (self.input(node), self.slot(node));
        let partials = self.vector_slots(len);
        self.stage.forward.push(Instruction::LogSumExpAlong { out, len, input, partials });
    }

    fn combine(&mut self, out: Slot, nodes: &[Index], columns: Columns) {
        let shift =
            self.constants(&compact(nodes.iter().map(|&node| self.dag.node(node).shift).collect()));
        let column = |column: columns::Column| Column {
            weight: self.constants(&column.weights),
            a: self.operand(&column.a),
            b: (!column.b.is_empty()).then(|| self.operand(&column.b)),
        };
        let full = columns.full.into_iter().map(column).collect();
        self.stage.forward.push(Instruction::Combine {
            out,
            len: nodes.len() as u32,
            shift,
            columns: full,
        });
        let rest: Vec<Term> =
            columns.rest.into_iter().map(|(row, term)| self.term(out + row, term)).collect();
        let (stretches, singles) = stretches(&rest, true, self.one(), self.fewest_terms());
        stretches.into_iter().for_each(|stretch| self.stretch(stretch, Mode::Add));
        if !singles.is_empty() {
            self.stage.forward.push(Instruction::Terms(singles));
        }
    }

    fn term(&mut self, to: Slot, term: dag::Term) -> Term {
        Term {
            to,
            a: self.slot(term.a),
            b: if term.b == NONE { self.one() } else { self.slot(term.b) },
            weight: term.weight,
        }
    }

    /// A sum's terms. Those of a long one are ordered so that stretches show.
    fn terms(&mut self, to: Slot, node: Index) -> Vec<Term> {
        let dag = self.dag;
        let site = |factor: Index| if factor == NONE { NONE } else { dag.node(factor).site };
        let mut terms: Vec<_> = dag
            .terms(node)
            .iter()
            .map(|&term| ((site(term.a), site(term.b)), self.term(to, term)))
            .collect();
        terms.sort_by_key(|&(sites, term)| (sites, term.a == term.b, term.a, term.b));
        terms.into_iter().map(|(_, term)| term).collect()
    }

    fn stretch(&mut self, Stretch { to, a, b, weights, has_gaps }: Stretch, mode: Mode) {
        let (to, len) = (Space::Values.at(to), weights.len() as u32);
        let mut factors = match &compact(weights)[..] {
            &[weight] => Factors::new(weight),
            weights => Factors::new(1.0).times(Space::Constants, self.constants(weights)),
        };
        factors = factors.times(Space::Values, a);
        if b != Operand::same(self.one()) {
            factors = factors.times(Space::Values, b);
        }
        self.stage.forward.push(Instruction::Product(Product {
            to,
            mode,
            len,
            factors,
            masked: has_gaps,
        }));
    }

    fn scalar(&mut self, node: Index) {
        let (dag, kind) = (self.dag, self.dag.node(node).kind);
        if !has_step(kind) {
            return self.rows(&[node], columns::ColumnFinder::default().find(dag, &[node]));
        }
        self.place_scalar(node);
        self.time += 1;
        self.times[node as usize] = self.time;
        let out = self.slots[node as usize];
        let Kind::Primitive(primitive) = kind else { return self.sum(out, node) };
        let mut operands = [0; 3];
        operands
            .iter_mut()
            .zip(dag.operands(node))
            .for_each(|(slot, operand)| *slot = self.slot(operand));
        let [a, b, _] = operands;
        let step = match primitive {
            Primitive::Unary(op) => Step::Unary { op, out, a, partial: self.scalar_slots(1) },
            Primitive::Binary(op) => Step::Binary { op, out, a, b, partials: self.scalar_slots(2) },
            Primitive::Select => Step::Select { out, operands, partials: self.scalar_slots(2) },
            Primitive::Outside | Primitive::Special(_) => Step::Outside { out, operands },
        };
        push_step(&mut self.stage.forward, step);
    }

    fn sum(&mut self, out: Slot, node: Index) {
        // Adding -0 changes nothing at all, so compiled code may leave it out.
        let (shift, one) = (-(0.0 - self.dag.node(node).shift), self.one());
        let (stretches, singles) = if self.dag.terms(node).len() < 8 {
            // What was computed last goes last, so that a recurrence waits for the least.
            let time = |factor: Index| self.times.get(factor as usize).copied().unwrap_or(0);
            let in_order = |&term: &dag::Term| {
                if term.b != NONE && time(term.a) > time(term.b) {
                    dag::Term { a: term.b, b: term.a, ..term }
                } else {
                    term
                }
            };
            let mut terms: Vec<dag::Term> = self.dag.terms(node).iter().map(in_order).collect();
            terms.sort_by_key(|term| time(term.a).max(time(term.b)));
            (Vec::new(), terms.into_iter().map(|term| self.term(out, term)).collect())
        } else {
            stretches(&self.terms(out, node), false, one, self.fewest_terms())
        };
        let (first, rest) = match singles[..] {
            [] => (Step::Constant { out, value: shift + 0.0 }, 0),
            [x, y, ..] if shift == 0.0 && (x.b, y.b) == (one, one) => {
                (Step::Pair { out, a: x.a, b: y.a, weights: [x.weight, y.weight] }, 2)
            }
            [Term { a, b, weight, .. }, ..] if b == one => {
                (Step::Affine { out, a, weight, shift }, 1)
            }
            [Term { a, b, weight, .. }, ..] => (Step::Product { out, a, b, weight, shift }, 1),
        };
        push_step(&mut self.stage.forward, first);
        for &Term { a, b, weight, .. } in &singles[rest..] {
            push_step(
                &mut self.stage.forward,
                if b == one {
                    Step::AddTerm { out, a, weight }
                } else {
                    Step::AddProduct { out, a, b, weight }
                },
            );
        }
        stretches.into_iter().for_each(|stretch| self.stretch(stretch, Mode::Total));
    }
}
