//! A name and its arguments in; the one overload they select, from the user's functions and the
//! library's rows together, out.

use rustc_hash::FxHashMap;

use super::expression::Dependence;
use super::operator::OPERATOR_ONLY;
use super::suffix::{self, Suffix};
use super::{Checked, Checker, limits, removed, types};
use crate::ir::{Call, Callee, Expression, ExpressionKind};
use crate::library::signature::{Argument, Bound, Callback, Match, Rules};
use crate::library::{self, Row};
use crate::syntax::ast::{self, Name};
use crate::syntax::{Diagnostic, Span};
use crate::value::Type;

/// The parsed rules of the rows that the program has named, by their text.
#[derive(Default)]
pub struct RuleCache(FxHashMap<&'static str, Rules>);

impl RuleCache {
    pub fn of(&mut self, row: &'static Row, span: Span) -> Checked<&Rules> {
        if !self.0.contains_key(row.rules) {
            let rules = Rules::parse(row.rules).map_err(|problem| {
                Diagnostic::error(
                    span,
                    format!("a bug in stannic's signatures for `{}`: {problem}", row.name),
                )
            })?;
            self.0.insert(row.rules, rules);
        }
        Ok(&self.0[row.rules])
    }
}

/// An argument that is checked, but not yet matched to a signature.
pub enum Operand<'a> {
    Value(Expression),
    /// The name of a user's function.
    Function(&'a Name),
}

/// The overload that a call selects.
pub struct Selected {
    pub callee: Callee,
    pub arguments: Vec<Bound>,
    /// `None` for `void`.
    pub result: Option<Type>,
}

/// The rows that a program can call by this name.
pub fn callable_rows(name: &str) -> impl Iterator<Item = &'static Row> {
    library::find(name).filter(|row| !OPERATOR_ONLY.contains(&row.name))
}

impl<'a> Checker<'a> {
    pub(super) fn is_function(&self, name: &str) -> bool {
        !self.functions.overloads(name).is_empty() || callable_rows(name).next().is_some()
    }

