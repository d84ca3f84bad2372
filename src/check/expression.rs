//! Expressions in, typed expressions out: literals, variables, containers, `?:` and promotion.
//!
//! Levels follow the C++ that stanc writes. Where it casts a value to the local scalar type (a
//! promotion, a container literal, an arm of `?:`), the level is that of a local variable.

use super::{Checked, Checker, limits, types};
use crate::ir::{Expression, ExpressionKind, Level};
use crate::library::signature::promotion_cost;
use crate::syntax::ast::{self, BlockKind, Name};
use crate::syntax::{Diagnostic, Span};
use crate::value::{Form, Type};

/// The two senses in which an expression can depend on parameters; see `Checker::varies`.
#[derive(Clone, Copy, Default)]
pub struct Dependence {
    pub level: Level,
    pub varies: bool,
}

impl<'a> Checker<'a> {
    pub(super) fn make(
        &mut self,
        kind: ExpressionKind,
        type_: Type,
        dependence: Dependence,
        span: Span,
    ) -> Expression {
        let id = self.varies.len() as u32;
        self.varies.push(dependence.varies);
        let level = if types::is_discrete(&type_) { Level::DATA } else { dependence.level };
        Expression { kind, type_, level, span, id }
    }

    pub(super) fn varies(&self, expression: &Expression) -> bool {
        self.varies[expression.id as usize]
    }

