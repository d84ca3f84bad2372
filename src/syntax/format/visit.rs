//! A walk over every function, statement and expression, each after what is inside it.

use crate::syntax::ast::{
    Expression, ExpressionKind, Function, Index, Printable, Program, SizedElement, SizedType,
    Statement, StatementKind,
};

#[derive(Clone, Copy)]
pub enum Node<'a> {
    Function(&'a Function),
    Statement(&'a Statement),
    Expression(&'a Expression, Position),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Position {
    /// Where any expression can stand without parentheses.
    Alone,
    /// Beside an operator, the colon of a range, or the `>` of a constraint.
    Operand,
}

type Visit<'v, 'a> = &'v mut dyn FnMut(Node<'a>);

pub fn program<'a>(program: &'a Program, visit: Visit<'_, 'a>) {
    for block in &program.blocks {
        for function in &block.functions {
            function.body.iter().flatten().for_each(|inner| statement(inner, visit));
            visit(Node::Function(function));
        }
        block.statements.iter().for_each(|inner| statement(inner, visit));
    }
}

/// The bodies of a branch or a loop.
pub fn bodies(statement: &Statement) -> impl Iterator<Item = &Statement> {
    let (first, second) = match &statement.kind {
        StatementKind::If { then, otherwise, .. } => (Some(&**then), otherwise.as_deref()),
        StatementKind::While { body, .. }
        | StatementKind::For { body, .. }
        | StatementKind::ForEach { body, .. } => (Some(&**body), None),
        _ => (None, None),
    };
    first.into_iter().chain(second)
}

fn statement<'a>(tree: &'a Statement, visit: Visit<'_, 'a>) {
    match &tree.kind {
        StatementKind::Declaration { type_, variables } => {
            sized_type(type_, visit);
            for variable in variables {
                alone(variable.old_dimensions.iter().chain(&variable.value), visit);
            }
        }
        StatementKind::Assignment { target, value, .. } => alone([target, value], visit),
        StatementKind::IncrementTarget(value)
        | StatementKind::IncrementJacobian(value)
        | StatementKind::If { condition: value, .. }
        | StatementKind::While { condition: value, .. }
        | StatementKind::ForEach { container: value, .. } => alone([value], visit),
        StatementKind::Tilde { variate, arguments, truncation, .. } => {
            alone([variate].into_iter().chain(arguments), visit);
            if let Some(bounds) = truncation {
                alone(bounds.lower.iter().chain(&bounds.upper), visit);
            }
        }
        StatementKind::Call { arguments, .. } => alone(arguments, visit),
        StatementKind::For { first, last, .. } => operands([first, last], visit),
        StatementKind::Block(body) | StatementKind::Profile { body, .. } => {
            body.iter().for_each(|inner| statement(inner, visit));
        }
        StatementKind::Message { items, .. } => {
            for item in items {
                if let Printable::Value(value) = item {
                    alone([value], visit);
                }
            }
        }
        StatementKind::Return(value) => alone(value, visit),
        StatementKind::Break | StatementKind::Continue | StatementKind::Empty => {}
    }
    bodies(tree).for_each(|body| statement(body, visit));
    visit(Node::Statement(tree));
}

fn sized_type<'a>(tree: &'a SizedType, visit: Visit<'_, 'a>) {
    alone(&tree.dimensions, visit);
    match &tree.element {
        SizedElement::Tuple(parts) => parts.iter().for_each(|part| sized_type(part, visit)),
        SizedElement::Named { settings, sizes, .. } => {
            operands(settings.iter().map(|setting| &setting.value), visit);
            alone(sizes, visit);
        }
    }
}

fn alone<'a>(trees: impl IntoIterator<Item = &'a Expression>, visit: Visit<'_, 'a>) {
    trees.into_iter().for_each(|tree| expression(tree, Position::Alone, visit));
}

fn operands<'a>(trees: impl IntoIterator<Item = &'a Expression>, visit: Visit<'_, 'a>) {
    trees.into_iter().for_each(|tree| expression(tree, Position::Operand, visit));
}

fn expression<'a>(tree: &'a Expression, position: Position, visit: Visit<'_, 'a>) {
    match &tree.kind {
        ExpressionKind::Index { container, indexes } => {
            operands([&**container], visit);
            for index in indexes {
                match index {
                    Index::Value(value) => alone([value], visit),
                    Index::Range { first, last } => operands(first.iter().chain(last), visit),
                }
            }
        }
        ExpressionKind::Part { .. } => operands(tree.children(), visit),
        _ if is_operation(tree) => operands(tree.children(), visit),
        _ => alone(tree.children(), visit),
    }
    visit(Node::Expression(tree, position));
}

/// Whether its outermost part is an operator.
pub fn is_operation(tree: &Expression) -> bool {
    use ExpressionKind::*;
    matches!(tree.kind, Prefix(..) | Binary(..) | Transpose(_) | Conditional { .. })
}
