//! Operators in, calls of the library's rows out. Only `&&` and `||` are not calls.

use super::expression::Dependence;
use super::{Checked, Checker, removed};
use crate::ir::{Call, Callee, Expression, ExpressionKind};
use crate::library::Row;
use crate::library::signature::{Argument, Match};
use crate::syntax::ast::{self, BinaryOperator, PrefixOperator};
use crate::syntax::format::Old;
use crate::syntax::{Diagnostic, Span};
use crate::value::{Form, Type};

/// Rows that exist for an operator's sake, and that a program cannot call by name.
pub const OPERATOR_ONLY: [&str; 2] = ["elt_pow", "int_divide"];

/// The rows that an operator may mean, in order of preference.
pub fn row_names(operator: BinaryOperator) -> &'static [&'static str] {
    match operator {
        BinaryOperator::Or | BinaryOperator::And => &[],
        BinaryOperator::Equal => &["logical_eq"],
        BinaryOperator::NotEqual => &["logical_neq"],
        BinaryOperator::Less => &["logical_lt"],
        BinaryOperator::LessOrEqual => &["logical_lte"],
        BinaryOperator::Greater => &["logical_gt"],
        BinaryOperator::GreaterOrEqual => &["logical_gte"],
        BinaryOperator::Add => &["add"],
        BinaryOperator::Subtract => &["subtract"],
        BinaryOperator::Multiply => &["multiply"],
        BinaryOperator::Divide => &["divide", "mdivide_right"],
        BinaryOperator::Modulo => &["modulus"],
        BinaryOperator::ElementMultiply => &["elt_multiply"],
        BinaryOperator::ElementDivide => &["elt_divide"],
        BinaryOperator::IntegerDivide => &["int_divide"],
        BinaryOperator::LeftDivide => &["mdivide_left"],
        BinaryOperator::Power => &["pow"],
        BinaryOperator::ElementPower => &["elt_pow", "pow"],
    }
}

impl<'a> Checker<'a> {
    pub(super) fn prefix(
        &mut self,
        operator: PrefixOperator,
        operand: &'a ast::Expression,
        span: Span,
    ) -> Checked<Expression> {
        let (name, operand) = match operator {
            PrefixOperator::Minus => ("minus", self.expression(operand)?),
            PrefixOperator::Plus => ("plus", self.expression(operand)?),
            PrefixOperator::Not => {
                ("logical_negation", self.condition(operand, "the operand of `!`")?)
            }
        };
        self.apply(operator.word(), &[name], vec![operand], span)
    }

    pub(super) fn transpose(
        &mut self,
        operand: &'a ast::Expression,
        span: Span,
    ) -> Checked<Expression> {
        let operand = self.expression(operand)?;
        self.apply("'", &["transpose"], vec![operand], span)
    }

    pub(super) fn binary(
        &mut self,
        operator: BinaryOperator,
        left: &'a ast::Expression,
        right: &'a ast::Expression,
        span: Span,
    ) -> Checked<Expression> {
        let (kind, role): (fn(_, _) -> _, _) = match operator {
            BinaryOperator::And => (ExpressionKind::And, "an operand of `&&`"),
            BinaryOperator::Or => (ExpressionKind::Or, "an operand of `||`"),
            _ => {
                let operands = vec![self.expression(left)?, self.expression(right)?];
                return self.apply(operator.word(), row_names(operator), operands, span);
            }
        };
        let (left, right) = (self.condition(left, role)?, self.condition(right, role)?);
        let dependence = self.joint([&left, &right]);
        Ok(self.make(kind(Box::new(left), Box::new(right)), Type::INT, dependence, span))
    }

