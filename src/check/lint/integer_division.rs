//! `integer-division`: `/` on two integers, whose rounded result goes on to be used as a real.

use super::facts::{library_call, literal, same_text};
use super::{Kind, Lint, warning};
use crate::ir::{Expression, ExpressionKind, Part, Program};
use crate::value::Type;

pub fn find(program: &Program) -> Vec<Lint> {
    let mut search = Search { program, lints: Vec::new() };
    // A call is visited just before its first argument.
    let mut is_floored = false;
    program.walk(&mut |part| {
        let Part::Expression(expression) = part else { return };
        if let (ExpressionKind::Promote(inner), false) = (&expression.kind, is_floored) {
            search.used_as_real(inner);
        }
        is_floored = matches!(library_call(expression), Some(("floor" | "trunc", _)));
    });
    search.lints
}

struct Search<'a> {
    program: &'a Program,
    lints: Vec<Lint>,
}

impl Search<'_> {
    fn used_as_real(&mut self, value: &Expression) {
        match (&value.kind, library_call(value)) {
            (ExpressionKind::Conditional { then, otherwise, .. }, _) => {
                self.used_as_real(then);
                self.used_as_real(otherwise);
            }
            (ExpressionKind::Array(items), _) => {
                items.iter().for_each(|item| self.used_as_real(item))
            }
            _ if value.type_ != Type::INT => {}
            (_, Some(("divide", [above, below]))) if !self.is_exact(above, below) => {
                let found = warning(value.span, "`/` rounds here, but its result is used as a real")
                    .label(value.span, "both sides are integers")
                    .hint("make one side real, as in `1.0 * a / b`; or write `%/%` if it is to be rounded");
                self.lints.push(Lint::new(Kind::IntegerDivision, "", found));
            }
            (_, Some(("multiply", [left, right])))
                if self.rounds_to(left, right) || self.rounds_to(right, left) => {}
            (
                _,
                Some((
                    "add" | "subtract" | "multiply" | "divide" | "minus" | "plus" | "abs",
                    operands,
                )),
            ) => {
                operands.iter().for_each(|operand| self.used_as_real(operand));
            }
            _ => {}
        }
    }

    /// Whether there is no remainder, as in `6 / 3` and `n * (n - 1) / 2`.
    fn is_exact(&self, above: &Expression, below: &Expression) -> bool {
        let Some(divisor) = literal(below) else { return false };
        let is_multiple = |value| literal(value).is_some_and(|value| value % divisor == 0.0);
        let is_next_to = |first, second| match library_call(first) {
            Some(("add" | "subtract", [base, step])) => {
                literal(step) == Some(1.0) && self.same(base, second)
            }
            _ => false,
        };
        match library_call(above) {
            Some(("multiply", [left, right])) => {
                is_multiple(left)
                    || is_multiple(right)
                    || (divisor == 2.0 && (is_next_to(left, right) || is_next_to(right, left)))
            }
            _ => divisor == 1.0 || is_multiple(above),
        }
    }

    /// Whether the two are the factors of `(n / k) * k`.
    fn rounds_to(&self, quotient: &Expression, factor: &Expression) -> bool {
        matches!(library_call(quotient), Some(("divide", [_, below])) if self.same(below, factor))
    }

    fn same(&self, first: &Expression, second: &Expression) -> bool {
        same_text(self.program.sources.text(first.span), self.program.sources.text(second.span))
    }
}
