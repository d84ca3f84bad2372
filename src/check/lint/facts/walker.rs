//! The statements that share a frame in, their [`Accesses`] out.

use std::ops::Range;

use super::accesses::{Accesses, History, Read, Scope, ScopeKind, Store};
use super::{library_call, literal, measures, variable};
use crate::ir::{
    self, Declaration, Expression, ExpressionKind, Function, Index, Place, Printable, Program,
    Slot, Statement, StatementKind, Variable,
};
use crate::syntax::Span;
use crate::value::Type;

impl<'a> Accesses<'a> {
    pub fn in_function(program: &'a Program, function: &'a Function) -> Self {
        let mut walker = Walker::new(program, &function.frame);
        walker.block(&function.body);
        walker.found
    }

    pub fn in_blocks(program: &'a Program) -> Self {
        let mut walker = Walker::new(program, &program.frame);
        walker.block(&program.transformed_data);
        program
            .parameters
            .iter()
            .for_each(|parameter| _ = walker.read_all(parameter.sized.operands()));
        walker.block(&program.transformed_parameters);
        walker.block(&program.model);
        walker.block(&program.generated_quantities);
        let outputs = [&program.transformed_parameters, &program.generated_quantities];
        for output in outputs.into_iter().flat_map(|block| ir::declarations(block)) {
            walker.found.variables[output.slot].is_output = true;
        }
        walker.found
    }
}

struct Walker<'a> {
    found: Accesses<'a>,
    scope: usize,
    /// The loops around here, outermost first.
    loops: Vec<Span>,
    /// The place whose new value is being read, and the scope of its statement.
    assigning: Option<(Slot, Span, usize)>,
}

impl<'a> Walker<'a> {
    fn new(program: &'a Program, frame: &'a [Variable]) -> Self {
        let variables =
            frame.iter().map(|variable| History { name: &variable.name, ..History::default() });
        let whole =
            Scope { kind: ScopeKind::Frame, span: Span { start: 0, end: u32::MAX }, parent: 0 };
        let found = Accesses {
            program,
            variables: variables.collect(),
            scopes: vec![whole],
            slots_read: Vec::new(),
            jumps: Vec::new(),
        };
        Walker { found, scope: 0, loops: Vec::new(), assigning: None }
    }

    fn block(&mut self, statements: &'a [Statement]) {
        statements.iter().for_each(|statement| self.statement(statement));
    }

    fn statement(&mut self, statement: &'a Statement) {
        let span = statement.span;
        match &statement.kind {
            StatementKind::Declare(declaration) => self.declare(declaration),
            StatementKind::Assign { target, value } => match target.places()[..] {
                [place] => self.assign(place, value, false),
                ref places => {
                    self.read_all(places.iter().flat_map(|place| place.operands()));
                    self.read(value);
                    for place in places {
                        let store = Store {
                            is_unpacked: true,
                            ..self.store(place.slot, place.span, value)
                        };
                        self.found.variables[place.slot].stores.push(store);
                    }
                }
            },
            StatementKind::Compound { place, value, .. } => self.assign(place, value, true),
            StatementKind::IncrementTarget(amount) | StatementKind::IncrementJacobian(amount) => {
                self.read(amount);
            }
            StatementKind::Tilde { density, truncation } => {
                self.read(density);
                self.read_all(truncation.iter().flat_map(|to| to.lower.iter().chain(&to.upper)));
            }
            StatementKind::Call(call) => _ = self.read_all(&call.arguments),
            StatementKind::If { condition, then, otherwise } => {
                self.read(condition);
                for (arm, other) in [(then, otherwise), (otherwise, then)] {
                    if let Some(span) = extent(arm) {
                        let kind = ScopeKind::Arm { condition, other: extent(other) };
                        self.inside(kind, span, |walker| walker.block(arm));
                    }
                }
            }
            StatementKind::While { condition, body } => {
                self.read(condition);
                self.repeat(ScopeKind::While, span, body);
            }
            StatementKind::For { slot, first, last, body } => {
                self.count(*slot, &[first, last], span, body);
            }
            StatementKind::ForEach { slot, container, body } => {
                self.count(*slot, &[container], span, body);
            }
            StatementKind::Block(body) | StatementKind::Profile { body, .. } => self.block(body),
            StatementKind::Break | StatementKind::Continue => self.found.jumps.push(span.start),
            StatementKind::Return(value) => {
                self.read_all(value);
                self.found.jumps.push(span.start);
            }
            StatementKind::Print(items)
            | StatementKind::Reject(items)
            | StatementKind::FatalError(items) => {
                self.read_all(items.iter().filter_map(|item| match item {
                    Printable::Value(value) => Some(value),
                    Printable::Text(_) => None,
                }));
            }
        }
    }

    fn inside(&mut self, kind: ScopeKind<'a>, span: Span, walk: impl FnOnce(&mut Self)) {
        let parent = std::mem::replace(&mut self.scope, self.found.scopes.len());
        self.found.scopes.push(Scope { kind, span, parent });
        walk(self);
        self.scope = parent;
    }

