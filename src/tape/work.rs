//! A count of a tape's operations, for choices that must not depend on a clock.

use super::costs::one_pass::*;
use super::{Instruction, Step, Tape};
use crate::ops::Primitive;

impl Tape {
    /// Roughly what a gradient costs.
    pub fn work(&self) -> f64 {
        let instructions =
            self.stages().flat_map(|stage| stage.forward.iter().chain(&stage.reverse));
        instructions.map(work).sum()
    }
}

fn work(instruction: &Instruction) -> f64 {
    use Instruction::*;
    let rows = |len: &u32, each: usize| *len as usize * each;
    let step = |step: &Step| match step {
        Step::Unary { .. } | Step::Binary { .. } => SCALAR_FUNCTION,
        _ => SCALAR,
    };
    let own = match instruction {
        Block(call) => return call.block.work(call.inputs as usize),
        ReverseBlock(_) | Native(_) | Load { .. } => 0,
        Steps(steps) => steps.iter().map(step).sum(),
        Terms(terms) | ReverseTerms(terms) => terms.len() * SCALAR,
        Gather { sources, .. } | ReverseGather { sources, .. } => sources.len() * GATHERED_ROW,
        Copy { runs, .. } | ReverseCopy { runs, .. } => {
            runs.iter().map(|run| 4 * SCALAR + rows(&run.len, ROW)).sum()
        }
        Map { primitive: Primitive::Special(_), len, .. } => rows(len, SPECIAL_ROW),
        Map { len, .. } | LogSumExpAlong { len, .. } => rows(len, FUNCTION_ROW),
        LogSumExp { len, operands, .. } => rows(len, FUNCTION_ROW) * operands.len(),
        Combine { len, columns, .. } => rows(len, ROW) * columns.len(),
        ReverseColumns { len, spread, summed, .. } => {
            rows(len, ROW) * (spread.len() + summed.len())
        }
        Scan { len, .. } | ReverseScan { len, .. } => rows(len, 2 * SCALAR),
        Product(product) => rows(&product.len, ROW),
    };
    (INSTRUCTION + own) as f64
}
