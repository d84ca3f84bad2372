//! A number that is either known or a node of the graph, and the arithmetic on it.

use std::fmt;
use std::ops::{Add, AddAssign, Div, DivAssign, Mul, MulAssign, Neg, Sub, SubAssign};

use bytemuck::{Pod, Zeroable};

use super::recorder::push;
use super::{NodeId, Op};
use crate::ops::{Binary, Formula, MOST_OPERANDS, Primitive, Special, Unary};

/// An `f64`, or a node id hidden in a NaN that arithmetic never produces.
///
/// A container of known values is therefore a flat array of `f64`. Integers and truth values
/// (0 and 1) are held the same way. `==` compares identity, not value: see [`Real::equals`].
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, Pod, Zeroable)]
#[repr(transparent)]
pub struct Real(u64);

const NODE_TAG: u64 = 0x7FFC_0000;

macro_rules! unary_methods {
    ($($name:ident $op:ident)*) => {$(
        #[inline]
        #[track_caller]
        pub fn $name(self) -> Real {
            match self.known() {
                Some(x) => Real::new(Unary::$op.kernel(x).0),
                None => push(Op::Primitive(Primitive::Unary(Unary::$op)), &[self]),
            }
        }
    )*};
}

macro_rules! binary_methods {
    ($($name:ident $op:ident)*) => {$(
        #[inline]
        #[track_caller]
        pub fn $name(self, other: impl Into<Real>) -> Real {
            let other = other.into();
            match (self.known(), other.known()) {
                (Some(a), Some(b)) => Real::new(Binary::$op.kernel(a, b)[0]),
                _ => push(Op::Primitive(Primitive::Binary(Binary::$op)), &[self, other]),
            }
        }
    )*};
}

impl Real {
    pub const ZERO: Real = Real::new(0.0);
    pub const ONE: Real = Real::new(1.0);
    pub const NAN: Real = Real::new(f64::NAN);
    pub const INFINITY: Real = Real::new(f64::INFINITY);
    pub const NEG_INFINITY: Real = Real::new(f64::NEG_INFINITY);

    #[inline]
    pub const fn new(x: f64) -> Real {
        Real(if x.is_nan() { f64::NAN.to_bits() } else { x.to_bits() })
    }

    #[inline]
    pub const fn from_node(id: NodeId) -> Real {
        Real(NODE_TAG << 32 | id as u64)
    }

    #[inline]
    pub fn node(self) -> Option<NodeId> {
        (self.0 >> 32 == NODE_TAG).then_some(self.0 as NodeId)
    }

    #[inline]
    pub fn known(self) -> Option<f64> {
        (self.0 >> 32 != NODE_TAG).then_some(f64::from_bits(self.0))
    }

    /// Whether it is known to be exactly `x`.
    #[inline]
    pub fn is(self, x: f64) -> bool {
        f64::from_bits(self.0) == x
    }

    /// The numbers themselves, if all are known.
    pub fn all_known(reals: &[Real]) -> Option<&[f64]> {
        reals.iter().all(|x| x.node().is_none()).then(|| bytemuck::cast_slice(reals))
    }

    unary_methods! {
        inv Inv  square Square  sqrt Sqrt  abs Abs  exp Exp  expm1 Expm1  log Log  log1p Log1p
        log1p_exp Log1pExp  log1m_exp Log1mExp  inv_logit InvLogit  tanh Tanh  lgamma Lgamma
        digamma Digamma  phi Phi  log_phi LogPhi  erf Erf  erfc Erfc  tgamma Tgamma  cbrt Cbrt
        sin Sin  cos Cos  tan Tan  asin Asin  acos Acos  atan Atan  sinh Sinh  cosh Cosh
        asinh Asinh  acosh Acosh  atanh Atanh  floor Floor  round Round  trunc Trunc
    }

    binary_methods! {
        pow Pow  log_sum_exp LogSumExp  log_rising_factorial LogRisingFactorial  lbeta Lbeta
        student_log_cdf StudentLogCdf
        max Max  min Min  atan2 Atan2  hypot Hypot  fmod Fmod  lt Less  le LessOrEqual  equals Equal
    }

    #[track_caller]
    pub fn log1m(self) -> Real {
        (-self).log1p()
    }

    #[track_caller]
    pub fn log_inv_logit(self) -> Real {
        -(-self).log1p_exp()
    }

    #[track_caller]
    pub fn log1m_inv_logit(self) -> Real {
        -self.log1p_exp()
    }

    #[track_caller]
    pub fn logit(self) -> Real {
        (self / (1.0 - self)).log()
    }

    /// `log(exp(self) - exp(other))`.
    #[track_caller]
    pub fn log_diff_exp(self, other: Real) -> Real {
        let difference = self + (other - self).log1m_exp();
        let nothing_taken = other.equals(f64::NEG_INFINITY).and(self.equals(f64::NEG_INFINITY));
        nothing_taken.select(self, difference)
    }

    /// `self * other`, but zero wherever `self` is, whatever `other` may be: `n * log(p)` at `n = 0`.
    #[track_caller]
    pub fn times_unless_zero(self, other: Real) -> Real {
        match self.known() {
            Some(0.0) => Real::ZERO,
            Some(_) => self * other,
            None => push(Op::Primitive(Primitive::Binary(Binary::MaskedProduct)), &[self, other]),
        }
    }

    #[track_caller]
    pub fn gt(self, other: impl Into<Real>) -> Real {
        other.into().lt(self)
    }

