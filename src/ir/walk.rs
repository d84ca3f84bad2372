//! Visits the parts of a program, each before those inside it.

use super::{
    Constraint, Declaration, Element, Expression, ExpressionKind, Index, Place, Printable, Program,
    SizedType, Statement, StatementKind, Step, Target,
};

#[derive(Clone, Copy)]
pub enum Part<'a> {
    Statement(&'a Statement),
    Expression(&'a Expression),
}

type Visit<'v, 'a> = &'v mut dyn FnMut(Part<'a>);

impl Program {
    pub fn walk<'a>(&'a self, visit: Visit<'_, 'a>) {
        self.functions.iter().for_each(|function| block(&function.body, visit));
        self.data.iter().for_each(|declaration| declaration.walk(visit));
        block(&self.transformed_data, visit);
        self.parameters.iter().for_each(|declaration| declaration.walk(visit));
        block(&self.transformed_parameters, visit);
        block(&self.model, visit);
        block(&self.generated_quantities, visit);
    }
}

fn block<'a>(statements: &'a [Statement], visit: Visit<'_, 'a>) {
    statements.iter().for_each(|statement| statement.walk(visit));
}

fn all<'a>(expressions: impl IntoIterator<Item = &'a Expression>, visit: Visit<'_, 'a>) {
    expressions.into_iter().for_each(|expression| expression.walk(visit));
}

impl Statement {
    pub fn walk<'a>(&'a self, visit: Visit<'_, 'a>) {
        visit(Part::Statement(self));
        match &self.kind {
            StatementKind::Declare(declaration) => declaration.walk(visit),
            StatementKind::Assign { target, value } => {
                target.walk(visit);
                value.walk(visit);
            }
            StatementKind::Compound { place, value, .. } => {
                place.walk(visit);
                value.walk(visit);
            }
            StatementKind::IncrementTarget(amount) | StatementKind::IncrementJacobian(amount) => {
                amount.walk(visit);
            }
            StatementKind::Tilde { density, truncation } => {
                density.walk(visit);
                all(truncation.iter().flat_map(|to| to.lower.iter().chain(&to.upper)), visit);
            }
            StatementKind::Call(call) => all(&call.arguments, visit),
            StatementKind::If { condition, then, otherwise } => {
                condition.walk(visit);
                block(then, visit);
                block(otherwise, visit);
            }
            StatementKind::While { condition: head, body }
            | StatementKind::ForEach { container: head, body, .. } => {
                head.walk(visit);
                block(body, visit);
            }
            StatementKind::For { first, last, body, .. } => {
                all([first, last], visit);
                block(body, visit);
            }
            StatementKind::Block(body) | StatementKind::Profile { body, .. } => block(body, visit),
            StatementKind::Break | StatementKind::Continue => {}
            StatementKind::Return(value) => all(value, visit),
            StatementKind::Print(parts)
            | StatementKind::Reject(parts)
            | StatementKind::FatalError(parts) => {
                for part in parts {
                    if let Printable::Value(value) = part {
                        value.walk(visit);
                    }
                }
            }
        }
    }
}

impl Declaration {
    pub fn walk<'a>(&'a self, visit: Visit<'_, 'a>) {
        self.sized.walk(visit);
        all(&self.value, visit);
    }
}

impl SizedType {
    fn walk<'a>(&'a self, visit: Visit<'_, 'a>) {
        all(&self.dimensions, visit);
        match &self.element {
            Element::Numeric { sizes, constraint, .. } => {
                all(sizes, visit);
                if let Constraint::Bounds { lower: first, upper: second }
                | Constraint::Affine { offset: first, multiplier: second } = &**constraint
                {
                    all(first.iter().chain(second), visit);
                }
            }
            Element::Tuple(parts) => parts.iter().for_each(|part| part.walk(visit)),
        }
    }
}

impl Target {
    fn walk<'a>(&'a self, visit: Visit<'_, 'a>) {
        match self {
            Target::Place(place) => place.walk(visit),
            Target::Unpack(targets) => targets.iter().for_each(|target| target.walk(visit)),
        }
    }
}

impl Place {
    fn walk<'a>(&'a self, visit: Visit<'_, 'a>) {
        for step in &self.path {
            if let Step::Index(indexes) = step {
                indexes.iter().for_each(|index| index.walk(visit));
            }
        }
    }
}

impl Index {
    fn walk<'a>(&'a self, visit: Visit<'_, 'a>) {
        match self {
            Index::Single(index) | Index::Multiple(index) => index.walk(visit),
            Index::Range { first, last } => all(first.iter().chain(last), visit),
        }
    }
}

impl Expression {
    pub fn walk<'a>(&'a self, visit: Visit<'_, 'a>) {
        visit(Part::Expression(self));
        match &self.kind {
            ExpressionKind::Int(_)
            | ExpressionKind::Real(_)
            | ExpressionKind::Imaginary(_)
            | ExpressionKind::Variable(_)
            | ExpressionKind::Function { .. }
            | ExpressionKind::Target => {}
            ExpressionKind::Promote(inner) | ExpressionKind::Part { tuple: inner, .. } => {
                inner.walk(visit);
            }
            ExpressionKind::Call(call) => all(&call.arguments, visit),
            ExpressionKind::And(left, right) | ExpressionKind::Or(left, right) => {
                all([&**left, right], visit);
            }
            ExpressionKind::Conditional { condition, then, otherwise } => {
                all([&**condition, then, otherwise], visit);
            }
            ExpressionKind::Index { container, indexes } => {
                container.walk(visit);
                indexes.iter().for_each(|index| index.walk(visit));
            }
            ExpressionKind::Array(items)
            | ExpressionKind::RowVector(items)
            | ExpressionKind::Matrix(items)
            | ExpressionKind::Tuple(items) => all(items, visit),
        }
    }
}
