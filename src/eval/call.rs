//! Calls of the library's functions and of the user's.

use std::cell::Cell;

use super::branch::{Jumps, restart};
use super::expression::plain_scalar;
use super::{Evaluator, Frame, vacant};
use crate::graph::{self, Fault, Result, Site, Sum};
use crate::ir::{Call, Callee, Expression, ExpressionKind, Level};
use crate::library::{self, Row};
use crate::syntax::Span;
use crate::value::{Real, Scalar, Type, Value, claim_elements};

/// The stack of any thread that compiles or evaluates a program. The limits on recursion and
/// nesting assume it. Only the pages in use take memory.
pub const STACK_SIZE: usize = 256 << 20;
const MOST_STACK_USED: usize = STACK_SIZE / 4 * 3;
const MOST_DEPTH: usize = 50_000;

thread_local! {
    /// How many calls are running, callbacks included, and the stack address of the outermost.
    static NESTING: Cell<(usize, usize)> = const { Cell::new((0, 0)) };
}

/// All of a call but its arguments.
#[derive(Clone, Copy)]
pub(super) struct Invocation<'a> {
    pub callee: Callee,
    pub result: &'a Type,
    /// Bit `k` is set if argument `k` is declared to depend on parameters.
    pub parameters: u64,
    /// Whether the callee drops constants.
    pub unnormalised: bool,
    pub feeds_target: bool,
    pub site: Site,
    pub span: Span,
}