    /// Checks the arguments of a call to any of `names`. Only a higher-order one takes functions.
    pub(super) fn operands(
        &mut self,
        names: &[&str],
        trees: impl IntoIterator<Item = &'a ast::Expression>,
    ) -> Checked<Vec<Operand<'a>>> {
        let mut operands = Vec::new();
        for tree in trees {
            limits::check_count(operands.len() + 1, "a call", "arguments", tree.span)?;
            operands.push(match &tree.kind {
                ast::ExpressionKind::Variable(name) if self.is_passed_function(names, name)? => {
                    self.check_unnormalised(name)?;
                    Operand::Function(name)
                }
                _ => Operand::Value(self.expression(tree)?),
            });
        }
        Ok(operands)
    }

    fn is_passed_function(&mut self, callees: &[&str], name: &Name) -> Checked<bool> {
        if self.scope.get(&name.text).is_none()
            && !self.functions.overloads(&suffix::normalised(&name.text)).is_empty()
        {
            for row in callees.iter().flat_map(|callee| callable_rows(callee)) {
                if self.rules.of(row, name.span)?.is_higher_order() {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }

    pub(super) fn describe(&self, operands: &[Operand]) -> Vec<Argument> {
        let describe = |operand: &Operand| match operand {
            Operand::Value(value) => self.describe_value(value),
            Operand::Function(name) => Argument::Function(self.callbacks(name)),
        };
        operands.iter().map(describe).collect()
    }

    fn describe_value(&self, value: &Expression) -> Argument {
        let data = !self.varies(value);
        match (&value.kind, &value.type_) {
            (ExpressionKind::Tuple(parts), _) => {
                Argument::Tuple(parts.iter().map(|part| self.describe_value(part)).collect())
            }
            (_, Type::Tuple { depth: 0, parts }) => Argument::Tuple(
                parts
                    .iter()
                    .map(|part| Argument::value(part, data || types::is_discrete(part)))
                    .collect(),
            ),
            (_, type_) => Argument::value(type_, data),
        }
    }

    /// The overloads that can be passed: those with a result and no effects.
    fn callbacks(&self, name: &Name) -> Vec<Callback> {
        let suffix = Suffix::of(&name.text);
        let callback = |&index: &usize| {
            let signature = self.functions.signature(index);
            let result = signature
                .result
                .clone()
                .filter(|_| matches!(suffix, Suffix::Plain | Suffix::Density))?;
            Some(Callback {
                index,
                parameters: signature.parameters.clone(),
                result,
                is_density: suffix == Suffix::Density,
            })
        };
        self.functions
            .overloads(&suffix::normalised(&name.text))
            .iter()
            .filter_map(callback)
            .collect()
    }

    /// The cheapest match among the rows of this name.
    pub(super) fn library_match(
        &mut self,
        name: &str,
        arguments: &[Argument],
        span: Span,
    ) -> Checked<Option<(&'static Row, Match)>> {
        let mut best: Option<(&Row, Match)> = None;
        for row in library::find(name) {
            if let Some(matched) = self.rules.of(row, span)?.best_match(arguments)
                && best.as_ref().is_none_or(|(_, best)| matched.cost < best.cost)
            {
                best = Some((row, matched));
            }
        }
        Ok(best)
    }

    /// `None` if no overload fits, and an error if several fit equally well.
    pub(super) fn select(
        &mut self,
        name: &str,
        arguments: &[Argument],
        span: Span,
    ) -> Checked<Option<Selected>> {
        let cost = |&index: &usize| {
            let parameters = &self.functions.signature(index).parameters;
            let costs = arguments
                .iter()
                .zip(parameters)
                .map(|(argument, parameter)| argument.cost_for(parameter));
            Some((
                costs.sum::<Option<usize>>().filter(|_| parameters.len() == arguments.len())?,
                index,
            ))
        };
        let mut fitting: Vec<(usize, usize)> =
            self.functions.overloads(name).iter().filter_map(cost).collect();
        let least = fitting.iter().map(|&(cost, _)| cost).min().unwrap_or(usize::MAX);
        fitting.retain(|&(cost, _)| cost == least);
        let is_hidden = OPERATOR_ONLY.contains(&name)
            || (!fitting.is_empty() && removed::is_newer_function(name));
        let library = if is_hidden { None } else { self.library_match(name, arguments, span)? };
        match (library.filter(|(_, matched)| matched.cost <= least), &fitting[..]) {
            (None, []) => Ok(None),
            (None, &[(_, index)]) => {
                let signature = self.functions.signature(index);
                let arguments = signature
                    .parameters
                    .iter()
                    .map(|parameter| Bound::Value(parameter.type_.clone()));
                Ok(Some(Selected {
                    callee: Callee::User(index),
                    arguments: arguments.collect(),
                    result: signature.result.clone(),
                }))
            }
            (Some((row, matched)), _) if matched.cost < least && !matched.ambiguous => {
                Ok(Some(Selected {
                    callee: Callee::Library(row),
                    arguments: matched.arguments,
                    result: Some(matched.result),
                }))
            }
            _ => {
                let error = Diagnostic::error(
                    span,
                    format!(
                        "this call of `{name}` is ambiguous: several \
                         overloads need equally many promotions"
                    ),
                )
                .hint(
                    "give the arguments the exact types of one of \
                     them, such as `1.0` for `1`",
                );
                let spans = fitting.iter().map(|&(_, index)| self.functions.signature(index).span);
                Err(spans.fold(error, |error, span| error.label(span, "this one fits")))
            }
        }
    }

    pub(super) fn promote_bound(&mut self, value: Expression, bound: &Bound) -> Expression {
        match bound {
            Bound::Value(type_) => self.promote(value, type_),
            Bound::Function(_) => value,
        }
    }

    /// The call of `selected`, with its arguments promoted.
    pub(super) fn bind(
        &mut self,
        selected: &Selected,
        operands: Vec<Operand>,
        unnormalised: bool,
    ) -> Call {
        let bind = |pair| match pair {
            (Operand::Value(value), bound) => Some(self.promote_bound(value, bound)),
            (Operand::Function(name), &Bound::Function(index)) => {
                self.notes.mention(index, removed::Mention::Name(name.span));
                let kind = ExpressionKind::Function {
                    index,
                    unnormalised: suffix::is_unnormalised(&name.text),
                };
                let result = self.functions.signature(index).result.clone()?;
                Some(self.make(kind, result, Dependence::default(), name.span))
            }
            (Operand::Function(_), Bound::Value(_)) => None,
        };
        let arguments: Vec<_> =
            operands.into_iter().zip(&selected.arguments).filter_map(bind).collect();
        let leaves = self.argument_leaves(&arguments);
        Call { callee: selected.callee, arguments, leaves, unnormalised }
    }
}
