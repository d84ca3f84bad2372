//! A run of scalar steps or terms in; a Cranelift function with the same arithmetic out.

use std::collections::VecDeque;

use cranelift_codegen::ir::condcodes::FloatCC;
use cranelift_codegen::ir::types::{F64, F64X2};
use cranelift_codegen::ir::{AbiParam, InstBuilder, MemFlagsData, SigRef, Signature, Value};
use cranelift_codegen::isa::TargetFrontendConfig;
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext};
use cranelift_jit::JITModule;
use cranelift_module::{FuncId, Module};
use rustc_hash::FxHashMap;

use super::Scalars;
use crate::ops::{Binary, Unary};
use crate::tape::kernels::scalar;
use crate::tape::{Address, Slot, Space, Step, Term};

/// A value unused for this many operations is read from memory again, which spares a register.
const MEMORY_SPAN: usize = 8;
/// How many of the latest writes wait, in case they are overwritten.
const MOST_UNSTORED: usize = 5;

/// Adds one piece to the module as a function. The numbers that it loads join `pools`.
pub(super) fn define(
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
                let addresses = [
                    scalar::primitive_step as *const () as usize,
                    std::ptr::from_ref(step) as usize,
                ];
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
