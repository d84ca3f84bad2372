//! Brackets and tuple projections, on either side of an assignment.

use super::expression::Dependence;
use super::{Checked, Checker, types};
use crate::ir::{Expression, ExpressionKind, Index};
use crate::syntax::{Diagnostic, Span, ast};
use crate::value::{Form, Type};

pub fn all_single(indexes: &[Index]) -> bool {
    indexes.iter().all(|index| matches!(index, Index::Single(_)))
}

pub fn operands(indexes: &[Index]) -> impl Iterator<Item = &Expression> {
    indexes.iter().flat_map(Index::operands)
}

/// The type of `container[indexes]`.
pub fn indexed_type(container: &Type, indexes: &[Index], span: Span) -> Checked<Type> {
    let rank = match container {
        Type::Numeric { form, .. } => form.rank(),
        Type::Tuple { .. } => 0,
    };
    let most = container.depth() + rank;
    if indexes.len() > most {
        let error = Diagnostic::error(
            span,
            match most {
                0 => format!("`{container}` cannot be indexed"),
                1 => format!("`{container}` takes one index, but here it has {}", indexes.len()),
                _ => format!(
                    "`{container}` takes at most {most} indexes, but here it has {}",
                    indexes.len()
                ),
            },
        );
        let is_tuple = matches!(container, Type::Tuple { .. });
        return Err(if is_tuple {
            error.hint("a tuple's parts are `x.1`, `x.2` and so on")
        } else {
            error
        });
    }
    let removes = |position| matches!(indexes.get(position), Some(Index::Single(_)));
    let depth = container.depth();
    let mut type_ =
        container.clone().with_depth((0..depth).filter(|&position| !removes(position)).count());
    if let Type::Numeric { form, .. } = &mut type_ {
        *form = match (*form, removes(depth), removes(depth + 1)) {
            (Form::Matrix, true, false) => Form::RowVector,
            (Form::Matrix, false, true) => Form::Vector,
            (_, true, _) => Form::Scalar,
            (form, false, _) => form,
        };
    }
    Ok(type_)
}

/// The type of `tuple.position`, counting from 1.
pub fn part_type(tuple: &Type, position: usize, span: Span) -> Checked<Type> {
    let Type::Tuple { depth: 0, parts } = tuple else {
        return Err(Diagnostic::error(
            span,
            format!("only a tuple has numbered parts, but this is `{tuple}`"),
        ));
    };
    parts.get(position.wrapping_sub(1)).cloned().ok_or_else(|| {
        Diagnostic::error(span, format!("`{tuple}` has no part {position}"))
            .hint(format!("its parts are numbered from 1 to {}", parts.len()))
    })
}

impl<'a> Checker<'a> {
    pub(super) fn indexes(&mut self, trees: &'a [ast::Index]) -> Checked<Vec<Index>> {
        trees.iter().map(|tree| self.index(tree)).collect()
    }

    fn index(&mut self, tree: &'a ast::Index) -> Checked<Index> {
        match tree {
            ast::Index::Range { first, last } => {
                let mut end = |end: &'a Option<ast::Expression>| {
                    end.as_ref().map(|end| self.integer(end, "the end of a range")).transpose()
                };
                Ok(Index::Range { first: end(first)?, last: end(last)? })
            }
            ast::Index::Value(value) => match self.expression(value)? {
                value if value.type_ == Type::INT => Ok(Index::Single(value)),
                value if value.type_ == Type::INT.with_depth(1) => Ok(Index::Multiple(value)),
                Expression { type_, span, .. } => {
                    let message = format!(
                        "an index must be an `int`, an `array[] int` or a \
                         range, but this is `{type_}`"
                    );
                    Err(Diagnostic::error(span, message)
                        .hint("declare what you index with as `int` or `array[N] int`"))
                }
            },
        }
    }

    pub(super) fn indexed(
        &mut self,
        container: &'a ast::Expression,
        indexes: &'a [ast::Index],
        span: Span,
    ) -> Checked<Expression> {
        let container = self.expression(container)?;
        let indexes = self.indexes(indexes)?;
        let type_ = indexed_type(&container.type_, &indexes, span)?;
        let dependence = self.joint(operands(&indexes).chain([&container]));
        let kind = match container.kind {
            ExpressionKind::Index { container, indexes: mut merged } if all_single(&merged) => {
                merged.extend(indexes);
                ExpressionKind::Index { container, indexes: merged }
            }
            _ => ExpressionKind::Index { container: Box::new(container), indexes },
        };
        Ok(self.make(kind, type_, dependence, span))
    }

    pub(super) fn part(
        &mut self,
        tuple: &'a ast::Expression,
        position: usize,
        span: Span,
    ) -> Checked<Expression> {
        let tuple = self.expression(tuple)?;
        let type_ = part_type(&tuple.type_, position, span)?;
        let part = position - 1;
        let dependence = match &tuple.kind {
            ExpressionKind::Tuple(parts) => self.joint([&parts[part]]),
            _ if types::is_discrete(&type_) => Dependence::default(),
            _ => Dependence { level: self.part_level(&tuple, part), varies: self.varies(&tuple) },
        };
        Ok(self.make(
            ExpressionKind::Part { tuple: Box::new(tuple), part },
            type_,
            dependence,
            span,
        ))
    }
}
