//! This thread's recording: where new nodes go, and which place in the program makes them.

use std::cell::{Cell, RefCell};
use std::hash::BuildHasher;
use std::panic::Location;
use std::sync::Arc;

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::control::{Control, Guards, set_active};
use super::intern::Interner;
use super::{
    Fault, FaultKind, Flag, Graph, NodeId, Op, Origin, Real, Result, Results, Store, active,
};
use crate::memory;
use crate::ops::Block;

/// How many operands are stored between looks at the free memory.
const OPERANDS_PER_CHECK: usize = 1 << 21;
/// The least that planning takes for each node, beyond what the store holds.
const PLANNING_BYTES: usize = 16;

/// A place in the program together with the calls that led there. Nodes of one site, made at one
/// position of a formula, are candidates for one vector instruction.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Site(u64);

impl Site {
    /// The site of step `id` (an expression, say) reached from this one.
    #[inline]
    pub fn then(self, id: u32) -> Site {
        Site((self.0.rotate_left(29) ^ (u64::from(id) + 1)).wrapping_mul(0x9E37_79B9_7F4A_7C15))
    }
}

pub(super) struct Recorder {
    pub nodes: Store,
    pub control: Control,
    interner: Interner,
    block_numbers: FxHashMap<(&'static str, Vec<usize>), u32>,
    scratch: Vec<Real>,
    prints: bool,
    /// How many nodes have been asked for, whether new or not.
    operations: usize,
    unchecked_operands: usize,
    has_memory: bool,
}

thread_local! {
    static RECORDER: RefCell<Option<Box<Recorder>>> = const { RefCell::new(None) };
    static SITE: Cell<Site> = const { Cell::new(Site(0)) };
    static DIFFERENTIABLE: Cell<bool> = const { Cell::new(false) };
}

#[inline]
pub fn site() -> Site {
    SITE.get()
}

#[inline]
pub fn set_site(site: Site) {
    SITE.set(site);
}

/// Runs `body`, whose results [`gradient`](super::gradient) will be applied to.
pub fn differentiable<T>(body: impl FnOnce() -> T) -> T {
    let before = DIFFERENTIABLE.replace(true);
    let result = body();
    DIFFERENTIABLE.set(before);
    result
}

/// Whether to prefer scalar formulas, whose derivatives are formulas too, to blocks.
pub fn is_differentiable() -> bool {
    DIFFERENTIABLE.get()
}

/// Notes that the traced function prints. True if it is being traced, and should not print now.
pub fn note_print() -> bool {
    RECORDER.with_borrow_mut(|recorder| {
        recorder.as_mut().map(|recorder| recorder.prints = true).is_some()
    })
}

/// How many operations this thread's trace has made, or a fault if it can take no more.
pub fn operations() -> Result<usize> {
    RECORDER.with_borrow(|recorder| {
        let Some(recorder) = recorder else { return Ok(0) };
        recorder.check_size().map(|()| recorder.operations)
    })
}

pub(super) fn with_recorder<T>(body: impl FnOnce(&mut Recorder) -> T) -> T {
    RECORDER.with_borrow_mut(|recorder| {
        body(recorder.as_mut().expect("nodes exist only while recording"))
    })
}

/// The node for `op` on these operands, recorded unless it already was.
#[track_caller]
pub(super) fn push(op: Op, operands: &[Real]) -> Real {
    let position = Location::caller();
    let Site(site) =
        site().then(position.line() << 12 ^ position.column() << 20 ^ position.file().len() as u32);
    with_recorder(|recorder| recorder.intern(site, op, operands))
}

impl Recorder {
    fn is_full(&self) -> bool {
        self.nodes.is_full() || !self.has_memory
    }

    fn check_size(&self) -> Result<()> {
        if !self.is_full() {
            return Ok(());
        }
        let millions = self.nodes.count() / 1_000_000;
        let bound = if self.has_memory { "the limit" } else { "all that there is memory for" };
        let message = format!(
            "the model is too large: it makes over {millions} million operations on its \
             parameters, which is {bound}"
        );
        Err(Fault::new(FaultKind::Limit, message))
    }

    pub fn intern(&mut self, site: u64, op: Op, operands: &[Real]) -> Real {
        let hash = FxBuildHasher.hash_one((op, bytemuck::cast_slice::<Real, u8>(operands)));
        self.operations += 1;
        let Recorder { nodes, interner, scratch, .. } = self;
        if let Some(id) =
            interner.find(hash, |id| nodes.read(id, scratch) == op && scratch == operands)
        {
            return Real::from_node(id);
        }
        self.unchecked_operands += operands.len();
        if self.unchecked_operands > OPERANDS_PER_CHECK && self.has_memory {
            let operands = std::mem::take(&mut self.unchecked_operands);
            self.has_memory = memory::has_room((self.nodes.count() + operands) * PLANNING_BYTES);
        }
        if self.is_full() {
            return Real::NAN;
        }
        let id = self.nodes.push(site, op, operands);
        self.interner.insert(hash, id);
        Real::from_node(id)
    }

