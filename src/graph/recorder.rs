//! This thread's recording: where new nodes go, and which place in the program makes them.

use std::cell::{Cell, RefCell};
use std::hash::BuildHasher;
use std::panic::Location;
use std::sync::Arc;

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::control::{Control, set_active};
use super::intern::Interner;
use super::{
    Fault, FaultKind, Flag, Graph, NodeId, Op, Origin, Real, Result, Results, Store, active,
};
use crate::ops::Block;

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
    pub fn intern(&mut self, site: u64, op: Op, operands: &[Real]) -> Real {
        let hash = FxBuildHasher.hash_one((op, bytemuck::cast_slice::<Real, u8>(operands)));
        let Recorder { nodes, interner, scratch, .. } = self;
        if let Some(id) =
            interner.find(hash, |id| nodes.read(id, scratch) == op && scratch == operands)
        {
            return Real::from_node(id);
        }
        if nodes.is_full() {
            return Real::NAN;
        }
        let id = nodes.push(site, op, operands);
        interner.insert(hash, id);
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
    let outer = (RECORDER.take(), site(), active(), DIFFERENTIABLE.replace(false));
    set_site(Site::default());
    set_active(Real::ONE);
    let origin = Origin::current();
    let result = body();
    origin.make_current();
    RECORDER.set(outer.0);
    set_site(outer.1);
    set_active(outer.2);
    DIFFERENTIABLE.set(outer.3);
    result
}

/// Traces `function` of `point.len()` inputs. The point matters only where the function needs a
/// value to go on, and each such use leaves a guard in the graph.
///
/// It is an error only if the function fails whatever its inputs.
pub fn record(point: &[f64], function: &dyn Fn(&[Real]) -> Result<Results>) -> Result<Graph> {
    match attempt(point, false, function) {
        Err(fault) if fault.kind() == FaultKind::Restart => attempt(point, true, function),
        outcome => outcome,
    }
}

fn attempt(
    point: &[f64],
    by_guard: bool,
    function: &dyn Fn(&[Real]) -> Result<Results>,
) -> Result<Graph> {
    let (outcome, recorder) = suspended(|| {
        RECORDER.set(Some(Box::new(Recorder {
            nodes: Store::new(point.len()),
            control: Control::new(point, by_guard),
            interner: Interner::for_about(0),
            block_numbers: FxHashMap::default(),
            scratch: Vec::new(),
            prints: false,
        })));
        let inputs: Vec<Real> = (0..point.len() as NodeId).map(Real::from_node).collect();
        (function(&inputs), RECORDER.take().expect("the recorder is still in place"))
    });
    let Recorder { nodes, control, prints, .. } = *recorder;
    if nodes.is_full() {
        return Err(Fault::fatal(
            "the model is too large: it makes over 500 million operations on its parameters",
        ));
    }
    let mut flags = control.flags;
    let results = match outcome {
        Ok(results) => results,
        Err(fault)
            if fault.kind() == FaultKind::Restart || flags[Flag::Guard as usize].is_empty() =>
        {
            return Err(fault);
        }
        Err(fault) => {
            flags[Flag::of(fault.kind()) as usize].push(Real::ONE);
            Results::default()
        }
    };
    Ok(Graph { nodes, results, flags, prints })
}
