//! Gives the batches their slots, and writes the forward instructions.

mod cost;
mod sums;

use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::Free;
use super::columns::{ColumnFinder, Columns};
use super::dag::{Dag, Index, Kind, NONE, Roots};
use super::runs::{first_run, runs};
use super::schedule::{Batch, has_step};
use crate::graph::Store;
use crate::ops::Primitive;
use crate::tape::{BlockCall, Instruction, Operand, PADDING, Slot, Stage, Step, padded};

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

    fn scalar(&mut self, node: Index) {
        let (dag, kind) = (self.dag, self.dag.node(node).kind);
        if !has_step(kind) {
            return self.rows(&[node], ColumnFinder::default().find(dag, &[node]));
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
            // A special function has no step, and was sent to `rows` above.
            Primitive::Outside | Primitive::Special(_) => Step::Outside { out, operands },
        };
        push_step(&mut self.stage.forward, step);
    }
}