    fn repeat(&mut self, kind: ScopeKind<'a>, span: Span, body: &'a [Statement]) {
        self.loops.push(span);
        self.inside(kind, span, |walker| walker.block(body));
        self.loops.pop();
    }

    fn count(&mut self, slot: Slot, range: &[&'a Expression], span: Span, body: &'a [Statement]) {
        let head = range[0].span.to(range[range.len() - 1].span);
        let length = match range {
            [first, last] if literal(first) == Some(1.0) => Some(last.span),
            _ => None,
        };
        let head_reads = self.read_all(range.iter().copied());
        self.found.variables[slot].counts = Some(self.found.scopes.len());
        self.repeat(ScopeKind::For { head, head_reads, length }, span, body);
    }

    fn declare(&mut self, declaration: &'a Declaration) {
        let slot = declaration.slot;
        self.read_all(declaration.sized.operands());
        self.found.variables[slot].declaration = Some(declaration);
        self.found.variables[slot].loop_depth = self.loops.len();
        if let Some(value) = &declaration.value {
            let value_reads = self.read_all([value]);
            let store = Store { value_reads, ..self.store(slot, declaration.name_span, value) };
            self.found.variables[slot].stores.push(store);
        }
    }

    fn assign(&mut self, place: &'a Place, value: &'a Expression, is_compound: bool) {
        let (slot, earlier) = (place.slot, self.found.variables[place.slot].updates.len());
        if is_compound {
            let read =
                Read { span: place.span, scope: self.scope, is_scalar: is_scalar(&place.type_) };
            self.found.variables[slot].updates.push(read);
        }
        let index_reads = self.read_all(place.operands());
        self.assigning = Some((slot, place.span, self.scope));
        let value_reads = self.read_all([value]);
        self.assigning = None;
        let is_update = self.found.variables[slot].updates.len() > earlier;
        let store =
            Store { is_update, index_reads, value_reads, ..self.store(slot, place.span, value) };
        self.found.variables[slot].stores.push(store);
    }

    fn store(&self, slot: Slot, place: Span, value: &'a Expression) -> Store<'a> {
        Store {
            place,
            value,
            scope: self.scope,
            outer_loop: self.loops.get(self.found.variables[slot].loop_depth).copied(),
            is_update: false,
            is_unpacked: false,
            index_reads: 0..0,
            value_reads: 0..0,
        }
    }

    fn read_all(&mut self, expressions: impl IntoIterator<Item = &'a Expression>) -> Range<usize> {
        let first = self.found.slots_read.len();
        expressions.into_iter().for_each(|expression| self.read(expression));
        first..self.found.slots_read.len()
    }

    fn read(&mut self, expression: &'a Expression) {
        match &expression.kind {
            ExpressionKind::Variable(_)
            | ExpressionKind::Index { .. }
            | ExpressionKind::Part { .. } => {
                self.read_part(expression, Some(expression));
            }
            ExpressionKind::Conditional { condition, then, otherwise } => {
                self.read(condition);
                self.read_perhaps(then);
                self.read_perhaps(otherwise);
            }
            ExpressionKind::And(left, right) | ExpressionKind::Or(left, right) => {
                self.read(left);
                self.read_perhaps(right);
            }
            _ => match library_call(expression) {
                Some((name, [measured])) if measures(name) && variable(measured).is_some() => {
                    self.read_part(measured, None);
                }
                _ => expression.for_each_operand(|operand| self.read(operand)),
            },
        }
    }

    fn read_perhaps(&mut self, operand: &'a Expression) {
        self.inside(ScopeKind::Operand, operand.span, |walker| walker.read(operand));
    }

    /// Reads the indexes down to a variable, and then `part` of it, unless only sizes are wanted.
    fn read_part(&mut self, whole: &'a Expression, part: Option<&Expression>) {
        match &whole.kind {
            ExpressionKind::Index { container, indexes } => {
                self.read_part(container, part);
                self.read_all(indexes.iter().flat_map(Index::operands));
            }
            ExpressionKind::Part { tuple, .. } => self.read_part(tuple, part),
            &ExpressionKind::Variable(slot) => {
                self.found.slots_read.push(slot);
                let Some(&Expression { span, ref type_, .. }) = part else { return };
                let is_update = self.assigning.is_some_and(|(assigned, place, scope)| {
                    (assigned, scope) == (slot, self.scope) && self.found.same_text(place, span)
                });
                let history = &mut self.found.variables[slot];
                let list = if is_update { &mut history.updates } else { &mut history.reads };
                list.push(Read { span, scope: self.scope, is_scalar: is_scalar(type_) });
            }
            _ => self.read(whole),
        }
    }
}

fn is_scalar(type_: &Type) -> bool {
    [Type::INT, Type::REAL, Type::COMPLEX].contains(type_)
}

fn extent(statements: &[Statement]) -> Option<Span> {
    Some(statements.first()?.span.to(statements.last()?.span))
}
