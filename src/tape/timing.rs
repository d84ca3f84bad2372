//! Where a gradient's time goes: each instruction is timed alone, and charged to the tag of the
//! values that it works on.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use super::buffers::Buffers;
use super::{Instruction, Mode, Slot, Space, Stage, Step, Tag, Tape};

/// An instruction is repeated until the clock's own cost is lost in this time.
const SHORTEST_TIMING: Duration = Duration::from_micros(10);
/// What a scalar function costs, in scalar sums.
const FUNCTION_COST: f64 = 10.0;

/// Each tag's seconds, forward and reverse.
pub type Times = BTreeMap<Tag, [f64; 2]>;

/// Times the instructions on buffers that have just given a gradient, and spoils their contents.
pub(super) fn time_by_tag(tape: &Tape, buffers: &mut Buffers) -> Times {
    let shared: Vec<(Slot, Tag)> =
        tape.shared.iter().flat_map(|stage| &stage.tags).copied().collect();
    let mut times = Times::new();
    for (number, stage) in tape.stages().enumerate() {
        if number >= tape.shared.len() {
            buffers.run_tiles(std::slice::from_ref(stage), true, &mut Default::default());
        }
        let find = |tags: &[(Slot, Tag)], slot| {
            tags[..tags.partition_point(|&(first, _)| first <= slot)].last().map(|tag| tag.1)
        };
        let tag_of = |slot| find(&stage.tags, slot).or_else(|| find(&shared, slot)).unwrap_or(0);
        for (pass, instructions) in [&stage.forward, &stage.reverse].into_iter().enumerate() {
            for instruction in instructions {
                let (seconds, shares) = (seconds(buffers, stage, instruction), shares(instruction));
                let whole: f64 = shares.iter().map(|share| share.1).sum();
                for (slots, share) in shares {
                    let tag = slots.into_iter().map(tag_of).find(|&tag| tag != 0).unwrap_or(0);
                    times.entry(tag).or_default()[pass] += seconds * share / whole;
                }
            }
        }
    }
    times
}

/// The quickest of three timings, which a busy machine is least likely to have disturbed.
fn seconds(buffers: &mut Buffers, stage: &Stage, instruction: &Instruction) -> f64 {
    let mut time = |repeats: u32| {
        let start = Instant::now();
        (0..repeats).for_each(|_| buffers.run(stage, std::slice::from_ref(instruction)));
        start.elapsed()
    };
    let mut repeats = 1;
    while time(repeats) < SHORTEST_TIMING && repeats < 1 << 12 {
        repeats *= 4;
    }
    (0..3).map(|_| time(repeats)).min().unwrap_or_default().as_secs_f64() / f64::from(repeats)
}

/// The parts of an instruction and their weights. Each goes to the first of its slots with a tag,
/// so that a term of the target, which has none, goes to what it adds up.
fn shares(instruction: &Instruction) -> Vec<([Slot; 2], f64)> {
    let step = |&step: &Step| match step {
        Step::Affine { out, a, .. } | Step::Pair { out, a, .. } | Step::Product { out, a, .. } => {
            ([out, a], 1.0)
        }
        Step::AddTerm { out, a, .. } | Step::AddProduct { out, a, .. } => ([out, a], 1.0),
        Step::Unary { out, .. } | Step::Binary { out, .. } => ([out; 2], FUNCTION_COST),
        _ => ([step.out(); 2], 1.0),
    };
    let slots = match instruction {
        Instruction::Steps(steps) => return steps.iter().map(step).collect(),
        Instruction::Terms(terms) => {
            return terms.iter().map(|term| ([term.to, term.a], 1.0)).collect();
        }
        Instruction::ReverseTerms(terms) => {
            return terms.iter().map(|term| ([term.a, term.to], 1.0)).collect();
        }
        Instruction::Product(product) => {
            let read = product
                .factors
                .vectors
                .iter()
                .find(|at| at.space != Space::Constants)
                .map_or(product.to.slot, |at| at.slot);
            if product.to.space == Space::Values && product.mode != Mode::Total {
                [product.to.slot, read]
            } else {
                [read, product.to.slot]
            }
        }
        Instruction::Block(call) | Instruction::ReverseBlock(call) => [call.out; 2],
        Instruction::Native(_) => [0; 2],
        Instruction::Load { out, .. }
        | Instruction::Gather { out, .. }
        | Instruction::Copy { out, .. }
        | Instruction::Map { out, .. }
        | Instruction::Combine { out, .. }
        | Instruction::LogSumExp { out, .. }
        | Instruction::LogSumExpAlong { out, .. }
        | Instruction::Scan { out, .. }
        | Instruction::ReverseGather { out, .. }
        | Instruction::ReverseCopy { out, .. }
        | Instruction::ReverseColumns { out, .. }
        | Instruction::ReverseScan { out, .. } => [*out; 2],
    };
    vec![(slots, 1.0)]
}
