//! A `~` statement in; its density's call, and the cumulative function that truncates it, out.

use super::overload::Selected;
use super::suffix::Suffix;
use super::{Checked, Checker, removed, types};
use crate::ir::{Callee, Expression, StatementKind, Truncation};
use crate::library::signature::{Argument, Bound};
use crate::syntax::ast::{self, Name};
use crate::syntax::{Diagnostic, Span};
use crate::value::Type;

impl<'a> Checker<'a> {
    pub(super) fn tilde(
        &mut self,
        variate: &'a ast::Expression,
        distribution: &Name,
        arguments: &'a [ast::Expression],
        truncation: Option<&'a ast::Truncation>,
        span: Span,
    ) -> Checked<StatementKind> {
        let family = &distribution.text;
        self.require_target_access("`~`", span)?;
        if Suffix::of(family) == Suffix::Density
            || family.ends_with("_cdf")
            || family.ends_with("_ccdf")
        {
            let (bare, suffix) = family.rsplit_once('_').unwrap_or_default();
            return Err(Diagnostic::error(
                distribution.span,
                format!("a distribution after `~` is named without `_{suffix}`"),
            )
            .hint(format!("write `~ {bare}(...)`, or `target += {family}(y | ...)`")));
        }
        let names = ["lpmf", "lpdf", "log"].map(|suffix| format!("{family}_{suffix}"));
        let names: Vec<&str> =
            names.iter().map(String::as_str).filter(|name| self.is_function(name)).collect();
        if names.is_empty() {
            return Err(self.unknown_distribution(distribution));
        }
        let operands = self.operands(&names, std::iter::once(variate).chain(arguments))?;
        let Some(selected) =
            self.select_real(&names, &self.describe(&operands), distribution.span)?
        else {
            return Err(self.density_mismatch(&names, &operands, distribution));
        };
        self.mention(selected.callee, removed::Mention::Family(distribution.span));
        let call = self.bind(&selected, operands, true);
        let truncation = match truncation {
            Some(tree) => self.truncation(tree, distribution, &call.arguments)?,
            None => None,
        };
        Ok(StatementKind::Tilde { density: self.call_value(call, Type::REAL, span), truncation })
    }

    /// The first of `names` that takes these arguments and returns a real.
    fn select_real(
        &mut self,
        names: &[&str],
        arguments: &[Argument],
        span: Span,
    ) -> Checked<Option<Selected>> {
        for name in names {
            if let Some(selected) = self.select(name, arguments, span)?
                && selected.result == Some(Type::REAL)
            {
                if let (true, Callee::User(index)) = (name.ends_with("_log"), selected.callee) {
                    self.notes.misnamed(index, removed::Form::LogSuffix, span);
                }
                return Ok(Some(selected));
            }
        }
        Ok(None)
    }

    /// `arguments` are those of the density, the variate first.
    fn truncation(
        &mut self,
        tree: &'a ast::Truncation,
        distribution: &Name,
        arguments: &[Expression],
    ) -> Checked<Option<Box<Truncation>>> {
        let lower = tree.lower.as_ref().map(|bound| self.truncation_bound(bound)).transpose()?;
        let upper = tree.upper.as_ref().map(|bound| self.truncation_bound(bound)).transpose()?;
        let bounds: Vec<&Expression> = lower.iter().chain(&upper).collect();
        if bounds.is_empty() {
            return Ok(None);
        }
        let bound_type = if bounds.iter().all(|bound| bound.type_ == Type::INT) {
            Type::INT
        } else {
            Type::REAL
        };
        let at = Argument::value(&bound_type, !self.joint(bounds.iter().copied()).varies);
        let describe = |elementwise: bool| {
            let rest = arguments.iter().skip(1).map(|argument| {
                let element = types::element(&argument.type_).filter(|_| elementwise);
                Argument::value(element.as_ref().unwrap_or(&argument.type_), !self.varies(argument))
            });
            std::iter::once(at.clone()).chain(rest).collect::<Vec<_>>()
        };
        let (whole, elements) = (describe(false), describe(true));
        let lower_tail = self.cumulative(distribution, ["lcdf", "cdf_log"], &whole, tree.span)?;
        let upper_tail = self.cumulative(distribution, ["lccdf", "ccdf_log"], &whole, tree.span)?;
        let mut selected = if upper.is_some() { lower_tail } else { upper_tail };
        let mut elementwise = false;
        if bounds.len() == 2
            && arguments.iter().skip(1).any(|argument| types::element(&argument.type_).is_some())
            && let Ok(each) =
                self.cumulative(distribution, ["lcdf", "cdf_log"], &elements, tree.span)
        {
            (selected, elementwise) = (each, true);
        }
        self.mention(selected.callee, removed::Mention::Implied);
        let types = selected.arguments.into_iter().filter_map(|bound| match bound {
            Bound::Value(type_) => Some(type_),
            Bound::Function(_) => None,
        });
        let types: Vec<Type> = types.collect();
        let [lower, upper] =
            [lower, upper].map(|bound| bound.map(|bound| self.promote(bound, &types[0])));
        Ok(Some(Box::new(Truncation {
            lower,
            upper,
            cumulative: selected.callee,
            types,
            elementwise,
        })))
    }

    fn truncation_bound(&mut self, tree: &'a ast::Expression) -> Checked<Expression> {
        match self.expression(tree)? {
            bound if types::is_int_or_real(&bound.type_) => Ok(bound),
            bound => Err(Diagnostic::error(
                bound.span,
                format!("a truncation bound must be a scalar, but this is `{}`", bound.type_),
            )),
        }
    }

    /// One of the distribution's log cumulative functions, under today's suffix or the removed one.
    fn cumulative(
        &mut self,
        distribution: &Name,
        suffixes: [&str; 2],
        arguments: &[Argument],
        span: Span,
    ) -> Checked<Selected> {
        let family = &distribution.text;
        let [name, old_name] = suffixes.map(|suffix| format!("{family}_{suffix}"));
        self.select_real(&[&name, &old_name], arguments, span)?.ok_or_else(|| {
            let (problem, hint) = match self.is_function(&name) {
                true => (
                    format!("`{name}` does not take these bounds and arguments"),
                    "the bounds of a discrete distribution are integers",
                ),
                false => (
                    format!("there is no `{name}`"),
                    "truncation needs both an `_lcdf` and an `_lccdf` function",
                ),
            };
            Diagnostic::error(span, format!("`{family}` cannot be truncated here: {problem}"))
                .hint(hint)
        })
    }
}
