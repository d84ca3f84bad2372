//! Statements in, typed statements out: blocks, control flow and increments.

use super::scope::Role;
use super::{Checked, Checker, Context, types};
use crate::ir::{Expression, Level, Printable, Slot, Statement, StatementKind};
use crate::syntax::ast::{self, BinaryOperator, BlockKind, MessageKind, Name};
use crate::syntax::format::Old;
use crate::syntax::{Diagnostic, Span};
use crate::value::{Scalar, Type};

impl<'a> Checker<'a> {
    /// A block whose own variables stay in scope after it.
    pub(super) fn top_block(
        &mut self,
        block: BlockKind,
        trees: &'a [ast::Statement],
    ) -> Checked<Vec<Statement>> {
        self.context = Context::of(block);
        self.statements(trees, Role::Global)
    }

    pub(super) fn local_block(&mut self, trees: &'a [ast::Statement]) -> Checked<Vec<Statement>> {
        self.scoped(|checker| checker.statements(trees, Role::Local))
    }

    /// The body of a branch or a loop, without its braces.
    fn body(&mut self, tree: &'a ast::Statement) -> Checked<Vec<Statement>> {
        match &tree.kind {
            ast::StatementKind::Block(trees) => self.local_block(trees),
            _ => self.local_block(std::slice::from_ref(tree)),
        }
    }

    fn loop_body(&mut self, tree: &'a ast::Statement) -> Checked<Vec<Statement>> {
        let outer = std::mem::replace(&mut self.context.in_loop, true);
        let body = self.body(tree);
        self.context.in_loop = outer;
        body
    }

    fn loop_over(
        &mut self,
        variable: &'a Name,
        type_: Type,
        level: Level,
        tree: &'a ast::Statement,
    ) -> Checked<(Slot, Vec<Statement>)> {
        self.scoped(|checker| {
            let slot = checker.declare(variable, type_, Role::LoopVariable, level)?;
            Ok((slot, checker.loop_body(tree)?))
        })
    }

    /// `role` is that of the variables declared directly among `trees`.
    fn statements(&mut self, trees: &'a [ast::Statement], role: Role) -> Checked<Vec<Statement>> {
        let mut statements = Vec::with_capacity(trees.len());
        for tree in trees {
            self.statement(tree, role, &mut statements)?;
        }
        Ok(statements)
    }

    fn statement(
        &mut self,
        tree: &'a ast::Statement,
        role: Role,
        statements: &mut Vec<Statement>,
    ) -> Checked<()> {
        use ast::StatementKind as Tree;
        let span = tree.span;
        let kind = match &tree.kind {
            Tree::Empty => return Ok(()),
            Tree::Declaration { type_, variables } => {
                for variable in variables {
                    let declaration = Box::new(self.declaration(type_, variable, role, span)?);
                    statements.push(Statement { kind: StatementKind::Declare(declaration), span });
                }
                return Ok(());
            }
            Tree::Assignment { target, operator, value } => {
                self.assignment(target, *operator, value)?
            }
            Tree::IncrementTarget(value) => self.increment_target(value, span)?,
            Tree::IncrementJacobian(value) => self.increment_jacobian(value, span)?,
            Tree::Tilde { variate, distribution, arguments, truncation } => {
                self.tilde(variate, distribution, arguments, truncation.as_deref(), span)?
            }
            Tree::Call { name, arguments } => self.call_statement(name, arguments, span)?,
            Tree::If { condition, then, otherwise } => StatementKind::If {
                condition: self.condition(condition, "a condition")?,
                then: self.body(then)?,
                otherwise: otherwise.as_ref().map_or(Ok(Vec::new()), |tree| self.body(tree))?,
            },
            Tree::While { condition, body } => StatementKind::While {
                condition: self.condition(condition, "a condition")?,
                body: self.loop_body(body)?,
            },
            Tree::For { variable, first, last, body } => {
                let first = self.integer(first, "the start of a loop")?;
                let last = self.integer(last, "the end of a loop")?;
                let (slot, body) = self.loop_over(variable, Type::INT, Level::DATA, body)?;
                StatementKind::For { slot, first, last, body }
            }
            Tree::ForEach { variable, container, body } => {
                self.for_each(variable, container, body)?
            }
            Tree::Block(body) => StatementKind::Block(self.local_block(body)?),
            Tree::Profile { name, body } => {
                let number = *self.profile_numbers.entry(name).or_insert_with(|| {
                    self.profiles.push(name.clone());
                    self.profiles.len() - 1
                });
                StatementKind::Profile { name: name.clone(), number, body: self.local_block(body)? }
            }
            Tree::Message { kind, items } => self.message(*kind, items)?,
            Tree::Return(value) => StatementKind::Return(self.returned(value.as_ref(), span)?),
            Tree::Break if self.context.in_loop => StatementKind::Break,
            Tree::Continue if self.context.in_loop => StatementKind::Continue,
            Tree::Break | Tree::Continue => {
                return Err(Diagnostic::error(
                    span,
                    "`break` and `continue` can be used only inside a loop",
                ));
            }
        };
        statements.push(Statement { kind, span });
        Ok(())
    }