impl Evaluator<'_> {
    pub(super) fn call(
        &mut self,
        expression: &Expression,
        call: &Call,
        feeds_target: bool,
    ) -> Result<Value> {
        let invocation = Invocation { feeds_target, ..self.invocation(expression, call) };
        self.evaluate_and_invoke(&invocation, &call.arguments)
    }

    #[inline(never)]
    pub(super) fn call_for_effect(&mut self, call: &Call, span: Span) -> Result<()> {
        // A statement has no id; its position serves, inverted to stay clear of the ids.
        let invocation = self.describe(call, const { &Type::REAL }, !span.start, span);
        self.evaluate_and_invoke(&invocation, &call.arguments).map(drop)
    }

    #[inline]
    pub(super) fn invocation<'e>(&self, expression: &'e Expression, call: &Call) -> Invocation<'e> {
        self.describe(call, &expression.type_, expression.id, expression.span)
    }

    #[inline]
    fn describe<'e>(&self, call: &Call, result: &'e Type, id: u32, span: Span) -> Invocation<'e> {
        let levels = call.arguments.iter().map(|argument| &argument.level).chain(&call.leaves);
        let mask = Level::frame(levels.map(|level| level.is_parameter(self.frame.mask)));
        Invocation {
            callee: call.callee,
            result,
            parameters: mask.0 & !Level::PARAMETER.0,
            unnormalised: call.unnormalised && self.frame.drops_constants,
            feeds_target: false,
            site: self.frame.site.then(id),
            span,
        }
    }

    #[inline]
    fn evaluate_and_invoke(
        &mut self,
        invocation: &Invocation,
        arguments: &[Expression],
    ) -> Result<Value> {
        let base = self.stack.len();
        for argument in arguments {
            self.push(argument, invocation).inspect_err(|_| self.stack.truncate(base))?;
        }
        self.invoke(invocation, base)
    }

    /// Puts an argument on the stack. The common kinds are built there: copying a value just after
    /// writing its fields stalls the processor.
    #[inline(always)]
    fn push(&mut self, argument: &Expression, invocation: &Invocation) -> Result<()> {
        match (&argument.kind, plain_scalar(&argument.type_)) {
            (&ExpressionKind::Function { index, unnormalised }, _) => {
                self.stack.push(self.callback(index, unnormalised, invocation));
            }
            (_, Some(scalar)) => {
                let number = std::iter::once(self.real(argument)?);
                match scalar {
                    Scalar::Int => self.stack.extend(number.map(Value::Int)),
                    _ => self.stack.extend(number.map(Value::Real)),
                }
            }
            (_, None) => {
                let value = self.value(argument)?;
                self.stack.push(value);
            }
        }
        Ok(())
    }

    pub(super) fn invoke_with(
        &mut self,
        invocation: Invocation,
        arguments: impl IntoIterator<Item = Value>,
    ) -> Result<Value> {
        let base = self.stack.len();
        self.stack.extend(arguments);
        self.invoke(&invocation, base)
    }

    /// Makes the call with the arguments on the stack from `base`, and removes them.
    #[inline]
    fn invoke(&mut self, invocation: &Invocation, base: usize) -> Result<Value> {
        let outcome = match invocation.callee {
            Callee::Library(row) => self.library_function(row, invocation, base),
            Callee::User(index) => {
                let frame = Frame {
                    base,
                    mask: Level(invocation.parameters) | Level::PARAMETER,
                    drops_constants: invocation.unnormalised,
                    site: invocation.site,
                };
                self.user_function(index, frame)
            }
        };
        self.stack.truncate(base);
        outcome.map_err(|fault| match invocation.callee {
            _ if fault.place().is_some() => fault.called_from(invocation.span),
            Callee::Library(row) => fault.within(row.name).at(invocation.span),
            Callee::User(_) => fault.at(invocation.span),
        })
    }

    #[inline(never)]
    fn library_function(
        &mut self,
        row: &'static Row,
        invocation: &Invocation,
        base: usize,
    ) -> Result<Value> {
        // A generator takes its arguments to be known, so it must not meet a trace.
        if self.rng.is_none() && row.name.ends_with("_rng") {
            let drawer = self
                .drawer
                .as_mut()
                .ok_or_else(|| Fault::fatal("random draws are not allowed here"))?;
            return drawer(row, &self.stack[base..], invocation.result);
        }
        let mut adjustment =
            (self.settings.jacobian && row.name.ends_with("_jacobian")).then(Sum::new);
        graph::set_site(invocation.site);
        let value = (row.meaning)(&mut library::Call {
            arguments: &self.stack[base..],
            result: invocation.result,
            parameters: invocation.parameters,
            unnormalised: invocation.unnormalised,
            feeds_target: invocation.feeds_target,
            optimise: self.settings.optimise,
            has_gradient: self.settings.density || graph::is_differentiable(),
            rng: self.rng.as_deref_mut(),
            jacobian: adjustment.as_mut(),
        });
        if let Some(adjustment) = &adjustment {
            self.add_to_target(1.0, adjustment.total(), invocation.span);
        }
        // Most functions make a container as large as an argument, and do not ask first.
        if let Ok(Value::Tensor(tensor)) = &value {
            claim_elements(tensor.data.len(), size_of::<Real>())?;
        }
        value
    }

    /// Runs a function whose arguments are in place. A `void` one gives a value of no meaning.
    #[inline(never)]
    pub(super) fn user_function(&mut self, index: usize, mut frame: Frame) -> Result<Value> {
        let function = &self.program.functions[index];
        let (entry, nesting) = (self.active, NESTING.get());
        let address = std::ptr::from_ref(&frame).addr();
        let outermost = if nesting.0 == 0 { address } else { nesting.1 };
        if nesting.0 >= MOST_DEPTH || outermost.abs_diff(address) > MOST_STACK_USED {
            return Err(too_deep(&function.name, nesting.0));
        }
        self.running.resize(self.program.functions.len(), None);
        let earlier_call = self.running[index];
        if let Some((site, predicate)) = earlier_call {
            if predicate != entry {
                return Err(restart("the depth of a recursion is traced"));
            }
            frame.site = site;
        }

        self.stack.resize_with(frame.base + function.frame.len(), vacant);
        self.homes.resize(self.homes.len().max(self.stack.len()), Real::ONE);
        self.running[index] = Some((frame.site, entry));
        NESTING.set((nesting.0 + 1, outermost));
        let caller = std::mem::replace(&mut self.frame, frame);
        let (jumps, callers_result) = (self.jumps, self.result.take());
        self.jumps = Jumps::default();

        let outcome = self.block(&function.body);

        let result = std::mem::replace(&mut self.result, callers_result);
        (self.frame, self.jumps, self.running[index]) = (caller, jumps, earlier_call);
        NESTING.set(nesting);
        self.set_active(entry);
        outcome?;
        result.or(function.result.is_none().then(vacant)).ok_or_else(|| self.every_path_failed())
    }
}

#[cold]
fn too_deep(name: &str, depth: usize) -> Fault {
    Fault::fatal(format!("`{name}` is called {depth} calls deep; does the recursion ever end?"))
}