    #[track_caller]
    pub fn ge(self, other: impl Into<Real>) -> Real {
        other.into().le(self)
    }

    /// 0 if `low <= self <= high`, else 1.
    #[inline]
    #[track_caller]
    pub fn outside(self, low: impl Into<Real>, high: impl Into<Real>) -> Real {
        Real::apply(Primitive::Outside, &[self, low.into(), high.into()])
    }

    #[track_caller]
    pub fn is_nan(self) -> Real {
        self.outside(f64::NEG_INFINITY, f64::INFINITY)
    }

    /// The negation of a truth value, which must be 0 or 1; so for `and` and `or`.
    #[inline]
    #[track_caller]
    pub fn negated(self) -> Real {
        1.0 - self
    }

    #[inline]
    #[track_caller]
    pub fn and(self, other: Real) -> Real {
        match () {
            _ if self.is(0.0) || other.is(0.0) => Real::ZERO,
            _ if self == other => self,
            _ => self * other,
        }
    }

    #[inline]
    #[track_caller]
    pub fn or(self, other: Real) -> Real {
        match () {
            _ if self.is(1.0) || other.is(0.0) || self == other => self,
            _ if other.is(1.0) || self.is(0.0) => other,
            _ => self.max(other),
        }
    }

    /// `self ? a : b`. The value not chosen has no effect, even if it or its derivative is NaN.
    #[inline]
    #[track_caller]
    pub fn select(self, a: impl Into<Real>, b: impl Into<Real>) -> Real {
        let (a, b) = (a.into(), b.into());
        match self.known() {
            Some(0.0) => b,
            None if a != b => push(Op::Primitive(Primitive::Select), &[self, a, b]),
            _ => a,
        }
    }

    #[track_caller]
    pub fn special(function: &'static Special, operands: &[Real]) -> Real {
        debug_assert_eq!(operands.len(), function.arity);
        Real::apply(Primitive::Special(function.itself()), operands)
    }

    #[inline]
    #[track_caller]
    pub fn apply(primitive: Primitive, operands: &[Real]) -> Real {
        debug_assert!(operands.len() <= MOST_OPERANDS);
        match Real::all_known(operands) {
            Some(x) => Real::new(primitive.value(x)),
            None => push(Op::Primitive(primitive), operands),
        }
    }

    /// The slow side of the four operators: a node, or a known NaN.
    #[inline(never)]
    #[track_caller]
    fn traced(op: Op, a: Real, b: Real) -> Real {
        let commutes = matches!(op, Op::Add | Op::Multiply);
        let (a, b) = if commutes && a.node().is_none() { (b, a) } else { (a, b) };
        let identity = if matches!(op, Op::Add | Op::Subtract) { 0.0 } else { 1.0 };
        match () {
            _ if a.node().is_none() && b.node().is_none() => Real::NAN,
            _ if b.is(identity) => a,
            _ => push(op, &[a, b]),
        }
    }
}

macro_rules! operator {
    ($trait:ident $method:ident $assign_trait:ident $assign:ident $op:expr) => {
        impl<T: Into<Real>> $trait<T> for Real {
            type Output = Real;

            #[inline]
            #[track_caller]
            fn $method(self, other: T) -> Real {
                let other = other.into();
                // A node is a NaN, so only a NaN result needs a closer look.
                let result = f64::from_bits(self.0).$method(f64::from_bits(other.0));
                if result.is_nan() {
                    Real::traced($op, self, other)
                } else {
                    Real(result.to_bits())
                }
            }
        }

        impl $trait<Real> for f64 {
            type Output = Real;

            #[inline]
            #[track_caller]
            fn $method(self, other: Real) -> Real {
                Real::new(self).$method(other)
            }
        }

        impl<T: Into<Real>> $assign_trait<T> for Real {
            #[inline]
            #[track_caller]
            fn $assign(&mut self, other: T) {
                *self = (*self).$method(other);
            }
        }
    };
}

operator!(Add add AddAssign add_assign Op::Add);
operator!(Sub sub SubAssign sub_assign Op::Subtract);
operator!(Mul mul MulAssign mul_assign Op::Multiply);
operator!(Div div DivAssign div_assign Op::Primitive(Primitive::Binary(Binary::Divide)));

impl Neg for Real {
    type Output = Real;

    #[inline]
    #[track_caller]
    fn neg(self) -> Real {
        self * -1.0
    }
}

impl From<f64> for Real {
    #[inline]
    fn from(x: f64) -> Real {
        Real::new(x)
    }
}

impl From<bool> for Real {
    #[inline]
    fn from(truth: bool) -> Real {
        Real::new(f64::from(truth))
    }
}

impl From<usize> for Real {
    #[inline]
    fn from(count: usize) -> Real {
        Real::new(count as f64)
    }
}

impl Formula for Real {
    #[track_caller]
    fn apply(primitive: Primitive, operands: &[Real]) -> Real {
        Real::apply(primitive, operands)
    }
}

impl fmt::Display for Real {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.known() {
            None => write!(f, "%{}", self.0 as NodeId),
            Some(x) if x.is_nan() => f.write_str("nan"),
            Some(x) if x != 0.0 && x.is_finite() && !(1e-5..1e16).contains(&x.abs()) => {
                write!(f, "{x:e}")
            }
            Some(x) => write!(f, "{x}"),
        }
    }
}

impl fmt::Debug for Real {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
