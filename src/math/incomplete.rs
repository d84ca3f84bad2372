//! The regularised incomplete beta and gamma functions, as logarithms, with all their partials.
//!
//! Each computes the tail that lies away from the mean, and takes the other as its complement.
//! The partials by shape cost about as much again, and are 0 unless `by_shape` asks for them.
//! Within a hair of the mean, shapes above 10¹³ need too many terms and give NaN.

use super::coefficients::LN_TO_TWO;
use super::dual::{Dual, continued_fraction, series};
use super::gamma::{STIRLING, lgamma1p, small_rising_factorial, stirling};
use super::polynomial::polynomial;
use super::{LOG_ROOT_TWO_PI, lbeta, lgamma, log1m_exp, log1p};

/// From this shape on, a continued fraction beats the power series for `P`.
const LARGE_SHAPE: f64 = 100.0;

/// `u - ln(1 + u)` and `ln(1 + u)`, where `far` gives the latter for `u` near -1 or large.
pub(super) fn deviance(u: f64, far: impl FnOnce() -> f64) -> (f64, f64) {
    if !(-0.5..=1.0).contains(&u) {
        let log = far();
        return (u - log, log);
    }
    // ln(1 + u) = 2 atanh(t / 2), and u - t = u t / 2.
    let t = u / (1.0 + 0.5 * u);
    let gap = t * (0.5 * u - t * t * polynomial(t * t, &LN_TO_TWO));
    (gap, u - gap)
}

/// The logarithm of a tail, and the ratio to that tail of the factor `x^a y^b / B(a, b)` or
/// `x^a e^-x / Γ(a)`, which gives the partial by `x`.
struct Tail<const N: usize> {
    log: Dual<N>,
    hazard: f64,
}

impl<const N: usize> Tail<N> {
    /// The tail `factor / fraction`.
    fn new(log_factor: Dual<N>, fraction: Dual<N>) -> Self {
        if log_factor.value == f64::NEG_INFINITY {
            return Self::empty();
        }
        Tail { log: log_factor - fraction.ln(), hazard: fraction.value }
    }

    fn empty() -> Self {
        Tail { log: Dual::constant(f64::NEG_INFINITY), hazard: 0.0 }
    }

    fn complement(self) -> Self {
        let (value, slope) = log1m_exp(self.log.value);
        Tail { log: self.log.chain((value, slope)), hazard: -slope * self.hazard }
    }
}

fn is_shape(a: f64) -> bool {
    a > 0.0 && a.is_finite()
}

/// `ln I_x(a, b)`, and its partials by `a`, `b` and `x`. The caller gives `y = 1 - x` too, since
/// it often knows that more accurately; the partial by `x` moves `y` with it.
pub fn log_inc_beta(a: f64, b: f64, x: f64, y: f64, by_shape: bool) -> [f64; 4] {
    fn evaluate<const N: usize>(a: f64, b: f64, x: f64, y: f64) -> [f64; 4] {
        let (a, b) = (Dual::<N>::variable(a, 0), Dual::variable(b, 1));
        let tail = if x * (b.value + 1.0) <= y * (a.value + 1.0) {
            beta_tail(a, b, x, y)
        } else {
            beta_tail(b, a, y, x).complement()
        };
        [tail.log.value, tail.log.partial(0), tail.log.partial(1), tail.hazard / (x * y)]
    }
    if !(is_shape(a) && is_shape(b) && x >= 0.0 && y >= 0.0 && (x + y - 1.0).abs() < 1e-8) {
        [f64::NAN; 4]
    } else if x == 0.0 {
        [f64::NEG_INFINITY, 0.0, 0.0, 0.0]
    } else if y == 0.0 {
        [0.0, 0.0, 0.0, if b == 1.0 { a } else { 0.0 }]
    } else if by_shape {
        evaluate::<2>(a, b, x, y)
    } else {
        evaluate::<0>(a, b, x, y)
    }
}

/// `ln x` and `ln y` for `x + y = 1`, from whichever is smaller.
fn logarithms(x: f64, y: f64) -> (f64, f64) {
    if x < y { (x.ln(), log1p(-x).0) } else { (log1p(-y).0, y.ln()) }
}

