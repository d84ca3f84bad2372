//! Calls in, resolved calls out: the `|` notation, removed names, and where each suffix may appear.

use super::expression::Dependence;
use super::function::{self, Suffix};
use super::overload::{Operand, callable_rows};
use super::{Checked, Checker, removed, types};
use crate::ir::{Call, Callee, Expression, ExpressionKind, Index, Part, StatementKind};
use crate::syntax::ast::{self, BlockKind, Name};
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
        let mut callee = &*function::normalised(text);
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
        let unnormalised = function::is_unnormalised(text) || Suffix::of(text) == Suffix::Target;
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

    fn unknown_function(&self, name: &Name) -> Diagnostic {
        let Name { text, span } = name;
        if let Some(variable) = self.scope.get(text) {
            return Diagnostic::error(*span, format!("`{text}` is a variable, not a function"))
                .label(variable.span, "declared here")
                .hint("index with square brackets, and multiply with `*`");
        }
        let (family, suffix) = text.rsplit_once('_').unwrap_or((text, ""));
        let density = |family: &str| {
            ["lpdf", "lpmf"]
                .into_iter()
                .find(|suffix| self.is_function(&format!("{family}_{suffix}")))
        };
        let hint = match (suffix, density(family), density(text)) {
            ("lpdf" | "lupdf", Some(_), _) => Some(format!(
                "`{family}` is discrete: write `{family}_{}`",
                suffix.replace('d', "m")
            )),
            ("lpmf" | "lupmf", Some(_), _) => Some(format!(
                "`{family}` is continuous: write `{family}_{}`",
                suffix.replace('m', "d")
            )),
            ("cdf" | "lcdf" | "lccdf" | "rng", Some(_), _) => {
                Some(format!("the distribution `{family}` has no `_{suffix}` function"))
            }
            (_, _, Some(suffix)) => Some(format!(
                "use this distribution after `~`, or call `{text}_{suffix}` or `{text}_rng`"
            )),
            _ => self.nearest_function(text).map(|guess| format!("did you mean `{guess}`?")),
        };
        Diagnostic { hint, ..Diagnostic::error(*span, format!("there is no function `{text}`")) }
    }

    fn check_bar(&mut self, name: &Name, argument_count: usize, bar: bool) -> Checked<()> {
        let Name { text, span } = name;
        match (function::is_conditional(text), bar) {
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

    fn check_placement(&mut self, name: &Name, callee: Callee) -> Checked<()> {
        let Name { text, span } = name;
        let block = self.context.block;
        match Suffix::of(text) {
            Suffix::Plain => Ok(()),
            Suffix::Density => self.check_unnormalised(name),
            Suffix::Target if block == BlockKind::TransformedParameters => Ok(()),
            Suffix::Target => self.require_target_access(&format!("`{text}`"), *span),
            Suffix::Jacobian => {
                let placed = self.require_jacobian_access(&format!("`{text}`"), *span);
                match (placed, callee) {
                    (Err(error), Callee::User(index)) => {
                        self.functions.stray_jacobian_calls.push((index, error));
                        Ok(())
                    }
                    (placed, _) => placed,
                }
            }
            Suffix::Random if self.context.in_fixed_size => {
                Err(Diagnostic::error(*span, "the size of a block's own variable cannot be random")
                    .hint("draw the size into a variable in `transformed data` first"))
            }
            Suffix::Random
                if matches!(block, BlockKind::TransformedData | BlockKind::GeneratedQuantities)
                    || self.is_in(Suffix::Random) =>
            {
                Ok(())
            }
            Suffix::Random => Err(self.misplaced(&format!("`{text}`"), *span).hint(
                "random draws belong in `transformed data`, `generated \
                 quantities` and functions that end in `_rng`",
            )),
        }
    }

    /// A `_jacobian` function that adjusts nothing dates from before the suffix had a meaning, and
    /// may be called anywhere. That is known only when all the functions have been checked.
    pub(super) fn check_jacobian_calls(&mut self) -> Checked<()> {
        for (index, error) in std::mem::take(&mut self.functions.stray_jacobian_calls) {
            let signature = self.functions.signature(index);
            if signature.adjusts_jacobian {
                return Err(error);
            }
            self.notes.misnamed(index, removed::Form::PlainJacobianName, signature.span);
        }
        Ok(())
    }

    pub(super) fn check_unnormalised(&mut self, name: &Name) -> Checked<()> {
        let is_allowed = self.context.block == BlockKind::Model || self.is_in(Suffix::Density);
        if is_allowed || !function::is_unnormalised(&name.text) {
            return Ok(());
        }
        if let Some(index) = self.context.function
            && let enclosing = self.functions.signature(index)
            && enclosing.name.ends_with("_log")
        {
            self.notes.misnamed(index, removed::Form::LogSuffix, enclosing.span);
            return Ok(());
        }
        Err(self.misplaced(&format!("`{}`", name.text), name.span).hint(format!(
            "constants can be dropped only in `model` and in \
             `_lpdf` and `_lpmf` functions; write `{}`",
            function::normalised(&name.text)
        )))
    }

    pub(super) fn require_target_access(&self, what: &str, span: Span) -> Checked<()> {
        if self.context.block == BlockKind::Model || self.is_in(Suffix::Target) {
            return Ok(());
        }
        Err(self
            .misplaced(what, span)
            .hint("the log density belongs to `model` and to functions that end in `_lp`"))
    }

    pub(super) fn require_jacobian_access(&mut self, what: &str, span: Span) -> Checked<()> {
        match self.context.function {
            Some(index) if self.is_in(Suffix::Jacobian) => self.functions.mark_adjusting(index),
            _ if self.context.block == BlockKind::TransformedParameters => {}
            _ => {
                return Err(self.misplaced(what, span).hint(
                    "a Jacobian is adjusted in `transformed parameters` and \
                     in functions that end in `_jacobian`",
                ));
            }
        }
        Ok(())
    }

    fn misplaced(&self, what: &str, span: Span) -> Diagnostic {
        Diagnostic::error(
            span,
            match self.function_name() {
                Some(function) => format!("{what} cannot be used in the function `{function}`"),
                None => {
                    format!("{what} cannot be used in the `{}` block", self.context.block.word())
                }
            },
        )
    }

    fn function_name(&self) -> Option<&'a str> {
        self.context.function.map(|index| self.functions.signature(index).name)
    }

    /// Whether the enclosing function has this suffix.
    fn is_in(&self, suffix: Suffix) -> bool {
        self.function_name().is_some_and(|name| Suffix::of(name) == suffix)
    }
}
