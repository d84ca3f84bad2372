//! Numerical routines on plain numbers: special functions, dense algebra and solvers.
//!
//! A special function gives its value and then its partial derivatives, in the order of its
//! arguments. The common ones are written over [`Lanes`], for every SIMD width; the rest take `f64`,
//! and carry their derivatives through a series with `dual`. In formulas, `A'` is a transpose.

mod bessel;
mod beta_inequality;
mod coefficients;
pub mod dense;
mod dual;
mod edges;
mod elementary;
mod exponential;
mod gamma;
mod gauss;
mod hypergeometric;
mod incomplete;
mod lambert;
mod lanes;
mod mills;
mod normal;
mod owen;
mod polynomial;
pub mod solvers;
mod student_t;
#[cfg(test)]
mod tests;
mod triangle;
mod von_mises;
mod wide;
mod wiener;

pub use bessel::{
    bessel_first_kind, bessel_second_kind, log_modified_bessel_first_kind,
    modified_bessel_first_kind, modified_bessel_second_kind,
};
pub use beta_inequality::log_beta_exceeds;
pub use elementary::{
    exp, expm1, inv_logit, ln, log_sum_exp, log1m_exp, log1p, log1p_exp, pow, tanh,
};
pub use gamma::{digamma, lbeta, lgamma, log_rising_factorial, polygamma};
pub use hypergeometric::{hypergeometric, hypergeometric_1f0, hypergeometric_partial};
pub use incomplete::{Side, inv_inc_beta, log_inc_beta, log_inc_gamma, log_inc_gamma_of_log};
pub use lambert::{lambert_w0, lambert_wm1};
pub use lanes::Lanes;
pub use mills::log_mills_step;
pub use normal::{erf, erfc, inv_erfc, inv_phi, log_phi, phi, std_normal_log_qf};
pub use owen::{owens_t, skew_normal_log_cdf};
pub use student_t::student_t_log_cdf;
pub use triangle::Triangle;
pub use von_mises::von_mises_log_cdf;
pub use wide::Wide;
pub(crate) use wide::with_simd;
pub use wiener::{Passage, wiener};

/// `log(2 pi) / 2`.
pub const LOG_ROOT_TWO_PI: f64 = 0.918_938_533_204_672_8;

/// `log(pi)`.
pub const LOG_PI: f64 = 1.144_729_885_849_400_2;