/// `ln(x^a y^b / B(a, b))`. For large shapes, with `λ = a y - b x` and `d(u) = u - ln(1 + u)`, it is
/// `-a d(-λ / a) - b d(λ / b) + ½ ln(a b / (2π (a + b))) + S(a + b) - S(a) - S(b)`.
fn beta_factor(a: f64, b: f64, x: f64, y: f64) -> [f64; 3] {
    if a.min(b) < STIRLING {
        let ((log_x, log_y), [beta, by_a, by_b]) = (logarithms(x, y), lbeta(a, b));
        return [a * log_x + b * log_y - beta, log_x - by_a, log_y - by_b];
    }
    let (lambda, whole) = (a * y - b * x, stirling(1.0 / (a + b)));
    let side = |own: f64, other: f64, share: f64, u: f64| {
        let ((gap, log), tail) =
            (deviance(u, || (share * (1.0 + other / own)).ln()), stirling(1.0 / own));
        (own * gap + tail.0, log + 0.5 * other / (a + b) / own + (whole.1 - tail.1))
    };
    let (first, second) = (side(a, b, x, -lambda / a), side(b, a, y, lambda / b));
    let width = 0.5 * (1.0 / a + 1.0 / b).ln() + LOG_ROOT_TWO_PI;
    [whole.0 - width - first.0 - second.0, first.1, second.1]
}

/// `I_x(a, b)` for `x ≤ (a + 1) / (a + b + 2)`, by the fraction of DiDonato and Morris:
///
/// `αₘ = (a + m - 1)(a + b + m - 1) m (b - m) x² / (a + 2m - 1)²`,
/// `βₘ = m + m (b - m) x / (a + 2m - 1) + (a + m)(λ + 1 + m (1 + y)) / (a + 2m + 1)`.
fn beta_tail<const N: usize>(a: Dual<N>, b: Dual<N>, x: f64, y: f64) -> Tail<N> {
    if a.value < 0.01 {
        return beta_series(a, b, x, y);
    }
    let start = a * y - b * x + 1.0;
    let fraction = continued_fraction(a / (a + 1.0) * start, |m| {
        let inverse = (a + (2.0 * m - 1.0)).recip();
        let shared = (b - m) * (m * x) * inverse;
        (
            (a + (m - 1.0)) * inverse * ((a + b + (m - 1.0)) * x) * shared,
            shared + (a + m) / (a + (2.0 * m + 1.0)) * (start + m * (1.0 + y)) + m,
        )
    });
    Tail::new(a.chain_both(b, beta_factor(a.value, b.value, x, y)), fraction)
}

/// `I_x(a, b) = x^a / (a B(a, b)) (1 + a Σ (1 - b)ₙ xⁿ / (n! (a + n)))`. For tiny `a` it is near
/// 1, and here every term of its logarithm is of order `a`, so the complement keeps its digits.
fn beta_series<const N: usize>(a: Dual<N>, b: Dual<N>, x: f64, y: f64) -> Tail<N> {
    let mut power = Dual::constant(1.0);
    let sum = a * series(|n| {
        power = power * ((-b + n) * (x / n));
        power / (a + n)
    });
    let (log_x, log_y) = logarithms(x, y);
    let rising = b.chain_both(a, small_rising_factorial(b.value, a.value));
    Tail {
        log: a * log_x + rising - a.chain(lgamma1p(a.value)) + sum.ln_1p(),
        hazard: a.value * (b.value * log_y).exp() / (1.0 + sum.value),
    }
}

/// The `x` at which `I_x(a, b) = p`, and its partials by `a`, `b` and `p`.
///
/// `ln I` is concave in `logit x`, so Newton's method converges there from any start.
pub fn inv_inc_beta(a: f64, b: f64, p: f64) -> [f64; 4] {
    if !(is_shape(a) && is_shape(b) && (0.0..=1.0).contains(&p)) {
        return [f64::NAN; 4];
    }
    if p == 0.0 || p == 1.0 {
        return [p, 0.0, 0.0, 0.0];
    }
    let upper = p > 0.5;
    let (a, b, target) = if upper { (b, a, (1.0 - p).ln()) } else { (a, b, p.ln()) };
    let (mut x, mut y) = (a / (a + b), b / (a + b));
    for _ in 0..200 {
        let [log, _, _, by_x] = log_inc_beta(a, b, x, y, false);
        // Far from the root the tangent can overshoot by more than a double holds.
        let step = ((target - log) / (by_x * x * y)).clamp(-30.0, 30.0);
        let moved = x * step.exp();
        (x, y) = (moved / (moved + y), y / (moved + y));
        if x.min(y) < f64::MIN_POSITIVE {
            return [f64::from((x > y) != upper), 0.0, 0.0, 0.0];
        }
        if step.abs() < 1e-13 || (target - log).abs() < -1e-10 * target || step.is_nan() {
            break;
        }
    }
    let [log, by_a, by_b, by_x] = log_inc_beta(a, b, x, y, true);
    let by_p = 1.0 / (by_x * log.exp());
    if upper { [y, by_b / by_x, by_a / by_x, by_p] } else { [x, -by_a / by_x, -by_b / by_x, by_p] }
}

/// One of the two regularised incomplete gamma functions, `P` below `x` or `Q` above it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    Lower,
    Upper,
}

