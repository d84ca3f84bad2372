//! The chance that one beta variable exceeds another. The tails of the beta-binomial and of the
//! beta negative binomial are such chances.

use super::dual::{Dual, series};
use super::{lbeta, log1m_exp};

/// `ln P(X > Y)` for independent `X ~ beta(a, b)` and `Y ~ beta(c, d)`, and, if `by_shape` asks for
/// them, its four partials.
pub fn log_beta_exceeds(shapes: [f64; 4], by_shape: bool) -> [f64; 5] {
    fn evaluate<const N: usize>(shapes: [f64; 4]) -> [f64; 5] {
        let [a, b, c, d] = std::array::from_fn(|k| Dual::<N>::variable(shapes[k], k));
        let side = |direct: bool| if direct { far_side(a, b, c, d) } else { far_side(c, d, a, b) };
        // The means tell which chance is the smaller, unless a tiny shape skews one of them.
        let mut direct = a.value * d.value <= b.value * c.value;
        let mut log = side(direct);
        if log.value > -0.1 {
            direct = !direct;
            log = side(direct);
        }
        let log = if direct { log } else { log.chain(log1m_exp(log.value)) };
        [log.value, log.partial(0), log.partial(1), log.partial(2), log.partial(3)]
    }
    match () {
        _ if !shapes.iter().all(|&shape| shape > 0.0 && shape.is_finite()) => [f64::NAN; 5],
        _ if by_shape => evaluate::<4>(shapes),
        _ => evaluate::<0>(shapes),
    }
}

/// `ln P(X > Y)`, quickly if that chance is not near 1.
///
/// With `h = B(a + c, b + d) / (B(a, b) B(c, d))`, adding 1 to `b` lowers the chance by `h / b`, and
/// adding 1 to `c` lowers it by `h / c`. Doing so in turn leads to 0, at last by a factor of 4 a round.
fn far_side<const N: usize>(a: Dual<N>, b: Dual<N>, c: Dual<N>, d: Dual<N>) -> Dual<N> {
    let log_beta = |x: Dual<N>, y: Dual<N>| x.chain_both(y, lbeta(x.value, y.value));
    let log_first = log_beta(a + c, b + d) - log_beta(a, b) - log_beta(c, d);
    let mut h = Dual::constant(1.0);
    let sum = series(|round| {
        let (b, c) = (b + (round - 1.0), c + (round - 1.0));
        let (whole, by_b) = (a + b + c + d, h / b);
        let by_c = by_b * ((a + b) / whole) * (b + d) / c;
        h = by_c * ((c + d) / (whole + 1.0)) * (a + c);
        by_b + by_c
    });
    log_first + sum.ln()
}