    fn block(&mut self, block: Arc<dyn Block>, input: &[Real]) -> Vec<Real> {
        let (outputs, next) = (block.outputs(), self.nodes.blocks.len() as u32);
        let number = match block.identity() {
            Some(identity) => *self.block_numbers.entry((block.name(), identity)).or_insert(next),
            None => next,
        };
        if number == next {
            self.nodes.blocks.push(block);
        }
        let before = self.nodes.count();
        let node = self.intern(site().0, Op::Block(number), input);
        let Some(id) = node.node() else { return vec![Real::NAN; outputs] };
        if self.nodes.count() > before {
            for _ in 0..outputs {
                if self.nodes.is_full() {
                    return vec![Real::NAN; outputs];
                }
                self.nodes.push(site().0, Op::Output, &[node]);
            }
        }
        (1..=outputs as NodeId).map(|k| Real::from_node(id + k)).collect()
    }
}

/// The outputs of a block: computed now if the input is known, else recorded as one node.
pub fn apply_block(block: Arc<dyn Block>, input: &[Real]) -> Vec<Real> {
    let Some(input) = Real::all_known(input) else {
        return with_recorder(|recorder| recorder.block(block, input));
    };
    let mut output = vec![0.0; block.outputs()];
    suspended(|| block.forward(input, &mut output, &mut block.state()));
    output.into_iter().map(Real::new).collect()
}

/// Runs `body` apart from any recording in progress, whose nodes it must not touch.
pub fn suspended<T>(body: impl FnOnce() -> T) -> T {
    let (recorder, outer_site, predicate) = (RECORDER.take(), site(), active());
    let was_differentiable = DIFFERENTIABLE.replace(false);
    set_site(Site::default());
    set_active(Real::ONE);
    let origin = Origin::current();
    let result = body();
    origin.make_current();
    RECORDER.set(recorder);
    set_site(outer_site);
    set_active(predicate);
    DIFFERENTIABLE.set(was_differentiable);
    result
}

/// Traces `function` of `point.len()` inputs. The point matters only where the function needs a
/// value to go on, and each such use leaves a guard in the graph.
///
/// It is an error only if the function fails whatever its inputs.
pub fn record(point: &[f64], function: &dyn Fn(&[Real]) -> Result<Results>) -> Result<Graph> {
    match attempt(point, Guards::Values, function) {
        Err(fault) if fault.kind() == FaultKind::Restart => {
            attempt(point, Guards::Branches, function)
        }
        outcome => outcome,
    }
}

/// The trace of `function`, if one holds at every point. It gives up at the first need of a guard.
pub fn record_unguarded(
    point: &[f64],
    function: &dyn Fn(&[Real]) -> Result<Results>,
) -> Option<Graph> {
    let graph = attempt(point, Guards::Never, function).ok()?;
    graph.flags[Flag::Guard as usize].is_empty().then_some(graph)
}

fn attempt(
    point: &[f64],
    guards: Guards,
    function: &dyn Fn(&[Real]) -> Result<Results>,
) -> Result<Graph> {
    let (outcome, recorder) = suspended(|| {
        RECORDER.set(Some(Box::new(Recorder {
            nodes: Store::new(point.len()),
            control: Control::new(point, guards),
            interner: Interner::for_about(0),
            block_numbers: FxHashMap::default(),
            scratch: Vec::new(),
            prints: false,
            operations: 0,
            unchecked_operands: 0,
            has_memory: true,
        })));
        let inputs: Vec<Real> = (0..point.len() as NodeId).map(Real::from_node).collect();
        (function(&inputs), RECORDER.take().expect("the recorder is still in place"))
    });
    if let Err(fault) = recorder.check_size() {
        // The evaluator's own report of it has a place.
        return Err(outcome.err().filter(|own| own.kind() == FaultKind::Limit).unwrap_or(fault));
    }
    let Recorder { nodes, control, prints, .. } = *recorder;
    let mut flags = control.flags;
    let results = match outcome {
        Ok(results) => results,
        Err(fault) if fault.ends_trace() || flags[Flag::Guard as usize].is_empty() => {
            return Err(fault);
        }
        // The fault holds only as far as the guards do, so the tape raises it.
        Err(fault) => {
            flags[Flag::of(fault.kind()) as usize].push(Real::ONE);
            Results::default()
        }
    };
    Ok(Graph { nodes, results, flags, prints })
}