    /// The dependence of something computed from all of `operands`.
    pub(super) fn joint<'e>(
        &self,
        operands: impl IntoIterator<Item = &'e Expression>,
    ) -> Dependence {
        operands.into_iter().fold(Dependence::default(), |joint, operand| Dependence {
            level: joint.level | operand.level,
            varies: joint.varies || self.varies(operand),
        })
    }

    /// The dependence of a value that is cast to the local scalar type if it varies.
    pub(super) fn cast(&self, varies: bool) -> Dependence {
        Dependence { level: if varies { self.context.local_level } else { Level::DATA }, varies }
    }

    /// Widens `value` to `type_`, which the caller knows to be possible.
    pub(super) fn promote(&mut self, value: Expression, type_: &Type) -> Expression {
        match value.kind {
            _ if value.type_ == *type_ => value,
            ExpressionKind::Int(int) if *type_ == Type::REAL => {
                Expression { kind: ExpressionKind::Real(int.into()), type_: Type::REAL, ..value }
            }
            _ => {
                let (dependence, span) = (self.cast(self.varies(&value)), value.span);
                self.make(ExpressionKind::Promote(Box::new(value)), type_.clone(), dependence, span)
            }
        }
    }

    /// Promotes `value` to `type_`, or reports what `describe` makes of the type it has.
    pub(super) fn convert(
        &mut self,
        value: Expression,
        type_: &Type,
        describe: impl FnOnce(&Type) -> String,
    ) -> Checked<Expression> {
        if promotion_cost(&value.type_, type_).is_some() {
            return Ok(self.promote(value, type_));
        }
        let hint = types::conversion_hint(&value.type_, type_).map(String::from);
        Err(Diagnostic { hint, ..Diagnostic::error(value.span, describe(&value.type_)) })
    }

    /// An expression that must be an `int`; `role` says what it is for.
    pub(super) fn integer(&mut self, tree: &'a ast::Expression, role: &str) -> Checked<Expression> {
        let value = self.expression(tree)?;
        self.convert(value, &Type::INT, |found| {
            format!("{role} must be an `int`, but this is `{found}`")
        })
    }

    pub(super) fn expressions(&mut self, trees: &'a [ast::Expression]) -> Checked<Vec<Expression>> {
        trees.iter().map(|tree| self.expression(tree)).collect()
    }

    pub(super) fn expression(&mut self, tree: &'a ast::Expression) -> Checked<Expression> {
        use ast::ExpressionKind as Tree;
        let span = tree.span;
        match &tree.kind {
            Tree::Int(text) => self.literal(integer_literal(text, span)?, Type::INT, span),
            Tree::Real(text) => {
                self.literal(ExpressionKind::Real(real_literal(text, span)?), Type::REAL, span)
            }
            Tree::Imaginary(text) => self.literal(
                ExpressionKind::Imaginary(real_literal(text, span)?),
                Type::COMPLEX,
                span,
            ),
            Tree::Variable(name) => self.variable(name),
            Tree::Call { name, arguments, bar } => {
                self.call_expression(name, arguments, *bar, span)
            }
            Tree::Target => self.target_value(span),
            Tree::Prefix(operator, operand) => self.prefix(*operator, operand, span),
            Tree::Binary(operator, left, right) => self.binary(*operator, left, right, span),
            Tree::Transpose(operand) => self.transpose(operand, span),
            Tree::Conditional { condition, then, otherwise } => {
                self.conditional(condition, then, otherwise, span)
            }
            Tree::Index { container, indexes } => self.indexed(container, indexes, span),
            Tree::Part { tuple, position } => self.part(tuple, *position, span),
            Tree::Array(elements) => self.array(elements, span),
            Tree::RowVector(elements) => self.row_vector(elements, span),
            Tree::Tuple(parts) => self.tuple(parts, span),
            Tree::Parenthesised(inner) => self.expression(inner),
        }
    }

    fn literal(&mut self, kind: ExpressionKind, type_: Type, span: Span) -> Checked<Expression> {
        Ok(self.make(kind, type_, Dependence::default(), span))
    }

    fn variable(&mut self, name: &Name) -> Checked<Expression> {
        let binding = self.look_up(name)?;
        if self.context.in_fixed_size && binding.block >= BlockKind::Parameters {
            return Err(Diagnostic::error(
                name.span,
                format!("this size must be data, but `{}` is not", name.text),
            )
            .label(binding.span, format!("declared in `{}`", binding.block.word()))
            .hint(
                "a block's own variables have the same sizes in every draw; \
                 compute the size in `transformed data`",
            ));
        }
        let type_ = self.scope.variable(binding.slot).type_.clone();
        let dependence = match self.context.block {
            BlockKind::GeneratedQuantities => Dependence::default(),
            _ => Dependence {
                level: binding.level,
                varies: binding.may_vary() && !types::is_discrete(&type_),
            },
        };
        Ok(self.make(ExpressionKind::Variable(binding.slot), type_, dependence, name.span))
    }

    pub(super) fn target_value(&mut self, span: Span) -> Checked<Expression> {
        if self.context.block != BlockKind::TransformedParameters {
            self.require_target_access("`target()`", span)?;
        }
        let dependence = Dependence { level: Level::PARAMETER, varies: true };
        Ok(self.make(ExpressionKind::Target, Type::REAL, dependence, span))
    }

    pub(super) fn conditional(
        &mut self,
        condition: &'a ast::Expression,
        then: &'a ast::Expression,
        otherwise: &'a ast::Expression,
        span: Span,
    ) -> Checked<Expression> {
        let condition = self.integer(condition, "a condition")?;
        let (then, otherwise) = (self.expression(then)?, self.expression(otherwise)?);
        let type_ = types::common(&then.type_, &otherwise.type_).ok_or_else(|| {
            Diagnostic::error(
                otherwise.span,
                "the two arms of a conditional must have the same type",
            )
            .label(otherwise.span, format!("`{}`", otherwise.type_))
            .label(then.span, format!("`{}`", then.type_))
        })?;
        let (then, otherwise) = (self.promote(then, &type_), self.promote(otherwise, &type_));
        let mut dependence = self.joint([&condition, &then, &otherwise]);
        if !self.varies(&then) || !self.varies(&otherwise) {
            dependence = self.cast(dependence.varies);
        }
        let (condition, then, otherwise) =
            (Box::new(condition), Box::new(then), Box::new(otherwise));
        Ok(self.make(
            ExpressionKind::Conditional { condition, then, otherwise },
            type_,
            dependence,
            span,
        ))
    }

    fn tuple(&mut self, trees: &'a [ast::Expression], span: Span) -> Checked<Expression> {
        let parts = self.expressions(trees)?;
        let type_ =
            Type::Tuple { depth: 0, parts: parts.iter().map(|part| part.type_.clone()).collect() };
        limits::check_type(&type_, span)?;
        let dependence = self.joint(&parts);
        Ok(self.make(ExpressionKind::Tuple(parts), type_, dependence, span))
    }

    fn array(&mut self, trees: &'a [ast::Expression], span: Span) -> Checked<Expression> {
        let elements = self.expressions(trees)?;
        let first = elements.first().map_or(Type::INT, |first| first.type_.clone());
        let (elements, element, dependence) = self.unify(elements, first, |found, wanted| {
            format!(
                "an array's elements must have one type, but this is \
                 `{found}` and those before it are `{wanted}`"
            )
        })?;
        let depth = element.depth() + 1;
        let type_ = element.with_depth(depth);
        limits::check_type(&type_, span)?;
        Ok(self.make(ExpressionKind::Array(elements), type_, dependence, span))
    }

    fn row_vector(&mut self, trees: &'a [ast::Expression], span: Span) -> Checked<Expression> {
        let elements = self.expressions(trees)?;
        let is_matrix = elements
            .first()
            .is_some_and(|first| types::common(&first.type_, &Type::ROW_VECTOR).is_some());
        let least = if is_matrix { Type::ROW_VECTOR } else { Type::REAL };
        let (elements, mut type_, dependence) = self.unify(elements, least, |found, _| {
            format!("`[...]` holds only scalars or only row vectors, but this is `{found}`")
        })?;
        if let Type::Numeric { form, .. } = &mut type_ {
            *form = if is_matrix { Form::Matrix } else { Form::RowVector };
        }
        let kind = if is_matrix { ExpressionKind::Matrix } else { ExpressionKind::RowVector };
        Ok(self.make(kind(elements), type_, dependence, span))
    }

    /// Promotes a literal's elements to their common type, which is at least `type_`.
    fn unify(
        &mut self,
        elements: Vec<Expression>,
        mut type_: Type,
        describe: fn(&Type, &Type) -> String,
    ) -> Checked<(Vec<Expression>, Type, Dependence)> {
        for element in &elements {
            type_ = types::common(&type_, &element.type_)
                .ok_or_else(|| Diagnostic::error(element.span, describe(&element.type_, &type_)))?;
        }
        let dependence = self.cast(self.joint(&elements).varies);
        let elements = elements.into_iter().map(|element| self.promote(element, &type_)).collect();
        Ok((elements, type_, dependence))
    }
}

fn integer_literal(text: &str, span: Span) -> Checked<ExpressionKind> {
    text.replace('_', "").parse().map(ExpressionKind::Int).map_err(|_| {
        Diagnostic::error(
            span,
            format!("this integer is larger than the largest `int`, {}", i32::MAX),
        )
        .hint("end it with `.0` to make it a real")
    })
}

/// As in C++, a literal too large for a double is infinite.
fn real_literal(text: &str, span: Span) -> Checked<f64> {
    text.replace('_', "").parse().map_err(|_| Diagnostic::error(span, "this is not a number"))
}