    /// An integer to branch on. A real, which Stan once allowed, is compared with zero.
    pub(super) fn condition(
        &mut self,
        tree: &'a ast::Expression,
        role: &str,
    ) -> Checked<Expression> {
        let value = self.expression(tree)?;
        if value.type_ != Type::REAL {
            return self.convert(value, &Type::INT, |found| {
                format!("{role} must be an `int`, but this is `{found}`")
            });
        }
        self.notes.add(removed::Form::RealCondition, tree.span);
        self.notes.mark(tree.span, Old::RealCondition);
        let zero =
            self.make(ExpressionKind::Real(0.0), Type::REAL, Dependence::default(), tree.span);
        self.apply("!=", row_names(BinaryOperator::NotEqual), vec![value, zero], tree.span)
    }

    /// The first of the named rows that takes operands of these types.
    pub(super) fn operator_row(
        &mut self,
        names: &[&str],
        types: &[&Type],
        span: Span,
    ) -> Checked<Option<(&'static Row, Match)>> {
        let arguments: Vec<_> = types.iter().map(|type_| Argument::value(type_, false)).collect();
        for name in names {
            if let Some(found) = self.library_match(name, &arguments, span)? {
                return Ok(Some(found));
            }
        }
        Ok(None)
    }

    fn apply(
        &mut self,
        symbol: &str,
        names: &[&str],
        operands: Vec<Expression>,
        span: Span,
    ) -> Checked<Expression> {
        let types: Vec<&Type> = operands.iter().map(|operand| &operand.type_).collect();
        let Some((row, matched)) = self.operator_row(names, &types, span)? else {
            return Err(misapplied(symbol, &operands));
        };
        let bound = operands.into_iter().zip(&matched.arguments);
        let arguments: Vec<_> =
            bound.map(|(operand, bound)| self.promote_bound(operand, bound)).collect();
        let dependence = self.joint(&arguments);
        let callee = Callee::Library(row);
        let call = Call { callee, arguments, leaves: Vec::new(), unnormalised: false };
        Ok(self.make(ExpressionKind::Call(call), matched.result, dependence, span))
    }
}

fn misapplied(symbol: &str, operands: &[Expression]) -> Diagnostic {
    let types: Vec<&Type> = operands.iter().map(|operand| &operand.type_).collect();
    let listed = types.iter().map(|type_| format!("`{type_}`")).collect::<Vec<_>>().join(" and ");
    let first =
        Diagnostic::error(operands[0].span, format!("`{symbol}` cannot be applied to {listed}"));
    let error = operands
        .iter()
        .fold(first, |error, operand| error.label(operand.span, format!("`{}`", operand.type_)));
    Diagnostic { hint: hint(symbol, &types).map(String::from), ..error }
}

/// The likely intention behind an operator that does not take these types.
pub fn hint(symbol: &str, types: &[&Type]) -> Option<&'static str> {
    let form = |type_: &&Type| match type_ {
        Type::Numeric { form, .. } => Some(*form),
        Type::Tuple { .. } => None,
    };
    let forms: Vec<Form> = types.iter().map(form).collect::<Option<_>>()?;
    let has_array = types.iter().any(|type_| type_.depth() > 0);
    let has_container = has_array || forms.iter().any(|&form| form != Form::Scalar);
    Some(match (symbol, &forms[..]) {
        ("==" | "!=" | "<" | "<=" | ">" | ">=", _) if has_container => {
            "comparisons take scalars; compare the elements in a loop"
        }
        ("%" | "%/%", _) if !has_container => "it takes integers; for reals, use `fmod` or `/`",
        _ if has_array => {
            "arrays have no arithmetic; declare a `vector`, or \
             convert with `to_vector` or `to_matrix`"
        }
        ("*", [left, right]) if left == right => {
            "use `.*` to multiply element by element, or `dot_product` for the sum of the products"
        }
        ("/", [_, Form::Vector | Form::RowVector | Form::Matrix]) => {
            "use `./` to divide element by element"
        }
        (".*", [Form::Scalar, _] | [_, Form::Scalar]) => "use `*` to multiply by a scalar",
        (_, [Form::Vector, Form::RowVector] | [Form::RowVector, Form::Vector]) | ("*", _) => {
            "transpose one of them with `'`"
        }
        _ => return None,
    })
}