    fn for_each(
        &mut self,
        variable: &'a Name,
        container: &'a ast::Expression,
        body: &'a ast::Statement,
    ) -> Checked<StatementKind> {
        let container = self.expression(container)?;
        let element = types::element(&container.type_).ok_or_else(|| {
            let message = format!(
                "a loop runs over a range, an array, or a real vector or matrix, but this is `{}`",
                container.type_
            );
            Diagnostic::error(container.span, message)
                .hint(format!("to count, write `for ({} in 1:N)`", variable.text))
        })?;
        let level = self.cast(self.varies(&container)).level;
        let (slot, body) = self.loop_over(variable, element, level, body)?;
        Ok(StatementKind::ForEach { slot, container, body })
    }

    fn message(
        &mut self,
        kind: MessageKind,
        items: &'a [ast::Printable],
    ) -> Checked<StatementKind> {
        let items = items.iter().map(|item| match item {
            ast::Printable::Text(text) => Ok(Printable::Text(text.clone())),
            ast::Printable::Value(value) => self.expression(value).map(Printable::Value),
        });
        let items = items.collect::<Checked<_>>()?;
        Ok(match kind {
            MessageKind::Print => StatementKind::Print(items),
            MessageKind::Reject => StatementKind::Reject(items),
            MessageKind::FatalError => StatementKind::FatalError(items),
        })
    }

    fn returned(
        &mut self,
        tree: Option<&'a ast::Expression>,
        span: Span,
    ) -> Checked<Option<Expression>> {
        let Some(function) = self.context.function else {
            return Err(Diagnostic::error(span, "`return` can be used only inside a function"));
        };
        let signature = self.functions.signature(function);
        let name = signature.name;
        match (tree, signature.result.clone()) {
            (None, None) => Ok(None),
            (Some(tree), Some(type_)) => {
                let value = self.expression(tree)?;
                self.convert(value, &type_, |found| {
                    format!("`{name}` returns `{type_}`, but this is `{found}`")
                })
                .map(Some)
            }
            (None, Some(type_)) => Err(Diagnostic::error(
                span,
                format!("`{name}` must return a value of type `{type_}`"),
            )),
            (Some(tree), None) => Err(Diagnostic::error(
                tree.span,
                format!("`{name}` is `void`, so it cannot return a value"),
            )),
        }
    }

    pub(super) fn increment_target(
        &mut self,
        value: &'a ast::Expression,
        span: Span,
    ) -> Checked<StatementKind> {
        self.require_target_access("`target +=`", span)?;
        self.increment(value).map(StatementKind::IncrementTarget)
    }

    fn increment_jacobian(
        &mut self,
        value: &'a ast::Expression,
        span: Span,
    ) -> Checked<StatementKind> {
        const WORD: &str = "jacobian";
        if self.scope.get(WORD).is_some() {
            let name = Name {
                text: WORD.into(),
                span: Span { end: span.start + WORD.len() as u32, ..span },
            };
            self.notes.mark(span, Old::JacobianVariable);
            let place = self.whole_variable(&name)?;
            return self.compound(place, BinaryOperator::Add, value);
        }
        self.require_jacobian_access("`jacobian +=`", span)?;
        self.increment(value).map(StatementKind::IncrementJacobian)
    }

    fn increment(&mut self, tree: &'a ast::Expression) -> Checked<Expression> {
        let value = self.expression(tree)?;
        if !matches!(value.type_, Type::Numeric { scalar: Scalar::Int | Scalar::Real, .. }) {
            let message = format!(
                "only reals and containers of them can be added to a log density, but this is `{}`",
                value.type_
            );
            return Err(Diagnostic::error(value.span, message));
        }
        let type_ = types::at_least_real(&value.type_);
        Ok(self.promote(value, &type_))
    }
}
