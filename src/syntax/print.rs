//! The AST as an indented tree, for `explain --stage ast`. Each expression is on one line, with
//! its operators in prefix form so that the grouping shows: `(+ a (* b x))`.

use std::fmt::{self, Display, Formatter};

use super::ast::{
    Assignment, Expression, ExpressionKind, Function, Index, Printable, Program, SizedElement,
    SizedType, Statement, StatementKind, UnsizedElement, UnsizedType,
};

impl Display for Program {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        for block in &self.blocks {
            tree(f, 0, block.kind.word(), &block.statements)?;
            for function in &block.functions {
                tree(f, 1, &signature(function), function.body.iter().flatten())?;
            }
        }
        Ok(())
    }
}

fn list<T: Display>(items: impl IntoIterator<Item = T>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}

fn optional(expression: &Option<Expression>) -> String {
    list(expression)
}

fn signature(function: &Function) -> String {
    let parameters = list(function.parameters.iter().map(|parameter| {
        let qualifier = if parameter.data_only { "data " } else { "" };
        format!("{qualifier}{} {}", parameter.type_, parameter.name.text)
    }));
    let verb = if function.body.is_some() { "define" } else { "declare" };
    let result = function.result.as_ref().map_or("void".into(), UnsizedType::to_string);
    format!("{verb} {}({parameters}) -> {result}", function.name.text)
}

fn tree<'a>(
    f: &mut Formatter<'_>,
    depth: usize,
    heading: &str,
    body: impl IntoIterator<Item = &'a Statement>,
) -> fmt::Result {
    writeln!(f, "{}{heading}", "  ".repeat(depth))?;
    body.into_iter().try_for_each(|child| statement(f, depth + 1, child))
}

fn statement(f: &mut Formatter<'_>, depth: usize, statement: &Statement) -> fmt::Result {
    let line = match &statement.kind {
        StatementKind::If { condition, then, otherwise } => {
            tree(f, depth, &format!("if {condition}"), [&**then])?;
            return otherwise.iter().try_for_each(|body| tree(f, depth, "else", [&**body]));
        }
        StatementKind::While { condition, body } => {
            return tree(f, depth, &format!("while {condition}"), [&**body]);
        }
        StatementKind::For { variable, first, last, body } => {
            return tree(f, depth, &format!("for {} in {first}:{last}", variable.text), [&**body]);
        }
        StatementKind::ForEach { variable, container, body } => {
            return tree(f, depth, &format!("for {} in {container}", variable.text), [&**body]);
        }
        StatementKind::Block(body) => return tree(f, depth, "block", body),
        StatementKind::Profile { name, body } => {
            return tree(f, depth, &format!("profile {name:?}"), body);
        }
        StatementKind::Declaration { type_, variables } => {
            let variables = list(variables.iter().map(|variable| {
                let name = format!("{}{}", variable.name.text, brackets(&variable.old_dimensions));
                variable.value.iter().fold(name, |name, value| format!("{name} = {value}"))
            }));
            format!("declare {type_} {variables}")
        }
        StatementKind::Assignment { target, operator, value } => match operator {
            Assignment::Plain => format!("assign {target} = {value}"),
            Assignment::Arrow => format!("assign {target} <- {value}"),
            Assignment::Compound(operator) => {
                format!("assign {target} {}= {value}", operator.word())
            }
        },
        StatementKind::IncrementTarget(value) => format!("target += {value}"),
        StatementKind::IncrementJacobian(value) => format!("jacobian += {value}"),
        StatementKind::Tilde { variate, distribution, arguments, truncation } => {
            let line = format!("tilde {variate} ~ {}({})", distribution.text, list(arguments));
            truncation.iter().fold(line, |line, bounds| {
                format!("{line} T[{}, {}]", optional(&bounds.lower), optional(&bounds.upper))
            })
        }
        StatementKind::Call { name, arguments } => {
            format!("call {}({})", name.text, list(arguments))
        }
        StatementKind::Message { kind, items } => format!("{} {}", kind.word(), list(items)),
        StatementKind::Return(None) => "return".into(),
        StatementKind::Return(Some(value)) => format!("return {value}"),
        StatementKind::Break => "break".into(),
        StatementKind::Continue => "continue".into(),
        StatementKind::Empty => "empty".into(),
    };
    tree(f, depth, &line, [])
}

fn brackets(sizes: &[Expression]) -> String {
    if sizes.is_empty() { String::new() } else { format!("[{}]", list(sizes)) }
}

impl Display for UnsizedType {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        if self.depth > 0 {
            write!(f, "array[{}] ", ",".repeat(self.depth - 1))?;
        }
        match &self.element {
            UnsizedElement::Named(name) => f.write_str(name.word()),
            UnsizedElement::Tuple(parts) => write!(f, "tuple({})", list(parts)),
        }
    }
}

impl Display for SizedType {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        if !self.dimensions.is_empty() {
            write!(f, "array{} ", brackets(&self.dimensions))?;
        }
        match &self.element {
            SizedElement::Tuple(parts) => write!(f, "tuple({})", list(parts)),
            SizedElement::Named { name, settings, sizes } => {
                f.write_str(name.word())?;
                if !settings.is_empty() {
                    let settings = settings
                        .iter()
                        .map(|setting| format!("{}={}", setting.name.word(), setting.value));
                    write!(f, "<{}>", list(settings))?;
                }
                f.write_str(&brackets(sizes))
            }
        }
    }
}

impl Display for Printable {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Printable::Text(text) => write!(f, "\"{text}\""),
            Printable::Value(value) => value.fmt(f),
        }
    }
}

impl Display for Index {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Index::Value(value) => value.fmt(f),
            Index::Range { first, last } => write!(f, "{}:{}", optional(first), optional(last)),
        }
    }
}

impl Display for Expression {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match &self.kind {
            ExpressionKind::Int(text) | ExpressionKind::Real(text) => f.write_str(text),
            ExpressionKind::Imaginary(text) => write!(f, "{text}i"),
            ExpressionKind::Variable(name) => f.write_str(&name.text),
            ExpressionKind::Call { name, arguments, bar } => match arguments.split_first() {
                Some((variate, rest)) if *bar => {
                    write!(f, "{}({variate} | {})", name.text, list(rest))
                }
                _ => write!(f, "{}({})", name.text, list(arguments)),
            },
            ExpressionKind::Target => f.write_str("target()"),
            ExpressionKind::Prefix(operator, operand) => {
                write!(f, "({} {operand})", operator.word())
            }
            ExpressionKind::Binary(operator, left, right) => {
                write!(f, "({} {left} {right})", operator.word())
            }
            ExpressionKind::Transpose(operand) => write!(f, "(' {operand})"),
            ExpressionKind::Conditional { condition, then, otherwise } => {
                write!(f, "(? {condition} {then} {otherwise})")
            }
            ExpressionKind::Index { container, indexes } => {
                write!(f, "{container}[{}]", list(indexes))
            }
            ExpressionKind::Part { tuple, position } => write!(f, "{tuple}.{position}"),
            ExpressionKind::Array(elements) => write!(f, "{{{}}}", list(elements)),
            ExpressionKind::RowVector(elements) => write!(f, "[{}]", list(elements)),
            ExpressionKind::Tuple(parts) => write!(f, "tuple({})", list(parts)),
            ExpressionKind::Parenthesised(inner) => inner.fmt(f),
        }
    }
}
