//! The scalar tape as machine code, by way of Cranelift.
//!
//! The interpreter passes every value through memory and pays a jump for each step. Here a
//! recurrence stays in registers. The arithmetic is the same, operation for operation, so a run
//! gives the same numbers before and after its tape is compiled.

use std::collections::VecDeque;

use cranelift_codegen::ir::condcodes::FloatCC;
use cranelift_codegen::ir::types::{F64, F64X2};
use cranelift_codegen::ir::{AbiParam, InstBuilder, MemFlagsData, SigRef, Signature, Value};
use cranelift_codegen::isa::TargetFrontendConfig;
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext};
use cranelift_jit::{JITBuilder, JITModule};
use cranelift_module::{FuncId, Module, default_libcall_names};
use rustc_hash::FxHashMap;

use super::{Memory, scalar};
use crate::ops::{Binary, Unary};
use crate::tape::{Address, Instruction, Slot, Space, Stage, Step, Term};

/// Fewer operations than this are not worth a call.
const FEWEST_OPERATIONS: usize = 3;
/// More than this in one tape would take long to compile, and overflow the instruction cache.
const MOST_OPERATIONS: usize = 20_000;
/// Register allocation slows down on longer functions.
const LONGEST_FUNCTION: usize = 1000;
/// A value unused for this many operations is read from memory again, which spares a register.
const MEMORY_SPAN: usize = 8;
const MOST_UNSTORED: usize = 5;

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

fn define(
    module: &mut JITModule,
    piece: Scalars,
    one: Slot,
    pools: &mut Vec<Vec<f64>>,
) -> Option<FuncId> {
    let (mut context, mut scratch, target) =
        (module.make_context(), FunctionBuilderContext::new(), module.target_config());
    context.func.signature.params = vec![AbiParam::new(target.pointer_type()); 2];
    let signature: Signature = context.func.signature.clone();
    let id = module.declare_anonymous_function(&signature).ok()?;
    let mut builder = FunctionBuilder::new(&mut context.func, &mut scratch);
    let block = builder.create_block();
    builder.append_block_params_for_function_params(block);
    builder.switch_to_block(block);
    builder.seal_block(block);
    let bases = [builder.block_params(block)[0], builder.block_params(block)[1]];
    let callback = builder.import_signature(signature);
    // An operation has at most two numbers, so the pool never grows, and never moves.
    let pool = Vec::with_capacity(
        2 * match piece {
            Scalars::Steps(steps) => steps.len(),
            Scalars::Terms(terms) | Scalars::ReverseTerms(terms) => terms.len(),
        },
    );
    let pool_base = builder.ins().iconst(target.pointer_type(), pool.as_ptr() as i64);
    let bases = [bases[0], bases[1], pool_base];
    let (held, unstored) = Default::default();
    let mut writer =
        Writer { builder, bases, callback, target, one, pool, held, unstored, time: 0 };
    match piece {
        Scalars::Steps(steps) => steps.iter().for_each(|step| writer.step(step)),
        Scalars::Terms(terms) => terms.iter().for_each(|term| writer.term(term)),
        Scalars::ReverseTerms(terms) => terms.iter().for_each(|term| writer.reverse_term(term)),
    }
    writer.store_all_but(0);
    pools.push(writer.pool);
    writer.builder.ins().return_(&[]);
    writer.builder.finalize(target);
    module.define_function(id, &mut context).ok().map(|()| id)
}

struct Writer<'a> {
    builder: FunctionBuilder<'a>,
    /// The values, the adjoints and the pool.
    bases: [Value; 3],
    callback: SigRef,
    target: TargetFrontendConfig,
    one: Slot,
    pool: Vec<f64>,
    /// What is in a register, and when it was last used.
    held: FxHashMap<Address, (Value, usize)>,
    /// The latest writes. One that is overwritten while it waits here is never stored.
    unstored: VecDeque<(Address, Value)>,
    time: usize,
}

