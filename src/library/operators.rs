//! Arithmetic and comparison operators on integers and reals, element by element.

use super::elementwise::{map, zip};
use super::{Call, Row};
use crate::graph::{Fault, FaultKind, Result, trip};
use crate::value::{Real, Scalar, Type, UNSET_INT, Value};

/// An operator on one or two numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Modulus,
    Power,
    Minus,
    Plus,
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    And,
    Or,
    Not,
}

macro_rules! operator {
    ($name:literal, $operator:ident, $rules:expr) => {
        Row {
            name: $name,
            rules: $rules,
            meaning: |call| Operator::$operator.over_elements(call),
            operator: Some(Operator::$operator),
        }
    };
}

const INTEGERS: &str = "int, int -> int";
const COMPARISON: &str = "int|real, int|real -> int";
const ELEMENTWISE: &str =
    "int, int -> int; real_form, $1 -> $1; real_form, real -> $1; real, real_form -> $2";
const SCALING: &str = "int, int -> int; real_form, real -> $1; real, real_form -> $2";

pub(super) const FAMILY: super::Family = &[&[
    operator!("add", Add, ELEMENTWISE),
    operator!("subtract", Subtract, ELEMENTWISE),
    operator!("multiply", Multiply, SCALING),
    operator!("divide", Divide, SCALING),
    operator!("elt_multiply", Multiply, ELEMENTWISE),
    operator!("elt_divide", Divide, ELEMENTWISE),
    operator!("int_divide", Divide, INTEGERS),
    operator!("modulus", Modulus, INTEGERS),
    operator!("pow", Power, "binary"),
    operator!("elt_pow", Power, "binary"),
    operator!("minus", Minus, "unary_int; unary"),
    operator!("plus", Plus, "int|real_form -> $1"),
    operator!("logical_eq", Equal, COMPARISON),
    operator!("logical_neq", NotEqual, COMPARISON),
    operator!("logical_lt", Less, COMPARISON),
    operator!("logical_lte", LessOrEqual, COMPARISON),
    operator!("logical_gt", Greater, COMPARISON),
    operator!("logical_gte", GreaterOrEqual, COMPARISON),
    operator!("logical_and", And, INTEGERS),
    operator!("logical_or", Or, INTEGERS),
    operator!("logical_negation", Not, "int -> int"),
]];

impl Operator {
    /// Whether the result is always 0 or 1.
    pub fn gives_truth(self) -> bool {
        use Operator::*;
        !matches!(self, Add | Subtract | Multiply | Divide | Modulus | Power | Minus | Plus)
    }

    /// `integer` says whether the result is an `int`. An operator of one operand ignores `b`.
    #[inline(always)]
    pub fn apply(self, integer: bool, a: Real, b: Real) -> Result<Real> {
        let result = match self {
            Operator::Divide if integer => quotient(a, b)?,
            Operator::Modulus => a - quotient(a, b)? * b,
            Operator::Add => a + b,
            Operator::Subtract => a - b,
            Operator::Multiply => a * b,
            Operator::Divide => a / b,
            Operator::Minus => -a,
            Operator::Power => return Ok(power(a, b)),
            Operator::Plus => return Ok(a),
            Operator::Equal => return Ok(a.equals(b)),
            Operator::NotEqual => return Ok(a.equals(b).negated()),
            Operator::Less => return Ok(a.lt(b)),
            Operator::LessOrEqual => return Ok(a.le(b)),
            Operator::Greater => return Ok(a.gt(b)),
            Operator::GreaterOrEqual => return Ok(a.ge(b)),
            Operator::And => return Ok(a.equals(0.0).or(b.equals(0.0)).negated()),
            Operator::Or => return Ok(a.equals(0.0).and(b.equals(0.0)).negated()),
            Operator::Not => return Ok(a.equals(0.0)),
        };
        if integer {
            within_32_bits(result).map_err(|fault| explained(fault, a, b))
        } else {
            Ok(result)
        }
    }

    #[inline(always)]
    fn over_elements(self, call: &mut Call) -> Result<Value> {
        let integer = matches!(call.result, Type::Numeric { scalar: Scalar::Int, .. });
        let scalar = if integer { Scalar::Int } else { Scalar::Real };
        match call.arguments {
            [a, b] => zip(a, b, scalar, |a, b| self.apply(integer, a, b)),
            arguments => map(&arguments[0], scalar, |a| self.apply(integer, a, a)),
        }
    }
}

/// A whole number as an `int`, which ends the run if it does not fit.
#[inline]
pub(super) fn within_32_bits(n: Real) -> Result<Real> {
    const LEAST: f64 = i32::MIN as f64;
    const MOST: f64 = i32::MAX as f64;
    match n.known() {
        // Adding zero removes the sign of -0, which no integer has.
        Some(n @ LEAST..=MOST) => Ok(Real::new(n + 0.0)),
        Some(n) => Err(overflow(n)),
        None => {
            trip(FaultKind::Fatal, n.outside(LEAST, MOST));
            Ok(n)
        }
    }
}

#[cold]
fn overflow(n: f64) -> Fault {
    Fault::fatal(format!("the result, {n}, is too large for an int, which has 32 bits"))
}

/// An operand at the bottom of the range has most likely come from an `int` that was never set.
#[cold]
fn explained(fault: Fault, a: Real, b: Real) -> Fault {
    let is_near_unset = |n: Real| n.known().is_some_and(|n| n < UNSET_INT + f64::from(1 << 20));
    if !is_near_unset(a) && !is_near_unset(b) {
        return fault;
    }
    Fault::fatal(format!("{fault}; was an int used before it was set? It then holds {UNSET_INT}"))
}

/// Rounds towards zero, as in C++.
#[inline]
fn quotient(a: Real, b: Real) -> Result<Real> {
    match (a.known(), b.known()) {
        (_, Some(0.0)) => Err(Fault::fatal("integer division by zero")),
        (Some(a), Some(b)) => Ok(Real::new((a / b).trunc())),
        _ => {
            trip(FaultKind::Fatal, b.equals(0.0));
            // Half a unit keeps the quotient off whole numbers, which a tape's rounding could cross.
            Ok(((a + a.lt(0.0).select(-0.5, 0.5)) / b).trunc())
        }
    }
}

/// The exponents with a formula of their own are those that Stan treats so, and small whole ones.
fn power(x: Real, exponent: Real) -> Real {
    match exponent.known() {
        Some(2.0) => x.square(),
        _ if x.node().is_none() => x.pow(exponent),
        Some(0.0) => Real::ONE,
        Some(1.0) => x,
        Some(3.0) => x.square() * x,
        Some(4.0) => x.square().square(),
        Some(0.5) => x.sqrt(),
        Some(-0.5) => x.sqrt().inv(),
        Some(-1.0) => x.inv(),
        Some(-2.0) => x.square().inv(),
        _ => x.pow(exponent),
    }
}
