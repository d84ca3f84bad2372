//! The two tails of a distribution, and the log probabilities that several distributions share.

use crate::ops::special;
use crate::value::Real;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Tail {
    /// `P(Y <= y)`.
    Lower,
    /// `P(Y > y)`.
    Upper,
}

impl Tail {
    pub fn other(self) -> Tail {
        if self == Tail::Lower { Tail::Upper } else { Tail::Lower }
    }

    /// The pair as it is for the lower tail, and swapped for the upper.
    fn order<T>(self, a: T, b: T) -> (T, T) {
        if self == Tail::Lower { (a, b) } else { (b, a) }
    }

    /// The point whose lower tail is this tail at `z`, in a symmetric distribution.
    #[track_caller]
    pub fn reflect(self, z: Real) -> Real {
        if self == Tail::Lower { z } else { -z }
    }

    /// The log probability of this tail, given that of the lower.
    #[track_caller]
    pub fn of_lower(self, log_lower: Real) -> Real {
        if self == Tail::Lower { log_lower } else { log_lower.log1m_exp() }
    }

    /// The log probability of this tail, given that of the upper.
    #[track_caller]
    pub fn of_upper(self, log_upper: Real) -> Real {
        self.other().of_lower(log_upper)
    }

    /// Of two tails whose masses are in the ratio `below : above`.
    pub fn share(self, below: Real, above: Real) -> Real {
        let (own, other) = self.order(below, above);
        -(other / own).log1p()
    }

    /// Of a standard exponential at `exp(u)`. Far to the left, `log(1 - exp(-exp(u)))` is `u`; far
    /// to the right it is 0, and `exp(u)` must not overflow.
    pub fn exponential_of_log(self, u: Real) -> Real {
        match self {
            Tail::Lower => u.lt(-37.0).select(u, (-u.min(7.0).exp()).log1m_exp()),
            Tail::Upper => -u.exp(),
        }
    }

    /// Of a gamma of unit scale.
    pub fn gamma(self, shape: Real, x: Real) -> Real {
        Real::special(self.order(&special::LOG_GAMMA_P, &special::LOG_GAMMA_Q).0, &[shape, x])
    }

    /// Of a beta at `x`, where `rest` is `1 - x` without cancellation.
    pub fn beta(self, a: Real, b: Real, x: Real, rest: Real) -> Real {
        let ((a, b), (x, rest)) = (self.order(a, b), self.order(x, rest));
        Real::special(&special::LOG_INC_BETA, &[a, b, x, rest])
    }

    /// Of the difference of two independent betas with these shapes, at zero.
    pub fn beta_difference(self, first: [Real; 2], second: [Real; 2]) -> Real {
        let ([c, d], [a, b]) = self.order(first, second);
        Real::special(&special::LOG_BETA_EXCEEDS, &[a, b, c, d])
    }
}