impl Writer<'_> {
    fn load(&mut self, Address { space, slot }: Address) -> Value {
        self.builder.ins().load(
            F64,
            MemFlagsData::trusted(),
            self.bases[space as usize],
            8 * slot as i32,
        )
    }

    fn number(&mut self, x: f64) -> Value {
        assert!(self.pool.len() < self.pool.capacity());
        self.pool.push(x);
        self.load(Space::Constants.at(self.pool.len() as Slot - 1))
    }

    fn read(&mut self, space: Space, slot: Slot) -> Value {
        let address = space.at(slot);
        let waiting = self.unstored.iter().find(|write| write.0 == address).map(|write| write.1);
        let held = self.held.get(&address).filter(|&&(_, used)| self.time - used <= MEMORY_SPAN);
        let x = waiting.or(held.map(|held| held.0)).unwrap_or_else(|| self.load(address));
        self.held.insert(address, (x, self.time));
        x
    }

    fn value(&mut self, slot: Slot) -> Value {
        self.read(Space::Values, slot)
    }

    fn write(&mut self, space: Space, slot: Slot, x: Value) {
        self.time += 1;
        self.held.insert(space.at(slot), (x, self.time));
        self.unstored.retain(|write| write.0 != space.at(slot));
        self.unstored.push_back((space.at(slot), x));
        self.store_all_but(MOST_UNSTORED);
    }

    fn store_all_but(&mut self, latest: usize) {
        for (Address { space, slot }, x) in
            self.unstored.drain(..self.unstored.len().saturating_sub(latest))
        {
            self.builder.ins().store(
                MemFlagsData::trusted(),
                x,
                self.bases[space as usize],
                8 * slot as i32,
            );
        }
    }

    fn add_to(&mut self, space: Space, slot: Slot, change: Value) {
        let before = self.read(space, slot);
        let after = self.builder.ins().fadd(before, change);
        self.write(space, slot, after);
    }

    /// `weight * factors[0] * factors[1]`, from the left, without multiplying by 1.
    fn product(&mut self, weight: f64, factors: [Option<Value>; 2]) -> Value {
        let weight = (weight != 1.0 || factors == [None; 2]).then(|| self.number(weight));
        let product = [weight]
            .into_iter()
            .chain(factors)
            .flatten()
            .reduce(|a, b| self.builder.ins().fmul(a, b));
        product.expect("there is a weight or a factor")
    }

    fn factor(&mut self, slot: Slot) -> Option<Value> {
        (slot != self.one).then(|| self.value(slot))
    }

    fn weighted(&mut self, weight: f64, a: Slot, b: Slot) -> Value {
        let factors = [self.factor(a), self.factor(b)];
        self.product(weight, factors)
    }

    fn shifted(&mut self, weight: f64, a: Slot, b: Slot, shift: f64) -> Value {
        let product = self.weighted(weight, a, b);
        if shift == 0.0 && shift.is_sign_negative() {
            return product;
        }
        let shift = self.number(shift);
        self.builder.ins().fadd(product, shift)
    }

    /// The kernel of a division, or with no numerator of `Inv`, which are too quick to be calls.
    /// It gives the quotient and the inverse, and writes the slope in the denominator.
    fn quotient(
        &mut self,
        numerator: Option<Value>,
        denominator: Value,
        partial: Slot,
    ) -> (Value, Value) {
        let one = self.value(self.one);
        let inverse = self.builder.ins().fdiv(one, denominator);
        let quotient =
            numerator.map_or(inverse, |numerator| self.builder.ins().fdiv(numerator, denominator));
        let slope = self.builder.ins().fmul(quotient, inverse);
        let slope = self.builder.ins().fneg(slope);
        self.write(Space::Values, partial, slope);
        (quotient, inverse)
    }

    fn step(&mut self, step: &Step) {
        let result = match *step {
            Step::Constant { value, .. } => self.number(value),
            Step::Affine { a, weight, shift, .. } => self.shifted(weight, a, self.one, shift),
            Step::Product { a, b, weight, shift, .. } => self.shifted(weight, a, b, shift),
            Step::Pair { a, b, weights, .. } => {
                let (a, b) = (
                    self.weighted(weights[0], a, self.one),
                    self.weighted(weights[1], b, self.one),
                );
                self.builder.ins().fadd(a, b)
            }
            Step::AddTerm { out, a, weight } => {
                return self.term(&Term { to: out, a, b: self.one, weight });
            }
            Step::AddProduct { out, a, b, weight } => {
                return self.term(&Term { to: out, a, b, weight });
            }
            Step::Unary { op: Unary::Inv, a, partial, .. } => {
                let x = self.value(a);
                self.quotient(None, x, partial).0
            }
            Step::Binary { op: Binary::Divide, a, b, partials, .. } => {
                let (a, b) = (self.value(a), self.value(b));
                let (quotient, inverse) = self.quotient(Some(a), b, partials + 1);
                self.write(Space::Values, partials, inverse);
                quotient
            }
            Step::Unary { .. }
            | Step::Binary { .. }
            | Step::Select { .. }
            | Step::Outside { .. } => {
                self.store_all_but(0);
                let addresses =
                    [scalar::function as *const () as usize, std::ptr::from_ref(step) as usize];
                let [function, step] = addresses.map(|address| {
                    self.builder.ins().iconst(self.target.pointer_type(), address as i64)
                });
                self.builder.ins().call_indirect(self.callback, function, &[self.bases[0], step]);
                return self.held.clear();
            }
        };
        self.write(Space::Values, step.out(), result);
    }

    fn term(&mut self, term: &Term) {
        let change = self.weighted(term.weight, term.a, term.b);
        self.add_to(Space::Values, term.to, change);
    }

    fn reverse_term(&mut self, term: &Term) {
        let (factor, adjoint) = (self.factor(term.b), self.read(Space::Adjoints, term.a));
        let mut change = self.product(term.weight, [factor, Some(adjoint)]);
        if factor.is_some() {
            // A vector comparison gives a mask where a scalar one would need a branch.
            let zero = self.builder.ins().f64const(0.0);
            let [adjoint, zero, wide] =
                [adjoint, zero, change].map(|x| self.builder.ins().scalar_to_vector(F64X2, x));
            let mask = self.builder.ins().fcmp(FloatCC::NotEqual, adjoint, zero);
            let mask = self.builder.ins().bitcast(F64X2, MemFlagsData::new(), mask);
            let masked = self.builder.ins().band(wide, mask);
            change = self.builder.ins().extractlane(masked, 0);
        }
        self.add_to(Space::Adjoints, term.to, change);
    }
}
