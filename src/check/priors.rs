//! A checked program in, a warning for each parameter that seems to have no prior out.
//!
//! A parameter has one if it, or anything computed from it, is the variate of a density or enters
//! the target in some other way than as a density's argument.

use rustc_hash::{FxHashMap, FxHashSet};

use super::function::Suffix;
use crate::ir::{
    Call, Callee, Expression, ExpressionKind, Part, Program, Slot, StatementKind, Target,
};
use crate::syntax::{Diagnostic, Severity};

pub fn parameters_without_priors(program: &Program) -> Vec<Diagnostic> {
    let mut flow = Flow { program, weighed: Vec::new(), inputs: FxHashMap::default() };
    for statement in program.transformed_parameters.iter().chain(&program.model) {
        statement.walk(&mut |part| flow.visit(part));
    }
    let mut covered = FxHashSet::default();
    while let Some(slot) = flow.weighed.pop() {
        covered.insert(slot);
        flow.weighed.extend(flow.inputs.remove(&slot).unwrap_or_default());
    }
    let bare = program.parameters.iter().filter(|parameter| !covered.contains(&parameter.slot));
    bare.map(|parameter| {
        let message = format!("The parameter {} has no priors.", parameter.name);
        Diagnostic::new(Severity::Warning, parameter.span, message)
            .hint("its prior is flat, which is improper unless it is bounded on both sides")
    })
    .collect()
}

struct Flow<'a> {
    program: &'a Program,
    /// The variables that the target weighs directly.
    weighed: Vec<Slot>,
    /// For each variable, those that it is computed from.
    inputs: FxHashMap<Slot, Vec<Slot>>,
}

impl Flow<'_> {
    fn visit(&mut self, part: Part) {
        match part {
            Part::Expression(Expression { kind: ExpressionKind::Call(call), .. }) => {
                self.call(call)
            }
            Part::Expression(_) => {}
            Part::Statement(statement) => match &statement.kind {
                StatementKind::Call(call) => self.call(call),
                StatementKind::IncrementTarget(amount) => self.weighed.extend(self.read(amount)),
                StatementKind::Assign { target, value } => self.assign(target, value),
                StatementKind::Compound { place, value, .. } => self.store(place.slot, value),
                StatementKind::ForEach { slot, container, .. } => self.store(*slot, container),
                StatementKind::Declare(declared) => {
                    declared.value.iter().for_each(|value| self.store(declared.slot, value));
                }
                _ => {}
            },
        }
    }

    fn call(&mut self, call: &Call) {
        let count = match self.suffix(call) {
            Suffix::Density => 1,
            Suffix::Target => call.arguments.len(),
            _ => 0,
        };
        for argument in call.arguments.iter().take(count) {
            self.weighed.extend(self.read(argument));
        }
    }

    fn assign(&mut self, target: &Target, value: &Expression) {
        match target {
            Target::Place(place) => self.store(place.slot, value),
            Target::Unpack(targets) => targets.iter().for_each(|target| self.assign(target, value)),
        }
    }

    fn store(&mut self, slot: Slot, value: &Expression) {
        let read = self.read(value);
        self.inputs.entry(slot).or_default().extend(read);
    }

    /// The variables of an expression, outside the calls of densities.
    fn read(&self, expression: &Expression) -> Vec<Slot> {
        let (mut slots, mut density_end) = (Vec::new(), 0);
        expression.walk(&mut |part| match part {
            Part::Expression(inner) if inner.span.start >= density_end => match &inner.kind {
                ExpressionKind::Variable(slot) => slots.push(*slot),
                ExpressionKind::Call(call) if self.suffix(call) == Suffix::Density => {
                    density_end = inner.span.end;
                }
                _ => {}
            },
            _ => {}
        });
        slots
    }

    fn suffix(&self, call: &Call) -> Suffix {
        Suffix::of(match call.callee {
            Callee::Library(row) => row.name,
            Callee::User(index) => &self.program.functions[index].name,
        })
    }
}
