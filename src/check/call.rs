//! Calls in, resolved calls out: the `|` notation, and the names that Stan has removed.

use super::expression::Dependence;
use super::overload::{Operand, callable_rows};
use super::suffix::{self, Suffix};
use super::{Checked, Checker, removed, types};
use crate::ir::{Call, Callee, Expression, ExpressionKind, Index, Part, StatementKind};
use crate::syntax::ast::{self, Name};
use crate::syntax::format::Old;
use crate::syntax::{Diagnostic, Span};
use crate::value::Type;

impl<'a> Checker<'a> {
    pub(super) fn call_expression(
        &mut self,
        name: &Name,
        trees: &'a [ast::Expression],
        bar: bool,
        span: Span,
    ) -> Checked<Expression> {
        match (name.text.as_str(), trees) {
            _ if bar || self.is_function(&name.text) => {}
            ("get_lp", []) => {
                self.notes.rename(removed::Form::GetLp, name.span, "target");
                return self.target_value(span);
            }
            ("if_else", [condition, then, otherwise]) => {
                self.notes.add(removed::Form::IfElse, name.span);
                self.notes.mark(span, Old::Choice);
                let choice = self.conditional(condition, then, otherwise, span)?;
                return Ok(self.with_both_arms(choice));
            }
            _ => {}
        }
        let (call, result) = self.call(name, trees)?;
        self.check_bar(name, trees.len(), bar)?;
        let type_ = result.ok_or_else(|| {
            Diagnostic::error(span, format!("`{}` is `void`, so it has no value to use", name.text))
        })?;
        Ok(self.call_value(call, type_, span))
    }

    /// `if_else` is a function, so both its arms run. That shows when one calls a user's function,
    /// which may add to the target, print or reject: `c ? a : b` then becomes `{a, b}[c ? 1 : 2]`.
    fn with_both_arms(&mut self, choice: Expression) -> Expression {
        let mut calls_user = false;
        choice.walk(&mut |part| {
            if let Part::Expression(Expression { kind: ExpressionKind::Call(call), .. }) = part {
                calls_user |= matches!(call.callee, Callee::User(_));
            }
        });
        match choice.kind {
            ExpressionKind::Conditional { condition, then, otherwise }
                if calls_user && types::is_int_or_real(&choice.type_) =>
            {
                self.notes.mark(choice.span, Old::EagerChoice);
                let mut make =
                    |kind, type_| self.make(kind, type_, Default::default(), choice.span);
                let arms = ExpressionKind::Array(vec![*then, *otherwise]);
                let container = Box::new(make(arms, choice.type_.clone().with_depth(1)));
                let [then, otherwise] =
                    [1, 2].map(|position| Box::new(make(ExpressionKind::Int(position), Type::INT)));
                let position =
                    make(ExpressionKind::Conditional { condition, then, otherwise }, Type::INT);
                let indexes = vec![Index::Single(position)];
                Expression { kind: ExpressionKind::Index { container, indexes }, ..choice }
            }
            _ => choice,
        }
    }

    pub(super) fn call_statement(
        &mut self,
        name: &Name,
        trees: &'a [ast::Expression],
        span: Span,
    ) -> Checked<StatementKind> {
        if let ("increment_log_prob", [value]) = (name.text.as_str(), trees)
            && !self.is_function(&name.text)
        {
            self.notes.add(removed::Form::IncrementLogProb, name.span);
            self.notes.mark(span, Old::Increment);
            return self.increment_target(value, span);
        }
        let (call, None) = self.call(name, trees)? else {
            return Err(Diagnostic::error(
                span,
                format!("the value that `{}` returns is not used", name.text),
            )
            .hint(
                "assign it to a variable, or add it with `target +=`; \
                 only a `void` function is a statement",
            ));
        };
        Ok(StatementKind::Call(call))
    }

