//! Visits the parts of a program, each before those inside it.

use super::{
    Call, Constraint, Declaration, Element, Expression, ExpressionKind, Index, Place, Printable,
    Program, SizedType, Statement, StatementKind, Step, Target,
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
                all(target.places().into_iter().flat_map(Place::operands), visit);
                value.walk(visit);
            }
            StatementKind::Compound { place, value, .. } => {
                all(place.operands(), visit);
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
        all(self.sized.operands(), visit);
        all(&self.value, visit);
    }
}

impl SizedType {
    /// Its sizes, and the settings of its constraints.
    pub fn operands(&self) -> Vec<&Expression> {
        let mut operands: Vec<&Expression> = self.dimensions.iter().collect();
        match &self.element {
            Element::Numeric { sizes, constraint, .. } => {
                operands.extend(sizes);
                if let Constraint::Bounds { lower: first, upper: second }
                | Constraint::Affine { offset: first, multiplier: second } = &**constraint
                {
                    operands.extend(first.iter().chain(second));
                }
            }
            Element::Tuple(parts) => operands.extend(parts.iter().flat_map(SizedType::operands)),
        }
        operands
    }
}

impl Target {
    /// The places that it assigns to, from left to right.
    pub fn places(&self) -> Vec<&Place> {
        let (mut places, mut waiting) = (Vec::new(), vec![self]);
        while let Some(target) = waiting.pop() {
            match target {
                Target::Place(place) => places.push(place),
                Target::Unpack(targets) => waiting.extend(targets.iter().rev()),
            }
        }
        places
    }
}

impl Place {
    /// The expressions between its brackets.
    pub fn operands(&self) -> impl Iterator<Item = &Expression> {
        let indexes = self.path.iter().flat_map(|step| match step {
            Step::Index(indexes) => &indexes[..],
            Step::Part(_) => &[],
        });
        indexes.flat_map(Index::operands)
    }
}

impl Index {
    pub fn operands(&self) -> impl Iterator<Item = &Expression> {
        let operands = match self {
            Index::Single(index) | Index::Multiple(index) => [Some(index), None],
            Index::Range { first, last } => [first.as_ref(), last.as_ref()],
        };
        operands.into_iter().flatten()
    }
}

impl Expression {
    pub fn walk<'a>(&'a self, visit: Visit<'_, 'a>) {
        visit(Part::Expression(self));
        self.for_each_operand(|operand| operand.walk(visit));
    }

    /// Visits the expressions directly inside this one, from left to right.
    pub fn for_each_operand<'a>(&'a self, mut visit: impl FnMut(&'a Expression)) {
        match &self.kind {
            ExpressionKind::Int(_)
            | ExpressionKind::Real(_)
            | ExpressionKind::Imaginary(_)
            | ExpressionKind::Variable(_)
            | ExpressionKind::Function { .. }
            | ExpressionKind::Target => {}
            ExpressionKind::Promote(inner) | ExpressionKind::Part { tuple: inner, .. } => {
                visit(inner);
            }
            ExpressionKind::And(left, right) | ExpressionKind::Or(left, right) => {
                [&**left, right].into_iter().for_each(visit);
            }
            ExpressionKind::Conditional { condition, then, otherwise } => {
                [&**condition, then, otherwise].into_iter().for_each(visit);
            }
            ExpressionKind::Index { container, indexes } => {
                visit(container);
                indexes.iter().flat_map(Index::operands).for_each(visit);
            }
            ExpressionKind::Call(Call { arguments: items, .. })
            | ExpressionKind::Array(items)
            | ExpressionKind::RowVector(items)
            | ExpressionKind::Matrix(items)
            | ExpressionKind::Tuple(items) => items.iter().for_each(visit),
        }
    }
}
