//! Primitives that run one point at a time: the special functions.

use crate::math::{self, Side};

/// Gives the value at `x`, and sets `partials[k]` for at least each bit `k` set in `wanted`.
pub type Kernel = fn(x: &[f64], wanted: u8, partials: &mut [f64]) -> f64;

/// A function with a hand-written kernel. Outside its domain it gives NaN.
pub struct Special {
    /// Unique among the special functions.
    pub name: &'static str,
    pub arity: usize,
    pub kernel: Kernel,
}

/// Declares special functions from expressions that give the value and then every partial.
/// A last name after `;` is bound to the bits of the partials that are wanted.
macro_rules! specials {
    ($($(#[$about:meta])* $item:ident = $name:ident($($x:ident),+ $(; $wanted:ident)?) => $body:expr;)*) => {$(
        $(#[$about])*
        pub static $item: Special = Special {
            name: stringify!($name),
            arity: [$(stringify!($x)),+].len(),
            kernel: |operands, _wanted, partials| {
                let &[$($x),+, ..] = operands else { return f64::NAN };
                $(let $wanted = _wanted;)?
                let [value, slopes @ ..]: [f64; [$(stringify!($x)),+].len() + 1] = $body;
                partials[..slopes.len()].copy_from_slice(&slopes);
                value
            },
        };
    )*};
}

specials! {
    /// `(x)`: the second derivative of `ln Γ`.
    TRIGAMMA = trigamma(x; wanted) =>
        [math::digamma(x).1, if wanted == 0 { 0.0 } else { math::polygamma(2, x) }];

    /// `(a, b, x, y)`: `ln I_x(a, b)`, the regularised incomplete beta. `y` must be `1 - x`, computed
    /// without cancellation; the complement is `(b, a, y, x)`. The whole partial goes to the smaller
    /// of the two, so they must vary together.
    LOG_INC_BETA = log_inc_beta(a, b, x, y; wanted) => {
        let (x, y) = if x <= y { (x, 1.0 - x) } else if y < x { (1.0 - y, y) } else { (x, y) };
        let [value, by_a, by_b, by_x] = math::log_inc_beta(a, b, x, y, wanted & 3 != 0);
        if x <= y { [value, by_a, by_b, by_x, 0.0] } else { [value, by_a, by_b, 0.0, -by_x] }
    };
    /// `(a, b, p)`: the `x` at which `I_x(a, b) = p`.
    INV_INC_BETA = inv_inc_beta(a, b, p) => math::inv_inc_beta(a, b, p);
    /// `(a, b, c, d)`: `ln P(X > Y)` for independent betas `X` of shapes `a, b` and `Y` of `c, d`.
    LOG_BETA_EXCEEDS = log_beta_exceeds(a, b, c, d; wanted) =>
        math::log_beta_exceeds([a, b, c, d], wanted != 0);
    /// `(t, nu)`: the log cdf of a standard Student's t. The log ccdf is `(-t, nu)`.
    STUDENT_T_LOG_CDF = student_t_log_cdf(t, nu; wanted) => if wanted & 2 == 0 {
        let [value, by_t, _] = math::student_t_log_cdf(t, nu);
        [value, by_t, 0.0]
    } else {
        math::student_t_log_cdf(t, nu)
    };

    /// `(a, x)`: `ln P(a, x)`, the regularised lower incomplete gamma.
    LOG_GAMMA_P = log_gamma_p(a, x; wanted) =>
        math::log_inc_gamma(Side::Lower, a, x, wanted & 1 != 0);
    /// `(a, x)`: `ln Q(a, x) = ln(1 - P(a, x))`.
    LOG_GAMMA_Q = log_gamma_q(a, x; wanted) =>
        math::log_inc_gamma(Side::Upper, a, x, wanted & 1 != 0);
    /// `(a, ln x)`: `ln P(a, x)`, for an `x` that may underflow.
    LOG_GAMMA_P_OF_LOG = log_gamma_p_of_log(a, log_x; wanted) =>
        math::log_inc_gamma_of_log(Side::Lower, a, log_x, wanted & 1 != 0);
    /// `(a, ln x)`: `ln Q(a, x)`, for an `x` that may underflow.
    LOG_GAMMA_Q_OF_LOG = log_gamma_q_of_log(a, log_x; wanted) =>
        math::log_inc_gamma_of_log(Side::Upper, a, log_x, wanted & 1 != 0);

    /// `(p)`: the standard normal quantile.
    INV_PHI = inv_phi(p) => math::inv_phi(p).into();
    /// `(ln p)`: the standard normal quantile.
    STD_NORMAL_LOG_QF = std_normal_log_qf(log_p) => math::std_normal_log_qf(log_p).into();
    /// `(y)`: the inverse of `erfc`.
    INV_ERFC = inv_erfc(y) => math::inv_erfc(y).into();
    /// `(x, step)`: `ln M(x + step) - ln M(x)` for Mills's ratio `M(t) = Φ(-t) / φ(t)`, `step ≥ 0`.
    LOG_MILLS_STEP = log_mills_step(x, step) => math::log_mills_step(x, step);
    /// `(h, a)`: Owen's T.
    OWENS_T = owens_t(h, a) => math::owens_t(h, a);
    /// `(z, alpha)`: the log cdf of a standard skew normal. The log ccdf is `(-z, -alpha)`.
    SKEW_NORMAL_LOG_CDF = skew_normal_log_cdf(z, alpha) => math::skew_normal_log_cdf(z, alpha);
    /// `(x, kappa)`: the log cdf of a von Mises on `[-π, π]` centred at 0; it does not wrap `x`.
    /// The log ccdf is `(-x, kappa)`.
    VON_MISES_LOG_CDF = von_mises_log_cdf(x, kappa) => math::von_mises_log_cdf(x, kappa);

    /// `(order, x)`: `J`, for an integer order.
    BESSEL_FIRST_KIND = bessel_first_kind(order, x) =>
        by_second(math::bessel_first_kind(order, x));
    /// `(order, x)`: `Y`, for an integer order.
    BESSEL_SECOND_KIND = bessel_second_kind(order, x) =>
        by_second(math::bessel_second_kind(order, x));
    /// `(order, x)`: `I`, for an integer order.
    MODIFIED_BESSEL_FIRST_KIND = modified_bessel_first_kind(order, x) =>
        by_second(math::modified_bessel_first_kind(order, x));
    /// `(order, x)`: `K`, for an integer order.
    MODIFIED_BESSEL_SECOND_KIND = modified_bessel_second_kind(order, x) =>
        by_second(math::modified_bessel_second_kind(order, x));
    /// `(v, z)`: `ln I`, for a real order.
    LOG_MODIFIED_BESSEL_FIRST_KIND = log_modified_bessel_first_kind(v, z) =>
        math::log_modified_bessel_first_kind(v, z);

    /// `(x)`: the principal branch of Lambert's W.
    LAMBERT_W0 = lambert_w0(x) => math::lambert_w0(x).into();
    /// `(x)`: the lower branch of Lambert's W.
    LAMBERT_WM1 = lambert_wm1(x) => math::lambert_wm1(x).into();

    /// `(a, z)`: `₁F₀ = (1 - z)^-a`.
    HYPERGEOMETRIC_1F0 = hypergeometric_1f0(a, z) => math::hypergeometric_1f0(a, z);

    /// `(t, a, w, v, sv, sw, st0)`: the log density of a diffusion's arrival at its upper boundary.
    WIENER_LOG_DENSITY = wiener_log_density(t, a, w, v, sv, sw, st0; wanted) =>
        math::wiener(math::Passage::At, [t, a, w, v, sv, sw, st0], wanted != 0);
    /// The log of the chance of that arrival before `t`.
    WIENER_LOG_BEFORE = wiener_log_before(t, a, w, v, sv, sw, st0; wanted) =>
        math::wiener(math::Passage::Before, [t, a, w, v, sv, sw, st0], wanted != 0);
    /// The log of the chance of that arrival after `t`.
    WIENER_LOG_AFTER = wiener_log_after(t, a, w, v, sv, sw, st0; wanted) =>
        math::wiener(math::Passage::After, [t, a, w, v, sv, sw, st0], wanted != 0);
}

/// `(a1, …, ap, b1, …, bq, z)`: `pFq`, if a primitive can take so many operands.
pub fn hypergeometric_pfq(p: usize, q: usize) -> Option<&'static Special> {
    macro_rules! table {
        ($($p:literal: $($q:literal)+;)*) => {
            &[$(&[$(Special {
                name: concat!("hypergeometric_pfq_", $p, "_", $q),
                arity: $p + $q + 1,
                kernel: hypergeometric_kernel::<$p, $q>,
            }),+]),*]
        };
    }
    static TABLE: &[&[Special]] = table! {
        0: 0 1 2 3 4 5 6 7;
        1: 0 1 2 3 4 5 6;
        2: 0 1 2 3 4 5;
        3: 0 1 2 3 4;
        4: 0 1 2 3;
        5: 0 1 2;
        6: 0 1;
        7: 0;
    };
    TABLE.get(p)?.get(q)
}

fn hypergeometric_kernel<const P: usize, const Q: usize>(
    x: &[f64],
    wanted: u8,
    partials: &mut [f64],
) -> f64 {
    let (a, b, z) = (&x[..P], &x[P..P + Q], x[P + Q]);
    for k in (0..=P + Q).filter(|k| wanted >> k & 1 == 1) {
        partials[k] = math::hypergeometric_partial(a, b, z, k);
    }
    math::hypergeometric(a, b, z)
}

/// For a function of an integer order, which has no partial in that.
fn by_second((value, slope): (f64, f64)) -> [f64; 3] {
    [value, 0.0, slope]
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ops::MOST_OPERANDS;

    #[test]
    fn kernels_put_each_partial_in_its_place() {
        let cases: [(&Special, &[f64]); 9] = [
            (&TRIGAMMA, &[1.7]),
            (&INV_INC_BETA, &[2.5, 1.5, 0.7]),
            (&STUDENT_T_LOG_CDF, &[0.8, 4.5]),
            (&LOG_GAMMA_P, &[2.5, 1.5]),
            (&LOG_GAMMA_Q, &[2.5, 1.5]),
            (&LOG_GAMMA_P_OF_LOG, &[2.5, -900.0]),
            (&LOG_GAMMA_Q_OF_LOG, &[2.5, 2.0]),
            (hypergeometric_pfq(3, 2).unwrap(), &[0.5, 1.5, 2.5, 3.5, 1.2, 0.3]),
            (hypergeometric_pfq(1, 2).unwrap(), &[0.5, 1.5, 2.5, -3.0]),
        ];
        for (function, x) in cases {
            assert_eq!(function.arity, x.len());
            for k in 0..x.len() {
                let mut partials = [0.0; MOST_OPERANDS];
                let mut at = |offset: f64| {
                    let mut moved = x.to_vec();
                    moved[k] += offset;
                    (function.kernel)(&moved, 1 << k, &mut partials)
                };
                let difference = (at(1e-5) - at(-1e-5)) / 2e-5;
                at(0.0);
                assert!((partials[k] / difference - 1.0).abs() < 1e-6, "{} by {k}", function.name);
            }
        }
    }

    #[test]
    fn the_incomplete_beta_trusts_the_smaller_argument() {
        // I_x(3, 1) = x³, at an x that rounds to 1.
        let mut partials = [0.0; MOST_OPERANDS];
        let value = (LOG_INC_BETA.kernel)(&[3.0, 1.0, 1.0, 1e-30], 0b1100, &mut partials);
        assert!((value / -3e-30 - 1.0).abs() < 1e-13);
        assert!(partials[2] == 0.0 && (partials[3] + 3.0).abs() < 1e-12);
    }
}
