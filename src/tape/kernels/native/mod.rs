//! The scalar tape as machine code, by way of Cranelift.
//!
//! The interpreter passes every value through memory and pays a jump for each step. Here a
//! recurrence stays in registers. The arithmetic is the same, operation for operation, so a run
//! gives the same numbers before and after its tape is compiled.

mod writer;

use cranelift_jit::{JITBuilder, JITModule};
use cranelift_module::{FuncId, default_libcall_names};

use super::Memory;
use crate::tape::{Instruction, Slot, Stage, Step, Term};
use writer::define;

/// Fewer operations than this are not worth a call.
const FEWEST_OPERATIONS: usize = 3;
/// More than this in one tape would take long to compile, and overflow the instruction cache.
const MOST_OPERATIONS: usize = 20_000;
/// Register allocation slows down on longer functions.
const LONGEST_FUNCTION: usize = 1000;

/// A compiled run of scalar steps or terms.
#[derive(Clone, Copy)]
pub struct Function(unsafe extern "C" fn(values: *mut f64, adjoints: *mut f64));

impl Function {
    #[inline(always)]
    pub(super) unsafe fn call(self, memory: &Memory) {
        (self.0)(memory.value(0), memory.adjoint(0));
    }
}

/// The instructions of some stages, with their scalar parts compiled. It points into those
/// stages, and must not be used after them.
pub struct Code {
    /// Per stage, forward and reverse.
    pub passes: Vec<[Vec<Instruction>; 2]>,
    module: Option<JITModule>,
    /// Per function, the numbers that it loads.
    pools: Vec<Vec<f64>>,
}

// SAFETY: after compiling, the module is touched only to be freed, through `&mut`.
unsafe impl Sync for Code {}

impl Drop for Code {
    fn drop(&mut self) {
        if let Some(module) = self.module.take() {
            // SAFETY: the only pointers to the functions are in `passes`, which goes with it.
            unsafe { module.free_memory() }
        }
    }
}

#[derive(Clone, Copy)]
enum Scalars<'a> {
    Steps(&'a [Step]),
    Terms(&'a [Term]),
    ReverseTerms(&'a [Term]),
}

/// An instruction's scalar operations in pieces of one function each, and how many they are.
fn pieces(instruction: &Instruction) -> (Vec<Scalars<'_>>, usize) {
    let (pieces, count) = match instruction {
        Instruction::Steps(steps) => {
            (steps.chunks(LONGEST_FUNCTION).map(Scalars::Steps).collect(), steps.len())
        }
        Instruction::Terms(terms) => {
            (terms.chunks(LONGEST_FUNCTION).map(Scalars::Terms).collect(), terms.len())
        }
        Instruction::ReverseTerms(terms) => {
            (terms.chunks(LONGEST_FUNCTION).map(Scalars::ReverseTerms).collect(), terms.len())
        }
        _ => (Vec::new(), 0),
    };
    if count < FEWEST_OPERATIONS { (Vec::new(), 0) } else { (pieces, count) }
}

impl Code {
    /// `None` if it would not pay, or if this machine cannot run compiled code. `one` is the slot
    /// that holds 1, and there are `slots` in all.
    pub fn compile(stages: &[Stage], one: Slot, slots: usize) -> Option<Code> {
        let instructions =
            || stages.iter().flat_map(|stage| stage.forward.iter().chain(&stage.reverse));
        let count: usize = instructions().map(|instruction| pieces(instruction).1).sum();
        let is_supported = cfg!(any(target_arch = "x86_64", target_arch = "aarch64"));
        if !is_supported || count == 0 || count > MOST_OPERATIONS || slots > i32::MAX as usize / 16
        {
            return None;
        }
        let flags = [("opt_level", "none"), ("enable_verifier", "false"), ("unwind_info", "false")];
        let module = JITModule::new(JITBuilder::with_flags(&flags, default_libcall_names()).ok()?);
        let mut code = Code { passes: Vec::new(), module: Some(module), pools: Vec::new() };
        let module = code.module.as_mut()?;
        let all_pieces = instructions().flat_map(|instruction| pieces(instruction).0);
        let ids: Vec<FuncId> = all_pieces
            .map(|piece| define(module, piece, one, &mut code.pools))
            .collect::<Option<_>>()?;
        module.finalize_definitions().ok()?;
        // SAFETY: `define` gave each function this signature, in the platform's C convention.
        let function = |id| unsafe {
            std::mem::transmute::<*const u8, unsafe extern "C" fn(*mut f64, *mut f64)>(
                module.get_finalized_function(id),
            )
        };
        let mut functions = ids.into_iter().map(|id| Instruction::Native(Function(function(id))));
        let mut rewrite = |pass: &Vec<Instruction>| {
            let mut rewritten = Vec::new();
            for instruction in pass {
                match pieces(instruction).0.len() {
                    0 => rewritten.push(instruction.clone()),
                    count => rewritten.extend(functions.by_ref().take(count)),
                }
            }
            rewritten
        };
        code.passes =
            stages.iter().map(|stage| [&stage.forward, &stage.reverse].map(&mut rewrite)).collect();
        Some(code)
    }
}
