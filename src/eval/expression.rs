//! Expressions. Integers and reals take a path of their own, which makes no [`Value`].

use smallvec::SmallVec;

use super::Evaluator;
use crate::graph::{Fault, Result};
use crate::ir::{Callee, Expression, ExpressionKind, Index};
use crate::library::Operator;
use crate::value::{Form, Pick, Real, Scalar, Type, Value};

pub(super) type Picks = SmallVec<[Pick; 3]>;

/// The most indexes that reach an element by the short path.
pub(super) const MOST_SINGLES: usize = 4;

/// `Int` or `Real`, if the type is a single one of those.
#[inline]
pub(super) fn plain_scalar(type_: &Type) -> Option<Scalar> {
    match *type_ {
        Type::Numeric { depth: 0, form: Form::Scalar, scalar } if scalar != Scalar::Complex => {
            Some(scalar)
        }
        _ => None,
    }
}

/// The operator and operands of an expression, if it applies an [`Operator`].
#[inline]
pub(super) fn operation(expression: &Expression) -> Option<(Operator, &[Expression])> {
    let ExpressionKind::Call(call) = &expression.kind else { return None };
    let Callee::Library(row) = call.callee else { return None };
    Some((row.operator?, &call.arguments))
}

impl Evaluator<'_> {
    /// The value of an expression whose type is `int` or `real`.
    #[inline(always)]
    pub(super) fn real(&mut self, expression: &Expression) -> Result<Real> {
        match expression.kind {
            ExpressionKind::Variable(slot) => Ok(self.seen_here(self.variable(slot).real())),
            ExpressionKind::Int(n) => Ok(Real::new(f64::from(n))),
            _ => self.computed_real(expression),
        }
    }

    fn computed_real(&mut self, expression: &Expression) -> Result<Real> {
        if let Some((operator, operands)) = operation(expression) {
            let a = self.real(&operands[0])?;
            let b = if let Some(second) = operands.get(1) { self.real(second)? } else { a };
            let integer = matches!(expression.type_, Type::Numeric { scalar: Scalar::Int, .. });
            self.locate(expression);
            return operator.apply(integer, a, b).map_err(|fault| fault.at(expression.span));
        }
        match &expression.kind {
            ExpressionKind::Real(x) => Ok(Real::new(*x)),
            ExpressionKind::Promote(inner) => self.real(inner),
            ExpressionKind::And(left, right) => self.and(left, right),
            ExpressionKind::Or(left, right) => self.or(left, right),
            ExpressionKind::Index { container, indexes } => {
                self.element(expression, container, indexes)
            }
            _ => Ok(self.general_value(expression)?.real()),
        }
    }

    /// A number as the current branch sees it.
    #[inline(always)]
    pub(super) fn seen_here(&self, x: Real) -> Real {
        if self.in_traced_branch() { x.in_branch() } else { x }
    }

    /// An integer that must be known, such as a size or the end of a range.
    #[inline]
    pub(super) fn integer(&mut self, expression: &Expression) -> Result<i64> {
        Ok(self.real(expression)?.pin()? as i64)
    }

    #[inline]
    pub(super) fn value(&mut self, expression: &Expression) -> Result<Value> {
        match plain_scalar(&expression.type_) {
            Some(Scalar::Int) => self.real(expression).map(Value::Int),
            Some(_) => self.real(expression).map(Value::Real),
            None => self.general_value(expression),
        }
    }

    fn general_value(&mut self, expression: &Expression) -> Result<Value> {
        Ok(match &expression.kind {
            ExpressionKind::Call(call) => return self.call(expression, call, false),
            ExpressionKind::Variable(slot) => self.variable(*slot).clone(),
            ExpressionKind::Int(_) | ExpressionKind::And(..) | ExpressionKind::Or(..) => {
                Value::Int(self.real(expression)?)
            }
            ExpressionKind::Real(_) => Value::Real(self.real(expression)?),
            ExpressionKind::Imaginary(x) => Value::Complex([Real::ZERO, Real::new(*x)]),
            ExpressionKind::Promote(inner) => self.value(inner)?.promoted(&expression.type_),
            ExpressionKind::Conditional { condition, then, otherwise } => {
                return self.choose(condition, then, otherwise);
            }
            ExpressionKind::Index { container, indexes } => {
                return self.slice(expression, container, indexes);
            }
            ExpressionKind::Part { tuple, part } => self.value(tuple)?.parts()[*part].clone(),
            ExpressionKind::Array(items)
            | ExpressionKind::RowVector(items)
            | ExpressionKind::Matrix(items)
            | ExpressionKind::Tuple(items) => return self.literal(expression, items),
            ExpressionKind::Target => {
                self.locate(expression);
                Value::Real(self.target.total())
            }
            ExpressionKind::Function { .. } => {
                return Err(Fault::fatal("a function can only be an argument"));
            }
        })
    }

    #[inline(never)]
    fn literal(&mut self, expression: &Expression, items: &[Expression]) -> Result<Value> {
        let values = items.iter().map(|item| self.value(item)).collect::<Result<Vec<_>>>()?;
        let scalar = match expression.type_ {
            Type::Numeric { scalar, .. } => scalar,
            Type::Tuple { .. } => Scalar::Real,
        };
        match expression.kind {
            ExpressionKind::Tuple(_) => Ok(Value::tuple(values)),
            ExpressionKind::RowVector(_) => {
                let data = values.iter().flat_map(Value::reals).copied().collect();
                Ok(Value::shaped(scalar, Form::RowVector, &[values.len()], data))
            }
            ExpressionKind::Matrix(_) => matrix_of_rows(scalar, &values),
            _ => Value::array(values, &items[0].type_),
        }
        .map_err(|fault| fault.at(expression.span))
    }

    /// An `int` or a `real` in a container, which is not copied if it is a variable.
    #[inline(never)]
    fn element(
        &mut self,
        expression: &Expression,
        container: &Expression,
        indexes: &[Index],
    ) -> Result<Real> {
        let (&ExpressionKind::Variable(slot), ..=MOST_SINGLES) = (&container.kind, indexes.len())
        else {
            return Ok(self.slice(expression, container, indexes)?.real());
        };
        let singles = &mut [Real::ZERO; MOST_SINGLES][..indexes.len()];
        self.singles(indexes, singles)?;
        let value = self.variable(slot);
        if let Value::Tensor(tensor) = value
            && let Some(offset) = tensor.offset(singles)
        {
            return Ok(self.seen_here(tensor.data[offset]));
        }
        Ok(self.load(expression, container, value, &single_picks(singles))?.real())
    }

    #[inline(never)]
    fn slice(
        &mut self,
        expression: &Expression,
        container: &Expression,
        indexes: &[Index],
    ) -> Result<Value> {
        if let (&ExpressionKind::Variable(slot), [Index::Single(index)]) =
            (&container.kind, indexes)
        {
            let index = self.real(index)?;
            let value = self.variable(slot);
            if let Value::Tensor(tensor) = value
                && let Some(row) = tensor.row(index)
            {
                return Ok(row);
            }
            return self.load(expression, container, value, &[Pick::Single(index)]);
        }
        if let ExpressionKind::Variable(slot) = container.kind {
            let picks = self.picks(indexes)?;
            return self.load(expression, container, self.variable(slot), &picks);
        }
        let value = self.value(container)?;
        let picks = self.picks(indexes)?;
        self.load(expression, container, &value, &picks)
    }

    fn load(
        &self,
        expression: &Expression,
        container: &Expression,
        value: &Value,
        picks: &[Pick],
    ) -> Result<Value> {
        self.locate(expression);
        value.load(picks).map_err(|fault| {
            let name = self.program.sources.text(container.span);
            let is_variable = matches!(container.kind, ExpressionKind::Variable(_));
            if is_variable { fault.within(name) } else { fault }.at(expression.span)
        })
    }

    /// Evaluates indexes that are all single.
    #[inline(always)]
    pub(super) fn singles(&mut self, indexes: &[Index], singles: &mut [Real]) -> Result<()> {
        for (single, index) in singles.iter_mut().zip(indexes) {
            if let Index::Single(index) = index {
                *single = self.real(index)?;
            }
        }
        Ok(())
    }

    pub(super) fn picks(&mut self, indexes: &[Index]) -> Result<Picks> {
        let mut picks = Picks::new();
        for index in indexes {
            picks.push(match index {
                Index::Single(index) => Pick::Single(self.real(index)?),
                Index::Multiple(indexes) => Pick::Multiple(self.value(indexes)?),
                Index::Range { first, last } => Pick::Range(
                    first.as_ref().map(|first| self.integer(first)).transpose()?,
                    last.as_ref().map(|last| self.integer(last)).transpose()?,
                ),
            });
        }
        Ok(picks)
    }
}

#[cold]
pub(super) fn single_picks(singles: &[Real]) -> Picks {
    singles.iter().copied().map(Pick::Single).collect()
}

fn matrix_of_rows(scalar: Scalar, rows: &[Value]) -> Result<Value> {
    let (columns, width) = (rows.first().map_or(0, |row| row.shape().1), scalar.width());
    if let Some(other) = rows.iter().map(|row| row.shape().1).find(|&size| size != columns) {
        return Err(Fault::fatal(format!(
            "the rows of a matrix must have one size, but these have {columns} and {other}"
        )));
    }
    let column = |j: usize| rows.iter().flat_map(move |row| &row.reals()[j * width..][..width]);
    let data = (0..columns).flat_map(column).copied().collect();
    Ok(Value::shaped(scalar, Form::Matrix, &[rows.len(), columns], data))
}
