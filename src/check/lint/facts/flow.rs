//! The blocks that compute the target in; what enters it, and what each variable is computed
//! from, out. The order of statements and the elements of a container are not told apart.

use super::{library_call, measures};
use crate::check::suffix::{Suffix, is_conditional};
use crate::ir::{
    Call, Declaration, Expression, ExpressionKind, Part, Program, Slot, StatementKind,
};

pub struct Flow<'a> {
    pub program: &'a Program,
    pub assignments: Vec<Assignment<'a>>,
    /// Every call of a density or of a cumulative function.
    pub densities: Vec<Density<'a>>,
    /// What `target +=` and `jacobian +=` add, and the arguments of the functions that may.
    pub terms: Vec<&'a Expression>,
    /// What else the target depends on: conditions, bounds, and the arguments of `void` functions.
    pub controls: Vec<&'a Expression>,
}

pub struct Assignment<'a> {
    pub slots: Vec<Slot>,
    pub value: &'a Expression,
    /// The library's name for the operator of `+=` and its kin.
    pub operator: Option<&'static str>,
}

pub struct Density<'a> {
    pub variate: &'a Expression,
    /// The other arguments.
    pub given: &'a [Expression],
    pub call: &'a Call,
}

impl<'a> Flow<'a> {
    pub fn of(program: &'a Program) -> Self {
        let mut flow = Flow {
            program,
            assignments: Vec::new(),
            densities: Vec::new(),
            terms: Vec::new(),
            controls: Vec::new(),
        };
        for Declaration { slot, sized, .. } in &program.parameters {
            sized.operands().into_iter().for_each(|value| flow.assign(vec![*slot], value, None));
        }
        for statement in program.transformed_parameters.iter().chain(&program.model) {
            statement.walk(&mut |part| match part {
                Part::Statement(statement) => flow.statement(&statement.kind),
                Part::Expression(Expression { kind: ExpressionKind::Call(call), .. }) => {
                    flow.call(call)
                }
                Part::Expression(_) => {}
            });
        }
        flow
    }

    fn statement(&mut self, statement: &'a StatementKind) {
        match statement {
            StatementKind::Declare(declared) => {
                self.controls.extend(declared.sized.operands());
                if let Some(value) = &declared.value {
                    self.assign(vec![declared.slot], value, None);
                }
            }
            StatementKind::Assign { target, value } => {
                let places = target.places();
                self.controls.extend(places.iter().flat_map(|place| place.operands()));
                self.assign(places.iter().map(|place| place.slot).collect(), value, None);
            }
            StatementKind::Compound { place, operator, value } => {
                self.controls.extend(place.operands());
                self.assign(vec![place.slot], value, Some(operator.name));
            }
            StatementKind::ForEach { slot, container, .. } => {
                self.assign(vec![*slot], container, None)
            }
            StatementKind::IncrementTarget(amount) | StatementKind::IncrementJacobian(amount) => {
                self.terms.push(amount);
            }
            StatementKind::Tilde { truncation, .. } => {
                self.controls
                    .extend(truncation.iter().flat_map(|to| to.lower.iter().chain(&to.upper)));
            }
            StatementKind::Call(call) if self.adds_terms(call) => self.call(call),
            StatementKind::Call(call) => self.controls.extend(&call.arguments),
            StatementKind::If { condition, .. } | StatementKind::While { condition, .. } => {
                self.controls.push(condition);
            }
            StatementKind::For { first, last, .. } => self.controls.extend([first, last]),
            _ => {}
        }
    }

    fn assign(&mut self, slots: Vec<Slot>, value: &'a Expression, operator: Option<&'static str>) {
        self.assignments.push(Assignment { slots, value, operator });
    }

    fn call(&mut self, call: &'a Call) {
        if self.adds_terms(call) {
            self.terms.extend(&call.arguments);
        } else if let (true, [variate, given @ ..]) = (self.is_density(call), &call.arguments[..]) {
            self.densities.push(Density { variate, given, call });
        }
    }

    /// Whether it is an `_lp` or a `_jacobian` function.
    pub fn adds_terms(&self, call: &Call) -> bool {
        matches!(Suffix::of(self.program.name_of(call.callee)), Suffix::Target | Suffix::Jacobian)
    }

    pub fn is_density(&self, call: &Call) -> bool {
        let name = self.program.name_of(call.callee);
        is_conditional(name) || (call.unnormalised && name.ends_with("_log"))
    }

    /// The variables whose values these read, outside the calls that have entries of their own.
    pub fn read_by(&self, expressions: impl IntoIterator<Item = &'a Expression>) -> Vec<Slot> {
        let (mut slots, mut waiting) = (Vec::new(), Vec::from_iter(expressions));
        while let Some(expression) = waiting.pop() {
            match &expression.kind {
                ExpressionKind::Variable(slot) => slots.push(*slot),
                ExpressionKind::Call(call) if self.is_density(call) || self.adds_terms(call) => {}
                _ if library_call(expression).is_some_and(|(name, _)| measures(name)) => {}
                _ => expression.for_each_operand(|operand| waiting.push(operand)),
            }
        }
        slots
    }

    /// For each slot, whether one of `seeds` is it or is computed from it.
    pub fn inputs_of(&self, seeds: Vec<Slot>) -> Vec<bool> {
        let links = self.assignments.iter().map(|to| (to.slots.clone(), self.read_by([to.value])));
        self.spread(seeds, links)
    }

    /// For each slot, whether it is one of `seeds` or is computed from one.
    pub fn results_of(&self, seeds: Vec<Slot>) -> Vec<bool> {
        let links = self.assignments.iter().map(|to| (self.read_by([to.value]), to.slots.clone()));
        self.spread(seeds, links)
    }

    /// For each slot, whether it is reached from `seeds`. A link leads from any of its first slots
    /// to all of its second.
    pub fn spread(
        &self,
        mut seeds: Vec<Slot>,
        links: impl Iterator<Item = (Vec<Slot>, Vec<Slot>)>,
    ) -> Vec<bool> {
        let (mut leaving, mut ends) = (vec![Vec::new(); self.program.frame.len()], Vec::new());
        for (from, to) in links {
            from.into_iter().for_each(|slot| leaving[slot].push(ends.len()));
            ends.push(to);
        }
        let mut reached = vec![false; leaving.len()];
        while let Some(slot) = seeds.pop() {
            reached[slot] = true;
            for link in std::mem::take(&mut leaving[slot]) {
                seeds.append(&mut ends[link]);
            }
        }
        reached
    }

    /// For each slot, whether the target depends on it.
    pub fn used(&self) -> Vec<bool> {
        let arguments = self.densities.iter().flat_map(|density| &density.call.arguments);
        self.inputs_of(
            self.read_by(arguments.chain(self.terms.iter().chain(&self.controls).copied())),
        )
    }

    /// For each slot, whether it is computed from parameters.
    pub fn varying(&self) -> Vec<bool> {
        self.results_of(self.program.parameters.iter().map(|parameter| parameter.slot).collect())
    }
}
