//! Graph to tape.
//!
//! 1. `weights` dissolves the linear part of the target into weighted terms.
//! 2. `collapse` replaces sums of squares by small quadratic forms.
//! 3. `partition` cuts a large graph into stages, so that nothing below holds more than one.
//! 4. `simplify` copies a stage into a `dag`, folding the algebra and dropping proven checks.
//! 5. `schedule` groups nodes into batches, and `layout` orders each batch's rows.
//! 6. `emit` writes the forward instructions, and `reverse` derives the others from them.
//!
//! With optimisation off, `plain` stands in for all but the last: one scalar step for each node.
//!
//! `interval` serves step 4; `groups`, `components`, `scan` and `columns` step 5; and
//! `runs` step 6. Callers go through `compiled`, which traces a function, plans it, and runs
//! its tapes.

mod collapse;
mod columns;
mod compiled;
mod components;
mod dag;
mod emit;
mod groups;
mod interval;
mod layout;
mod partition;
mod plain;
mod reverse;
mod runs;
mod scan;
mod schedule;
mod simplify;
mod weights;

use rustc_hash::FxHashMap;

pub use compiled::{Compiled, Runner};
use interval::Interval;
use partition::{Part, Partition};
use weights::WeightedSum;

use crate::graph::{Fault, FaultKind, Graph, Real, Result, Store, suspended};
use crate::memory;
use crate::tape::{Slot, Stage, Tape};

/// The largest parameter, in size, that a model's tape is planned for. With it, a product of a
/// few parameters is known to be finite, so that a zero times it is zero.
pub const LARGEST_INPUT: f64 = 1e100;

/// About what a node takes while its stage is planned.
const BYTES_PER_NODE: usize = 100;

#[derive(Clone, Copy)]
pub struct Options {
    pub optimise: bool,
    /// Whether the inputs are at most [`LARGEST_INPUT`] in size.
    pub bounded_inputs: bool,
    /// A graph with more operands than this is cut into tiles.
    pub largest_whole_graph: usize,
}

impl Default for Options {
    fn default() -> Options {
        Options { optimise: true, bounded_inputs: true, largest_whole_graph: 1 << 20 }
    }
}

/// It is an error only if memory runs out.
pub fn plan(graph: Graph, options: Options) -> Result<Tape> {
    let Graph { mut nodes, results, flags, .. } = graph;
    let mut target = WeightedSum::of(results.target);
    if options.optimise {
        target = weights::dissolve(
            &nodes,
            results.target,
            flags.iter().flatten().chain(&results.outputs).copied(),
        );
        suspended(|| collapse::collapse(&mut nodes, &mut target));
    }
    let (inputs, has_gradient) = (nodes.inputs(), !target.terms.is_empty());
    let mut partition =
        Partition::new(&nodes, target, flags, &results.outputs, options.largest_whole_graph);
    let mut planner = Planner {
        options,
        has_gradient,
        exported: FxHashMap::default(),
        free: Free { slot: inputs as Slot + 1, block_state: 0 },
    };
    let (mut shared, mut tiles) = (Vec::new(), Vec::new());
    while let Some(part) = partition.next(&mut nodes) {
        if !memory::claim(part.nodes.len() * BYTES_PER_NODE) {
            let message = "the model is too large: there is not enough memory to compile it";
            return Err(Fault::new(FaultKind::Limit, message));
        }
        let first_free = planner.free.slot;
        let stage = planner.stage(&nodes, &part);
        if part.is_tile {
            planner.free.slot = first_free;
        }
        (if part.is_tile { &mut tiles } else { &mut shared }).push(stage);
    }
    // The inputs' adjoints belong to no stage, so the first one zeroes them.
    match shared[0].zeroed.first_mut() {
        Some(first) if (first.start as usize) < inputs + reverse::SHORTEST_GAP => first.start = 0,
        _ => shared[0].zeroed.push(0..inputs as Slot),
    }
    let outputs = results.outputs.iter().map(|&output| planner.slot_of(&nodes, output)).collect();
    Ok(Tape::new(inputs, shared, tiles, outputs))
}

/// What the next stage may take.
struct Free {
    slot: Slot,
    block_state: usize,
}

struct Planner {
    options: Options,
    has_gradient: bool,
    /// Where earlier stages left the values that others need. For a block, its first output.
    exported: FxHashMap<Real, Slot>,
    free: Free,
}

impl Planner {
    fn slot_of(&self, nodes: &Store, x: Real) -> Slot {
        x.node().filter(|&id| (id as usize) < nodes.inputs()).unwrap_or_else(|| self.exported[&x])
    }

    fn stage(&mut self, nodes: &Store, part: &Part) -> Stage {
        let import = |x: Real| {
            let is_input = x.node().is_some_and(|id| (id as usize) < nodes.inputs());
            let range = if is_input && self.options.bounded_inputs {
                Interval::new(-LARGEST_INPUT, LARGEST_INPUT)
            } else {
                Interval::ANY
            };
            (self.slot_of(nodes, x), range)
        };
        let (dag, roots, batches);
        if self.options.optimise {
            let mut simplified;
            (simplified, roots) = simplify::simplify(nodes, part, import);
            let scheduled = schedule::schedule(&mut simplified, &roots);
            batches = layout::arrange(scheduled, &simplified);
            dag = simplified;
        } else {
            (dag, roots) = plain::copy(nodes, part, import);
            batches = plain::one_by_one(&dag);
        }
        let first = self.free.slot;
        let (mut stage, exports) =
            emit::emit(nodes, &dag, &roots, batches, &mut self.free, self.has_gradient);
        if self.has_gradient {
            reverse::derive(&mut stage, first..self.free.slot, nodes.inputs() as Slot, &exports);
        }
        self.exported
            .extend(part.exports.iter().copied().zip(exports.iter().map(|slots| slots.start)));
        stage
    }
}