    pub(super) fn call_value(&mut self, call: Call, type_: Type, span: Span) -> Expression {
        let Dependence { mut level, varies } = self.joint(&call.arguments);
        if let Callee::User(index) = call.callee {
            let pairs = call.arguments.iter().zip(&self.functions.signature(index).parameters);
            level = self
                .joint(
                    pairs
                        .filter(|(_, parameter)| !parameter.data_only)
                        .map(|(argument, _)| argument),
                )
                .level;
        }
        let dependence = Dependence { level, varies: varies && !types::is_discrete(&type_) };
        self.make(ExpressionKind::Call(call), type_, dependence, span)
    }

    fn call(&mut self, name: &Name, trees: &'a [ast::Expression]) -> Checked<(Call, Option<Type>)> {
        let Name { text, span } = name;
        let mut callee = &*suffix::normalised(text);
        let renamed = removed::current_name(text);
        let is_hidden = self.scope.get(text).is_some() && callable_rows(callee).next().is_none();
        if renamed.is_none() && (is_hidden || !self.is_function(callee)) {
            return Err(self.unknown_function(name));
        }
        let mut operands = self.operands(&[callee], trees)?;
        let mut selected = self.select(callee, &self.describe(&operands), *span)?;
        if let Some((today, form)) = renamed
            && selected.is_none()
        {
            self.notes.rename(form, *span, today);
            operands = operands.into_iter().map(|operand| self.update(text, operand)).collect();
            callee = today;
            selected = self.select(callee, &self.describe(&operands), *span)?;
        }
        let selected = selected.ok_or_else(|| self.mismatch(callee, &operands, *span))?;
        self.check_placement(name, selected.callee)?;
        self.mention(selected.callee, removed::Mention::Name(*span));
        let unnormalised = suffix::is_unnormalised(text) || Suffix::of(text) == Suffix::Target;
        Ok((self.bind(&selected, operands, unnormalised), selected.result))
    }

    pub(super) fn mention(&mut self, callee: Callee, mention: removed::Mention) {
        if let Callee::User(index) = callee {
            self.notes.mention(index, mention);
        }
    }

    /// An argument of the removed function `old`, as today's function must receive it.
    fn update(&mut self, old: &str, operand: Operand<'a>) -> Operand<'a> {
        let Operand::Value(value) = operand else { return operand };
        Operand::Value(match old {
            // `abs` would keep an integer an integer.
            "fabs" if types::is_discrete(&value.type_) => {
                let old = if value.type_ == Type::INT { Old::Integer } else { Old::Integers };
                self.notes.mark(value.span, old);
                let type_ = types::at_least_real(&value.type_);
                self.promote(value, &type_)
            }
            // Points could be row vectors, which are stored just as vectors are.
            "cov_exp_quad" if value.type_ == Type::ROW_VECTOR.with_depth(1) => {
                self.notes.mark(value.span, Old::RowVectors);
                Expression { type_: Type::VECTOR.with_depth(1), ..value }
            }
            _ => value,
        })
    }

    fn check_bar(&mut self, name: &Name, argument_count: usize, bar: bool) -> Checked<()> {
        let Name { text, span } = name;
        match (suffix::is_conditional(text), bar) {
            (false, true) => Err(Diagnostic::error(
                *span,
                format!("`{text}` takes commas between its arguments, not `|`"),
            )
            .hint(
                "`|` is for functions that end in `_lpdf`, `_lpmf`, \
                 `_lupdf`, `_lupmf`, `_cdf`, `_lcdf` or `_lccdf`",
            )),
            (true, false) if argument_count > 1 && text.ends_with("_cdf") => {
                self.notes.add(removed::Form::CdfWithoutBar, *span);
                Ok(())
            }
            (true, false) if argument_count != 1 => Err(Diagnostic::error(
                *span,
                format!("`{text}` needs `|` after its first argument"),
            )
            .hint(format!("write `{text}(y | ...)`"))),
            _ => Ok(()),
        }
    }
}
