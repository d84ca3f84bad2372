//! What is known of a value before the tape runs. It proves checks, and that `0 * x` is zero.

use crate::ops::{Binary, Primitive, Unary};

/// The value lies in `low..=high`, unless it may be NaN and is.
#[derive(Clone, Copy, Debug)]
pub(super) struct Interval {
    pub low: f64,
    pub high: f64,
    pub may_be_nan: bool,
}

const INFINITY: f64 = f64::INFINITY;

impl Interval {
    pub const ANY: Interval = Interval { low: -INFINITY, high: INFINITY, may_be_nan: true };

    /// An end that is NaN, from `inf - inf`, stands for no bound.
    pub fn new(low: f64, high: f64) -> Interval {
        Interval {
            low: low.max(-INFINITY),
            high: high.min(INFINITY),
            may_be_nan: low.is_nan() || high.is_nan(),
        }
    }

    pub fn exactly(x: f64) -> Interval {
        Interval::new(x, x)
    }

    fn or_nan(self, may_be_nan: bool) -> Interval {
        Interval { may_be_nan: self.may_be_nan || may_be_nan, ..self }
    }

    pub fn is_finite(self) -> bool {
        !self.may_be_nan && self.is_bounded()
    }

    fn is_bounded(self) -> bool {
        self.low > -INFINITY && self.high < INFINITY
    }

    fn holds_zero(self) -> bool {
        self.low <= 0.0 && self.high >= 0.0
    }

    /// The one value in the range, if that is all.
    pub fn only_value(self) -> Option<f64> {
        (self.low == self.high && !self.may_be_nan).then_some(self.low)
    }

    fn hull(self, other: Interval) -> Interval {
        Interval::new(self.low.min(other.low), self.high.max(other.high))
            .or_nan(self.may_be_nan || other.may_be_nan)
    }

    #[inline]
    pub fn plus(self, other: Interval) -> Interval {
        let opposed = (self.low + other.high).is_nan() || (self.high + other.low).is_nan();
        Interval::new(self.low + other.low, self.high + other.high)
            .or_nan(self.may_be_nan || other.may_be_nan || opposed)
    }

    /// Times a finite weight.
    #[inline]
    pub fn scaled(self, weight: f64) -> Interval {
        let (low, high) = if weight < 0.0 { (self.high, self.low) } else { (self.low, self.high) };
        Interval::new(weight * low, weight * high).or_nan(self.may_be_nan)
    }

    pub fn times(self, other: Interval) -> Interval {
        let corners = [
            self.low * other.low,
            self.low * other.high,
            self.high * other.low,
            self.high * other.high,
        ];
        let corners = corners.map(|x| if x.is_nan() { 0.0 } else { x });
        let zero_times_infinity = (self.holds_zero() && !other.is_bounded())
            || (other.holds_zero() && !self.is_bounded());
        Interval::new(
            corners.into_iter().fold(INFINITY, f64::min),
            corners.into_iter().fold(-INFINITY, f64::max),
        )
        .or_nan(self.may_be_nan || other.may_be_nan || zero_times_infinity)
    }

    pub fn squared(self) -> Interval {
        Interval::new(0.0, (self.low * self.low).max(self.high * self.high)).or_nan(self.may_be_nan)
    }

    pub fn of_log_sum_exp(terms: impl Iterator<Item = Interval>) -> Interval {
        let hull = terms.reduce(Interval::hull).unwrap_or(Interval::ANY);
        // There are fewer than e^23 terms.
        Interval::new(hull.low, hull.high + 23.0).or_nan(hull.may_be_nan)
    }

    pub fn of(primitive: Primitive, x: &[Interval]) -> Interval {
        let truth = |always: bool, never: bool| Interval::new(f64::from(always), f64::from(!never));
        let numbers = x.iter().all(|x| !x.may_be_nan);
        match primitive {
            Primitive::Unary(op) => x[0].through(op).or_nan(!numbers),
            Primitive::Select => x[1].hull(x[2]),
            Primitive::Outside => {
                truth(false, numbers && x[1].high <= x[0].low && x[0].high <= x[2].low)
            }
            Primitive::Binary(Binary::Less) => {
                truth(numbers && x[0].high < x[1].low, x[0].low >= x[1].high)
            }
            Primitive::Binary(Binary::LessOrEqual) => {
                truth(numbers && x[0].high <= x[1].low, x[0].low > x[1].high)
            }
            Primitive::Binary(Binary::Equal) => {
                truth(false, x[0].high < x[1].low || x[0].low > x[1].high)
            }
            Primitive::Binary(Binary::Max | Binary::Min) => x[0].hull(x[1]),
            Primitive::Binary(Binary::LogSumExp) => Interval::of_log_sum_exp(x.iter().copied()),
            Primitive::Binary(Binary::Divide) => {
                x[0].times(x[1].through(Unary::Inv)).or_nan(!numbers)
            }
            Primitive::Binary(_) | Primitive::Special(_) => Interval::ANY,
        }
    }

    /// The range of `op` on the numbers of this one. The bounds are loose where that is cheaper.
    fn through(self, op: Unary) -> Interval {
        let Interval { low, high, .. } = self;
        let bounded_log = |low: f64| {
            Interval::new(
                if low > 0.0 { -746.0 } else { -INFINITY },
                if high < INFINITY { 710.0 } else { INFINITY },
            )
        };
        match op {
            Unary::Exp => Interval::new(
                0.0,
                if high <= 0.0 {
                    1.0
                } else if high < 700.0 {
                    high.exp() * 1.01
                } else {
                    INFINITY
                },
            ),
            Unary::InvLogit | Unary::Phi => Interval::new(0.0, 1.0),
            Unary::Tanh | Unary::Erf => Interval::new(-1.0, 1.0),
            Unary::Sin | Unary::Cos => Interval::new(-1.0, 1.0).or_nan(!self.is_bounded()),
            Unary::Abs => Interval::new(0.0, high.max(-low)),
            Unary::Square => self.squared(),
            Unary::Sqrt => {
                Interval::new(low.max(0.0).sqrt(), high.max(0.0).sqrt()).or_nan(low < 0.0)
            }
            Unary::Inv if !self.holds_zero() => Interval::new(1.0 / high, 1.0 / low),
            Unary::Inv => Interval::new(-INFINITY, INFINITY),
            Unary::Log => Interval {
                high: if high <= 1.0 { 0.0 } else { bounded_log(low).high },
                ..bounded_log(low)
            }
            .or_nan(low < 0.0),
            Unary::Log1p => {
                Interval { high: high.max(0.0), ..bounded_log(1.0 + low) }.or_nan(low < -1.0)
            }
            Unary::LogOfExp => Interval::new(-INFINITY, INFINITY),
            Unary::Log1pExp => Interval::new(0.0, high.max(0.0) + 1.0),
            _ => Interval::ANY,
        }
    }
}