/// `ln P(a, x)` or `ln Q(a, x)`, and its partials by `a` and `x`.
pub fn log_inc_gamma(side: Side, a: f64, x: f64, by_shape: bool) -> [f64; 3] {
    let [value, by_a, by_log_x] = gamma_tails(side, a, x, x.ln(), by_shape);
    [value, by_a, if x == 0.0 { by_log_x } else { by_log_x / x }]
}

/// [`log_inc_gamma`] at `x = exp(log_x)`, which may underflow, and its partials by `a` and `log_x`.
pub fn log_inc_gamma_of_log(side: Side, a: f64, log_x: f64, by_shape: bool) -> [f64; 3] {
    gamma_tails(side, a, log_x.exp(), log_x, by_shape)
}

fn gamma_tails(side: Side, a: f64, x: f64, log_x: f64, by_shape: bool) -> [f64; 3] {
    fn evaluate<const N: usize>(side: Side, a: f64, x: f64, log_x: f64) -> [f64; 3] {
        let shape = Dual::<N>::variable(a, 0);
        let crossover = if a < LARGE_SHAPE { a + 2.0 } else { a };
        let (computed, tail) = if x < crossover {
            (Side::Lower, lower_gamma(shape, x, log_x))
        } else {
            (Side::Upper, upper_gamma(shape, x, log_x))
        };
        let tail = if computed == side { tail } else { tail.complement() };
        let sign = if side == Side::Lower { 1.0 } else { -1.0 };
        [tail.log.value, tail.log.partial(0), sign * tail.hazard]
    }
    if !is_shape(a) || log_x.is_nan() {
        [f64::NAN; 3]
    } else if log_x == f64::NEG_INFINITY || x == f64::INFINITY {
        [if (x == 0.0) == (side == Side::Lower) { f64::NEG_INFINITY } else { 0.0 }, 0.0, 0.0]
    } else if by_shape {
        evaluate::<1>(side, a, x, log_x)
    } else {
        evaluate::<0>(side, a, x, log_x)
    }
}

/// `ln(x^a e^-x / Γ(a))`, which for large `a` is `-a d(x / a - 1) + ½ ln(a / 2π) - S(a)`.
fn gamma_factor<const N: usize>(shape: Dual<N>, x: f64, log_x: f64) -> Dual<N> {
    let a = shape.value;
    if a < STIRLING {
        return shape * log_x - x - shape.chain(lgamma(a));
    }
    let (log_a, tail) = (a.ln(), stirling(1.0 / a));
    let (gap, log) = deviance((x - a) / a, || log_x - log_a);
    shape.chain((0.5 * log_a - LOG_ROOT_TWO_PI - tail.0 - a * gap, log + 0.5 / a - tail.1))
}

/// `P(a, x)` for `x < a + 2`.
fn lower_gamma<const N: usize>(a: Dual<N>, x: f64, log_x: f64) -> Tail<N> {
    if a.value < 0.1 {
        // x^a / Γ(1 + a) (1 + a Σ (-x)ⁿ / (n! (a + n))), for the same reason as `beta_series`.
        let mut power = 1.0;
        let sum = a * series(|n| {
            power *= -x / n;
            (a + n).recip() * power
        });
        let log = a * log_x - a.chain(lgamma1p(a.value)) + sum.ln_1p();
        return Tail { log, hazard: a.value * (-x).exp() / (1.0 + sum.value) };
    }
    let fraction = if a.value < LARGE_SHAPE {
        // a / Σ xⁿ / (a + 1)ₙ, whose terms number some √a.
        let mut term = Dual::constant(1.0);
        a / (series(|n| {
            term = term * ((a + n).recip() * x);
            term
        }) + 1.0)
    } else {
        // The fraction of `beta_tail` as b → ∞ with b x fixed, whose terms number some ∛a.
        let start = a - x + 1.0;
        continued_fraction(a / (a + 1.0) * start, |m| {
            let ratio = (a + (2.0 * m - 1.0)).recip() * x;
            let last = (a + m) / (a + (2.0 * m + 1.0)) * (start + 2.0 * m);
            ((a + (m - 1.0)) * ratio * ratio * m, ratio * m + last + m)
        })
    };
    Tail::new(gamma_factor(a, x, log_x), fraction)
}

/// `Q(a, x)` by Legendre's fraction, `αₘ = m (a - m)`, `βₘ = x - a + 2m + 1`.
fn upper_gamma<const N: usize>(a: Dual<N>, x: f64, log_x: f64) -> Tail<N> {
    let start = -a + x + 1.0;
    let fraction = continued_fraction(start, |m| ((a - m) * m, start + 2.0 * m));
    Tail::new(gamma_factor(a, x, log_x), fraction)
}
