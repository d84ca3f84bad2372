//! The grammar's flat runs of terms and operators in, expression trees with Stan's precedence out.

use super::{Builder, Children, Node, Result, name, span_of, unexpected};
use crate::syntax::ast::{BinaryOperator, Expression, ExpressionKind, Index, PrefixOperator};
use crate::syntax::{Diagnostic, MOST_OPERATORS, Rule, Span};

impl Builder<'_> {
    pub(super) fn expression(&mut self, node: Node) -> Result<Expression> {
        let outer = self.operators;
        let is_operator = |child: &Node| {
            use Rule::*;
            matches!(
                child.as_rule(),
                arithmetic_operator
                    | logical_operator
                    | prefix_operator
                    | indexes
                    | transpose
                    | part
            )
        };
        self.operators += node.clone().into_inner().filter(is_operator).count();
        if self.operators > MOST_OPERATORS {
            let start = node.as_span().start();
            let message = format!("this expression has more than {MOST_OPERATORS} operators");
            return Err(Diagnostic::error(Span::new(start, start + 1), message)
                .hint("split it into several statements, or use a loop or `sum`"));
        }
        let mut children = Children::of(node);
        let mut expression = self.binary(&mut children, 0)?;
        if let Some(arms) = children.optional(Rule::conditional) {
            let mut arms = Children::of(arms);
            let then = Box::new(self.expression(arms.required()?)?);
            let otherwise = Box::new(self.expression(arms.required()?)?);
            let kind =
                ExpressionKind::Conditional { condition: Box::new(expression), then, otherwise };
            expression = Expression { kind, span: children.span };
        }
        self.operators = outer;
        Ok(expression)
    }

    pub(super) fn optional_expression(
        &mut self,
        children: &mut Children,
    ) -> Result<Option<Expression>> {
        children.optional(Rule::expression).map(|node| self.expression(node)).transpose()
    }

    pub(super) fn expressions(&mut self, node: Node) -> Result<Vec<Expression>> {
        let values = node.into_inner().filter(|child| child.as_rule() == Rule::expression);
        values.map(|value| self.expression(value)).collect()
    }

    /// A call's arguments, and whether they have a `|`.
    pub(super) fn arguments(&mut self, node: Node) -> Result<(Vec<Expression>, bool)> {
        let bar =
            node.clone().into_inner().nth(1).is_some_and(|second| second.as_rule() == Rule::bar);
        Ok((self.expressions(node)?, bar))
    }

    /// Precedence climbing: takes operators that bind at least as tightly as `loosest`.
    fn binary(&mut self, children: &mut Children, loosest: u8) -> Result<Expression> {
        let mut left = self.term(children)?;
        while let Some(operator) = (children.front.as_ref())
            .and_then(|next| BinaryOperator::from_word(next.as_str()))
            .filter(|operator| operator.precedence() >= loosest)
        {
            children.next();
            let tighter = (operator.precedence() + 1).min(BinaryOperator::POWER_PRECEDENCE);
            let right = self.binary(children, tighter)?;
            let span = left.span.to(right.span);
            left = Expression {
                kind: ExpressionKind::Binary(operator, Box::new(left), Box::new(right)),
                span,
            };
        }
        Ok(left)
    }

    fn term(&mut self, children: &mut Children) -> Result<Expression> {
        let first = children.required()?;
        let start = span_of(&first);
        if first.as_rule() == Rule::prefix_operator {
            let operator =
                PrefixOperator::from_word(first.as_str()).ok_or_else(|| unexpected(start))?;
            let operand = self.binary(children, BinaryOperator::POWER_PRECEDENCE)?;
            let span = start.to(operand.span);
            return Ok(Expression {
                kind: ExpressionKind::Prefix(operator, Box::new(operand)),
                span,
            });
        }
        let mut term = match children.optional(Rule::arguments) {
            Some(list) => self.call(&first, list)?,
            None => Expression { kind: self.primary(first)?, span: start },
        };
        while let Some(postfix) = [Rule::indexes, Rule::transpose, Rule::part]
            .into_iter()
            .find_map(|rule| children.optional(rule))
        {
            let span = start.to(span_of(&postfix));
            term = Expression { kind: self.postfix(Box::new(term), postfix)?, span };
        }
        Ok(term)
    }

    fn call(&mut self, callee: &Node, list: Node) -> Result<Expression> {
        let span = span_of(callee).to(span_of(&list));
        let (arguments, bar) = self.arguments(list)?;
        let kind = match callee.as_str() {
            "target" if arguments.is_empty() => ExpressionKind::Target,
            _ => ExpressionKind::Call { name: name(callee)?, arguments, bar },
        };
        Ok(Expression { kind, span })
    }

    fn primary(&mut self, node: Node) -> Result<ExpressionKind> {
        Ok(match node.as_rule() {
            Rule::identifier => ExpressionKind::Variable(name(&node)?),
            Rule::number => match node.as_str() {
                text if text.ends_with('i') => {
                    ExpressionKind::Imaginary(text.trim_end_matches('i').into())
                }
                text if text.contains(['.', 'e', 'E']) => ExpressionKind::Real(text.into()),
                text => ExpressionKind::Int(text.into()),
            },
            Rule::row_vector => ExpressionKind::RowVector(self.expressions(node)?),
            Rule::array => ExpressionKind::Array(self.expressions(node)?),
            _ if node.clone().into_inner().len() > 1 => {
                ExpressionKind::Tuple(self.expressions(node)?)
            }
            _ => ExpressionKind::Parenthesised(Box::new(
                self.expression(Children::of(node).required()?)?,
            )),
        })
    }

    fn postfix(&mut self, operand: Box<Expression>, node: Node) -> Result<ExpressionKind> {
        Ok(match node.as_rule() {
            Rule::transpose => ExpressionKind::Transpose(operand),
            Rule::part => {
                let position = node.as_str()[1..].replace('_', "").parse();
                let too_large =
                    |_| Diagnostic::error(span_of(&node), "no tuple has this many parts");
                ExpressionKind::Part { tuple: operand, position: position.map_err(too_large)? }
            }
            _ => {
                let indexes = node.into_inner().map(|index| self.index(index));
                ExpressionKind::Index {
                    container: operand,
                    indexes: indexes.collect::<Result<_>>()?,
                }
            }
        })
    }

    fn index(&mut self, node: Node) -> Result<Index> {
        let mut children = Children::of(node);
        Ok(match (self.optional_expression(&mut children)?, children.optional(Rule::colon)) {
            (Some(value), None) => Index::Value(value),
            (first, _) => Index::Range { first, last: self.optional_expression(&mut children)? },
        })
    }
}
